//! Stops, checkpoints, changes from outside, and instructions that QEMU cannot judge.

use sparcwalk_isa::{Addr, Arch, Reg};
use sparcwalk_oracles::{compile, sample};
use sparcwalk_simulator::{Breakpoints, BufferConsole, Config, Stop, Until};
use sparcwalk_walker::{Code, Target};

use crate::support::{EXIT, Program, finish};

const MOV_9_TO_O0: u32 = 0x9010_2009;

fn until_step(step: u64) -> Until {
    Until { step: Some(step), ..Until::default() }
}

#[test]
fn breakpoints_stop_before_the_instruction_and_never_at_an_annulled_one() {
    let source = format!("ba,a last; skipped: nop; last: mov 4, %o0; {EXIT}");
    let program = Program::assemble(&source, Arch::V8);
    let [start, skipped, last] = ["_start", "skipped", "last"].map(|name| program.symbol(name));
    let far_away = (1..5000).map(|n| start.plus(n << 17));
    let breakpoints: Breakpoints = far_away.chain([start, skipped, last]).collect();
    let mut until = Until { breakpoints, ..Until::default() };
    let (mut machine, console) = (program.machine(8), &mut BufferConsole::default());

    assert_eq!((machine.run(console, &until), machine.thread().pc()), (Stop::Breakpoint, start));
    assert_eq!(machine.step(console), None);
    assert_eq!((machine.run(console, &until), machine.thread().pc()), (Stop::Breakpoint, last));
    assert!(until.breakpoints.remove(last));
    assert_eq!(machine.run(console, &until), Stop::Exited(4));
    assert_eq!((machine.step(console), machine.stats().instructions), (Some(Stop::Exited(4)), 4));
}

#[test]
fn a_checkpoint_replays_whatever_its_original_does() {
    let program = Program::new(compile(&sample("shapes.c"), Arch::V9, &["-O2", "-static"]));
    let mut whole = program.machine(8);
    finish(&mut whole);
    for (track_truth, step) in [(false, 1), (false, 3001), (true, 5002)] {
        let config = Config { track_truth, ..Config::default() };
        let mut original = sparcwalk_linux::start(&program.image, &config).unwrap();
        assert_eq!(
            original.run(&mut BufferConsole::default(), &until_step(step)),
            Stop::StepReached
        );
        let checkpoint = original.clone();
        for mut machine in [original, checkpoint.clone(), checkpoint] {
            assert_eq!(machine.stats().instructions, step);
            let mut console = BufferConsole::default();
            assert_eq!(machine.run(&mut console, &Until::default()), Stop::Exited(0));
            assert_eq!(console.stdout, b"181 1 9\n");
            assert_eq!(machine.stats().instructions, whole.stats().instructions);
        }
    }
}

#[test]
fn a_patch_replaces_code_that_has_run_but_not_in_a_checkpoint() {
    let program = Program::assemble(&format!("mov 3, %o0; {EXIT}"), Arch::V8);
    let (mut machine, start) = (program.machine(8), program.symbol("_start"));
    machine.step(&mut BufferConsole::default());
    machine.set_pc(start, start.plus(4));
    let mut checkpoint = machine.clone();

    assert_eq!(machine.thread().code_at(start), Some(Code::Fixed));
    assert!(machine.write_memory(start, &MOV_9_TO_O0.to_be_bytes()));
    assert!(!machine.write_memory(Addr(0), &[1]) && !machine.write_memory(Addr(u64::MAX), &[1, 2]));
    assert_ne!(machine.thread().code_version(), checkpoint.thread().code_version());
    assert_eq!((finish(&mut machine), finish(&mut checkpoint)), (Stop::Exited(9), Stop::Exited(3)));
}

#[test]
fn a_machine_can_move_to_another_host_thread() {
    let mut machine = Program::assemble(&format!("mov 3, %o0; {EXIT}"), Arch::V8).machine(8);
    assert_eq!(std::thread::spawn(move || finish(&mut machine)).join().unwrap(), Stop::Exited(3));
}

/// `%o0` after `code`, which finds sixteen bytes at `%o1`.
fn result_of(code: &str) -> u64 {
    let source = format!(
        "set data, %o1; {code}; done: nop
         .data; .align 8; data: .xword 0x0011223344556677, 0x8899aabbccddeeff"
    );
    let program = Program::assemble(&source, Arch::V9);
    let mut machine = program.machine(8);
    program.run_to(&mut machine, "done");
    machine.thread().register(Reg::out(0))
}

#[test]
fn a_partial_store_writes_the_lanes_in_its_mask() {
    let store = |asi: u8, mask: u8| {
        result_of(&format!(
            "ldd [%o1 + 8], %f0; mov {mask}, %o2; stda %f0, [%o1 + %o2] {asi}; ldx [%o1], %o0"
        ))
    };
    assert_eq!(store(0xc0, 0b1000_0010), 0x8811_2233_4455_ee77);
    assert_eq!(store(0xc2, 0b0100), 0x0011_aabb_4455_6677);
    assert_eq!(store(0xc4, 0b01), 0x0011_2233_ccdd_eeff);
    assert_eq!(store(0xc8, 0b0000_0001), 0xff11_2233_4455_6677);
}

#[test]
fn values_from_the_v9_manual() {
    assert_eq!(result_of("mov 1, %o0; ldxa [%g0] 0x82, %o0"), 0);
    assert_eq!(
        result_of("ldd [%o1 + 4], %f0; std %f0, [%o1]; ldx [%o1], %o0"),
        0x4455_6677_8899_aabb
    );
    assert_eq!(result_of("ldq [%o1], %f4; std %f6, [%o1]; ldx [%o1], %o0"), 0x8899_aabb_ccdd_eeff);
    assert_eq!(result_of("rd %tick, %o2; nop; nop; rd %tick, %o0; sub %o0, %o2, %o0"), 3);
    assert_eq!(result_of("mov 1, %o0; sllx %o0, 63, %o0; sdivx %o0, -1, %o0"), 1 << 63);
    assert_eq!(result_of("fzero %f32; rd %fprs, %o0"), 0b110);
}

//! Spills, fills and flushes.

use sparcwalk_isa::{Abi, Arch, BiasedSp, Reg};
use sparcwalk_oracles::{compile, output_of, qemu_with_windows, sample};
use sparcwalk_simulator::{BufferConsole, Cause, Event, Machine, Stop, Until};
use sparcwalk_walker::Target;

use crate::support::{EXIT, Program, Recorder, finish};

/// Enters `depth` windows, each with its own depth in `%l0`.
fn nest(depth: u64) -> String {
    (1..=depth).map(|n| format!("save %sp, -192, %sp; mov {n}, %l0\n")).collect()
}

/// `%l0` as the save area of the window at `depth` holds it.
fn saved_l0(machine: &Machine, depth: u64) -> u64 {
    let thread = machine.thread();
    let sp = BiasedSp(thread.register(Reg::SP)).address(Abi::of(thread.arch()));
    thread.read_word(sp.plus(192 * depth)).unwrap()
}

#[test]
fn a_local_in_the_save_area_is_lost_as_under_qemu() {
    // The wrong results are sums of return addresses, so they hold only for this way of linking.
    let flags = ["-static", "-nostdlib"];
    let program = Program::new(compile(&sample("short_frame.s"), Arch::V8, &flags));
    for (windows, status) in [(8, 15), (4, 19), (3, 205)] {
        assert_eq!(finish(&mut program.machine(windows)), Stop::Exited(status));
        let qemu = output_of(qemu_with_windows(Arch::V8, windows).arg(&program.executable.path));
        assert_eq!(qemu.status.code(), Some(status.into()));
    }
}

#[test]
fn all_windows_but_one_hold_frames() {
    for arch in Arch::ALL {
        let source = format!("{} deepest: {} {EXIT}", nest(40), "restore\n".repeat(40));
        let program = Program::assemble(&source, arch);
        for windows in 3..=32 {
            let mut machine = program.machine(windows);
            program.run_to(&mut machine, "deepest");
            let (thread, live) = (machine.thread(), u64::from(windows) - 1);
            for depth in 0..40 {
                let window = thread.live_window(depth as usize);
                let in_window = window.map(|window| thread.window_register(window, Reg::local(0)));
                let expected =
                    if depth < live { (Some(40 - depth), 0) } else { (None, 40 - depth) };
                assert_eq!((in_window, saved_l0(&machine, depth)), expected);
            }
            finish(&mut machine);
            let stats = machine.stats();
            assert_eq!((stats.spills, stats.fills), (41 - live, 41 - live));
            assert_eq!(stats.instructions, 80 + 40 + 2);
        }
    }
}

#[test]
fn flushw_leaves_the_current_window_and_ta_3_stores_it_too() {
    for (arch, flush, current) in
        [(Arch::V9, "flushw", 0), (Arch::V9, "ta 3", 3), (Arch::V8, "ta 3", 3)]
    {
        let program = Program::assemble(&format!("{} {flush}; after: nop", nest(3)), arch);
        let mut machine = program.machine(8);
        program.run_to(&mut machine, "after");
        assert_eq!([0, 1, 2].map(|depth| saved_l0(&machine, depth)), [current, 2, 1]);
        assert_eq!(machine.thread().live_window(1), None);
        assert_eq!((machine.stats().spills, machine.stats().instructions), (3, 7));
    }
}

#[test]
fn an_observer_sees_each_spill_and_fill() {
    let program = Program::assemble(&format!("{} restore; restore; {EXIT}", nest(2)), Arch::V9);
    let (mut machine, mut recorder) = (program.machine(3), Recorder::default());
    let window = machine.thread().live_window(0).unwrap();
    let sp = machine.thread().stack().origin.unwrap();
    machine.run_observed(&mut BufferConsole::default(), &Until::default(), &mut recorder);
    assert_eq!(recorder.events, [Event::Spill { window, sp }, Event::Fill { window, sp }]);
    assert_eq!(recorder.stacks.len(), 8);
}

#[test]
fn an_even_sp_spills_32_bit_registers_on_v9() {
    let source = format!(
        "set stack, %sp; mov -1, %l0; mov 7, %l1; save %sp, -96, %sp; flushw; restore; after: {EXIT}
         .data; .align 8; .skip 96; stack: .skip 128"
    );
    let program = Program::assemble(&source, Arch::V9);
    let mut machine = program.machine(8);
    program.run_to(&mut machine, "after");
    assert_eq!(machine.thread().read_u64(program.symbol("stack")), Some(0xffff_ffff_0000_0007));
    assert_eq!(machine.thread().register(Reg::local(0)), 0xffff_ffff);
}

#[test]
fn a_flush_that_fails_spills_nothing() {
    let program = Program::assemble(&format!("{} here: nop", nest(3)), Arch::V8);
    let mut machine = program.machine(8);
    program.run_to(&mut machine, "here");
    let caller = machine.thread().live_window(1).unwrap();
    let good_sp = machine.thread().window_register(caller, Reg::SP);
    machine.set_window_register(caller, Reg::SP, 0x18);
    assert_eq!(machine.thread().register(Reg::FP), 0x18);
    let cause = machine.flush_windows().unwrap_err().cause;
    assert!(matches!(cause, Cause::Spill { window, .. } if window == caller));
    assert_eq!((machine.stats().spills, saved_l0(&machine, 2)), (0, 0));

    machine.set_register(Reg::FP, good_sp);
    machine.flush_windows().unwrap();
    assert_eq!((machine.stats().spills, saved_l0(&machine, 2)), (3, 1));
}

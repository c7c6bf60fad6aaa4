//! The JIT reaches the interpreter's state at every stop.

use std::path::{Path, PathBuf};

use sparcwalk_isa::{Addr, Arch, Reg};
use sparcwalk_oracles::{compile, sample};
use sparcwalk_simulator::{BufferConsole, Config, Engine, Stop};
use sparcwalk_walker::Target;

use crate::{
    generator::{WILD_PIECES, looping_program, random_program, wild_program},
    linux::{HOSTED, source, with_sysroot},
    race::Race,
    support::{EXIT, Program, config, finish},
};

const WINDOWS: [u8; 4] = [3, 4, 8, 32];

/// Every fourth machine keeps no true stack.
fn race(program: &Program, seed: u8) -> Race {
    let config = Config { track_truth: seed % 4 != 3, ..config(WINDOWS[seed as usize / 2 % 4]) };
    let machine = sparcwalk_linux::start(&program.image, &config).unwrap();
    Race::new(&machine, Engine::EagerJit, seed, program.image.arch.to_string())
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn random_programs() {
    for (arch, seed) in Arch::ALL.into_iter().flat_map(|arch| (0..16).map(move |it| (arch, it))) {
        for source in [random_program(arch, seed, 1500), looping_program(arch, seed, 100)] {
            let race = race(&Program::assemble(&source, arch), seed);
            assert!(matches!(race.finish(600, 30), Stop::Exited(_)));
        }
    }
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn programs_that_abuse_their_stacks_and_are_changed_from_outside() {
    let mut compiled = 0;
    for (arch, seed) in Arch::ALL.into_iter().flat_map(|arch| (0..24).map(move |it| (arch, it))) {
        let program = Program::assemble(&wild_program(arch, seed), arch);
        let mut race = race(&program, seed);
        let sp = race.machines[0].thread().register(Reg::SP) - 8192;
        for _ in 0..300 {
            let piece = program.symbol(&format!("piece{}", race.below(WILD_PIECES)));
            let (stop, meddling) = (race.lap(400), race.below(16));
            if matches!(stop, Stop::Exited(_)) {
                break;
            }
            for machine in &mut race.machines {
                let older = machine.thread().live_window(1);
                match (stop, meddling, older) {
                    (Stop::Fault(_), ..) => {
                        machine.set_pc(piece, piece.plus(4));
                        machine.set_register(Reg::SP, sp - 192 * meddling);
                        machine.set_register(Reg::FP, sp - 192 * meddling + 192);
                    }
                    (_, 0, Some(window)) => machine.set_window_register(window, Reg::local(1), 7),
                    (_, 1, _) => machine.preempt(),
                    _ => {}
                }
            }
        }
        compiled += race.machines[1].compiled_instructions();
    }
    assert!(compiled > 200_000, "{compiled}");
}

fn real_programs() -> [(PathBuf, &'static [&'static str]); 8] {
    [
        (sample("shapes.c"), &["-O0", "-static", "-fno-pie"]),
        (sample("fib.c"), &["-O1", "-static"]),
        (sample("nonlocal.cc"), &["-O2"]),
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/machine/libc.c"), &["-O2"]),
        (source("jumps.c"), &["-O2", "-static", "-w"]),
        (source("signals.c"), &["-O1", "-static", "-w"]),
        (source("threads.c"), &["-O1", "-static", "-w"]),
        (source("timers.c"), &["-O1", "-static", "-w"]),
    ]
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn real_programs_with_signals_threads_and_non_local_jumps() {
    for (seed, (path, flags)) in (0..).zip(real_programs()) {
        for arch in HOSTED {
            let program = Program::new(compile(&path, arch, flags));
            for (engine, windows) in
                [(Engine::EagerJit, WINDOWS[seed as usize % 4]), (Engine::Jit, 8)]
            {
                let config = Config { arguments: vec![b"18".to_vec()], ..with_sysroot(windows) };
                let machine = sparcwalk_linux::start(&program.image, &config).unwrap();
                let name = format!("{path:?} {arch}");
                let race = Race::new(&machine, engine, seed, name);
                let least_percent = if engine == Engine::EagerJit { 60 } else { 0 };
                assert!(matches!(race.finish(10_000, least_percent), Stop::Exited(_)));
            }
        }
    }
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn breakpoints_that_come_and_go_in_compiled_code() {
    let program = Program::new(compile(&sample("fib.c"), Arch::V9, &["-O1", "-static"]));
    let mut race = race(&program, 4);
    let mut hits = 0;
    for _ in 0..300 {
        let place = program.symbol("fib").plus(4 * race.below(13));
        race.until.breakpoints = [place].into_iter().filter(|_| race.below(2) == 0).collect();
        hits += u32::from(race.lap(3000) == Stop::Breakpoint);
        race.machines.iter_mut().for_each(|it| _ = it.step(&mut BufferConsole::default()));
    }
    assert!(hits > 100 && race.machines[1].compiled_instructions() > 50_000);
}

/// The other tests choose their engine, and most compile eagerly.
#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn the_default_engine_compiles_a_hot_loop() {
    let source = format!("set 1000000, %o0; again: deccc %o0; bne again; nop; {EXIT}");
    let machine =
        sparcwalk_linux::start(&Program::assemble(&source, Arch::V9).image, &config(8)).unwrap();
    let race = Race::new(&machine, Engine::default(), 0, "a hot loop".to_owned());
    assert_eq!(race.finish(500_000, 50), Stop::Exited(0));
}

/// Each round rewrites the constant that `work` adds, then calls it 200 times. Its counter shares
/// a page with the code.
const REWRITES: &str = "
    set again, %g1; jmp %g1; clr %l0
    .section \".wx\", \"awx\"
    again: set work, %l1; ld [%l1 + 4], %l2; inc %l2; st %l2, [%l1 + 4]; mov 200, %l3
    inner: ld [%l1 + 8], %l2; inc %l2; st %l2, [%l1 + 8]
           call work; nop; deccc %l3; bne inner; nop
    inc %l0; cmp %l0, 10; bne again; nop
    sub %o0, 4000, %o0; sub %o0, 4000, %o0; sub %o0, 2990, %o0";

fn rewriting_program(arch: Arch) -> Program {
    Program::assemble(&format!("{REWRITES}; {EXIT}; work: retl; add %o0, 0, %o0; .word 0"), arch)
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn code_that_writes_code() {
    for arch in Arch::ALL {
        let race = race(&rewriting_program(arch), 0);
        // 200 × (1 + 2 + … + 10) = 11,000.
        assert_eq!(race.finish(5000, 50), Stop::Exited(10));
    }
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn a_rare_store_into_a_spilled_window_reaches_the_truth() {
    // The store goes over `%l0` in the caller's save area.
    let source = "
        mov 7, %l0; call work; nop; unimp
        work: save %sp, -96, %sp; ta 3
        store: stda %f0, [%fp] 0x81; unimp";
    let program = Program::assemble(source, Arch::V8Plus);
    for engine in [Engine::Interpreter, Engine::EagerJit] {
        let mut machine = program.machine(8);
        program.run_to(&mut machine, "store");
        machine.set_engine(engine).unwrap();
        assert!(matches!(finish(&mut machine), Stop::Fault(_)));
        assert_eq!(machine.thread().true_registers(1).unwrap()[0], 0, "{engine:?}");
    }
}

/// A `save` is fetched again after its trap, as it is once a kernel's handler returns.
#[test]
fn a_spill_may_overwrite_the_save_that_needs_it() {
    let source = "
        set overwritten, %sp; save %sp, 512, %sp; jmp %fp; nop
        .section \".wx\", \"awx\"; .align 8
        overwritten: save; .skip 60";
    let program = Program::assemble(source, Arch::V8);
    let mut machine = program.machine(3);
    let Stop::Fault(fault) = finish(&mut machine) else { panic!("it does not fault") };
    assert_eq!((fault.pc, machine.stats().spills), (program.symbol("overwritten"), 1));
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn code_that_is_patched_from_outside() {
    let program = Program::assemble("again: add %o0, 1, %o0; ba again; nop", Arch::V9);
    let mut race = race(&program, 0);
    for constant in 0..20 {
        race.lap(20_000);
        let place: Addr = program.symbol("again").plus(3);
        race.machines.iter_mut().for_each(|it| assert!(it.write_memory(place, &[constant])));
    }
    assert!(race.machines[1].compiled_instructions() > 100_000);
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn compiled_code_faults_at_memory_that_has_gone() {
    // `mprotect`, then `munmap`, of the page that the loop has been using.
    for (call, access) in [(74, "st %l1, [%l0]"), (73, "ld [%l0], %l2")] {
        let source = format!(
            "set page, %l0
             again: mov 100, %l1
             inner: {access}; deccc %l1; bne inner; nop
             mov %l0, %o0; set 8192, %o1; mov 1, %o2; mov {call}, %g1; ta 0x10; ba,a again
             .data; .align 8192; page: .skip 8192"
        );
        let race = race(&Program::assemble(&source, Arch::V8), 0);
        assert!(matches!(race.finish(5000, 50), Stop::Fault(_)));
    }
}

//! The interpreter's chains of handlers reach the state that single steps do, wherever they end.

use sparcwalk_isa::{Addr, Arch, Reg};
use sparcwalk_simulator::{BufferConsole, Engine, Machine, PAGE_SIZE, Stop, Until};

use crate::{
    generator::wild_program,
    support::{EXIT, Program},
};

/// Runs laps of `length` steps both ways, and gives the last stop.
fn compare(start: &Machine, length: u64, mut until: Until) -> Stop {
    let (mut chained, mut stepped) = (start.clone(), start.clone());
    chained.set_engine(Engine::Interpreter).unwrap();
    let console = &mut BufferConsole::default();
    loop {
        let from = stepped.stats().instructions;
        until.step = Some(from + length);
        let stop = stepped.run_observed(console, &until, &mut ());
        assert_eq!(chained.run(console, &until), stop, "{length} steps from {from}");
        assert_eq!(chained.difference_from(&stepped), None, "{length} steps from {from}");
        match stop {
            Stop::Breakpoint => assert_eq!(chained.step(console), stepped.step(console)),
            Stop::StepReached if from < 3000 => {}
            _ => return stop,
        }
    }
}

#[test]
fn every_kind_of_transfer_may_lie_at_the_end_of_a_page() {
    for (arch, before_end) in Arch::ALL.into_iter().flat_map(|it| (1..16).map(move |n| (it, n))) {
        let source = format!(
            "mov 3, %l0; ba again; clr %o0
             .balign {PAGE_SIZE}; .skip {PAGE_SIZE} - 4 * {before_end}
             again: call add_one; nop
             ba,a 1f; inc 64, %o0
             1: cmp %l0, 2; be,a 2f; inc 16, %o0
             2: deccc %l0
             last: bne again; nop
             {EXIT}
             add_one: save %sp, -192, %sp; ret; restore %i0, 1, %o0"
        );
        let program = Program::assemble(&source, arch);
        let breakpoints = [program.symbol("last").plus(4)].into_iter().collect();
        for until in [Until::default(), Until { breakpoints, ..Until::default() }] {
            for length in [2, 3, 7, 1000] {
                assert_eq!(compare(&program.machine(3), length, until.clone()), Stop::Exited(19));
            }
        }
    }
}

#[test]
fn a_store_changes_the_very_next_instruction() {
    // Each round raises the immediate at `patched`, so the rounds add 1, 2, 3 and 4.
    for store in ["st %l2, [%l1]", "ba patched; st %l2, [%l1]", "jmp %l1; st %l2, [%l1]"] {
        let source = format!(
            "set patched, %l1; ld [%l1], %l2; mov 4, %l0; clr %o0
             again: inc %l2; {store}
             patched: add %o0, 0, %o0
             deccc %l0; bne again; nop; {EXIT}"
        );
        let program = Program::assemble(&source, Arch::V8);
        let (mut machine, mut code) = (program.machine(8), [0; 128]);
        // A copy of the code lies where it may be written.
        let (entry, copy) = (program.symbol("_start"), Addr(0x4000_0000));
        machine.hardware.memory.read(entry, &mut code).unwrap();
        machine.allocate(copy..copy.plus(PAGE_SIZE)).unwrap();
        assert!(machine.write_memory(copy, &code));
        let moved = |name| copy.offset(program.symbol(name).since(entry));
        machine.set_register(Reg::local(1), moved("patched").0);
        machine.set_pc(copy.plus(8), copy.plus(12));
        for length in [2, 5, 1000] {
            assert_eq!(compare(&machine, length, Until::default()), Stop::Exited(10), "{store}");
        }
    }
}

#[test]
fn programs_that_abuse_their_stacks() {
    for (arch, seed) in Arch::ALL.into_iter().flat_map(|arch| (0..8).map(move |it| (arch, it))) {
        let machine = Program::assemble(&wild_program(arch, seed), arch).machine(3 + seed);
        compare(&machine, 23 + 40 * u64::from(seed), Until::default());
    }
}

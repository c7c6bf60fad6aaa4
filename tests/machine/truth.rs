//! The true stack, against depths worked out from the calling convention.

use sparcwalk_isa::Arch;
use sparcwalk_oracles::{compile, sample};
use sparcwalk_simulator::{BufferConsole, Event, TRUE_DEPTH_LIMIT, Until};

use crate::support::{EXIT, Program, Recorder};

/// The depth before each instruction, and a letter for each call, return and tail call.
fn check(source: &str, depths: &str, events: &str) {
    for arch in Arch::ALL {
        let program = Program::assemble(&source.replace("EXIT", EXIT), arch);
        let (mut machine, mut recorder) = (program.machine(8), Recorder::default());
        machine.run_observed(&mut BufferConsole::default(), &Until::default(), &mut recorder);
        let seen: String = recorder.stacks.iter().map(|stack| stack.len().to_string()).collect();
        assert_eq!(seen, depths.replace(' ', ""), "{arch}");
        let letters = recorder.events.iter().map(|event| match event {
            Event::Call { .. } => 'C',
            Event::Return { .. } => 'R',
            Event::TailCall { .. } => 'T',
            _ => '?',
        });
        assert_eq!(letters.collect::<String>(), events, "{arch}");
        assert_eq!(
            Some(machine.stats().max_depth as usize),
            recorder.stacks.iter().map(Vec::len).max()
        );
    }
}

#[test]
fn a_delay_slot_belongs_to_the_frame_that_it_leaves() {
    check("call f; nop; EXIT; f: save %sp, -192, %sp; ret; restore", "11 222 11", "CR");
    check("set f, %g1; call %g1; nop; EXIT; f: retl; nop", "1111 22 11", "CR");
}

#[test]
fn a_struct_return_skips_a_word() {
    check("call f; nop; unimp 8; EXIT; f: jmp %o7 + 12; nop", "11 22 11", "CR");
}

#[test]
fn tail_calls_push_nothing() {
    let start = "call f; nop; EXIT; .type g, #function; g: retl; nop; f:";
    check(&format!("{start} save %sp, -192, %sp; call g; restore"), "11 222 22 11", "CTR");
    check(&format!("{start} mov %o7, %g1; call g; mov %g1, %o7"), "11 222 22 11", "CTR");
    check(&format!("{start} set g, %g1; jmp %g1; nop"), "11 2222 22 11", "CTR");
    check(&format!("{start} ba,a g"), "11 2 22 11", "CR");
}

#[test]
fn reading_the_pc_is_no_call() {
    check("call 1f; nop; 1: EXIT", "1111", "");
}

#[test]
fn a_jump_into_an_older_frame_pops_down_to_it() {
    let callees = "f: save %sp, -192, %sp; call g; nop; g: restore";
    check(&format!("call f; nop; EXIT; {callees}; retl; nop"), "11 222 333 11", "CCR");
    check(
        &format!("call f; nop; nop; nop; EXIT; {callees}; jmp %o7 + 16; nop"),
        "11 222 333 11",
        "CCR",
    );
}

#[test]
fn endless_calls_take_bounded_memory() {
    let mut machine = Program::assemble("call _start; nop", Arch::V8).machine(8);
    let until = Until { step: Some(3 * TRUE_DEPTH_LIMIT as u64), ..Until::default() };
    machine.run(&mut BufferConsole::default(), &until);
    assert_eq!(machine.thread().true_frames().count(), TRUE_DEPTH_LIMIT);
}

#[test]
fn a_jump_finds_its_frame_far_down_a_deep_stack() {
    let source = format!(
        "set 3000, %g2; call f; nop
        f: save %sp, -96, %sp; cmp %g2, 2000; be,a 1f; mov %sp, %g3
        1: deccc %g2; be 2f; nop; call f; nop
        2: ta 3; mov %g3, %fp; set landed, %g1; jmp %g1; restore
        landed: {EXIT}"
    );
    let program = Program::assemble(&source, Arch::V8);
    let mut machine = program.machine(8);
    program.run_to(&mut machine, "landed");
    assert_eq!(machine.thread().true_depth(), 1 + 1001);
}

#[test]
fn a_glibc_program_has_its_callers_down_to_the_entry() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let program = Program::new(compile(&sample("shapes.c"), arch, &["-O2", "-static"]));
        let mut machine = program.machine(8);
        program.run_to(&mut machine, "bottom");
        let frames: Vec<_> = machine.thread().true_frames().collect();
        let callers = ["main", "__libc_start_call_main", "__libc_start_main", "_start"];
        let names = [&["bottom"][..], &["recurse"; 11], &callers].concat();
        assert_eq!(frames.len(), names.len());
        for (frame, name) in frames.iter().zip(names) {
            let symbol = program.image.symbols.iter().find(|symbol| symbol.name == name).unwrap();
            assert!((0..symbol.size as i64).contains(&frame.pc.since(symbol.address)), "{name}");
        }
        assert_eq!(frames[0].sp, frames[1].sp, "bottom has yet to save");
        assert!(frames[1..].is_sorted_by(|younger, older| younger.sp < older.sp));
    }
}

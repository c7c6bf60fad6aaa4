//! `check` of a deep recursion, whose every frame takes the sp lower than it has been.

use sparcwalk::{
    Session, SessionOptions,
    check::CheckRule,
    isa::Arch,
    simulator::{BufferConsole, Engine},
};

use super::{assembled, check, options};

/// Goes 10,000 frames down a stack with room for `room`. `last` runs in the oldest, at its return.
fn recursion(room: usize, last: &str) -> String {
    format!(
        "_start: set top - 96, %sp; set 10000, %o0; call down; nop
        mov 1, %g1; ta 0x10
down:   save %sp, -96, %sp; subcc %i0, 1, %o0; be 1f; nop
        call down; nop
        set 10000, %l0; cmp %i0, %l0; bne 1f; nop
        {last}
1:      ret; restore %g0, 0, %o0
        .bss; .align 8
        .skip 1000000
        .type stack, #object; .size stack, top - stack
stack:  .skip ({room} + 1) * 96
top:    .skip 96"
    )
}

#[test]
fn it_stays_in_compiled_code() {
    let program = assembled(&recursion(10_000, ""), Arch::V8);
    for engine in Engine::available().iter().copied().filter(|it| *it == Engine::EagerJit) {
        let mut session =
            Session::start(&program, &SessionOptions { engine, ..options(8) }).unwrap();
        let report = session.check(&mut BufferConsole::default());
        assert!(report.violations.is_empty(), "{report}");
        assert!(session.machine.compiled_instructions() > report.stats.instructions * 49 / 50);
    }
}

#[test]
fn the_save_that_leaves_the_stack_is_blamed() {
    let report = check(&assembled(&recursion(9_000, ""), Arch::V8), &options(8));
    let found = Vec::from_iter(report.violations.iter().map(|it| (it.rule, it.depth)));
    // `_start`, the frames that fit, and the one that does not.
    assert_eq!(found, [(CheckRule::StackOverflow, 1 + 9_000 + 1)], "{report}");
}

#[test]
fn the_deepest_frame_is_known_to_be_dead_afterwards() {
    let source = recursion(10_000, "set stack + 200, %l1; ld [%l1], %l2");
    let report = check(&assembled(&source, Arch::V8), &options(8));
    assert_eq!(Vec::from_iter(report.violations.iter().map(|it| it.rule)), [CheckRule::BelowSp]);
}

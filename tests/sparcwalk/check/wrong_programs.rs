//! A small program for each way to break a rule. A comment marks the line to be named first.

use sparcwalk::{Environment, SessionOptions, check::CheckRule, isa::Arch};

use super::{assembled, check, options};

/// `_start` calls `outer`, which has a window and calls the case's `f`.
fn whole_program(case: &str, arch: Arch, environment: Environment) -> String {
    let (word, bias, frame, suffix) =
        if arch.is_64_bit() { (8, 2047, 176, "x") } else { (4, 0, 96, "") };
    let (setup, exit, flush) = match environment {
        Environment::Bare => ("wr %g0, %wim; set stack, %sp", "ta 0", "nop"),
        _ if arch.is_64_bit() => ("nop", "ta 0x6d", "flushw"),
        _ => ("nop", "ta 0x10", "ta 3"),
    };
    let case = case.replace("ldw", &format!("ld{suffix}")).replace("stw", &format!("st{suffix}"));
    let case = case.replace("FLUSH", flush);
    format!(
        "W = {word}; BIAS = {bias}; FRAME = {frame}
        .global _start
_start: {setup}
        call outer
         nop
quit:   mov 1, %g1
        {exit}
        .type outer, #function
outer:  save %sp, -FRAME, %sp
        mov 7, %l0
        call f
         nop
        nop
        nop
        ret
         restore
        .type f, #function
{case}
        .bss
        .align 16
        .type area, #object
area:   .skip 2048
        .size area, 2048
stack = area + 2048 - FRAME
"
    )
}

/// Every setting in which a case runs. One that flushes needs a kernel.
fn settings(case: &str) -> Vec<(Arch, SessionOptions)> {
    let hosted = Arch::ALL.into_iter().flat_map(|arch| [3, 8].map(|count| (arch, options(count))));
    let bare = (Arch::V8, SessionOptions { environment: Environment::Bare, ..options(32) });
    let all = hosted.chain(Some(bare).filter(|_| !case.contains("FLUSH")));
    all.map(|(arch, options)| (arch, SessionOptions { max_steps: Some(500_000), ..options }))
        .collect()
}

#[track_caller]
fn assert_first(rule: CheckRule, case: &str) {
    for (arch, options) in settings(case) {
        let source = whole_program(case, arch, options.environment);
        let line = source.lines().position(|line| line.ends_with("! here")).unwrap() + 1;
        let report = check(&assembled(&source, arch), &options);
        let first = report.violations.first().map(|first| (first.rule, first.place.source.clone()));
        let setting = (arch, options.environment, options.windows);
        assert_eq!(first, Some((rule, Some(format!("case.s:{line}")))), "{setting:?}\n{report}");
        let oldest = report.violations[0].backtrace.last().unwrap().function.as_deref();
        assert!(oldest == Some("_start") || rule == CheckRule::StackOverflow, "{report}");
    }
}

#[track_caller]
fn assert_sound(case: &str) {
    for (arch, options) in settings(case) {
        let report =
            check(&assembled(&whole_program(case, arch, options.environment), arch), &options);
        let has_exited = report.end.as_ref().is_some_and(|end| end.contains("exited"));
        assert!(report.violations.is_empty() && has_exited, "{arch} {options:?}\n{report}");
    }
}

#[test]
fn a_store_into_a_save_area() {
    for place in ["%sp + BIAS + W", "%fp + BIAS", "%fp + BIAS + FRAME + W"] {
        let case = format!("f: save %sp, -FRAME, %sp\n stw %fp, [{place}] ! here\n ret\n restore");
        assert_first(CheckRule::SaveAreaStore, &case);
    }
    assert_sound("f: save %sp, -FRAME, %sp\n FLUSH\n stw %fp, [%fp + BIAS]\n ret\n restore");
    assert_sound("f: save %sp, -FRAME, %sp\n stw %fp, [%fp + BIAS + 17 * W]\n ret\n restore");
}

#[test]
fn a_read_of_a_stale_save_area() {
    let case = |first| {
        format!("f: save %sp, -FRAME, %sp\n {first}\n ldw [%fp + BIAS], %o0 ! here\n ret\n restore")
    };
    assert_first(CheckRule::StaleSaveArea, &case("nop"));
    assert_sound(&case("FLUSH"));
    assert_sound("f: retl\n ldw [%sp + BIAS], %g0");
    assert_sound("f: save %sp, -FRAME, %sp\n ldub [%fp + BIAS], %g0\n ret\n restore");
}

#[test]
fn a_flush_is_good_only_until_the_window_comes_back() {
    assert_first(
        CheckRule::StaleSaveArea,
        "f: save %sp, -FRAME, %sp\n call g\n clr %l0\n call h\n inc %l0\n ret\n restore
         g: save %sp, -FRAME, %sp\n FLUSH\n ret\n restore
         h: save %sp, -FRAME, %sp\n ldw [%fp + BIAS], %o0 ! here\n ret\n restore",
    );
}

#[test]
fn a_misaligned_sp() {
    assert_first(CheckRule::SpMisaligned, "f: save %sp, -FRAME - W, %sp ! here\n ret\n restore");
    assert_first(
        CheckRule::SpMisaligned,
        "f: sub %sp, W, %sp ! here\n stw %g0, [%sp + BIAS + 17 * W]\n retl\n add %sp, W, %sp",
    );
}

#[test]
fn a_frame_too_small() {
    assert_first(CheckRule::FrameTooSmall, "f: save %sp, -14 * W, %sp ! here\n ret\n restore");
    assert_first(CheckRule::FrameTooSmall, "f: save %sp, FRAME, %sp ! here\n ret\n restore");
}

#[test]
fn memory_below_the_sp() {
    assert_first(CheckRule::BelowSp, "f: stw %o7, [%sp + BIAS - W] ! here\n retl\n nop");
    assert_first(
        CheckRule::BelowSp,
        "f: save %sp, -FRAME, %sp\n add %fp, BIAS - 1024, %l0\n stw %l0, [%l0] ! here\n ret\n restore",
    );
    assert_first(
        CheckRule::BelowSp,
        "f: save %sp, -FRAME, %sp\n call g\n nop\n ldw [%o0], %o0 ! here\n ret\n restore
         g: save %sp, -FRAME - 16, %sp\n ret\n restore %fp, BIAS - W, %o0",
    );
    assert_sound("f: stw %g0, [%sp + BIAS - 1024]\n retl\n nop");
}

#[test]
fn a_stack_overflow() {
    assert_first(CheckRule::StackOverflow, "f: save %sp, -512, %sp ! here\n call f\n nop");
}

#[test]
fn an_unbalanced_window() {
    assert_first(CheckRule::WindowUnbalanced, "f: save %sp, -FRAME, %sp\n ret ! here\n nop");
    assert_first(CheckRule::WindowUnbalanced, "f: retl ! here\n restore");
}

#[test]
fn an_sp_that_is_not_given_back() {
    assert_first(CheckRule::SpNotRestored, "f: sub %sp, 32, %sp\n retl ! here\n add %sp, 16, %sp");
    assert_first(
        CheckRule::SpNotRestored,
        "f: save %sp, -FRAME, %sp\n sub %fp, 16, %fp\n ret ! here\n restore",
    );
}

#[test]
fn a_return_to_the_wrong_place() {
    for case in [
        "f: ret ! here\n nop",
        "f: ret ! here\n restore",
        "f: call g\n nop\n retl ! here\n nop\n g: retl\n nop",
        "f: save %sp, -FRAME, %sp\n retl ! here\n restore",
        "f: save %sp, -FRAME, %sp\n call g\n nop\n retl ! here\n restore\n g: retl\n nop",
        "f: jmp %o7 + 4 ! here\n nop",
    ] {
        assert_first(CheckRule::WrongReturn, case);
    }
    assert_first(CheckRule::StructReturn, "f: jmp %o7 + 12 ! here\n nop");
}

#[test]
fn a_call_within_a_function_is_a_jump() {
    let head = "f: save %sp, -FRAME, %sp\n mov 3, %l0";
    assert_sound(&format!("{head}\n g: deccc %l0; be h; nop; call g; nop\n h: ret; restore"));
    assert_sound(&format!("{head}\n call h; nop; inc %l0\n h: ret; restore"));
    let leaf = format!("{head}\n call h; nop; ret; restore\n h: ret ! here\n restore");
    assert_first(CheckRule::WrongReturn, &leaf);
}

#[test]
fn an_overwritten_return_address() {
    let away = "\n .type away, #function\n away: ba quit\n nop";
    for case in [
        "f: save %sp, -FRAME, %sp\n mov 5, %i7 ! here\n ret\n restore",
        "f: save %sp, -FRAME, %sp\n set away - 8, %l0\n mov %l0, %i7 ! here\n ret\n restore",
        "f: save %sp, -FRAME, %sp\n set away - 8, %l0\n FLUSH
            stw %l0, [%fp + BIAS + 15 * W] ! here\n ret\n restore",
    ] {
        assert_first(CheckRule::ReturnAddressOverwritten, &format!("{case}{away}"));
    }
    // This lands in the caller's own code, with the caller's sp.
    assert_sound("f: save %sp, -FRAME, %sp\n add %i7, 8, %i7\n ret\n restore");
}

#[test]
fn a_leaf_that_changes_its_callers_registers() {
    assert_first(CheckRule::LeafClobbersCaller, "f: mov 1, %l0 ! here\n retl\n inc %l0");
    assert_first(CheckRule::LeafClobbersCaller, "f: retl\n mov 1, %i3 ! here");
    assert_sound("f: mov %l0, %g1\n mov 1, %l0\n retl\n mov %g1, %l0");
    assert_sound("f: retl\n add %o7, %l7, %l7");
}

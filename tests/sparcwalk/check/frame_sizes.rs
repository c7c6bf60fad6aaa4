//! Frames whose locals meet the ABI's fixed area. Each is then given the size that `check` asks for.

use sparcwalk::{check::CheckReport, isa::Arch};

use super::{assembled, check, options};

/// `HOME` is the first argument home, and `LOW` leads from `%fp` to the sp of the smallest frame.
fn report(size: i64, body: &str, arch: Arch) -> CheckReport {
    let (word, bias, home, frame, suffix) =
        if arch.is_64_bit() { (8, 2047, 128, 192, "x") } else { (4, 0, 68, 96, "") };
    let source = format!(
        "W = {word}; BIAS = {bias}; HOME = {home}; FRAME = {frame}; LOW = BIAS - FRAME; .global main
main:   save %sp, {size}, %sp
        {body}
        ret; restore %g0, 0, %o0
homes:  save %sp, -FRAME, %sp; stw %i0, [%fp + BIAS + HOME]; ret; restore
leaf:   retl; stw %o0, [%sp + BIAS + HOME]
last:   save %sp, -FRAME, %sp; ldw [%fp + BIAS + HOME + 6 * W], %i0; ret; restore
fill:   save %sp, -FRAME, %sp; stw %i0, [%i0]; ret; restore
idle:   save %sp, -FRAME, %sp; ret; restore
        .data; text: .asciz \"%s\"; empty: .asciz \"\"\n"
    );
    let source = source
        .replace("PRINT", "set empty, %o0; call printf; nop")
        .replace("ldw", &format!("ld{suffix}"))
        .replace("stw", &format!("st{suffix}"));
    check(&assembled(&source, arch), &options(8))
}

/// Each width, with the size of its smallest frame here.
const WIDTHS: [(Arch, i64); 2] = [(Arch::V8, 96), (Arch::V9, 192)];

#[track_caller]
fn assert_needs(size: i64, needed: i64, rule: &str, body: &str, arch: Arch) {
    let found = report(-size, body, arch);
    let first = found.violations.first().unwrap_or_else(|| panic!("{arch} {body}: {found}"));
    let advice = format!("at case.s:2 makes a frame of {size} bytes, but it needs {needed},");
    assert!(first.rule.name() == rule && first.message.contains(&advice), "{arch} {body}\n{found}");
    let cured = report(-needed, body, arch);
    assert!(cured.violations.is_empty(), "{arch} {body}\n{cured}");
}

#[test]
fn a_local_in_an_argument_home() {
    let (store, load) = ("stw %fp, [%fp + LOW + HOME]", "ldw [%fp + LOW + HOME], %l0");
    let second = "%fp + LOW + HOME + W";
    for ((arch, size), needed) in WIDTHS.into_iter().zip([120, 240]) {
        for body in [
            format!("{store}; call homes; nop; {load}"),
            format!("{store}; call leaf; nop; {load}"),
            format!("{store}; PRINT; {load}"),
            format!("PRINT; call fill; add %fp, LOW + HOME, %o0; PRINT; {load}"),
            "set LOW + HOME, %l1; add %fp, %l1, %l1; stw %l1, [%l1]; PRINT; ldw [%l1], %l0".into(),
            format!(
                "{store}; clrb [{second}]; set text, %o0; call printf; add %fp, LOW + HOME + W, %o1"
            ),
        ] {
            assert_needs(size, needed, "frame-too-small", &body, arch);
        }
    }
}

#[test]
fn a_local_in_a_stack_argument_or_the_struct_pointer() {
    let (local, argument) = ("[%fp + LOW + HOME + 6 * W]", "[%sp + BIAS + HOME + 6 * W]");
    for ((arch, size), needed) in WIDTHS.into_iter().zip([104, 208]) {
        for body in [
            format!("stw %fp, {local}; stw %g0, {argument}; call last; nop; ldw {local}, %l0"),
            format!("stw %g0, {argument}; stw %fp, {local}; call last; nop"),
        ] {
            assert_needs(size, needed, "frame-too-small", &body, arch);
        }
    }
    let body = "st %fp, [%fp - 32]; st %g0, [%sp + 64]; ld [%fp - 32], %l0";
    assert_needs(96, 128, "frame-too-small", body, Arch::V8);
}

#[test]
fn a_frame_that_ends_before_its_arguments_do() {
    for (arch, size, needed) in [(Arch::V8, 64, 96), (Arch::V9, 128, 176)] {
        assert_needs(size, needed, "frame-too-small", "PRINT", arch);
        assert_needs(size, needed, "save-area-store", "call homes; nop", arch);
    }
    assert_needs(96, 104, "save-area-store", "st %fp, [%sp + 96]", Arch::V8);
}

#[test]
fn the_size_covers_every_local_of_the_run() {
    assert_needs(64, 136, "save-area-store", "st %fp, [%fp - 4]; st %fp, [%fp - 44]", Arch::V8);
    let by_pointer = "add %fp, -160, %l0; st %l0, [%fp - 4]; ld [%fp - 4], %l1; st %l0, [%l1]";
    assert_needs(104, 256, "below-sp", by_pointer, Arch::V8);
    assert_needs(96, 208, "frame-too-small", "call fill; add %fp, -112, %o0", Arch::V8);
}

#[test]
fn a_value_kept_in_a_home_over_a_call_of_the_library() {
    let body = "stw %fp, [%sp + BIAS + HOME]; PRINT; ldw [%sp + BIAS + HOME], %l0";
    for (arch, size) in WIDTHS {
        let found = report(-size, body, arch).to_string();
        assert!(found.contains("may store argument 1") && found.contains("1 violation"), "{found}");
    }
}

#[test]
fn a_missing_minus_sign_is_named() {
    for (arch, size) in WIDTHS {
        let found = report(size, "nop", arch);
        let message = &found.violations[0].message;
        assert!(
            message.contains("minus sign") && message.contains(&format!("%sp, -{size},")),
            "{found}"
        );
    }
}

#[test]
fn an_overlap_that_loses_nothing_passes() {
    let (store, load) = ("stw %fp, [%fp + LOW + HOME]", "ldw [%fp + LOW + HOME], %l0");
    for (arch, size) in WIDTHS {
        for body in [
            format!("{store}; call idle; nop; {load}"),
            format!("{store}; call .mul; nop; {load}"),
            format!("{store}; PRINT; {store}; {load}"),
            format!("sub %sp, 64, %sp; {store}; PRINT; call homes; nop; {load}"),
            "sub %sp, 256, %sp; call fill; add %fp, LOW - 16, %o0".to_owned(),
            "stw %fp, [%sp + BIAS + HOME]; call leaf; nop; ldw [%sp + BIAS + HOME], %l0".to_owned(),
        ] {
            let found = report(-size, &body, arch);
            assert!(found.violations.is_empty(), "{arch} {body}\n{found}");
        }
    }
}

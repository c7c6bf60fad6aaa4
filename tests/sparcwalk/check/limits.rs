//! What `check` makes of programs that are out of the ordinary.

use sparcwalk::{check::CheckRule, isa::Arch};

use super::{assembled, check, options};

#[test]
fn a_thousand_violations_are_listed_and_the_rest_counted() {
    let source = "_start:\n.rept 1200\nst %g1, [%sp]\n.endr\nmov 1, %g1\nta 0x10";
    let report = check(&assembled(source, Arch::V8), &options(8));
    assert_eq!((report.violations.len(), report.unlisted), (1000, 200));
}

#[test]
fn a_check_ends_where_the_true_stack_does() {
    let report = check(&assembled("_start: call _start\nnop", Arch::V8), &options(8));
    assert!(report.end.unwrap().ends_with("the limit of 2097152 frames"));
}

#[test]
fn block_and_partial_stores_are_judged_by_the_bytes_that_they_write() {
    let rules = |body: &str| {
        let source = format!(
            "_start: add %sp, 2047 - 256, %g2; andn %g2, 63, %g2; sub %g2, 2047 - 16, %sp
            {body}; mov 1, %g1; ta 0x6d"
        );
        let report = check(&assembled(&source, Arch::V9), &options(8));
        Vec::from_iter(report.violations.iter().map(|violation| violation.rule))
    };
    // The save area is from 16 to 144 bytes above `%g2`.
    assert_eq!(rules("add %g2, 128, %g3; stda %f0, [%g3] 0xf0"), [CheckRule::SaveAreaStore]);
    assert_eq!(rules("add %g2, 128, %g3; ldda [%g3] 0xf0, %f0"), []);
    let partial = |mask| format!("add %g2, 136, %g3; mov {mask}, %g4; stda %f0, [%g3 + %g4] 0xc0");
    assert_eq!(rules(&partial(0x18)), [CheckRule::SaveAreaStore]);
    assert_eq!(rules(&partial(0)), []);
}

#[test]
fn a_name_from_the_program_stays_text() {
    let source = "_start: call f; nop; mov 1, %g1; ta 0x10; f: st %g1, [%sp]; retl; inc %l0";
    let mut program = assembled(source, Arch::V8);
    program.image.symbols.iter_mut().for_each(|symbol| symbol.name += "\x1b]0;\x07\r");
    let text = check(&program, &options(8)).to_string();
    assert!(text.contains(r"f\u{1b}]0;") && !text.contains(['\x07', '\r']), "{text}");
}

//! What coursework may write, and what it is told.

use super::{in_main, run};
use crate::project::Project;

#[test]
fn slips_whose_meaning_is_plain_run_with_a_warning() {
    let cases = [
        ("mov 3,, %o0,", 3, "stray `,`"),
        ("ba, a\nmov 3, %o0\nclr %o0\na:", 3, "stray `,`"),
        ("ba,a, a\nclr %o0\na: mov 3, %%o0", 3, "stray `%`"),
        ("mov 92 + 4 & 64, %o0", 64, "GNU as would make it 92"),
        ("ba,a on\n.asciz \"odd!\"\non: mov 3, %o0", 3, "4-byte boundary"),
        (".data; .byte 1; x: .align 4; .word 3; .text; set x, %o0; ld [%o0], %o0", 3, ".align 4"),
        (
            ".data; .byte 1; x: .double 0r2; .text; set x, %o0; ldd [%o0], %o0; srl %o0, 24, %o0",
            64,
            ".align 8",
        ),
        ("call abs\nset 0x12345, %o1\nmov 3, %o0", 3, "first half of this `set`"),
        ("mov 3, %o0; .data; call abs; call abs; nop; .text", 3, "second jump"),
    ];
    for (body, status, warning) in cases {
        run("a.s", &in_main(body)).assert(status, &["warning: ", warning, "a.s:"]);
    }
    run("a.s", "main: mov 3, %o0\nretl").assert(3, &["delay slot is missing", "a.s:2"]);
}

#[test]
fn other_habits_need_no_warning() {
    let cases = [
        "mov 3, %o0 // a comment\nnop # another\n\u{a0}nop\n\u{1a}",
        "mov \"A\" - 62, %o0",
        "set x, %o0; ldub [%o0 + 1], %o0; .section \"DATA\"; x: .asciz 'a\\3'; .section \".text\"",
        "set x, %o0; ld [%o0], %o0; .section \".mine\"; x: .word 3; .seg \"text\"",
        "set x, %l0; mov 3, %l1; st %l1, [%l0]; ba 1f; ld [%l0], %o0; x: .word 0; 1:",
        "call abs; set LATER, %o0; LATER = -3",
        "call exit; nop; ba,a 1f; exit: retl; mov 3, %o0; 1:",
        ".global printf, unheard_of; .extern puts; mov (1 + 2) & 7, %o0",
        "define(three, 3)\nmov three, %o0",
    ];
    for body in cases {
        assert_eq!(run("a.s", &in_main(body)).assert(3, &[]).stderr, "", "{body}");
    }
}

#[test]
fn a_program_with_its_own_start_keeps_the_rules_of_gnu_as() {
    run("a.s", "_start: mov 92 + 4 & 64, %o0; mov 1, %g1; ta 0x10").assert(92, &[]);
    run("a.s", "_start: mov 1, %o0,").assert(125, &["error"]);
    run("a.s", "_start: call exit; mov 3, %o0").assert(3, &[]);
}

#[test]
fn a_program_that_cannot_start_or_end_is_told() {
    run("a.s", "helper: retl; nop").assert(125, &["no label `_start` or `main`"]);
    run("a.s", "main: nop").assert(132, &["past_the_last_instruction"]);
    let project = Project::new();
    project.write("a.s", in_main("")).sparcwalk("run a.s --env bare").assert(125, &["`_start`"]);
}

#[test]
fn warnings_stay_out_of_json() {
    let ran = Project::new().write("a.s", in_main("clr %o0,")).sparcwalk("run a.s --format json");
    assert_eq!(ran.assert(0, &["warning"]).json()["status"], 0);
}

#[test]
fn errors_name_the_line_as_written_and_a_fix() {
    let cases = [
        ("mov BIG, %o0", ["mov BIG, %o0", "becomes `mov 5000, %o0`", "set value"]),
        ("mov %1o, %o0", ["unknown register", "%1o", "did you mean `%l0`"]),
        ("mov %n_r, %o0", ["unknown register", "%n_r", "define(n_r, l0)"]),
        ("call prinft; nop", ["not defined", "prinft", "did you mean `printf`"]),
        ("two(mvo)", ["unknown instruction", "two(mvo)", "did you mean `mov`"]),
        ("end_fn(other)", ["end_fn(other)", "does not name", "begin_fn"]),
        ("x: \"%s\"", ["expected a label", "x: \"%s\"", "put `.asciz` before"]),
        ("! it`s", ["quote", "never closes", "it`s"]),
    ];
    for (line, parts) in cases {
        let head =
            "include(macro_defs.m)\ndefine(BIG, 5000)define(two, `nop\n$1 1, %o0')\nbegin_main";
        run("a.m", &format!("{head}\n{line}\n")).assert(125, &parts).assert(125, &["a.m:5:"]);
    }
}

#[test]
fn the_textbook_macros_have_their_meanings() {
    let cases = [
        ("mov arg_d(7), %o0", 92),
        ("mov align_d(13, 8), %o0 ! a var, a field and a comment", 16),
        ("cdef(N, 9, nine)\nmov N, %o0 comment(not, this)", 9),
        ("mov 3, %o0\ncmul(%o0, 75, %g1, %o0)", 225),
        ("mov 3, %o1\ncmul(%o1, 1, %g1, %o0)", 3),
        ("local_var\nvar(a, 1)\nvar(b, 8, 4 + 4)\nmov -b, %o0", 16),
        ("_size = 2; _var = 3\nmov _size + _var, %o0", 5),
        ("define(var, 7)\nmov var, %o0", 7),
        (
            "begin_struct(p)\nfield(x, 2)\nend_struct(p)\nbegin_struct(q)\nfield(c, 1)
             field(at, align_of_p, 3 * size_of_p)\nfield(d, 1)\nend_struct(q)
             mov q_at * 100 + size_of_q, %o0",
            210,
        ),
    ];
    for (body, status) in cases {
        let source = format!("include(/class/macro_defs.m)\nbegin_main\n{body}\nend_main");
        assert_eq!(run("a.m", &source).assert(status, &[]).stderr, "", "{body}");
    }
    run("a.m", "begin_fn(main)\nend_fn(main, %g0, 3, %o0)").assert(3, &[]);
}

#[test]
fn what_the_tools_of_sunos_and_solaris_wrote_runs() {
    let sunos = ".seg \"data\"\nhi: .asciz \"hi\"\n.seg \"text\"\n_main: save %sp, -96, %sp
        set hi, %o0; call _puts, 1; nop; call _abs; nop; ret; restore %o0, 0, %o0
        _abs: retl; mov 3, %o0";
    assert_eq!(run("a.s", sunos).assert(3, &[]).stdout, "hi\n");
    run("a.s", &in_main("mov 3, %o0; .type main, 2")).assert(3, &[]);
}

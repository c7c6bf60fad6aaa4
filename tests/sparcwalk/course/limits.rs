//! Library routines that are asked for very much.

use super::{in_main, run};
use crate::project::Project;

fn program(body: &str, text: &str) -> String {
    in_main(&body.replace(';', "\n")) + &format!(".data\ntext: .asciz \"{text}\"\n")
}

#[test]
fn a_field_is_as_wide_as_asked_or_else_refused() {
    let body = "set text, %o0; clr %o1; clr %o2; call printf; clr %o3";
    let wide = run("a.s", &program(body, "%70000d%.70000f"));
    assert_eq!(wide.stdout, format!("{}00.{}", " ".repeat(69_999), "0".repeat(70_000)));
    let endless = run("a.s", &program(body, "%2000000000d"));
    assert!(endless.stderr.contains("limit of 16 MiB"), "{}", endless.stderr);
    assert_eq!(endless.status, 125);
}

#[test]
fn the_step_limit_bounds_the_work_of_routines() {
    let body = "set 0x1000000, %l0; call malloc; mov %l0, %o0; mov %o0, %l1
        1: mov %l1, %o0; call bzero; mov %l0, %o1; ba,a 1b";
    let ran = Project::new().write("a.s", program(body, "")).sparcwalk("run a.s --max-steps 99999");
    assert!(ran.stderr.contains("more work than the limit of 99999 steps"), "{}", ran.stderr);
    assert_eq!(ran.status, 125);
}

#[test]
fn a_program_that_has_run_out_of_memory_can_say_so() {
    let body = "set 0x40000000, %l0; 1: call malloc; mov %l0, %o0; tst %o0; bne 1b; nop
        srl %l0, 1, %l0; tst %l0; bne 1b; nop; set text, %o0; call puts; nop";
    assert_eq!(run("a.s", &program(body, "no memory")).stdout, "no memory\n");
}

#[test]
fn a_long_block_is_moved_whole_over_itself() {
    // Two marks that lie in different pieces move up by a byte.
    let body = "set 20000, %l1; call malloc; add %l1, 1, %o0; mov %o0, %l0; set 8191, %l2; add %l0, %l2, %l2
        mov 1, %o0; stb %o0, [%l2]; mov 2, %o0; stb %o0, [%l2 + 1]
        add %l0, 1, %o0; mov %l0, %o1; call memmove; mov %l1, %o2; lduh [%l2 + 1], %o1
        set text, %o0; call printf; nop";
    assert_eq!(run("a.s", &program(body, "%x")).stdout, "102");
}

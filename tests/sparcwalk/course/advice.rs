//! A program that cannot run as written is told the line and the cure.

use super::{in_main, run};
use crate::project::Project;

#[test]
fn running_past_the_end_names_the_last_line() {
    for (source, exit) in [
        ("main: nop\nadd %l0, 3, %l1", "`ret` and `restore`"),
        ("main: nop\nadd %l0, 3, %l1\nx: .word 0", "`ret` and `restore`"),
        ("_start: nop\nadd %l0, 3, %l1", "`ta 0x10`"),
        ("_start: call abs\nadd %l0, 3, %l1", "`ta 0`"),
        ("start: nop\nadd %l0, 3, %l1", "`ta 0`"),
    ] {
        run("a.s", source).assert(132, &["ran past", "`add %l0, 3, %l1` at a.s:2", exit]);
    }
    assert!(!run("a.s", "main: nop\nunimp").assert(132, &[]).stderr.contains("ran past"));
}

#[test]
fn a_trap_of_another_system_names_its_environment() {
    let project = Project::new();
    project.write("a.s", "_start: mov 5, %o0\nmov 1, %g1\nta 8");
    project.sparcwalk("run a.s").assert(132, &["a.s:3", "--env course"]);
    project.sparcwalk("run a.s --env course").assert(5, &[]);
    run("a.s", "main: ta 1").assert(133, &["--env isem"]);
}

#[test]
fn an_endless_loop_names_the_jump_that_closes_it() {
    let project = Project::new();
    project.write("a.s", in_main("1: call f\nnop\nba 1b\nnop\nf: retl\nnop"));
    project.write("b.s", "main: call abs\nnop\nretl\nnop");
    for steps in 1000..1006 {
        let ran = project.sparcwalk(&format!("run a.s --max-steps {steps}"));
        ran.assert(125, &["the branch at a.s:4 goes back to a.s:2"]);
    }
    for steps in 1000..1002 {
        let ran = project.sparcwalk(&format!("run b.s --max-steps {steps}"));
        ran.assert(125, &["`retl` at b.s:3 returns to the call at b.s:1", "`save`"]);
    }
}

#[test]
fn a_long_run_with_no_limit_is_noted_and_goes_on() {
    let source = "_start: set 40000000, %o0\n1: deccc %o0\nbne 1b\nnop\nmov 1, %g1; ta 0x10";
    run("a.s", source).assert(0, &["still running", "the branch at a.s:3 goes back to a.s:2"]);
}

#[test]
fn a_label_as_an_immediate_suggests_lo() {
    for line in ["or %o0, text, %o0", "mov text + 4, %o0", "ld [%o0 + text], %o0"] {
        let source = in_main(line) + ".data\ntext: .word 0";
        run("a.s", &source).assert(125, &["a.s:2:", "13-bit", "%lo(label)"]);
    }
}

#[test]
fn env_linux_is_never_ignored() {
    let project = Project::new();
    for (source, cause) in [("main: retl; nop", "library"), ("start: ta 0", "ISEM")] {
        project.write("a.s", source).sparcwalk("run a.s --env linux").assert(125, &["a.s", cause]);
    }
    project.write("a.s", "_start: mov 3, %o0; mov 1, %g1; ta 0x10");
    project.sparcwalk("run a.s --env linux").assert(3, &[]);
}

#[test]
fn numbered_registers_and_suns_debug_sections_assemble() {
    let body =
        "mov 7 %4, %8; st %8, [%30 + -4]; mov -4, %10; ld [%30 + %10], %9; ld [-4 + %30], %8";
    run("a.s", &in_main(body)).assert(3, &["warning", "register `%o2`", "did you mean `%l0`"]);
    let debug = ".section \".debug_info\"\n.uaword %section_symbol(\".debug_abbrev\"), 0";
    run("a.s", &(in_main("mov 3, %o0") + debug)).assert(3, &[]);
}

//! `--env bare`, from the command line and from a scenario.

use sparcwalk::isa::Arch;

use crate::project::Project;

/// Prints the level of the first interrupt as a letter. Its stack is in its own data.
const WAITER: &str = "
        .global _start
_start: set     table, %g1
        wr      %g1, %tbr
        set     stack, %sp
        wr      %g0, 0xa0, %psr
wait:   ba      wait
         nop
report: srl     %l3, 4, %l3
        and     %l3, 15, %l3
        add     %l3, 64, %l3
        set     0x80000100, %l4
        st      %l3, [%l4]
        ta      0
        .align  4096
table:  .rept   256
        ba      report
         rd     %tbr, %l3
        nop
        nop
        .endr
        .data
        .align  8
        .skip   1024
stack:  .skip   96
";

#[test]
fn a_scenario_interrupts_assembly_source() {
    let project = Project::new();
    project.write("scenarios/wait.s", WAITER).write(
        "scenarios/wait.json",
        r#"{ "format": 1, "machine": { "env": "bare", "windows": [3, 32] }, "program": "wait.s",
             "steps": [ { "run": "wait#3" }, { "interrupt": 3 }, { "run": "table+0x130" },
                        { "finish": {} }, { "expect": { "output": "C", "status": 0 } } ] }"#,
    );
    project.sparcwalk("test").assert(0, &[]);
}

#[test]
fn error_mode_names_the_trap() {
    let project = Project::new();
    project.write("bad.s", ".global _start\n_start: ld [%g0 + 2], %g1\n");
    let parts = ["trap 0x07 (mem_address_not_aligned)", "error mode", "bad.s:2"];
    project.sparcwalk("run bad.s --env bare").assert(138, &parts);
}

#[test]
fn a_v9_program_is_refused() {
    let project = Project::new();
    project.build("fib.c", Arch::V9, &["-static"]);
    project.sparcwalk("run program --env bare").assert(125, &["program", "bare metal is V8"]);
}

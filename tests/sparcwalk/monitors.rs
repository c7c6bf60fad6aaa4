//! The analyses as they take part in a run: sparse sweeps, reruns and bounds.

use sparcwalk::{
    Program, Run, SessionOptions,
    check::{CheckRule, Interrupts, Perturbation, check_perturbed},
    isa::Arch,
    program::SourceFile,
    simulator::BufferConsole,
    stack_use::{Annotations, StackUse},
};

use crate::{
    linux_process::{SYSROOT, build},
    project::Project,
};

fn assembled(source: &str, arch: Arch) -> Program {
    let file = SourceFile { name: "case.s".into(), bytes: source.into() };
    Program::from_assembly(&[file], Some(arch)).unwrap()
}

#[test]
fn a_scenario_may_sweep_sparsely() {
    // 1 + 3 * 1000 + 2 instructions, so there are points at 0, 256, ... 2816.
    let source = "_start: mov 1000, %l0\n1: deccc %l0; bne 1b; nop\nmov 1, %g1; ta 0x10\n";
    let project = Project::new();
    project.write("loop.s", source).write(
        "sparse.json",
        r#"{ "format": 1, "about": "Few points.", "program": "loop.s",
             "steps": [{ "sweep": { "every": 256 } }] }"#,
    );
    project.sparcwalk("test sparse.json --update").assert(0, &[]);
    project.sparcwalk("sweep loop.s --every 256").assert(0, &["12 points: 12 exact"]);
}

#[test]
fn reruns_that_want_new_input_get_it() {
    // It reads its exit status only if a preemption has overwritten what it keeps below the sp.
    let source = "
        .global _start
_start: mov 7, %l0
from:   st %l0, [%sp-8]; nop; nop; ld [%sp-8], %l1
to:     cmp %l1, 7; be 1f; clr %o0
        add %sp, 64, %o1; mov 1, %o2; mov 3, %g1; ta 0x10
        ldub [%sp+64], %o0
1:      mov 1, %g1; ta 0x10";
    let [from, to] = ["from", "to"].map(|it| it.parse().unwrap());
    let interrupts = Some(Interrupts { from, to, number: None });
    let console = &mut BufferConsole { input: vec![42].into(), ..Default::default() };
    let (program, options) = (assembled(source, Arch::V8), SessionOptions::default());
    let perturbation = Perturbation { windows: Vec::new(), interrupts };
    let (_, report) = check_perturbed(&program, &options, &perturbation, console).unwrap();
    let span = report.violations.iter().find(|it| it.rule == CheckRule::DependsOnInterrupt);
    // Before each `nop`, and before the load.
    assert!(span.is_some_and(|it| it.count == 3 && it.message.contains("status 42")), "{report}");
}

#[test]
fn a_store_of_the_sp_does_not_move_it() {
    let source = "
_start: call f; nop; mov 1, %g1; ta 0x6d
f:      save %sp, -192, %sp; add %fp, 2047 - 8, %l0; stxa %sp, [%l0] 0x80; ret; restore";
    let program = assembled(source, Arch::V9);
    let run = Run::start(&program, &SessionOptions::default()).unwrap();
    let measured = StackUse::measure(run, &mut BufferConsole::default());
    let report = measured.report(&Annotations::default()).unwrap();
    let f = report.functions.iter().find(|it| it.function == "f").unwrap();
    assert_eq!((f.dynamic, f.bound), (false, Some(192)));
}

#[test]
fn check_names_a_library_function_without_debug_information() {
    let library = r#"void bad(void) { __asm__ volatile("stx %g1, [%sp + 2047 + 8]"); }"#;
    let main = r#"#include <dlfcn.h>
        int main(void) { ((void (*)(void))dlsym(dlopen("./plugin", RTLD_LAZY), "bad"))(); }"#;
    let project = Project::new();
    build(&project, "plugin", library, Arch::V9, &["-shared", "-fPIC"]);
    build(&project, "program", main, Arch::V9, &["-pie"]);
    let line = format!("check program {SYSROOT} --allow .");
    project.sparcwalk(&line).assert(1, &["save-area-store in bad,"]);
}

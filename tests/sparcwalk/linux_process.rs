//! Libraries, threads and files, through the command line.

use sparcwalk::isa::Arch;
use sparcwalk_oracles::compile;

use crate::project::{Project, each};

pub const SYSROOT: &str = "--sysroot /usr/sparc64-linux-gnu";

/// Builds C source as the file `name`.
pub fn build(project: &Project, name: &str, source: &str, arch: Arch, flags: &[&str]) {
    let file = format!("{name}.c");
    let built = compile(&project.write(&file, source).path(&file), arch, flags);
    project.write(name, std::fs::read(&built.path).unwrap());
}

#[test]
fn a_stop_in_a_library_that_is_loaded_later_shows_the_source_of_both() {
    let library = "int scale(int n) {\n static int factor = 6;\n return factor * n;\n}";
    let main = r#"#include <dlfcn.h>
        int main(void) { static int given = 7;
            return ((int (*)(int))dlsym(dlopen("./plugin", RTLD_LAZY), "scale"))(given) - 42; }"#;
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = Project::new();
        build(&project, "plugin", library, arch, &["-g", "-shared", "-fPIC"]);
        build(&project, "program", main, arch, &["-g", "-pie"]);
        let line = format!("dump program {SYSROOT} --allow . --at plugin.c:3 dlsym --format json");
        let dump = project.sparcwalk(&line).assert(0, &[]).json();
        assert_eq!(each(&dump["stops"], "at"), ["dlsym", "plugin.c:3"]);
        let frames = &dump["stops"][1]["frames"];
        assert_eq!(each(frames, "source")[..2], ["plugin.c:3", "program.c:3"]);
        assert_eq!(each(&frames[0]["variables"], "value"), ["7", "6"]);
        assert_eq!(each(&frames[1]["variables"], "value"), ["7"]);
        assert_eq!(dump["stops"][1]["end"], "root");
    }
}

#[test]
fn a_dynamic_program_is_refused_clearly() {
    let project = Project::new();
    project.build("shapes.c", Arch::V9, &[]);
    project.sparcwalk("run program").assert(125, &["program", SYSROOT]);
    let misspelt = project.sparcwalk(&format!("dump program {SYSROOT} --at malllloc"));
    misspelt.assert(2, &["no symbol is called `malllloc`; did you mean `malloc`?"]);
}

#[test]
fn every_thread_shows_in_a_dump_and_in_a_deadlock() {
    let source = "#include <pthread.h>\n#include <unistd.h>
        void *idle(void *unused) { pause(); }
        int main(void) { pthread_t t; pthread_create(&t, 0, idle, 0); sleep(1); pthread_join(t, 0); }";
    let project = Project::new();
    build(&project, "program", source, Arch::V9, &["-static"]);
    let dump =
        project.sparcwalk("dump program --at pthread_join --format json").assert(0, &[]).json();
    let other = &dump["stops"][0]["other_threads"][0];
    assert_eq!(other["thread"], 2);
    assert_eq!(each(&other["frames"], "function")[1..], ["idle", "start_thread", "__thread_start"]);
    project.sparcwalk("run program").assert(125, &["deadlock", "thread 2:", "in idle", "in main"]);
}

#[test]
fn a_scenario_gets_only_the_folders_that_the_command_line_grants() {
    let source = r#"#include <stdio.h>
        int main(void) { return !fopen("data/made", "w"); }"#;
    let project = Project::new();
    build(&project, "program", source, Arch::V9, &[]);
    project.write("data/other", "").write(
        "scenarios/write.json",
        r#"{ "format": 1, "about": "Makes a file.", "program": "../program",
             "steps": [{ "finish": {} }, { "expect": { "status": 0 } }] }"#,
    );
    project.sparcwalk(&format!("test {SYSROOT}")).assert(1, &[]);
    assert!(!project.path("data/made").exists());
    project.sparcwalk(&format!("test {SYSROOT} --allow data")).assert(0, &[]);
    assert!(!project.path("data/made").exists(), "a test writes nothing");
}

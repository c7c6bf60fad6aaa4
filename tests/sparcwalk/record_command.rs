use std::fs;

use sparcwalk::isa::Arch;
use sparcwalk_oracles::compile;

use crate::project::{Project, Ran};

const SOURCE: &str = include_str!("../programs/deep.c");

fn build(project: &Project, source: &str, arch: Arch, level: &str) {
    project.write("deep.c", source);
    let built = compile(&project.path("deep.c"), arch, &[level, "-g", "-static"]);
    project.write("build/deep", fs::read(&built.path).unwrap());
}

#[test]
fn unrelated_edits_change_nothing_and_a_grown_array_is_named_in_a_few_lines() {
    for (arch, level) in [(Arch::V9, "-O0"), (Arch::V8Plus, "-O2")] {
        let project = Project::new();
        let dump = |name: &str| {
            let line = "dump build/deep --at recurse#3 bottom --format json";
            project.write(name, project.sparcwalk(line).assert(0, &[]).stdout);
        };
        build(&project, SOURCE, arch, level);
        let line = "record build/deep --at bottom recurse#3 -o scenarios/deep.json";
        project.sparcwalk(line).assert(0, &["snapshots/deep.snap"]);
        assert!(project.read("scenarios/deep.json").contains("\"../build/deep\""));
        let snapshot = project.read("snapshots/deep.snap");
        dump("old.json");

        let unused = "int global[500] = { 1 };\nint unused(int n) { return global[n]++; }\n";
        build(&project, &format!("{unused}{SOURCE}"), arch, level);
        project.sparcwalk("test --update").assert(0, &["1 passed"]);
        assert_eq!(project.read("snapshots/deep.snap"), snapshot);
        dump("moved.json");
        assert_ne!(project.read("old.json"), project.read("moved.json"));
        assert_eq!(project.sparcwalk("diff old.json moved.json").assert(0, &[]).stdout, "");

        build(&project, &SOURCE.replace("[16]", "[32]"), arch, level);
        dump("grown.json");
        let causes =
            ["recurse: frame grew by 64 bytes", "variable table grew by 64 bytes, from 64 to 128"];
        for (line, lines) in [("diff old.json grown.json", 2), ("test", 5)] {
            let ran = project.sparcwalk(line).assert(1, &causes);
            assert_eq!(ran.stdout.lines().count(), lines, "{}", ran.stdout);
        }
    }
}

#[test]
fn input_arguments_and_the_seed_are_kept_byte_for_byte() {
    let project = Project::new();
    let source = "
        #include <stdio.h>
        #include <sys/random.h>
        __attribute__((noipa)) void show(int input, int argument, int random) {}
        int main(int count, char **words) {
            int random;
            getrandom(&random, sizeof random, 0);
            show(getchar(), words[1][0], random);
        }";
    build(&project, source, Arch::V9, "-O2");
    project.write("input", b"\xfe\n");
    let line = "record build/deep --at show --values --seed 7 -o scenarios/x.json -- A";
    let input = fs::File::open(project.path("input")).unwrap();
    Ran::of(project.command(line.split(' ')).stdin(input)).assert(0, &[]);
    let snapshot = project.read("snapshots/x.snap");
    assert!(snapshot.contains("value: 254\n") && snapshot.contains("value: 65\n"), "{snapshot}");
    project.sparcwalk("test --check").assert(0, &[]);
    project.write("scenarios/x.json", project.read("scenarios/x.json").replace(": 7", ": 8"));
    project.sparcwalk("test").assert(1, &["variable random value was"]);
}

#[test]
fn stops_at_one_moment_replay_as_they_were_recorded() {
    let project = Project::new();
    project.write("r.s", ".global _start\n_start: nop\nbad: ld [%g0], %g1\n");
    let line = "record r.s --at step:0 _start step:1 bad fault fault -o x.json";
    project.sparcwalk(line).assert(0, &["x.snap"]);
    project.sparcwalk("test x.json").assert(0, &[]);
}

#[test]
fn nothing_is_written_for_a_missed_stop_or_over_the_users_work() {
    let project = Project::new();
    project.copy("scenarios/windows/recurse32.s", "r.s");
    project.sparcwalk("record r.s --at bottom#9 -o x.json").assert(2, &["never reached"]);
    assert!(!project.path("x.json").exists());
    project.sparcwalk("record r.s --at bottom -o r.s").assert(2, &["would overwrite"]);
    project.sparcwalk("record r.s --at bottom -o other.s").assert(2, &["ends in .json"]);
    project.copy("scenarios/windows/v8-8-windows.json", "x.json");
    project.sparcwalk("record r.s --at bottom -o x.json").assert(2, &["--force"]);
    project.sparcwalk("record r.s --at bottom -o x.json --force").assert(0, &[]);
    project.sparcwalk("record r.s --at main -o x.json").assert(0, &[]);
}

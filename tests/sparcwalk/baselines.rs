//! `check` and `sweep` as a gate: baselines, reports for CI, and shards.

use serde_json::{Value, json};
use sparcwalk::isa::Arch;

use crate::{
    project::{Project, each},
    sweep_command::{counts, with_c},
};

/// Each function stores into its own save area. `padding` moves them all.
fn program(functions: &[&str], padding: usize) -> String {
    let call = |name: &&str| format!("call {name}\n nop\n");
    let body = |name: &&str| {
        format!(
            ".type {name}, #function\n{name}: save %sp, -64, %sp\nst %g1, [%fp-4]\nret\n restore\n"
        )
    };
    let (calls, bodies): (String, String) = functions.iter().map(|it| (call(it), body(it))).unzip();
    format!(
        ".global _start\n_start:\n{}{calls}mov 1, %g1\nta 0x10\n{bodies}",
        "nop\n".repeat(padding)
    )
}

fn with(functions: &[&str]) -> Project {
    let project = Project::new();
    project.write("p.s", program(functions, 0));
    project
}

fn listed(project: &Project) -> Vec<Value> {
    each(&serde_json::from_str::<Value>(&project.read("b.json")).unwrap()["findings"], "function")
}

const COMMANDS: [&str; 2] = ["check p.s", "sweep p.s --walker flushed"];

#[test]
fn only_a_new_finding_fails_and_one_that_is_gone_is_reported() {
    for command in COMMANDS {
        let (project, line) = (with(&["b", "a.isra.0"]), format!("{command} --baseline b.json"));
        project.sparcwalk(command).assert(1, &[]);
        project.sparcwalk(&line).assert(2, &["b.json", "--update"]);
        project.sparcwalk(&format!("{line} --update")).assert(0, &["2 added"]);
        assert_eq!(listed(&project), ["a", "b"]);
        project.write("p.s", program(&["a.constprop.1", "b"], 3));
        project.sparcwalk(&line).assert(0, &["0 new, 2 known, 0 gone"]);
        project.write("p.s", program(&["a"], 0)).sparcwalk(&line).assert(0, &["gone: ", " in b\n"]);
        project.write("p.s", program(&["a", "c"], 0));
        let report = project.sparcwalk(&format!("{line} --format json")).assert(1, &[]).json();
        let functions =
            ["new", "known", "gone"].map(|it| each(&report["baseline"][it], "function"));
        assert_eq!(functions, [["c"], ["a"], ["b"]]);
        project.sparcwalk(&format!("{line} --update")).assert(0, &["1 added, 1 known, 1 removed"]);
        assert_eq!(listed(&project), ["a", "c"]);
    }
}

#[test]
fn part_of_a_run_loses_nothing() {
    let parts =
        ["--max-steps 6", "--shard 2/2", "--every 100", "--within a", "--until b", "--from b"];
    let runs = parts.map(|part| (COMMANDS[1], part, 0));
    for (command, part, status) in runs.into_iter().chain([(COMMANDS[0], parts[0], 2)]) {
        let (project, line) = (with(&["a", "b"]), format!("{command} --baseline b.json"));
        project.sparcwalk(&format!("{line} --update")).assert(0, &[]);
        let before = project.read("b.json");
        project.sparcwalk(&format!("{line} {part}")).assert(status, &["0 gone", "unchecked"]);
        project.sparcwalk(&format!("{line} {part} --update")).assert(status, &["0 removed"]);
        assert_eq!(project.read("b.json"), before);
    }
}

#[test]
fn a_range_that_the_baseline_was_made_with_shows_what_is_gone() {
    let line = "sweep p.s --walker flushed --from a --baseline b.json";
    let project = with(&["a", "b"]);
    project.sparcwalk(&format!("{line} --update")).assert(0, &["2 added"]);
    project.write("p.s", program(&["a"], 0)).sparcwalk(line).assert(0, &["1 gone"]);
}

#[test]
fn stripped_functions_are_told_apart_and_survive_a_relink() {
    let source = |more: &str, call: &str| {
        format!(
            "volatile int cell; {more}
            __attribute__((noipa)) int old(int n) {{ return n * cell; }}
            void _start(void) {{ {call} old(1); asm volatile(\"mov 1, %g1; ta 0x6d\"); }}"
        )
    };
    let flags = ["-O1", "-s", "-static", "-nostdlib", "-fno-pie"];
    let line = "sweep program --walker flushed --baseline b.json";
    let first = with_c(&source("", ""), Arch::V9, &flags);
    first.sparcwalk(&format!("{line} --update")).assert(0, &["in unnamed:"]);
    let more = "volatile int other[99]; __attribute__((noipa)) void f(void) { other[7]++; }";
    let moved = with_c(&source(more, ""), Arch::V9, &flags);
    moved.write("b.json", first.read("b.json")).sparcwalk(line).assert(0, &["0 new", "0 gone"]);
    let grown = with_c(&source(more, "f();"), Arch::V9, &flags);
    grown.write("b.json", first.read("b.json")).sparcwalk(line).assert(1, &["1 known"]);
}

#[test]
fn a_stored_baseline_opens_however_it_was_saved() {
    let (project, line) = (Project::new(), "check short_frame.s --baseline b.json");
    project.copy("tests/programs/short_frame.s", "short_frame.s");
    let stored = project.copy("tests/stored/1/check.baseline.json", "b.json").read("b.json");
    project.sparcwalk(line).assert(0, &["1 known"]);
    project.write("b.json", format!("\u{feff}{}", stored.replace('\n', "\r\n")));
    project.sparcwalk(line).assert(0, &["1 known"]);
    for (from, to, complaint) in [
        ("\"format\": 1", "\"format\": 2", ["b.json", "format 2"]),
        ("\"rule\"", "\"rool\"", ["b.json:6:", "rool"]),
        ("\"check\"", "\"sweep --walker cfi\"", ["b.json", "sweep --walker cfi"]),
    ] {
        let bad = stored.replace(from, to);
        project.write("b.json", &bad).sparcwalk(&format!("{line} --update")).assert(2, &complaint);
        assert_eq!(project.read("b.json"), bad);
    }
}

#[test]
fn no_output_replaces_an_input() {
    for command in COMMANDS {
        let project = with(&["a"]);
        for outputs in ["--baseline p.s --update", "--junit p.s", "--baseline b --update --junit b"]
        {
            project.sparcwalk(&format!("{command} {outputs}")).assert(2, &["would overwrite"]);
        }
        assert_eq!(project.read("p.s"), program(&["a"], 0));
    }
}

#[test]
fn junit_and_annotations_mark_what_is_new() {
    for command in COMMANDS {
        let project = with(&["a"]);
        project.sparcwalk(&format!("{command} --baseline b.json --update")).assert(0, &[]);
        project.write("src/p.s", program(&["a", "b"], 0));
        let command = command.replace("p.s", "./src/p.s");
        for (baseline, failures) in [("--baseline b.json", 1), ("", 2)] {
            let ran = project.sparcwalk(&format!("{command} {baseline} --junit r.xml --github"));
            let stdout = ran.assert(1, &[]).stdout;
            let marks = stdout.lines().filter(|it| it.starts_with("::error file=src/p.s,line="));
            assert_eq!(marks.count(), failures, "{stdout}");
            let text = project.read("r.xml");
            let document = roxmltree::Document::parse(&text).unwrap();
            let count = |tag| document.descendants().filter(|it| it.has_tag_name(tag)).count();
            assert_eq!([count("testcase"), count("failure")], [3, failures]);
        }
    }
}

#[test]
fn a_guest_gives_github_no_command() {
    let source =
        r#"int write(); int main() { write(1, " :", 2); write(1, ":error::a ##[b] c::d\n", 21); }"#;
    let ran =
        with_c(source, Arch::V9, &["-static"]).sparcwalk("check program --github").assert(0, &[]);
    assert_eq!(ran.stderr, " :\\:error::a ##\\[b] c::d\n");
}

const DOWN: &str = "
_start: call down
         mov 200, %o0
        mov 1, %g1
        ta 0x10
down:   save %sp, -96, %sp
        subcc %i0, 1, %o0
        be 1f
         nop
        call down
         nop
1:      ret
         restore
";

#[test]
fn shards_add_up_to_the_whole() {
    let project = Project::new();
    project.write("down.s", DOWN);
    for options in ["", "--every 2 --from down#3", "--within down --until down#150"] {
        let sweep = |shard: &str| {
            let line = format!("sweep down.s --walker flushed --format json {options} {shard}");
            counts(&project.sparcwalk(&line).json())
        };
        let shards = ["--shard 1/3", "--shard 2/3 --jobs 1", "--shard 3/3 --engine interpreter"];
        let shards = shards.map(sweep);
        assert!(shards.iter().all(|counts| counts[0] > 0));
        let sum = [0, 1, 2, 3].map(|at| shards.iter().map(|counts| counts[at]).sum::<u64>());
        assert_eq!(sum, sweep(""));
    }
}

#[test]
fn a_numbered_end_counts_from_the_start_of_the_run() {
    let project = Project::new();
    let line = "sweep down.s --format json --from down+4#15 --until";
    project.write("down.s", DOWN);
    for (until, points) in [("down+12#15", 2), ("down+4#16", 6), ("down+12", 2), ("down+4", 6)] {
        let report = project.sparcwalk(&format!("{line} {until}")).assert(0, &[]).json();
        assert_eq!(report["points"], json!(points), "{until}");
    }
    project.sparcwalk(&format!("{line} down+12#14")).assert(2, &["does not come after"]);
}

/// The sample's hash is FNV-1a of `81c3e000 90102000`, the instructions of `f` less their constants.
#[test]
fn a_stored_name_of_stripped_code_still_matches() {
    let source = r#"asm(".global _start; _start: save %sp, -192, %sp; call f; nop; mov 1, %g1; ta 0x6d");
        asm("f: retl; mov 5, %o0");"#;
    let project = with_c(source, Arch::V9, &["-s", "-static", "-nostdlib"]);
    project.copy("tests/stored/1/sweep.baseline.json", "b.json");
    let line = "sweep program --walker flushed --from step:3 --until step:5 --baseline b.json";
    project.sparcwalk(line).assert(0, &["0 new, 1 known"]);
}

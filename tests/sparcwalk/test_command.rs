use std::fs;

use crate::project::{Project, Ran};

const SNAPSHOT: &str = "snapshots/a/x.snap";
const PENDING: &str = "snapshots/a/x.snap.new";

fn scenario(steps: &str) -> String {
    format!("{{ \"format\": 1,\n  \"program\": \"r.s\",\n  \"steps\": [\n{steps} ] }}")
}

fn project(steps: &str) -> Project {
    let project = Project::new();
    project.copy("scenarios/windows/recurse32.s", "scenarios/a/r.s");
    project.write("scenarios/a/x.json", scenario(steps));
    project
}

fn recorded() -> Project {
    let project = project(r#"{ "run": "recurse#2" }, { "dump": { "registers": ["%fp", "%i7"] } }"#);
    project.sparcwalk("test --update").assert(0, &["updated scenarios/a/x.json"]);
    project
}

fn edit(project: &Project, file: &str, from: &str, to: &str) {
    assert!(project.read(file).contains(from));
    project.write(file, project.read(file).replacen(from, to, 1));
}

#[test]
fn a_missing_snapshot_fails_and_is_proposed_except_in_ci() {
    let project = project(r#"{ "dump": {} }"#);
    Ran::of(project.command(["test"]).env("CI", "true")).assert(1, &["missing", "--update"]);
    assert!(!project.path(PENDING).exists());
    project.sparcwalk("test").assert(1, &["0 passed, 1 failed"]);
    let proposed = project.read(PENDING);
    project.sparcwalk("test --update").assert(0, &[]);
    assert_eq!((project.read(SNAPSHOT), project.path(PENDING).exists()), (proposed, false));
    project.sparcwalk("test").assert(0, &["1 passed, 0 failed"]);
}

#[test]
fn a_changed_frame_fails_but_moved_code_does_not() {
    let project = recorded();
    edit(&project, "scenarios/a/r.s", "main:", "unused: retl\n nop\nmain:");
    project.sparcwalk("test").assert(0, &[]);
    edit(&project, "scenarios/a/r.s", "-96", "-104");
    let parts = ["~ main: frame grew by 8 bytes, from 96 to 104 (at recurse#2)"];
    project.sparcwalk("test --junit report.xml").assert(1, &parts);
    assert!(project.read("report.xml").contains("<failure message=\"the snapshot differs\">"));
}

#[test]
fn updating_does_not_get_past_an_expectation() {
    let project = project(r#"{ "expect": { "frames": ["main"] } }, { "dump": {} }"#);
    project
        .sparcwalk("test --update")
        .assert(1, &[r#"steps[0]: frames: expected ["main"], found ["_start"]"#]);
    assert!(!project.path(SNAPSHOT).exists());
}

#[test]
fn a_mistake_in_a_scenario_names_the_file_the_line_and_the_field() {
    let refuses = |steps, parts: &[&str]| project(steps).sparcwalk("test").assert(2, parts);
    refuses(r#"{ "expect": { "frmaes": [] } }"#, &["scenarios/a/x.json:4:", "frmaes"]);
    refuses(r#"{ "expect": { "spills": "two" } }"#, &["x.json:4:", "steps[0].expect.spills"]);
    refuses(r#"{ "expect": { "values": { "%q1": 1 } } }"#, &["x.json:4:", "%q1"]);
    refuses(r#"{ "expect": {} }"#, &["x.json", "expects nothing"]);
    refuses(r#"{ "run": "main" }"#, &["tests nothing"]);
    refuses(
        r#"{ "run": "bottom" }, { "run": "recurse#2" }, { "dump": {} }"#,
        &["steps[1]", "gone by"],
    );

    let project = project(r#"{ "teleport": {} }"#);
    edit(&project, "scenarios/a/x.json", "1", "2");
    project.sparcwalk("test --junit report.xml").assert(2, &["this is format 2"]);
    assert!(project.read("report.xml").contains("<error"));
}

#[test]
fn files_saved_on_windows_give_the_same_result() {
    let project = recorded();
    for file in ["scenarios/a/x.json", "scenarios/a/r.s", SNAPSHOT] {
        project.write(file, format!("\u{feff}{}", project.read(file).replace('\n', "\r\n")));
    }
    project.sparcwalk("test").assert(0, &["1 passed"]);
}

#[test]
fn orphans_warn_locally_fail_in_ci_and_go_on_request() {
    let project = recorded();
    project.write("snapshots/a/old.snap", project.read(SNAPSHOT));
    project.write("snapshots/a/foreign.snap", "---\nsource: lib.rs\n---\n[1, 2]\n");
    project.sparcwalk("test").assert(0, &["orphan snapshots/a/old.snap"]);
    project.sparcwalk("test --check").assert(1, &["old.snap"]);
    project.sparcwalk("test --check scenarios/a/x.json").assert(0, &[]);
    project.sparcwalk("test --delete-orphans").assert(0, &["deleted"]);
    assert_eq!(fs::read_dir(project.path("snapshots/a")).unwrap().count(), 2);
}

#[test]
fn an_empty_selection_is_an_error() {
    let project = Project::new();
    project.sparcwalk("test").assert(2, &["scenarios"]);
    project.write("scenarios/r.s", "").sparcwalk("test").assert(2, &["no scenario"]);
}

#[test]
#[cfg(unix)]
fn a_scenario_reaches_only_the_folders_granted() {
    let (project, outside) = (recorded(), Project::new());
    outside.write("r.s", project.read("scenarios/a/r.s"));
    fs::remove_file(project.path("scenarios/a/r.s")).unwrap();
    std::os::unix::fs::symlink(outside.path("r.s"), project.path("scenarios/a/r.s")).unwrap();
    project.sparcwalk("test").assert(2, &["outside", "--allow"]);
    Ran::of(project.command(["test", "--allow"]).arg(outside.path(""))).assert(0, &[]);
}

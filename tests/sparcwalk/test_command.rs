use std::fs;

use crate::project::{Project, Ran, each};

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
    project.write(SNAPSHOT, project.read(SNAPSHOT).replace('\n', ""));
    project.sparcwalk("test").assert(0, &["1 passed"]);
}

#[test]
fn what_strays_into_json_is_named() {
    for (text, cause) in [
        ("{ // why\n}", "1:3: JSON cannot hold a comment"),
        ("```json\n{}\n```", "1:1: this is a Markdown fence"),
        ("{ “format”: 1 }", "1:3: a JSON string needs plain double quotes"),
    ] {
        Project::new().write("a.json", text).sparcwalk("test a.json").assert(2, &[cause]);
    }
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

/// Three recorded scenarios, all of which now differ.
fn three_that_differ() -> Project {
    let project = recorded();
    for name in ["y", "z,%"] {
        project.write(&format!("scenarios/a/{name}.json"), project.read("scenarios/a/x.json"));
    }
    project.sparcwalk("test --update").assert(0, &["3 passed"]);
    edit(&project, "scenarios/a/r.s", "-96", "-104");
    project
}

#[test]
fn filters_and_shards_select_and_look_for_no_orphans() {
    let project = three_that_differ();
    let taken = |options: &str| {
        let ran = project.sparcwalk(&format!("test --check --format json {options}"));
        each(&ran.json()["scenarios"], "path")
    };
    let all = taken("");
    assert_eq!([taken("--shard 1/3"), taken("--shard 2/3"), taken("--shard 3/3")].concat(), all);
    assert_eq!(taken("--filter /y --filter /z --skip %"), all[1..2]);
    project.sparcwalk("test --filter nothing").assert(2, &["no scenario is selected"]);
    project.sparcwalk("test --shard 4/4").assert(2, &["no scenario is selected"]);
    project.sparcwalk("test --shard 0/4").assert(2, &["I/N"]);
    project.sparcwalk("test --filter /y").assert(1, &["test --update scenarios --filter /y"]);
    let updated = project.sparcwalk("test --update --filter /y").assert(0, &[]);
    assert!(!updated.stdout.contains("orphan"));
}

#[test]
fn annotations_are_escaped_and_stay_out_of_json() {
    let project = three_that_differ();
    let line =
        "::error file=scenarios/a/z%2C%25.json,title=the snapshot differs::~ main: frame grew";
    project.sparcwalk("test --github").assert(1, &[line]);
    assert_eq!(
        project.sparcwalk("test --github --format json").assert(1, &[line]).json()["failed"],
        3
    );
}

#[test]
fn pending_snapshots_are_listed_accepted_and_rejected() {
    let project = three_that_differ();
    project.sparcwalk("review --accept").assert(2, &["no snapshot is pending"]);
    project.sparcwalk("test").assert(1, &[]);
    insta::Snapshot::from_file(&project.path(PENDING)).unwrap();
    project.sparcwalk("review").assert(0, &["pending scenarios/a/y.json", "grew by 8 bytes"]);
    let listed = project.sparcwalk("review --format json").json();
    assert_eq!(listed["snapshots"][0]["path"], PENDING);
    assert_eq!(listed["snapshots"][2]["changes"][0]["bytes"], 8);
    project.sparcwalk("review scenarios/a/x.json --accept").assert(0, &["accepted"]);
    project.sparcwalk("review --reject").assert(0, &["rejected scenarios/a/y.json"]);
    project.sparcwalk("review").assert(0, &["No snapshot is pending"]);
    project.sparcwalk("test").assert(1, &["1 passed, 2 failed"]);
}

#[test]
fn review_asks_on_a_terminal() {
    let project = three_that_differ();
    project.sparcwalk("test").assert(1, &[]);
    project.write("answers", "what\na\nr\nq\n");
    let mut terminal = std::process::Command::new("script");
    terminal.args(["-qec", "\"$SPARCWALK\" review", "/dev/null"]).current_dir(project.path(""));
    terminal.env("SPARCWALK", env!("CARGO_BIN_EXE_sparcwalk"));
    Ran::of(terminal.stdin(fs::File::open(project.path("answers")).unwrap()))
        .assert(0, &["accepted scenarios/a/x.json", "rejected scenarios/a/y.json"]);
    assert!(project.path("snapshots/a/z,%.snap.new").exists());
}

#[test]
fn updating_replaces_a_damaged_snapshot_but_not_a_newer_one() {
    let project = recorded();
    let sound = project.read(SNAPSHOT);
    let conflict = |theirs: &str| format!("<<<<<<< ours\n{sound}=======\n{theirs}>>>>>>> theirs\n");
    for damaged in [conflict(&sound).into_bytes(), b"\xff".into(), Vec::new()] {
        project.write(SNAPSHOT, damaged).sparcwalk("test").assert(2, &[SNAPSHOT, "--update"]);
        project.sparcwalk("test --update").assert(0, &["updated"]);
        assert_eq!(project.read(SNAPSHOT), sound);
    }
    let newer = sound.replace("format: 1", "format: 2");
    for text in [conflict(&newer), newer] {
        project.write(SNAPSHOT, &text).write(PENDING, &sound);
        for line in [
            "test --update",
            "review --accept",
            "record scenarios/a/r.s --at main -o scenarios/a/x.json",
        ] {
            project.sparcwalk(line).assert(2, &["this is format 2"]);
        }
        assert_eq!(project.read(SNAPSHOT), text);
    }
}

#[test]
#[cfg(unix)]
fn a_link_does_not_lead_a_snapshot_out_of_the_folders_granted() {
    let (project, outside) = (project(r#"{ "dump": {} }"#), Project::new());
    std::os::unix::fs::symlink(outside.path(""), project.path("snapshots")).unwrap();
    project.sparcwalk("test --update").assert(2, &[SNAPSHOT, "outside", "--allow"]);
    assert_eq!(fs::read_dir(outside.path("")).unwrap().count(), 0);
    Ran::of(project.command(["test", "--update", "--allow"]).arg(outside.path(""))).assert(0, &[]);

    // With no link, `snapshots` comes with the `scenarios` that is named.
    Ran::of(outside.command(["test"]).arg(recorded().path("scenarios"))).assert(0, &["1 passed"]);
}

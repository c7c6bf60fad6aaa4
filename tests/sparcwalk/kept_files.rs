//! No output replaces an input, and no other tool takes a snapshot for its own.

use std::{fs, os::unix::fs::symlink};

use crate::project::{Project, repository};

const INPUTS: [&str; 7] =
    ["a.s", "defs.h", "a.map.json", "a.json", "a.snap", "class/b.s", "class/c/own.h"];

fn project() -> Project {
    let project = Project::new();
    let program = ".include \"defs.h\"\n_start: clr %o0\n mov EXIT, %g1\n ta 0x10\n";
    project.write("a.s", program).write("class/b.s", program).write("defs.h", "EXIT = 1\n");
    project.write("class/c/own.h", "\n").write("a.map.json", r#"{ "format": 1 }"#);
    let steps = r#"[{ "dump": {} }, { "finish": {} }, { "expect": { "status": 0 } }]"#;
    let start = r#""format": 1, "program": "a.s", "code_map": "a.map.json""#;
    project.write("a.json", format!(r#"{{ {start}, "steps": {steps} }}"#));
    project.sparcwalk("test --update a.json").assert(0, &[]);
    project
}

#[test]
fn no_output_overwrites_an_input_by_any_name() {
    let project = project();
    let before = INPUTS.map(|file| project.read(file));
    for (command, inputs) in [
        ("run a.s --code-map a.map.json --stats", &INPUTS[..3]),
        ("view a.s --code-map a.map.json -o", &INPUTS[..3]),
        ("save a.s --code-map a.map.json --at _start -o", &INPUTS[..3]),
        ("record a.s --code-map a.map.json --at _start --force -o", &INPUTS[..3]),
        ("sweep a.s --code-map a.map.json --force --save", &INPUTS[..3]),
        ("view a.json -o", &INPUTS[..5]),
        ("test a.json --junit", &INPUTS[..5]),
        ("grade a.json class --junit", &[&INPUTS[..4], &INPUTS[5..]].concat()),
    ] {
        for input in inputs {
            symlink(input, project.path("soft")).unwrap();
            fs::hard_link(project.path(input), project.path("hard")).unwrap();
            for output in [*input, "soft", "hard", &format!("absent/../{input}")] {
                project.sparcwalk(&format!("{command} {output}")).assert(
                    if command.starts_with("run") { 125 } else { 2 },
                    &[output, "would overwrite", input],
                );
            }
            ["soft", "hard"].iter().for_each(|link| fs::remove_file(project.path(link)).unwrap());
        }
    }
    assert_eq!(INPUTS.map(|file| project.read(file)), before);
    assert!(!project.path("absent").exists());
}

#[test]
fn a_snapshot_overwrites_no_scenario_and_no_included_file() {
    let project = project();
    project.write("b.snap", project.read("a.json"));
    project.sparcwalk("test --update b.snap").assert(2, &["would overwrite the scenario"]);
    project.write("a.s", project.read("a.s").replace("defs.h", "a.snap"));
    project.write("a.snap", "EXIT = 1\n");
    for line in ["test --update a.json", "record a.s --at _start --force -o a.json"] {
        project.sparcwalk(line).assert(2, &["would overwrite the included file"]);
    }
}

#[test]
fn an_earlier_output_or_a_device_is_written_again() {
    let project = project();
    for line in ["run a.s --stats out", "test a.json --junit out", "run a.s --stats /dev/null"] {
        (0..2).for_each(|_| drop(project.sparcwalk(line).assert(0, &[])));
    }
}

#[test]
fn a_report_replaces_nothing_that_a_broken_scenario_may_name() {
    let project = project();
    project
        .write("a.json", "{")
        .sparcwalk("test a.json --junit a.s")
        .assert(2, &["might overwrite"]);
}

/// The rule of `is_likely_insta_snapshot` in cargo-insta 1.49.
fn insta_would_delete(text: &str) -> bool {
    text.starts_with("---\nsource:")
}

#[test]
fn updating_gives_a_stored_snapshot_a_header_that_insta_leaves_alone() {
    let project = project();
    let safe = project.read("a.snap");
    assert!(!insta_would_delete(&safe));
    project.write("Cargo.toml", "").write("a.snap", safe.replace("input_file", "source"));
    project.sparcwalk("test a.json").assert(0, &["--unreferenced=delete", "test --update"]);
    project.sparcwalk("test --update a.json").assert(0, &["updated"]);
    assert_eq!(project.read("a.snap"), safe);
}

#[test]
fn no_shipped_snapshot_has_the_header_of_insta() {
    for entry in walkdir::WalkDir::new(repository().join("snapshots")) {
        let path = entry.unwrap().into_path();
        let is_exposed = path.is_file() && insta_would_delete(&fs::read_to_string(&path).unwrap());
        assert!(!is_exposed, "{path:?}: run `sparcwalk test --update`");
    }
}

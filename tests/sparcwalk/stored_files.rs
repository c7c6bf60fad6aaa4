//! What an earlier release stored must open whole. The files in `tests/stored` never change.

use std::fs;

use serde_json::Value;
use sparcwalk::frames::dump::Dump;

use crate::project::{Project, Ran, repository};

fn version_1() -> Project {
    let project = Project::new();
    for entry in fs::read_dir(repository().join("tests/stored/1")).unwrap() {
        let entry = entry.unwrap();
        project.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    project
}

fn resume(project: &Project) -> Ran {
    let vm = repository().join("scenarios/cog/resume.s");
    let mut command = project.command(["run", "--code-map", "objects.map.json", "--image"]);
    Ran::of(command.arg("processes-32.image").arg(vm))
}

/// Whether `new` has all that `old` has. Fields may be added.
fn keeps(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| keeps(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| keeps(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn a_scenario_a_capture_a_code_map_and_their_snapshots_replay() {
    version_1().sparcwalk("test --check tiny.json capture.json").assert(0, &["2 passed"]);
}

#[test]
fn a_scenario_whose_valid_is_the_younger_sp_replays() {
    version_1().sparcwalk("test --check valid-is-younger.json").assert(0, &["1 passed"]);
}

#[test]
fn a_dump_loses_no_field_and_matches_a_new_one() {
    let project = version_1();
    let stored = project.read("dump.json");
    let read = serde_json::to_value(Dump::read(stored.as_bytes()).unwrap()).unwrap();
    assert!(keeps(&read, &serde_json::from_str(&stored).unwrap()));
    let line = "dump tiny.s --code-map tiny.map.json --at collect --format json";
    project.write("new.json", project.sparcwalk(line).assert(0, &[]).stdout);
    project.sparcwalk("diff dump.json new.json --values --residency --counts").assert(0, &[]);
}

#[test]
fn an_image_resumes() {
    let scenario = fs::read(repository().join("scenarios/cog/image-32.json")).unwrap();
    let steps = serde_json::from_slice::<Value>(&scenario).unwrap()["steps"].take();
    let output = steps.as_array().unwrap().iter().find_map(|it| it["expect"]["output"].as_str());
    assert_eq!(resume(&version_1()).assert(0, &[]).stdout, output.unwrap());
}

#[test]
fn a_newer_version_of_each_is_refused_by_name() {
    for (file, line) in [
        ("tiny.json", "test tiny.json"),
        ("capture.json", "test capture.json"),
        ("tiny.map.json", "test tiny.json"),
        ("tiny.snap", "test --update tiny.json"),
        ("dump.json", "diff dump.json dump.json"),
    ] {
        let project = version_1();
        let newer = project.read(file).replacen("\"format\": 1", "\"format\": 2", 1);
        let newer = newer.replacen("format: 1", "format: 2", 1);
        project.write(file, &newer).sparcwalk(line).assert(2, &[file, "format 2"]);
        assert_eq!(project.read(file), newer);
    }
    let project = version_1();
    let mut image = fs::read(project.path("processes-32.image")).unwrap();
    let version = image.windows(4).position(|word| word == b"SW\x04\x01").unwrap() + 3;
    image[version] = 2;
    resume(project.write("processes-32.image", image)).assert(125, &["32.image", "version 2"]);
}

#[test]
fn the_capture_of_a_crash_replays() {
    let project = Project::new();
    for name in ["crash.json", "crash.snap"] {
        project.copy(&format!("tests/stored/crash-1/{name}"), name);
    }
    project.sparcwalk("test --check crash.json").assert(0, &["1 passed"]);
}

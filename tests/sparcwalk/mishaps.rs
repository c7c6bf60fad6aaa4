//! Full disks, closed pipes, endless output, and text that would pass for something else.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use crate::project::{Project, Ran};

/// Writes 64 KiB at a time, for ever.
const FLOOD: &str = "
_start: mov 1, %o0
        set zeros, %o1
        set 65536, %o2
        mov 4, %g1
        ta 0x10
        ba,a _start
        .section .bss
zeros:  .skip 65536
";

fn with_scenario(program: &str, steps: Value) -> Project {
    let project = Project::new();
    let scenario = json!({ "format": 1, "program": "a.s", "steps": steps });
    project.write("scenarios/a.s", program).write("scenarios/a.json", scenario.to_string());
    project
}

fn started() -> Project {
    let project = Project::new();
    project.sparcwalk("init").assert(0, &[]);
    project
}

fn grow_a_frame(project: &Project) {
    let source = "scenarios/start/square.s";
    project.write(source, project.read(source).replace("-104", "-112"));
}

const SNAPSHOT: &str = "snapshots/start/square.snap";

/// A file size limit stands for a full disk. Unless its signal is ignored, it kills in mid-write.
#[test]
fn a_full_disk_or_a_kill_during_update_loses_no_snapshot() {
    for (prelude, status) in [("trap '' XFSZ", Some(2)), (":", None)] {
        let project = started();
        let before = project.read(SNAPSHOT);
        grow_a_frame(&project);
        let script = format!("{prelude}; ulimit -c 0 -f 0; exec \"$0\" test --update");
        let mut shell = Command::new("bash");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_sparcwalk")]).current_dir(project.path(""));
        assert_eq!(shell.output().unwrap().status.code(), status);
        assert_eq!(project.read(SNAPSHOT), before);
        project.sparcwalk("test --update").assert(0, &["updated"]);
    }
}

#[test]
fn a_replaced_file_keeps_its_permissions() {
    let project = started();
    fs::set_permissions(project.path(SNAPSHOT), fs::Permissions::from_mode(0o600)).unwrap();
    grow_a_frame(&project);
    project.sparcwalk("test --update").assert(0, &["updated"]);
    assert_eq!(project.path(SNAPSHOT).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn closed_pipes_are_no_panic() {
    let project = started();
    project.write("flood.s", FLOOD);
    let program = "scenarios/start/square.s";
    for (line, status) in [
        ("--help".to_owned(), 0),
        ("test".to_owned(), 0),
        ("schema dump".to_owned(), 0),
        ("completions zsh".to_owned(), 0),
        ("run flood.s".to_owned(), 141),
        ("run missing.s".to_owned(), 125),
        (format!("run {program} --trace"), 49),
        (format!("check {program}"), 0),
        (format!("sweep {program}"), 0),
        (format!("dump {program} --at multiply --format svg"), 0),
        (format!("view {program} -o a.html"), 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = project.command(line.split(' '));
        command.stdout(writer.try_clone().unwrap()).stderr(Stdio::from(writer));
        assert_eq!(command.status().unwrap().code(), Some(status), "{line}");
    }
}

#[test]
fn endless_output_and_input_are_refused_by_their_limits() {
    let project = with_scenario(FLOOD, json!([{ "finish": {} }, { "dump": {} }]));
    project.sparcwalk("test").assert(2, &["a.json", "limit of 16 MiB"]);
    project.sparcwalk("run scenarios/a.s --format json").assert(125, &["a.s", "limit of 256 MiB"]);

    project.write("reads.s", FLOOD.replace("mov 1,", "mov 0,").replace("mov 4,", "mov 3,"));
    let mut record = project.command("record reads.s --at step:9000 -o b.json".split(' '));
    Ran::of(record.stdin(fs::File::open("/dev/zero").unwrap())).assert(2, &["limit of 64 MiB"]);
    assert!(!project.path("b.json").exists());
}

#[test]
fn a_run_that_passes_a_limit_has_not_finished() {
    let source = "wide: .asciz \"%2000000000d\"\n.align 4\nmain: set wide, %o0\ncall printf\nnop";
    let project = with_scenario(source, json!([{ "finish": {} }, { "dump": {} }]));
    project.sparcwalk("test --update").assert(2, &["a.json", "library's limit"]);
}

#[test]
fn a_scenario_of_too_many_parts_is_refused() {
    let project = Project::new();
    let steps = vec!["{}"; 4 << 20].join(",");
    project.write("a.json", format!(r#"{{ "format": 1, "steps": [{steps}] }}"#));
    project.sparcwalk("test a.json").assert(2, &["a.json", "limit of 4194304 objects"]);
}

#[test]
fn a_snapshot_of_many_single_steps_grows_with_their_number_and_long_headings_still_match() {
    let steps = vec![[json!({ "step": 1 }), json!({ "dump": {} })]; 500].concat();
    let project = with_scenario("_start: ba,a _start", steps.into());
    project.sparcwalk("test --update").assert(0, &[]);
    let snapshot = project.read("snapshots/a.snap");
    assert!(snapshot.len() < 500 * 400, "{}", snapshot.len());

    let mut count = 0;
    let in_full = |line: &str| match line.starts_with("stop: ") {
        true => {
            count += 1;
            format!("stop: start{}\n", ", 1 on".repeat(count))
        }
        false => format!("{line}\n"),
    };
    project.write("snapshots/a.snap", snapshot.lines().map(in_full).collect::<String>());
    project.sparcwalk("test --check").assert(0, &["1 passed"]);
}

#[test]
fn a_report_gives_no_command_to_a_ci_runner() {
    let steps = json!([{ "expect": { "frames": ["##[error]x"] } }]);
    let project = with_scenario("_start: nop", steps);
    project.write("::warning::b.json", "{");
    let report =
        project.sparcwalk("test scenarios ::warning::b.json").assert(2, &["error]x"]).stdout;
    assert!(!report.contains("##[") && report.lines().all(|it| !it.trim().starts_with("::")));
}

#[test]
fn a_character_that_is_written_byte_by_byte_is_shown_whole() {
    let put = |byte: u8| format!("call putchar\n mov {byte}, %o0\n call fflush\n mov 0, %o0\n");
    let body: String = "é\x1b".bytes().map(put).collect();
    let project = Project::new();
    project
        .write("a.s", format!(".global main\nmain: save %sp, -96, %sp\n{body}done: ret\n restore"));
    assert_eq!(project.sparcwalk("dump a.s --at done").assert(0, &[]).stderr, "é\\u{1b}");
}

#[test]
fn view_refuses_options_that_a_scenario_states_for_itself() {
    let project = started();
    for option in ["--arch v9", "--tier compile", "--seed 1"] {
        let line = format!("view scenarios/start/square.json -o a.html {option}");
        project.sparcwalk(&line).assert(2, &["square.json", "its own"]);
    }
}

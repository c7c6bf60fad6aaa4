//! A capture, read back from its JSON, against the live machine that it was taken from.

use std::path::PathBuf;

use sparcwalk::{
    Environment, Program, Session, SessionOptions,
    capture::Capture,
    frames::{Target, dump::Detail},
    isa::Arch,
    simulator::{BufferConsole, WindowCount},
};
use sparcwalk_oracles::{Executable, compile, sample};

use crate::project::{Project, repository};

pub const FREESTANDING: [&str; 6] =
    ["-O2", "-g", "-fno-pie", "-static", "-nostdlib", "-Wl,-z,max-page-size=0x2000"];

pub fn firmware() -> Executable {
    let main = sample("bare/main.c");
    let flags = ["-mcpu=leon3", "-O1", "-fno-pie", "-static", "-nostdlib", "-ffreestanding"];
    let more = ["-Wl,-N,-Ttext=0x40000000,--build-id=none", main.to_str().unwrap()];
    compile(&sample("bare/start.s"), Arch::V8, &[&flags[..], &more].concat())
}

fn run_to(session: &mut Session<'_>, stop: &str) -> bool {
    let console = &mut BufferConsole::default();
    session.dump_at(&[stop.parse().unwrap()], Detail::Compact, console).unwrap().1.is_none()
}

/// Captures every `stride` steps. Each must give the live dump, slots included, and then the live
/// registers for as far as it runs. Gives how many were in a delay slot, and how many ran on.
fn compare(
    file: PathBuf,
    options: &SessionOptions,
    from: &str,
    stride: u64,
    most: u64,
) -> (u64, u64) {
    let program = Program::load(&[file], None).unwrap();
    let mut live = Session::start(&program, options).unwrap();
    assert!(run_to(&mut live, from));
    let (mut in_delay_slot, mut ran_on) = (0, 0);
    for _ in 0..most {
        let text = serde_json::to_string(&Capture::of(&live, "here".into()).unwrap()).unwrap();
        let capture: Capture = serde_json::from_str(&text).unwrap();
        let excerpt = capture.program("capture").unwrap();
        let mut copy = Session(capture.resume(&excerpt, &SessionOptions::default()).unwrap());
        let expected = live.dump(String::new(), Detail::Slots);
        let found = copy.dump(String::new(), Detail::Slots);
        assert_eq!(found.stack, expected.stack, "step {}", expected.step);
        assert_eq!(found.other_threads, expected.other_threads);
        assert_eq!(found.instruction, expected.instruction);
        let thread = live.machine().thread();
        assert_eq!(copy.machine().thread().state(), thread.state());
        in_delay_slot += u64::from(thread.npc() != thread.pc().plus(4));

        let id = thread.id();
        if !run_to(&mut live, &format!("step:{}", expected.step + stride)) {
            break;
        }
        // A capture has no timer and no scheduler.
        let is_disturbed =
            options.environment == Environment::Bare || live.machine().thread().id() != id;
        if !is_disturbed && run_to(&mut copy, &format!("step:{stride}")) {
            assert_eq!(copy.machine().thread().state(), live.machine().thread().state());
            ran_on += 1;
        }
    }
    (in_delay_slot, ran_on)
}

#[test]
fn native_code_dumps_and_runs_on_as_it_does_live() {
    for (arch, windows) in Arch::ALL.into_iter().zip([3, 8, 32]) {
        let built = compile(&sample("freestanding.c"), arch, &FREESTANDING);
        let windows = WindowCount::new(windows).unwrap();
        let options = SessionOptions { windows, ..SessionOptions::default() };
        let (in_delay_slot, ran_on) = compare(built.path.clone(), &options, "step:0", 7, 200);
        assert!(in_delay_slot >= 5 && ran_on >= 50, "{in_delay_slot}, {ran_on}");
    }
}

#[test]
fn threads_signals_and_libraries_are_captured() {
    let built = compile(&sample("debuggee.c"), Arch::V9, &["-O1", "-g", "-w", "-pthread"]);
    for (argument, from) in [("t", "add#30"), ("s", "on_signal")] {
        let mut options = SessionOptions { arguments: vec![argument.into()], ..Default::default() };
        options.files.sysroot = Some("/usr/sparc64-linux-gnu".into());
        assert!(compare(built.path.clone(), &options, from, 3, 4).1 > 0);
    }
}

#[test]
fn managed_frames_keep_their_code_map() {
    let folder = repository().join("scenarios/managed");
    let options =
        SessionOptions { code_maps: vec![folder.join("vm32.map.json")], ..Default::default() };
    assert!(compare(folder.join("vm.s"), &options, "step:0", 5, 120).1 > 80);
}

#[test]
fn trap_handlers_on_bare_metal_are_captured() {
    let options = SessionOptions { environment: Environment::Bare, ..Default::default() };
    assert!(compare(firmware().path.clone(), &options, "frames_below#9", 3, 40).0 > 0);
}

#[test]
fn a_capture_made_in_a_delay_slot_replays_after_the_program_is_deleted() {
    let source = "
        .global _start
_start: call outer
         mov 5, %o0
outer:  save %sp, -112, %sp
        call inner
slot:    add %i0, 2, %o0
inner:  retl
         nop";
    let project = Project::new();
    project.write("calls.s", source);
    project.sparcwalk("record calls.s --at slot --capture -o scenarios/bug.json").assert(0, &[]);
    std::fs::remove_file(project.path("calls.s")).unwrap();
    project.sparcwalk("test --check").assert(0, &["1 passed"]);
    assert!(project.read("snapshots/bug.snap").contains("frame outer: native, 112 bytes"));

    let mut scenario: serde_json::Value =
        serde_json::from_str(&project.read("scenarios/bug.json")).unwrap();
    scenario["steps"] = serde_json::json!([
        { "step": 1 },
        { "expect": { "frames": ["inner", "outer", "_start"], "values": { "%o0": 7 } } },
    ]);
    project.write("on.json", scenario.to_string()).sparcwalk("test on.json").assert(0, &[]);
}

#[test]
fn a_capture_is_small_has_no_host_path_and_says_where_it_ends() {
    let project = Project::new();
    project.build("shapes.c", Arch::V9, &["-O2", "-g", "-static"]);
    let program = project.path("program").display().to_string();
    let line = format!("record {program} --at compare bottom --capture --values -o bug.json");
    project.sparcwalk(&line).assert(0, &["at bottom: 16 frames", "at compare:"]);
    let text = project.read("bug.json");
    assert!(text.len() < 100_000 && !text.contains('/'), "{} bytes", text.len());
    project.sparcwalk("test bug.json").assert(0, &[]);

    let damaged = |edit: &dyn Fn(&mut serde_json::Value), cause: &str| {
        let mut scenario = serde_json::from_str(&text).unwrap();
        edit(&mut scenario);
        project.write("bad.json", scenario.to_string());
        project.sparcwalk("test bad.json").assert(2, &["bad.json", cause]);
    };
    let steps = serde_json::json!([{ "finish": {} }, { "dump": {} }]);
    damaged(&|it| it["steps"] = steps.clone(), "the capture does not hold the memory at");
    damaged(&|it| it["program"] = "program".into(), "one of `program` and `capture`");
    damaged(&|it| it["seed"] = 1.into(), "takes no");
    damaged(&|it| it["capture"]["memory"][0]["size"] = u64::MAX.into(), "passes the limit");
    damaged(&|it| it["capture"]["memory"][0]["size"] = 0.into(), "lie outside it");
    damaged(&|it| it["capture"]["threads"] = serde_json::json!([]), "no thread");
    damaged(&|it| it["capture"]["threads"][0]["registers"]["%l0"] = "0x1".into(), "no `%l0`");
    damaged(&|it| it["capture"]["threads"][0]["windows"][0]["ins"] = "1".into(), "eight");
}

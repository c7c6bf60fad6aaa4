use serde_json::json;
use sparcwalk::{
    Program, Session, SessionOptions,
    frames::{Abi, Location, StackWalker, code_map::CodeMapFile, dump::Detail},
    isa::{Arch, Reg},
    simulator::{BufferConsole, ThreadView},
};

use crate::project::{Project, each};

fn with_vm() -> Project {
    let project = Project::new();
    project
        .copy("scenarios/managed/vm.s", "vm.s")
        .copy("scenarios/managed/vm64.map.json", "vm.map.json");
    project
}

const DUMP: &str = "dump vm.s --arch v9 --code-map vm.map.json --at in_service";

#[test]
fn a_file_makes_frames_managed() {
    let project = with_vm();
    let frames = &project.sparcwalk(&format!("{DUMP} --format json")).assert(0, &[]).json()["stops"]
        [0]["frames"];
    assert_eq!(
        each(frames, "kind")[..5],
        ["native", "interpreted", "compiled", "interpreted", "entry"]
    );
    assert_eq!(each(frames, "deoptimized")[..2], [json!(null), json!(false)]);
    project
        .sparcwalk(DUMP)
        .assert(0, &["#1 Demo.work at Demo.java:41", "inlined Demo.inner, bci 12", "root sp+184"]);
}

#[test]
fn a_faulty_file_is_refused_with_the_entry_at_fault() {
    let refuses = |from: &str, to: &str, parts: &[&str]| {
        let project = with_vm();
        assert!(project.read("vm.map.json").contains(from), "{from}");
        project.write("vm.map.json", project.read("vm.map.json").replacen(from, to, 1));
        project.sparcwalk(DUMP).assert(2, &["vm.map.json"]).assert(2, parts);
    };
    refuses("\"format\": 1", "\"format\": 2", &["this is format 2"]);
    refuses("\"frame_size\"", "\"framesize\"", &["framesize"]);
    refuses("\"poll_end\"", "\"pol_end\"", &["blob `poll stub`", "did you mean `poll_end`"]);
    refuses("\"i2c_end\"", "\"c2i_end\"", &["blob `c2i`", "overlaps `i2c`"]);
    refuses("\"frame_size\": 256", "\"frame_size\": 32", &["blob `outer nmethod`", "in bytes"]);
    refuses(
        "\"pc\": \"outer_polled\"",
        "\"pc\": \"main\"",
        &["blob `outer nmethod`", "not one of its instructions"],
    );
    refuses(
        "\"num_locks\": 1",
        "\"num_locks\": 2",
        &["safepoint outer_polled", "Demo.inner at bci 6", "state-value-count"],
    );
    refuses("\"max_locals\": 2", "\"max_locals\": 1", &["method `Demo.main`", "`parameters`"]);
}

#[test]
fn a_guest_adds_replaces_and_removes_entries() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = Project::new();
        project.build("jit.c", arch, &["-O2", "-static", "-Wall", "-Wextra", "-Werror"]);
        project.sparcwalk("run program").assert(0, &[]);
        let dump = project
            .sparcwalk("dump program --at callback#1 callback#2 callback#3 --format json")
            .json();
        let caller = |stop: usize| {
            let stop = &dump["stops"][stop];
            json!([stop["frames"][1]["function"], stop["frames"][1]["kind"], stop["end"]])
        };
        assert_eq!(caller(0), json!(["Jit.call", "compiled", "root"]));
        // The second text claims a larger frame than the code makes.
        assert_eq!(caller(1), json!(["Jit.call", "compiled", "fp-chain"]));
        assert_eq!(caller(2), json!([null, "native", "root"]));
        let parts = ["registered at", "blob `first`", "no method is called `Jit.other`"];
        project.sparcwalk("dump program --at callback -- Jit.other").assert(2, &parts);
    }
}

/// Shows `inspect` the VM at a stop, with a walker that has its code map.
fn at_stop(stop: &str, inspect: impl FnOnce(&mut StackWalker, &ThreadView<'_>)) {
    let project = with_vm();
    let program = Program::load(&[project.path("vm.s")], Some(Arch::V9)).unwrap();
    let mut session = Session::start(&program, &SessionOptions::default()).unwrap();
    let console = &mut BufferConsole::default();
    session.dump_at(&[stop.parse().unwrap()], Detail::Compact, console).unwrap();
    let mut walker = StackWalker::new(session.symbols().clone());
    let file = CodeMapFile::parse(&project.read("vm.map.json")).unwrap();
    walker.edit_code_map(Abi::Bits64, |map, setting| map.add(file, setting)).unwrap();
    inspect(&mut walker, &session.machine().thread());
}

#[test]
fn a_frame_is_known_again_by_its_sp_fp_and_pc() {
    at_stop("in_service", |walker, thread| {
        let frames: Vec<_> = walker.walk(thread).collect();
        let (work, outer) = (frames[1], frames[2]);
        let unpatchable = walker.walk_from(thread, work.sp, work.managed_pc()).next().unwrap();
        assert!(unpatchable != work && unpatchable.is_same_frame(&work));
        let elsewhere =
            walker.walk_from(thread, work.sp, work.managed_pc().plus(4)).next().unwrap();
        assert!(!elsewhere.is_same_frame(&work) && !outer.is_same_frame(&work));

        let runtime = walker.runtime(thread);
        let interpreted = runtime.interpreted(&work).unwrap();
        assert!(interpreted.equals_unpacked_fp(outer.sp));
        assert!(!interpreted.equals_unpacked_fp(outer.unextended_sp));
    });
}

#[test]
fn a_walk_without_map_updates_leaves_out_what_a_stub_has_saved() {
    at_stop("at_safepoint", |walker, thread| {
        let mut walk = walker.walk(thread);
        let poll_stub = walk.nth(1).unwrap();
        walk.next();
        let saved = Location::Memory(poll_stub.sp.plus(176));
        assert_eq!(walk.registers().locate(Reg::global(1)), Some(saved));

        let mut walk = walker.walk(thread).without_map_updates();
        walk.nth(2).unwrap();
        assert_eq!(walk.registers().locate(Reg::global(1)), None);
    });
}

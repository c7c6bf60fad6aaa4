//! The targets that read a user's files.

use std::{fs, num::NonZero, path::Path, sync::OnceLock};

use serde_json::{Value, json};
use sparcwalk::{
    Program, Resume, Session, SessionOptions,
    capture::Capture,
    crash::{CrashFile, Postmortem, write_core},
    diff::Diff,
    frames::{diff::Extras, dump::Detail},
    isa::Arch,
    scenario::{ReplayOptions, Snapshot, replay},
    simulator::BufferConsole,
};
use sparcwalk_oracles::{compile, sample};

use crate::bench::{Bench, MAX_STEPS, assert_is_text, dump};

pub fn program(bench: &Bench, name: &str, input: &[u8]) -> bool {
    let program = bench.load(bench.write(name, input));
    program.and_then(|program| dump(&program, SessionOptions::default(), None)).is_some()
}

/// Only assembles, which leaves time for many more inputs.
pub fn source(bench: &Bench, name: &str, input: &[u8]) -> bool {
    bench.load(bench.write(name, input)).is_some()
}

pub fn m4_seeds(_: &Bench) -> Vec<Vec<u8>> {
    let paths = fs::read_dir(sample("course")).expect("the samples").flatten().map(|it| it.path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "m")).flat_map(fs::read).collect()
}

pub fn elf_seeds(_: &Bench) -> Vec<Vec<u8>> {
    let flags = ["-O1", "-g", "-static", "-nostdlib", "-fno-pie", "-fexceptions", "-Wl,-N"];
    let build = |arch| fs::read(&compile(&sample("freestanding.c"), arch, &flags).path);
    Arch::ALL.into_iter().flat_map(build).collect()
}

/// An example, which is assembled only once.
fn example(bench: &Bench, name: &str, kept: &'static OnceLock<Program>) -> &'static Program {
    kept.get_or_init(|| bench.load(bench.path(name)).expect("an example"))
}

fn managed_vm(bench: &Bench) -> &'static Program {
    static KEPT: OnceLock<Program> = OnceLock::new();
    example(bench, "scenarios/managed/vm.s", &KEPT)
}

fn with_maps(bench: &Bench, names: &[&str]) -> SessionOptions {
    let code_maps = names.iter().map(|name| bench.path(name)).collect();
    SessionOptions { code_maps, ..SessionOptions::default() }
}

pub fn stop_seeds(_: &Bench) -> Vec<Vec<u8>> {
    ["main", "main+8#2", "0x10010", "vm.s:40", "step:9", "Demo.main"].map(Vec::from).into()
}

pub fn stop(bench: &Bench, input: &[u8]) -> bool {
    let options = with_maps(bench, &["scenarios/managed/vm32.map.json"]);
    let stop = String::from_utf8_lossy(input).parse();
    stop.is_ok_and(|stop| dump(managed_vm(bench), options, Some(stop)).is_some())
}

pub fn code_map(bench: &Bench, input: &[u8]) -> bool {
    bench.write("input.map.json", input);
    dump(managed_vm(bench), with_maps(bench, &["input.map.json"]), None).is_some()
}

const OBJECTS: &str = "scenarios/cog/objects.map.json";

fn resume(bench: &Bench, maps: [&str; 2], image: &str) -> bool {
    static KEPT: OnceLock<Program> = OnceLock::new();
    let image = Some(Resume { file: bench.path(image), ..Resume::default() });
    let options = SessionOptions { image, ..with_maps(bench, &maps) };
    dump(example(bench, "scenarios/cog/resume.s", &KEPT), options, None).is_some()
}

pub fn software_stack(bench: &Bench, input: &[u8]) -> bool {
    bench.write("input.map.json", input);
    resume(bench, [OBJECTS, "input.map.json"], "scenarios/cog/processes-32.image")
}

pub fn image(bench: &Bench, input: &[u8]) -> bool {
    bench.write("input.image", input);
    resume(bench, [OBJECTS, "scenarios/cog/cog.map.json"], "input.image")
}

/// The shipped scenarios, with their files named from the top of the bench.
pub fn scenario_seeds(bench: &Bench) -> Vec<Vec<u8>> {
    fn move_names(value: &mut Value, folder: &str) {
        match value {
            Value::String(name) => *name = format!("{folder}/{name}"),
            Value::Array(names) => names.iter_mut().for_each(|name| move_names(name, folder)),
            _ => {}
        }
    }
    let folders = ["managed", "validity", "windows", "known-bugs", "shapes", "lessons"];
    let seeds = folders.map(|topic| {
        let folder = format!("scenarios/{topic}");
        let names = bench.names(&folder, ".json");
        let names = names.filter(|name| !name.to_string_lossy().ends_with(".map.json"));
        let moved = names.map(|name| {
            let mut scenario: Value = serde_json::from_slice(&bench.read(name)).expect("JSON");
            for field in ["program", "code_map"] {
                scenario.get_mut(field).into_iter().for_each(|it| move_names(it, &folder));
            }
            scenario["about"] = json!("");
            scenario.to_string().into_bytes()
        });
        moved.collect::<Vec<_>>()
    });
    seeds.concat()
}

pub fn scenario(bench: &Bench, input: &[u8]) -> bool {
    let (rules, files, engine) = Default::default();
    let options =
        ReplayOptions { grants: bench.grants(), max_steps: MAX_STEPS, rules, files, engine };
    let Ok(replayed) = replay(&bench.write("input.json", input), &options) else { return false };
    replayed.misses.iter().for_each(|miss| assert_is_text(miss));
    assert_eq!(replayed.snapshot.to_string().parse::<Snapshot>(), Ok(replayed.snapshot));
    true
}

pub fn dump_seeds(bench: &Bench) -> Vec<Vec<u8>> {
    let options = with_maps(bench, &["scenarios/managed/vm32.map.json"]);
    let whole = dump(managed_vm(bench), options, None).expect("a dump");
    let one_stop = whole.stops.iter().map(|stop| {
        let mut part = whole.clone();
        part.stops = vec![stop.clone()];
        part.stops[0].stack.frames.truncate(4);
        serde_json::to_vec(&part).expect("JSON")
    });
    one_stop.collect()
}

/// Compares the input with itself, and with the last one that could be read.
pub fn diff(bench: &Bench, extension: &str, input: &[u8]) -> bool {
    let (new, old) = (bench.write(format!("new.{extension}"), input), format!("old.{extension}"));
    let extras = Extras { windows: true, values: true, counts: true, ..Extras::default() };
    let Ok(same) = Diff::of(&new, &new, &extras) else { return false };
    assert!(same.changes.is_empty(), "{same}");
    if let Ok(changes) = Diff::of(&bench.path(&old), &new, &extras) {
        assert_is_text(&changes.to_string());
        assert_is_text(&changes.markdown());
    }
    bench.write(old, input);
    true
}

fn crashing(bench: &Bench) -> &'static Program {
    static KEPT: OnceLock<Program> = OnceLock::new();
    example(bench, "scenarios/start/square.s", &KEPT)
}

pub fn core_seeds(bench: &Bench) -> Vec<Vec<u8>> {
    let options =
        SessionOptions { stack: "1".parse().expect("a size"), ..SessionOptions::default() };
    let mut session = Session::start(crashing(bench), &options).expect("an example");
    let stop = "multiply".parse().expect("a stop");
    session.dump_at(&[stop], Detail::Compact, &mut BufferConsole::default()).expect("an example");
    write_core(&session, &bench.path("seed.core")).expect("a scratch file");
    vec![bench.read("seed.core")]
}

pub fn log_seeds(_: &Bench) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crashes/tests/samples");
    let paths = fs::read_dir(folder).expect("the samples").flatten().map(|it| it.path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "txt")).flat_map(fs::read).collect()
}

/// Whatever opens must dump as text, and be recorded.
pub fn crash(bench: &Bench, input: &[u8]) -> bool {
    let file = CrashFile {
        path: bench.write("input.crash", input),
        pick: NonZero::new(1),
        memory: Vec::new(),
    };
    let options = SessionOptions::default();
    let programs = [None, bench.load(bench.path("scenarios/start/square.s"))];
    let opened = programs.map(|program| {
        let crash = Postmortem::open(&file, program, &options).ok()?;
        let (run, stop) = crash.run(&options).ok()?;
        Capture::of_walk(&run, stop.to_string(), true).expect("a capture of the crash");
        let dumped = Session(run).dump_at(&[stop], Detail::Slots, &mut BufferConsole::default());
        assert_is_text(&dumped.ok()?.0.to_string());
        Some(())
    });
    opened[0].is_some()
}

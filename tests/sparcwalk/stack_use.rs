//! `stack` and `record --stack-use`, against GCC's own figures and frames that are added up by hand.

use std::{collections::BTreeMap, fs};

use rayon::prelude::*;
use serde_json::{Value, json};
use sparcwalk::simulator::BufferConsole;
use sparcwalk::stack_use::{Annotations, Gap, StackUse};
use sparcwalk::{
    Program, Run, SessionOptions,
    isa::{Arch, Reg},
};
use sparcwalk_oracles::{Reference, binutil, compile, sample, stdout_of};

use crate::{
    conformance::{SAMPLE, cases},
    project::{Project, each},
};

const WIDTHS: [(Arch, &str); 2] = [(Arch::V8Plus, "-m32"), (Arch::V9, "-m64")];

fn report(project: &Project, options: &str) -> Value {
    project.sparcwalk(&format!("stack --format json {options}")).assert(0, &[]).json()
}

fn named<'a>(list: &'a Value, field: &str, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item[field] == name).expect(name)
}

fn stored() -> Project {
    let project = Project::new();
    for name in ["tree.s", "annotations.json", "tree.json", "tree.snap"] {
        project.copy(&format!("tests/stored/stack-1/{name}"), name);
    }
    project
}

/// Builds a sample as `program`, and gives each function's frame and whether it is dynamic.
fn build_with_gccs_figures(
    project: &Project,
    source: &str,
    flags: &[&str],
) -> BTreeMap<String, (u64, bool)> {
    let gcc = |arguments: &[&str]| {
        stdout_of(binutil("gcc").current_dir(project.path("")).args(flags).args(arguments))
    };
    gcc(&["-fstack-usage", "-c", sample(source).to_str().unwrap(), "-o", "unit.o"]);
    gcc(&["-static", "unit.o", "-o", "program"]);
    let figure = |line: &str| {
        let [place, bytes, kind] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        (place.rsplit(':').next().unwrap().to_owned(), (bytes.parse().unwrap(), kind == "dynamic"))
    };
    project.read("unit.su").lines().map(figure).collect()
}

#[test]
fn frames_are_those_that_gcc_reports() {
    for (_, width) in WIDTHS {
        for (source, level) in [("hungry.c", "-O0"), ("hungry.c", "-O2"), ("shapes.c", "-O1")] {
            let project = Project::new();
            let figures = build_with_gccs_figures(&project, source, &[width, level]);
            let functions = &report(&project, "program")["functions"];
            assert!(figures.len() > 5);
            for (name, (bytes, is_dynamic)) in figures {
                let ours = named(functions, "function", &name);
                assert_eq!(ours["dynamic"], is_dynamic, "{name} {width} {level}");
                assert!(is_dynamic || ours["frame"] == bytes, "{ours} {bytes} {width} {level}");
            }
        }
    }
}

#[test]
fn the_deepest_path_is_the_same_with_any_engine_and_any_windows() {
    for (_, width) in WIDTHS {
        let project = Project::new();
        let gcc = build_with_gccs_figures(&project, "hungry.c", &[width, "-O2"]);
        let found = report(&project, "program");
        let task = &found["tasks"][0];
        let path = [&["fill", "large", "choose"][..], &["descend"; 8], &["main"]].concat();
        for (index, name) in path.iter().enumerate() {
            assert_eq!(
                [&task["path"][index], &task["shares"][index]],
                [&json!(name), &json!(gcc[*name].0)]
            );
        }
        let choose = named(&found["functions"], "function", "choose");
        assert_eq!(choose["bound"], gcc["choose"].0 + gcc["large"].0 + gcc["fill"].0);
        for name in ["descend", "variable"] {
            assert_eq!(named(&found["functions"], "function", name)["bound"], Value::Null);
        }
        for options in ["--engine interpreter", "--windows 3", "--windows 32"] {
            assert_eq!(report(&project, &format!("program {options}"))["tasks"], found["tasks"]);
        }
        let signalled = report(&project, "program -- signal");
        let added = signalled["interrupt"].as_u64().unwrap();
        assert!(added > gcc["handler"].0 && added > found["interrupt"].as_u64().unwrap());
        assert_eq!(signalled["tasks"][0]["interrupted"], task["used"].as_u64().unwrap() + added);
    }
}

#[test]
fn annotations_give_a_bound_and_none_is_given_without_them() {
    let project = stored();
    let task = |options: &str| report(&project, &format!("tree.s {options}"))["tasks"][0].clone();
    // The first window spills to the 64 bytes above the first sp.
    let used = 64 + 104 + 3 * 112 + 80;
    let plain = task("");
    assert_eq!((&plain["used"], &plain["bound"]), (&json!(used), &Value::Null));
    assert_eq!(plain["path"], json!(["leaf", "walk", "walk", "walk", "outer", "_start"]));
    assert_eq!(each(&plain["unbounded"], "place"), ["outer+0x10"]);
    assert_eq!(task("--annotations annotations.json")["bound"], used);

    project.write("seen.json", project.sparcwalk("stack tree.s --format annotations").stdout);
    assert_eq!(each(&task("--annotations seen.json")["unbounded"], "cause"), ["recursion"]);
    let with_depth = |depth: u32| {
        let calls = json!({ "outer": ["walk"] });
        let facts = json!({ "format": 1, "recursion": { "walk": depth }, "calls": calls });
        project.write("facts.json", facts.to_string());
        task("--annotations facts.json")
    };
    assert_eq!(with_depth(10)["bound"], used + 7 * 112);
    assert_eq!(each(&with_depth(2)["unbounded"], "cause"), ["exceeded"]);

    // A call that the run never makes counts too.
    project.write("tree.s", project.read("tree.s").replace("-400", "-800"));
    assert_eq!(with_depth(3)["bound"], 64 + 104 + 800);
}

#[test]
fn budgets_fail_with_the_path_and_mistakes_are_named() {
    let project = stored();
    let stack = |options: &str| project.sparcwalk(&format!("stack tree.s {options}"));
    stack("--budget 584 --budget 80%").assert(0, &[]);
    stack("--budget 8 --budget main=584").assert(0, &[]);
    stack("--budget 583").assert(1, &["over its budget of 583", "leaf (80) < walk (336) < outer"]);
    stack("--budget 0%").assert(1, &[]);
    stack("--budget mian=4096").assert(2, &["no task is called `mian`", "`main`"]);
    stack("--budget 120%").assert(2, &["up to 100%"]);
    project.write("bad.json", r#"{"format": 1, "calls": {"outer": ["wlak"]}}"#);
    stack("--annotations bad.json").assert(2, &["bad.json: calls.outer", "`wlak`", "`walk`"]);
    project.write("bad.json", r#"{"format": 2}"#);
    stack("--annotations bad.json").assert(2, &["bad.json"]);
    let svg = stack("--format svg --budget 500").assert(1, &["walk: 336 bytes in 3 frames"]).stdout;
    assert!(svg.starts_with("<svg") && svg.ends_with("</svg>\n"));
}

#[test]
fn every_fiber_and_every_task_of_a_kernel_has_its_own_stack() {
    let project = Project::new();
    for (arch, _) in WIDTHS {
        project.build("tasks/fibers.c", arch, &["-O1", "-static"]);
        let tasks = report(&project, "program")["tasks"].as_array().unwrap().clone();
        let depth = |task: &Value| {
            task["path"].as_array().unwrap().iter().filter(|it| *it == "descend").count()
        };
        assert_eq!(tasks[..4].iter().map(depth).collect::<Vec<_>>(), [0, 0, 2, 4], "{arch}");
        assert!(tasks[1..4].iter().all(|task| task["size"] == 32768), "{tasks:?}");
    }
    let kernel = sample("tasks/kernel.c");
    let flags = ["-mcpu=leon3", "-O1", "-g", "-DRTEMS", "-fno-pie", "-static", "-nostdlib"];
    let more =
        ["-ffreestanding", "-Wl,-N,-Ttext=0x40000000,--build-id=none", kernel.to_str().unwrap()];
    let built = compile(&sample("bare/start.s"), Arch::V8, &[&flags[..], &more].concat());
    project.write("program", fs::read(&built.path).unwrap());
    let found = report(&project, "program --env bare");
    for name in ["T1", "T2"] {
        let task = named(&found["tasks"], "name", name);
        assert_eq!(task["size"], 4096);
        assert_eq!(task["used"].as_i64().unwrap() + task["headroom"].as_i64().unwrap(), 4096);
    }
    project.sparcwalk("stack program --env bare --budget T2=1%").assert(1, &["T2 is over"]);
}

#[test]
fn a_snapshot_says_which_function_grew_and_which_task_lost_headroom() {
    stored().sparcwalk("test --check tree.json").assert(0, &["1 passed"]);
    let project = Project::new();
    project.build("hungry.c", Arch::V9, &["-O2", "-static"]);
    project.sparcwalk("record program --stack-use -o scenarios/use.json").assert(0, &[]);
    project.write("before.snap", project.read("snapshots/use.snap"));
    project.build("hungry.c", Arch::V9, &["-O2", "-static", "-falign-functions=256"]);
    project.sparcwalk("test").assert(0, &["1 passed"]);

    project.build("hungry.c", Arch::V9, &["-O2", "-static", "-DBUFFER=8512"]);
    let said = ["large: frame grew by 512 bytes", "stack main lost 512 bytes of headroom"];
    project.sparcwalk("test --github --junit out.xml").assert(1, &said).assert(1, &["::error"]);
    assert!(said.iter().all(|words| project.read("out.xml").contains(words)));
    let diff = project.sparcwalk("diff before.snap snapshots/use.snap.new --format markdown");
    diff.assert(1, &["| large | frame | grew by 512", "lost 512 bytes"]);
}

/// Each frame of the deepest path, with those younger, must fit the bound of its function.
fn assert_use_is_within_bounds(nth: usize) {
    let built = cases(nth).into_par_iter().filter(|case| case.reference() == Reference::Passes);
    let compared = built.map(|case| {
        let program = Program::load(std::slice::from_ref(&case.executable), None).unwrap();
        let options = SessionOptions { max_steps: Some(50_000_000), ..SessionOptions::default() };
        // Only `main` is measured, since the C library's start goes deeper than most tests.
        let (mut start, console) =
            (Run::start(&program, &options).unwrap(), &mut BufferConsole::default());
        start.visit_all(&["main".parse().unwrap()], &mut (), console, |_, _| Ok(())).unwrap();
        let (mut ahead, cpu) = (start.clone(), &start.machine.hardware.cpu);
        let back = format!("{:#x}", cpu.address(cpu.get(Reg::O7)).plus(8).0).parse().unwrap();
        if ahead.visit_all(&[back], &mut (), console, |_, _| Ok(())).is_ok() {
            start.max_steps = Some(ahead.stats().instructions);
        }
        let measured = StackUse::measure(start, console);
        let report = measured.report(&Annotations::default()).unwrap();
        let mut compared = 0;
        for task in report.tasks.iter().filter(|task| task.own == task.used) {
            assert!(task.unbounded.iter().all(|it| it.cause != Gap::Exceeded), "{}", case.name);
            let mut used = 0;
            for (name, share) in task.path.iter().zip(&task.shares) {
                used += share;
                let namesakes = report.functions.iter().filter(|it| it.function == *name);
                let bounds: Option<Vec<u64>> = namesakes.map(|it| it.bound).collect();
                if let Some(bound) = bounds.and_then(|bounds| bounds.into_iter().max()) {
                    assert!(used <= bound, "{}: {name} used {used} of {bound}", case.name);
                    compared += 1;
                }
            }
        }
        compared
    });
    let compared: usize = compared.sum();
    println!("{compared} frames were within the bounds of their functions");
    assert!(compared > 0);
}

#[test]
fn use_is_within_bounds_on_a_sample_of_the_torture_tests() {
    assert_use_is_within_bounds(SAMPLE);
}

#[test]
#[ignore = "long: run scripts/conformance"]
fn use_is_within_bounds_on_all_torture_tests() {
    assert_use_is_within_bounds(1);
}

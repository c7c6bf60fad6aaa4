use serde_json::{Value, json};
use sparcwalk::isa::Arch;

use crate::project::{Project, Ran, each};

fn variable<'a>(frame: &'a Value, name: &str) -> &'a Value {
    frame["variables"].as_array().unwrap().iter().find(|found| found["name"] == name).unwrap()
}

#[test]
fn a_glibc_program_shows_every_caller_and_its_variables() {
    for (arch, level) in
        [(Arch::V9, "-O2"), (Arch::V9, "-O0"), (Arch::V8Plus, "-O2"), (Arch::V8Plus, "-O0")]
    {
        let project = Project::new();
        project.build("shapes.c", arch, &[level, "-g", "-static"]);
        let dump =
            project.sparcwalk("dump program --at bottom --format json").assert(0, &[]).json();
        let frames = &dump["stops"][0]["frames"];
        let mut expected = vec!["bottom"];
        expected.extend(["recurse"; 11]);
        expected.extend(["main", "__libc_start_call_main", "__libc_start_main", "_start"]);
        assert_eq!(each(frames, "function"), expected);
        assert_eq!(dump["stops"][0]["end"], "root");
        for depth in 0..=10 {
            assert_eq!(frames[depth + 1]["source"], "shapes.c:50");
            assert_eq!(variable(&frames[depth + 1], "kept")["value"], depth.to_string());
        }
    }
}

#[test]
fn stops_come_in_the_order_reached() {
    let project = Project::new();
    project.copy("scenarios/windows/recurse32.s", "r.s");
    let stops =
        "--at bottom --at recurse#3 --at r.s:11 --at step:0 --at main+4 --at recurse --at step:0";
    let dump = project.sparcwalk(&format!("dump r.s {stops} --format json")).assert(0, &[]).json();
    let order = ["step:0", "step:0", "main+4", "r.s:11", "recurse", "recurse#3", "bottom"];
    assert_eq!(each(&dump["stops"], "at"), order);
    // Each level of the recursion takes seven instructions.
    assert_eq!(each(&dump["stops"], "step"), [0, 0, 3, 4, 5, 19, 75]);

    let address = dump["stops"][6]["frames"][0]["pc"].as_str().unwrap();
    let again = project.sparcwalk(&format!("dump r.s --at {address} --format json")).json();
    assert_eq!(again["stops"][0]["step"], 75);
}

#[test]
fn the_status_tells_a_violation_from_a_stop_never_reached() {
    let project = Project::new();
    project.copy("scenarios/validity/mistakes.s", "m.s");
    project.sparcwalk("dump m.s --at unrounded_body").assert(1, &["sp-misaligned"]);
    project.sparcwalk("dump m.s --at helper").assert(2, &["m.s", "never reached `helper`"]);
    project.sparcwalk("dump m.s --at fault").assert(2, &["never reached `fault`"]);
    project.sparcwalk("dump m.s --at helpre").assert(2, &["m.s", "did you mean `helper`"]);
    project.sparcwalk("dump m.s --at m.s:1").assert(2, &["no code"]);
    project.sparcwalk("dump m.s --at helper#0").assert(2, &["count from 1"]);
}

#[test]
fn slots_tell_stale_memory_from_the_live_register() {
    let project = Project::new();
    project.copy("scenarios/windows/flush32.s", "f.s");
    let dump =
        project.sparcwalk("dump f.s --at before_flush after_flush --slots --format json").json();
    let first_slot = |stop: usize| {
        let slot = &dump["stops"][stop]["frames"][1]["slots"][0];
        json!([slot["name"], slot["value"], slot["stale"]])
    };
    assert_eq!(first_slot(0), json!(["saved %l0", "0x0", true]));
    assert_eq!(first_slot(1), json!(["saved %l0", "0x2a", false]));
}

#[test]
fn names_are_demangled_and_stay_text() {
    let project = Project::new();
    project.write(
        "a\u{1b}[2J.s",
        "_start: call _ZN3geo4areaEi\n nop\n nop\n_ZN3geo4areaEi: retl\n nop\n",
    );
    let ran = project
        .sparcwalk("dump a\u{1b}[2J.s --at geo::area")
        .assert(0, &["#0 geo::area(int) at a\\u{1b}[2J.s:4"]);
    assert!(!ran.stdout.contains('\u{1b}'));
}

#[test]
fn the_output_does_not_depend_on_the_folder_or_the_environment() {
    let (here, there) = (Project::new(), Project::new());
    here.build("shapes.c", Arch::V9, &["-O2", "-g", "-static"]);
    there.write("deep/er/other-name", std::fs::read(here.path("program")).unwrap());
    let options = ["--at", "bottom", "exit", "--slots"];
    let first = Ran::of(here.command(["dump", "program"]).args(options)).assert(0, &["saved %i7"]);
    let mut elsewhere = there.command(["dump"]);
    elsewhere.arg(there.path("deep/er/other-name")).args(options).env("PADDING", "x".repeat(999));
    assert_eq!(first, Ran::of(&mut elsewhere));
}

//! Cores are held to elfutils, and to the run that they were written from.

use std::{fs, process::Command};

use serde_json::{Value, json};
use sparcwalk::isa::Arch;
use sparcwalk_oracles::{binutil, output_of, stdout_of};

use super::{fault, frames, stacks};
use crate::project::Project;

const STATIC: [&str; 4] = ["-O2", "-g", "-static", "-pthread"];
const SYSROOT: &str = "--sysroot /usr/sparc64-linux-gnu";

fn crashed(arch: Arch, flags: &[&str], options: &str) -> Project {
    let project = Project::new();
    project.build("crashes.c", arch, flags);
    assert!(project.sparcwalk(&format!("run program --core core {options}")).status > 128);
    project
}

fn number(hex: &str) -> u64 {
    u64::from_str_radix(hex.trim_start_matches("0x"), 16).unwrap()
}

/// Where each frame goes on, which is how elfutils names a caller.
fn resumptions(stack: &Value) -> Vec<u64> {
    let pcs = frames(stack, "resume").into_iter().zip(frames(stack, "pc"));
    pcs.map(|(resume, pc)| number(resume.as_str().or(pc.as_str()).unwrap())).collect()
}

#[test]
fn every_thread_of_a_core_is_as_it_ran_and_as_elfutils_unwinds_it() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = crashed(arch, &STATIC, "-- threads");
        let live = project.stop("program --at fault -- threads");
        let (saved, alone) = (project.stop("program --crash core"), project.stop("--crash core"));
        let mut unwinder = Command::new("eu-stack");
        unwinder.args(["--core", "core", "-e", "program"]).current_dir(project.path(""));
        let listing = String::from_utf8(output_of(&mut unwinder).stdout).unwrap();
        let threads: Vec<_> = listing.split("TID").skip(1).collect();
        assert_eq!((threads.len(), stacks(&saved).count()), (3, 3));
        for (((live, saved), alone), listed) in
            stacks(&live).zip(stacks(&saved)).zip(stacks(&alone)).zip(threads)
        {
            for field in ["function", "pc", "sp", "size", "source"] {
                assert_eq!(frames(saved, field), frames(live, field));
            }
            assert_eq!((&saved["end"], &alone["end"]), (&json!("root"), &json!("root")));
            assert_eq!(frames(alone, "sp"), frames(live, "sp"));
            assert!(frames(alone, "function").iter().all(Value::is_null));
            let pcs =
                listed.lines().skip(1).map(|line| number(line.split_whitespace().nth(1).unwrap()));
            let pcs: Vec<_> = pcs.collect();
            assert!(pcs.len() >= 3 && resumptions(saved).starts_with(&pcs), "{listing}");
        }
        let values = |stop: &Value| crate::project::each(&stop["frames"][5]["variables"], "value");
        assert_eq!(values(&saved), values(&live));
    }
}

#[test]
fn the_first_sentence_names_the_signal_the_instruction_and_the_cause() {
    let project = Project::new();
    project.build("crashes.c", Arch::V9, &STATIC);
    for (way, parts) in [
        ("null", &["SIGSEGV", "in peek", "`ld ", "address 0x0;", "null"][..]),
        ("odd", &["SIGBUS", "not a multiple of 4"]),
        ("call", &["at 0x0;", "called a null pointer"]),
        ("abort", &["SIGABRT"]),
    ] {
        project.sparcwalk(&format!("run program --core core -- {way}"));
        let text = project.sparcwalk("dump program --crash core").stdout;
        let first = text.lines().next().unwrap();
        assert!(parts.iter().all(|part| first.contains(part)), "{first}");
        assert!(text.contains("The stack is whole"), "{text}");
    }
}

#[test]
fn a_stack_that_ran_out_keeps_the_windows_that_could_not_be_spilled() {
    let project = Project::new();
    project.write("deep.s", "_start: save %sp, -4000, %sp\n call _start\n nop\n");
    project.sparcwalk("run deep.s --stack 1 --core core").assert(139, &[]);
    let (live, saved) =
        (project.stop("deep.s --stack 1 --at fault"), project.stop("deep.s --crash core"));
    assert_eq!(frames(&saved, "sp"), frames(&live, "sp"));
    assert!(fault(&saved).ends_with("ran out during a spill."), "{}", fault(&saved));
}

#[test]
fn libraries_and_a_moved_program_are_found_and_signal_frames_crossed() {
    let project =
        crashed(Arch::V9, &["-O2", "-g", "-pie", "-fPIE"], &format!("{SYSROOT} -- signal"));
    let live = project.stop(&format!("program --at fault {SYSROOT} -- signal"));
    let saved = project.stop(&format!("program --crash core {SYSROOT}"));
    for field in ["function", "kind", "pc", "sp"] {
        assert_eq!(frames(&saved, field), frames(&live, field));
    }
    assert!(frames(&saved, "function").contains(&json!("raise")));

    // Another library of the same name gives no names.
    project.write("root/lib/libc.so.6", fs::read("/usr/sparc64-linux-gnu/lib/libm.so.6").unwrap());
    let unlike = project.stop("program --crash core --sysroot root");
    assert_eq!(frames(&unlike, "pc"), frames(&live, "pc"));
    let named: Vec<_> = frames(&unlike, "function").into_iter().filter(Value::is_string).collect();
    assert_eq!(named, ["peek", "nest", "main", "_start"]);
    assert!(unlike["crash"]["notes"].to_string().contains("another build of libc.so.6"));
}

#[test]
fn a_core_is_written_at_a_stop_and_over_no_input() {
    let project = Project::new();
    project.copy("scenarios/start/square.s", "a.s");
    let live = project.stop("a.s --at multiply --core core");
    let saved = project.stop("a.s --crash core");
    assert_eq!(frames(&saved, "function"), frames(&live, "function"));
    assert!(fault(&saved).contains("stopped at"));
    project.sparcwalk("dump a.s --at multiply --core a.s").assert(2, &["would overwrite"]);
    project.sparcwalk("view --crash core -o core").assert(2, &["would overwrite the crash"]);
    project.sparcwalk("run a.s --core unused");
    assert!(!project.path("unused").exists());
}

#[test]
fn a_recording_replays_alone_and_holds_no_private_data() {
    let project = crashed(Arch::V9, &STATIC, "");
    let hex = |letter: u8| format!("{0:02x}{0:02x}{0:02x}{0:02x} {0:02x}{0:02x}", letter);
    project.sparcwalk("record program --crash core -o walk.json").assert(0, &["18 frames"]);
    project.sparcwalk("record program --crash core --values -o values.json").assert(0, &[]);
    let [walk, values] = ["walk.json", "values.json"].map(|name| project.read(name));
    assert!(!walk.contains(&hex(b'Z')) && !walk.contains(&hex(b'Y')));
    assert!(!values.contains(&hex(b'Z')) && values.contains(&hex(b'Y')));
    assert!(!project.read("values.snap").contains("ZZZ"));

    let whole = project.stop("program --crash core");
    ["core", "program"].iter().for_each(|name| fs::remove_file(project.path(name)).unwrap());
    project.sparcwalk("test --check walk.json values.json").assert(0, &["2 passed"]);
    let again = project.stop("--crash walk.json");
    assert_eq!(
        (frames(&again, "source"), fault(&again)),
        (frames(&whole, "source"), fault(&whole))
    );
    project.write("on.json", walk.replace(r#""steps": ["#, r#""steps": [{ "step": 1 },"#));
    project.sparcwalk("test --update on.json").assert(2, &["a crash cannot run on"]);
}

#[test]
fn gdb_reads_all_of_a_core_and_changes_nothing() {
    let project = crashed(Arch::V9, &STATIC, "-- threads");
    let script = "bt\n info threads\n frame 14\n print secret\n set $g1 = 5\n continue";
    let gdb = project.debug("--crash core", script).gdb;
    for part in [" in main ", "LWP 1002", "'Z' <repeats 31 times>", "Could not write", "SIGKILL"] {
        assert!(gdb.contains(part), "{part}: {gdb}");
    }
}

#[test]
fn a_bad_core_or_another_program_is_refused_with_the_cause() {
    let project = crashed(Arch::V9, &STATIC, "");
    let core = fs::read(project.path("core")).unwrap();
    for length in [10, 100, 1200, core.len() - 1] {
        project.write("cut", &core[..length]);
        project.sparcwalk("dump --crash cut").assert(2, &["cut: the core is cut short"]);
    }
    project.write("x86", [&core[..18], &[0, 62], &core[20..]].concat());
    project.sparcwalk("dump --crash x86").assert(2, &["x86: ", "x86-64"]);
    project.sparcwalk("dump --crash program").assert(2, &["program: ", "no core"]);
    project.sparcwalk("dump core --at main").assert(2, &["--crash"]);

    stdout_of(
        binutil("strip").arg(project.path("program")).arg("-o").arg(project.path("stripped")),
    );
    assert_eq!(project.stop("stripped --crash core")["end"], "root");
    for (arch, flag) in [(Arch::V9, "-O1"), (Arch::V9, "-Wl,--build-id=md5"), (Arch::V8Plus, "-O2")]
    {
        project.build("crashes.c", arch, &[&STATIC[..], &[flag]].concat());
        let ran = project.sparcwalk("dump program --crash core");
        assert_eq!(ran.assert(2, &["core: program is not the program that crashed"]).stdout, "");
    }
}

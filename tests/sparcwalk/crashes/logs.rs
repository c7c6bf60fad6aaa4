//! Logs that QEMU prints are held to the simulator's own run of the same program.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};
use sparcwalk::isa::Arch;
use sparcwalk_oracles::{Executable, compile, output_of, qemu, qemu_board, sample};

use super::{fault, frames};
use crate::project::{Project, repository};

fn with_sample(name: &str) -> Project {
    let project = Project::new();
    project.copy(&format!("crashes/tests/samples/{name}.txt"), "log");
    project
}

fn trapped_under_qemu(project: &Project, arch: Arch, flags: &[&str]) {
    trap_under_qemu(project.build("crashes.c", arch, flags), arch);
}

fn trap_under_qemu(project: &Project, arch: Arch) {
    let mut command = qemu(arch);
    command.args(["-L", "/usr/sparc64-linux-gnu"]).arg(project.path("program")).arg("trap");
    fs::set_permissions(
        project.path("program"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let output = output_of(&mut command);
    project.write("log", [output.stdout, output.stderr].concat());
}

#[test]
fn qemus_dump_of_a_process_gives_its_top_frames_and_no_guess_beyond() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = Project::new();
        trapped_under_qemu(&project, arch, &["-O2", "-g", "-static"]);
        let (live, saved) =
            (project.stop("program --at fault -- trap"), project.stop("program --crash log"));
        for field in ["function", "pc", "source"] {
            assert_eq!(frames(&saved, field), frames(&live, field)[..2]);
        }
        assert!(saved["end"].as_str().unwrap().ends_with("-missing"));
        assert_eq!(
            (&saved["frames"][1]["size"], &saved["frames"][1]["registers"]),
            (&Value::Null, &json!([]))
        );
        assert_eq!(frames(&project.stop("--crash log"), "pc"), frames(&saved, "pc"));
        for flag in ["-O0", "-O1", "-Os"] {
            project.build("crashes.c", arch, &[flag, "-g", "-static"]);
            project
                .sparcwalk("dump program --crash log")
                .assert(2, &["not the program that crashed"]);
        }
    }
}

#[test]
fn a_position_independent_program_is_placed_by_its_calls() {
    let project = Project::new();
    trapped_under_qemu(&project, Arch::V9, &["-O2", "-g", "-pie", "-fPIE"]);
    assert_eq!(
        frames(&project.stop("program --crash log"), "function"),
        [json!("main"), Value::Null]
    );
    let gdb = project.debug("--crash log", "frame\n info symbol $pc").gdb;
    assert!(gdb.contains("\nmain + ") && gdb.contains("crashes.c:43"), "{gdb}");
}

/// The kernel whose task runs out of stack, with the files `before` linked ahead of the task's code.
fn overflowing_kernel(before: &[PathBuf]) -> Executable {
    let folder = repository().join("scenarios/known-bugs");
    let task = ["spill-overflow.s", "spill-overflow-wrong.s"].map(|it| folder.join(it));
    let sources = [&[folder.join("kernel.s")], before, &task].concat();
    let mut flags = vec!["-mcpu=leon3", "-nostdlib", "-static", "-fno-pie"];
    flags.push("-Wl,-Tdata=0x40000000,-Ttext=0x40100000,-e,with_mmu,--build-id=none");
    flags.extend(sources.iter().map(|it| it.to_str().unwrap()));
    compile(&sample("with_mmu.s"), Arch::V8, &flags)
}

fn overflowed_under_qemu() -> Project {
    let (kernel, project) = (overflowing_kernel(&[]), Project::new());
    project.write("log", output_of(qemu_board(8).arg("-kernel").arg(&kernel.path)).stderr);
    project.write("kernel", fs::read(&kernel.path).unwrap());
    project
}

#[test]
fn a_build_with_the_same_trap_handlers_and_other_functions_is_refused() {
    let project = overflowed_under_qemu();
    project.write("added.s", ".text\nadded: nop\n retl\n nop\n");
    let other = overflowing_kernel(&[project.path("added.s")]);
    project.write("other", fs::read(&other.path).unwrap());
    project.sparcwalk("dump other --crash log").assert(2, &["a frame returns to a call at"]);
}

#[test]
fn error_mode_in_a_spill_is_put_down_to_the_stack() {
    let project = overflowed_under_qemu();
    let (named, alone) = (project.stop("kernel --crash log"), project.stop("--crash log"));
    for part in [
        "error mode",
        "in overflow+",
        "`std %l0, [ %sp ]`",
        "ran out during the spill",
        "parse+0x10",
    ] {
        assert!(fault(&named).contains(part), "{}", fault(&named));
    }
    assert!(fault(&alone).contains("likely the stack ran out during a spill"), "{}", fault(&alone));
    assert_eq!(frames(&named, "function"), ["overflow", "parse"]);
    assert_eq!(frames(&alone, "sp"), ["0x3fffffe0", "0x40000040"]);
    assert!(named["crash"]["notes"][0].as_str().unwrap().contains("windows that the crash lacks"));
}

#[test]
fn raw_memory_lets_the_walk_go_on_from_where_it_asked_for_it() {
    let project = with_sample("oops-64");
    let stop = project.stop("--crash log");
    assert_eq!(frames(&stop, "function"), ["ring_pop", "ring_ioctl"]);
    assert_eq!(
        (&stop["end"], &stop["instruction"]),
        (&json!("memory-missing"), &json!("ldx [ %g1 + 0x10 ], %g1"))
    );
    assert!(stop["end_message"].as_str().unwrap().contains("from 0xfffff800012338b0 up"));

    // A save area whose `%fp` lies 192 bytes further on, and whose `%i7` is the next caller.
    let mut words = [0u64; 16];
    (words[14], words[15]) = (0xffff_f800_0123_30b1 + 192, 0x40_6174);
    project.write("ram", words.map(u64::to_be_bytes).concat());
    let stop = project.stop("--crash log --memory ram@0xfffff800012338b0");
    assert_eq!(frames(&stop, "function"), ["ring_pop", "ring_ioctl", "linux_sparc_syscall"]);
    assert_eq!(stop["frames"][1]["size"], 192);

    words[14] += 4;
    project.write("ram", words.map(u64::to_be_bytes).concat());
    project
        .sparcwalk("dump --crash log --memory ram@0xfffff800012338b0")
        .assert(1, &["sp-misaligned"]);
    project.sparcwalk("dump --crash log --memory ram").assert(2, &["FILE@ADDRESS"]);
    project.sparcwalk("dump --crash log --memory none@0").assert(2, &["none: "]);
}

#[test]
fn every_sample_is_dumped_recorded_and_viewed_and_no_register_is_made_up() {
    for entry in fs::read_dir(repository().join("crashes/tests/samples")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|it| it != "txt") {
            continue;
        }
        let project = with_sample(path.file_stem().unwrap().to_str().unwrap());
        let (stop, text) = (project.stop("--crash log"), project.read("log").to_lowercase());
        let sets = frames(&stop, "registers")
            .into_iter()
            .flat_map(|sets| sets.as_array().unwrap().clone());
        for (name, value) in sets.flat_map(|set| set["values"].as_object().unwrap().clone()) {
            let value = u64::from_str_radix(&value.as_str().unwrap()[2..], 16).unwrap();
            // A backtrace gives a link as the address that it returns to.
            let spellings =
                [value, value + 8 * u64::from(name == "%i7")].map(|it| format!("{it:08x}"));
            let is_given = spellings.iter().any(|digits| text.contains(digits));
            assert!(name == "%g0" || is_given, "{path:?}: {name} = {value:#x}");
        }
        project.sparcwalk("record --crash log -o a.json").assert(0, &[]);
        project.sparcwalk("test --check a.json").assert(0, &["1 passed"]);
        assert_eq!(project.stop("--crash a.json"), stop, "{path:?}");
        assert!(project.sparcwalk("view --crash log -o a.html").status < 2);
    }
}

#[test]
fn the_shipped_crash_scenarios_are_what_their_logs_give() {
    for name in ["spill-overflow-report", "hs-err", "oops"] {
        let project = Project::new();
        project.copy(&format!("scenarios/known-bugs/{name}.log"), "log");
        project.copy(&format!("scenarios/known-bugs/{name}.json"), "a.json");
        assert_eq!(project.stop("--crash a.json"), project.stop("--crash log"), "{name}");
    }
}

#[test]
fn a_file_of_several_crashes_or_of_none_says_so() {
    let project = with_sample("oops-64");
    let rtems = fs::read_to_string(repository().join("crashes/tests/samples/rtems-7.txt")).unwrap();
    project.write("two", project.read("log") + &rtems).write("rtems", rtems);
    project
        .sparcwalk("dump --crash two")
        .assert(2, &["two: it holds 2 crashes", "--pick", "2: line"]);
    assert_eq!(project.stop("--crash two --pick 2"), project.stop("--crash rtems"));
    project.sparcwalk("dump --crash two --pick 3").assert(2, &["past its last crash"]);
    for (contents, cause) in [
        (&b"All tests passed.\n"[..], "holds no crash"),
        (b"", "holds no crash"),
        (b"\xff\xfep\0c\0", "UTF-16"),
        (b"\x1f\x8b\x08", "compressed"),
        (br#"{ "format": 1, "program": "a.s", "steps": [] }"#, "holds no capture"),
    ] {
        project
            .write("none", contents)
            .sparcwalk("dump --crash none")
            .assert(2, &["none: ", cause]);
    }
}

#[test]
fn a_capture_is_a_crash_file_too_and_takes_names_from_a_program() {
    let project = Project::new();
    trapped_under_qemu(&project, Arch::V9, &["-O2", "-g", "-static"]);
    project.sparcwalk("record --crash log -o nameless.json").assert(0, &[]);
    assert_eq!(frames(&project.stop("program --crash nameless.json"), "function")[0], "main");
    project.sparcwalk("record program --at peek --capture -o live.json").assert(0, &[]);
    let live = project.stop("program --at peek");
    assert_eq!(project.stop("--crash live.json")["frames"], live["frames"]);
    assert_eq!(
        frames(&project.stop("program --crash live.json"), "source"),
        frames(&live, "source")
    );
}

#[test]
fn a_backtrace_with_a_misaligned_sp_is_recorded() {
    let project = Project::new();
    project.write(
        "log",
        "IU in error mode (tt = 0x2B, data store error)\ngrmon2> bt\n %pc %sp\n\
         #0 0x40001000 0x40100001 <inner+0x10>\n #1 0x40002008 0x40100100 <outer+0x8>\n",
    );
    project.sparcwalk("dump --crash log").assert(1, &["sp-misaligned"]);
    project.sparcwalk("record --crash log -o smashed.json").assert(0, &[]);
    project.sparcwalk("test smashed.json").assert(0, &["1 passed"]);
}

#[test]
fn memory_that_begins_or_ends_within_a_word_is_recorded() {
    let project = Project::new();
    let source = r#"int main(void) { volatile char a = 1, b = 2; asm("ta 0x7e"); return a + b; }"#;
    let built = compile(&project.write("a.c", source).path("a.c"), Arch::V9, &["-g", "-static"]);
    trap_under_qemu(project.write("program", fs::read(&built.path).unwrap()), Arch::V9);
    project.write("ram", "Q");
    for index in 0..2 {
        let variable = |crash| project.stop(crash)["frames"][0]["variables"][index].take();
        let home = variable("program --crash log")["home"].take();
        let crash = format!("program --crash log --memory ram@{}", home.as_str().unwrap());
        project.sparcwalk(&format!("record {crash} --values -o a.json")).assert(0, &[]);
        assert_eq!(variable("--crash a.json")["value"], b'Q'.to_string());
        assert_eq!(project.stop("--crash a.json"), project.stop(&crash));
    }
}

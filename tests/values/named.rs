//! Chosen programs, whose values stand in their source.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use sparcwalk::isa::Arch;
use sparcwalk_oracles::{Executable, binutil, compile, output_of, stdout_of};

const HOSTED: [Arch; 2] = [Arch::V9, Arch::V8Plus];
const SYSROOT: [&str; 2] = ["--sysroot", "/usr/sparc64-linux-gnu"];

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/values/programs").join(name)
}

fn built(name: &str, arch: Arch, flags: &[&str]) -> Executable {
    compile(&source(name), arch, &[&["-g", "-w"], flags].concat())
}

fn sparcwalk(executable: &Executable) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sparcwalk"));
    command.current_dir(executable.path.parent().unwrap());
    command
}

fn stop(executable: &Executable, at: &str, more: &[&str]) -> Value {
    let mut command = sparcwalk(executable);
    command.arg("dump").arg(&executable.path).args(["--format", "json", "--at", at]).args(more);
    let output = output_of(&mut command);
    let dump: Value = serde_json::from_slice(&output.stdout).expect(at);
    dump["stops"][0].clone()
}

/// `name = value`, or `name: why not`.
fn variables(frame: &Value) -> Vec<String> {
    let shown = |it: &Value| match (it["name"].as_str().unwrap(), it["value"].as_str()) {
        (name, Some(value)) => format!("{name} = {value}"),
        (name, None) => format!("{name}: {}", it["unknown"].as_str().unwrap_or("optimised away")),
    };
    frame["variables"].as_array().unwrap().iter().map(shown).collect()
}

/// Less `forward`, which has a frame only if the compiler made no tail call of it.
fn functions(stop: &Value) -> Vec<&str> {
    let frames = stop["frames"].as_array().unwrap().iter();
    frames.map(|it| it["function"].as_str().unwrap_or("??")).filter(|it| *it != "forward").collect()
}

#[test]
fn arguments_are_known_at_the_first_instruction() {
    for arch in HOSTED {
        for level in ["-O0", "-O2"] {
            let program = built("typed.c", arch, &[level, "-static"]);
            let seen = variables(&stop(&program, "add", &[])["frames"][0]);
            let expected = [
                "a = 11",
                "one = {v = 7}",
                "wide = 78187493530",
                "real = 6.25",
                "small = 2.5",
                "b = 22",
            ];
            assert_eq!(seen[..6], expected, "{arch} {level}");
            assert!(seen[6].starts_with("sum: ") && (level != "-O0" || seen[6] == "sum: not-set"));
        }
    }
}

#[test]
fn values_read_as_their_types_do() {
    let expected = [
        "point = {x = 3, y = -4}",
        "flags = {low = -3, high = 300, colour = BLUE}",
        "grid = {{1, 2, 3}, {4, 5, 6}}",
        "zeros = {9, 0 <repeats 15 times>}",
        r#"name = "tab\t\"é\"""#,
        r#"bytes = "\001\000\377""#,
        "colour = GREEN",
        "unnamed = 7",
        "truth = true",
        "quad = 1.5",
        "third = 0.3333333333333333333333333333333333",
        "vast = 1.0e4000",
        "z = 1.0 - 2.0i",
        "half = {x = 1, y = <unknown>}",
        "later: not-set",
        "sometimes: perhaps-not-set",
        "per_thread = 78",
    ];
    for arch in HOSTED {
        for version in ["-gdwarf-2", "-gdwarf-5"] {
            let program = built("typed.c", arch, &[version, "-static"]);
            let mut seen = variables(&stop(&program, "stop", &[])["frames"][1]);
            let text = seen.pop().unwrap();
            assert!(text.starts_with("text = 0x") && text.ends_with(" \"hello\""), "{text}");
            assert_eq!(seen, expected, "{arch} {version}");
        }
    }
}

#[test]
fn split_dwarf_is_read_or_said_to_be_missing() {
    for (arch, flags) in
        [(Arch::V9, ["-gdwarf-5", "-pie"]), (Arch::V8Plus, ["-gdwarf-4", "-static"])]
    {
        let options: &[&str] = if flags[1] == "-pie" { &SYSROOT } else { &[] };
        let seen = |program: &Executable| variables(&stop(program, "add", options)["frames"][0]);
        let whole = built("typed.c", arch, &[&flags[..], &["-O2"]].concat());
        let split = built("typed.c", arch, &[&flags[..], &["-O2", "-gsplit-dwarf"]].concat());
        assert_eq!(seen(&split), seen(&whole));
        for file in fs::read_dir(split.path.parent().unwrap()).unwrap() {
            let path = file.unwrap().path();
            if path.extension().is_some_and(|it| it == "dwo") {
                fs::remove_file(path).unwrap();
            }
        }
        let frame = &stop(&split, "add", options)["frames"][0];
        assert!(frame["note"].as_str().unwrap().contains("typed.dwo, which was not found"));
        assert!(frame["source"].as_str().unwrap().starts_with("typed.c:"));
    }
}

/// A program whose second thread has changed its own variable and a library's.
fn threaded(model: &str) -> Executable {
    let library = built("threads.c", Arch::V9, &["-DLIBRARY", "-shared", "-fPIC", model]);
    let mut program = built("threads.c", Arch::V9, &["-c"]);
    let (object, copy) = (program.path.clone(), program.beside("libown.so"));
    fs::copy(&library.path, &copy).unwrap();
    program.path = program.beside("threads");
    stdout_of(binutil("gcc").args([&object, &copy]).arg("-o").arg(&program.path));
    program
}

#[test]
fn each_thread_has_its_own_variables_in_dumps_and_in_gdb() {
    use std::{
        io::{BufRead, BufReader},
        process::Stdio,
    };
    for model in ["-ftls-model=global-dynamic", "-ftls-model=initial-exec"] {
        let program = threaded(model);
        let options =
            [&SYSROOT[..], &["--allow", program.path.parent().unwrap().to_str().unwrap()]].concat();
        let seen = stop(&program, "stop", &options);
        assert_eq!(variables(&seen["frames"][1]), ["in_library = 42"]);
        assert_eq!(variables(&seen["frames"][2])[1], "in_program = 12");
        let first = seen["other_threads"][0]["frames"].as_array().unwrap();
        let counting = first.iter().find(|it| it["function"] == "count").unwrap();
        assert_eq!(variables(counting)[1], "in_program = 11");

        let mut server = sparcwalk(&program);
        server.arg("debug").arg(&program.path).args(["--port", "0"]).args(options);
        let mut server = server.stderr(Stdio::piped()).spawn().unwrap();
        let (mut said, mut line) = (BufReader::new(server.stderr.take().unwrap()), String::new());
        said.read_line(&mut line).unwrap();
        let connect = line.trim().strip_prefix("Waiting for GDB: ").expect(&line);
        let mut gdb = Command::new("gdb-multiarch");
        gdb.args(["-nx", "-batch"]).arg(&program.path);
        for command in [
            "set breakpoint pending on",
            connect,
            "break stop",
            "continue",
            "backtrace full 3",
            "kill",
        ] {
            gdb.args(["-ex", command]);
        }
        let shown = String::from_utf8(output_of(&mut gdb).stdout).unwrap();
        server.wait().unwrap();
        assert!(shown.contains("in_library = 42") && shown.contains("in_program = 12"), "{shown}");
    }
}

#[test]
fn callers_are_shown_after_a_call_through_a_bad_pointer() {
    for arch in HOSTED {
        let program = built("wild.c", arch, &["-O2", "-static"]);
        for target in ["null", "unmapped", "data", "tail"] {
            let seen = stop(&program, "fault", &["--", target]);
            assert_eq!(functions(&seen)[1..3], ["fire", "main"], "{arch} {target}");
            assert_eq!(seen["end"], "root");
            let handled = stop(&program, "handler", &["--", target, "handled"]);
            assert_eq!(functions(&handled)[3..5], ["fire", "main"], "{arch} {target}");
        }
        // The call itself faults.
        assert_eq!(
            functions(&stop(&program, "fault", &["--", "misaligned"]))[..2],
            ["fire", "main"]
        );
        // `%o7` is left from a call that has returned, so it says nothing.
        let jumped = stop(&program, "fault", &["--", "jump"]);
        assert_eq!((functions(&jumped), &jumped["end"]), (vec!["??"], &"pc-outside-code".into()));
    }
}

#[test]
fn a_snapshot_that_holds_bytes_passes_until_they_change() {
    let program = built("typed.c", Arch::V9, &["-static"]);
    let run = |arguments: &[&str]| output_of(sparcwalk(&program).args(arguments)).status.code();
    let name = program.path.to_str().unwrap();
    assert_eq!(
        run(&["record", name, "--at", "stop", "--values", "-o", "scenarios/a.json"]),
        Some(0)
    );
    let path = program.beside("snapshots/a.snap");
    let recorded = fs::read_to_string(&path).unwrap();
    for (now, stored, status) in [
        ("{x = 3, y = -4}", "{00000003 fffffffc}", 0),
        ("{x = 3, y = -4}", "{00000003 fffffffd}", 1),
        ("{x = 3, y = -4}", "{x = 3, y = -5}", 1),
        ("value: GREEN", "value: 1", 0),
        ("value: 1.5", "value: {3fff8000 00000000 00000000 00000000}", 0),
    ] {
        assert!(recorded.contains(now), "{recorded}");
        fs::write(&path, recorded.replace(now, stored)).unwrap();
        assert_eq!(run(&["test"]), Some(status), "{stored}");
    }
}

#[test]
fn a_line_of_an_inlined_function_is_not_one_before_a_declaration() {
    for arch in HOSTED {
        let program = built("stray_line.c", arch, &["-O2", "-static", "-fno-pie"]);
        let seen = variables(&stop(&program, "report", &[])["frames"][1]);
        let is_known =
            |it: &String| it.starts_with("survey = {first = 11, second = 22, found = 0x");
        assert!(seen.iter().any(is_known), "{arch}: {seen:?}");
    }
}

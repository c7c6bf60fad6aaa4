//! What source may include, and the limits on what it may make.

use super::{in_main, run};
use crate::project::{Project, Ran};

const WAYS: [(&str, &str); 2] = [("a.s", ".include \"NAME\""), ("a.m", "include(NAME)")];

#[test]
fn only_granted_folders_can_be_included_from() {
    let project = Project::new();
    project.write("outside/secret.s", "mov 3, %o0\n").write("home/src/near.s", "mov 4, %o0\n");
    project.write("home/top.s", "mov 5, %o0\n").write("home/src/bad.s", "\nmvo\n");
    let absolute = project.path("outside/secret.s").display().to_string();
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut escapes = vec!["../../outside/secret.s", &absolute];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, project.path("home/src/link.s")).unwrap();
        escapes.push("link.s");
    }
    for (file, directive) in WAYS {
        let run = |name: &str, options: &[&str]| {
            let path = format!("src/{file}");
            project.write(&format!("home/{path}"), in_main(&directive.replace("NAME", name)));
            Ran::of(project.command(["run", &path]).args(options).current_dir(project.path("home")))
        };
        run("near.s", &[]).assert(4, &[]);
        run("top.s", &[]).assert(5, &[]);
        run("bad.s", &[]).assert(125, &["bad.s:2:"]);
        run("absent.s", &[]).assert(125, &["no such file", ":2:"]);
        run("../src", &[]).assert(125, &["not a file"]);
        for name in &escapes {
            run(name, &[]).assert(125, &["outside the working directory", "--allow"]);
            run(name, &["--allow", "../outside"]).assert(3, &[]);
        }
    }
}

#[test]
fn a_neighbouring_macro_file_wins() {
    let project = Project::new();
    project.write("macro_defs.m", "define(struct_s, 7)");
    project.write("a.m", in_main("include(macro_defs.m)\nmov struct_s, %o0"));
    project.sparcwalk("run a.m").assert(7, &[]);
}

#[test]
fn runaway_source_is_refused() {
    let cases = [
        ("a.s", ".include \"a.s\"", "100 deep"),
        ("a.m", "include(a.m)", "16 MiB of text for this call"),
        ("a.m", "define(x, x)x", "16 MiB"),
        ("a.m", "define(`x', `x($1$1)')x(a)", "16 MiB"),
        ("a.m", "define(`x', `incr(x)')x", "200 deep"),
        ("a.m", "define(x, 1", "has no `)`"),
    ];
    for (name, source, limit) in cases {
        run(name, source).assert(125, &[limit, ":1:"]);
    }
}

#[test]
fn m4_takes_as_many_calls_as_its_source_has() {
    let calls = "nothing ".repeat(210_000);
    run("a.m", &in_main(&format!("define(nothing){calls}mov 3, %o0"))).assert(3, &[]);
}

#[test]
fn a_macro_file_that_cannot_be_read_is_not_replaced() {
    let project = Project::new();
    project.write("macro_defs.m", b"\xff\xfed\0").write("a.m", in_main("include(macro_defs.m)"));
    project.sparcwalk("run a.m").assert(125, &["UTF-16"]);
}

fn run_c(project: &Project, head: &str, options: &[&str]) -> Ran {
    project.write("home/a.c", format!("{head}\nint main() {{ return N; }}\n"));
    let mut command = project.command(["run", "a.c"]);
    command.env("PATH", std::env::var_os("PATH").unwrap());
    Ran::of(command.args(options).current_dir(project.path("home")))
}

#[cfg(unix)]
#[test]
fn c_learns_nothing_from_a_file_outside() {
    use std::{
        ffi::OsStr,
        os::unix::{ffi::OsStrExt, fs::symlink},
    };
    let project = Project::new();
    project.write("outside/n.h", "#define N 3\n").write("outside/key.h", "#error hunter2\n");
    project.write("home/via.h", "#include \"../outside/key.h\"\n").write("home/\u{fffd}", "");
    project.write("home/odd.h", b"#include \"\xff\"\n");
    let key = project.path("outside/key.h");
    symlink(&key, project.path("home/link.h")).unwrap();
    symlink(&key, project.path("home").join(OsStr::from_bytes(b"\xff"))).unwrap();
    for head in [
        "#include \"../outside/n.h\"",
        "#include \"via.h\"",
        "#include \"link.h\"",
        "#include \"odd.h\"",
        &format!("#define KEY <{}>\n%:import KEY\n#include \"absent.h\"", key.display()),
        "#define N 0\nasm(\".include \\\"../outside/key.h\\\"\");",
    ] {
        let ran = run_c(&project, head, &[]);
        assert!(!ran.assert(125, &["cannot be included"]).stderr.contains("hunter2"), "{head}");
    }
    run_c(&project, "#include \"../outside/n.h\"", &["--allow", "../outside"]).assert(3, &[]);
    run_c(&project, "# /**/ em\\\nbed \"link.h\"", &[]).assert(125, &["`#embed` is not"]);
    run_c(&project, "#define N 0\nasm(\".incbin \\\"link.h\\\"\");", &[])
        .assert(125, &["`.incbin` is not"]);
}

#[test]
fn the_compiler_has_limits() {
    let project = Project::new();
    let long = format!("_Pragma(\"message \\\"{}\\\"\")", "x".repeat(20_000));
    let flood = format!("#define N 0\n#define A {long}\n{}", "A ".repeat(100));
    run_c(&project, &flood, &[]).assert(125, &["a.c", "more than 1 MiB of messages"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_not_waited_for() {
    let project = Project::new();
    project.write("home/a.s", in_main(".include \"pipe\""));
    assert!(
        std::process::Command::new("mkfifo")
            .arg(project.path("home/pipe"))
            .status()
            .unwrap()
            .success()
    );
    project.sparcwalk("run home/a.s").assert(125, &["not a file"]);
    run_c(&project, "#include \"pipe\"", &[]).assert(125, &["not a file"]);
}

#[test]
fn a_header_beside_a_c_file_comes_first() {
    let project = Project::new();
    project.write("n.h", "#define N 1").write("src/n.h", "#define N 2").write("m.h", "#define M 4");
    project.write("src/a.c", "#include \"n.h\"\n#include \"m.h\"\nint main() { return N + M; }");
    project.fed("run src/a.c", "").assert(6, &[]);
}

#[cfg(unix)]
#[test]
fn a_submission_reaches_only_its_own_files_and_the_shared_ones() {
    let project = Project::new();
    let scenario = r#"{ "format": 1, "program": "model.s", "steps": [{ "finish": {} }, { "expect": { "status": 3 } }] }"#;
    let solution = in_main(".include \"shared.s\"\nmov N, %o0");
    project.write("task.json", scenario).write("shared.s", "N = 3").write("model.s", &solution);
    project.write("in/honest/a.s", ".include \"part.inc\"").write("in/honest/part.inc", &solution);
    project
        .write("in/model.m", "include(../model.s)")
        .write("in/neighbour.s", ".include \"honest/part.inc\"");
    project.write("in/peek.c", "#include \"../task.json\"").write("in/linked/notes", "");
    for (link, target) in
        [("in/link.s", "model.s"), ("in/linked/a.s", "model.s"), ("in/twin", "in/honest")]
    {
        std::os::unix::fs::symlink(project.path(target), project.path(link)).unwrap();
    }
    let ran = project.fed("grade task.json in", "");
    let report = &ran.assert(1, &["pass honest", "1 of 7 pass"]).stdout;
    assert_eq!(report.matches("cannot be included").count(), 3, "{report}");
    assert_eq!(report.matches("leads out of the submission").count(), 3, "{report}");
}

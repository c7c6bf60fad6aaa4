//! C and compilers' output on the built-in library, against glibc under QEMU.

use std::{fs::File, process::Command};

use rayon::prelude::*;
use sparcwalk::isa::Arch;
use sparcwalk_oracles::{binutil, compile, qemu, sample, stdout_of};

use super::in_main;
use crate::project::{Project, Ran};

const INPUT: &str = "17 2.5\nthe rest of\nthe input";

fn with_glibc(name: &str, arch: Arch) -> Ran {
    let (program, project) =
        (compile(&sample(name), arch, &["-static", "-w", "-lm"]), Project::new());
    let input = File::open(project.write("input", INPUT).path("input")).unwrap();
    Ran::of(qemu(arch).arg(&program.path).arg("arg").stdin(input))
}

#[track_caller]
fn assert_same(ours: &Ran, theirs: &Ran, what: &str) {
    let pairs = ours.stdout.lines().zip(theirs.stdout.lines());
    let differing: Vec<_> = pairs.filter(|(a, b)| a != b).take(10).collect();
    assert!(ours == theirs, "{what}: {differing:#?}\n{}", ours.stderr);
}

#[test]
fn printf_and_scanf_agree_on_a_spread_of_formats() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = Project::new();
        project.copy("tests/programs/formats.c", "a.c");
        let theirs = with_glibc("formats.c", arch);
        assert!(theirs.stdout.lines().count() >= 4500);
        assert_same(&project.fed(&format!("run a.c --arch {arch}"), ""), &theirs, "formats");
    }
}

#[test]
fn what_gcc_and_clang_emit_runs_with_no_option() {
    let builds = ["-O0", "-O2 -g", "-O1 -fno-pie", "-O2 -fPIC", "-Os -fpic"];
    for (arch, width, target) in [(Arch::V8Plus, "-m32", "sparc"), (Arch::V9, "-m64", "sparcv9")] {
        let theirs = with_glibc("library.c", arch);
        builds.par_iter().for_each(|flags| {
            let (mut gcc, mut clang) = (binutil("gcc"), Command::new("clang-14"));
            gcc.arg(width);
            clang.arg(format!("--target={target}-linux-gnu"));
            clang.args(["-isystem", "/usr/sparc64-linux-gnu/include"]);
            for mut compiler in [gcc, clang] {
                compiler.args(flags.split(' ')).args(["-S", "-o", "-"]).arg(sample("library.c"));
                let project = Project::new();
                project.write("a.s", stdout_of(&mut compiler));
                assert_same(
                    &project.fed("run a.s -- arg", INPUT),
                    &theirs,
                    &format!("{compiler:?}"),
                );
                project.fed("check a.s -- arg", INPUT).assert(0, &[]);
            }
        });
    }
}

#[test]
fn hardened_output_runs_too() {
    let flags = ["-S", "-o", "-", "-O2", "-D_FORTIFY_SOURCE=2", "-fstack-protector-all"];
    let project = Project::new();
    project.write("a.s", stdout_of(binutil("gcc").args(flags).arg(sample("library.c"))));
    assert_same(&project.fed("run a.s -- arg", INPUT), &with_glibc("library.c", Arch::V9), "GCC");
}

#[test]
fn compiled_code_keeps_the_precedence_of_gnu_as() {
    let source = in_main("mov 92 + 4 & 64, %o0") + ".ident \"GCC: 12\"";
    Project::new().write("a.s", source).sparcwalk("run a.s").assert(92, &[]);
}

#[test]
fn c_links_with_assembly_and_keeps_its_lines() {
    let project = Project::new();
    project.copy("tests/programs/library.c", "a.c");
    assert_same(&project.fed("run a.c -- arg", INPUT), &with_glibc("library.c", Arch::V8Plus), "C");
    project.write("src/twice.h", "int twice(int);\n");
    project.write("src/main.c", "#include \"twice.h\"\nint main() {\n  return twice(21);\n}\n");
    project.write("twice.m", "define(n_r, o0)\n.global twice\ntwice: retl\nadd %n_r, %n_r, %n_r\n");
    project.fed("run src/main.c twice.m", "").assert(42, &[]);
    project.fed("dump src/main.c twice.m --at twice", "").assert(0, &["twice.m:3", "main.c:3"]);
    project.fed("run src/main.c", "").assert(125, &["`twice` is not defined", "main.c:3"]);
    project.write("bad.c", "\nint main( {").fed("run bad.c", "").assert(125, &["bad.c:2:"]);
    let mut bare = project.command(["run", "src/main.c"]);
    Ran::of(bare.env("PATH", project.path("src"))).assert(125, &["gcc-multilib-sparc64-linux-gnu"]);
}

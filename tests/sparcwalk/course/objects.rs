//! Object files and archives, against GNU ld and QEMU.

use std::fs::{self, File};

use sparcwalk::{Program, isa::Arch};
use sparcwalk_oracles::{binutil, qemu, stdout_of};

use super::in_main;
use crate::project::{Project, Ran};

fn tool(project: &Project, line: &str) {
    let mut words = line.split_whitespace();
    stdout_of(binutil(words.next().unwrap()).args(words).current_dir(project.path("")));
}

#[test]
fn compiled_objects_run_as_they_do_with_glibc() {
    const INPUT: &str = "17 2.5\nthe rest of\nthe input";
    let models = ["-O2 -mcmodel=medany", "-O1 -mcmodel=medmid", "-O2 -mcmodel=medlow"];
    for (arch, width, more) in [(Arch::V8Plus, "-m32", &[][..]), (Arch::V9, "-m64", &models)] {
        let project = Project::new();
        project.copy("tests/programs/library.c", "a.c").write("input", INPUT);
        tool(&project, &format!("gcc {width} -w -static a.c -lm -o linked"));
        let input = File::open(project.path("input")).unwrap();
        let expected = Ran::of(qemu(arch).arg(project.path("linked")).arg("arg").stdin(input));
        let builds = ["-O0 -g", "-O2 -fpic -ffunction-sections", "-Os -fno-pie -fcommon"];
        let models = more.iter().map(|flags| format!("{flags} -fno-pie"));
        for flags in models.chain(builds.map(String::from)) {
            tool(&project, &format!("gcc {width} {flags} -w -c a.c"));
            assert_eq!(project.fed("run a.o -- arg", INPUT), expected, "{width} {flags}");
        }
    }
}

#[test]
fn relocations_give_the_bytes_that_gnu_ld_gives() {
    let uses = "_start: call far; ba far; ba,pt %xcc, far; brz %o0, far; brz %o0, near
        sethi %hi(far), %o0; or %o0, %lo(far), %o0; ldx [%o0 + %lo(far) + 8], %o0
        sethi %hh(wide), %o0; or %o0, %hm(wide), %o0; sethi %lm(wide), %o0
        sethi %h44(far), %o0; or %o0, %m44(far), %o0; or %o0, %l44(far), %o0
        sethi %hix(minus), %o0; xor %o0, %lox(minus), %o0; sethi %pc22(far), %o0
        or %o0, %pc10(far), %o0; mov minus, %o0; sethi small, %o0; sll %o0, small, %o0
        sllx %o0, small, %o0; movrz %o0, minus, %o0; move %icc, minus, %o0; ta small
        .byte small, 0; .half minus; .word far, far - .; .uaxword wide; .global _start";
    let names = "near: .skip 0x12344; far: nop; small = 21; minus = -77; wide = 0x123456789abcdef0
        .global near, far, small, minus, wide";
    let project = Project::new();
    project.write("a.s", format!("{uses}\n")).write("b.s", format!("{names}\n"));
    tool(&project, "as -64 a.s -o a.o");
    tool(&project, "as -64 b.s -o b.o");
    tool(&project, "ld a.o b.o -Ttext 0x100000 -o linked");
    tool(&project, "objcopy -O binary -j .text linked");
    let program = Program::load(&["a.o", "b.o"].map(|name| project.path(name)), None).unwrap();
    let (ours, theirs) =
        (&program.image.segments[0].bytes, fs::read(project.path("linked")).unwrap());
    assert_eq!(ours[..128], theirs[..128]);
}

#[test]
fn an_archive_gives_only_the_members_that_are_needed() {
    for (width, option) in [("-m32", ""), ("-m64", "--arch v9")] {
        let project = Project::new();
        project.write("main.c", "int twice(int), bonus; int main() { return twice(20) + bonus; }");
        project.write("bonus.c", "int bonus = 2;");
        project.write("sum.c", "int sum(int a, int b) { return a + b; }");
        project.write("twice.c", "int sum(int, int); int twice(int a) { return sum(a, a); }");
        project.write("unused.c", "int absent(void); int main() { return absent(); }");
        tool(&project, &format!("gcc {width} -fcommon -c main.c bonus.c sum.c twice.c unused.c"));
        tool(&project, "ar rc lib.a unused.o sum.o twice.o bonus.o");
        tool(&project, "ar rc whole.a main.o sum.o twice.o bonus.o");
        for files in ["main.c lib.a", "lib.a main.o", "main.o twice.c lib.a", "whole.a"] {
            project.fed(&format!("run {files}"), "").assert(42, &[]);
        }
        project.fed(&format!("run main.c twice.o sum.o {option}"), "").assert(40, &[]);
        project.fed("dump main.c lib.a --at sum", "").assert(0, &["twice", "main.c:1"]);
        project.fed("sweep main.c lib.a", "").assert(0, &[]);
        project.sparcwalk("run lib.a").assert(125, &["lib.a(unused.o): `absent` is not defined"]);
        project.sparcwalk("run main.o unused.o").assert(125, &["two files", "main.o: first"]);
    }
}

#[test]
fn an_object_that_cannot_be_linked_is_named_with_the_cause() {
    let project = Project::new();
    project.write("a.s", in_main("call f; nop")).write("f.s", ".global f\nf: retl; mov f, %o0\n");
    project.write("t.c", "__thread int x; int f() { return x; }");
    tool(&project, "as -32 f.s -o narrow.o");
    tool(&project, "as -64 f.s -o wide.o");
    tool(&project, "gcc -m32 -c t.c");
    tool(&project, "ar rc lib.a narrow.o");
    project.sparcwalk("run a.s narrow.o").assert(125, &["narrow.o: `f` does not fit", "%lo"]);
    project.sparcwalk("run a.s narrow.o wide.o").assert(125, &["narrow.o: it is built for v8"]);
    project.sparcwalk("run a.s t.o").assert(125, &["t.o: thread-local"]);
    // No damaged byte makes it panic.
    for name in ["narrow.o", "lib.a"] {
        let bytes = fs::read(project.path(name)).unwrap();
        project
            .write("cut", &bytes[..bytes.len() / 2])
            .sparcwalk("run a.s cut")
            .assert(125, &["cut"]);
        for (index, byte) in (0..bytes.len()).flat_map(|index| [(index, 1), (index, 0xff)]) {
            let mut damaged = bytes.clone();
            damaged[index] = byte;
            project.write("damaged", damaged);
            Program::load(&["a.s", "damaged"].map(|name| project.path(name)), None).ok();
        }
    }
}

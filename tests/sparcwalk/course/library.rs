//! The rest of the C library, and what runs around `main`, against glibc under QEMU.

use sparcwalk::isa::Arch;
use sparcwalk_oracles::{compile, qemu, sample};

use super::{in_main, run};
use crate::project::{Project, Ran};

fn agrees_with_glibc(name: &str, lines: usize, arguments: &str) {
    for (ours, theirs) in [(Arch::V8, Arch::V8Plus), (Arch::V9, Arch::V9)] {
        let (program, project) =
            (compile(&sample(name), theirs, &["-static", "-lm"]), Project::new());
        let mut command = qemu(theirs);
        command.arg(&program.path).arg("arg").env("TZ", "UTC").current_dir(project.path(""));
        let expected = Ran::of(&mut command);
        assert!(expected.stdout.lines().count() >= lines, "{expected:?}");
        project.copy(&format!("tests/programs/{name}"), "a.c");
        let ran = project.fed(&format!("run a.c --arch {ours} {arguments} -- arg"), "");
        let differing = ran.stdout.lines().zip(expected.stdout.lines()).find(|(a, b)| a != b);
        assert!(ran == expected, "{ours}: {differing:#?}\n{}\n{}", ran.stderr, expected.stderr);
    }
}

#[test]
fn more_routines_agree() {
    agrees_with_glibc("more_library.c", 300, "--allow . --windows 4");
}

#[test]
fn options_are_parsed_alike() {
    agrees_with_glibc("options.c", 72, "");
}

#[test]
fn constructors_and_destructors_run_in_the_same_order() {
    agrees_with_glibc("constructors.c", 16, "");
}

#[test]
fn the_stack_is_sound_in_the_routines_that_have_frames() {
    let project = Project::new();
    project.copy("tests/programs/constructors.c", "a.c");
    project.write(
        "b.c",
        "#include <setjmp.h>\n#include <signal.h>\n#include <stdlib.h>
        jmp_buf back; int items[] = { 3, 1, 2 };
        void handler(int number) {}
        int order(const void *a, const void *b) { return *(int *) a - *(int *) b; }
        int main() {
            signal(SIGINT, handler), raise(SIGINT), qsort(items, 3, 4, order);
            if (!setjmp(back)) longjmp(back, 1);
            return 0;
        }",
    );
    for line in ["check a.c", "sweep a.c", "check b.c", "sweep b.c", "sweep b.c --arch v9"] {
        project.fed(line, "").assert(0, &[]);
    }
}

#[test]
fn qsort_takes_few_steps_on_items_in_reverse() {
    let source = "#include <stdlib.h>\nint a[4096];
        int order(const void *p, const void *q) { return *(int *) p - *(int *) q; }
        int main() {
            for (int i = 0; i < 4096; i++) a[i] = 4096 - i;
            qsort(a, 4096, sizeof *a, order);
            for (int i = 0; i < 4096; i++) if (a[i] != i + 1) return 1;
            return 0;
        }";
    // 60 steps for each of n log n comparisons.
    Project::new().write("a.c", source).fed("run a.c --max-steps 2949120", "").assert(0, &[]);
}

#[test]
fn hand_written_init_sections_run_across_files() {
    let part =
        |letter| format!(".section \".init\"\n.align 4\ncall putchar\nmov '{letter}', %o0\n");
    let project = Project::new();
    project
        .write("a.s", in_main("call putchar; mov 'm', %o0") + &part('a'))
        .write("b.s", part('b'));
    assert_eq!(project.sparcwalk("run a.s b.s").assert(109, &[]).stdout, "abm");
}

#[test]
fn the_course_routines_read_as_scanf_does() {
    let body = "call readInt; nop; call readChar; nop; call writeInt; nop
        call readFloat; nop; st %f0, [%fp - 4]; call writeFloat; ld [%fp - 4], %o0; clr %o0";
    let ran = Project::new().write("a.s", in_main(body)).fed("run a.s", "5\n-2.5");
    assert_eq!(ran.assert(0, &[]).stdout, "10-2.500000");
}

#[test]
fn a_conversion_that_is_lacking_ends_the_run() {
    for (format, cause) in [("%2$d", "numbered"), ("%ls", "wide"), ("%.2Lf", "long double")] {
        let source = in_main("set 1f, %o0; call printf; nop") + &format!("1: .asciz \"{format}\"");
        run("a.s", &source).assert(125, &[cause, "a.s:2"]);
    }
}

#[test]
fn time_passes_in_sleep_and_there_is_no_shell() {
    run("a.s", &in_main("call sleep; mov 7, %o0; call time; clr %o0")).assert(7, &[]);
    run("a.s", &in_main("set main, %o0; call system; nop; srl %o0, 8, %o0"))
        .assert(127, &["shell"]);
}

#[test]
fn the_stdio_macros_of_solaris_and_sunos_work() {
    // getc and putc as they expand, until the macro feof holds.
    for (main, size, flag) in [("main", 16, 12), ("_main", 20, 17)] {
        let start = if size == 20 { "call ___main; nop" } else { "" };
        let source = format!(
            "{main}: save %sp, -96, %sp; {start}
             set __iob, %l0
          1: ld [%l0], %l1; deccc %l1; bpos 3f; st %l1, [%l0]
             call __filbuf; mov %l0, %o0
             ldub [%l0 + {flag}], %l1; btst 0x10, %l1; bne 2f; nop
             ld [%l0 + {size}], %l1; deccc %l1; bpos 3f; st %l1, [%l0 + {size}]
             call __flsbuf; add %l0, {size}, %o1
             ba,a 1b
          2: ldub [%l0 + {size} + {flag} + 1], %i0; ret; restore
          3: unimp"
        );
        let ran = Project::new().write("a.s", source).fed("run a.s", "copied");
        assert_eq!(ran.assert(1, &[]).stdout, "copied");
    }
    run("a.s", &in_main("set __ctype + 1, %o0; ldub [%o0 + 'a'], %o0")).assert(0x82, &[]);
}

#[test]
fn c_may_lean_on_the_headers_of_solaris() {
    let source = "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/mkdev.h>
        FILE *where = stderr;
        int main() { uint_t n = optind; fprintf(where, \"%u\", n); return minor(makedev(1, 2)); }";
    let project = Project::new();
    project.write("a.c", source).write("bad.c", format!("{source}\nint x = y;"));
    for line in ["run a.c", "run a.c --arch v9"] {
        assert_eq!(project.fed(line, "").assert(2, &[]).stderr, "1");
    }
    assert!(!project.fed("run bad.c", "").assert(125, &["bad.c:6"]).stderr.contains("optind"));
}

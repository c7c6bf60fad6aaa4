//! Assembly that goes through the C preprocessor.

use sparcwalk::isa::Arch;
use sparcwalk_oracles::{compile, qemu};

use super::{in_main, run};
use crate::project::{Project, Ran};

const SOURCE: &str = "#include \"sizes.h\"
#define ADD(n) add %o0, n, \\
    %o0
        .global main
main:   mov     FIRST, %o0 ! it's the first
#ifdef NOT_DEFINED_ANYWHERE
        ADD(2)
#elif FIRST > 0
        ADD(4)
#endif
# a comment
        retl
         nop
";

#[test]
fn it_gives_what_gcc_gives_at_the_lines_as_written() {
    let project = Project::new();
    project.write("src/a.S", SOURCE).write("src/sizes.h", "#define FIRST 1\n");
    let built = compile(&project.path("src/a.S"), Arch::V8Plus, &["-static"]);
    let expected = Ran::of(qemu(Arch::V8Plus).arg(&built.path));
    assert_eq!(project.fed("run src/a.S", ""), expected);
    project.fed("dump src/a.S --at a.S:9", "").assert(0, &["main+0x4"]);
    project.write("src/b.S", format!("\u{feff}{}", SOURCE.replace('\n', "\r\n")));
    assert_eq!(project.fed("run src/b.S", ""), expected);
    project.write("src/a.s", SOURCE);
    project.fed("run src/a.s", "").assert(expected.status, &["warning", "a.s:6", "`.S`"]);
    project.write("src/sizes.h", "#define FIRST 5000\n\nmvo\n");
    project.fed("run src/a.S", "").assert(125, &["sizes.h:3:", "a.S:5:", "5000 is out of range"]);
    project.write("src/sizes.h", "\n#error no sizes\n");
    project.fed("run src/a.S", "").assert(125, &["sizes.h:2", "no sizes"]);
}

#[test]
fn it_reaches_no_file_outside() {
    let (project, outside) = (Project::new(), Project::new());
    let secret = outside.write("secret.h", "hunter2\n").path("secret.h").display().to_string();
    project.write("a.S", in_main(&format!("#include \"{secret}\"")));
    assert!(!project.fed("run a.S", "").assert(125, &["--allow"]).stderr.contains("hunter2"));
    project.write("a.S", in_main(&format!("#define N\n#line 1 \"{secret}\"\nmvo")));
    assert!(!project.fed("run a.S", "").assert(125, &["mvo"]).stderr.contains("hunter2"));
}

#[test]
fn only_directives_need_the_cross_compiler() {
    run("a.S", &in_main("mov 3, %o0")).assert(3, &[]);
    run("a.s", &in_main("# if defined(x)\nnop\n# endif")).assert(125, &["preprocessor"]);
    run("a.s", &in_main("# if it is odd\nmov 3, %o0\n# endif")).assert(3, &[]);
    run("a.s", &in_main("#if 0\nmov 3, %o0\n#endif"))
        .assert(125, &["preprocessor", "gcc-multilib"]);
}

#[test]
fn the_linkage_macros_of_solaris_are_there() {
    let source = "#include <sys/asm_linkage.h>
        ENTRY(main)
        save %sp, -SA(MINFRAME), %sp; sub %fp, %sp, %o0; mov 1, %g1; ta ST_SYSCALL
        SET_SIZE(main)";
    Project::new().write("a.S", source).fed("run a.S", "").assert(96, &[]);
}

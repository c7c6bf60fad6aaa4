//! QEMU's register dumps of a kernel that has not crashed, wherever it stands.

use std::{collections::BTreeMap, fs};

use sparcwalk::isa::Arch;
use sparcwalk_oracles::{compile, output_of, qemu_board};

use crate::project::{Project, repository};

/// It traps with an address in `%o7` that is no link. The handler enables traps and makes calls.
const TASK: &str = "
        .global main, on_trap
main:   save    %sp, -96, %sp
        call    inner
         nop
        set     1f, %o7
        ta      3
1:      nop
        ret
         restore
inner:  save    %sp, -96, %sp
        call    tail
         nop
        ret
         restore
        .type   tail, #function
tail:   mov     %o7, %g1
        call    leaf
         mov    %g1, %o7
        .type   leaf, #function
leaf:   retl
         nop
on_trap:
        ba,a    sound_flush
";
const UNTESTED: &str = "Nothing in the crash confirms";

fn build(project: &Project, name: &str, task: &str) {
    let kernel = repository().join("scenarios/known-bugs/kernel.s");
    let flags = ["-mcpu=leon3", "-nostdlib", "-static", "-fno-pie", kernel.to_str().unwrap()];
    let flags = [&flags[..], &["-Wl,-Ttext=0x40000000,--build-id=none"]].concat();
    let built = compile(&project.write("task.s", task).path("task.s"), Arch::V8, &flags);
    project.write(name, fs::read(&built.path).unwrap());
}

#[test]
fn the_right_build_is_never_refused_and_another_is_where_a_link_shows_it() {
    let project = Project::new();
    build(&project, "right", TASK);
    // It lacks the calls that lead to the leaf.
    build(&project, "other", &TASK.replace("call    inner", "nop").replace("call    tail", "nop"));
    let mut qemu = qemu_board(8);
    qemu.args(["-singlestep", "-d", "cpu,nochain", "-kernel"]).arg(project.path("right"));
    let log = String::from_utf8(output_of(&mut qemu).stderr).unwrap();
    // The first dump at each pc. The lowest is that of the reset, in the boot ROM.
    let dumps = BTreeMap::from_iter(log.rsplit_terminator("\n\n").map(|it| (&it[..12], it)));
    assert!(dumps.len() > 80, "{log}");
    let mut in_leaf = 0;
    for (index, dump) in dumps.values().enumerate() {
        let ran = project.write("log", *dump).sparcwalk("dump right --crash log");
        assert!(ran.status < 2, "{dump}\n{ran:?}");
        assert!(index > 0 || ran.stdout.contains(UNTESTED), "{ran:?}");
        if ran.stdout.contains("#0 leaf") {
            assert!(!ran.stdout.contains(UNTESTED), "{ran:?}");
            project.sparcwalk("dump other --crash log").assert(2, &["where it has none"]);
            in_leaf += 1;
        }
    }
    assert_eq!(in_leaf, 2);
}

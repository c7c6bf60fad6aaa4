//! A sweep's report by cause, pc conventions, and what `cfi` makes of unusual tables.

use serde_json::{Value, json};
use sparcwalk::isa::Arch;
use sparcwalk_oracles::{assemble, sample};

use crate::{
    project::{Project, Ran, each},
    sweep_command::{counts, with_c},
};

const TABLES: [&str; 4] = ["-O2", "-g", "-static", "-fasynchronous-unwind-tables"];

/// GCC ends `first` and `second` with a `return`, and gives its delay slot no row.
const RETURNS: &str = "__attribute__((noipa)) int leaf(int x) { return x + 1; }
__attribute__((noipa)) int first(int x) { return leaf(x) + 2; }
__attribute__((noipa)) int second(int x) { return first(x) + first(x); }
int main(int count, char **words) { return second(count) - 10; }
";

fn report(project: &Project, options: &str) -> Value {
    project.sparcwalk(&format!("sweep program --format json {options}")).json()
}

fn with_unwinder(source: &str, arch: Arch) -> Project {
    let unwinder = sample("unwinder.c");
    with_c(source, arch, &[&TABLES[..], &[unwinder.to_str().unwrap()]].concat())
}

#[test]
fn one_cause_in_two_functions_is_one_group_with_all_that_a_report_needs() {
    let project = with_c(RETURNS, Arch::V9, &TABLES);
    let options = "--walker cfi --within first --within=second --jobs 2 -- x";
    let found = report(&project, options);
    assert_eq!(each(&found["failures"], "function"), ["first", "second"]);
    let [cause] = &found["causes"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!((&cause["points"], &cause["situation"]), (&json!(3), &json!("return-slot")));
    assert_eq!(each(&cause["functions"], "points"), [2, 1]);

    let shown = [
        "wrong: missing-frame in 2 functions, at 3 points",
        "functions: first (2), second (1)",
        "source: program.c:2: __attribute__((noipa)) int first(",
        "return %i7 + 8\n  > first+",
        "unwind row: CFA = %fp+2047; window saved at CFA; %o7 in %i7; returns to %o7+8",
        "  ! -  ",
        "reproduce: sparcwalk sweep program --walker cfi --from",
    ];
    project.sparcwalk(&format!("sweep program {options}")).assert(1, &shown);
    let markdown = project.sparcwalk(&format!("sweep program --format markdown {options}"));
    let markdown =
        markdown.assert(1, &["### 1. `missing-frame` in the delay slot of a `return`", "```sh\n"]);
    markdown.assert(1, &shown[2..6]);

    let words = shlex::split(cause["command"].as_str().unwrap()).unwrap();
    assert!(words.ends_with(&["--".into(), "x".into()]));
    let again = Ran::of(&mut project.command(&words[1..]));
    again.assert(1, &["missing-frame in first", "1 points: 0 exact"]);
}

#[test]
fn a_guests_names_are_no_markup_and_its_last_step_can_be_reproduced() {
    let project = Project::new();
    let name = "\"a```<b>\"";
    let source = format!(
        ".global _start\n_start: call {name}\n mov 1, %g1\n.type {name}, #function\n{name}: ta 0x10\n"
    );
    project.write("program", std::fs::read(&assemble(&source, Arch::V8).path).unwrap());
    let ran = project.sparcwalk("sweep program --walker flushed --format markdown");
    ran.assert(1, &["```` a```<b> (1) ````", "\n````text\n", "--from step:2\n"]);
}

#[test]
fn a_pc_convention_is_recognised_and_held_to() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = with_unwinder(RETURNS, arch);
        let sweep = |options: &str| {
            report(&project, &format!("--from leaf --until leaf+4 --walker guest:{options}"))
        };
        for pcs in ["call", "return", "return-less-one"] {
            let found = sweep(&format!("by_{}", pcs.replace('-', "_")));
            let [points, exact, ..] = counts(&found);
            assert_eq!((&found["pcs"], exact), (&json!(pcs), points));
        }
        for options in ["by_turns", "by_return --pcs call"] {
            let found = sweep(options);
            assert_eq!(counts(&found)[1], 0);
            assert_eq!(each(&found["causes"], "cause"), ["mixed-pcs"]);
            assert_eq!(each(&found["causes"], "tables"), ["right"]);
        }
        assert_eq!(counts(&sweep("by_turns --pcs any"))[3], 0);
        let save =
            "sweep program --from leaf --until leaf+4 --walker guest:by_turns --save mixed.json";
        project.sparcwalk(save).assert(1, &["pcs: "]);
        project.sparcwalk("test mixed.json").assert(1, &["another convention"]);
    }
}

#[test]
fn cfi_walks_through_the_frames_of_signals() {
    let source = "#include <signal.h>
        static volatile int taken;
        __attribute__((noipa)) void count(void) { taken++; }
        void plain(int number) { count(); }
        void informed(int number, siginfo_t *info, void *context) { count(); }
        __attribute__((noipa)) void trap(void) { __asm__ volatile(\"mov 20, %%g1; ta %0; mov 30, %%o1; mov 37, %%g1; ta %0; nop\"
            :: \"i\"(sizeof(long) == 8 ? 0x6d : 0x10) : \"g1\", \"o0\", \"o1\", \"cc\"); }
        int main(void) {
            static char room[32768];
            signal(SIGUSR1, plain);
            trap();
            sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof room }, 0);
            sigaction(SIGUSR1, &(struct sigaction){ .sa_sigaction = informed, .sa_flags = SA_SIGINFO | SA_ONSTACK }, 0);
            trap();
            return taken - 2;
        }";
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = with_c(source, arch, &[&TABLES[..], &["-fno-pie"]].concat());
        project.sparcwalk("run program").assert(0, &[]);
        let within = "--within count --within __rt_sigreturn_stub";
        let [points, exact, ..] = counts(&report(&project, &format!("--walker cfi {within}")));
        assert!(points > 8 && exact == points, "{exact} of {points}");
    }
}

#[test]
fn cfi_follows_expressions_and_each_rule_in_its_order() {
    let saved = ".cfi_window_save\n .cfi_register %o7, %i7\n";
    let by_fp = format!("{saved} .cfi_def_cfa_register %fp\n");
    // DW_CFA_def_cfa_expression: DW_OP_breg14 N, with N as two bytes of LEB128.
    let cfa = |size: u8| format!("{saved} .cfi_escape 0x0f, 3, 0x7e, {}, 0", size | 0x80);
    // DW_CFA_expression for %l1: the CFA, then DW_OP_plus_uconst N.
    let l1_at = |offset| format!("{by_fp} .cfi_escape 0x10, 17, 2, 0x23, {offset}");
    // DW_CFA_val_expression for %l1: DW_OP_breg30 4, DW_OP_deref, DW_OP_plus_uconst N.
    let l1_is = |more| format!("{by_fp} .cfi_escape 0x16, 17, 5, 0x8e, 4, 0x06, 0x23, {more}");
    // As a signal frame, with DW_OP_breg31 -8 for %o7: `_start` is then taken to be at its call.
    let signal = format!("{by_fp} .cfi_signal_frame\n");
    for (rules, expected) in [
        (cfa(96), None),
        (cfa(104), Some("wrong-sp")),
        (l1_at(4), None),
        (l1_at(0), Some("wrong-register")),
        (l1_is(0), None),
        (l1_is(1), Some("wrong-register")),
        (format!("{by_fp} .cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff"), Some("bad-unwind-expression")),
        (format!(".cfi_offset %l1, 0\n {by_fp}"), None),
        (format!("{by_fp} .cfi_restore %l1"), Some("wrong-register")),
        (by_fp.clone() + &".cfi_remember_state\n".repeat(9), None),
        (format!("{signal} .cfi_escape 0x16, 15, 2, 0x8f, 0x78"), None),
        (signal, Some("wrong-pc")),
    ] {
        let source = format!(
            ".global _start\n_start: mov 5, %l0\n call inner\n mov 6, %l1\n nop
            inner: .cfi_startproc\n save %sp, -96, %sp\n {rules}
            mov 1, %g1\n ta 0x10\n .cfi_endproc\n"
        );
        let project = Project::new();
        project.write("program", std::fs::read(&assemble(&source, Arch::V8).path).unwrap());
        let found = report(&project, "--walker cfi --from inner+4");
        assert_eq!(each(&found["causes"], "cause"), Vec::from_iter(expected), "{rules}");
    }
}

#[test]
fn a_frame_lost_at_the_top_of_a_recursion_is_blamed_there() {
    let source =
        "__attribute__((noipa)) int down(int n) { volatile int m = n ? down(n - 1) : 0; return m; }
        int main(void) { return down(3); }";
    let found = report(&with_unwinder(source, Arch::V9), "--within down --walker guest:by_return");
    assert_eq!(each(&found["causes"], "situation"), ["return-slot"]);
    assert_eq!(found["wrong"], 4);
}

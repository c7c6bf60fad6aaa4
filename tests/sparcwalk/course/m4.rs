//! The built-in m4 against GNU m4. Each case expands inside a string that the program prints.

use std::process::Command;

use sparcwalk_oracles::stdout_of;

use super::in_main;
use crate::project::{Project, repository};

const CASES: &[&str] = &[
    "define(a, b)define(`b', `c')a `a' ``a'' a`'a a_ 1a a1 it's",
    "define(`f', `$#:$0.$1|$2|$*|$@|$10|$')undefine(`x')ifdef(`f', y, n)ifdef(`g', y)",
    "define(`f', ``$0'[$#|$1|$2|$*]')f f() f( x , (y,z) ) f(`,', `)')",
    "define(`n', `$#')define(`g', `n($@) n($*)')g(`a,b', c) shift(1, 2, `3,4') shift(1)",
    "ifelse(x)ifelse(a, a, 1) ifelse(a, b, 1) ifelse(a, b, 1, 2) ifelse(a, b, 1, c, c, 3, 4)",
    "ifelse(a, b, 1, c, d, 3, 4) ifelse(a, b, 1, c, d, 3) ifelse(, , same)",
    "len(four) len() index(window, do) index(a, b) index(a,) substr(window, 2) substr(window, 1, 3)",
    "translit(`a window', a-m, A-L) translit(abc, c-a, 123) incr(-1) decr(0) substr(a, 5)",
    "define eval len index include substr ifelse incr shift",
    "pushdef(`p', 1)pushdef(`p', 2)p popdef(`p')p define(`p', 3)defn(`p') popdef(`p')p",
    "define(`down', `ifelse($1, 0, , `$1 down(decr($1))')')down(5)dnl gone\nnext",
    "define(`x', `y')changecom(`<', `>')x <x> x changecom`'# x",
    "changequote([, ])define([q], [[q]`'])q changequote`q'",
    "define(`ab', joined)define(`h', `a')h()b divnum divert(-1)hidden divert`'shown",
    "divert(2)two divert(1)one divert(0)zero undivert(2)undivert",
    "eval(-92 + -4 & -8) eval(2 ** 3 ** 2) eval(-7 / 2) eval(-7 % 2) eval(0x10 + 010 + 0b1)",
    "define(`def', defn(`define'))def(`ten', 10)ten defn(`len')define(`e')e.",
    "eval(255, 16) eval(-5, 2, 8) eval(2147483647 + 1) eval(0 && 1 / 0) eval(1 / 0)eval(x)",
];

/// Expressions with every pair of operators in them.
fn expressions() -> String {
    let operators = "* / % + - << >> < <= > >= == != & ^ | && ||".split(' ');
    let pairs = operators.clone().flat_map(|a| operators.clone().map(move |b| (a, b)));
    pairs.map(|(a, b)| format!("eval(-29 {a} 5 {b} 3) eval(~6 {a} (!0 + 1) {b} 1) ")).collect()
}

#[test]
fn expansions_agree() {
    let project = Project::new();
    for case in CASES.iter().copied().chain([&*expressions()]) {
        project.write("case", case);
        let expected = stdout_of(Command::new("m4").arg(project.path("case")));
        let program = in_main("set text, %o0; call writeString; nop; clr %o0");
        project.write("a.m", format!("{program}text: .asciz \"{case}\""));
        assert_eq!(project.sparcwalk("run a.m").assert(0, &[]).stdout, expected, "{case}");
    }
}

#[test]
fn the_textbook_macros_mean_the_same_to_gnu_m4() {
    for name in ["m4_locals", "m4_struct"] {
        let project = Project::new();
        project.copy("program/src/assembler/m4/textbook.m4", "macro_defs.m");
        let source = repository().join(format!("tests/programs/course/{name}.m"));
        let expanded = stdout_of(Command::new("m4").arg(&source).current_dir(project.path("")));
        let expected = std::fs::read_to_string(source.with_extension("out")).unwrap();
        assert_eq!(project.write("a.s", expanded).sparcwalk("run a.s").stdout, expected);
    }
}

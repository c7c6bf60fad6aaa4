use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use sparcwalk_isa::Arch;

use crate::{
    agreement::{DIRECTIVES, MACROS, SYNTHETIC_V8, SYNTHETIC_V9},
    build,
};

fn error(files: &[&str], arch: Option<Arch>) -> String {
    build(files, arch).map(drop).expect_err(files[0]).to_string()
}

#[test]
fn several_errors_show_their_lines_and_fixes() {
    let source = "_start: call prnt\n\tmov 5000, %o0\nprint: restor\n";
    let expected = "\
error: `prnt` is not defined
 --> src/a.s:1:14
  |
1 | _start: call prnt
  |              ^^^^
  |
  = help: did you mean `print`?

error: immediate 5000 is out of range (-4096 to 4095)
 --> src/a.s:2:6
  |
2 |  mov 5000, %o0
  |      ^^^^
  |
  = help: load it into a register first, with `set value, %g1`

error: unknown instruction `restor`
 --> src/a.s:3:8
  |
3 | print: restor
  |        ^^^^^^
  |
  = help: did you mean `restore`?";
    assert_eq!(error(&[source], None), expected);
}

#[test]
fn each_mistake_names_its_cause() {
    let deep = format!(".word {}1", "(".repeat(10_000));
    let cases = [
        ("add %o0, %o1", "`add` takes 3 operands"),
        ("mov %o0", "`mov` takes 2 operands"),
        ("ld %o0, %o1", "an address in brackets"),
        ("mov [%o0], %o1", "only loads and stores"),
        ("mov %o8, %o1", "unknown register `%o8`"),
        ("mov o0, %o1", "the register `%o0`"),
        ("sll %o0, 32, %o0", "(0 to 31)"),
        ("faddd %f1, %f2, %f4", "an even register"),
        ("ba _start + 2", "multiple of 4"),
        ("ba _start + 0x800000", "out of reach"),
        ("add,a %o0, 1, %o0", "branch suffix"),
        ("set 1 << 32, %o0", "setx"),
        ("set later, %o0; later = 1 << 32", "does not fit in 32 bits"),
        ("setx _start, %o0, %o0", "must differ"),
        ("rd %psr, %o0; flushw", "this needs V9"),
        ("ba 1f", "no label `1:` after"),
        ("ba 1b", "no label `1:` before"),
        ("_start:", "defined twice"),
        ("a = b; b = a", "in terms of itself"),
        (".word 1 / 0", "division by zero"),
        (".word 09", "octal"),
        (".byte 256", "does not fit in 8 bits"),
        (".wrod 1", "did you mean `.word`"),
        (".ascii \"open", "no closing quote"),
        ("/* open", "no closing `*/`"),
        (".byte 1; nop", ".align 4"),
        (".align 3", "power of two"),
        (".bss; .word 1", "only zeros"),
        (".word x; .section .mine; x:", "not loaded"),
        (".skip 1 << 40", "64 MiB"),
        (".bss; .skip 1 << 40", "1 GiB"),
        (".skip -1", "negative"),
        ("1: .skip 2f - 1b + 4; 2:", "depends on the layout"),
        (".if 1", "no `.endif`"),
        (".rept 2", "no `.endr`"),
        (".rept 1 << 60; .endr", "32 MiB"),
        (".macro m; m; m; .endm; m", "100 deep"),
        (&deep, "100 levels"),
    ];
    for (source, cause) in cases {
        let error = error(&[&format!("_start: {source}")], None);
        assert!(error.contains(cause) && error.contains("src/a.s:1:"), "{source}:\n{error}");
    }
}

#[test]
fn habits_from_elsewhere_are_told_what_to_write() {
    let cases = [
        ("mov %o0, 5", "destination comes last"),
        ("cmp 5, %o0", "second source"),
        ("st 5, [%fp - 4]", "only a register is stored"),
        ("st [%fp - 4], %o0", "a store is written"),
        ("ld %o0, [%fp - 4]", "a load is written"),
        ("ld [_start], %o0", "load the address first"),
        ("ld [%fp + %l0 + 4], %o0", "`[reg + constant]`"),
        ("st %o0, [%fp - %l0]", "`[reg + constant]`"),
        ("ld 4(%fp), %o0", "goes in brackets"),
        ("mov %f0, %f1", "`fmovs`"),
        ("jmp _start", "`ba` or `call`"),
        ("mov $5, %o0", "no `$`"),
        ("mov –1, %o0", "word processor"),
        (".asciz “hi”", "word processor"),
        ("nop ; set it to one", "a comment starts with `!`"),
        ("\x1b[32mnop", "colour codes"),
        ("ld (%fp), %o0", "goes in brackets"),
        ("again nop", "put `:`"),
        ("x .word 1", "put `:`"),
        ("global f", "`.global`"),
        ("bg.a _start", "`bg,a`"),
        ("N equ 5", "`NAME = value`"),
        ("mul %o0, %o1, %o2", "`smul`"),
        ("define (n, 1)", "right after the name"),
        ("mov N, %o0\n#define N 1", "`#define` is a comment"),
    ];
    for (source, help) in cases {
        let error = error(&[&format!("_start: {source}")], None);
        assert!(error.contains(help), "{source}:\n{error}");
    }
}

#[test]
fn source_past_a_limit_is_refused() {
    let cases = [
        ("\n".repeat(10_000_001), "at most 10000000 lines"),
        ((0..66_000).map(|n| format!(".text {n}\n")).collect(), "at most 65536 sections"),
        (format!(".section {}", "a".repeat(4097)), "at most 4096 bytes"),
        ((0..10_001).map(|n| format!(".include \"{n}\"\n")).collect(), "10000 names"),
        (
            format!(".macro m a; {}; .endm; m {}", "\\a".repeat(3000), "x".repeat(3000)),
            "at most 8 MiB",
        ),
    ];
    for (source, limit) in cases {
        let error = error(&[&source], None);
        assert!(error.contains(limit) && error.contains("src/a.s"), "{limit}:\n{error}");
    }
}

#[test]
fn mistakes_of_the_whole_program() {
    assert!(error(&["_start: flushw"], Some(Arch::V8)).contains("--arch v8plus"));
    assert!(error(&["helper: nop"], None).contains("src/a.s: there is no label `_start`"));
    assert!(error(&["_start: call f", "f: nop"], None).contains("add `.global f`"));
    let twice = error(&[".global _start; _start:"; 2], None);
    assert!(twice.contains("src/a.s:1:") && twice.contains("src/b.s:1:"), "{twice}");
    assert!(build(&[b"\xff\xfen\0"], None).unwrap_err().to_string().contains("UTF-16"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mangled_source_assembles_or_gives_a_printable_error(
        source in select(&[SYNTHETIC_V8, SYNTHETIC_V9, DIRECTIVES, MACROS]),
        edits in vec((any::<Index>(), 0..8usize, any::<Index>(), 0..8usize, any::<Option<u8>>()), 1..12),
        arch in select(&[None, Some(Arch::V8), Some(Arch::V9)]),
    ) {
        let mut bytes = source.as_bytes().to_vec();
        for (to, cut, from, length, noise) in edits {
            let (to, from) = (to.index(bytes.len() - cut), from.index(source.len() - length));
            bytes.splice(to..to + cut, source[..].bytes().skip(from).take(length).chain(noise));
        }
        if let Err(error) = build(&[bytes], arch) {
            let text = error.to_string();
            prop_assert!(text.starts_with("error: "));
            prop_assert!(text.chars().all(|c| c == '\n' || !c.is_control()), "{:?}", text);
        }
    }
}

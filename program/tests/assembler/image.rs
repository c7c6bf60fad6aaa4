use sparcwalk_dumps::{SourceInfo, SourceLine};
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_walker::SymbolKind;

use crate::build;

#[test]
fn each_kind_of_section_has_its_own_pages_and_permissions() {
    let source =
        ".bss; .skip 9000; .data; .byte 1; .section .rodata; .byte 2; .text; nop; _start: nop";
    let image = build(&[source], None).unwrap().image;
    let segments: Vec<_> = (image.segments.iter())
        .map(|s| {
            (s.address.0, s.size, s.permissions.read, s.permissions.write, s.permissions.execute)
        })
        .collect();
    let expected = [
        (0x10000, 8, true, false, true),
        (0x12000, 1, true, false, false),
        (0x14000, 1, true, true, false),
        (0x16000, 9000, true, true, false),
    ];
    assert_eq!((image.entry, &segments[..]), (Addr(0x10004), &expected[..]));
}

#[test]
fn symbols_have_kinds() {
    let source = ".global _start; .type f, @function; N = 4
        _start: .L1: 1: nop; f: nop; .size f, 4; .data; value: .word N";
    let symbols = build(&[source], None).unwrap().image.symbols;
    let found: Vec<_> = symbols.iter().map(|s| (&*s.name, s.kind, s.size, s.global)).collect();
    let expected = [
        ("_start", SymbolKind::Label, 0, true),
        ("f", SymbolKind::Function, 4, false),
        ("value", SymbolKind::Data, 0, false),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_v9_instruction_makes_the_program_v8plus() {
    let arch = |text| build(&[format!("_start: {text}")], None).unwrap().image.arch;
    for text in ["ta 5", "rd %psr, %o0", "rd %asr2, %o0", "fcmps %f0, %f1", "ba _start"] {
        assert_eq!(arch(text), Arch::V8, "{text}");
    }
    for text in [
        "flushw; ta 5",
        "rd %ccr, %o0",
        "ba %icc, _start",
        "faddd %f0, %f2, %f32",
        "stw %o0, [%o1]",
    ] {
        assert_eq!(arch(text), Arch::V8Plus, "{text}");
    }
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let segments = |source: &[u8]| build(&[source], None).unwrap().image.segments;
    let clean = segments(b"_start: set 0xab, %o0\nbne,a _start\nsethi %hi(_start), %g1\n.word 1\n");
    let saved: [&[u8]; 3] = [
        b"\xef\xbb\xbf_start: SET 0XAB, %O0\r\n\r\nBNE,A _start\r\nSETHI %HI(_start), %G1\r\n.WORD 1",
        b"_start: set 0xab, %o0 ! caf\xe9\rbne,a _start\rsethi %hi(_start), %g1\r.word 1\r",
        b"  # note\n\x0c_start:\tset/**/0xab,%o0;;bne,a _start/* \xff\n*/sethi %hi (_start),%g1;.word 1",
    ];
    for source in saved {
        assert_eq!(segments(source), clean);
    }
}

#[test]
fn the_source_map_goes_both_ways() {
    let first = "_start:\n  set 0x12345, %o0 ! \x1b[0m\n.rept 2\nnop\nret\n.endr\n.word 0";
    let map = build(&[first, "\nretl; nop"], None).unwrap().source_map;
    assert_eq!(map.line(Addr(0x10004)), Some(SourceLine { file: "a.s".into(), line: 2 }));
    assert_eq!(map.line_text(Addr(0x10000)).unwrap(), "set 0x12345, %o0 ! \\u{1b}[0m");
    assert_eq!(map.line(Addr(0x10018)), None);
    assert_eq!(map.addresses_of_line("a.s", 1), []);
    assert_eq!(map.addresses_of_line("a.s", 2), [Addr(0x10000)]);
    assert_eq!(map.addresses_of_line("a.s", 4), [Addr(0x10008), Addr(0x10010)]);
    assert_eq!(map.addresses_of_line("elsewhere/b.s", 2), [Addr(0x1001c)]);
}

#[test]
fn long_chains_and_long_expressions_need_no_deep_stack() {
    let mut source = format!("_start: .word s0, 0{}\n", "+1".repeat(50_000));
    source.extend((0..50_000).map(|n| format!("s{n} = s{} + 1\n", n + 1)));
    source += "s50000 = 0";
    let image = build(&[source], None).unwrap().image;
    assert_eq!(image.segments[0].bytes, 50_000u32.to_be_bytes().repeat(2));
}

//! A damaged file gives an answer or an error, never a panic or a hang.

use std::ops::Range;

use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed, TestRunner},
};
use sparcwalk_dumps::SourceInfo;
use sparcwalk_oracles::{Executable, assemble, compile};
use sparcwalk_program::{DebugInfo, load_elf};
use sparcwalk_walker::SymbolKind;

use crate::{ANY_FRAME, HOSTED, bytes, debug_info, hex, image, instructions, program, run_binutil};

/// Where the sections whose names start with one of `prefixes` lie in the file.
fn sections(executable: &Executable, prefixes: &[&str]) -> Vec<Range<usize>> {
    let report = run_binutil("readelf", &["-SW"], executable);
    let rows = report.lines().filter_map(|line| line.split_once("] "));
    rows.filter(|(_, row)| prefixes.iter().any(|prefix| row.starts_with(prefix)))
        .map(|(_, row)| row.split_whitespace().skip(3).take(2).map(hex).collect::<Vec<_>>())
        .map(|place| place[0] as usize..(place[0] + place[1]) as usize)
        .collect()
}

/// Tries copies of a file with a few runs of bytes overwritten within `regions`.
fn for_damaged(good: &[u8], regions: &[Range<usize>], cases: u32, check: impl Fn(&[u8])) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let offsets: Vec<usize> = regions.iter().cloned().flatten().collect();
    let byte = prop_oneof![any::<u8>(), Just(0), Just(0xff), Just(0x80)];
    let length = prop_oneof![3 => Just(1), 1 => 2..9usize];
    let result = TestRunner::new(config).run(&vec((any::<Index>(), length, byte), 1..6), |edits| {
        let mut damaged = good.to_vec();
        for (place, length, byte) in edits {
            damaged[*place.get(&offsets)..].iter_mut().take(length).for_each(|old| *old = byte);
        }
        check(&damaged);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn what_loads_from_a_damaged_file_can_be_mapped() {
    for arch in HOSTED {
        let executable = compile(&program("variables.c"), arch, &["-gz", "-g"]);
        let good = bytes(&executable);
        let mut regions = sections(&executable, &[".symtab", ".dynsym", ".rela"]);
        regions.extend([0..600, good.len() - 2500..good.len()]);
        for_damaged(&good, &regions, 1000, |damaged| {
            let _ = DebugInfo::parse(damaged);
            let Ok(image) = load_elf(damaged) else { return };
            let mut end = 0;
            for segment in &image.segments {
                assert!(segment.address.0 >= end && segment.bytes.len() as u64 <= segment.size);
                end = segment.address.0.checked_add(segment.size).unwrap();
            }
        });
    }
}

#[test]
fn damaged_dwarf_is_only_absent() {
    for (arch, format) in HOSTED.into_iter().zip(["-gdwarf-5", "-gdwarf-3"]) {
        let executable = compile(&program("variables.c"), arch, &["-O2", format]);
        let symbols = image(&executable).symbols;
        let functions = symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function);
        let pcs: Vec<_> = functions.flat_map(instructions).step_by(60).collect();
        for_damaged(&bytes(&executable), &sections(&executable, &[".debug"]), 400, |damaged| {
            let Some(info) = DebugInfo::parse(damaged).unwrap() else { return };
            assert!(info.addresses_of_line("variables.c", 42).is_sorted());
            for pc in &pcs {
                assert!(
                    info.line(*pc).is_none_or(|line| line.line > 0 && !line.file.contains('/'))
                );
                info.scopes(*pc, &ANY_FRAME);
            }
        });
    }
}

#[test]
fn debug_sections_cannot_unpack_without_limit() {
    let executable = compile(&program("variables.c"), HOSTED[0], &["-gz", "-g"]);
    let mut bytes = bytes(&executable);
    for section in sections(&executable, &[".debug_info", ".debug_abbrev"]) {
        // The `ch_size` of the compression header.
        bytes[section][8..16].copy_from_slice(&(300u64 << 20).to_be_bytes());
    }
    assert!(DebugInfo::parse(&bytes).unwrap_err().to_string().contains("512 MiB of debug"));
}

#[test]
fn sections_that_overlap_give_their_code_once() {
    let mut bytes = bytes(&compile(&program("variables.c"), HOSTED[0], &[]));
    let code = load_elf(&bytes).unwrap().elf.unwrap().code;
    // GNU ld ends the file with the section headers, of 64 bytes each.
    let (start, count) = (u64::from_be_bytes(bytes[40..48].try_into().unwrap()), bytes[61]);
    bytes.extend_from_within(start as usize..);
    bytes[61] = 2 * count;
    assert_eq!(load_elf(&bytes).unwrap().elf.unwrap().code, code);
}

#[test]
fn units_cannot_multiply_a_line_program_without_limit() {
    // DWARF 2 units that share one line program. Only the last claims the code.
    let source = r#"
        .file 1 "a.c"; .global _start
        _start: .rept 2000; .loc 1 7; nop; .loc 1 8; nop; .endr
        .section .debug_abbrev; .byte 1, 0x11, 0, 0x10, 6, 0x11, 1, 0x12, 1, 0, 0, 0
        .macro unit low, high
        .uaword 28; .uahalf 2; .uaword 0; .byte 8, 1; .uaword 0; .uaxword \low, \high
        .endm
        .section .debug_info; .rept 500; unit 0, 0; .endr; unit _start, _start + 16000
    "#;
    let executable = assemble(source, HOSTED[0]);
    let entry = image(&executable).entry;
    assert_eq!(debug_info(&executable).line(entry).unwrap().line, 7);
    let spent = debug_info(&executable);
    assert_eq!(spent.addresses_of_line("a.c", 7), [entry]);
    assert_eq!(spent.line(entry), None);
}

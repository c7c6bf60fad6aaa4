//! Builds the same source with GNU as and ld, and compares bytes and symbols.

use std::{collections::BTreeSet, fs};

use sparcwalk_isa::Arch;
use sparcwalk_oracles::{binutil, stdout_of};

/// The layout that docs/assembler.md describes.
const SCRIPT: &str = "SECTIONS {
    . = BASE;          .text   : { *(.text*) }
    . = ALIGN(0x2000); .rodata : { *(.rodata*) }
    . = ALIGN(0x2000); .data   : { *(.data*) }
    . = ALIGN(0x2000); .bss    : { *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.eh_frame) }
}";

/// Name, address and size.
type Symbols = BTreeSet<(String, u64, u64)>;

fn gnu_build(files: &[&str], arch: Arch, base: u64) -> (Vec<u8>, Symbols) {
    let folder = tempfile::tempdir().unwrap();
    let run =
        |tool, arguments: &[&str]| stdout_of(binutil(tool).current_dir(&folder).args(arguments));
    let (width, machine, emulation) = match arch {
        Arch::V8 => ("-32", "-Aleon", "elf32_sparc"),
        Arch::V8Plus => ("-32", "-Av8plusb", "elf32_sparc"),
        Arch::V9 => ("-64", "-Av9b", "elf64_sparc"),
    };
    let objects: Vec<_> = (0..files.len()).map(|index| format!("{index}.o")).collect();
    for (source, object) in files.iter().zip(&objects) {
        fs::write(folder.path().join("source.s"), source).unwrap();
        run("as", &[width, machine, "--no-pad-sections", "source.s", "-o", object]);
    }
    fs::write(folder.path().join("script"), SCRIPT.replace("BASE", &base.to_string())).unwrap();
    let mut arguments = vec!["-m", emulation, "-T", "script", "-o", "program"];
    arguments.extend(objects.iter().map(String::as_str));
    run("ld", &arguments);
    run("objcopy", &["-O", "binary", "program", "flat"]);
    let symbol = |line: &str| {
        let hex = |text| u64::from_str_radix(text, 16).unwrap();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [name, kind, address, ref size @ ..] if "TtRrDdBbWV".contains(kind) => {
                Some((name.to_owned(), hex(address), size.first().map_or(0, |size| hex(size))))
            }
            _ => None,
        }
    };
    let symbols = run("nm", &["-P", "program"]).lines().filter_map(symbol).collect();
    (fs::read(folder.path().join("flat")).unwrap(), symbols)
}

pub fn assert_same_as_gnu(files: &[&str], arch: Arch) {
    let base = if arch.is_64_bit() { 0x10_0000 } else { 0x1_0000 };
    let (expected, expected_symbols) = gnu_build(files, arch, base);
    let built = crate::build(files, Some(arch)).unwrap_or_else(|error| panic!("{arch}: {error}"));
    let mut bytes = Vec::new();
    for segment in built.image.segments.iter().filter(|segment| !segment.bytes.is_empty()) {
        bytes.resize((segment.address.0 - base) as usize, 0);
        bytes.extend(&segment.bytes);
    }
    let differences: Vec<_> = ((base..).step_by(4).zip(bytes.chunks(4).zip(expected.chunks(4))))
        .filter(|(_, (ours, theirs))| ours != theirs)
        .map(|(pc, (ours, theirs))| {
            let line = built.source_map.line_text(sparcwalk_isa::Addr(pc)).unwrap_or_default();
            format!("{pc:#x}: {ours:02x?}, GNU {theirs:02x?}: {line}")
        })
        .take(20)
        .collect();
    assert!(differences.is_empty(), "{arch}: {differences:#?}");
    assert_eq!(bytes.len(), expected.len(), "{arch}");
    let symbols = built.image.symbols.into_iter().map(|s| (s.name, s.address.0, s.size)).collect();
    let differences: Vec<_> = expected_symbols.symmetric_difference(&symbols).collect();
    assert!(differences.is_empty(), "{arch}: {differences:x?}");
}

use std::{collections::BTreeSet, fmt::Write, fs};

use sparcwalk_executable::Image;
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_oracles::{Executable, assemble, compile, sample};
use sparcwalk_program::{ElfError, is_elf, load_elf};
use sparcwalk_walker::SymbolKind;

use crate::{HOSTED, bytes, hex, image, run_binutil, symbol};

fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.lines().map(|line| line.split_whitespace().collect())
}

fn check_headers(executable: &Executable, image: &Image) {
    let (file, report) = (bytes(executable), run_binutil("readelf", &["-lW"], executable));
    let facts = image.elf.as_ref().unwrap();
    assert_eq!(image.arch, executable.arch);
    assert!(report.contains(&format!("Entry point {}\n", image.entry)));
    assert!(report.contains(&format!("There are {} program headers", facts.header_count)));
    assert_eq!(facts.position_independent, report.contains("type is DYN"));
    let interpreter = report.split("interpreter: ").nth(1).and_then(|rest| rest.split(']').next());
    assert_eq!(facts.interpreter.as_deref(), interpreter);
    let mut segments = image.segments.iter();
    for row in rows(&report) {
        match row[..] {
            ["LOAD", offset, address, _, stored, size, ref flags @ .., _] => {
                let (segment, flags) = (segments.next().unwrap(), flags.concat());
                assert_eq!((segment.address.0, segment.size), (hex(address), hex(size)));
                assert!(segment.bytes == file[hex(offset) as usize..][..hex(stored) as usize]);
                let allowed = segment.permissions;
                let expected = ['R', 'W', 'E'].map(|flag| flags.contains(flag));
                assert_eq!([allowed.read, allowed.write, allowed.execute], expected);
            }
            ["PHDR", _, address, ..] => assert_eq!(facts.header_address.0, hex(address)),
            ["GNU_STACK", .., flags, _] => assert_eq!(facts.executable_stack, flags.contains('E')),
            _ => {}
        }
    }
    assert_eq!(segments.next(), None);
}

fn check_functions(executable: &Executable, image: &Image) {
    let report = run_binutil("readelf", &["-sW", "--sym-base=16"], executable);
    let last_table = report.rsplit("Symbol table").next().unwrap();
    let expected: BTreeSet<_> = rows(last_table)
        .filter_map(|row| match row[..] {
            [_, address, size, "FUNC" | "IFUNC", binding, _, section, name] if section != "UND" => {
                Some((name, hex(address), hex(size), binding != "LOCAL"))
            }
            _ => None,
        })
        .collect();
    let found: BTreeSet<_> = (image.symbols.iter())
        .filter(|symbol| symbol.kind == SymbolKind::Function && !symbol.name.ends_with("plt"))
        .map(|symbol| (&*symbol.name, symbol.address.0, symbol.size, symbol.global))
        .collect();
    assert!(expected.len() > 10);
    assert_eq!(found, expected);
}

/// Returns how many entries `nm` names.
fn check_plt(executable: &Executable, image: &Image) -> usize {
    let listing = run_binutil("nm", &["--synthetic"], executable);
    let expected: BTreeSet<_> = rows(&listing)
        .filter(|row| row.len() == 3 && row[2].ends_with("@plt"))
        // For a far entry it also prints the relocation's addend, which is no part of the name.
        .map(|row| (hex(row[0]), row[2].split(['+', '@']).next().unwrap()))
        .collect();
    let found: BTreeSet<_> = (image.symbols.iter())
        .filter_map(|symbol| Some((symbol.address.0, symbol.name.strip_suffix("@plt")?)))
        .collect();
    assert!(found == expected, "{:?}", found.symmetric_difference(&expected).next());
    expected.len()
}

fn check_tables_are_covered(executable: &Executable, image: &Image) {
    let report = run_binutil("objdump", &["-h"], executable);
    let table = rows(&report).find(|row| matches!(row[..], [_, ".plt" | ".iplt", ..])).unwrap();
    let mut next = hex(table[3]);
    for entry in image.symbols.iter().filter(|symbol| symbol.name.ends_with("plt")) {
        assert_eq!((entry.address.0, entry.kind), (next, SymbolKind::Function));
        next += entry.size;
    }
    assert_eq!(next, hex(table[3]) + hex(table[2]));
}

#[test]
fn every_kind_of_linked_file_agrees_with_binutils() {
    for arch in HOSTED {
        for flags in
            [&["-static"][..], &["-no-pie", "-zexecstack"], &["-pie"], &["-shared", "-fPIC"]]
        {
            let executable = compile(&sample("shapes.c"), arch, flags);
            let loaded = image(&executable);
            check_headers(&executable, &loaded);
            check_functions(&executable, &loaded);
            check_tables_are_covered(&executable, &loaded);
            if flags != ["-static"] {
                assert!(check_plt(&executable, &loaded) >= 4);
            }
            run_binutil("strip", &[], &executable);
            let stripped = image(&executable);
            check_tables_are_covered(&executable, &stripped);
            if flags[0] == "-shared" {
                check_functions(&executable, &stripped);
                assert_eq!(symbol(&stripped, "qsort@plt"), symbol(&loaded, "qsort@plt"));
            }
        }
    }
}

#[test]
fn an_indirect_function_names_its_entry() {
    let source = ".global _start, pick, __pick\n.type pick, %gnu_indirect_function
        .type __pick, %gnu_indirect_function\n__pick:\npick: retl\nnop\n_start: call pick\nnop\n";
    for arch in Arch::ALL {
        let executable = assemble(source, arch);
        let listing = run_binutil("objdump", &["-d"], &executable);
        let called = listing.split("call").nth(1).unwrap().split_whitespace().next().unwrap();
        assert_eq!(symbol(&image(&executable), "pick@plt").address.0, hex(called));
    }
}

#[test]
fn far_entries_of_a_huge_table_are_named() {
    let scratch = assemble(".global _start\n_start: nop\n", Arch::V9);
    let mut calls = String::new();
    (0..33000).for_each(|n| writeln!(calls, "call f{n}").unwrap());
    fs::write(scratch.beside("calls.s"), calls).unwrap();
    let flags = ["-shared", "-nostdlib", "-Wa,-KPIC"];
    let library = compile(&scratch.beside("calls.s"), Arch::V9, &flags);
    assert_eq!(check_plt(&library, &image(&library)), 33000);
}

#[test]
fn symbols_of_assembly_get_their_kinds() {
    let source = ".global _start\n.type bare, #function\nlimit = 5\n_start: nop\nbare: nop
        _end_of_code:\n.data\ncount: .word etext\n.section .tbss,\"awT\",@nobits\nmine: .skip 4\n";
    for arch in Arch::ALL {
        let mut symbols = image(&assemble(source, arch)).symbols;
        symbols.sort_by_key(|symbol| symbol.address);
        let found: Vec<_> =
            symbols.iter().map(|symbol| (&*symbol.name, symbol.kind, symbol.size)).collect();
        let expected = [
            ("_start", SymbolKind::Label, 0),
            ("bare", SymbolKind::Function, 0),
            ("count", SymbolKind::Data, 0),
        ];
        assert_eq!(found, expected);
    }
}

#[test]
fn moving_shifts_every_address() {
    let linked = image(&compile(&sample("fib.c"), Arch::V9, &["-pie"]));
    let addresses = |image: &Image| {
        let headers = image.elf.as_ref().unwrap().header_address;
        [image.entry, image.segments[1].address, symbol(image, "main").address, headers]
    };
    let expected = addresses(&linked).map(|address| Addr(address.0 + (1 << 40)));
    assert_eq!(addresses(&linked.moved_by(1 << 40)), expected);
}

#[test]
fn refusals_name_their_cause() {
    let executable = assemble(".global _start\n_start: nop\n.data\n.word 1\n", Arch::V9);
    let good = bytes(&executable);
    let refusal = |bytes: &[u8]| load_elf(bytes).unwrap_err().to_string();
    let patched = |offset: usize, patch: &[u8]| {
        let mut bytes = good.clone();
        bytes[offset..][..patch.len()].copy_from_slice(patch);
        refusal(&bytes)
    };
    assert!(is_elf(&good) && !is_elf(b"nop"));
    assert_eq!(load_elf(b"nop").unwrap_err(), ElfError::NotElf);
    assert!(refusal(&fs::read(executable.beside("program.o")).unwrap()).contains("link it first"));
    for length in 4..good.len() {
        assert!(refusal(&good[..length]).starts_with("truncated"), "{length}");
    }
    // Offsets are those of Elf64_Ehdr and of the two Elf64_Phdr after it.
    let little_endian_x86 = [1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 62, 0];
    assert_eq!(patched(5, &little_endian_x86), "an ELF file for x86-64, not for SPARC");
    assert!(patched(4, &[1]).contains("class or byte order"));
    assert!(patched(17, &[4]).contains("core dump"));
    assert!(patched(64 + 16, &(u64::MAX - 8).to_be_bytes()).contains("wraps"));
    assert!(patched(64 + 32, &[1]).contains("larger in the file"));
    assert!(patched(64 + 40, &[1]).contains("4 GiB"));
    assert!(patched(64 + 56 + 16, &good[64 + 16..][..8]).contains("overlaps"));
}

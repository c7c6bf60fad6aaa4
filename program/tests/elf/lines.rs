use std::fs;

use sparcwalk_dumps::{SourceInfo, SourceLine};
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_oracles::{Executable, binutil, compile, sample, stdout_of};
use sparcwalk_program::DebugInfo;

use crate::{
    ANY_FRAME, HOSTED, bytes, debug_info, hex, image, instructions, program, run_binutil, symbol,
};

/// Compares the line and the chain of inlined calls at each instruction of `.text`.
fn check_against_addr2line(executable: &Executable) {
    let sections = run_binutil("objdump", &["-h"], executable);
    let text: Vec<_> =
        sections.split(" .text ").nth(1).unwrap().split_whitespace().take(2).map(hex).collect();
    let addresses = (text[1]..text[1] + text[0]).step_by(4).map(|address| format!("{address:x}"));
    let report =
        stdout_of(binutil("addr2line").arg("-afise").arg(&executable.path).args(addresses));
    let info = debug_info(executable);
    let mut with_lines = 0;
    for answer in report.split("0x").skip(1) {
        let answer: Vec<_> = answer.lines().collect();
        let pc = Addr(hex(answer[0]));
        let expected: Vec<_> = (answer[1..].chunks(2))
            .filter_map(|pair| {
                let (file, line) = pair[1].split(' ').next()?.split_once(':')?;
                let line = line.parse().ok().filter(|line| *line != 0)?;
                Some((pair[0].to_owned(), SourceLine { file: file.to_owned(), line }))
            })
            .collect();
        let mut line = info.line(pc);
        assert_eq!(line.as_ref(), expected.first().map(|(_, line)| line), "at {pc}");
        let scopes = info.scopes(pc, &ANY_FRAME);
        // Padding between functions continues the last line, but is in no function.
        if !scopes.is_empty() {
            let found: Vec<_> = (scopes.into_iter())
                .map(|scope| {
                    (scope.function, std::mem::replace(&mut line, scope.inlined_at).unwrap())
                })
                .collect();
            assert_eq!(found, expected, "at {pc}");
            with_lines += 1;
        }
    }
    assert!(with_lines > 150, "{with_lines}");
}

#[test]
fn lines_agree_with_addr2line() {
    for arch in HOSTED {
        for level in ["-O0", "-O2"] {
            check_against_addr2line(&compile(&sample("shapes.c"), arch, &["-g", level]));
        }
    }
}

#[test]
fn inlined_calls_agree_with_addr2line_in_every_format() {
    let formats =
        [(2, "none"), (3, "none"), (4, "none"), (5, "none"), (4, "zlib-gnu"), (5, "zlib")];
    for ((version, packing), arch) in formats.into_iter().zip(HOSTED.into_iter().cycle()) {
        let flags = ["-O2", &format!("-gdwarf-{version}"), &format!("-gz={packing}")];
        check_against_addr2line(&compile(&program("variables.c"), arch, &flags));
    }
}

#[test]
fn units_are_found_without_an_address_index() {
    let executable = compile(&sample("shapes.c"), Arch::V9, &["-g", "-O2"]);
    run_binutil("objcopy", &["-R", ".debug_aranges"], &executable);
    check_against_addr2line(&executable);
}

#[test]
fn a_file_without_dwarf_has_no_debug_info() {
    fn is_shareable<T: Send + Sync>(_: &T) {}
    let info = DebugInfo::parse(&bytes(&compile(&sample("fib.c"), Arch::V9, &[]))).unwrap();
    is_shareable(&info);
    assert!(info.is_none());
}

fn line_marked(marker: &str) -> u32 {
    let source = fs::read_to_string(program("variables.c")).unwrap();
    source.lines().position(|line| line.contains(marker)).unwrap() as u32 + 1
}

/// The addresses that `readelf` lists as statements of a line.
fn statements(executable: &Executable, line: u32) -> Vec<Addr> {
    let table = run_binutil("readelf", &["-W", "--debug-dump=decodedline"], executable);
    let rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    rows.filter(|row| row.len() > 3 && row[1] == line.to_string() && row.last() == Some(&"x"))
        .map(|row| Addr(hex(row[2])))
        .collect()
}

#[test]
fn a_line_has_one_breakpoint_in_each_copy() {
    for level in ["-O0", "-O2"] {
        let executable = compile(&program("variables.c"), Arch::V9, &["-g", level]);
        let info = debug_info(&executable);
        let copies = [
            ("/* once */", 1),
            ("/* loop */", 1),
            ("inlined(a, g)", 1),
            ("/* twice */", 2),
            ("left * right", 2),
        ];
        for (marker, count) in copies {
            let line = line_marked(marker);
            let (found, all) =
                (info.addresses_of_line("variables.c", line), statements(&executable, line));
            assert_eq!(found.len(), count, "{marker} {level}");
            assert_eq!(found.first(), all.iter().min());
            assert!(found.iter().all(|address| all.contains(address)));
        }
        let count = |file: &str, marker| info.addresses_of_line(file, line_marked(marker)).len();
        assert_eq!(count("./programs/variables.c", "/* once */"), 1);
        assert_eq!(count(program("variables.c").to_str().unwrap(), "/* once */"), 1);
        for other in ["ables.c", "other/variables.c", "/variables.c", ""] {
            assert_eq!(count(other, "/* once */"), 0);
        }
        assert_eq!(count("variables.c", "#include"), 0);
    }
}

#[test]
fn code_that_the_linker_dropped_has_no_lines() {
    let flags = ["-g", "-ffunction-sections", "-Wl,--gc-sections"];
    let info = debug_info(&compile(&program("variables.c"), Arch::V9, &flags));
    assert_eq!(info.addresses_of_line("variables.c", line_marked("*strings")), []);
    assert_eq!(info.line(Addr(8)), None);
}

#[test]
fn moving_shifts_lines() {
    let executable = compile(&sample("shapes.c"), Arch::V9, &["-g"]);
    let (linked, moved) = (debug_info(&executable), debug_info(&executable).moved_by(1 << 40));
    let leaf = symbol(&image(&executable), "leaf");
    let line = linked.line(leaf.address).unwrap();
    assert!(instructions(&leaf).all(|pc| moved.line(pc.plus(1 << 40)).as_ref() == Some(&line)));
    assert_eq!(moved.addresses_of_line("shapes.c", line.line), [leaf.address.plus(1 << 40)]);
}

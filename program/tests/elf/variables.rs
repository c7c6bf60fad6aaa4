use sparcwalk_dumps::{FrameValues, SourceInfo, SourceScope, ValueKind, VariablePlace};
use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, Reg};
use sparcwalk_oracles::{Executable, compile, qemu, stdout_of};

use crate::{
    ANY_FRAME, HOSTED, UniformFrame, debug_info, hex, image, instructions, program, symbol,
};

/// One line that `variables.c` prints: some bytes and where they were.
struct Printed<'a> {
    label: &'a str,
    address: Addr,
    bytes: Vec<u8>,
}

impl Printed<'_> {
    fn parse(line: &str) -> Printed<'_> {
        let [label, address, digits] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let bytes = (0..digits.len()).step_by(2).map(|at| hex(&digits[at..at + 2]) as u8).collect();
        Printed { label, address: Addr(hex(address)), bytes }
    }
}

/// A real frame, as the program saw it.
struct Snapshot<'a> {
    abi: Abi,
    registers: &'a [u8],
    stack: &'a Printed<'a>,
}

impl Snapshot<'_> {
    fn word(&self, index: usize) -> u64 {
        u64::from_be_bytes(self.registers[8 * index..][..8].try_into().unwrap())
    }

    fn bytes_at(&self, place: &VariablePlace, size: u64) -> Option<Vec<u8>> {
        let size = size as usize;
        let low = |bits: u64| bits.to_be_bytes()[8 - size..].to_vec();
        match place {
            VariablePlace::Memory(address) => {
                let mut bytes = vec![0; size];
                self.read(*address, &mut bytes).then_some(bytes)
            }
            VariablePlace::Register(reg) => Some(low(self.word(reg.number()))),
            VariablePlace::Within(reg, skip) => {
                Some(self.word(reg.number()).to_be_bytes()[*skip as usize..][..size].to_vec())
            }
            VariablePlace::Float(reg) => {
                Some(self.registers[256 + 4 * reg.number()..][..size].to_vec())
            }
            VariablePlace::Computed(bits) => Some(low(*bits)),
            VariablePlace::Pieces(pieces) => {
                let parts = pieces.iter().map(|(place, size)| self.bytes_at(place, *size));
                Some(parts.collect::<Option<Vec<_>>>()?.concat())
            }
            VariablePlace::Unavailable => None,
        }
    }
}

impl FrameValues for Snapshot<'_> {
    fn register(&self, reg: Reg) -> Option<u64> {
        Some(self.word(reg.number()))
    }

    fn caller_sp(&self) -> Option<Addr> {
        Some(BiasedSp(self.word(Reg::FP.number())).address(self.abi))
    }

    fn read(&self, address: Addr, bytes: &mut [u8]) -> bool {
        let start = address.since(self.stack.address) as usize;
        let stored = self.stack.bytes.get(start..).and_then(|rest| rest.get(..bytes.len()));
        stored.map(|stored| bytes.copy_from_slice(stored)).is_some()
    }
}

/// Checks each variable that the program prints, and returns how many of them had a place.
fn check_against_a_run(executable: &Executable) -> usize {
    let output = stdout_of(qemu(executable.arch).arg(&executable.path));
    let printed: Vec<_> = output.lines().map(Printed::parse).collect();
    let (info, abi) = (debug_info(executable), Abi::of(executable.arch));
    let mut checked = 0;
    for group in printed.chunk_by(|_, next| next.label != "registers") {
        let frame = Snapshot { abi, registers: &group[0].bytes, stack: &group[1] };
        let scopes = info.scopes(abi.address(frame.word(0)), &frame);
        for expected in &group[2..] {
            let (how, name) = expected.label.split_once(':').unwrap();
            let variable =
                scopes[0].variables.iter().find(|variable| variable.name == name).expect(name);
            let size = expected.bytes.len() as u64;
            if variable.place == VariablePlace::Unavailable {
                continue;
            }
            assert_eq!(variable.size, Some(size), "{variable:?}");
            if how == "object" {
                assert_eq!(variable.place, VariablePlace::Memory(expected.address), "{name}");
            } else {
                let found = frame.bytes_at(&variable.place, size);
                assert_eq!(found.as_ref(), Some(&expected.bytes), "{variable:?}");
            }
            checked += 1;
        }
    }
    checked
}

#[test]
fn variables_are_where_the_running_program_has_them() {
    for arch in HOSTED {
        for options in
            [["-O0", "-gdwarf-5"], ["-O2", "-gdwarf-5"], ["-O0", "-gdwarf-2"], ["-O1", "-gdwarf-4"]]
        {
            println!("{arch} {options:?}");
            let flags = [&options[..], &["-static", "-fno-pie"]].concat();
            let placed = check_against_a_run(&compile(&program("variables.c"), arch, &flags));
            // In optimised code GCC describes some parameters only by their values on entry.
            assert!(placed >= if options[0] == "-O0" { 23 } else { 18 }, "{placed}");
        }
    }
}

fn scope_in(executable: &Executable, function: &str, frame: &UniformFrame) -> SourceScope {
    let start = symbol(&image(executable), function).address;
    debug_info(executable).scopes(start.plus(8), frame).remove(0)
}

fn types_of(scope: &SourceScope) -> Vec<(&str, &str, u64, ValueKind)> {
    let variables = scope.variables.iter();
    variables
        .map(|variable| {
            (&*variable.name, &*variable.type_name, variable.size.unwrap(), variable.kind)
        })
        .collect()
}

#[test]
fn c_types_read_as_declared() {
    let executable = compile(&program("variables.c"), Arch::V8Plus, &["-g"]);
    let expected = [
        ("strings", "const char *const *", 4, ValueKind::Pointer),
        ("compare", "int (*)(const void *, const void *)", 4, ValueKind::Pointer),
        ("handlers", "void (*[4])(void)", 16, ValueKind::Aggregate),
        ("format", "int (*)(const char *, ...)", 4, ValueKind::Pointer),
        ("row", "char (*)[8]", 4, ValueKind::Pointer),
        ("table", "volatile half [2][3]", 12, ValueKind::Aggregate),
        ("pair", "struct pair *restrict", 4, ValueKind::Pointer),
        ("either", "union {...}", 4, ValueKind::Aggregate),
        ("colour", "enum colour", 4, ValueKind::Unsigned),
        ("quad", "long double", 16, ValueKind::Float),
        ("small", "signed char", 1, ValueKind::Signed),
        ("empty", "char [0]", 0, ValueKind::Aggregate),
    ];
    assert_eq!(types_of(&scope_in(&executable, "declarations", &ANY_FRAME)), expected);

    let low = UniformFrame { registers: 64, caller_sp: Addr(0) };
    let place = &scope_in(&executable, "declarations", &low).variables[0].place;
    assert!(matches!(place, VariablePlace::Memory(Addr(0xffff_ff00..=0xffff_ffff))), "{place:?}");
}

#[test]
fn cpp_types_read_as_declared() {
    let method = "_ZN8geometry5Point3dotERKS0_OS0_MS0_iMS0_FiiE";
    let expected = [
        ("this", "geometry::Point *const", 8, ValueKind::Pointer),
        ("other", "const geometry::Point &", 8, ValueKind::Pointer),
        ("spare", "geometry::Point &&", 8, ValueKind::Pointer),
        ("axis", "int geometry::Point::*", 8, ValueKind::Aggregate),
        ("method", "int (geometry::Point::*)(int)", 16, ValueKind::Aggregate),
        ("same", "bool", 1, ValueKind::Unsigned),
    ];
    for flags in [&["-g"][..], &["-gdwarf-4", "-fdebug-types-section"], &["-g", "-flto"]] {
        let scope = scope_in(&compile(&program("classes.cc"), Arch::V9, flags), method, &ANY_FRAME);
        assert_eq!(scope.function, method);
        assert_eq!(types_of(&scope), expected, "{flags:?}");
    }
}

#[test]
fn a_block_shows_its_variables_only_within_it() {
    let executable = compile(&program("variables.c"), Arch::V9, &["-g"]);
    let info = debug_info(&executable);
    let mut extras: Vec<_> = instructions(&symbol(&image(&executable), "objects"))
        .map(|pc| info.scopes(pc, &ANY_FRAME).remove(0).variables)
        .map(|variables| variables.get(4).map(|variable| variable.name.clone()))
        .collect();
    extras.dedup();
    assert_eq!(extras, [None, Some("round".to_owned()), Some("inner".to_owned()), None]);
}

#[test]
fn a_function_with_no_window_has_nothing_in_locals_or_ins() {
    let executable = compile(&program("variables.c"), Arch::V8Plus, &["-g", "-O2"]);
    let (info, scalars) = (debug_info(&executable), symbol(&image(&executable), "scalars"));
    let uses_window = |frame: &UniformFrame| {
        let scopes = instructions(&scalars).flat_map(|pc| info.scopes(pc, frame));
        let mut places = scopes.flat_map(|scope| scope.variables).map(|variable| variable.place);
        places.any(|place| matches!(place, VariablePlace::Register(reg) if reg >= Reg::local(0)))
    };
    assert!(uses_window(&ANY_FRAME));
    assert!(!uses_window(&UniformFrame { registers: 0x8000, caller_sp: Addr(0x8000) }));
}

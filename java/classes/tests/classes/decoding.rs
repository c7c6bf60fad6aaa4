//! Decoding against `javap -c`.

use std::process::Command;

use sparcwalk_classes::{Instruction, Type, ValueKind, decode, mnemonic};
use sparcwalk_oracles::stdout_of;

use crate::assembly::class;
use crate::support::{SAMPLES, classes_in_jar, in_crate, open, write};

/// The bci, mnemonic and operands of each instruction that `javap` lists.
fn listed(javap: &mut Command) -> Vec<(u32, String, Vec<String>)> {
    let mut instructions: Vec<(u32, String, Vec<String>)> = Vec::new();
    let mut is_in_switch = false;
    for line in stdout_of(javap).lines() {
        let line = line.split("//").next().unwrap();
        let mut words = line.split([' ', ',', ':', '#', '{']).filter(|it| !it.is_empty());
        if is_in_switch {
            is_in_switch = line.trim() != "}";
            instructions
                .last_mut()
                .unwrap()
                .2
                .extend(words.filter(|it| *it != "}").map(Into::into));
        } else if let Some(Ok(bci)) = line.split_once(": ").map(|(bci, _)| bci.trim().parse()) {
            let name = words.nth(1).unwrap();
            is_in_switch = name.ends_with("switch");
            instructions.push((bci, name.to_owned(), words.map(Into::into).collect()));
        }
    }
    instructions
}

fn letter(stored: Type) -> char {
    if stored == Type::Reference { 'a' } else { lower(stored).remove(0) }
}

fn prefix(kind: ValueKind) -> char {
    if kind == ValueKind::Reference { 'a' } else { lower(kind).remove(0) }
}

fn lower(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

fn abbreviated(value: impl std::fmt::Debug) -> &'static str {
    let words = "add add subtract sub multiply mul divide div remainder rem shiftleft shl \
        shiftright shr shiftrightunsigned ushr and and or or xor xor equal eq notequal ne less lt \
        greaterorequal ge greater gt lessorequal le";
    let words: Vec<_> = words.split(' ').collect();
    words.chunks(2).find(|pair| pair[0] == lower(&value)).unwrap()[1]
}

/// An instruction in the long form of its mnemonic, worked out from its meaning alone.
fn spelled(instruction: &Instruction) -> String {
    use Instruction::*;
    use ValueKind::{Double, Float, Reference};
    match *instruction {
        Push(Reference, _) => "aconst_null".into(),
        Push(Float, bits) => format!("fconst {}", f32::from_bits(bits as u32)),
        Push(Double, bits) => format!("dconst {}", f64::from_bits(bits as u64)),
        Push(kind, value) => format!("{}const {value}", prefix(kind)),
        LoadConstant(index) => format!("ldc {index}"),
        Load(kind, local) => format!("{}load {local}", prefix(kind)),
        Store(kind, local) => format!("{}store {local}", prefix(kind)),
        Increment(local, by) => format!("iinc {local} {by}"),
        ArrayLoad(stored) => format!("{}aload", letter(stored)),
        ArrayStore(stored) => format!("{}astore", letter(stored)),
        Shuffle(shuffle) => {
            let copied = shuffle.pushes.len().saturating_sub(shuffle.pops);
            let (kept, moved) = shuffle.pushes.split_at(copied);
            assert!(
                copied == 0 || moved.ends_with(kept) && moved.iter().copied().eq(0..shuffle.pops)
            );
            match (shuffle.pushes, copied) {
                ([], _) => ["pop", "pop2"][shuffle.pops - 1].into(),
                ([1, 0], _) => "swap".into(),
                _ => {
                    ["dup", "dup2"][copied - 1].to_owned()
                        + ["", "_x1", "_x2"][shuffle.pops - copied]
                }
            }
        }
        Arithmetic(operation, kind) => format!("{}{}", prefix(kind), abbreviated(operation)),
        Negate(kind) => format!("{}neg", prefix(kind)),
        Convert(from, to) => format!("{}2{}", prefix(from), letter(to)),
        Compare(kind, nan) => format!("{}cmp{}", prefix(kind), ["l", "", "g"][(nan + 1) as usize]),
        IfZero(test, Reference, target) => {
            format!("if{}null {target}", if abbreviated(test) == "eq" { "" } else { "non" })
        }
        IfZero(test, _, target) => format!("if{} {target}", abbreviated(test)),
        If(test, kind, target) => format!("if_{}cmp{} {target}", prefix(kind), abbreviated(test)),
        Switch { ref cases, default } => {
            let cases: String = cases.iter().map(|(key, to)| format!("{key} {to} ")).collect();
            format!("switch {cases}default {default}")
        }
        Return(kind) => kind.map(prefix).into_iter().chain("return".chars()).collect(),
        Invoke(how, index) => format!("invoke{} {index}", lower(how)),
        NewReferenceArray(index) => format!("anewarray {index}"),
        NewMultiArray(index, lengths) => format!("multianewarray {index} {lengths}"),
        Throw => "athrow".into(),
        _ => lower(instruction).replace('(', " ").replace(')', ""),
    }
}

/// The same from `javap`.
fn long_form(name: &str, operands: &[String]) -> String {
    let name = name.trim_end_matches("_w");
    let (name, operands) = match name {
        "bipush" | "sipush" => ("iconst", operands),
        "iconst_m1" => ("iconst -1", operands),
        "ldc2" => ("ldc", operands),
        "tableswitch" | "lookupswitch" => ("switch", operands),
        "invokeinterface" => (name, &operands[..1]),
        "invokedynamic" => ("invokestatic", &operands[..1]),
        _ => (name, operands),
    };
    let name = match name.split_once('_') {
        Some((family, digit)) if digit.len() == 1 => format!("{family} {digit}"),
        _ => name.to_owned(),
    };
    [&[name], operands].concat().join(" ")
}

#[test]
fn the_library_decodes_as_javap_lists_it() {
    let jar = in_crate("library/library.jar");
    let names = classes_in_jar(&jar);
    let urls = names.iter().map(|name| format!("jar:file:{}!/{name}.class", jar.display()));
    let mut theirs = listed(Command::new("javap").args(["-c", "-p"]).args(urls)).into_iter();
    let path = open(&SAMPLES, "Sites");
    for name in names {
        let class = path.load(&name).unwrap().unwrap();
        for point in class.methods.iter().flat_map(|it| &it.code).flat_map(|code| &code.points) {
            let (bci, mnemonic, operands) = theirs.next().unwrap();
            let ours = (point.bci, spelled(&point.instruction));
            assert_eq!(ours, (bci, long_form(&mnemonic, &operands)), "{name}");
        }
    }
    assert_eq!(theirs.next(), None);
}

#[test]
fn every_opcode_decodes_as_javap_lists_it() {
    let mut bytes = Vec::new();
    for opcode in (0..202).filter(|it| !["jsr", "jsr_w", "ret", "wide"].contains(&mnemonic(*it))) {
        let mut lone = [0; 24];
        lone[0] = opcode;
        let start = bytes.len();
        decode(&lone, 0).unwrap();
        bytes.extend(lone);
        let length = decode(&bytes, start as u32).unwrap().1 as usize;
        bytes.truncate(start + length);
        if length > 1 && !mnemonic(opcode).ends_with("switch") {
            // It must be an index of the pool, and for newarray a type.
            bytes[start + length.min(3) - 1] = 4;
        }
    }
    let wide = [0xc4, 0x16, 1, 2, 0xc4, 0x3a, 1, 3, 0xc4, 0x84, 1, 4, 0xfe, 0];
    bytes.extend(
        wide.into_iter().chain([0x10, 0xff, 0x11, 0x80, 0, 0x84, 9, 0xfe, 0xa7, 0xff, 0xfe]),
    );
    let body: String = bytes.iter().map(|byte| format!("#{byte} ")).collect();
    let folder = tempfile::tempdir().unwrap();
    let file =
        write(folder.path(), "All.class", &class(&["All", "java/lang/Object"], "f()V", &body));
    let mut next = 0;
    for (bci, name, operands) in listed(Command::new("javap").arg("-c").arg(file)) {
        assert_eq!(bci, next);
        let (instruction, length) = decode(&bytes, bci).unwrap();
        assert_eq!(spelled(&instruction), long_form(&name, &operands));
        let own = mnemonic(bytes[bci as usize]);
        assert!(own == name || own == "wide", "{own} is {name}");
        next += length;
    }
    assert_eq!(next as usize, bytes.len());
}

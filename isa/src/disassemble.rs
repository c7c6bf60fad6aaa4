//! From a word to text, as GNU objdump writes it.

use crate::names::{BARRIERS, PREFETCHES, SPACES, name_of, privileged_name, state_name};
use crate::{Arch, ConditionCodes, Field, Op, Operand, Parts, Reg, Source, Space, decode};

/// The text of the instruction `word` at address `pc`, or `unknown` if `arch` has none such.
///
/// ```
/// use sparcwalk_isa::{Arch, disassemble};
/// assert_eq!(disassemble(0x9de3bfa0, 0x10000, Arch::V8), "save %sp, -96, %sp");
/// assert_eq!(disassemble(0x40000004, 0x10000, Arch::V8), "call 0x10010");
/// ```
pub fn disassemble(word: u32, pc: u64, arch: Arch) -> String {
    let Some(instruction) = decode(word, arch) else {
        return "unknown".to_owned();
    };
    let mut parts = instruction.parts();
    let (mut text, shown) = match synthetic(&parts, arch.has_v9_cpu()) {
        Some((name, shown)) => {
            // `cas` and its kin name the address space in the mnemonic.
            if let Operand::Memory(_, _, space) = &mut parts.operands[0] {
                *space = None;
            }
            (name.to_owned(), shown.to_vec())
        }
        None => (mnemonic(&parts, arch), written_operands(&parts, arch)),
    };
    for (position, index) in shown.into_iter().enumerate() {
        text += if position == 0 { " " } else { ", " };
        let field = parts.op.row().fields[index];
        text += &operand(parts.op, field, parts.operands[index], pc, arch);
    }
    text
}

fn mnemonic(parts: &Parts, arch: Arch) -> String {
    let row = parts.op.row();
    let stem = match parts.op {
        Op::Unimp if arch.has_v9_cpu() => "illtrap",
        Op::Addx if arch.has_v9_cpu() => "addc",
        Op::Addxcc if arch.has_v9_cpu() => "addccc",
        Op::Subx if arch.has_v9_cpu() => "subc",
        Op::Subxcc if arch.has_v9_cpu() => "subccc",
        _ => row.mnemonic,
    };
    let condition = row
        .conditions()
        .find(|(code, name)| *code == parts.condition && !(parts.op.is_branch() && *name == "a"))
        .map_or("", |(_, name)| name);
    let annul = if parts.annul { ",a" } else { "" };
    let prediction = if parts.unlikely { ",pn" } else { "" };
    format!("{stem}{condition}{annul}{prediction}")
}

fn is_zero(operand: Operand) -> bool {
    matches!(operand, Operand::Register(Reg::G0) | Operand::Immediate(0))
}

/// The indices of the operands, less those that go without saying.
fn written_operands(parts: &Parts, arch: Arch) -> Vec<usize> {
    let writes_state = parts.op.row().mnemonic.starts_with("wr");
    let omitted = match parts.operands[..] {
        [Operand::Codes(ConditionCodes::Icc), _] if parts.op == Op::Tcc => Some(0),
        [Operand::Codes(ConditionCodes::Fcc(0)), ..]
            if parts.op.row().mnemonic.starts_with("fcmp") =>
        {
            Some(0)
        }
        [_, _, Operand::State(1..)] if arch.has_v9_cpu() => None,
        [_, Operand::Register(Reg::G0), Operand::Privileged(_)] => Some(1),
        [Operand::Register(Reg::G0), Operand::Immediate(_), Operand::Privileged(_)] => Some(0),
        [_, _, Operand::Privileged(_)] => None,
        [_, second, _] if writes_state && is_zero(second) => Some(1),
        [Operand::Register(Reg::G0), _, _] if writes_state => Some(0),
        _ => None,
    };
    (0..parts.operands.len()).filter(|index| Some(*index) != omitted).collect()
}

/// The synthetic instruction that says the same, and the indices of the operands it keeps.
fn synthetic(parts: &Parts, v9: bool) -> Option<(&'static str, &'static [usize])> {
    use Operand::{Address, Immediate, Memory, Register};
    const G0: Operand = Register(Reg::G0);
    Some(match (parts.op, &parts.operands[..]) {
        (Op::Sethi, [Immediate(0), G0]) => ("nop", &[]),
        (Op::Or, [G0, Immediate(0), _] | [G0, G0, G0]) => ("clr", &[2]),
        (Op::Or, [G0, _, _]) => ("mov", &[1, 2]),
        (Op::Or, &[_, value, _]) if is_zero(value) => ("mov", &[0, 2]),
        (Op::Subcc, [_, _, G0]) => ("cmp", &[0, 1]),
        (Op::Orcc, &[_, value, G0]) if is_zero(value) => ("tst", &[0]),
        (Op::Orcc, [G0, Register(_), G0]) => ("tst", &[1]),
        (Op::Andcc, [_, Immediate(_), G0]) => ("btst", &[1, 0]),
        (Op::Andcc, [_, _, G0]) => ("btst", &[0, 1]),
        (Op::Sub, [G0, from @ Register(_), to]) if from == to => ("neg", &[2]),
        (Op::Sub, [G0, Register(_), _]) => ("neg", &[1, 2]),
        (Op::Add, [from, Immediate(1), to]) if from == to => ("inc", &[2]),
        (Op::Addcc, [from, Immediate(1), to]) if from == to => ("inccc", &[2]),
        (Op::Sub, [from, Immediate(1), to]) if from == to => ("dec", &[2]),
        (Op::Subcc, [from, Immediate(1), to]) if from == to => ("deccc", &[2]),
        (Op::Sra, [from, G0, to]) if v9 && from == to => ("signx", &[2]),
        (Op::Sra, [_, G0, _]) if v9 => ("signx", &[0, 2]),
        (Op::Srl, [from, G0, to]) if v9 && from == to => ("clruw", &[2]),
        (Op::Srl, [_, G0, _]) if v9 => ("clruw", &[0, 2]),
        (Op::Casa, [Memory(_, _, Some(Space::Number(0x80))), ..]) if v9 => ("cas", &[0, 1, 2]),
        (Op::Casa, [Memory(_, _, Some(Space::Number(0x88))), ..]) if v9 => ("casl", &[0, 1, 2]),
        (Op::Casxa, [Memory(_, _, Some(Space::Number(0x80))), ..]) => ("casx", &[0, 1, 2]),
        (Op::Casxa, [Memory(_, _, Some(Space::Number(0x88))), ..]) => ("casxl", &[0, 1, 2]),
        (Op::Save, [G0, G0, G0]) => ("save", &[]),
        (Op::Restore, &[G0, value, G0]) if is_zero(value) => ("restore", &[]),
        (Op::Jmpl, [Address(Reg::I7, Source::Immediate(8)), G0]) => ("ret", &[]),
        (Op::Jmpl, [Address(Reg::O7, Source::Immediate(8)), G0]) => ("retl", &[]),
        (Op::Jmpl, [_, G0]) => ("jmp", &[0]),
        (Op::Jmpl, [_, Register(Reg::O7)]) => ("call", &[0]),
        (Op::St, [G0, _]) => ("clr", &[1]),
        (Op::Stb, [G0, _]) => ("clrb", &[1]),
        (Op::Sth, [G0, _]) => ("clrh", &[1]),
        (Op::Stx, [G0, _]) => ("clrx", &[1]),
        _ => return None,
    })
}

fn operand(op: Op, field: Field, operand: Operand, pc: u64, arch: Arch) -> String {
    match operand {
        Operand::Register(reg) => reg.to_string(),
        Operand::Float(reg) => reg.to_string(),
        Operand::Coprocessor(n) => format!("%c{n}"),
        Operand::Immediate(0) if op == Op::Sethi => "%hi(0)".to_owned(),
        Operand::Immediate(value) if op == Op::Sethi => format!("%hi({:#x})", value << 10),
        Operand::Immediate(value @ 1..) if op == Op::Unimp => format!("{value:#x}"),
        Operand::Immediate(mask) if op == Op::Membar && mask != 0 => {
            let barriers = BARRIERS.iter().filter(|(bit, _)| mask as u8 & bit != 0);
            barriers.map(|(_, name)| *name).collect::<Vec<_>>().join("|")
        }
        Operand::Immediate(function) if field == Field::PrefetchFunction => {
            name_of(PREFETCHES, function as u8).map_or_else(|| function.to_string(), str::to_owned)
        }
        Operand::Immediate(value) => number(value),
        Operand::Displacement(bytes) => {
            format!("{:#x}", arch.truncate(pc.wrapping_add_signed(bytes)))
        }
        Operand::Address(base, offset) if op == Op::Flush && arch.has_v9_cpu() => {
            format!("[ {} ]", sum(base, offset))
        }
        Operand::Address(base, offset) => sum(base, offset),
        Operand::Memory(base, Source::Register(index), _) if field == Field::CoprocessorSources => {
            format!("[ {base} + {index} ]")
        }
        Operand::Memory(base, offset, space) => {
            let space = match space {
                None => String::new(),
                Some(Space::Register) => " %asi".to_owned(),
                Some(Space::Number(asi)) => name_of(SPACES, asi)
                    .filter(|_| arch.has_v9_cpu())
                    .map_or_else(|| format!(" ({asi})"), |name| format!(" {name}")),
            };
            format!("[ {} ]{space}", sum(base, offset))
        }
        Operand::Codes(codes) => codes.to_string(),
        Operand::State(n) => state_name(n, arch),
        Operand::Privileged(n) => privileged_name(n).to_owned(),
        Operand::Implied(name) => name.to_owned(),
    }
}

fn sum(base: Reg, offset: Source) -> String {
    match (base, offset) {
        (_, Source::Register(Reg::G0)) => base.to_string(),
        (_, Source::Register(index)) => format!("{base} + {index}"),
        (_, Source::Immediate(0)) => base.to_string(),
        (Reg::G0, Source::Immediate(value)) => number(value),
        (_, Source::Immediate(value)) => format!("{base} + {}", number(value)),
    }
}

fn number(value: i64) -> String {
    if value <= 9 { value.to_string() } else { format!("{value:#x}") }
}

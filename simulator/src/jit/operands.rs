//! Which guest registers an instruction names.

use sparcwalk_isa::{Field, Instruction, Op, Reg};

/// A set of guest registers, one bit each.
pub(super) type RegSet = u32;

pub(super) fn bit(reg: Reg) -> RegSet {
    1 << reg.number()
}

pub(super) fn members(mut set: RegSet) -> impl Iterator<Item = Reg> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| Reg::new(set.trailing_zeros() as u8))?;
        set &= set - 1;
        Some(lowest)
    })
}

/// Whether an instruction only computes `rd` from its operands, and so never exits.
pub(super) fn is_pure(insn: Instruction) -> bool {
    use Op::*;
    matches!(insn.op(), Sethi | Add | Sub | And | Andn | Or | Orn | Xor | Xnor | Mulx)
        || matches!(insn.op(), Sll | Srl | Sra | Sllx | Srlx | Srax)
}

/// The integer registers that an instruction reads or writes, but for `%g0`.
pub(super) fn named(insn: Instruction) -> RegSet {
    let pair = if matches!(insn.op(), Op::Ldd | Op::Std) { 3 } else { 1 };
    let has_rd = insn.op().row().fields.contains(&Field::Rd);
    sources(insn) | if has_rd { pair << insn.rd().number() & !bit(Reg::G0) } else { 0 }
}

/// Those that it names as `rs1` or `rs2`.
pub(super) fn sources(insn: Instruction) -> RegSet {
    let second = if insn.has_immediate() { 0 } else { bit(insn.rs2()) };
    let sources = insn.op().row().fields.iter().map(|field| match field {
        Field::Rs1 | Field::SwapMemory => bit(insn.rs1()),
        Field::Rs2 => bit(insn.rs2()),
        Field::Source(_) | Field::ShiftCount(_) => second,
        Field::Memory | Field::AlternateMemory | Field::Address => bit(insn.rs1()) | second,
        _ => 0,
    });
    sources.fold(0, |all, some| all | some) & !bit(Reg::G0)
}

//! Reads a guest's instructions, words and functions, for every analysis.

use sparcwalk_isa::{Abi, Addr, Field, Instruction, Op, Reg, decode};
use sparcwalk_simulator::Memory;
use sparcwalk_walker::{SymbolTable, Target, demangled};

/// What the word at `pc` decodes to.
pub fn instruction(target: &(impl Target + ?Sized), pc: Addr) -> Option<Instruction> {
    decode(target.read_u32(pc)?, target.arch())
}

/// A value as wide as a pointer.
pub fn read_word(memory: &Memory, address: Addr, abi: Abi) -> Option<u64> {
    let mut bytes = [0; 8];
    memory.read(address, &mut bytes[8 - abi.word() as usize..]).ok()?;
    Some(u64::from_be_bytes(bytes))
}

/// The demangled name of the function that holds `pc`.
pub fn function_name(symbols: &SymbolTable, pc: Addr) -> Option<String> {
    symbols.function_at(pc)?.name.as_deref().map(demangled)
}

/// The integer register that `insn` writes. `ldd` writes the next one too.
#[inline]
pub fn destination(insn: Instruction) -> Option<Reg> {
    match insn.op() {
        Op::Call => Some(Reg::O7),
        op => (op.row().fields.last() == Some(&Field::Rd)).then(|| insn.rd()),
    }
}

/// Whether `insn` changes `reg`.
pub fn writes(insn: Instruction, reg: Reg) -> bool {
    let is_pair = matches!(insn.op(), Op::Ldd | Op::Ldda);
    reg != Reg::G0
        && destination(insn)
            .is_some_and(|rd| rd == reg || is_pair && rd.number() | 1 == reg.number())
}

/// Whether `insn` takes `reg` as an operand.
#[inline]
pub fn reads(insn: Instruction, reg: Reg) -> bool {
    !matches!(insn.op(), Op::Sethi | Op::Call)
        && (insn.rs1() == reg || !insn.has_immediate() && insn.rs2() == reg)
}

//! The registers and memory that an instruction reads and writes.

use sparcwalk_isa::{Field, FloatReg, Instruction, Op, Precision, Reg};

/// A bit for each integer register, then one for each floating-point word.
pub(super) type Registers = u128;

pub(super) const GLOBALS_AND_OUTS: Registers = 0xffff;
pub(super) const OUTS: Registers = 0xff << 8;
pub(super) const INS: Registers = 0xff << 24;
pub(super) const FLOATS: Registers = (u64::MAX as Registers) << 32;

pub(super) fn integer(reg: Reg) -> Registers {
    1 << reg.number()
}

pub(super) fn floats(first: FloatReg, bytes: u64) -> Registers {
    ((1 << bytes.div_ceil(4).min(16)) - 1) << (32 + first.number())
}

fn bytes_of(precision: Precision) -> u64 {
    match precision {
        Precision::Single => 4,
        Precision::Double => 8,
        Precision::Quad => 16,
    }
}

/// The bytes that it stores, if it is a store.
pub(super) fn stored_bytes(instruction: Instruction) -> Option<i64> {
    Some(match instruction.op() {
        Op::Stb | Op::Stba | Op::Ldstub | Op::Ldstuba => 1,
        Op::Sth | Op::Stha => 2,
        Op::St | Op::Sta | Op::Stf | Op::Stfa | Op::Stfsr | Op::Swap | Op::Swapa => 4,
        Op::Std | Op::Stda | Op::Stx | Op::Stxa | Op::Stdf | Op::Stdfa | Op::Stxfsr => 8,
        Op::Stqf | Op::Stqfa => 16,
        _ => return None,
    })
}

pub(super) fn is_transfer(instruction: Instruction) -> bool {
    instruction.op().is_branch() || matches!(instruction.op(), Op::Call | Op::Jmpl | Op::Return)
}

/// The registers that it reads, and those that it writes.
pub(super) fn registers(instruction: Instruction) -> (Registers, Registers) {
    let (op, mut read, mut written) = (instruction.op(), 0, 0);
    let second = if instruction.has_immediate() { 0 } else { integer(instruction.rs2()) };
    for (index, field) in op.row().fields.iter().enumerate() {
        // A store names its data first.
        let data = if index == 0 { &mut read } else { &mut written };
        match *field {
            Field::Rd if matches!(op, Op::Ldd | Op::Ldda | Op::Std | Op::Stda) => {
                *data |= 3 * integer(instruction.rd())
            }
            Field::Rd => *data |= integer(instruction.rd()),
            Field::Fd(it) if op.row().fields.len() == 1 => {
                written |= floats(instruction.fd(it), bytes_of(it))
            }
            Field::Fd(it) => *data |= floats(instruction.fd(it), bytes_of(it)),
            Field::Fs1(it) => read |= floats(instruction.fs1(it), bytes_of(it)),
            Field::Fs2(it) => read |= floats(instruction.fs2(it), bytes_of(it)),
            Field::Rs1 | Field::SwapMemory => read |= integer(instruction.rs1()),
            Field::Rs2 | Field::Source(_) | Field::ShiftCount(_) => read |= second,
            Field::Memory | Field::AlternateMemory | Field::Address => {
                read |= integer(instruction.rs1()) | second
            }
            _ => {}
        }
    }
    if op == Op::Call {
        written |= integer(Reg::O7);
    }
    (read, written & !integer(Reg::G0))
}

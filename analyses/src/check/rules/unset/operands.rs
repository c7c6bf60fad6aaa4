//! The registers that an instruction reads and writes, and how unset bits pass through it.

use std::sync::LazyLock;

use sparcwalk_isa::{Field, Instruction, Op, Precision, Reg, TABLE};

use super::state::{FIRST_FLOAT, Mask, bit};

/// The registers of one instruction.
#[derive(Clone, Copy, Default)]
pub struct Operands {
    pub first: Mask,
    pub second: Mask,
    /// What a store writes to memory.
    pub stored: Mask,
    pub written: Mask,
}

/// An operation's operands if every register field were 0.
#[derive(Clone, Copy, Default)]
struct Form {
    at_zero: Operands,
    may_have_immediate: bool,
}

fn floats(precision: Precision) -> Mask {
    let words: Mask = match precision {
        Precision::Single => 1,
        Precision::Double => 3,
        Precision::Quad => 15,
    };
    words << FIRST_FLOAT
}

impl Form {
    fn of(op: Op) -> Form {
        let (fields, mut form) = (op.row().fields, Form::default());
        let it = &mut form.at_zero;
        for (index, field) in fields.iter().enumerate() {
            // A store names its data first.
            let data = if index + 1 < fields.len() { &mut it.stored } else { &mut it.written };
            match *field {
                Field::Rd if matches!(op, Op::Ldd | Op::Ldda | Op::Std | Op::Stda) => *data = 3,
                Field::Rd => *data = 1,
                Field::Fd(precision) => *data = floats(precision),
                Field::Fs1(precision) => it.first = floats(precision),
                Field::Fs2(precision) => it.second = floats(precision),
                Field::Rs1 | Field::SwapMemory => it.first = 1,
                Field::Rs2 => it.second = 1,
                Field::Source(_) | Field::ShiftCount(_) => {
                    (it.second, form.may_have_immediate) = (1, true)
                }
                Field::Memory | Field::AlternateMemory | Field::Address | Field::TrapNumber => {
                    (it.first, it.second, form.may_have_immediate) = (1, 1, true)
                }
                _ => {}
            }
        }
        form
    }

    #[inline]
    fn operands(&self, insn: Instruction) -> Operands {
        if insn.op() == Op::Call {
            return Operands { written: bit(Reg::O7), ..Operands::default() };
        }
        let word = insn.word();
        // An odd number stands for a double above `%f31`, and those are not tracked.
        let at = |mask: Mask, field: u32| {
            if mask > 1 << FIRST_FLOAT && field & 1 != 0 { 0 } else { mask << (field & 31) }
        };
        let has_second = !(self.may_have_immediate && insn.has_immediate());
        Operands {
            first: at(self.at_zero.first, word >> 14),
            second: if has_second { at(self.at_zero.second, word) } else { 0 },
            stored: at(self.at_zero.stored, word >> 25),
            written: at(self.at_zero.written, word >> 25),
        }
    }
}

#[inline]
pub fn operands_of(insn: Instruction) -> Operands {
    static FORMS: LazyLock<Vec<Form>> =
        LazyLock::new(|| TABLE.iter().map(|row| Form::of(row.op)).collect());
    FORMS[insn.op() as usize].operands(insn)
}

/// The unset bits of the result of a mask or a shift, from the values and the unset bits of its
/// operands.
pub fn through_mask_or_shift(op: Op, [a, b]: [u64; 2], [in_a, in_b]: [u64; 2]) -> Option<u64> {
    let of_and = |a: u64, b: u64| in_a & in_b | in_a & b | in_b & a;
    Some(match op {
        Op::And | Op::Andcc => of_and(a, b),
        Op::Andn | Op::Andncc => of_and(a, !b),
        Op::Or | Op::Orcc => of_and(!a, !b),
        Op::Orn | Op::Orncc => of_and(!a, b),
        _ if in_b & 63 != 0 => return None,
        Op::Sll => in_a << (b & 31),
        Op::Srl => u64::from(in_a as u32 >> (b & 31)),
        Op::Sra => i64::from(in_a as i32 >> (b & 31)) as u64,
        Op::Sllx => in_a << (b & 63),
        Op::Srlx => in_a >> (b & 63),
        Op::Srax => (in_a as i64 >> (b & 63)) as u64,
        _ => return None,
    })
}

/// The same for any other integer operation. A carry takes unset bits upwards.
pub fn through_arithmetic(insn: Instruction, [a, b]: [u64; 2], [in_a, in_b]: [u64; 2]) -> u64 {
    let upwards = |bits: u64| bits | bits.wrapping_neg();
    let (any, is_same) = (in_a | in_b, !insn.has_immediate() && insn.rs1() == insn.rs2());
    match insn.op() {
        Op::Xor | Op::Xorcc | Op::Xnor | Op::Xnorcc | Op::Sub | Op::Subcc if is_same => 0,
        Op::Xor | Op::Xorcc | Op::Xnor | Op::Xnorcc => any,
        // Compilers add fields that do not overlap, and move by adding 0.
        Op::Add | Op::Save | Op::Restore if (a | in_a) & (b | in_b) == 0 => any,
        Op::Add | Op::Addcc | Op::Addx | Op::Addxcc | Op::Save | Op::Restore => upwards(any),
        Op::Sub | Op::Subcc | Op::Subx | Op::Subxcc | Op::Mulx => upwards(any),
        Op::Umul | Op::Umulcc | Op::Smul | Op::Smulcc => upwards(any & 0xffff_ffff),
        Op::Udiv | Op::Udivcc | Op::Sdiv | Op::Sdivcc if any as u32 == 0 => 0,
        _ => !0,
    }
}

pub fn sets_integer_codes(op: Op) -> bool {
    use Op::*;
    matches!(op, Addcc | Andcc | Orcc | Xorcc | Subcc | Andncc | Orncc | Xnorcc | Addxcc | Subxcc)
        || matches!(op, Umulcc | Smulcc | Udivcc | Sdivcc | Mulscc)
        || matches!(op, Taddcc | Tsubcc | Taddcctv | Tsubcctv)
}

/// Whether it moves its second operand only if a condition holds.
pub fn is_conditional_move(op: Op) -> bool {
    use Op::*;
    matches!(op, Movicc | Movfcc | Movr | Fmovrs | Fmovrd | Fmovrq)
        || matches!(op, Fmovsicc | Fmovsfcc | Fmovdicc | Fmovdfcc | Fmovqicc | Fmovqfcc)
}

/// Whether each word of its result comes from the same word of its one operand.
pub fn is_float_move(op: Op) -> bool {
    use Op::*;
    matches!(op, Fmovs | Fmovd | Fmovq | Fsrc1 | Fsrc1s | Fsrc2 | Fsrc2s)
}

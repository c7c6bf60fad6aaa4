//! Java's arithmetic. A result may take the registers of either operand.

use sparcwalk_classes::{Arithmetic, ValueKind};
use sparcwalk_isa::{Op, Operand, Reg, Source};

use super::Registers::{Float, Pair, Word};
use super::reg::{G0, G1, G3, G4, G5};
use super::{Assembler, Condition, Label, Registers, Width};
use crate::layout::trap;

/// What the processor has no instruction for. HotSpot calls C for the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
pub enum SlowArithmetic {
    FloatRemainder,
    DoubleRemainder,
    // The rest only on V8.
    LongDivide,
    LongRemainder,
    LongToFloat,
    LongToDouble,
    FloatToLong,
    DoubleToLong,
}

/// Whether a second operand of zero throws.
pub fn divides(operation: Arithmetic, kind: ValueKind) -> bool {
    matches!(operation, Arithmetic::Divide | Arithmetic::Remainder)
        && matches!(kind, ValueKind::Int | ValueKind::Long)
}

const Y: Operand = Operand::State(0);

impl Assembler {
    pub fn branch_if_zero(&mut self, kind: ValueKind, value: Registers, to: Label) {
        self.op(Op::Orcc, value.high(), value.reg(), G0);
        self.branch(Condition::EQUAL, Width::of(kind), to);
    }

    /// The operands go in the first two scratches, and the result comes in the first.
    pub(super) fn slow_arithmetic(
        &mut self,
        which: SlowArithmetic,
        operands: (ValueKind, &[Registers]),
        (kind, to): (ValueKind, Registers),
    ) {
        for (nth, operand) in (0..).zip(operands.1) {
            self.move_value(operands.0, *operand, self.scratch(operands.0, nth));
        }
        self.mov(which as i64, G1);
        self.trap(trap::ARITHMETIC);
        self.move_value(kind, self.scratch(kind, 0), to);
    }

    /// A divisor must not be zero.
    pub fn arithmetic(
        &mut self,
        operation: Arithmetic,
        kind: ValueKind,
        [a, b]: [Registers; 2],
        to: Registers,
    ) {
        match (kind, to) {
            (ValueKind::Int, _) if divides(operation, kind) => {
                self.divide_ints(operation, a.reg(), b.reg(), to.reg());
            }
            (ValueKind::Int, _) => {
                self.int_arithmetic(operation, a.reg(), Source::Register(b.reg()), to.reg())
            }
            (_, Word(to)) => self.long_arithmetic(operation, a.reg(), b.reg(), to),
            (_, Pair(..)) => self.pair_arithmetic(operation, a, b, to),
            (_, Float(_)) => self.float_arithmetic(operation, kind, [a, b], to),
        }
    }

    /// Anything but a division.
    pub fn int_arithmetic(&mut self, operation: Arithmetic, a: Reg, b: Source, to: Reg) {
        let op = int_op(operation);
        match (op, b) {
            (Op::Sll | Op::Sra | Op::Srl, Source::Immediate(count)) => {
                self.op(op, a, count & 31, to)
            }
            _ => self.op(op, a, b, to),
        }
    }

    fn divide_ints(&mut self, operation: Arithmetic, a: Reg, b: Reg, to: Reg) {
        let done = self.label();
        self.op(Op::Sra, a, 31, G1);
        self.emit(Op::Wrasr, &[Operand::Register(G1), Operand::Register(G0), Y]);
        // The least int over -1 saturates in `sdiv`, but wraps in Java. The test also gives the
        // write to `%y` the three instructions that it may take.
        self.cmp(b, -1);
        self.branch_and(Condition::EQUAL, Width::Int, done);
        self.sub(G0, a, G1);
        self.op(Op::Sdiv, a, b, G1);
        self.bind(done);
        self.finish_division(operation, Op::Smul, [a, b], to);
    }

    /// The quotient is in `%g1`.
    fn finish_division(&mut self, operation: Arithmetic, multiply: Op, [a, b]: [Reg; 2], to: Reg) {
        if operation == Arithmetic::Divide {
            return self.mov(G1, to);
        }
        self.op(multiply, G1, b, G1);
        self.sub(a, G1, to);
    }

    fn long_arithmetic(&mut self, operation: Arithmetic, a: Reg, b: Reg, to: Reg) {
        match int_op(operation) {
            Op::Sdiv => {
                self.op(Op::Sdivx, a, b, G1);
                self.finish_division(operation, Op::Mulx, [a, b], to);
            }
            Op::Smul => self.op(Op::Mulx, a, b, to),
            Op::Sll => self.op(Op::Sllx, a, b, to),
            Op::Sra => self.op(Op::Srax, a, b, to),
            Op::Srl => self.op(Op::Srlx, a, b, to),
            op => self.op(op, a, b, to),
        }
    }

    fn pair_arithmetic(
        &mut self,
        operation: Arithmetic,
        a: Registers,
        b: Registers,
        to: Registers,
    ) {
        const LONG: ValueKind = ValueKind::Long;
        let mut halves = |low: Op, high: Op| {
            self.op(low, a.reg(), b.reg(), to.reg());
            self.op(high, a.high(), b.high(), to.high());
        };
        match (operation, int_op(operation)) {
            (Arithmetic::Add, _) => halves(Op::Addcc, Op::Addx),
            (Arithmetic::Subtract, _) => halves(Op::Subcc, Op::Subx),
            (Arithmetic::And | Arithmetic::Or | Arithmetic::Xor, op) => halves(op, op),
            (Arithmetic::Multiply, _) => {
                self.op(Op::Umul, a.reg(), b.reg(), G4);
                self.emit(Op::Rdasr, &[Y, Operand::Register(G3)]);
                for (high, low) in [(a.high(), b.reg()), (b.high(), a.reg())] {
                    self.op(Op::Smul, high, low, G5);
                    self.add(G3, G5, G3);
                }
                self.move_value(LONG, Pair(G3, G4), to);
            }
            (Arithmetic::Divide, _) => {
                self.slow_arithmetic(SlowArithmetic::LongDivide, (LONG, &[a, b]), (LONG, to));
            }
            (Arithmetic::Remainder, _) => {
                self.slow_arithmetic(SlowArithmetic::LongRemainder, (LONG, &[a, b]), (LONG, to));
            }
            (_, shift) => self.shift_pair(shift, a, b.reg(), to),
        }
    }

    /// Bits leave the `source` half for the `sink` half.
    fn shift_pair(&mut self, shift: Op, value: Registers, count: Reg, to: Registers) {
        let (source, sink, logical, back) = match shift {
            Op::Sll => (value.reg(), value.high(), Op::Sll, Op::Srl),
            _ => (value.high(), value.reg(), Op::Srl, Op::Sll),
        };
        let done = self.label();
        self.op(shift, source, count, G3);
        self.op(logical, sink, count, G4);
        // By 32 - count in two steps, as the processor takes a count modulo 32.
        self.op(back, source, 1, G1);
        self.op(Op::Xnor, count, G0, G5);
        self.op(back, G1, G5, G1);
        self.op(Op::Or, G4, G1, G4);
        self.op(Op::Andcc, count, 32, G0);
        self.branch(Condition::EQUAL, Width::Int, done);
        self.mov(G3, G4);
        self.op(Op::Sra, if shift == Op::Sra { source } else { G0 }, 31, G3);
        self.bind(done);
        let shifted = if shift == Op::Sll { Pair(G4, G3) } else { Pair(G3, G4) };
        self.move_value(ValueKind::Long, shifted, to);
    }

    fn float_arithmetic(
        &mut self,
        operation: Arithmetic,
        kind: ValueKind,
        operands: [Registers; 2],
        to: Registers,
    ) {
        let precision = usize::from(kind == ValueKind::Double);
        let ops = match operation {
            Arithmetic::Add => [Op::Fadds, Op::Faddd],
            Arithmetic::Subtract => [Op::Fsubs, Op::Fsubd],
            Arithmetic::Multiply => [Op::Fmuls, Op::Fmuld],
            Arithmetic::Divide => [Op::Fdivs, Op::Fdivd],
            _ => {
                let which = [SlowArithmetic::FloatRemainder, SlowArithmetic::DoubleRemainder];
                return self.slow_arithmetic(which[precision], (kind, &operands), (kind, to));
            }
        };
        self.emit(ops[precision], &[operands[0].float(), operands[1].float(), to.float()]);
    }

    pub fn negate(&mut self, kind: ValueKind, value: Registers, to: Registers) {
        match (value, to) {
            (Float(from), Float(into)) => {
                self.emit(Op::Fnegs, &[value.float(), to.float()]);
                self.move_low_half(kind, from, into);
            }
            (Pair(..), _) => {
                self.pair_arithmetic(Arithmetic::Subtract, Pair(G0, G0), value, to);
            }
            _ => self.sub(G0, value.reg(), to.reg()),
        }
    }

    pub(super) fn compare_floats(&mut self, kind: ValueKind, a: Registers, b: Registers) {
        let op = if kind == ValueKind::Double { Op::Fcmpd } else { Op::Fcmps };
        self.emit(
            op,
            &[Operand::Codes(sparcwalk_isa::ConditionCodes::Fcc(0)), a.float(), b.float()],
        );
    }

    /// Gives -1, 0 or 1, or `unordered`.
    pub fn three_way_compare(
        &mut self,
        kind: ValueKind,
        [a, b]: [Registers; 2],
        unordered: i8,
        to: Reg,
    ) {
        let done = self.label();
        let decide = |asm: &mut Assembler, width, outcomes: &[(Condition, i64)]| {
            // V8 needs an instruction between a floating-point comparison and its branch.
            asm.mov(0, G1);
            for (condition, result) in outcomes {
                asm.branch_and(*condition, width, done);
                asm.mov(*result, G1);
            }
        };
        let signed = [(Condition::LESS, -1), (Condition::GREATER, 1)];
        match a {
            Float(_) => {
                self.compare_floats(kind, a, b);
                let unordered = (Condition::UNORDERED, unordered.into());
                let outcomes =
                    [(Condition::FLOAT_LESS, -1), (Condition::FLOAT_GREATER, 1), unordered];
                decide(self, Width::Float, &outcomes);
            }
            Word(reg) => {
                self.cmp(reg, b.reg());
                decide(self, Width::Word, &signed);
            }
            Pair(high, low) => {
                self.cmp(high, b.high());
                decide(self, Width::Int, &signed);
                self.cmp(low, b.reg());
                decide(self, Width::Int, &[(Condition::BELOW, -1), (Condition::ABOVE, 1)]);
            }
        }
        self.bind(done);
        self.mov(G1, to);
    }
}

impl Width {
    pub fn of(kind: ValueKind) -> Width {
        if kind == ValueKind::Int { Width::Int } else { Width::Word }
    }
}

fn int_op(operation: Arithmetic) -> Op {
    match operation {
        Arithmetic::Add => Op::Add,
        Arithmetic::Subtract => Op::Sub,
        Arithmetic::Multiply => Op::Smul,
        Arithmetic::Divide | Arithmetic::Remainder => Op::Sdiv,
        Arithmetic::ShiftLeft => Op::Sll,
        Arithmetic::ShiftRight => Op::Sra,
        Arithmetic::ShiftRightUnsigned => Op::Srl,
        Arithmetic::And => Op::And,
        Arithmetic::Or => Op::Or,
        Arithmetic::Xor => Op::Xor,
    }
}

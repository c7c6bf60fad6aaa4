//! Java's primitive conversions.

use sparcwalk_classes::{Type, ValueKind};
use sparcwalk_isa::Op;

use super::{Assembler, Condition, Registers, SlowArithmetic, Width};

impl Assembler {
    pub fn convert(&mut self, kind: ValueKind, from: Registers, target: Type, to: Registers) {
        use ValueKind::{Double, Float, Int, Long};
        let slow = match (kind, target) {
            (Long, Type::Float) => Some(SlowArithmetic::LongToFloat),
            (Long, Type::Double) => Some(SlowArithmetic::LongToDouble),
            (Float, Type::Long) => Some(SlowArithmetic::FloatToLong),
            (Double, Type::Long) => Some(SlowArithmetic::DoubleToLong),
            _ => None,
        };
        if let Some(which) = slow.filter(|_| !self.is_64_bit()) {
            return self.slow_arithmetic(which, (kind, &[from]), (target.kind(), to));
        }
        match (kind, target) {
            (Int, Type::Byte) => self.narrow(from, 24, Op::Sra, to),
            (Int, Type::Short) => self.narrow(from, 16, Op::Sra, to),
            (Int, Type::Char) => self.narrow(from, 16, Op::Srl, to),
            (Int, Type::Long) => {
                self.op(Op::Sra, from.reg(), 0, to.reg());
                if let Registers::Pair(high, low) = to {
                    self.op(Op::Sra, low, 31, high);
                }
            }
            (Int, Type::Float) => self.convert_to_float(Op::Fitos, kind, from, to),
            (Int, Type::Double) => self.convert_to_float(Op::Fitod, kind, from, to),
            (Long, Type::Float) => self.convert_to_float(Op::Fxtos, kind, from, to),
            (Long, Type::Double) => self.convert_to_float(Op::Fxtod, kind, from, to),
            (Float, Type::Int) => self.convert_to_integer(Op::Fstoi, (kind, from), (Int, to)),
            (Float, Type::Long) => self.convert_to_integer(Op::Fstox, (kind, from), (Long, to)),
            (Double, Type::Int) => self.convert_to_integer(Op::Fdtoi, (kind, from), (Int, to)),
            (Double, Type::Long) => self.convert_to_integer(Op::Fdtox, (kind, from), (Long, to)),
            (Float, Type::Double) => self.emit(Op::Fstod, &[from.float(), to.float()]),
            (Double, Type::Float) => self.emit(Op::Fdtos, &[from.float(), to.float()]),
            _ => self.move_if_apart(from.reg(), to.reg()),
        }
    }

    fn narrow(&mut self, from: Registers, dropped: i64, extend: Op, to: Registers) {
        self.op(Op::Sll, from.reg(), dropped, to.reg());
        self.op(extend, to.reg(), dropped, to.reg());
    }

    /// A floating-point register that holds an integer, and the kind as which its bits move.
    fn integer_in_float(&self, kind: ValueKind) -> (ValueKind, Registers) {
        let moved_as = if kind == ValueKind::Long { ValueKind::Double } else { ValueKind::Float };
        (moved_as, self.scratch(moved_as, 2))
    }

    fn convert_to_float(&mut self, op: Op, kind: ValueKind, from: Registers, to: Registers) {
        let (moved_as, through) = self.integer_in_float(kind);
        self.move_value(moved_as, from, through);
        self.emit(op, &[through.float(), to.float()]);
    }

    /// The processor saturates as Java does, but Java makes 0 of what is not a number.
    fn convert_to_integer(
        &mut self,
        op: Op,
        (kind, from): (ValueKind, Registers),
        (target, to): (ValueKind, Registers),
    ) {
        let ((moved_as, through), done) = (self.integer_in_float(target), self.label());
        self.compare_floats(kind, from, from);
        self.emit(op, &[from.float(), through.float()]);
        self.move_value(moved_as, through, to);
        self.branch_and(Condition::UNORDERED, Width::Float, done);
        self.mov(0, to.reg());
        self.bind(done);
    }
}

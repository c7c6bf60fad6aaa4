//! Explains why operands fit no row of the instruction table.

use sparcwalk_isa::{Arch, Field, Op, Problem};

use super::{
    error::Diagnostic,
    operand::{Form, Written},
    source::Span,
};

/// Why one row does not fit.
pub struct Mismatch {
    pub op: Op,
    pub problem: Problem,
    /// How many operands did fit.
    pub index: usize,
    pub span: Span,
}

impl Mismatch {
    pub fn whole(op: Op, problem: Problem, written: &Written) -> Mismatch {
        Mismatch { op, problem, index: written.arguments.len(), span: written.span }
    }

    /// The row that came closest explains the error.
    pub fn rank(&self) -> (u8, usize) {
        match self.problem {
            Problem::OperandCount(_) => (0, 0),
            Problem::Expected(_) => (1, self.index),
            Problem::NotOn(_) => (2, 0),
            _ => (3, self.index),
        }
    }

    pub fn explain(self, written: &Written) -> Diagnostic {
        let error = self.span.error(self.problem.to_string());
        let is_memory = |span| {
            let mut arguments = written.arguments.iter();
            arguments.any(|given| given.span == span && matches!(given.form, Form::Memory(..)))
        };
        match self.problem {
            Problem::OperandCount(count) => {
                let fields = self.op.row().fields;
                let wanted: Vec<_> =
                    fields[fields.len() - count..].iter().map(|f| f.description()).collect();
                let name = &written.mnemonic;
                match count {
                    0 => self.span.error(format!("`{name}` takes no operands")),
                    1 => self.span.error(format!("`{name}` takes one operand: {}", wanted[0])),
                    _ => self
                        .span
                        .error(format!("`{name}` takes {count} operands"))
                        .help(format!("they are: {}", wanted.join("; "))),
                }
            }
            Problem::OutOfRange { value, .. } if self.op == Op::Sethi => {
                error.help(format!("write `%hi({value:#x})` for the upper 22 bits"))
            }
            Problem::OutOfRange { .. } if self.op == Op::Save => {
                error.help("for a large frame, write `set -size, %g1` and `save %sp, %g1, %sp`")
            }
            Problem::OutOfRange { range, .. } if *range.start() < 0 => {
                error.help("load it into a register first, with `set value, %g1`")
            }
            Problem::NotOn(Arch::V8) => self
                .span
                .error("this is a V9 instruction, and the architecture is v8")
                .help("use --arch v8plus for a 32-bit program, or --arch v9 for a 64-bit one"),
            Problem::NotOn(_) => error.help("V9 dropped it; use --arch v8"),
            Problem::Expected(Field::Rs1 | Field::Rd | Field::Source(_))
                if is_memory(self.span) =>
            {
                error.help(
                    "only loads and stores reach memory: `ld [address], reg`, `st reg, [address]`",
                )
            }
            _ => error,
        }
    }
}

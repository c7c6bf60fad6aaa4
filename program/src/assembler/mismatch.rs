//! Explains why operands fit no row of the instruction table.

use sparcwalk_isa::{Arch, Field, Op, Operand, Problem, Reg};

use super::{
    cause::{Cause, Usage},
    error::Diagnostic,
    expression::{Scope, Term},
    operand::{Form, Offset, Written},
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

    pub fn explain(self, written: &Written, scope: &impl Scope) -> Diagnostic {
        let error = self.span.error(Cause::Encoding(self.problem.clone()));
        let given = written.arguments.iter().find(|given| given.span == self.span);
        let form = given.map(|given| &given.form);
        let is_address = match form {
            Some(
                Form::Value(value)
                | Form::Sum(_, Offset::Value(value))
                | Form::Memory(_, Offset::Value(value), _),
            ) => {
                value.terms.iter().any(|it| matches!(it, Term::Symbol(id) if scope.is_address(*id)))
            }
            _ => false,
        };
        match self.problem {
            Problem::OperandCount(count) => {
                let fields = self.op.row().fields;
                let wanted: Vec<_> =
                    fields[fields.len() - count..].iter().map(|f| f.description()).collect();
                let takes =
                    |usage| self.span.error(Cause::Operands(written.mnemonic.clone(), usage));
                match count {
                    0 => takes(Usage::None),
                    1 => takes(Usage::Only(wanted[0])),
                    _ => {
                        takes(Usage::Count(count)).help(format!("they are: {}", wanted.join("; ")))
                    }
                }
            }
            Problem::OutOfRange { ref range, .. }
                if is_address && *range.start() == -4096 && self.op != Op::Jmpl =>
            {
                self.span.error(Cause::AddressAsImmediate).help(
                    "load the address first, with `set label, %g1`; or after \
                     `sethi %hi(label), %g1`, add `%lo(label)` to `%g1` here",
                )
            }
            Problem::OutOfRange { value, .. } if self.op == Op::Sethi => {
                error.help(format!("write `%hi({value:#x})` for the upper 22 bits"))
            }
            Problem::OutOfRange { .. } if self.op == Op::Save => {
                error.help("for a large frame, write `set -size, %g1` and `save %sp, %g1, %sp`")
            }
            Problem::OutOfRange { .. } if self.op == Op::Jmpl => {
                error.help("go to a label with `ba` or `call`")
            }
            Problem::OutOfRange { range, .. }
                if *range.start() < 0 && matches!(form, Some(Form::Memory(Reg::G0, ..))) =>
            {
                error.help("load the address first, with `set label, %g1`, and use `[%g1]`")
            }
            Problem::OutOfRange { range, .. } if *range.start() < 0 => {
                error.help("load it into a register first, with `set value, %g1`")
            }
            Problem::NotOn(Arch::V8) => self
                .span
                .error(Cause::OnlyOnV9)
                .help("use --arch v8plus for a 32-bit program, or --arch v9 for a 64-bit one"),
            Problem::NotOn(_) => error.help("V9 dropped it; use --arch v8"),
            Problem::Expected(field) => match form.and_then(|form| self.advice(field, form)) {
                Some(advice) => error.help(advice),
                None => error,
            },
            _ => error,
        }
    }

    /// What was probably meant by an operand that does not suit its field.
    fn advice(&self, field: Field, form: &Form) -> Option<&'static str> {
        let fields = self.op.row().fields;
        let is_store = fields.last() == Some(&Field::Memory);
        Some(match (field, form) {
            (Field::Rd, Form::Value(_)) if is_store => {
                "only a register is stored: `mov` it to one first"
            }
            (Field::Rd, Form::Memory(..)) if is_store => "a store is written `st reg, [address]`",
            (Field::Memory, Form::Register(_)) if !is_store => {
                "a load is written `ld [address], reg`"
            }
            (Field::Rs1 | Field::Rd | Field::Source(_), Form::Memory(..)) => {
                "only loads and stores reach memory: `ld [address], reg`, `st reg, [address]`"
            }
            (Field::Rd, Form::Value(_)) => "the destination comes last, as in `mov 5, %o0`",
            (Field::Rs1, Form::Value(_)) => "only the second source may be a constant",
            (Field::Source(_) | Field::Rd, Form::Register(Operand::Float(_)))
                if self.op == Op::Or =>
            {
                "`fmovs` copies a floating-point register; to or from an integer one, go through memory"
            }
            (Field::Displacement(_), Form::Register(_)) => "go to a register's address with `jmp`",
            _ => return None,
        })
    }
}

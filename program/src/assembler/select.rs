//! Chooses the row that fits an instruction's operands, and encodes it.

use sparcwalk_isa::{
    Arch, ConditionCodes, EncodeError, Field, Op, Operand, Parts, Problem, Reg, Source, Space,
    Suffix,
};

use super::{
    cause::Cause,
    error::Result,
    expression::{Expr, Fault, Scope, Value},
    mismatch::Mismatch,
    mnemonic::{Candidate, candidates},
    operand::{Asi, Form, Offset, Written},
    source::Span,
};

/// An expression with no value, and why.
pub type Unknown = (Fault, Span);

/// The architecture that was asked for, and what the source has needed so far.
#[derive(Default)]
pub struct Target {
    requested: Option<Arch>,
    first_v9_only: Option<Span>,
    first_v8_only: Option<Span>,
}

/// Whether GNU as also accepts its constant before the register.
fn is_commutative(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Addcc | Addx | Addxcc | Taddcc | Taddcctv | Save)
        || matches!(op, And | Andcc | Or | Orcc | Xor | Xorcc | Xnor | Xnorcc)
        || matches!(op, Umul | Umulcc | Smul | Smulcc | Umac | Smac)
}

impl Target {
    pub fn new(requested: Option<Arch>) -> Target {
        Target { requested, ..Target::default() }
    }

    pub fn requested(&self) -> Arch {
        self.requested.unwrap_or(Arch::V8)
    }

    /// Notes that a 32-bit object needs a V9 processor, and tells whether it may have one.
    pub fn need_v9(&mut self, span: Span) -> bool {
        if self.requested.is_none() {
            self.first_v9_only.get_or_insert(span);
        }
        self.requested != Some(Arch::V8)
    }

    /// The architecture of the whole program.
    pub fn settled(&self) -> Result<Arch> {
        match (self.first_v9_only, self.first_v8_only) {
            (Some(v9), Some(v8)) => Err(v8.error(Cause::OnlyOnV8).related(v9, "this needs V9")),
            (Some(_), None) => Ok(Arch::V8Plus),
            (None, _) => Ok(self.requested()),
        }
    }

    /// Encodes the instruction at `here`, unless one of its expressions has no value.
    pub fn encode(
        &mut self,
        written: &Written,
        here: Value,
        scope: &impl Scope,
    ) -> Result<Result<u32>, Unknown> {
        let mut best: Option<Mismatch> = None;
        for candidate in candidates(&written.mnemonic) {
            let operands = self.operands(written, candidate.op, here, scope)?;
            match operands.and_then(|operands| self.try_row(written, *candidate, operands)) {
                Ok(word) => return Ok(Ok(word)),
                Err(worse) if best.as_ref().is_some_and(|best| best.rank() >= worse.rank()) => {}
                Err(better) => best = Some(better),
            }
        }
        Ok(Err(best.expect("a real mnemonic has a row").explain(written, scope)))
    }

    /// The arguments as the fields of `op` read them, each with its place.
    fn operands(
        &self,
        written: &Written,
        op: Op,
        here: Value,
        scope: &impl Scope,
    ) -> Result<Result<Vec<(Operand, Span)>, Mismatch>, Unknown> {
        let row = op.row();
        let mut operands = Vec::with_capacity(row.fields.len());
        if row.fields.len() == written.arguments.len() + 1 && row.fields[0] == Field::Codes {
            let implied = match row.suffix {
                Suffix::None => Some(ConditionCodes::Fcc(0)),
                _ => (op == Op::Tcc).then_some(ConditionCodes::Icc),
            };
            operands.extend(implied.map(|codes| (Operand::Codes(codes), written.span)));
        }
        let fields = &row.fields[operands.len()..];
        if fields.len() != written.arguments.len() {
            return Ok(Err(Mismatch::whole(op, Problem::OperandCount(fields.len()), written)));
        }
        // In a 32-bit program 0xfffffff8 is another way to write -8.
        let wrap = |number: i64| match u32::try_from(number) {
            Ok(word) if !self.requested().is_64_bit() => i64::from(word as i32),
            _ => number,
        };
        let number = |value: &Expr| value.number(scope).map(wrap).map_err(|why| (why, value.span));
        let source = |offset: &Offset| match offset {
            Offset::Register(reg) => Ok(Source::Register(*reg)),
            Offset::Value(value) => number(value).map(Source::Immediate),
        };
        for (field, argument) in fields.iter().zip(&written.arguments) {
            let is_address = matches!(field, Field::Address | Field::TrapNumber);
            let operand = match &argument.form {
                Form::Register(Operand::Register(base)) if is_address => {
                    Operand::Address(*base, Source::Register(Reg::G0))
                }
                Form::Register(register) => *register,
                Form::Value(value) if is_address => {
                    Operand::Address(Reg::G0, Source::Immediate(number(value)?))
                }
                Form::Value(target) if matches!(field, Field::Displacement(_)) => {
                    let pc = scope.locate(here).and_then(Value::number);
                    let pc = pc.map_err(|why| (why, target.span))?;
                    Operand::Displacement(number(target)?.wrapping_sub(pc))
                }
                Form::Value(value) => Operand::Immediate(number(value)?),
                Form::Sum(base, offset) => Operand::Address(*base, source(offset)?),
                Form::Memory(base, offset, None) if op == Op::Flush => {
                    Operand::Address(*base, source(offset)?)
                }
                Form::Memory(base, offset, asi) => {
                    let space = match asi {
                        None => None,
                        Some(Asi::Register) => Some(Space::Register),
                        Some(Asi::Value(asi)) => {
                            let value = number(asi)?;
                            let Ok(byte) = u8::try_from(value) else {
                                let problem = Problem::OutOfRange { value, range: 0..=255 };
                                return Ok(Err(Mismatch { op, problem, index: 0, span: asi.span }));
                            };
                            Some(Space::Number(byte))
                        }
                    };
                    Operand::Memory(*base, source(offset)?, space)
                }
            };
            operands.push((operand, argument.span));
        }
        if is_commutative(op)
            && matches!(operands[..], [(Operand::Immediate(_), _), (Operand::Register(_), _), _])
        {
            operands.swap(0, 1);
        }
        Ok(Ok(operands))
    }

    fn try_row(
        &mut self,
        written: &Written,
        Candidate { op, condition, v9_spelling }: Candidate,
        operands: Vec<(Operand, Span)>,
    ) -> Result<u32, Mismatch> {
        let parts = Parts {
            op,
            condition,
            annul: written.annul,
            // On a branch that has no prediction bit, `,pt` must fail as `,pn` does.
            unlikely: written.likely.is_some_and(|likely| !likely || !op.is_predicted()),
            operands: operands.iter().map(|(operand, _)| *operand).collect(),
        };
        let encode = |arch: Arch| match parts.encode(arch) {
            Ok(_) if (v9_spelling || written.v9_spelling) && !arch.has_v9_cpu() => {
                Err(EncodeError { operand: None, problem: Problem::NotOn(arch) })
            }
            result => result,
        };
        let mut result = encode(self.requested());
        if self.requested.is_none() {
            if matches!(result, Err(EncodeError { problem: Problem::NotOn(_), .. })) {
                result = encode(Arch::V8Plus).inspect(|_| {
                    self.first_v9_only.get_or_insert(written.span);
                });
            } else if result.is_ok() && op != Op::Ticc && !op.row().version.runs_on(Arch::V9) {
                self.first_v8_only.get_or_insert(written.span);
            }
        }
        result.map_err(|EncodeError { operand, problem }| match operand {
            Some(index) => Mismatch { op, problem, index, span: operands[index].1 },
            None => Mismatch::whole(op, problem, written),
        })
    }
}

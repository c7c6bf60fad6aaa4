//! Instructions as they are written, before a row of the table is chosen.

use sparcwalk_isa::{Operand, Reg};

use super::{expression::Expr, source::Span};

#[derive(Clone, Debug)]
pub struct Written {
    /// In lower case.
    pub mnemonic: String,
    pub annul: bool,
    /// `Some(true)` for `,pt`.
    pub likely: Option<bool>,
    /// Whether only V9 spells it this way, whatever its encoding.
    pub v9_spelling: bool,
    pub arguments: Vec<Argument>,
    /// The mnemonic's place.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// A register of any kind.
    Register(Operand),
    Value(Expr),
    Sum(Reg, Offset),
    Memory(Reg, Offset, Option<Asi>),
}

#[derive(Clone, Debug)]
pub enum Offset {
    Register(Reg),
    Value(Expr),
}

#[derive(Clone, Debug)]
pub enum Asi {
    Register,
    /// Boxed, as it is rare and would make every operand half as large again.
    Value(Box<Expr>),
}

impl Form {
    /// The base and offset that it means when it stands for an address.
    pub fn into_sum(self) -> Option<(Reg, Offset)> {
        match self {
            Form::Register(Operand::Register(base)) => Some((base, Offset::Register(Reg::G0))),
            Form::Value(value) => Some((Reg::G0, Offset::Value(value))),
            Form::Sum(base, offset) => Some((base, offset)),
            _ => None,
        }
    }
}

pub fn has_shape(arguments: &[Argument], shape: &str) -> bool {
    arguments.len() == shape.len()
        && arguments.iter().zip(shape.chars()).all(|(argument, letter)| {
            matches!(
                (letter, &argument.form),
                ('?', _)
                    | ('r', Form::Register(Operand::Register(_)))
                    | ('s', Form::Register(Operand::State(_) | Operand::Implied(_)))
                    | ('v', Form::Value(_))
                    | ('+', Form::Sum(..))
                    | ('m', Form::Memory(_, _, None))
            )
        })
}

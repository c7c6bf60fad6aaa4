//! Expressions and their values.

use super::{
    sections::{Place, SectionId},
    source::Span,
};

/// An expression in postfix order, so that no length of it can overflow the stack.
#[derive(Clone, Debug)]
pub struct Expr {
    pub terms: Vec<Term>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Value(Value),
    Symbol(SymbolId),
    Unary(Unary),
    Binary(Binary),
}

/// A number, or until sections are placed, an offset into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub section: Option<SectionId>,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Not,
    /// `width` bits from bit `low` up, as `%hi` and its kin take.
    Bits {
        low: u32,
        width: u32,
    },
    /// `%hix`: the complement of what `%hi` takes.
    Hix,
    /// `%lox`: the low ten bits under a run of ones.
    Lox,
    /// The value itself, which must fit in 32 bits.
    Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Or,
    And,
    Xor,
    Add,
    Subtract,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Both,
    Either,
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It needs a later definition, or an address.
    NotYet,
    DivisionByZero,
    WiderThanWord(i64),
    Undefined(SymbolId),
    Cycle(SymbolId),
    NotLoaded(SectionId),
}

impl From<i64> for Value {
    fn from(offset: i64) -> Value {
        Value { section: None, offset }
    }
}

impl From<Place> for Value {
    fn from(place: Place) -> Value {
        Value { section: Some(place.section), offset: place.offset as i64 }
    }
}

impl Value {
    pub fn number(self) -> Result<i64, Fault> {
        if self.section.is_none() { Ok(self.offset) } else { Err(Fault::NotYet) }
    }
}

impl Unary {
    pub const HI: Unary = Unary::Bits { low: 10, width: 22 };
    pub const LO: Unary = Unary::Bits { low: 0, width: 10 };
    pub const HH: Unary = Unary::Bits { low: 42, width: 22 };
    pub const HM: Unary = Unary::Bits { low: 32, width: 10 };

    pub fn apply(self, value: i64) -> i64 {
        match self {
            Unary::Negate => value.wrapping_neg(),
            Unary::Not => !value,
            Unary::Bits { low, width } => value >> low & ((1 << width) - 1),
            Unary::Hix => Unary::HI.apply(!value),
            Unary::Word => value,
            Unary::Lox => value | !0x3ff,
        }
    }
}

impl Binary {
    fn apply(self, left: Value, right: Value) -> Result<Value, Fault> {
        use Binary::*;
        let section = match (self, left.section, right.section) {
            (_, None, None) => None,
            (Add | Subtract, section, None) | (Add, None, section) => section,
            (Subtract, first, second) if first == second => None,
            _ => return Err(Fault::NotYet),
        };
        let (a, b) = (left.offset, right.offset);
        let count = u32::try_from(b).unwrap_or(u32::MAX);
        // As in GNU as, a true comparison is -1 and `>>` brings in zeros.
        let truth = |holds: bool| -i64::from(holds);
        let offset = match self {
            Divide | Remainder if b == 0 => return Err(Fault::DivisionByZero),
            Multiply => a.wrapping_mul(b),
            Divide => a.wrapping_div(b),
            Remainder => a.wrapping_rem(b),
            ShiftLeft => a.unbounded_shl(count),
            ShiftRight => (a as u64).unbounded_shr(count) as i64,
            Or => a | b,
            And => a & b,
            Xor => a ^ b,
            Add => a.wrapping_add(b),
            Subtract => a.wrapping_sub(b),
            Equal => truth(a == b),
            NotEqual => truth(a != b),
            Less => truth(a < b),
            LessOrEqual => truth(a <= b),
            Greater => truth(a > b),
            GreaterOrEqual => truth(a >= b),
            Both => (a != 0 && b != 0).into(),
            Either => (a != 0 || b != 0).into(),
        };
        Ok(Value { section, offset })
    }
}

/// Gives values to the leaves of an expression.
pub trait Scope {
    fn symbol(&self, id: SymbolId) -> Result<Value, Fault>;

    /// Whether a symbol is known to name a place, as against a number.
    fn is_address(&self, _: SymbolId) -> bool {
        false
    }

    /// Turns an offset into an address, once sections are placed.
    fn locate(&self, value: Value) -> Result<Value, Fault> {
        Ok(value)
    }
}

impl Expr {
    pub fn constant(value: i64, span: Span) -> Expr {
        Expr { terms: vec![Term::Value(value.into())], span }
    }

    pub fn then(&self, operator: Unary) -> Expr {
        let terms = self.terms.iter().copied().chain([Term::Unary(operator)]).collect();
        Expr { terms, span: self.span }
    }

    pub fn minus(mut self, origin: Value) -> Expr {
        self.terms.extend([Term::Value(origin), Term::Binary(Binary::Subtract)]);
        self
    }

    pub fn evaluate(&self, scope: &impl Scope) -> Result<Value, Fault> {
        let mut stack: Vec<Value> = Vec::new();
        let pop = |stack: &mut Vec<Value>| stack.pop().expect("the parser gives each operand");
        for term in &self.terms {
            let value = match *term {
                Term::Value(value) => scope.locate(value)?,
                Term::Symbol(id) => scope.symbol(id)?,
                Term::Unary(operator) => match (operator, pop(&mut stack).number()?) {
                    (Unary::Word, number) if !(-(1 << 31)..1 << 32).contains(&number) => {
                        return Err(Fault::WiderThanWord(number));
                    }
                    (_, number) => operator.apply(number).into(),
                },
                Term::Binary(operator) => {
                    let right = pop(&mut stack);
                    operator.apply(pop(&mut stack), right)?
                }
            };
            stack.push(value);
        }
        Ok(pop(&mut stack))
    }

    pub fn number(&self, scope: &impl Scope) -> Result<i64, Fault> {
        self.evaluate(scope)?.number()
    }
}

/// One definition of a name. Assigning to a name again makes a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub usize);

//! The types in a method's locals and on its stack.

use std::fmt;

use super::Hierarchy;
use crate::ValueKind;
use crate::error::{Cause, Checked, ensure};
use crate::types::FieldType;

/// What the verifier knows of one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot<'a> {
    /// Nothing that may be used.
    Top,
    /// An int, long, float or double.
    Number(ValueKind),
    /// The second slot of a long or double.
    Half,
    Null,
    Object(FieldType<'a>),
    /// The receiver of a constructor, until it has called another.
    UninitializedThis,
    /// What the `new` at this bci made, until its constructor is called.
    Uninitialized(u32),
}

impl<'a> Slot<'a> {
    pub const INT: Self = Slot::Number(ValueKind::Int);

    pub fn of(declared: FieldType<'a>) -> Self {
        match declared.stored().kind() {
            ValueKind::Reference => Slot::Object(declared),
            number => Slot::Number(number),
        }
    }

    pub fn kind(self) -> Option<ValueKind> {
        match self {
            Slot::Top | Slot::Half => None,
            Slot::Number(kind) => Some(kind),
            _ => Some(ValueKind::Reference),
        }
    }

    pub fn is_wide(self) -> bool {
        self.kind().is_some_and(|kind| kind.slots() == 2)
    }

    /// Itself, and its second half if it has one.
    pub fn spread(self) -> impl Iterator<Item = Self> {
        [self].into_iter().chain(self.is_wide().then_some(Slot::Half))
    }

    pub fn passes_as(self, wanted: Slot, hierarchy: &mut Hierarchy) -> Checked<bool> {
        match (self, wanted) {
            (_, Slot::Top) | (Slot::Null, Slot::Object(_)) => Ok(true),
            (Slot::Object(from), Slot::Object(to)) => hierarchy.is_assignable(from, to),
            _ => Ok(self == wanted),
        }
    }
}

impl fmt::Display for Slot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Slot::Top => f.write_str("no value"),
            Slot::Number(kind) => f.write_str(&format!("{kind:?}").to_lowercase()),
            Slot::Half => f.write_str("half of a long or double"),
            Slot::Null => f.write_str("null"),
            Slot::Object(class) => f.write_str(&class.spelled()),
            Slot::UninitializedThis => f.write_str("uninitialized this"),
            Slot::Uninitialized(bci) => write!(f, "the uninitialized object from bci {bci}"),
        }
    }
}

#[derive(Clone, Default)]
pub struct Frame<'a> {
    /// Those past the end are [`Slot::Top`].
    pub locals: Vec<Slot<'a>>,
    pub stack: Vec<Slot<'a>>,
    /// A constructor has yet to call another, whether or not a local still holds `this`.
    pub is_constructing: bool,
}

impl<'a> Frame<'a> {
    pub fn local(&self, index: usize) -> Slot<'a> {
        *self.locals.get(index).unwrap_or(&Slot::Top)
    }

    pub fn set_local(&mut self, index: usize, value: Slot<'a>) {
        let end = index + value.spread().count();
        self.locals.resize(self.locals.len().max(end), Slot::Top);
        // What is left of a long or double that is partly overwritten cannot be used.
        if self.locals[index] == Slot::Half {
            self.locals[index - 1] = Slot::Top;
        }
        if self.local(end) == Slot::Half {
            self.locals[end] = Slot::Top;
        }
        self.locals.splice(index..end, value.spread());
    }

    /// Pops one value, of one slot or two.
    pub fn pop(&mut self) -> Checked<Slot<'a>> {
        match self.stack.pop().ok_or(Cause::EmptyStack)? {
            Slot::Half => self.pop(),
            value => Ok(value),
        }
    }

    pub fn replace(&mut self, old: Slot<'a>, new: Slot<'a>) {
        let slots = self.locals.iter_mut().chain(&mut self.stack);
        slots.filter(|slot| **slot == old).for_each(|slot| *slot = new);
    }

    /// Checks that this frame, but with `stack`, may arrive where the stack map has `declared`.
    pub fn check_arrival(
        &self,
        stack: &[Slot],
        declared: &Frame,
        hierarchy: &mut Hierarchy,
    ) -> Checked {
        hierarchy.budget.spend(1 + declared.locals.len() + declared.stack.len())?;
        let (depth, wanted) = (stack.len(), declared.stack.len());
        ensure!(depth == wanted, Cause::DepthDiffers(depth, wanted));
        let locals =
            declared.locals.iter().enumerate().map(|(i, to)| ("local", i, self.local(i), to));
        let stack =
            declared.stack.iter().enumerate().map(|(i, to)| ("stack slot", i, stack[i], to));
        for (place, index, found, wanted) in locals.chain(stack) {
            let fits = found.passes_as(*wanted, hierarchy)?;
            ensure!(fits, Cause::SlotDiffers(place, index, found.to_string(), wanted.to_string()));
        }
        ensure!(declared.is_constructing || !self.is_constructing, Cause::ThisDiffers);
        Ok(())
    }
}

//! What each instruction takes from the frame and leaves in it (JVMS 4.10.1.9).

use super::Verifier;
use super::frame::Slot;
use crate::error::{Cause, Checked, ensure};
use crate::types::{FieldType, OBJECT, THROWABLE};
use crate::{Instruction, StackShuffle, Type, ValueKind};

const ANY_OBJECT: Slot = Slot::Object(FieldType::class(OBJECT));

impl<'a> Verifier<'a, '_> {
    pub(super) fn step(&mut self, instruction: &Instruction) -> Checked {
        if let Some(result) = self.result_of(instruction)? {
            self.frame.stack.extend(result.spread());
        }
        Ok(())
    }

    /// Takes the operands, and gives the value to push.
    fn result_of(&mut self, instruction: &Instruction) -> Checked<Option<Slot<'a>>> {
        use Instruction::*;
        Ok(Some(match *instruction {
            Push(ValueKind::Reference, _) => Slot::Null,
            Push(kind, _) => Slot::Number(kind),
            LoadConstant(index) => self.loadable(index)?,
            Load(kind, index) => self.local(kind, index)?,
            ArrayLoad(element) => self.pop_element(element)?,
            ArrayLength => self.pop_array().map(|_| Slot::INT)?,
            Arithmetic(operation, kind) => {
                self.pop_kind(operation.second_kind(kind))?;
                self.pop_kind(kind)?
            }
            Negate(kind) => self.pop_kind(kind)?,
            Convert(from, to) => self.pop_kind(from).map(|_| Slot::Number(to.kind()))?,
            Compare(kind, _) => self.pop_several(kind, 2).map(|()| Slot::INT)?,
            GetStatic(index) => self.field(index)?.1,
            GetField(index) => self.get_field(index)?,
            Invoke(how, index) => return self.invoke(how, index),
            New(index) => self.new_object(index)?,
            NewArray(element) => {
                let element = FieldType::primitive(element).ok_or(Cause::NoPrimitive)?;
                self.new_array(element.array()?, 1)?
            }
            NewReferenceArray(index) => {
                let array = self.class(index)?.array()?;
                self.new_array(array, 1)?
            }
            NewMultiArray(index, lengths) => {
                let array = self.class(index)?;
                self.new_array(array, lengths)?
            }
            CheckCast(index) => self.pop(ANY_OBJECT).and(self.class(index)).map(Slot::Object)?,
            InstanceOf(index) => self.pop(ANY_OBJECT).and(self.class(index)).map(|_| Slot::INT)?,
            _ => return self.consume(instruction).map(|()| None),
        }))
    }

    /// The instructions that have no result.
    fn consume(&mut self, instruction: &Instruction) -> Checked {
        use Instruction::*;
        match *instruction {
            Store(kind, index) => self.store(kind, index),
            Increment(index, _) => self.local(ValueKind::Int, index).map(drop),
            ArrayStore(element) => {
                self.pop(match element.kind() {
                    ValueKind::Reference => ANY_OBJECT,
                    number => Slot::Number(number),
                })?;
                self.pop_element(element).map(drop)
            }
            Shuffle(shuffle) => self.shuffle(shuffle),
            IfZero(_, kind, _) => self.pop_several(kind, 1),
            If(_, kind, _) => self.pop_several(kind, 2),
            Switch { .. } => self.pop(Slot::INT),
            Return(kind) => self.leave(kind),
            PutStatic(index) => self.field(index).and_then(|(_, value)| self.pop(value)),
            PutField(index) => self.put_field(index),
            Throw => self.pop(Slot::Object(FieldType::class(THROWABLE))),
            MonitorEnter | MonitorExit => self.pop_several(ValueKind::Reference, 1),
            _ => Ok(()),
        }
    }

    pub(super) fn pop(&mut self, wanted: Slot) -> Checked {
        let found = self.frame.pop()?;
        ensure!(
            found.passes_as(wanted, self.hierarchy)?,
            Cause::Operand(wanted.to_string(), found.to_string())
        );
        Ok(())
    }

    /// A reference may be uninitialized here.
    fn pop_kind(&mut self, kind: ValueKind) -> Checked<Slot<'a>> {
        let found = self.frame.pop()?;
        ensure!(
            found.kind() == Some(kind),
            Cause::Operand(Slot::Number(kind).to_string(), found.to_string())
        );
        Ok(found)
    }

    fn pop_several(&mut self, kind: ValueKind, count: u8) -> Checked {
        (0..count).try_for_each(|_| self.pop_kind(kind).map(drop))
    }

    fn local(&self, kind: ValueKind, index: u16) -> Checked<Slot<'a>> {
        let found = self.frame.local(index.into());
        let wanted = Slot::Number(kind);
        ensure!(
            found.kind() == Some(kind),
            Cause::Local(wanted.to_string(), index, found.to_string())
        );
        Ok(found)
    }

    fn store(&mut self, kind: ValueKind, index: u16) -> Checked {
        let (index, limit) = (usize::from(index), self.subject.code.max_locals);
        ensure!(index + kind.slots() <= limit.into(), Cause::PastLocals(index, limit));
        let value = self.pop_kind(kind)?;
        if self.frame.local(index) != value {
            self.frame.set_local(index, value);
            self.kinds = None;
        }
        Ok(())
    }

    /// Pops an array and gives the type of its elements, or `None` if it is null.
    fn pop_array(&mut self) -> Checked<Option<FieldType<'a>>> {
        match self.frame.pop()? {
            Slot::Null => Ok(None),
            Slot::Object(array) if array.dimensions() > 0 => Ok(array.component()),
            found => Err(Cause::NotArray(found.to_string())),
        }
    }

    /// Pops an index and an array, and gives the element.
    fn pop_element(&mut self, wanted: Type) -> Checked<Slot<'a>> {
        self.pop(Slot::INT)?;
        let Some(element) = self.pop_array()? else {
            return Ok(FieldType::primitive(wanted).map_or(Slot::Null, Slot::of));
        };
        let found = element.stored();
        let fits = found == wanted || (found, wanted) == (Type::Boolean, Type::Byte);
        ensure!(fits, Cause::OtherElements(element.spelled()));
        Ok(Slot::of(element))
    }

    fn new_array(&mut self, array: FieldType<'a>, lengths: u8) -> Checked<Slot<'a>> {
        let fits = (1..=array.dimensions()).contains(&lengths);
        ensure!(fits, Cause::BadLengths(array.spelled(), lengths));
        self.pop_several(ValueKind::Int, lengths)?;
        Ok(Slot::Object(array))
    }

    fn shuffle(&mut self, StackShuffle { pops, pushes }: StackShuffle) -> Checked {
        let stack = &mut self.frame.stack;
        let base = stack.len().checked_sub(pops).ok_or(Cause::TooFewSlots)?;
        let popped = stack.split_off(base);
        ensure!(!popped.contains(&Slot::Top), Cause::MovesTop);
        // Every run of slots that is moved begins at the deepest or at the first to be pushed.
        let splits = [0].iter().chain(pushes.first()).any(|start| popped[*start] == Slot::Half);
        ensure!(!splits, Cause::SplitsValue);
        stack.extend(pushes.iter().map(|index| popped[*index]));
        Ok(())
    }

    fn leave(&mut self, kind: Option<ValueKind>) -> Checked {
        let declared = &self.subject.declared;
        let result = declared.result;
        ensure!(
            kind == result.map(|result| result.stored().kind()),
            Cause::OtherResult(declared.spelled_result())
        );
        ensure!(!self.frame.is_constructing, Cause::ReturnsUninitialized);
        result.map_or(Ok(()), |result| self.pop(Slot::of(result)))
    }
}

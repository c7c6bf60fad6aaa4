//! The frames that a method declares: its first, and those of its StackMapTable (JVMS 4.7.4).

use std::collections::BTreeMap;

use super::Subject;
use super::frame::{Frame, Slot};
use crate::budget::Budget;
use crate::error::{Cause, Checked, ensure};
use crate::read::{Declared, MapEntry};
use crate::types::{CONSTRUCTOR, FieldType, OBJECT};
use crate::{Instruction, ValueKind};

impl<'a> Subject<'a> {
    pub fn first_frame(&self) -> Checked<Frame<'a>> {
        let is_constructing = self.method.name == CONSTRUCTOR && self.class.name != OBJECT;
        let this = Slot::Object(FieldType::class(&self.class.name));
        let this = if is_constructing { Slot::UninitializedThis } else { this };
        let receiver = (!self.method.access.is_static()).then_some(this);
        let parameters = self.declared.parameters.iter().map(|parameter| Slot::of(*parameter));
        let locals: Vec<_> =
            receiver.into_iter().chain(parameters).flat_map(Slot::spread).collect();
        ensure!(locals.len() <= self.code.max_locals.into(), Cause::ParametersExceedLocals);
        Ok(Frame { locals, stack: Vec::new(), is_constructing })
    }

    pub fn declared_frames(&self, budget: &mut Budget) -> Checked<BTreeMap<u32, Frame<'a>>> {
        let mut frames = BTreeMap::new();
        let mut frame = self.first_frame()?;
        let mut earliest = 0;
        for entry in self.map {
            let bci = earliest + u32::from(entry.offset_delta);
            let is_placed = self.instruction(bci).is_some();
            ensure!(is_placed, Cause::MisplacedFrame(bci));
            self.advance(&mut frame, entry).map_err(|cause| cause.at(bci))?;
            budget.spend((frame.locals.len() + frame.stack.len()) * size_of::<Slot>() / 4)?;
            frames.insert(bci, frame.clone());
            earliest = bci + 1;
        }
        Ok(frames)
    }

    fn advance(&self, frame: &mut Frame<'a>, entry: &'a MapEntry) -> Checked {
        if entry.is_full {
            frame.locals.clear();
        }
        for _ in 0..entry.dropped {
            frame.locals.pop_if(|slot| *slot == Slot::Half);
            frame.locals.pop().ok_or(Cause::ChopsTooMany)?;
        }
        frame.locals.extend(self.slots(&entry.added)?);
        frame.stack = self.slots(&entry.stack)?;
        frame.is_constructing = frame.locals.contains(&Slot::UninitializedThis);
        ensure!(frame.locals.len() <= self.code.max_locals.into(), Cause::MapExceedsLocals);
        ensure!(frame.stack.len() <= self.code.max_stack.into(), Cause::MapExceedsStack);
        Ok(())
    }

    fn slots(&self, types: &'a [Declared]) -> Checked<Vec<Slot<'a>>> {
        let mut slots = Vec::new();
        for declared in types {
            let slot = match declared {
                Declared::Top => Slot::Top,
                Declared::Integer => Slot::INT,
                Declared::Float => Slot::Number(ValueKind::Float),
                Declared::Long => Slot::Number(ValueKind::Long),
                Declared::Double => Slot::Number(ValueKind::Double),
                Declared::Null => Slot::Null,
                Declared::UninitializedThis => Slot::UninitializedThis,
                Declared::Uninitialized { code_offset } => {
                    let bci = u32::from(*code_offset);
                    let is_new = matches!(self.instruction(bci), Some(Instruction::New(_)));
                    ensure!(is_new, Cause::MapNamesNoNew(bci));
                    Slot::Uninitialized(bci)
                }
                Declared::Object { class_name } => Slot::Object(FieldType::named(class_name)?),
            };
            slots.extend(slot.spread());
        }
        Ok(slots)
    }
}

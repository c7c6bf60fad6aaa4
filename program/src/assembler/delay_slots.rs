//! Warns coursework of the delay slots that it seems to have forgotten.

use sparcwalk_isa::{NOP, Op};

use super::{
    cause::Cause,
    error::Result,
    expression::{Binary, Term},
    mnemonic::candidates,
    operand::{Argument, Form, Written},
    pass::Pass,
    sections::SectionId,
    source::Span,
};

const ADD_NOP: &str = "the instruction after a call, branch or return runs too: put `nop` there";

fn transfers(written: &Written) -> bool {
    let op = candidates(&written.mnemonic).first().map(|candidate| candidate.op);
    op.is_some_and(|op| op.is_branch() || matches!(op, Op::Call | Op::Jmpl | Op::Return))
}

fn has_slot(written: &Written) -> bool {
    let skips = written.annul && matches!(&*written.mnemonic, "b" | "ba" | "bn" | "fba" | "fbn");
    transfers(written) && !skips
}

impl Pass {
    /// The transfer whose delay slot comes next.
    fn open_slot(&self) -> Option<Span> {
        let here = self.sections.here();
        let (offset, span) = self.last_transfers.get(&here.section.0)?;
        (*offset == here.offset).then_some(*span)
    }

    /// Makes a `set` in a delay slot one instruction if it can be, though its value comes later.
    pub fn shorten_set(&mut self, written: &mut Written) -> Result<()> {
        if let ("set", [Argument { form: Form::Value(value), .. }, _], Some(_)) =
            (&*written.mnemonic, &written.arguments[..], self.open_slot())
        {
            let mut is_small = value.clone();
            let steps = [(4096, Binary::Add), (13, Binary::ShiftRight), (0, Binary::Equal)];
            for (operand, operator) in steps {
                is_small.terms.extend([Term::Value(operand.into()), Term::Binary(operator)]);
            }
            if self.value_now(is_small)? != 0 {
                written.mnemonic = "mov".to_owned();
            }
        }
        Ok(())
    }

    /// Sees the real instructions of one statement, before they are laid out.
    pub fn watch_slot(&mut self, real: &[Written], is_labelled: bool, span: Span) {
        let ([first, ..], true) = (real, self.dialect.is_course) else { return };
        if let Some(transfer) = self.open_slot() {
            let is_entry = first.mnemonic == "save" && is_labelled;
            let fault = match real.len() {
                2.. => Some("only the first half of this `set` fits in it"),
                _ if transfers(first) => Some("this second jump stands in it"),
                _ => is_entry.then_some("the next function's `save` stands in it"),
            };
            if let Some(fault) = fault {
                let warning = transfer.error(Cause::DelaySlotTaken);
                self.warn(warning.related(span, fault).help(ADD_NOP));
            }
        }
        if has_slot(first) {
            let here = self.sections.here();
            self.last_transfers.insert(here.section.0, (here.offset + 4, span));
        }
    }

    /// Fills the delay slots that the end of a file leaves empty.
    pub fn close_slots(&mut self) -> Result<()> {
        for (section, (offset, span)) in std::mem::take(&mut self.last_transfers) {
            self.sections.switch(SectionId(section));
            let here = self.sections.here();
            if here.offset == offset {
                let warning = span.error(Cause::DelaySlotAdded);
                self.warn(warning.help(ADD_NOP));
                self.sections.emit(&NOP.to_be_bytes(), 1, span)?;
                self.code.push((here, span));
            }
        }
        Ok(())
    }
}

//! Turns the top frame from machine code into an interpreted one.

use std::collections::BTreeMap;

use sparcwalk_isa::Addr;

use super::{SoftwareVm, Stuck};
use crate::{Location, Rule, managed::Edit};

impl SoftwareVm<'_> {
    /// Rebuilds the top frame in the first interpreted layout, to go on in the interpreter `delta`
    /// bytes before the bytecode that its machine pc stands for.
    pub fn convert_to_interpreter_frame(&self, delta: i64) -> Result<Vec<Edit>, Stuck> {
        let (words, stack, objects) = (self.words, self.stack, self.objects()?);
        let frame = self.top_frame()?;
        self.rules.require(Rule::ConvertNotMachineCode, frame.code.is_some())?;
        let layout = stack.kinds.iter().find(|kind| !kind.machine_code);
        let layout = layout.ok_or(Stuck::Undescribed("an interpreted frame"))?;
        let interpreter =
            stack.interpreter.as_ref().ok_or(Stuck::Undescribed("the `interpreter`"))?;

        let pc = self.bytecode_pc(&frame)?;
        let ip = objects.ip_origin(frame.method).plus(pc).offset(delta.wrapping_neg());
        let pcs = objects.pcs(frame.method)?;
        self.rules.require(Rule::IpOutsideMethod, pcs.contains(&pc.wrapping_sub(delta as u64)))?;

        let growth = i64::from(frame.layout.first_temp) - i64::from(layout.first_temp);
        let old_sp = words.operand(&stack.sp)?;
        let sp = words.at(old_sp, -growth);
        let pages = self.pages()?;
        self.rules.require(Rule::PageChain, pages[frame.page].range.contains(&sp))?;

        // Every word is read before any is written, so the order of the edits does not matter.
        let mut slots = BTreeMap::<i64, Addr>::new();
        for slot in words.between(frame.fp, old_sp)..=frame.layout.first_temp.into() {
            slots.insert(slot - growth, words.get(frame.fp, slot)?);
        }
        for (from, to) in
            [(frame.layout.receiver, layout.receiver), (frame.layout.context, layout.context)]
        {
            if let Some((from, to)) = from.zip(to) {
                slots.insert(to.into(), words.get(frame.fp, from)?);
            }
        }
        slots.extend(layout.saved_ip.map(|slot| (slot.into(), Addr(0))));
        slots.insert(layout.method.into(), frame.method);
        let flags = [
            (layout.arguments, frame.arguments.into()),
            (layout.has_context, frame.has_context.into()),
            (layout.is_block, frame.is_block.into()),
        ];
        for (field, value) in flags.into_iter().filter_map(|(field, value)| Some((field?, value))) {
            // A word of flags looks like a small integer.
            slots.entry(field.word.into()).or_insert(Addr(1)).0 |= field.holding(value);
        }

        let slots = slots
            .into_iter()
            .map(|(slot, value)| (Location::Memory(words.at(frame.fp, slot)), value));
        let registers =
            [(Some(&stack.sp), sp), (Some(&stack.ip), ip), (stack.method.as_ref(), frame.method)];
        let registers = registers
            .into_iter()
            .filter_map(|(operand, value)| Some((operand?.location()?, value)));
        let writes = slots.chain(registers).map(|(location, value)| words.write(location, value));
        Ok(writes.chain([Edit::Jump(interpreter.get())]).collect())
    }
}

//! What must hold of every frame while the stack is whole.

use sparcwalk_isa::Addr;

use super::{Activation, Objects, SoftwareFrame, SoftwareVm, Stuck};
use crate::Rule;

impl SoftwareVm<'_> {
    /// The rules that an activation breaks. Most need an `object_memory`.
    pub fn violations(&self, activation: &Activation<'_>) -> Vec<Rule> {
        let mut broken = Vec::new();
        match (activation, &self.objects) {
            (Activation::Frame(frame), Some(objects)) => self.judge(frame, objects, &mut broken),
            (Activation::Frame(frame), None) => broken.extend(self.judge_ip(frame)),
            (Activation::Context(context), Some(objects)) => {
                let held = [context.address, context.method, context.receiver];
                if !held.iter().all(|value| is_in_heap(*value, objects)) {
                    broken.push(Rule::ObjectOutsideHeap);
                } else if let Some(pc) = context.pc {
                    let ip = objects.ip_origin(context.method).plus(pc);
                    broken.extend(objects.pc_of_ip(context.method, ip).err().and_then(rule_of));
                }
            }
            (Activation::Context(_), None) => {}
        }
        broken.retain(|rule| self.rules.require(*rule, false).is_err());
        broken
    }

    fn judge(&self, frame: &SoftwareFrame<'_>, objects: &Objects<'_>, broken: &mut Vec<Rule>) {
        let (words, layout) = (self.words, frame.layout);
        let slot = |word: Option<i16>| words.get(frame.fp, word?).ok();
        let stacked = layout.receiver.and_then(|_| words.get(self.stacked_receiver(frame), 0).ok());
        let held = [
            (slot(layout.receiver), Rule::ReceiverForwarded),
            (stacked, Rule::ReceiverForwarded),
            (slot(layout.context.filter(|_| frame.has_context)), Rule::ContextForwarded),
            (Some(frame.method), Rule::MethodForwarded),
        ];
        for (value, if_forwarded) in
            held.into_iter().filter_map(|(value, rule)| Some((value?, rule)))
        {
            let rule = match is_in_heap(value, objects) {
                true => objects.is_forwarded(value).then_some(if_forwarded),
                false => Some(Rule::ObjectOutsideHeap),
            };
            broken.extend(rule.filter(|rule| !broken.contains(rule)));
        }
        if is_in_heap(frame.method, objects) && !objects.is_forwarded(frame.method) {
            broken.extend(self.judge_ip(frame));
        }
    }

    fn judge_ip(&self, frame: &SoftwareFrame<'_>) -> Option<Rule> {
        match self.bytecode_pc(frame).and_then(|pc| self.has_right_depth(frame, pc)) {
            Ok(is_right) => (!is_right).then_some(Rule::StackDepth),
            Err(stuck) => rule_of(stuck),
        }
    }
}

fn is_in_heap(value: Addr, objects: &Objects<'_>) -> bool {
    objects.is_immediate(value) || objects.heap.contains(&value)
}

fn rule_of(stuck: Stuck) -> Option<Rule> {
    if let Stuck::Broken(rule) = stuck { Some(rule) } else { None }
}

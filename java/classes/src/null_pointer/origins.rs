//! Which instruction pushed each value on the stack.

use super::member;
use crate::{ClassFile, Code, Instruction, Point};

/// What is known just before an instruction.
#[derive(Clone)]
pub struct Origins {
    /// For each stack slot, the place in [`Code::points`] of the one instruction that filled it.
    pub stack: Vec<Option<u16>>,
    /// A bit for each of the first locals that has been stored to.
    stored: u64,
}

impl Origins {
    /// Whether a local still holds what the method was called with. Like `java`, this gives up
    /// after 64 locals, and starts afresh in an exception handler.
    pub fn is_untouched(&self, local: u16) -> bool {
        local < 64 && self.stored & 1 << local == 0
    }

    fn merge(&mut self, other: &Origins) {
        self.stored |= other.stored;
        for (own, other) in self.stack.iter_mut().zip(&other.stack) {
            own.take_if(|own| Some(*own) != *other);
        }
    }

    /// What is known once an instruction has left `depth` slots, its own result aside.
    fn after(&self, instruction: &Instruction, depth: usize) -> Origins {
        use Instruction::*;
        let mut after = self.clone();
        match *instruction {
            Shuffle(shuffle) => {
                let popped = after.stack.split_off(self.stack.len() - shuffle.pops);
                after.stack.extend(shuffle.pushes.iter().map(|slot| popped[*slot]));
            }
            Store(kind, local) => {
                let slots = (1u64 << kind.slots()) - 1;
                after.stored |= slots.checked_shl(local.into()).unwrap_or(0);
            }
            _ => {}
        }
        after.stack.resize(depth, None);
        after
    }
}

/// The origins at each point up to `last`, as far as forward branches tell them.
pub fn trace(class: &ClassFile, code: &Code, last: usize) -> Vec<Origins> {
    let unknown = |point: &Point| Origins { stack: vec![None; point.stack.len()], stored: 0 };
    let mut arrivals: Vec<Option<Origins>> = vec![None; last + 1];
    let mut traced = Vec::new();
    for (index, point) in code.points[..=last].iter().enumerate() {
        let before = arrivals[index].take().unwrap_or_else(|| unknown(point));
        let instruction = &point.instruction;
        let next = instruction.falls_through().then_some(index + 1);
        let targets = instruction.targets().into_iter().filter_map(|bci| code.index_of(bci));
        for target in targets.chain(next).filter(|target| (index + 1..=last).contains(target)) {
            let mut after = before.after(instruction, code.points[target].stack.len());
            if let Some(top) = after.stack.last_mut().filter(|_| has_result(class, instruction)) {
                *top = Some(index as u16);
            }
            match &mut arrivals[target] {
                Some(earlier) => earlier.merge(&after),
                none => *none = Some(after),
            }
        }
        traced.push(before);
    }
    traced
}

/// A cast has none: it leaves the value that it found.
fn has_result(class: &ClassFile, instruction: &Instruction) -> bool {
    use Instruction::*;
    match *instruction {
        Invoke(_, index) => member(class, index).is_some_and(|it| !it.descriptor.ends_with(")V")),
        Push(..) | LoadConstant(_) | Load(..) | ArrayLoad(_) | ArrayLength => true,
        Arithmetic(..) | Negate(_) | Convert(..) | Compare(..) | InstanceOf(_) => true,
        GetStatic(_) | GetField(_) => true,
        New(_) | NewArray(_) | NewReferenceArray(_) | NewMultiArray(..) => true,
        _ => false,
    }
}

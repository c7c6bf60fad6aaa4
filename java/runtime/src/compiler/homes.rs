//! Gives each slot its home. Locals and ins outlive a call, so no call needs to save anything.

use sparcwalk_classes::{Instruction, ValueKind};
use sparcwalk_isa::{Abi, Reg};

use super::plan::{Plan, Site, Treatment};
use crate::{
    emit::{ArgumentWord, Home, Registers, argument_words},
    layout::first_cell,
};

/// How many times more a use counts for each loop around it.
const LOOP_WEIGHT: u64 = 8;

pub struct Homes {
    abi: Abi,
    registers: Vec<Option<Reg>>,
    /// The bytes from the sp to the word for the original pc. A word for each slot follows.
    pub original_pc: i64,
}

fn is_integer(kind: ValueKind) -> bool {
    !matches!(kind, ValueKind::Float | ValueKind::Double)
}

impl Homes {
    pub fn new(plan: &Plan, abi: Abi) -> Homes {
        let mut registers = vec![None; plan.slots()];
        let parameters = &plan.scopes[0].method.info().signature.parameters;
        // A parameter stays in the register that brought it.
        for word in argument_words(parameters, abi).into_iter().take(ArgumentWord::IN_REGISTERS) {
            if is_integer(word.kind) && plan.loop_head.is_none() {
                registers[word.slot + usize::from(word.is_low_half)] =
                    Some(Reg::input(word.index as u8));
            }
        }
        let all = (0..8).map(Reg::local).chain((0..6).map(Reg::input));
        let free: Vec<Reg> = all.filter(|reg| !registers.contains(&Some(*reg))).collect();
        let weights = weights(plan, abi);
        let mut wanting: Vec<usize> = (0..registers.len())
            .filter(|it| registers[*it].is_none() && weights[*it] > 0)
            .collect();
        wanting.sort_by_key(|slot| std::cmp::Reverse(weights[*slot]));
        for (slot, reg) in wanting.into_iter().zip(free) {
            registers[slot] = Some(reg);
        }
        let outgoing = plan.argument_words.saturating_sub(ArgumentWord::IN_REGISTERS);
        Homes { abi, registers, original_pc: first_cell(abi, outgoing) }
    }

    fn cell(&self, slot: usize) -> i64 {
        self.original_pc + self.abi.word() as i64 * (1 + slot as i64)
    }

    /// The bytes from the sp to the end of the last cell.
    pub fn end(&self) -> i64 {
        self.cell(self.registers.len())
    }

    /// No floating-point register outlives a call, so a float's home is its cell.
    pub fn of(&self, slot: usize, kind: ValueKind) -> Home {
        let held = match (kind, self.abi) {
            (ValueKind::Float | ValueKind::Double, _) => None,
            (ValueKind::Long, Abi::Bits32) => self.registers[slot]
                .zip(self.registers[slot + 1])
                .map(|(high, low)| Registers::Pair(high, low)),
            _ => self.registers[slot].map(Registers::Word),
        };
        held.map_or(Home::Memory(Reg::SP, self.abi.bias() as i64 + self.cell(slot)), Home::from)
    }
}

/// How much each slot would gain from a register.
fn weights(plan: &Plan, abi: Abi) -> Vec<u64> {
    let mut weights = vec![0; plan.slots()];
    let mut scope_weights = vec![1; plan.scopes.len()];
    for (index, scope) in plan.scopes.iter().enumerate() {
        let points = &scope.code.points;
        let loops: Vec<(u32, u32)> = (points.iter())
            .flat_map(|point| point.instruction.targets().into_iter().map(|head| (head, point.bci)))
            .filter(|(head, end)| head <= end)
            .collect();
        for (nth, treatment) in scope.reached() {
            let point = plan.point(Site { scope: index, point: nth });
            let depth =
                loops.iter().filter(|(head, end)| (*head..=*end).contains(&point.bci)).count();
            let weight = scope_weights[index] * LOOP_WEIGHT.pow(depth.min(3) as u32);
            if let Treatment::Inline(callee) = treatment {
                scope_weights[callee] = weight.min(1 << 30);
            }
            let result = || {
                let stack =
                    &points.get(nth + 1).filter(|_| point.instruction.falls_through())?.stack;
                let top = stack.iter().rposition(Option::is_some)?;
                Some((scope.first_stack + top, stack[top]?))
            };
            let used = match point.instruction {
                Instruction::Load(kind, local) | Instruction::Store(kind, local) => {
                    Some((scope.first_local + usize::from(local), kind))
                }
                Instruction::Increment(local, _) => {
                    Some((scope.first_local + usize::from(local), ValueKind::Int))
                }
                Instruction::Push(..) => None,
                _ => result(),
            };
            if let Some((slot, kind)) = used.filter(|(_, kind)| is_integer(*kind)) {
                let halves = if abi == Abi::Bits32 { kind.slots() } else { 1 };
                weights[slot..slot + halves].iter_mut().for_each(|total| *total += weight);
            }
        }
    }
    weights
}

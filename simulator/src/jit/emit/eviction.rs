//! Chooses a host register for a guest's, and gives up the one whose value is needed last.

use sparcwalk_isa::{Instruction, Op, Reg};

use super::{Emitter, is_pure};
use crate::jit::exit::Term;
use crate::jit::operands::{RegSet, bit, members, named, sources};
use crate::jit::x86::Gpr;

/// Further ahead than any instruction of a block: the next time round the loop, later, and never.
const NEXT_ROUND: usize = 1000;
const LATER: usize = 1001;
const NEVER: usize = 1002;

/// The registers whose old values an instruction needs.
fn reads(insn: Instruction) -> RegSet {
    use Op::*;
    let is_load = matches!(insn.op(), Ldub | Lduh | Ld | Ldx | Ldsb | Ldsh | Ldsw);
    if is_pure(insn) || is_load { sources(insn) } else { named(insn) }
}

impl Emitter<'_> {
    pub(super) fn choose_host(&self, reg: Reg) -> Gpr {
        let at_head = self.loop_head.and_then(|head| self.starts[head].1.as_ref());
        let last_used = |host: &Gpr| self.last_used[usize::from(host.0)];
        let idle = self.shape.hosts().iter().copied().filter(|host| last_used(host) != self.clock);
        let has_free = idle.clone().any(|host| self.state.owner(host).is_none());
        let distances = if has_free { [0; 32] } else { self.distances_to_reads() };
        let cost = |host: &Gpr| {
            let (owner, at_head) =
                (self.state.owner(*host), at_head.and_then(|it| it.owner(*host)));
            let is_misplaced =
                at_head != Some(reg) && (at_head.is_some() || self.pinned & bit(reg) != 0);
            let urgency = owner.map(|owner| NEVER - distances[owner.number()]);
            let is_dirty = owner.is_some_and(|owner| self.state.dirty & bit(owner) != 0);
            (urgency, is_misplaced, is_dirty, last_used(host))
        };
        idle.min_by_key(cost).expect("an instruction names fewer registers than there are")
    }

    /// For each register, how many instructions pass before its present value is read.
    fn distances_to_reads(&self) -> [usize; 32] {
        let mut distances = [LATER; 32];
        members(self.pinned).for_each(|reg| distances[reg.number()] = NEXT_ROUND);
        let (block, place) = self.position;
        let mut unseen = self.state.hosted().fold(0, |set, (reg, _)| set | bit(reg));
        for (distance, insn) in self.region.blocks[block].instructions().skip(place).enumerate() {
            for reg in members(named(insn) & unseen) {
                distances[reg.number()] =
                    if reads(insn) & bit(reg) != 0 { distance } else { NEVER };
                unseen &= !bit(reg);
            }
            if unseen == 0 {
                break;
            }
        }
        distances
    }

    /// Whether a register is overwritten before an instruction reads it or an exit can show it.
    pub(super) fn is_dead(&self, reg: Reg) -> bool {
        let (block, place) = self.position;
        let is_term = self.state.codes.is_some_and(|it| it.terms.contains(&Term::Guest(reg)));
        let body = self.region.blocks[block].body.iter().skip(place);
        let first_use = body.take_while(|it| is_pure(**it)).find(|it| named(**it) & bit(reg) != 0);
        self.is_pure && !is_term && first_use.is_some_and(|it| sources(*it) & bit(reg) == 0)
    }
}

//! How to finish the machine's state where compiled code exits. The code itself only says which
//! exit it took, so an exit costs nothing until it is taken.

use std::ops::Range;

use sparcwalk_isa::{Addr, Instruction, Reg};

use super::{
    cache::Tables,
    context::{Context, Formula, NO_FPOP, StoredCodes},
    x86::Gpr,
};
use crate::{
    Access,
    hardware::Hardware,
    truth::{Transfer, TransferKind},
};

/// The number of the exit that has nothing to finish: control has arrived at [`Context::target`].
pub(super) const ARRIVED: i32 = -1;

/// That of a fault of the host's. Its place is in `rax`, and its address in `rcx`.
pub(super) const FAULTED: i32 = -2;

/// Why compiled code is not running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    /// A transfer has led to where there may be none.
    Arrived,
    /// The next instruction is for the interpreter.
    Declined,
    /// The few instructions that may still execute are.
    Spent,
    /// The next is this `ta`.
    Traps(Instruction),
}

/// Where execution goes on.
#[derive(Clone, Copy)]
pub(super) enum Resume {
    At(Addr),
    /// The same, for want of instructions to spend.
    Spent(Addr),
    /// The same, at this `ta`.
    Trap(Addr, Instruction),
    /// At the delay slot of a transfer.
    Slot(DelayedTransfer),
    /// After that slot, with the truth yet to see the transfer land.
    Landing(DelayedTransfer),
}

#[derive(Clone, Copy)]
pub(super) struct DelayedTransfer {
    pub site: Addr,
    /// `None` if it is in [`Context::target`].
    pub target: Option<Addr>,
    /// `None` for a branch.
    pub kind: Option<TransferKind>,
}

/// Condition codes that have not been stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LazyCodes {
    pub formula: Formula,
    pub terms: [Term; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Term {
    /// What this register holds now.
    Guest(Reg),
    Constant(i32),
    /// In its place among [`StoredCodes::terms`].
    Stored,
}

/// A guest register whose home is out of date.
#[derive(Clone, Copy)]
pub(super) enum Unsaved {
    Host(Reg, Gpr),
    /// In two halves, which keeps this small.
    Constant(Reg, [u32; 2]),
}

pub(super) struct Exit {
    pub resume: Resume,
    /// The instructions that have been counted but not executed.
    pub credit: i32,
    /// Among [`Tables::unsaved`].
    pub unsaved: Range<u32>,
    pub codes: Option<LazyCodes>,
    pub last_fpop: u32,
    /// Among [`Tables::late_uses`], which may not have so many.
    pub late_use: u32,
    /// Whether the youngest frame has given up its window since control last landed.
    pub has_popped: bool,
    /// The direct access that has failed, with the address of its instruction.
    pub access: Option<(Access, Addr)>,
}

impl Exit {
    pub fn arrived(target: Addr) -> Exit {
        let resume = Resume::At(target);
        Exit {
            resume,
            credit: 0,
            unsaved: 0..0,
            codes: None,
            last_fpop: NO_FPOP,
            late_use: u32::MAX,
            has_popped: false,
            access: None,
        }
    }

    /// Call this once the windows and the true stack are back in `hardware`.
    #[inline]
    pub fn finish(&self, tables: &Tables, context: &mut Context, hardware: &mut Hardware) {
        let cpu = &mut hardware.cpu;
        for unsaved in &tables.unsaved[self.unsaved.start as usize..self.unsaved.end as usize] {
            match *unsaved {
                Unsaved::Host(reg, host) => cpu.set(reg, context.host_registers[host.0 as usize]),
                Unsaved::Constant(reg, [high, low]) => {
                    cpu.set(reg, u64::from(high) << 32 | u64::from(low));
                }
            }
        }
        if let Some(LazyCodes { formula, terms }) = self.codes {
            let terms = [0, 1].map(|index| match terms[index] {
                Term::Guest(reg) => cpu.get(reg),
                Term::Constant(value) => value as u64,
                Term::Stored => context.codes.terms[index],
            });
            context.codes = StoredCodes { terms, formula };
        }
        if self.last_fpop != NO_FPOP {
            context.last_fpop = self.last_fpop;
        }
        context.give_state(tables, cpu);

        let target = |delayed: DelayedTransfer| delayed.target.unwrap_or(Addr(context.target));
        let pending =
            |delayed: DelayedTransfer| Some(Transfer { site: delayed.site, kind: delayed.kind? });
        let (pc, npc, pending) = match self.resume {
            Resume::At(pc) | Resume::Spent(pc) | Resume::Trap(pc, _) => (pc, pc.plus(4), None),
            Resume::Slot(delayed) => (delayed.site.plus(4), target(delayed), pending(delayed)),
            Resume::Landing(delayed) => {
                (target(delayed), target(delayed).plus(4), pending(delayed))
            }
        };
        (cpu.pc, cpu.npc) = (pc, cpu.address(npc.0));
        if let Some(truth) = &mut hardware.thread.truth {
            truth.take_over(pending, self.has_popped);
        }
    }

    /// Shows the true stack a transfer that has yet to land.
    #[inline]
    pub fn land(&self, hardware: &mut Hardware) {
        let Hardware { cpu, memory, thread, .. } = hardware;
        if let (Resume::Landing(delayed), Some(truth)) = (self.resume, &mut thread.truth)
            && truth.follow(delayed.site.plus(4), None, cpu, memory).is_some()
        {
            hardware.note_depth();
        }
    }

    pub fn outcome(&self) -> Outcome {
        match self.resume {
            Resume::At(_) | Resume::Slot(_) => Outcome::Declined,
            Resume::Trap(_, insn) => Outcome::Traps(insn),
            Resume::Spent(_) => Outcome::Spent,
            Resume::Landing(_) => Outcome::Arrived,
        }
    }
}

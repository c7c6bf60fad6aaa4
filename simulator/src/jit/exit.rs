//! How to finish the machine's state where compiled code exits. The code itself only says which
//! exit it took, so an exit costs nothing until it is taken.

use std::ops::Range;

use sparcwalk_isa::{Addr, Instruction, Reg};

use super::context::{Context, Formula, NO_FPOP, StoredCodes};
use super::x86::Gpr;
use crate::truth::{ControlTransfer, TransferKind};
use crate::{Access, hardware::Hardware};

/// The number of the exit that has nothing to finish: control has arrived at [`Context::target`].
pub(super) const ARRIVED: i32 = -1;

/// That of a fault of the host's. Its place is in `rax`, and its address in `rcx`.
pub(super) const FAULTED: i32 = -2;

/// Where execution goes on.
#[derive(Clone, Copy)]
pub(super) enum Resume {
    /// At the target of a transfer, which may have no compiled code.
    Arrived(Addr),
    /// At an instruction for the interpreter.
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
    /// Among those of the tables.
    pub unsaved: Range<u32>,
    pub codes: Option<LazyCodes>,
    pub last_fpop: u32,
    /// Among the late uses of the tables, which may not have so many.
    pub late_use: u32,
    /// Whether the youngest frame has given up its window since control last landed.
    pub has_popped: bool,
    /// The direct access that has failed, with the address of its instruction.
    pub access: Option<(Access, Addr)>,
}

impl Exit {
    pub fn arrived(target: Addr) -> Exit {
        Exit {
            resume: Resume::Arrived(target),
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
    pub fn finish(&self, unsaved: &[Unsaved], context: &mut Context, hardware: &mut Hardware) {
        let cpu = &mut hardware.cpu;
        for unsaved in &unsaved[self.unsaved.start as usize..self.unsaved.end as usize] {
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

        let target = |delayed: DelayedTransfer| delayed.target.unwrap_or(Addr(context.target));
        let pending = |delayed: DelayedTransfer| {
            Some(ControlTransfer { site: delayed.site, kind: delayed.kind? })
        };
        let (pc, npc, pending) = match self.resume {
            Resume::Arrived(pc) | Resume::At(pc) | Resume::Spent(pc) | Resume::Trap(pc, _) => {
                (pc, pc.plus(4), None)
            }
            Resume::Slot(delayed) => (delayed.site.plus(4), target(delayed), pending(delayed)),
            Resume::Landing(delayed) => {
                (target(delayed), target(delayed).plus(4), pending(delayed))
            }
        };
        (cpu.pc, cpu.npc) = (pc, cpu.address(npc.0));
        if let Some(truth) = &mut hardware.thread.truth {
            truth.pending = pending;
            if self.has_popped {
                truth.popped_to = Some(truth.chain.level);
            }
        }
    }
}

//! The ways in which the place that a compiler names may not hold the variable.

use std::ops::Range;

use sparcwalk_dumps::{Unknown, ValueKind, VariablePlace};
use sparcwalk_isa::{Addr, Instruction, Reg};

use super::{
    contents::Window,
    effects::{self, Registers},
    entry::Entry,
    location::Located,
    program_point::ProgramPoint,
};

/// The most instructions that are searched for writes to one variable's registers.
const MOST_SCANNED: usize = 1 << 14;

impl ProgramPoint<'_> {
    /// Why the registers and memory that an expression has read may not hold what it expects.
    pub fn doubt(&self, located: &Located) -> Option<Unknown> {
        for (address, size) in &located.frame_loads {
            match self.unset_bits(*address, *size) {
                Err(why) => return Some(why),
                Ok(unset) if !unset.is_empty() => return Some(Unknown::PerhapsNotSet),
                Ok(_) => {}
            }
        }
        let used = located.registers;
        if self.function.is_optimised {
            let range = located.range.clone().unwrap_or(self.function.entry..u64::MAX);
            let early = self.slot.as_ref().map_or(0, |slot| slot.unsettled(&range, self.info));
            let late = match self.contents.window {
                Window::Restored => self.overwritten | (self.overwritten & effects::OUTS) << 16,
                _ => self.overwritten,
            };
            // Inside an address, GCC forgets that `save` has renamed the outs.
            let stale = match self.contents.window {
                Window::Own if range.start == self.function.entry => effects::OUTS,
                Window::Own => effects::OUTS & !self.contents.written,
                _ => 0,
            };
            // A call takes `%o7` before the list of places says so.
            let stale = stale | effects::integer(Reg::O7);
            let overlooked = self.overlooked_writes(located) | self.written_ahead(&range);
            return (used & (early | late | stale | overlooked) != 0)
                .then_some(Unknown::PerhapsElsewhere);
        }
        // Unoptimised code reuses a register once its variable is dead, and for the result.
        let results = effects::integer(Reg::input(0)) | effects::integer(Reg::input(1));
        let reused = Registers::from(self.function.shared_registers)
            | results
            | effects::GLOBALS_AND_OUTS
            | effects::FLOATS;
        match used {
            _ if used & !self.contents.written != 0 => Some(Unknown::PerhapsNotSet),
            _ => (used & reused != 0).then_some(Unknown::PerhapsElsewhere),
        }
    }

    /// The registers that are written while the list of places goes on naming them. GCC overlooks
    /// a write to one register of a pair, and a write of a pair over one. LLVM overlooks delay slots.
    fn overlooked_writes(&self, located: &Located) -> Registers {
        if located.registers == 0 {
            return 0;
        }
        let (is_pair, is_llvm) =
            (located.registers.count_ones() > 1, self.function.is_llvm_optimised);
        let past = self.function.flow.as_ref().map_or(self.pc, |flow| flow.end_of_past(self.pc));
        let whole = located.range.is_none().then_some(self.function.entry..u64::MAX);
        let code = located.named_over.iter().chain(&whole).flat_map(|range| {
            // A range may start within a call. GCC's takes in the instruction that ends it.
            let end = range.end.saturating_sub(if is_llvm { 0 } else { 4 }).min(past);
            (range.start.saturating_add(3) & !3..end).step_by(4)
        });
        let writes = code.take(MOST_SCANNED).filter_map(|at| {
            let (read, written) = effects::registers(self.info.instruction(at)?);
            match is_llvm && !self.is_straight(at.saturating_sub(4)..at) {
                true => Some(written),
                false => (is_pair || written.count_ones() > 1).then_some(written & !read),
            }
        });
        writes.fold(0, |all, written| all | written)
    }

    /// The last instruction of a range, if it comes before the next call or branch.
    fn last_ahead(&self, range: &Range<u64>) -> Option<Instruction> {
        let last = self.info.instruction(range.end.checked_sub(4)?)?;
        self.is_straight(self.pc..range.end).then_some(last)
    }

    /// The registers that a branch's delay slot has written, where the range ends only at the
    /// point from which that instruction was moved.
    fn written_ahead(&self, range: &Range<u64>) -> Registers {
        let began_earlier = || !self.is_straight(range.start.saturating_sub(8)..self.pc);
        let last = self.last_ahead(range).filter(|_| began_earlier());
        last.map_or(0, |last| self.contents.from_slots & !effects::registers(last).1)
    }

    /// Where paths join, GCC keeps an aggregate in the registers that hold it on any one of them.
    pub fn is_on_some_paths_only(&self, located: &Located) -> bool {
        let is_there = |from: &u64| {
            let written = self.info.instruction(*from).map_or(0, |it| effects::registers(it).1);
            located.named_over.contains(from) || written & located.registers != 0
        };
        let Some(flow) = &self.function.flow else { return false };
        let mut joins = located.named_over.iter().flat_map(|range| flow.joins.range(range.clone()));
        joins.any(|(_, sources)| !sources.iter().all(is_there))
    }

    /// The places that LLVM is known to get wrong.
    pub fn is_misnamed_by_llvm(&self, located: &Located, size: u64, kind: ValueKind) -> bool {
        let (is_listed, word) = (located.range.is_some(), self.abi.word());
        let is_misnamed = |place: &VariablePlace, size: u64| match place {
            // It adds a loop's step twice, and has no expression for more than a word.
            VariablePlace::Computed(_) => located.registers != 0 || is_listed && size > word,
            // It names the start of the word to which a shorter integer is spilled.
            VariablePlace::Memory(_) => is_listed && size < word && kind != ValueKind::Float,
            _ => false,
        };
        match &located.place {
            // It lists the halves of a number in either order.
            VariablePlace::Pieces(_) if kind != ValueKind::Aggregate => true,
            VariablePlace::Pieces(pieces) => pieces.iter().any(|(it, size)| is_misnamed(it, *size)),
            whole => is_misnamed(whole, size),
        }
    }

    /// Whether the store that fills some memory has been moved down: to a delay slot, or to the
    /// very end of a range.
    pub fn is_about_to_be_stored(&self, located: &Located, address: Addr, size: u64) -> bool {
        let (Some(range), Some(bytes)) = (&located.range, self.offsets(address, size)) else {
            return false;
        };
        let slot = self.slot.as_ref().filter(|slot| range.start >= slot.run.start);
        let last = self.last_ahead(range).filter(|_| self.is_straight(range.clone()));
        let stores = slot.map(|slot| slot.instruction).into_iter().chain(last);
        stores.filter_map(|store| self.contents.destination(store)).any(|it| overlap(&it, &bytes))
    }

    /// Whether it names a register that some path has not written, and that is no argument.
    pub fn is_partly_written(&self, located: &Located) -> bool {
        let arguments = Reg::all().filter(|reg| self.contents.argument_in(*reg).is_some());
        let filled = arguments
            .map(effects::integer)
            .fold(self.contents.written | self.contents.intact, |a, b| a | b);
        self.contents.window != Window::Restored && located.registers & !filled != 0
    }

    /// Whether its declaration is yet to come, or it shares its bytes with another variable and
    /// is not yet seen to be in use.
    pub fn may_be_anothers(&self, variable: &Entry<'_>, located: &Located, size: u64) -> bool {
        let (VariablePlace::Memory(address), None) = (&located.place, &located.range) else {
            return false;
        };
        let all = &self.function.block_variables;
        all.iter().any(|it| it.id == variable.id() && !it.code.contains(&self.pc))
            || self.offsets(*address, size).is_some_and(|bytes| {
                all.iter().filter(|it| overlap(&it.bytes, &bytes)).count() > 1
                    && self.contents.memory.escaped.range(bytes).next().is_none()
            })
    }
}

fn overlap(a: &Range<i64>, b: &Range<i64>) -> bool {
    a.start < b.end && b.start < a.end
}

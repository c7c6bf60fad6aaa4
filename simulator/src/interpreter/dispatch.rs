//! The interpreter's loop.

use sparcwalk_isa::{Addr, Instruction};

use crate::{Breakpoints, Event, hardware::Hardware, page_start, trap::Trap};

/// A jump that skips fewer bytes than this is most likely part of an `if`.
const SHORT_HOP: i64 = 128;
/// So many words are searched for breakpoints at once.
const STRETCH: usize = 16;

impl Hardware {
    /// Interprets at least one instruction. With `stops_at_jump`, it also stops where a transfer
    /// has taken it, unless that is only a little way ahead.
    #[inline(never)]
    pub(crate) fn interpret(
        &mut self,
        last_step: u64,
        breakpoints: &Breakpoints,
        stops_at_jump: bool,
    ) -> Result<(), Trap> {
        let (watches_sp, mut sp) = (self.sp_watch.is_some(), self.cpu.sp());
        if last_step <= self.stats.instructions + 1 && !watches_sp {
            let insn = self.memory.fetch(self.cpu.pc, self.cpu.arch)?;
            return self.step(insn);
        }
        let looks_at_jumps = stops_at_jump || !breakpoints.is_empty();
        loop {
            let words = self.memory.code_page(self.cpu.pc, self.cpu.arch)?;
            let (page, code_writes) = (Addr(page_start(self.cpu.pc.0)), self.memory.code_writes);
            // The rotation sends a misaligned pc out of bounds too.
            while let Ok(index) = usize::try_from((self.cpu.pc.since(page) as u64).rotate_right(2))
                && let Some(word) = words.get(index)
                && self.memory.code_writes == code_writes
                && let Some(insn) = word.instruction()
            {
                let (start, count) = (self.cpu.pc, self.stats.instructions);
                if word.handler != 0 {
                    let most = match last_step.saturating_sub(count) {
                        _ if watches_sp || !breakpoints.surely_lacks::<STRETCH>(start) => 1,
                        left if looks_at_jumps => left.min(STRETCH as u64),
                        left => left,
                    };
                    self.run_threaded(&words, most, looks_at_jumps);
                }
                if self.stats.instructions == count {
                    // A spill may have overwritten the very `save` that needed it.
                    if self.memory.code_writes != code_writes {
                        break;
                    }
                    self.step(insn)?;
                }
                let next = start.plus(4 * (self.stats.instructions - count));
                if watches_sp
                    && self.watch_instruction(insn, std::mem::replace(&mut sp, self.cpu.sp()))
                {
                    return Ok(());
                }
                if self.stats.instructions >= last_step
                    || breakpoints.contains(self.cpu.pc)
                    || stops_at_jump && !(0..SHORT_HOP).contains(&self.cpu.pc.since(next))
                {
                    return Ok(());
                }
            }
        }
    }

    /// Takes any one step.
    #[inline(never)]
    fn step(&mut self, insn: Instruction) -> Result<(), Trap> {
        let site = self.cpu.pc;
        self.execute(insn)?;
        self.count_step(site, Some(insn));
        Ok(())
    }

    /// Counts a completed step, and shows it to the truth.
    #[inline(always)]
    pub fn count_step(&mut self, site: Addr, insn: Option<Instruction>) -> Option<Event> {
        self.stats.instructions += 1;
        self.follow(site, insn)
    }

    #[inline(always)]
    pub(crate) fn follow(&mut self, site: Addr, insn: Option<Instruction>) -> Option<Event> {
        let Some(truth) = &mut self.thread.truth else { return None };
        let event = truth.follow(site, insn, &mut self.cpu, &self.memory)?;
        // `note_depth` would test for a truth once more.
        if truth.depth() as u64 > self.stats.max_depth {
            self.stats.max_depth = truth.depth() as u64;
        }
        Some(event)
    }
}

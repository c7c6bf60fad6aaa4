//! The interpreter's loop.

use sparcwalk_isa::{Addr, Instruction, Op};

use crate::{Breakpoints, Event, hardware::Hardware, trap::Trap};

/// A jump that skips fewer bytes than this is most likely part of an `if`.
const SHORT_HOP: i64 = 128;

/// Gives each operation named its own copy of [`Hardware::step`], from which the compiler drops
/// what only the others need.
macro_rules! step_by_kind {
    ($hardware:ident, $insn:ident, [$($op:ident)*], [$($store:ident)*], $after_store:expr) => {
        match $insn.op() {
            $(Op::$op => $hardware.step::<{ Op::$op as usize }>($insn)?,)*
            $(Op::$store => {
                $hardware.step::<{ Op::$store as usize }>($insn)?;
                $after_store
            })*
            _ => {
                $hardware.any_step($insn)?;
                $after_store
            }
        }
    };
}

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
        let looks_at_pc = stops_at_jump || watches_sp || !breakpoints.is_empty();
        loop {
            let page = self.memory.code_page(self.cpu.pc, self.cpu.arch)?;
            // Up to this step, nothing can end the run or outdate the page.
            let mut calm_until = if looks_at_pc { 0 } else { last_step };
            while let Some(insn) = page.at(self.cpu.pc) {
                let next = self.cpu.pc.plus(4);
                // Only a store or a spill can change code.
                step_by_kind!(self, insn, [
                    Sethi Add Sub Subcc And Or Xor Sll Srl Sra Sllx Srlx Srax Andcc Orcc Addcc Mulx
                    Movicc Ldub Ldsb Lduh Ld Ldsw Ldx Bicc Bpcc Bpr Call Jmpl Return Restore
                ], [Stb St Stx Save], {
                    if !page.is_current(&self.memory) {
                        calm_until = 0;
                    }
                });
                if self.stats.instructions < calm_until {
                    continue;
                }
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
                if !page.is_current(&self.memory) {
                    break;
                }
            }
        }
    }

    #[inline(always)]
    fn step<const OP: usize>(&mut self, insn: Instruction) -> Result<(), Trap> {
        let site = self.cpu.pc;
        let moves_window = const {
            OP == Op::Save as usize || OP == Op::Restore as usize || OP == Op::Return as usize
        };
        match self.execute_as::<OP>(insn) {
            Err(trap) if moves_window => return self.move_window_and_step(trap, insn),
            result => result?,
        }
        self.count_step(site, Some(insn));
        Ok(())
    }

    /// Spills or fills as every kernel does, which saves leaving the loop.
    #[inline(never)]
    fn move_window_and_step(&mut self, trap: Trap, insn: Instruction) -> Result<(), Trap> {
        let events = self.events.len();
        let is_move = matches!(trap, Trap::WindowOverflow | Trap::WindowUnderflow);
        if !is_move || self.cpu.supervisor.is_guest || self.serve_trap(trap).is_err() {
            return Err(trap);
        }
        self.events.truncate(events);
        self.any_step(insn)
    }

    #[inline(never)]
    fn any_step(&mut self, insn: Instruction) -> Result<(), Trap> {
        self.step::<{ super::ANY_OP }>(insn)
    }

    /// Counts a completed step, and shows it to the truth.
    #[inline(always)]
    pub fn count_step(&mut self, site: Addr, insn: Option<Instruction>) -> Option<Event> {
        self.stats.instructions += 1;
        let Some(truth) = &mut self.thread.truth else { return None };
        let event = truth.follow(site, insn, &mut self.cpu, &self.memory)?;
        // `note_depth` would test for a truth once more.
        if truth.depth() as u64 > self.stats.max_depth {
            self.stats.max_depth = truth.depth() as u64;
        }
        Some(event)
    }
}

//! Our machine. It runs each block first, and so knows where and why Unicorn must stop in it.

use std::{mem, ops::Range};

use sparcwalk_isa::{Abi, Addr, Instruction, Op};
use sparcwalk_simulator::{Access, Console, Cpu, Event, Exception, Machine, Memory, Stop, Trap};

use super::{
    Counts, Unchecked, coverage,
    halt::{CatchUp, Halt, HaltCause, Stores},
};

pub(super) struct Leader<'a> {
    pub machine: &'a mut Machine,
    pub console: &'a mut dyn Console,
    pub counts: Counts,
    pub last_step: u64,
    pub stop: Option<Stop>,
    /// Whether the last block touched state that only a stopped Unicorn shows.
    pub used_float_unit: bool,
    /// The instructions of this block so far.
    executed: Vec<Op>,
    /// What has been written since the last comparison.
    stored: Vec<Range<u64>>,
}

impl<'a> Leader<'a> {
    pub fn new(machine: &'a mut Machine, console: &'a mut dyn Console) -> Leader<'a> {
        let (counts, executed, stored) = Default::default();
        Leader {
            machine,
            console,
            counts,
            last_step: 0,
            stop: None,
            used_float_unit: false,
            executed,
            stored,
        }
    }

    pub fn cpu(&self) -> &Cpu {
        &self.machine.hardware.cpu
    }

    pub fn step(&self) -> u64 {
        self.machine.stats().instructions
    }

    pub fn take_stores(&mut self) -> Stores {
        let memory = &self.machine.hardware.memory;
        self.stored.drain(..).map(|range| (Addr(range.start), memory.peek(&range))).collect()
    }

    /// A halt where our machine stands.
    pub fn halt(&mut self, cause: HaltCause) -> Halt {
        let (cpu, stores) = (self.cpu().clone(), self.take_stores());
        Halt { cpu, stores, step: self.step(), cause, catch_up: CatchUp::Nothing }
    }

    /// Runs up to `length` consecutive instructions.
    pub fn run_block(&mut self, length: u32) -> Option<Halt> {
        let start = self.cpu().pc;
        self.executed.clear();
        for index in 0..u64::from(length) {
            if self.cpu().pc != start.plus(4 * index) {
                break;
            }
            if let Some(halt) = self.wake().or_else(|| self.execute()) {
                return Some(halt);
            }
        }
        None
    }

    /// Lets the environment interrupt, if it is due to.
    fn wake(&mut self) -> Option<Halt> {
        let hardware = &self.machine.hardware;
        if hardware.stats.instructions < hardware.wake_at {
            return None;
        }
        let (memory, stored) = (self.checkpoint(), self.stored.clone());
        let halt = self.halt(HaltCause::Planted);
        self.machine.wake(self.console, &mut ());
        if memory.is_none() && !self.has_trapped_since(&halt) {
            self.stored = stored;
            return None;
        }
        Some(Halt { catch_up: CatchUp::CopyAll(Vec::new(), memory), ..halt })
    }

    fn execute(&mut self) -> Option<Halt> {
        self.stop =
            self.machine.end.or((self.step() >= self.last_step).then_some(Stop::StepReached));
        if self.stop.is_some() {
            return Some(self.halt(HaltCause::Planted));
        }
        let hardware = &mut self.machine.hardware;
        let insn = match hardware.memory.fetch(hardware.cpu.pc, hardware.cpu.arch) {
            Ok(insn) => insn,
            Err(exception) => return Some(self.answer(exception.into(), HaltCause::Planted)),
        };
        if let Some(reason) = coverage::obstacle(insn, &hardware.cpu) {
            return Some(self.skip(insn, reason));
        }
        if self.executed.iter().any(|earlier| coverage::must_be_apart(*earlier, insn.op())) {
            // It begins a block of its own instead.
            return Some(self.halt(HaltCause::Planted));
        }
        self.executed.push(insn.op());
        match self.try_execute(insn) {
            Ok(()) => {
                self.used_float_unit |= coverage::uses_float_unit(insn);
                self.counts.checked += 1;
                None
            }
            Err(trap) => self.meet_trap(trap, insn),
        }
    }

    fn try_execute(&mut self, insn: Instruction) -> Result<(), Trap> {
        let hardware = &mut self.machine.hardware;
        let (site, range) = (hardware.cpu.pc, coverage::stored_range(insn, &hardware.cpu));
        hardware.execute_next()?;
        hardware.count_step(site, Some(insn));
        self.stored.extend(range);
        Ok(())
    }

    fn meet_trap(&mut self, trap: Trap, insn: Instruction) -> Option<Halt> {
        let (cpu, op) = (self.cpu(), insn.op());
        let is_privileged = matches!(trap, Trap::Exception(Exception::PrivilegedInstruction(_)));
        if is_privileged && cpu.supervisor.active {
            return self.execute_as_supervisor(trap, op);
        }
        let cause =
            coverage::trap_number(trap, op, cpu.arch).map_or(HaltCause::Planted, HaltCause::Trap);
        self.counts.traps += u64::from(cause != HaltCause::Planted);
        let stored = self.stored.clone();
        let halt = self.halt(cause);
        if let Some((access, save_area)) = self.move_window(trap) {
            return Some(Halt { catch_up: CatchUp::MoveWindow(access, save_area), ..halt });
        }
        self.stored = stored;
        Some(self.answer(trap, cause))
    }

    /// The board completes these, and Unicorn executes them as it does any other.
    fn execute_as_supervisor(&mut self, trap: Trap, op: Op) -> Option<Halt> {
        let (stored, unchecked) = (self.stored.clone(), self.counts.unchecked.clone());
        let halt = self.answer(trap, HaltCause::Planted);
        let is_shared =
            matches!(op, Op::Rdpsr | Op::Wrpsr | Op::Rdwim | Op::Wrwim | Op::Rdtbr | Op::Rett);
        if !is_shared || self.stop.is_some() || self.has_trapped_since(&halt) {
            return Some(halt);
        }
        (self.stored, self.counts.unchecked) = (stored, unchecked);
        self.counts.checked += 1;
        None
    }

    /// Executes an instruction that Unicorn cannot.
    fn skip(&mut self, insn: Instruction, reason: Unchecked) -> Halt {
        let refuses = coverage::stops_unicorn(insn, self.cpu());
        let halt = self.halt(if refuses { HaltCause::Refusal } else { HaltCause::Planted });
        let writes_anywhere = matches!(insn.op(), Op::Stfa | Op::Stdfa | Op::Stqfa);
        let memory = writes_anywhere.then(|| self.checkpoint()).flatten();
        while let Err(trap) = self.try_execute(insn) {
            match self.move_window(trap) {
                Some((Access::Store, save_area)) => self.stored.push(save_area),
                Some(_) => {}
                None => return self.complete(trap, halt, reason),
            }
        }
        self.counts.note_unchecked(reason, 1);
        let (old, stores) = (&halt.cpu, self.take_stores());
        let new = self.cpu();
        let is_enough = memory.is_none()
            && (new.arch.has_v9_cpu() || reason == Unchecked::Window)
            && (new.ccr, new.y, new.asi) == (old.ccr, old.y, old.asi);
        match is_enough {
            true => Halt { catch_up: CatchUp::CopyRegisters(stores), ..halt },
            false => Halt { catch_up: CatchUp::CopyAll(stores, memory), ..halt },
        }
    }

    /// Spills or fills as a kernel does, if that is what `trap` asks for and it succeeds.
    fn move_window(&mut self, trap: Trap) -> Option<(Access, Range<u64>)> {
        let hardware = &mut self.machine.hardware;
        match trap {
            _ if hardware.cpu.supervisor.is_guest => return None,
            Trap::WindowOverflow => hardware.spill().ok()?,
            Trap::WindowUnderflow => hardware.fill().ok()?,
            _ => return None,
        }
        let size = Abi::of(hardware.cpu.arch).save_area_size();
        mem::take(&mut hardware.events).into_iter().find_map(|event| match event {
            Event::Spill { sp, .. } => Some((Access::Store, sp.0..sp.0 + size)),
            Event::Fill { sp, .. } => Some((Access::Load, sp.0..sp.0 + size)),
            _ => None,
        })
    }

    fn answer(&mut self, trap: Trap, cause: HaltCause) -> Halt {
        let halt = self.halt(cause);
        let is_access = matches!(trap, Trap::Exception(Exception::Access(_)));
        self.complete(trap, halt, if is_access { Unchecked::AddressSpace } else { Unchecked::Trap })
    }

    /// Has the environment finish the step at which Unicorn halts.
    fn complete(&mut self, trap: Trap, halt: Halt, reason: Unchecked) -> Halt {
        let hardware = &mut self.machine.hardware;
        let insn = hardware.memory.fetch(hardware.cpu.pc, hardware.cpu.arch).ok();
        let range = insn.and_then(|insn| coverage::stored_range(insn, &hardware.cpu));
        let memory = self.checkpoint();
        let result = self.machine.complete_trapped(trap, self.console, &mut ());
        self.stop = result.err().map(Stop::Fault).or(self.machine.end);
        let reason = if self.has_trapped_since(&halt) { Unchecked::Trap } else { reason };
        self.counts.note_unchecked(reason, self.step() - halt.step);
        let is_mapped = |range: &Range<u64>| self.machine.hardware.memory.is_mapped(range.clone());
        self.stored.extend(range.filter(|range| !range.is_empty() && is_mapped(range)));
        Halt { catch_up: CatchUp::CopyAll(self.take_stores(), memory), ..halt }
    }

    /// Memory as it is, if the environment may write where no instruction says.
    fn checkpoint(&self) -> Option<Box<Memory>> {
        (!self.cpu().supervisor.is_guest).then(|| Box::new(self.machine.hardware.memory.clone()))
    }

    fn has_trapped_since(&self, halt: &Halt) -> bool {
        self.cpu().supervisor.traps_taken != halt.cpu.supervisor.traps_taken
    }
}

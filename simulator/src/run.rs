//! The loops that drive the interpreter.

use sparcwalk_isa::Instruction;

use crate::environment::Answer;
use crate::{Cause, Console, Fault, Machine, Observer, Stop, Until, trap::Trap};

impl Machine {
    /// Runs as fast as it can until it stops, which may be before the first instruction.
    pub fn run(&mut self, console: &mut dyn Console, until: &Until) -> Stop {
        if self.hardware.thread.truth.is_some() || !until.breakpoints.is_empty() {
            return self.run_observed(console, until, &mut ());
        }
        let last_step = until.step.unwrap_or(u64::MAX);
        loop {
            if let Some(end) = self.end {
                return end;
            }
            let Err(trap) = self.run_to_trap(last_step) else { return Stop::StepReached };
            match self.complete_trapped(trap, console, &mut ()) {
                Ok(_) => self.hardware.stats.instructions += 1,
                Err(fault) => return Stop::Fault(fault),
            }
        }
    }

    #[inline(never)]
    fn run_to_trap(&mut self, last_step: u64) -> Result<(), Trap> {
        while self.hardware.stats.instructions < last_step {
            self.hardware.execute_next()?;
            self.hardware.stats.instructions += 1;
        }
        Ok(())
    }

    /// As [`Machine::run`], showing `observer` every instruction and event.
    pub fn run_observed(
        &mut self,
        console: &mut dyn Console,
        until: &Until,
        observer: &mut impl Observer,
    ) -> Stop {
        let last_step = until.step.unwrap_or(u64::MAX);
        loop {
            if let Some(end) = self.end {
                return end;
            }
            if self.hardware.stats.instructions >= last_step {
                return Stop::StepReached;
            }
            if until.breakpoints.contains(self.hardware.cpu.pc) {
                return Stop::Breakpoint;
            }
            observer.before_instruction(self);
            if let Err(fault) = self.step_observed(console, observer) {
                return Stop::Fault(fault);
            }
        }
    }

    /// Executes one instruction, even at a breakpoint. `Some` if the program exited or faulted.
    pub fn step(&mut self, console: &mut dyn Console) -> Option<Stop> {
        let step = Some(self.hardware.stats.instructions + 1);
        let stop = self.run(console, &Until { step, ..Until::default() });
        (stop != Stop::StepReached).then_some(stop)
    }

    #[inline]
    fn step_observed(
        &mut self,
        console: &mut dyn Console,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        let site = self.hardware.cpu.pc;
        let insn = match self.execute_one() {
            Ok(insn) => Some(insn),
            Err(trap) => self.complete_trapped(trap, console, observer)?,
        };
        let hardware = &mut self.hardware;
        hardware.stats.instructions += 1;
        if let Some(truth) = &mut hardware.thread.truth
            && let Some(event) = truth.follow(site, insn, &hardware.cpu)
        {
            let depth = truth.callers().len() as u64 + 1;
            hardware.stats.max_depth = hardware.stats.max_depth.max(depth);
            observer.event(self, event);
        }
        Ok(())
    }

    /// Keeps the interpreter out of line, so that each observer does not get a copy of it.
    #[inline(never)]
    fn execute_one(&mut self) -> Result<Instruction, Trap> {
        self.hardware.execute_next()
    }

    /// Finishes a step that trapped. Gives the instruction, unless the environment completed it.
    #[inline(never)]
    fn complete_trapped(
        &mut self,
        mut trap: Trap,
        console: &mut dyn Console,
        observer: &mut impl Observer,
    ) -> Result<Option<Instruction>, Fault> {
        loop {
            let answer = self.environment.answer(trap, &mut self.hardware, console);
            for event in &self.hardware.events {
                observer.event(self, *event);
            }
            self.hardware.events.clear();
            match answer {
                Ok(Answer::Retry) => match self.execute_one() {
                    Ok(insn) => return Ok(Some(insn)),
                    Err(again) => trap = again,
                },
                Ok(Answer::Done) => return Ok(None),
                Ok(Answer::Exit(status)) => {
                    self.end = Some(Stop::Exited(status));
                    return Ok(None);
                }
                Err(cause) => {
                    let fault = Fault { pc: self.hardware.cpu.pc, cause };
                    // Any other fault recurs by itself, unless the caller mends its cause.
                    if matches!(cause, Cause::Killed(_)) {
                        self.end = Some(Stop::Fault(fault));
                    }
                    return Err(fault);
                }
            }
        }
    }
}

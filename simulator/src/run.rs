//! The loop that drives an engine and answers its traps.

use sparcwalk_isa::{Addr, Instruction};

use crate::{
    Cause, Console, Fault, Machine, Observer, Stop, Until,
    environment::Answer,
    trap::{FLUSH_WINDOWS, Trap},
};

impl Machine {
    /// Runs as fast as it can until it stops, which may be before the first instruction.
    pub fn run(&mut self, console: &mut dyn Console, until: &Until) -> Stop {
        let last_step = until.step.unwrap_or(u64::MAX);
        self.run_stepwise(console, until, &mut (), |machine, console, observer| {
            let last_step = last_step.min(machine.hardware.wake_at);
            let result = machine.driver.run(&mut machine.hardware, last_step, &until.breakpoints);
            result.or_else(|trap| machine.complete_trapped(trap, console, observer))
        })
    }

    /// As [`Machine::run`], showing `observer` every instruction and event.
    pub fn run_observed(
        &mut self,
        console: &mut dyn Console,
        until: &Until,
        observer: &mut impl Observer,
    ) -> Stop {
        self.run_stepwise(console, until, observer, |machine, console, observer| {
            observer.before_instruction(machine);
            machine.execute_observed(console, observer)
        })
    }

    /// As [`Machine::run`], with `step` to take each step by [`Machine::execute_observed`].
    #[inline]
    pub fn run_stepwise<O: Observer>(
        &mut self,
        console: &mut dyn Console,
        until: &Until,
        observer: &mut O,
        mut step: impl FnMut(&mut Machine, &mut dyn Console, &mut O) -> Result<(), Fault>,
    ) -> Stop {
        loop {
            if let Some(stop) = self.pause(console, until, observer) {
                return stop;
            }
            if let Err(fault) = step(self, console, observer) {
                return Stop::Fault(fault);
            }
        }
    }

    /// Takes one step, and shows `observer` its events.
    #[inline]
    pub fn execute_observed(
        &mut self,
        console: &mut dyn Console,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        let site = self.hardware.cpu.pc;
        match self.execute_one() {
            Ok(insn) => self.complete(site, Some(insn), observer),
            Err(trap) => self.complete_trapped(trap, console, observer)?,
        }
        Ok(())
    }

    /// Executes one instruction, even at a breakpoint. `Some` if the program exited or faulted.
    pub fn step(&mut self, console: &mut dyn Console) -> Option<Stop> {
        let step = Some(self.hardware.stats.instructions + 1);
        let stop = self.run(console, &Until { step, ..Until::default() });
        (stop != Stop::StepReached).then_some(stop)
    }

    /// Wakes the environment if it is due, and only then decides whether to stop: so the
    /// instruction at the pc of a stopped machine is the next to execute.
    #[inline]
    fn pause(
        &mut self,
        console: &mut dyn Console,
        until: &Until,
        observer: &mut impl Observer,
    ) -> Option<Stop> {
        if self.hardware.stats.instructions >= self.hardware.wake_at {
            self.wake(console, observer);
        }
        if self.end.is_some() {
            self.end
        } else if until.step.is_some_and(|last| self.hardware.stats.instructions >= last) {
            Some(Stop::StepReached)
        } else if until.modules_version.is_some_and(|version| version != self.modules_version()) {
            Some(Stop::ModulesChanged)
        } else {
            let is_in_handler = until.stops_in_handler && self.hardware.handled_signal.is_some();
            let is_at_breakpoint = until.breakpoints.contains(self.hardware.cpu.pc);
            let traps_taken = self.hardware.cpu.supervisor.traps_taken;
            let has_trapped = until.traps_taken.is_some_and(|count| count != traps_taken);
            (is_in_handler || has_trapped || is_at_breakpoint || self.hardware.watch_place())
                .then_some(Stop::Breakpoint)
        }
    }

    /// Lets the environment do what has come due.
    #[inline(never)]
    pub fn wake(&mut self, console: &mut dyn Console, observer: &mut impl Observer) {
        self.hardware.wake_at = u64::MAX;
        observer.before_environment(None);
        if self.end.is_none()
            && let Err(cause) = self.environment.wake(&mut self.hardware, console)
        {
            self.end = Some(Stop::Fault(Fault { pc: self.hardware.cpu.pc, cause }));
        }
        // Every loop then executes an instruction before the next wake.
        self.hardware.wake_at = self.hardware.wake_at.max(self.hardware.stats.instructions + 1);
        self.show_events(observer);
    }

    /// Keeps the interpreter out of line, so that each observer does not get a copy of it.
    #[inline(never)]
    fn execute_one(&mut self) -> Result<Instruction, Trap> {
        self.hardware.execute_next()
    }

    #[inline]
    fn complete(&mut self, site: Addr, insn: Option<Instruction>, observer: &mut impl Observer) {
        if let Some(event) = self.hardware.count_step(site, insn) {
            observer.event(self, event);
        }
    }

    /// Finishes a step that trapped.
    #[inline(never)]
    pub fn complete_trapped(
        &mut self,
        mut trap: Trap,
        console: &mut dyn Console,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        let site = self.hardware.cpu.pc;
        if let (Trap::WindowFlush | Trap::Software(FLUSH_WINDOWS), Some(truth)) =
            (trap, &mut self.hardware.thread.truth)
        {
            truth.note_flush();
        }
        loop {
            let sp = self.hardware.cpu.sp();
            observer.before_environment(Some(trap));
            let answer = self.environment.answer(trap, &mut self.hardware, console);
            self.show_events(observer);
            match answer {
                Ok(Answer::Retry) => match self.execute_one() {
                    Ok(insn) => {
                        self.complete(site, Some(insn), observer);
                        if self.hardware.sp_watch.is_some() {
                            self.hardware.watch_instruction(insn, sp);
                        }
                    }
                    Err(again) => {
                        trap = again;
                        continue;
                    }
                },
                Ok(Answer::Done) => self.complete(site, None, observer),
                Ok(Answer::Diverted) => self.hardware.stats.instructions += 1,
                Ok(Answer::Exit(status)) => {
                    self.end = Some(Stop::Exited(status));
                    self.hardware.stats.instructions += 1;
                }
                Err(cause) => {
                    let fault = Fault { pc: self.hardware.cpu.pc, cause };
                    // Any other fault recurs by itself, unless the caller mends its cause.
                    if matches!(cause, Cause::Killed(_) | Cause::HostFailed | Cause::Limit(_)) {
                        self.end = Some(Stop::Fault(fault));
                    }
                    return Err(fault);
                }
            }
            return Ok(());
        }
    }

    fn show_events(&mut self, observer: &mut impl Observer) {
        for event in &self.hardware.events {
            observer.event(self, *event);
        }
        self.hardware.events.clear();
    }
}

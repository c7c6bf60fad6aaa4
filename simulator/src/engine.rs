//! Chooses what executes the instructions.

use std::str::FromStr;

use thiserror::Error;

use crate::{Breakpoints, Machine, ThreadView, hardware::Hardware, jit::Jit, trap::Trap};

/// A machine interprets this many instructions before the JIT is set up, so that short runs and
/// short-lived clones pay nothing for it.
const WARM_UP: u64 = 20_000;
/// Compiled code is not worth entering for fewer instructions.
const SHORTEST_RUN: u64 = 16;

/// What executes the instructions. Every engine reaches the same state at every step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// The reference, which runs on any host.
    Interpreter,
    /// Compiles the code that runs often.
    Jit,
    /// Compiles all code before it first runs. That is slower, and serves to test the JIT.
    EagerJit,
}

/// This host cannot run the JIT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("the JIT needs x86-64 Linux with AVX2, BMI2 and MOVBE: use the interpreter")]
pub struct NoJit;

impl Engine {
    /// The engines that run on this host.
    pub fn available() -> &'static [Engine] {
        let all = &[Engine::Interpreter, Engine::Jit, Engine::EagerJit];
        if Jit::is_supported() { all } else { &all[..1] }
    }

    fn if_available(self) -> Result<Engine, NoJit> {
        Engine::available().contains(&self).then_some(self).ok_or(NoJit)
    }
}

impl Default for Engine {
    /// The fastest that runs on this host.
    fn default() -> Engine {
        Engine::Jit.if_available().unwrap_or(Engine::Interpreter)
    }
}

impl FromStr for Engine {
    type Err = String;

    fn from_str(text: &str) -> Result<Engine, String> {
        match text {
            "interpreter" => Ok(Engine::Interpreter),
            "jit" => Engine::Jit.if_available().map_err(|error| error.to_string()),
            _ => Err("use interpreter or jit".to_owned()),
        }
    }
}

impl Machine {
    /// Chooses the engine of [`Machine::run`], for this machine and its later clones.
    pub fn set_engine(&mut self, engine: Engine) -> Result<(), NoJit> {
        self.hardware.driver = Driver { engine: engine.if_available()?, ..Driver::default() };
        Ok(())
    }

    /// Describes the first thing in which two runs of one program differ: the counts, a register
    /// of any window or thread, a true stack, or memory.
    pub fn difference_from(&self, other: &Machine) -> Option<String> {
        if self.stats() != other.stats() {
            return Some(format!("{:?}, against {:?}", self.stats(), other.stats()));
        }
        let (ours, theirs) = (self.threads(), other.threads());
        let [a, b] = [&ours, &theirs].map(|all| Vec::from_iter(all.iter().map(ThreadView::state)));
        if a != b {
            let (a, b) = (format!("{a:#x?}"), format!("{b:#x?}"));
            let (line, (a, b)) = a.lines().zip(b.lines()).enumerate().find(|(_, (a, b))| a != b)?;
            return Some(format!(
                "the registers, at line {line}: {} against {}",
                a.trim(),
                b.trim()
            ));
        }
        for (ours, theirs) in ours.iter().zip(&theirs) {
            if let (Some(a), Some(b)) = (&ours.thread.truth, &theirs.thread.truth)
                && !a.agrees_with(b)
            {
                return Some(format!("the true stack of thread {}", ours.id()));
            }
        }
        let address = self.hardware.memory.first_unlike(&other.hardware.memory)?;
        Some(format!("memory at {address}"))
    }

    /// How many instructions compiled code has executed since this machine was made or cloned.
    pub fn compiled_instructions(&self) -> u64 {
        self.hardware.driver.jit.as_ref().map_or(0, |jit| jit.executed())
    }
}

/// A machine's engine. A clone starts with no compiled code.
#[derive(Default)]
pub(crate) struct Driver {
    engine: Engine,
    interpreted: u64,
    jit: Option<Box<Jit>>,
}

impl Clone for Driver {
    fn clone(&self) -> Driver {
        Driver { engine: self.engine, interpreted: 0, jit: None }
    }
}

impl Hardware {
    /// Executes at least one instruction, and none past `last_step` or at a later breakpoint.
    pub(crate) fn drive(&mut self, last_step: u64, breakpoints: &Breakpoints) -> Result<(), Trap> {
        let (start, engine) = (self.stats.instructions, self.driver.engine);
        if engine == Engine::Interpreter || last_step.saturating_sub(start) < SHORTEST_RUN {
            return self.interpret(last_step, breakpoints, false);
        }
        if engine == Engine::Jit && self.driver.interpreted < WARM_UP {
            let result = self.interpret(last_step.min(start + WARM_UP), breakpoints, false);
            self.driver.interpreted += self.stats.instructions - start;
            return result;
        }
        let new = || Jit::new(self, engine == Engine::EagerJit).map(Box::new);
        let jit = if self.driver.jit.is_some() { self.driver.jit.take() } else { new() };
        let Some(mut jit) = jit else {
            // The host refuses executable memory.
            self.driver.engine = Engine::Interpreter;
            return self.interpret(last_step, breakpoints, false);
        };
        let result = jit.run(self, last_step, breakpoints);
        self.driver.jit = Some(jit);
        result
    }
}

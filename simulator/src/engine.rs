//! Chooses what executes the instructions.

use std::str::FromStr;

use thiserror::Error;

use crate::{Breakpoints, hardware::Hardware, jit::Jit, trap::Trap};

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

/// Why a name stands for no engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum EngineError {
    /// No engine has it.
    #[error("use interpreter or jit")]
    Unknown,
    /// That engine does not run here.
    #[error(transparent)]
    Unavailable(#[from] NoJit),
}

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
    type Err = EngineError;

    fn from_str(text: &str) -> Result<Engine, EngineError> {
        match text {
            "interpreter" => Ok(Engine::Interpreter),
            "jit" => Ok(Engine::Jit.if_available()?),
            _ => Err(EngineError::Unknown),
        }
    }
}

/// A machine's engine. A clone starts with no compiled code.
#[derive(Default)]
pub(crate) struct Driver {
    engine: Engine,
    interpreted: u64,
    /// Clones are many and share their pages, so they do not map them directly.
    is_clone: bool,
    jit: Option<Box<Jit>>,
}

impl Clone for Driver {
    fn clone(&self) -> Driver {
        Driver { engine: self.engine, interpreted: 0, is_clone: true, jit: None }
    }
}

impl Driver {
    pub fn new(engine: Engine) -> Result<Driver, NoJit> {
        Ok(Driver { engine: engine.if_available()?, ..Driver::default() })
    }

    pub fn compiled_instructions(&self) -> u64 {
        self.jit.as_ref().map_or(0, |jit| jit.executed())
    }

    /// Executes at least one instruction, and none past `last_step` or at a later breakpoint.
    pub fn run(
        &mut self,
        hardware: &mut Hardware,
        last_step: u64,
        breakpoints: &Breakpoints,
    ) -> Result<(), Trap> {
        let (start, engine) = (hardware.stats.instructions, self.engine);
        if engine == Engine::Interpreter || last_step.saturating_sub(start) < SHORTEST_RUN {
            return hardware.interpret(last_step, breakpoints, false);
        }
        if engine == Engine::Jit && self.interpreted < WARM_UP {
            let result = hardware.interpret(last_step.min(start + WARM_UP), breakpoints, false);
            self.interpreted += hardware.stats.instructions - start;
            return result;
        }
        match self.jit(hardware) {
            Some(jit) => jit.run(hardware, last_step, breakpoints),
            None => hardware.interpret(last_step, breakpoints, false),
        }
    }

    /// `None` where [`Driver::run`] would interpret. A probe asks after every few instructions.
    pub fn jit_for_probe(&mut self, hardware: &mut Hardware, last_step: u64) -> Option<&mut Jit> {
        self.interpreted += SHORTEST_RUN;
        let is_warm = self.engine == Engine::EagerJit || self.interpreted >= WARM_UP;
        let is_long = last_step.saturating_sub(hardware.stats.instructions) >= SHORTEST_RUN;
        (self.engine != Engine::Interpreter && is_warm && is_long).then(|| self.jit(hardware))?
    }

    fn jit(&mut self, hardware: &mut Hardware) -> Option<&mut Jit> {
        if self.jit.is_none() {
            let is_eager = self.engine == Engine::EagerJit;
            self.jit = Jit::new(hardware, is_eager, !self.is_clone).map(Box::new);
        }
        if self.jit.is_none() {
            // The host refuses executable memory.
            self.engine = Engine::Interpreter;
        }
        self.jit.as_deref_mut()
    }
}

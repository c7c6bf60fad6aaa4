//! An environment that another crate supplies, such as a managed runtime.

mod guest;

use std::{any::Any, collections::BTreeMap, sync::Arc};

pub use guest::Guest;
use sparcwalk_frames::{Addr, Stack};
use sparcwalk_program::Image;

use crate::environment::{Answer, Environment};
use crate::hardware::{Hardware, Thread};
use crate::linux::map_image;
use crate::{Cause, CheckRule, Config, Console, LoadError, Machine, Module, ModuleKind};
use crate::{cpu::Cpu, memory::Memory, trap::Trap, truth::TrueStack};

/// Answers a guest's software traps. The machine itself spills and fills windows.
pub trait Host: Any + Send + Sync {
    /// Deals with the `ta` at the pc.
    fn answer(&mut self, trap: u8, guest: Guest<'_>, console: &mut dyn Console) -> Resume;

    /// Called between two instructions, at the count given to [`Guest::wake_at`].
    fn wake(&mut self, guest: Guest<'_>);

    /// Under `check`, the host's own rules that are broken before the instruction at the pc.
    /// It is asked once more if that instruction faults.
    fn audit(&mut self, guest: Guest<'_>, store: Option<Store>) -> Vec<(CheckRule, String)>;

    /// Changes whenever the host has made or described code.
    fn code_version(&self) -> u64;

    /// A copy for a checkpoint.
    fn duplicate(&self) -> Box<dyn Host>;
}

/// How execution goes on after a [`Host`] has answered a trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    /// With the next instruction.
    Next,
    /// With the running thread's pc as it is. A thread that has been left repeats its trap.
    InPlace,
    /// The program has ended with this status.
    Exit(u8),
    /// It cannot.
    Fault(Cause),
}

/// An integer register that is about to be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Store {
    /// Where.
    pub address: Addr,
    /// The whole register.
    pub value: u64,
}

type Parked = BTreeMap<u32, (Cpu, Thread)>;

struct Hosted {
    host: Box<dyn Host>,
    parked: Parked,
    modules: Vec<Module>,
}

impl Machine {
    /// A machine that is about to execute the image's entry, once `boot` has made its host.
    ///
    /// Its first thread is number 1, and has no stack until [`Guest::set_stack`] gives it one.
    pub fn hosted<E: From<LoadError>>(
        image: Image,
        config: &Config,
        boot: impl FnOnce(Guest<'_>) -> Result<Box<dyn Host>, E>,
    ) -> Result<Machine, E> {
        let mut memory = Memory::new();
        map_image(&mut memory, &image, config.stack)?;
        let cpu = Cpu::new(image.arch, config.windows, image.entry);
        let truth = config.track_truth.then(|| TrueStack::new(&image.symbols));
        let thread =
            Thread { id: 1, stack: Stack { range: Addr(0)..Addr(0), origin: None }, truth };
        let (mut hardware, mut parked) = (Hardware::new(cpu, thread, memory), Parked::new());
        let host = boot(Guest { hardware: &mut hardware, parked: &mut parked })?;
        let (kind, name, image) = (ModuleKind::Program, "program".to_owned(), Arc::new(image));
        let modules = vec![Module { kind, name, file: None, bias: 0, image }];
        Ok(Machine { hardware, environment: Box::new(Hosted { host, parked, modules }), end: None })
    }

    /// The host that it was made with, if that is an `H`.
    pub fn host<H: Host>(&self) -> Option<&H> {
        (self.environment.host()? as &dyn Any).downcast_ref()
    }
}

impl Environment for Hosted {
    fn answer(
        &mut self,
        trap: Trap,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause> {
        let Some(number) = hardware.serve_trap(trap)? else { return Ok(Answer::Retry) };
        match self.host.answer(number, Guest { hardware, parked: &mut self.parked }, console) {
            Resume::Next => {
                hardware.cpu.advance();
                Ok(Answer::Done)
            }
            Resume::InPlace => Ok(Answer::Diverted),
            Resume::Exit(status) => Ok(Answer::Exit(status)),
            Resume::Fault(cause) => Err(cause),
        }
    }

    fn wake(&mut self, hardware: &mut Hardware, _: &mut dyn Console) -> Result<(), Cause> {
        self.host.wake(Guest { hardware, parked: &mut self.parked });
        Ok(())
    }

    fn audit(&mut self, hardware: &mut Hardware, store: Option<Store>) -> Vec<(CheckRule, String)> {
        self.host.audit(Guest { hardware, parked: &mut self.parked }, store)
    }

    fn host(&self) -> Option<&dyn Host> {
        Some(&*self.host)
    }

    fn parked_threads(&self) -> Vec<&(Cpu, Thread)> {
        self.parked.values().collect()
    }

    fn parked_cpu_mut(&mut self, thread: u32) -> Option<&mut Cpu> {
        self.parked.get_mut(&thread).map(|(cpu, _)| cpu)
    }

    fn modules(&self) -> (&[Module], u64) {
        (&self.modules, self.host.code_version())
    }

    fn duplicate(&self) -> Box<dyn Environment> {
        let (parked, modules) = (self.parked.clone(), self.modules.clone());
        Box::new(Hosted { host: self.host.duplicate(), parked, modules })
    }
}

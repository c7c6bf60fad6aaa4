//! Captures a program that runs elsewhere, through its GDB stub.

mod drive;
mod error;
mod memory;
mod registers;
mod stub;
mod windows;

use std::{cell::RefCell, collections::BTreeSet, time::Duration};

use drive::{Driver, as_fault, stop_signal};
use error::StubError;
use memory::RemoteMemory;
use sparcwalk_executable::Image;
use sparcwalk_isa::Addr;
use sparcwalk_program::Program;
use sparcwalk_replay::capture::{
    Capture, Subject, captured_machine, listed_tasks, save_area, take,
};
use sparcwalk_session::{Environment, Error, Moment, Run, SessionOptions, StopAt, Watch};
use sparcwalk_simulator::{Gaps, Machine, ThreadState};
use sparcwalk_walker::Target;
use stub::Stub;
use windows::Recovery;

/// A GDB stub that listens on TCP.
#[derive(Clone, Debug)]
pub struct Remote {
    /// `HOST:PORT`.
    pub address: String,
    /// The longest wait for one answer, or for the program to reach the next breakpoint.
    pub timeout: Duration,
}

impl Remote {
    /// Runs the stub's program to each of `stops` and captures it, then detaches. With no stop,
    /// captures it as it stands.
    ///
    /// `program` gives the symbols. Of `options`, the environment, the number of windows and the
    /// code maps apply.
    pub fn capture(
        &self,
        program: Program,
        options: &SessionOptions,
        stops: &[StopAt],
    ) -> Result<Vec<Capture>, Error> {
        let stub = Stub::connect(&self.address, self.timeout).map_err(|it| self.refusal(it))?;
        let mut link = Attached { remote: self, stub, options };
        let captures = link.capture_all(program, stops);
        // The program may have ended, and the captures are good either way.
        let _ = link.stub.request("D");
        captures
    }

    fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(&self.address, cause)
    }
}

struct Attached<'a> {
    remote: &'a Remote,
    stub: Stub,
    options: &'a SessionOptions,
}

impl Attached<'_> {
    fn capture_all(&mut self, program: Program, stops: &[StopAt]) -> Result<Vec<Capture>, Error> {
        let refusal = |cause| self.remote.refusal(cause);
        let signal = self.stub.request("?").and_then(|it| stop_signal(&it)).map_err(refusal)?;
        let bias = self.load_bias(&program).map_err(refusal)?;
        let program = program.moved_by(bias);
        let run = self.stand_in(&program)?;
        if stops.is_empty() {
            return Ok(vec![self.capture_here(&run, "remote".to_owned())?]);
        }
        let mut driver = plan(&run, stops).map_err(|it| Error::in_file(&program.name, it))?;
        driver.signal = as_fault(signal);
        let (mut waiting, mut captures) = (BTreeSet::from_iter(0..stops.len()), Vec::new());
        loop {
            for index in driver.reached(&mut self.stub).map_err(refusal)? {
                waiting.remove(&index);
                captures.push(self.capture_here(&run, stops[index].to_string())?);
            }
            let Some(next) = waiting.first() else { return Ok(captures) };
            (driver.go_on(&mut self.stub)).map_err(|cause| {
                self.remote.refusal(format!("never reached `{}`: {cause}", stops[*next]))
            })?;
        }
    }

    /// How far a position-independent program lies from its link-time addresses.
    fn load_bias(&mut self, program: &Program) -> Result<u64, StubError> {
        if program.movable_file().is_none() {
            return Ok(0);
        }
        let reply = self.stub.request("qOffsets")?;
        let text = reply.split(';').find_map(|field| field.strip_prefix("Text="));
        text.and_then(|digits| u64::from_str_radix(digits, 16).ok()).ok_or(StubError::NoOffsets)
    }

    /// A run with the program's symbols, source and code maps, that never runs.
    fn stand_in<'p>(&mut self, program: &'p Program) -> Result<Run<'p>, Error> {
        let arch = program.image.arch;
        let read = registers::Registers::read(&mut self.stub, arch);
        let state =
            read.map_err(|it| self.remote.refusal(it))?.state(arch, self.options.windows.get());
        let machine = self.registers_only(program, state, None)?;
        Run::of_machine(program, machine, program.image.symbol_table(), self.options)
    }

    fn registers_only(
        &self,
        program: &Program,
        state: ThreadState,
        missing: Option<Addr>,
    ) -> Result<Machine, Error> {
        let Image { arch, entry, .. } = program.image;
        let empty = Image { arch, entry, segments: Vec::new(), symbols: Vec::new(), elf: None };
        let gaps = Gaps { window: missing.map(|sp| save_area(sp, arch)), ..Gaps::default() };
        captured_machine(&empty, &[state], gaps, Vec::new())
            .map_err(|error| self.remote.refusal(error))
    }

    fn capture_here(&mut self, run: &Run<'_>, at: String) -> Result<Capture, Error> {
        let (program, remote) = (run.program(), self.remote);
        let mut recovery = Recovery {
            stub: &mut self.stub,
            arch: program.image.arch,
            window_count: self.options.windows.get(),
            is_bare: self.options.environment == Environment::Bare,
        };
        let (state, missing_window) = recovery.thread().map_err(|it| remote.refusal(it))?;
        let machine = self.registers_only(program, state, missing_window)?;
        let memory = RemoteMemory {
            stub: RefCell::new(&mut self.stub),
            image: &program.image,
            withheld: missing_window.map(|sp| save_area(sp, machine.thread().arch())),
            blocks: RefCell::default(),
        };
        let subject = Subject {
            program,
            threads: vec![machine.thread()],
            tasks: listed_tasks(run, machine.thread(), &memory),
            memory: &memory,
            walker: &run.walker,
            source: run.sources.if_any(),
            missing_window,
            crash: None,
        };
        let capture = take(&subject, at);
        self.stub.failure().map_or(capture, |cause| Err(remote.refusal(cause)))
    }
}

fn plan(run: &Run<'_>, stops: &[StopAt]) -> Result<Driver, String> {
    let mut driver = Driver {
        arch: run.program().image.arch,
        watch: Watch::default(),
        breakpoints: BTreeSet::new(),
        last_counted_step: 0,
        step: 0,
        signal: None,
    };
    for (index, stop) in stops.iter().enumerate() {
        match &stop.moment {
            Moment::Arrival(place, nth) => {
                let addresses = place.addresses(&run.sources, run.symbols());
                let addresses = addresses.map_err(|cause| format!("stop `{stop}`: {cause}"))?;
                driver.breakpoints.extend(&addresses);
                driver.watch.for_arrival(
                    index,
                    place,
                    addresses.into_iter().map(Into::into).collect(),
                    nth.map(u64::from),
                );
            }
            Moment::Step(step) => {
                driver.last_counted_step = driver.last_counted_step.max(*step);
                driver.watch.for_step(index, *step);
            }
            Moment::Trap(..) => {
                return Err(format!("stop `{stop}`: a stub reports no traps; name the handler"));
            }
            Moment::Fault => driver.watch.for_fault(index),
        }
    }
    Ok(driver)
}

//! Captures a program that runs elsewhere, through its GDB stub.

mod drive;
mod error;
mod memory;
mod registers;
mod stub;
mod windows;

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
    time::Duration,
};

use drive::{Driver, stop_signal};
use error::StubError;
use memory::{RemoteMemory, lock};
use sparcwalk_program::Program;
use sparcwalk_replay::{
    capture::Capture,
    stopped::{WindowRing, rebuild_machine, save_area},
};
use sparcwalk_session::{Environment, Error, Run, SessionOptions, StopAt};
use sparcwalk_simulator::{Gaps, Machine};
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
        let stub = Arc::new(Mutex::new(stub));
        let captures = self.capture_all(&stub, program, options, stops);
        // The program may have ended, and the captures are good either way.
        let _ = lock(&stub).request("D");
        captures
    }

    fn capture_all(
        &self,
        stub: &Arc<Mutex<Stub>>,
        program: Program,
        options: &SessionOptions,
        stops: &[StopAt],
    ) -> Result<Vec<Capture>, Error> {
        let refusal = |cause| self.refusal(cause);
        let signal = lock(stub).request("?").and_then(|it| stop_signal(&it)).map_err(refusal)?;
        let bias = load_bias(&mut lock(stub), &program).map_err(refusal)?;
        let program = program.moved_by(bias);
        // This run has the symbols, source and code maps. It never runs: each stop gives it a machine.
        let ring = WindowRing { arch: program.image.arch, count: options.windows };
        let blank = [ring.blank_thread(program.image.entry, 0)];
        let machine = rebuild_machine(ring.arch, &[], &blank, Gaps::default(), Vec::new());
        let machine = machine.map_err(|cause| refusal(cause.into()))?;
        let run = Run::of_machine(&program, machine, program.image.symbol_table(), options)?;
        let is_bare = options.environment == Environment::Bare;
        let capture = |at| {
            let mut run = run.clone();
            run.machine = stopped_machine(stub, &program, ring, is_bare).map_err(refusal)?;
            let capture = Capture::of(&run, at);
            lock(stub).failure().cloned().map_or(capture, |cause| Err(refusal(cause)))
        };
        if stops.is_empty() {
            return Ok(vec![capture("remote".to_owned())?]);
        }
        let mut driver =
            Driver::new(&run, stops, signal).map_err(|it| Error::in_file(&program.name, it))?;
        let (mut waiting, mut captures) = (BTreeSet::from_iter(0..stops.len()), Vec::new());
        loop {
            let reached = driver.reached(&mut lock(stub)).map_err(refusal)?;
            for index in reached {
                waiting.remove(&index);
                captures.push(capture(stops[index].to_string())?);
            }
            let Some(next) = waiting.first() else { return Ok(captures) };
            (driver.go_on(&mut lock(stub)))
                .map_err(|it| refusal(StubError::Unreached(stops[*next].to_string(), it.into())))?;
        }
    }

    fn refusal(&self, cause: StubError) -> Error {
        Error::in_file(&self.address, cause)
    }
}

/// How far a position-independent program lies from its link-time addresses.
fn load_bias(stub: &mut Stub, program: &Program) -> Result<u64, StubError> {
    if program.movable_file().is_none() {
        return Ok(0);
    }
    let reply = stub.request("qOffsets")?;
    let text = reply.split(';').find_map(|field| field.strip_prefix("Text="));
    text.and_then(|digits| u64::from_str_radix(digits, 16).ok()).ok_or(StubError::NoOffsets)
}

/// The stub's program as it stands. Its memory is read as it is needed, as that of a crash is.
fn stopped_machine(
    stub: &Arc<Mutex<Stub>>,
    program: &Program,
    ring: WindowRing,
    is_bare: bool,
) -> Result<Machine, StubError> {
    let (state, missing) = Recovery { stub: &mut lock(stub), ring, is_bare }.thread()?;
    let window = missing.map(|sp| save_area(sp, ring.arch));
    let memory = RemoteMemory::new(stub.clone(), &program.image, window.clone());
    let gaps = Gaps { window, backing: Some(Arc::new(memory)), ..Gaps::default() };
    Ok(rebuild_machine(ring.arch, &[], &[state], gaps, Vec::new())?)
}

//! Runs a stub's program from stop to stop.

use std::collections::BTreeSet;

use sparcwalk_isa::{Addr, Arch};
use sparcwalk_session::{Moment, Run, StopAt, StopIndex, Watch, WatchError};
use sparcwalk_simulator::AnyRegister;

use super::{
    error::{BadStop, StubError},
    registers::Registers,
    stub::Stub,
};

const TRAP: u8 = 5;
/// SIGILL, SIGTRAP, SIGABRT, SIGEMT, SIGFPE, SIGBUS and SIGSEGV, as GDB numbers them.
const FAULTS: [u8; 7] = [4, 5, 6, 7, 8, 10, 11];

pub(super) struct Driver {
    arch: Arch,
    watch: Watch,
    breakpoints: BTreeSet<Addr>,
    /// Up to this step every instruction is counted.
    last_counted_step: u64,
    step: u64,
    /// The signal that the program has stopped for, and gets when it goes on.
    signal: Option<u8>,
}

impl Driver {
    /// For the program of `run`, which has stopped with `signal`.
    pub fn new(run: &Run<'_>, stops: &[StopAt], signal: u8) -> Result<Driver, BadStop> {
        let (mut watch, mut breakpoints, mut last_counted_step) =
            (Watch::default(), BTreeSet::new(), 0);
        for (index, stop) in stops.iter().enumerate() {
            match &stop.moment {
                Moment::Arrival(place, nth) => {
                    let addresses = (place.addresses(&run.sources, run.symbols()))
                        .map_err(|cause| BadStop::Unknown(WatchError(stop.to_string(), cause)))?;
                    breakpoints.extend(&addresses);
                    let arrivals = addresses.into_iter().map(Into::into).collect();
                    watch.for_arrival(index, place, arrivals, nth.map(u64::from));
                }
                Moment::Step(step) => {
                    last_counted_step = last_counted_step.max(*step);
                    watch.for_step(index, *step);
                }
                Moment::Trap(..) => return Err(BadStop::Trap(stop.to_string())),
                Moment::Fault => watch.for_fault(index),
            }
        }
        // A trap is only the debugger's doing.
        let signal = (signal != TRAP && FAULTS.contains(&signal)).then_some(signal);
        let arch = run.program().image.arch;
        Ok(Driver { arch, watch, breakpoints, last_counted_step, step: 0, signal })
    }

    /// The stops that the program is at now.
    pub fn reached(&mut self, stub: &mut Stub) -> Result<Vec<StopIndex>, StubError> {
        let mut stops = self.watch.take_step(self.step);
        match self.signal {
            Some(signal) if FAULTS.contains(&signal) => stops.extend(self.watch.take_faults()),
            Some(_) => {}
            None => stops.extend(self.watch.arrive_at(self.pc(stub)?, None)),
        }
        stops.sort_unstable();
        Ok(stops)
    }

    fn pc(&self, stub: &mut Stub) -> Result<Addr, StubError> {
        Ok(Addr(Registers::read(stub, self.arch)?.get(AnyRegister::Pc)))
    }

    /// Goes on to the next place that may be a stop. No breakpoint is left in memory.
    pub fn go_on(&mut self, stub: &mut Stub) -> Result<(), StubError> {
        if self.step < self.last_counted_step || self.breakpoints.contains(&self.pc(stub)?) {
            self.step += 1;
            let signal = self.resume(stub, 's')?;
            self.signal = Some(signal).filter(|signal| *signal != TRAP);
            return Ok(());
        }
        for address in &self.breakpoints {
            if !stub.command(&format!("Z0,{:x},4", address.0))? {
                self.remove_breakpoints(stub)?;
                return Err(StubError::NoBreakpoint(*address));
            }
        }
        let signal = self.resume(stub, 'c')?;
        self.remove_breakpoints(stub)?;
        let is_ours = signal == TRAP && self.breakpoints.contains(&self.pc(stub)?);
        self.signal = (!is_ours).then_some(signal);
        Ok(())
    }

    fn remove_breakpoints(&self, stub: &mut Stub) -> Result<(), StubError> {
        let remove = |address: &Addr| stub.command(&format!("z0,{:x},4", address.0)).map(drop);
        self.breakpoints.iter().try_for_each(remove)
    }

    /// Gives the signal that ends the run.
    fn resume(&mut self, stub: &mut Stub, action: char) -> Result<u8, StubError> {
        stop_signal(&stub.request(&match self.signal.take() {
            Some(signal) => format!("{}{signal:02x}", action.to_ascii_uppercase()),
            None => action.to_string(),
        })?)
    }
}

/// The signal in a stop reply; an error if the program has ended.
pub(super) fn stop_signal(reply: &str) -> Result<u8, StubError> {
    let number = reply.get(1..3).and_then(|digits| u8::from_str_radix(digits, 16).ok());
    match (reply.get(..1), number) {
        (Some("S" | "T"), Some(signal)) => Ok(signal),
        (Some("W"), Some(status)) => Err(StubError::Exited(status)),
        (Some("X"), Some(signal)) => Err(StubError::Killed(signal)),
        _ => Err(StubError::NotStopped(reply.to_owned())),
    }
}

//! Runs a timeline in either direction until something stops it.

use gdbstub::common::Signal;
use sparcwalk_isa::Addr;
use sparcwalk_session::Ending;
use sparcwalk_simulator::{Breakpoints, Machine, ThreadView};
use sparcwalk_walker::Target;

use super::{
    timeline::{INTERVAL, Timeline},
    watchpoints::{Before, Watchpoint},
};

/// What GDB passes on in silence by default: URG, CHLD, IO, WINCH, those of timers, and the two
/// that glibc keeps for its threads. A report from inside their handlers would cut `next` short.
const ROUTINE_SIGNALS: [u8; 9] = [14, 16, 20, 23, 26, 27, 28, 32, 33];

/// Why a motion is over.
#[derive(Clone)]
pub(super) enum StopCause {
    Stepped,
    Breakpoint,
    Watchpoint(Watchpoint),
    /// The thread has entered the handler of this signal.
    Handler(u8),
    Interrupted,
    StartOfHistory,
    Ended(Ending),
}

/// Where GDB wants to stop.
#[derive(Default)]
pub(super) struct Stops {
    pub breakpoints: Breakpoints,
    pub watchpoints: Vec<Watchpoint>,
}

/// Which threads GDB has resumed, and how.
#[derive(Default)]
pub(super) struct Resumption {
    /// The thread that stops after one instruction.
    pub stepping: Option<u32>,
    /// The threads that GDB named.
    pub named: Vec<u32>,
    /// Whether GDB expects only those to move. The others run all the same, so that debugging
    /// does not change the schedule, but nothing stops them.
    pub is_locked: bool,
}

/// What GDB has asked for, and what it was last told.
#[derive(Default)]
pub(super) struct ResumeState {
    pub direction: Direction,
    pub resumption: Resumption,
    pub signal: Option<Signal>,
    pub stopped_thread: Option<u32>,
    /// The last stop with a signal, and its pc. GDB hands the signal back when it goes on from there.
    pub signalled: Option<(Addr, Signal, StopCause)>,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Direction {
    #[default]
    Forward,
    Back,
    StepBack,
}

pub(super) fn thread_of(machine: &Machine, id: u32) -> Option<ThreadView<'_>> {
    machine.threads().into_iter().find(|thread| thread.id() == id)
}

impl Resumption {
    fn may_stop(&self, thread: u32, machine: &Machine) -> bool {
        !self.is_locked
            || self.named.contains(&thread)
            || self.named.iter().all(|id| thread_of(machine, *id).is_none())
    }
}

impl Timeline<'_, '_> {
    /// Runs forwards, and gives the thread that halts and why.
    pub fn forward(
        &mut self,
        stops: &Stops,
        resumption: &Resumption,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> (u32, StopCause) {
        let at_breakpoint = |thread: ThreadView| stops.breakpoints.contains(thread.pc());
        let is_unwatched =
            stops.watchpoints.is_empty() && resumption.stepping.is_none() && !resumption.is_locked;
        let start = self.now();
        self.run.stops_before_fatal_trap = true;
        self.run.set_breakpoints(&stops.breakpoints);
        loop {
            let id = self.machine().thread().id();
            let may_stop = resumption.may_stop(id, self.machine());
            if may_stop && at_breakpoint(self.machine().thread()) {
                return (id, StopCause::Breakpoint);
            }
            let before = Before::take(&stops.watchpoints, self.machine());
            // The distance grows, so that a short run still leaves checkpoints close behind it.
            let distance = ((self.now() - start) / 4).max(INTERVAL);
            let signal = if is_unwatched { self.run_for(distance) } else { self.step() };
            let (machine, next) = (self.machine(), self.machine().thread().id());
            match signal {
                Err(ending) => return (next, StopCause::Ended(ending)),
                Ok(Some(signal))
                    if !ROUTINE_SIGNALS.contains(&signal) && resumption.may_stop(next, machine) =>
                {
                    return (next, StopCause::Handler(signal));
                }
                Ok(_) => {}
            }
            if may_stop {
                let halt = match before.and_then(|before| before.hit(machine)) {
                    Some(watched) => Some(StopCause::Watchpoint(watched)),
                    None if resumption.stepping == Some(id) => Some(StopCause::Stepped),
                    // GDB's step over a breakpoint must end before another thread can miss it.
                    None => (resumption.is_locked
                        && thread_of(machine, id).is_some_and(at_breakpoint))
                    .then_some(StopCause::Breakpoint),
                };
                if let Some(halt) = halt {
                    return (thread_of(machine, id).map_or(next, |_| id), halt);
                }
            }
            if self.now().is_multiple_of(INTERVAL) && is_interrupted() {
                return (next, StopCause::Interrupted);
            }
        }
    }

    /// Goes back to before the latest instruction that is at a breakpoint, sets off a watchpoint,
    /// or belongs to the thread that is `stepping`.
    pub fn backward(
        &mut self,
        stops: &Stops,
        stepping: Option<u32>,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> StopCause {
        let mut end = self.now();
        while end.checked_sub(1).is_some_and(|last| self.rewind(last)) {
            if stepping.is_some() && end - self.now() > 2 * INTERVAL {
                self.go_to(end - INTERVAL);
            }
            let is_unwatched = stops.watchpoints.is_empty() && stepping.is_none();
            let (start, mut latest) = (self.now(), None);
            self.run.set_breakpoints(&stops.breakpoints);
            while self.now() < end {
                let (step, thread) = (self.now(), self.machine().thread());
                let may_stop = stepping.is_none_or(|id| id == thread.id());
                if may_stop && stops.breakpoints.contains(thread.pc()) {
                    latest = Some((step, StopCause::Breakpoint));
                } else if may_stop && stepping.is_some() {
                    latest = Some((step, StopCause::Stepped));
                }
                let before = Before::take(&stops.watchpoints, self.machine());
                let has_ended = self.run_for(if is_unwatched { end - step } else { 1 }).is_err();
                if may_stop && let Some(hit) = before.and_then(|it| it.hit(self.machine())) {
                    latest = Some((step, StopCause::Watchpoint(hit)));
                }
                if has_ended {
                    break;
                }
                if self.now().is_multiple_of(INTERVAL) && is_interrupted() {
                    return StopCause::Interrupted;
                }
            }
            if let Some((step, halt)) = latest {
                self.go_to(step);
                return halt;
            }
            end = start;
        }
        self.go_to(end);
        StopCause::StartOfHistory
    }
}

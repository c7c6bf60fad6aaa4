//! Takes GDB's orders to move, and words the stops for it.

use std::{convert::Infallible, error::Error};

use gdbstub::{
    common::{Signal, Tid},
    conn::ConnectionExt,
    stub::{DisconnectReason, GdbStub, MultiThreadStopReason, state_machine::GdbStubStateMachine},
    target::ext::base::{
        multithread::{
            MultiThreadResume, MultiThreadSchedulerLocking, MultiThreadSchedulerLockingOps,
            MultiThreadSingleStep, MultiThreadSingleStepOps,
        },
        reverse_exec::{
            ReplayLogPosition, ReverseCont, ReverseContOps, ReverseStep, ReverseStepOps,
        },
    },
};
use sparcwalk_session::Ending;
use sparcwalk_walker::Target;

use super::{
    edit::Edit,
    motion::{Direction, Resumption, StopCause},
    socket::GdbSocket,
    stub::Stub,
    thread_local,
};

type StopReason = MultiThreadStopReason<u64>;

/// GDB numbers the first 31 signals as SPARC Linux does.
fn gdb_signal(number: u8) -> Signal {
    match number {
        32 => Signal::SIG32,
        33..=63 => Signal(Signal::SIG33.0 + number - 33),
        64 => Signal::SIG64,
        _ => Signal(number),
    }
}

fn signal_of(ending: &Ending) -> Signal {
    match ending {
        Ending::Fault(fault) => gdb_signal(fault.signal()),
        Ending::Crashed => Signal::SIGKILL,
        _ => Signal::SIGXCPU,
    }
}

impl Stub<'_, '_> {
    fn run_until_stop(&mut self, is_interrupted: &mut dyn FnMut() -> bool) -> StopReason {
        let stepping = match self.resume.direction {
            Direction::Forward => {
                if let Some(ending) = self.pass_signal() {
                    return StopReason::Terminated(signal_of(self.ending.insert(ending)));
                }
                let (thread, halt) =
                    self.timeline.forward(&self.stops, &self.resume.resumption, is_interrupted);
                return self.report(thread, halt);
            }
            Direction::Back => None,
            // GDB's packet does not say which thread it means.
            Direction::StepBack => self.resume.stopped_thread,
        };
        let halt = self.timeline.backward(&self.stops, stepping, is_interrupted);
        self.report(self.timeline.machine().thread().id(), halt)
    }

    /// Acts on the signal with which GDB resumes. Gives the ending, if that is the program's end.
    fn pass_signal(&mut self) -> Option<Ending> {
        if let Some(signal) = self.resume.signal.take() {
            let here = (self.timeline.machine().thread().pc(), signal);
            match self.resume.signalled.take_if(|(pc, signal, _)| (*pc, *signal) == here) {
                // To pass the signal on is to let the kernel have its trap.
                Some(_) if self.timeline.run.is_before_fatal_trap() => {}
                Some((.., StopCause::Ended(ending))) => return Some(ending),
                Some(_) => {}
                None => {
                    let number = (1..=64).find(|number| gdb_signal(*number) == signal);
                    number.into_iter().for_each(|number| self.timeline.edit(Edit::Signal(number)));
                }
            }
        }
        self.timeline.machine().has_ended().then(|| self.timeline.finish())
    }

    fn report(&mut self, thread: u32, halt: StopCause) -> StopReason {
        self.resume.stopped_thread = Some(thread);
        self.tasks = self.timeline.run.tasks();
        let tid = Tid::new(self.tasks.number_on(thread) as usize).unwrap_or(Tid::MIN);
        let signal = match halt {
            StopCause::Breakpoint => return StopReason::SwBreak(tid),
            StopCause::Watchpoint(watched) => {
                return StopReason::Watch { tid, kind: watched.kind, addr: watched.start.0 };
            }
            StopCause::StartOfHistory => {
                return StopReason::ReplayLog { tid: Some(tid), pos: ReplayLogPosition::Begin };
            }
            StopCause::Ended(Ending::Exited(status)) => {
                self.ending = Some(Ending::Exited(status));
                return StopReason::Exited(status);
            }
            StopCause::Stepped => Signal::SIGTRAP,
            StopCause::Interrupted => Signal::SIGINT,
            StopCause::Handler(number) => gdb_signal(number),
            StopCause::Ended(ref ending) => {
                // A signal's name says less than the cause does.
                self.timeline.console.notice(&ending.to_string());
                signal_of(ending)
            }
        };
        if matches!(halt, StopCause::Handler(_) | StopCause::Ended(_)) {
            self.resume.signalled = Some((self.timeline.machine().thread().pc(), signal, halt));
        }
        StopReason::SignalWithThread { tid, signal }
    }
}

impl Stub<'_, '_> {
    /// Answers GDB until it leaves.
    pub fn talk(
        &mut self,
        protocol: GdbStub<'_, Self, GdbSocket>,
    ) -> Result<DisconnectReason, Box<dyn Error>> {
        let mut state = protocol.run_state_machine(self)?;
        loop {
            state = match state {
                GdbStubStateMachine::Idle(mut idle) => {
                    let socket = idle.borrow_conn();
                    while let Some(arguments) = socket.take_packet(thread_local::REQUEST)? {
                        socket.reply(&self.answer_thread_local(&arguments))?;
                    }
                    let byte = socket.read()?;
                    idle.incoming_data(self, byte)?
                }
                GdbStubStateMachine::Running(mut running) => {
                    let stop = self.run_until_stop(&mut || running.borrow_conn().wants_stop());
                    running.report_stop(self, stop)?
                }
                // Only a Ctrl-C that comes between two motions gets here.
                GdbStubStateMachine::CtrlCInterrupt(interrupt) => {
                    let stop =
                        self.report(self.timeline.machine().thread().id(), StopCause::Interrupted);
                    interrupt.interrupt_handled(self, Some(stop))?
                }
                GdbStubStateMachine::Disconnected(disconnected) => {
                    return Ok(disconnected.get_reason());
                }
            };
        }
    }
}

impl MultiThreadResume for Stub<'_, '_> {
    fn resume(&mut self) -> Result<(), Infallible> {
        self.resume.direction = Direction::Forward;
        Ok(())
    }

    fn clear_resume_actions(&mut self) -> Result<(), Infallible> {
        (self.resume.resumption, self.resume.signal) = (Resumption::default(), None);
        Ok(())
    }

    fn set_resume_action_continue(
        &mut self,
        tid: Tid,
        signal: Option<Signal>,
    ) -> Result<(), Infallible> {
        let thread = self.thread_behind(tid);
        self.resume.resumption.named.push(thread);
        self.resume.signal = self.resume.signal.or(signal);
        Ok(())
    }

    fn support_single_step(&mut self) -> Option<MultiThreadSingleStepOps<'_, Self>> {
        Some(self)
    }

    fn support_reverse_step(&mut self) -> Option<ReverseStepOps<'_, Tid, Self>> {
        Some(self)
    }

    fn support_reverse_cont(&mut self) -> Option<ReverseContOps<'_, Tid, Self>> {
        Some(self)
    }

    fn support_scheduler_locking(&mut self) -> Option<MultiThreadSchedulerLockingOps<'_, Self>> {
        Some(self)
    }
}

impl MultiThreadSingleStep for Stub<'_, '_> {
    fn set_resume_action_step(
        &mut self,
        tid: Tid,
        signal: Option<Signal>,
    ) -> Result<(), Infallible> {
        self.resume.resumption.stepping = Some(self.thread_behind(tid));
        self.set_resume_action_continue(tid, signal)
    }
}

impl MultiThreadSchedulerLocking for Stub<'_, '_> {
    fn set_resume_action_scheduler_lock(&mut self) -> Result<(), Infallible> {
        self.resume.resumption.is_locked = true;
        Ok(())
    }
}

impl ReverseStep<Tid> for Stub<'_, '_> {
    fn reverse_step(&mut self, _: Tid) -> Result<(), Infallible> {
        self.resume.direction = Direction::StepBack;
        Ok(())
    }
}

impl ReverseCont<Tid> for Stub<'_, '_> {
    fn reverse_cont(&mut self) -> Result<(), Infallible> {
        self.resume.direction = Direction::Back;
        Ok(())
    }
}

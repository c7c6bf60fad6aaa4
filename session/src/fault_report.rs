use std::fmt;

use sparcwalk_isa::{Addr, Instruction, Op, Reg, decode};
use sparcwalk_simulator::{Access, Cause, Console, Exception, Fault, ThreadView};
use sparcwalk_walker::{Target, code_map::BlobKind, printable};

use crate::{
    COURSE_MAX_STEPS, CodePlace, Ending, Environment, Run, instruction_at, youngest_source_place,
};

/// Lines of backtrace kept from the youngest end and from the oldest.
const YOUNGEST_LINES: usize = 40;
const OLDEST_LINES: usize = 10;

/// How many instructions are searched for the end of a loop, and in how many frames.
const LOOP_REACH: u64 = 1024;
const LOOP_FRAMES: usize = 16;
/// How many words past its last line a program may get before it faults.
const OVERRUN_REACH: u64 = 16;

/// Where a run stands: the instruction, its source line and the true backtrace.
///
/// The frames are those that were executed, so a smashed stack does not shorten them.
pub struct FaultReport<'a>(pub &'a Run<'a>);

/// As [`Run::finish`]. Hand-written source with its own `_start` has no step limit, but may loop
/// by mistake all the same, so `note` is told where it stands once coursework would have stopped.
pub fn finish_noting_loop(
    run: &mut Run<'_>,
    console: &mut dyn Console,
    note: impl FnOnce(String),
) -> Ending {
    let is_process = run.options().environment != Environment::Bare;
    if is_process && run.max_steps.is_none() && !run.program().hand_written().is_empty() {
        run.watch_step(0, COURSE_MAX_STEPS);
        if let Err(ending) = run.advance(&mut (), console) {
            return ending;
        }
        let place = FaultReport(run).looping();
        note(format!("still running after {COURSE_MAX_STEPS} steps: {place}"));
    }
    run.finish(&mut (), console)
}

/// The line of assembly source that an instruction came from, or else its disassembly.
pub fn source_text_at(run: &Run<'_>, pc: Addr) -> Option<String> {
    let source = run.program().line_text(pc);
    let source = source.map(|text| printable(text.replace('\t', " ").trim()));
    source.or_else(|| instruction_at(run, pc))
}

impl FaultReport<'_> {
    /// Where a run that does not end stands, and what keeps it there.
    fn looping(&self) -> String {
        let cause = self.loop_cause().map_or(String::new(), |cause| format!("\n  help: {cause}"));
        let place = youngest_source_place(self.0);
        format!("it was looping at {place}; --max-steps sets the limit{cause}")
    }

    fn line_of(&self, pc: Addr) -> Option<String> {
        CodePlace::of(self.0, pc, None).source
    }

    fn instruction(&self, pc: Addr) -> Option<Instruction> {
        let thread = self.0.machine.thread();
        decode(thread.read_u32(pc)?, thread.arch())
    }

    /// The first jump, in the youngest frame that has one, which leads back over that frame's pc.
    fn loop_cause(&self) -> Option<String> {
        let thread = self.0.machine.thread();
        let link = Addr(thread.arch().truncate(thread.register(Reg::O7)));
        thread.true_frames().take(LOOP_FRAMES).find_map(|frame| {
            // The pc may be in the jump's delay slot.
            let first = Addr(frame.pc.0.saturating_sub(4));
            self.line_of(frame.pc)?;
            for at in (0..LOOP_REACH).map(|index| first.plus(4 * index)) {
                let Some(insn) = self.instruction(at) else { continue };
                let target = || at.plus(insn.displacement() as u64);
                if insn.op().is_branch() && target() <= at.min(frame.pc) {
                    let (from, to) = (self.line_of(at)?, self.line_of(target())?);
                    return Some(format!(
                        "the branch at {from} goes back to {to}: see that the loop has a test that \
                         leaves it, and that it changes what is tested"
                    ));
                } else if insn.is_return() && insn.op() == Op::Jmpl {
                    let function = |pc| CodePlace::of(self.0, pc, None).function;
                    if insn.rs1() == Reg::O7 && link < frame.pc && function(link) == function(at) {
                        let (from, call) = (self.line_of(at)?, self.line_of(link)?);
                        return Some(format!(
                            "the `retl` at {from} returns to the call at {call}, which overwrote \
                             %o7: begin with `save`, and end with `ret` and `restore`"
                        ));
                    } else if at != first {
                        break;
                    }
                }
            }
            None
        })
    }

    /// The last line before `pc`, if `pc` lies just past the source's instructions.
    fn overrun_line(&self, pc: Addr) -> Option<Addr> {
        let has_line = |pc: &Addr| self.0.program().line_text(*pc).is_some();
        let before = (0..=OVERRUN_REACH).filter_map(|words| pc.0.checked_sub(4 * words));
        before.map(Addr).find(has_line).filter(|last| *last != pc)
    }

    /// What to change in a program that has faulted or met its step limit, if that is known.
    pub fn advice(&self) -> Option<String> {
        match self.0.ending()? {
            Ending::Fault(fault) => self.help(*fault),
            Ending::StepLimit(_) => self.loop_cause(),
            _ => None,
        }
    }

    /// What to change in a program that met this fault.
    fn help(&self, Fault { pc, cause }: Fault) -> Option<String> {
        let environment = self.0.options().environment.around(self.0.program());
        let is_no_code = match cause {
            Cause::Exception(Exception::Access(fault)) => fault.access == Access::Execute,
            Cause::Exception(exception) => matches!(
                exception,
                Exception::IllegalInstruction(_)
                    | Exception::PrivilegedInstruction(_)
                    | Exception::NoCoprocessor(_)
            ),
            _ => false,
        };
        let help = match (cause, environment) {
            _ if is_no_code => {
                let last = self.overrun_line(pc)?;
                let exit = match environment {
                    Environment::Course => "`ret` and `restore`, or with `mov 1, %g1` and `ta 0`",
                    Environment::Linux => "`mov 1, %g1` and `ta 0x10`, which exit",
                    Environment::Isem | Environment::Bare => "`ta 0`",
                };
                let (line, text) = (self.line_of(last)?, source_text_at(self.0, last)?);
                return Some(format!(
                    "control ran past the last instruction, `{text}` at {line}: end with {exit}"
                ));
            }
            (Cause::UnknownTrap(0 | 8), Environment::Linux) => {
                "this is a system call of SunOS or Solaris: give --env course, or write `ta 0x10`"
            }
            (
                Cause::BreakpointTrap | Cause::UnknownTrap(5 | 6),
                Environment::Linux | Environment::Course,
            ) if self.0.program().line_text(pc).is_some() => {
                "if this is a trap of ISEM, give --env isem"
            }
            (Cause::EndlessReading, _) => {
                "give it the input that it waits for, or leave the loop when a read fails"
            }
            _ => return None,
        };
        Some(help.to_owned())
    }

    fn backtrace(&self, thread: ThreadView, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_interpreted = |pc| {
            self.0.walker.code_map().blob_at(pc).is_some_and(|it| it.kind == BlobKind::Interpreter)
        };
        let bcp = |index, pc| thread.bytecode_pointer(index).filter(|_| is_interpreted(pc));
        let frames = thread.true_frames().enumerate();
        self.list(frames.map(|(index, it)| (it.pc, bcp(index, it.pc))), f)
    }

    /// Lists frames by their pc and bytecode pointer.
    fn list(
        &self,
        frames: impl Iterator<Item = (Addr, Option<Addr>)>,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let frames: Vec<_> = frames.enumerate().collect();
        let runs: Vec<_> = frames.chunk_by(|a, b| a.1 == b.1).collect();
        let hidden = YOUNGEST_LINES..runs.len().saturating_sub(OLDEST_LINES);
        for (line, run) in runs.iter().enumerate() {
            let (index, (pc, bcp)) = run[0];
            match run.len() {
                _ if hidden.contains(&line) && line > hidden.start => {}
                _ if hidden.contains(&line) => writeln!(f, "  ...")?,
                1 => writeln!(f, "  #{index} {}", CodePlace::of(self.0, pc, bcp))?,
                count => {
                    writeln!(f, "  #{index} {} ({count} frames)", CodePlace::of(self.0, pc, bcp))?
                }
            }
        }
        Ok(())
    }
}

impl fmt::Display for FaultReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let thread = self.0.machine.thread();
        if let Some(Ending::StepLimit(_)) = self.0.ending() {
            writeln!(f, "  {}", self.looping())?;
        }
        if let Some(pending) = self.0.pending_trap() {
            let (trap, step) = (pending.trap, pending.step);
            writeln!(f, "  {trap} came at step {step}:")?;
            source_text_at(self.0, pending.pc).iter().try_for_each(|it| writeln!(f, "    {it}"))?;
            self.list(pending.frames.iter().map(|pc| (*pc, None)), f)?;
            let place = CodePlace::of(self.0, thread.pc(), None);
            return writeln!(f, "  its handler has not gone back, and stands at {place}");
        }
        if let Some(text) = source_text_at(self.0, thread.pc()) {
            writeln!(f, "    {text}")?;
        }
        if let Some(Ending::Fault(fault)) = self.0.ending() {
            self.help(*fault).iter().try_for_each(|help| writeln!(f, "  help: {help}"))?;
        }
        let threads = self.0.machine.threads();
        if threads.len() == 1 {
            return self.backtrace(thread, f);
        }
        let is_deadlock =
            matches!(self.0.ending(), Some(Ending::Fault(Fault { cause: Cause::Deadlock, .. })));
        for shown in threads.into_iter().filter(|other| is_deadlock || other.id() == thread.id()) {
            let status = self.0.vm().and_then(|vm| vm.thread_status(shown.id(), &self.0.machine));
            let status = status.map_or(String::new(), |status| format!(" {status}"));
            writeln!(f, "thread {}:{status}", shown.id())?;
            self.backtrace(shown, f)?;
        }
        Ok(())
    }
}

//! A machine that goes on from a captured state, with only the memory that was captured.

use std::sync::Arc;

use sparcwalk_executable::{Module, Segment};
use sparcwalk_isa::Arch;
use sparcwalk_leon::Board;
use sparcwalk_program::Program;
use sparcwalk_session::{Error, Run, SessionOptions};
use sparcwalk_simulator::{
    AccessFault, AccessProblem, Answer, CaptureError, Cause, Console, Environment, Exception,
    FLUSH_WINDOWS, Gaps, Hardware, InterruptError, Machine, Memory, ThreadState, Trap, WindowCount,
};
use sparcwalk_walker::{SymbolTable, Target};

/// A machine with exactly the bytes of `segments`, about to run the first of
/// `threads`. The others stay as they are. It has no true stack, and counts steps from 0.
pub fn rebuild_machine(
    arch: Arch,
    segments: &[Segment],
    threads: &[ThreadState],
    mut gaps: Gaps,
    modules: Vec<Module>,
) -> Result<Machine, CaptureError> {
    let mut memory = Memory::new();
    let too_large = CaptureError("its memory passes the limit or the end of the address space");
    for segment in segments {
        let end = segment.address.0.checked_add(segment.size).ok_or(too_large)?;
        memory.map(segment.address.0..end, segment.permissions).map_err(|_| too_large)?;
        memory.patch(segment.address, &segment.bytes);
    }
    gaps.registers.extend(threads.iter().filter_map(|it| Some((it.id, it.known.clone()?))));
    memory.gaps = Some(Arc::new(gaps));
    let mut threads = threads.iter().map(|state| state.restore(arch));
    let (cpu, thread) = threads.next().ok_or(CaptureError("it has no thread"))??;
    let board = cpu.supervisor.is_guest.then(Board::default);
    let mut hardware = Hardware::new(cpu, thread, memory);
    for parked in threads {
        let (cpu, thread) = parked?;
        hardware.park(cpu, thread);
    }
    Ok(Machine::new(hardware, Captured { board, modules }))
}

/// A run of such a machine, whose own number of windows overrides that of `options`.
pub(crate) fn rebuilt_run<'a>(
    program: &'a Program,
    machine: Machine,
    symbols: SymbolTable,
    options: &SessionOptions,
) -> Result<Run<'a>, Error> {
    let windows = machine.thread().window_count().and_then(WindowCount::new).unwrap_or_default();
    Run::of_machine(program, machine, symbols, &SessionOptions { windows, ..options.clone() })
}

/// Serves window traps, or leaves every trap to a bare-metal guest.
#[derive(Clone)]
struct Captured {
    board: Option<Board>,
    modules: Vec<Module>,
}

/// What is unmapped here may well have been mapped when the capture was made.
fn unless_not_captured(cause: Cause) -> Cause {
    match cause {
        Cause::Exception(Exception::Access(fault))
        | Cause::Spill { fault, .. }
        | Cause::Fill { fault, .. } => match fault {
            AccessFault { problem: AccessProblem::Unmapped, address, .. } => {
                Cause::NotCaptured(address)
            }
            _ => cause,
        },
        _ => cause,
    }
}

fn serve(trap: Trap, hardware: &mut Hardware) -> Result<Answer, Cause> {
    match hardware.serve_trap(trap)? {
        None => Ok(Answer::Retry),
        Some(FLUSH_WINDOWS) => {
            hardware.flush_all_windows()?;
            hardware.cpu.advance();
            Ok(Answer::Done)
        }
        Some(number) => Err(Cause::NoSystem(number)),
    }
}

impl Environment for Captured {
    fn answer(
        &mut self,
        trap: Trap,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause> {
        if let Trap::Exception(exception) = trap
            && let lack @ Cause::NotCaptured(_) = unless_not_captured(exception.into())
        {
            return Err(lack);
        }
        match &mut self.board {
            Some(board) => board.answer(trap, hardware, console),
            None => serve(trap, hardware).map_err(unless_not_captured),
        }
    }

    fn wake(&mut self, hardware: &mut Hardware, console: &mut dyn Console) -> Result<(), Cause> {
        self.board.as_mut().map_or(Ok(()), |board| board.wake(hardware, console))
    }

    fn modules(&self) -> (&[Module], u64) {
        (&self.modules, 0)
    }

    fn interrupt(&mut self, level: u8, hardware: &mut Hardware) -> Result<(), InterruptError> {
        self.board.as_mut().ok_or(InterruptError::NotBare)?.interrupt(level, hardware)
    }
}

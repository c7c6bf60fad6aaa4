//! A machine that goes on from a captured state, with only the memory that was captured.

use std::ops::Range;

use sparcwalk_frames::{Addr, Stack, WindowId};
use sparcwalk_isa::{Arch, Reg};
use sparcwalk_program::{Image, Permissions};
use thiserror::Error;

use crate::cpu::{Cpu, Supervisor};
use crate::environment::{Answer, Environment};
use crate::hardware::{Hardware, Thread};
use crate::{AccessFault, AccessProblem, Cause, Console, Exception, Fpu, InterruptError, Machine};
use crate::{ThreadView, WindowCount, bare, linux::FLUSH_WINDOWS, memory::Memory, trap::Trap};

/// All that a thread has apart from memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThreadState {
    /// Its number, counted from 1.
    pub id: u32,
    /// The instruction about to execute.
    pub pc: Addr,
    /// The one after it.
    pub npc: Addr,
    /// The globals, then the outs of the current window.
    pub globals_and_outs: [u64; 16],
    /// The locals and ins of every window, by CWP value.
    pub windows: Vec<[u64; 16]>,
    /// The current window.
    pub current: WindowId,
    /// How many older windows are live. A supervisor's `%wim` overrides it.
    pub restorable: u8,
    /// `xcc` above `icc`.
    pub ccr: u8,
    /// `%y`.
    pub y: u32,
    /// `%asi`.
    pub asi: u8,
    /// `%fprs`.
    pub fprs: u8,
    /// The floating-point registers.
    pub fpu: Fpu,
    /// `%psr`, `%wim` and `%tbr`, if the guest handles its own traps.
    pub supervisor: Option<[u32; 3]>,
    /// Its stack.
    pub stack: Stack,
}

/// Why no machine can be in a captured state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("{0}")]
pub struct CaptureError(&'static str);

impl ThreadView<'_> {
    /// Its registers, from which [`Machine::captured`] can go on.
    pub fn state(&self) -> ThreadState {
        let (cpu, registers) = (self.cpu, &self.cpu.registers);
        let window = |number| {
            std::array::from_fn(|n| registers.get_in(WindowId(number), Reg::new(16 + n as u8)))
        };
        ThreadState {
            id: self.thread.id,
            pc: cpu.pc,
            npc: cpu.npc,
            globals_and_outs: std::array::from_fn(|n| cpu.get(Reg::new(n as u8))),
            windows: (0..registers.count()).map(window).collect(),
            current: registers.current(),
            restorable: registers.restorable(),
            ccr: self.condition_codes(),
            y: cpu.y,
            asi: cpu.asi,
            fprs: cpu.fprs,
            fpu: cpu.fpu.clone(),
            supervisor: self.supervisor_registers(),
            stack: self.thread.stack.clone(),
        }
    }

    /// What the guest may do at an address; `None` if nothing is mapped there.
    pub fn permissions(&self, address: Addr) -> Option<Permissions> {
        self.memory.permissions(address)
    }
}

impl ThreadState {
    fn restore(&self, arch: Arch) -> Result<(Cpu, Thread), CaptureError> {
        let count = (u8::try_from(self.windows.len()).ok().and_then(WindowCount::new))
            .ok_or(CaptureError("a register file has 3 to 32 windows"))?;
        let mut cpu = Cpu::new(arch, count, self.pc);
        if self.current.0 >= count.get() {
            return Err(CaptureError("the current window does not exist"));
        }
        cpu.registers.switch_to(self.current);
        match self.supervisor {
            Some(_) if arch != Arch::V8 => return Err(CaptureError("only V8 has a `%psr`")),
            Some([psr, wim, tbr]) => {
                cpu.supervisor = Supervisor { trap_type: (tbr >> 4) as u8, ..Supervisor::RESET };
                cpu.supervisor.write_tbr(tbr);
                cpu.registers.write_wim(wim);
                if !cpu.write_psr(psr) || cpu.registers.current() != self.current {
                    return Err(CaptureError("`%psr` names another window than the current one"));
                }
            }
            None if self.restorable > count.get() - 2 => {
                return Err(CaptureError("at least one window must be free"));
            }
            None => cpu.registers.set_restorable(self.restorable),
        }
        for (window, values) in (0..).map(WindowId).zip(&self.windows) {
            Reg::windowed().zip(values).for_each(|(reg, n)| cpu.registers.set_in(window, reg, *n));
        }
        Reg::all().zip(self.globals_and_outs).for_each(|(reg, value)| cpu.set(reg, value));
        (cpu.pc, cpu.npc) = (cpu.address(self.pc.0), cpu.address(self.npc.0));
        (cpu.ccr, cpu.y, cpu.asi, cpu.fprs) = (self.ccr, self.y, self.asi, self.fprs);
        cpu.fpu = self.fpu.clone();
        Ok((cpu, Thread { id: self.id, stack: self.stack.clone(), truth: None }))
    }
}

impl Machine {
    /// A machine with exactly the bytes of the image's segments, about to run the first of
    /// `threads`. The others stay as they are. It has no true stack, and counts steps from 0.
    ///
    /// `missing_window` is the save area of a window whose registers could not be captured.
    pub fn captured(
        image: &Image,
        threads: &[ThreadState],
        missing_window: Option<Range<Addr>>,
    ) -> Result<Machine, CaptureError> {
        let mut memory = Memory::new();
        let too_large = CaptureError("its memory passes the limit or the end of the address space");
        for segment in &image.segments {
            let end = segment.address.0.checked_add(segment.size).ok_or(too_large)?;
            memory.map(segment.address.0..end, segment.permissions).map_err(|_| too_large)?;
            memory.patch(segment.address, &segment.bytes);
        }
        memory.missing_window = missing_window;
        let mut threads = threads.iter().map(|state| state.restore(image.arch));
        let (cpu, thread) = threads.next().ok_or(CaptureError("it has no thread"))??;
        let environment = Box::new(Captured {
            parked: threads.collect::<Result<_, _>>()?,
            board: cpu.supervisor.is_guest.then(bare::new_board),
        });
        Ok(Machine { hardware: Hardware::new(cpu, thread, memory), environment, end: None })
    }
}

/// Serves window traps, or leaves every trap to a bare-metal guest.
#[derive(Clone)]
struct Captured {
    parked: Vec<(Cpu, Thread)>,
    board: Option<Box<dyn Environment>>,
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

    fn interrupt(&mut self, level: u8, hardware: &mut Hardware) -> Result<(), InterruptError> {
        self.board.as_mut().ok_or(InterruptError::NotBare)?.interrupt(level, hardware)
    }

    fn parked_threads(&self) -> Vec<&(Cpu, Thread)> {
        self.parked.iter().collect()
    }

    fn duplicate(&self) -> Box<dyn Environment> {
        Box::new(self.clone())
    }
}

//! A thread as plain data, from which a machine can go on.

use sparcwalk_executable::Permissions;
use sparcwalk_isa::{Addr, Arch, Reg};
use sparcwalk_walker::{Stack, Target, WindowId};
use thiserror::Error;

use crate::{Cpu, Fpu, KnownRegisters, Supervisor, Thread, ThreadView, WindowCount};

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
    /// Which of its registers are known, unless all are.
    pub known: Option<KnownRegisters>,
}

/// Why no machine can be in a captured state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("{0}")]
pub struct CaptureError(pub &'static str);

impl ThreadView<'_> {
    /// Its registers, from which [`ThreadState::restore`] makes a thread again.
    pub fn state(&self) -> ThreadState {
        let (cpu, registers) = (self.cpu, &self.cpu.registers);
        ThreadState {
            id: self.thread.id,
            pc: cpu.pc,
            npc: cpu.npc,
            globals_and_outs: std::array::from_fn(|n| cpu.get(Reg::new(n as u8))),
            windows: (0..registers.count()).map(|it| registers.contents(WindowId(it))).collect(),
            current: registers.current(),
            restorable: registers.restorable(),
            ccr: self.condition_codes(),
            y: cpu.y,
            asi: cpu.asi,
            fprs: cpu.fprs,
            fpu: cpu.fpu.clone(),
            supervisor: self.supervisor_registers(),
            stack: self.thread.stack.clone(),
            known: self.known_registers().cloned(),
        }
    }

    /// What the guest may do at an address; `None` if nothing is mapped there.
    pub fn permissions(&self, address: Addr) -> Option<Permissions> {
        self.memory.permissions(address).or_else(|| self.gaps()?.backing.as_ref()?.access(address))
    }
}

impl ThreadState {
    /// A thread in this state, with no true stack.
    pub fn restore(&self, arch: Arch) -> Result<(Cpu, Thread), CaptureError> {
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

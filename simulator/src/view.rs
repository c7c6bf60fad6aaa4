use sparcwalk_isa::{Addr, Arch, FloatReg, Reg};
use sparcwalk_walker::{Code, Lack, Stack, Target, WindowId};

use crate::{
    AnyRegister, Standing, TrueFrame,
    cpu::Cpu,
    hardware::{Hardware, Thread},
    memory::Memory,
    truth::TrueStack,
};

/// A stopped thread, as a [`Target`] for walkers and as the truth to judge them by.
#[derive(Clone, Copy)]
pub struct ThreadView<'a> {
    pub(crate) cpu: &'a Cpu,
    pub(crate) thread: &'a Thread,
    pub(crate) memory: &'a Memory,
}

impl Hardware {
    /// The running thread.
    #[inline]
    pub fn running(&self) -> ThreadView<'_> {
        ThreadView { cpu: &self.cpu, thread: &self.thread, memory: &self.memory }
    }

    /// The parked thread with this id.
    pub fn parked_thread(&self, id: u32) -> Option<ThreadView<'_>> {
        let (cpu, thread) = &**self.parked.get(&id)?;
        Some(ThreadView { cpu, thread, memory: &self.memory })
    }
}

impl<'a> ThreadView<'a> {
    /// Threads are numbered from 1.
    pub fn id(&self) -> u32 {
        self.thread.id
    }

    /// The true stack, youngest first; empty without [`crate::Config::track_truth`].
    #[inline]
    pub fn true_frames(&self) -> impl Iterator<Item = TrueFrame> + Clone + use<'a> {
        let (cpu, truth) = (self.cpu, self.thread.truth.as_ref());
        (0..self.true_depth()).rev().map_while(move |index| Some(truth?.frame(index, cpu)))
    }

    /// What keeps that, if anything does.
    #[inline]
    pub fn truth(&self) -> Option<&'a TrueStack> {
        self.thread.truth.as_ref()
    }

    /// How many frames that has.
    #[inline]
    pub fn true_depth(&self) -> usize {
        self.thread.truth.as_ref().map_or(0, TrueStack::depth)
    }

    /// The locals and ins of a true frame, counted from the youngest, in the order of a save area.
    ///
    /// They are as they were when the frame's window stopped being the current one, but for later
    /// stores to its save area. A 32-bit program can rely only on their low halves.
    #[inline(always)]
    pub fn true_registers(&self, frame: usize) -> Option<[u64; 16]> {
        let truth = self.thread.truth.as_ref()?;
        truth.registers((truth.depth() - 1).checked_sub(frame)?, self.cpu)
    }

    /// Whether a true frame, counted from the youngest, is in its caller's window.
    pub fn shares_window(&self, frame: usize) -> bool {
        let truth = self.truth();
        let caller = self.true_depth().checked_sub(frame + 2);
        truth.zip(caller).is_some_and(|(it, caller)| it.level_of(caller + 1) <= it.level_of(caller))
    }

    /// What a true frame has in `%l1`, where an interpreter keeps its place.
    pub fn bytecode_pointer(&self, frame: usize) -> Option<Addr> {
        Some(self.cpu.address(self.true_registers(frame)?[1]))
    }

    /// The locals and ins of a live window, in the order of a save area.
    #[inline]
    pub fn window_registers(&self, window: WindowId) -> [u64; 16] {
        self.cpu.registers.contents(window)
    }

    /// Whether there is a stack for a walker to find.
    ///
    /// There is none from the first write that changes a live frame's `%i6` or `%i7`, or the first
    /// unpaired `restore`, until control lands.
    pub fn standing(&self) -> Standing {
        self.truth().map_or(Standing::Whole(0), |it| it.standing_above(0, 0, self.cpu, self.memory))
    }

    /// Whether there is none.
    pub fn in_transit(&self) -> bool {
        !matches!(self.standing(), Standing::Whole(_))
    }

    /// The integer condition codes as N, Z, V, C: `icc` in the low four bits, `xcc` above on V9.
    pub fn condition_codes(&self) -> u8 {
        if self.cpu.arch.has_v9_cpu() { self.cpu.ccr } else { self.cpu.ccr & 0xf }
    }

    /// The `%y` register.
    pub fn y(&self) -> u32 {
        self.cpu.y
    }

    /// The floating-point state register.
    pub fn fsr(&self) -> u64 {
        self.cpu.fpu.fsr()
    }
}

impl Target for ThreadView<'_> {
    #[inline]
    fn arch(&self) -> Arch {
        self.cpu.arch
    }

    #[inline]
    fn pc(&self) -> Addr {
        self.cpu.pc
    }

    #[inline]
    fn npc(&self) -> Addr {
        self.cpu.npc
    }

    #[inline]
    fn register(&self, reg: Reg) -> u64 {
        self.cpu.get(reg)
    }

    fn float_register(&self, reg: FloatReg) -> Option<u32> {
        let exists = reg.number() < 32 || self.cpu.arch.has_v9_cpu();
        (exists && self.knows(AnyRegister::Float(reg))).then(|| self.cpu.fpu.word(reg))
    }

    #[inline]
    fn live_window(&self, depth: usize) -> Option<WindowId> {
        let registers = &self.cpu.registers;
        let is_flushed = || self.known_registers().is_some_and(|known| known.is_flushed);
        (depth <= registers.restorable().into() && !(depth == 0 && is_flushed()))
            .then(|| registers.older(registers.current(), depth as u8))
    }

    #[inline(always)]
    fn window_register(&self, window: WindowId, reg: Reg) -> u64 {
        self.cpu.registers.get_in(window, reg)
    }

    #[inline(always)]
    fn read(&self, address: Addr, bytes: &mut [u8]) -> bool {
        self.memory.read(address, bytes).is_ok() || self.read_backing(address, bytes)
    }

    fn code_at(&self, address: Addr) -> Option<Code> {
        let permissions = self.permissions(address).filter(|allowed| allowed.execute)?;
        let may_change = permissions.write || self.memory.is_aliased(address);
        Some(if may_change { Code::Writable } else { Code::Fixed })
    }

    #[inline]
    fn code_version(&self) -> u64 {
        self.memory.code_version()
    }

    #[inline]
    fn stack(&self) -> Stack {
        self.thread.stack.clone()
    }

    #[inline]
    fn thread_id(&self) -> u32 {
        self.thread.id
    }

    fn window_count(&self) -> Option<u8> {
        Some(self.cpu.registers.count())
    }

    fn supervisor_registers(&self) -> Option<[u32; 3]> {
        let cpu = self.cpu;
        cpu.supervisor.is_guest.then(|| [cpu.psr(), cpu.registers.wim(), cpu.supervisor.tbr()])
    }

    fn lacks_window_at(&self, address: Addr) -> bool {
        self.gaps().and_then(|it| it.window.as_ref()).is_some_and(|area| area.contains(&address))
    }

    #[inline(always)]
    fn lacks(&self, what: Lack) -> bool {
        self.gaps().is_some_and(|gaps| self.is_in_gap(gaps, what))
    }

    #[inline]
    fn trap_table(&self) -> Option<Addr> {
        self.cpu.supervisor.trap_table()
    }
}

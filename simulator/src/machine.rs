use std::{any::Any, ops::Range};

use sparcwalk_executable::{Module, Permissions};
use sparcwalk_isa::{Addr, Arch, Field, Reg};
use sparcwalk_walker::WindowId;

use crate::{
    BufferConsole, Engine, Fault, InterruptError, NoJit, Stats, Stop, ThreadView, WindowCount,
    cpu::RegisterFile, engine::Driver, environment::Environment, hardware::Hardware,
    memory::PAGE_SIZE,
};

/// A processor, its memory and the environment around a program.
///
/// A clone is a checkpoint: it shares each page with the original until either writes to it.
/// It has its own copy of the allowed folders too, and never changes the disk.
#[derive(Clone)]
pub struct Machine {
    /// All that instructions and traps act on.
    pub hardware: Hardware,
    pub(crate) environment: Box<dyn Environment>,
    pub(crate) driver: Driver,
    /// How the program ended, once it has exited or been killed.
    pub end: Option<Stop>,
}

/// Why [`Machine::allocate`] refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AllocationError {
    /// The range begins at 0, or within a page.
    #[error("that is not the start of a page of 8 KiB, above 0")]
    Misplaced,
    /// Some of it is mapped.
    #[error("some is in use")]
    InUse,
    /// It would pass [`crate::MEMORY_LIMIT`].
    #[error("a guest may have 2 GiB")]
    OverLimit,
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.environment.finish(&mut self.hardware);
    }
}

impl Machine {
    /// A machine that is about to execute the instruction at the pc of `hardware`.
    pub fn new(hardware: Hardware, environment: impl Environment) -> Machine {
        let environment = Box::new(environment);
        Machine { hardware, environment, driver: Driver::default(), end: None }
    }

    /// Its environment, if that is an `E`.
    #[inline]
    pub fn environment<E: Environment>(&self) -> Option<&E> {
        (&*self.environment as &dyn Any).downcast_ref()
    }

    /// The same, with the hardware that it acts on.
    #[inline]
    pub fn environment_mut<E: Environment>(&mut self) -> Option<(&mut E, &mut Hardware)> {
        Some(((&mut *self.environment as &mut dyn Any).downcast_mut()?, &mut self.hardware))
    }

    /// Chooses the engine of [`Machine::run`], for this machine and its later clones.
    pub fn set_engine(&mut self, engine: Engine) -> Result<(), NoJit> {
        self.driver = Driver::new(engine)?;
        Ok(())
    }

    /// How many instructions compiled code has executed since this machine was made or cloned.
    pub fn compiled_instructions(&self) -> u64 {
        self.driver.compiled_instructions()
    }

    /// Changes the size of the register file of a machine that has yet to run.
    pub fn set_window_count(&mut self, count: WindowCount) {
        let cpu = &mut self.hardware.cpu;
        let mut file = RegisterFile::new(cpu.arch, count);
        Reg::all().for_each(|reg| file.set(reg, cpu.get(reg)));
        if cpu.arch == Arch::V8 {
            file.write_wim(cpu.registers.wim());
        }
        cpu.registers = file;
    }

    /// Counts since the program began.
    #[inline]
    pub fn stats(&self) -> Stats {
        self.hardware.stats
    }

    /// The running thread.
    #[inline]
    pub fn thread(&self) -> ThreadView<'_> {
        self.hardware.running()
    }

    /// Every thread that has not ended, by rising id.
    pub fn threads(&self) -> Vec<ThreadView<'_>> {
        let (memory, parked) = (&self.hardware.memory, &self.hardware.parked);
        let parked = parked.values().map(|it| ThreadView { cpu: &it.0, thread: &it.1, memory });
        let mut threads: Vec<_> = parked.chain([self.thread()]).collect();
        threads.sort_by_key(ThreadView::id);
        threads
    }

    /// The program, its dynamic loader and its libraries, in the order in which they were loaded.
    ///
    /// A library is listed once its code is mapped, which is before any of it runs.
    pub fn modules(&self) -> &[Module] {
        self.environment.modules().0
    }

    /// A count that changes whenever [`Machine::modules`] does.
    pub fn modules_version(&self) -> u64 {
        self.environment.modules().1
    }

    /// Sends the running thread a signal, as SPARC Linux numbers them. Unless the thread blocks or
    /// ignores it, the next instruction is the handler's first, or the program has ended.
    ///
    /// Gives `false` if the environment has no such signal.
    pub fn send_signal(&mut self, signal: u8) -> bool {
        let is_sent = self.environment.raise(signal);
        if is_sent {
            self.wake(&mut BufferConsole::default(), &mut ());
        }
        is_sent
    }

    /// Requests an interrupt, whatever the controller's mask says.
    ///
    /// The processor takes it as soon as `%psr` allows, which may be at once.
    pub fn interrupt(&mut self, level: u8) -> Result<(), InterruptError> {
        if self.end.is_some() {
            return Err(InterruptError::Ended);
        }
        self.environment.interrupt(level, &mut self.hardware)
    }

    /// The memory that the last system call or library routine wrote.
    pub fn take_stored(&mut self) -> Vec<Range<Addr>> {
        self.environment.take_stored()
    }

    /// Spills every window but the current one, or none if any of them cannot be.
    pub fn flush_windows(&mut self) -> Result<(), Fault> {
        let result = self.hardware.flush_older_windows();
        self.hardware.events.clear();
        result.map_err(|cause| Fault { pc: self.hardware.cpu.pc, cause })
    }

    /// Does to the stack what a kernel may do between any two instructions: every window goes to
    /// memory, and the memory just below the sp is used.
    pub fn preempt(&mut self) {
        const USED_BELOW_SP: usize = 512;
        let hardware = &mut self.hardware;
        let below = hardware.cpu.sp().offset(-(USED_BELOW_SP as i64));
        // A kernel holds on to the windows that it cannot spill.
        if hardware.flush_all_windows().is_ok() && hardware.thread.stack.range.contains(&below) {
            hardware.memory.write(below, &[0xa5; USED_BELOW_SP]).ok();
        }
        hardware.events.clear();
    }

    /// The integer operands of the instruction at the pc, or the address that they make.
    pub fn operands(&mut self) -> Vec<u64> {
        let Hardware { cpu, memory, .. } = &mut self.hardware;
        let Ok(insn) = memory.fetch(cpu.pc, cpu.arch) else { return Vec::new() };
        let (first, second) = (cpu.get(insn.rs1()), cpu.value_of(insn.source()));
        let values = insn.op().row().fields.iter().filter_map(|field| match field {
            Field::Rs1 => Some(first),
            Field::Source(13) => Some(second),
            Field::Memory | Field::Address => Some(first.wrapping_add(second)),
            _ => None,
        });
        values.map(|value| cpu.arch.truncate(value)).collect()
    }

    /// Writes a register as the current window shows it.
    pub fn set_register(&mut self, reg: Reg, value: u64) {
        self.hardware.cpu.set(reg, value);
    }

    /// Writes a register as `window` shows it.
    pub fn set_window_register(&mut self, window: WindowId, reg: Reg, value: u64) {
        self.hardware.cpu.registers.set_in(window, reg, value);
    }

    /// Writes memory, code included, whatever its permissions; `false` if any of it is unmapped.
    pub fn write_memory(&mut self, address: Addr, bytes: &[u8]) -> bool {
        self.hardware.memory.patch(address, bytes)
    }

    /// Maps zeroed memory that may be read, written and executed, or says why it cannot.
    pub fn allocate(&mut self, range: Range<Addr>) -> Result<(), AllocationError> {
        let memory = &mut self.hardware.memory;
        if range.start.0 == 0 || !range.start.is_aligned(PAGE_SIZE) {
            return Err(AllocationError::Misplaced);
        }
        let end = range.end.0.checked_next_multiple_of(PAGE_SIZE);
        let end = end.filter(|end| memory.is_free(range.start.0..*end));
        let all = Permissions { read: true, write: true, execute: true };
        memory
            .map(range.start.0..end.ok_or(AllocationError::InUse)?, all)
            .map_err(|_| AllocationError::OverLimit)
    }

    /// Moves execution to `pc`, and from there to `npc`.
    pub fn set_pc(&mut self, pc: Addr, npc: Addr) {
        let Hardware { cpu, thread, .. } = &mut self.hardware;
        if let Some(truth) = &mut thread.truth
            && pc != cpu.pc
        {
            truth.pending = None;
        }
        (cpu.pc, cpu.npc) = (cpu.address(pc.0), cpu.address(npc.0));
    }
}

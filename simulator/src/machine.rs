use sparcwalk_frames::{Addr, WindowId};
use sparcwalk_isa::{Field, Reg};
use sparcwalk_program::{Image, Permissions};

use crate::{BufferConsole, Config, Fault, LoadError, Module, Stats, Stop, ThreadView};
use crate::{environment::Environment, hardware::Hardware, linux, memory::PAGE_SIZE};

/// A processor, its memory and the environment around a program.
///
/// A clone is a checkpoint: it shares each page with the original until either writes to it.
/// It has its own copy of the allowed folders too, and never changes the disk.
#[derive(Clone)]
pub struct Machine {
    pub(crate) hardware: Hardware,
    pub(crate) environment: Box<dyn Environment>,
    /// How the program ended, once it has exited or been killed.
    pub(crate) end: Option<Stop>,
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.environment.finish(&mut self.hardware);
    }
}

impl Machine {
    /// A Linux process that is about to execute the image's entry point.
    pub fn linux(image: &Image, config: &Config) -> Result<Machine, LoadError> {
        let (hardware, process) = linux::load(image, config)?;
        Ok(Machine { hardware, environment: Box::new(process), end: None })
    }

    /// Counts since the program began.
    #[inline]
    pub fn stats(&self) -> Stats {
        self.hardware.stats
    }

    /// The running thread.
    #[inline]
    pub fn thread(&self) -> ThreadView<'_> {
        let Hardware { cpu, thread, memory, .. } = &self.hardware;
        ThreadView { cpu, thread, memory }
    }

    /// Every thread that has not ended, by rising id.
    pub fn threads(&self) -> Vec<ThreadView<'_>> {
        let (memory, parked) = (&self.hardware.memory, self.environment.parked_threads());
        let parked = parked.into_iter().map(|(cpu, thread)| ThreadView { cpu, thread, memory });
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
    pub fn allocate(&mut self, range: std::ops::Range<Addr>) -> Result<(), &'static str> {
        let memory = &mut self.hardware.memory;
        if range.start.0 == 0 || !range.start.is_aligned(PAGE_SIZE) {
            return Err("that is not the start of a page of 8 KiB, above 0");
        }
        let end = range.end.0.checked_next_multiple_of(PAGE_SIZE);
        let end = end.filter(|end| memory.is_free(range.start.0..*end)).ok_or("some is in use")?;
        let all = Permissions { read: true, write: true, execute: true };
        memory.map(range.start.0..end, all).map_err(|_| "a guest may have 2 GiB")
    }

    /// Moves execution to `pc`, and from there to `npc`.
    pub fn set_pc(&mut self, pc: Addr, npc: Addr) {
        let Hardware { cpu, thread, .. } = &mut self.hardware;
        if let Some(truth) = &mut thread.truth
            && pc != cpu.pc
        {
            truth.cancel_transfer();
        }
        (cpu.pc, cpu.npc) = (cpu.address(pc.0), cpu.address(npc.0));
    }
}

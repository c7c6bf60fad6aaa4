//! What the runtime does to the machine that it runs on.

use std::ops::Range;

use sparcwalk_executable::Permissions;
use sparcwalk_isa::{Abi, Addr, BiasedSp, FloatReg, Reg};
use sparcwalk_simulator::{Cpu, Hardware, Thread, ThreadView, TrueStack, WindowCount};
use sparcwalk_walker::{Location, Stack};

/// The memory and the threads of a Java program.
pub struct Guest<'a> {
    pub hardware: &'a mut Hardware,
}

impl Guest<'_> {
    /// How many instructions have executed.
    pub fn steps(&self) -> u64 {
        self.hardware.stats.instructions
    }

    /// Asks for a wake at this count of instructions, instead of any earlier request.
    pub fn wake_at(&mut self, step: u64) {
        self.hardware.wake_at = step;
    }

    /// The running thread, through which memory is read too.
    #[inline]
    pub fn running(&self) -> ThreadView<'_> {
        self.hardware.running()
    }

    /// The thread with this id, or else the running one.
    pub fn thread(&self, id: u32) -> ThreadView<'_> {
        self.hardware.parked_thread(id).unwrap_or(self.running())
    }

    /// Maps whole pages, which read as zero; `false` past the limit of 2 GiB.
    pub fn map(&mut self, range: Range<Addr>, permissions: Permissions) -> bool {
        self.hardware.memory.map(range.start.0..range.end.0, permissions).is_ok()
    }

    /// Unmaps whole pages.
    pub fn unmap(&mut self, range: Range<Addr>) {
        self.hardware.memory.unmap(range.start.0..range.end.0);
    }

    /// Makes whole pages read as zero, and gives their memory back to the host.
    pub fn release(&mut self, range: Range<Addr>) {
        self.hardware.memory.zero(range.start.0..range.end.0);
    }

    /// Stores as the guest would; `false`, and nothing is stored, if it could not.
    #[inline]
    pub fn write(&mut self, address: Addr, bytes: &[u8]) -> bool {
        self.hardware.memory.write(address, bytes).is_ok()
    }

    /// Writes an integer register of the running thread.
    pub fn set_register(&mut self, reg: Reg, value: u64) {
        self.hardware.cpu.set(reg, value);
    }

    /// Writes 32 bits of its floating-point registers.
    pub fn set_float_register(&mut self, reg: FloatReg, value: u32) {
        self.hardware.cpu.fpu.set_word(reg, value);
    }

    /// Changes a value in a thread's frames on the program's behalf, so the true stack follows.
    pub fn write_location(&mut self, thread: u32, location: Location, size: u64, value: u64) {
        let running = self.hardware.thread.id;
        self.hardware.exchange_thread(thread);
        let cpu = &mut self.hardware.cpu;
        match location {
            Location::Cpu(reg) => cpu.set(reg, value),
            Location::Float(reg) => cpu.fpu.set_word(reg, value as u32),
            Location::Window(window, reg) => cpu.registers.set_in(window, reg, value),
            Location::SaveArea(address) | Location::Memory(address) => {
                self.write(address, &value.to_be_bytes()[8 - size.min(8) as usize..]);
            }
        }
        self.hardware.adopt_write(location, size);
        self.hardware.exchange_thread(running);
    }

    /// Tells the true stack of one more place that deoptimized frames return to.
    pub fn add_deopt_handler(&mut self, handler: Addr) {
        if let Some(truth) = &mut self.hardware.thread.truth {
            truth.add_deopt_handler(handler);
        }
    }

    /// Gives a thread that has yet to run its stack, its sp and other first values.
    pub fn set_stack(&mut self, thread: u32, range: Range<Addr>, sp: Addr, values: &[(Reg, u64)]) {
        let running = self.hardware.thread.id;
        self.hardware.exchange_thread(thread);
        let Hardware { cpu, thread, .. } = &mut *self.hardware;
        thread.stack = Stack { range, origin: Some(sp) };
        cpu.set(Reg::SP, BiasedSp::of(sp, Abi::of(cpu.arch)).0);
        values.iter().for_each(|(reg, value)| cpu.set(*reg, *value));
        self.hardware.exchange_thread(running);
    }

    /// Adds a thread that will begin at `entry`.
    pub fn spawn(&mut self, id: u32, entry: Addr) {
        let Hardware { cpu, thread, .. } = &*self.hardware;
        let windows = WindowCount::new(cpu.registers.count()).unwrap_or_default();
        let truth = thread.truth.as_ref().map(|_| TrueStack::new(&[]));
        let stack = Stack { range: Addr(0)..Addr(0), origin: None };
        self.hardware.park(Cpu::new(cpu.arch, windows, entry), Thread { id, stack, truth });
    }

    /// Runs another thread. The windows of the one that is left go to memory, as under a kernel.
    pub fn switch_to(&mut self, thread: u32) {
        self.hardware.switch_thread(thread);
    }

    /// Drops a thread that is not running.
    pub fn remove(&mut self, thread: u32) {
        self.hardware.parked.remove(&thread);
    }
}

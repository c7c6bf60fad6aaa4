//! What the runtime does to the machine that it runs on.

use std::ops::Range;

use sparcwalk_executable::Permissions;
use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};
use sparcwalk_simulator::{Cpu, Hardware, Thread, ThreadView, TrueStack, WindowCount};
use sparcwalk_walker::{Location, Stack};

use crate::{Failure, Result, memory::ReadMemory};

/// The permissions of all but code.
pub const DATA: Permissions = Permissions { read: true, write: true, execute: false };

/// The memory and the threads of a Java program.
pub struct Guest<'a> {
    pub hardware: &'a mut Hardware,
}

impl Guest<'_> {
    /// How many instructions have executed.
    pub fn steps(&self) -> u64 {
        self.hardware.stats.instructions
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

    /// Maps whole pages, which read as zero.
    pub fn map(&mut self, range: Range<Addr>, permissions: Permissions) -> Result {
        let mapped = self.hardware.memory.map(range.start.0..range.end.0, permissions);
        mapped.map_err(|_| Failure::MemoryLimit.into())
    }

    /// Stores as the guest would, or else nothing.
    #[inline]
    pub fn write(&mut self, address: Addr, bytes: &[u8]) {
        self.hardware.memory.write(address, bytes).ok();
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
                self.set_number(address, size.min(8), value)
            }
        }
        self.hardware.adopt_write(location, size);
        self.hardware.exchange_thread(running);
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
}

impl ReadMemory for Guest<'_> {
    #[inline]
    fn abi(&self) -> Abi {
        self.running().abi()
    }

    #[inline]
    fn peek(&self, at: Addr, bytes: &mut [u8]) {
        self.running().peek(at, bytes);
    }
}

/// The most bytes that are moved at once.
const CHUNK: usize = 512;

impl Guest<'_> {
    #[inline]
    pub fn set_number(&mut self, at: Addr, size: u64, value: u64) {
        self.write(at, &value.to_be_bytes()[8 - size as usize..]);
    }

    pub fn set_int(&mut self, at: Addr, value: i64) {
        self.set_number(at, 4, value as u64);
    }

    pub fn set_short_pointer(&mut self, at: Addr, value: Addr) {
        self.set_number(at, 4, value.0);
    }

    #[inline]
    pub fn set_pointer(&mut self, at: Addr, value: Addr) {
        self.set_number(at, self.abi().word(), value.0);
    }

    pub fn fill(&mut self, range: Range<Addr>, byte: u8) {
        let bytes = [byte; CHUNK];
        for at in (range.start.0..range.end.0).step_by(CHUNK) {
            self.write(Addr(at), &bytes[..CHUNK.min((range.end.0 - at) as usize)]);
        }
    }

    /// The two may overlap.
    pub fn copy(&mut self, from: Addr, to: Addr, length: u64) {
        let (mut buffer, chunks) = ([0; CHUNK], length.div_ceil(CHUNK as u64));
        for index in 0..chunks {
            let offset = CHUNK as u64 * if to > from { chunks - 1 - index } else { index };
            let bytes = &mut buffer[..CHUNK.min((length - offset) as usize)];
            self.peek(from.plus(offset), bytes);
            self.write(to.plus(offset), bytes);
        }
    }
}

//! A thread that notes which memory a walker looks at.

use std::cell::RefCell;

use rangemap::RangeSet;
use sparcwalk_executable::Permissions;
use sparcwalk_isa::{Addr, Arch, FloatReg, Reg};
use sparcwalk_simulator::{GuestMemory, ThreadView};
use sparcwalk_walker::{Code, Lack, Stack, Target, WindowId};

/// Adds the whole words that hold a span.
pub(super) fn add_span(set: &mut RangeSet<u64>, start: Addr, length: u64) {
    let end = start.0.checked_add(length).and_then(|end| end.checked_next_multiple_of(4));
    if let Some(end) = end.filter(|_| length > 0) {
        set.insert(start.0 & !3..end);
    }
}

/// Only part of some memory.
pub(super) struct Within<'a>(pub &'a dyn GuestMemory, pub RangeSet<u64>);

impl GuestMemory for Within<'_> {
    fn fetch(&self, address: Addr, bytes: &mut [u8]) -> bool {
        let part = self.1.get(&address.0);
        part.is_some_and(|part| part.end - address.0 >= bytes.len() as u64)
            && self.0.fetch(address, bytes)
    }

    fn access(&self, address: Addr) -> Option<Permissions> {
        self.0.access(address).filter(|_| self.1.contains(&address.0))
    }
}

pub(super) struct Tap<'a> {
    pub registers: ThreadView<'a>,
    pub memory: &'a dyn GuestMemory,
    pub seen: &'a RefCell<RangeSet<u64>>,
}

impl Target for Tap<'_> {
    fn read(&self, address: Addr, bytes: &mut [u8]) -> bool {
        let is_read = self.memory.fetch(address, bytes);
        if is_read {
            add_span(&mut self.seen.borrow_mut(), address, bytes.len() as u64);
        }
        is_read
    }

    fn code_at(&self, address: Addr) -> Option<Code> {
        let allowed = self.memory.access(address).filter(|allowed| allowed.execute)?;
        add_span(&mut self.seen.borrow_mut(), address, 1);
        Some(if allowed.write { Code::Writable } else { Code::Fixed })
    }

    fn code_version(&self) -> u64 {
        0
    }

    fn arch(&self) -> Arch {
        self.registers.arch()
    }

    fn pc(&self) -> Addr {
        self.registers.pc()
    }

    fn npc(&self) -> Addr {
        self.registers.npc()
    }

    fn register(&self, reg: Reg) -> u64 {
        self.registers.register(reg)
    }

    fn float_register(&self, reg: FloatReg) -> Option<u32> {
        self.registers.float_register(reg)
    }

    fn live_window(&self, depth: usize) -> Option<WindowId> {
        self.registers.live_window(depth)
    }

    fn window_register(&self, window: WindowId, reg: Reg) -> u64 {
        self.registers.window_register(window, reg)
    }

    fn stack(&self) -> Stack {
        self.registers.stack()
    }

    fn thread_id(&self) -> u32 {
        self.registers.thread_id()
    }

    fn window_count(&self) -> Option<u8> {
        self.registers.window_count()
    }

    fn trap_table(&self) -> Option<Addr> {
        self.registers.trap_table()
    }

    fn supervisor_registers(&self) -> Option<[u32; 3]> {
        self.registers.supervisor_registers()
    }

    fn lacks(&self, what: Lack) -> bool {
        self.registers.lacks(what)
    }

    fn lacks_window_at(&self, address: Addr) -> bool {
        self.registers.lacks_window_at(address)
    }
}

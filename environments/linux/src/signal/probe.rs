//! A signal that the program never asked for, to a handler of the caller's choice.

use sparcwalk_executable::Permissions;
use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Hardware, PAGE_SIZE};

use super::{
    Action, Info, SA_ONSTACK, SA_SIGINFO, SI_KERNEL, SIGBUS, SIGEMT, SIGFPE, SIGILL, SIGPROF,
    SIGSEGV, SIGTRAP, bit,
    frame::{self, RT_SIGRETURN},
};
use crate::{Process, address_space, call::pack, system_call_trap};

const FAULTS: u64 =
    bit(SIGILL) | bit(SIGTRAP) | bit(SIGEMT) | bit(SIGFPE) | bit(SIGBUS) | bit(SIGSEGV);

impl Process {
    /// Gives the trampoline and the buffer. They lie high, where they move no later mapping.
    pub(crate) fn enter_probe(
        &mut self,
        handler: Addr,
        buffer_size: u64,
        hardware: &mut Hardware,
    ) -> Option<(Addr, Addr)> {
        let (arch, memory) = (hardware.cpu.arch, &mut hardware.memory);
        let (end, size) = (self.address_space.mappings.end, PAGE_SIZE + buffer_size);
        let size = size.next_multiple_of(PAGE_SIZE);
        let place = memory.find_free(end.checked_sub(size)?..end, size)?;
        let (trampoline, buffer) = (Addr(place.start + 8), Addr(place.start + PAGE_SIZE));
        let code = Permissions { read: true, write: false, execute: true };
        memory.map(place.start..buffer.0, code).ok()?;
        memory.map(buffer.0..place.end, address_space::READ_WRITE).ok()?;
        let words = frame::trampoline(RT_SIGRETURN, system_call_trap(arch));
        memory.patch(trampoline, &pack(4, &words));

        let (flags, restorer) = (SA_SIGINFO | SA_ONSTACK, place.start);
        *self.signals.action(SIGPROF) =
            Action { handler: handler.0, flags, mask: !FAULTS, restorer };
        self.enter_handler(Info::new(SIGPROF, SI_KERNEL, 0), hardware)?;
        Some((trampoline, buffer))
    }
}

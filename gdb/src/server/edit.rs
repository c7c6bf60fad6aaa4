//! The changes that GDB makes to a guest.

use sparcwalk_isa::Addr;
use sparcwalk_simulator::{AnyRegister, Machine};

/// One change, kept so that a replay can make it again.
pub(super) enum Edit {
    Register {
        thread: u32,
        register: AnyRegister,
        value: u64,
    },
    Memory(Addr, Vec<u8>),
    /// Spills the running thread's older windows, if they have somewhere to go.
    FlushWindows,
    Signal(u8),
}

impl Edit {
    pub fn apply(&self, machine: &mut Machine) {
        match *self {
            Edit::Register { thread, register, value } => {
                machine.set_any_register(thread, register, value);
            }
            Edit::Memory(address, ref bytes) => _ = machine.write_memory(address, bytes),
            Edit::FlushWindows => _ = machine.flush_windows(),
            Edit::Signal(signal) => {
                machine.send_signal(signal);
                // GDB needs no report of a signal that it sent.
                machine.take_handled_signal();
            }
        }
    }
}

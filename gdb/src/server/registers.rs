//! The registers that GDB reads and writes.

use std::ops::Range;

use gdbstub::arch::Registers;
use sparcwalk_isa::Reg;
use sparcwalk_replay::stopped::big_endian;
use sparcwalk_session::tasks::{Context, SuspendedTask};
use sparcwalk_simulator::{AnyRegister, Machine, ThreadView};
use sparcwalk_walker::Target;

use super::edit::Edit;
use crate::layout::{Field, layout, place};

/// The bytes of a `g` or `G` packet, and which of them are unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Packet(Vec<u8>, Vec<bool>);

impl Registers for Packet {
    type ProgramCounter = u64;

    fn pc(&self) -> u64 {
        let pc = place(Field::Register(AnyRegister::Pc), self.0.len());
        pc.map_or(0, |bytes| big_endian(&self.0[bytes]))
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        let known =
            |(index, byte): (usize, &u8)| (self.1.get(index) != Some(&true)).then_some(*byte);
        self.0.iter().enumerate().map(known).for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        *self = Packet(bytes.to_vec(), Vec::new());
        Ok(())
    }
}

fn fields(thread: ThreadView) -> impl Iterator<Item = (Field, Range<usize>)> {
    layout(thread.arch().is_64_bit(), thread.current_window())
}

impl Packet {
    pub fn of(thread: ThreadView) -> Packet {
        Packet::of_fields(thread, |field| match field {
            Field::Register(it) => thread.knows(it).then(|| thread.any_register(it)),
            Field::Cwp => Some(thread.current_window().0.into()),
            Field::Fixed(value) => Some(value),
        })
    }

    fn of_fields(thread: ThreadView, value: impl Fn(Field) -> Option<u64>) -> Packet {
        let mut packet = Packet::default();
        for (field, bytes) in fields(thread) {
            let value = value(field);
            packet.0.extend(&value.unwrap_or(0).to_be_bytes()[8 - bytes.len()..]);
            packet.1.resize(packet.0.len(), value.is_none());
        }
        packet
    }

    /// A task that waits in a call is shown where that returns to. `thread` gives the layout.
    pub fn of_suspended(task: &SuspendedTask<'_>, thread: ThreadView) -> Packet {
        let Context { pc, npc, is_calling, .. } = *task.context;
        let (pc, npc) = if is_calling { (npc, npc.plus(4)) } else { (pc, npc) };
        Packet::of_fields(thread, |field| match field {
            Field::Register(AnyRegister::Integer(_, reg)) => task.known_register(reg),
            Field::Register(AnyRegister::Pc) => Some(pc.0),
            Field::Register(AnyRegister::Npc) => Some(npc.0),
            _ => None,
        })
    }

    /// The edits that give `thread` these registers, or `None` if it cannot have them.
    pub fn edits(&self, thread: ThreadView, machine: &Machine) -> Option<Vec<Edit>> {
        let (old, is_running) = (Packet::of(thread), thread.id() == machine.thread().id());
        if old.0.len() != self.0.len() {
            return None;
        }
        let mut edits = Vec::new();
        for (field, bytes) in fields(thread) {
            let [old, value] = [&old, self].map(|packet| big_endian(&packet.0[bytes.clone()]));
            let Field::Register(register) = field else { continue };
            match register {
                _ if value == old => continue,
                // It may be waiting in a system call, and must go on from there.
                AnyRegister::Pc | AnyRegister::Npc | AnyRegister::Integer(_, Reg::SP | Reg::FP)
                    if !is_running =>
                {
                    return None;
                }
                // GDB's `return` pops a frame so, and counts on `restore` to load the next.
                AnyRegister::Integer(_, Reg::FP) => edits.insert(0, Edit::FlushWindows),
                _ => {}
            }
            edits.push(Edit::Register { thread: thread.id(), register, value });
        }
        Some(edits)
    }
}

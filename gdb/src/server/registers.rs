//! The register packet, as GDB's `maint print remote-registers` lays it out.

use gdbstub::arch::Registers;
use sparcwalk_isa::{FloatReg, Reg};
use sparcwalk_session::tasks::{Context, SuspendedTask};
use sparcwalk_simulator::{AnyRegister, Machine, ThreadView};
use sparcwalk_walker::Target;

use super::edit::Edit;

/// `%pstate` of a process: the FPU and interrupts are on.
const USER_PSTATE: u64 = 0x12;
/// The packet's size and the pc's offset for V9. V8+ has the layout of V8.
const WIDE: (usize, usize) = (560, 512);
const NARROW_PC: usize = 272;

/// The bytes of a `g` or `G` packet, and which of them are unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Packet(Vec<u8>, Vec<bool>);

impl Registers for Packet {
    type ProgramCounter = u64;

    fn pc(&self) -> u64 {
        let (offset, size) = if self.0.len() == WIDE.0 { (WIDE.1, 8) } else { (NARROW_PC, 4) };
        self.0.get(offset..offset + size).map_or(0, big_endian)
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

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, byte| value << 8 | u64::from(*byte))
}

enum Field {
    Register(AnyRegister),
    /// A value that GDB cannot change.
    Fixed(u64),
}

/// Each field with its size in bytes.
fn layout(thread: ThreadView) -> Vec<(Field, usize)> {
    use {AnyRegister::*, Field::*};
    let (window, is_wide) = (thread.current_window(), thread.arch().is_64_bit());
    let (word, floats) = if is_wide { (8, 64) } else { (4, 32) };
    let mut fields: Vec<_> = Reg::all().map(|reg| (Register(Integer(window, reg)), word)).collect();
    fields.extend((0..floats).map(|number| (Register(Float(FloatReg::new(number))), 4)));
    if is_wide {
        fields.extend([Pc, Npc].map(|register| (Register(register), 8)));
        // `state` is laid out as TSTATE is.
        fields.extend([(Fixed(0), 3), (Register(Ccr), 1), (Register(Asi), 1)]);
        fields.extend([(Fixed(USER_PSTATE), 2), (Fixed(window.0.into()), 1)]);
        fields.extend([Fsr, Fprs, Y].map(|register| (Register(register), 8)));
    } else {
        fields.extend([Y, Psr, Wim, Tbr, Pc, Npc, Fsr].map(|register| (Register(register), 4)));
        // There is no coprocessor, and so no `csr`.
        fields.push((Fixed(0), 4));
    }
    fields
}

impl Packet {
    pub fn of(thread: ThreadView) -> Packet {
        Packet::of_fields(thread, |field| match field {
            Field::Register(it) => thread.knows(it).then(|| thread.any_register(it)),
            Field::Fixed(value) => Some(value),
        })
    }

    fn of_fields(thread: ThreadView, value: impl Fn(Field) -> Option<u64>) -> Packet {
        let mut packet = Packet::default();
        for (field, size) in layout(thread) {
            let value = value(field);
            packet.0.extend(&value.unwrap_or(0).to_be_bytes()[8 - size..]);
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
        let (mut edits, mut end) = (Vec::new(), 0);
        for (field, size) in layout(thread) {
            end += size;
            let [old, value] = [&old, self].map(|packet| big_endian(&packet.0[end - size..end]));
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

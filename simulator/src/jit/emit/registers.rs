//! Keeps guest registers in host registers, or as constants, until their homes must be right.

use std::num::NonZeroU8;

use sparcwalk_isa::{Reg, Source};

use super::{Emitter, float::Floats};
use crate::RegisterUse;
use crate::jit::context::home;
use crate::jit::exit::LazyCodes;
use crate::jit::operands::{RegSet, bit, members};
use crate::jit::tables::LateUse;
use crate::jit::x86::{Alu, Gpr, Mem, R15, RAX, RDX, Rm, Width, Width::W64};

/// `rsi`, `rdi` and `r8` to `r14`.
pub(in crate::jit) const HOSTS: [Gpr; 9] =
    [Gpr(6), Gpr(7), Gpr(8), Gpr(9), Gpr(10), Gpr(11), Gpr(12), Gpr(13), Gpr(14)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Home,
    Host(Gpr),
    Constant(u64),
}

/// An operand, ready for use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value {
    Host(Gpr),
    Memory(Mem),
    Constant(u64),
}

/// What is known at one point of the code.
#[derive(Clone)]
pub(super) struct State {
    pub places: [Place; 32],
    /// The reverse of `places`, by host register.
    pub owners: [Option<Reg>; 16],
    /// The registers whose homes are out of date.
    pub dirty: RegSet,
    /// `None` if only the context has them.
    pub codes: Option<LazyCodes>,
    /// Whether the context has them too.
    pub has_stored_codes: bool,
    pub floats: Floats,
    /// The instructions that have been counted but not executed.
    pub credit: i32,
    /// Whether the youngest frame has given up its window since control last landed.
    pub has_popped: bool,
    /// Whether the window and the sp are known to be the caller's.
    pub is_back: bool,
    /// For each register that a direct access has checked: it is aligned to this size once this
    /// offset is added, and within an offset's reach of the space.
    pub checked: [Option<(NonZeroU8, u8)>; 32],
    pub late_use: LateUse,
    /// The registers that are known to have no mark of a probe's.
    pub unmarked: u64,
}

impl State {
    pub const EMPTY: State = {
        let mut places = [Place::Home; 32];
        places[0] = Place::Constant(0);
        State {
            places,
            owners: [None; 16],
            dirty: 0,
            codes: None,
            has_stored_codes: false,
            floats: Floats::UNKNOWN,
            credit: 0,
            has_popped: false,
            is_back: false,
            checked: [None; 32],
            late_use: LateUse { used: RegisterUse { written: 0, taken: 0, unread: 0 }, decided: 0 },
            unmarked: 0,
        }
    };

    pub fn place(&self, reg: Reg) -> Place {
        self.places[reg.number()]
    }

    pub fn owner(&self, host: Gpr) -> Option<Reg> {
        self.owners[usize::from(host.0)]
    }

    pub fn free_host(&self, hosts: &[Gpr]) -> Option<Gpr> {
        hosts.iter().copied().find(|host| self.owner(*host).is_none())
    }

    pub fn put(&mut self, reg: Reg, place: Place) {
        if let Place::Host(old) = std::mem::replace(&mut self.places[reg.number()], place) {
            self.owners[usize::from(old.0)] = None;
        }
        if let Place::Host(new) = place {
            self.owners[usize::from(new.0)] = Some(reg);
        }
    }

    /// The guest registers that are in host registers.
    pub fn hosted(&self) -> impl Iterator<Item = (Reg, Gpr)> + Clone + use<> {
        let owners = self.owners;
        HOSTS.into_iter().filter_map(move |host| Some((owners[usize::from(host.0)]?, host)))
    }

    /// Whether code that expects `wanted` can follow at once, the condition codes aside.
    pub fn fits(&self, wanted: &State) -> bool {
        self.credit == wanted.credit
            && self.late_use == wanted.late_use
            && self.floats.last_fpop == wanted.floats.last_fpop
            && self.dirty & !wanted.dirty == 0
            && wanted.hosted().all(|(reg, host)| self.place(reg) == Place::Host(host))
    }
}

impl Emitter<'_> {
    /// A register where it is now.
    pub(super) fn peek(&self, reg: Reg) -> Value {
        match self.state.place(reg) {
            Place::Home => Value::Memory(home(reg)),
            Place::Host(host) => Value::Host(host),
            Place::Constant(value) => Value::Constant(value),
        }
    }

    /// A constant, or a host register that stays as it is for the rest of the instruction.
    pub(super) fn read(&mut self, reg: Reg) -> Value {
        match self.state.place(reg) {
            Place::Constant(value) => Value::Constant(value),
            _ => Value::Host(self.host_of(reg)),
        }
    }

    pub(super) fn read_source(&mut self, source: Source) -> Value {
        match source {
            Source::Register(reg) => self.read(reg),
            Source::Immediate(value) => Value::Constant(value as u64),
        }
    }

    /// As [`Emitter::read`], for an instruction that takes no immediate.
    pub(super) fn read_rm(&mut self, reg: Reg) -> Rm {
        if reg == Reg::G0 { home(reg).into() } else { self.host_of(reg).into() }
    }

    pub(super) fn host_of(&mut self, reg: Reg) -> Gpr {
        let value = self.peek(reg);
        let host = self.allocate(reg);
        self.load(host, value);
        host
    }

    /// Gives the host register that takes the new value of `rd`. It uses `rdx`, which it also
    /// gives for `%g0`, and keeps the flags. No exit may come between this and the write.
    pub(super) fn write(&mut self, rd: Reg) -> Gpr {
        if rd == Reg::G0 {
            return RDX;
        }
        self.overwrite(rd);
        self.allocate(rd)
    }

    pub(super) fn write_value(&mut self, rd: Reg, value: Value) {
        match value {
            _ if rd == Reg::G0 => {}
            Value::Constant(value) => {
                self.overwrite(rd);
                let value = if self.word == W64 { value } else { (value as u32).into() };
                self.state.put(rd, Place::Constant(value));
            }
            _ => {
                let host = self.write(rd);
                self.load(host, value);
            }
        }
    }

    fn overwrite(&mut self, rd: Reg) {
        self.release_terms(bit(rd));
        self.state.dirty |= bit(rd);
        self.state.checked[rd.number()] = None;
        if [Reg::SP, Reg::FP, Reg::I7].contains(&rd) && !self.changes_window {
            self.forget_jumps();
        }
        self.state.is_back &= rd != Reg::SP;
    }

    fn allocate(&mut self, reg: Reg) -> Gpr {
        let host = match self.state.place(reg) {
            Place::Host(host) => host,
            _ => self.choose_host(reg),
        };
        if let Some(other) = self.state.owner(host).filter(|other| *other != reg) {
            if self.is_dead(other) {
                self.state.dirty &= !bit(other);
            }
            self.write_back(bit(other));
            self.state.put(other, Place::Home);
        }
        self.state.put(reg, Place::Host(host));
        self.last_used[usize::from(host.0)] = self.clock;
        host
    }

    pub(super) fn load(&mut self, to: Gpr, value: Value) {
        match value {
            Value::Host(from) if from == to => {}
            Value::Host(from) => self.asm.mov(W64, to, from),
            Value::Memory(from) => self.asm.mov(W64, to, from),
            Value::Constant(value) => self.asm.mov_constant(to, value),
        }
    }

    /// A value as a register or memory, by way of `scratch` if it is a constant.
    pub(super) fn rm(&mut self, value: Value, scratch: Gpr) -> Rm {
        match value {
            Value::Memory(memory) => memory.into(),
            _ => self.in_host(value, scratch).into(),
        }
    }

    pub(super) fn in_host(&mut self, value: Value, scratch: Gpr) -> Gpr {
        let Value::Host(host) = value else {
            self.load(scratch, value);
            return scratch;
        };
        host
    }

    /// Stores all 64 bits. It uses `rdx`, and keeps the flags.
    pub(super) fn store(&mut self, to: Mem, value: Value) {
        match value {
            Value::Constant(value) if W64.immediate(value).is_some() => {
                self.asm.mov_immediate(W64, to, value as i32);
            }
            _ => {
                let host = self.in_host(value, RDX);
                self.asm.store(W64, to, host);
            }
        }
    }

    /// It uses `scratch` for a wide constant.
    pub(super) fn alu(&mut self, width: Width, alu: Alu, to: Gpr, value: Value, scratch: Gpr) {
        match value {
            Value::Constant(value) if width.immediate(value).is_some() => {
                self.asm.alu_immediate(width, alu, to, value as i32);
            }
            _ => {
                let rm = self.rm(value, scratch);
                self.asm.alu(width, alu, to, rm);
            }
        }
    }

    /// Brings the homes of these registers up to date.
    pub(super) fn write_back(&mut self, set: RegSet) {
        for reg in members(self.state.dirty & set) {
            self.store(home(reg), self.peek(reg));
        }
        self.state.dirty &= !set;
    }

    /// Moves everything to where code that expects `wanted` looks for it. That has no constants.
    pub(super) fn conform(&mut self, wanted: &State) {
        self.store_uses();
        self.store_last_fpop();
        self.write_back(!wanted.dirty);
        let source = |(reg, to)| (to, self.peek(reg));
        let mut moves: Vec<(Gpr, Value)> = wanted.hosted().map(source).collect();
        moves.retain(|(to, from)| *from != Value::Host(*to));
        while !moves.is_empty() {
            let is_read = |host| moves.iter().any(|(_, from)| *from == Value::Host(host));
            if let Some(index) = moves.iter().position(|(to, _)| !is_read(*to)) {
                let (to, from) = moves.swap_remove(index);
                self.load(to, from);
            } else {
                // What is left is cycles.
                let from = std::mem::replace(&mut moves[0].1, Value::Host(RAX));
                self.load(RAX, from);
            }
        }
        let unspent = self.state.credit - wanted.credit;
        if unspent != 0 {
            self.asm.alu_immediate(W64, Alu::Add, R15, unspent);
        }
        self.state = wanted.clone();
    }
}

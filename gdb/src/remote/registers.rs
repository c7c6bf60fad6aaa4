//! The registers of a stub's `g` packet.

use sparcwalk_isa::{Addr, Arch, FloatReg};
use sparcwalk_replay::stopped::{WindowRing, big_endian};
use sparcwalk_simulator::{
    AnyRegister::{self, Asi, Ccr, Float, Fprs, Fsr, Npc, Pc, Psr, Y},
    ThreadState,
};

use super::{error::StubError, stub::Stub};
use crate::layout::{self, Field, place};

const CWP_MASK: u8 = 0x1f;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Registers(Vec<u8>);

impl Registers {
    pub fn read(stub: &mut Stub, arch: Arch) -> Result<Registers, StubError> {
        let reply = stub.request("g")?;
        // A register that the stub lacks comes as a row of `x`.
        let registers = hex::decode(reply.replace('x', "0")).map(Registers);
        let fits = |it: &Registers| match it.is_wide() {
            true => arch.has_v9_cpu(),
            false => !arch.is_64_bit() && place(Field::Register(Fsr), it.0.len()).is_some(),
        };
        let registers = registers.ok().filter(fits).ok_or(StubError::OtherArch(arch))?;
        let pcs = [Pc, Npc].map(|it| place(Field::Register(it), registers.0.len()));
        let mut needed = pcs.into_iter().chain([Some(0..32 * registers.width())]).flatten();
        if needed.any(|bytes| reply[2 * bytes.start..2 * bytes.end].contains('x')) {
            return Err(StubError::NoRegisters);
        }
        Ok(registers)
    }

    pub fn write(&self, stub: &mut Stub) -> Result<bool, StubError> {
        stub.command(&format!("G{}", hex::encode(&self.0)))
    }

    pub fn is_wide(&self) -> bool {
        layout::is_wide(self.0.len())
    }

    fn width(&self) -> usize {
        if self.is_wide() { 8 } else { 4 }
    }

    /// Zero if this layout has no such register.
    pub fn get(&self, register: AnyRegister) -> u64 {
        place(Field::Register(register), self.0.len()).map_or(0, |bytes| big_endian(&self.0[bytes]))
    }

    /// `N` integer registers from number `first` on.
    pub fn integers<const N: usize>(&self, first: usize) -> [u64; N] {
        std::array::from_fn(|n| big_endian(&self.0[(first + n) * self.width()..][..self.width()]))
    }

    pub fn locals_and_ins(&self) -> [u64; 16] {
        self.integers(16)
    }

    /// `%psr` ends in CWP.
    fn cwp_byte(&self) -> usize {
        let field = if self.is_wide() { Field::Cwp } else { Field::Register(Psr) };
        place(field, self.0.len()).map_or(0, |bytes| bytes.end - 1)
    }

    pub fn cwp(&self) -> u8 {
        self.0[self.cwp_byte()] & CWP_MASK
    }

    pub fn with_cwp(&self, cwp: u8) -> Registers {
        let mut bytes = self.0.clone();
        bytes[self.cwp_byte()] = bytes[self.cwp_byte()] & !CWP_MASK | cwp;
        Registers(bytes)
    }

    /// The state with only the current window.
    pub fn state(&self, ring: WindowRing) -> ThreadState {
        let mut state = ThreadState {
            npc: Addr(self.get(Npc)),
            globals_and_outs: self.integers(0),
            ccr: (self.get(Ccr) | self.get(Psr) >> 20 & 0xf) as u8,
            y: self.get(Y) as u32,
            asi: self.get(Asi) as u8,
            fprs: self.get(Fprs) as u8,
            ..ring.blank_thread(Addr(self.get(Pc)), self.cwp())
        };
        state.windows[usize::from(state.current.0)] = self.locals_and_ins();
        for reg in (0..64).map(FloatReg::new) {
            state.fpu.set_word(reg, self.get(Float(reg)) as u32);
        }
        state.fpu.load_fsr(self.get(Fsr), self.is_wide());
        state
    }
}

//! The registers of a `g` packet, in the order of GDB's SPARC targets.

use sparcwalk_isa::{Addr, Arch, FloatReg};
use sparcwalk_simulator::{Fpu, ThreadState};
use sparcwalk_walker::{Stack, WindowId};

use super::{error::StubError, stub::Stub};

/// 32 integer and 32 floating-point registers, then these, all of 4 bytes.
const NARROW: [&str; 7] = ["y", "psr", "wim", "tbr", "pc", "npc", "fsr"];
const NARROW_START: usize = 64 * 4;
/// 32 integer registers of 8 bytes and 64 floating-point words, then these of 8 bytes.
const WIDE: [&str; 6] = ["pc", "npc", "state", "fsr", "fprs", "y"];
const WIDE_START: usize = 32 * 8 + 64 * 4;

/// Both `%psr` and V9's state register end in CWP.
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
            false => !arch.is_64_bit() && it.0.len() >= NARROW_START + 4 * NARROW.len(),
        };
        let registers = registers.ok().filter(fits);
        let registers = registers.ok_or(StubError::OtherArch(arch))?;
        let lacks = |(start, size): (usize, usize)| reply[2 * start..][..2 * size].contains('x');
        let needed = ["pc", "npc"].into_iter().filter_map(|name| registers.place(name));
        if needed.chain([(0, 32 * registers.width())]).any(lacks) {
            return Err(StubError::NoRegisters);
        }
        Ok(registers)
    }

    pub fn write(&self, stub: &mut Stub) -> Result<bool, StubError> {
        stub.command(&format!("G{}", hex::encode(&self.0)))
    }

    pub fn is_wide(&self) -> bool {
        self.0.len() >= WIDE_START + 8 * WIDE.len()
    }

    fn width(&self) -> usize {
        if self.is_wide() { 8 } else { 4 }
    }

    fn place(&self, name: &str) -> Option<(usize, usize)> {
        let (names, start) =
            if self.is_wide() { (&WIDE[..], WIDE_START) } else { (&NARROW[..], NARROW_START) };
        let index = names.iter().position(|known| *known == name)?;
        Some((start + index * self.width(), self.width()))
    }

    fn at(&self, start: usize, size: usize) -> u64 {
        self.0[start..][..size].iter().fold(0, |value, byte| value << 8 | u64::from(*byte))
    }

    /// Zero if this layout has no such register.
    pub fn named(&self, name: &str) -> u64 {
        self.place(name).map_or(0, |(start, size)| self.at(start, size))
    }

    /// `N` integer registers from number `first` on.
    pub fn integers<const N: usize>(&self, first: usize) -> [u64; N] {
        std::array::from_fn(|n| self.at((first + n) * self.width(), self.width()))
    }

    pub fn locals_and_ins(&self) -> [u64; 16] {
        self.integers(16)
    }

    fn cwp_byte(&self) -> usize {
        self.place("psr").or(self.place("state")).map_or(0, |(start, size)| start + size - 1)
    }

    pub fn cwp(&self) -> u8 {
        self.0[self.cwp_byte()] & CWP_MASK
    }

    pub fn with_cwp(&self, cwp: u8) -> Registers {
        let mut bytes = self.0.clone();
        bytes[self.cwp_byte()] = bytes[self.cwp_byte()] & !CWP_MASK | cwp;
        Registers(bytes)
    }

    /// The state with only the current window, in a stack that may lie anywhere.
    pub fn state(&self, arch: Arch, window_count: u8) -> ThreadState {
        let mut fpu = Fpu::default();
        for n in 0..if self.is_wide() { 64 } else { 32 } {
            fpu.set_word(FloatReg::new(n as u8), self.at(32 * self.width() + 4 * n, 4) as u32);
        }
        fpu.load_fsr(self.named("fsr"), self.is_wide());
        let current = WindowId(self.cwp() % window_count);
        let mut windows = vec![[0; 16]; window_count.into()];
        windows[usize::from(current.0)] = self.locals_and_ins();
        let (state, icc) = (self.named("state"), self.named("psr") >> 20 & 0xf);
        ThreadState {
            id: 1,
            pc: Addr(self.named("pc")),
            npc: Addr(self.named("npc")),
            globals_and_outs: self.integers(0),
            windows,
            current,
            restorable: 0,
            ccr: (state >> 32 | icc) as u8,
            y: self.named("y") as u32,
            asi: (state >> 24) as u8,
            fprs: self.named("fprs") as u8,
            fpu,
            supervisor: None,
            stack: Stack { range: Addr(0)..Addr(arch.truncate(u64::MAX)), origin: None },
            known: None,
        }
    }
}

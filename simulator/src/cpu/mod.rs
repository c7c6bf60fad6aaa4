//! The registers of one thread.

mod supervisor;
mod windows;

use sparcwalk_isa::{Abi, Addr, Arch, Instruction, Op, Reg, Source};

use crate::{WindowCount, fpu::Fpu};

pub use supervisor::Supervisor;
pub use windows::RegisterFile;

/// The carry bit of `icc`, within `%ccr`.
pub const ICC_CARRY: u8 = 0x01;
/// The carry bit of `xcc`.
pub const XCC_CARRY: u8 = 0x10;

/// The processor, as one thread has it.
#[derive(Clone)]
pub struct Cpu {
    /// Which processor it is.
    pub arch: Arch,
    /// The instruction about to execute.
    pub pc: Addr,
    /// The one after it.
    pub npc: Addr,
    /// The integer registers.
    pub registers: RegisterFile,
    /// `xcc` above `icc`, each as N, Z, V, C. V8 can see only `icc`.
    pub ccr: u8,
    /// `%y`.
    pub y: u32,
    /// `%asi`.
    pub asi: u8,
    /// `%fprs`.
    pub fprs: u8,
    /// The floating-point unit.
    pub fpu: Fpu,
    /// What only a supervisor sees.
    pub supervisor: Supervisor,
    address_mask: u64,
    stack_bias: u64,
}

impl Cpu {
    /// All its registers are zero, and it is about to execute `entry`.
    pub fn new(arch: Arch, windows: WindowCount, entry: Addr) -> Cpu {
        Cpu {
            arch,
            pc: entry,
            npc: entry.plus(4),
            registers: RegisterFile::new(arch, windows),
            ccr: 0,
            y: 0,
            asi: 0,
            fprs: 0,
            fpu: Fpu::default(),
            supervisor: Supervisor::HOSTED,
            stack_bias: Abi::of(arch).bias(),
            address_mask: arch.truncate(u64::MAX),
        }
    }

    /// A register, as the current window shows it.
    #[inline(always)]
    pub fn get(&self, reg: Reg) -> u64 {
        self.registers.get(reg)
    }

    /// Writes a register, as the current window shows it.
    #[inline(always)]
    pub fn set(&mut self, reg: Reg, value: u64) {
        self.registers.set(reg, value);
    }

    /// The value of a second operand.
    #[inline(always)]
    pub fn value_of(&self, source: Source) -> u64 {
        match source {
            Source::Register(reg) => self.get(reg),
            Source::Immediate(value) => value as u64,
        }
    }

    /// A 32-bit program's addresses lose their upper half.
    #[inline(always)]
    pub fn address(&self, value: u64) -> Addr {
        Addr(value & self.address_mask)
    }

    /// The address that a register holds.
    #[inline(always)]
    pub(crate) fn address_in(&self, reg: Reg) -> Addr {
        self.address(self.get(reg))
    }

    /// The address that a load, store or jump names.
    pub fn address_of(&self, insn: Instruction) -> Addr {
        let is_swap = matches!(insn.op(), Op::Casa | Op::Casxa);
        let offset = if is_swap { 0 } else { self.value_of(insn.source()) };
        self.address(self.get(insn.rs1()).wrapping_add(offset))
    }

    /// The address that `%sp` stands for.
    #[inline(always)]
    pub fn sp(&self) -> Addr {
        self.address(self.get(Reg::SP).wrapping_add(self.stack_bias))
    }

    /// Likewise for `%fp`.
    #[inline(always)]
    pub(crate) fn fp(&self) -> Addr {
        self.address(self.get(Reg::FP).wrapping_add(self.stack_bias))
    }

    /// Goes on to the next instruction.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.jump_delayed(self.npc.plus(4));
    }

    /// Goes to `target` after the delay slot.
    #[inline(always)]
    pub fn jump_delayed(&mut self, target: Addr) {
        (self.pc, self.npc) = (self.npc, self.address(target.0));
    }
}

//! The address spaces that a user program may name.

use sparcwalk_isa::{Addr, Field, Instruction, Op};

use super::privileged;
use crate::{Access, AccessFault, Exception, cpu::Cpu, memory::Memory, trap::Trap};

pub(crate) const ASI_PRIMARY: u8 = 0x80;
/// The primary address space, in which a load that would fault gives zero.
pub const ASI_PRIMARY_NO_FAULT: u8 = 0x82;
/// LEON lets user code run `casa` on this space.
const ASI_V8_USER_DATA: u8 = 0x0a;
/// A process has one context, so each secondary space is its primary twin.
const SECONDARY: u8 = 0x01;
pub(crate) const LITTLE_ENDIAN: u8 = 0x08;

/// Whether it is a load or store to an alternate space.
pub fn names_address_space(insn: Instruction) -> bool {
    insn.op().row().fields.iter().any(|it| matches!(it, Field::AlternateMemory | Field::SwapMemory))
}

/// An address space identifier.
#[derive(Clone, Copy)]
pub(crate) struct Asi(u8);

/// How an address space changes an access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AsiKind {
    Plain,
    /// A load from memory that cannot be read gives zero.
    NoFault,
    /// Stores the lanes of this many bytes that a mask selects.
    Partial(u8),
    /// Moves this many bytes to or from a double register.
    Short(u8),
    /// Moves 64 bytes to or from eight double registers.
    Block,
    /// As `Block`, for stores only.
    BlockCommit,
    /// `ldda` loads two 64-bit registers; stores are plain.
    Twin,
    Unknown,
}

impl Asi {
    pub const PRIMARY: Asi = Asi(ASI_PRIMARY);

    /// The space that an alternate-space instruction names.
    pub fn of(insn: Instruction, cpu: &Cpu) -> Result<Asi, Trap> {
        if !cpu.arch.has_v9_cpu() {
            return match insn.asi() {
                Some(ASI_V8_USER_DATA) if insn.op() == Op::Casa => Ok(Asi::PRIMARY),
                _ => Err(privileged(insn)),
            };
        }
        match insn.asi().unwrap_or(cpu.asi) {
            ..ASI_PRIMARY => Err(privileged(insn)),
            asi => Ok(Asi(asi)),
        }
    }

    #[inline]
    pub fn kind(self) -> AsiKind {
        match self.0 & !(SECONDARY | LITTLE_ENDIAN) {
            ASI_PRIMARY => AsiKind::Plain,
            ASI_PRIMARY_NO_FAULT => AsiKind::NoFault,
            0xc0 => AsiKind::Partial(1),
            0xc2 => AsiKind::Partial(2),
            0xc4 => AsiKind::Partial(4),
            0xd0 => AsiKind::Short(1),
            0xd2 => AsiKind::Short(2),
            0xe0 if !self.is_little_endian() => AsiKind::BlockCommit,
            0xe2 => AsiKind::Twin,
            0xf0 => AsiKind::Block,
            _ => AsiKind::Unknown,
        }
    }

    #[inline]
    pub fn is_little_endian(self) -> bool {
        self.0 & LITTLE_ENDIAN != 0
    }

    /// The trap for an instruction that this space does not serve.
    pub fn refusal(self) -> Trap {
        Exception::AddressSpace(self.0).into()
    }

    /// Loads equal items of `item` bytes into `bytes`, each with its most significant byte first.
    #[inline]
    pub fn read(
        self,
        memory: &Memory,
        address: Addr,
        alignment: u8,
        item: u8,
        bytes: &mut [u8],
    ) -> Result<(), Trap> {
        AccessFault::unless_aligned(Access::Load, address, alignment)?;
        match memory.read(address, bytes) {
            Err(fault) if self.kind() == AsiKind::NoFault && fault.is_refusal() => bytes.fill(0),
            result => result?,
        }
        self.reorder(item, bytes);
        Ok(())
    }

    /// The reverse of [`Asi::read`].
    #[inline]
    pub fn write(
        self,
        memory: &mut Memory,
        address: Addr,
        alignment: u8,
        item: u8,
        bytes: &mut [u8],
    ) -> Result<(), Trap> {
        AccessFault::unless_aligned(Access::Store, address, alignment)?;
        self.reorder(item, bytes);
        Ok(memory.write(address, bytes)?)
    }

    #[inline]
    fn reorder(self, item: u8, bytes: &mut [u8]) {
        if self.is_little_endian() {
            bytes.chunks_mut(item.into()).for_each(<[u8]>::reverse);
        }
    }

    /// Loads an aligned integer of `size` bytes.
    pub fn load(self, memory: &Memory, address: Addr, size: u8) -> Result<u64, Trap> {
        let mut bytes = [0; 8];
        self.read(memory, address, size, size, &mut bytes[8 - usize::from(size)..])?;
        Ok(u64::from_be_bytes(bytes))
    }

    /// Stores the low `size` bytes of an integer, aligned.
    pub fn store(self, memory: &mut Memory, to: Addr, size: u8, value: u64) -> Result<(), Trap> {
        self.write(memory, to, size, size, &mut value.to_be_bytes()[8 - usize::from(size)..])
    }
}

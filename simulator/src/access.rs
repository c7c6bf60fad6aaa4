//! Which bytes an instruction loads or stores, and which registers it writes.

use std::ops::Range;

use sparcwalk_isa::{Addr, Field, Instruction, Op, Reg};

use crate::{
    cpu::Cpu,
    interpreter::{Asi, AsiKind, Transfer},
};

/// The memory that an instruction names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataAccess {
    /// The bytes.
    pub range: Range<Addr>,
    /// Whether it reads them, as all but a plain store does.
    pub reads: bool,
}

/// The load or store that an instruction makes.
#[derive(Clone, Copy)]
pub struct MemoryUse {
    /// Its first byte.
    pub address: Addr,
    /// How many bytes.
    pub size: u64,
    /// Whether it reads them.
    pub loads: bool,
    /// Whether it writes them.
    pub stores: bool,
}

impl MemoryUse {
    /// What `insn` would do if it executed now.
    #[inline]
    pub fn of(insn: Instruction, cpu: &Cpu) -> Option<MemoryUse> {
        let load = |size| (size, true, false);
        let store = |size| (size, false, true);
        let exchange = |size| (size, true, true);
        let space = || Asi::of(insn, cpu).map_or(AsiKind::Plain, Asi::kind);
        let (size, loads, stores) = match (Transfer::of(insn.op()), insn.op()) {
            (Some(Transfer::Load(size) | Transfer::LoadSigned(size)), _) => load(size),
            (Some(Transfer::Store(size)), _) => store(size),
            (Some(Transfer::CompareAndSwap(size)), _) => exchange(size),
            (Some(Transfer::TestAndSet), _) => exchange(1),
            (Some(Transfer::Swap), _) => exchange(4),
            (_, Op::Ldda) if space() == AsiKind::Twin => load(16),
            (Some(Transfer::LoadPair), _) | (_, Op::Lddf | Op::Ldxfsr) => load(8),
            (Some(Transfer::StorePair), _) | (_, Op::Stdf | Op::Stxfsr) => store(8),
            (_, Op::Ldf | Op::Ldfa | Op::Ldfsr) => load(4),
            (_, Op::Stf | Op::Stfa | Op::Stfsr) => store(4),
            (_, Op::Ldqf | Op::Ldqfa) => load(16),
            (_, Op::Stqf | Op::Stqfa) => store(16),
            (_, Op::Lddfa) => load(double_size(space())),
            (_, Op::Stdfa) => match space() {
                AsiKind::Partial(lane) => return MemoryUse::of_partial_store(insn, lane, cpu),
                kind => store(double_size(kind)),
            },
            _ => return None,
        };
        Some(MemoryUse { address: cpu.address_of(insn), size: size.into(), loads, stores })
    }

    /// From the first lane that the mask selects to the last.
    fn of_partial_store(insn: Instruction, lane: u8, cpu: &Cpu) -> Option<MemoryUse> {
        let mask = cpu.get(insn.rs2()) & ((1 << (8 / lane)) - 1);
        let (highest, lane) = (mask.checked_ilog2()?, u64::from(lane));
        let address = cpu.address_in(insn.rs1()).plus(8 - lane * u64::from(highest + 1));
        let size = lane * u64::from(highest + 1 - mask.trailing_zeros());
        Some(MemoryUse { address, size, loads: false, stores: true })
    }

    /// Its bytes.
    pub fn range(self) -> Range<Addr> {
        self.address..self.address.plus(self.size)
    }
}

/// VIS gives `ldda` and `stda` of a float register other sizes by their address space.
fn double_size(space: AsiKind) -> u8 {
    match space {
        AsiKind::Short(size) => size,
        AsiKind::Block | AsiKind::BlockCommit => 64,
        _ => 8,
    }
}

/// Whether an instruction that is no transfer may write an integer register.
pub(crate) fn may_write(insn: Instruction, reg: Reg) -> bool {
    let rd = insn.rd().number();
    match insn.op() {
        Op::Ldd | Op::Ldda => rd | 1 == reg.number() | 1,
        Op::St | Op::Stb | Op::Sth | Op::Stx | Op::Std => false,
        op => rd == reg.number() && op.row().fields.contains(&Field::Rd),
    }
}

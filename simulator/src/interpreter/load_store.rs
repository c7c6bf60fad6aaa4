//! Register pairs, atomic instructions, and integer accesses to alternate spaces.

use sparcwalk_isa::{Addr, Instruction, Reg, Transfer};

use super::{
    alternate::{Asi, AsiKind},
    illegal,
};
use crate::{Access, AccessFault, hardware::Hardware, trap::Trap};

impl Hardware {
    /// Executes an integer load or store in the primary address space.
    pub fn access_primary(&mut self, insn: Instruction, address: Addr) -> Result<(), Trap> {
        self.access(insn, address, Asi::PRIMARY)
    }

    pub(super) fn access_alternate(&mut self, insn: Instruction) -> Result<(), Trap> {
        self.access(insn, self.cpu.address_of(insn), Asi::of(insn, &self.cpu)?)
    }

    fn access(&mut self, insn: Instruction, address: Addr, space: Asi) -> Result<(), Trap> {
        use AsiKind::{NoFault, Plain, Twin};
        let (cpu, memory, rd) = (&mut self.cpu, &mut self.memory, insn.rd());
        let odd = Reg::new(rd.number() as u8 | 1);
        match (Transfer::of(insn.op()).ok_or(illegal(insn))?, space.kind()) {
            (Transfer::Load(size), Plain | NoFault) => {
                cpu.set(rd, space.load(memory, address, size)?);
            }
            (Transfer::LoadSigned(size), Plain | NoFault) => {
                let unused = 64 - 8 * size;
                let value = space.load(memory, address, size)? << unused;
                cpu.set(rd, (value as i64 >> unused) as u64);
            }
            (Transfer::Store(size), Plain | Twin) => {
                space.store(memory, address, size, cpu.get(rd))?;
            }

            (Transfer::LoadPair | Transfer::StorePair, _) if rd == odd => {
                return Err(illegal(insn));
            }
            (Transfer::LoadPair, Plain | NoFault) => {
                let mut words = [[0; 4]; 2];
                space.read(memory, address, 8, 4, words.as_flattened_mut())?;
                cpu.set(rd, u32::from_be_bytes(words[0]).into());
                cpu.set(odd, u32::from_be_bytes(words[1]).into());
            }
            (Transfer::LoadPair, Twin) => {
                let mut halves = [[0; 8]; 2];
                space.read(memory, address, 16, 8, halves.as_flattened_mut())?;
                cpu.set(rd, u64::from_be_bytes(halves[0]));
                cpu.set(odd, u64::from_be_bytes(halves[1]));
            }
            (Transfer::StorePair, Plain | Twin) => {
                let mut words = [rd, odd].map(|reg| (cpu.get(reg) as u32).to_be_bytes());
                space.write(memory, address, 8, 4, words.as_flattened_mut())?;
            }

            (Transfer::TestAndSet, Plain) => self.exchange(rd, space, address, 1, |_| 0xff)?,
            (Transfer::Swap, Plain) => {
                let new = cpu.get(rd);
                self.exchange(rd, space, address, 4, |_| new)?;
            }
            (Transfer::CompareAndSwap(size), Plain) => {
                let expected = cpu.get(insn.rs2()) & u64::MAX >> (64 - 8 * size);
                let new = cpu.get(rd);
                let replace = |old| if old == expected { new } else { old };
                self.exchange(rd, space, address, size, replace)?;
            }
            _ => return Err(space.refusal()),
        }
        Ok(())
    }

    /// Replaces a value in memory and leaves the old one in `rd`. It faults as a store does.
    fn exchange(
        &mut self,
        rd: Reg,
        space: Asi,
        address: Addr,
        size: u8,
        replace: impl FnOnce(u64) -> u64,
    ) -> Result<(), Trap> {
        AccessFault::unless_aligned(Access::Store, address, size)?;
        self.memory.check(Access::Store, address, size.into())?;
        let old = space.load(&self.memory, address, size)?;
        space.store(&mut self.memory, address, size, replace(old))?;
        self.cpu.set(rd, old);
        Ok(())
    }
}

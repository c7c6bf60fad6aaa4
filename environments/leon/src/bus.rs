//! The loads and stores that plain memory does not serve: devices, and LEON's address spaces.

use sparcwalk_isa::{Addr, FloatReg, Instruction, Op, Reg};
use sparcwalk_simulator::{
    Access, AccessFault, AccessProblem, Console, Exception, Hardware, Transfer, Trap,
};

use crate::{Board, PendingTrap, Refusal, devices::Devices};

/// The data cache decodes no more of an ASI.
const ASI_BITS: u8 = 0x1f;
const ASI_SYSTEM_REGISTERS: u8 = 0x02;
const CACHE_CONTROL: u64 = 0x00;
const INSTRUCTION_CACHE_CONFIGURATION: u64 = 0x08;
const DATA_CACHE_CONFIGURATION: u64 = 0x0c;
/// The bits that start a flush or show one under way. With no cache, a flush takes no time.
const CACHE_FLUSH_BITS: u32 = 3 << 21 | 3 << 14;

/// What answers an access.
#[derive(Clone, Copy)]
enum Responder {
    Devices,
    SystemRegisters,
    /// Reads give zero, and writes do nothing.
    Nothing,
}

impl Board {
    /// Completes a supervisor's access to an alternate space.
    pub(crate) fn access_alternate(
        &mut self,
        insn: Instruction,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<(), Refusal> {
        let asi = insn.asi().ok_or(Exception::IllegalInstruction(insn.word()))?;
        let address = hardware.cpu.address_of(insn);
        let is_store =
            matches!(Transfer::of(insn.op()), Some(Transfer::Store(_) | Transfer::StorePair));
        // As in `mmu_dcache.vhd` of GRLIB, built with no MMU.
        let responder = match asi & ASI_BITS {
            ASI_SYSTEM_REGISTERS => Responder::SystemRegisters,
            // The contexts of cache lines, of which only the data cache's can be read.
            0x14 if !is_store => Responder::Nothing,
            0x14 | 0x15 => return Err(Exception::AddressSpace(asi).into()),
            // Cache tags and data, the flushes, and the MMU's registers and diagnostics.
            0x03 | 0x04 | 0x0c..=0x11 | 0x13 | 0x18 | 0x19 | 0x1d | 0x1e => Responder::Nothing,
            _ => match hardware.access_primary(insn, address) {
                Err(Trap::Exception(Exception::Access(fault))) => {
                    return self.access_device(insn, fault, hardware, console);
                }
                result => return Ok(result?),
            },
        };
        self.transfer(insn, responder, Exception::AddressSpace(asi), hardware, console)
    }

    /// Completes an access that memory refused, if a device is there.
    pub(crate) fn access_device(
        &mut self,
        insn: Instruction,
        mut fault: AccessFault,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<(), Refusal> {
        let is_atomic = matches!(
            Transfer::of(insn.op()),
            Some(Transfer::Swap | Transfer::TestAndSet | Transfer::CompareAndSwap(_))
        );
        match fault.problem {
            AccessProblem::Misaligned(_) => {}
            AccessProblem::Unmapped if Devices::answer_at(fault.address) => {
                let refusal = Exception::Access(fault);
                return self.transfer(insn, Responder::Devices, refusal, hardware, console);
            }
            // Its load fails before its store can.
            AccessProblem::Unmapped if is_atomic => fault.access = Access::Load,
            _ if fault.access == Access::Store
                && !is_atomic
                && self.state.ignores_write_errors() =>
            {
                return Ok(());
            }
            _ => {}
        }
        Err(Exception::Access(fault).into())
    }

    fn transfer(
        &mut self,
        insn: Instruction,
        responder: Responder,
        refusal: Exception,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<(), Refusal> {
        let cpu = &mut hardware.cpu;
        let (address, rd) = (cpu.address_of(insn), insn.rd());
        let (transfer, is_float) = match insn.op() {
            Op::Ldf => (Transfer::Load(4), true),
            Op::Stf => (Transfer::Store(4), true),
            Op::Lddf => (Transfer::LoadPair, true),
            Op::Stdf => (Transfer::StorePair, true),
            op => (Transfer::of(op).ok_or(refusal)?, false),
        };
        let (access, size, registers) = match transfer {
            Transfer::Load(size) | Transfer::LoadSigned(size) => (Access::Load, size, 1),
            Transfer::Store(size) => (Access::Store, size, 1),
            Transfer::LoadPair => (Access::Load, 4, 2),
            Transfer::StorePair => (Access::Store, 4, 2),
            Transfer::TestAndSet => (Access::Load, 1, 1),
            Transfer::Swap | Transfer::CompareAndSwap(_) => (Access::Load, 4, 1),
        };
        if !rd.number().is_multiple_of(registers.into()) {
            return Err(Exception::IllegalInstruction(insn.word()).into());
        }
        AccessFault::unless_aligned(access, address, size * registers).map_err(Trap::from)?;
        let unused = 32 - 8 * u32::from(size);
        for index in 0..registers {
            let number = rd.number() as u8 + index;
            let (reg, float) = (Reg::new(number), FloatReg::new(number));
            let address = address.plus(4 * u64::from(index));
            let own = if is_float { cpu.fpu.word(float) } else { cpu.get(reg) as u32 };
            let loaded = (access == Access::Load).then(|| {
                let top = self.read_word(responder, address, console) << (8 * (address.0 % 4));
                match transfer {
                    Transfer::LoadSigned(_) => (top as i32 >> unused) as u32,
                    _ => top >> unused,
                }
            });
            let stored = match transfer {
                Transfer::Store(_) | Transfer::StorePair | Transfer::Swap => Some(own),
                Transfer::TestAndSet => Some(0xff),
                Transfer::CompareAndSwap(_) if loaded == Some(cpu.get(insn.rs2()) as u32) => {
                    Some(own)
                }
                _ => None,
            };
            if let Some(value) = stored {
                // The processor repeats a narrow value across the bus, and a device takes it all.
                let repeat = u32::MAX / (u32::MAX >> unused);
                let word = (value & u32::MAX >> unused) * repeat;
                self.write_word(responder, address, word, console)?;
            }
            match loaded {
                Some(value) if is_float => cpu.fpu.set_word(float, value),
                Some(value) => cpu.set(reg, value.into()),
                None => {}
            }
        }
        Ok(())
    }

    fn read_word(&mut self, from: Responder, address: Addr, console: &mut dyn Console) -> u32 {
        match (from, address.0 & !3) {
            (Responder::Devices, _) => {
                let pending = self.pending.as_mut().filter(|_| Devices::may_change_at(address));
                pending.into_iter().for_each(PendingTrap::note_input);
                self.devices.read(address, console)
            }
            (Responder::SystemRegisters, CACHE_CONTROL) => self.cache_control,
            (Responder::SystemRegisters, INSTRUCTION_CACHE_CONFIGURATION) => 0x1022_0000,
            (Responder::SystemRegisters, DATA_CACHE_CONFIGURATION) => 0x1822_0000,
            _ => 0,
        }
    }

    fn write_word(
        &mut self,
        to: Responder,
        address: Addr,
        word: u32,
        console: &mut dyn Console,
    ) -> Result<(), Refusal> {
        match (to, address.0 & !3) {
            (Responder::Devices, _) => self.devices.write(address, word, console)?,
            (Responder::SystemRegisters, CACHE_CONTROL) => {
                self.cache_control = word & !CACHE_FLUSH_BITS;
            }
            _ => {}
        }
        Ok(())
    }
}

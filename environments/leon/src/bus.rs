//! The loads and stores that plain memory does not serve: devices, and LEON's address spaces.

use sparcwalk_isa::{Addr, Instruction, Reg};
use sparcwalk_simulator::{Access, AccessFault, Console, Exception, Hardware, Transfer, Trap};

use crate::{Board, Refusal, devices::Devices};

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
        let responder = match asi {
            // Forced cache miss, the four spaces of V8, and MMU bypass.
            0x01 | 0x08..=0x0b | 0x1c if Devices::answer_at(address) => Responder::Devices,
            0x01 | 0x08..=0x0b | 0x1c => return Ok(hardware.access_primary(insn, address)?),
            ASI_SYSTEM_REGISTERS => Responder::SystemRegisters,
            // Cache tags and data, and the flushes of the caches and the TLB.
            0x0c..=0x11 | 0x13 | 0x18 => Responder::Nothing,
            _ => return Err(Exception::AddressSpace(asi).into()),
        };
        self.transfer(insn, responder, Exception::AddressSpace(asi), hardware, console)
    }

    /// Completes an access that found no memory, if a device is there.
    pub(crate) fn access_device(
        &mut self,
        insn: Instruction,
        fault: AccessFault,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<(), Refusal> {
        let refusal = Exception::Access(fault);
        if !Devices::answer_at(fault.address) {
            return Err(refusal.into());
        }
        self.transfer(insn, Responder::Devices, refusal, hardware, console)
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
        let transfer = Transfer::of(insn.op()).ok_or(refusal)?;
        let (access, size, registers) = match transfer {
            Transfer::Load(size) | Transfer::LoadSigned(size) => (Access::Load, size, 1),
            Transfer::Store(size) => (Access::Store, size, 1),
            Transfer::LoadPair => (Access::Load, 4, 2),
            Transfer::StorePair => (Access::Store, 4, 2),
            _ => return Err(refusal.into()),
        };
        if !rd.number().is_multiple_of(registers.into()) {
            return Err(Exception::IllegalInstruction(insn.word()).into());
        }
        AccessFault::unless_aligned(access, address, size * registers).map_err(Trap::from)?;
        let unused = 32 - 8 * u32::from(size);
        for index in 0..registers {
            let reg = Reg::new(rd.number() as u8 + index);
            let address = address.plus(4 * u64::from(index));
            if access == Access::Store {
                // The processor repeats a narrow value across the bus, and a device takes it all.
                let repeat = u32::MAX / (u32::MAX >> unused);
                let word = (cpu.get(reg) as u32 & u32::MAX >> unused) * repeat;
                self.write_word(responder, address, word, console)?;
            } else {
                let top = self.read_word(responder, address, console) << (8 * (address.0 % 4));
                let value = match transfer {
                    Transfer::LoadSigned(_) => (top as i32 >> unused) as u32,
                    _ => top >> unused,
                };
                cpu.set(reg, value.into());
            }
        }
        Ok(())
    }

    fn read_word(&mut self, from: Responder, address: Addr, console: &mut dyn Console) -> u32 {
        match (from, address.0 & !3) {
            (Responder::Devices, _) => self.devices.read(address, console),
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

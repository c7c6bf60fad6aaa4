use thiserror::Error;

use crate::{AccessFault, fpu::FpuTrap};

/// The software trap by which the ABI asks for a flush of the windows.
pub const FLUSH_WINDOWS: u8 = 0x03;

/// Why the processor hands an instruction to its environment. The instruction has had no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// `save` found no free window.
    WindowOverflow,
    /// `restore` or `return` found its window spilled.
    WindowUnderflow,
    /// `flushw` found windows to spill.
    WindowFlush,
    /// `ta` or one of its conditional kin, with its number.
    Software(u8),
    /// The processor refuses the instruction.
    Exception(Exception),
}

/// An instruction that the processor refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum Exception {
    /// A fetch, load, store or jump failed.
    #[error(transparent)]
    Access(AccessFault),
    /// The word is no instruction of this processor, or is `unimp`.
    #[error("the word {0:#010x} is an illegal instruction")]
    IllegalInstruction(u32),
    /// Only a kernel may execute this word.
    #[error("the instruction {0:#010x} is privileged")]
    PrivilegedInstruction(u32),
    /// The word is for a V8 coprocessor.
    #[error("the instruction {0:#010x} needs a coprocessor, and there is none")]
    NoCoprocessor(u32),
    /// The address space does not exist, or does not allow this instruction.
    #[error("address space {0:#04x} does not allow this access")]
    AddressSpace(u8),
    /// An integer division by zero.
    #[error("an integer was divided by zero")]
    DivisionByZero,
    /// `taddcctv` or `tsubcctv` overflowed.
    #[error("tagged arithmetic overflowed or met a nonzero tag")]
    TagOverflow,
    /// An IEEE 754 exception that `%fsr` enables.
    #[error("a floating-point operation raised an exception that %fsr enables")]
    FloatingPoint,
    /// A double or quad operand is in a register that cannot hold one.
    #[error("the instruction {0:#010x} names a misaligned floating-point register")]
    FloatRegister(u32),
    /// The floating-point unit lacks this operation, or its queue is empty.
    #[error("the floating-point unit cannot carry out the instruction {0:#010x}")]
    FloatUnit(u32),
    /// `%psr` has the floating-point unit off.
    #[error("a floating-point instruction found the unit off")]
    FloatDisabled,
}

impl Exception {
    pub(crate) fn of_fpu(trap: FpuTrap, word: u32) -> Exception {
        match trap {
            FpuTrap::Ieee754 => Exception::FloatingPoint,
            FpuTrap::InvalidRegister => Exception::FloatRegister(word),
            FpuTrap::Illegal => Exception::IllegalInstruction(word),
        }
    }
}

impl From<Exception> for Trap {
    #[inline]
    fn from(exception: Exception) -> Trap {
        Trap::Exception(exception)
    }
}

impl From<AccessFault> for Trap {
    #[inline]
    fn from(fault: AccessFault) -> Trap {
        Trap::Exception(Exception::Access(fault))
    }
}

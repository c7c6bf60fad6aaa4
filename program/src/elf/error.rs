use object::elf;
use sparcwalk_isa::Addr;

/// Why an ELF file cannot be used. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ElfError {
    /// It lacks the ELF magic number.
    #[error("not an ELF file")]
    NotElf,
    /// It holds code for another processor, which is named.
    #[error("an ELF file for {0}, not for SPARC")]
    OtherMachine(String),
    /// It is an object file.
    #[error("a relocatable object, not a program: link it first")]
    Relocatable,
    /// It is neither an executable nor a shared object; what it is instead is named.
    #[error("{0}, not a program")]
    NotAProgram(String),
    /// It ends before the named part does.
    #[error("truncated: the file ends before the end of {0}")]
    Truncated(&'static str),
    /// A segment cannot be mapped.
    #[error("the segment at {address} {problem}")]
    BadSegment {
        /// Where the segment starts.
        address: Addr,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// It is past a limit, which is named.
    #[error("it has more than the limit of {0}")]
    TooLarge(String),
    /// A header or table makes no sense.
    #[error("damaged ELF file: {0}")]
    Damaged(String),
}

impl ElfError {
    pub(super) fn other_machine(machine: elf::Machine) -> ElfError {
        let name = match machine {
            elf::EM_386 => "x86",
            elf::EM_X86_64 => "x86-64",
            elf::EM_ARM => "Arm",
            elf::EM_AARCH64 => "AArch64",
            elf::EM_RISCV => "RISC-V",
            elf::EM_MIPS => "MIPS",
            elf::EM_PPC => "PowerPC",
            elf::EM_PPC64 => "64-bit PowerPC",
            elf::EM_S390 => "IBM Z",
            elf::EM_68K => "Motorola 68000",
            elf::EM_LOONGARCH => "LoongArch",
            _ => return ElfError::OtherMachine(format!("machine number {}", machine.0)),
        };
        ElfError::OtherMachine(name.to_owned())
    }

    pub(crate) fn damaged(cause: impl ToString) -> ElfError {
        ElfError::Damaged(cause.to_string())
    }
}

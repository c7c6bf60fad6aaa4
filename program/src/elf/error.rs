//! Why an ELF file or an archive cannot be used.
#![allow(missing_docs, reason = "each variant's message says what it is")]

use object::elf;
use sparcwalk_files::size_in_words;
use sparcwalk_isa::{Addr, Arch};
use thiserror::Error;

use crate::limits::{DEBUG_BYTES, ELF_NAME_BYTES, ELF_NAME_RATIO, ELF_SEGMENTS, ELF_SYMBOLS};

/// Why an ELF file cannot be used. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum ElfError {
    #[error("not an ELF file")]
    NotElf,
    #[error("an ELF file for {}, not for SPARC", machine_name(*.0))]
    OtherMachine(elf::Machine),
    #[error("a relocatable object, not a program: link it first")]
    Relocatable,
    #[error("a core dump, which --crash reads, not a program")]
    CoreDump,
    #[error("an ELF file of type {:#x}, not a program", .0.0)]
    NotAProgram(elf::FileType),
    #[error("truncated: the file ends before the end of {0}")]
    Truncated(ElfPart),
    #[error("the segment at {address} {problem}")]
    BadSegment { address: Addr, problem: SegmentProblem },
    #[error("it has more than the limit of {0}")]
    TooLarge(ElfLimit),
    #[error("damaged ELF file: {0}")]
    Damaged(ElfDamage),
}

/// A part of an ELF file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum ElfPart {
    #[error("its header")]
    Header,
    #[error("its program headers")]
    ProgramHeaders,
    #[error("its section headers")]
    SectionHeaders,
    #[error("a segment")]
    Segment,
}

/// Why a segment cannot be mapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum SegmentProblem {
    #[error("is larger in the file than in memory")]
    LargerInFile,
    #[error("wraps around the end of the address space")]
    Wraps,
    #[error("takes the program past the limit of 4 GiB of memory")]
    TooMuchMemory,
    #[error("overlaps the one before it")]
    Overlaps,
    #[error("maps bytes that other segments have mapped over and over")]
    RepeatsBytes,
}

/// A limit on the size of an ELF file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum ElfLimit {
    #[error("{ELF_SEGMENTS} segments")]
    Segments,
    #[error("{ELF_SYMBOLS} symbols")]
    Symbols,
    #[error("{} of names, or {ELF_NAME_RATIO} times its own size", size_in_words(ELF_NAME_BYTES))]
    Names,
    #[error("{} of debug information; strip it", size_in_words(DEBUG_BYTES))]
    DebugInfo,
}

/// What makes no sense in a header or a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum ElfDamage {
    #[error("{0}")]
    Unreadable(object::Error),
    #[error("its class or byte order is not that of {0}")]
    WrongClass(Arch),
    #[error("it has no segment to load")]
    NoSegments,
    #[error("it asks for an alignment of {0}")]
    Alignment(u64),
    #[error("its sections are larger than the file")]
    SectionsTooLarge,
    #[error("a relocation lies outside its tables")]
    StrayRelocation,
    #[error("a symbol lies outside its section")]
    StraySymbol,
}

#[derive(Debug, Error)]
pub enum ArchiveError {
    #[error("damaged archive: {0}")]
    Damaged(#[from] object::Error),
    #[error("a thin archive holds no code: name its object files")]
    Thin,
    #[error(transparent)]
    Names(#[from] ElfError),
    #[error("{0}: {1}")]
    Member(String, ElfError),
}

impl From<object::Error> for ElfError {
    fn from(error: object::Error) -> ElfError {
        ElfError::Damaged(ElfDamage::Unreadable(error))
    }
}

fn machine_name(machine: elf::Machine) -> String {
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
        _ => return format!("machine number {}", machine.0),
    };
    name.to_owned()
}

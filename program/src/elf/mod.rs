//! Reads SPARC executables and shared objects.

mod error;
mod plt;
mod relocatable;
mod relocation;
mod segments;
mod symbols;
mod tls;

use object::{
    BigEndian, Endianness,
    elf::{self, FileHeader32, FileHeader64},
    pod,
    read::elf::{FileHeader, SectionTable},
};
use sparcwalk_executable::Image;
use sparcwalk_isa::{Addr, Arch};
use symbols::NameBudget;

pub use error::{ElfDamage, ElfError, ElfLimit, ElfPart, SegmentProblem};
pub(crate) use relocatable::{
    Object, ObjectSection, ObjectSymbol, Relocation, SymbolValue, is_archive, is_object,
    read_archive, read_object,
};
pub(crate) use relocation::{Action, Base, Field};
pub use tls::ThreadStorage;

/// Whether the bytes start as an ELF file does, for any machine.
pub fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(&elf::ELFMAG)
}

/// Reads an executable or a shared object, at its link-time addresses.
///
/// Its segments may take up to 4 GiB of memory in all.
pub fn load_elf(bytes: &[u8]) -> Result<Image, ElfError> {
    match identify(bytes)? {
        Arch::V9 => ElfFile::<FileHeader64<BigEndian>>::parse(bytes, Arch::V9)?.image(),
        arch => ElfFile::<FileHeader32<BigEndian>>::parse(bytes, arch)?.image(),
    }
}

/// The architecture of a linked SPARC file, or what the file is instead.
pub(crate) fn identify(bytes: &[u8]) -> Result<Arch, ElfError> {
    match elf_target(bytes)? {
        (arch, elf::ET_EXEC | elf::ET_DYN) => Ok(arch),
        (_, elf::ET_REL) => Err(ElfError::Relocatable),
        (_, elf::ET_CORE) => Err(ElfError::CoreDump),
        (_, other) => Err(ElfError::NotAProgram(other)),
    }
}

/// The architecture and the type of a SPARC file.
pub fn elf_target(bytes: &[u8]) -> Result<(Arch, elf::FileType), ElfError> {
    if !is_elf(bytes) {
        return Err(ElfError::NotElf);
    }
    // The two classes agree on the layout of every field that is read here.
    let (header, _) = pod::from_bytes::<FileHeader32<Endianness>>(bytes)
        .map_err(|_| ElfError::Truncated(ElfPart::Header))?;
    let endian = header.endian()?;
    let arch = match header.e_machine(endian) {
        elf::EM_SPARC => Arch::V8,
        elf::EM_SPARC32PLUS => Arch::V8Plus,
        elf::EM_SPARCV9 => Arch::V9,
        other => return Err(ElfError::OtherMachine(other)),
    };
    if endian != Endianness::Big || header.is_class_64() != arch.is_64_bit() {
        return Err(ElfError::Damaged(ElfDamage::WrongClass(arch)));
    }
    Ok((arch, header.e_type(endian)))
}

/// A file of either class whose header tables are all there.
struct ElfFile<'a, Header: FileHeader> {
    bytes: &'a [u8],
    arch: Arch,
    header: &'a Header,
    program_headers: &'a [Header::ProgramHeader],
    sections: SectionTable<'a, Header>,
}

impl<'a, Header: FileHeader<Endian = BigEndian>> ElfFile<'a, Header> {
    fn parse(bytes: &'a [u8], arch: Arch) -> Result<Self, ElfError> {
        let require = |part, offset: u64, count: u16, size: usize| {
            let end = offset.saturating_add(u64::from(count) * size as u64);
            if end > bytes.len() as u64 { Err(ElfError::Truncated(part)) } else { Ok(()) }
        };
        require(ElfPart::Header, 0, 1, size_of::<Header>())?;
        let header = Header::parse(bytes)?;
        require(
            ElfPart::ProgramHeaders,
            header.e_phoff(BigEndian).into(),
            header.e_phnum(BigEndian),
            size_of::<Header::ProgramHeader>(),
        )?;
        require(
            ElfPart::SectionHeaders,
            header.e_shoff(BigEndian).into(),
            header.e_shnum(BigEndian),
            size_of::<Header::SectionHeader>(),
        )?;
        let program_headers = header.program_headers(BigEndian, bytes)?;
        let sections = header.sections(BigEndian, bytes)?;
        // Each search for a section reads all their names.
        let mut names = NameBudget::of_file(bytes);
        for section in sections.iter() {
            names.spend(sections.section_name(BigEndian, section)?)?;
        }
        Ok(ElfFile { bytes, arch, header, program_headers, sections })
    }

    fn image(&self) -> Result<Image, ElfError> {
        Ok(Image {
            arch: self.arch,
            entry: Addr(self.header.e_entry(BigEndian).into()),
            segments: self.segments()?,
            symbols: self.symbols()?,
            elf: Some(self.facts()?),
        })
    }
}

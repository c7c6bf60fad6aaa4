//! Reads object files, and archives of them.

use object::{
    BigEndian, archive,
    elf::{self, FileHeader32, FileHeader64},
    read::{
        archive::ArchiveFile,
        elf::{FileHeader, Rela, SectionHeader, Sym},
    },
};
use sparcwalk_isa::Arch;

use super::{
    ElfDamage, ElfError, ElfFile, elf_target,
    error::ArchiveError,
    identify, is_elf,
    relocation::Action,
    symbols::{NameBudget, check_count},
};
use crate::limits::ALIGNMENT;

/// An object file. Its sections and symbols keep their indexes.
pub struct Object {
    pub arch: Arch,
    /// `None` for one that is not loaded.
    pub sections: Vec<Option<ObjectSection>>,
    pub symbols: Vec<ObjectSymbol>,
}

pub struct ObjectSection {
    pub name: String,
    pub is_code: bool,
    pub is_writable: bool,
    pub alignment: u64,
    pub size: u64,
    /// `None` if it holds only zeros.
    pub bytes: Option<Vec<u8>>,
    pub relocations: Vec<Relocation>,
}

pub struct Relocation {
    pub offset: u64,
    pub symbol: usize,
    pub addend: i64,
    pub action: Action,
}

pub struct ObjectSymbol {
    /// Empty for one that only relocations use.
    pub name: String,
    pub value: SymbolValue,
    pub size: u64,
    pub is_local: bool,
    pub is_weak: bool,
    pub is_function: bool,
}

/// Where a symbol is defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolValue {
    Undefined,
    Absolute(u64),
    Common { alignment: u64 },
    Section { index: usize, offset: u64 },
}

pub fn is_object(bytes: &[u8]) -> bool {
    identify(bytes) == Err(ElfError::Relocatable)
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&archive::MAGIC) || bytes.starts_with(&archive::THIN_MAGIC)
}

pub fn read_object(bytes: &[u8]) -> Result<Object, ElfError> {
    match elf_target(bytes)?.0 {
        Arch::V9 => ElfFile::<FileHeader64<BigEndian>>::parse(bytes, Arch::V9)?.object(),
        arch => ElfFile::<FileHeader32<BigEndian>>::parse(bytes, arch)?.object(),
    }
}

/// The objects of an archive, each with its name.
pub fn read_archive(bytes: &[u8]) -> Result<Vec<(String, Object)>, ArchiveError> {
    let archive = ArchiveFile::parse(bytes)?;
    if archive.is_thin() {
        return Err(ArchiveError::Thin);
    }
    let (mut objects, mut names) = (Vec::new(), NameBudget::of_file(bytes));
    for member in archive.members() {
        let member = member?;
        let (name, contents) = (names.copy(member.name())?, member.data(bytes)?);
        if is_elf(contents) {
            let object =
                read_object(contents).map_err(|error| ArchiveError::Member(name.clone(), error))?;
            objects.push((name, object));
        }
    }
    Ok(objects)
}

fn checked_alignment(alignment: u64) -> Result<u64, ElfError> {
    Some(alignment.max(1))
        .filter(|it| it.is_power_of_two() && *it <= ALIGNMENT as u64)
        .ok_or(ElfError::Damaged(ElfDamage::Alignment(alignment)))
}

impl<Header: FileHeader<Endian = BigEndian>> ElfFile<'_, Header> {
    fn object(&self) -> Result<Object, ElfError> {
        let sizes = self.sections.iter().filter_map(|section| section.file_range(BigEndian));
        if sizes.fold(0, |sum: u64, (_, size)| sum.saturating_add(size)) > self.bytes.len() as u64 {
            return Err(ElfError::Damaged(ElfDamage::SectionsTooLarge));
        }
        let sections = self.sections.iter().map(|section| self.object_section(section));
        let mut sections = sections.collect::<Result<Vec<_>, _>>()?;
        let symbols = self.object_symbols()?;
        for table in self.sections.iter() {
            let Some((all, _)) = table.rela(BigEndian, self.bytes)? else {
                continue;
            };
            let Some(Some(section)) = sections.get_mut(table.info_link(BigEndian).0) else {
                continue;
            };
            for entry in all {
                let relocation = Relocation {
                    offset: entry.r_offset(BigEndian).into(),
                    symbol: entry.r_sym(BigEndian, false) as usize,
                    addend: entry.r_addend(BigEndian).into(),
                    action: Action::of(entry.r_type(BigEndian, false)),
                };
                let room = section.bytes.as_ref().map_or(0, Vec::len) as u64;
                if let Action::Fill(_, field) = relocation.action
                    && (relocation.symbol >= symbols.len()
                        || relocation.offset.saturating_add(field.size() as u64) > room)
                {
                    return Err(ElfError::Damaged(ElfDamage::StrayRelocation));
                }
                section.relocations.push(relocation);
            }
        }
        Ok(Object { arch: self.arch, sections, symbols })
    }

    fn object_section(
        &self,
        section: &Header::SectionHeader,
    ) -> Result<Option<ObjectSection>, ElfError> {
        let name = self.sections.section_name(BigEndian, section)?;
        let (flags, kind) = (section.sh_flags(BigEndian), section.sh_type(BigEndian));
        if !flags.contains(elf::SHF_ALLOC) || kind == elf::SHT_NOTE || name == b".eh_frame" {
            return Ok(None);
        }
        let bytes = section.data(BigEndian, self.bytes)?;
        Ok(Some(ObjectSection {
            name: String::from_utf8_lossy(name).into_owned(),
            is_code: flags.contains(elf::SHF_EXECINSTR),
            is_writable: flags.contains(elf::SHF_WRITE),
            alignment: checked_alignment(section.sh_addralign(BigEndian).into())?,
            size: section.sh_size(BigEndian).into(),
            bytes: (kind != elf::SHT_NOBITS).then(|| bytes.to_vec()),
            relocations: Vec::new(),
        }))
    }

    fn object_symbols(&self) -> Result<Vec<ObjectSymbol>, ElfError> {
        let table = self.sections.symbols(BigEndian, self.bytes, elf::SHT_SYMTAB)?;
        let mut names = NameBudget::of_file(self.bytes);
        check_count(table.len())?;
        let mut symbols = Vec::new();
        for (index, symbol) in table.enumerate() {
            let value = symbol.st_value(BigEndian).into();
            let section = table.symbol_section(BigEndian, symbol, index)?;
            let (defined, is_in_group) = match section {
                Some(index) => {
                    let section = self.sections.section(index)?;
                    if value > section.sh_size(BigEndian).into() {
                        return Err(ElfError::Damaged(ElfDamage::StraySymbol));
                    }
                    let is_in_group = section.sh_flags(BigEndian).contains(elf::SHF_GROUP);
                    (SymbolValue::Section { index: index.0, offset: value }, is_in_group)
                }
                None if symbol.is_common(BigEndian) => {
                    (SymbolValue::Common { alignment: checked_alignment(value)? }, false)
                }
                None if symbol.is_absolute(BigEndian) || index.0 == 0 => {
                    (SymbolValue::Absolute(value), false)
                }
                None => (SymbolValue::Undefined, false),
            };
            let name = match symbol.st_type() {
                elf::STT_SECTION | elf::STT_FILE | elf::STT_SPARC_REGISTER => &[],
                _ => table.symbol_name(BigEndian, symbol)?,
            };
            symbols.push(ObjectSymbol {
                name: names.copy(name)?,
                value: defined,
                size: symbol.st_size(BigEndian).into(),
                is_local: symbol.is_local(),
                // Each file may have a copy of a group, and any one of them serves.
                is_weak: symbol.is_weak() || is_in_group,
                is_function: symbol.st_type() == elf::STT_FUNC,
            });
        }
        Ok(symbols)
    }
}

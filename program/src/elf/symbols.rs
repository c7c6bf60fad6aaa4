//! The named places of a file.

use object::{
    BigEndian, SymbolIndex, elf,
    read::elf::{FileHeader, SectionHeader, Sym, SymbolTable},
};
use sparcwalk_isa::Addr;
use sparcwalk_walker::{Symbol, SymbolKind};

use super::{ElfError, ElfFile, ElfLimit};
use crate::limits::{ELF_NAME_BYTES, ELF_NAME_RATIO, ELF_SYMBOLS};

/// Copies names out of a file, up to a total in proportion to its size.
pub(super) struct NameBudget(usize);

impl NameBudget {
    pub(super) fn of_file(bytes: &[u8]) -> NameBudget {
        NameBudget(bytes.len().saturating_mul(ELF_NAME_RATIO).min(ELF_NAME_BYTES))
    }

    pub(super) fn spend(&mut self, name: &[u8]) -> Result<(), ElfError> {
        self.0 = self.0.checked_sub(name.len()).ok_or(ElfError::TooLarge(ElfLimit::Names))?;
        Ok(())
    }

    pub(super) fn copy(&mut self, name: &[u8]) -> Result<String, ElfError> {
        self.spend(name).map(|()| String::from_utf8_lossy(name).into_owned())
    }
}

pub(super) fn check_count(symbols: usize) -> Result<(), ElfError> {
    if symbols > ELF_SYMBOLS {
        return Err(ElfError::TooLarge(ElfLimit::Symbols));
    }
    Ok(())
}

impl<'a, Header: FileHeader<Endian = BigEndian>> ElfFile<'a, Header> {
    pub(super) fn symbols(&self) -> Result<Vec<Symbol>, ElfError> {
        let table_of = |kind| self.sections.symbols(BigEndian, self.bytes, kind);
        let (full, dynamic) = (table_of(elf::SHT_SYMTAB)?, table_of(elf::SHT_DYNSYM)?);
        let table = if full.is_empty() { &dynamic } else { &full };
        check_count(table.len())?;
        let mut names = NameBudget::of_file(self.bytes);
        let mut symbols = Vec::with_capacity(table.len());
        for (index, symbol) in table.enumerate() {
            let name = table.symbol_name(BigEndian, symbol)?;
            let name = names.copy(name)?;
            let Some(kind) = self.kind_of(table, index, symbol) else { continue };
            if name.is_empty() || kind != SymbolKind::Function && is_marker(&name, kind) {
                continue;
            }
            symbols.push(Symbol {
                name,
                address: Addr(symbol.st_value(BigEndian).into()),
                size: symbol.st_size(BigEndian).into(),
                kind,
                global: !symbol.is_local(),
            });
        }
        symbols.extend(self.plt_symbols(table, &dynamic, &mut names)?);
        Ok(symbols)
    }

    /// What a symbol names, if that is a place in the program's memory.
    fn kind_of(
        &self,
        table: &SymbolTable<'a, Header>,
        index: SymbolIndex,
        symbol: &Header::Sym,
    ) -> Option<SymbolKind> {
        let section = table.symbol_section(BigEndian, symbol, index).ok()??;
        let section = self.sections.section(section).ok()?;
        let flags = section.sh_flags(BigEndian);
        if !flags.contains(elf::SHF_ALLOC) {
            return None;
        }
        match symbol.st_type() {
            elf::STT_FUNC | elf::STT_GNU_IFUNC => Some(SymbolKind::Function),
            elf::STT_NOTYPE if flags.contains(elf::SHF_EXECINSTR) => {
                // The linker files `etext` and its kin under a section that they lie beyond.
                let address: u64 = symbol.st_value(BigEndian).into();
                let within = address.checked_sub(section.sh_addr(BigEndian).into())?;
                (within < section.sh_size(BigEndian).into()).then_some(SymbolKind::Label)
            }
            elf::STT_NOTYPE | elf::STT_OBJECT | elf::STT_COMMON => Some(SymbolKind::Data),
            _ => None,
        }
    }
}

/// Whether the linker made the symbol to mark an edge. It would hide whatever starts there.
fn is_marker(name: &str, kind: SymbolKind) -> bool {
    const EDGES: [&str; 15] = [
        "_PROCEDURE_LINKAGE_TABLE_",
        "__bss_start",
        "__ehdr_start",
        "__etext",
        "__executable_start",
        "__fini_array_end",
        "__fini_array_start",
        "__init_array_end",
        "__init_array_start",
        "__preinit_array_end",
        "__preinit_array_start",
        "__rela_iplt_end",
        "__rela_iplt_start",
        "_edata",
        "_end",
    ];
    name.starts_with("__start_")
        || name.starts_with("__stop_")
        || kind == SymbolKind::Data && EDGES.contains(&name)
}

//! Names for the entries of the procedure linkage tables, which no symbol table lists.

use std::collections::BTreeMap;

use object::{
    BigEndian, elf,
    read::elf::{FileHeader, Rela, SectionHeader, Sym, SymbolTable},
};
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_walker::{Symbol, SymbolKind};

use super::{
    ElfError, ElfFile,
    symbols::{NameBudget, check_count},
};

/// `.iplt` serves the indirect functions of a static program, and is laid out as `.plt` is.
const SECTIONS: [&[u8]; 2] = [b".plt", b".iplt"];

/// The 64-bit entries from this one on are too far away to branch to the table's head.
const FIRST_FAR_ENTRY: u64 = 32768;
const FAR_ENTRIES_PER_BLOCK: u64 = 160;
const FAR_CODE_SIZE: u64 = 24;

/// One entry, by offsets from the start of its table.
struct Entry {
    code: u64,
    size: u64,
    /// What its relocation patches.
    patched: u64,
}

/// The entries of a table, with the four at its head that the dynamic loader fills in.
fn entries(arch: Arch, table_size: u64) -> impl Iterator<Item = Entry> {
    let stride = if arch.is_64_bit() { 32 } else { 12 };
    let count = table_size.div_ceil(stride);
    (0..count).map(move |index| {
        if !arch.is_64_bit() || index < FIRST_FAR_ENTRY {
            // A 32-bit table ends with a lone `nop`, the delay slot of its last entry.
            let code = index * stride;
            return Entry { code, size: stride.min(table_size - code), patched: code };
        }
        // A block holds the code of all its entries, then a pointer for each.
        let within = (index - FIRST_FAR_ENTRY) % FAR_ENTRIES_PER_BLOCK;
        let first = index - within;
        let pointers = first * stride + (count - first).min(FAR_ENTRIES_PER_BLOCK) * FAR_CODE_SIZE;
        Entry {
            code: first * stride + within * FAR_CODE_SIZE,
            size: FAR_CODE_SIZE,
            patched: pointers + within * 8,
        }
    })
}

impl<'a, Header: FileHeader<Endian = BigEndian>> ElfFile<'a, Header> {
    /// A function for each entry: `NAME@plt`, or `.plt` where it serves no known name.
    pub(super) fn plt_symbols(
        &self,
        defined: &SymbolTable<'a, Header>,
        dynamic: &SymbolTable<'a, Header>,
        names: &mut NameBudget,
    ) -> Result<Vec<Symbol>, ElfError> {
        let targets = self.plt_targets(defined, dynamic)?;
        let mut symbols = Vec::new();
        for name in SECTIONS {
            let Some((_, section)) = self.sections.section_by_name(BigEndian, name) else {
                continue;
            };
            let start = Addr(section.sh_addr(BigEndian).into());
            let code = section.data(BigEndian, self.bytes)?;
            check_count(entries(self.arch, code.len() as u64).size_hint().0)?;
            for entry in entries(self.arch, code.len() as u64) {
                let target = targets.get(&start.plus(entry.patched));
                let name = target.map(|(table, symbol)| table.symbol_name(BigEndian, symbol));
                let name = match name.transpose()? {
                    Some(name @ [_, ..]) => names.copy(name)? + "@plt",
                    _ => ".plt".to_owned(),
                };
                symbols.push(Symbol {
                    name,
                    address: start.plus(entry.code),
                    size: entry.size,
                    kind: SymbolKind::Function,
                    global: false,
                });
            }
        }
        Ok(symbols)
    }

    /// The symbol that each patched place leads to.
    fn plt_targets<'t>(
        &self,
        defined: &'t SymbolTable<'a, Header>,
        dynamic: &'t SymbolTable<'a, Header>,
    ) -> Result<BTreeMap<Addr, Target<'t, 'a, Header>>, ElfError> {
        let mut indirect: Vec<_> =
            defined.iter().filter(|symbol| symbol.st_type() == elf::STT_GNU_IFUNC).collect();
        // Of several aliases the last wins: the one that a programmer is likeliest to write.
        indirect.sort_by_cached_key(|symbol| {
            let name = defined.symbol_name(BigEndian, symbol).unwrap_or_default();
            std::cmp::Reverse((name.starts_with(b"_"), symbol.is_local(), name.len()))
        });
        let by_resolver: BTreeMap<u64, _> = indirect
            .into_iter()
            .map(|symbol| (symbol.st_value(BigEndian).into(), symbol))
            .collect();

        let mut targets = BTreeMap::new();
        for name in [".rela.dyn", ".rela.plt", ".rela.iplt"] {
            let Some((_, section)) = self.sections.section_by_name(BigEndian, name.as_bytes())
            else {
                continue;
            };
            let relocations = section.rela(BigEndian, self.bytes)?;
            for relocation in relocations.map_or(&[][..], |(relocations, _)| relocations) {
                let target = match relocation.r_type(BigEndian, false) {
                    elf::R_SPARC_JMP_SLOT => relocation
                        .symbol(BigEndian, false)
                        .and_then(|index| Some((dynamic, dynamic.symbol(index).ok()?))),
                    elf::R_SPARC_JMP_IREL | elf::R_SPARC_IRELATIVE => {
                        let addend: i64 = relocation.r_addend(BigEndian).into();
                        let resolver = self.arch.truncate(addend as u64);
                        by_resolver.get(&resolver).map(|symbol| (defined, *symbol))
                    }
                    _ => None,
                };
                let patched = Addr(relocation.r_offset(BigEndian).into());
                targets.extend(target.map(|target| (patched, target)));
            }
        }
        Ok(targets)
    }
}

/// A symbol with the table that holds its name.
type Target<'t, 'a, Header> = (&'t SymbolTable<'a, Header>, &'a <Header as FileHeader>::Sym);

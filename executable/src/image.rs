use std::{collections::BTreeMap, ops::Range};

use sparcwalk_isa::{Addr, Arch};
use sparcwalk_walker::{CodeSection, Symbol, SymbolTable};

/// A program as a loader needs it, at its link-time addresses.
#[derive(Clone, Debug)]
pub struct Image {
    /// The processor and ABI.
    pub arch: Arch,
    /// Where execution begins.
    pub entry: Addr,
    /// What to map, by rising address.
    pub segments: Vec<Segment>,
    /// Its named places, in no order.
    pub symbols: Vec<Symbol>,
    /// What only an ELF file has.
    pub elf: Option<ElfFacts>,
}

impl Image {
    /// The same program loaded `bias` bytes higher. No relocation is applied to its bytes.
    ///
    /// Addresses wrap at the width of a pointer, so a bias may also move it down.
    pub fn moved_by(mut self, bias: u64) -> Image {
        let segments = self.segments.iter_mut().map(|segment| &mut segment.address);
        let symbols = self.symbols.iter_mut().map(|symbol| &mut symbol.address);
        let facts = self.elf.iter_mut().flat_map(|facts| {
            let ranges = facts.code.iter_mut().chain(&mut facts.constants);
            ranges
                .flat_map(|range| [&mut range.start, &mut range.end])
                .chain([&mut facts.header_address])
        });
        for address in segments.chain(symbols).chain(facts).chain([&mut self.entry]) {
            *address = Addr(self.arch.truncate(address.plus(bias).0));
        }
        self
    }

    /// Its instructions: the executable sections, or failing those the executable segments.
    pub fn code(&self) -> Vec<CodeSection<'_>> {
        let sections = self.elf.as_ref().map_or(&[][..], |facts| &facts.code);
        let mut code = Vec::new();
        for Segment { address, bytes, .. } in self.segments.iter().filter(|s| s.permissions.execute)
        {
            if sections.is_empty() {
                code.push(CodeSection { address: *address, bytes });
            }
            code.extend(sections.iter().filter_map(|section| {
                let offset = |at: Addr| usize::try_from(at.since(*address)).ok();
                let bytes = bytes.get(offset(section.start)?..offset(section.end)?)?;
                Some(CodeSection { address: section.start, bytes })
            }));
        }
        code
    }

    /// Its symbols and functions, as a walker needs them.
    pub fn symbol_table(&self) -> SymbolTable {
        SymbolTable::new(self.symbols.clone(), &[self.entry], &self.code())
    }
}

/// A stretch of memory to map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    /// Where it starts; not always on a page boundary.
    pub address: Addr,
    /// Its first bytes. The rest is zero.
    pub bytes: Vec<u8>,
    /// Its size in memory.
    pub size: u64,
    /// What the guest may do with it.
    pub permissions: Permissions,
}

/// The accesses that memory allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Permissions {
    /// Loads.
    pub read: bool,
    /// Stores.
    pub write: bool,
    /// Instruction fetches.
    pub execute: bool,
}

/// What the kernel reads from an ELF file besides its segments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ElfFacts {
    /// Where the program headers are mapped.
    pub header_address: Addr,
    /// The size of one program header.
    pub header_size: u16,
    /// How many program headers there are.
    pub header_count: u16,
    /// Whether it may be loaded at any address.
    pub position_independent: bool,
    /// The dynamic loader that it names.
    pub interpreter: Option<String>,
    /// Whether it needs to run code on its stack.
    pub executable_stack: bool,
    /// Each segment's address, with the physical one at which a board's loader puts its bytes.
    pub load_addresses: BTreeMap<Addr, Addr>,
    /// Its executable sections. The segments that hold them hold constants too.
    pub code: Vec<Range<Addr>>,
    /// Its sections that cannot be written. A kernel's one segment holds its data too.
    pub constants: Vec<Range<Addr>>,
}

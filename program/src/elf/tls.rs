//! Where a thread keeps the thread-local variables of one ELF file.
//!
//! An executable's lie just below the thread pointer, `%g7`. A library's lie where the dynamic
//! loader has put them, which it writes into the library's global offset table.

use object::{
    BigEndian, Object, ObjectSymbol, ObjectSymbolTable, RelocationFlags, RelocationTarget,
    elf::{self, FileHeader32, FileHeader64},
    read::elf::{FileHeader, ProgramHeader},
};
use sparcwalk_isa::{Abi, Addr};

use super::{ElfFile, identify};

/// How to find the block of thread-local variables of one file.
#[derive(Clone, Copy, Debug)]
pub struct ThreadStorage {
    abi: Abi,
    location: BlockLocation,
}

#[derive(Clone, Copy, Debug)]
enum BlockLocation {
    /// This far below the thread pointer.
    Below(u64),
    /// The word at `slot` is how far the variable at `offset` lies from the thread pointer.
    Distance { slot: u64, offset: u64 },
    /// The word at this address is its index in glibc's dynamic thread vector.
    Module(u64),
}

impl ThreadStorage {
    /// `None` if the file has no such variables, or never uses them.
    pub fn parse(bytes: &[u8]) -> Option<ThreadStorage> {
        let arch = identify(bytes).ok()?;
        let abi = Abi::of(arch);
        let (size, is_executable) = match abi {
            Abi::Bits64 => ElfFile::<FileHeader64<BigEndian>>::parse(bytes, arch).ok()?.block()?,
            Abi::Bits32 => ElfFile::<FileHeader32<BigEndian>>::parse(bytes, arch).ok()?.block()?,
        };
        let location =
            if is_executable { BlockLocation::Below(size) } else { location_in_library(bytes)? };
        Some(ThreadStorage { abi, location })
    }

    /// The block's address, for a file loaded `bias` bytes higher. `None` until the thread has one.
    pub fn block(
        &self,
        bias: u64,
        thread_pointer: u64,
        read_word: impl Fn(Addr) -> Option<u64>,
    ) -> Option<Addr> {
        let (abi, word) = (self.abi, self.abi.word());
        let read = |address: u64| read_word(abi.address(address));
        let pointer = Some(abi.address(thread_pointer).0).filter(|it| *it != 0)?;
        let filled = |slot: u64| read(slot.wrapping_add(bias)).filter(|it| *it != 0);
        Some(abi.address(match self.location {
            BlockLocation::Below(size) => pointer.wrapping_sub(size),
            BlockLocation::Distance { slot, offset } => {
                pointer.wrapping_add(filled(slot)?).wrapping_sub(offset)
            }
            BlockLocation::Module(slot) => {
                // An entry has two words, and the one before the first holds their number.
                let (vector, index) = (read(pointer.wrapping_add(word))?, filled(slot)?);
                read(vector.wrapping_sub(2 * word)).filter(|length| index <= *length)?;
                let block = read(vector.wrapping_add(index.wrapping_mul(2 * word)))?;
                (block != 0 && Addr(block) != abi.address(u64::MAX)).then_some(block)?
            }
        }))
    }
}

impl<Header: FileHeader<Endian = BigEndian>> ElfFile<'_, Header> {
    /// The aligned size of its block, and whether it is a program rather than a library.
    fn block(&self) -> Option<(u64, bool)> {
        let segment = |kind| self.program_headers.iter().find(|it| it.p_type(BigEndian) == kind);
        let block = segment(elf::PT_TLS)?;
        let (size, alignment): (u64, u64) =
            (block.p_memsz(BigEndian).into(), block.p_align(BigEndian).into());
        // Only a program has an entry for the debugger.
        let dynamic =
            segment(elf::PT_DYNAMIC).and_then(|it| it.dynamic(BigEndian, self.bytes).ok()?);
        let is_program = dynamic.is_none_or(|entries| {
            entries.iter().any(|it| object::read::elf::Dyn::d_tag(it, BigEndian) == elf::DT_DEBUG)
        });
        Some((size.checked_next_multiple_of(alignment.max(1))?, is_program))
    }
}

fn location_in_library(bytes: &[u8]) -> Option<BlockLocation> {
    let file = object::File::parse(bytes).ok()?;
    let locations = file.dynamic_relocations()?.filter_map(|(slot, relocation)| {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { return None };
        let own_offset = || match relocation.target() {
            RelocationTarget::Symbol(index) => {
                let symbol = file.dynamic_symbol_table()?.symbol_by_index(index).ok()?;
                (!symbol.is_undefined()).then(|| symbol.address())
            }
            _ => Some(0),
        };
        match r_type {
            elf::R_SPARC_TLS_TPOFF32 | elf::R_SPARC_TLS_TPOFF64 => {
                let offset = own_offset()?.wrapping_add_signed(relocation.addend());
                Some(BlockLocation::Distance { slot, offset })
            }
            elf::R_SPARC_TLS_DTPMOD32 | elf::R_SPARC_TLS_DTPMOD64 => {
                own_offset().map(|_| BlockLocation::Module(slot))
            }
            _ => None,
        }
    });
    locations.min_by_key(|it| matches!(it, BlockLocation::Module(_)))
}

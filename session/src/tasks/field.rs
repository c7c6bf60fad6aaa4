//! Members of a kernel's structures, placed by DWARF and read from memory.

use sparcwalk_isa::Addr;
use sparcwalk_program::{DataType, Program};
use sparcwalk_walker::Target;

/// The most bytes of a name that are read.
const NAME_LIMIT: u64 = 64;

/// Where a member is in its structure.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub offset: u64,
    pub size: u64,
}

impl Field {
    pub fn of(record: &DataType<'_>, path: &str) -> Option<Field> {
        let (offset, member) = record.member(path)?;
        Some(Field { offset, size: member.size()? })
    }

    /// Its value as an unsigned number, in the structure at `record`.
    pub fn number(self, target: &dyn Target, record: Addr) -> Option<u64> {
        let mut bytes = [0; 8];
        let tail = &mut bytes[8_u64.checked_sub(self.size)? as usize..];
        target.read(record.plus(self.offset), tail).then(|| u64::from_be_bytes(bytes))
    }

    pub fn pointer(self, target: &dyn Target, record: Addr) -> Option<Addr> {
        self.number(target, record).map(Addr)
    }

    /// The text in an array of characters.
    pub fn text(self, target: &dyn Target, record: Addr) -> Option<String> {
        text_at(target, record.plus(self.offset), self.size)
    }
}

/// The text up to a NUL, of at most `size` bytes; `None` if there is none.
pub(super) fn text_at(target: &dyn Target, address: Addr, size: u64) -> Option<String> {
    let bytes = (0..size.min(NAME_LIMIT)).map_while(|index| {
        let mut byte = [0];
        (target.read(address.plus(index), &mut byte) && byte != [0]).then_some(byte[0])
    });
    let text = String::from_utf8_lossy(&bytes.collect::<Vec<u8>>()).trim_end().to_owned();
    (!text.is_empty()).then_some(text)
}

/// The address and type of a variable.
pub(super) fn global<'a>(program: &'a Program, name: &str) -> Option<(Addr, DataType<'a>)> {
    // The symbol is sought first, as most programs lack it and DWARF is slow to search.
    let symbol = program.image.symbols.iter().find(|symbol| symbol.name == name)?;
    Some((symbol.address, program.debug_info()?.type_of_global(name)?))
}

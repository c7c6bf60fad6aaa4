//! Where an image goes: the code zone, the objects, eden, free old space, a bridge, the pages.

use std::ops::Range;

use sparcwalk_isa::{Abi, Addr};

use super::{HeapImage, ImageError, ImageHeader, require};
use crate::{Location, managed::Edit};

/// The most bytes in a free chunk.
const LARGEST_CHUNK: u64 = 1 << 32;
/// No machine is asked for more memory than this.
const LARGEST_MEMORY: u64 = 1 << 40;

/// A user's settings, each of which beats the image's header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImageSizes {
    /// The number of stack pages.
    pub stack_pages: Option<u16>,
    /// The code zone, in KiB.
    pub code_kib: Option<u16>,
    /// Eden, in bytes.
    pub eden: Option<u32>,
    /// The objects, eden and free space together, in bytes.
    pub heap: Option<u64>,
}

/// What to do to a VM that has not started, so that it resumes an image.
#[derive(Clone, Debug)]
pub struct Placement {
    /// The zeroed memory that it needs, the code zone included.
    pub memory: Range<Addr>,
    /// Where `objects` go.
    pub heap_start: Addr,
    /// The objects, relocated.
    pub objects: Vec<u8>,
    /// The free chunks, and the VM's variables.
    pub edits: Vec<Edit>,
    /// The header, with the sizes that were chosen.
    pub header: ImageHeader,
}

impl HeapImage<'_> {
    /// Lays out a VM's memory from `base` up, with every pointer moved to suit.
    pub fn place(&self, base: Addr, sizes: ImageSizes) -> Result<Placement, ImageError> {
        let (memory, abi, mut header) = (self.heap.memory, self.heap.abi, self.header);
        let (format, word) = (memory.image_format()?, abi.word());
        let choose = |user: Option<u64>, stored: u64, default: u64| {
            user.unwrap_or(if stored == 0 { default } else { stored })
        };
        let defaults = format.defaults;
        let pages = sizes.stack_pages.map(u64::from);
        header.stack_pages = choose(pages, header.stack_pages, defaults.stack_pages.into());
        header.code_kib =
            choose(sizes.code_kib.map(u64::from), header.code_kib, defaults.code_kib.into());
        header.eden =
            choose(sizes.eden.map(u64::from), header.eden, defaults.eden.into()) / word * word;

        let (data, bridge) = (header.data_size, 2 * word);
        let least = data + header.eden;
        let extra = choose(None, header.extra_memory, defaults.extra_memory.into());
        let heap = sizes.heap.unwrap_or(least + extra + bridge);
        require(heap >= least, ImageError::HeapTooSmall { heap, data, eden: header.eden })?;
        let (code, reserve) =
            (header.code_kib << 10, header.stack_pages * u64::from(format.page_words) * word);
        let total = (heap / word * word).saturating_add(code + reserve);
        let end = base.0.checked_add(total).filter(|end| abi.address(*end).0 == *end);
        require(end.is_some() && total <= LARGEST_MEMORY, ImageError::NoRoom { total, base })?;

        let heap_start = base.plus(code);
        let (eden_end, pages) = (heap_start.plus(least), heap_start.plus(heap / word * word));
        let chunks = free_chunks(eden_end.0..pages.0.saturating_sub(bridge), abi);
        let distance = heap_start.0.wrapping_sub(header.old_base);
        let mut words = vec![
            (format.code_zone.get(), base.0),
            (format.eden_end.get(), eden_end.0),
            (format.free_list.get(), chunks.first().map_or(0, |chunk| chunk.start)),
            (format.free_bytes.get(), chunks.iter().map(|chunk| chunk.end - chunk.start).sum()),
            (format.pages.get(), pages.0),
            (format.page_count.get(), header.stack_pages),
        ];
        words.extend(format.last_hash.iter().map(|variable| (variable.get(), header.last_hash)));
        for (index, chunk) in chunks.iter().enumerate() {
            let next = chunks.get(index + 1).map_or(0, |next| next.start);
            let (start, size) = (Addr(chunk.start), chunk.end - chunk.start);
            words.extend([(start, next), (start.plus(word), size)]);
        }
        let operands = [
            (&memory.heap.start, heap_start.0),
            (&memory.heap.end, heap_start.0 + data),
            (&memory.special_objects, header.special_objects.wrapping_add(distance)),
        ];
        let edits = operands
            .into_iter()
            .filter_map(|(operand, value)| Some((operand.location()?, value)))
            .chain(words.into_iter().map(|(address, value)| (Location::Memory(address), value)))
            .map(|(location, value)| Edit::Write { location, size: word, value })
            .collect();
        let objects = self.heap.moved_by(distance);
        Ok(Placement { memory: base..base.plus(total), heap_start, objects, edits, header })
    }
}

/// A chunk holds a link and its size, so less than two words make none.
fn free_chunks(space: Range<u64>, abi: Abi) -> Vec<Range<u64>> {
    let (smallest, mut start, mut chunks) = (2 * abi.word(), space.start, Vec::new());
    while let Some(left) = space.end.checked_sub(start).filter(|left| *left >= smallest) {
        let size = if left <= LARGEST_CHUNK { left } else { LARGEST_CHUNK.min(left - smallest) };
        chunks.push(start..start + size);
        start += size;
    }
    chunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_space_is_split_into_chunks_of_up_to_four_gib_and_none_is_lost() {
        const GIB: u64 = 1 << 30;
        let sizes = |bytes: u64| -> Vec<u64> {
            free_chunks(64..64 + bytes, Abi::Bits64).iter().map(|it| it.end - it.start).collect()
        };
        assert_eq!(sizes(8), [] as [u64; 0]);
        assert_eq!(sizes(4 * GIB), [4 * GIB]);
        assert_eq!(sizes(9 * GIB), [4 * GIB, 4 * GIB, GIB]);
        assert_eq!(sizes(4 * GIB + 8), [4 * GIB - 8, 16]);
    }
}

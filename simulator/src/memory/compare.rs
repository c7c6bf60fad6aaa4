//! What it takes to keep a copy of memory elsewhere. Permissions play no part.

use std::ops::Range;

use sparcwalk_isa::Addr;

use super::{Memory, PAGE_SIZE};

impl Memory {
    /// The lowest address at which the contents differ.
    pub fn first_unlike(&self, other: &Memory) -> Option<Addr> {
        self.pages_unlike(other).into_iter().find_map(|page| {
            let (ours, theirs) = (self.peek(&page), other.peek(&page));
            let mut pairs = (ours != theirs).then(|| page.zip(ours.into_iter().zip(theirs)))?;
            pairs.find(|(_, (a, b))| a != b).map(|(address, _)| Addr(address))
        })
    }

    /// The addresses that are mapped.
    pub fn mapped_ranges(&self) -> impl Iterator<Item = Range<u64>> {
        self.regions.iter().map(|(range, _)| range.clone())
    }

    /// The pages whose contents may differ from those of `other`, by rising address.
    pub fn pages_unlike(&self, other: &Memory) -> Vec<Range<u64>> {
        let mut starts: Vec<u64> = (self.slots.keys())
            .filter(|start| match (self.touched_page(**start), other.touched_page(**start)) {
                (Some(own), Some(other)) => !own.shares_bytes_with(other),
                _ => true,
            })
            .chain(other.slots.keys().filter(|start| !self.slots.contains_key(start)))
            .copied()
            .collect();
        starts.sort_unstable();
        starts.into_iter().map(|start| start..start + PAGE_SIZE).collect()
    }

    /// The bytes of a range; zero where nothing is mapped.
    pub fn peek(&self, range: &Range<u64>) -> Vec<u8> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.read_pages(Addr(range.start), &mut bytes);
        bytes
    }
}

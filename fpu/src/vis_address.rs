//! The VIS instructions that compute masks and offsets from addresses.

use sparcwalk_isa::{Arch, Instruction};

/// The partial-store mask for the 8-byte block at `first`, in a row that ends at `last`.
pub(super) fn edge(insn: Instruction, arch: Arch, first: u64, last: u64) -> u64 {
    let (element_shift, little_endian) = (insn.bits(7, 2), insn.bits(6, 1) != 0);
    let final_element = 7 >> element_shift;
    let element = |address: u64| (address & 7) >> element_shift;
    let same_block = arch.truncate(first ^ last) & !7 == 0;
    (element(first)..=if same_block { element(last) } else { final_element })
        .map(|n| 1 << if little_endian { n } else { final_element - n })
        .sum()
}

/// The blocked byte offset of fixed-point coordinates in a volume `64 << size` elements wide.
pub(super) fn array(coordinates: u64, size: u64) -> u64 {
    // Sizes above 5 are undefined; processors treat 6 and 7 as 5.
    let size = (size & 7).min(5) as u32;
    let (x, y, z) = (11, 33, 55);
    let lower = [(x, 2), (y, 2), (z, 1)];
    let middle = [(x + 2, 4), (y + 2, 4), (z + 1, 4)];
    let upper = [(x + 6, size), (y + 6, size), (z + 5, 4)];
    let fields = [lower, middle, upper].into_iter().flatten().rev();
    fields.fold(0, |offset, (low, width)| offset << width | coordinates >> low & ((1 << width) - 1))
}

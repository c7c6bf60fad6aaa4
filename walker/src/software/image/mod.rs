//! A VM's heap in a file: taking it from a stopped VM, writing it, reading it and placing it.

mod error;
mod header;
mod heap;
mod placement;

use heap::Heap;
use sparcwalk_isa::Abi;

use super::Words;
use crate::{
    Target,
    code_map::{ImageFormat, NamedAddress, ObjectMemory},
};

pub use error::{Damage, ImageError};
pub use header::{ImageHeader, PREFIX_BYTES};
pub use placement::{ImageSizes, Placement};

/// The most bytes of objects in an image.
const LARGEST_HEAP: u64 = 1 << 28;

fn require<E>(holds: bool, otherwise: E) -> Result<(), E> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// The order of the bytes in an image's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ByteOrder {
    /// SPARC's own.
    #[default]
    Big,
    /// The reverse.
    Little,
}

impl ByteOrder {
    fn read(self, bytes: &[u8]) -> u64 {
        let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        match self {
            ByteOrder::Big => bytes.iter().fold(0, push),
            ByteOrder::Little => bytes.iter().rev().fold(0, push),
        }
    }

    fn write(self, value: u64, bytes: &mut [u8]) {
        bytes.copy_from_slice(&value.to_be_bytes()[8 - bytes.len()..]);
        if self == ByteOrder::Little {
            bytes.reverse();
        }
    }
}

impl ObjectMemory {
    /// How the heap is saved and resumed.
    pub fn image_format(&self) -> Result<&ImageFormat, ImageError> {
        self.image.as_ref().ok_or(ImageError::Undescribed)
    }
}

/// A header, and objects that are known to be whole and to point only at each other.
pub struct HeapImage<'a> {
    header: ImageHeader,
    heap: Heap<'a>,
}

impl<'a> HeapImage<'a> {
    /// Takes the heap of a VM that has put all its state there. Whatever the VM has no variable
    /// for is kept from `former`, the header that it was resumed with.
    pub fn of(
        target: &dyn Target,
        memory: &'a ObjectMemory,
        former: ImageHeader,
    ) -> Result<HeapImage<'a>, ImageError> {
        let (format, words) = (memory.image_format()?, Words::new(target));
        let variable = |name: &NamedAddress| words.get(name.get(), 0);
        let (start, end) = (words.operand(&memory.heap.start)?, words.operand(&memory.heap.end)?);
        let size = end.since(start) as u64;
        require(size <= LARGEST_HEAP, ImageError::NoHeap { start, end })?;
        let mut bytes = vec![0; size as usize];
        require(target.read(start, &mut bytes), ImageError::HeapUnreadable(start))?;
        let last_hash = format.last_hash.as_ref().map(variable).transpose()?;
        let header = ImageHeader {
            data_size: size,
            old_base: start.0,
            special_objects: words.operand(&memory.special_objects)?.0,
            last_hash: last_hash.map_or(former.last_hash, |hash| hash.0 & u64::from(u32::MAX)),
            stack_pages: variable(&format.page_count)?.0.min(u16::MAX.into()),
            code_kib: (start.since(variable(&format.code_zone)?) as u64 >> 10).min(u16::MAX.into()),
            first_segment_size: size,
            ..former
        };
        let heap = Heap::parse(bytes, ByteOrder::Big, memory, Abi::of(target.arch()), &header);
        Ok(HeapImage { header, heap: heap.map_err(ImageError::Heap)? })
    }

    /// Reads a file of either byte order, with or without a prefix.
    pub fn parse(file: &[u8], memory: &'a ObjectMemory, abi: Abi) -> Result<Self, ImageError> {
        let (header, order, data) = ImageHeader::parse(file, abi)?;
        require(header.data_size <= LARGEST_HEAP, ImageError::TooLarge)?;
        let heap = Heap::parse(data.to_vec(), order, memory, abi, &header);
        let image = HeapImage { header, heap: heap.map_err(ImageError::Damaged)? };
        let (stored, actual) = (header.checksum, image.checksum());
        require(stored == actual, ImageError::Damaged(Damage::Checksum { stored, actual }))?;
        Ok(image)
    }

    /// Of the big-endian form, so that it does not depend on the byte order.
    fn checksum(&self) -> u64 {
        let header = ImageHeader { checksum: 0, ..self.header };
        let mut sum = crc32fast::Hasher::new();
        sum.update(&header.to_bytes(self.heap.abi, ByteOrder::Big));
        sum.update(&self.heap.bytes);
        sum.finalize().into()
    }

    /// The file's bytes, with no prefix.
    pub fn to_bytes(&self, order: ByteOrder) -> Vec<u8> {
        let header = ImageHeader { checksum: self.checksum(), ..self.header };
        let mut bytes = header.to_bytes(self.heap.abi, order);
        bytes.extend(self.heap.in_order(order));
        bytes
    }
}

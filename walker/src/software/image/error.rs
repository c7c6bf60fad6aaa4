use sparcwalk_isa::Addr;

use super::{LARGEST_HEAP, PREFIX_BYTES, header::IMAGE_VERSION};
use crate::software::Stuck;

/// Why an image cannot be made, read or placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum ImageError {
    #[error("the code map's `object_memory` has no `image`")]
    Undescribed,
    #[error(transparent)]
    Variable(#[from] Stuck),
    #[error("{start} to {end} is no heap of up to 256 MiB")]
    NoHeap { start: Addr, end: Addr },
    #[error("the heap at {0} cannot be read")]
    HeapUnreadable(Addr),
    /// The heap of the running VM is not whole.
    #[error(transparent)]
    Heap(Damage),
    #[error("not an image: it has no version word at byte 0 or {PREFIX_BYTES}")]
    Foreign,
    #[error("this is image version {0}, and this sparcwalk reads version {IMAGE_VERSION}")]
    Version(u8),
    #[error("it is a {image}-bit image, and the program is {program}-bit")]
    WordSize { image: u64, program: u64 },
    #[error("it is cut short: a header has {least} bytes, not {length}")]
    ShortHeader { least: usize, length: usize },
    #[error("it is cut short: its header gives {wanted} bytes of objects, and {length} follow")]
    ShortData { wanted: u64, length: usize },
    #[error("its objects are over the limit of {LARGEST_HEAP} bytes")]
    TooLarge,
    #[error("it is damaged: {0}")]
    Damaged(Damage),
    #[error("a heap of {heap} bytes is less than its objects ({data}) and eden ({eden})")]
    HeapTooSmall { heap: u64, data: u64, eden: u64 },
    #[error("{total} bytes of memory cannot be allocated at {base}")]
    NoRoom { total: u64, base: Addr },
}

/// How a header or its objects are not whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum Damage {
    #[error("its header's size, {size}, is not from {least} to {length}")]
    HeaderSize { size: u64, least: usize, length: usize },
    #[error("its first segment is larger than all its objects")]
    FirstSegment,
    #[error("its checksum is {stored:#x}, but its contents give {actual:#x}")]
    Checksum { stored: u64, actual: u64 },
    #[error("the object at {0:#x} runs past the end of the heap")]
    ObjectTooLong(u64),
    #[error("the object at {0:#x} has an unknown format")]
    ObjectFormat(u64),
    #[error("the object at {0:#x} is a method with a bad header")]
    MethodHeader(u64),
    #[error("the object at {0:#x} is a forwarder with no room for its target")]
    Forwarder(u64),
    #[error("the word at {place:#x}, {pointer:#x}, points at no object")]
    Pointer { place: u64, pointer: u64 },
    #[error("the special objects are no object")]
    SpecialObjects,
}

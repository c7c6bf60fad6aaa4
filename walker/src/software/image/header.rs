//! The header of an image file.

use sparcwalk_isa::Abi;

use super::{ByteOrder, Damage, ImageError, require};

/// The version of the image format.
pub(super) const IMAGE_VERSION: u8 = 1;
/// The length of what may come before the header, such as a `#!` line.
pub const PREFIX_BYTES: usize = 512;
/// The upper half of the version word. Then come the bytes in a word, and the version.
const MAGIC: [u8; 2] = *b"SW";

/// The fields that follow the version and the header's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImageHeader {
    pub(super) data_size: u64,
    pub(super) old_base: u64,
    pub(super) special_objects: u64,
    pub(super) last_hash: u64,
    pub(super) window_size: u64,
    pub(super) flags: u64,
    pub(super) extra_memory: u64,
    pub(super) stack_pages: u64,
    pub(super) code_kib: u64,
    pub(super) eden: u64,
    pub(super) semaphore_table_size: u64,
    pub(super) spare: u64,
    pub(super) first_segment_size: u64,
    pub(super) checksum: u64,
}

const FIELDS_START: usize = 8;

fn least_size(abi: Abi) -> usize {
    16 * abi.word() as usize
}

impl ImageHeader {
    /// Each field, with its length in the file.
    fn fields(&mut self, abi: Abi) -> [(&mut u64, usize); 14] {
        let word = abi.word() as usize;
        [
            (&mut self.data_size, word),
            (&mut self.old_base, word),
            (&mut self.special_objects, word),
            (&mut self.last_hash, 4),
            (&mut self.window_size, 4),
            (&mut self.flags, 4),
            (&mut self.extra_memory, 4),
            (&mut self.stack_pages, 2),
            (&mut self.code_kib, 2),
            (&mut self.eden, 4),
            (&mut self.semaphore_table_size, 2),
            (&mut self.spare, 2),
            (&mut self.first_segment_size, 4),
            (&mut self.checksum, 4),
        ]
    }

    pub(super) fn to_bytes(mut self, abi: Abi, order: ByteOrder) -> Vec<u8> {
        let mut bytes = vec![0; least_size(abi)];
        let version = u32::from_be_bytes([MAGIC[0], MAGIC[1], abi.word() as u8, IMAGE_VERSION]);
        order.write(version.into(), &mut bytes[..4]);
        order.write(least_size(abi) as u64, &mut bytes[4..FIELDS_START]);
        let mut at = FIELDS_START;
        for (value, length) in self.fields(abi) {
            order.write(*value, &mut bytes[at..at + length]);
            at += length;
        }
        bytes
    }

    /// Also gives the file's byte order, and the bytes of its objects.
    pub(super) fn parse(file: &[u8], abi: Abi) -> Result<(Self, ByteOrder, &[u8]), ImageError> {
        let (rest, order) = find_version(file, abi)?;
        let (length, least) = (rest.len(), least_size(abi));
        require(length >= least, ImageError::ShortHeader { least, length })?;
        let (mut header, mut at) = (ImageHeader::default(), FIELDS_START);
        for (value, length) in header.fields(abi) {
            *value = order.read(&rest[at..at + length]);
            at += length;
        }
        let size = order.read(&rest[4..FIELDS_START]);
        require(
            (least as u64..=length as u64).contains(&size),
            ImageError::Damaged(Damage::HeaderSize { size, least, length }),
        )?;
        let (data, wanted) = (&rest[size as usize..], header.data_size);
        require(wanted <= data.len() as u64, ImageError::ShortData { wanted, length: data.len() })?;
        require(header.first_segment_size <= wanted, ImageError::Damaged(Damage::FirstSegment))?;
        Ok((header, order, &data[..wanted as usize]))
    }
}

/// Tries each byte order at the start of the file, and then after a prefix.
fn find_version(file: &[u8], abi: Abi) -> Result<(&[u8], ByteOrder), ImageError> {
    let starts = [0, PREFIX_BYTES].into_iter().filter_map(|start| file.get(start..));
    for rest in starts.filter(|rest| rest.len() >= 4) {
        for order in [ByteOrder::Big, ByteOrder::Little] {
            let [magic @ .., word, version] = (order.read(&rest[..4]) as u32).to_be_bytes();
            if magic != MAGIC || !matches!(word, 4 | 8) {
                continue;
            }
            require(version == IMAGE_VERSION, ImageError::Version(version))?;
            let (image, program) = (8 * u64::from(word), 8 * abi.word());
            require(image == program, ImageError::WordSize { image, program })?;
            return Ok((rest, order));
        }
    }
    Err(ImageError::Foreign)
}

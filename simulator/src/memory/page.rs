use std::sync::LazyLock;

use sparcwalk_isa::{Arch, Instruction, decode};
// With no weak count, the test for a sole owner before each store is a plain load.
use triomphe::Arc;

use super::PAGE_SIZE;

const BYTES: usize = PAGE_SIZE as usize;
const WORDS: usize = BYTES / 4;

static ZEROS: LazyLock<Arc<[u8; BYTES]>> = LazyLock::new(|| Arc::new([0; BYTES]));

/// A page's contents. Clones share them until one writes.
#[derive(Clone)]
pub(super) struct Page {
    bytes: Arc<[u8; BYTES]>,
    /// The words that have been executed since they were last written.
    decoded: Option<Arc<[Option<Instruction>; WORDS]>>,
}

impl Page {
    pub fn zeroed() -> Page {
        Page { bytes: ZEROS.clone(), decoded: None }
    }

    #[cfg(feature = "unicorn")]
    pub fn shares_bytes_with(&self, other: &Page) -> bool {
        Arc::ptr_eq(&self.bytes, &other.bytes)
    }

    #[inline(always)]
    pub fn read(&self, offset: usize, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.bytes[offset..][..bytes.len()]);
    }

    #[inline(always)]
    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        match Arc::get_mut(&mut self.bytes) {
            Some(own) if self.decoded.is_none() => {
                own[offset..][..bytes.len()].copy_from_slice(bytes);
            }
            _ => self.write_shared_or_code(offset, bytes),
        }
    }

    #[inline(never)]
    fn write_shared_or_code(&mut self, offset: usize, bytes: &[u8]) {
        Arc::make_mut(&mut self.bytes)[offset..][..bytes.len()].copy_from_slice(bytes);
        let words = offset / 4..(offset + bytes.len()).div_ceil(4);
        if let Some(decoded) = &mut self.decoded
            && decoded[words.clone()].iter().any(Option::is_some)
        {
            Arc::make_mut(decoded)[words].fill(None);
        }
    }

    #[inline(always)]
    pub fn decoded(&self, offset: usize) -> Option<Instruction> {
        self.decoded.as_ref()?[offset / 4]
    }

    /// Decodes a word and remembers it. The error is a word that is no instruction.
    #[cold]
    pub fn decode(&mut self, offset: usize, arch: Arch) -> Result<Instruction, u32> {
        let word = u32::from_be_bytes(self.bytes.as_chunks().0[offset / 4]);
        let instruction = decode(word, arch).ok_or(word)?;
        let decoded = self.decoded.get_or_insert_with(|| Arc::new([None; WORDS]));
        Arc::make_mut(decoded)[offset / 4] = Some(instruction);
        Ok(instruction)
    }
}

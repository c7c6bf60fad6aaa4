use std::{ops::Range, sync::LazyLock};

use sparcwalk_isa::{Arch, Instruction, decode};
// With no weak count, the test for a sole owner before each store is a plain load.
use triomphe::Arc;

use super::PAGE_SIZE;
use crate::{
    interpreter::{Word, Words},
    jit::DirectPage,
};

const BYTES: usize = PAGE_SIZE as usize;
const WORDS: usize = BYTES / 4;

static ZEROS: LazyLock<Arc<[u8; BYTES]>> = LazyLock::new(|| Arc::new([0; BYTES]));

/// The contents of a page, which clones and mappings may share.
pub type PageBytes = Arc<[u8; BYTES]>;
pub(super) type Decoded = Arc<Words>;

/// Where a page's bytes lie.
#[derive(Clone)]
pub(super) enum Storage {
    Heap(PageBytes),
    Direct(Arc<DirectPage>),
}

/// A page's contents. Clones share them until one writes.
#[derive(Clone)]
pub(super) struct Page {
    pub storage: Storage,
    /// The words that have been executed since they were last written.
    pub decoded: Option<Decoded>,
}

impl Storage {
    #[inline(always)]
    fn unshared(&mut self) -> Option<&mut [u8; BYTES]> {
        match self {
            Storage::Heap(bytes) => Arc::get_mut(bytes),
            Storage::Direct(page) => Arc::get_mut(page).map(DirectPage::bytes_mut),
        }
    }
}

impl Page {
    pub fn zeroed() -> Page {
        Page { storage: Storage::Heap(ZEROS.clone()), decoded: None }
    }

    pub fn shares_bytes_with(&self, other: &Page) -> bool {
        std::ptr::eq(self.bytes(), other.bytes())
    }

    #[inline(always)]
    pub fn read(&self, offset: usize, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.bytes()[offset..][..bytes.len()]);
    }

    pub fn share(&mut self) -> PageBytes {
        self.move_to_heap();
        let Storage::Heap(bytes) = &self.storage else { unreachable!("it has just moved") };
        bytes.clone()
    }

    pub fn move_to_heap(&mut self) {
        if let Storage::Direct(page) = &self.storage {
            let is_zero = *page.bytes() == **ZEROS;
            self.storage =
                Storage::Heap(if is_zero { ZEROS.clone() } else { Arc::new(*page.bytes()) });
        }
    }

    /// `place` holds zeros, and costs the host nothing until it is written.
    pub fn move_to(&mut self, mut place: DirectPage) {
        if !std::ptr::eq(self.bytes(), &**ZEROS) {
            *place.bytes_mut() = *self.bytes();
        }
        self.storage = Storage::Direct(Arc::new(place));
    }

    pub fn is_shared(&self) -> bool {
        match &self.storage {
            Storage::Heap(bytes) => !bytes.is_unique(),
            Storage::Direct(page) => !page.is_unique(),
        }
    }

    pub fn has_code(&self) -> bool {
        self.decoded.is_some()
    }

    /// Whether any of these bytes belongs to a word that has been executed.
    pub fn has_code_at(&self, offset: usize, length: usize) -> bool {
        let words = words(offset, length);
        self.decoded
            .as_ref()
            .is_some_and(|decoded| decoded[words].iter().any(|word| word.instruction().is_some()))
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8; BYTES] {
        match &self.storage {
            Storage::Heap(bytes) => bytes,
            Storage::Direct(page) => page.bytes(),
        }
    }

    /// Copies the bytes if they are shared.
    pub fn bytes_mut(&mut self) -> &mut [u8; BYTES] {
        if self.is_shared() {
            self.storage = Storage::Heap(Arc::new(*self.bytes()));
        }
        self.storage.unshared().expect("nothing else has the copy")
    }

    /// The bytes, if a write to them needs no further care.
    #[inline(always)]
    pub fn own_data(&mut self) -> Option<&mut [u8; BYTES]> {
        self.storage.unshared().filter(|_| self.decoded.is_none())
    }

    /// Gives whether the write changed code.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> bool {
        let changes_code =
            self.has_code_at(offset, bytes.len()) && !self.bytes()[offset..].starts_with(bytes);
        self.bytes_mut()[offset..][..bytes.len()].copy_from_slice(bytes);
        if let Some(decoded) = self.decoded.as_mut().filter(|_| changes_code) {
            Arc::make_mut(decoded)[words(offset, bytes.len())].fill(Word::default());
        }
        changes_code
    }

    #[inline(always)]
    pub fn decoded(&self, offset: usize) -> Option<Instruction> {
        self.decoded.as_ref()?[offset / 4].instruction()
    }

    /// Decodes a word and remembers it. The error is a word that is no instruction.
    #[cold]
    pub fn decode(&mut self, offset: usize, arch: Arch) -> Result<Instruction, u32> {
        let word = u32::from_be_bytes(self.bytes().as_chunks().0[offset / 4]);
        let instruction = decode(word, arch).ok_or(word)?;
        let decoded = self.decoded.get_or_insert_with(|| Arc::new([Word::default(); WORDS]));
        Arc::make_mut(decoded)[offset / 4] = Word::new(instruction);
        Ok(instruction)
    }
}

fn words(offset: usize, length: usize) -> Range<usize> {
    offset / 4..(offset + length).div_ceil(4)
}

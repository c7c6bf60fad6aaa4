//! Lets the interpreter run through a page's decoded instructions without fetching each.

use sparcwalk_frames::Addr;
use sparcwalk_isa::{Arch, Instruction};

use super::{Memory, page::Decoded, page_offset, tlb::Translation};
use crate::Exception;

/// The instructions of one page that have executed before.
pub(crate) struct CodePage {
    place: Translation,
    decoded: Decoded,
    code_writes: u64,
}

impl Memory {
    /// Fetches the instruction at `pc`, and gives its page.
    #[inline]
    pub fn code_page(&mut self, pc: Addr, arch: Arch) -> Result<CodePage, Exception> {
        self.fetch(pc, arch)?;
        let slot = self.executing.slot(pc, 4).unwrap_or_else(|| self.touch(pc));
        let decoded = self.pages[slot].decoded.clone().expect("a fetch decodes its word");
        Ok(CodePage { place: Translation::new(pc, slot), decoded, code_writes: self.code_writes })
    }
}

impl CodePage {
    /// `None` if it lies elsewhere, or has yet to be fetched.
    #[inline(always)]
    pub fn at(&self, pc: Addr) -> Option<Instruction> {
        self.place.slot(pc, 4)?;
        self.decoded[page_offset(pc) / 4]
    }

    /// Whether no code has been overwritten since it was fetched.
    #[inline(always)]
    pub fn is_current(&self, memory: &Memory) -> bool {
        self.code_writes == memory.code_writes
    }
}

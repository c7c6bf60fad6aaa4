//! Lets the interpreter run through a page's decoded instructions without fetching each.

use sparcwalk_isa::{Addr, Arch, Instruction};

use super::{Memory, page::Decoded, page_start};
use crate::Exception;

/// The instructions of one page that have executed before.
pub(crate) struct CodePage {
    start: u64,
    decoded: Decoded,
    code_writes: u64,
}

impl Memory {
    /// Fetches the instruction at `pc`, and gives its page.
    #[inline]
    pub(crate) fn code_page(&mut self, pc: Addr, arch: Arch) -> Result<CodePage, Exception> {
        self.fetch(pc, arch)?;
        let slot = self.executing.slot(pc, 4).unwrap_or_else(|| self.touch(pc));
        let decoded = self.pages[slot].decoded.clone().expect("a fetch decodes its word");
        Ok(CodePage { start: page_start(pc.0), decoded, code_writes: self.code_writes })
    }
}

impl CodePage {
    /// `None` if it lies elsewhere, or has yet to be fetched.
    #[inline(always)]
    pub fn at(&self, pc: Addr) -> Option<Instruction> {
        // The rotation sends a misaligned pc out of bounds too.
        let index = pc.0.wrapping_sub(self.start).rotate_right(2);
        *self.decoded.get(usize::try_from(index).ok()?)?
    }

    /// Whether no code has been overwritten since it was fetched.
    #[inline(always)]
    pub fn is_current(&self, memory: &Memory) -> bool {
        self.code_writes == memory.code_writes
    }
}

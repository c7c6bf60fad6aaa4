//! Lets the interpreter run through a page's decoded instructions without fetching each.

use sparcwalk_isa::{Addr, Arch};

use super::{Memory, page::Decoded, page_offset};
use crate::{Access, Exception};

impl Memory {
    /// Fetches the instruction at `pc`, and gives its page. That holds until code is overwritten.
    #[inline]
    pub(crate) fn code_page(&mut self, pc: Addr, arch: Arch) -> Result<Decoded, Exception> {
        let slot = match self.tlbs[Access::Execute as usize].slot(pc, 4) {
            Some(slot) if self.pages[slot].decoded(page_offset(pc)).is_some() => slot,
            _ => {
                self.fetch(pc, arch)?;
                self.executing.slot(pc, 4).unwrap_or_else(|| self.touch(pc))
            }
        };
        Ok(self.pages[slot].decoded.clone().expect("a fetch decodes its word"))
    }
}

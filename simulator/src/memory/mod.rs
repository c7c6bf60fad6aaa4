//! Guest memory: paged, zero until written, and shared between clones until either writes.

mod alias;
mod compare;
mod direct;
mod exposure;
mod mapping;
mod page;
mod tlb;

use std::{collections::BTreeMap, iter, ops::Range};

use page::{Decoded, Page};
use rangemap::{RangeMap, RangeSet};
use sparcwalk_executable::Permissions;
use sparcwalk_isa::{Addr, Arch, Instruction};
use tlb::{Tlb, Translation};

use crate::{Access, AccessFault, AccessProblem, Exception, access_fault::CODE_LIMIT};

pub(crate) use exposure::Changes;
pub use mapping::{MEMORY_LIMIT, OverLimit};
pub use page::PageBytes;

/// That of Linux on V9.
pub const PAGE_SIZE: u64 = 8192;

/// The first address of the page that holds `address`.
pub const fn page_start(address: u64) -> u64 {
    address & !(PAGE_SIZE - 1)
}

#[inline(always)]
fn page_offset(address: Addr) -> usize {
    (address.0 % PAGE_SIZE) as usize
}

/// A guest's address space. Clones share each page until one of them writes to it.
#[derive(Clone, Default)]
pub struct Memory {
    /// What is mapped: whole pages, except in a capture.
    regions: RangeMap<u64, Permissions>,
    mapped_bytes: u64,
    /// The slot in `pages` of each page that has been touched, by address.
    slots: BTreeMap<u64, usize>,
    pages: Vec<Page>,
    free_slots: Vec<usize>,
    /// The addresses of each slot that has several.
    aliases: BTreeMap<usize, Vec<u64>>,
    /// Mapped pages with nothing behind them.
    withheld: RangeSet<u64>,
    /// One for each kind of [`Access`].
    tlbs: [Tlb; 3],
    /// The page of the last fetch. The host can find its code before it knows the next pc.
    executing: Translation,
    code_version: u64,
    /// How many pages hold code that has run.
    code_pages: u64,
    /// How many writes have changed a word that had been executed.
    pub(crate) code_writes: u64,
    pub(crate) changes: Changes,
    /// What a capture or a crash lacks.
    pub gaps: Option<std::sync::Arc<crate::Gaps>>,
    pub(crate) direct: direct::Direct,
}

impl Memory {
    /// With nothing mapped.
    pub fn new() -> Memory {
        Memory::default()
    }

    /// Changes whenever code may have changed by any means but a store to a writable page.
    pub fn code_version(&self) -> u64 {
        self.code_version
    }

    pub(crate) fn word(&self, address: Addr) -> Option<u32> {
        let mut bytes = [0; 4];
        self.read(address, &mut bytes).ok().map(|()| u32::from_be_bytes(bytes))
    }

    /// What the word at `pc` decodes to, whether or not it may be executed.
    pub fn instruction(&self, pc: Addr, arch: Arch) -> Option<Instruction> {
        sparcwalk_isa::decode(self.word(pc)?, arch)
    }

    /// The instruction at `pc`.
    #[inline(always)]
    pub fn fetch(&mut self, pc: Addr, arch: Arch) -> Result<Instruction, Exception> {
        let slot = match self.executing.slot(pc, 4) {
            Some(slot) => slot,
            None => {
                let slot = self.translate(Access::Execute, pc, 4).map_err(Exception::Access)?;
                if self.is_whole_page(pc) {
                    self.executing = Translation::new(pc, slot);
                }
                slot
            }
        };
        match self.pages[slot].decoded(page_offset(pc)) {
            Some(instruction) => Ok(instruction),
            None => self.decode(slot, pc, arch),
        }
    }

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

    #[cold]
    fn decode(&mut self, slot: usize, pc: Addr, arch: Arch) -> Result<Instruction, Exception> {
        let page = &mut self.pages[slot];
        let is_new = !page.has_code();
        if is_new && self.code_pages == CODE_LIMIT / PAGE_SIZE {
            let (access, problem) = (Access::Execute, AccessProblem::TooMuchCode);
            return Err(Exception::Access(AccessFault { access, address: pc, problem }));
        }
        let instruction =
            page.decode(page_offset(pc), arch).map_err(Exception::IllegalInstruction)?;
        if is_new {
            self.code_pages += 1;
            self.note_page(slot, pc);
        }
        Ok(instruction)
    }

    /// Writes within one page.
    #[inline(always)]
    fn write_slot(&mut self, slot: usize, start: Addr, bytes: &[u8]) {
        match self.pages[slot].own_data() {
            Some(own) => own[page_offset(start)..][..bytes.len()].copy_from_slice(bytes),
            None => self.write_shared_or_code(slot, start, bytes),
        }
    }

    #[inline(never)]
    fn write_shared_or_code(&mut self, slot: usize, start: Addr, bytes: &[u8]) {
        if self.pages[slot].is_shared() {
            self.note_page(slot, start);
        }
        if self.pages[slot].write(page_offset(start), bytes) {
            self.code_writes += 1;
            self.note_code(slot, start, bytes.len() as u64);
        }
    }

    /// Loads from an address that must be a multiple of `N`.
    #[inline(always)]
    pub fn load<const N: usize>(&mut self, address: Addr) -> Result<[u8; N], AccessFault> {
        let slot = self.translate(Access::Load, address, N as u8)?;
        let mut bytes = [0; N];
        self.pages[slot].read(page_offset(address), &mut bytes);
        Ok(bytes)
    }

    /// Stores to an address that must be a multiple of `N`.
    #[inline(always)]
    pub fn store<const N: usize>(&mut self, to: Addr, bytes: [u8; N]) -> Result<(), AccessFault> {
        let slot = self.translate(Access::Store, to, N as u8)?;
        self.write_slot(slot, to, &bytes);
        Ok(())
    }

    #[inline(always)]
    fn translate(&mut self, access: Access, address: Addr, size: u8) -> Result<usize, AccessFault> {
        match self.tlbs[access as usize].slot(address, size.into()) {
            Some(slot) => Ok(slot),
            None => self.refill(access, address, size),
        }
    }

    #[cold]
    fn refill(&mut self, access: Access, address: Addr, size: u8) -> Result<usize, AccessFault> {
        AccessFault::unless_aligned(access, address, size)?;
        self.check(access, address, size.into())?;
        if access == Access::Store && !self.slots.contains_key(&page_start(address.0)) {
            // To move it later would leave a hole in the host's heap.
            self.admit(access, address);
        }
        let slot = self.touch(address);
        if !self.is_whole_page(address) {
            return Ok(slot);
        }
        self.tlbs[access as usize].insert(address, slot);
        // Reads through `&self`, such as a walker's, cannot refill for themselves.
        self.tlbs[Access::Load as usize].insert(address, slot);
        Ok(slot)
    }

    /// A capture holds parts of pages, and each access to those must be checked.
    fn is_whole_page(&self, address: Addr) -> bool {
        let page = page_start(address.0);
        self.region(address).is_some_and(|it| it.start <= page && it.end - page >= PAGE_SIZE)
    }

    /// The slot of a mapped page.
    fn touch(&mut self, address: Addr) -> usize {
        *self.slots.entry(page_start(address.0)).or_insert_with(|| {
            self.free_slots.pop().unwrap_or_else(|| {
                self.pages.push(Page::zeroed());
                self.pages.len() - 1
            })
        })
    }

    /// Whether every byte of a span allows `access`.
    pub fn check(&self, access: Access, start: Addr, length: u64) -> Result<(), AccessFault> {
        let mut address = start;
        while address.0 - start.0 < length {
            let fault = |problem| AccessFault { access, address, problem };
            let (region, permissions) =
                self.regions.get_key_value(&address.0).ok_or(fault(AccessProblem::Unmapped))?;
            if !access.is_allowed_by(*permissions) {
                return Err(fault(AccessProblem::Protected));
            }
            let span = address.0..region.end.min(start.0.saturating_add(length));
            if !self.withheld.is_empty()
                && let Some(withheld) = self.withheld.overlapping(&span).next()
            {
                let address = Addr(withheld.start.max(address.0));
                return Err(AccessFault { access, address, problem: AccessProblem::PastEndOfFile });
            }
            address = Addr(region.end);
        }
        Ok(())
    }

    /// The slot of a span that lies within one page, if that page is known to allow `access`.
    #[inline]
    fn known_slot(&self, access: Access, start: Addr, length: usize) -> Option<usize> {
        let slot = self.tlbs[access as usize].slot(start, 1)?;
        (page_offset(start) + length <= PAGE_SIZE as usize).then_some(slot)
    }

    /// Reads any span.
    #[inline(always)]
    pub fn read(&self, start: Addr, bytes: &mut [u8]) -> Result<(), AccessFault> {
        match self.known_slot(Access::Load, start, bytes.len()) {
            Some(slot) => self.pages[slot].read(page_offset(start), bytes),
            None => {
                self.check(Access::Load, start, bytes.len() as u64)?;
                self.read_pages(start, bytes);
            }
        }
        Ok(())
    }

    /// Reads whatever the permissions. A page that has not been touched holds zeros.
    fn read_pages(&self, start: Addr, bytes: &mut [u8]) {
        for (address, part) in split_at_pages(start, bytes.len()) {
            match self.touched_page(page_start(address.0)) {
                Some(page) => page.read(page_offset(address), &mut bytes[part]),
                None => bytes[part].fill(0),
            }
        }
    }

    fn touched_page(&self, start: u64) -> Option<&Page> {
        self.slots.get(&start).map(|slot| &self.pages[*slot])
    }

    /// Writes any span, or nothing if part of it is not writable.
    #[inline]
    pub fn write(&mut self, start: Addr, bytes: &[u8]) -> Result<(), AccessFault> {
        if let Some(slot) = self.known_slot(Access::Store, start, bytes.len()) {
            self.write_slot(slot, start, bytes);
            return Ok(());
        }
        self.check(Access::Store, start, bytes.len() as u64)?;
        for (address, part) in split_at_pages(start, bytes.len()) {
            let slot = self.translate(Access::Store, address, 1)?;
            self.write_slot(slot, address, &bytes[part]);
        }
        Ok(())
    }

    /// Writes whatever the permissions, or nothing if part of the span is unmapped.
    pub fn patch(&mut self, start: Addr, bytes: &[u8]) -> bool {
        let end = start.0.checked_add(bytes.len() as u64);
        if !end.is_some_and(|end| self.is_mapped(start.0..end)) {
            return false;
        }
        for (address, part) in split_at_pages(start, bytes.len()) {
            let slot = self.touch(address);
            self.write_slot(slot, address, &bytes[part]);
            // Nothing may be remembered of plain data, which any store could have changed.
            let is_data = self.permissions(address).is_some_and(|it| it.write && !it.execute);
            self.code_version += u64::from(!is_data);
        }
        true
    }
}

/// Each page's share of a span: its address, and its place within the span.
fn split_at_pages(start: Addr, length: usize) -> impl Iterator<Item = (Addr, Range<usize>)> {
    let mut done = 0;
    iter::from_fn(move || {
        let address = start.plus(done as u64);
        let part = done..length.min(done + PAGE_SIZE as usize - page_offset(address));
        done = part.end;
        (!part.is_empty()).then_some((address, part))
    })
}

//! Memory from the host's kernel. Only the pages that are touched cost anything.
#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};
use std::{ffi::c_void, ptr, sync::Arc};

use rustix::mm::{MapFlags, MprotectFlags, ProtFlags, mmap_anonymous, mprotect, munmap};

use super::context::Context;

const HOST_PAGE: usize = 4096;

pub(super) struct Mapping {
    pub start: usize,
    length: usize,
}

impl Mapping {
    pub fn new(length: usize, protection: ProtFlags) -> Option<Mapping> {
        let flags = MapFlags::PRIVATE | MapFlags::NORESERVE;
        // SAFETY: the kernel chooses the address, so nothing is replaced.
        let start = unsafe { mmap_anonymous(ptr::null_mut(), length, protection, flags) }.ok()?;
        Some(Mapping { start: start.expose_provenance(), length })
    }

    pub fn at<T>(&self, offset: usize) -> *mut T {
        ptr::with_exposed_provenance_mut(self.start + offset)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: every reference into the mapping borrows from its owner.
        unsafe { munmap(self.at(0), self.length) }.ok();
    }
}

/// A [`Context`] that starts as zeros.
pub(super) struct ContextBox {
    _mapping: Arc<Mapping>,
    start: usize,
}

impl ContextBox {
    /// The mapping of a space has room for one, and must be new.
    pub fn new(space: Option<Arc<Mapping>>) -> Option<ContextBox> {
        let apart = || Mapping::new(size_of::<Context>(), ProtFlags::READ | ProtFlags::WRITE);
        let mapping = space.or_else(|| apart().map(Arc::new))?;
        let start = mapping.start;
        Some(ContextBox { _mapping: mapping, start })
    }
}

impl Deref for ContextBox {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        // SAFETY: the mapping is large enough and aligned, and zeros are a valid `Context`.
        unsafe { &*ptr::with_exposed_provenance(self.start) }
    }
}

impl DerefMut for ContextBox {
    #[inline]
    fn deref_mut(&mut self) -> &mut Context {
        // SAFETY: as for `deref`; and `self` is the only owner.
        unsafe { &mut *ptr::with_exposed_provenance_mut(self.start) }
    }
}

/// Machine code. No page of it is ever both writable and executable.
pub(super) struct CodeBuffer {
    mapping: Mapping,
    used: usize,
}

impl CodeBuffer {
    pub fn new(capacity: usize) -> Option<CodeBuffer> {
        Some(CodeBuffer { mapping: Mapping::new(capacity, ProtFlags::empty())?, used: 0 })
    }

    pub fn start(&self) -> usize {
        self.mapping.start
    }

    /// Where the next code will go.
    pub fn end(&self) -> usize {
        self.mapping.start + self.used
    }

    pub fn clear(&mut self) {
        self.used = 0;
    }

    /// `None` if there is no room or the host refuses. Then none of the buffer may be run.
    pub fn append(&mut self, code: &[u8]) -> Option<()> {
        let end = Some(self.used + code.len()).filter(|end| *end <= self.mapping.length)?;
        let first_page = self.used / HOST_PAGE * HOST_PAGE;
        let (pages, length) = (self.mapping.at::<c_void>(first_page), end - first_page);
        // SAFETY: the range lies within the mapping, and compiled code is not running.
        unsafe {
            mprotect(pages, length, MprotectFlags::READ | MprotectFlags::WRITE).ok()?;
            ptr::copy_nonoverlapping(code.as_ptr(), self.mapping.at(self.used), code.len());
            mprotect(pages, length, MprotectFlags::READ | MprotectFlags::EXEC).ok()?;
        }
        self.used = end.next_multiple_of(64);
        Some(())
    }
}

//! A stretch of the host's addresses that stands for the guest's, one to one.
//!
//! Compiled code cannot form an address outside it. Within it the host's own protection checks each
//! access, and a fault becomes an exit. The [`Context`] lies just below, so `rbx` reaches both.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::{cell::Cell, mem::zeroed, ops::Range, ptr};

use rustix::mm::{Advice, MapFlags, MprotectFlags, ProtFlags, madvise, mmap_anonymous, mprotect};
use sparcwalk_isa::Arch;

use super::{context::Context, host_memory::Mapping};
use crate::memory::PAGE_SIZE;

type Bytes = [u8; PAGE_SIZE as usize];

/// Never open, on both sides: an instruction's offset may lead this far from a checked address.
const GUARD: usize = 1 << 16;
/// From the context to the guest's address 0.
pub(super) const ORIGIN: usize = size_of::<Context>().next_multiple_of(GUARD) + GUARD;
/// So many take half of the host's addresses.
const MOST_SPACES: usize = 8;
static SPACES: AtomicUsize = AtomicUsize::new(0);

/// The addresses that a space has. Every environment keeps to them unless the guest insists.
pub(super) fn extent(arch: Arch) -> u64 {
    if arch.is_64_bit() { 1 << 43 } else { 1 << 32 }
}

pub(crate) struct Space {
    pub(super) mapping: Arc<Mapping>,
    pub extent: u64,
    /// Once set, compiled code stays out, and the pages that are open stay so for whoever has them.
    is_retired: AtomicBool,
}

impl Space {
    /// `None` if the host's addresses are limited, or its faults cannot be caught.
    pub(super) fn new(arch: Arch) -> Option<Arc<Space>> {
        // SAFETY: zeros are valid for both, and each call only fills in its result.
        let is_free = unsafe {
            let (mut limit, mut blocked) = (zeroed::<libc::rlimit>(), zeroed());
            libc::getrlimit(libc::RLIMIT_AS, &mut limit);
            libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), &mut blocked);
            limit.rlim_cur == libc::RLIM_INFINITY && libc::sigismember(&blocked, libc::SIGSEGV) == 0
        };
        if !is_free || SPACES.load(Relaxed) >= MOST_SPACES || !catches_faults() {
            return None;
        }
        let extent = extent(arch);
        let mapping = Arc::new(Mapping::new(ORIGIN + extent as usize + GUARD, ProtFlags::empty())?);
        // SAFETY: this is the start of a mapping that nothing refers to yet.
        unsafe { mprotect(mapping.at(0), ORIGIN - GUARD, WRITABLE) }.ok()?;
        SPACES.fetch_add(1, Relaxed);
        Some(Arc::new(Space { mapping, extent, is_retired: false.into() }))
    }

    pub fn retire(&self) {
        self.is_retired.store(true, Relaxed);
    }

    #[inline]
    pub fn is_retired(&self) -> bool {
        self.is_retired.load(Relaxed)
    }

    fn host(&self, range: &Range<u64>) -> (*mut c_void, usize) {
        assert!(range.start < range.end && range.end <= self.extent, "it lies in the space");
        (self.mapping.at(ORIGIN + range.start as usize), (range.end - range.start) as usize)
    }

    /// Opens pages that are closed, and gives each, as zeros.
    pub fn open(self: &Arc<Space>, pages: Range<u64>) -> Option<Vec<DirectPage>> {
        let (start, length) = self.host(&pages);
        // SAFETY: the range lies within the mapping, and only gains access.
        unsafe { mprotect(start, length, WRITABLE) }.ok()?;
        let page = |at| DirectPage { start: start.expose_provenance() + at, space: self.clone() };
        Some((0..length).step_by(PAGE_SIZE as usize).map(page).collect())
    }

    /// Closes pages, and gives back their memory. No [`DirectPage`] of them may be used again.
    pub fn close(&self, pages: Range<u64>) {
        let (start, length) = self.host(&pages);
        let flags = MapFlags::PRIVATE | MapFlags::NORESERVE | MapFlags::FIXED;
        // SAFETY: the range lies within the mapping, and a stray use of it would only fault.
        unsafe { mmap_anonymous(start, length, ProtFlags::empty(), flags) }
            .expect("a space has far fewer mappings than the host allows");
    }
}

const WRITABLE: MprotectFlags = MprotectFlags::READ.union(MprotectFlags::WRITE);

impl Drop for Space {
    fn drop(&mut self) {
        SPACES.fetch_sub(1, Relaxed);
    }
}

/// The owner of one open page.
pub(crate) struct DirectPage {
    start: usize,
    space: Arc<Space>,
}

impl DirectPage {
    #[inline(always)]
    pub fn bytes(&self) -> &Bytes {
        // SAFETY: the page is open, and compiled code runs only while its memory is lent to it.
        unsafe { &*ptr::with_exposed_provenance(self.start) }
    }

    #[inline(always)]
    pub fn bytes_mut(&mut self) -> &mut Bytes {
        // SAFETY: as above; and `self` is the only owner.
        unsafe { &mut *ptr::with_exposed_provenance_mut(self.start) }
    }

    /// Leaves the page open for loads alone, until it is closed.
    pub fn seal(self) -> Option<()> {
        let start = ptr::with_exposed_provenance_mut(self.start);
        // SAFETY: the page's only owner ends here.
        unsafe { mprotect(start, PAGE_SIZE as usize, MprotectFlags::READ) }.ok()
    }
}

impl Drop for DirectPage {
    fn drop(&mut self) {
        if self.space.is_retired() {
            let start = ptr::with_exposed_provenance_mut(self.start);
            // SAFETY: the page's only owner ends here, and a retired space opens no page again.
            unsafe { madvise(start, PAGE_SIZE as usize, Advice::LinuxDontNeed) }.ok();
        }
    }
}

thread_local! {
    /// While this thread runs compiled code: where that starts and ends, and where a fault goes.
    pub(super) static RUNNING: Cell<[usize; 3]> = const { Cell::new([0; 3]) };
}

static EARLIER_ACTION: OnceLock<libc::sigaction> = OnceLock::new();

/// Installs the handler once, and gives whether it is still the process's.
fn catches_faults() -> bool {
    let handler = on_fault as *const () as usize;
    // SAFETY: zeros are a valid action, and the handler has the signature that the flags ask for.
    unsafe {
        let (mut ours, mut now) = (zeroed::<libc::sigaction>(), zeroed::<libc::sigaction>());
        (ours.sa_sigaction, ours.sa_flags) = (handler, libc::SA_SIGINFO | libc::SA_ONSTACK);
        EARLIER_ACTION.get_or_init(|| {
            libc::sigaction(libc::SIGSEGV, &ours, &mut now);
            now
        });
        libc::sigaction(libc::SIGSEGV, ptr::null(), &mut now);
        now.sa_sigaction == handler
    }
}

/// Sends compiled code to its routine for faults, with the place in `rax` and the address in `rcx`.
/// Any other fault goes to whoever had them before.
extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, state: *mut c_void) {
    type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
    let [start, end, routine] = RUNNING.get();
    // SAFETY: the kernel passes both records. A handler that takes one argument ignores the others.
    unsafe {
        let registers = &mut (*state.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
        let place = registers[libc::REG_RIP as usize];
        if (*info).si_code > 0 && (start..end).contains(&(place as usize)) {
            registers[libc::REG_RAX as usize] = place;
            registers[libc::REG_RCX as usize] = (*info).si_addr().addr() as i64;
            registers[libc::REG_RIP as usize] = routine as i64;
            return;
        }
        match EARLIER_ACTION.get().map_or(libc::SIG_DFL, |it| it.sa_sigaction) {
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            earlier => std::mem::transmute::<usize, Handler>(earlier)(signal, info, state),
        }
    }
}

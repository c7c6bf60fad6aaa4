//! Where things lie in the process, and the system calls that map memory.

use std::ops::Range;

use sparcwalk_executable::Permissions;
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_simulator::{PAGE_SIZE, StackSize};

use crate::{
    Process, SystemCall,
    call::{Call, CallResult, Errno},
};

/// Stays unmapped below the stack, so that an overflow faults.
const STACK_GUARD: u64 = 16 << 20;
/// The permissions of data.
pub const READ_WRITE: Permissions = Permissions { read: true, write: true, execute: false };

const MAP_SHARED: i32 = 0x1;
const MAP_FIXED: i32 = 0x10;
const MAP_ANONYMOUS: i32 = 0x20;
const MAP_FIXED_NOREPLACE: i32 = 0x10_0000;
const MREMAP_MAYMOVE: i32 = 1;
const MADV_DONTNEED: i32 = 4;
/// The unit of the offset of `mmap2`, whatever the page size.
const OFFSET_UNIT: u64 = 4096;

/// A 64-bit stack lies above 4 GiB, so that a truncated pointer shows.
fn stack_base(arch: Arch) -> u64 {
    if arch.is_64_bit() { 0x7ff_0000_0000 } else { 0xf000_0000 }
}

pub(crate) fn stack_range(arch: Arch, size: StackSize) -> Range<u64> {
    stack_base(arch) - size.bytes()..stack_base(arch)
}

/// A page well above the stack, which no system call can map or unmap.
pub fn spare_page(arch: Arch) -> Range<u64> {
    let start = stack_base(arch) + STACK_GUARD;
    start..start + PAGE_SIZE
}

/// Where mappings go when the guest names no address. The dynamic loader is the first.
pub(crate) fn mapping_range(arch: Arch, stack: StackSize) -> Range<u64> {
    let start = if arch.is_64_bit() { 0x100_0000_0000 } else { 0x7000_0000 };
    start..stack_range(arch, stack).start - STACK_GUARD
}

/// Where a position-independent program goes.
pub(crate) fn program_base(arch: Arch) -> u64 {
    if arch.is_64_bit() { 0x80_0000_0000 } else { 0x4000_0000 }
}

#[derive(Clone)]
pub(crate) struct AddressSpace {
    /// From the end of the program up to the break.
    pub heap: Range<u64>,
    pub mappings: Range<u64>,
}

impl AddressSpace {
    pub fn new(arch: Arch, heap_start: u64, stack: StackSize) -> AddressSpace {
        AddressSpace { heap: heap_start..heap_start, mappings: mapping_range(arch, stack) }
    }

    /// `brk` reports failure by leaving the break where it was.
    fn set_break(&mut self, call: &mut Call) -> u64 {
        let wanted = call.argument(0);
        if (self.heap.start..self.mappings.end).contains(&wanted) {
            let memory = &mut call.hardware.memory;
            let [old, new] = [self.heap.end, wanted].map(|end| end.next_multiple_of(PAGE_SIZE));
            if new <= old {
                memory.unmap(new..old);
                self.heap.end = wanted;
            } else if memory.is_free(old..new) && memory.map(old..new, READ_WRITE).is_ok() {
                self.heap.end = wanted;
            }
        }
        self.heap.end
    }

    /// Where an `mmap` goes.
    fn place(&self, call: &Call) -> Result<Range<u64>, Errno> {
        let (length, flags) = (whole_pages(call.argument(1))?, call.int(3));
        if length == 0 {
            return Err(Errno::Invalid);
        }
        let (wanted, memory) = (span(call, length), &call.hardware.memory);
        let is_free = wanted.as_ref().is_ok_and(|range| memory.is_free(range.clone()));
        match wanted {
            Ok(_) if flags & MAP_FIXED_NOREPLACE != 0 && !is_free => Err(Errno::Exists),
            _ if flags & (MAP_FIXED | MAP_FIXED_NOREPLACE) != 0 => wanted,
            Ok(hint) if hint.start != 0 && is_free => Ok(hint),
            _ => memory.find_free(self.mappings.clone(), length).ok_or(Errno::NoMemory),
        }
    }

    fn remap(&self, call: &mut Call) -> CallResult {
        let old = span(call, call.argument(1))?;
        let (length, flags) = (whole_pages(call.argument(2))?, call.int(3));
        if old.is_empty() || length == 0 || flags & !MREMAP_MAYMOVE != 0 {
            return Err(Errno::Invalid);
        }
        let in_place = span(call, length);
        let memory = &mut call.hardware.memory;
        let permissions = (memory.permissions(Addr(old.start)))
            .filter(|_| memory.is_mapped(old.clone()))
            .ok_or(Errno::BadAddress)?;
        match in_place {
            Ok(new) if new.end <= old.end => memory.unmap(new.end..old.end),
            Ok(new) if memory.is_free(old.end..new.end) => {
                memory.map(old.end..new.end, permissions).map_err(|_| Errno::NoMemory)?;
            }
            _ if flags & MREMAP_MAYMOVE != 0 => {
                let new = memory.find_free(self.mappings.clone(), length).ok_or(Errno::NoMemory)?;
                memory.relocate(old, new.clone(), permissions).map_err(|_| Errno::NoMemory)?;
                return Ok(new.start);
            }
            _ => return Err(Errno::NoMemory),
        }
        Ok(old.start)
    }
}

impl Process {
    /// `None` if the call is not about memory.
    pub(crate) fn memory_call(&mut self, name: SystemCall, call: &mut Call) -> Option<CallResult> {
        use SystemCall::*;
        Some(match name {
            Brk => Ok(self.address_space.set_break(call)),
            Mmap => self.map(call, call.argument(5)),
            Mmap2 => self.map(call, call.argument(5).wrapping_mul(OFFSET_UNIT)),
            Munmap => self.unmap(call),
            Mremap => self.remap(call),
            Mprotect => self.protect(call),
            Madvise => self.advise(call),
            Msync => mapped_span(call)
                .and_then(|range| self.files.write_back(range, &mut call.hardware.memory))
                .map(|()| 0),
            // Nothing is ever paged out.
            Mlock | Munlock | Mlockall | Munlockall => Ok(0),
            _ => return None,
        })
    }

    fn map(&mut self, call: &mut Call, offset: u64) -> CallResult {
        let (permissions, flags) = (permissions(call.int(2)), call.int(3));
        let is_shared = flags & MAP_SHARED != 0;
        let file = (flags & MAP_ANONYMOUS == 0).then_some(call.int(4));
        if let Some(number) = file {
            self.files.check_mappable(number, is_shared, permissions.write)?;
            if !Addr(offset).is_aligned(PAGE_SIZE) || offset > i64::MAX as u64 {
                return Err(Errno::Invalid);
            }
        }
        let range = self.address_space.place(call)?;
        self.release(&range, call)?;
        let memory = &mut call.hardware.memory;
        memory.map(range.clone(), permissions).map_err(|_| Errno::NoMemory)?;
        memory.zero(range.clone());
        let Some(number) = file else { return Ok(range.start) };
        self.files.fill_mapping(number, range.clone(), offset, is_shared, memory)?;
        if let Some((start, name)) = self.files.mapped_start(number)
            && permissions.execute
            && !self.modules.has_one_at(start)
        {
            match self.files.contents(number, self.modules.room()) {
                Err(Errno::FileTooLarge) => self.modules.report_no_room(&name, call.console),
                file => self.modules.add(name, file?, start, call),
            }
        }
        Ok(range.start)
    }

    fn remap(&mut self, call: &mut Call) -> CallResult {
        let old = span(call, call.argument(1))?;
        let mapping = self.files.detach_whole(old.clone(), &mut call.hardware.memory)?;
        let result = self.address_space.remap(call);
        if let Some(mapping) = mapping {
            let range = match result {
                Ok(start) => start..start + whole_pages(call.argument(2))?,
                Err(_) => old,
            };
            self.files.share(mapping.moved_to(range), &mut call.hardware.memory)?;
        }
        result
    }

    fn protect(&self, call: &mut Call) -> CallResult {
        let (range, permissions) = (mapped_span(call)?, permissions(call.int(2)));
        if permissions.write && !self.files.may_write(&range) {
            return Err(Errno::NoAccess);
        }
        call.hardware.memory.map(range, permissions).map_err(|_| Errno::NoMemory)?;
        Ok(0)
    }

    fn unmap(&mut self, call: &mut Call) -> CallResult {
        let range = span(call, call.argument(1)).ok().filter(|range| !range.is_empty());
        let range = range.ok_or(Errno::Invalid)?;
        self.release(&range, call)?;
        call.hardware.memory.unmap(range);
        Ok(0)
    }

    /// Lets go of the files behind memory that is about to be unmapped or replaced.
    fn release(&mut self, range: &Range<u64>, call: &mut Call) -> Result<(), Errno> {
        self.modules.remove(range, call);
        self.files.release(range.clone(), &mut call.hardware.memory)
    }

    fn advise(&self, call: &mut Call) -> CallResult {
        let range = mapped_span(call)?;
        if call.int(2) == MADV_DONTNEED && !self.files.has_shared_mapping(&range) {
            call.hardware.memory.zero(range);
        }
        Ok(0)
    }
}

fn permissions(protection: i32) -> Permissions {
    let has = |bit| protection & bit != 0;
    Permissions { read: has(1), write: has(2), execute: has(4) }
}

fn whole_pages(length: u64) -> Result<u64, Errno> {
    length.checked_next_multiple_of(PAGE_SIZE).ok_or(Errno::NoMemory)
}

/// The pages that start at the first argument.
fn span(call: &Call, length: u64) -> Result<Range<u64>, Errno> {
    let start = call.pointer(0);
    if !start.is_aligned(PAGE_SIZE) {
        return Err(Errno::Invalid);
    }
    let end = start.0.checked_add(whole_pages(length)?);
    end.filter(|end| *end <= stack_base(call.hardware.cpu.arch))
        .map(|end| start.0..end)
        .ok_or(Errno::NoMemory)
}

fn mapped_span(call: &Call) -> Result<Range<u64>, Errno> {
    let range = span(call, call.argument(1))?;
    if call.hardware.memory.is_mapped(range.clone()) { Ok(range) } else { Err(Errno::NoMemory) }
}

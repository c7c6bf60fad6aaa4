//! What compiled code calls without exiting. Each gives 0, having changed nothing that the guest
//! can see, if the instruction needs the interpreter.
#![allow(unsafe_code)]

use std::{ptr, slice};

use sparcwalk_isa::{Abi, Addr, Op, Reg};

use super::context::{Context, GAP_HINTS, WINDOW};
use super::tables::Tables;
use super::x86::{RBP, RDX};
use crate::memory::{PAGE_SIZE, page_start};
use crate::truth::{LINK_SLOTS, Reason, Waiting, WindowRecord, plain::stored_bytes, saved};
use crate::{Access, hardware::Hardware};

/// It gets the context, `rax` and `rcx`.
pub(super) type Helper = extern "sysv64" fn(&mut Context, u64, u64) -> usize;

/// The most bytes that one instruction stores.
const LONGEST_STORE: u64 = 64;

impl Context {
    #[inline]
    pub fn hardware<'a>(&self) -> &'a mut Hardware {
        // SAFETY: `Jit::enter` holds the only borrow, and does not use it while compiled code runs.
        unsafe { &mut *ptr::with_exposed_provenance_mut(self.hardware) }
    }

    #[inline]
    pub fn tables<'a>(&self) -> &'a Tables {
        // SAFETY: the cache does not change while compiled code runs.
        unsafe { &*ptr::with_exposed_provenance(self.tables) }
    }

    fn translate(&mut self, access: Access, start: u64, length: u64) -> Option<usize> {
        let memory = &mut self.hardware().memory;
        self.tlb.refill(memory, access, Addr(start), length as usize)
    }
}

/// The window whose record ends at `end`.
///
/// # Safety
/// It must be within the array that is lent, and no other reference to it may be in use.
unsafe fn window<'a>(end: usize) -> &'a mut WindowRecord {
    // SAFETY: the caller's promise.
    unsafe { &mut *ptr::with_exposed_provenance_mut(end - WINDOW as usize) }
}

/// Gives the host's address for an access that missed the TLB.
pub(super) extern "sysv64" fn translate<const IS_STORE: bool>(
    context: &mut Context,
    address: u64,
    size: u64,
) -> usize {
    let access = if IS_STORE { Access::Store } else { Access::Load };
    let is_aligned = address & (size - 1) == 0;
    is_aligned.then(|| context.translate(access, address, size)).flatten().unwrap_or(0)
}

/// Moves a window to or from an aligned save area that missed the TLB or spans two pages.
pub(super) extern "sysv64" fn move_window<const IS_SPILL: bool>(
    context: &mut Context,
    sp: u64,
    end_of_window: u64,
) -> usize {
    let abi = Abi::of(context.hardware().cpu.arch);
    let (size, word) = (abi.save_area_size(), abi.word());
    let access = if IS_SPILL { Access::Store } else { Access::Load };
    let first_size = size.min(PAGE_SIZE - sp % PAGE_SIZE);
    let Some(first) = context.translate(access, sp, first_size) else { return 0 };
    let rest = match sp.checked_add(first_size) {
        _ if first_size == size => Some(0),
        next => next.and_then(|next| context.translate(access, next, size - first_size)),
    };
    let Some(rest) = rest else { return 0 };
    // SAFETY: the routines pass a window within the bounds of `Context::windows`.
    let registers = unsafe { &mut window(end_of_window as usize).registers };
    for (offset, value) in (0..size).step_by(word as usize).zip(registers) {
        let place = match offset.checked_sub(first_size) {
            None => first + offset as usize,
            Some(past) => rest + past as usize,
        };
        let place = ptr::with_exposed_provenance_mut::<u8>(place);
        // SAFETY: the word is aligned, so it lies in one of the two parts that were translated.
        unsafe {
            match (IS_SPILL, abi) {
                (true, Abi::Bits64) => *place.cast() = value.to_be_bytes(),
                (true, Abi::Bits32) => *place.cast() = (*value as u32).to_be_bytes(),
                (false, Abi::Bits64) => *value = u64::from_be_bytes(*place.cast()),
                (false, Abi::Bits32) => *value = u32::from_be_bytes(*place.cast()).into(),
            }
        }
    }
    1
}

/// Whether a store misses the save area of every spilled window. It leaves a hint for next time.
pub(super) extern "sysv64" fn find_gap(context: &mut Context, address: u64, _: u64) -> usize {
    if !context.frames.is_plain {
        return 0;
    }
    let (abi, windows) = (Abi::of(context.hardware().cpu.arch), context.windows);
    let count = windows.oldest.saturating_sub(windows.first) / WINDOW as usize;
    let first = ptr::with_exposed_provenance::<WindowRecord>(windows.first - WINDOW as usize);
    // SAFETY: both ends lie within the array that is lent.
    let spilled = unsafe { slice::from_raw_parts(first, count) };
    let (index, is_saved) = WindowRecord::search(spilled, Addr(address), abi);
    context.gap_hints[(address >> 7) as usize % GAP_HINTS] =
        (windows.first - windows.start + index * WINDOW as usize) as u32;
    (!is_saved).into()
}

/// Tells the true stack of a store that is about to change a spilled window, unless that is in its
/// links. An unwinder makes many. The size and the current window are among the host's registers.
pub(super) extern "sysv64" fn follow_store(
    context: &mut Context,
    address: u64,
    value: u64,
) -> usize {
    let (abi, windows) = (Abi::of(context.hardware().cpu.arch), context.windows);
    let [size, current] = [RDX, RBP].map(|host| context.host_registers[host.0 as usize]);
    let (word, count) =
        (abi.word(), |end: usize| end.saturating_sub(windows.first) / WINDOW as usize);
    if !context.frames.is_plain
        || windows.spill_limit == 0
        || size > word
        || !address.is_multiple_of(size)
    {
        return 0;
    }
    // SAFETY: the true stack is lent, so these are its youngest waiting frame and its older windows.
    let (caller, older) = unsafe {
        let first =
            ptr::with_exposed_provenance_mut::<WindowRecord>(windows.first - WINDOW as usize);
        let caller = *ptr::with_exposed_provenance::<Waiting>(context.frames.top);
        (caller, slice::from_raw_parts_mut(first, count(current as usize)))
    };
    let (index, _) = WindowRecord::search(older, Addr(address), abi);
    let Some(window) = older.get_mut(index).filter(|_| index < count(windows.oldest)) else {
        return 0;
    };
    let (slot, start) = (address.wrapping_sub(window.sp(abi).0) / word, address - address % word);
    let is_seen =
        caller.reason == Reason::Call && address >= caller.sp.0 && window.sp(abi).0 % word == 0;
    if !is_seen
        || slot >= LINK_SLOTS[0] as u64
        || context.translate(Access::Store, start, word).is_none()
    {
        return 0;
    }
    let old = saved(Addr(start), 0, abi, &context.hardware().memory);
    let (shift, mask) = (8 * (start + word - address - size), u64::MAX >> (64 - 8 * size));
    window.registers[slot as usize] = old & !(mask << shift) | (value & mask) << shift;
    1
}

/// Gives the code for a jump that missed the jump table.
pub(super) extern "sysv64" fn find_code(context: &mut Context, target: u64, _: u64) -> usize {
    let Some(code) = context.tables().code(Addr(target)) else { return 0 };
    *context.jump_entry(Addr(target)) = [target, code as u64];
    code
}

pub(super) extern "sysv64" fn settle_fsr(context: &mut Context, _: u64, _: u64) -> usize {
    context.settle_fsr(context.tables());
    1
}

/// Has the interpreter execute an instruction that neither jumps nor changes the window. Every
/// register is at home.
pub(super) extern "sysv64" fn execute(
    context: &mut Context,
    number: u64,
    window_end: u64,
) -> usize {
    let (hardware, tables) = (context.hardware(), context.tables());
    let insn = tables.instructions[number as usize];
    let results = [insn.rd(), Reg::new(insn.rd().number() as u8 | 1)];
    let next_end = window_end as usize + WINDOW as usize;
    // SAFETY: `rbp` names the current window, and the one that holds its outs follows it.
    let (current, next) = unsafe { (window(window_end as usize), window(next_end)) };
    let mut groups = [&mut next.registers, &mut current.registers];
    fn home<'a>(globals: &'a mut [u64], groups: &'a mut [&mut [u64; 16]], reg: Reg) -> &'a mut u64 {
        match reg.number() {
            number @ ..8 => &mut globals[number],
            number => &mut groups[number / 16][number % 16],
        }
    }
    for reg in results.into_iter().chain([insn.rs1(), insn.rs2()]) {
        hardware.cpu.set(reg, *home(&mut context.globals, &mut groups, reg));
    }
    let may_store = insn.bits(30, 2) == 3 && !matches!(insn.op(), Op::Ldfsr | Op::Ldxfsr);
    let places = [hardware.cpu.address_of(insn), hardware.cpu.address_in(insn.rs1())];
    let is_near_code = |at: &Addr| {
        let length = LONGEST_STORE.min(page_start(at.0).wrapping_add(PAGE_SIZE).wrapping_sub(at.0));
        hardware.memory.was_fetched(*at, length as usize)
    };
    // A store to code must end the region. A quad may span two pages.
    if may_store && (places.iter().any(is_near_code) || is_near_code(&places[0].plus(12))) {
        return 0;
    }
    // The true stack must see a store that may change a spilled window.
    let is_followed = hardware.thread.truth.is_some() && stored_bytes(insn.op()).is_some();
    if is_followed && places[0].0 >= context.frames.store_floor {
        return 0;
    }
    context.give_state(tables, &mut hardware.cpu);
    if hardware.execute(insn).is_err() {
        return 0;
    }
    context.take_state(&hardware.cpu);
    context.tlb.follow(&mut hardware.memory.changes);
    for reg in results {
        *home(&mut context.globals, &mut groups, reg) = hardware.cpu.get(reg);
    }
    1
}

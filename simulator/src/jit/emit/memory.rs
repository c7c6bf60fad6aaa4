//! Loads and stores. Each goes straight to the guest's space, or else looks its page up in the TLB.
//! Either way, one test serves for the address and the alignment together.

use std::num::NonZeroU8;

use sparcwalk_isa::{Instruction, Op, Reg};

use super::{Emitter, registers::Value};
use crate::interpreter::{
    ASI_PRIMARY, ASI_PRIMARY_NO_FAULT, LITTLE_ENDIAN, Transfer, names_address_space,
};
use crate::jit::context::{BIAS, field};
use crate::jit::space::{ORIGIN, extent};
use crate::jit::x86::Width::{self, *};
use crate::jit::x86::{Alu, Assembler, Cc, Gpr, Label, Mem, RAX, RBX, RCX, RDX, Shift};
use crate::{Access, memory::PAGE_SIZE, truth::plain::stored_bytes};

/// A constant address below this fits in a displacement.
const NEAR: u64 = 0x7000_0000;

/// The entry of a table of the TLB that `rcx` indexes.
pub(super) fn tlb_entry(table: Mem) -> Mem {
    table.indexed(RCX, 3)
}

/// Takes its entry's tag from the address in `rax`, which leaves the offset in the page on a hit.
pub(super) fn look_up(asm: &mut Assembler, tags: Mem) {
    asm.shift_by(W32, Shift::Shr, RCX, RAX, RBX);
    asm.alu(W64, Alu::Sub, RAX, tlb_entry(tags));
}

pub(super) fn width_of(size: u8) -> Width {
    match size {
        1 => W8,
        2 => W16,
        4 => W32,
        _ => W64,
    }
}

impl Emitter<'_> {
    /// Reads the operands of the address, and gives the place of the access in the host. Any other
    /// register must have been read before. The place uses `rax` and `rcx`.
    ///
    /// `space` is what `%asi` must be, if the instruction uses it.
    pub(super) fn locate(&mut self, insn: Instruction, access: Access, size: u8, space: u8) -> Mem {
        let (a, b) = match insn.op() {
            Op::Casa | Op::Casxa => (self.read(insn.rs1()), Value::Constant(0)),
            _ => self.operands(insn),
        };
        if names_address_space(insn) && insn.asi().is_none() {
            self.asm.alu_immediate(W8, Alu::Cmp, field!(asi), space.into());
            self.exit_if(!Cc::EQUAL);
        }
        let is_followed = self.shape.keeps_truth && stored_bytes(insn.op()).is_some();
        let is_direct = self.shape.is_direct && !self.tables.indirect.contains(&self.pc);
        if is_direct && !is_followed {
            return self.reach(insn, (a, b), access, size, false);
        }
        let exit = self.exit();
        self.add(self.shape.pointer_width(), RAX, a, b);
        if is_followed {
            self.asm.alu(W64, Alu::Cmp, RAX, field!(frames.store_floor));
            let is_simple = matches!(insn.op(), Op::Stb | Op::Sth | Op::St | Op::Stx);
            let (value, done) = (is_simple.then(|| self.peek(insn.rd())), self.asm.label());
            self.detour_here(!Cc::BELOW, move |emitter| {
                emitter.asm.call(emitter.routines.check_store);
                if let Some(value) = value {
                    emitter.asm.jump_if(!Cc::EQUAL, done);
                    emitter.load(RCX, value);
                    emitter.asm.mov_constant(RDX, size.into());
                    emitter.asm.call(emitter.routines.follow_store);
                }
                emitter.asm.jump_if(Cc::EQUAL, exit);
            });
            self.asm.define(done);
        }
        if is_direct {
            return self.reach(insn, (a, b), access, size, true);
        }
        self.translate(access, size, exit)
    }

    /// The place of `a + b` in the space. With `has_sum`, that address is in `rax` already.
    fn reach(
        &mut self,
        insn: Instruction,
        (a, b): (Value, Value),
        access: Access,
        size: u8,
        has_sum: bool,
    ) -> Mem {
        let exit = self.record_exit();
        self.tables.exits[exit].access = Some((access, self.pc));
        self.tables.accesses.push((self.asm.here(), exit as u32));
        let (origin, pointer) = (Mem::at(RBX, ORIGIN as i32 - BIAS), self.shape.pointer_width());
        let low_bits = |offset: u64| offset as u8 & (size - 1);
        let sum = |emitter: &mut Self| {
            if !has_sum {
                emitter.add(pointer, RAX, a, b);
            }
            RAX
        };
        match (a, b) {
            (Value::Constant(a), Value::Constant(b))
                if a.wrapping_add(b) < NEAR && low_bits(a.wrapping_add(b)) == 0 =>
            {
                origin.plus(a.wrapping_add(b) as i32)
            }
            (Value::Host(base), Value::Constant(offset)) if offset.wrapping_add(4096) < 8192 => {
                let checked = &mut self.state.checked[insn.rs1().number()];
                if !checked.is_some_and(|(to, by)| {
                    to.get() >= size && low_bits(by.into()) == low_bits(offset)
                }) {
                    *checked = NonZeroU8::new(size).map(|size| (size, offset as u8));
                    let address = if low_bits(offset) == 0 { base } else { sum(self) };
                    self.check_direct(address, size, exit);
                }
                if pointer == W64 {
                    origin.indexed(base, 0).plus(offset as i32)
                } else if has_sum {
                    origin.indexed(RAX, 0)
                } else {
                    // A sum that wraps round lands in a guard.
                    self.asm.mov(W32, RAX, base);
                    origin.indexed(RAX, 0).plus(offset as i32)
                }
            }
            _ => {
                sum(self);
                self.check_direct(RAX, size, exit);
                origin.indexed(RAX, 0)
            }
        }
    }

    /// Exits unless an address is aligned, and within the space.
    fn check_direct(&mut self, address: Gpr, size: u8, exit: usize) {
        let is_wide = extent(self.shape.arch) > 1 << 32;
        if !is_wide && size == 1 {
            return;
        }
        let exit = self.label_for(exit);
        if is_wide {
            let stray = field!(stray_bits).plus(8 * size.min(8).ilog2() as i32);
            self.asm.test(W64, address, stray);
            self.asm.jump_if(!Cc::EQUAL, exit);
        }
        if !is_wide || size > 8 {
            self.asm.test_immediate(W8, address, i32::from(size - 1));
            self.asm.jump_if(!Cc::EQUAL, exit);
        }
    }

    fn translate(&mut self, access: Access, size: u8, exit: Label) -> Mem {
        let (table, miss) = match access {
            Access::Store => (field!(tlb.store_tags), self.routines.store_miss),
            _ => (field!(tlb.load_tags), self.routines.load_miss),
        };
        look_up(&mut self.asm, table);
        self.asm.test_immediate(W64, RAX, -(PAGE_SIZE as i32) | i32::from(size - 1));
        let back = self.detour(!Cc::EQUAL, move |emitter| {
            emitter.asm.mov_constant(RDX, size.into());
            emitter.asm.call(miss);
            emitter.asm.jump_if(Cc::EQUAL, exit);
        });
        self.asm.mov(W64, RCX, tlb_entry(field!(tlb.host_pages)));
        self.asm.define(back);
        Mem::at(RCX, 0).indexed(RAX, 0)
    }

    /// `false`, with nothing emitted, unless it is an integer access to a plain address space.
    pub(super) fn access(&mut self, insn: Instruction) -> bool {
        let Some(transfer) = Transfer::of(insn.op()) else { return false };
        let is_alternate = names_address_space(insn);
        let space = insn.asi().filter(|_| is_alternate).unwrap_or(ASI_PRIMARY);
        let (rd, is_little) = (insn.rd(), space & LITTLE_ENDIAN != 0);
        let is_load = matches!(transfer, Transfer::Load(_) | Transfer::LoadSigned(_));
        // A load that must not fault exits where it would, and the interpreter makes it zero.
        let is_plain = match space & !LITTLE_ENDIAN {
            ASI_PRIMARY => true,
            space => space == ASI_PRIMARY_NO_FAULT && is_load,
        };
        if !is_plain || is_alternate && !self.shape.arch.has_v9_cpu() {
            return false;
        }
        let (odd, is_pair) = (Reg::new(rd.number() as u8 | 1), rd.number() % 2 == 0);
        match transfer {
            Transfer::Load(size) | Transfer::LoadSigned(size) => {
                let place = self.locate(insn, Access::Load, size, space);
                let signed = matches!(transfer, Transfer::LoadSigned(_)).then_some(self.word);
                let to = self.write(rd);
                self.load_from(to, place, width_of(size), signed, is_little);
            }
            Transfer::Store(size) => {
                let value = self.read(rd);
                let place = self.locate(insn, Access::Store, size, space);
                self.store_to(place, width_of(size), value, is_little);
            }
            _ if is_little => return false,
            Transfer::LoadPair if is_pair => {
                let place = self.locate(insn, Access::Load, 8, space);
                self.asm.load_swapped(W64, RAX, place);
                let high = self.write(rd);
                self.asm.rotate_right(W64, high, RAX, 32);
                self.asm.mov(W32, high, high);
                let low = self.write(odd);
                self.asm.mov(W32, low, RAX);
            }
            Transfer::StorePair if is_pair => {
                let values = [rd, odd].map(|reg| self.read(reg));
                let place = self.locate(insn, Access::Store, 8, space);
                self.store_to(place, W32, values[0], false);
                self.store_to(place.plus(4), W32, values[1], false);
            }
            Transfer::LoadPair | Transfer::StorePair => return false,
            Transfer::TestAndSet => self.exchange(insn, 1, Value::Constant(0xff)),
            Transfer::Swap => {
                let value = self.read(rd);
                self.exchange(insn, 4, value);
            }
            Transfer::CompareAndSwap(size) => self.compare_and_swap(insn, size),
        }
        true
    }

    fn load_from(
        &mut self,
        to: Gpr,
        place: Mem,
        width: Width,
        signed: Option<Width>,
        is_little: bool,
    ) {
        match (width, signed) {
            _ if is_little || width == W8 => self.asm.extend(signed, to, width, place),
            (W16, _) => {
                self.asm.extend(None, to, W16, place);
                self.asm.shift(W16, Shift::Rol, to, 8);
            }
            _ => self.asm.load_swapped(width, to, place),
        }
        if signed.is_some() && !is_little && width != W8 {
            self.asm.extend(signed, to, width, to);
        }
    }

    fn store_to(&mut self, place: Mem, width: Width, value: Value, is_little: bool) {
        if let (Value::Constant(value), false) = (value, is_little)
            && let Some(swapped) = width.immediate(value.swap_bytes() >> (64 - 8 * width as u32))
        {
            return self.asm.mov_immediate(width, place, swapped);
        }
        match self.in_host(value, RDX) {
            from if is_little || width == W8 => self.asm.store(width, place, from),
            from => self.asm.store_swapped(width, place, from),
        }
    }

    /// Gives the place as `rcx` alone, with what it holds in `rax`.
    fn fetch_for_update(&mut self, insn: Instruction, size: u8) -> Mem {
        let place = self.locate(insn, Access::Store, size, ASI_PRIMARY);
        self.asm.lea(W64, RCX, place);
        self.load_from(RAX, Mem::at(RCX, 0), width_of(size), None, false);
        Mem::at(RCX, 0)
    }

    fn exchange(&mut self, insn: Instruction, size: u8, value: Value) {
        let place = self.fetch_for_update(insn, size);
        self.store_to(place, width_of(size), value, false);
        self.write_value(insn.rd(), Value::Host(RAX));
    }

    fn compare_and_swap(&mut self, insn: Instruction, size: u8) {
        let (expected, new) = (self.read_rm(insn.rs2()), self.read_rm(insn.rd()));
        let place = self.fetch_for_update(insn, size);
        self.asm.mov(W64, RDX, RAX);
        self.asm.alu(width_of(size), Alu::Cmp, RAX, expected);
        self.asm.move_if(Cc::EQUAL, RDX, new);
        self.asm.store_swapped(width_of(size), place, RDX);
        self.write_value(insn.rd(), Value::Host(RAX));
    }
}

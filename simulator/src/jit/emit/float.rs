//! FloatOperands point on the host, wherever its result and exceptions are the guest's.
//!
//! They differ only at a NaN, at an integer that does not fit, and at a result that may have been
//! rounded up to the least normal number. There the code exits. The host gathers the accrued
//! exceptions, and the current ones are worked out at an exit from the last FPop's operands.

use std::mem::offset_of;

use sparcwalk_isa::{ConditionCodes, Field, FloatReg, Instruction, Op, Precision};

use super::{Emitter, is_pure};
use crate::Access;
use crate::fpu::{Fpu, fcc_shift};
use crate::interpreter::names_address_space;
use crate::interpreter::{ASI_PRIMARY, FPRS_DIRTY_LOWER, FPRS_DIRTY_UPPER, FPRS_ENABLED};
use crate::jit::context::{EXACT_FPOP, FloatConstants, NO_FPOP, field};
use crate::jit::x86::{Alu, Cc, Gpr, Mem, Prefix, RAX, RCX, RDX, Rm, Shift, Width, Width::*, Xmm};

pub(super) const FIRST_FLOAT_HOST: u8 = 2;
const FLOAT_HOSTS: usize = 12;
const SCRATCH: [Xmm; 2] = [Xmm(0), Xmm(1)];
const LAST_OPERANDS: [Xmm; 2] = [Xmm(14), Xmm(15)];

const ASI_BLOCK: u8 = 0xf0;

// Opcodes after `0F`.
const LOAD: u8 = 0x10;
const STORE: u8 = 0x11;
const COPY: u8 = 0x28;
const FROM_INTEGER: u8 = 0x2a;
const TRUNCATE: u8 = 0x2c;
const COMPARE: u8 = 0x2e;
const SQUARE_ROOT: u8 = 0x51;
const AND: u8 = 0x54;
const XOR: u8 = 0x57;
const ADD: u8 = 0x58;
const MULTIPLY: u8 = 0x59;
const CONVERT: u8 = 0x5a;
const SUBTRACT: u8 = 0x5c;
const DIVIDE: u8 = 0x5e;
const FROM_GPR: u8 = 0x6e;

/// A single or double register of the guest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Float {
    number: u8,
    width: Width,
}

/// What is known of the floating-point unit. A register's home is always up to date.
#[derive(Clone)]
pub(super) struct Floats {
    copies: [Option<Float>; FLOAT_HOSTS],
    /// The bits of `%fprs` that are known to be set.
    pub fprs: u8,
    is_on: bool,
    cannot_trap: bool,
    /// What [`crate::jit::context::Context::last_fpop`] has yet to be told.
    pub last_fpop: u32,
}

impl Floats {
    pub const UNKNOWN: Floats = Floats {
        copies: [None; FLOAT_HOSTS],
        fprs: 0,
        is_on: false,
        cannot_trap: false,
        last_fpop: NO_FPOP,
    };

    pub fn has_copies(&self) -> bool {
        self.copies.iter().any(Option::is_some)
    }
}

pub(super) fn fsr() -> Mem {
    field!(fpu).plus(Fpu::FSR_OFFSET as i32)
}

fn gsr() -> Mem {
    field!(fpu).plus(Fpu::GSR_OFFSET as i32)
}

impl Float {
    fn home(self) -> Mem {
        let word = if self.width == W32 { self.number ^ 1 } else { self.number };
        field!(fpu).plus(Fpu::WORDS_OFFSET as i32 + 4 * i32::from(word))
    }

    fn overlaps(self, other: Float) -> bool {
        let shift = u8::from(self.width == W64 || other.width == W64);
        self.number >> shift == other.number >> shift
    }

    fn scalar(self, opcode: u8) -> (Prefix, u8, u8) {
        (if self.width == W32 { Prefix::PF3 } else { Prefix::PF2 }, 1, opcode)
    }

    fn constant(self, offset: usize) -> Mem {
        let index = usize::from(self.width == W64);
        field!(float_constants).plus((index * size_of::<FloatConstants>() + offset) as i32)
    }
}

/// The registers of an instruction. One that it lacks is `%f0`.
#[derive(Clone, Copy)]
struct FloatOperands {
    a: Float,
    b: Float,
    to: Float,
}

/// The opcode of an FPop that is one operation on the host, and whether it may round a tiny result.
fn arithmetic(op: Op) -> Option<(u8, bool)> {
    Some(match op {
        Op::Fadds | Op::Faddd => (ADD, false),
        Op::Fsubs | Op::Fsubd => (SUBTRACT, false),
        Op::Fmuls | Op::Fmuld => (MULTIPLY, true),
        Op::Fdivs | Op::Fdivd => (DIVIDE, true),
        Op::Fsqrts | Op::Fsqrtd => (SQUARE_ROOT, false),
        Op::Fstod => (CONVERT, false),
        Op::Fdtos => (CONVERT, true),
        _ => return None,
    })
}

impl Emitter<'_> {
    /// `None` if a register is a quad, or does not exist.
    fn float_operands(&self, insn: Instruction) -> Option<FloatOperands> {
        let none = Float { number: 0, width: W32 };
        let mut all = FloatOperands { a: none, b: none, to: none };
        for field in insn.op().row().fields {
            let (place, reg, precision): (_, FloatReg, _) = match *field {
                Field::Fs1(size) => (&mut all.a, insn.fs1(size), size),
                Field::Fs2(size) => (&mut all.b, insn.fs2(size), size),
                Field::Fd(size) => (&mut all.to, insn.fd(size), size),
                _ => continue,
            };
            if precision == Precision::Quad || reg.number() >= 32 && self.word == W32 {
                return None;
            }
            let width = if precision == Precision::Single { W32 } else { W64 };
            *place = Float { number: reg.number() as u8, width };
        }
        Some(all)
    }

    /// `false`, with nothing emitted, for an instruction that is left to the interpreter's code.
    pub(super) fn float(&mut self, insn: Instruction) -> bool {
        use Op::*;
        let Some(regs) = self.float_operands(insn) else { return false };
        let is_block = names_address_space(insn)
            && insn.asi().is_none_or(|asi| asi == ASI_BLOCK)
            && regs.to.number % 16 == 0;
        match insn.op() {
            Ldf | Lddf => self.load_floats(insn, regs.to, 1),
            Stf | Stdf => self.store_floats(insn, regs.to, 1),
            Lddfa if is_block => self.load_floats(insn, regs.to, 8),
            Stdfa if is_block => self.store_floats(insn, regs.to, 8),
            Fmovs | Fmovd | Fnegs | Fnegd | Fabss | Fabsd => self.copy_float(insn, regs),
            Fcmps | Fcmpd | Fcmpes | Fcmped => self.compare_floats(insn, regs),
            Fitos | Fitod | Fxtos | Fxtod => self.float_of_integer(insn, regs),
            Fstoi | Fdtoi | Fstox | Fdtox => self.integer_of_float(insn, regs),
            Fmovsicc | Fmovdicc | Fmovsfcc | Fmovdfcc | Fmovrs | Fmovrd => {
                self.move_float_if(insn, regs)
            }
            Fzero | Fzeros | Fsrc1 | Fsrc1s | Fsrc2 | Fsrc2s | Faligndata => {
                self.graphics(insn, regs)
            }
            Alignaddr => self.align_address(insn),
            Stfsr | Stxfsr => self.store_fsr(insn),
            op if op == Fsmuld || arithmetic(op).is_some() => self.calculate(insn, regs),
            _ => return false,
        }
        true
    }

    /// What a loop's head may take for granted: what holds now, and copies of its running values.
    pub(super) fn plan_floats(&self, head: usize) -> Floats {
        let mut floats = Floats { last_fpop: NO_FPOP, ..self.state.floats.clone() };
        let body = self.region.blocks.iter().zip(&self.graph.nodes);
        let body = body.filter(|(_, node)| node.in_loop == Some(head));
        let all = body.flat_map(|(block, _)| block.instructions());
        let all: Vec<_> = all
            .filter(|it| arithmetic(it.op()).is_some())
            .filter_map(|it| self.float_operands(it))
            .collect();
        if all.is_empty() {
            return Floats::UNKNOWN;
        }
        for reg in all.iter().filter(|it| it.to == it.a || it.to == it.b).map(|it| it.to) {
            let is_kept = floats.copies.iter().flatten().any(|copy| copy.overlaps(reg));
            if let Some(free) = floats.copies.iter_mut().find(|it| it.is_none() && !is_kept) {
                *free = Some(reg);
            }
        }
        floats
    }

    /// Exits unless the unit is as `wanted` has it, and makes its copies.
    pub(super) fn conform_floats(&mut self, wanted: &Floats) {
        if wanted.is_on {
            self.require_float(wanted.cannot_trap);
        }
        for bit in [1, 2, 4].into_iter().filter(|bit| wanted.fprs & bit != 0) {
            if self.state.floats.fprs & bit == 0 {
                self.asm.test_immediate(W8, field!(fprs), bit.into());
                self.exit_if(Cc::EQUAL);
            }
        }
        for (index, reg) in wanted.copies.iter().enumerate().filter_map(|(n, it)| Some((n, (*it)?)))
        {
            let (to, copies) = (FIRST_FLOAT_HOST + index as u8, &mut self.state.floats.copies);
            match copies.iter().position(|copy| *copy == Some(reg)) {
                _ if copies[index] == Some(reg) => {}
                Some(from) => {
                    let from = Xmm(FIRST_FLOAT_HOST + from as u8);
                    self.asm.vex(W32, (Prefix::None, 1, COPY), [to, 0], from);
                }
                None => self.asm.vex(W32, reg.scalar(LOAD), [to, 0], reg.home()),
            }
            copies[index] = Some(reg);
        }
    }

    /// Exits if the unit is off or, if `may_raise`, has a trap enabled.
    pub(super) fn require_float(&mut self, may_raise: bool) {
        let floats = &mut self.state.floats;
        if !(if may_raise { floats.cannot_trap } else { floats.is_on }) {
            (floats.is_on, floats.cannot_trap) = (true, floats.cannot_trap || may_raise);
            let flag = if may_raise { field!(float_may_trap) } else { field!(float_is_off) };
            self.asm.alu_immediate(W8, Alu::Cmp, flag, 0);
            self.exit_if(!Cc::EQUAL);
        }
    }

    fn note_float_use(&mut self, written: Option<Float>) {
        let dirty = |reg: Float| if reg.number < 32 { FPRS_DIRTY_LOWER } else { FPRS_DIRTY_UPPER };
        let bits = FPRS_ENABLED | written.map_or(0, dirty);
        if bits & !self.state.floats.fprs != 0 {
            self.state.floats.fprs |= bits;
            self.asm.alu_immediate(W8, Alu::Or, field!(fprs), bits.into());
        }
    }

    /// Ends an FPop that may raise an exception.
    fn note_fpop(&mut self, insn: Instruction, operands: [Xmm; 2]) {
        self.output.has_fpops = true;
        // If the next FPop exits, the interpreter executes it before anything is seen.
        let next = self.rest.iter().find(|next| !is_pure(**next));
        if next.is_some_and(|next| {
            arithmetic(next.op()).is_some() && self.float_operands(*next).is_some()
        }) {
            self.state.floats.last_fpop = EXACT_FPOP;
            return;
        }
        for (kept, operand) in LAST_OPERANDS.into_iter().zip(operands) {
            self.asm.vex(W32, (Prefix::None, 1, COPY), [kept.0, 0], operand);
        }
        self.state.floats.last_fpop = self.number(insn) + 1;
    }

    /// A host register that holds nothing.
    fn spare_float(&mut self) -> Xmm {
        let used = &self.last_used[16..];
        let at_head = self.loop_head.and_then(|head| self.starts[head].1.as_ref());
        let cost = |index: &usize| {
            let is_promised = at_head.is_some_and(|it| it.floats.copies[*index].is_some());
            let is_held = self.state.floats.copies[*index].is_some();
            (used[*index] == self.clock, is_held, is_promised, used[*index])
        };
        let index = (0..FLOAT_HOSTS).min_by_key(cost).unwrap_or_default();
        self.state.floats.copies[index] = None;
        self.use_float(index)
    }

    fn use_float(&mut self, index: usize) -> Xmm {
        self.last_used[16 + index] = self.clock;
        Xmm(FIRST_FLOAT_HOST + index as u8)
    }

    fn read_float(&mut self, reg: Float) -> Xmm {
        if let Some(index) = self.state.floats.copies.iter().position(|copy| *copy == Some(reg)) {
            return self.use_float(index);
        }
        let host = self.spare_float();
        self.asm.vex(W32, reg.scalar(LOAD), [host.0, 0], reg.home());
        self.state.floats.copies[usize::from(host.0 - FIRST_FLOAT_HOST)] = Some(reg);
        host
    }

    /// The home of `reg` has changed, and `copy` may have the new value.
    fn note_written(&mut self, reg: Float, copy: Option<Xmm>) {
        let copies = &mut self.state.floats.copies;
        copies.iter_mut().for_each(|old| *old = old.filter(|old| !old.overlaps(reg)));
        if let Some(host) = copy {
            copies[usize::from(host.0 - FIRST_FLOAT_HOST)] = Some(reg);
        }
        self.note_float_use(Some(reg));
    }

    fn write_float(&mut self, reg: Float, host: Xmm) {
        self.asm.vex(W32, reg.scalar(STORE), [host.0, 0], reg.home());
        self.note_written(reg, Some(host));
    }

    fn write_float_bits(&mut self, reg: Float, bits: Gpr, keeps_copy: bool) {
        self.asm.store(reg.width, reg.home(), bits);
        let copy = keeps_copy.then(|| self.spare_float());
        if let Some(host) = copy {
            self.asm.vex(reg.width, (Prefix::P66, 1, FROM_GPR), [host.0, 0], bits);
        }
        self.note_written(reg, copy);
    }

    /// Gives each of `count` registers with its place in the host.
    fn locate_floats(
        &mut self,
        insn: Instruction,
        access: Access,
        first: Float,
        count: u8,
    ) -> impl Iterator<Item = (Float, Mem)> + use<> {
        self.require_float(false);
        let space = if count == 1 { ASI_PRIMARY } else { ASI_BLOCK };
        let place = self.locate(insn, access, count * first.width as u8, space);
        let nth = move |n: u8| Float { number: first.number + 2 * n, ..first };
        (0..count).map(move |n| (nth(n), place.plus(8 * i32::from(n))))
    }

    fn load_floats(&mut self, insn: Instruction, first: Float, count: u8) {
        for (reg, place) in self.locate_floats(insn, Access::Load, first, count) {
            self.asm.load_swapped(reg.width, RDX, place);
            self.write_float_bits(reg, RDX, count == 1);
        }
    }

    fn store_floats(&mut self, insn: Instruction, first: Float, count: u8) {
        for (reg, place) in self.locate_floats(insn, Access::Store, first, count) {
            self.asm.mov(reg.width, RDX, reg.home());
            self.asm.store_swapped(reg.width, place, RDX);
        }
        self.note_float_use(None);
    }

    /// Software floating point reads the rounding mode so at every operation.
    fn store_fsr(&mut self, insn: Instruction) {
        self.require_float(false);
        self.store_last_fpop();
        // After a trap, the store must also clear its type.
        self.asm.test_immediate(W32, fsr(), Fpu::TRAP_TYPE_MASK);
        self.exit_if(!Cc::EQUAL);
        let routine = self.routines.settle_fsr;
        self.asm.alu_immediate(W32, Alu::Cmp, field!(last_fpop), NO_FPOP as i32);
        self.detour_here(!Cc::EQUAL, move |emitter| emitter.asm.call(routine));
        let width = if insn.op() == Op::Stfsr { W32 } else { W64 };
        let place = self.locate(insn, Access::Store, width as u8, ASI_PRIMARY);
        self.asm.mov(width, RDX, fsr());
        self.asm.store_swapped(width, place, RDX);
        self.note_float_use(None);
    }

    fn compare(&mut self, like: Float, first: Xmm, second: impl Into<Rm>) {
        let prefix = if like.width == W32 { Prefix::None } else { Prefix::P66 };
        self.asm.vex(W32, (prefix, 1, COMPARE), [first.0, 0], second);
    }

    fn calculate(&mut self, insn: Instruction, FloatOperands { a, b, to }: FloatOperands) {
        self.require_float(true);
        let (opcode, may_be_tiny) = arithmetic(insn.op()).unwrap_or((MULTIPLY, false));
        let second = self.read_float(b);
        let first =
            if matches!(opcode, SQUARE_ROOT | CONVERT) { second } else { self.read_float(a) };
        let result = self.spare_float();
        if insn.op() == Op::Fsmuld {
            for (wide, single) in SCRATCH.into_iter().zip([first, second]) {
                self.asm.vex(W32, b.scalar(CONVERT), [wide.0, single.0], single);
            }
            self.asm.vex(W32, to.scalar(opcode), [result.0, SCRATCH[0].0], SCRATCH[1]);
        } else {
            self.asm.vex(W32, b.scalar(opcode), [result.0, first.0], second);
        }
        if may_be_tiny {
            let magnitude = to.constant(offset_of!(FloatConstants, magnitude));
            self.asm.vex(W32, (Prefix::None, 1, AND), [SCRATCH[0].0, result.0], magnitude);
            self.compare(to, SCRATCH[0], to.constant(offset_of!(FloatConstants, least_normal)));
        } else {
            self.compare(to, result, result);
        }
        // A NaN sets both flags.
        self.exit_if(if may_be_tiny { Cc::EQUAL } else { Cc::PARITY });
        self.note_fpop(insn, [first, second]);
        self.write_float(to, result);
    }

    fn copy_float(&mut self, insn: Instruction, FloatOperands { b, to, .. }: FloatOperands) {
        self.require_float(false);
        let (from, result) = (self.read_float(b), self.spare_float());
        let (opcode, first, second) = match insn.op() {
            Op::Fnegs | Op::Fnegd => {
                (XOR, from.0, to.constant(offset_of!(FloatConstants, sign)).into())
            }
            Op::Fabss | Op::Fabsd => {
                (AND, from.0, to.constant(offset_of!(FloatConstants, magnitude)).into())
            }
            _ => (COPY, 0, Rm::from(from)),
        };
        self.asm.vex(W32, (Prefix::None, 1, opcode), [result.0, first], second);
        self.state.floats.last_fpop = EXACT_FPOP;
        self.write_float(to, result);
    }

    fn compare_floats(&mut self, insn: Instruction, FloatOperands { a, b, .. }: FloatOperands) {
        // A signalling NaN sets a flag of the host's.
        self.require_float(true);
        self.output.has_fpops = true;
        let (first, second) = (self.read_float(a), self.read_float(b));
        self.asm.alu(W32, Alu::Xor, RAX, RAX);
        self.compare(a, first, second);
        self.exit_if(Cc::PARITY);
        // 0 if equal, 1 if less and 2 if greater.
        self.asm.set_if(!Cc::BELOW_OR_EQUAL, RAX);
        self.asm.alu(W32, Alu::Adc, RAX, RAX);
        let shift = match insn.codes() {
            ConditionCodes::Fcc(n) if self.shape.arch.has_v9_cpu() => fcc_shift(n),
            _ => fcc_shift(0),
        };
        self.asm.rotate_right(W64, RCX, fsr(), shift);
        self.asm.alu_immediate(W64, Alu::And, RCX, !3);
        self.asm.alu(W64, Alu::Or, RCX, RAX);
        self.asm.shift(W64, Shift::Rol, RCX, shift);
        self.asm.store(W64, fsr(), RCX);
        self.state.floats.last_fpop = EXACT_FPOP;
        self.note_float_use(None);
    }

    fn float_of_integer(&mut self, insn: Instruction, FloatOperands { b, to, .. }: FloatOperands) {
        self.require_float(true);
        let (from, result) = (self.read_float(b), self.spare_float());
        self.asm.vex(b.width, to.scalar(FROM_INTEGER), [result.0, from.0], b.home());
        self.note_fpop(insn, [from, from]);
        self.write_float(to, result);
    }

    fn integer_of_float(&mut self, insn: Instruction, FloatOperands { b, to, .. }: FloatOperands) {
        self.require_float(true);
        let from = self.read_float(b);
        self.asm.vex(to.width, b.scalar(TRUNCATE), [RAX.0, 0], from);
        // The host gives the least integer for whatever does not fit.
        self.asm.alu_immediate(to.width, Alu::Cmp, RAX, 1);
        self.exit_if(Cc::OVERFLOW);
        self.note_fpop(insn, [from, from]);
        self.write_float_bits(to, RAX, false);
    }

    fn move_float_if(&mut self, insn: Instruction, FloatOperands { b, to, .. }: FloatOperands) {
        self.require_float(false);
        let holds = self.condition(insn);
        self.asm.mov(to.width, RDX, to.home());
        self.asm.mov(b.width, RAX, b.home());
        self.asm.move_if(holds, RDX, RAX);
        self.state.floats.last_fpop = EXACT_FPOP;
        self.write_float_bits(to, RDX, true);
    }

    fn graphics(&mut self, insn: Instruction, FloatOperands { a, b, to }: FloatOperands) {
        self.require_float(false);
        match insn.op() {
            Op::Fzero | Op::Fzeros => self.asm.mov_constant(RAX, 0),
            Op::Fsrc2 | Op::Fsrc2s => self.asm.mov(b.width, RAX, b.home()),
            _ => self.asm.mov(a.width, RAX, a.home()),
        }
        if insn.op() == Op::Faligndata {
            self.asm.mov(W32, RCX, gsr());
            self.asm.shift(W32, Shift::Shl, RCX, 3);
            self.asm.mov(W64, RDX, b.home());
            // `shld rax, rdx, cl`, which ignores the bits above the alignment.
            self.asm.op(W64, &[0x0f, 0xa5], RDX.0, RAX);
        }
        self.write_float_bits(to, RAX, false);
    }

    fn align_address(&mut self, insn: Instruction) {
        self.require_float(false);
        let (a, b) = self.operands(insn);
        self.add(W64, RAX, a, b);
        self.asm.mov(W64, RCX, gsr());
        self.asm.alu(W64, Alu::Xor, RCX, RAX);
        self.asm.alu_immediate(W64, Alu::And, RCX, !7);
        self.asm.alu(W64, Alu::Xor, RCX, RAX);
        self.asm.store(W64, gsr(), RCX);
        self.asm.alu_immediate(W64, Alu::And, RAX, !7);
        self.write_value(insn.rd(), super::registers::Value::Host(RAX));
        self.note_float_use(None);
    }
}

//! Integer arithmetic, conditional moves and the simple state registers.

use sparcwalk_isa::{Instruction, Op, Reg, Source};

use super::{Emitter, codes::stored_term, registers::Value};
use crate::interpreter::state::{ASI, FPRS, PC, Y};
use crate::jit::context::{Formula, field};
use crate::jit::exit::Term;
use crate::jit::x86::{Alu, Cc, Gpr, Mem, RAX, RCX, RDX, Shift, Unary, Width, Width::*};

const ZERO: Value = Value::Constant(0);

impl Emitter<'_> {
    /// `false`, with nothing emitted, for an instruction that is not among these.
    pub(super) fn integer(&mut self, insn: Instruction) -> bool {
        let rd = insn.rd();
        match insn.op() {
            Op::Sethi => self.write_value(rd, Value::Constant(insn.high_constant())),
            Op::Add => self.binary(insn, Alu::Add, false),
            Op::Sub => self.binary(insn, Alu::Sub, false),
            Op::And | Op::Andn => self.binary(insn, Alu::And, insn.op() == Op::Andn),
            Op::Or | Op::Orn => self.binary(insn, Alu::Or, insn.op() == Op::Orn),
            Op::Xor | Op::Xnor => self.binary(insn, Alu::Xor, insn.op() == Op::Xnor),
            Op::Addcc => self.coded(insn, Formula::Add, Alu::Add),
            Op::Subcc => self.coded(insn, Formula::Subtract, Alu::Sub),
            Op::Andcc if rd == Reg::G0 => self.coded(insn, Formula::And, Alu::And),
            Op::Andcc | Op::Andncc => self.logical(insn, Alu::And, insn.op() == Op::Andncc),
            Op::Orcc | Op::Orncc => self.logical(insn, Alu::Or, insn.op() == Op::Orncc),
            Op::Xorcc | Op::Xnorcc => self.logical(insn, Alu::Xor, insn.op() == Op::Xnorcc),
            Op::Addx | Op::Addxcc => self.with_carry(insn, Alu::Adc),
            Op::Subx | Op::Subxcc => self.with_carry(insn, Alu::Sbb),
            Op::Sll => self.shift(insn, Shift::Shl, 31),
            Op::Srl => self.shift(insn, Shift::Shr, 31),
            Op::Sra => self.shift(insn, Shift::Sar, 31),
            Op::Sllx => self.shift(insn, Shift::Shl, 63),
            Op::Srlx => self.shift(insn, Shift::Shr, 63),
            Op::Srax => self.shift(insn, Shift::Sar, 63),
            Op::Mulx | Op::Umul | Op::Smul => self.multiply(insn),
            Op::Udivx | Op::Sdivx | Op::Udiv | Op::Sdiv => self.divide(insn),
            Op::Movicc | Op::Movfcc => self.move_if(insn, 11),
            Op::Movr => self.move_if(insn, 10),
            Op::Rdasr => return self.read_state(insn),
            Op::Wrasr => return self.write_state(insn),
            _ => return false,
        }
        true
    }

    pub(super) fn operands(&mut self, insn: Instruction) -> (Value, Value) {
        (self.read(insn.rs1()), self.read_source(insn.source()))
    }

    /// Adds two values that have been read. It uses `rcx`.
    pub(super) fn add(&mut self, width: Width, to: Gpr, a: Value, b: Value) {
        match (a, b) {
            (Value::Constant(a), Value::Constant(b)) => {
                let sum = a.wrapping_add(b);
                self.asm.mov_constant(to, if width == W64 { sum } else { (sum as u32).into() });
            }
            (Value::Constant(_), _) => self.add(width, to, b, a),
            (Value::Host(a), ZERO) => self.asm.mov(width, to, a),
            (Value::Host(a), Value::Constant(b)) if width.immediate(b).is_some() => {
                self.asm.lea(width, to, Mem::at(a, b as i32));
            }
            _ => {
                let (a, b) = (self.in_host(a, RCX), self.in_host(b, RCX));
                self.asm.lea(width, to, Mem::at(a, 0).indexed(b, 0));
            }
        }
    }

    fn binary(&mut self, insn: Instruction, alu: Alu, inverts: bool) {
        if insn.rd() == Reg::G0 {
            return;
        }
        match self.inverted_operands(insn, inverts) {
            (Value::Constant(a), Value::Constant(b)) => {
                let result = match alu {
                    Alu::Add => a.wrapping_add(b),
                    Alu::Sub => a.wrapping_sub(b),
                    Alu::And => a & b,
                    Alu::Or => a | b,
                    _ => a ^ b,
                };
                self.write_value(insn.rd(), Value::Constant(result));
            }
            (a, b) => {
                let to = self.write(insn.rd());
                self.compute(alu, to, a, b);
            }
        }
    }

    fn inverted_operands(&mut self, insn: Instruction, inverts: bool) -> (Value, Value) {
        match self.operands(insn) {
            (a, Value::Constant(b)) if inverts => (a, Value::Constant(!b)),
            (a, b) if inverts => {
                self.load(RAX, b);
                self.asm.unary(self.word, Unary::Not, RAX);
                (a, Value::Host(RAX))
            }
            operands => operands,
        }
    }

    fn compute(&mut self, alu: Alu, to: Gpr, a: Value, b: Value) {
        let word = self.word;
        match (alu, a, b) {
            (Alu::Add, ..) | (Alu::Or, ZERO, _) | (Alu::Or, _, ZERO) => self.add(word, to, a, b),
            (Alu::Sub, _, Value::Constant(b)) => {
                self.add(word, to, a, Value::Constant(b.wrapping_neg()));
            }
            (Alu::Sub, ..) if b == Value::Host(to) => {
                self.load(RAX, a);
                self.alu(word, alu, RAX, b, RCX);
                self.asm.mov(word, to, RAX);
            }
            _ => {
                let swaps =
                    alu != Alu::Sub && (b == Value::Host(to) || matches!(a, Value::Constant(_)));
                let (a, b) = if swaps { (b, a) } else { (a, b) };
                self.load(to, a);
                self.alu(word, alu, to, b, RCX);
            }
        }
    }

    fn coded(&mut self, insn: Instruction, formula: Formula, alu: Alu) {
        self.operands(insn);
        self.set_codes(
            formula,
            [Source::Register(insn.rs1()), insn.source()].map(|it| self.term(it)),
        );
        self.binary(insn, alu, false);
    }

    /// The codes of a logical operation are those of its result less zero.
    fn logical(&mut self, insn: Instruction, alu: Alu, inverts: bool) {
        self.state.codes = None;
        let result = if insn.rd() != Reg::G0 {
            self.binary(insn, alu, inverts);
            self.term(Source::Register(insn.rd()))
        } else if insn.op() == Op::Orcc && insn.rs1() == Reg::G0 {
            self.term(insn.source())
        } else {
            let (a, b) = self.inverted_operands(insn, inverts);
            self.compute(alu, RDX, a, b);
            self.asm.store(W64, stored_term(0), RDX);
            Term::Stored
        };
        self.set_codes(Formula::Subtract, [result, Term::Constant(0)]);
    }

    fn with_carry(&mut self, insn: Instruction, alu: Alu) {
        let (a, b) = self.operands(insn);
        self.load_codes(W32);
        if matches!(insn.op(), Op::Addxcc | Op::Subxcc) {
            let formula = if alu == Alu::Adc { Formula::Add } else { Formula::Subtract };
            self.asm.set_if(Cc::BELOW, RCX);
            self.asm.lea(W32, RCX, Mem::at(RCX, formula as i32));
            self.asm.store(W8, field!(codes.formula), RCX);
            self.store(stored_term(0), a);
            self.store(stored_term(1), b);
            self.state.codes = None;
        }
        self.load(RAX, a);
        self.alu(self.word, alu, RAX, b, RCX);
        self.write_value(insn.rd(), Value::Host(RAX));
    }

    fn shift(&mut self, insn: Instruction, shift: Shift, most: u64) {
        let (a, b) = self.operands(insn);
        let is_narrow = most == 31 && shift != Shift::Shl;
        if let (Value::Constant(a), Value::Constant(b), Shift::Shl) = (a, b, shift) {
            return self.write_value(insn.rd(), Value::Constant(a << (b & most)));
        }
        let (mut from, to) = (self.in_host(a, RAX), self.write(insn.rd()));
        let mut width = if is_narrow { W32 } else { self.word };
        if is_narrow && shift == Shift::Sar && self.word == W64 {
            let wide = if matches!(b, Value::Constant(_)) { to } else { RAX };
            self.asm.extend(Some(W64), wide, W32, from);
            (from, width) = (wide, W64);
        }
        if let Value::Constant(count) = b {
            if from != to || width == W32 && count & most == 0 {
                self.asm.mov(width, to, from);
            }
            if count & most != 0 {
                self.asm.shift(width, shift, to, (count & most) as u8);
            }
            return;
        }
        let mut count = self.in_host(b, RCX);
        if width == W64 && most == 31 {
            self.asm.mov(W32, RCX, count);
            self.asm.alu_immediate(W32, Alu::And, RCX, 31);
            count = RCX;
        }
        self.asm.shift_by(width, shift, to, from, count);
    }

    /// Puts the low half of a value in a scratch register.
    fn widen(&mut self, to: Gpr, value: Value, is_signed: bool) {
        let from = self.rm(value, to);
        self.asm.extend(is_signed.then_some(W64), to, W32, from);
    }

    fn multiply(&mut self, insn: Instruction) {
        let (a, b) = self.operands(insn);
        if insn.op() == Op::Mulx {
            let to = self.write(insn.rd());
            let (a, b) = if b == Value::Host(to) { (b, a) } else { (a, b) };
            let by = self.rm(b, RCX);
            self.load(to, a);
            return self.asm.multiply(W64, to, by);
        }
        self.widen(RAX, a, insn.op() == Op::Smul);
        self.widen(RCX, b, insn.op() == Op::Smul);
        self.asm.multiply(W64, RAX, RCX);
        self.asm.rotate_right(W64, RCX, RAX, 32);
        self.asm.store(W32, field!(y), RCX);
        let to = self.write(insn.rd());
        self.asm.mov(self.word, to, RAX);
    }

    /// It exits wherever the host's division would trap, or the guest's saturate.
    fn divide(&mut self, insn: Instruction) {
        let (a, b) = self.operands(insn);
        let (exit, is_signed) = (self.exit(), matches!(insn.op(), Op::Sdiv | Op::Sdivx));
        let is_narrow = matches!(insn.op(), Op::Udiv | Op::Sdiv);
        if is_narrow {
            self.widen(RCX, b, is_signed);
            self.widen(RAX, a, false);
            self.asm.mov(W32, RDX, field!(y));
            self.asm.shift(W64, Shift::Shl, RDX, 32);
            self.asm.alu(W64, Alu::Or, RAX, RDX);
        } else {
            self.load(RCX, b);
            self.load(RAX, a);
        }
        self.asm.lea(W64, RDX, Mem::at(RCX, is_signed.into()));
        self.asm.alu_immediate(W64, Alu::Cmp, RDX, is_signed.into());
        self.asm.jump_if(Cc::BELOW_OR_EQUAL, exit);
        if is_signed {
            self.asm.mov(W64, RDX, RAX);
            self.asm.shift(W64, Shift::Sar, RDX, 63);
        } else {
            self.asm.mov_constant(RDX, 0);
        }
        self.asm.unary(W64, if is_signed { Unary::Idiv } else { Unary::Div }, RCX);
        if is_narrow {
            self.widen(RCX, Value::Host(RAX), is_signed);
            self.asm.alu(W64, Alu::Cmp, RAX, RCX);
            self.asm.jump_if(!Cc::EQUAL, exit);
        }
        let to = self.write(insn.rd());
        self.asm.mov(self.word, to, RAX);
    }

    fn move_if(&mut self, insn: Instruction, immediate_width: u32) {
        if insn.rd() == Reg::G0 {
            return;
        }
        let value = self.read_source(insn.source_of_width(immediate_width));
        let to = self.host_of(insn.rd());
        let holds = self.condition(insn);
        self.write(insn.rd());
        let value = self.rm(value, RCX);
        self.asm.move_if(holds, to, value);
    }

    fn read_state(&mut self, insn: Instruction) -> bool {
        if insn.rs1().number() == PC {
            self.write_value(insn.rd(), Value::Constant(self.pc.0));
            return true;
        }
        let Some((width, place)) = state_field(insn.rs1()) else { return false };
        let to = self.write(insn.rd());
        self.asm.extend(None, to, width, place);
        true
    }

    fn write_state(&mut self, insn: Instruction) -> bool {
        let Some((width, place)) = state_field(insn.rd()) else { return false };
        let (a, b) = self.operands(insn);
        self.compute(Alu::Xor, RAX, a, b);
        if insn.rd().number() == FPRS {
            self.asm.alu_immediate(W32, Alu::And, RAX, 7);
            self.state.floats.fprs = 0;
        }
        self.asm.store(width, place, RAX);
        true
    }
}

fn state_field(number: Reg) -> Option<(Width, Mem)> {
    match number.number() {
        Y => Some((W32, field!(y))),
        ASI => Some((W8, field!(asi))),
        FPRS => Some((W8, field!(fprs))),
        _ => None,
    }
}

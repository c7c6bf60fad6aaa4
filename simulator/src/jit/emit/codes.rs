//! Condition codes. An instruction that sets them only notes its operands, and one that tests
//! them does the comparison, so the two become the host's compare and jump.

use sparcwalk_isa::{ConditionCodes, Instruction, Op, Reg, Source};

use super::{Emitter, registers::Place, registers::Value};
use crate::fpu::fcc_shift;
use crate::jit::context::{Formula, field};
use crate::jit::exit::{LazyCodes, Term};
use crate::jit::operands::{RegSet, bit};
use crate::jit::x86::{Alu, Cc, Mem, RAX, RCX, RDX, Width, Width::*};

pub(super) fn stored_term(index: usize) -> Mem {
    field!(codes.terms).plus(8 * index as i32)
}

impl Emitter<'_> {
    pub(super) fn set_codes(&mut self, formula: Formula, terms: [Term; 2]) {
        self.state.codes = Some(LazyCodes { formula, terms });
        self.state.has_stored_codes = false;
    }

    pub(super) fn term(&self, source: Source) -> Term {
        match source {
            Source::Immediate(value) => Term::Constant(value as i32),
            Source::Register(reg) => match self.state.place(reg) {
                Place::Constant(value) => {
                    W64.immediate(value).map_or(Term::Guest(reg), Term::Constant)
                }
                _ => Term::Guest(reg),
            },
        }
    }

    fn term_value(&self, codes: LazyCodes, index: usize) -> Value {
        match codes.terms[index] {
            Term::Guest(reg) => self.peek(reg),
            Term::Constant(value) => Value::Constant(value as u64),
            Term::Stored => Value::Memory(stored_term(index)),
        }
    }

    /// Stores the terms that are in these registers, which are about to change.
    pub(super) fn release_terms(&mut self, set: RegSet) {
        let Some(mut codes) = self.state.codes else { return };
        for index in 0..2 {
            if matches!(codes.terms[index], Term::Guest(reg) if set & bit(reg) != 0) {
                if !self.state.has_stored_codes {
                    self.store(stored_term(index), self.term_value(codes, index));
                }
                codes.terms[index] = Term::Stored;
            }
        }
        self.state.codes = Some(codes);
    }

    pub(super) fn owes_codes(&self) -> bool {
        self.state.codes.is_some() && !self.state.has_stored_codes
    }

    /// It uses `rcx` and `rdx`.
    pub(super) fn store_codes(&mut self) {
        let Some(mut codes) = self.state.codes.filter(|_| self.owes_codes()) else { return };
        if codes.formula == Formula::And {
            self.load(RDX, self.term_value(codes, 0));
            self.alu(W64, Alu::And, RDX, self.term_value(codes, 1), RCX);
            self.asm.store(W64, stored_term(0), RDX);
            codes =
                LazyCodes { formula: Formula::Subtract, terms: [Term::Stored, Term::Constant(0)] };
        }
        for index in (0..2).filter(|index| codes.terms[*index] != Term::Stored) {
            self.store(stored_term(index), self.term_value(codes, index));
        }
        self.asm.mov_immediate(W8, field!(codes.formula), codes.formula as i32);
        (self.state.codes, self.state.has_stored_codes) = (Some(codes), true);
    }

    /// Sets the host's flags to `icc` or `xcc`. It uses `rax` and `rcx`.
    pub(super) fn load_codes(&mut self, width: Width) {
        let Some(codes) = self.state.codes else {
            let routine = self.routines.load_codes[usize::from(width == W64)];
            self.asm.alu_immediate(W8, Alu::Cmp, field!(codes.formula), Formula::Subtract as i32);
            let back = self.detour(!Cc::EQUAL, move |emitter| emitter.asm.call(routine));
            self.asm.mov(W64, RAX, stored_term(0));
            self.asm.alu(width, Alu::Cmp, RAX, stored_term(1));
            return self.asm.define(back);
        };
        let [a, b] = [0, 1].map(|index| self.term_value(codes, index));
        let immediate = match b {
            Value::Constant(value) => width.immediate(value),
            _ => None,
        };
        match (codes.formula, immediate) {
            (Formula::Add, _) => {
                self.load(RAX, a);
                self.alu(width, Alu::Add, RAX, b, RCX);
            }
            (formula, Some(immediate)) => match self.rm(a, RAX) {
                a if formula == Formula::And => self.asm.test_immediate(width, a, immediate),
                a => self.asm.alu_immediate(width, Alu::Cmp, a, immediate),
            },
            (formula, None) => match (self.in_host(a, RAX), self.rm(b, RCX)) {
                (a, b) if formula == Formula::And => self.asm.test(width, a, b),
                (a, b) => self.asm.alu(width, Alu::Cmp, a, b),
            },
        }
    }

    /// Tests the condition of a branch, trap or move, and gives the host's name for it. It uses
    /// `rax` and `rcx`, and leaves the state as it is.
    pub(super) fn condition(&mut self, insn: Instruction) -> Cc {
        if matches!(insn.op(), Op::Bpr | Op::Movr | Op::Fmovrs | Op::Fmovrd) {
            return self
                .register_condition(insn.rs1(), |value| insn.register_condition().holds(value));
        }
        let width = match insn.codes() {
            ConditionCodes::Icc => W32,
            ConditionCodes::Xcc => W64,
            ConditionCodes::Fcc(n) => {
                let holding = (0..4).filter(|fcc| insn.float_condition().holds(*fcc));
                self.asm.rotate_right(W64, RAX, super::float::fsr(), fcc_shift(n));
                self.asm.alu_immediate(W32, Alu::And, RAX, 3);
                self.asm.mov_constant(RCX, holding.map(|fcc| 1 << fcc).sum());
                self.asm.op(W32, &[0x0f, 0xa3], RAX.0, RCX);
                return Cc::BELOW;
            }
        };
        let is_move = !insn.op().is_branch() && !matches!(insn.op(), Op::Ticc | Op::Tcc);
        let encoding = insn.bits(if is_move { 14 } else { 25 }, 4);
        let plain = match encoding & 7 {
            0 => None,
            1 => Some(Cc::EQUAL),
            2 => Some(Cc::LESS_OR_EQUAL),
            3 => Some(Cc::LESS),
            4 => Some(Cc::BELOW_OR_EQUAL),
            5 => Some(Cc::BELOW),
            6 => Some(Cc::SIGN),
            _ => Some(Cc::OVERFLOW),
        };
        match plain {
            Some(_) => self.load_codes(width),
            None => self.asm.alu(W32, Alu::Cmp, RAX, RAX),
        }
        let plain = plain.unwrap_or(!Cc::EQUAL);
        if encoding & 8 == 0 { plain } else { !plain }
    }

    fn register_condition(&mut self, reg: Reg, holds: impl Fn(i64) -> bool) -> Cc {
        let value = self.rm(self.peek(reg), RAX);
        self.asm.alu_immediate(W64, Alu::Cmp, value, 0);
        let plain = match (holds(-1) != holds(1), holds(0) != holds(1)) {
            (false, _) => Cc::EQUAL,
            (true, true) => Cc::LESS_OR_EQUAL,
            (true, false) => Cc::LESS,
        };
        if holds(1) { !plain } else { plain }
    }
}

//! Compiles the guards of the true stack's plain cases.

use sparcwalk_isa::Reg;

use super::{address_of_sp, registers::Value};
use crate::jit::Shape;
use crate::jit::context::{
    FRAME_HAS_LINK, FRAME_LEVEL, FRAME_LINK, FRAME_PC, FRAME_SP, LINK, WINDOW, field,
};
use crate::jit::x86::{Alu, Assembler, Cc, Label, Mem, RAX, RBP, RCX, RDX, Rm, Width::*};
use crate::truth::LINK_REGISTERS;
use crate::truth::plain::{ADAPTER_REACH, Guard};

/// What guards test. The caller's record is in `rcx`, and a transfer's target in `rax`.
pub(super) struct Subject {
    pub shape: Shape,
    /// Where `%sp`, `%o7`, `%fp` and `%i7` are.
    registers: [Value; 4],
    /// 1 if a `restore` is about to execute, and they are to hold after it.
    pub restores: i32,
    /// How far past its call a return goes.
    pub past: i32,
}

impl Subject {
    pub fn new(shape: Shape, value_of: impl Fn(Reg) -> Value) -> Subject {
        let registers = [Reg::SP, Reg::O7, LINK_REGISTERS[0], LINK_REGISTERS[1]].map(value_of);
        Subject { shape, registers, restores: 0, past: 8 }
    }

    /// Jumps to `fail` unless all of `guards` hold. It uses `rdx`.
    pub fn require(&self, asm: &mut Assembler, guards: &[Guard], fail: Label) {
        let [sp, o7, links @ ..] = self.registers;
        let (caller, pointer) = (|offset| Mem::at(RCX, offset), self.shape.pointer_width());
        let left_link = Mem::at(RBP, LINK - WINDOW);
        let operand = |asm: &mut Assembler, value| match value {
            Value::Host(host) => Rm::from(host),
            Value::Memory(memory) => memory.into(),
            Value::Constant(constant) => {
                asm.mov_constant(RDX, constant);
                RDX.into()
            }
        };
        let compare = |asm: &mut Assembler, width, with, holds: Cc| {
            asm.alu(width, Alu::Cmp, RDX, with);
            asm.jump_if(!holds, fail);
        };
        let level = |asm: &mut Assembler, holds| {
            asm.mov(W64, RDX, field!(frames.level));
            if self.restores != 0 {
                asm.alu_immediate(W64, Alu::Sub, RDX, self.restores);
            }
            compare(asm, W64, caller(FRAME_LEVEL), holds);
        };
        let true_sp = |asm: &mut Assembler| {
            let sp = operand(asm, sp);
            address_of_sp(asm, self.shape, RDX, sp);
        };
        let equal = |asm: &mut Assembler, values: &[Value], first: Mem| {
            for (value, offset) in values.iter().zip([0, 8]) {
                let value = operand(asm, *value);
                asm.mov(pointer, RDX, value);
                compare(asm, pointer, first.plus(offset), Cc::EQUAL);
            }
        };
        for guard in guards {
            match guard {
                Guard::InCallersWindow => level(asm, Cc::EQUAL),
                Guard::InOwnWindow => level(asm, !Cc::LESS_OR_EQUAL),
                Guard::NotPastCaller => level(asm, !Cc::LESS),
                Guard::AtCallersSp | Guard::BelowCallersSp => {
                    true_sp(asm);
                    let is_below = matches!(guard, Guard::BelowCallersSp);
                    let holds = if is_below { Cc::BELOW } else { Cc::EQUAL };
                    compare(asm, W64, caller(FRAME_SP), holds);
                }
                Guard::JustBelowCallersSp => {
                    true_sp(asm);
                    asm.alu(W64, Alu::Sub, RDX, caller(FRAME_SP));
                    asm.alu_immediate(W64, Alu::Cmp, RDX, -ADAPTER_REACH as i32);
                    asm.jump_if(Cc::BELOW, fail);
                }
                Guard::SpAsLeft => equal(asm, &[sp], left_link),
                Guard::Returns => {
                    asm.lea(W64, RDX, Mem::at(RAX, -self.past));
                    compare(asm, W64, caller(FRAME_PC), Cc::EQUAL);
                }
                Guard::DoesNotReturn => {
                    asm.lea(W64, RDX, Mem::at(RAX, -8));
                    asm.alu(W64, Alu::Sub, RDX, caller(FRAME_PC));
                    asm.alu_immediate(W64, Alu::Cmp, RDX, 4);
                    asm.jump_if(Cc::BELOW_OR_EQUAL, fail);
                }
                Guard::LinkedBySave => equal(asm, &links, left_link),
                Guard::LinkedAsAtCall => {
                    asm.alu_immediate(W8, Alu::Cmp, caller(FRAME_HAS_LINK), 0);
                    asm.jump_if(Cc::EQUAL, fail);
                    equal(asm, &links, caller(FRAME_LINK));
                }
                Guard::HoldsCall => equal(asm, &[o7], caller(FRAME_PC)),
            }
        }
    }
}

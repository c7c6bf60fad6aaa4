//! `save` and `restore`. Each moves `rbp`, and renames the registers that stay in view.

use sparcwalk_isa::{Instruction, Op, Reg};

use super::registers::{Place, State, Value};
use super::{Emitter, Subject};
use crate::jit::context::{FRAME_LEVEL, LINK, MARKS, WINDOW, field};
use crate::jit::operands::{RegSet, bit, members};
use crate::jit::region::End;
use crate::jit::x86::{Alu, Cc, Label, Mem, RAX, RBP, RCX, RDX, Width::*};
use crate::truth::plain::{RESTORE_IN_FRAME, RESTORE_TO_CALLER};

const OUTS: RegSet = 0xff << 8;
const LOCALS: RegSet = 0xff << 16;
const INS: RegSet = 0xff << 24;

impl Emitter<'_> {
    pub(super) fn save(&mut self, insn: Instruction) {
        let (a, b) = self.operands(insn);
        self.release_terms(OUTS | LOCALS | INS);
        self.write_back(LOCALS | INS);
        let exit = self.exit();
        if self.shape.keeps_truth {
            self.check_save(exit);
        }
        self.asm.alu(W64, Alu::Cmp, RBP, field!(windows.newest));
        self.call_if(!Cc::BELOW, self.routines.spill, exit);
        self.probe_window(exit);
        self.change_window(Some((insn.rd(), a, b)), OUTS, INS, WINDOW);
        if self.shape.keeps_truth {
            let left = Mem::at(RBP, -WINDOW);
            self.asm.alu_immediate(W64, Alu::Add, field!(frames.level), 1);
            self.store(left.plus(LINK), self.peek(Reg::FP));
            self.store(left.plus(LINK + 8), self.peek(Reg::I7));
            self.asm.mov_immediate(W32, left.plus(MARKS), 0);
        }
    }

    /// Leaves `insn` to the interpreter, unless what it puts in the sp is known to be quiet.
    pub(super) fn watch_sp(&mut self, insn: Instruction) {
        let terms = match (insn.op(), self.operands(insn)) {
            (Op::Save | Op::Add, terms) => Some(terms),
            (Op::Sub, (a, Value::Constant(b))) => Some((a, Value::Constant(b.wrapping_neg()))),
            _ => None,
        };
        let exit = self.exit();
        let Some((a, b)) = terms else { return self.asm.jump(exit) };
        self.add(self.word, RAX, a, b);
        self.asm.alu(self.word, Alu::Sub, RAX, field!(windows.quiet_sp));
        self.asm.alu(self.word, Alu::Cmp, RAX, field!(windows.quiet_span));
        self.asm.jump_if(!Cc::BELOW, exit);
    }

    /// A frame that has given up its window may take one again. With more, it is rebuilding the
    /// stack, which the truth must see.
    fn check_save(&mut self, exit: Label) {
        if self.state.has_popped {
            return self.asm.jump(exit);
        }
        self.asm.alu_immediate(W16, Alu::Cmp, field!(frames.has_popped), 0);
        self.detour_here(!Cc::EQUAL, move |emitter| {
            // With `jumps_are_plain` the frame has a window of its own, so this exits too.
            emitter.compare_levels();
            emitter.asm.jump_if(!Cc::EQUAL, exit);
        });
    }

    /// Compares the level with the caller's.
    fn compare_levels(&mut self) {
        self.asm.mov(W64, RCX, field!(frames.top));
        self.asm.mov(W64, RDX, field!(frames.level));
        self.asm.alu(W64, Alu::Cmp, RDX, Mem::at(RCX, FRAME_LEVEL));
    }

    /// `insn` is `None` for the window change of `return`.
    pub(super) fn restore(&mut self, insn: Option<Instruction>) {
        let sum = insn.filter(|insn| insn.rd() != Reg::G0).map(|insn| {
            let (a, b) = self.operands(insn);
            (insn.rd(), a, b)
        });
        self.release_terms(OUTS | LOCALS | INS);
        self.write_back(OUTS | LOCALS | bit(Reg::FP));
        let exit = self.exit();
        // A block that goes on to jump is taken to be leaving its function.
        let pops = matches!(self.block_end, End::Transfer { .. });
        if self.shape.keeps_truth {
            let sp = match sum {
                Some((Reg::SP, a, b)) => {
                    self.add(self.word, RAX, a, b);
                    Value::Host(RAX)
                }
                _ => self.peek(Reg::FP),
            };
            self.check_restore(sp, pops, exit);
        }
        self.asm.alu(W64, Alu::Cmp, RBP, field!(windows.oldest));
        self.call_if(Cc::BELOW_OR_EQUAL, self.routines.fill, exit);
        self.probe_window(exit);
        self.change_window(sum, INS, OUTS, -WINDOW);
        if self.shape.keeps_truth {
            self.asm.alu_immediate(W64, Alu::Sub, field!(frames.level), 1);
            (self.state.has_popped, self.state.is_back) = (pops, pops);
            if !pops {
                self.forget_jumps();
                self.compare_levels();
                self.detour_here(Cc::EQUAL, |emitter| {
                    emitter.asm.mov_immediate(W8, field!(frames.has_popped), 1);
                });
            }
        }
    }

    /// `sp` is what `%sp` will hold.
    fn check_restore(&mut self, sp: Value, pops: bool, exit: Label) {
        let mut subject = Subject::new(self.shape, |_| sp);
        subject.restores = 1;
        self.asm.mov(W64, RCX, field!(frames.top));
        let guards = if pops { RESTORE_TO_CALLER } else { RESTORE_IN_FRAME };
        subject.require(&mut self.asm, guards, exit);
    }

    /// The registers `from` become `to`, and a sum of old values goes to a new register.
    fn change_window(
        &mut self,
        sum: Option<(Reg, Value, Value)>,
        from: RegSet,
        to: RegSet,
        step: i32,
    ) {
        let sum = sum.map(|(rd, a, b)| match (a, b) {
            (Value::Constant(a), Value::Constant(b)) => (rd, Value::Constant(a.wrapping_add(b))),
            _ => {
                self.add(self.word, RAX, a, b);
                (rd, Value::Host(RAX))
            }
        });
        self.asm.alu_immediate(W64, Alu::Add, RBP, step);
        let State { places, dirty, checked, .. } = self.state;
        self.state.checked[8..].fill(None);
        members(OUTS | LOCALS | INS).for_each(|reg| self.state.put(reg, Place::Home));
        self.state.dirty &= !(OUTS | LOCALS | INS);
        self.state.is_back = false;
        for (old, new) in members(from).zip(members(to)) {
            self.state.put(new, places[old.number()]);
            self.state.checked[new.number()] = checked[old.number()];
            self.state.dirty |= if dirty & bit(old) != 0 { bit(new) } else { 0 };
        }
        if let Some((rd, value)) = sum {
            self.changes_window = true;
            self.write_value(rd, value);
            self.changes_window = false;
        }
    }
}

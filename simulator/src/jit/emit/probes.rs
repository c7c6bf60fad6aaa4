//! Compiles what a [`crate::Probe`] plans. The uses of registers are gathered as the code is
//! emitted, and stored only where edges meet.

use sparcwalk_isa::{Addr, Instruction, Op};

use super::{Emitter, is_pure, memory::width_of, registers::Value};
use crate::jit::exit::{DelayedTransfer, Resume};
use crate::jit::probed::{ACCESS, INSTRUCTION, LANDING};
use crate::jit::tables::{LateUse, Question};
use crate::jit::x86::{Alu, Cc, Gpr, Label, Mem, RAX, RCX, RDX, Rm, Shift, Unary, Width::*};
use crate::jit::{context::field, region::Role};
use crate::{DelaySlot, Plan, QuietBytes, Site, WatchedPages, truth::TransferKind};

/// Holds [`crate::Marks::marked`], in place of a guest's register.
pub(super) const MARKED: Gpr = Gpr(14);

fn role_of(insn: Instruction) -> Role {
    if insn.is_return() { Role::Return } else { Role::Jump }
}

impl<'a> Emitter<'a> {
    /// Asks about `insn` where its plan says so. Pass the result to [`Emitter::note_uses`] once the
    /// instruction can no longer exit.
    pub(super) fn probe(&mut self, insn: Instruction) -> Option<Plan> {
        let slot = match self.resume {
            Resume::Slot(DelayedTransfer { kind: Some(kind), .. }) => match kind {
                TransferKind::Jump | TransferKind::Return => DelaySlot::OfJump,
                TransferKind::DirectCall | TransferKind::IndirectCall => DelaySlot::OfCall,
            },
            _ => DelaySlot::None,
        };
        let plan = self.region.planner?(insn, slot);
        let site = Site { pc: self.pc, insn, plan };
        if matches!(insn.op(), Op::Save | Op::Restore | Op::Return) {
            self.store_uses();
            (self.window_site, self.state.unmarked) = (Some(site), 0);
            return None;
        }
        let tested = plan.tested & !self.state.unmarked;
        if self.is_in_thunk || tested == 0 && plan.size == 0 && !plan.always_asks {
            return Some(plan);
        }
        let operands = match insn.op() {
            Op::Casa | Op::Casxa => (self.read(insn.rs1()), Value::Constant(0)),
            _ if plan.size > 0 => self.operands(insn),
            _ => self.peek_operands(insn),
        };
        let (method, exit) = (if plan.size > 0 { ACCESS } else { INSTRUCTION }, self.exit());
        let question = self.question(method, site, role_of(insn), operands, exit);
        let marks_result = plan.marks_result && is_pure(insn);
        if plan.always_asks {
            question(self);
        } else {
            let (away, back) = self.aside(question);
            if tested != 0 {
                self.test_marks(tested);
                self.asm.jump_if(!Cc::EQUAL, away);
            }
            if plan.size > 8 {
                self.test_page(operands);
                self.asm.jump_if(!Cc::EQUAL, away);
            } else if plan.size > 0 && plan.is_watched {
                self.require_quiet(operands, plan.size, away);
            } else if plan.size > 0 {
                self.test_page(operands);
                self.detour_here(!Cc::EQUAL, move |emitter| {
                    emitter.require_quiet(operands, plan.size, away);
                });
            }
            if marks_result {
                self.unmark(plan.writes);
            }
            self.asm.define(back);
        }
        if !marks_result {
            return Some(plan);
        }
        self.state.unmarked &= !plan.writes;
        self.state.late_use.follow(plan.reads, plan.writes);
        None
    }

    pub(super) fn note_uses(&mut self, plan: Option<Plan>) {
        let Some(Plan { reads, writes, .. }) = plan else { return };
        self.unmark(writes);
        self.state.unmarked |= writes;
        self.state.late_use.follow(reads, writes);
    }

    /// A branch, or its delay slot, has executed.
    pub(super) fn note_branch(&mut self) {
        if self.shape.is_probed {
            (self.state.late_use.used.unread, self.state.late_use.decided) = (0, !0);
        }
    }

    /// The change of window at hand can no longer exit for another reason.
    pub(super) fn probe_window(&mut self, exit: Label) {
        if let Some(site) = self.window_site.take() {
            let operands = self.peek_operands(site.insn);
            self.question(INSTRUCTION, site, role_of(site.insn), operands, exit)(self);
        }
    }

    /// The same for a landing. It keeps the target in `rax`, and the youngest waiting frame in `rcx`.
    pub(super) fn probe_landing(&mut self, pc: Addr, insn: Instruction, role: Role, exit: Label) {
        let Resume::Landing(delayed) = self.resume else { return };
        if !self.shape.is_probed || role == Role::ReadPc {
            return;
        }
        let target =
            delayed.target.map_or(Value::Memory(field!(target)), |it| Value::Constant(it.0));
        let site = Site { pc, insn, plan: Plan::default() };
        self.question(LANDING, site, role, (target, Value::Constant(0)), exit)(self);
        self.state.unmarked = 0;
        self.load(RAX, target);
        self.asm.mov(W64, RCX, field!(frames.top));
    }

    /// Brings home the outs, which a probe may read at a thunk.
    pub(super) fn prepare_thunk(&mut self) {
        if self.shape.is_probed {
            self.write_back(0xff << 8);
        }
    }

    /// `insn` is in the delay slot of the thunk's return.
    pub(super) fn probe_thunk(&mut self, pc: Addr, target: Addr, insn: Instruction, exit: Label) {
        if self.shape.is_probed {
            let site = Site { pc, insn, plan: Plan::default() };
            let operands = (Value::Constant(target.0), Value::Constant(0));
            self.question(LANDING, site, Role::ReadPc, operands, exit)(self);
            self.is_in_thunk = true;
        }
    }

    fn peek_operands(&self, insn: Instruction) -> (Value, Value) {
        let second = match insn.source() {
            sparcwalk_isa::Source::Register(reg) => self.peek(reg),
            sparcwalk_isa::Source::Immediate(value) => Value::Constant(value as u64),
        };
        (self.peek(insn.rs1()), second)
    }

    /// What emits the asking of a question, as things stand now.
    fn question(
        &mut self,
        method: usize,
        site: Site,
        role: Role,
        (first, second): (Value, Value),
        exit: Label,
    ) -> impl FnOnce(&mut Emitter<'a>) + use<'a> {
        let number = self.tables.questions.len() as u64;
        self.tables.questions.push(Question { site, credit: self.state.credit, role });
        let routine = self.routines.ask[usize::from(self.state.floats.has_copies())][method];
        move |emitter| {
            emitter.load(RAX, first);
            emitter.load(RCX, second);
            emitter.asm.mov_constant(RDX, number);
            emitter.asm.call(routine);
            emitter.asm.jump_if(Cc::EQUAL, exit);
        }
    }

    fn test_marks(&mut self, mask: u64) {
        match u32::try_from(mask) {
            Ok(low) => self.asm.test_immediate(W32, MARKED, low as i32),
            Err(_) => {
                self.asm.mov_constant(RCX, mask);
                self.asm.test(W64, MARKED, RCX);
            }
        }
    }

    fn test_page(&mut self, (first, second): (Value, Value)) {
        self.add(self.shape.pointer_width(), RAX, first, second);
        self.asm.shift(W32, Shift::Shr, RAX, WatchedPages::SHIFT);
        self.asm.alu_immediate(W32, Alu::And, RAX, WatchedPages::COUNT as i32 - 1);
        self.asm.alu(W64, Alu::Add, RAX, field!(probing.page_table));
        self.asm.alu_immediate(W8, Alu::Cmp, Mem::at(RAX, 0), 0);
    }

    fn require_quiet(&mut self, (first, second): (Value, Value), size: u8, fail: Label) {
        self.add(self.shape.pointer_width(), RAX, first, second);
        self.asm.alu(W64, Alu::Sub, RAX, field!(quiet.start));
        self.asm.alu_immediate(W64, Alu::Cmp, RAX, QuietBytes::SPAN as i32);
        self.asm.jump_if(!Cc::BELOW, fail);
        self.asm.alu_immediate(width_of(size), Alu::Cmp, field!(quiet.bytes).indexed(RAX, 0), -1);
        self.asm.jump_if(!Cc::EQUAL, fail);
    }

    fn unmark(&mut self, mask: u64) {
        let mask = mask & !self.state.unmarked;
        if mask != 0 {
            self.apply(Alu::And, MARKED.into(), !mask);
        }
    }

    /// It uses `rcx` for a wide constant.
    fn apply(&mut self, alu: Alu, to: Rm, constant: u64) {
        match W64.immediate(constant) {
            Some(immediate) => self.asm.alu_immediate(W64, alu, to, immediate),
            None => {
                self.asm.mov_constant(RCX, constant);
                self.asm.alu_into(W64, alu, to, RCX);
            }
        }
    }

    /// As [`LateUse::add_to`], for the context. It uses `rcx` and `rdx`.
    pub(super) fn store_uses(&mut self) {
        let LateUse { used, decided } = std::mem::take(&mut self.state.late_use);
        let (written, unread) =
            (field!(probing.marks.used.written), field!(probing.marks.used.unread));
        if used.taken != 0 {
            self.asm.mov(W64, RDX, written);
            self.asm.unary(W64, Unary::Not, RDX);
            self.apply(Alu::And, RDX.into(), used.taken);
            self.asm.alu_into(W64, Alu::Or, field!(probing.marks.used.taken), RDX);
        }
        if used.written != 0 {
            self.apply(Alu::Or, written.into(), used.written);
        }
        if decided == !0 {
            self.store(unread, Value::Constant(used.unread));
        } else if decided != 0 {
            self.asm.mov(W64, RDX, unread);
            self.apply(Alu::And, RDX.into(), !decided);
            self.apply(Alu::Or, RDX.into(), used.unread);
            self.asm.store(W64, unread, RDX);
        }
    }
}

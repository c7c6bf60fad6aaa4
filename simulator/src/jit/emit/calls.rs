//! Calls, returns and indirect jumps, with what they do to the true stack.
//!
//! A guest's call is also a host's call, so that the host predicts the return. The code that a
//! return comes to checks that it is the right one.

use sparcwalk_isa::{Addr, Instruction, Op, Reg, Source};

use super::registers::{State, Value};
use super::{Emitter, Subject, address_of_sp};
use crate::jit::context::{
    FRAME, FRAME_HAS_LINK, FRAME_LEVEL, FRAME_LINK, FRAME_PC, FRAME_REASON, FRAME_SP, JUMP_TABLE,
    field,
};
use crate::jit::exit::{DelayedTransfer, Resume};
use crate::jit::region::{Role, direct_target};
use crate::jit::x86::{Alu, Assembler, Cc, Gpr, Label, Mem, RAX, RCX, RDX, RSP, Width::*};
use crate::truth::plain::{RESTORE_TO_CALLER, RETURN};
use crate::truth::{LINK_REGISTERS, Reason, TransferKind};

/// Gives the entry of the jump table for the address in `rax`, which `rcx` then indexes.
pub(super) fn jump_entry(asm: &mut Assembler) -> Mem {
    asm.mov(W32, RCX, RAX);
    asm.alu_immediate(W32, Alu::And, RCX, 4 * (JUMP_TABLE as i32 - 1));
    field!(jump_table).indexed(RCX, 2)
}

impl Emitter<'_> {
    pub(super) fn transfer(
        &mut self,
        site: Addr,
        insn: Instruction,
        slot: Instruction,
        role: Role,
    ) {
        let target = (insn.op() == Op::Call).then(|| direct_target(site, insn, self.shape.arch));
        let plan = self.probe(insn);
        if target.is_none() {
            let (a, b) = self.operands(insn);
            self.add(self.shape.pointer_width(), RAX, a, b);
            self.asm.test_immediate(W8, RAX, 3);
            self.exit_if(!Cc::EQUAL);
            self.asm.store(W64, field!(target), RAX);
        }
        match insn.op() {
            Op::Return => self.restore(None),
            Op::Call => self.write_value(Reg::O7, Value::Constant(site.0)),
            _ => self.write_value(insn.rd(), Value::Constant(site.0)),
        }
        self.note_uses(plan);
        self.state.credit -= 1;
        let delayed = DelayedTransfer { site, target, kind: Some(TransferKind::of(insn)) };
        self.instruction(slot, site.plus(4), Resume::Slot(delayed));
        self.resume = Resume::Landing(delayed);
        if role != Role::ReadPc {
            self.store_everything();
            self.store_uses();
        }
        if target.is_none() {
            self.asm.mov(W64, RAX, field!(target));
        }
        let exit = self.exit();
        if matches!(role, Role::Call(_)) {
            self.asm.alu(W64, Alu::Cmp, RSP, field!(host_stack_limit));
            self.asm.jump_if(Cc::BELOW, exit);
        }
        match role {
            _ if !self.shape.keeps_truth => {}
            Role::Call(_) => self.check_room(exit),
            Role::Return => self.check_return(insn, exit),
            Role::Jump => self.check_jump(exit),
            Role::TailCall | Role::ReadPc => self.check_no_call(site, role, exit),
        }
        self.probe_landing(site, insn, role, exit);
        match role {
            _ if !self.shape.keeps_truth => {}
            Role::Call(_) => self.push_frame(site),
            Role::Return => self.pop_frame(),
            _ => {}
        }
        if role != Role::Jump {
            self.note_landing();
        }
        match (role, target) {
            (Role::ReadPc, _) => self.go(site.plus(8)),
            (Role::Call(back), _) => self.call(target, back),
            (_, Some(target)) => self.leave_for(target),
            (Role::Return, _) => {
                self.conform(&State::EMPTY);
                self.asm.ret();
            }
            _ => {
                self.conform(&State::EMPTY);
                self.find_code();
                self.asm.jump_through(RCX);
            }
        }
    }

    fn note_landing(&mut self) {
        (self.state.has_popped, self.state.is_back) = (false, false);
        if self.shape.keeps_truth {
            self.asm.mov_immediate(W16, field!(frames.has_popped), 0);
        }
    }

    /// Puts the code for the address in `rax` in `rcx`, or exits.
    fn find_code(&mut self) {
        let (entry, routine) = (jump_entry(&mut self.asm), self.routines.find_code);
        self.asm.alu(W64, Alu::Cmp, RAX, entry);
        let back = self.detour(!Cc::EQUAL, move |emitter| emitter.asm.call(routine));
        self.asm.mov(W64, RCX, entry.plus(8));
        self.asm.define(back);
    }

    fn call(&mut self, target: Option<Addr>, back: Addr) {
        self.conform(&State::EMPTY);
        if let Some(target) = target {
            let link = self.link(target);
            self.asm.call_through(link);
        } else {
            self.find_code();
            self.asm.call_through(RCX);
        }
        self.alu(W64, Alu::Cmp, RAX, Value::Constant(back.0), RCX);
        self.asm.jump_to_if(!Cc::EQUAL, self.routines.dispatch);
        if self.graph.block_at(back).is_some() {
            self.output.entries.push((back, self.asm.here()));
        }
        self.go(back);
    }

    /// Exits unless there is room for a frame, and leaves the youngest in `rcx`.
    fn check_room(&mut self, exit: Label) {
        self.asm.mov(W64, RCX, field!(frames.top));
        self.asm.alu(W64, Alu::Cmp, RCX, field!(frames.limit));
        self.asm.jump_if(!Cc::BELOW, exit);
    }

    fn true_sp(&mut self, to: Gpr) {
        let sp = self.rm(self.peek(Reg::SP), to);
        address_of_sp(&mut self.asm, self.shape, to, sp);
    }

    /// A register as an address, in `rdx`.
    fn address_in(&mut self, reg: Reg) {
        let value = self.rm(self.peek(reg), RDX);
        self.asm.mov(self.shape.pointer_width(), RDX, value);
    }

    fn push_frame(&mut self, site: Addr) {
        self.asm.alu_immediate(W64, Alu::Add, RCX, FRAME);
        self.asm.store(W64, field!(frames.top), RCX);
        let frame = Mem::at(RCX, 0);
        self.store(frame.plus(FRAME_PC), Value::Constant(site.0));
        self.true_sp(RDX);
        self.asm.store(W64, frame.plus(FRAME_SP), RDX);
        self.store(frame.plus(FRAME_LEVEL), Value::Memory(field!(frames.level)));
        for (reg, offset) in LINK_REGISTERS.into_iter().zip([FRAME_LINK, FRAME_LINK + 8]) {
            self.address_in(reg);
            self.asm.store(W64, frame.plus(offset), RDX);
        }
        let has_link = 1 << (8 * (FRAME_HAS_LINK - FRAME_REASON));
        self.asm.mov_immediate(W32, frame.plus(FRAME_REASON), Reason::Call as i32 | has_link);
    }

    fn check_return(&mut self, insn: Instruction, exit: Label) {
        let Source::Immediate(past) = insn.source() else { unreachable!("a return has an offset") };
        self.asm.mov(W64, RCX, field!(frames.top));
        self.asm.alu(W64, Alu::Cmp, RCX, field!(frames.bottom));
        self.asm.jump_if(Cc::BELOW_OR_EQUAL, exit);
        let mut subject = Subject::new(self.shape, |reg| self.peek(reg));
        subject.past = past as i32;
        if !self.state.is_back {
            subject.require(&mut self.asm, RESTORE_TO_CALLER, exit);
        }
        // This leaves the call's address in `rdx`.
        subject.require(&mut self.asm, RETURN, exit);
    }

    fn pop_frame(&mut self) {
        if self.shape.is_probed {
            self.asm.mov(W64, RDX, Mem::at(RCX, FRAME_PC));
        }
        self.asm.store(W64, field!(frames.last_return), RDX);
        self.asm.alu_immediate(W64, Alu::Sub, RCX, FRAME);
        self.asm.store(W64, field!(frames.top), RCX);
    }

    /// An interpreter's jumps pass the same guards over and over, so that is remembered.
    fn check_jump(&mut self, exit: Label) {
        let routine = self.routines.check_jump;
        if self.state.has_popped {
            self.forget_jumps();
        }
        self.asm.alu_immediate(W8, Alu::Cmp, field!(frames.jumps_are_plain), 0);
        self.call_if(Cc::EQUAL, routine, exit);
    }

    /// What a jump's guards test is about to change. It keeps the flags.
    pub(super) fn forget_jumps(&mut self) {
        if self.shape.keeps_truth {
            self.asm.mov_immediate(W8, field!(frames.jumps_are_plain), 0);
        }
    }

    /// A `call` that makes no frame leaves a plain stack as it is.
    fn check_no_call(&mut self, site: Addr, role: Role, exit: Label) {
        if !self.state.has_popped {
            self.asm.alu_immediate(W8, Alu::Cmp, field!(frames.is_plain), 0);
            self.asm.jump_if(Cc::EQUAL, exit);
        }
        if role == Role::TailCall {
            self.address_in(Reg::O7);
            self.alu(W64, Alu::Cmp, RDX, Value::Constant(site.0), RCX);
            self.asm.jump_if(Cc::EQUAL, exit);
        }
    }

    /// The frame would come and go at once, so only its depth and its return leave a trace.
    pub(super) fn thunk(&mut self, site: Addr, target: Addr, slots: [Instruction; 2]) {
        if self.shape.keeps_truth {
            self.prepare_thunk();
            let exit = self.exit();
            self.check_room(exit);
            self.probe_thunk(site, target, slots[1], exit);
            self.store(field!(frames.last_return), Value::Constant(site.0));
        }
        self.note_landing();
        self.write_value(Reg::O7, Value::Constant(site.0));
        for slot in slots {
            // Neither can exit or read the pc.
            self.instruction(slot, site, self.resume);
            self.state.credit -= 1;
        }
        self.is_in_thunk = false;
        self.go(site.plus(8));
    }
}

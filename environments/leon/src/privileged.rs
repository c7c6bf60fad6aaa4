//! The instructions that the interpreter leaves to a supervisor, and trap entry.

use sparcwalk_isa::{Addr, Instruction, Op, Reg};
use sparcwalk_simulator::{
    Access, AccessFault, Answer, Console, Cpu, Exception, Hardware, Trap, UnitFault,
    names_address_space,
};

use crate::{Board, Refusal, TrapType};

impl Board {
    /// Executes an instruction that the interpreter found privileged.
    pub(crate) fn execute_privileged(
        &mut self,
        insn: Instruction,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Refusal> {
        let (cpu, word) = (&mut hardware.cpu, insn.word());
        let value = (cpu.get(insn.rs1()) ^ cpu.value_of(insn.source())) as u32;
        match insn.op() {
            _ if !cpu.supervisor.active => {
                return Err(Exception::PrivilegedInstruction(word).into());
            }
            Op::Rdpsr => cpu.set(insn.rd(), cpu.psr().into()),
            Op::Rdwim => cpu.set(insn.rd(), cpu.registers.wim().into()),
            Op::Rdtbr => cpu.set(insn.rd(), cpu.supervisor.tbr().into()),
            Op::Wrpsr => {
                let from = cpu.registers.current();
                cpu.write_psr(value).then_some(()).ok_or(illegal(insn))?;
                hardware.note_window_change(from);
            }
            Op::Wrwim => {
                cpu.registers.write_wim(value);
                hardware.note_wim_write();
            }
            Op::Wrtbr => cpu.supervisor.write_tbr(value),
            Op::Rett => return self.return_from_trap(insn, hardware),
            Op::Stdfq => return Err(float_unit_fault(cpu, UnitFault::EmptyQueue, word).into()),
            _ if names_address_space(insn) => self.access_alternate(insn, hardware, console)?,
            _ => return Err(Exception::NoCoprocessor(word).into()),
        }
        hardware.cpu.advance();
        Ok(Answer::Done)
    }

    /// Section 7.5 of the V8 manual. The new window is entered even if it is invalid.
    pub(crate) fn enter_trap(&mut self, trap_type: TrapType, hardware: &mut Hardware) {
        self.pending.iter_mut().for_each(|pending| pending.note_nested_trap(hardware));
        hardware.note_trap();
        let cpu = &mut hardware.cpu;
        let state = &mut cpu.supervisor;
        (state.was_active, state.active) = (state.active, true);
        (state.traps_enabled, state.trap_type) = (false, trap_type.0);
        state.traps_taken += 1;
        let vector =
            Addr(if self.state.has_single_vector() { state.trap_base } else { state.tbr() }.into());
        cpu.registers.switch_to(cpu.registers.younger(cpu.registers.current()));
        cpu.set(Reg::local(1), cpu.pc.0);
        cpu.set(Reg::local(2), cpu.npc.0);
        (cpu.pc, cpu.npc) = (vector, vector.plus(4));
    }

    fn return_from_trap(
        &mut self,
        insn: Instruction,
        hardware: &mut Hardware,
    ) -> Result<Answer, Refusal> {
        let cpu = &mut hardware.cpu;
        let (site, target) = (cpu.pc, cpu.address_of(insn));
        if cpu.supervisor.traps_enabled {
            return Err(illegal(insn).into());
        }
        if cpu.registers.restorable() == 0 {
            return Err(Trap::WindowUnderflow.into());
        }
        AccessFault::unless_aligned(Access::Execute, target, 4).map_err(Trap::from)?;
        cpu.registers.restore()?;
        cpu.supervisor.active = cpu.supervisor.was_active;
        cpu.supervisor.traps_enabled = true;
        cpu.jump_delayed(target);
        self.note_trap_return(cpu.pc);
        hardware.note_resumption(site);
        Ok(Answer::Diverted)
    }
}

fn illegal(insn: Instruction) -> Exception {
    Exception::IllegalInstruction(insn.word())
}

/// The trap for an instruction that the floating-point unit, if it is on, cannot carry out.
pub(crate) fn float_unit_fault(cpu: &mut Cpu, fault: UnitFault, word: u32) -> Exception {
    if !cpu.supervisor.fpu_enabled {
        return Exception::FloatDisabled;
    }
    cpu.fpu.note_fault(fault);
    Exception::FloatUnit(word)
}

//! The reference meaning of each instruction. One that traps has had no effect.

mod alternate;
mod arithmetic;
mod control;
mod dispatch;
mod float;
mod load_store;
pub(crate) mod state;
mod threaded;

use sparcwalk_isa::{
    Instruction, Op, Reg, TABLE, add_codes, compare_codes, logic_codes, subtract_codes,
};

use crate::{Exception, hardware::Hardware, trap::Trap};
pub(crate) use alternate::{ASI_PRIMARY, Asi, AsiKind, LITTLE_ENDIAN};
pub use alternate::{ASI_PRIMARY_NO_FAULT, names_address_space};
use control::Flow;
pub(crate) use float::{FPRS_DIRTY_LOWER, FPRS_DIRTY_UPPER, FPRS_ENABLED};
pub use sparcwalk_isa::Transfer;
pub(crate) use threaded::{Word, Words};

const ANY_OP: usize = usize::MAX;

impl Hardware {
    /// Executes the instruction at the pc, and returns it.
    #[inline(always)]
    pub fn execute_next(&mut self) -> Result<Instruction, Trap> {
        let insn = self.memory.fetch(self.cpu.pc, self.cpu.arch)?;
        self.execute(insn)?;
        Ok(insn)
    }

    /// Executes an instruction as if it were at the pc.
    #[inline(always)]
    pub fn execute(&mut self, insn: Instruction) -> Result<(), Trap> {
        let flow = self.perform::<ANY_OP>(insn)?;
        self.cpu.proceed(insn, flow);
        Ok(())
    }

    /// Does all that an instruction does but move the pc.
    ///
    /// `OP` is the instruction's row of the table, or [`ANY_OP`]. With a constant to match on, the
    /// compiler drops the other arms before it inlines them, which saves minutes of a build.
    #[inline(always)]
    fn perform<const OP: usize>(&mut self, insn: Instruction) -> Result<Flow, Trap> {
        let op =
            if const { OP == ANY_OP } { insn.op() } else { const { TABLE[OP % TABLE.len()].op } };
        let cpu = &mut self.cpu;
        let (a, b, rd) = (cpu.get(insn.rs1()), cpu.value_of(insn.source()), insn.rd());
        let sum = a.wrapping_add(b);
        let address = cpu.address(sum);
        let memory = &mut self.memory;

        match op {
            Op::Call => return cpu.jump_and_link(cpu.pc.offset(insn.displacement()), Reg::O7),
            Op::Jmpl => return cpu.jump_and_link(address, rd),
            Op::Return => return cpu.return_and_restore(address),
            Op::Bicc => return Ok(Flow::Branch(insn.int_condition().holds(cpu.ccr))),
            Op::Bpcc => return Ok(Flow::Branch(cpu.fpu.condition_holds(insn, cpu.ccr))),
            Op::Bpr => return Ok(Flow::Branch(insn.register_condition().holds(a as i64))),
            Op::Fbfcc | Op::Fbpfcc => {
                cpu.require_fpu()?;
                return Ok(Flow::Branch(cpu.fpu.condition_holds(insn, cpu.ccr)));
            }
            Op::Ticc | Op::Tcc if cpu.fpu.condition_holds(insn, cpu.ccr) => {
                return Err(Trap::Software(sum as u8 & 0x7f));
            }
            Op::Ticc | Op::Tcc => {}

            // These read their operands in the old window and write `rd` in the new one.
            Op::Save => cpu.registers.save().map(|()| cpu.set(rd, sum))?,
            Op::Restore => cpu.registers.restore().map(|()| cpu.set(rd, sum))?,
            Op::Flushw if cpu.registers.restorable() != 0 => return Err(Trap::WindowFlush),
            Op::Flushw => {}

            Op::Sethi => cpu.set(rd, insn.high_constant()),
            Op::Add => cpu.set(rd, sum),
            Op::Sub => cpu.set(rd, a.wrapping_sub(b)),
            Op::Addx => cpu.set(rd, sum.wrapping_add(cpu.carry())),
            Op::Subx => cpu.set(rd, a.wrapping_sub(b).wrapping_sub(cpu.carry())),
            Op::And => cpu.set(rd, a & b),
            Op::Andn => cpu.set(rd, a & !b),
            Op::Or => cpu.set(rd, a | b),
            Op::Orn => cpu.set(rd, a | !b),
            Op::Xor => cpu.set(rd, a ^ b),
            Op::Xnor => cpu.set(rd, a ^ !b),
            Op::Addcc => cpu.set_with_codes(rd, add_codes(a, b, 0)),
            Op::Subcc => cpu.set_with_codes(rd, compare_codes(a, b)),
            Op::Addxcc => cpu.set_with_codes(rd, add_codes(a, b, cpu.carry())),
            Op::Subxcc => cpu.set_with_codes(rd, subtract_codes(a, b, cpu.carry())),
            Op::Andcc => cpu.set_with_codes(rd, logic_codes(a & b)),
            Op::Andncc => cpu.set_with_codes(rd, logic_codes(a & !b)),
            Op::Orcc => cpu.set_with_codes(rd, logic_codes(a | b)),
            Op::Orncc => cpu.set_with_codes(rd, logic_codes(a | !b)),
            Op::Xorcc => cpu.set_with_codes(rd, logic_codes(a ^ b)),
            Op::Xnorcc => cpu.set_with_codes(rd, logic_codes(a ^ !b)),
            Op::Taddcc | Op::Tsubcc | Op::Taddcctv | Op::Tsubcctv => cpu.tagged(insn, a, b)?,

            Op::Sll => cpu.set(rd, a << (b & 31)),
            Op::Srl => cpu.set(rd, (a as u32 >> (b & 31)).into()),
            Op::Sra => cpu.set(rd, (a as i32 >> (b & 31)) as u64),
            Op::Sllx => cpu.set(rd, a << (b & 63)),
            Op::Srlx => cpu.set(rd, a >> (b & 63)),
            Op::Srax => cpu.set(rd, (a as i64 >> (b & 63)) as u64),
            Op::Popc => cpu.set(rd, b.count_ones().into()),

            Op::Mulx => cpu.set(rd, a.wrapping_mul(b)),
            Op::Umul | Op::Smul | Op::Umulcc | Op::Smulcc => cpu.multiply(insn, a, b),
            Op::Mulscc => cpu.multiply_step(rd, a, b),
            Op::Udiv | Op::Sdiv | Op::Udivcc | Op::Sdivcc => cpu.divide(insn, a, b)?,
            Op::Udivx | Op::Sdivx if b == 0 => return Err(Exception::DivisionByZero.into()),
            Op::Udivx => cpu.set(rd, a / b),
            Op::Sdivx => cpu.set(rd, (a as i64).wrapping_div(b as i64) as u64),

            Op::Movicc | Op::Movfcc if cpu.fpu.condition_holds(insn, cpu.ccr) => {
                cpu.set(rd, cpu.value_of(insn.source_of_width(11)));
            }
            Op::Movr if insn.register_condition().holds(a as i64) => {
                cpu.set(rd, cpu.value_of(insn.source_of_width(10)));
            }
            Op::Movicc | Op::Movfcc | Op::Movr => {}

            Op::Ldub => cpu.set(rd, u8::from_be_bytes(memory.load(address)?).into()),
            Op::Lduh => cpu.set(rd, u16::from_be_bytes(memory.load(address)?).into()),
            Op::Ld => cpu.set(rd, u32::from_be_bytes(memory.load(address)?).into()),
            Op::Ldx => cpu.set(rd, u64::from_be_bytes(memory.load(address)?)),
            Op::Ldsb => cpu.set(rd, i8::from_be_bytes(memory.load(address)?) as u64),
            Op::Ldsh => cpu.set(rd, i16::from_be_bytes(memory.load(address)?) as u64),
            Op::Ldsw => cpu.set(rd, i32::from_be_bytes(memory.load(address)?) as u64),
            Op::Stb => memory.store(address, (cpu.get(rd) as u8).to_be_bytes())?,
            Op::Sth => memory.store(address, (cpu.get(rd) as u16).to_be_bytes())?,
            Op::St => memory.store(address, (cpu.get(rd) as u32).to_be_bytes())?,
            Op::Stx => memory.store(address, cpu.get(rd).to_be_bytes())?,
            Op::Ldd | Op::Std | Op::Ldstub | Op::Swap => self.access_primary(insn, address)?,
            Op::Lduba | Op::Lduha | Op::Lda | Op::Ldxa | Op::Ldsba | Op::Ldsha | Op::Ldswa => {
                self.access_alternate(insn)?;
            }
            Op::Stba | Op::Stha | Op::Sta | Op::Stxa | Op::Ldda | Op::Stda => {
                self.access_alternate(insn)?;
            }
            Op::Ldstuba | Op::Swapa | Op::Casa | Op::Casxa => self.access_alternate(insn)?,

            Op::Ldf | Op::Lddf | Op::Ldqf | Op::Stf | Op::Stdf | Op::Stqf => {
                self.access_float_primary(insn, address)?;
            }
            Op::Ldfa | Op::Lddfa | Op::Ldqfa | Op::Stfa | Op::Stdfa | Op::Stqfa => {
                self.access_float_alternate(insn)?;
            }
            Op::Ldfsr | Op::Ldxfsr | Op::Stfsr | Op::Stxfsr => self.access_fsr(insn, address)?,

            // Memory is sequentially consistent, and stores keep decoded code up to date.
            Op::Stbar | Op::Membar | Op::Flush => {}
            Op::Prefetch | Op::Prefetcha if !(5..16).contains(&rd.number()) => {}

            Op::Rdasr => cpu.read_state(insn, self.stats.instructions)?,
            Op::Wrasr => cpu.write_state(insn, a ^ b)?,

            Op::Rdpsr | Op::Wrpsr | Op::Rdwim | Op::Wrwim | Op::Rdtbr | Op::Wrtbr | Op::Rett => {
                return Err(privileged(insn));
            }
            Op::Rdpr | Op::Wrpr | Op::Done | Op::Retry | Op::Saved | Op::Restored => {
                return Err(privileged(insn));
            }
            Op::Stdfq | Op::Stdcq => return Err(privileged(insn)),
            Op::Cbccc | Op::Cpop1 | Op::Cpop2 | Op::Ldc | Op::Lddc | Op::Ldcsr => {
                return Err(Exception::NoCoprocessor(insn.word()).into());
            }
            Op::Stc | Op::Stdc | Op::Stcsr => {
                return Err(Exception::NoCoprocessor(insn.word()).into());
            }
            Op::Unimp | Op::Prefetch | Op::Prefetcha => return Err(illegal(insn)),
            // Only a LEON has these, so its board carries them out.
            Op::Umac | Op::Smac => return Err(illegal(insn)),

            // The rest of the table is floating-point arithmetic and VIS.
            _ => cpu.operate_float(insn)?,
        }
        Ok(Flow::Sequential)
    }
}

fn illegal(insn: Instruction) -> Trap {
    Exception::IllegalInstruction(insn.word()).into()
}

fn privileged(insn: Instruction) -> Trap {
    Exception::PrivilegedInstruction(insn.word()).into()
}

//! The FPop1 and FPop2 instructions: arithmetic, conversions, comparisons and moves.

use sparcwalk_isa::{Arch, ConditionCodes, Instruction, Op};

use super::{
    Fpu, FpuTrap, IntegerInputs, Operands,
    format::{Double, Format, Quad, Single},
    rounding::Context,
    status::UNDERFLOW,
};

/// What an FPop changes if it does not trap, apart from the exception fields.
pub(super) enum Effect {
    Register(u128),
    Codes(u8),
    Nothing,
}

impl Fpu {
    #[inline]
    pub(super) fn execute_fpop(
        &mut self,
        insn: Instruction,
        arch: Arch,
        operands: Operands,
        integer: IntegerInputs,
    ) -> Result<(), FpuTrap> {
        let mut context = self.context();
        let effect = self.effect(insn, operands, integer, &mut context).ok_or(FpuTrap::Illegal)?;
        self.fsr.complete(context.exceptions)?;
        match effect {
            Effect::Register(value) => self.write(operands.destination, value),
            Effect::Codes(fcc) => match insn.codes() {
                ConditionCodes::Fcc(n) if arch.has_v9_cpu() => self.fsr.set_fcc(n, fcc),
                _ => self.fsr.set_fcc(0, fcc),
            },
            Effect::Nothing => {}
        }
        Ok(())
    }

    #[inline]
    pub(super) fn context(&self) -> Context {
        Context {
            rounding: self.gsr.interval_rounding().unwrap_or(self.fsr.rounding()),
            traps_on_underflow: self.fsr.enabled_traps() & UNDERFLOW != 0,
            exceptions: 0,
        }
    }

    #[inline]
    pub(super) fn effect(
        &self,
        insn: Instruction,
        operands: Operands,
        integer: IntegerInputs,
        context: &mut Context,
    ) -> Option<Effect> {
        let Operands { first: a, second: b, .. } = operands;
        let move_if = |holds| Some(if holds { Effect::Register(b) } else { Effect::Nothing });
        let move_on_codes = || move_if(self.condition_holds(insn, integer.ccr));
        let codes = |fcc| Some(Effect::Codes(fcc));
        Some(Effect::Register(match insn.op() {
            Op::Fmovs | Op::Fmovd | Op::Fmovq => b,
            Op::Fnegs => b ^ Single::SIGN,
            Op::Fnegd => b ^ Double::SIGN,
            Op::Fnegq => b ^ Quad::SIGN,
            Op::Fabss => Single::magnitude(b),
            Op::Fabsd => Double::magnitude(b),
            Op::Fabsq => Quad::magnitude(b),
            Op::Fadds => context.add::<Single>(a, b),
            Op::Faddd => context.add::<Double>(a, b),
            Op::Faddq => context.add::<Quad>(a, b),
            Op::Fsubs => context.subtract::<Single>(a, b),
            Op::Fsubd => context.subtract::<Double>(a, b),
            Op::Fsubq => context.subtract::<Quad>(a, b),
            Op::Fmuls => context.multiply::<Single, Single>(a, b),
            Op::Fmuld => context.multiply::<Double, Double>(a, b),
            Op::Fmulq => context.multiply::<Quad, Quad>(a, b),
            Op::Fsmuld => context.multiply::<Single, Double>(a, b),
            Op::Fdmulq => context.multiply::<Double, Quad>(a, b),
            Op::Fdivs => context.divide::<Single>(a, b),
            Op::Fdivd => context.divide::<Double>(a, b),
            Op::Fdivq => context.divide::<Quad>(a, b),
            Op::Fsqrts => context.square_root::<Single>(b),
            Op::Fsqrtd => context.square_root::<Double>(b),
            Op::Fsqrtq => context.square_root::<Quad>(b),
            Op::Fstod => context.convert::<Single, Double>(b),
            Op::Fstoq => context.convert::<Single, Quad>(b),
            Op::Fdtos => context.convert::<Double, Single>(b),
            Op::Fdtoq => context.convert::<Double, Quad>(b),
            Op::Fqtos => context.convert::<Quad, Single>(b),
            Op::Fqtod => context.convert::<Quad, Double>(b),
            Op::Fitos => context.float_of::<Single>((b as i32).into()),
            Op::Fitod => context.float_of::<Double>((b as i32).into()),
            Op::Fitoq => context.float_of::<Quad>((b as i32).into()),
            Op::Fxtos => context.float_of::<Single>(b as i64),
            Op::Fxtod => context.float_of::<Double>(b as i64),
            Op::Fxtoq => context.float_of::<Quad>(b as i64),
            Op::Fstoi => context.integer_of::<Single>(b, 32),
            Op::Fdtoi => context.integer_of::<Double>(b, 32),
            Op::Fqtoi => context.integer_of::<Quad>(b, 32),
            Op::Fstox => context.integer_of::<Single>(b, 64),
            Op::Fdtox => context.integer_of::<Double>(b, 64),
            Op::Fqtox => context.integer_of::<Quad>(b, 64),
            Op::Fcmps => return codes(context.compare::<Single>(a, b, false)),
            Op::Fcmpd => return codes(context.compare::<Double>(a, b, false)),
            Op::Fcmpq => return codes(context.compare::<Quad>(a, b, false)),
            Op::Fcmpes => return codes(context.compare::<Single>(a, b, true)),
            Op::Fcmped => return codes(context.compare::<Double>(a, b, true)),
            Op::Fcmpeq => return codes(context.compare::<Quad>(a, b, true)),
            Op::Fmovsicc | Op::Fmovdicc | Op::Fmovqicc => return move_on_codes(),
            Op::Fmovsfcc | Op::Fmovdfcc | Op::Fmovqfcc => return move_on_codes(),
            Op::Fmovrs | Op::Fmovrd | Op::Fmovrq => {
                return move_if(insn.register_condition().holds(integer.rs1 as i64));
            }
            _ => return None,
        }))
    }
}

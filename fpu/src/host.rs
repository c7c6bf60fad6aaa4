//! What the JIT needs in order to leave FPops to the host.

use std::mem::offset_of;

use sparcwalk_isa::{Field, Instruction, Precision};

use super::status::{DIVISION_BY_ZERO, INEXACT, INVALID, OVERFLOW, TRAP_TYPE, UNDERFLOW};
use super::{Fpu, IntegerInputs, Operands, Rounding};

impl Fpu {
    /// Where the registers lie.
    pub const WORDS_OFFSET: usize = offset_of!(Fpu, words);
    /// Where the FSR lies.
    pub const FSR_OFFSET: usize = offset_of!(Fpu, fsr);
    /// Where the GSR lies.
    pub const GSR_OFFSET: usize = offset_of!(Fpu, gsr);

    /// The bits of `ftt`.
    pub const TRAP_TYPE_MASK: i32 = TRAP_TYPE as i32;

    /// The exceptions in the order of the flags of x86's MXCSR, which has one more.
    const BY_HOST_FLAG: [u8; 6] = [INVALID, 0, DIVISION_BY_ZERO, OVERFLOW, UNDERFLOW, INEXACT];

    /// What the FSR asks for.
    #[inline]
    pub fn rounding(&self) -> Rounding {
        self.context().rounding
    }

    /// Whether the FSR enables any trap.
    #[inline]
    pub fn may_trap(&self) -> bool {
        self.fsr.enabled_traps() != 0
    }

    /// Updates the FSR after FPops that raised `host_flags` between them. The last, if it could
    /// raise anything, is worked out again from its operands.
    pub fn record_host_run(&mut self, last: Option<(Instruction, [u64; 2])>, flags: u32) {
        let mut context = self.context();
        if let Some((insn, values)) = last {
            let is_single = insn.op().row().fields.contains(&Field::Fs2(Precision::Single));
            let [first, second] =
                values.map(|value| if is_single { (value as u32).into() } else { value.into() });
            let operands = Operands { first, second, ..Operands::default() };
            self.effect(insn, operands, IntegerInputs::default(), &mut context);
        }
        let raised = (0..).zip(Fpu::BY_HOST_FLAG).filter(|(bit, _)| flags >> bit & 1 != 0);
        self.fsr.record(context.exceptions, raised.fold(0, |all, (_, one)| all | one));
    }
}

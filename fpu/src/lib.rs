//! The floating-point unit: its registers, FPops and VIS.

mod arithmetic;
mod conversion;
mod format;
mod fpop;
mod graphics_status;
mod host;
mod rounding;
mod status;
mod vis;
mod vis_address;

use sparcwalk_isa::{Arch, ConditionCodes, Field, FloatReg, Instruction, Precision};

use self::{graphics_status::Gsr, status::Fsr};
pub use rounding::Rounding;
pub use status::{UnitFault, fcc_shift};

/// The floating-point registers with the FSR and GSR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fpu {
    /// Each pair is swapped, so that a little-endian host can read it as a double.
    words: [u32; 64],
    fsr: Fsr,
    gsr: Gsr,
}

/// What an instruction may read from the integer unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IntegerInputs {
    /// The register that the `rs1` bits name.
    pub rs1: u64,
    /// The register that the `rs2` bits name.
    pub rs2: u64,
    /// `xcc` above `icc`.
    pub ccr: u8,
}

/// What an instruction writes to the integer unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IntegerOutputs {
    /// A value for the register that the `rd` bits name.
    pub rd: Option<u64>,
    /// New condition codes.
    pub ccr: Option<u8>,
}

/// Why an instruction did not complete. Nothing but `ftt` and `cexc` has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FpuTrap {
    /// It raised an exception that the FSR enables.
    Ieee754,
    /// A double or quad register is misaligned.
    InvalidRegister,
    /// It is neither an FPop nor a VIS instruction.
    Illegal,
}

/// The floating-point sources of an instruction, and the words that take its result.
#[derive(Clone, Copy, Default)]
struct Operands {
    first: u128,
    second: u128,
    destination: Span,
}

/// The words of one register.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u8,
    length: u8,
}

impl Span {
    fn new(reg: FloatReg, precision: Precision, arch: Arch) -> Result<Span, FpuTrap> {
        let start = reg.number() as u8;
        let length = match precision {
            Precision::Single => 1,
            Precision::Double => 2,
            Precision::Quad => 4,
        };
        // The odd field that means %f32 and up on V9 is a misaligned register on V8.
        let valid = start & (length - 1) == 0 && (start < 32 || arch.has_v9_cpu());
        if valid { Ok(Span { start, length }) } else { Err(FpuTrap::InvalidRegister) }
    }

    /// Where its first and third words lie.
    fn pairs(self) -> [FloatReg; 2] {
        [FloatReg::new(self.start), FloatReg::new(self.start + 2)]
    }
}

impl Default for Fpu {
    fn default() -> Fpu {
        Fpu { words: [0; 64], fsr: Fsr::default(), gsr: Gsr::default() }
    }
}

impl Fpu {
    /// One 32-bit word.
    #[inline]
    pub fn word(&self, reg: FloatReg) -> u32 {
        self.words[reg.number() ^ 1]
    }

    /// Writes one 32-bit word.
    #[inline]
    pub fn set_word(&mut self, reg: FloatReg, value: u32) {
        self.words[reg.number() ^ 1] = value;
    }

    /// The even and odd pair that holds `reg`.
    #[inline]
    pub fn double(&self, reg: FloatReg) -> u64 {
        u64::from(self.words[reg.number() | 1]) << 32 | u64::from(self.words[reg.number() & !1])
    }

    /// Writes the even and odd pair that holds `reg`.
    #[inline]
    pub fn set_double(&mut self, reg: FloatReg, value: u64) {
        self.words[reg.number() | 1] = (value >> 32) as u32;
        self.words[reg.number() & !1] = value as u32;
    }

    /// The floating-point state register.
    pub fn fsr(&self) -> u64 {
        self.fsr.bits()
    }

    /// Sets the writable fields, as `ldfsr` does or, if `wide`, `ldxfsr`.
    pub fn load_fsr(&mut self, value: u64, wide: bool) {
        self.fsr.load(value, wide);
    }

    /// Clears `ftt`, as `stfsr` and `stxfsr` do once they have stored it.
    pub fn clear_trap_type(&mut self) {
        self.fsr.set_trap_type(0);
    }

    /// Sets FSR.ftt.
    pub fn note_fault(&mut self, fault: UnitFault) {
        self.fsr.set_trap_type(fault as u8);
    }

    /// `%fccN`: 0 equal, 1 less, 2 greater, 3 unordered.
    pub fn fcc(&self, n: u8) -> u8 {
        self.fsr.fcc(n)
    }

    /// Tests the condition of a branch, trap or move on the codes that it names.
    #[inline(always)]
    pub fn condition_holds(&self, insn: Instruction, ccr: u8) -> bool {
        match insn.codes() {
            ConditionCodes::Icc => insn.int_condition().holds(ccr),
            ConditionCodes::Xcc => insn.int_condition().holds(ccr >> 4),
            ConditionCodes::Fcc(n) => insn.float_condition().holds(self.fcc(n)),
        }
    }

    /// The graphics status register.
    pub fn gsr(&self) -> u64 {
        self.gsr.bits()
    }

    /// Writes the graphics status register. Its reserved bits stay zero.
    pub fn set_gsr(&mut self, value: u64) {
        self.gsr = Gsr::new(value);
    }

    /// Runs an FPop or a VIS instruction.
    pub fn execute(
        &mut self,
        insn: Instruction,
        arch: Arch,
        integer: IntegerInputs,
    ) -> Result<IntegerOutputs, FpuTrap> {
        let is_vis = match (insn.bits(30, 2), insn.bits(19, 6)) {
            (2, 0x34 | 0x35) => false,
            (2, 0x36) if arch.has_v9_cpu() => true,
            _ => return Err(FpuTrap::Illegal),
        };
        let operands = self.operands(insn, arch).map_err(|trap| self.fsr.trap(trap))?;
        if is_vis {
            return self.execute_vis(insn, arch, operands, integer);
        }
        self.execute_fpop(insn, arch, operands, integer)?;
        Ok(IntegerOutputs::default())
    }

    #[inline]
    fn operands(&self, insn: Instruction, arch: Arch) -> Result<Operands, FpuTrap> {
        let mut operands = Operands::default();
        for field in insn.op().row().fields {
            match *field {
                Field::Fs1(size) => {
                    operands.first = self.read(Span::new(insn.fs1(size), size, arch)?)
                }
                Field::Fs2(size) => {
                    operands.second = self.read(Span::new(insn.fs2(size), size, arch)?)
                }
                Field::Fd(size) => operands.destination = Span::new(insn.fd(size), size, arch)?,
                _ => {}
            }
        }
        Ok(operands)
    }

    #[inline]
    fn read(&self, span: Span) -> u128 {
        let [first, third] = span.pairs();
        match span.length {
            1 => self.word(first).into(),
            2 => self.double(first).into(),
            _ => u128::from(self.double(first)) << 64 | u128::from(self.double(third)),
        }
    }

    /// Writes as many low bits of `value` as the register holds.
    #[inline]
    fn write(&mut self, span: Span, value: u128) {
        let [first, third] = span.pairs();
        match span.length {
            1 => self.set_word(first, value as u32),
            2 => self.set_double(first, value as u64),
            _ => {
                self.set_double(first, (value >> 64) as u64);
                self.set_double(third, value as u64);
            }
        }
    }
}

//! One instruction with all the state that it can read or write.

use sparcwalk_isa::{Arch, Field, FloatReg, Instruction, Op, Precision, Row, decode};
use sparcwalk_simulator::{Fpu, FpuTrap, IntegerInputs};

/// The instruction reads `%f0` and `%f4` or `%o1` and `%o2`, and writes `%f8` or `%o3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// `%f0`, `%f4` and `%f8` as quads. A narrower value lies in the top bits.
    pub quads: [u128; 3],
    pub fsr: u64,
    pub gsr: u64,
    pub rs1: u64,
    pub rs2: u64,
    pub rd: u64,
    pub ccr: u64,
}

pub fn is_vis(row: &Row) -> bool {
    row.bits >> 19 & 0x3f == 0x36
}

pub fn width(precision: Precision) -> u32 {
    match precision {
        Precision::Single => 32,
        Precision::Double => 64,
        Precision::Quad => 128,
    }
}

/// Encodes a row with the registers of [`State`], and `free` in its condition and mode bits.
pub fn encode(row: &Row, arch: Arch, free: u32) -> Option<Instruction> {
    let word = row.fields.iter().fold(free, |word, field| {
        let (low, number) = match field {
            Field::Fs1(_) => (14, 0),
            Field::Fs2(_) => (0, 4),
            Field::Fd(_) => (25, 8),
            Field::Rs1 => (14, 9),
            Field::Rs2 => (0, 10),
            Field::Rd => (25, 11),
            _ => return word,
        };
        word & !(31 << low) | number << low
    });
    decode(word & !row.mask | row.bits, arch).filter(|insn| insn.op() == row.op)
}

/// The precisions of the first source, the second source and the destination.
pub fn precisions(insn: Instruction) -> [Option<Precision>; 3] {
    let mut precisions = [None; 3];
    for field in insn.op().row().fields {
        match *field {
            Field::Fs1(precision) => precisions[0] = Some(precision),
            Field::Fs2(precision) => precisions[1] = Some(precision),
            Field::Fd(precision) => precisions[2] = Some(precision),
            _ => {}
        }
    }
    precisions
}

impl State {
    /// The first source (0), second source (1) or destination (2); zero if `insn` has none.
    pub fn operand(&self, insn: Instruction, n: usize) -> u128 {
        precisions(insn)[n].map_or(0, |precision| self.quads[n] >> (128 - width(precision)))
    }

    pub fn set_operand(&mut self, insn: Instruction, n: usize, value: u128) {
        if let Some(precision) = precisions(insn)[n] {
            let rest = 128 - width(precision);
            self.quads[n] = value << rest | self.quads[n] & ((1 << rest) - 1);
        }
    }

    /// The state after the unit has run `insn`, and its trap if any.
    pub fn after(mut self, insn: Instruction, arch: Arch) -> (State, Option<FpuTrap>) {
        let halves = |n: usize| [0, 2].map(|half| FloatReg::new(4 * n as u8 + half));
        let mut fpu = Fpu::default();
        for (n, quad) in self.quads.into_iter().enumerate() {
            let [high, low] = halves(n);
            fpu.set_double(high, (quad >> 64) as u64);
            fpu.set_double(low, quad as u64);
        }
        fpu.load_fsr(self.fsr, arch.has_v9_cpu());
        fpu.set_gsr(self.gsr);
        let inputs = IntegerInputs { rs1: self.rs1, rs2: self.rs2, ccr: self.ccr as u8 };
        let result = fpu.execute(insn, arch, inputs);
        for (n, quad) in self.quads.iter_mut().enumerate() {
            let [high, low] = halves(n).map(|reg| u128::from(fpu.double(reg)));
            *quad = high << 64 | low;
        }
        (self.fsr, self.gsr) = (fpu.fsr(), fpu.gsr());
        if let Ok(outputs) = result {
            self.rd = outputs.rd.unwrap_or(self.rd);
            self.ccr = outputs.ccr.map_or(self.ccr, u64::from);
        }
        (self, result.err())
    }
}

/// Runs `op` on V9 with the given sources, and gives its destination, state and trap.
pub fn run(op: Op, sources: [u128; 2], mut state: State) -> (u128, State, Option<FpuTrap>) {
    let insn = encode(op.row(), Arch::V9, 0).unwrap();
    state.set_operand(insn, 0, sources[0]);
    state.set_operand(insn, 1, sources[1]);
    let (state, trap) = state.after(insn, Arch::V9);
    (state.operand(insn, 2), state, trap)
}

//! VIS 1 and 2. None of these instructions reads or changes the FSR.

use sparcwalk_isa::{Arch, Instruction, Op, Precision, compare_codes};

use super::{Fpu, FpuTrap, IntegerInputs, IntegerOutputs, Operands, vis_address};

impl Fpu {
    pub(super) fn execute_vis(
        &mut self,
        insn: Instruction,
        arch: Arch,
        operands: Operands,
        integer: IntegerInputs,
    ) -> Result<IntegerOutputs, FpuTrap> {
        let (a, b) = (operands.first as u64, operands.second as u64);
        let IntegerInputs { rs1, rs2, .. } = integer;
        let sum = rs1.wrapping_add(rs2);
        let rd = match insn.op() {
            Op::Edge8 | Op::Edge8l | Op::Edge16 | Op::Edge16l | Op::Edge32 | Op::Edge32l => {
                let rd = Some(vis_address::edge(insn, arch, rs1, rs2));
                return Ok(IntegerOutputs { rd, ccr: Some(compare_codes(rs1, rs2).ccr) });
            }
            Op::Edge8n | Op::Edge8ln | Op::Edge16n | Op::Edge16ln | Op::Edge32n | Op::Edge32ln => {
                vis_address::edge(insn, arch, rs1, rs2)
            }
            Op::Array8 => vis_address::array(rs1, rs2),
            Op::Array16 => vis_address::array(rs1, rs2) << 1,
            Op::Array32 => vis_address::array(rs1, rs2) << 2,
            Op::Alignaddr | Op::Alignaddrl => {
                let little_endian = insn.op() == Op::Alignaddrl;
                self.gsr.set_align(if little_endian { sum.wrapping_neg() } else { sum });
                sum & !7
            }
            Op::Bmask => {
                self.gsr.set_mask(sum);
                sum
            }
            Op::Fcmple16 => compare(16, a, b, i64::le),
            Op::Fcmpgt16 => compare(16, a, b, i64::gt),
            Op::Fcmpeq16 => compare(16, a, b, i64::eq),
            Op::Fcmpne16 => compare(16, a, b, i64::ne),
            Op::Fcmple32 => compare(32, a, b, i64::le),
            Op::Fcmpgt32 => compare(32, a, b, i64::gt),
            Op::Fcmpeq32 => compare(32, a, b, i64::eq),
            Op::Fcmpne32 => compare(32, a, b, i64::ne),
            Op::Siam => {
                self.gsr.set_interval_mode(insn.bits(0, 3).into());
                return Ok(IntegerOutputs::default());
            }
            _ => {
                let result = self.partitioned(insn, a, b).ok_or(FpuTrap::Illegal)?;
                self.write(operands.destination, result.into());
                return Ok(IntegerOutputs::default());
            }
        };
        Ok(IntegerOutputs { rd: Some(rd), ccr: None })
    }

    /// The result of an instruction that writes a floating-point register.
    fn partitioned(&self, insn: Instruction, a: u64, b: u64) -> Option<u64> {
        let scale = self.gsr.scale();
        let both = u128::from(a) << 64 | u128::from(b);
        let byte = |n| unsigned(a, 8, n);
        let factor = |n| signed(b, 16, n);
        let upper_product = |n| signed(a, 8, 2 * n + 1) * factor(n);
        let lower_product = |n| byte(2 * n) * factor(n);
        let rounded = |product: i64, dropped: u32| (product + (1 << (dropped - 1))) >> dropped;
        Some(match insn.op() {
            Op::Fpadd16 | Op::Fpadd16s => lanes(16, |n| signed(a, 16, n) + signed(b, 16, n)),
            Op::Fpadd32 | Op::Fpadd32s => lanes(32, |n| signed(a, 32, n) + signed(b, 32, n)),
            Op::Fpsub16 | Op::Fpsub16s => lanes(16, |n| signed(a, 16, n) - signed(b, 16, n)),
            Op::Fpsub32 | Op::Fpsub32s => lanes(32, |n| signed(a, 32, n) - signed(b, 32, n)),
            Op::Fmul8x16 => lanes(16, |n| rounded(byte(n) * factor(n), 8)),
            Op::Fmul8x16au => lanes(16, |n| rounded(byte(n) * factor(1), 8)),
            Op::Fmul8x16al => lanes(16, |n| rounded(byte(n) * factor(0), 8)),
            Op::Fmul8sux16 => lanes(16, |n| rounded(upper_product(n), 8)),
            Op::Fmul8ulx16 => lanes(16, |n| rounded(lower_product(n), 16)),
            Op::Fmuld8sux16 => lanes(32, |n| upper_product(n) << 8),
            Op::Fmuld8ulx16 => lanes(32, lower_product),
            Op::Fpack16 => lanes(8, |n| (signed(b, 16, n % 4) << (scale & 15) >> 7).clamp(0, 255)),
            Op::Fpack32 => lanes(32, |n| {
                signed(a, 32, n) << 8 | (signed(b, 32, n) << scale >> 23).clamp(0, 255)
            }),
            Op::Fpackfix => {
                lanes(16, |n| (signed(b, 32, n % 2) << scale >> 16).clamp(-32768, 32767))
            }
            Op::Fexpand => lanes(16, |n| unsigned(b, 8, n) << 4),
            Op::Fpmerge => lanes(16, |n| byte(n) << 8 | unsigned(b, 8, n)),
            Op::Pdist => {
                let distance = (0..8).map(|n| byte(n).abs_diff(unsigned(b, 8, n))).sum();
                self.double(insn.fd(Precision::Double)).wrapping_add(distance)
            }
            Op::Faligndata => (both << (8 * self.gsr.align()) >> 64) as u64,
            Op::Bshuffle => {
                lanes(8, |n| both.to_be_bytes()[unsigned(self.gsr.mask(), 4, n) as usize].into())
            }
            _ if insn.bits(10, 4) == LOGICAL_GROUP => logical(insn.bits(6, 4), a, b),
            _ => return None,
        })
    }
}

/// The top four bits of `opf` in the 32 logical instructions, `fzero` to `fones`.
const LOGICAL_GROUP: u32 = 3;

/// Bits 4 to 1 of a logical instruction's `opf` are its truth table.
fn logical(truth_table: u32, a: u64, b: u64) -> u64 {
    let rows = [!a & !b, a & !b, !a & b, a & b];
    (0..4).filter(|row| truth_table >> row & 1 != 0).fold(0, |result, row| result | rows[row])
}

/// Lane `n` of `width` bits, counted from the least significant.
fn unsigned(value: u64, width: u32, n: u32) -> i64 {
    (value >> (width * n) & ((1 << width) - 1)) as i64
}

fn signed(value: u64, width: u32, n: u32) -> i64 {
    unsigned(value, width, n) << (64 - width) >> (64 - width)
}

/// Fills 64 bits with lanes, each cut to `width`. A single register takes the low half.
fn lanes(width: u32, lane: impl Fn(u32) -> i64) -> u64 {
    (0..64 / width).map(|n| (lane(n) as u64 & ((1 << width) - 1)) << (width * n)).sum()
}

fn compare(width: u32, a: u64, b: u64, holds: impl Fn(&i64, &i64) -> bool) -> u64 {
    (0..64 / width).map(|n| u64::from(holds(&signed(a, width, n), &signed(b, width, n))) << n).sum()
}

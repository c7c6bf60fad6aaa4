use std::sync::LazyLock;

use crate::{Arch, Instruction, Row, Suffix, TABLE};

/// Bits 31, 30 and 24 to 19: `op` with `op2` or `op3`.
const MAJOR_OPCODE: u32 = 0xc1f8_0000;

fn major_opcode(word: u32) -> usize {
    (word >> 24 & 0xc0 | word >> 19 & 0x3f) as usize
}

/// The rows that each major opcode can match, in table order.
static CANDIDATES: LazyLock<Vec<Vec<&Row>>> = LazyLock::new(|| {
    (0..256u32)
        .map(|major| {
            let word = (major & 0xc0) << 24 | (major & 0x3f) << 19;
            TABLE.iter().filter(|row| (word ^ row.bits) & row.mask & MAJOR_OPCODE == 0).collect()
        })
        .collect()
});

/// Decodes a word, or gives `None` if `arch` has no such instruction.
///
/// Bits that the manuals leave unused are ignored.
pub fn decode(word: u32, arch: Arch) -> Option<Instruction> {
    let row = CANDIDATES[major_opcode(word)]
        .iter()
        .find(|row| word & row.mask == row.bits && row.version.runs_on(arch))?;
    let instruction = Instruction { op: row.op, word };
    let reserved_condition =
        row.suffix == Suffix::Register && instruction.register_condition().0 & 3 == 0;
    (!reserved_condition).then_some(instruction)
}

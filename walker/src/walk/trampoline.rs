//! Code that belongs to no function, and only leads into one: the closures of libffi, say.

use sparcwalk_isa::{Addr, Instruction, Op, Reg, RegisterGroup, Source};

use super::Walk;
use crate::Target;

/// No trampoline has more instructions before its jump.
const LONGEST: usize = 8;

/// The values of `rs1` and of the second operand, if `get` knows the registers among them.
pub(super) fn operands(insn: Instruction, get: impl Fn(Reg) -> Option<u64>) -> Option<(u64, u64)> {
    get(insn.rs1()).zip(match insn.source() {
        Source::Register(reg) => get(reg),
        Source::Immediate(value) => Some(value as u64),
    })
}

impl<T: Target> Walk<'_, T> {
    /// Whether the code at `pc` changes only globals before it jumps to the entry of a function.
    /// That function will return by `%o7`, so the frame is as its caller left it.
    // Needed for libffi. Test: `code_of_unusual_builds_is_walked_at_every_instruction`.
    pub(super) fn is_trampoline(&self, pc: Addr, npc: Addr) -> bool {
        let symbols = &self.walker.symbols;
        let is_entry =
            |to: Addr| symbols.function_at(to).is_some_and(|it| it.start == to && it.declared);
        symbols.function_at(pc).is_none() && self.jump_ahead(pc, npc).is_some_and(is_entry)
    }

    fn jump_ahead(&self, mut pc: Addr, mut npc: Addr) -> Option<Addr> {
        let mut globals: [_; 8] = std::array::from_fn(|n| self.value_of(Reg::global(n as u8)));
        for _ in 0..LONGEST {
            let insn =
                self.instruction_at(pc).filter(|it| it.rd().group() == RegisterGroup::Global)?;
            let both = operands(insn, |reg| *globals.get(reg.number())?);
            let sum = both.map(|(a, b)| self.bounds.abi.address(a.wrapping_add(b)));
            let mut next = npc.plus(4);
            let value = match insn.op() {
                Op::Sethi => Some(insn.high_constant()),
                Op::Or => both.map(|(a, b)| a | b),
                Op::Add => sum.map(|sum| sum.0),
                Op::Ld | Op::Ldx => sum.and_then(|at| self.target.read_word(at)),
                _ if insn.reads_pc() => Some(pc.0),
                Op::Jmpl => {
                    next = sum?;
                    Some(pc.0)
                }
                _ => return None,
            };
            if npc != pc.plus(4) {
                return Some(npc);
            } else if insn.rd() != Reg::G0 {
                globals[insn.rd().number()] = value;
            }
            (pc, npc) = (npc, next);
        }
        None
    }
}

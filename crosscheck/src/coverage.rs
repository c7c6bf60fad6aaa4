//! Which instructions and traps Unicorn can vouch for.

use std::{fmt, ops::Range};

use sparcwalk_isa::{Arch, Field, Instruction, Op, Precision};
use sparcwalk_simulator::{
    Access, AccessFault, AccessProblem, Cpu, Exception, MemoryUse, Transfer, Trap, TrapType,
    names_address_space,
};

/// The size of Unicorn's register file.
const UNICORN_WINDOWS: u8 = 8;

/// Why an instruction was not checked. Its effects are copied to Unicorn instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unchecked {
    /// Unicorn raises a trap, but enters no handler and makes no system call.
    Trap,
    /// Unicorn has eight windows on V8, and none that can be used on V9.
    Window,
    /// Unicorn's V9 has no floating point, and its V8 mishandles quads, NaNs and the FSR.
    FloatingPoint,
    /// An access to a device or an alternate address space.
    AddressSpace,
    /// A state register that Unicorn lacks or treats differently.
    StateRegister,
}

impl fmt::Display for Unchecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Unchecked::Trap => "traps and system calls",
            Unchecked::Window => "window changes",
            Unchecked::FloatingPoint => "floating point",
            Unchecked::AddressSpace => "devices and address spaces",
            Unchecked::StateRegister => "state registers",
        })
    }
}

/// Whether Unicorn's register file can stand for this one.
pub(super) fn has_same_windows(cpu: &Cpu) -> bool {
    cpu.arch == Arch::V8 && cpu.registers.count() == UNICORN_WINDOWS
}

/// Why Unicorn cannot execute the instruction at the pc, if it cannot.
pub(super) fn obstacle(insn: Instruction, cpu: &Cpu) -> Option<Unchecked> {
    let is_v9 = cpu.arch.has_v9_cpu();
    let unless = |is_fine: bool, reason| (!is_fine).then_some(reason);
    // %y, and on V9 %ccr, %asi and %pc.
    let is_shared_state = |number| number == 0 || is_v9 && matches!(number, 2 | 3 | 5);
    match insn.op() {
        Op::Save | Op::Restore | Op::Return | Op::Flushw => {
            unless(has_same_windows(cpu), Unchecked::Window)
        }
        Op::Rett | Op::Rdpsr | Op::Wrpsr | Op::Rdwim | Op::Wrwim => {
            unless(has_same_windows(cpu), Unchecked::StateRegister)
        }
        Op::Rdasr => unless(is_shared_state(insn.rs1().number()), Unchecked::StateRegister),
        Op::Wrasr => unless(is_shared_state(insn.rd().number()), Unchecked::StateRegister),
        // Unicorn lets it overwrite the trap type.
        Op::Wrtbr => Some(Unchecked::StateRegister),
        Op::Stfsr | Op::Stdfq => Some(Unchecked::FloatingPoint),
        _ if uses_float_unit(insn) => {
            let mut fields = insn.op().row().fields.iter();
            let is_hard = is_v9 || fields.any(|field| is_quad_or_nan(*field, insn, cpu));
            unless(!is_hard, Unchecked::FloatingPoint)
        }
        _ if names_address_space(insn) => {
            let is_primary = matches!(insn.asi().unwrap_or(cpu.asi), 0x80 | 0x88);
            unless(is_v9 && is_primary, Unchecked::AddressSpace)
        }
        _ => None,
    }
}

/// Whether Unicorn gets `later` wrong if `earlier` is in the same block.
///
/// After an instruction that always clears the carry, it works out the codes of `addxcc` and
/// `subxcc` by that instruction's rule. And `flush` does not end a block that a store has changed.
pub(super) fn must_be_apart(earlier: Op, later: Op) -> bool {
    use Op::{Andcc, Andncc, Orcc, Orncc, Sdivcc, Smulcc, Udivcc, Umulcc, Xnorcc, Xorcc};
    match later {
        Op::Addxcc | Op::Subxcc => matches!(
            earlier,
            Andcc | Andncc | Orcc | Orncc | Xorcc | Xnorcc | Umulcc | Smulcc | Udivcc | Sdivcc
        ),
        _ => later == Op::Flush,
    }
}

/// Whether Unicorn traps at an instruction that has an [`obstacle`], with no help.
pub(super) fn stops_unicorn(insn: Instruction, cpu: &Cpu) -> bool {
    matches!(insn.op(), Op::Save | Op::Restore | Op::Return)
        || cpu.arch.has_v9_cpu() && matches!(insn.bits(30, 2), 2 | 3) && is_plain_float(insn)
}

fn is_plain_float(insn: Instruction) -> bool {
    let fields = insn.op().row().fields;
    fields.iter().any(|field| matches!(field, Field::Fd(_) | Field::Fs2(_)))
}

pub(super) fn uses_float_unit(insn: Instruction) -> bool {
    use Op::{Fbfcc, Fbpfcc, Ldfsr, Ldxfsr, Movfcc, Stfsr, Stxfsr};
    const VIS: u32 = 0x36;
    is_plain_float(insn)
        || matches!(insn.op(), Fbfcc | Fbpfcc | Movfcc | Ldfsr | Ldxfsr | Stfsr | Stxfsr)
        || insn.bits(30, 2) == 2 && insn.bits(19, 6) == VIS
}

fn is_quad_or_nan(field: Field, insn: Instruction, cpu: &Cpu) -> bool {
    let (reg, precision) = match field {
        Field::Fs1(precision) => (insn.fs1(precision), precision),
        Field::Fs2(precision) => (insn.fs2(precision), precision),
        _ => return field == Field::Fd(Precision::Quad),
    };
    match precision {
        Precision::Single => f32::from_bits(cpu.fpu.word(reg)).is_nan(),
        Precision::Double => f64::from_bits(cpu.fpu.double(reg)).is_nan(),
        Precision::Quad => true,
    }
}

/// The number with which Unicorn should report a trap, if it raises that trap as the manual does.
pub(super) fn trap_number(trap: Trap, op: Op, arch: Arch) -> Option<u32> {
    let v9_number = match trap {
        _ if op == Op::Rett => return None,
        Trap::Software(number) => Some(0x100 + u32::from(number)),
        Trap::WindowOverflow | Trap::WindowUnderflow | Trap::WindowFlush => None,
        Trap::Exception(exception) => match exception {
            Exception::DivisionByZero => Some(0x28),
            Exception::TagOverflow => Some(0x23),
            Exception::Access(AccessFault {
                access: Access::Load | Access::Store,
                problem: AccessProblem::Misaligned(_),
                ..
            }) if Transfer::of(op).is_some() => Some(0x34),
            Exception::IllegalInstruction(_) if op == Op::Unimp => None,
            Exception::PrivilegedInstruction(_) | Exception::FloatDisabled => None,
            _ => return None,
        },
    };
    if arch.has_v9_cpu() { v9_number } else { Some(TrapType::of(trap).0.into()) }
}

/// The memory that the instruction at the pc is about to write.
pub(super) fn stored_range(insn: Instruction, cpu: &Cpu) -> Option<Range<u64>> {
    let used = MemoryUse::of(insn, cpu).filter(|used| used.stores)?;
    Some(used.address.0..used.address.0.saturating_add(used.size))
}

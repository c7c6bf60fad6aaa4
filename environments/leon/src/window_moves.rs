//! Counts the spills and fills that the guest's own handlers make.

use sparcwalk_isa::{Op, Reg};
use sparcwalk_simulator::{Access, Event, Hardware};

const SAVED_FP: u64 = 56;
const SAVED_I7: u64 = 60;

/// Counts the instruction at the pc if it moves `%i7` to or from its slot in the save area.
///
/// Every handler does that once for each window, in whatever order it moves the rest.
pub(crate) fn count(hardware: &mut Hardware) {
    let Hardware { cpu, memory, stats, events, .. } = hardware;
    let Ok(insn) = memory.fetch(cpu.pc, cpu.arch) else { return };
    let (access, slot, size) = match (insn.op(), insn.rd()) {
        (Op::Std, Reg::FP) => (Access::Store, SAVED_FP, 8),
        (Op::St, Reg::I7) => (Access::Store, SAVED_I7, 4),
        (Op::Ldd, Reg::FP) => (Access::Load, SAVED_FP, 8),
        (Op::Ld, Reg::I7) => (Access::Load, SAVED_I7, 4),
        _ => return,
    };
    let (window, sp, address) = (cpu.registers.current(), cpu.sp(), cpu.address_of(insn));
    let completes = address.is_aligned(size) && memory.check(access, address, size).is_ok();
    if address != sp.plus(slot) || !completes {
        return;
    }
    if access == Access::Store {
        stats.spills += 1;
        events.push(Event::Spill { window, sp });
    } else {
        stats.fills += 1;
        events.push(Event::Fill { window, sp });
    }
}

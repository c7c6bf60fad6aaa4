//! Guest code that reaches the registers which Unicorn's interface leaves out.
//!
//! `%g1` points to a scratch area for the floating-point state. `%g2` to `%g5` carry the rest.

use sparcwalk_isa::Op;
use sparcwalk_simulator::Cpu;

/// `ta 0x7f`.
pub(super) const STOP: u32 = 0x91d0_207f;
/// The scratch area holds 32 registers, and then the FSR.
pub(super) const FSR_OFFSET: u32 = 128;

const SCRATCH: u32 = 1;
/// The number of the register that carries the first of [`state_registers`].
pub(super) const FIRST_CARRIER: u8 = 2;

/// A register that moves by `rd` and `wr`.
pub(super) struct StateRegister {
    pub name: &'static str,
    pub value: u32,
    read: Op,
    write: Op,
    number: u32,
}

/// Those of `cpu` that Unicorn shares. `privileged` adds the ones that only a V8 supervisor sees.
pub(super) fn state_registers(cpu: &Cpu, privileged: bool) -> Vec<StateRegister> {
    let ancillary = |name, number, value| StateRegister {
        name,
        value,
        read: Op::Rdasr,
        write: Op::Wrasr,
        number,
    };
    let special = |name, read, write, value| StateRegister { name, value, read, write, number: 0 };
    let mut registers = vec![ancillary("%y", 0, cpu.y)];
    if cpu.arch.has_v9_cpu() {
        registers
            .extend([ancillary("%ccr", 2, cpu.ccr.into()), ancillary("%asi", 3, cpu.asi.into())]);
    } else if privileged {
        let has_windows = super::coverage::has_same_windows(cpu);
        // With every window invalid, Unicorn stops at each `save` and `restore`.
        let wim = if has_windows { cpu.registers.wim() } else { 0xff };
        registers.push(special("%wim", Op::Rdwim, Op::Wrwim, wim));
        registers.push(special("%tbr", Op::Rdtbr, Op::Wrtbr, cpu.supervisor.tbr()));
        registers.extend(has_windows.then(|| special("%psr", Op::Rdpsr, Op::Wrpsr, cpu.psr())));
    }
    registers
}

fn word(op: Op, rd: u32, rs1: u32, immediate: Option<u32>) -> u32 {
    op.row().bits | rd << 25 | rs1 << 14 | immediate.map_or(0, |value| 1 << 13 | value)
}

fn move_floats(double: Op, fsr: Op) -> impl Iterator<Item = u32> {
    let doubles = (0..16).map(move |pair| word(double, 2 * pair, SCRATCH, Some(8 * pair)));
    doubles.chain([word(fsr, 0, SCRATCH, Some(FSR_OFFSET))])
}

pub(super) fn read(registers: &[StateRegister], floats: bool) -> Vec<u32> {
    let carried = (FIRST_CARRIER.into()..).zip(registers);
    let reads = carried.map(|(carrier, it)| word(it.read, carrier, it.number, None));
    reads.chain(move_floats(Op::Stdf, Op::Stfsr).filter(|_| floats)).chain([STOP]).collect()
}

pub(super) fn write(registers: &[StateRegister], floats: bool) -> Vec<u32> {
    let carried = (FIRST_CARRIER.into()..).zip(registers);
    let writes = carried.map(|(carrier, it)| word(it.write, it.number, carrier, Some(0)));
    move_floats(Op::Lddf, Op::Ldfsr).filter(|_| floats).chain(writes).chain([STOP]).collect()
}

/// Goes to `%g1` with `%g2` as the npc, which is the only way into a delay slot.
pub(super) fn enter_delay_slot() -> Vec<u32> {
    vec![word(Op::Jmpl, 0, 1, Some(0)), word(Op::Jmpl, 0, 2, Some(0))]
}

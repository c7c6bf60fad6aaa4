//! `%psr` and `%tstate`, as the kernel shows them to a program.

use sparcwalk_simulator::Cpu;

/// Marks a 64-bit kernel's stand-in for `%psr`, which has `%xcc` too.
pub(crate) const PSR_V8PLUS: u64 = 0xff00_0000;
const PSR_SUPERVISOR: u64 = 0x80;

/// Without the number of the window.
pub(crate) fn psr(cpu: &Cpu) -> u64 {
    let ccr = u64::from(cpu.ccr);
    let extension = if cpu.arch.has_v9_cpu() { PSR_V8PLUS | ccr >> 4 << 16 } else { 0 };
    extension | (ccr & 0xf) << 20 | PSR_SUPERVISOR
}

/// What `ta 0x22` gives. A V8 trap handler is one window further in.
pub(crate) fn psr_in_trap(cpu: &Cpu) -> u64 {
    let (cwp, count) = (cpu.registers.current().0, cpu.registers.count());
    psr(cpu) | u64::from(if cpu.arch.has_v9_cpu() { cwp } else { (cwp + count - 1) % count })
}

/// Without the number of the window.
pub(crate) fn tstate(cpu: &Cpu) -> u64 {
    u64::from(cpu.ccr) << 32 | u64::from(cpu.asi) << 24
}

pub(crate) fn load_tstate(cpu: &mut Cpu, tstate: u64) {
    (cpu.ccr, cpu.asi) = ((tstate >> 32) as u8, (tstate >> 24) as u8);
}

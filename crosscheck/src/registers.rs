//! Reads, writes and compares the integer registers that Unicorn's interface reaches.

use sparcwalk_isa::Reg;
use sparcwalk_simulator::Cpu;
use sparcwalk_walker::WindowId;
use unicorn_engine::{RegisterSPARC, Unicorn};

use super::{Failure, Mismatch, coverage::has_same_windows};

pub(super) type Engine<'a> = Unicorn<'a, ()>;

const PSR_CWP: u32 = 0x1f;

fn id(reg: Reg) -> i32 {
    use RegisterSPARC::{G0, I0, L0, O0};
    [G0, O0, L0, I0][reg.number() / 8] as i32 + i32::from(reg.index())
}

pub(super) fn get(engine: &Engine, reg: Reg) -> Result<u64, Failure> {
    Ok(engine.reg_read(id(reg))?)
}

pub(super) fn set(engine: &mut Engine, reg: Reg, value: u64) -> Result<(), Failure> {
    Ok(engine.reg_write(id(reg), value)?)
}

fn visible() -> impl Iterator<Item = Reg> {
    (1..32).map(Reg::new)
}

pub(super) fn compare_visible(engine: &Engine, cpu: &Cpu) -> Result<(), Failure> {
    for reg in visible() {
        Mismatch::of_register(reg, cpu.get(reg), get(engine, reg)?)?;
    }
    if !cpu.arch.has_v9_cpu() {
        let icc = engine.reg_read(RegisterSPARC::PSR)? >> 20 & 0xf;
        Mismatch::of_register("%icc", u64::from(cpu.ccr & 0xf), icc)?;
    }
    Ok(())
}

pub(super) fn copy_visible(engine: &mut Engine, cpu: &Cpu) -> Result<(), Failure> {
    visible().try_for_each(|reg| set(engine, reg, cpu.get(reg)))
}

/// Writes the PSR of a V8, but for its CWP.
pub(super) fn set_psr(engine: &mut Engine, psr: u32, window: WindowId) -> Result<(), Failure> {
    Ok(engine.reg_write(RegisterSPARC::PSR, (psr & !PSR_CWP | u32::from(window.0)).into())?)
}

/// The window of Unicorn's that stands for our current one.
pub(super) fn current_window(cpu: &Cpu) -> WindowId {
    if has_same_windows(cpu) { cpu.registers.current() } else { WindowId(0) }
}

/// Visits each windowed register of a V8 with eight windows, and leaves the PSR as `cpu` has it.
pub(super) fn for_each_window<'a>(
    engine: &mut Engine<'a>,
    cpu: &Cpu,
    mut visit: impl FnMut(&mut Engine<'a>, WindowId, Reg) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if !has_same_windows(cpu) {
        return Ok(());
    }
    for window in (0..cpu.registers.count()).map(WindowId) {
        set_psr(engine, cpu.psr(), window)?;
        Reg::windowed().try_for_each(|reg| visit(engine, window, reg))?;
    }
    set_psr(engine, cpu.psr(), cpu.registers.current())
}

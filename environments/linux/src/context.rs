//! The two traps with which a 64-bit `setjmp` and `longjmp` save and restore a context.

use sparcwalk_isa::{Abi, Addr, BiasedSp, FloatReg, Reg};
use sparcwalk_simulator::{Access, AccessFault, Cause, Hardware};

use crate::{signal::ThreadSignals, status};

/// The kernel's `struct ucontext` (`asm/uctx.h`), as 64-bit words.
type Context = [[u8; 8]; 64];

const SIGNAL_MASK: usize = 2;
const TSTATE: usize = 4;
const PC: usize = 5;
const NPC: usize = 6;
const Y: usize = 7;
/// `%g1` to `%o7` follow `%y`, in the order of their numbers.
const REGISTERS: usize = Y;
const FP: usize = 23;
const I7: usize = 24;
const FLOAT_REGISTERS: usize = 26;
const FSR: usize = 58;
const FPRS: usize = 59;
const GSR: usize = 60;
/// Its third byte says whether the floating-point state is there.
const FLOAT_FLAGS: usize = 62;

fn saved_registers() -> impl Iterator<Item = Reg> {
    (1..16).map(Reg::new)
}

/// Saves the context at `%o0`. As in the kernel, that leaves out the floating-point state.
pub(crate) fn get(hardware: &mut Hardware, signals: &ThreadSignals) -> Result<(), Cause> {
    let to = Addr(hardware.cpu.get(Reg::out(0)));
    hardware.memory.check(Access::Store, to, size_of::<Context>() as u64)?;
    hardware.flush_all_windows()?;
    hardware.note_context_saved();
    let cpu = &mut hardware.cpu;
    cpu.advance();
    let mut words = [0; 64];
    words[SIGNAL_MASK] = signals.blocked();
    words[TSTATE] = status::tstate(cpu);
    (words[PC], words[NPC], words[Y]) = (cpu.pc.0, cpu.npc.0, cpu.y.into());
    saved_registers().for_each(|reg| words[REGISTERS + reg.number()] = cpu.get(reg));
    (words[FP], words[I7]) = (cpu.get(Reg::FP), cpu.get(Reg::I7));
    Ok(hardware.memory.write(to, words.map(u64::to_be_bytes).as_flattened())?)
}

/// Resumes the context at `%o0`, with its signal mask if `%o1` is not zero.
pub(crate) fn set(hardware: &mut Hardware, signals: &mut ThreadSignals) -> Result<(), Cause> {
    let from = Addr(hardware.cpu.get(Reg::out(0)));
    let mut context: Context = [[0; 8]; 64];
    hardware.memory.read(from, context.as_flattened_mut())?;
    let words = context.map(u64::from_be_bytes);
    let abi = Abi::Bits64;
    let sp = BiasedSp(words[REGISTERS + Reg::SP.number()]).address(abi);
    AccessFault::unless_aligned(Access::Execute, Addr(words[PC]), 4)?;
    AccessFault::unless_aligned(Access::Execute, Addr(words[NPC]), 4)?;
    AccessFault::unless_aligned(Access::Store, sp, 8)?;
    hardware.memory.check(Access::Store, sp, abi.save_area_size())?;
    hardware.flush_all_windows()?;
    hardware.memory.write(abi.save_slot(sp, Reg::FP), context[FP..=I7].as_flattened())?;

    let cpu = &mut hardware.cpu;
    let (site, old_sp) = (cpu.pc, cpu.sp());
    if cpu.get(Reg::out(1)) != 0 {
        signals.block_only(words[SIGNAL_MASK]);
    }
    (cpu.pc, cpu.npc, cpu.y) = (Addr(words[PC]), Addr(words[NPC]), words[Y] as u32);
    status::load_tstate(cpu, words[TSTATE]);
    // `%g7` is the thread pointer, which stays.
    for reg in saved_registers().filter(|reg| *reg != Reg::global(7)) {
        cpu.set(reg, words[REGISTERS + reg.number()]);
    }
    if context[FLOAT_FLAGS][2] != 0 {
        // Each of the two low bits of `%fprs` vouches for half of the registers.
        for double in (0..32).filter(|double| words[FPRS] >> (double / 16) & 1 != 0) {
            cpu.fpu.set_double(FloatReg::new(2 * double as u8), words[FLOAT_REGISTERS + double]);
        }
        cpu.fpu.load_fsr(words[FSR], true);
        cpu.fpu.set_gsr(words[GSR]);
    }
    hardware.load_window(hardware.cpu.registers.current())?;
    hardware.note_context_loaded(site, old_sp);
    Ok(())
}

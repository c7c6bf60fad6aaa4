//! The registers of a crash as a machine's threads.

use sparcwalk_crashes::{Older, Thread};
use sparcwalk_isa::{Abi, Arch, BiasedSp, FloatReg, Reg};
use sparcwalk_simulator::{AnyRegister, KnownRegisters, Machine, ThreadState, WindowCount};
use sparcwalk_walker::{Lack, Target, WindowId};

use super::{fault, memory::CrashMemory, saved::Saved};
use crate::stopped::{WindowRing, words_in_memory};

/// Few files say how many windows there are, but CWP and `%wim` show when it is more than `usual`.
fn window_count(thread: &Thread, usual: WindowCount) -> WindowCount {
    let needed = match thread.older {
        Older::Wim(wim) => (u32::BITS - wim.leading_zeros()) as u8,
        Older::Live(count) => count.saturating_add(2),
        Older::Unknown => 0,
    };
    let least = needed.max(thread.cwp.map_or(0, |cwp| cwp.saturating_add(1)));
    WindowCount::new(thread.window_count.unwrap_or(usual.get()).max(least).min(32)).unwrap_or(usual)
}

pub(super) fn states(saved: &mut Saved, usual: WindowCount) -> Vec<ThreadState> {
    let Saved { crash, memory, .. } = saved;
    let state = |(id, thread)| {
        let ring = WindowRing { arch: crash.arch, count: window_count(thread, usual) };
        ThreadState { id, ..state(thread, ring, memory) }
    };
    (1..).zip(&crash.threads).map(state).collect()
}

fn state(thread: &Thread, ring: WindowRing, memory: &mut CrashMemory) -> ThreadState {
    let mut state = ring.blank_thread(thread.pc, thread.cwp.unwrap_or(0));
    let (arch, abi, count, current) =
        (ring.arch, Abi::of(ring.arch), ring.count.get(), state.current);
    let (live, given) = match (thread.older, thread.cwp) {
        (Older::Live(live), _) => (live, count),
        (Older::Wim(wim), Some(_)) => (ring.live_before(current.0, wim.into()), count),
        _ => (count, 1),
    };
    state.restorable = live.min(count - 2);
    state.stack.range = thread.stack.clone().unwrap_or(state.stack.range);
    let mut list = Vec::new();
    let mut known = |register, value: Option<u64>| {
        list.extend(value.map(|_| register));
        value.unwrap_or(0)
    };
    for (depth, values) in (0..given).zip(&thread.windows) {
        let window = ring.older(current.0, depth);
        let register = |n| AnyRegister::Integer(WindowId(window), Reg::new(16 + n as u8));
        state.windows[usize::from(window)] = std::array::from_fn(|n| known(register(n), values[n]));
    }
    let outs = thread.windows.get(usize::from(count) - 1).filter(|_| given == count);
    state.globals_and_outs = std::array::from_fn(|n| {
        let value = thread.globals_and_outs[n].or(outs.filter(|_| n >= 8).and_then(|it| it[n]));
        known(AnyRegister::Integer(current, Reg::new(n as u8)), value)
    });
    for (reg, value) in thread.floats.iter().map(|(n, value)| (FloatReg::new(n % 64), *value)) {
        state.fpu.set_word(reg, known(AnyRegister::Float(reg), Some(value.into())) as u32);
    }
    state.fpu.load_fsr(known(AnyRegister::Fsr, thread.fsr), arch.has_v9_cpu());
    known(AnyRegister::Npc, thread.npc.map(|npc| npc.0));
    state.npc = thread.npc.unwrap_or(state.npc);
    state.ccr = known(AnyRegister::Ccr, thread.ccr.map(u64::from)) as u8;
    state.y = known(AnyRegister::Y, thread.y.map(u64::from)) as u32;
    state.supervisor =
        thread.supervisor.filter(|[psr, ..]| arch == Arch::V8 && psr % 32 == u32::from(current.0));
    if state.supervisor.is_some() {
        list.extend([AnyRegister::Psr, AnyRegister::Wim, AnyRegister::Tbr]);
    }

    // Locals and ins that were read from the save area belong there. A spill to a misaligned
    // sp traps, so that window is still live.
    let own = thread.windows.first().copied().unwrap_or_default();
    let sp = thread.globals_and_outs[Reg::SP.number()].map(|sp| BiasedSp(sp).address(abi));
    let is_unplaced = thread.cwp.is_none() || own.iter().all(Option::is_none);
    let is_flushed = thread.older == Older::Live(0) && is_unplaced;
    let flushed_at = sp.filter(|sp| is_flushed && sp.0.is_multiple_of(4));
    for (reg, value) in Reg::windowed().zip(own) {
        if let (Some(sp), Some(value)) = (flushed_at, value) {
            memory.add(abi.save_slot(sp, reg), words_in_memory(&[value], abi));
        }
    }
    ThreadState { known: Some(KnownRegisters { list, is_flushed: flushed_at.is_some() }), ..state }
}

/// A handler that spills has left its trap window, and stands in that of an old frame. Unless the
/// crash has the other windows, the walk can only go on from there. Says so, if it must.
pub(super) fn leave_handler(
    saved: &mut Saved,
    state: &mut ThreadState,
    machine: &Machine,
) -> Option<&'static str> {
    let (thread, first) = (machine.thread(), &saved.crash.threads[0]);
    let count = thread.window_count()?;
    let has_all = (0..count).all(|id| thread.knows(AnyRegister::Integer(WindowId(id), Reg::I7)));
    let is_spill = fault::window_transfer(machine) == Some(fault::WindowTransfer::Spill);
    if !first.has_traps_off
        || has_all && state.supervisor.is_some()
        || !is_spill && !thread.lacks(Lack::Code(thread.pc()))
    {
        return None;
    }
    saved.memory.unknown_code.insert(state.pc.0..state.pc.0.checked_add(4)?);
    state.supervisor = None;
    if is_spill {
        state.restorable = 0;
        return Some(
            "Frame 0 is a handler in the window that it spills. The frames between it and frame 1 \
             are in windows that the crash lacks.",
        );
    } else if fault::is_in_window_handler(first) {
        state.restorable = count - 2;
    }
    Some("Traps were disabled, so frame 0 may be a handler, with frames missing before frame 1.")
}

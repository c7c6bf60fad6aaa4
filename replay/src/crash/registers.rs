//! The registers of a crash as a machine's threads, and a machine's threads as those of a crash.

use sparcwalk_crashes::{Older, Thread};
use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, FloatReg, Reg};
use sparcwalk_simulator::{
    AnyRegister, Fpu, KnownRegisters, Machine, ThreadState, ThreadView, WindowCount,
};
use sparcwalk_walker::{Lack, Location, Stack, Target, WindowId};

use super::{fault, file::Saved, memory::CrashMemory};

/// Few files say how many windows there are, but CWP and `%wim` show when it is more than `usual`.
pub(super) fn window_count(thread: &Thread, usual: WindowCount) -> WindowCount {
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
    let state = |(id, thread)| state(id, thread, crash.arch, window_count(thread, usual), memory);
    (1..).zip(&crash.threads).map(state).collect()
}

fn state(
    id: u32,
    thread: &Thread,
    arch: Arch,
    count: WindowCount,
    memory: &mut CrashMemory,
) -> ThreadState {
    let (abi, count) = (Abi::of(arch), count.get());
    let current = thread.cwp.unwrap_or(0) % count;
    // `restore` increments CWP on V8 and decrements it on V9.
    let at = |depth: u8| (current + if arch.has_v9_cpu() { count - depth } else { depth }) % count;
    let (live, given) = match (thread.older, thread.cwp) {
        (Older::Live(live), _) => (live, count),
        (Older::Wim(wim), Some(_)) => {
            let is_valid = |depth: &u8| wim >> ((current + depth) % count) & 1 == 0;
            ((1..count).take_while(is_valid).count() as u8, count)
        }
        _ => (count, 1),
    };
    let mut list = Vec::new();
    let mut known = |register, value: Option<u64>| {
        list.extend(value.map(|_| register));
        value.unwrap_or(0)
    };
    let mut windows = vec![[0; 16]; count.into()];
    for (window, values) in (0..given).map(at).zip(&thread.windows) {
        let register = |n| AnyRegister::Integer(WindowId(window), Reg::new(16 + n as u8));
        windows[usize::from(window)] = std::array::from_fn(|n| known(register(n), values[n]));
    }
    let outs = thread.windows.get(usize::from(count) - 1).filter(|_| given == count);
    let globals_and_outs = std::array::from_fn(|n| {
        let value = thread.globals_and_outs[n].or(outs.filter(|_| n >= 8).and_then(|it| it[n]));
        known(AnyRegister::Integer(WindowId(current), Reg::new(n as u8)), value)
    });
    let mut fpu = Fpu::default();
    for (reg, value) in thread.floats.iter().map(|(n, value)| (FloatReg::new(n % 64), *value)) {
        fpu.set_word(reg, known(AnyRegister::Float(reg), Some(value.into())) as u32);
    }
    fpu.load_fsr(known(AnyRegister::Fsr, thread.fsr), arch.has_v9_cpu());
    known(AnyRegister::Npc, thread.npc.map(|npc| npc.0));
    let ccr = known(AnyRegister::Ccr, thread.ccr.map(u64::from)) as u8;
    let y = known(AnyRegister::Y, thread.y.map(u64::from)) as u32;
    let supervisor =
        thread.supervisor.filter(|[psr, ..]| arch == Arch::V8 && psr % 32 == u32::from(current));
    list.extend(
        supervisor.iter().flat_map(|_| [AnyRegister::Psr, AnyRegister::Wim, AnyRegister::Tbr]),
    );

    // Locals and ins that were read from the save area belong there. A spill to a misaligned
    // sp traps, so that window is still live.
    let own = thread.windows.first().copied().unwrap_or_default();
    let sp = thread.globals_and_outs[Reg::SP.number()].map(|sp| BiasedSp(sp).address(abi));
    let is_unplaced = thread.cwp.is_none() || own.iter().all(Option::is_none);
    let is_flushed = thread.older == Older::Live(0) && is_unplaced;
    let flushed_at = sp.filter(|sp| is_flushed && sp.0.is_multiple_of(4));
    for (reg, value) in Reg::windowed().zip(own) {
        if let (Some(sp), Some(value)) = (flushed_at, value) {
            let bytes = value.to_be_bytes()[8 - abi.word() as usize..].to_vec();
            memory.add(abi.save_slot(sp, reg), bytes);
        }
    }
    let anywhere = Addr(0)..Addr(arch.truncate(u64::MAX));
    ThreadState {
        id,
        pc: thread.pc,
        npc: thread.npc.unwrap_or(thread.pc.plus(4)),
        globals_and_outs,
        windows,
        current: WindowId(current),
        restorable: live.min(count - 2),
        ccr,
        y,
        asi: 0,
        fprs: 0,
        fpu,
        supervisor,
        stack: Stack { range: thread.stack.clone().unwrap_or(anywhere), origin: None },
        known: Some(KnownRegisters { list, is_flushed: flushed_at.is_some() }),
    }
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
    let is_spill = fault::moved_window(machine) == Some(fault::Move::Spill);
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

/// The running thread first.
pub(super) fn threads_of(machine: &Machine) -> Vec<Thread> {
    let mut threads = machine.threads();
    threads.sort_by_key(|thread| thread.id() != machine.thread().id());
    threads.into_iter().map(thread_of).collect()
}

fn thread_of(view: ThreadView<'_>) -> Thread {
    let known = |register| view.knows(register).then(|| view.any_register(register));
    let live: Vec<WindowId> = (0..).map_while(|depth| view.live_window(depth)).collect();
    let window =
        |id| std::array::from_fn(|n| Location::Window(id, Reg::new(16 + n as u8)).read(&view));
    let floats = (0..64).filter_map(|n| Some((n, view.float_register(FloatReg::new(n))?)));
    Thread {
        pc: view.pc(),
        npc: known(AnyRegister::Npc).map(Addr),
        globals_and_outs: std::array::from_fn(|n| Location::Cpu(Reg::new(n as u8)).read(&view)),
        windows: live.iter().copied().map(window).collect(),
        cwp: live.first().map(|id| id.0),
        window_count: view.window_count(),
        older: Older::Live(live.len().saturating_sub(1) as u8),
        supervisor: view.supervisor_registers(),
        ccr: known(AnyRegister::Ccr).map(|ccr| ccr as u8),
        y: known(AnyRegister::Y).map(|y| y as u32),
        fsr: known(AnyRegister::Fsr),
        floats: floats.collect(),
        stack: Some(view.stack().range),
        ..Thread::default()
    }
}

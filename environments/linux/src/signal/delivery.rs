//! Enters signal handlers, and returns from them.

use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, Reg};
use sparcwalk_simulator::{Access, Answer, Cause, Hardware};

use super::{
    Action, Effect, Info, SA_NODEFER, SA_ONSTACK, SA_RESETHAND, SA_RESTART, SA_SIGINFO, SIG_DFL,
    SIGSEGV, bit,
    frame::{Frame, StrandedWindow},
    info::SI_NOINFO,
    layout::Layout,
    members,
};
use crate::Process;

impl Process {
    /// Sends a signal to the running thread; `false` if its queue is full.
    pub(crate) fn signal_thread(&mut self, signal: u8, code: i32) -> bool {
        self.threads.running_mut().signals.pending.add(Info::new(signal, code, 0))
    }

    /// The signal that ends the process, if that is the next to be delivered.
    pub(crate) fn fatal_signal(&self) -> Option<u8> {
        let own = &self.threads.running().signals;
        let mut waiting = members(self.signals.pending_for(own) & !own.blocked);
        let next = waiting.find(|signal| self.signals.effect(*signal) != Effect::Nothing)?;
        (self.signals.effect(next) == Effect::Death).then_some(next)
    }

    /// Ends the running thread's wait, if any, and delivers every signal that it does not block.
    pub(crate) fn deliver_signals(&mut self, hardware: &mut Hardware) -> Result<(), Cause> {
        loop {
            let own = &mut self.threads.running_mut().signals;
            let Some(info) = self.signals.take(own, !own.blocked) else {
                // A signal that only the waiting mask kept back is due now.
                match own.saved_mask.take() {
                    Some(mask) => own.blocked = mask,
                    None => return Ok(()),
                }
                continue;
            };
            match self.signals.effect(info.signal) {
                Effect::Nothing => {}
                Effect::Death => return Err(Cause::Killed(info.signal)),
                Effect::Handler => {
                    let restarts = self.signals.action(info.signal).flags & SA_RESTART != 0;
                    self.interrupt_wait(restarts, hardware);
                    self.enter_handler(info, hardware).ok_or(Cause::Killed(SIGSEGV))?;
                }
            }
        }
    }

    /// Hands a fault to its handler. With none that can run, the fault stands.
    pub(crate) fn deliver_fault(
        &mut self,
        cause: Cause,
        hardware: &mut Hardware,
    ) -> Result<Answer, Cause> {
        let info = Info::of_fault(cause, &hardware.cpu);
        let is_blocked = self.threads.running().signals.blocked & bit(info.signal) != 0;
        if is_blocked || self.signals.effect(info.signal) != Effect::Handler {
            return Err(cause);
        }
        self.enter_handler(info, hardware).map(|()| Answer::Diverted).ok_or(cause)
    }

    /// `None` if there is no room for the frame.
    pub(super) fn enter_handler(&mut self, info: Info, hardware: &mut Hardware) -> Option<()> {
        let (action, arch) = (*self.signals.action(info.signal), hardware.cpu.arch);
        let layout = Layout::new(arch, action.flags & SA_SIGINFO != 0);
        self.place_frame(action, layout.size(0), hardware)?;
        let stranded = spill_what_can_be(hardware);
        let size = layout.size(stranded.len());
        let address = self.place_frame(action, size, hardware)?;

        let (own, cpu) = (&mut self.threads.running_mut().signals, &hardware.cpu);
        let mut frame = Frame { layout, address, bytes: vec![0; size] };
        frame.put_registers(cpu);
        frame.put_floats(cpu);
        frame.put_windows(&stranded);
        frame.put_mask(own.saved_mask.take().unwrap_or(own.blocked));
        frame.put_info(match action.flags & SA_SIGINFO {
            0 => Info::new(info.signal, SI_NOINFO, 0),
            _ => info,
        });
        if let Some(offset) = layout.stack {
            frame.put(offset, layout.word(), &own.alternate_stack.fields(cpu.sp(), layout.word()));
        }
        let link = if action.restorer == 0 { frame.put_trampoline() } else { None };
        let link = link.unwrap_or(action.restorer);
        hardware.memory.write(address, &frame.bytes).ok()?;

        if own.alternate_stack.disarms {
            own.alternate_stack = Default::default();
        }
        let deferred = if action.flags & SA_NODEFER == 0 { bit(info.signal) } else { 0 };
        own.block_only(own.blocked | action.mask | deferred);
        if action.flags & SA_RESETHAND != 0 {
            self.signals.action(info.signal).handler = SIG_DFL;
        }
        hardware.handled_signal = Some(info.signal);
        hardware.note_signal(Addr(link), address, address.plus(layout.pc() as u64));
        let cpu = &mut hardware.cpu;
        cpu.registers.set_restorable(0);
        let first = layout.info.unwrap_or(layout.registers);
        let context = if arch == Arch::V9 { first } else { layout.registers };
        cpu.set(Reg::out(0), info.signal.into());
        cpu.set(Reg::out(1), address.0 + first as u64);
        cpu.set(Reg::out(2), address.0 + context as u64);
        cpu.set(Reg::SP, BiasedSp::of(address, Abi::of(arch)).0);
        cpu.set(Reg::O7, link);
        (cpu.pc, cpu.npc) = (Addr(action.handler), cpu.address(action.handler.wrapping_add(4)));
        cpu.fpu.clear_trap_type();
        Some(())
    }

    fn place_frame(&self, action: Action, size: usize, hardware: &Hardware) -> Option<Addr> {
        let (alternate, sp) = (self.threads.running().signals.alternate_stack, hardware.cpu.sp());
        let switches = action.flags & SA_ONSTACK != 0 && alternate.flags(sp) == 0;
        let top = if switches { alternate.start.checked_add(alternate.size)? } else { sp.0 };
        let address = Addr(top.checked_sub(size as u64)? & !15);
        let overflows = (switches || alternate.holds(sp)) && address.0 <= alternate.start;
        let is_writable = hardware.memory.check(Access::Store, address, size as u64).is_ok();
        (is_writable && !overflows).then_some(address)
    }

    /// `sigreturn` and `rt_sigreturn`.
    pub(crate) fn return_from_handler(
        &mut self,
        is_rt: bool,
        hardware: &mut Hardware,
    ) -> Result<Answer, Cause> {
        let layout = Layout::new(hardware.cpu.arch, is_rt);
        let mut resumed = hardware.cpu.clone();
        let frame = Frame::at_sp(layout, &hardware.cpu, &hardware.memory).and_then(|frame| {
            frame.load_registers(&mut resumed)?;
            frame.load_floats(&mut resumed, &hardware.memory).map(|()| frame)
        });
        let frame = frame.ok().filter(|_| resumed.sp().is_aligned(layout.word() as u64));
        let frame = frame.ok_or(Cause::BadSignalFrame)?;
        hardware.flush_older_windows()?;
        frame.spill_windows(&mut hardware.memory)?;
        resumed.registers.set_restorable(0);
        let handler = std::mem::replace(&mut hardware.cpu, resumed);
        if let Err(cause) = hardware.load_window(hardware.cpu.registers.current()) {
            hardware.cpu = handler;
            return Err(cause);
        }
        let own = &mut self.threads.running_mut().signals;
        own.block_only(frame.mask());
        if let Some(offset) = layout.stack {
            // The kernel lets a change that it refuses pass in silence.
            let fields = frame.get(offset, layout.word());
            own.alternate_stack.change(fields, layout.word(), hardware.cpu.sp()).ok();
        }
        hardware.note_resumption(handler.pc);
        hardware.wake_at = 0;
        Ok(Answer::Diverted)
    }
}

/// Writes the live windows to the stack. Gives those that it has no room for, oldest first.
fn spill_what_can_be(hardware: &mut Hardware) -> Vec<StrandedWindow> {
    while hardware.cpu.registers.restorable() > 0 && hardware.spill().is_ok() {}
    if hardware.flush_all_windows().is_ok() {
        return Vec::new();
    }
    let file = &hardware.cpu.registers;
    let strand = |depth| {
        let window = file.older(file.current(), depth);
        let registers = std::array::from_fn(|slot| file.get_in(window, Reg::new(16 + slot as u8)));
        StrandedWindow { sp: BiasedSp(file.get_in(window, Reg::SP)), registers }
    };
    (0..=file.restorable()).rev().map(strand).collect()
}

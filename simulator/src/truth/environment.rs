//! What an environment tells the true stack: the changes that no instruction shows.

use sparcwalk_isa::Addr;
use sparcwalk_walker::{Location, WindowId};

use super::{PlantedFrame, TrueStack, chain::Reason};
use crate::{Event, cpu::Cpu, hardware::Hardware, memory::Memory};

impl Hardware {
    fn tell(&mut self, change: impl FnOnce(&mut TrueStack, &mut Cpu, &Memory) -> Option<Event>) {
        if let Some(truth) = &mut self.thread.truth {
            self.events.extend(change(truth, &mut self.cpu, &self.memory));
        }
        self.note_depth();
    }

    fn tell_quietly(&mut self, change: impl FnOnce(&mut TrueStack, &mut Cpu, &Memory)) {
        self.tell(|truth, cpu, memory| {
            change(truth, cpu, memory);
            None
        });
    }

    /// Call this before the processor leaves for a trap handler.
    pub fn note_trap(&mut self) {
        self.tell_quietly(|truth, cpu, _| truth.interrupt(Reason::Trap, None, cpu));
    }

    /// Call this before the processor leaves for a signal handler, with its `%o7`, its true sp,
    /// and the address at which its frame holds the interrupted pc.
    pub fn note_signal(&mut self, link: Addr, sp: Addr, saved_pc: Addr) {
        self.tell_quietly(|truth, cpu, _| {
            truth.interrupt(Reason::Signal, Some(saved_pc), cpu);
            // The kernel's frame has the handler's first `%o7` for its pc.
            truth.chain.push_caller(link, sp, cpu);
        });
    }

    /// Call this once the instruction at `site` has ended a handler and the registers are back.
    /// The environment then answers [`crate::Answer::Diverted`].
    pub fn note_resumption(&mut self, site: Addr) {
        self.tell(|truth, cpu, memory| truth.resume(site, cpu, memory));
    }

    /// Call this once a write to `%psr` may have left the window `from`.
    pub fn note_window_change(&mut self, from: WindowId) {
        self.tell_quietly(|truth, cpu, _| {
            truth.note_window_change(from, cpu);
            truth.note_abandoned_windows(cpu);
        });
    }

    /// Call this after a write to `%wim`.
    pub fn note_wim_write(&mut self) {
        self.tell_quietly(|truth, _, _| truth.note_wim_write());
    }

    /// Call this when the kernel saves a context for the program.
    pub fn note_context_saved(&mut self) {
        self.tell_quietly(|truth, cpu, memory| truth.save_context(cpu, memory));
    }

    /// Call this once the instruction at `site`, whose sp was `old_sp`, has loaded a context.
    pub fn note_context_loaded(&mut self, site: Addr, old_sp: Addr) {
        self.tell(|truth, cpu, memory| truth.load_context(site, old_sp, cpu, memory));
    }

    /// Says where deoptimized frames return to no more, and where they now do. A return address
    /// that leads to such a place still links its frame.
    pub fn change_deopt_handlers(&mut self, gone: &[Addr], new: &[Addr]) {
        self.tell_quietly(|truth, _, _| truth.change_deopt_handlers(gone, new));
    }

    /// A write from outside was made on the program's behalf, and counts as the program's own would.
    pub fn adopt_write(&mut self, location: Location, size: u64) {
        self.tell_quietly(|truth, cpu, memory| truth.adopt_write(location, size, cpu, memory));
    }

    /// These flushed frames, oldest first, now lie between the youngest frame and its caller.
    pub fn adopt_frames(&mut self, frames: &[PlantedFrame]) {
        self.tell_quietly(|truth, cpu, memory| truth.adopt_frames(frames, cpu, memory));
    }
}

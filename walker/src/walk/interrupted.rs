//! From a signal frame or a trap handler to the frame that it interrupted.

use sparcwalk_isa::{Addr, Reg};

use super::{End, Frame, FrameKind, FramePc, Sender, Walk};
use crate::{
    Home, Location, RegisterMap, Target,
    analysis::{Ancestry, Facts, Holder, SavedContext, SignalFrame, Site, TrapFrame, Unwind},
    handler_run::{PSR_ET, Until, Word},
    register_map::Processor,
};

/// A handler's frame that seems larger than this lies on a stack of its own.
const LARGEST_HANDLER_FRAME: u64 = 4096;
const MOST_WINDOWS: usize = 32;

impl<T: Target> Walk<'_, T> {
    pub(super) fn sender_of_signal(&self, frame: &mut Frame, layout: SignalFrame) -> Sender {
        (frame.kind, frame.shares_window) = (FrameKind::Signal, true);
        frame.caller_sp = self.interrupted_sp(layout, frame.sp).ok();
        // On an alternate stack, the interrupted frame is not next to it.
        // Needed for `sigaltstack`. Test: `a_signal_frame_on_an_alternate_stack_has_no_size`.
        let adjoins = |size: &u64| *size <= LARGEST_HANDLER_FRAME;
        frame.size = frame.caller_sp.and_then(|sp| self.bounds.size(frame.sp, sp)).filter(adjoins);
        Sender::Signal { frame: layout, sp: frame.sp }
    }

    fn interrupted_sp(&self, layout: SignalFrame, sp: Addr) -> Result<Addr, End> {
        let slot = self.bounds.abi.words(sp.plus(layout.registers), Reg::SP.number() as i64);
        self.read_sp_at(Location::Memory(slot))
    }

    /// The kernel saves the globals and outs in its frame.
    pub(super) fn behind_signal(&mut self, layout: SignalFrame, sp: Addr) -> Result<Frame, End> {
        let abi = self.bounds.abi;
        let pc = self.read_address(Location::Memory(sp.plus(layout.pc)))?;
        let npc = self.read_address(Location::Memory(sp.plus(layout.pc + abi.word())))?;
        let saved = Processor::Saved(sp.plus(layout.registers));
        let sp = self.interrupted_sp(layout, sp)?;
        // The kernel reloads the window from its save area, so a handler with none of its own, as
        // under `-mflat`, is free to change it.
        // Needed for signal handlers built with `-mflat`. Test:
        // `code_of_unusual_builds_is_walked_at_every_instruction`.
        let (own, flushed) = (self.registers.window(), Home::Spilled(sp));
        let value = |home: Home, reg| self.read_address(home.locate(reg, abi)).ok();
        let is_changed = value(flushed, Reg::I7).is_some()
            && Reg::windowed().any(|reg| value(own, reg) != value(flushed, reg));
        self.registers.enter_interrupted(if is_changed { flushed } else { own }, saved);
        self.spent_links = 0;
        self.executing(pc, npc, sp)
    }

    pub(super) fn sender_of_trap(&self, frame: &mut Frame, layout: TrapFrame) -> Sender {
        // Until a handler sets its sp, that is whatever the trap window last held.
        (frame.kind, frame.flaw) = (FrameKind::Signal, None);
        if layout.has_abandoned_windows {
            return Sender::End(End::Root);
        }
        let (pc, is_calling) = (frame.pc.address(), matches!(frame.pc, FramePc::Call { .. }));
        if let Some(SavedContext { sp: (reg, offset), .. }) =
            layout.context.filter(|_| layout.saves == Some(0))
        {
            frame.caller_sp = self.read_sp(reg, pc).ok().map(|sp| sp.offset(-i64::from(offset)));
        }
        // On an interrupt stack, the interrupted frame is not next to it.
        // Needed for a kernel with an interrupt stack. Test: `scenarios/kernel/interrupt.json`.
        let size = frame.caller_sp.and_then(|sp| self.bounds.size(frame.sp, sp));
        frame.size = size.filter(|size| is_calling && *size <= LARGEST_HANDLER_FRAME);
        Sender::Trap { frame: layout, pc, is_youngest: self.cycles.frames == 1 }
    }

    #[inline(always)]
    pub(super) fn has_traps_off(&self) -> bool {
        self.target.supervisor_registers().is_some_and(|[psr, ..]| psr & PSR_ET == 0)
    }

    /// The facts of a handler that only a pointer leads to, as single-vector trapping's dispatch.
    // Needed for Zephyr. Test: `handlers_behind_a_pointer_are_walked`.
    pub(super) fn handler_behind_pointer(&mut self, pc: Addr, npc: Addr) -> Option<Facts> {
        const TRAP_TYPE: u32 = 0xff0;
        let [_, _, tbr] = self.target.supervisor_registers()?;
        let is_called = || self.walker.symbols.function_at(pc).is_some_and(|it| it.called);
        if !self.has_traps_off() || tbr & TRAP_TYPE == 0 || is_called() {
            return None;
        }
        let facts = self.facts(Site::Live { pc, npc })?;
        let is_known = matches!(facts.unwind, Some(Unwind::Trap(_)));
        let (unwind, ancestry) = (Some(Unwind::Trap(TrapFrame::default())), Ancestry::Called);
        (!is_known && self.run_handler(Until::InOrder).is_some()).then_some(Facts {
            unwind,
            ancestry,
            ..facts
        })
    }

    /// Runs the youngest frame's handler ahead to where the windows are in order again.
    fn run_handler(&mut self, until: Until) -> Option<Interrupted> {
        let end = self.walker.handler_run.run(self.target, until)?;
        let frame = match self.facts(Site::Live { pc: end.pc, npc: end.npc })?.unwind {
            // They never will be, so they are taken as they are before `%wim` changes.
            Some(Unwind::Trap(frame)) if frame.has_abandoned_windows && until == Until::InOrder => {
                return self.run_handler(Until::WimChanges);
            }
            Some(Unwind::Trap(frame)) => frame,
            _ => TrapFrame::default(),
        };
        let run = &mut self.walker.handler_run;
        run.go_back(if end.resumes_at.is_some() { 0 } else { frame.saves? });
        let (run, target) = (&*run, self.target);
        let saved = |it| Interrupted::of(it, |reg| run.register(reg), |at| run.load(at, target));
        // Where the code does not say what was interrupted, the handler's `rett` does.
        // Needed for NuttX's `_ISR_Handler`. Test: `a_handler_that_only_its_rett_shows_is_walked`.
        frame.context.and_then(saved).or_else(|| {
            let (pc, npc) = end.resumes_at?;
            let outs = std::array::from_fn(|n| run.register(Reg::input(n as u8)).origin);
            Some(Interrupted { pc, npc, sp: run.register(Reg::FP).address()?, outs })
        })
    }

    pub(super) fn behind_trap(
        &mut self,
        layout: TrapFrame,
        handler: Addr,
        is_youngest: bool,
    ) -> Result<Frame, End> {
        let is_in_order =
            layout.context.is_some() && layout.saves == Some(0) && !layout.moves_windows;
        let interrupted =
            match (is_youngest && !is_in_order).then(|| self.run_handler(Until::InOrder)) {
                Some(Some(interrupted)) => {
                    let save_area = self.walker.handler_run.register(Reg::FP).address();
                    (self.has_run_handler, self.depth) = (true, 1);
                    self.enter_moved_window(save_area.unwrap_or(interrupted.sp), enter_interrupted);
                    interrupted
                }
                Some(None) if self.has_traps_off() => return Err(End::Undecided(handler)),
                _ => self.behind_orderly_handler(layout, handler)?,
            };
        for (index, location) in (0..).zip(interrupted.outs) {
            if let Some(location) = location {
                self.registers.move_to(Reg::out(index), location);
            }
        }
        self.spent_links = 0;
        self.executing(interrupted.pc, interrupted.npc, interrupted.sp)
    }

    fn behind_orderly_handler(
        &mut self,
        layout: TrapFrame,
        handler: Addr,
    ) -> Result<Interrupted, End> {
        let (context, saves) = layout.context.zip(layout.saves).ok_or(End::Undecided(handler))?;
        (0..saves).try_for_each(|_| self.shift_window(handler))?;
        let at = |origin: Option<Location>| Word {
            value: origin.and_then(|it| it.read(self.target)).map(|value| value as u32),
            origin,
        };
        let interrupted = Interrupted::of(
            context,
            |reg| at(self.registers.locate(reg)),
            |address| at(Some(Location::Memory(address))),
        );
        let sp = self.read_sp(Reg::FP, handler)?;
        self.depth += 1;
        self.enter_window(sp, enter_interrupted);
        interrupted.ok_or(End::Undecided(handler))
    }

    /// Moves the map to the window at the walk's depth, whose `%sp` stands for `sp`.
    #[inline]
    pub(super) fn enter_window(&mut self, sp: Addr, enter: impl FnOnce(&mut RegisterMap, Home)) {
        if self.has_run_handler {
            return self.enter_moved_window(sp, enter);
        }
        let home = self.home(self.depth, sp);
        enter(&mut self.registers, home);
    }

    /// The same for a window which a handler may be halfway through
    /// spilling or filling.
    #[cold]
    fn enter_moved_window(&mut self, sp: Addr, enter: impl FnOnce(&mut RegisterMap, Home)) {
        let (abi, run) = (self.bounds.abi, &self.walker.handler_run);
        let found = run.locate(self.depth, sp);
        let locations = || Reg::windowed().zip(found.iter().copied());
        let live = locations().find_map(|(reg, location)| match location {
            Location::Window(window, same) if same == reg => Some(Home::Live(window)),
            _ => None,
        });
        let first = found[0].address();
        let home = live.unwrap_or(Home::Spilled(first.unwrap_or(sp)));
        enter(&mut self.registers, home);
        self.is_window_split = false;
        for (reg, location) in locations() {
            let usual = home.locate(reg, abi);
            if location != usual
                && (location.address().is_none() || location.address() != usual.address())
            {
                self.registers.move_to(reg, location);
                self.is_window_split = true;
            }
        }
        if home == Home::Spilled(sp) && !self.is_window_split && run.spares_beyond(self.depth, sp) {
            // The rest is in memory, whatever `%wim` says just now.
            (self.has_run_handler, self.depth) = (false, self.depth.max(MOST_WINDOWS));
        }
    }
}

/// A trap saves no globals or outs by itself.
fn enter_interrupted(map: &mut RegisterMap, window: Home) {
    map.enter_interrupted(window, Processor::Lost);
}

/// The state of a frame that a trap interrupted, but for its window.
struct Interrupted {
    pc: Addr,
    npc: Addr,
    sp: Addr,
    outs: [Option<Location>; 8],
}

impl Interrupted {
    fn of(
        context: SavedContext,
        register: impl Fn(Reg) -> Word,
        memory: impl Fn(Addr) -> Word,
    ) -> Option<Interrupted> {
        let sp = register(context.sp.0).address()?.offset(-i64::from(context.sp.1));
        let word = |holder| match holder {
            Holder::Register(reg) => register(reg),
            Holder::Slot(offset) => memory(sp.offset(offset.into())),
        };
        let outs = context.outs.map(|holder| word(holder?).origin);
        let (pc, npc) = (word(context.pc).address()?, word(context.npc).address()?);
        Some(Interrupted { pc, npc, sp, outs })
    }
}

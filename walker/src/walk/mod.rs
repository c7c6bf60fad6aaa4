//! The walk from the youngest frame to the oldest.

mod blob;
mod bounds;
mod frame;
mod interrupted;
mod plain;
mod returning;
mod root;
mod runtime;
mod suspended;
mod trampoline;
mod walker;
mod wild_call;

pub(crate) use bounds::Bounds;
pub use frame::{DeoptState, End, Frame, FrameKind, FramePc, ManagedFrame, Violation};
use returning::Return;
use sparcwalk_isa::{Addr, BiasedSp, Reg};

use crate::{
    Home, Lack, Location, RegisterMap, Rule, Target,
    analysis::{Ancestry, Facts, SignalFrame, Site, TrapFrame, Unwind},
    register_map::Processor,
};

pub use plain::Junction;
pub use runtime::RuntimeWalk;
pub use suspended::Suspension;
pub use walker::StackWalker;

/// A walk under way. It yields every frame that can be trusted, then has an [`End`].
pub struct Walk<'a, T> {
    walker: &'a mut StackWalker,
    target: &'a T,
    bounds: Bounds,
    registers: RegisterMap,
    update_map: bool,
    /// How many windows lie between the processor's and the frame's.
    depth: usize,
    /// The walker has run a handler ahead, and its result says where the older windows are.
    has_run_handler: bool,
    /// Some of the window's registers are elsewhere than its home.
    is_window_split: bool,
    /// A bit for each register of this window that has given a return address already.
    spent_links: u32,
    sender: Sender,
    cycles: CycleDetector,
}

/// What is known of the next frame before the register map moves there.
#[derive(Clone, Copy)]
enum Sender {
    Youngest,
    /// A frame with no known callee.
    Unpatchable {
        sp: Addr,
        pc: Addr,
    },
    /// The caller, at `sp`, of a native frame that has nothing but its one window.
    Plain {
        callee_pc: Addr,
        site: Addr,
        sp: Addr,
    },
    /// The caller of the youngest frame, which has neither window nor stack.
    Leaf {
        callee_pc: Addr,
        sp: Addr,
    },
    Return(Return),
    Signal {
        frame: SignalFrame,
        sp: Addr,
    },
    Trap {
        frame: TrapFrame,
        pc: Addr,
        /// The processor is in the handler itself.
        is_youngest: bool,
    },
    End(End),
}

/// Where a frame stands, as its callee tells it.
#[derive(Clone, Copy)]
struct Position {
    pc: FramePc,
    sp: Addr,
    unextended_sp: Addr,
    link: Option<Location>,
}

impl Position {
    /// That of a frame that is executing, or that no callee is known of.
    fn new(pc: FramePc, sp: Addr) -> Position {
        Position { pc, sp, unextended_sp: sp, link: None }
    }
}

/// Brent's cycle detection, so that a walk ends whichever rules are in force.
#[derive(Default)]
struct CycleDetector {
    mark: Option<(Addr, Addr)>,
    frames: u64,
}

impl CycleDetector {
    #[inline]
    fn repeats(&mut self, place: (Addr, Addr)) -> bool {
        let repeats = self.mark == Some(place);
        self.frames += 1;
        if self.frames.is_power_of_two() {
            self.mark = Some(place);
        }
        repeats
    }
}

impl<T: Target> Iterator for Walk<'_, T> {
    type Item = Frame;

    #[inline(always)]
    fn next(&mut self) -> Option<Frame> {
        let plain = match self.sender {
            Sender::Plain { site, sp, .. } => self.plain_caller(site, sp),
            Sender::Youngest => self.plain_youngest(),
            Sender::Leaf { sp, .. } => self.plain_caller_of_leaf(sp),
            Sender::End(_) => return None,
            _ => None,
        };
        if plain.is_some() { plain } else { self.next_in_general() }
    }
}

impl<'a, T: Target> Walk<'a, T> {
    #[inline]
    fn new(walker: &'a mut StackWalker, target: &'a T, sender: Sender) -> Self {
        walker.analysis.refresh(target);
        let bounds = Bounds::of(target, &walker.code_map, walker.rules());
        let sp = || BiasedSp(target.register(Reg::SP)).address(bounds.abi);
        let current = target.live_window(0).map_or_else(|| Home::Spilled(sp()), Home::Live);
        Walk {
            registers: RegisterMap::new(bounds.abi, current, Processor::Live),
            bounds,
            walker,
            target,
            update_map: true,
            depth: 0,
            has_run_handler: false,
            is_window_split: false,
            spent_links: 0,
            sender,
            cycles: CycleDetector::default(),
        }
    }

    /// Leaves the registers that stubs have saved out of the map: HotSpot's `update_map = false`.
    pub fn without_map_updates(self) -> Self {
        Walk { update_map: false, ..self }
    }

    /// Where the registers of the frame last yielded live.
    pub fn registers(&self) -> &RegisterMap {
        &self.registers
    }

    /// Whether a trap handler is halfway through moving the window of the frame last yielded, so
    /// that only [`Walk::registers`] knows where each of its registers is.
    pub fn is_window_split(&self) -> bool {
        self.is_window_split
    }

    /// Walks on to the end, and says why it is the end.
    pub fn finish(mut self) -> End {
        loop {
            if let Sender::End(end) = self.sender {
                return end;
            }
            self.next();
        }
    }

    #[inline(never)]
    fn next_in_general(&mut self) -> Option<Frame> {
        let next = match self.sender {
            Sender::Youngest => self.youngest(),
            Sender::Unpatchable { sp, pc } => self.unpatchable(sp, pc),
            Sender::Plain { callee_pc, sp, .. } => self.caller(&Return::plain(callee_pc, sp)),
            Sender::Leaf { callee_pc, sp } => self.caller(&Return::leaf(callee_pc, sp)),
            Sender::Return(unwind) => self.caller(&unwind),
            Sender::Signal { frame, sp } => self.behind_signal(frame, sp),
            Sender::Trap { frame, pc, is_youngest } => self.behind_trap(frame, pc, is_youngest),
            Sender::End(end) => Err(end),
        };
        next.inspect_err(|end| self.sender = Sender::End(*end)).ok()
    }

    fn youngest(&mut self) -> Result<Frame, End> {
        let (pc, npc) = (self.target.pc(), self.target.npc());
        let sp = self.read_sp(Reg::SP, pc)?;
        if let Some(how) = self.target.suspension() {
            return self.suspended(how, sp);
        }
        match self.handler_behind_pointer(pc, npc) {
            Some(facts) => self.visit(Position::new(FramePc::Live { pc, npc }, sp), Some(&facts)),
            None => self.executing(pc, npc, sp),
        }
    }

    /// The frame whose registers the map now has.
    fn executing(&mut self, pc: Addr, npc: Addr, sp: Addr) -> Result<Frame, End> {
        let at = Position::new(FramePc::Live { pc, npc }, sp);
        match self.facts(Site::Live { pc, npc }) {
            // Needed for a call through a null pointer. Test:
            // `a_null_call_is_walked_beside_a_switch`.
            None if self.was_called(pc) || self.is_call_under_way() => {
                let frame = self.visit(at, Some(&Facts::JUST_CALLED))?;
                let outside = self.bounds.require(Rule::PcOutsideCode, pc, false).err();
                Ok(Frame { flaw: outside.or(frame.flaw), ..frame })
            }
            // Data may be executable, and code may be made at run time.
            // Needed for libffi's closures, when stripped. Test:
            // `a_call_into_executable_data_is_walked`.
            Some(Facts { unwind: None, blob: None, .. })
                if self.was_called(pc) || self.is_trampoline(pc, npc) =>
            {
                self.visit(at, Some(&Facts::JUST_CALLED))
            }
            Some(facts @ Facts { ancestry: Ancestry::Unread { may_be_leaf: true }, .. }) => {
                let frame = self.visit(at, Some(&facts))?;
                // A leaf makes no call, so `%o7` would lie outside it.
                // Needed for Linux's oops. Test: `a_log_without_code_tells_a_leaf_where_it_can`.
                let function = self.walker.symbols.function_at(pc);
                let is_settled = self.address_in(Reg::O7).is_some_and(|link| {
                    function.is_some_and(|it| it.contains(link))
                        || !link.is_aligned(4)
                        || link.0 == 0
                });
                Ok(Frame { size: frame.size.filter(|_| is_settled), ..frame })
            }
            facts => self.visit(at, facts.as_ref()),
        }
    }

    #[inline(always)]
    fn facts(&mut self, site: Site) -> Option<Facts> {
        let StackWalker { analysis, symbols, code_map, .. } = &mut *self.walker;
        analysis.facts(site, self.target, symbols, code_map)
    }

    /// Describes the frame that the register map now stands at, and finds the way on.
    #[inline]
    fn visit(&mut self, at: Position, facts: Option<&Facts>) -> Result<Frame, End> {
        if self.cycles.repeats((at.pc.address(), at.sp)) {
            return Err(End::Loop);
        }
        // Such a handler's own window is the invalid one, so its frame is lost once it is left.
        if let Some(Facts { unwind: Some(Unwind::Trap(layout)), .. }) = facts
            && layout.has_abandoned_windows
            && self.depth > 0
        {
            return Err(End::Root);
        }
        let mut frame = Frame {
            pc: at.pc,
            sp: at.sp,
            unextended_sp: at.unextended_sp,
            caller_sp: None,
            size: None,
            kind: FrameKind::Native,
            window: self.registers.window(),
            shares_window: false,
            planted: facts.is_some_and(|facts| facts.planted),
            managed: None,
            link: at.link,
            flaw: self.bounds.check_own_sp(at.sp, self.target).err(),
        };
        if let Some(blob) = facts.and_then(|facts| facts.blob) {
            self.describe_managed(&mut frame, blob)?;
        }
        self.sender = self.find_sender(&mut frame, facts).unwrap_or_else(Sender::End);
        Ok(frame)
    }

    /// Also fills in what the way on tells of `frame`: its kind and its upper end.
    #[inline(always)]
    fn find_sender(&mut self, frame: &mut Frame, facts: Option<&Facts>) -> Result<Sender, End> {
        let pc = frame.pc.address();
        self.bounds.require(Rule::PcOutsideCode, pc, facts.is_some())?;
        let facts = facts.ok_or(End::Undecided(pc))?;
        if self.is_outermost(frame, facts) {
            self.describe_root(frame, facts);
            return Err(End::Root);
        }
        match facts.unwind.as_ref().ok_or(End::Undecided(pc))? {
            Unwind::Return(recipe) => self.caller_as_sender(frame, recipe, facts),
            Unwind::Signal(layout) => Ok(self.sender_of_signal(frame, *layout)),
            Unwind::Trap(layout) => Ok(self.sender_of_trap(frame, *layout)),
        }
    }

    /// The code at `pc` names a global only where it counts on its callee to keep it.
    // Needed for GCC's pc thunk. Test: `scenarios/shapes/pc-thunk.json`.
    #[inline]
    fn locate(&self, reg: Reg, pc: Addr) -> Result<Location, End> {
        self.registers
            .locate(reg)
            .or_else(|| self.registers.in_processor(reg))
            .ok_or(End::Undecided(pc))
    }

    #[inline]
    fn read(&self, location: Location) -> Result<u64, End> {
        location.read(self.target).ok_or_else(|| self.why_unread(location))
    }

    #[cold]
    fn why_unread(&self, location: Location) -> End {
        match location.address() {
            None => End::Lacks(Lack::Register(location)),
            Some(address) if self.target.lacks_window_at(address) => End::WindowMissing,
            Some(address) if self.target.lacks(Lack::Memory(address)) => {
                let (abi, window) = (self.bounds.abi, self.registers.window());
                End::Lacks(Lack::Memory(match window {
                    Home::Spilled(sp) if address.0.wrapping_sub(sp.0) < abi.save_area_size() => sp,
                    _ => address,
                }))
            }
            Some(address) => End::Unreadable(address),
        }
    }

    #[inline]
    fn read_address(&self, location: Location) -> Result<Addr, End> {
        Ok(self.bounds.abi.address(self.read(location)?))
    }

    #[inline]
    fn read_sp(&self, reg: Reg, pc: Addr) -> Result<Addr, End> {
        self.read_sp_at(self.locate(reg, pc)?)
    }

    #[inline]
    fn read_sp_at(&self, location: Location) -> Result<Addr, End> {
        Ok(BiasedSp(self.read(location)?).address(self.bounds.abi))
    }

    /// The window at `depth`, whose `%sp` stands for `sp`.
    #[inline]
    fn home(&self, depth: usize, sp: Addr) -> Home {
        self.target.live_window(depth).map_or(Home::Spilled(sp), Home::Live)
    }

    /// Where one local or in of that window is.
    fn older_location(&self, depth: usize, sp: Addr, reg: Reg) -> Location {
        match self.has_run_handler {
            true => self.walker.handler_run.locate(depth, sp)[reg.number() % 16],
            false => self.home(depth, sp).locate(reg, self.bounds.abi),
        }
    }

    #[inline]
    fn shift_window(&mut self, pc: Addr) -> Result<(), End> {
        let sp = self.read_sp(Reg::FP, pc)?;
        self.depth += 1;
        self.spent_links = 0;
        self.enter_window(sp, RegisterMap::shift_window);
        Ok(())
    }
}

//! Keeps the lowest sp of every stack, and the frames that stood on it then.

use std::ops::Range;

use rustc_hash::FxHashMap;
use sparcwalk_isa::{Abi, Addr, Reg};
use sparcwalk_session::{Execution, Monitor, Run};
use sparcwalk_simulator::{Event, FrameRole, Machine, SpHit, SpWatch, Stop, TrueFrame, Until};
use sparcwalk_walker::SymbolTable;

use crate::{
    guest::instruction,
    stacks::{Evidence, Stacks, TOP_ROOM},
};

/// A signal's frame takes less than this.
const SIGNAL_REACH: u64 = 4096;

/// A measurement under way.
#[derive(Default)]
pub(super) struct Meter {
    stacks: Stacks,
    pub(super) measured: Vec<Measured>,
    by_owner: FxHashMap<Owner, usize>,
    /// The stacks that each true stack has had frames on, by its thread and number.
    visited: FxHashMap<(u32, u32), Vec<usize>>,
    /// Where the running true stack began, until it is known on which stack.
    root: Option<(Addr, Addr)>,
    /// The most that a handler has taken from the stack that it interrupted.
    pub(super) interruption: u64,
}

/// What tells one stack from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    /// The kernel, the user or a variable gives it a name and a lowest address.
    Named(String, Addr),
    Thread(u32),
    /// A context began with this sp.
    Fiber(Addr),
    /// A handler moved to this sp.
    Handler(Addr),
}

/// One stack so far.
pub(super) struct Measured {
    pub owner: Owner,
    /// Use is counted from here down.
    pub top: Addr,
    pub range: Option<Range<Addr>>,
    pub lowest: Addr,
    /// The same, leaving out the handlers that interrupted its code.
    pub lowest_own: Addr,
    /// The pc and sp of each context that began on it.
    pub roots: Vec<(Addr, Addr)>,
    /// Whether handlers have moved to it from another stack.
    pub serves_handlers: bool,
    /// The step at which it was first seen.
    pub first_step: u64,
    /// The true frames when `lowest` was reached, oldest first.
    pub frames: Vec<TrueFrame>,
    /// The true stack that they were copied from, and the step.
    copied: Option<((u32, u32), u64)>,
}

impl Measured {
    /// Whether `sp` is on it, or at most `reach` under what it has used.
    pub fn holds(&self, sp: Addr, reach: u64) -> bool {
        let start = self.range.as_ref().map_or(self.lowest, |range| range.start);
        let reach = if self.range.is_some() { 0 } else { reach };
        (start.min(self.lowest).0.saturating_sub(reach)..=self.top.0).contains(&sp.0)
    }

    /// A step makes at most one frame, so a deep recursion need not copy them all each time.
    fn copy_frames(&mut self, context: (u32, u32), machine: &Machine) {
        let hardware = &machine.hardware;
        let Some(truth) = &hardware.thread.truth else { return };
        let (now, depth) = (hardware.stats.instructions, truth.depth());
        let steps = match self.copied.replace((context, now)) {
            Some((copied, then)) if copied == context => (now - then) as usize,
            _ => depth,
        };
        self.frames.truncate(depth.saturating_sub(steps + 3).min(self.frames.len().max(1) - 1));
        self.frames.extend((self.frames.len()..depth).map(|at| truth.frame(at, &hardware.cpu)));
    }
}

impl Meter {
    /// Takes in what stopped the run, and sets the watch for the next stop.
    fn take(&mut self, hit: SpHit, machine: &mut Machine, symbols: &SymbolTable) {
        let place = machine.hardware.stack_place();
        let quiet = self.follow(hit, machine, symbols).unwrap_or_default();
        machine.hardware.sp_watch = Some(SpWatch { quiet, place, hit: None });
    }

    /// Gives the sps that would set no record, if it is known which stack is in use.
    fn follow(
        &mut self,
        hit: SpHit,
        machine: &Machine,
        symbols: &SymbolTable,
    ) -> Option<Range<Addr>> {
        let (cpu, place) = (&machine.hardware.cpu, machine.hardware.stack_place());
        let (sp, context) = (cpu.sp(), (place.thread, place.stack));
        let is_new = !self.visited.contains_key(&context);
        if is_new {
            self.visited.insert(context, Vec::new());
            self.root = Some((cpu.pc, sp));
        }
        let is_writable = |sp| machine.hardware.memory.permissions(sp).is_some_and(|it| it.write);
        let is_signal = place.interruptions > 0 && !cpu.supervisor.is_guest;
        let from = match hit {
            SpHit::Moved(from) if sp <= from => from,
            // Boot code may never use the sp that the loader gave it.
            SpHit::Elsewhere if cpu.supervisor.is_guest && machine.stats().instructions == 0 => {
                return None;
            }
            SpHit::Loaded if self.visited[&context].is_empty() => {
                // After a delay slot, the pc is not where all that follows can be reached from.
                let last = instruction(&machine.thread(), cpu.pc.offset(-4));
                let is_plain =
                    cpu.npc == cpu.pc.plus(4) && last.is_some_and(|it| it.rd() == Reg::SP);
                self.root = is_plain.then_some((cpu.pc, sp));
                return None;
            }
            SpHit::Elsewhere if (is_new || is_signal) && is_writable(sp) => sp,
            // A context switch loads the sp a little before the frames are the new task's.
            _ => return None,
        };
        let index = self.stack_of(from, context, machine, symbols)?;
        let stack = &mut self.measured[index];
        if let Some(root) = self.root.take().filter(|root| stack.holds(root.1, 0))
            && !stack.roots.contains(&root)
        {
            stack.roots.push(root);
        }
        if sp < stack.lowest {
            stack.lowest = sp;
            stack.copy_frames(context, machine);
        }
        let interrupted = interrupted_sps(machine).filter(|it| stack.holds(*it, 0)).last();
        Some(match interrupted {
            Some(interrupted) => {
                self.interruption = self.interruption.max(interrupted.0.saturating_sub(sp.0));
                let floor = Addr(interrupted.0.saturating_sub(self.interruption));
                floor.max(stack.lowest)..interrupted
            }
            None => {
                stack.serves_handlers |= place.interruptions > 0;
                stack.lowest_own = stack.lowest_own.min(sp);
                stack.lowest_own..stack.top.plus(1)
            }
        })
    }

    fn stack_of(
        &mut self,
        sp: Addr,
        context: (u32, u32),
        machine: &Machine,
        symbols: &SymbolTable,
    ) -> Option<usize> {
        let in_handler = machine.hardware.stack_place().interruptions > 0;
        let reach = if in_handler { SIGNAL_REACH } else { 0 };
        let visited = self.visited.get(&context)?;
        // A stack whose size is unknown may lie within another.
        let known = visited.iter().filter(|index| self.measured[**index].holds(sp, reach));
        if let Some(index) = known.min_by_key(|index| self.measured[**index].top) {
            return Some(*index);
        }
        let (owner, top, range) = self.identify(sp, machine, symbols);
        let index = *self.by_owner.entry(owner.clone()).or_insert_with(|| {
            self.measured.push(Measured {
                owner,
                top,
                range,
                lowest: top,
                lowest_own: top,
                roots: Vec::new(),
                serves_handlers: false,
                first_step: machine.stats().instructions,
                frames: Vec::new(),
                copied: None,
            });
            self.measured.len() - 1
        });
        let visited = self.visited.get_mut(&context)?;
        if !visited.contains(&index) {
            visited.push(index);
        }
        Some(index)
    }

    /// The owner, top and memory of a stack on which the running code has had no frame yet.
    fn identify(
        &mut self,
        sp: Addr,
        machine: &Machine,
        symbols: &SymbolTable,
    ) -> (Owner, Addr, Option<Range<Addr>>) {
        let hardware = &machine.hardware;
        let (place, is_bare) = (hardware.stack_place(), hardware.cpu.supervisor.is_guest);
        // The kernel may have made a task since it was last asked.
        let pc = hardware.cpu.pc;
        self.stacks.follow(Event::Switch { site: pc, target: pc, fresh: true }, machine);
        let found = self.stacks.holding(sp, machine, symbols);
        let named = |name| (Owner::Named(name, found.range.start), found.range.end);
        // The oldest window spills to the words above its sp.
        let above = sp.plus(Abi::of(hardware.cpu.arch).save_area_size());
        let is_fiber = hardware.thread.truth.as_ref().is_some_and(|it| it.base().is_some());
        let is_at_top = found.range.end <= sp.plus(TOP_ROOM);
        let stated = match found.evidence {
            Evidence::Declared | Evidence::Kernel => {
                Some(named(found.name.clone().unwrap_or_else(|| "task".to_owned())))
            }
            // Else the variable may be a pool of many stacks.
            Evidence::Variable if is_at_top => found.name.clone().map(named),
            _ => None,
        };
        match stated {
            Some((owner, top)) => (owner, top, Some(found.range)),
            None if place.interruptions > 0 && !is_bare => {
                let frame = sparcwalk_linux::signal_frame_size(hardware.cpu.arch);
                (Owner::Handler(sp), sp.plus(frame), None)
            }
            None if place.interruptions > 0 => (Owner::Handler(sp), above, None),
            None if is_fiber => (Owner::Fiber(sp), above, None),
            None if self.by_owner.contains_key(&Owner::Thread(place.thread)) => {
                (Owner::Fiber(sp), above, None)
            }
            None => {
                let range = Some(hardware.thread.stack.range.clone());
                (
                    Owner::Thread(place.thread),
                    above,
                    range.filter(|it| !is_bare && it.contains(&sp)),
                )
            }
        }
    }
}

/// The sp of each frame that a signal or trap has interrupted, youngest first.
fn interrupted_sps(machine: &Machine) -> impl Iterator<Item = Addr> {
    let interrupted = machine.thread().true_frames().filter(|it| it.role == FrameRole::Interrupted);
    interrupted.take(machine.hardware.stack_place().interruptions).map(|frame| frame.sp)
}

impl Monitor for Meter {
    fn before(&mut self, run: &Run<'_>, _until: &mut Until) {
        self.stacks.learn(run);
    }

    fn execute(&mut self, Execution { machine, console, until, loaded }: Execution<'_>) -> Stop {
        if machine.hardware.sp_watch.is_none() {
            self.take(SpHit::Elsewhere, machine, loaded.symbols);
        }
        loop {
            let stop = machine.run(console, until);
            let Some(hit) = machine.hardware.sp_watch.as_ref().and_then(|watch| watch.hit) else {
                return stop;
            };
            if !matches!(hit, SpHit::Moved(_)) {
                self.stacks.look_up(machine, &loaded);
            }
            self.take(hit, machine, loaded.symbols);
            if stop != Stop::Breakpoint {
                return stop;
            }
        }
    }
}

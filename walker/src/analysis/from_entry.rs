//! Follows every path from a function's first instruction.

use std::collections::{VecDeque, hash_map::Entry};

use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_isa::Reg;

use super::{
    flow::{Flow, Point, Reader},
    recipe::Recipe,
    state::State,
    value::Value,
};
use crate::Function;

/// A function with more points than this is left undecided beyond them.
pub(super) const MOST_POINTS: usize = 400_000;

/// What the paths from one entry settle.
#[derive(Default)]
pub(super) struct Paths {
    reached: FxHashMap<Point, Reached>,
    /// Some path gives back a window that it did not take.
    pub restores_unsaved: bool,
    /// Some path leaves by a return, a tail call or a jump to a register.
    pub exits: bool,
    /// Some path jumps to a register, and keeps its window.
    pub switches_in_window: bool,
    /// Some path returns wrongly, as one does that has run on into another function.
    pub strays: bool,
    /// It overwrites its return address before any call or trap.
    pub drops_link: bool,
    /// Some path returns past a struct's size word.
    pub returns_struct: bool,
    /// The bytes of the frame once it is built.
    pub full_size: Option<u32>,
    /// A store may change the code that they pass through.
    pub is_writable: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Reached {
    /// `None` where paths disagree, or the caller's sp is lost.
    pub recipe: Option<Recipe>,
    /// `None` where paths get here with different numbers of them.
    pub windows: Option<i32>,
    /// The code has ended the chain of frames with a null `%fp`.
    pub clears_fp: bool,
    /// A path has named a local or an in since its last call, so it has not run on into a leaf.
    pub has_used_window: bool,
    /// A path gets here without trusting that a call or trap returns.
    pub for_certain: bool,
    /// A path gets here with no indirect jump.
    pub is_direct: bool,
}

impl Paths {
    pub fn get(&self, point: Point) -> Option<Reached> {
        self.reached.get(&point).copied()
    }

    /// The points that are reached without trusting that a call or trap returns.
    pub fn certain_points(&self) -> impl Iterator<Item = Point> {
        self.reached.iter().filter(|(_, reached)| reached.for_certain).map(|(point, _)| *point)
    }

    pub fn points(&self) -> usize {
        self.reached.len()
    }

    pub fn trace(reader: &Reader<'_>, function: &Function, convention: Convention) -> Paths {
        let mut state = State::initial();
        if convention == Convention::Interpreter {
            state.set(Reg::out(5), state.get(Reg::SP));
            state.set(Reg::SP, Value::Unknown);
        }
        let mut tracer = Tracer::new(reader, function);
        tracer.arrive(Point::at(function.start), Some(state));
        tracer.settle();
        tracer.known.values_mut().for_each(|known| known.is_direct = true);
        let whole = tracer.trace_indirect_targets() && function.declared;
        tracer.conclude(convention != Convention::Plain, whole)
    }
}

/// What code may assume of the sp when it is entered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Convention {
    /// It is the caller's, and is given back as it was.
    Plain,
    /// It is the caller's, and may be lowered on the caller's behalf.
    Adapter,
    /// It may have been lowered already; the caller's own is in `%o5`.
    Interpreter,
}

pub(super) struct Known {
    /// `None` where paths arrive with different numbers of windows.
    pub state: Option<State>,
    pub for_certain: bool,
    is_direct: bool,
}

pub(super) struct Tracer<'a> {
    pub reader: &'a Reader<'a>,
    pub function: &'a Function,
    /// A process begins here, so a jump to another function is no tail call.
    // Needed for RTEMS's `hard_reset`. Test: `reset_code_that_the_entry_jumps_to_is_the_root`.
    outermost: bool,
    pub known: FxHashMap<Point, Known>,
    /// Where no path is followed.
    pub barred: FxHashSet<Point>,
    /// The points so far. One counts once for each window that its state holds.
    spent: usize,
    pending: VecDeque<Point>,
    /// What follows calls and traps, held back until all else is known.
    doubtful: VecDeque<(Point, State)>,
    past_doubt: bool,
    restores_unsaved: bool,
}

impl<'a> Tracer<'a> {
    pub fn new(reader: &'a Reader<'a>, function: &'a Function) -> Tracer<'a> {
        Tracer {
            reader,
            function,
            outermost: reader.symbols.entries().contains(&function.start),
            known: FxHashMap::default(),
            barred: FxHashSet::default(),
            spent: 0,
            pending: VecDeque::new(),
            doubtful: VecDeque::new(),
            past_doubt: false,
            restores_unsaved: false,
        }
    }

    pub fn settle(&mut self) {
        loop {
            while let Some(point) = self.pending.pop_front() {
                self.advance(point);
            }
            let Some((point, state)) = self.doubtful.pop_front() else { return };
            self.past_doubt = true;
            // After a call to `abort` comes unrelated code, often a leaf-state early exit.
            // Needed for GCC's early exits. Test:
            // `an_early_exit_may_follow_a_call_that_never_returns`.
            let known = self.known.get(&point).and_then(|known| known.state.as_ref());
            let unrelated = known
                .is_some_and(|known| known.shape() != state.shape() && state.handler.is_none());
            if !unrelated && !self.reader.is_past_end(point.pc()) {
                self.arrive(point, Some(state));
            }
        }
    }

    fn advance(&mut self, point: Point) {
        let known = self.known[&point].state.clone();
        let conflicting = known.is_none();
        let mut state = known.unwrap_or_else(State::initial);
        match self.reader.step(point, &mut state) {
            Flow::To(first, second) => {
                for next in [Some(first), second].into_iter().flatten() {
                    self.arrive(next, (!conflicting).then(|| state.clone()));
                }
            }
            Flow::Perhaps(next) if conflicting => {
                self.arrive(next, None);
            }
            Flow::Perhaps(next) => self.doubtful.push_back((next, state)),
            Flow::TailCall | Flow::Jump | Flow::Stop => {}
        }
    }

    /// Merges `state` into what is known at `point`; true if that changed it.
    pub fn arrive(&mut self, point: Point, state: Option<State>) -> bool {
        // Past such a `restore` the frame is gone, so the path says nothing of those that it meets.
        if state.as_ref().is_some_and(|state| state.saves() < 0) {
            self.restores_unsaved = true;
            return false;
        }
        let pc = point.owner();
        // What a tail callee does says nothing of this function.
        // Needed for the `fp-chain` rule in a function with a tail call. Test:
        // `a_frame_keeps_its_fixed_size_whatever_its_tail_callee_does`.
        let tail_call = !self.function.contains(pc)
            && !self.outermost
            && state.as_ref().is_none_or(State::owns_nothing)
            && self.reader.symbols.function_at(pc).is_some_and(|other| {
                other.start == pc && self.reader.symbols.whole_of(other) != self.function
            });
        let full = self.spent >= MOST_POINTS;
        let changed = match self.known.entry(point) {
            Entry::Vacant(_) if tail_call || full || self.barred.contains(&point) => false,
            Entry::Vacant(place) => {
                self.spent += state.as_ref().map_or(1, |state| state.saves().max(1) as usize);
                place.insert(Known { state, for_certain: !self.past_doubt, is_direct: false });
                true
            }
            Entry::Occupied(place) => match (&mut place.into_mut().state, state) {
                (Some(known), Some(state)) if known.can_meet(&state) => known.meet(&state),
                (known, _) => known.take().is_some(),
            },
        };
        if changed {
            self.pending.push_back(point);
        }
        changed
    }

    /// `whole` says that no code of the function was left untraced.
    fn conclude(self, extends_caller: bool, whole: bool) -> Paths {
        let mut paths = Paths { restores_unsaved: self.restores_unsaved, ..Paths::default() };
        paths.full_size = self.full_size();
        let mut size_varies = false;
        for (point, state) in self.known.iter().filter_map(|(p, k)| Some((*p, k.state.as_ref()?))) {
            size_varies |= state.get(Reg::SP).offset_from(Reg::SP).is_none();
            if let Point::CallSlot(slot) = point {
                paths.exits |= !self.known.contains_key(&Point::InCall(slot.offset(-4)));
            }
            if let Point::JumpSlot(_) = point {
                let mut after = state.clone();
                self.reader.step(point, &mut after);
                // A return that keeps the window belongs to a leaf that the path has run on into.
                // Needed for the first function of a stripped task. Test:
                // `a_stripped_task_that_overwrites_its_link_is_a_root`.
                let (returns, keeps_window) = (self.reader.returns_after(point), after.saves() > 0);
                paths.exits |= self.function.declared || !(returns && keeps_window);
                paths.restores_unsaved |= after.saves() < 0;
                let returns_well =
                    after.saves() == 0 && state.jump_target.offset_from(Reg::O7).is_some();
                paths.strays |= returns && !returns_well;
                paths.switches_in_window |= keeps_window && !returns;
                paths.returns_struct |= state.jump_target == Value::Initial(Reg::O7, 12);
            }
        }
        let fixed = whole && !size_varies;
        let reached = |known: &Known| Reached {
            recipe: known.state.as_ref().and_then(|state| Recipe::of(state, extends_caller, fixed)),
            clears_fp: known.state.as_ref().is_some_and(|state| {
                state.get(Reg::FP) == Value::Constant(0) && state.slot_of(Reg::FP).is_none()
            }),
            has_used_window: known.state.as_ref().is_some_and(|state| state.has_used_window),
            windows: known.state.as_ref().map(State::saves),
            for_certain: known.for_certain,
            is_direct: known.is_direct,
        };
        paths.reached = self.known.iter().map(|(point, known)| (*point, reached(known))).collect();
        paths.drops_link = (paths.reached.values())
            .any(|it| it.for_certain && it.recipe.is_some_and(|recipe| recipe.link.is_none()));
        paths
    }
}

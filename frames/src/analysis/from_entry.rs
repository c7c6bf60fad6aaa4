//! Follows every path from a function's first instruction.

use std::collections::{VecDeque, hash_map::Entry};

use rustc_hash::FxHashMap;
use sparcwalk_isa::{Op, Reg};

use super::{
    flow::{Point, Reader, Step},
    recipe::{Link, Recipe, StoredRegisters},
    state::State,
    value::Value,
};
use crate::{Addr, Function};

/// A function with more points than this is left undecided beyond them.
const MOST_POINTS: usize = 400_000;

/// What the paths from one entry settle.
#[derive(Default)]
pub(super) struct Paths {
    reached: FxHashMap<Point, Reached>,
    /// The recipes in force at jumps to a register that are not returns: switches, mostly.
    pub at_switches: Vec<Option<Recipe>>,
    /// Some path gives back a window that it did not take.
    pub restores_unsaved: bool,
    /// Some path returns past a struct's size word.
    pub returns_struct: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Reached {
    /// `None` where paths disagree, or the caller's sp is lost.
    pub recipe: Option<Recipe>,
    /// A path gets here without trusting that a call or trap returns.
    pub for_certain: bool,
}

impl Paths {
    pub fn get(&self, point: Point) -> Option<Reached> {
        self.reached.get(&point).copied()
    }

    pub fn trace(reader: &Reader<'_>, function: &Function) -> Paths {
        let mut tracer = Tracer {
            reader,
            function,
            outermost: reader.symbols.entries().contains(&function.start),
            known: FxHashMap::default(),
            pending: VecDeque::new(),
            doubtful: VecDeque::new(),
            past_doubt: false,
        };
        tracer.arrive(Point::at(function.start), Some(State::initial()));
        tracer.settle();
        tracer.conclude()
    }
}

struct Known {
    /// `None` where paths arrive with different numbers of windows.
    state: Option<State>,
    for_certain: bool,
}

struct Tracer<'a> {
    reader: &'a Reader<'a>,
    function: &'a Function,
    /// A process begins here, so a jump to another function is no tail call.
    outermost: bool,
    known: FxHashMap<Point, Known>,
    pending: VecDeque<Point>,
    /// What follows calls and traps, held back until all else is known.
    doubtful: VecDeque<(Point, State)>,
    past_doubt: bool,
}

impl Tracer<'_> {
    fn settle(&mut self) {
        loop {
            while let Some(point) = self.pending.pop_front() {
                self.advance(point);
            }
            let Some((point, state)) = self.doubtful.pop_front() else { return };
            self.past_doubt = true;
            // After a call to `abort` comes unrelated code, often a leaf-state early exit.
            let unrelated = self
                .known
                .get(&point)
                .and_then(|known| known.state.as_ref())
                .is_some_and(|known| {
                    known.saves() != state.saves() || known.owns_nothing() != state.owns_nothing()
                });
            if !unrelated && !self.reader.symbols.starts_function(point.pc()) {
                self.arrive(point, Some(state));
            }
        }
    }

    fn advance(&mut self, point: Point) {
        let known = self.known[&point].state.clone();
        let conflicting = known.is_none();
        let mut state = known.unwrap_or_else(State::initial);
        match self.reader.step(point, &mut state) {
            Step::To(first, second) => {
                for next in [Some(first), second].into_iter().flatten() {
                    self.arrive(next, (!conflicting).then(|| state.clone()));
                }
            }
            Step::Perhaps(next) if conflicting => self.arrive(next, None),
            Step::Perhaps(next) => self.doubtful.push_back((next, state)),
            Step::TailCall | Step::Jump | Step::Stop => {}
        }
    }

    fn arrive(&mut self, point: Point, state: Option<State>) {
        let pc = point.pc();
        let tail_call = !self.function.contains(pc)
            && !self.outermost
            && state.as_ref().is_none_or(State::owns_nothing)
            && self.reader.symbols.function_at(pc).is_some_and(|other| {
                other.start == pc && self.reader.symbols.whole_of(other) != self.function
            });
        let full = self.known.len() >= MOST_POINTS;
        let changed = match self.known.entry(point) {
            Entry::Vacant(_) if tail_call || full => false,
            Entry::Vacant(place) => {
                place.insert(Known { state, for_certain: !self.past_doubt });
                true
            }
            Entry::Occupied(place) => match (&mut place.into_mut().state, state) {
                (Some(known), Some(state)) if known.saves() == state.saves() => known.meet(&state),
                (known, _) => known.take().is_some(),
            },
        };
        if changed {
            self.pending.push_back(point);
        }
    }

    fn conclude(self) -> Paths {
        let mut paths = Paths::default();
        let mut size_varies = false;
        for (point, state) in self.known.iter().filter_map(|(p, k)| Some((*p, k.state.as_ref()?))) {
            paths.restores_unsaved |= state.saves() < 0;
            size_varies |= state.saves() >= 0 && state.get(Reg::SP).offset_from(Reg::SP).is_none();
            if let Point::JumpSlot(_) = point {
                let mut after = state.clone();
                self.reader.step(point, &mut after);
                paths.restores_unsaved |= after.saves() < 0;
                match state.jump_target.offset_from(Reg::O7) {
                    Some(offset) => paths.returns_struct |= offset == 12,
                    None => paths.at_switches.push(recipe_of(&after, false)),
                }
            }
        }
        // Code behind a switch is not traced, and may move sp before it rejoins the rest.
        let fixed = !size_varies && paths.at_switches.is_empty() && self.function.declared;
        let reached = |known: &Known| Reached {
            recipe: known.state.as_ref().and_then(|state| recipe_of(state, fixed)),
            for_certain: known.for_certain,
        };
        paths.reached = self.known.iter().map(|(point, known)| (*point, reached(known))).collect();
        paths
    }
}

fn recipe_of(state: &State, fixed: bool) -> Option<Recipe> {
    let windows = u8::try_from(state.saves()).ok()?;
    let get = |reg: Reg| state.get_after(state.saves().min(1), reg);
    // Windows after the first hide its outs, and calls are harder on globals.
    let holders = Reg::windowed().rev().chain((1..16).rev().map(Reg::new).filter(|_| windows <= 1));
    let holder_of = |initial: Reg, usual: Reg| {
        let mut candidates = [usual].into_iter().chain(holders.clone());
        candidates.find_map(|reg| Some((reg, get(reg).offset_from(initial)?)))
    };

    let (sp_holder, sp_offset) = holder_of(Reg::SP, if windows == 0 { Reg::SP } else { Reg::FP })?;
    if windows > 0 && sp_holder != Reg::FP {
        return None;
    }
    let link = holder_of(Reg::O7, if windows == 0 { Reg::O7 } else { Reg::I7 })
        .map(|(reg, offset)| Link::Register(reg, offset))
        .or(state.slot_of(Reg::O7).map(Link::Slot));
    let mut stored = StoredRegisters::default();
    for reg in Reg::windowed().filter(|reg| state.get_after(0, *reg) != Value::Initial(*reg, 0)) {
        if let Some(offset) = state.slot_of(reg) {
            stored.insert(reg, offset);
        }
    }
    let size = state.get(Reg::SP).offset_from(Reg::SP).and_then(i32::checked_neg);
    Some(Recipe {
        windows,
        caller_sp: (sp_holder, sp_offset.checked_neg()?),
        link,
        fixed_size: size.filter(|_| fixed),
        stored,
    })
}

fn addresses(function: &Function) -> impl Iterator<Item = Addr> {
    (function.start.0..function.end.0).step_by(4).take(MOST_POINTS).map(Addr)
}

/// Whether a function takes a window anywhere.
pub(super) fn has_save(reader: &Reader<'_>, function: &Function) -> bool {
    addresses(function).any(|pc| reader.op_at(pc) == Some(Op::Save))
}

/// Whether every `restore` of a function goes with its return or tail call, so that all code
/// behind a switch runs in the window that the switch had.
pub(super) fn restores_only_on_exit(reader: &Reader<'_>, function: &Function) -> bool {
    addresses(function).all(|pc| {
        reader.op_at(pc) != Some(Op::Restore)
            || matches!(reader.op_at(pc.offset(-4)), Some(Op::Jmpl | Op::Call))
    })
}

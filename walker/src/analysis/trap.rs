//! V8 trap handlers: the code that the trap table leads to, and where it keeps what it interrupted.

use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_isa::{Addr, Op, Reg};

use super::{
    Analysis,
    flow::{Point, Reader},
    from_entry::{Convention, Tracer},
    state::State,
    value::{TRAP_NPC, TRAP_PC, Value},
};
use crate::{Function, handler_run::HandlerRun};

const ENTRY_SIZE: u64 = 16;
/// The instructions that are searched for the end of a handler that never returns.
const LONGEST_HANDLER: u64 = 256;

pub(super) type TrapPaths = FxHashMap<Point, TrapFrame>;

/// What the paths from a trap settle.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TrapFrame {
    /// `None` if the handler has put it out of sight.
    pub context: Option<SavedContext>,
    /// How many windows it has taken since the trap; `None` while it visits others.
    pub saves: Option<u8>,
    /// CWP, `%wim` and `%fp` may not tell where the older windows are.
    pub moves_windows: bool,
    /// It has given up the older windows unspilled, so what it interrupted is lost.
    pub has_abandoned_windows: bool,
}

/// Where a handler keeps the state of the frame that it interrupted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SavedContext {
    /// Its sp is this register of the trap window, less this many bytes.
    pub sp: (Reg, i32),
    pub pc: Holder,
    pub npc: Holder,
    pub outs: [Option<Holder>; 8],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Holder {
    /// A local or an in of the trap window.
    Register(Reg),
    /// The word at this offset from the interrupted sp.
    Slot(i16),
}

impl Analysis {
    /// `None` unless the trap table leads to `point`.
    pub(super) fn frame_from_table(
        &mut self,
        reader: &Reader<'_>,
        point: Point,
    ) -> Option<TrapFrame> {
        let (table, symbols) = (self.trap_table?, reader.symbols);
        // A function that is called keeps its own frame, though a handler jumps to it.
        // Needed for routines that a kernel and its handlers share. Test:
        // `handlers_behind_a_pointer_are_walked`.
        let called = symbols.function_at(point.owner()).filter(|function| function.called);
        if called.is_some_and(|function| function.declared) {
            return None;
        }
        if !self.trap_paths.contains_key(&None) {
            // A trap that leads to the start-up code resets the board.
            // Needed for a table whose entries lead to the reset code. Test:
            // `scenarios/known-bugs/flush-trap-right.json`.
            let mut start_up = FxHashSet::default();
            for entry in symbols.entries().iter().filter_map(|it| symbols.function_at(*it)) {
                start_up.extend(self.paths(reader, entry, Convention::Plain).certain_points());
            }
            let entries = (1..256).map(|trap| table.plus(trap * ENTRY_SIZE));
            let mut frames = trace(reader, entries.clone(), start_up);
            mark_abandoned_windows(reader, entries, &mut frames);
            self.trap_paths.insert(None, frames);
        }
        let frames = &self.trap_paths[&None];
        // With no symbol to end it, a function seems to hold the handlers that follow it.
        // Needed for stripped RTEMS. Test:
        // `a_stripped_handler_is_no_part_of_the_function_before_it`.
        let is_jumped_to = called.is_some_and(|it| frames.contains_key(&Point::at(it.start)));
        frames.get(&point).copied().filter(|_| !is_jumped_to)
    }

    /// With single-vector trapping, as in Zephyr, a handler is reached through a pointer, so only
    /// its `rett` shows what it is.
    // Needed for Zephyr. Test: `handlers_behind_a_pointer_are_walked`.
    pub(super) fn frame_before_rett(
        &mut self,
        reader: &Reader<'_>,
        point: Point,
    ) -> Option<TrapFrame> {
        let function =
            reader.symbols.function_at(point.owner()).filter(|_| self.trap_table.is_some());
        let start = function
            .filter(|it| !it.called && !reader.symbols.entries().contains(&it.start))?
            .start;
        let paths = self.trap_paths.entry(Some(start)).or_insert_with(|| {
            let paths = trace(reader, [start].into_iter(), FxHashSet::default());
            let is_rett = |point: &Point| reader.op_at(point.pc()) == Some(Op::Rett);
            let returns =
                paths.iter().any(|(point, frame)| is_rett(point) && frame.context.is_some());
            if returns { paths } else { TrapPaths::default() }
        });
        paths.get(&point).copied()
    }
}

/// The handler of a fatal trap may make its own window the invalid one, so that its callees
/// overwrite all the others.
// Needed for RTEMS's `_SPARC_Bad_trap`. Test: `a_handler_may_abandon_the_windows`.
fn mark_abandoned_windows(
    reader: &Reader<'_>,
    entries: impl Iterator<Item = Addr>,
    frames: &mut TrapPaths,
) {
    let mut run = HandlerRun::default();
    let starts = entries.filter_map(|entry| run.abandons_windows_at(reader.target, entry));
    for start in starts.collect::<FxHashSet<_>>() {
        // An `unimp` ends it. With no symbol, that would pass for the size of a struct result.
        let mut ahead = (0..LONGEST_HANDLER).map(|index| start.plus(4 * index));
        let guard = ahead.find(|at| reader.op_at(*at) == Some(Op::Unimp));
        let beyond = guard.map(|at| Point::at(at.plus(4)));
        let rest = trace(reader, [start].into_iter(), beyond.into_iter().collect());
        if !rest.keys().any(|point| reader.op_at(point.pc()) == Some(Op::Rett)) {
            for point in rest.into_keys() {
                frames.entry(point).and_modify(|frame| frame.has_abandoned_windows = true);
            }
        }
    }
}

fn trace(
    reader: &Reader<'_>,
    entries: impl Iterator<Item = Addr>,
    barred: FxHashSet<Point>,
) -> TrapPaths {
    let everywhere = Function::unnamed(Addr(0)..Addr(u64::MAX));
    let (mut tracer, mut frames) = (Tracer::new(reader, &everywhere), TrapPaths::default());
    tracer.barred = barred;
    for entry in entries {
        // A table may be cut short, and have its handlers where the last entries would be.
        // Needed for hand-written kernels. Test:
        // `a_handler_may_lie_where_the_trap_table_would_go_on`.
        if tracer.known.keys().chain(&tracer.barred).any(|point| point.pc() == entry) {
            continue;
        }
        // An entry that traps again halts the processor; it does not run on into the next.
        // Needed for a table that code follows. Test: `an_entry_that_halts_does_not_run_on`.
        if reader.op_at(entry) == Some(Op::Ticc) {
            frames.insert(Point::at(entry), frame_of(&State::after_trap()));
        } else {
            tracer.arrive(Point::at(entry), Some(State::after_trap()));
            tracer.settle();
        }
    }
    let frame = |state: Option<State>| state.as_ref().map(frame_of).unwrap_or_default();
    frames.extend(tracer.known.into_iter().map(|(point, known)| (point, frame(known.state))));
    frames
}

fn frame_of(state: &State) -> TrapFrame {
    let handler = state.handler.unwrap_or_default();
    TrapFrame {
        context: context_of(state),
        saves: u8::try_from(state.saves() - 1).ok().filter(|_| handler.visit.is_none()),
        moves_windows: handler.moves_windows,
        has_abandoned_windows: false,
    }
}

fn context_of(state: &State) -> Option<SavedContext> {
    let get = |reg| state.get_after(1, reg);
    let holder = |initial: Reg, usual: Reg| {
        let mut registers = [usual].into_iter().chain(Reg::windowed());
        let register = registers.find(|reg| get(*reg) == Value::Initial(initial, 0));
        register
            .map(Holder::Register)
            .or_else(|| state.slot_of(initial)?.try_into().ok().map(Holder::Slot))
    };
    // A handler that has stepped past the trap goes back to the next instruction.
    // Needed for handlers of software traps. Test:
    // `a_handler_may_step_past_the_trap_before_it_calls`.
    let moved_on =
        [TRAP_PC, TRAP_NPC].map(|reg| get(reg).offset_from(TRAP_NPC)) == [Some(0), Some(4)];
    let (pc, npc) = match holder(TRAP_PC, TRAP_PC).zip(holder(TRAP_NPC, TRAP_NPC)) {
        None if moved_on => (Holder::Register(TRAP_PC), Holder::Register(TRAP_NPC)),
        both => both?,
    };
    let mut sp_holders = [Reg::FP].into_iter().chain(Reg::windowed());
    Some(SavedContext {
        sp: sp_holders.find_map(|reg| Some((reg, get(reg).offset_from(Reg::SP)?)))?,
        pc,
        npc,
        outs: std::array::from_fn(|n| holder(Reg::out(n as u8), Reg::input(n as u8))),
    })
}

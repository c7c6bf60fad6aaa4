//! V8 trap handlers: the code that the trap table leads to.

use rustc_hash::FxHashMap;
use sparcwalk_isa::{Addr, Op, Reg};

use super::{
    Analysis,
    flow::{Point, Reader},
    from_entry::Tracer,
    state::State,
    value::Value,
};
use crate::Function;

const OVERFLOW: u64 = 5;
const UNDERFLOW: u64 = 6;
const ENTRY_SIZE: u64 = 16;

/// Stand for the interrupted pc and npc, which a trap leaves in `%l1` and `%l2`.
const PC: Value = Value::Initial(Reg::O7, 0);
const NPC: Value = Value::Initial(Reg::G0, 0);

/// Where a trap handler keeps what it interrupted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrapFrame {
    /// The registers of the trap window that hold the pc and the npc.
    pub pc: Reg,
    pub npc: Reg,
    /// `save`s less `restore`s since the trap.
    pub saves: i8,
    /// For a window trap, how many windows from the trap window on were live when it was taken.
    /// Those stay intact while the handler moves `%wim`.
    pub live_windows: Option<u8>,
}

impl Analysis {
    /// `None` if no trap leads to `point`, and `Some(None)` if one does but its state is unclear.
    pub(super) fn trap_frame(
        &mut self,
        reader: &Reader<'_>,
        point: Point,
    ) -> Option<Option<TrapFrame>> {
        let table = self.trap_table?;
        if reader.symbols.function_at(point.owner()).is_some_and(|function| function.called) {
            return None;
        }
        self.trap_paths.get_or_insert_with(|| trace(reader, table)).get(&point).copied()
    }
}

fn trace(reader: &Reader<'_>, table: Addr) -> FxHashMap<Point, Option<TrapFrame>> {
    let others = (1..256).filter(|trap| ![OVERFLOW, UNDERFLOW].contains(trap)).collect();
    let groups = [(vec![OVERFLOW], Some(u8::MAX)), (vec![UNDERFLOW], Some(2)), (others, None)];
    let everywhere = Function {
        name: None,
        start: Addr(0),
        end: Addr(u64::MAX),
        declared: false,
        called: false,
    };
    let mut entered = State::initial();
    entered.set(Reg::O7, Value::Unknown);
    // One window more than the trap takes, as an underflow handler goes two back.
    entered.save();
    entered.save();
    entered.set(Reg::local(1), PC);
    entered.set(Reg::local(2), NPC);

    let mut frames = FxHashMap::default();
    for (traps, live_windows) in groups {
        let mut tracer = Tracer::new(reader, &everywhere);
        for entry in traps.into_iter().map(|trap| table.plus(trap * ENTRY_SIZE)) {
            // An entry that traps again halts the processor; it does not run on into the next.
            let halts = reader.instruction(entry).is_some_and(|first| first.op() == Op::Ticc);
            if halts {
                frames.insert(Point::at(entry), frame_of(&entered, live_windows));
            } else {
                tracer.arrive(Point::at(entry), Some(entered.clone()));
            }
        }
        tracer.settle();
        for (point, known) in tracer.known {
            let frame = known.state.and_then(|state| frame_of(&state, live_windows));
            // Code that several kinds of trap share can count on no more than `%wim` says.
            frames
                .entry(point)
                .and_modify(|shared| *shared = frame.filter(|_| live_windows.is_none()))
                .or_insert(frame);
        }
    }
    frames
}

fn frame_of(state: &State, live_windows: Option<u8>) -> Option<TrapFrame> {
    let saves = i8::try_from(state.saves() - 2).ok()?;
    if live_windows.is_some() {
        return Some(TrapFrame { pc: Reg::local(1), npc: Reg::local(2), saves, live_windows });
    }
    let holder = |value: Value| Reg::windowed().find(|reg| state.get(*reg) == value);
    let settled = saves == 0 && !state.moving_windows;
    settled.then_some(TrapFrame { pc: holder(PC)?, npc: holder(NPC)?, saves, live_windows })
}

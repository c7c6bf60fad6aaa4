//! Follows the code from a point to a way out, and sees what the return uses.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_isa::{Instruction, Reg};

use super::{
    flow::{Flow, Point, Reader},
    recipe::{Recipe, ReturnAddress},
    state::State,
    value::Value,
};

/// The search gives up after this many points.
const MOST_POINTS: usize = 50_000;

/// What lies ahead of a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ahead {
    /// A return or tail call, which shows the recipe.
    Exit(Recipe),
    /// No exit, but a call that overwrites `%o7`: the return address is not there.
    Call,
    /// No exit, but a use of a local or an in, which a leaf must leave alone.
    OwnRegisters,
    /// No exit, but a `save` or a flat prologue: the function has no window yet.
    Save,
    /// Nothing that tells.
    Nothing,
}

impl Ahead {
    pub fn exit(self) -> Option<Recipe> {
        if let Ahead::Exit(recipe) = self { Some(recipe) } else { None }
    }
}

/// The way out from the end of each block of fixed code, bounded or not, where it uses only links.
pub(super) type Exits = FxHashMap<(Point, bool), Option<Recipe>>;

const LINKS: [Reg; 4] = [Reg::SP, Reg::O7, Reg::FP, Reg::I7];

/// `bounded` says that the search cannot stray into the next function, or that it may do so safely.
pub(super) fn search(reader: &Reader<'_>, start: Point, state: State, bounded: bool) -> Ahead {
    let Some(end) = end_of_block(reader, start, state.clone()) else {
        return search_from(reader, start, state, bounded);
    };
    // One search then serves all the instructions of a block.
    let known = reader.exits.borrow().get(&(end, bounded)).copied();
    let exit = known.unwrap_or_else(|| {
        let uses = reader.writable_uses.get();
        let exit = search_from(reader, end, State::initial(), bounded).exit().filter(|it| {
            matches!(it.link, Some(ReturnAddress::Register(Reg::O7 | Reg::I7, _)))
                && matches!(it.caller_sp, (Reg::SP | Reg::FP, _))
        });
        if reader.writable_uses.get() == uses {
            reader.exits.borrow_mut().insert((end, bounded), exit);
        }
        exit
    });
    exit.map_or_else(|| search_from(reader, start, state, bounded), Ahead::Exit)
}

/// The last point that control must come to from `point` with its window and links as they are.
fn end_of_block(reader: &Reader<'_>, mut point: Point, mut state: State) -> Option<Point> {
    const LONGEST_BLOCK: usize = 64;
    matches!(point, Point::Before { .. }).then_some(())?;
    for _ in 0..LONGEST_BLOCK {
        let Flow::To(next @ Point::Before { .. }, None) = reader.step(point, &mut state) else {
            break;
        };
        if state.saves() != 0 || LINKS.iter().any(|reg| state.get(*reg) != Value::Initial(*reg, 0))
        {
            break;
        }
        point = next;
    }
    Some(point)
}

fn search_from(reader: &Reader<'_>, start: Point, state: State, bounded: bool) -> Ahead {
    // Needed for stripped functions that never return. Test:
    // `code_of_unusual_builds_is_walked_at_every_instruction`.
    let mut sign = Ahead::Nothing;
    let mut seen = FxHashSet::with_capacity_and_hasher(200, Default::default());
    let mut pending = VecDeque::from([(start, state)]);
    let mut doubtful = VecDeque::new();
    while let Some((point, mut state)) = pending.pop_front().or_else(|| doubtful.pop_front()) {
        if seen.len() == MOST_POINTS || !seen.insert(point) {
            continue;
        }
        let in_call = matches!(point, Point::InCall(_));
        if matches!(sign, Ahead::Nothing | Ahead::OwnRegisters) {
            // Code that has no `save` keeps its return address in `%i7` all the same.
            // Needed for stripped `-mflat` code. Test:
            // `a_stripped_flat_function_does_not_take_the_window_of_the_one_before`.
            let is_flat = state.saves() == 0 && state.get(Reg::I7) == Value::Initial(Reg::O7, 0);
            if is_flat || state.saves() > 0 && sign == Ahead::Nothing {
                sign = Ahead::Save;
            } else if in_call && !state.keeps(Reg::O7) {
                sign = Ahead::Call;
            } else if state.saves() == 0 && state.has_used_window {
                sign = Ahead::OwnRegisters;
            }
        }
        let link = match reader.step(point, &mut state) {
            Flow::To(first, second) => {
                pending.extend(second.map(|second| (second, state.clone())));
                pending.push_back((first, state));
                continue;
            }
            // Straying past a call is harmless, since it spoils %o7 for whatever follows.
            // Needed for glibc's threads. Test:
            // `threads_are_walked_exactly_from_their_first_instruction`.
            // Past a trap it is harmless only if the function's end is known.
            // Needed for hand-written system calls. Test: `named_code_is_followed_past_any_trap`.
            Flow::Perhaps(next) if (in_call || bounded) && !reader.is_past_end(next.pc()) => {
                doubtful.push_back((next, state));
                continue;
            }
            Flow::Perhaps(_) | Flow::Stop => continue,
            Flow::TailCall => state.get(Reg::O7),
            Flow::Jump => match state.jump_target {
                // A return may go by a copy of `%o7`.
                // Needed for glibc's position-independent system calls, when stripped. Test:
                // `stripped_code_may_return_by_a_copy_of_o7`.
                Value::Initial(reg, 8 | 12)
                    if matches!(reg, Reg::O7 | Reg::I7) || reader.returns_after(point) =>
                {
                    Value::Initial(reg, 0)
                }
                // A jump that gives up the window is a tail call.
                // Needed for stripped RTEMS. Test:
                // `stripped_code_may_leave_by_a_tail_call_through_a_pointer`.
                _ if state.saves() < 0 => state.get(Reg::O7),
                _ => {
                    let first_case = Point::at(point.pc().plus(4));
                    doubtful.extend(is_computed_goto(reader, point).then_some((first_case, state)));
                    continue;
                }
            },
        };
        if let Some(recipe) = recipe_at_exit(&state, link) {
            return Ahead::Exit(recipe);
        }
    }
    sign
}

/// Whether the jump before this delay slot adds to a `%pc` that was just read, and so stays in its
/// own code, as in glibc's `memcpy`.
// Needed for a stripped glibc. Test: `stripped_jumps_and_trampolines_are_walked`.
fn is_computed_goto(reader: &Reader<'_>, slot: Point) -> bool {
    let back = |count: i64| reader.instruction(slot.pc().offset(-4 * count));
    back(1).is_some_and(|jump| {
        let mut writers = (2..6).filter_map(back).filter(|it| it.rd() == jump.rs1());
        writers.any(Instruction::reads_pc)
    })
}

fn recipe_at_exit(state: &State, link: Value) -> Option<Recipe> {
    let (Value::Initial(link, 0), Value::Initial(sp, offset)) = (link, state.get(Reg::SP)) else {
        return None;
    };
    let windows = match state.saves() {
        -1 if sp == Reg::FP => 1,
        // If the caller's own links were reloaded on the way, they are not in its window now.
        // Needed for stripped `-mflat` code. Test: `a_stripped_flat_function_is_no_leaf`.
        0 if [Reg::FP, Reg::I7].iter().all(|reg| state.get(*reg) == Value::Initial(*reg, 0)) => 0,
        _ => return None,
    };
    let link = Some(ReturnAddress::Register(link, 0));
    Some(Recipe { windows, caller_sp: (sp, offset), link, ..Recipe::WINDOWED })
}

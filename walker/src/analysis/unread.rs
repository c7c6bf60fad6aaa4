//! Code that the file of a crash lacks. A function that calls has a window, as the ABI has it.

use super::{
    Ancestry, Facts, Recipe, Unwind,
    flow::{Point, Reader},
    state::State,
    to_exit::{self, Ahead},
};

pub(super) fn by_the_abi(reader: &Reader<'_>, point: Point, state: State, facts: Facts) -> Facts {
    // A log may print the instructions around the pc.
    let settled = match point {
        // Needed for the callers in a log. Test:
        // `raw_memory_lets_the_walk_go_on_from_where_it_asked_for_it`.
        Point::InCall(_) => Some(Recipe::WINDOWED),
        // Needed for Linux's oops, as is the next. Test:
        // `a_log_without_code_tells_a_leaf_where_it_can`.
        _ if reader.symbols.starts_function(point.owner()) && point.owner() == point.pc() => {
            Some(Recipe::LEAF)
        }
        _ => match to_exit::search(reader, point, state, false) {
            Ahead::Exit(recipe) => Some(recipe),
            Ahead::Save => Some(Recipe::LEAF),
            Ahead::Call | Ahead::OwnRegisters => Some(Recipe::WINDOWED),
            Ahead::Nothing => None,
        },
    };
    Facts {
        unwind: Some(Unwind::Return(settled.unwrap_or(Recipe::WINDOWED))),
        ancestry: Ancestry::Unread { may_be_leaf: settled.is_none() },
        planted: false,
        ..facts
    }
}

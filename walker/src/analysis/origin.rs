//! Where stacks other than the first begin: new threads, and contexts made by `makecontext`.

use sparcwalk_isa::{Addr, Op, Reg};

use super::{
    Analysis,
    flow::{Point, Reader},
    from_entry::Convention,
    state::State,
    to_exit::{self, Ahead},
};
use crate::{Function, system_call::SystemCall};

/// How many instructions after its `clone` a thread's first code may lie.
const THREAD_START_REACH: i64 = 32;

impl Analysis {
    /// If a new thread can get to `point` without a call, how far its first sp lies above the sp there.
    // Needed for glibc's `clone`. Test: `threads_are_walked_exactly_from_their_first_instruction`.
    pub(super) fn above_thread_start(&mut self, reader: &Reader<'_>, point: Point) -> Option<i32> {
        let is_clone = |pc: &Addr| {
            matches!(reader.op_at(*pc), Some(Op::Ticc | Op::Tcc))
                && reader.system_call(*pc) == Some(SystemCall::Clone)
        };
        let trap =
            (1..=THREAD_START_REACH).map(|back| point.pc().offset(-4 * back)).find(is_clone)?;
        let child = Function::unnamed(trap.plus(4)..trap.offset(4 * THREAD_START_REACH + 4));
        let recipe = self.paths(reader, &child, Convention::Plain).get(point)?.recipe?;
        matches!(recipe.caller_sp, (Reg::SP, _)).then_some(recipe.caller_sp.1)
    }
}

/// Whether `pc` begins code that is there to be returned to and to go no further: nothing runs
/// on into it, and it calls with no window and no way back.
// Needed for glibc's `makecontext`. Test: `walks_are_exact_however_tasks_take_turns`.
pub(super) fn ends_a_context(reader: &Reader<'_>, pc: Addr) -> bool {
    reader.stands_alone(pc)
        && to_exit::search(reader, Point::at(pc), State::initial(), false) == Ahead::Call
}

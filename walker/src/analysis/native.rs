//! Ordinary functions: which of the two readings to trust.

use sparcwalk_isa::Reg;

use super::{
    Analysis, Ancestry, Facts, Recipe, Unwind,
    flow::{Point, Reader},
    from_entry::{Convention, Paths},
    state::State,
    to_exit::{self, Ahead},
};
use crate::Function;

impl Analysis {
    /// Whether the code with which a process begins can get to `point` without a call.
    // Needed for the entry code of glibc's loader. Test:
    // `code_of_unusual_builds_is_walked_at_every_instruction`.
    pub(super) fn reached_from_entry(&mut self, reader: &Reader<'_>, point: Point) -> bool {
        let mut entries =
            reader.symbols.entries().iter().filter_map(|entry| reader.symbols.function_at(*entry));
        entries.any(|entry| self.paths(reader, entry, Convention::Plain).get(point).is_some())
    }

    pub(super) fn analyse_native(
        &mut self,
        reader: &Reader<'_>,
        point: Point,
        state: State,
        facts: &mut Facts,
    ) {
        let symbols = reader.symbols;
        let Some(function) = symbols.function_at(point.owner()).map(|part| symbols.whole_of(part))
        else {
            // Code in the stack that does not return is the trampoline of a nested function.
            // Needed for GCC's nested functions, when stripped. Test:
            // `stripped_jumps_and_trampolines_are_walked`.
            let in_stack = reader.target.stack().range.contains(&point.pc());
            let recipe = to_exit::search(reader, point, state, false).exit();
            facts.unwind = recipe.or(in_stack.then_some(Recipe::LEAF)).map(Unwind::Return);
            return;
        };
        let is_entry = symbols.entries().contains(&function.start);
        let paths = self.paths(reader, function, Convention::Plain);
        let reached = paths.get(point);
        // A leaf that strays past a trap comes to a return that tells the same as its own. In a
        // kernel, code that no path reaches is taken for a leaf that is called through a pointer.
        // Needed for stripped RTEMS, NuttX and Zephyr, which mask interrupts by a trap. Test:
        // `a_stripped_leaf_is_followed_past_any_trap`.
        let is_apart = !reached.is_some_and(|it| it.is_direct) && !paths.switches_in_window;
        let is_leaf =
            reached.and_then(|it| it.recipe).is_some_and(|it| it.caller_sp == (Reg::SP, 0))
                || is_apart && reader.target.trap_table().is_some();
        let passes_traps = function.name.is_some() || is_leaf && !is_entry;
        let ahead = || to_exit::search(reader, point, state.clone(), passes_traps);
        let (recipe, outermost) = if function.declared {
            (in_declared_function(function, paths, point, ahead), is_entry)
        } else {
            in_inferred_function(paths, point, ahead(), is_entry, function.called)
        };
        facts.unwind = recipe.map(Unwind::Return);
        facts.returns_struct = paths.returns_struct;
        let is_calling = matches!(point, Point::InCall(_));
        // Needed for RTEMS's `_Thread_Handler`. Test: `a_task_that_ends_its_own_chain_has_a_root`.
        let has_no_way_back = match reached {
            Some(reached) => !paths.exits && !function.called && reached.windows.is_some(),
            // A library keeps the code that its contexts begin with in the function that makes them.
            // Needed for Boost.Context's trampoline. Test:
            // `a_switch_is_in_transit_only_while_it_lasts`.
            None => recipe.is_none() && ahead().exit().is_none(),
        };
        // Code that clears `%fp` and calls has ended the chain of frames.
        // Needed for the first frame of glibc's threads. Test:
        // `every_thread_of_a_core_is_as_it_ran_and_as_elfutils_unwinds_it`.
        if outermost || is_calling && reached.is_some_and(|reached| reached.clears_fp) {
            facts.ancestry = Ancestry::Outermost;
        } else if has_no_way_back {
            let follows_entry = facts.ancestry == Ancestry::PerhapsOutermost;
            facts.ancestry = Ancestry::PerhapsFirst { start: function.start, follows_entry };
        }
    }
}

/// A symbol gives the entry, so the paths from it come first.
fn in_declared_function(
    function: &Function,
    paths: &Paths,
    point: Point,
    ahead: impl FnOnce() -> Ahead,
) -> Option<Recipe> {
    // A shared epilogue has a symbol too, but is jumped to with a window already taken.
    // Needed for glibc's `__swapcontext_ret`. Test: `walks_are_exact_however_tasks_take_turns`.
    let entered_plainly = function.called || !paths.restores_unsaved;
    let reached = paths.get(point).filter(|_| entered_plainly);
    if let Some(recipe) = reached.and_then(|reached| reached.recipe) {
        return Some(recipe);
    }
    // Where the paths from the entry lose track, the way out may still tell.
    // Needed for hand-written code that sets its own sp. Test:
    // `a_switch_is_in_transit_only_while_it_lasts`.
    match ahead() {
        // But not if some path gives back a window that it did not take.
        // Needed for a branch past a `save`. Test: `a_branch_past_the_save_is_undecided`.
        Ahead::Exit(recipe) if reached.is_none() || !paths.restores_unsaved => Some(recipe),
        _ => None,
    }
}

/// The nearest call target may not be this code's entry, so the way out comes first.
/// Also says whether the frame is the outermost.
fn in_inferred_function(
    paths: &Paths,
    point: Point,
    ahead: Ahead,
    is_entry: bool,
    is_called: bool,
) -> (Option<Recipe>, bool) {
    let reached = paths.get(point);
    let from_entry = reached.and_then(|reached| reached.recipe);
    let for_certain = reached.is_some_and(|reached| reached.for_certain);
    let has_used_window = reached.is_some_and(|reached| reached.has_used_window);
    // A landing pad calls or uses its window. Code that does neither is rather a leaf that spins.
    // Needed for stripped tasks that never return. Test: `a_stripped_leaf_is_no_landing_pad`.
    let is_own_code = reached.is_some_and(|it| it.is_direct) || paths.switches_in_window;
    let has_no_window = reached.is_some_and(|reached| reached.windows == Some(0));
    match (ahead, from_entry.map(|recipe| recipe.windows)) {
        // Needed for the `_start` of a stripped dynamic program. Test:
        // `the_entry_of_a_stripped_dynamic_program_is_its_root`.
        _ if is_entry && for_certain => (from_entry, true),
        // Needed for any stripped program. Test: `stripped_jumps_and_trampolines_are_walked`.
        (Ahead::Exit(recipe), _) => (Some(recipe), false),
        // Needed for the 32-bit `longjmp` of a stripped glibc. Test:
        // `stripped_jumps_and_trampolines_are_walked`.
        _ if for_certain && (is_called || !paths.restores_unsaved) => (from_entry, false),
        // Needed for the entry code of glibc's loader. Test:
        // `code_of_unusual_builds_is_walked_at_every_instruction`.
        // It may have set an sp of its own.
        // Needed for the reset code of stripped RTEMS. Test: `stripped_reset_code_is_the_root`.
        (Ahead::Call, _) if is_entry && has_no_window => (from_entry, true),
        // Needed for the `_Thread_Handler` of stripped RTEMS. Test:
        // `a_stripped_task_that_overwrites_its_link_is_a_root`.
        (_, Some(1)) if paths.drops_link && !paths.exits => (from_entry, false),
        // A path that overwrites its `%i7` may have run on into a function that has no window.
        // Needed for stripped `-mflat` code. Test:
        // `a_stripped_flat_function_does_not_take_the_window_of_the_one_before`.
        _ if from_entry.is_some_and(|recipe| recipe.link.is_none()) => (None, false),
        // With nothing ahead, the window stands if the code has used it since its last call.
        // Needed for a stripped glibc. Test:
        // `code_of_unusual_builds_is_walked_at_every_instruction`.
        // It also stands if no path has run on into another function.
        // Needed for libffi and Zephyr, when stripped. Test:
        // `stripped_code_keeps_its_window_while_it_spins`.
        (Ahead::Nothing, Some(1))
            if has_used_window || is_own_code && !paths.strays && !paths.restores_unsaved =>
        {
            (Some(Recipe::WINDOWED), false)
        }
        // Needed for stripped functions that never return. Test:
        // `stripped_jumps_and_trampolines_are_walked`.
        (Ahead::Call | Ahead::OwnRegisters, Some(1..)) => (Some(Recipe::WINDOWED), false),
        // Code that no path reaches is taken for a case of the switch.
        // Needed for GCC's switches at `-O0`, when stripped. Test:
        // `a_stripped_case_has_the_window_of_its_switch`.
        (Ahead::Call | Ahead::OwnRegisters, None)
            if reached.is_none() && paths.switches_in_window =>
        {
            (Some(Recipe::WINDOWED), false)
        }
        _ => (None, false),
    }
}

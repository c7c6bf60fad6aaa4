//! Ordinary functions: which of the two readings to trust.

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
        let ahead = || to_exit::search(reader, point, state.clone(), function.name.is_some());
        let (recipe, outermost) = if function.declared {
            (in_declared_function(function, paths, point, ahead), is_entry)
        } else {
            in_inferred_function(paths, point, ahead(), is_entry, function.called)
        };
        facts.unwind = recipe.map(Unwind::Return);
        facts.returns_struct = paths.returns_struct;
        let reached = paths.get(point);
        let is_calling = matches!(point, Point::InCall(_));
        // Needed for RTEMS's `_Thread_Handler`. Test: `a_task_that_ends_its_own_chain_has_a_root`.
        let has_no_way_back = match reached {
            Some(reached) => !paths.exits && !function.called && !reached.is_disputed,
            // A library keeps the code that its contexts begin with in the function that makes them.
            None => recipe.is_none() && ahead().exit().is_none(),
        };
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
    let entered_plainly = function.called || !paths.restores_unsaved;
    let reached = paths.get(point).filter(|_| entered_plainly);
    if let Some(recipe) = reached.and_then(|reached| reached.recipe) {
        return Some(recipe);
    }
    match ahead() {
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
    match (ahead, from_entry.map(|recipe| recipe.windows)) {
        _ if is_entry && for_certain => (from_entry, true),
        (Ahead::Exit(recipe), _) => (Some(recipe), false),
        // Needed for the 32-bit `longjmp` of a stripped glibc. Test:
        // `stripped_jumps_and_trampolines_are_walked`.
        _ if for_certain && (is_called || !paths.restores_unsaved) => (from_entry, false),
        (Ahead::Call, Some(0)) if is_entry => (from_entry, true),
        (Ahead::Nothing, Some(1))
            if has_used_window || !paths.strays && !paths.restores_unsaved =>
        {
            (Some(Recipe::WINDOWED), false)
        }
        (Ahead::Call | Ahead::OwnRegisters, Some(1..)) => (Some(Recipe::WINDOWED), false),
        (Ahead::Call | Ahead::OwnRegisters, None)
            if reached.is_none() && paths.switches_in_window =>
        {
            (Some(Recipe::WINDOWED), false)
        }
        _ => (None, false),
    }
}

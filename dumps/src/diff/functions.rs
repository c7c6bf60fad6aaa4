//! Follows a function from one build to the next, as it is cloned, inlined or renamed.

use rustc_hash::FxHashSet;
use sparcwalk_walker::without_clone_suffix;

use super::outline::Line;

/// A renamed frame is sought among this many that have no partner.
const MOST_SKIPPED: usize = 8;

/// The source function of a frame. A managed method may well be called `Engine.cold`.
pub(super) fn function_of(frame: &Line) -> Option<&str> {
    let name = frame.name_as("frame")?;
    let is_native = matches!(frame.sized_fact().0, "native" | "leaf");
    Some(if is_native { without_clone_suffix(name) } else { name })
}

/// The functions inlined in a frame, innermost first.
pub(super) fn inlined_in(frame: &Line) -> impl Iterator<Item = &str> {
    frame.details.iter().filter(|line| line.subject == "inlined").map(|line| &*line.fact)
}

/// Debug information may name an inlined C++ function without its parameters.
pub(super) fn is_inlined_copy(inlined: &str, function: &str) -> bool {
    function.strip_prefix(inlined).is_some_and(|rest| rest.is_empty() || rest.starts_with('('))
}

/// Whether two frames or inlined scopes have variables, and by the same names.
pub(super) fn have_same_variables(old: &Line, new: &Line) -> bool {
    variables(old).next().is_some() && variables(old).eq(variables(new))
}

fn variables(scope: &Line) -> impl Iterator<Item = &str> {
    scope.details.iter().filter_map(|line| line.name_as("variable"))
}

/// The functions of two outlines. A name that both have has not been changed.
pub(super) struct Names<'a> {
    old: FxHashSet<&'a str>,
    new: FxHashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn of(old: &'a [Line], new: &'a [Line]) -> Names<'a> {
        fn gather<'a>(lines: &'a [Line], names: &mut FxHashSet<&'a str>) {
            for line in lines {
                match function_of(line) {
                    Some(function) => names.extend(inlined_in(line).chain([function])),
                    None => gather(&line.details, names),
                }
            }
        }
        let [old, new] = [old, new].map(|lines| {
            let mut names = FxHashSet::default();
            gather(lines, &mut names);
            names
        });
        Names { old, new }
    }

    /// Whether a frame is of a function that only one side knows.
    pub fn is_one_sided(&self, frame: &Line) -> bool {
        function_of(frame)
            .is_some_and(|name| name != "??" && self.old.contains(name) != self.new.contains(name))
    }

    /// Adds to `pairs` the frames that stand between the same neighbours and look alike: they have
    /// the same variables or, if nothing else has come or gone there, the same kind and size.
    pub fn pair_renamed(&self, old: &[&Line], new: &[&Line], pairs: &mut Vec<(usize, usize)>) {
        let (mut renamed, mut from) = (Vec::new(), (0, 0));
        for to in pairs.iter().copied().chain([(old.len(), new.len())]) {
            let is_even = to.0 - from.0 == to.1 - from.1;
            let is_alike = |old: &Line, new: &Line| {
                let shares = variables(old).any(|name| variables(new).any(|it| it == name));
                let has_none = variables(old).next().and(variables(new).next()).is_none();
                have_same_variables(old, new)
                    || is_even && old.fact == new.fact && (shares || has_none)
            };
            let mut next = from.1;
            for at_old in (from.0..to.0).filter(|at| self.is_one_sided(old[*at])) {
                let mut candidates = (next..to.1).take(MOST_SKIPPED);
                let fits =
                    |at: &usize| self.is_one_sided(new[*at]) && is_alike(old[at_old], new[*at]);
                if let Some(at_new) = candidates.find(fits) {
                    renamed.push((at_old, at_new));
                    next = at_new + 1;
                }
            }
            from = (to.0 + 1, to.1 + 1);
        }
        pairs.extend(renamed);
        pairs.sort_unstable();
    }
}

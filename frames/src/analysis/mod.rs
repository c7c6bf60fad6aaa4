//! Works out from the code alone where a frame keeps its caller.
//!
//! Two readings are combined: forward from the function's entry, and forward from the
//! instruction to a return. Where neither settles it, there is no answer.

mod flow;
mod from_entry;
mod indirect;
mod recipe;
mod state;
mod to_exit;
mod value;

use flow::{Point, Reader};
use from_entry::Paths;
pub(crate) use recipe::{Link, Recipe};
use rustc_hash::FxHashMap;
use sparcwalk_isa::Reg;
use state::State;
use to_exit::Ahead;
use value::Value;

use crate::{Addr, Code, Function, SymbolTable, Target};

/// Where a frame stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    Live { pc: Addr, npc: Addr },
    Call(Addr),
}

impl Site {
    pub fn pc(self) -> Addr {
        let (Site::Live { pc, .. } | Site::Call(pc)) = self;
        pc
    }
}

/// Whether a frame can have a caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ancestry {
    Called,
    /// The process's entry code can jump here; it did if there is no return address.
    PerhapsOutermost,
    Outermost,
}

/// What the code says of a site.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts {
    pub recipe: Option<Recipe>,
    pub ancestry: Ancestry,
    /// The instruction at the site is a call.
    pub is_call: bool,
    /// The size word that follows that call.
    pub struct_size: Option<u32>,
    /// The function returns past a size word.
    pub returns_struct: bool,
}

/// Analyses code on demand and remembers the results while the code stays as it is.
#[derive(Default)]
pub(crate) struct Analysis {
    code_version: u64,
    sites: FxHashMap<Site, Facts>,
    paths: FxHashMap<Addr, Paths>,
}

impl Analysis {
    pub fn keep_only_version(&mut self, code_version: u64) {
        if self.code_version != code_version {
            *self = Analysis { code_version, ..Analysis::default() };
        }
    }

    /// `None` if the site is not in executable memory.
    #[inline]
    pub fn facts(
        &mut self,
        site: Site,
        target: &dyn Target,
        symbols: &SymbolTable,
    ) -> Option<Facts> {
        match self.sites.get(&site) {
            Some(facts) => Some(*facts),
            None => self.learn(site, &Reader::new(target, symbols)),
        }
    }

    #[cold]
    fn learn(&mut self, site: Site, reader: &Reader<'_>) -> Option<Facts> {
        match reader.target.code_at(site.pc()).filter(|_| site.pc().is_aligned(4))? {
            Code::Writable => Some(Analysis::default().analyse(site, reader)),
            Code::Fixed => {
                let facts = self.analyse(site, reader);
                self.sites.insert(site, facts);
                Some(facts)
            }
        }
    }

    fn paths(&mut self, reader: &Reader<'_>, function: &Function) -> &Paths {
        self.paths.entry(function.start).or_insert_with(|| Paths::trace(reader, function))
    }

    fn analyse(&mut self, site: Site, reader: &Reader<'_>) -> Facts {
        let (pc, symbols) = (site.pc(), reader.symbols);
        let (point, state) = match site {
            Site::Live { pc, npc } => reader.resume(pc, npc),
            Site::Call(pc) => {
                let mut state = State::initial();
                state.set(Reg::O7, Value::Link);
                (Point::InCall(pc), state)
            }
        };
        let reached_from_entry = symbols
            .entries()
            .iter()
            .filter_map(|entry| symbols.function_at(*entry))
            .any(|entry| self.paths(reader, entry).get(point).is_some());
        let mut facts = Facts {
            recipe: None,
            ancestry: if reached_from_entry {
                Ancestry::PerhapsOutermost
            } else {
                Ancestry::Called
            },
            is_call: reader.instruction(pc).is_some_and(|found| reader.is_call(pc, found)),
            struct_size: reader.struct_size_word(pc),
            returns_struct: false,
        };
        let Some(function) = symbols.function_at(pc).map(|part| symbols.whole_of(part)) else {
            if let Ahead::Exit(recipe) = to_exit::search(reader, point, state, false) {
                facts.recipe = Some(recipe);
            }
            return facts;
        };
        let is_entry = symbols.entries().contains(&function.start);
        let paths = self.paths(reader, function);
        let ahead = || to_exit::search(reader, point, state, function.name.is_some());
        facts.returns_struct = paths.returns_struct;
        let outermost;
        (facts.recipe, outermost) = if function.declared {
            (in_declared_function(function, paths, point, ahead), is_entry)
        } else {
            in_inferred_function(paths, point, ahead(), is_entry)
        };
        if outermost {
            facts.ancestry = Ancestry::Outermost;
        }
        facts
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
) -> (Option<Recipe>, bool) {
    let reached = paths.get(point);
    let from_entry = reached.and_then(|reached| reached.recipe);
    let for_certain = reached.is_some_and(|reached| reached.for_certain);
    match (ahead, from_entry.map(|recipe| recipe.windows)) {
        _ if is_entry && for_certain => (from_entry, true),
        (Ahead::Exit(recipe), _) => (Some(recipe), false),
        _ if for_certain && !paths.restores_unsaved => (from_entry, false),
        (Ahead::Call, Some(0)) if is_entry => (from_entry, true),
        (Ahead::Call, Some(1..)) => (Some(Recipe::WINDOWED), false),
        _ => (None, false),
    }
}

//! Works out from the code alone where a frame keeps its caller.
//!
//! Two readings are combined: forward from the function's entry, and forward from the
//! instruction to a return. Where neither settles it, there is no answer.

mod blob;
mod facts;
mod flow;
mod from_entry;
mod full_size;
mod indirect;
mod machine_code;
mod native;
mod origin;
mod plain;
mod recipe;
mod signal;
mod state;
mod to_exit;
mod trap;
mod unread;
mod value;
mod writable;

use std::ops::Range;

use flow::{FixedCode, Point, Reader};
use from_entry::{Convention, Paths};
use rustc_hash::FxHashMap;
use sparcwalk_isa::{Addr, Reg};
use state::State;
use value::Value;
use writable::WritableCode;

use crate::{Code, Function, Lack, SymbolTable, Target, code_map::CodeMap};

pub(crate) use blob::BlobFacts;
pub(crate) use facts::{Ancestry, Facts, Site, Unwind};
pub(crate) use plain::PlainFrame;
pub(crate) use recipe::{Recipe, ReturnAddress};
pub use signal::SignalFrame;
pub(crate) use trap::{Holder, SavedContext, TrapFrame};

/// Past this many points of all functions together, their paths are forgotten and traced anew.
const MOST_KEPT_POINTS: usize = 4_000_000;

/// Past this many, the words that were read are forgotten, and with them all at the next change.
const MOST_KEPT_WORDS: usize = 1 << 16;

/// Analyses code on demand and remembers the results while the code stays as it is.
#[derive(Default)]
pub(crate) struct Analysis {
    code_version: u64,
    trap_table: Option<Addr>,
    /// What the results assume of code that a store may change.
    writable: WritableCode,
    /// The sites whose facts rest on that.
    writable_sites: Vec<Site>,
    /// What the results assume of all other addresses.
    fixed: FixedCode,
    exits: to_exit::Exits,
    /// Some results rest on code that is in neither.
    has_unrecorded: bool,
    /// No store has touched the writable code since it was last compared.
    is_untouched: bool,
    /// How often results have been forgotten.
    pub generation: u64,
    sites: FxHashMap<Site, Facts>,
    /// Those of them at which the frame is plain.
    pub plain: plain::PlainSites,
    paths: FxHashMap<(Addr, Addr), Paths>,
    traced_points: usize,
    /// From the trap table, and from each function that may be a handler.
    trap_paths: FxHashMap<Option<Addr>, trap::TrapPaths>,
}

impl Analysis {
    /// Forgets what may no longer hold, if any code has changed.
    #[inline]
    pub fn refresh(&mut self, target: &impl Target) {
        let (code_version, trap_table) = (target.code_version(), target.trap_table());
        let is_untouched = std::mem::take(&mut self.is_untouched);
        let unchanged = (self.code_version, self.trap_table) == (code_version, trap_table)
            && (is_untouched || self.writable.is_unchanged(target));
        if !unchanged {
            self.forget_changed(target);
        }
    }

    /// A library that is mapped, or a slot of the linkage table that is bound, leaves most alone.
    #[cold]
    fn forget_changed(&mut self, target: &dyn Target) {
        let (code_version, trap_table) = (target.code_version(), target.trap_table());
        let generation = self.generation + 1;
        let is_as_read = |(pc, known): (&Addr, &Option<(u32, _)>)| match known {
            Some((word, _)) => {
                target.code_at(*pc) == Some(Code::Fixed) && target.read_u32(*pc) == Some(*word)
            }
            None => target.code_at(*pc).is_none(),
        };
        if self.has_unrecorded
            || self.trap_table.or(trap_table).is_some()
            || self.code_version != code_version && !self.fixed.iter().all(is_as_read)
        {
            return *self =
                Analysis { code_version, trap_table, generation, ..Analysis::default() };
        }
        for site in self.writable_sites.drain(..) {
            self.sites.remove(&site);
            self.plain.set(site, None);
        }
        self.paths.retain(|_, paths| !paths.is_writable);
        self.writable = WritableCode::default();
        (self.code_version, self.generation) = (code_version, generation);
    }

    fn reader<'a>(&mut self, target: &'a dyn Target, symbols: &'a SymbolTable) -> Reader<'a> {
        let reader = Reader::new(target, symbols);
        reader.fixed.replace(std::mem::take(&mut self.fixed));
        reader.exits.replace(std::mem::take(&mut self.exits));
        reader
    }

    /// Records what `reader` has read. A runtime patches its calls, but not its frames while a
    /// blob is registered, so a store to a blob changes nothing.
    fn record_reads(&mut self, reader: Reader<'_>, is_blob: bool) {
        let fixed = reader.fixed.into_inner();
        self.exits = reader.exits.into_inner();
        self.has_unrecorded |= is_blob || fixed.len() > MOST_KEPT_WORDS;
        if fixed.len() <= MOST_KEPT_WORDS {
            self.fixed = fixed;
        }
        if !is_blob {
            self.writable.extend(reader.writable_words.into_inner());
        }
    }

    /// Nothing else has been written since the last refresh.
    #[inline]
    pub fn note_writes(&mut self, written: &[Range<Addr>]) {
        self.is_untouched = !written.iter().any(|range| self.writable.overlaps(range));
    }

    /// `None` if the site is not in executable memory.
    #[inline]
    pub fn facts(
        &mut self,
        site: Site,
        target: &dyn Target,
        symbols: &SymbolTable,
        map: &CodeMap,
    ) -> Option<Facts> {
        match self.sites.get(&site) {
            Some(facts) => Some(*facts),
            None => self.learn(site, target, symbols, map),
        }
    }

    #[cold]
    fn learn(
        &mut self,
        site: Site,
        target: &dyn Target,
        symbols: &SymbolTable,
        map: &CodeMap,
    ) -> Option<Facts> {
        let reader = self.reader(target, symbols);
        let facts = self.analyse(site, &reader, map);
        if facts.is_some() && reader.writable_uses.get() > 0 && self.trap_table.is_none() {
            self.writable_sites.push(site);
        }
        self.record_reads(reader, facts.is_some_and(|facts| facts.blob.is_some()));
        let mut facts = facts?;
        let is_windowed = |it: &Recipe| Recipe { fixed_size: None, ..*it } == Recipe::WINDOWED;
        facts.is_plain = facts.native_recipe().is_some_and(is_windowed);
        if let Some(frame) = PlainFrame::of(&facts) {
            self.plain.set(site, Some(frame));
        }
        self.sites.insert(site, facts);
        Some(facts)
    }

    fn paths(
        &mut self,
        reader: &Reader<'_>,
        function: &Function,
        convention: Convention,
    ) -> &Paths {
        if self.traced_points > MOST_KEPT_POINTS {
            (self.paths, self.traced_points) = Default::default();
        }
        let trace = || {
            let uses = reader.writable_uses.get();
            let mut paths = Paths::trace(reader, function, convention);
            paths.is_writable = reader.writable_uses.get() > uses;
            self.traced_points += paths.points();
            paths
        };
        let paths = self.paths.entry((function.start, function.end)).or_insert_with(trace);
        if paths.is_writable {
            reader.use_writable();
        }
        paths
    }

    fn analyse(&mut self, site: Site, reader: &Reader<'_>, map: &CodeMap) -> Option<Facts> {
        let pc = site.pc();
        let (point, state) = match site {
            Site::Live { pc, npc } => reader.resume(pc, npc),
            Site::Call(pc) => {
                let mut state = State::initial();
                state.set(Reg::O7, Value::CallSite);
                (Point::InCall(pc), state)
            }
        };
        let is_call = reader.instruction(pc).is_some_and(|found| reader.is_call(pc, found));
        let mut facts = Facts {
            unwind: None,
            planted: matches!(site, Site::Call(_)) && !is_call,
            struct_size: reader.struct_size_word(pc).filter(|_| is_call),
            ..Facts::JUST_CALLED
        };
        let blob = blob::blob_of(site, is_call, map);
        if let Some(frame) = SignalFrame::at(reader, site) {
            facts.unwind = Some(Unwind::Signal(frame));
            return Some(facts);
        }
        if blob.is_none() && pc.is_aligned(4) && reader.target.lacks(Lack::Code(pc)) {
            return Some(unread::by_the_abi(reader, point, state, facts));
        }
        let executable = |pc: Addr| pc.is_aligned(4) && reader.target.code_at(pc).is_some();
        if !(executable(pc) || blob.is_some() && executable(pc.plus(8))) {
            return None;
        }
        if let Some(blob) = blob {
            self.analyse_blob(reader, blob, point, state, &mut facts);
            return Some(facts);
        }
        if let Some(interpreter) = machine_code::interpreter_for(pc, reader, map) {
            self.analyse_as_interpreter(reader, interpreter, &mut facts);
            return Some(facts);
        }
        if facts.planted {
            facts.is_return_site = origin::ends_a_context(reader, pc.plus(8));
            if facts.is_return_site {
                facts.ancestry = Ancestry::Outermost;
                return Some(facts);
            }
        }
        let mut handler = self.frame_from_table(reader, point);
        if handler.is_none() && self.reached_from_entry(reader, point) {
            facts.ancestry = Ancestry::PerhapsOutermost;
        } else if handler.is_none() {
            handler = self.frame_before_rett(reader, point);
        }
        if let Some(frame) = handler {
            facts.unwind = Some(Unwind::Trap(frame));
            return Some(facts);
        }
        self.analyse_native(reader, point, state, &mut facts);
        if let Some(above) =
            self.above_thread_start(reader, point).filter(|_| facts.ancestry != Ancestry::Outermost)
        {
            facts.ancestry = Ancestry::PerhapsThreadStart { above };
        }
        Some(facts)
    }
}

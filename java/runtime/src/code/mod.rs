//! The life of compiled code: when it is made, how calls reach it, and when it is given up.

mod call_sites;
mod deopt;
mod stress;
mod tiers;

use std::{collections::BTreeMap, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_classes::ValueKind;
use sparcwalk_isa::Addr;
use sparcwalk_walker::Frame;

use crate::{
    compiler::{Entry, Nmethod, Speculation},
    stubs::CacheState,
};

#[derive(Clone, Default)]
pub struct CodeCache {
    /// By their first instructions.
    pub nmethods: BTreeMap<Addr, Arc<Nmethod>>,
    /// Those that calls may enter; `None` for what is too large to compile.
    current: FxHashMap<Entry, Option<Addr>>,
    /// The speculations that have proved wrong, and are not made again.
    refuted: Arc<FxHashSet<Speculation>>,
    /// How many classes were loaded when the speculations were last held against them.
    classes_seen: usize,
    adapters: FxHashMap<(tiers::Direction, Arc<[ValueKind]>), Addr>,
    inline_caches: Arc<FxHashMap<CacheState, Addr>>,
    stress: FxHashMap<Entry, Arc<stress::Log>>,
    /// The size of all frame states, in values.
    pub state_values: usize,

    pub deopts: u64,
}

impl CodeCache {
    pub fn is_current(&self, start: Addr) -> bool {
        self.nmethods
            .get(&start)
            .is_some_and(|it| self.current.get(&it.entry) == Some(&Some(start)))
    }

    pub fn is_refuted(&self, speculation: Speculation) -> bool {
        self.refuted.contains(&speculation)
    }

    pub fn refute(&mut self, speculation: Speculation) {
        if !self.is_refuted(speculation) {
            Arc::make_mut(&mut self.refuted).insert(speculation);
        }
    }
}

fn blob_of(frame: &Frame) -> Addr {
    frame.managed.map(|managed| managed.blob).unwrap_or_default()
}

//! The memory that a moment holds besides its stack: the globals, and what was used last.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Map, Value, json};
use sparcwalk_dumps::{Variable, VariablePlace};
use sparcwalk_isa::Addr;
use sparcwalk_walker::Target;

/// As in `page/memory.js`.
const BLOCK_BYTES: u64 = 128;
const RECENT_BLOCKS: usize = 24;
const BLOCKS_OF_A_GLOBAL: u64 = 4;

#[derive(Default)]
pub(crate) struct Memory {
    /// The latest last.
    recent: VecDeque<Addr>,
    held: BTreeMap<Addr, [u8; BLOCK_BYTES as usize]>,
}

fn block_of(address: Addr) -> Addr {
    Addr(address.0 - address.0 % BLOCK_BYTES)
}

impl Memory {
    pub fn touch(&mut self, address: Addr) {
        self.recent.retain(|block| *block != block_of(address));
        self.recent.push_back(block_of(address));
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_BLOCKS));
    }

    /// Reads the blocks anew, and gives the patch of those that differ.
    pub fn patch(&mut self, target: &impl Target, globals: &[Variable]) -> Map<String, Value> {
        let of_globals = globals.iter().flat_map(|global| {
            let (start, size) = match global.place {
                VariablePlace::Memory(start) => (start, global.size.unwrap_or(1)),
                _ => (Addr(0), 0),
            };
            let count = (start.0 % BLOCK_BYTES).saturating_add(size).div_ceil(BLOCK_BYTES);
            (0..count.min(BLOCKS_OF_A_GLOBAL)).map(move |it| block_of(start).plus(it * BLOCK_BYTES))
        });
        let read = |start: Addr| {
            let mut bytes = [0; BLOCK_BYTES as usize];
            target.read(start, &mut bytes).then_some((start, bytes))
        };
        let new: BTreeMap<_, _> =
            of_globals.chain(self.recent.iter().copied()).filter_map(read).collect();
        let gone = self.held.keys().filter(|start| !new.contains_key(start));
        let changed = new.iter().filter(|(start, bytes)| self.held.get(start) != Some(bytes));
        let patch = (gone.map(|start| (start.to_string(), json!([]))))
            .chain(changed.map(|(start, bytes)| (start.to_string(), json!([hex::encode(bytes)]))))
            .collect();
        self.held = new;
        patch
    }
}

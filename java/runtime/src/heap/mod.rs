//! The heap: a nursery, and two semispaces each for aging and tenured objects.

mod audit;
pub mod cards;
mod collect;
mod objects;
mod policy;
mod roots;

use std::{ops::Range, sync::Arc};

use rustc_hash::FxHashMap;
use sparcwalk_isa::Addr;
use sparcwalk_walker::code_map::{AddressRange, CardTables, CodeMapFile, Generation};

use crate::{
    Result,
    guest::Guest,
    layout::{CELL, global, heap_start},
    memory::{ReadMemory, Region},
};

pub use collect::Work;
pub use objects::chars;
pub use policy::Collection;

pub const NURSERY_SIZE: u64 = 4 << 20;
/// The nursery is collected only while aging holds no more than it does, and then all may survive twice.
const AGING_SIZE: u64 = 3 * NURSERY_SIZE;
/// A tenured semispace has this much room past the limit: for all the young objects in a full
/// collection, and for what the runtime itself makes between two collections.
const TENURED_RESERVE: u64 = NURSERY_SIZE + AGING_SIZE + (16 << 20);

/// Memory that is filled upwards. Its top is in guest memory, where dumps read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Space {
    pub name: &'static str,
    pub start: Addr,
    pub end: Addr,
    top_cell: Addr,
}

impl Space {
    #[inline]
    pub fn contains(&self, address: Addr) -> bool {
        self.start <= address && address < self.end
    }

    pub fn top(&self, memory: &impl ReadMemory) -> Addr {
        memory.pointer(self.top_cell)
    }

    fn set_top(&self, top: Addr, guest: &mut Guest<'_>) {
        guest.set_pointer(self.top_cell, top);
    }

    pub fn used(&self, memory: &impl ReadMemory) -> u64 {
        self.top(memory).0 - self.start.0
    }

    pub fn objects(&self, memory: &impl ReadMemory) -> Range<Addr> {
        self.start..self.top(memory)
    }
}

#[derive(Clone)]
pub struct Heap {
    pub nursery: Space,
    /// Its first object. Under stress that moves on at each collection, so what was freed stays poisoned.
    nursery_bottom: Addr,
    /// The first of each pair is in use.
    aging: [Space; 2],
    tenured: [Space; 2],
    /// The most bytes that may be live.
    pub limit: u64,
    /// The same, or a little more while an `OutOfMemoryError` is being dealt with.
    ceiling: u64,
    /// A full collection is due once aging and tenured space hold this much.
    full_at: u64,
    /// Under stress: the collections since each older generation last moved.
    since_moved: [u64; 2],
    /// The runtime has found the nursery full where it could not collect.
    is_overdue: bool,
    /// The cells of static references.
    pub statics: Vec<Addr>,
    /// The cells of constant strings and class mirrors, which are born tenured.
    handles: Vec<Addr>,
    interned: Arc<FxHashMap<Arc<[u16]>, Addr>>,
    last_hash: u16,
    /// The step at which the last collection ran.
    collected_at: Option<u64>,
    /// Under `check`: how many collections there had been at the last audit.
    audited_at: u64,
    /// Under `check`: the old object that was last stored to.
    last_stored: Range<Addr>,
    pub work: Work,
}

impl Heap {
    /// The limit is a multiple of the size of a deck.
    pub fn new(limit: u64, metadata: &mut Region, guest: &mut Guest<'_>) -> Result<Heap> {
        let mut next = heap_start(guest.abi());
        let mut space = |name, size: u64, top_cell: Option<Addr>| -> Result<Space> {
            let top_cell = top_cell.map_or_else(|| metadata.take(CELL as u64), Ok)?;
            let space = Space { name, start: next, end: next.plus(size), top_cell };
            space.set_top(space.start, guest);
            next = space.end;
            Ok(space)
        };
        let nursery = space("nursery", NURSERY_SIZE, Some(global::NURSERY_TOP))?;
        let aging = [space("aging", AGING_SIZE, None)?, space("aging", AGING_SIZE, None)?];
        let size = limit + TENURED_RESERVE;
        let tenured = [space("tenured", size, None)?, space("tenured", size, None)?];
        let (statics, handles, interned, work) = Default::default();
        Ok(Heap {
            nursery,
            nursery_bottom: nursery.start,
            aging,
            tenured,
            limit,
            ceiling: limit,
            full_at: policy::full_threshold(0, limit),
            since_moved: [0; 2],
            is_overdue: false,
            statics,
            handles,
            interned,
            last_hash: 0,
            collected_at: None,
            audited_at: 0,
            last_stored: Addr(0)..Addr(0),
            work,
        })
    }

    pub fn aging(&self) -> Space {
        self.aging[0]
    }

    pub fn tenured(&self) -> Space {
        self.tenured[0]
    }

    fn spaces(&self) -> [Space; 5] {
        [self.nursery, self.aging[0], self.aging[1], self.tenured[0], self.tenured[1]]
    }

    pub fn extent(&self) -> Range<Addr> {
        self.nursery.start..self.tenured[0].end.max(self.tenured[1].end)
    }

    /// The stretches that hold objects, youngest first.
    pub fn occupied(&self, memory: &impl ReadMemory) -> [Range<Addr>; 3] {
        let nursery = self.nursery_bottom..self.nursery.top(memory);
        [nursery, self.aging().objects(memory), self.tenured().objects(memory)]
    }

    pub fn used(&self, memory: &impl ReadMemory) -> u64 {
        self.occupied(memory).iter().map(|range| range.end.0 - range.start.0).sum()
    }

    fn old_bytes(&self, memory: &impl ReadMemory) -> u64 {
        self.aging().used(memory) + self.tenured().used(memory)
    }

    pub fn describe(&self, memory: &impl ReadMemory) -> CodeMapFile {
        let range =
            |range: Range<Addr>| AddressRange { start: range.start.into(), end: range.end.into() };
        let generation = |space: Space| Generation {
            name: space.name.to_owned(),
            range: range(space.start..space.end),
            top: space.top_cell.into(),
            cards: (space != self.nursery).then(|| CardTables {
                cards: cards::CARDS.entry(space.start, memory).into(),
                decks: cards::DECKS.entry(space.start, memory).into(),
                card_size: cards::CARD_SIZE as u32,
                deck_cards: (cards::DECK_SIZE / cards::CARD_SIZE) as u16,
            }),
        };
        let mut file = CodeMapFile::default();
        file.heap = vec![range(self.extent())];
        file.generations = self.spaces().map(generation).into();
        file
    }
}

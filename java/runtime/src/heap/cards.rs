//! Factor's three tables: a mark for each card, a mark for each deck, and allot markers.
//!
//! The barrier marks the card in which an object starts, whichever of its slots is stored to.

use std::ops::Range;

use sparcwalk_isa::Addr;

use crate::{
    guest::Guest,
    layout::{HEAP_TABLES, card::*, heap_start},
    memory::ReadMemory,
};

pub const CARD_SIZE: u64 = 1 << CARD_BITS;
pub const DECK_SIZE: u64 = 1 << DECK_BITS;

/// The allot marker of a card in which no object starts.
const NO_OBJECT: u8 = 0xff;

/// A table with one byte for each stretch of the heap.
#[derive(Clone, Copy)]
pub struct Table {
    start: Addr,
    bits: u32,
}

pub const CARDS: Table = Table { start: HEAP_TABLES.start, bits: CARD_BITS };
pub const ALLOT_MARKERS: Table = Table { start: HEAP_TABLES.start.plus(8 << 20), bits: CARD_BITS };
pub const DECKS: Table = Table { start: HEAP_TABLES.start.plus(16 << 20), bits: DECK_BITS };

impl Table {
    /// What a shifted address is added to.
    pub fn offset(self, memory: &impl ReadMemory) -> u64 {
        self.start.0.wrapping_sub(heap_start(memory.abi()).0 >> self.bits)
    }

    /// The byte that stands for `address`.
    pub fn entry(self, address: Addr, memory: &impl ReadMemory) -> Addr {
        Addr(self.offset(memory).wrapping_add(address.0 >> self.bits))
    }

    pub fn get(self, address: Addr, memory: &impl ReadMemory) -> u8 {
        memory.number(self.entry(address, memory), 1) as u8
    }

    pub fn set(self, address: Addr, byte: u8, guest: &mut Guest<'_>) {
        guest.write(self.entry(address, guest), &[byte]);
    }

    fn entries(self, range: &Range<Addr>, memory: &impl ReadMemory) -> Range<Addr> {
        let end = Addr(range.end.0.next_multiple_of(1 << self.bits));
        self.entry(range.start, memory)..self.entry(end, memory)
    }

    /// The start of each stretch in `range` whose byte has a bit of `test`, and that byte.
    pub fn marked(self, range: Range<Addr>, test: u8, memory: &impl ReadMemory) -> Vec<(Addr, u8)> {
        let entries = self.entries(&range, memory);
        let mut marks = vec![0; (entries.end.0 - entries.start.0) as usize];
        memory.peek(entries.start, &mut marks);
        let starts = (range.start.0..).step_by(1 << self.bits).map(Addr);
        starts.zip(marks).filter(|(_, mark)| mark & test != 0).collect()
    }
}

/// What generated code does before it stores a reference.
pub fn write_barrier(object: Addr, guest: &mut Guest<'_>) {
    CARDS.set(object, MARKED, guest);
    DECKS.set(object, MARKED, guest);
}

/// Notes an object that has been placed just past the last one, which ended at its start.
pub fn note_object(object: Range<Addr>, guest: &mut Guest<'_>) {
    let offset = (object.start.0 % CARD_SIZE) as u8;
    if offset == 0 || ALLOT_MARKERS.get(object.start, guest) == NO_OBJECT {
        ALLOT_MARKERS.set(object.start, offset, guest);
    }
    // A card gets its marker when an object first reaches it, so a reset need not touch any.
    let next_card = Addr((object.start.0 + 1).next_multiple_of(CARD_SIZE));
    if next_card < object.end {
        guest.fill(ALLOT_MARKERS.entries(&(next_card..object.end), guest), NO_OBJECT);
    }
}

/// The first object that starts in the card at `card`.
pub fn first_object(card: Addr, memory: &impl ReadMemory) -> Option<Addr> {
    Some(ALLOT_MARKERS.get(card, memory))
        .filter(|it| *it != NO_OBJECT)
        .map(|it| card.plus(it.into()))
}

/// Clears the tables of a generation that has been emptied.
pub fn reset(used: &Range<Addr>, guest: &mut Guest<'_>) {
    for (table, byte) in [(CARDS, 0), (DECKS, 0), (ALLOT_MARKERS, NO_OBJECT)] {
        guest.fill(table.entries(used, guest), byte);
    }
}

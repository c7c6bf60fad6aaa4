//! The generations of a managed heap, and their marked cards.

use std::fmt;

use serde::{Deserialize, Serialize};
use sparcwalk_isa::{Addr, Hex};
use sparcwalk_walker::{
    Target,
    code_map::{CardTables, CodeMap, Generation},
    printable,
};

/// The most cards that a generation lists.
const CARDS_LISTED: usize = 32;
/// The most cards of a generation that are read, whatever a damaged `top` says.
const CARDS_READ: u64 = 1 << 24;

/// A generation that holds objects.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct GenerationDump {
    /// Its name.
    pub name: String,
    /// Its first byte.
    pub start: Hex,
    /// The bytes that its objects take.
    pub used: u64,
    /// How many of its decks are marked.
    pub marked_decks: u64,
    /// How many cards of those decks are.
    pub marked_cards: u64,
    /// The first 32 of them.
    pub cards: Vec<CardDump>,
}

/// A marked card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct CardDump {
    /// The first byte that it covers.
    pub address: Hex,
    /// Its mark byte.
    pub mark: Hex,
}

/// The generations of the code map that are not empty.
pub fn capture_heap(map: &CodeMap, target: &dyn Target) -> Vec<GenerationDump> {
    let describe = |generation: &Generation| {
        let range = generation.range.get();
        let top = Addr(target.read_word(generation.top.get())?).clamp(range.start, range.end);
        let mut dump = GenerationDump {
            name: printable(&generation.name),
            start: range.start.into(),
            used: top.0 - range.start.0,
            marked_decks: 0,
            marked_cards: 0,
            cards: Vec::new(),
        };
        generation.cards.iter().for_each(|tables| dump.add_marks(tables, target));
        Some(dump).filter(|dump| dump.used > 0)
    };
    map.generations().filter_map(describe).collect()
}

impl GenerationDump {
    fn add_marks(&mut self, tables: &CardTables, target: &dyn Target) {
        let (card_size, deck_cards) = (u64::from(tables.card_size), u64::from(tables.deck_cards));
        let marked = |table: Addr, first: u64, count: u64| {
            let mut marks = vec![0; count as usize];
            let is_read = target.read(table.plus(first), &mut marks);
            (first..).zip(marks).filter(move |(_, mark)| is_read && *mark != 0)
        };
        let decks = self.used.div_ceil(card_size * deck_cards).min(CARDS_READ / deck_cards);
        for (deck, _) in marked(tables.decks.get(), 0, decks) {
            self.marked_decks += 1;
            for (card, mark) in marked(tables.cards.get(), deck * deck_cards, deck_cards) {
                self.marked_cards += 1;
                if self.cards.len() < CARDS_LISTED {
                    let address = Addr(self.start.0).plus(card * card_size).into();
                    self.cards.push(CardDump { address, mark: Hex(mark.into()) });
                }
            }
        }
    }
}

impl fmt::Display for GenerationDump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CARDS_SHOWN: usize = 4;
        write!(f, "{} at {}: {} bytes", self.name, self.start, self.used)?;
        if self.marked_cards > 0 {
            write!(f, "; marked decks {}, cards {}:", self.marked_decks, self.marked_cards)?;
        }
        for CardDump { address, mark } in self.cards.iter().take(CARDS_SHOWN) {
            write!(f, " {address}={mark}")?;
        }
        f.write_str(if self.cards.len() > CARDS_SHOWN { " ..." } else { "" })
    }
}

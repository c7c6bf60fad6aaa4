//! The parts of a generational heap, and their card tables.

use super::{
    AddressRange, NamedAddress,
    error::{Checked, require},
};
use crate::SymbolTable;
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// A space in which objects are allocated upwards. Two semispaces may share a name.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Generation {
    /// What dumps call it.
    pub name: String,
    /// Its addresses.
    pub range: AddressRange,
    /// The word that holds the end of its last object.
    pub top: NamedAddress,
    /// Its marks, if it keeps any.
    pub cards: Option<CardTables>,
}

/// One mark byte for each card of a generation, and one for each deck of cards.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct CardTables {
    /// The mark of its first card.
    pub cards: NamedAddress,
    /// The mark of its first deck.
    pub decks: NamedAddress,
    /// The bytes in a card: at least 16.
    pub card_size: u32,
    /// The cards in a deck: 16 to 65,535.
    pub deck_cards: u16,
}

impl Generation {
    pub(super) fn resolve(&mut self, symbols: &SymbolTable) -> Checked {
        self.range.resolve(symbols)?;
        self.top.resolve(symbols)?;
        let Some(tables) = &mut self.cards else { return Ok(()) };
        let is_coarse = tables.card_size >= 16 && tables.deck_cards >= 16;
        require(is_coarse, "`card_size` and `deck_cards` are at least 16")?;
        tables.cards.resolve(symbols)?;
        tables.decks.resolve(symbols)
    }
}

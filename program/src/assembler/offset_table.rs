//! The global offset table.

use sparcwalk_isa::Arch;

use super::{
    expression::{Expr, Term},
    source::Span,
};

pub const NAME: &str = "_GLOBAL_OFFSET_TABLE_";

/// The addresses that the table holds.
#[derive(Default)]
pub struct OffsetTable {
    pub entries: Vec<Expr>,
    indexes: rustc_hash::FxHashMap<Vec<Term>, usize>,
    /// Where it was first mentioned.
    pub needed_at: Option<Span>,
}

impl OffsetTable {
    pub fn require(&mut self, span: Span) {
        self.needed_at.get_or_insert(span);
    }

    /// The offset of the entry that holds `value`.
    pub fn offset_of(&mut self, value: &Expr, arch: Arch) -> Expr {
        let index = *self.indexes.entry(value.terms.clone()).or_insert(self.entries.len());
        self.entries.extend((index == self.entries.len()).then(|| value.clone()));
        Expr::constant(index as i64 * arch.word_size() as i64, value.span)
    }
}

//! Bounds the tables that are made from DWARF.
//!
//! Units may share their line programs and range lists, so a small damaged file could otherwise
//! ask for a vast amount of memory. What does not fit is absent.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::limits::MIB;

/// The bytes that may still be taken.
pub(super) struct Budget(AtomicUsize);

impl Budget {
    /// Far more than the tables of a real file of this size need.
    pub(super) fn of_file(bytes: &[u8]) -> Budget {
        Budget((16 * MIB).saturating_add(bytes.len().saturating_mul(128)).min(1024 * MIB).into())
    }

    /// Takes room for `count` values, or all that is left if that is too little.
    pub(super) fn admits<T>(&self, count: usize) -> bool {
        let bytes = count.saturating_mul(size_of::<T>());
        let before = self.0.fetch_update(Relaxed, Relaxed, |left| Some(left.saturating_sub(bytes)));
        before.is_ok_and(|left| left >= bytes)
    }
}

//! Pairs the items of two lists.

use std::{collections::VecDeque, hash::Hash};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// Past this many items between the common ends, the search for the best pairing is not made.
const MOST_SEARCHED: usize = 10_000;

/// The items that two lists share, and those that only one has.
pub(super) struct Aligned<T> {
    pub pairs: Vec<(T, T)>,
    pub gone: Vec<T>,
    pub added: Vec<T>,
}

impl<T: Copy> Aligned<T> {
    /// Nothing is paired yet.
    pub fn new(old: impl IntoIterator<Item = T>, new: impl IntoIterator<Item = T>) -> Aligned<T> {
        let (gone, added) = (old.into_iter().collect(), new.into_iter().collect());
        Aligned { pairs: Vec::new(), gone, added }
    }

    /// Pairs those that are left and have equal keys, first with first, wherever they stand.
    pub fn by_key<K: Hash + Eq>(mut self, key: impl Fn(T) -> Option<K>) -> Aligned<T> {
        let mut waiting = FxHashMap::<K, VecDeque<usize>>::default();
        for (index, key) in self.added.iter().enumerate().filter_map(|(n, it)| Some((n, key(*it)?)))
        {
            waiting.entry(key).or_default().push_back(index);
        }
        let mut added: Vec<Option<T>> = self.added.into_iter().map(Some).collect();
        self.gone.retain(|old| {
            let new = key(*old).and_then(|key| added[waiting.get_mut(&key)?.pop_front()?].take());
            self.pairs.extend(new.map(|new| (*old, new)));
            new.is_none()
        });
        Aligned { added: added.into_iter().flatten().collect(), ..self }
    }
}

/// The positions of a longest run of equal items that keeps the order of both lists.
pub(super) fn in_order<K: Hash + Ord>(old: &[K], new: &[K]) -> Vec<(usize, usize)> {
    let same = |(old, new): &(&K, &K)| old == new;
    let head = old.iter().zip(new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    let (old_rest, new_rest) = (&old[head..old_end], &new[head..new_end]);
    let mut pairs: Vec<_> = (0..head).map(|index| (index, index)).collect();
    if old_rest.len() + new_rest.len() > MOST_SEARCHED {
        pairs.extend((head..old_end.min(new_end)).filter(|n| old[*n] == new[*n]).map(|n| (n, n)));
    } else {
        for op in capture_diff_slices(Algorithm::Myers, old_rest, new_rest) {
            if let DiffOp::Equal { old_index, new_index, len } = op {
                pairs.extend((head..head + len).map(|n| (old_index + n, new_index + n)));
            }
        }
    }
    pairs.extend((0..tail).map(|n| (old_end + n, new_end + n)));
    pairs
}

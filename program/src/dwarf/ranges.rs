//! Finds what covers an address or an offset.

use std::ops::Range;

/// Values over ranges that may nest or overlap.
pub(super) struct IntervalMap<T> {
    /// By rising start.
    items: Vec<Interval<T>>,
}

pub(super) struct Interval<T> {
    range: Range<u64>,
    /// The highest end of this item and all before it, which tells a search when to stop.
    reach: u64,
    value: T,
}

impl<T> IntervalMap<T> {
    /// The values whose range holds `point`, the one that starts latest first.
    pub(super) fn at(&self, point: u64) -> impl Iterator<Item = &T> {
        let started = self.items.partition_point(|item| item.range.start <= point);
        self.items[..started]
            .iter()
            .rev()
            .take_while(move |item| item.reach > point)
            .filter(move |item| item.range.end > point)
            .map(|item| &item.value)
    }

    /// The values that start at or before `point`, with their starts, the latest first.
    pub(super) fn back_from(&self, point: u64) -> impl Iterator<Item = (u64, &T)> {
        let started = self.items.partition_point(|item| item.range.start <= point);
        self.items[..started].iter().rev().map(|item| (item.range.start, &item.value))
    }

    /// Every value with the start of its range.
    pub(super) fn starts(&self) -> impl Iterator<Item = (u64, &T)> {
        self.items.iter().map(|item| (item.range.start, &item.value))
    }
}

impl<T> FromIterator<(Range<u64>, T)> for IntervalMap<T> {
    fn from_iter<I: IntoIterator<Item = (Range<u64>, T)>>(pairs: I) -> Self {
        let mut items: Vec<_> =
            pairs.into_iter().map(|(range, value)| Interval { range, reach: 0, value }).collect();
        items.sort_by_key(|item| item.range.start);
        let mut reach = 0;
        for item in &mut items {
            reach = item.range.end.max(reach);
            item.reach = reach;
        }
        IntervalMap { items }
    }
}

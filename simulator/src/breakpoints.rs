use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashSet;
use sparcwalk_isa::Addr;

/// A set of addresses that is cheap to test before every instruction.
#[derive(Clone, Debug, Default)]
pub struct Breakpoints {
    addresses: FxHashSet<Addr>,
    /// How many addresses fall in each bucket, which spares most lookups. Empty until needed.
    buckets: Vec<u32>,
    /// Two sets with the same stamp have the same addresses.
    stamp: u64,
}

/// A number above zero that no other call gives.
pub(crate) fn fresh_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

const BUCKETS: usize = 1 << 15;

fn bucket(address: Addr) -> usize {
    (address.0 / 4) as usize % BUCKETS
}

impl Breakpoints {
    /// Adds an address; `false` if it was there.
    pub fn insert(&mut self, address: Addr) -> bool {
        self.buckets.resize(BUCKETS, 0);
        let added = self.addresses.insert(address);
        if added {
            self.buckets[bucket(address)] += 1;
            self.stamp = fresh_stamp();
        }
        added
    }

    /// Removes an address; `false` if it was not there.
    pub fn remove(&mut self, address: Addr) -> bool {
        let removed = self.addresses.remove(&address);
        if removed {
            self.buckets[bucket(address)] -= 1;
            self.stamp = fresh_stamp();
        }
        removed
    }

    /// Whether `address` is in the set.
    #[inline]
    pub fn contains(&self, address: Addr) -> bool {
        self.buckets.get(bucket(address)).is_some_and(|count| *count != 0)
            && self.addresses.contains(&address)
    }

    /// Whether it is certain that none of `N` words from `start` is in the set.
    #[inline]
    pub(crate) fn surely_lacks<const N: usize>(&self, start: Addr) -> bool {
        let counts = || self.buckets.get(bucket(start)..)?.first_chunk::<N>();
        self.is_empty() || counts().is_some_and(|counts| counts.iter().fold(0, |a, b| a | b) == 0)
    }

    /// Whether the set has no address.
    pub fn is_empty(&self) -> bool {
        self.addresses.is_empty()
    }

    pub(crate) fn stamp(&self) -> u64 {
        self.stamp
    }

    pub(crate) fn addresses(&self) -> &FxHashSet<Addr> {
        &self.addresses
    }
}

impl Extend<Addr> for Breakpoints {
    fn extend<I: IntoIterator<Item = Addr>>(&mut self, addresses: I) {
        for address in addresses {
            self.insert(address);
        }
    }
}

impl FromIterator<Addr> for Breakpoints {
    fn from_iter<I: IntoIterator<Item = Addr>>(addresses: I) -> Self {
        let mut breakpoints = Breakpoints::default();
        breakpoints.extend(addresses);
        breakpoints
    }
}

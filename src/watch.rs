//! Tells which of many stops a run has reached, at a cost that does not grow with their number.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use sparcwalk_frames::{Abi, Addr, Target, code_map::Arrival};
use sparcwalk_isa::Reg;
use sparcwalk_simulator::Until;

use crate::stop::Place;

/// A stop, by its place in the list that is watched.
pub(crate) type StopIndex = usize;

/// Counts the arrivals at one place.
struct Counter {
    place: Place,
    addresses: Vec<Arrival>,
    arrivals: u64,
    /// The stops that wait for an arrival, by its number.
    waiting: BTreeMap<u64, Vec<StopIndex>>,
}

#[derive(Default)]
pub(crate) struct Watch {
    counters: Vec<Counter>,
    by_place: FxHashMap<Place, usize>,
    /// The counters that still wait, for each address.
    active_at: FxHashMap<Addr, BTreeSet<usize>>,
    steps: BTreeMap<u64, Vec<StopIndex>>,
    faults: Vec<StopIndex>,
    until: Until,
}

impl Watch {
    /// Waits for the `nth` arrival at a place, counted from when it is first watched.
    pub fn for_arrival(
        &mut self,
        stop: StopIndex,
        place: &Place,
        addresses: Vec<Arrival>,
        nth: Option<u64>,
    ) {
        let index = *self.by_place.entry(place.clone()).or_insert(self.counters.len());
        if index == self.counters.len() {
            let (place, waiting) = (place.clone(), BTreeMap::new());
            self.counters.push(Counter { place, addresses: Vec::new(), arrivals: 0, waiting });
        }
        let counter = &mut self.counters[index];
        counter.waiting.entry(nth.unwrap_or(counter.arrivals + 1)).or_default().push(stop);
        self.activate(index, addresses);
    }

    fn activate(&mut self, index: usize, addresses: Vec<Arrival>) {
        for address in &addresses {
            self.active_at.entry(address.pc).or_default().insert(index);
            self.until.breakpoints.insert(address.pc);
        }
        self.counters[index].addresses = addresses;
    }

    /// Finds each place anew, as code has come or gone.
    pub fn relocate(&mut self, addresses: impl Fn(&Place) -> Vec<Arrival>) {
        self.active_at.clear();
        self.until.breakpoints = Default::default();
        for index in 0..self.counters.len() {
            if !self.counters[index].waiting.is_empty() {
                self.activate(index, addresses(&self.counters[index].place));
            }
        }
    }

    pub fn for_step(&mut self, stop: StopIndex, step: u64) {
        self.steps.entry(step).or_default().push(stop);
    }

    pub fn for_fault(&mut self, stop: StopIndex) {
        self.faults.push(stop);
    }

    /// Whether any stop depends on where code lies.
    pub fn has_places(&self) -> bool {
        !self.counters.is_empty()
    }

    /// Where the machine must pause next, and at the latest at `last_step`.
    pub fn until(&mut self, last_step: Option<u64>, modules_version: Option<u64>) -> &Until {
        self.until.modules_version = modules_version;
        self.until.step = self.steps.keys().next().copied().into_iter().chain(last_step).min();
        &self.until
    }

    /// Counts a thread's arrival at its pc, and gives the stops that waited for it.
    pub fn arrive(&mut self, thread: &impl Target) -> Vec<StopIndex> {
        let bcp = Abi::of(thread.arch()).address(thread.register(Reg::local(1)));
        self.arrive_at(thread.pc(), Some(bcp))
    }

    /// The same for a pc, with what `Lbcp` holds if that is known.
    pub fn arrive_at(&mut self, pc: Addr, bcp: Option<Addr>) -> Vec<StopIndex> {
        let mut reached = Vec::new();
        for index in self.active_at.get(&pc).cloned().unwrap_or_default() {
            let counter = &mut self.counters[index];
            let is_meant = |it: &Arrival| it.pc == pc && (it.bcp.is_none() || it.bcp == bcp);
            if !counter.addresses.iter().any(is_meant) {
                continue;
            }
            counter.arrivals += 1;
            reached.extend(counter.waiting.remove(&counter.arrivals).unwrap_or_default());
            for address in counter.addresses.iter().filter(|_| counter.waiting.is_empty()) {
                let active = self.active_at.entry(address.pc).or_default();
                if active.remove(&index) && active.is_empty() {
                    self.until.breakpoints.remove(address.pc);
                }
            }
        }
        reached
    }

    pub fn take_step(&mut self, step: u64) -> Vec<StopIndex> {
        self.steps.remove(&step).unwrap_or_default()
    }

    pub fn take_faults(&mut self) -> Vec<StopIndex> {
        std::mem::take(&mut self.faults)
    }
}

//! Tells which of many stops a run has reached, at a cost that does not grow with their number.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use sparcwalk_isa::{Abi, Addr, Reg};
use sparcwalk_simulator::{Breakpoints, Supervisor, TrapType, Until};
use sparcwalk_walker::{Target, code_map::Arrival};

use crate::stop::Place;

/// A stop, by its place in the list that is watched.
pub type StopIndex = usize;

/// Counts the arrivals at one place.
#[derive(Clone)]
struct Counter {
    place: Place,
    addresses: Vec<Arrival>,
    arrivals: u64,
    /// The stops that wait for an arrival, by its number.
    waiting: BTreeMap<u64, Vec<StopIndex>>,
}

/// The stops that a run waits for.
#[derive(Clone, Default)]
pub struct Watch {
    counters: Vec<Counter>,
    by_place: FxHashMap<Place, usize>,
    /// The counters that still wait, for each address.
    active_at: FxHashMap<Addr, BTreeSet<usize>>,
    steps: BTreeMap<u64, Vec<StopIndex>>,
    faults: Vec<StopIndex>,
    /// The stops that wait for a trap, by its type and its number among those of that type.
    traps: BTreeMap<(u8, u64), Vec<StopIndex>>,
    trap_counts: BTreeMap<u8, u64>,
    /// How many traps had been taken when the last was counted.
    traps_seen: u64,
    /// Where the guest registers code.
    hooks: Vec<Addr>,
    /// A debugger's own.
    breakpoints: Breakpoints,
    /// All those addresses together.
    pauses: Breakpoints,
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
            self.pauses.insert(address.pc);
        }
        self.counters[index].addresses = addresses;
    }

    /// The places at which a stop still waits.
    pub(crate) fn awaited_places(&self) -> impl Iterator<Item = &Place> {
        self.counters.iter().filter(|it| !it.waiting.is_empty()).map(|it| &it.place)
    }

    /// Finds each place anew, as code has come or gone.
    pub(crate) fn relocate(
        &mut self,
        hooks: Vec<Addr>,
        addresses: impl Fn(&Place) -> Vec<Arrival>,
    ) {
        self.hooks = hooks;
        self.active_at.clear();
        self.gather_breakpoints();
        for index in 0..self.counters.len() {
            if !self.counters[index].waiting.is_empty() {
                self.activate(index, addresses(&self.counters[index].place));
            }
        }
    }

    pub(crate) fn set_breakpoints(&mut self, breakpoints: &Breakpoints) {
        self.breakpoints.clone_from(breakpoints);
        self.gather_breakpoints();
    }

    fn gather_breakpoints(&mut self) {
        let waiting = self.active_at.iter().filter(|(_, counters)| !counters.is_empty());
        self.pauses.clone_from(&self.breakpoints);
        self.pauses.extend(waiting.map(|(pc, _)| pc).chain(&self.hooks).copied());
    }

    pub(crate) fn is_hook(&self, pc: Addr) -> bool {
        self.hooks.contains(&pc)
    }

    /// Waits for a count of instructions.
    pub fn for_step(&mut self, stop: StopIndex, step: u64) {
        self.steps.entry(step).or_default().push(stop);
    }

    /// Waits for a fault.
    pub fn for_fault(&mut self, stop: StopIndex) {
        self.faults.push(stop);
    }

    pub(crate) fn waits_for_fault(&self) -> bool {
        !self.faults.is_empty()
    }

    /// Waits for the `nth` trap of a type, counted from when traps are first watched.
    pub(crate) fn for_trap(
        &mut self,
        stop: StopIndex,
        trap: TrapType,
        nth: Option<u64>,
        now: &Supervisor,
    ) {
        if self.traps.is_empty() {
            self.traps_seen = now.traps_taken;
        }
        let next = self.trap_counts.get(&trap.0).map_or(1, |count| count + 1);
        self.traps.entry((trap.0, nth.unwrap_or(next))).or_default().push(stop);
    }

    /// Counts the trap that has just been taken, if any, and gives the stops that waited for it.
    pub(crate) fn take_trap(&mut self, now: &Supervisor) -> Vec<StopIndex> {
        if std::mem::replace(&mut self.traps_seen, now.traps_taken) == now.traps_taken {
            return Vec::new();
        }
        let count = self.trap_counts.entry(now.trap_type).or_default();
        *count += 1;
        self.traps.remove(&(now.trap_type, *count)).unwrap_or_default()
    }

    /// Where the machine must pause next, and at the latest at `last_step`.
    pub(crate) fn take_until(&mut self, last_step: Option<u64>, modules_version: u64) -> Until {
        Until {
            step: self.steps.keys().next().copied().into_iter().chain(last_step).min(),
            breakpoints: std::mem::take(&mut self.pauses),
            // Following each change of code costs time, and only places need it.
            modules_version: (!self.counters.is_empty()).then_some(modules_version),
            stops_in_handler: false,
            traps_taken: (!self.traps.is_empty()).then_some(self.traps_seen),
        }
    }

    pub(crate) fn put_back(&mut self, until: Until) {
        self.pauses = until.breakpoints;
    }

    /// Counts a thread's arrival at its pc, and gives the stops that waited for it.
    pub(crate) fn arrive(&mut self, thread: &impl Target) -> Vec<StopIndex> {
        let bcp = Abi::of(thread.arch()).address(thread.register(Reg::local(1)));
        self.arrive_at(thread.pc(), Some(bcp))
    }

    /// Counts an arrival at a pc, with what `Lbcp` holds if that is known.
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
                let is_kept =
                    self.hooks.contains(&address.pc) || self.breakpoints.contains(address.pc);
                if active.remove(&index) && active.is_empty() && !is_kept {
                    self.pauses.remove(address.pc);
                }
            }
        }
        reached
    }

    /// Gives the stops that waited for this count.
    pub fn take_step(&mut self, step: u64) -> Vec<StopIndex> {
        self.steps.remove(&step).unwrap_or_default()
    }

    /// Gives the stops that waited for a fault.
    pub fn take_faults(&mut self) -> Vec<StopIndex> {
        std::mem::take(&mut self.faults)
    }
}

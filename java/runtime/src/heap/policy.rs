//! When to collect, and which generations.

use sparcwalk_isa::Addr;

use super::{Heap, NURSERY_SIZE, cards};
use crate::{Failure, Jvm, Result, layout::global, throw};

/// A larger object is born tenured.
const LARGEST_YOUNG: u64 = NURSERY_SIZE / 4;
/// What a program may allocate past a full heap, so that it can report the error.
const OUT_OF_MEMORY_RESERVE: u64 = 1 << 20;
/// Under stress an old generation moves too, once the collections since it last did have earned
/// that: each earns the copying or walking of this many bytes.
const STRESS_BYTES: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// The nursery's survivors go to aging space.
    Nursery,
    /// Those and aging's go to the other aging semispace.
    Aging,
    /// Aging space has overflowed, so they go to tenured space.
    AgingAgain,
    /// All go to the other tenured semispace.
    Full,
}

pub(super) fn full_threshold(live: u64, limit: u64) -> u64 {
    (2 * live).max(4 * NURSERY_SIZE).min(limit)
}

impl Jvm<'_> {
    /// Collects as need be, so that `bytes` can be allocated. Every reference must be in a root.
    pub fn make_room(&mut self, bytes: u64) -> Result {
        let heap = &self.vm.heap;
        let is_full = heap.nursery.top(&self.guest).0.saturating_add(bytes) > heap.nursery.end.0;
        if bytes <= LARGEST_YOUNG && is_full {
            self.collect_young()?;
        }
        let heap = &self.vm.heap;
        if heap.old_bytes(&self.guest).saturating_add(bytes) <= heap.full_at {
            return Ok(());
        }
        self.collect(Collection::Full)?;
        let (used, Heap { limit, ceiling, .. }) = (self.vm.heap.used(&self.guest), &self.vm.heap);
        if used.saturating_add(bytes) <= *ceiling {
            return Ok(());
        }
        if ceiling == limit {
            self.set_ceiling((used + OUT_OF_MEMORY_RESERVE).max(*limit));
        }
        throw("OutOfMemoryError", "Java heap space")
    }

    /// After a full collection. A program that is over its ceiling must not go on filling the nursery.
    pub(super) fn set_ceiling(&mut self, ceiling: u64) {
        let (live, heap) = (self.vm.heap.used(&self.guest), &mut self.vm.heap);
        (heap.ceiling, heap.full_at) = (ceiling, full_threshold(live, ceiling));
        self.open_nursery(live <= ceiling);
    }

    /// As a service begins at a safepoint. A program may allocate only through exceptions and
    /// native methods, which cannot collect.
    pub fn collect_if_due(&mut self) -> Result {
        if self.vm.options.stress.gc {
            return self.collect_for_stress();
        }
        if self.vm.heap.is_overdue {
            self.collect_young()?;
            if self.vm.heap.old_bytes(&self.guest) > self.vm.heap.full_at {
                self.collect(Collection::Full)?;
            }
        }
        Ok(())
    }

    fn collect_young(&mut self) -> Result {
        if self.vm.heap.aging().used(&self.guest) <= NURSERY_SIZE {
            return self.collect(Collection::Nursery);
        }
        self.collect(Collection::Aging)?;
        if self.vm.heap.aging().used(&self.guest) > NURSERY_SIZE / 2 {
            self.collect(Collection::AgingAgain)?;
        }
        Ok(())
    }

    /// The collection of `--stress gc`. In time it makes every kind.
    fn collect_for_stress(&mut self) -> Result {
        let stacks = self.stack_bytes();
        let heap = &mut self.vm.heap;
        heap.since_moved = heap.since_moved.map(|count| count + 1);
        let used = [heap.aging(), heap.tenured()].map(|space| space.used(&self.guest));
        let has_earned = |nth: usize| heap.since_moved[nth] * STRESS_BYTES > used[nth] + stacks;
        if has_earned(1) && heap.since_moved[0] > 2 {
            heap.since_moved[1] = 0;
            self.collect(Collection::Full)
        } else if has_earned(0) && used[0] <= NURSERY_SIZE {
            heap.since_moved[0] = 0;
            let promotes = heap.work.collections.is_multiple_of(3);
            self.collect(if promotes { Collection::AgingAgain } else { Collection::Aging })
        } else {
            self.collect_young()
        }
    }

    /// Zeroed bytes for an object. It never collects, so Rust may hold references across it.
    pub(super) fn allocate(&mut self, bytes: u64) -> Result<Addr> {
        let nursery = self.vm.heap.nursery;
        let (object, end) = (nursery.top(&self.guest), nursery.top(&self.guest).plus(bytes));
        if bytes > LARGEST_YOUNG || end > nursery.end {
            self.vm.heap.is_overdue |= bytes <= LARGEST_YOUNG;
            return self.allocate_tenured(bytes);
        }
        nursery.set_top(end, &mut self.guest);
        if self.vm.options.stress.gc {
            self.guest.fill(object..end, 0);
        }
        Ok(object)
    }

    /// Its card is marked, as what is stored in it may be young.
    pub(super) fn allocate_tenured(&mut self, bytes: u64) -> Result<Addr> {
        let tenured = self.vm.heap.tenured();
        let (object, end) = (tenured.top(&self.guest), tenured.top(&self.guest).plus(bytes));
        if end.0 + NURSERY_SIZE + super::AGING_SIZE > tenured.end.0 {
            // Only a program that keeps even its `OutOfMemoryError`s comes this far.
            return Err(Failure::HeapLimit(self.vm.heap.limit).into());
        }
        tenured.set_top(end, &mut self.guest);
        if self.vm.options.stress.gc {
            self.guest.fill(object..end, 0);
        }
        cards::note_object(object..end, &mut self.guest);
        cards::write_barrier(object, &mut self.guest);
        Ok(object)
    }

    /// Lets generated code allocate. Under stress it may not, so that it always calls.
    pub fn open_nursery(&mut self, has_room: bool) {
        let is_open = has_room && !self.vm.options.stress.gc;
        let end = if is_open { self.vm.heap.nursery.end } else { Addr(0) };
        self.guest.set_pointer(global::NURSERY_END, end);
    }
}

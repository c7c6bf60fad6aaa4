//! One copying collection, by Cheney's algorithm and Factor's rules for cards.

use std::ops::Range;

use sparcwalk_isa::Addr;
use sparcwalk_simulator::PAGE_SIZE;

use super::{
    Collection, NURSERY_SIZE, Space,
    cards::{self, CARD_SIZE, CARDS, DECK_SIZE, DECKS},
    objects::Layout,
};
use crate::{
    Failure, Jvm, Result,
    guest::Guest,
    layout::{card::*, heap_start, object, thread},
    link::Classes,
    memory::ReadMemory,
};

/// The class of an object that has moved. The start of its header then says where to.
const FORWARDED: u64 = 1;
/// What `--stress gc` leaves in freed memory.
const POISON: u8 = 0xde;

/// Counts of what the collector has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Collections of any kind.
    pub collections: u64,
    /// Those of the nursery alone.
    pub nursery_collections: u64,
    /// Marked cards whose objects were scanned.
    pub cards_scanned: u64,
    /// Slots of objects that were looked at.
    pub slots_scanned: u64,
    /// Bytes of objects that moved.
    pub bytes_copied: u64,
}

struct Copier<'a, 'g> {
    classes: &'a Classes,
    guest: &'a mut Guest<'g>,
    work: &'a mut Work,
    /// The objects that are to move if they are live.
    condemned: Vec<Range<Addr>>,
    /// Where the next of them goes.
    free: Addr,
}

/// The heap is under 4 GiB, so low halves decide. With no branch, the host tests many at once.
fn may_point_into(range: &Range<Addr>, references: &[u8]) -> bool {
    let (start, length) = (range.start.0 as u32, (range.end.0 - range.start.0) as u32);
    let halves = references.as_chunks().0.iter().map(|half| u32::from_be_bytes(*half));
    halves.fold(false, |found, half| found | (half.wrapping_sub(start) < length))
}

impl Copier<'_, '_> {
    #[inline]
    fn is_condemned(&self, reference: Addr) -> bool {
        reference != Addr(0) && self.condemned.iter().any(|range| range.contains(&reference))
    }

    /// Where the object is once this collection is over.
    #[inline]
    fn forward(&mut self, reference: Addr) -> Result<Addr> {
        if !self.is_condemned(reference) {
            return Ok(reference);
        }
        let (base, header) = (heap_start(self.guest.abi()), self.guest.number(reference, 8));
        if header & 0xffff_ffff == FORWARDED {
            return Ok(base.plus((header >> 32) * object::ALIGNMENT));
        }
        let size = Layout::of(reference, self.classes, self.guest)?.size;
        let moved = self.free;
        self.free = moved.plus(size);
        self.guest.copy(reference, moved, size);
        cards::note_object(moved..self.free, self.guest);
        self.guest.set_number(
            reference,
            8,
            ((moved.0 - base.0) / object::ALIGNMENT) << 32 | FORWARDED,
        );
        self.work.bytes_copied += size;
        Ok(moved)
    }

    #[inline]
    fn update(&mut self, slot: Addr) -> Result {
        let reference = self.guest.pointer(slot);
        let moved = self.forward(reference)?;
        if moved != reference {
            self.guest.set_pointer(slot, moved);
        }
        Ok(())
    }

    /// Updates the slots of the object at `start`, and gives its end.
    fn scan(&mut self, start: Addr) -> Result<Addr> {
        let layout = Layout::of(start, self.classes, self.guest)?;
        for slot in layout.fields(start) {
            self.work.slots_scanned += 1;
            self.update(slot)?;
        }
        self.scan_elements(layout.elements(start))?;
        Ok(start.plus(layout.size))
    }

    /// A long array is read in pieces, as most of its pieces need no change.
    fn scan_elements(&mut self, elements: Range<Addr>) -> Result {
        const PIECE: usize = 512;
        let word = self.guest.abi().word() as usize;
        let mut buffer = [0; PIECE];
        for first in (elements.start.0..elements.end.0).step_by(PIECE) {
            let bytes = &mut buffer[..PIECE.min((elements.end.0 - first) as usize)];
            self.guest.peek(Addr(first), bytes);
            self.work.slots_scanned += (bytes.len() / word) as u64;
            if self.condemned.iter().any(|range| may_point_into(range, bytes)) {
                let mut slots = (first..first + bytes.len() as u64).step_by(word);
                slots.try_for_each(|slot| self.update(Addr(slot)))?;
            }
        }
        Ok(())
    }

    /// Scans the objects of the cards that have a bit of `test`, then takes `clear` off their marks.
    fn scan_cards(&mut self, objects: Range<Addr>, test: u8, clear: u8) -> Result {
        for (deck, deck_mark) in DECKS.marked(objects.clone(), test, self.guest) {
            let in_deck = deck..objects.end.min(deck.plus(DECK_SIZE));
            for (card, mark) in CARDS.marked(in_deck, test, self.guest) {
                let end = objects.end.min(card.plus(CARD_SIZE));
                let mut next = cards::first_object(card, self.guest).unwrap_or(end);
                while next < end {
                    next = self.scan(next)?;
                }
                CARDS.set(card, mark & !clear, self.guest);
                self.work.cards_scanned += 1;
            }
            DECKS.set(deck, deck_mark & !clear, self.guest);
        }
        Ok(())
    }
}

impl Jvm<'_> {
    /// Every thread must be at a safepoint.
    pub fn collect(&mut self, kind: Collection) -> Result {
        // Nothing can point into an empty nursery, so that collection need not look.
        if kind == Collection::Nursery && self.vm.heap.occupied(&self.guest)[0].is_empty() {
            self.finish_collection(kind);
            return Ok(());
        }
        let frame_roots = self.frame_roots(kind)?;
        let (heap, guest) = (&mut self.vm.heap, &mut self.guest);
        let [nursery, aging, tenured] = heap.occupied(guest);
        let (condemned, to) = match kind {
            Collection::Nursery => (vec![nursery], heap.aging[0]),
            Collection::Aging => (vec![nursery, aging.clone()], heap.aging[1]),
            Collection::AgingAgain => (vec![nursery, aging.clone()], heap.tenured[0]),
            Collection::Full => (vec![nursery, aging.clone(), tenured.clone()], heap.tenured[1]),
        };
        let mut scanned = to.top(guest);
        if scanned.0 + condemned.iter().map(|it| it.end.0 - it.start.0).sum::<u64>() > to.end.0 {
            return Err(Failure::HeapLimit(heap.limit).into());
        }
        let before = heap.work;
        let (classes, work) = (&*self.vm.classes, &mut heap.work);
        let mut copier = Copier { classes, guest, work, condemned, free: scanned };

        for root in frame_roots {
            let moved = copier.forward(root.reference)?;
            if moved != root.reference {
                let word = copier.guest.abi().word();
                copier.guest.write_location(root.thread, root.location, word, moved.0);
            }
        }
        let records = self.vm.threads.all().map(|thread| thread.record);
        let cells =
            records.flat_map(|at| [thread::PENDING, thread::OBJECT].map(|it| at.offset(it)));
        let handles = heap.handles.iter().filter(|_| kind == Collection::Full);
        cells
            .chain(heap.statics.iter().chain(handles).copied())
            .try_for_each(|it| copier.update(it))?;
        match kind {
            Collection::Nursery => {
                copier.scan_cards(tenured, POINTS_TO_NURSERY, POINTS_TO_NURSERY)?;
                copier.scan_cards(aging, POINTS_TO_NURSERY, MARKED)?;
            }
            Collection::Aging => copier.scan_cards(tenured, POINTS_TO_AGING, POINTS_TO_NURSERY)?,
            Collection::AgingAgain => copier.scan_cards(tenured, POINTS_TO_AGING, MARKED)?,
            Collection::Full => {}
        }
        while scanned < copier.free {
            scanned = copier.scan(scanned)?;
        }
        to.set_top(scanned, &mut self.guest);
        let slots = heap.work.slots_scanned - before.slots_scanned + heap.statics.len() as u64;
        self.vm.effort.add_bytes(heap.work.bytes_copied - before.bytes_copied + slots);
        self.finish_collection(kind);
        Ok(())
    }

    fn finish_collection(&mut self, kind: Collection) {
        self.empty_nursery();
        if kind != Collection::Nursery {
            self.empty(self.vm.heap.aging());
        }
        if kind == Collection::Full {
            self.empty(self.vm.heap.tenured());
        }
        let heap = &mut self.vm.heap;
        match kind {
            Collection::Nursery => heap.work.nursery_collections += 1,
            Collection::Aging => heap.aging.reverse(),
            Collection::AgingAgain => {}
            Collection::Full => {
                heap.tenured.reverse();
                let has_recovered = heap.used(&self.guest) <= heap.limit;
                let ceiling = if has_recovered { heap.limit } else { heap.ceiling };
                self.set_ceiling(ceiling);
            }
        }
        let heap = &mut self.vm.heap;
        heap.is_overdue = false;
        heap.work.collections += 1;
        (heap.collected_at, heap.last_stored) = (Some(self.guest.steps()), Addr(0)..Addr(0));
    }

    fn empty_nursery(&mut self) {
        let heap = &mut self.vm.heap;
        let (nursery, top) = (heap.nursery, heap.nursery.top(&self.guest));
        let is_stressed = self.vm.options.stress.gc;
        self.guest.fill(heap.nursery_bottom..top, if is_stressed { POISON } else { 0 });
        let moves_on = is_stressed && nursery.used(&self.guest) < NURSERY_SIZE / 2;
        heap.nursery_bottom = if moves_on { top } else { nursery.start };
        nursery.set_top(heap.nursery_bottom, &mut self.guest);
    }

    fn empty(&mut self, space: Space) {
        let used = space.objects(&self.guest);
        cards::reset(&used, &mut self.guest);
        if self.vm.options.stress.gc {
            self.guest.fill(used, POISON);
        } else {
            // This also gives the pages back to the host.
            self.guest.hardware.memory.zero(used.start.0..used.end.0.next_multiple_of(PAGE_SIZE));
        }
        space.set_top(space.start, &mut self.guest);
    }
}

//! The heap's rules under `check`.

use std::ops::Range;

use sparcwalk_isa::Addr;
use sparcwalk_walker::{
    Frame, RegisterMap,
    code_map::{FrameState, Kind, StateValue},
    managed::Runtime,
    printable,
};

use super::{
    cards::{self, CARD_SIZE, CARDS, DECKS},
    objects::Layout,
    roots::frame_name,
};
use crate::{
    Findings, Jvm, Result, RuntimeRule, Store, layout::card::*, memory::ReadMemory,
    raise::UNSHIFTED,
};

/// Under stress, a heap and stacks that are larger than this are not audited at every collection.
const ALWAYS_AUDITED: u64 = 8 << 10;
/// Each collection then earns the audit of this many bytes.
const STRESS_BYTES: u64 = 512;

impl Jvm<'_> {
    /// The mark that the card of `holder` needs if it points to `target`.
    fn needed_mark(&self, holder: Addr, target: Addr) -> Option<u8> {
        let heap = &self.vm.heap;
        if heap.nursery.contains(target)
            && (heap.aging().contains(holder) || heap.tenured().contains(holder))
        {
            Some(POINTS_TO_NURSERY)
        } else {
            (heap.aging().contains(target) && heap.tenured().contains(holder))
                .then_some(POINTS_TO_AGING)
        }
    }

    /// Says what is wrong if the object's card or deck lacks `mark`.
    fn unmarked(&self, object: Addr, target: Addr, mark: u8) -> Option<String> {
        let tables = [(CARDS, "card"), (DECKS, "deck")];
        let (_, table) =
            tables.iter().find(|(table, _)| table.get(object, &self.guest) & mark == 0)?;
        let name =
            |object| self.class_of(object).map_or("??".into(), |it| printable(&it.java_name()));
        let (holder, young) = (name(object), name(target));
        Some(format!(
            "the old {holder} at {object} a pointer to the young {young} at {target}, but its {table} is not marked"
        ))
    }

    /// The old object that `slot` lies in, found by the allot markers.
    fn object_around(&mut self, slot: Addr) -> Option<Addr> {
        if !self.vm.heap.last_stored.contains(&slot) {
            let old =
                self.vm.heap.occupied(&self.guest).into_iter().find(|it| it.contains(&slot))?;
            let cards = (old.start.0 / CARD_SIZE..=slot.0 / CARD_SIZE).rev();
            let mut firsts =
                cards.filter_map(|it| cards::first_object(Addr(it * CARD_SIZE), &self.guest));
            let first = firsts.find(|first| *first <= slot)?;
            let mut object = first..first;
            while object.end <= slot {
                object = object.end..object.end.plus(self.size_of_object(object.end).ok()?);
            }
            self.vm.heap.last_stored = object;
        }
        Some(self.vm.heap.last_stored.start)
    }

    pub fn audit_store(
        &mut self,
        Store { address, value }: Store,
    ) -> Option<(RuntimeRule, String)> {
        let target = self.guest.abi().address(value);
        let (mark, object) = (self.needed_mark(address, target)?, self.object_around(address)?);
        let fault = self.unmarked(object, target, mark)?;
        let layout = Layout::of(object, &self.vm.classes, &self.guest).ok()?;
        let message = format!(
            "This store gives {fault}. Its write barrier is missing, so the next collection will free a live object."
        );
        layout.has_slot(object, address).then_some((RuntimeRule::MissedBarrier, message))
    }

    /// Goes through the whole heap and every frame, if the last step was a collection.
    pub fn audit_collection(&mut self, findings: &mut Findings) -> Result {
        if self.vm.heap.collected_at.is_none_or(|step| step + 1 != self.guest.steps()) {
            return Ok(());
        }
        let bytes = self.vm.heap.used(&self.guest) + self.stack_bytes();
        let heap = &mut self.vm.heap;
        let earned = (heap.work.collections - heap.audited_at) * STRESS_BYTES;
        if !self.vm.options.stress.gc {
            self.vm.effort.add_bytes(bytes);
        } else if bytes > earned.max(ALWAYS_AUDITED) {
            return Ok(());
        }
        heap.audited_at = heap.work.collections;
        let occupied = self.vm.heap.occupied(&self.guest);
        let mut objects = Vec::new();
        for range in &occupied {
            self.list_objects(range, &mut objects, findings)?;
        }
        objects.sort_unstable();
        let is_sound =
            |reference: Addr| reference == Addr(0) || objects.binary_search(&reference).is_ok();
        for object in &objects {
            for slot in Layout::of(*object, &self.vm.classes, &self.guest)?.slots(*object) {
                let target = self.guest.pointer(slot);
                if !is_sound(target) {
                    let class = printable(&self.class_of(*object)?.java_name());
                    let message = format!(
                        "After this collection the {class} at {object} still points to {target}, which was freed. Its card was not marked when that pointer was stored."
                    );
                    findings.push((RuntimeRule::StaleReference, message));
                }
                let fault = self
                    .needed_mark(*object, target)
                    .and_then(|it| self.unmarked(*object, target, it));
                findings.extend(fault.map(|it| {
                    (RuntimeRule::CardUnmarked, format!("This collection leaves {it}."))
                }));
            }
        }
        for cell in self.vm.heap.statics.iter().chain(&self.vm.heap.handles) {
            if !is_sound(self.guest.pointer(*cell)) {
                findings.push((
                    RuntimeRule::RootNotObject,
                    format!("The static cell at {cell} holds no object."),
                ));
            }
        }
        self.vm.threads.ids().try_for_each(|thread| {
            self.for_each_frame((thread, usize::MAX), |runtime, frame, registers| {
                audit_frame(runtime, frame, registers, &is_sound, findings);
                Ok(())
            })
        })
    }

    /// Also holds the allot markers of old space to the objects that are really there.
    fn list_objects(
        &self,
        range: &Range<Addr>,
        objects: &mut Vec<Addr>,
        findings: &mut Findings,
    ) -> Result {
        let (first, mut next) = (objects.len(), range.start);
        while next < range.end {
            objects.push(next);
            next = next.plus(self.size_of_object(next)?);
        }
        let own = &objects[first..];
        let cards = (range.start.0..range.end.0).step_by(CARD_SIZE as usize).map(Addr);
        for card in cards.filter(|card| !self.vm.heap.nursery.contains(*card)) {
            let first = own.get(own.partition_point(|object| *object < card)).copied();
            if first.filter(|it| *it < card.plus(CARD_SIZE))
                != cards::first_object(card, &self.guest)
            {
                let message = format!(
                    "The allot marker of the card at {card} does not give its first object."
                );
                findings.push((RuntimeRule::AllotMarker, message));
            }
        }
        Ok(())
    }
}

/// A frame state says where references are independently of the oop map, so it can show a gap there.
fn audit_frame(
    runtime: &Runtime<'_>,
    frame: &Frame,
    registers: &RegisterMap,
    is_sound: &impl Fn(Addr) -> bool,
    findings: &mut Findings,
) {
    let name = || frame_name(runtime, frame);
    let safepoint = runtime.safepoint(frame);
    let scopes = safepoint.iter().flat_map(|it| &it.state).flat_map(FrameState::chain);
    let is_reference = |value: &&StateValue| matches!(value.kind, Kind::Object | Kind::Lock);
    let mut stale = Vec::new();
    for value in scopes.flat_map(|state| &state.values).filter(is_reference) {
        let (Some(place), Some(fetched)) = (value.at, runtime.fetch(frame, registers, value))
        else {
            continue;
        };
        if !is_sound(Addr(fetched.value.bits)) {
            let is_listed = safepoint.is_some_and(|point| point.references.contains(&place));
            let cause =
                if is_listed { UNSHIFTED } else { "The frame's oop map has no entry for it" };
            let message = format!(
                "After this collection, {} of {} still holds {}, where its object no longer is. {cause}.",
                place.0,
                name(),
                fetched.value
            );
            findings.push((RuntimeRule::StaleReference, message));
            stale.extend(fetched.location);
        }
    }
    let roots = runtime.roots(frame, registers).into_iter().flatten().flatten();
    for root in roots.filter(|root| !is_sound(root.reference) && !stale.contains(&root.location)) {
        let message = format!(
            "Root {} of {} is {}, which is not an object.",
            root.place,
            name(),
            root.reference
        );
        findings.push((RuntimeRule::RootNotObject, message));
    }
}

//! The roots in frames. The walker finds them, through the code map and its register maps.

use sparcwalk_isa::{Abi, Addr, RegisterGroup};
use sparcwalk_walker::{
    End, Frame, FrameKind, Location, RegisterMap,
    code_map::{Kind, Place},
    managed::{RootPlace, Runtime},
    printable,
};

use super::Collection;
use crate::{Failure, Jvm, Mistake, Result, layout::object, memory::ReadMemory, raise::RootFault};

pub struct FrameRoot {
    pub thread: u32,
    pub location: Location,
    pub reference: Addr,
}

impl Jvm<'_> {
    /// Shows `visit` the youngest `most` managed frames of a thread, each with its register map.
    pub fn for_each_frame(
        &mut self,
        (thread, most): (u32, usize),
        mut visit: impl FnMut(&Runtime<'_>, &Frame, &RegisterMap) -> Result,
    ) -> Result {
        let (target, walker) = (self.guest.thread(thread), &mut self.vm.walker);
        let runtime = walker.runtime(&target);
        let mut walk = walker.walk(&target);
        for _ in 0..most {
            self.vm.effort.add_visits(1);
            let Some(frame) = walk.find(|frame| frame.managed.is_some()) else {
                return match walk.finish() {
                    End::Root => Ok(()),
                    end => Err(Failure::Unwalkable(thread, end).into()),
                };
            };
            visit(&runtime, &frame, walk.registers())?;
        }
        Ok(())
    }

    /// How many of a thread's frames may point to what a collection moves. The last one left the
    /// nursery empty, so only a frame that has run since can point there.
    fn frames_to_scan(&self, thread: u32, parked_at: u64, kind: Collection) -> usize {
        /// A call, its delay slot and a `save`.
        const STEPS_PER_FRAME: u64 = 3;
        let Some(last) = self.vm.heap.collected_at.filter(|_| kind == Collection::Nursery) else {
            return usize::MAX;
        };
        let is_running = thread == self.thread().id;
        let ran_until = if is_running { self.guest.steps() } else { parked_at };
        // Beyond the new frames lie the stub of that collection, its caller, and one returned to.
        ran_until.checked_sub(last).map_or(0, |steps| (steps / STEPS_PER_FRAME) as usize + 3)
    }

    /// The roots of every thread that are not null. It is a fault if one is not an object.
    pub(super) fn frame_roots(&mut self, kind: Collection) -> Result<Vec<FrameRoot>> {
        let (occupied, abi) = (self.vm.heap.occupied(&self.guest), self.guest.abi());
        let skips_shift = self.vm.options.mistake == Some(Mistake::RegisterShift);
        let classes = self.vm.classes.clone();
        let mut roots = Vec::new();
        let stacks =
            self.vm.threads.all().map(|it| (it.id, self.frames_to_scan(it.id, it.parked_at, kind)));
        let stacks: Vec<(u32, usize)> = stacks.filter(|(_, most)| *most > 0).collect();
        for (thread, most) in stacks {
            let mut callees_map: Option<RegisterMap> = None;
            self.for_each_frame((thread, most), |runtime, frame, registers| {
                let is_object = |reference: Addr| {
                    let class = runtime.value_at(Kind::Int, reference.offset(object::CLASS));
                    reference.is_aligned(object::ALIGNMENT)
                        && occupied.iter().any(|range| range.contains(&reference))
                        && class.is_some_and(|class| classes.has_record_at(Addr(class.bits)))
                };
                let mut stray = None;
                let map = callees_map.as_ref().filter(|_| frame.kind == FrameKind::Compiled);
                let has_map = runtime.visit_roots(
                    frame,
                    map.unwrap_or(registers),
                    |place, location, reference| match reference {
                        Addr(0) => {}
                        _ if is_object(reference) => {
                            roots.push(FrameRoot { thread, location, reference })
                        }
                        _ => stray = Some((place, location, reference)),
                    },
                );
                callees_map = skips_shift.then(|| registers.clone());
                let name = || frame_name(runtime, frame);
                let fault = match (has_map, stray) {
                    (Err(rule), _) => RootFault::Broken(name(), rule),
                    (Ok(false), _) if frame.kind != FrameKind::Entry => {
                        RootFault::NoOopMap(name(), frame.managed_pc())
                    }
                    (_, None) => return Ok(()),
                    (_, Some((place, location, reference))) => {
                        let is_own =
                            own_location(place, frame, abi).is_none_or(|own| own == location);
                        let fault = if is_own { RootFault::Stale } else { RootFault::Unshifted };
                        fault(name(), place, reference)
                    }
                };
                Err(fault.into())
            })?;
        }
        Ok(roots)
    }
}

pub(super) fn frame_name(runtime: &Runtime<'_>, frame: &Frame) -> String {
    let title = runtime.method(frame).map(|it| it.title());
    printable(title.or(runtime.blob(frame).map(|it| &*it.name)).unwrap_or("??"))
}

/// Where a local or an in of the frame really is.
fn own_location(place: RootPlace, frame: &Frame, abi: Abi) -> Option<Location> {
    let RootPlace::Compiled(Place::Register(reg)) = place else { return None };
    matches!(reg.group(), RegisterGroup::Local | RegisterGroup::In)
        .then(|| frame.window.locate(reg, abi))
}

//! The references that a frame holds.

use super::{InterpretedFrame, Runtime};
use crate::{Addr, Frame, FrameKind, Location, RegisterMap, Rule};

/// A word that a collector must visit, and update if the object moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    /// Its place in the frame's own terms, such as `%l0`, `sp+96` or `local 1`.
    pub place: String,
    /// Where that is now.
    pub location: Location,
    /// The reference.
    pub reference: Addr,
}

impl Runtime<'_> {
    /// A frame's roots; `None` if the code map has no oop map for where it stands.
    pub fn roots(&self, frame: &Frame, registers: &RegisterMap) -> Result<Option<Vec<Root>>, Rule> {
        let with_arguments = registers.include_argument_oops();
        let places = match (self.interpreted(frame), self.safepoint(frame)) {
            (Some(interpreted), _) => interpreted_places(&interpreted, with_arguments),
            (None, Some(safepoint)) if frame.kind != FrameKind::Interpreted => {
                let arguments = safepoint.arguments.iter().filter(|_| with_arguments);
                let places = safepoint.references.iter().chain(arguments);
                Some(
                    places
                        .map(|place| (place.0.to_string(), self.locate(frame, registers, place.0)))
                        .collect(),
                )
            }
            _ => None,
        };
        let Some(places) = places else { return Ok(None) };
        let mut roots = Vec::new();
        for (place, location) in places {
            let reference = location.and_then(|location| location.read(self.target));
            self.require(Rule::RootLivesNowhere, reference.is_some())?;
            if let (Some(location), Some(reference)) = (location, reference) {
                roots.push(Root { place, location, reference: self.bounds.abi.address(reference) });
            }
        }
        Ok(Some(roots))
    }

    /// Whether a root is null or in the heap.
    pub fn check_root(&self, root: &Root) -> Result<(), Rule> {
        self.require(Rule::ReferenceOutsideHeap, self.map.admits_reference(root.reference))
    }
}

fn interpreted_places(
    frame: &InterpretedFrame<'_>,
    with_arguments: bool,
) -> Option<Vec<(String, Option<Location>)>> {
    let method = frame.method?;
    let bci = if method.is_native() { 0 } else { frame.bci()? };
    let map = method.references.iter().find(|map| map.bci == bci)?;
    let depth = frame.stack_depth()?;
    let object = crate::code_map::Kind::Object;

    let locals =
        map.locals.iter().map(|n| (format!("local {n}"), frame.local_at((*n).into(), object)));
    let arguments = map.arguments.iter().filter(|_| with_arguments);
    let pushed = map.stack.iter().chain(arguments).map(|n| usize::from(*n)).filter(|n| *n < depth);
    let stack = pushed.map(|n| (format!("stack {n}"), frame.stack_at(n)));
    let monitors =
        (0..frame.monitor_count()?).map(|n| (format!("monitor {n}"), frame.monitor_object_at(n)));
    let result = method.is_native().then(|| ("oop_temp".to_owned(), frame.oop_temp()));
    let all = locals.chain(stack).chain(monitors).chain(result);
    Some(all.map(|(place, address)| (place, Some(Location::Memory(address)))).collect())
}

//! The references that a frame holds.

use std::fmt;

use sparcwalk_isa::Addr;

use super::{InterpretedFrame, Runtime};
use crate::{
    Frame, FrameKind, FramePc, Location, RegisterMap, Rule,
    code_map::{Kind, Place},
};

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

/// A root's place in its frame's own terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootPlace {
    /// An entry of an oop map.
    Compiled(Place),
    /// An interpreted local.
    Local(usize),
    /// A slot of the expression stack, from its bottom.
    Stack(usize),
    /// The object of a monitor, oldest first.
    Monitor(usize),
    /// A native method's result.
    OopTemp,
}

impl fmt::Display for RootPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            RootPlace::Compiled(place) => place.fmt(f),
            RootPlace::Local(slot) => write!(f, "local {slot}"),
            RootPlace::Stack(slot) => write!(f, "stack {slot}"),
            RootPlace::Monitor(index) => write!(f, "monitor {index}"),
            RootPlace::OopTemp => f.write_str("oop_temp"),
        }
    }
}

impl Runtime<'_> {
    /// A frame's roots; `None` if the code map has no oop map for where it stands.
    pub fn roots(&self, frame: &Frame, registers: &RegisterMap) -> Result<Option<Vec<Root>>, Rule> {
        let mut roots = Vec::new();
        let has_map = self.visit_roots(frame, registers, |place, location, reference| {
            roots.push(Root { place: place.to_string(), location, reference });
        })?;
        Ok(has_map.then_some(roots))
    }

    /// Shows `visit` each root and its reference, allocating nothing; `false` if there is no oop map.
    pub fn visit_roots(
        &self,
        frame: &Frame,
        registers: &RegisterMap,
        mut visit: impl FnMut(RootPlace, Location, Addr),
    ) -> Result<bool, Rule> {
        let mut read = |(place, location): (RootPlace, Option<Location>)| {
            let found = location.and_then(|at| Some((at, at.read(self.target)?)));
            found.iter().for_each(|(at, value)| visit(place, *at, self.abi.address(*value)));
            self.require(Rule::RootLivesNowhere, found.is_some())
        };
        let with_arguments = registers.include_argument_oops();
        if frame.kind == FrameKind::Interpreted {
            let is_midway = |pc| self.blob(frame).is_some_and(|it| !it.is_between_bytecodes(pc));
            let places = (self.interpreted(frame))
                .filter(|_| !matches!(frame.pc, FramePc::Live { pc, .. } if is_midway(pc)))
                .and_then(|interpreted| interpreted_places(interpreted, with_arguments));
            let Some(mut places) = places else { return Ok(false) };
            places.try_for_each(|(place, at)| read((place, Some(Location::Memory(at)))))?;
            return Ok(true);
        }
        let Some(safepoint) = self.safepoint(frame) else {
            // Where a method or a line begins, the frame state says as much as an oop map.
            let position = self.blob(frame).and_then(|blob| blob.position(frame.managed_pc()));
            let begun =
                position.filter(|it| it.begins.is_some() && it.pc.get() == frame.pc.address());
            for place in begun.iter().flat_map(|position| position.state.references()) {
                read((RootPlace::Compiled(place), self.locate(frame, registers, place)))?;
            }
            return Ok(begun.is_some());
        };
        let arguments = safepoint.arguments.iter().filter(|_| with_arguments);
        for place in safepoint.references.iter().chain(arguments) {
            read((RootPlace::Compiled(place.0), self.locate(frame, registers, place.0)))?;
        }
        Ok(true)
    }

    /// Whether a root is null or in the heap.
    pub fn check_root(&self, root: &Root) -> Result<(), Rule> {
        self.require(Rule::ReferenceOutsideHeap, self.map.admits_reference(root.reference))
    }
}

fn interpreted_places(
    frame: InterpretedFrame<'_>,
    with_arguments: bool,
) -> Option<impl Iterator<Item = (RootPlace, Addr)>> {
    let method = frame.method?;
    let map = method.references_at(if method.is_native() { 0 } else { frame.bci()? })?;
    let depth = frame.stack_depth()?;

    let locals = map.locals.iter().map(|n| usize::from(*n));
    let locals = locals.map(move |n| (RootPlace::Local(n), frame.local_at(n, Kind::Object)));
    let arguments = map.arguments.iter().filter(move |_| with_arguments);
    let pushed = map.stack.iter().chain(arguments).map(|n| usize::from(*n));
    let stack =
        pushed.filter(move |n| *n < depth).map(move |n| (RootPlace::Stack(n), frame.stack_at(n)));
    let monitors = (0..frame.monitor_count()?)
        .map(move |n| (RootPlace::Monitor(n), frame.monitor_object_at(n)));
    let result = method.is_native().then(|| (RootPlace::OopTemp, frame.oop_temp()));
    Some(locals.chain(stack).chain(monitors).chain(result))
}

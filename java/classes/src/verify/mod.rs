//! Verification by type checking (JVMS 4.10.1): one pass over each method, against its stack map.

mod frame;
mod hierarchy;
mod locks;
mod members;
mod stack_map;
mod step;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use frame::{Frame, Slot};
pub use hierarchy::{Assumptions, Header, Headers, Hierarchy};

use crate::error::{Cause, Checked, ensure};
use crate::limits::FRAME_SLOTS;
use crate::read::{MapEntry, Site, Unverified};
use crate::types::{FieldType, MethodType, THROWABLE};
use crate::{
    ClassFile, Code, ConstantIndex, Handler, Instruction, Method, Point, ValueKind, decode,
    mnemonic,
};

pub fn verify(class: Unverified, hierarchy: &mut Hierarchy) -> Checked<ClassFile> {
    let Unverified { mut class, maps, sites } = class;
    hierarchy.budget.begin_class();
    hierarchy.check_supertypes(&class.name)?;
    let mut used = BTreeSet::new();
    for (index, map) in maps.iter().enumerate() {
        let method = &class.methods[index];
        let Some(code) = &method.code else { continue };
        let points = Subject::new(&class, &sites, method, code, map).and_then(|subject| {
            let (subject, used_constants) = (&subject, &mut used);
            let (declared, frame) =
                (subject.declared_frames(hierarchy.budget)?, subject.first_frame()?);
            Verifier { subject, hierarchy, used_constants, declared, bci: 0, frame, kinds: None }
                .points()
        });
        let points = points.map_err(|cause| cause.in_method(method))?;
        if let Some(code) = class.methods[index].code.as_mut().map(Arc::make_mut) {
            code.points = points;
        }
    }
    class.constants.retain(|index, _| used.contains(index));
    Ok(class)
}

/// The method being verified.
struct Subject<'a> {
    class: &'a ClassFile,
    sites: &'a BTreeMap<ConstantIndex, Checked<Site>>,
    method: &'a Method,
    declared: MethodType<'a>,
    code: &'a Code,
    map: &'a [MapEntry],
    instructions: Vec<(u32, Instruction)>,
}

impl<'a> Subject<'a> {
    fn new(
        class: &'a ClassFile,
        sites: &'a BTreeMap<ConstantIndex, Checked<Site>>,
        method: &'a Method,
        code: &'a Code,
        map: &'a [MapEntry],
    ) -> Checked<Self> {
        let slots = usize::from(code.max_locals) + usize::from(code.max_stack);
        ensure!(slots <= FRAME_SLOTS, Cause::FrameTooLarge(slots));
        let length = code.bytes.len();
        ensure!((1..1 << 16).contains(&length), Cause::BadCodeLength(length));
        let (mut instructions, mut bci) = (Vec::new(), 0);
        while (bci as usize) < length {
            let (instruction, size) =
                decode(&code.bytes, bci).map_err(|error| Cause::Decode(error).at(bci))?;
            instructions.push((bci, instruction));
            bci += size;
        }
        let declared = MethodType::checked(&method.descriptor, !method.access.is_static())?;
        Ok(Subject { class, sites, method, declared, code, map, instructions })
    }

    fn instruction(&self, bci: u32) -> Option<&Instruction> {
        let index = self.instructions.binary_search_by_key(&bci, |(bci, _)| *bci).ok()?;
        Some(&self.instructions[index].1)
    }
}

struct Verifier<'a, 'h> {
    subject: &'a Subject<'a>,
    hierarchy: &'a mut Hierarchy<'h>,
    used_constants: &'a mut BTreeSet<ConstantIndex>,
    declared: BTreeMap<u32, Frame<'a>>,
    bci: u32,
    frame: Frame<'a>,
    /// The kinds of the frame's locals; `None` once the locals have changed.
    kinds: Option<Arc<[Option<ValueKind>]>>,
}

impl<'a> Verifier<'a, '_> {
    fn points(mut self) -> Checked<Vec<Point>> {
        let Subject { code, instructions, .. } = self.subject;
        let caught = code.handlers.iter().map(|handler| self.caught_by(handler));
        let caught: Vec<Slot> = caught.collect::<Checked<_>>()?;
        let mut points: Vec<Point> = Vec::with_capacity(instructions.len());
        for (bci, instruction) in instructions {
            self.bci = *bci;
            let point = self
                .point(instruction, points.last(), &caught)
                .map_err(|cause| Cause::InInstruction(self.mnemonic(), cause.into()).at(*bci))?;
            points.push(point);
        }
        let runs_off = points.last().is_some_and(|last| last.instruction.falls_through());
        ensure!(!runs_off, Cause::RunsOffEnd.at(self.bci));
        locks::count_locks(&mut points, &code.handlers, self.hierarchy.budget)?;
        Ok(points)
    }

    /// Checks a row of the exception table, and gives what its handler finds on the stack.
    fn caught_by(&mut self, Handler { covers, bci, catches }: &'a Handler) -> Checked<Slot<'a>> {
        let begins = |bci: u32| self.subject.instruction(bci).is_some();
        let ends = begins(covers.end) || covers.end as usize == self.subject.code.bytes.len();
        let is_whole = begins(covers.start) && ends && !covers.is_empty();
        ensure!(is_whole, Cause::BadHandlerRange(*bci, covers.clone()));
        let caught = FieldType::named(catches.as_deref().unwrap_or(THROWABLE))?;
        let is_thrown = self.hierarchy.is_assignable(caught, FieldType::class(THROWABLE))?;
        ensure!(is_thrown, Cause::BadCatchType(*bci, caught.spelled()));
        Ok(Slot::Object(caught))
    }

    fn point(
        &mut self,
        instruction: &Instruction,
        previous: Option<&Point>,
        caught: &[Slot<'a>],
    ) -> Checked<Point> {
        let is_reached = previous.is_none_or(|previous| previous.instruction.falls_through());
        if let Some(declared) = self.declared.get(&self.bci) {
            if is_reached {
                self.frame.check_arrival(&self.frame.stack, declared, self.hierarchy)?;
            }
            self.frame.clone_from(declared);
            self.kinds = None;
        } else {
            ensure!(is_reached, Cause::NoFrameAfterJump);
        }
        self.hierarchy.budget.spend(16 + self.frame.stack.len() + caught.len())?;
        for (handler, caught) in self.subject.code.handlers.iter().zip(caught) {
            let has_changed = self.kinds.is_none() || handler.covers.start == self.bci;
            if has_changed && handler.covers.contains(&self.bci) {
                self.jump(handler.bci, Some(*caught))?;
            }
        }
        let locals = self.local_kinds(previous)?;
        let stack = self.frame.stack.iter().map(|slot| slot.kind()).collect();
        self.step(instruction)?;
        let limit = self.subject.code.max_stack;
        ensure!(self.frame.stack.len() <= limit.into(), Cause::StackOverflow(limit));
        for target in instruction.targets() {
            self.jump(target, None)?;
        }
        Ok(Point { bci: self.bci, instruction: instruction.clone(), locals, stack, locks: 0 })
    }

    fn local_kinds(&mut self, previous: Option<&Point>) -> Checked<Arc<[Option<ValueKind>]>> {
        if let Some(kinds) = &self.kinds {
            return Ok(kinds.clone());
        }
        self.hierarchy.budget.spend(self.frame.locals.len())?;
        let kinds: Arc<[_]> = self.frame.locals.iter().map(|slot| slot.kind()).collect();
        let shared = previous.map(|previous| &previous.locals).filter(|locals| **locals == kinds);
        Ok(self.kinds.insert(shared.cloned().unwrap_or(kinds)).clone())
    }

    /// Checks a branch, or the way to a handler of `exception`.
    fn jump(&mut self, target: u32, exception: Option<Slot<'a>>) -> Checked {
        let shown = target.cast_signed();
        let declared = self.declared.get(&target);
        let declared = declared.ok_or(Cause::NoFrameAtTarget(shown))?;
        let stack = if exception.is_some() { exception.as_slice() } else { &self.frame.stack };
        let arrival = self.frame.check_arrival(stack, declared, self.hierarchy);
        arrival.map_err(|cause| Cause::OnBranch(shown, cause.into()))
    }

    /// The bytes from the present instruction on.
    fn bytes(&self) -> &'a [u8] {
        &self.subject.code.bytes[self.bci as usize..]
    }

    fn mnemonic(&self) -> &'static str {
        mnemonic(self.bytes()[0])
    }
}

//! The steps that do what a runtime does: deoptimize, unpack, move objects, change its code.

use serde::Deserialize;
use sparcwalk_session::Run;
use sparcwalk_walker::{
    End, Frame, RegisterMap, Rule,
    code_map::CodeMapFile,
    managed::{Actor, Edit, Patch},
};

use super::{
    error::{StepError, StepResult},
    expression::{Expression, nth_frame},
    misses::Misses,
};

/// Which walk numbers the frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(super) enum Route {
    /// Every physical frame.
    #[default]
    Physical,
    /// The runtime's own walk, by way of anchors.
    Runtime,
}

impl Route {
    pub fn nth(self, index: usize, run: &mut Run<'_>) -> StepResult<(Frame, RegisterMap)> {
        if self == Route::Physical {
            return nth_frame(index, run);
        }
        let thread = run.machine.thread();
        let mut walk = run.walker.runtime_walk(&thread);
        match walk.nth(index) {
            Some(frame) => Ok((frame, walk.registers().clone())),
            None => Err(StepError::NoRuntimeFrame(index, walk.finish())),
        }
    }
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct PatchPc {
    pub frame: usize,
    #[serde(default)]
    walk: Route,
    /// Where the frame is to go on.
    pc: Expression,
    /// The rule by which this must be refused.
    pub refused: Option<Rule>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Deoptimize {
    pub frame: usize,
    #[serde(default)]
    by: Actor,
    /// The rule by which this must be refused.
    pub refused: Option<Rule>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct MakeWalkable {
    by: Actor,
    /// The rule by which this must be refused.
    pub refused: Option<Rule>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct Unpack {
    /// The rule by which this must be refused.
    pub refused: Option<Rule>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct AddCode {
    map: CodeMapFile,
    /// The rule by which this must be refused.
    pub refused: Option<Rule>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Relocate {
    /// The object's old address.
    from: Expression,
    /// Its new one.
    to: Expression,
}

/// Applies a patch, and holds it to its promise of what a walk then finds.
fn apply_patch(patch: Option<Patch>, run: &mut Run<'_>, misses: &mut Misses) -> StepResult {
    let Some(patch) = patch else { return Ok(()) };
    run.apply(&patch.edits)?;
    let thread = run.machine.thread();
    let walked = run.walker.walk(&thread).find(|frame| frame.link == patch.frame.link);
    if walked
        .is_some_and(|frame| (frame.pc, frame.deopt()) != (patch.frame.pc, patch.frame.deopt()))
    {
        misses.0.push("the patched frame differs from the one that a new walk finds".into());
    }
    Ok(())
}

impl PatchPc {
    pub fn take(&self, run: &mut Run<'_>, misses: &mut Misses) -> StepResult {
        let (pc, (frame, _)) = (self.pc.address(run)?, self.walk.nth(self.frame, run)?);
        let patch = run.walker.runtime(&run.machine.thread()).patch_pc(&frame, pc);
        apply_patch(misses.accepted("patch_pc", self.refused, patch), run, misses)
    }
}

impl Deoptimize {
    pub fn take(&self, run: &mut Run<'_>, misses: &mut Misses) -> StepResult {
        let (frame, _) = nth_frame(self.frame, run)?;
        let callee = self.frame.checked_sub(1).map(|index| nth_frame(index, run)).transpose()?;
        let callee = callee.as_ref().map(|(callee, _)| callee);
        let patch = run.walker.runtime(&run.machine.thread()).deoptimize(&frame, callee, self.by);
        apply_patch(misses.accepted("deoptimize", self.refused, patch), run, misses)
    }
}

impl MakeWalkable {
    pub fn take(&self, run: &mut Run<'_>, misses: &mut Misses) -> StepResult {
        let thread = run.machine.thread();
        let anchor = run.walker.runtime(&thread).thread_anchor().map_err(StepError::Walk)?;
        let anchor = anchor.ok_or(StepError::NoAnchor)?;
        let edits = run.walker.make_walkable(&thread, anchor, self.by);
        Ok(run.apply(&misses.accepted("make_walkable", self.refused, edits).unwrap_or_default())?)
    }
}

impl Unpack {
    pub fn take(&self, run: &mut Run<'_>, misses: &mut Misses) -> StepResult {
        let ((frame, registers), (caller, _)) = (nth_frame(0, run)?, nth_frame(1, run)?);
        let unpacked =
            run.walker.runtime(&run.machine.thread()).unpack(&frame, &registers, &caller);
        misses
            .accepted("unpack", self.refused, unpacked)
            .map_or(Ok(()), |unpacked| Ok(run.unpack(&unpacked)?))
    }
}

impl AddCode {
    pub fn take(&self, run: &mut Run<'_>, misses: &mut Misses) -> StepResult {
        let verdict = match run.add_code_map(self.map.clone()) {
            Ok(()) => Ok(()),
            Err(error) => Err(error.rule().filter(|_| self.refused.is_some()).ok_or(error)?),
        };
        misses.compare_verdict("add_code", self.refused, verdict);
        Ok(())
    }
}

impl Relocate {
    /// Does a moving collector's work on the stack: updates the roots, then the interpreter's caches.
    pub fn take(&self, run: &mut Run<'_>) -> StepResult {
        let (from, to) = (self.from.address(run)?, self.to.address(run)?);
        let (thread, size) = (run.machine.thread(), run.abi().word());
        let runtime = run.walker.runtime(&thread);
        let mut walk = run.walker.runtime_walk(&thread);
        let mut edits = Vec::new();
        while let Some(frame) = walk.next() {
            let roots = runtime.roots(&frame, walk.registers()).map_err(StepError::Broken)?;
            let moved = roots.into_iter().flatten().filter(|root| root.reference == from);
            edits.extend(moved.map(|it| Edit::Write { location: it.location, size, value: to.0 }));
            edits.extend(runtime.gc_epilog(&frame));
        }
        match walk.finish() {
            End::Root => Ok(run.apply(&edits)?),
            end => Err(StepError::RuntimeWalk(end)),
        }
    }
}

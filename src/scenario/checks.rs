//! The validity checks that an `expect` step can call.

use schemars::JsonSchema;
use serde::Deserialize;
use sparcwalk_frames::{
    End, Frame, Rule, is_valid_stack_pointer, managed::Strictness, next_younger_sp_or_null,
    sp_is_valid,
};

use super::{
    expect::Misses,
    expression::{Expression, nth_frame},
};
use crate::Session;

/// A call of a check. `refused` names the rule that it fails by; without it, the check passes.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub(super) enum Check {
    /// Whether `sp` is aligned and lies from `young` up to `old`.
    SpIsValid { old: Expression, young: Expression, sp: Expression, refused: Option<Rule> },
    /// The sp, from `start` up, whose saved fp is `old`; 0 if there is none.
    NextYoungerSpOrNull { old: Expression, start: Expression, gives: Expression },
    /// Whether `sp` belongs to a frame older than the one at `valid`.
    IsValidStackPointer { valid: Expression, sp: Expression, refused: Option<Rule> },
    /// Whether the frame's sender can be built safely.
    SafeForSender(FrameCheck),
    /// Whether the frame's registers describe an interpreted frame.
    IsInterpretedFrameValid(FrameCheck),
}

/// With `sp` or `pc`, the check is of an unpatchable frame that has those instead of the frame's own.
#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(super) struct FrameCheck {
    frame: usize,
    sp: Option<Expression>,
    pc: Option<Expression>,
    /// The unextended sp, as a profiler may have read it.
    unextended_sp: Option<Expression>,
    rules: Strictness,
    refused: Option<Rule>,
}

impl FrameCheck {
    fn subject(&self, session: &mut Session<'_>) -> Result<Result<Frame, Rule>, String> {
        let (mut frame, _) = nth_frame(self.frame, session)?;
        let mut given =
            |part: &Option<Expression>| part.as_ref().map(|part| part.address(session)).transpose();
        let (sp, pc, unextended_sp) =
            (given(&self.sp)?, given(&self.pc)?, given(&self.unextended_sp)?);
        if sp.is_some() || pc.is_some() {
            let thread = session.machine.thread();
            let mut walk = session.walker.walk_from(
                &thread,
                sp.unwrap_or(frame.sp),
                pc.unwrap_or(frame.managed_pc()),
            );
            frame = match walk.next().ok_or_else(|| walk.finish()) {
                Ok(frame) => frame,
                Err(End::Broken(violation)) => return Ok(Err(violation.rule)),
                Err(end) => return Err(end.to_string()),
            };
        }
        Ok(Ok(Frame { unextended_sp: unextended_sp.unwrap_or(frame.unextended_sp), ..frame }))
    }
}

impl Check {
    pub fn call(
        &self,
        name: &str,
        session: &mut Session<'_>,
        misses: &mut Misses,
    ) -> Result<(), String> {
        let rules = session.walker.rules();
        let (refused, verdict) = match self {
            Check::SpIsValid { old, young, sp, refused } => {
                let (old, young) = (old.address(session)?, young.address(session)?);
                (refused, sp_is_valid(session.abi(), rules, old, young, sp.address(session)?))
            }
            Check::NextYoungerSpOrNull { old, start, gives } => {
                let (old, start) = (old.address(session)?, start.address(session)?);
                let found = next_younger_sp_or_null(&session.machine.thread(), rules, old, start);
                return misses.compare_value(name, gives, found.unwrap_or_default().0, session);
            }
            Check::IsValidStackPointer { valid, sp, refused } => {
                let (valid, sp) = (valid.address(session)?, sp.address(session)?);
                (refused, is_valid_stack_pointer(&session.machine.thread(), rules, valid, sp))
            }
            Check::SafeForSender(check) | Check::IsInterpretedFrameValid(check) => {
                let subject = check.subject(session)?;
                let thread = session.machine.thread();
                let runtime = session.walker.runtime(&thread);
                let verdict = subject.and_then(|frame| match self {
                    Check::SafeForSender(_) => runtime.safe_for_sender(&frame, check.rules),
                    _ => runtime.is_interpreted_frame_valid(&frame, check.rules),
                });
                (&check.refused, verdict)
            }
        };
        misses.compare_verdict(name, *refused, verdict);
        Ok(())
    }
}

//! The validity checks that an `expect` step can call.

use serde::Deserialize;
use sparcwalk_session::Run;
use sparcwalk_walker::{
    End, Frame, Rule, is_valid_stack_pointer, managed::Strictness, next_younger_sp_or_null,
    sp_is_valid,
};

use super::{
    error::{StepError, StepResult},
    expression::{Expression, nth_frame},
    misses::Misses,
};

/// A call of a check. `refused` names the rule that it fails by; without it, the check passes.
#[derive(Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub(super) enum Check {
    /// Whether `sp` is aligned and lies from `young` up to `old`.
    SpIsValid { old: Expression, young: Expression, sp: Expression, refused: Option<Rule> },
    /// The sp, from `start` up, whose saved fp is `old`; 0 if there is none.
    NextYoungerSpOrNull { old: Expression, start: Expression, gives: Expression },
    /// Whether saved fps lead from `sp` to `valid_sp`, the sp of an older frame.
    IsValidStackPointer(ChainCheck),
    /// Whether the frame's sender can be built safely.
    SafeForSender(FrameCheck),
    /// Whether the frame's registers describe an interpreted frame.
    IsInterpretedFrameValid(FrameCheck),
}

/// It takes `sp`, and one of `valid_sp` and `valid`.
#[derive(Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct ChainCheck {
    /// The older frame's sp.
    valid_sp: Option<Expression>,
    /// Write `valid_sp` instead. This is the younger of the two, unless the scenario expects
    /// an acceptance and holds only with every `valid` read as `valid_sp`.
    valid: Option<Expression>,
    sp: Expression,
    refused: Option<Rule>,
}

impl ChainCheck {
    /// The older sp, then the younger.
    fn arguments(&self) -> StepResult<(&Expression, &Expression)> {
        match (&self.valid_sp, &self.valid) {
            (Some(older), None) => Ok((older, &self.sp)),
            (None, Some(younger)) => Ok((&self.sp, younger)),
            _ => Err(StepError::ChainFields),
        }
    }
}

/// With `sp` or `pc`, the check is of an unpatchable frame that has those instead of the frame's own.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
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
    fn subject(&self, run: &mut Run<'_>) -> StepResult<Result<Frame, Rule>> {
        let (mut frame, _) = nth_frame(self.frame, run)?;
        let mut given =
            |part: &Option<Expression>| part.as_ref().map(|part| part.address(run)).transpose();
        let (sp, pc, unextended_sp) =
            (given(&self.sp)?, given(&self.pc)?, given(&self.unextended_sp)?);
        if sp.is_some() || pc.is_some() {
            let thread = run.machine.thread();
            let mut walk = run.walker.walk_from(
                &thread,
                sp.unwrap_or(frame.sp),
                pc.unwrap_or(frame.managed_pc()),
            );
            frame = match walk.next().ok_or_else(|| walk.finish()) {
                Ok(frame) => frame,
                Err(End::Broken(violation)) => return Ok(Err(violation.rule)),
                Err(end) => return Err(StepError::Walk(end)),
            };
        }
        Ok(Ok(Frame { unextended_sp: unextended_sp.unwrap_or(frame.unextended_sp), ..frame }))
    }
}

impl Check {
    /// Whether it has `valid` and expects an acceptance, which only one order can give.
    pub fn shows_order_of_valid(&self) -> bool {
        matches!(self, Check::IsValidStackPointer(ChainCheck { valid: Some(_), refused: None, .. }))
    }

    pub fn read_valid_as_valid_sp(&mut self) {
        if let Check::IsValidStackPointer(check @ ChainCheck { valid_sp: None, .. }) = self {
            check.valid_sp = check.valid.take();
        }
    }

    pub fn call(&self, name: &str, run: &mut Run<'_>, misses: &mut Misses) -> StepResult {
        let rules = run.walker.rules();
        let (refused, verdict) = match self {
            Check::SpIsValid { old, young, sp, refused } => {
                let (old, young) = (old.address(run)?, young.address(run)?);
                (refused, sp_is_valid(run.abi(), rules, old, young, sp.address(run)?))
            }
            Check::NextYoungerSpOrNull { old, start, gives } => {
                let (old, start) = (old.address(run)?, start.address(run)?);
                let found = next_younger_sp_or_null(&run.machine.thread(), rules, old, start);
                return misses.compare_value(name, gives, found.unwrap_or_default().0, run);
            }
            Check::IsValidStackPointer(check) => {
                let (valid_sp, sp) = check.arguments()?;
                let (valid_sp, sp) = (valid_sp.address(run)?, sp.address(run)?);
                let thread = run.machine.thread();
                (&check.refused, is_valid_stack_pointer(&thread, rules, valid_sp, sp))
            }
            Check::SafeForSender(check) | Check::IsInterpretedFrameValid(check) => {
                let subject = check.subject(run)?;
                let thread = run.machine.thread();
                let runtime = run.walker.runtime(&thread);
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

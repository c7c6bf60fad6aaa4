//! What an `expect` step can say of one frame's contents, and of the runtime's own walk.

use indexmap::IndexMap;
use serde::Deserialize;
use sparcwalk_dumps::{FrameDump, VariableDump};
use sparcwalk_isa::Addr;
use sparcwalk_session::Run;
use sparcwalk_walker::{Frame, RegisterMap, SlotLocation, code_map::Kind};

use super::{
    error::{StepError, StepResult},
    expression::{Expression, nth_frame},
    misses::Misses,
};

#[derive(Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct InFrame {
    /// Which frame; 0 is the youngest.
    frame: usize,
    /// The inlined functions, innermost first.
    inlined: Option<Vec<String>>,
    /// The bytecode index of each inlined scope, then the frame's own.
    bcis: Option<Vec<i32>>,
    /// Whether its code has finished building it.
    complete: Option<bool>,
    /// Variables as the dump shows them; `FUNCTION/NAME` for an inlined scope's.
    /// A value in brackets, such as `(object + 8)`, is an expression.
    variables: IndexMap<String, String>,
    /// The addresses of variables.
    addresses: IndexMap<String, Expression>,
    /// The places of all of its roots, in order.
    roots: Option<Vec<String>>,
    /// What an interpreted frame is about to return, such as `int 5`, `void` or a rule's name.
    result: Option<String>,
    /// The addresses that the register map gives for HotSpot's 32-bit slots; 0 for none.
    slots: IndexMap<u8, Expression>,
}

impl InFrame {
    pub fn compare(
        &self,
        frames: &[FrameDump],
        run: &mut Run<'_>,
        misses: &mut Misses,
    ) -> StepResult {
        let (frame, registers) = nth_frame(self.frame, run)?;
        let dump = &frames[self.frame];
        let about = |what: &str| format!("frame {} {what}", self.frame);
        let managed = dump.managed.as_deref();
        let bcis = dump.inlined.iter().map(|it| it.bci).chain(managed.map(|it| it.bci));
        let is_complete = managed.is_none_or(|managed| managed.complete);
        let roots = managed.and_then(|managed| managed.roots.as_ref());
        let roots = roots.map(|roots| roots.iter().map(|root| root.place.clone()).collect());
        let inlined = dump.inlined.iter().map(|scope| scope.function.clone());
        misses.compare(&about("inlined"), self.inlined.as_ref(), &inlined.collect());
        misses.compare(&about("bcis"), self.bcis.as_ref(), &bcis.flatten().collect());
        misses.compare(&about("complete"), self.complete.as_ref(), &is_complete);
        misses.compare(&about("roots"), self.roots.clone().map(Some).as_ref(), &roots);
        for (name, expected) in &self.variables {
            let expected = match expected.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'))
            {
                Some(expression) => expression.parse::<Expression>()?.address(run)?.to_string(),
                None => expected.clone(),
            };
            let (expected, variable) = (Some(expected), self.variable(dump, name)?);
            if variable.raw != expected {
                misses.compare(&about(name), Some(&expected), &variable.value);
            }
        }
        for (name, expected) in &self.addresses {
            let expected = Some(expected.address(run)?.to_string());
            let home = &self.variable(dump, name)?.home;
            misses.compare(&about(&format!("address of {name}")), Some(&expected), home);
        }
        for (slot, expected) in &self.slots {
            let address = slot_address(&registers, *slot)?;
            misses.compare_value(&about(&format!("slot {slot}")), expected, address, run)?;
        }
        if let Some(expected) = &self.result {
            misses.compare(&about("result"), Some(expected), &result_of(&frame, run)?);
        }
        Ok(())
    }

    fn variable<'a>(&self, frame: &'a FrameDump, name: &str) -> StepResult<&'a VariableDump> {
        let in_scope = |(function, name): (&str, &str)| {
            let scope = frame.inlined.iter().find(|scope| scope.function == function)?;
            scope.variables.iter().find(|variable| variable.name == name)
        };
        let own = frame.variables.iter().find(|variable| variable.name == name);
        own.or_else(|| name.rsplit_once('/').and_then(in_scope))
            .ok_or(StepError::NoVariable(self.frame, name.into()))
    }
}

fn slot_address(registers: &RegisterMap, slot: u8) -> StepResult<u64> {
    match registers.locate_slot(slot) {
        None => Ok(0),
        Some(SlotLocation::At(location) | SlotLocation::LowHalfOf(location)) => location
            .address()
            .map(|address| address.0)
            .ok_or(StepError::SlotInRegister(slot, location)),
    }
}

fn result_of(frame: &Frame, run: &Run<'_>) -> StepResult<String> {
    let thread = run.machine.thread();
    let runtime = run.walker.runtime(&thread);
    let interpreted = runtime.interpreted(frame).ok_or(StepError::NoResult)?;
    Ok(match runtime.interpreter_frame_result(&interpreted) {
        Ok(None) => "void".to_owned(),
        Ok(Some(value)) => {
            let name =
                run.symbols().describe(Addr(value.bits)).filter(|_| value.kind == Kind::Object);
            format!("{} {}", value.kind, name.unwrap_or_else(|| value.to_string()))
        }
        Err(rule) => rule.name().to_owned(),
    })
}

/// What the runtime's own walk gives.
#[derive(Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct RuntimeWalk {
    /// The method, blob or function of each frame.
    frames: Vec<String>,
    /// Why it ends; `root` by default.
    end: Option<String>,
}

impl RuntimeWalk {
    pub fn compare(&self, run: &mut Run<'_>, misses: &mut Misses) {
        let (thread, symbols) = (run.machine.thread(), run.symbols().clone());
        let runtime = run.walker.runtime(&thread);
        let mut walk = run.walker.runtime_walk(&thread);
        let name = |frame: Frame| runtime.name(&frame, &symbols).unwrap_or_else(|| "??".to_owned());
        misses.compare("runtime walk", Some(&self.frames), &walk.by_ref().map(name).collect());
        let end = self.end.as_deref().unwrap_or("root");
        misses.compare("end of the runtime walk", Some(&end), &walk.finish().name());
    }
}

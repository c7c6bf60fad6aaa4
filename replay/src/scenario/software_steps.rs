//! What a scenario can expect of a VM's software stack, and do to it.

use indexmap::IndexMap;
use serde::Deserialize;
use sparcwalk_dumps::{ProcessDump, SoftwareDump};
use sparcwalk_session::Run;
use sparcwalk_walker::{
    Rule,
    managed::Edit,
    software::{ProcessState, SoftwareVm, Stuck},
};

use super::{
    error::{StepError, StepResult},
    misses::Misses,
};

/// Each field that is given must hold.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct ExpectSoftware {
    /// Whether the stack is meant to be whole here. It must be, unless this is `false`.
    settled: Option<bool>,
    /// Every process, in the order of a dump.
    processes: Option<Vec<ExpectProcess>>,
    /// Why there may be other processes.
    shortfall: Option<String>,
    /// The fewest bytes that any page has never used.
    unused_headroom: Option<u64>,
}

/// Lists cover every frame of the process, youngest first.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
struct ExpectProcess {
    name: Option<String>,
    state: Option<ProcessState>,
    priority: Option<i64>,
    /// The method of each frame; `??` if it has no name.
    frames: Option<Vec<String>>,
    /// The kind of each frame.
    kinds: Option<Vec<String>>,
    /// The page of each frame; `null` for a context.
    pages: Option<Vec<Option<usize>>>,
    /// Where each frame goes on.
    bcis: Option<Vec<Option<u64>>>,
    /// What slots hold, such as `"frame 0 receiver": "a Point"`, in the words of a dump.
    slots: IndexMap<String, String>,
    /// Why the walk ends.
    end: Option<String>,
}

impl ExpectSoftware {
    pub fn compare(&self, found: Option<&SoftwareDump>, misses: &mut Misses) {
        let Some(found) = found else {
            return misses.0.push(StepError::NoSoftwareStack.to_string());
        };
        misses.compare("settled", Some(&self.settled.unwrap_or(true)), &found.settled);
        let shortfall = found.shortfall.clone().unwrap_or_default();
        misses.compare("shortfall", self.shortfall.as_ref(), &shortfall);
        let headroom = self.unused_headroom.map(Some);
        misses.compare("unused_headroom", headroom.as_ref(), &found.unused_headroom);
        let Some(processes) = &self.processes else { return };
        misses.compare("processes", Some(&processes.len()), &found.processes.len());
        for (expected, found) in processes.iter().zip(&found.processes) {
            expected.compare(found, misses);
        }
    }
}

impl ExpectProcess {
    fn compare(&self, found: &ProcessDump, misses: &mut Misses) {
        let (of, frames) =
            (|part: &str| format!("process {}: {part}", found.name), || found.frames.iter());
        let names = frames().map(|frame| frame.function.as_deref().unwrap_or("??").to_owned());
        misses.compare(&of("name"), self.name.as_ref(), &found.name);
        misses.compare(&of("state"), self.state.as_ref(), &found.state);
        misses.compare(&of("priority"), self.priority.map(Some).as_ref(), &found.priority);
        misses.compare(&of("frames"), self.frames.as_ref(), &names.collect());
        let kinds = frames().map(|frame| frame.kind.clone());
        misses.compare(&of("kinds"), self.kinds.as_ref(), &kinds.collect());
        misses.compare(&of("pages"), self.pages.as_ref(), &frames().map(|it| it.page).collect());
        misses.compare(&of("bcis"), self.bcis.as_ref(), &frames().map(|it| it.bci).collect());
        misses.compare(&of("end"), self.end.as_ref(), &found.end);
        for (name, expected) in &self.slots {
            let slot = name.strip_prefix("frame ").and_then(|rest| {
                let (index, name) = rest.split_once(' ')?;
                frames().nth(index.parse().ok()?)?.slots.iter().find(|slot| slot.name == name)
            });
            let meaning = slot.map(|slot| slot.meaning.clone().unwrap_or(slot.value.to_string()));
            misses.compare(&of(name), Some(&Some(expected.clone())), &meaning);
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct FollowForwarders {
    /// The rule by which this must be refused.
    pub refused: Option<Rule>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct Convert {
    /// The bytes to go back from the bytecode that the machine pc stands for.
    delta: i64,
    /// The rule by which this must be refused.
    pub refused: Option<Rule>,
}

impl FollowForwarders {
    pub fn take(&self, run: &mut Run<'_>, misses: &mut Misses) -> StepResult {
        change("follow_forwarders", self.refused, run, misses, |vm| vm.follow_forwarders())
    }
}

impl Convert {
    pub fn take(&self, run: &mut Run<'_>, misses: &mut Misses) -> StepResult {
        change("convert", self.refused, run, misses, |vm| {
            vm.convert_to_interpreter_frame(self.delta)
        })
    }
}

fn change(
    step: &str,
    refused: Option<Rule>,
    run: &mut Run<'_>,
    misses: &mut Misses,
    operation: impl FnOnce(&SoftwareVm<'_>) -> Result<Vec<Edit>, Stuck>,
) -> StepResult {
    let (verdict, edits) =
        match run.with_software_vm(operation).ok_or(StepError::NoSoftwareStack)? {
            Ok(edits) => (Ok(()), edits),
            Err(Stuck::Broken(rule)) => (Err(rule), Vec::new()),
            Err(stuck) => return Err(StepError::Stuck(stuck)),
        };
    misses.compare_verdict(step, refused, verdict);
    Ok(run.apply(&edits)?)
}

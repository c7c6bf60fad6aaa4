//! Finds a VM's processes: the active one, the runnable ones by falling priority, and the blocked.

use std::collections::BTreeSet;

use sparcwalk_isa::Addr;

use super::{Objects, Stuck, objects::Format};
use crate::code_map::ProcessFormat;
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// The most objects that are searched for blocked processes.
const MOST_OBJECTS: usize = 1 << 22;
const MOST_PROCESSES: usize = 1 << 16;
const MOST_PRIORITIES: i64 = 1 << 12;

/// Why a stack is where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub enum ProcessState {
    /// It is running.
    Active,
    /// It waits for its turn.
    Runnable,
    /// It waits on a list that is not the scheduler's, such as a semaphore.
    Blocked,
    /// It is a page that no other stack leads to.
    Detached,
}

impl ProcessState {
    /// The word that dumps use.
    pub fn name(self) -> &'static str {
        match self {
            ProcessState::Active => "active",
            ProcessState::Runnable => "runnable",
            ProcessState::Blocked => "blocked",
            ProcessState::Detached => "detached",
        }
    }
}

fn add(
    found: &mut Vec<(Addr, ProcessState)>,
    process: Addr,
    state: ProcessState,
) -> Result<(), Stuck> {
    if found.len() == MOST_PROCESSES {
        return Err(Stuck::TooMany("processes"));
    }
    found.push((process, state));
    Ok(())
}

impl Objects<'_> {
    /// Adds each process to `found`, until something stops the search.
    pub(super) fn find_processes(
        &self,
        format: &ProcessFormat,
        found: &mut Vec<(Addr, ProcessState)>,
    ) -> Result<(), Stuck> {
        let is_object = |value: Addr| !self.is_immediate(value) && !self.is_nil(value);
        let active = self.special(format.active)?;
        found.extend(is_object(active).then_some((active, ProcessState::Active)));
        let mut seen = BTreeSet::from([active]);
        let lists = self.body(self.special(format.runnable)?)?;
        let priorities = self.words.between(lists.start, lists.end);
        if priorities > MOST_PRIORITIES {
            return Err(Stuck::TooMany("priorities"));
        }
        for priority in (0..priorities).rev() {
            let mut process = self.slot(self.slot(lists.start, priority)?, format.first)?;
            while is_object(process) {
                if !seen.insert(process) {
                    return Err(Stuck::Loop);
                }
                add(found, process, ProcessState::Runnable)?;
                process = self.slot(process, format.next)?;
            }
        }

        let Some(process_class) = found.first().and_then(|(known, _)| self.class_of(*known)) else {
            return Ok(());
        };
        let list_class = self.class_of(self.slot(lists.start, 0)?);
        let last_word = format.next.max(format.context).max(format.priority).max(format.list);
        let mut objects = self.all();
        for object in objects.by_ref().take(MOST_OBJECTS) {
            // The test for a context comes first, as it is the cheapest that few objects pass.
            let is_blocked = self.format(object) == Some(Format::Pointers)
                && self.words.at(object, last_word) < self.body(object)?.end
                && self.is_context(self.slot(object, format.context)?)
                && self.lineage(self.class_of(object)).any(|class| class == process_class)
                && (self.lineage(self.class_of(self.slot(object, format.list)?)).skip(1))
                    .any(|class| Some(class) == list_class);
            if is_blocked && seen.insert(object) {
                add(found, object, ProcessState::Blocked)?;
            }
        }
        objects.next().map_or(Ok(()), |_| Err(Stuck::TooMany("objects")))
    }

    pub(super) fn is_context(&self, value: Addr) -> bool {
        let class =
            self.memory.contexts.as_ref().and_then(|format| self.special(format.class).ok());
        class.is_some() && self.class_of(value) == class
    }
}

//! What debug information answered when a capture was made.

use std::{cell::RefCell, collections::BTreeMap};

use serde::{Deserialize, Serialize};
use sparcwalk_dumps::{FrameValues, PassedDump, SourceInfo, SourceLine, SourceScope};
use sparcwalk_isa::Addr;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(crate) struct CapturedSource {
    /// The source line of each frame's pc.
    #[cfg_attr(feature = "schemas", schemars(with = "BTreeMap<String, SourceLine>"))]
    lines: BTreeMap<Addr, SourceLine>,
    /// The scopes of each frame, by its caller's sp and then its pc.
    #[cfg_attr(
        feature = "schemas",
        schemars(with = "BTreeMap<String, BTreeMap<String, Vec<SourceScope>>>")
    )]
    scopes: BTreeMap<Addr, BTreeMap<Addr, Vec<SourceScope>>>,
    /// The places of the arguments and the result, by each frame's pc.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "schemas", schemars(with = "BTreeMap<String, Vec<PassedDump>>"))]
    places: BTreeMap<Addr, Vec<PassedDump>>,
}

fn identity(frame: &dyn FrameValues) -> Addr {
    frame.caller_sp().unwrap_or_default()
}

impl SourceInfo for CapturedSource {
    fn line(&self, pc: Addr) -> Option<SourceLine> {
        self.lines.get(&pc).cloned()
    }

    fn places(&self, pc: Addr) -> Vec<PassedDump> {
        self.places.get(&pc).cloned().unwrap_or_default()
    }

    fn scopes(&self, pc: Addr, frame: &dyn FrameValues) -> Vec<SourceScope> {
        self.scopes.get(&identity(frame)).and_then(|it| it.get(&pc)).cloned().unwrap_or_default()
    }
}

/// Passes questions on, and keeps the answers.
pub(super) struct SourceTap<'a> {
    pub source: Option<&'a dyn SourceInfo>,
    pub answers: RefCell<CapturedSource>,
}

impl SourceInfo for SourceTap<'_> {
    fn line(&self, pc: Addr) -> Option<SourceLine> {
        let line = self.source?.line(pc)?;
        self.answers.borrow_mut().lines.insert(pc, line.clone());
        Some(line)
    }

    fn places(&self, pc: Addr) -> Vec<PassedDump> {
        let places = self.source.map_or(Vec::new(), |source| source.places(pc));
        if !places.is_empty() {
            self.answers.borrow_mut().places.insert(pc, places.clone());
        }
        places
    }

    fn scopes(&self, pc: Addr, frame: &dyn FrameValues) -> Vec<SourceScope> {
        let scopes = self.source.map_or(Vec::new(), |source| source.scopes(pc, frame));
        if scopes.len() > 1 || scopes.iter().any(|it| !it.variables.is_empty() || it.note.is_some())
        {
            let mut answers = self.answers.borrow_mut();
            answers.scopes.entry(identity(frame)).or_default().insert(pc, scopes.clone());
        }
        scopes
    }
}

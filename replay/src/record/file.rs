//! The part of the scenario format that a recording writes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use json_pretty_compact::PrettyCompactFormatter;
use serde::Serialize;
use sparcwalk_files::folder_of;
use sparcwalk_program::Program;
use sparcwalk_session::{Environment, Error, Resume, SessionOptions};

use crate::{
    capture::Capture,
    scenario::{Bytes, DumpSpec, SCENARIO_FORMAT, Scenario, StackUseSpec},
    suite::is_scenario,
};

#[derive(Clone, Default, Serialize)]
pub(super) struct ScenarioFile {
    pub format: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<MachineFields>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub program: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub code_map: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Resume>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub java: Option<sparcwalk_runtime::Options>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<Bytes>,
    #[serde(skip_serializing_if = "Bytes::is_empty")]
    pub stdin: Bytes,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capture: Option<Capture>,
    pub steps: Vec<RecordedStep>,
}

#[derive(Clone, Serialize)]
pub(super) struct MachineFields {
    arch: String,
    env: Environment,
    windows: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    stack: Option<u16>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    task_stacks: Vec<sparcwalk_session::DeclaredStack>,
}

impl MachineFields {
    pub fn of(program: &Program, options: &SessionOptions) -> MachineFields {
        let arch = program.image.arch.to_string();
        MachineFields {
            arch,
            env: options.environment.around(program),
            windows: options.windows.get(),
            stack: (options.stack != Default::default()).then_some(options.stack.mebibytes()),
            task_stacks: options.stacks.clone(),
        }
    }
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RecordedStep {
    Run(String),
    Capture(Box<Capture>),
    Dump(DumpSpec),
    StackUse(StackUseSpec),
    Sweep(serde_json::Value),
}

impl ScenarioFile {
    /// The file as it is to be written at `path`, whose folder this makes.
    pub fn text(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let folder =
            fs::create_dir_all(folder_of(path)).and_then(|()| folder_of(path).canonicalize());
        let folder = folder.map_err(|error| Error::in_file(path, error))?;
        let mut file = ScenarioFile { format: SCENARIO_FORMAT, ..self.clone() };
        let image = file.image.iter_mut().map(|image| &mut image.file);
        for named in file.program.iter_mut().chain(&mut file.code_map).chain(image) {
            // The file's own name stays, as it may be a link to the latest build.
            let real = folder_of(named).canonicalize().map_err(|e| Error::in_file(&named, e))?;
            *named =
                pathdiff::diff_paths(real.join(named.file_name().unwrap_or_default()), &folder)
                    .ok_or_else(|| Error::in_file(&named, "no relative path leads to it"))?;
        }
        let mut text = Vec::new();
        let formatter = PrettyCompactFormatter::new();
        let mut writer = serde_json::Serializer::with_formatter(&mut text, formatter);
        file.serialize(&mut writer).map_err(|error| Error::in_file(path, error))?;
        text.push(b'\n');
        Ok(text)
    }
}

/// Fails unless `test` would find a scenario at `path`, and nothing of the user's would be lost.
pub(super) fn check_destination(path: &Path, force: bool) -> Result<(), Error> {
    if !is_scenario(path) {
        return Err(Error::in_file(path, "a scenario's name ends in .json, and not in .map.json"));
    }
    let is_recording = || Scenario::read(path).is_ok_and(|found| found.only_runs_and_dumps());
    if !force && path.is_file() && !is_recording() {
        return Err(Error::in_file(path, "it holds more than a recording; --force replaces it"));
    }
    Ok(())
}

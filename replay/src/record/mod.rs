//! Turns a run into a scenario and its snapshot.

mod failure;
mod file;
mod input;

use std::path::{Path, PathBuf};

use file::{MachineFields, RecordedStep, ScenarioFile};
use input::InputTap;
use sparcwalk_analyses::stack_use::StackUse;
use sparcwalk_dumps::{Snapshot, StopDump, WindowDump};
use sparcwalk_files::folder_of;
use sparcwalk_program::Program;
use sparcwalk_session::{
    Ending, Error, Grants, Moment, Run, SessionOptions, StopAt, dump::KeptDumps,
};
use sparcwalk_simulator::Console;
use sparcwalk_walker::End;

use crate::{
    capture::Capture,
    scenario::{DumpSpec, StackUseSpec},
    suite::{SnapshotFiles, Stored, snapshot_paths},
};

pub use failure::stop_after;

/// A scenario and its snapshot, ready to be saved.
#[derive(Default)]
pub struct Recording {
    file: ScenarioFile,
    snapshot: Snapshot,
    stops: Vec<StopDump>,
    kept: KeptDumps,
    measured_steps: u64,
}

impl Recording {
    /// Runs `program`, which was loaded from `files`, and refers to those: a replay runs it anew.
    ///
    /// `with_stack_use` adds each task's stack use and each function's frame. For those the program
    /// runs until it exits, or for the `max_steps` of the options.
    pub fn by_reference(
        program: &Program,
        files: &[PathBuf],
        options: &SessionOptions,
        stops: &[StopAt],
        spec: &DumpSpec,
        with_stack_use: bool,
        console: &mut dyn Console,
    ) -> Result<Recording, Error> {
        let mut recording = Recording::default();
        let (mut run, mut console) = (Run::start(program, options)?, InputTap::new(console));
        if with_stack_use {
            recording.visit(&mut run.clone(), stops, spec, &mut console)?;
            recording.add_stack_use(&StackUse::measure(run, &mut console))?;
        } else {
            recording.visit(&mut run, stops, spec, &mut console)?;
        }
        recording.referring_to(program, files, options, console)
    }

    fn add_stack_use(&mut self, measured: &StackUse<'_>) -> Result<(), Error> {
        let run = &measured.run;
        let has_exited = matches!(run.ending(), Some(Ending::Exited(_)));
        let step = StackUseSpec { steps: run.options().max_steps.filter(|_| !has_exited) };
        (step.add(measured, &mut self.snapshot))
            .map_err(|cause| Error::in_file(&run.program().name, cause))?;
        self.file.steps.push(RecordedStep::StackUse(step));
        self.measured_steps = run.stats().instructions;
        Ok(())
    }

    /// How many instructions a replay executes in one run.
    pub fn last_step(&self) -> u64 {
        self.stops.last().map_or(0, |stop| stop.step).max(self.measured_steps)
    }

    fn visit(
        &mut self,
        run: &mut Run<'_>,
        stops: &[StopAt],
        spec: &DumpSpec,
        console: &mut dyn Console,
    ) -> Result<(), Error> {
        run.visit_all(stops, &mut (), console, |run, stop| {
            let step = run.stats().instructions;
            let has_not_moved = self.stops.last().is_some_and(|last| last.step == step);
            // A plain name would mean the next arrival, not this one.
            let at = match stop.moment {
                Moment::Arrival(_, None) | Moment::Trap(_, None) if has_not_moved => {
                    format!("{stop}#1")
                }
                _ => stop.to_string(),
            };
            let repeats_fault = stop.moment == Moment::Fault
                && self.stops.last().is_some_and(|last| last.fault.is_some());
            self.file.steps.extend((!repeats_fault).then(|| RecordedStep::Run(at.clone())));
            self.add_dump(run, at, spec)
        })
    }

    fn referring_to(
        self,
        program: &Program,
        files: &[PathBuf],
        options: &SessionOptions,
        input: InputTap<'_>,
    ) -> Result<Recording, Error> {
        let file = ScenarioFile {
            machine: Some(MachineFields::of(program, options)),
            program: files.to_vec(),
            code_map: options.code_maps.clone(),
            image: options.image.clone(),
            java: program.class_path().map(|_| options.java),
            arguments: options.arguments.iter().cloned().map(Into::into).collect(),
            stdin: input.into_input(&program.name)?.into(),
            seed: (options.seed != 0).then_some(options.seed),
            ..self.file
        };
        Ok(Recording { file, ..self })
    }

    /// Runs `program` and captures it at each stop: a replay needs no other file.
    pub fn by_capture(
        program: &Program,
        options: &SessionOptions,
        stops: &[StopAt],
        spec: &DumpSpec,
        console: &mut dyn Console,
    ) -> Result<Recording, Error> {
        let mut captures = Vec::new();
        Run::start(program, options)?.visit_all(stops, &mut (), console, |run, stop| {
            Capture::of(run, stop.to_string()).map(|capture| captures.push(capture))
        })?;
        Recording::of_captures(&program.name, captures, spec)
    }

    /// Dumps each capture of the program called `name`.
    pub fn of_captures(
        name: &str,
        captures: Vec<Capture>,
        spec: &DumpSpec,
    ) -> Result<Recording, Error> {
        let mut recording = Recording::default();
        for capture in captures {
            let program = capture.program(name)?;
            let mut run = capture.resume(&program, &SessionOptions::default())?;
            let at = capture.at.clone();
            match recording.file.capture {
                None => recording.file.capture = Some(capture),
                Some(_) => recording.file.steps.push(RecordedStep::Capture(Box::new(capture))),
            }
            recording.add_dump(&mut run, at, spec)?;
        }
        Ok(recording)
    }

    fn add_dump(&mut self, run: &mut Run<'_>, at: String, spec: &DumpSpec) -> Result<(), Error> {
        let stop = spec.take(run, at, &mut self.kept, &mut self.snapshot);
        self.stops.push(stop.map_err(|cause| Error::in_file(&run.program().name, cause))?);
        self.file.steps.push(RecordedStep::Dump(spec.clone()));
        Ok(())
    }

    /// The frames at each stop, in the order reached.
    pub fn stops(&self) -> &[StopDump] {
        &self.stops
    }

    /// A sentence for each window that is missing, and for each walk that ends early.
    pub fn shortfalls(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for StopDump { at, stack, .. } in &self.stops {
            let frames = stack.frames.iter().enumerate();
            let lacking = frames.filter(|(_, frame)| frame.window == WindowDump::Missing);
            sentences.extend(lacking.map(|(index, frame)| {
                let name = frame.function.as_deref().unwrap_or("??");
                format!(
                    "at {at}, the stub could not give the window of frame {index} ({name}), \
                     nor any live window older than that"
                )
            }));
            if stack.end != End::Root.name() {
                sentences.push(format!("at {at}, the walk ends early: {}", stack.end_message));
            }
        }
        sentences
    }

    /// The files that saving a recording at `path` writes or deletes.
    pub fn outputs(path: &Path) -> Vec<PathBuf> {
        [path.to_owned()].into_iter().chain(snapshot_paths(path)).collect()
    }

    /// Writes the scenario to `path`, and gives the path of the snapshot written with it.
    ///
    /// Unless `force` is set, it replaces only what is itself a plain recording. A link may lead
    /// the snapshot to one of the `allowed` folders.
    pub fn save(&self, path: &Path, allowed: &[PathBuf], force: bool) -> Result<PathBuf, Error> {
        file::check_destination(path, force)?;
        let text = self.file.text(path)?;
        let granted = allowed.iter().map(PathBuf::as_path).chain([folder_of(path), Path::new(".")]);
        let files = SnapshotFiles::of(path, &Grants::new(granted)?)?;
        Stored::read(&files.accepted)?;
        sparcwalk_session::write_atomically(path, &text)?;
        files.replace(&self.snapshot)?;
        Ok(files.accepted)
    }
}

//! Turns a run into a scenario and its snapshot.

mod failure;
mod file;

use std::{
    io,
    path::{Path, PathBuf},
};

use file::{MachineFields, ScenarioFile, Step};
use sparcwalk_frames::{
    End,
    dump::{Detail, StopDump, WindowDump},
};
use sparcwalk_program::Program;
use sparcwalk_simulator::{Console, Stream};

use crate::{
    Error, Grants, Session, SessionOptions, StopAt,
    capture::Capture,
    files::folder_of,
    scenario::{DumpSpec, Snapshot},
    stop::Moment,
    suite::{SnapshotFiles, Stored},
};

/// A scenario and its snapshot, ready to be saved.
#[derive(Default)]
pub struct Recording {
    file: ScenarioFile,
    snapshot: Snapshot,
    stops: Vec<StopDump>,
}

impl Recording {
    /// Runs `program`, which was loaded from `files`, and refers to those: a replay runs it anew.
    pub fn by_reference(
        program: &Program,
        files: &[PathBuf],
        options: &SessionOptions,
        stops: &[StopAt],
        spec: &DumpSpec,
        console: &mut dyn Console,
    ) -> Result<Recording, Error> {
        let mut recording = Recording::default();
        let mut console = InputTap { console, input: Vec::new() };
        Session::start(program, options)?.visit(stops, &mut console, |session, stop| {
            let step = session.stats().instructions;
            let has_not_moved = recording.stops.last().is_some_and(|last| last.step == step);
            // A plain name would mean the next arrival, not this one.
            let at = match stop.moment {
                Moment::Arrival(_, None) if has_not_moved => format!("{stop}#1"),
                _ => stop.to_string(),
            };
            let repeats_fault = stop.moment == Moment::Fault
                && recording.stops.last().is_some_and(|last| last.fault.is_some());
            recording.file.steps.extend((!repeats_fault).then(|| Step::Run(at.clone())));
            recording.add_dump(session, at, spec);
            Ok(())
        })?;
        recording.refer_to(program, files, options, console.input);
        Ok(recording)
    }

    fn refer_to(
        &mut self,
        program: &Program,
        files: &[PathBuf],
        options: &SessionOptions,
        input: Vec<u8>,
    ) {
        self.file = ScenarioFile {
            machine: Some(MachineFields::of(program, options)),
            program: files.to_vec(),
            code_map: options.code_maps.clone(),
            image: options.image.clone(),
            java: program.class_path().map(|_| options.java),
            arguments: options.arguments.iter().cloned().map(Into::into).collect(),
            stdin: input.into(),
            seed: (options.seed != 0).then_some(options.seed),
            ..std::mem::take(&mut self.file)
        };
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
        Session::start(program, options)?.visit(stops, console, |session, stop| {
            session.capture(stop.to_string()).map(|capture| captures.push(capture))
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
            let mut session = Session::resume(&program, &capture, &SessionOptions::default())?;
            let at = capture.at.clone();
            match recording.file.capture {
                None => recording.file.capture = Some(capture),
                Some(_) => recording.file.steps.push(Step::Capture(Box::new(capture))),
            }
            recording.add_dump(&mut session, at, spec);
        }
        Ok(recording)
    }

    fn add_dump(&mut self, session: &mut Session<'_>, at: String, spec: &DumpSpec) {
        let stop = session.dump(at, Detail::Compact);
        self.snapshot.add(&stop, spec, session.symbols(), session.abi());
        self.file.steps.push(Step::Dump(spec.clone()));
        self.stops.push(stop);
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
        crate::write_atomically(path, &text)?;
        files.replace(&self.snapshot)?;
        Ok(files.accepted)
    }
}

impl Session<'_> {
    /// Runs until every one of `stops` is reached, and calls `act` at each.
    fn visit(
        &mut self,
        stops: &[StopAt],
        console: &mut dyn Console,
        mut act: impl FnMut(&mut Self, &StopAt) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let name = &self.program().name;
        for (index, stop) in stops.iter().enumerate() {
            self.watch_for(index, stop).map_err(|cause| Error::in_file(name, cause))?;
        }
        let mut waiting: Vec<Option<&StopAt>> = stops.iter().map(Some).collect();
        let mut left = stops.len();
        while left > 0 {
            let reached = self.advance(console).map_err(|ending| {
                Error::in_file(name, self.never_reached(waiting.iter().flatten().copied(), ending))
            })?;
            for stop in reached.into_iter().filter_map(|index| waiting[index].take()) {
                left -= 1;
                act(self, stop)?;
            }
        }
        Ok(())
    }
}

/// Keeps what the guest reads.
struct InputTap<'a> {
    console: &'a mut dyn Console,
    input: Vec<u8>,
}

impl Console for InputTap<'_> {
    /// Fills the buffer as a replay will, however the host's input arrives.
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buf.len() {
            match self.console.read(&mut buf[filled..])? {
                0 => break,
                count => filled += count,
            }
        }
        self.input.extend(&buf[..filled]);
        Ok(filled)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        self.console.write(stream, bytes)
    }

    fn notice(&mut self, text: &str) {
        self.console.notice(text);
    }
}

//! A stopped machine as data: enough to dump its frames, and to run on, with no program.

mod crash;
mod machine;
mod memory;
mod source;
mod take;
mod tap;
mod thread;

use std::ops::Range;

use crash::CapturedCrash;
use memory::Stretch;
use serde::{Deserialize, Serialize, Serializer, ser::Error as _};
use serde_json::Value;
use source::CapturedSource;
use sparcwalk_executable::Image;
use sparcwalk_isa::{Abi, Addr, Arch, Parsed};
use sparcwalk_program::Program;
use sparcwalk_session::{Error, Run, SessionOptions, tasks::Tasks};
use sparcwalk_simulator::{Gaps, WindowCount};
use sparcwalk_walker::{Function, Symbol, SymbolTable, code_map::CodeMapFile};
use thread::CapturedThread;

pub use machine::captured_machine;

pub use sparcwalk_simulator::GuestMemory;
pub use take::{Subject, listed_tasks, take};

/// A captured state.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Capture {
    /// The stop at which it was made.
    pub at: String,
    /// `v8`, `v8plus` or `v9`.
    arch: Parsed<Arch>,
    /// The running thread, then the others.
    threads: Vec<CapturedThread>,
    /// The tasks and fibers.
    #[serde(default, skip_serializing_if = "Tasks::is_empty")]
    tasks: Tasks,
    /// The save area of a window that may be live, and that a GDB stub could not give.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    missing_window: Option<Addr>,
    /// What it came from, if that is a crash. Then it cannot run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    crash: Option<CapturedCrash>,
    /// Every byte that can be used. Any other access ends a run.
    memory: Vec<Stretch>,
    /// Where a process begins, with no caller.
    #[serde(default)]
    entries: Vec<Addr>,
    /// How the code divides into functions.
    #[serde(default)]
    functions: Vec<Function>,
    /// The names of places.
    #[serde(default)]
    symbols: Vec<Symbol>,
    /// What the debug information said of the frames.
    #[serde(default)]
    source: CapturedSource,
    /// The managed code.
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "without_defaults")]
    code_map: Option<CodeMapFile>,
}

/// Leaves out the fields that are `null` or `false`.
fn without_defaults<S: Serializer>(map: &Option<CodeMapFile>, to: S) -> Result<S::Ok, S::Error> {
    fn prune(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(prune),
            Value::Object(fields) => {
                fields.retain(|_, field| !matches!(field, Value::Null | Value::Bool(false)));
                fields.values_mut().for_each(prune);
            }
            _ => {}
        }
    }
    let mut value = serde_json::to_value(map).map_err(S::Error::custom)?;
    prune(&mut value);
    value.serialize(to)
}

impl Capture {
    /// Its memory, symbols and source, for [`Capture::resume`]. Messages call it `name`.
    pub fn program(&self, name: &str) -> Result<Program, Error> {
        let mut segments = Vec::new();
        for (index, stretch) in self.memory.iter().enumerate() {
            let refuse = |cause| Error::in_file(name, format!("capture.memory[{index}]: {cause}"));
            segments.extend(stretch.segments().map_err(refuse)?);
        }
        let image = Image {
            arch: self.arch.0,
            entry: self.threads.first().map_or(Addr(0), |thread| thread.pc),
            segments,
            symbols: self.symbols.clone(),
            elf: None,
        };
        Ok(Program::from_image(name.to_owned(), image, Box::new(self.source.clone())))
    }
}

/// The save area at `sp`.
pub fn save_area(sp: Addr, arch: Arch) -> Range<Addr> {
    sp..sp.plus(Abi::of(arch).save_area_size())
}

impl Capture {
    /// Pauses where it was made. `program` comes from [`Capture::program`].
    ///
    /// Of `options`, the step limit, the rules and the code maps apply.
    pub fn resume<'a>(
        &self,
        program: &'a Program,
        options: &SessionOptions,
    ) -> Result<Run<'a>, Error> {
        let refuse = |cause: String| Error::in_file(&program.name, format!("capture: {cause}"));
        let threads = self.threads.iter().map(|thread| thread.state(self.arch.0));
        let threads = threads.collect::<Result<Vec<_>, _>>().map_err(refuse)?;
        let window = self.missing_window.map(|sp| save_area(sp, self.arch.0));
        let gaps =
            Gaps { window, ..self.crash.as_ref().map(CapturedCrash::gaps).unwrap_or_default() };
        let machine = captured_machine(&program.image, &threads, gaps, Vec::new())
            .map_err(|error| refuse(error.to_string()))?;
        let windows = WindowCount::new(threads[0].windows.len() as u8).unwrap_or_default();
        let symbols =
            SymbolTable::excerpt(self.symbols.clone(), &self.entries, self.functions.clone());
        let options = SessionOptions { windows, ..options.clone() };
        let mut run = Run::of_machine(program, machine, symbols, &options)?;
        run.set_captured_tasks(self.tasks.clone());
        self.crash.iter().for_each(|crash| run.set_crash(crash.report.clone()));
        if let Some(map) = self.code_map.clone() {
            run.add_code_map(map).map_err(|error| refuse(error.to_string()))?;
        }
        Ok(run)
    }

    /// The state of a run as it stands, under the heading `at`.
    pub fn of(run: &Run<'_>, at: String) -> Result<Capture, Error> {
        Capture::by(run, |subject| take(&subject, at))
    }

    /// The same, with only the memory that a walk reads, and the frames themselves if asked.
    pub fn of_walk(run: &Run<'_>, at: String, whole_frames: bool) -> Result<Capture, Error> {
        Capture::by(run, |subject| take::take_walked(subject, at, whole_frames))
    }

    fn by(
        run: &Run<'_>,
        take: impl FnOnce(Subject<'_>) -> Result<Capture, Error>,
    ) -> Result<Capture, Error> {
        let running = run.machine.thread();
        let others = run.machine.threads().into_iter().filter(|other| other.id() != running.id());
        let subject = Subject {
            program: run.program(),
            threads: [running].into_iter().chain(others).collect(),
            tasks: run.tasks_with(&mut run.walker.clone()),
            memory: &running,
            walker: &run.walker,
            source: run.sources.if_any(),
            missing_window: running.gaps().and_then(|it| it.window.as_ref()).map(|it| it.start),
            crash: run.crash(),
        };
        take(subject)
    }
}

//! A stopped machine as data: enough to dump its frames, and to run on, with no program.

mod crash;
mod error;
mod memory;
mod source;
mod take;
mod tap;
mod thread;

use crash::CapturedCrash;
use error::BadCapture;
use memory::Stretch;
use serde::{Deserialize, Serialize, Serializer, ser::Error as _};
use serde_json::Value;
use sparcwalk_executable::Image;
use sparcwalk_isa::{Addr, Arch, Parsed};
use sparcwalk_program::Program;
use sparcwalk_session::{Error, Run, SessionOptions, tasks::Tasks};
use sparcwalk_simulator::{Gaps, Machine};
use sparcwalk_walker::{Function, Symbol, SymbolTable, code_map::CodeMapFile};
use thread::CapturedThread;

use crate::stopped::{rebuild_machine, rebuilt_run, save_area};

pub(crate) use source::CapturedSource;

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

    /// Pauses where it was made. `program` comes from [`Capture::program`].
    ///
    /// Of `options`, the step limit, the rules and the code maps apply.
    pub fn resume<'a>(
        &self,
        program: &'a Program,
        options: &SessionOptions,
    ) -> Result<Run<'a>, Error> {
        let refuse = |cause: BadCapture| Error::in_file(&program.name, format!("capture: {cause}"));
        let machine = self.machine(program).map_err(refuse)?;
        let symbols =
            SymbolTable::excerpt(self.symbols.clone(), &self.entries, self.functions.clone());
        let mut run = rebuilt_run(program, machine, symbols, options)?;
        run.set_captured_tasks(self.tasks.clone());
        self.crash.iter().for_each(|crash| run.set_crash(crash.report.clone()));
        if let Some(map) = self.code_map.clone() {
            run.add_code_map(map).map_err(|error| refuse(error.into()))?;
        }
        Ok(run)
    }

    fn machine(&self, program: &Program) -> Result<Machine, BadCapture> {
        let arch = self.arch.0;
        let threads = self.threads.iter().map(|thread| thread.state(arch));
        let threads = threads.collect::<Result<Vec<_>, _>>()?;
        let window = self.missing_window.map(|sp| save_area(sp, arch));
        let gaps =
            Gaps { window, ..self.crash.as_ref().map(CapturedCrash::gaps).unwrap_or_default() };
        Ok(rebuild_machine(arch, &program.image.segments, &threads, gaps, Vec::new())?)
    }
}

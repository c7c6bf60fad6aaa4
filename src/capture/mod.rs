//! A stopped machine as data: enough to dump its frames, and to run on, with no program.

mod memory;
mod source;
mod take;
mod tap;
mod thread;

use std::ops::Range;

use memory::Stretch;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer, ser::Error as _};
use serde_json::Value;
use source::CapturedSource;
use sparcwalk_frames::{
    Abi, Addr, Function, Symbol, SymbolTable, code_map::CodeMapFile, json::Parsed,
};
use sparcwalk_isa::Arch;
use sparcwalk_program::{Image, Program};
use sparcwalk_simulator::{Machine, WindowCount};
pub(crate) use take::{Subject, take};
pub(crate) use tap::GuestMemory;
use thread::CapturedThread;

use crate::{Error, Session, SessionOptions};

/// A captured state.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Capture {
    /// The stop at which it was made.
    pub at: String,
    /// `v8`, `v8plus` or `v9`.
    arch: Parsed<Arch>,
    /// The running thread, then the others.
    threads: Vec<CapturedThread>,
    /// The save area of a window that may be live, and that a GDB stub could not give.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    missing_window: Option<Addr>,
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
    /// Its memory, symbols and source, for [`Session::resume`]. Messages call it `name`.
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
pub(crate) fn save_area(sp: Addr, arch: Arch) -> Range<Addr> {
    sp..sp.plus(Abi::of(arch).save_area_size())
}

impl<'a> Session<'a> {
    /// Pauses where `capture` was made. `program` comes from [`Capture::program`].
    ///
    /// Of `options`, the step limit, the rules and the code maps apply.
    pub fn resume(
        program: &'a Program,
        capture: &Capture,
        options: &SessionOptions,
    ) -> Result<Session<'a>, Error> {
        let refuse = |cause: String| Error::in_file(&program.name, format!("capture: {cause}"));
        let threads = capture.threads.iter().map(|thread| thread.state(capture.arch.0));
        let threads = threads.collect::<Result<Vec<_>, _>>().map_err(refuse)?;
        let missing = capture.missing_window.map(|sp| save_area(sp, capture.arch.0));
        let machine = Machine::captured(&program.image, &threads, missing)
            .map_err(|error| refuse(error.to_string()))?;
        let windows = WindowCount::new(threads[0].windows.len() as u8).unwrap_or_default();
        let symbols = SymbolTable::excerpt(
            capture.symbols.clone(),
            &capture.entries,
            capture.functions.clone(),
        );
        let options = SessionOptions { windows, ..options.clone() };
        let mut session = Session::with_machine(program, machine, symbols, &options)?;
        if let Some(map) = capture.code_map.clone() {
            session.add_code_map(map).map_err(|error| refuse(error.to_string()))?;
        }
        Ok(session)
    }

    /// The state as it stands, under the heading `at`.
    pub fn capture(&self, at: String) -> Result<Capture, Error> {
        let running = self.machine.thread();
        let others = self.machine.threads().into_iter().filter(|other| other.id() != running.id());
        let subject = Subject {
            program: self.program(),
            threads: [running].into_iter().chain(others).collect(),
            memory: &running,
            walker: &self.walker,
            source: self.sources.if_any(),
            missing_window: None,
        };
        take(&subject, at)
    }
}

//! The scenario file. Its JSON Schema is made from these types, comments included.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use sparcwalk_isa::{Arch, Parsed};
use sparcwalk_session::{Environment, Error, Resume, StopAt, read_text};
use sparcwalk_simulator::WindowCount;
use sparcwalk_walker::json::parse_versioned;

use super::{
    Bytes,
    check_step::{Check, Perturb},
    dump_step::DumpSpec,
    error::{StepError, StepResult},
    expect::Expect,
    managed_steps::{AddCode, Deoptimize, MakeWalkable, PatchPc, Relocate, Unpack},
    one_or_many::OneOrMany,
    size::check_size,
    software_steps::{Convert, FollowForwarders},
    stack_use_step::StackUseSpec,
    sweep_step::Sweep,
    window_counts::{Windows, distinct},
    write::Write,
};
use crate::capture::Capture;

/// The version of the scenario format.
pub const SCENARIO_FORMAT: u32 = 1;

/// A sparcwalk scenario.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// For editors: where this schema is.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The version of this format: 1.
    #[serde(rename = "format")]
    _format: u32,
    /// What the scenario shows.
    pub about: Option<String>,
    /// The machine to run on.
    #[serde(default)]
    pub(super) machine: MachineSpec,
    /// An executable, source files or classes, relative to the scenario. Give this or `capture`.
    pub(super) program: Option<OneOrMany<PathBuf>>,
    /// The state to start from, as `sparcwalk record --capture` writes it.
    pub(super) capture: Option<Capture>,
    /// Code map files, relative to the scenario.
    pub(super) code_map: Option<OneOrMany<PathBuf>>,
    /// An image for the program to resume, relative to the scenario.
    pub(super) image: Option<Resume>,
    /// How the managed runtime runs a Java program.
    #[serde(default)]
    pub(super) java: sparcwalk_runtime::Options,
    /// The guest's arguments.
    #[serde(default)]
    pub(super) arguments: Vec<Bytes>,
    /// The guest's standard input.
    #[serde(default)]
    pub(super) stdin: Bytes,
    /// Decides every random byte that the guest gets.
    #[serde(default)]
    pub(super) seed: u64,
    /// A lower limit on the instructions to execute than the command line's.
    pub(super) max_steps: Option<u64>,
    /// What to do, in order.
    pub(super) steps: Vec<Step>,
    #[serde(skip)]
    pub(super) stops_skip_copies: bool,
}

impl Scenario {
    /// Reads a scenario file. An error names the line and the field.
    pub fn read(path: &Path) -> Result<Scenario, Error> {
        Scenario::parse(path, &read_text(path)?)
    }

    pub(crate) fn parse(path: &Path, text: &str) -> Result<Scenario, Error> {
        check_size(text).map_err(|cause| Error::in_file(path, cause))?;
        parse_versioned(text, SCENARIO_FORMAT).map_err(|error| Error::in_json(path, error))
    }

    pub(crate) fn into_captures(self) -> Vec<Capture> {
        let later = |step| if let Step::Capture(it) = step { Some(*it) } else { None };
        self.capture.into_iter().chain(self.steps.into_iter().filter_map(later)).collect()
    }

    /// Fails if `step`, which runs the program again, has none.
    pub(super) fn require_program(&self, step: &'static str) -> StepResult {
        let is_capture = |step: &Step| matches!(step, Step::Capture(_));
        let has_capture = self.capture.is_some() || self.steps.iter().any(is_capture);
        if has_capture { Err(StepError::RerunsCapture(step)) } else { Ok(()) }
    }

    /// Whether any step states or dumps something.
    pub(super) fn tests_something(&self) -> bool {
        use Step::*;
        let tests = |step: &Step| {
            matches!(step, Expect(_) | Sweep(_) | Dump(_) | StackUse(_) | Check(_) | Perturb(_))
        };
        self.steps.iter().any(tests)
    }

    /// Whether a recording could have written all of it.
    pub(crate) fn only_runs_and_dumps(&self) -> bool {
        let is_plain = |step: &Step| {
            matches!(step, Step::Run(_) | Step::Capture(_) | Step::Dump(_) | Step::StackUse(_))
        };
        self.about.is_none() && self.steps.iter().all(is_plain)
    }

    /// Whether a replay can tell in which order it gives `valid` and `sp`.
    pub(super) fn shows_order_of_valid(&self) -> bool {
        self.steps.iter().any(|step| match step {
            Step::Expect(expect) => expect.checks.iter().any(|it| it.shows_order_of_valid()),
            _ => false,
        })
    }

    /// The scenario with HotSpot's order in every `is_valid_stack_pointer`.
    pub(super) fn with_valid_as_valid_sp(mut self) -> Scenario {
        for step in &mut self.steps {
            if let Step::Expect(expect) = step {
                expect.checks.iter_mut().for_each(|check| check.read_valid_as_valid_sp());
            }
        }
        self
    }

    /// The architecture that it asks for.
    pub(crate) fn arch(&self) -> Option<Arch> {
        self.machine.arch.map(|arch| arch.0)
    }

    /// The files of its program, relative to the scenario.
    pub(crate) fn program_files(&self) -> &[PathBuf] {
        self.program.as_ref().map_or(&[], |files| &files.0)
    }

    /// Whether it has a program, and states something of it that needs no snapshot.
    pub(crate) fn judges_a_program(&self) -> bool {
        let judges =
            |step: &Step| matches!(step, Step::Expect(_) | Step::Check(_) | Step::Perturb(_));
        self.program.is_some() && self.steps.iter().any(judges)
    }

    /// The sizes of register file with which it runs.
    pub(super) fn window_counts(&self) -> Vec<WindowCount> {
        match &self.machine.windows {
            Some(counts) => distinct(&counts.0),
            None => vec![WindowCount::default()],
        }
    }

    /// Whether it has a field that only the start of a program can use.
    pub(super) fn sets_up_a_program(&self) -> bool {
        let MachineSpec { arch, env, windows, stack, task_stacks } = &self.machine;
        let has_machine = arch.is_some() || windows.is_some() || *env != Default::default();
        let has_machine = has_machine || stack.is_some() || self.image.is_some();
        has_machine
            || !task_stacks.is_empty()
            || self.java != Default::default()
            || !self.arguments.is_empty()
            || !self.stdin.is_empty()
            || self.seed != 0
    }
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct MachineSpec {
    /// `v8`, `v8plus` or `v9`. An executable says for itself; assembly is 32-bit by default.
    #[cfg_attr(feature = "schemas", schemars(extend("enum" = ["v8", "v8plus", "v9", null])))]
    pub arch: Option<Parsed<Arch>>,
    /// What loads the program and answers its traps: `linux` by default, or for coursework
    /// `course` or `isem`.
    #[serde(default)]
    pub env: Environment,
    /// 3 to 32, 8 by default. With a list, every count must give the same result.
    pub windows: Option<OneOrMany<Windows>>,
    /// The size of a process's stack in MiB, 8 by default.
    #[cfg_attr(feature = "schemas", schemars(range(min = 1, max = 512)))]
    pub stack: Option<u16>,
    /// The stacks of tasks, where the run does not show their bounds.
    #[serde(default)]
    pub task_stacks: Vec<sparcwalk_session::DeclaredStack>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub(super) enum Step {
    /// Runs to a stop. With no `#N`, that is the next time it is reached.
    Run(StopAt),
    /// Executes this many instructions.
    #[serde(rename = "step")]
    Execute(u64),
    /// Runs until the program exits or faults.
    Finish {},
    /// Spills every window but the current one.
    Flush {},
    /// On bare metal, requests an interrupt of this level. It is taken as soon as `%psr` allows.
    Interrupt(u8),
    /// Changes a register or memory.
    Write(Write),
    /// Makes a frame go on at another pc.
    PatchPc(PatchPc),
    /// Marks the compiled blob of this name for deoptimization.
    Mark(String),
    /// Stores a compiled frame's pc, and turns its return aside to its deopt handler.
    Deoptimize(Deoptimize),
    /// Replaces the youngest frame, a compiled one, with an interpreter frame for each scope.
    Unpack(Unpack),
    /// Flushes the windows and gives the thread's anchor its pc.
    MakeWalkable(MakeWalkable),
    /// Points every root of an object at its new place, and reloads the interpreter's caches.
    Relocate(Relocate),
    /// Scans a software stack as a VM must after a lazy become.
    FollowForwarders(FollowForwarders),
    /// Turns the top frame of a software stack from machine code into an interpreted one.
    Convert(Convert),
    /// Adds entries to the code map.
    AddCode(AddCode),
    /// Takes the blob of this name out of the code map.
    RemoveCode(String),
    /// Runs on, and states how a walker compares with the true stack before each instruction.
    Sweep(Box<Sweep>),
    /// Goes on from another captured state.
    Capture(Box<Capture>),
    /// Runs on under the checker, and states the violations that it finds.
    Check(Check),
    /// Checks the whole program afresh, reruns it as `check --perturb` does, and states the violations.
    Perturb(Box<Perturb>),
    /// States what must hold. Updating snapshots never changes it.
    Expect(Box<Expect>),
    /// Adds the frames to the snapshot.
    Dump(DumpSpec),
    /// Runs the whole program afresh, and adds each task's stack use and each function's frame to the snapshot.
    StackUse(StackUseSpec),
}

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sparcwalk_program::{Program, Runtime};
use sparcwalk_simulator::{Engine, FileWrites, StackSize, WindowCount};
use sparcwalk_walker::Rules;
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::Error;

/// What loads a program and answers its traps.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumMessage,
    IntoStaticStr,
    VariantArray,
)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Environment {
    /// A Linux process, unless the source is coursework.
    #[default]
    Linux,
    /// A LEON3 board, on which the program handles its own traps.
    Bare,
    /// A process with the built-in library, in which `ta 0` is a system call.
    Course,
    /// The traps of ISEM, the instructional SPARC emulator.
    Isem,
}

/// Coursework executes at most this many instructions unless another limit is given.
pub const COURSE_MAX_STEPS: u64 = 100_000_000;

impl Environment {
    /// What `program` gets when this is asked for.
    pub fn around(self, program: &Program) -> Environment {
        match (self, program.runtime()) {
            (Environment::Linux, Runtime::Course) => Environment::Course,
            (Environment::Linux, Runtime::Isem) => Environment::Isem,
            _ => self,
        }
    }

    /// Refuses a program that would get another environment, though this one was asked for.
    pub fn admit(self, program: &Program) -> Result<(), Error> {
        let cause = match self.around(program) {
            given if given == self => return Ok(()),
            Environment::Isem => "it has no `_start`, and is written for the traps of ISEM",
            _ => "it needs the built-in library, or its start-up code for `main`",
        };
        let cure = "leave the option out, or link an executable with the cross compiler";
        Err(Error::in_file(&program.name, format!("`--env linux` cannot run it: {cause}; {cure}")))
    }
}

/// The host's files that a guest may use.
#[derive(Clone, Debug, Default)]
pub struct GuestFiles {
    /// The folders in which it may read and write.
    pub allowed: Vec<PathBuf>,
    /// The folder that holds its dynamic loader and libraries.
    pub sysroot: Option<PathBuf>,
}

/// How to run a program.
#[derive(Clone, Debug, Default)]
pub struct SessionOptions {
    /// What surrounds the program.
    pub environment: Environment,
    /// What executes its instructions.
    pub engine: Engine,
    /// The size of the register file.
    pub windows: WindowCount,
    /// The size of a process's stack.
    pub stack: StackSize,
    /// The stacks of its tasks, where the run does not show them.
    pub stacks: Vec<crate::DeclaredStack>,
    /// The guest's arguments, from `argv[1]` on.
    pub arguments: Vec<Vec<u8>>,
    /// Decides every random byte that the guest gets, and the order in which its threads run.
    pub seed: u64,
    /// The most instructions to execute. Coursework has [`COURSE_MAX_STEPS`] by default.
    pub max_steps: Option<u64>,
    /// A stop at a symbol passes by the clones and inlined copies of its function.
    pub stops_skip_copies: bool,
    /// The rules that walks apply.
    pub rules: Rules,
    /// What the guest sees of the host.
    pub files: GuestFiles,
    /// Whether its changes to those files reach the disk.
    pub writes: FileWrites,
    /// Code map files that describe its managed code.
    pub code_maps: Vec<PathBuf>,
    /// An image for the VM that they describe to resume.
    pub image: Option<crate::Resume>,
    /// How the managed runtime runs a Java program.
    pub java: sparcwalk_runtime::Options,
}

impl SessionOptions {
    /// The step limit that holds for `program`.
    pub(crate) fn step_limit(&self, program: &Program) -> Option<u64> {
        let is_course =
            matches!(self.environment.around(program), Environment::Course | Environment::Isem);
        self.max_steps.or(is_course.then_some(COURSE_MAX_STEPS))
    }
}

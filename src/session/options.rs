use std::path::PathBuf;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::Deserialize;
use sparcwalk_frames::Rules;
use sparcwalk_simulator::WindowCount;

/// What loads a program and answers its traps.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, serde::Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Environment {
    /// A Linux process.
    #[default]
    Linux,
    /// A LEON3 board, on which the program handles its own traps.
    Bare,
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
    /// The size of the register file.
    pub windows: WindowCount,
    /// The guest's arguments, from `argv[1]` on.
    pub arguments: Vec<Vec<u8>>,
    /// Decides every random byte that the guest gets, and the order in which its threads run.
    pub seed: u64,
    /// The most instructions to execute.
    pub max_steps: Option<u64>,
    /// The rules that walks apply.
    pub rules: Rules,
    /// What the guest sees of the host.
    pub files: GuestFiles,
    /// Code map files that describe its managed code.
    pub code_maps: Vec<PathBuf>,
}

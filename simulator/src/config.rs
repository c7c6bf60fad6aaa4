use std::{path::PathBuf, str::FromStr};

/// What a machine is built with.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The size of the register file.
    pub windows: WindowCount,
    /// The program's arguments, from `argv[1]` on.
    pub arguments: Vec<Vec<u8>>,
    /// Decides every random byte that the guest gets, and the order in which its threads run.
    pub seed: u64,
    /// Whether to keep the true stack, which costs some speed.
    pub track_truth: bool,
    /// The folders in which the guest may read and write.
    pub allowed: Vec<PathBuf>,
    /// Whether its changes there reach the disk.
    pub writes: FileWrites,
    /// The folder that holds the guest's dynamic loader and libraries. It is read-only.
    pub sysroot: Option<PathBuf>,
    /// The program's own file. The guest learns its path only if it lies in an allowed folder.
    pub executable: Option<PathBuf>,
    /// The size of a process's first stack.
    pub stack: StackSize,
    /// The caller's limit on steps, which [`crate::Until`] enforces. The machine holds its system
    /// calls and library routines to as much work.
    pub max_steps: Option<u64>,
}

/// Where a guest's changes to the allowed folders go. Those of a clone always stay in the clone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileWrites {
    /// To the disk, as it makes them.
    #[default]
    Through,
    /// They stay in its machine.
    Private,
}

/// The size of a stack, in whole MiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackSize(u16);

/// No stack has that size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a stack has 1 to 512 MiB")]
pub struct BadStackSize;

impl StackSize {
    /// The number of MiB.
    pub const fn mebibytes(self) -> u16 {
        self.0
    }

    /// The number of bytes.
    pub const fn bytes(self) -> u64 {
        (self.0 as u64) << 20
    }
}

impl Default for StackSize {
    /// That of Linux.
    fn default() -> StackSize {
        StackSize(8)
    }
}

impl TryFrom<u16> for StackSize {
    type Error = BadStackSize;

    fn try_from(mebibytes: u16) -> Result<StackSize, Self::Error> {
        (1..=512).contains(&mebibytes).then_some(StackSize(mebibytes)).ok_or(BadStackSize)
    }
}

impl FromStr for StackSize {
    type Err = BadStackSize;

    fn from_str(mebibytes: &str) -> Result<StackSize, Self::Err> {
        mebibytes.parse::<u16>().map_err(|_| BadStackSize)?.try_into()
    }
}

/// How many register windows a processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowCount(u8);

impl WindowCount {
    /// With two, a fill would overwrite the operands of the `restore` that needs it.
    pub const MIN: u8 = 3;
    /// The most that the architecture allows.
    pub const MAX: u8 = 32;

    /// `None` unless `count` is from 3 to 32.
    pub const fn new(count: u8) -> Option<WindowCount> {
        if count >= Self::MIN && count <= Self::MAX { Some(WindowCount(count)) } else { None }
    }

    /// The number.
    pub const fn get(self) -> u8 {
        self.0
    }
}

impl Default for WindowCount {
    fn default() -> Self {
        WindowCount(8)
    }
}

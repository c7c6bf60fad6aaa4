use std::path::PathBuf;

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
    /// The folder that holds the guest's dynamic loader and libraries. It is read-only.
    pub sysroot: Option<PathBuf>,
    /// The program's own file. The guest learns its path only if it lies in an allowed folder.
    pub executable: Option<PathBuf>,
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

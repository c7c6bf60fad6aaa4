//! The sizes past which input is refused. docs/class-files.md lists them.

use std::ops::RangeInclusive;

use crate::error::{Checked, ensure};

pub const MIB: usize = 1 << 20;
/// From Java 6, the first with stack maps, to Java 17.
pub const VERSIONS: RangeInclusive<u16> = 50..=61;
/// Of a class file or a manifest, once inflated.
pub const FILE_BYTES: usize = 8 * MIB;
/// Of a jar, and of all that is inflated from it.
pub const JAR_BYTES: usize = 256 * MIB;
/// Of a class's names and strings, each counted as often as it is mentioned.
pub const TEXT_BYTES: usize = 128 * MIB;
/// Of a class's own name, which the name of each of its hidden classes repeats.
pub const NAME_BYTES: usize = 1024;
/// How far above a class its supertypes may go.
pub const SUPERTYPE_DEPTH: usize = 256;
/// Of a method's locals and expression stack together.
pub const FRAME_SLOTS: usize = 8192;
/// Of the verifier on one class. A step is about one slot compared or one byte kept.
const VERIFIER_STEPS: usize = 50_000_000;

/// The steps that the verifier has taken.
#[derive(Default)]
pub struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Checked {
        self.0 += steps;
        ensure!(self.0 <= VERIFIER_STEPS, "verifying takes more than {VERIFIER_STEPS} steps");
        Ok(())
    }
}

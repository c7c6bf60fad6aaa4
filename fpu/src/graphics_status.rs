//! The graphics status register of VIS.

use super::rounding::Rounding;

const ALIGN: u64 = 7;
const SCALE_SHIFT: u32 = 3;
const SCALE: u64 = 31 << SCALE_SHIFT;
const INTERVAL_SHIFT: u32 = 25;
/// `irnd`, with `im` above it.
const INTERVAL: u64 = 7 << INTERVAL_SHIFT;
const MASK_SHIFT: u32 = 32;
const MASK: u64 = u64::MAX << MASK_SHIFT;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Gsr(u64);

impl Gsr {
    pub fn new(bits: u64) -> Gsr {
        Gsr(bits & (MASK | INTERVAL | SCALE | ALIGN))
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    /// The byte offset that `faligndata` starts at.
    pub fn align(self) -> u32 {
        (self.0 & ALIGN) as u32
    }

    pub fn set_align(&mut self, address: u64) {
        self.0 = self.0 & !ALIGN | address & ALIGN;
    }

    /// How far the pack instructions shift left.
    pub fn scale(self) -> u32 {
        ((self.0 & SCALE) >> SCALE_SHIFT) as u32
    }

    /// The eight byte numbers that `bshuffle` picks.
    pub fn mask(self) -> u64 {
        self.0 >> MASK_SHIFT
    }

    pub fn set_mask(&mut self, mask: u64) {
        self.0 = self.0 & !MASK | mask << MASK_SHIFT;
    }

    /// The rounding that overrides the FSR's, in interval mode.
    pub fn interval_rounding(self) -> Option<Rounding> {
        let mode = self.0 >> INTERVAL_SHIFT;
        (mode & 4 != 0).then(|| Rounding::from_bits(mode))
    }

    pub fn set_interval_mode(&mut self, mode: u64) {
        self.0 = self.0 & !INTERVAL | mode << INTERVAL_SHIFT & INTERVAL;
    }
}

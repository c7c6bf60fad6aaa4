//! The whole machine against QEMU and the architecture manuals.

mod chains;
mod control;
#[cfg(feature = "unicorn")]
mod crosscheck;
mod direct;
mod engines;
mod faults;
mod generator;
mod limits;
mod linux;
mod lockstep;
mod process;
mod programs;
#[path = "../race/mod.rs"]
mod race;
mod support;
mod truth;
mod windows;

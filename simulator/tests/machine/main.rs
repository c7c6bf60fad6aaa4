//! The whole machine against QEMU and the architecture manuals.

mod control;
#[cfg(feature = "unicorn")]
mod crosscheck;
mod faults;
mod generator;
mod linux;
mod lockstep;
mod process;
mod programs;
mod support;
mod truth;
mod windows;

//! The bare LEON3 board, against QEMU's and against the manuals.

#[cfg(feature = "unicorn")]
mod crosscheck;
mod devices;
mod engines;
#[path = "../race/mod.rs"]
mod race;
mod registers;
mod sample;
mod sequence_source;
mod sequences;
mod support;
mod traps;

//! The bare LEON3 board, against QEMU's and against the manuals.

mod devices;
mod sample;
mod sequence_source;
mod sequences;
mod support;
mod traps;

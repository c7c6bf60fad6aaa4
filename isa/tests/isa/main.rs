//! The instruction table against itself and against GNU objdump.

mod objdump;
mod round_trip;

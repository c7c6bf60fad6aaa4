//! The floating-point unit against QEMU and the architecture manuals.

mod case;
mod engines;
mod every_instruction;
mod guest;
mod ieee_rules;
mod operands;
mod qemu_faults;
#[path = "../race/mod.rs"]
mod race;
mod sequence_source;
mod sequences;
mod vis_rules;

//! The whole machine against QEMU and the architecture manuals.

mod programs;
mod support;

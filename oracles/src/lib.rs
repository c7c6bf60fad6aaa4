//! The outside tools that tests compare against: GCC, GNU binutils, QEMU and the JDK.
//!
//! A missing tool panics, so that no test passes without its oracle.

mod gnu;
mod java;
mod qemu;
mod qemu_log;
mod tool;
mod torture;

pub use gnu::{Executable, assemble, binutil, compile, sample};
pub use java::{java, javac};
pub use qemu::{qemu, qemu_board, qemu_with_windows};
pub use qemu_log::{QemuStep, qemu_board_steps, qemu_steps};
pub use tool::{output_of, stdout_of};
pub use torture::{Reference, TortureCase, probing_torture_cases, torture_cases};

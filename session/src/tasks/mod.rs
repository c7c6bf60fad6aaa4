//! The tasks and fibers of a program.

mod field;
mod kernel;
mod rtems;
mod zephyr;

pub use kernel::{Kernel, KernelTask, KernelTasks, SavedContext};

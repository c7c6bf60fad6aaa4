//! GDB's remote protocol, from both ends.

pub mod remote;
pub mod server;

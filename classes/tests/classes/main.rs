//! Class files against the JDK.

mod library;
mod support;

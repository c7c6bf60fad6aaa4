//! Class files against the JDK.

mod assembly;
mod call_sites;
#[cfg(unix)]
mod class_path;
mod damage;
mod decoding;
mod library;
mod malformed;
mod null_pointers;
mod points;
mod support;
mod writer;

//! The JDK: `javac` and `java`, version 17.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

use crate::{output_of, stdout_of};

/// The tools are short-lived, so it does not pay them to optimize or to start many threads.
const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

/// Compiles Java sources, which must be correct, into `out_dir`.
pub fn javac(sources: &[impl AsRef<Path>], out_dir: &Path, flags: &[&str]) {
    let mut command = Command::new("javac");
    command.args(QUICK_START.map(|flag| format!("-J{flag}"))).args(["-encoding", "UTF-8"]);
    if !flags.contains(&"--release") {
        command.args(["-source", "17", "-target", "17"]);
    }
    stdout_of(command.args(flags).arg("-d").arg(out_dir).args(sources.iter().map(AsRef::as_ref)));
}

/// Runs a class from a folder or a jar, whatever its exit status. Its text is in UTF-8.
pub fn java(class_path: &Path, main: &str, args: &[&str], stdin: &[u8]) -> Output {
    let mut input = tempfile::tempfile().expect("a temporary file");
    input.write_all(stdin).and_then(|()| input.rewind()).expect("room for the input");
    let mut command = Command::new("java");
    command.env("LC_ALL", "C.UTF-8").args(QUICK_START).arg("-Dfile.encoding=UTF-8");
    output_of(command.arg("-cp").arg(class_path).arg(main).args(args).stdin(input))
}

//! Coursework, run as it was written.

mod advice;
mod checks;
mod compiled;
mod dialect;
mod includes;
mod lessons;
mod library;
mod limits;
mod m4;
mod objects;
mod preprocessed;
mod samples;

use std::fs::File;

use crate::project::{Project, Ran};

impl Project {
    /// As [`Project::sparcwalk`], with `input` on standard input and the tools on the PATH.
    fn fed(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        let input = File::open(self.write(".input", input).path(".input")).unwrap();
        let path = std::env::var_os("PATH").unwrap();
        Ran::of(self.command(line.split_whitespace()).env("PATH", path).stdin(input))
    }
}

/// A program whose `main` runs `body` in a frame with 16 bytes of locals, and returns `%o0`.
fn in_main(body: &str) -> String {
    format!("main: save %sp, -112, %sp\n{body}\nret\nrestore %o0, 0, %o0\n")
}

fn run(name: &str, source: &str) -> Ran {
    Project::new().write(name, source).sparcwalk(&format!("run {name}"))
}

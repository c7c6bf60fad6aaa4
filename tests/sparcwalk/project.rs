//! A throwaway folder in which to run the real binary.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;
use sparcwalk::isa::Arch;
use sparcwalk_oracles::{compile, output_of, sample};
use tempfile::TempDir;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Project(TempDir);

#[derive(Debug, PartialEq, Eq)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Project {
        Project(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Project {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Copies a file of the repository in.
    pub fn copy(&self, from: &str, name: &str) -> &Project {
        self.write(name, fs::read(repository().join(from)).unwrap())
    }

    /// Builds a sample as `program`.
    pub fn build(&self, source: &str, arch: Arch, flags: &[&str]) -> &Project {
        self.write("program", fs::read(&compile(&sample(source), arch, flags).path).unwrap())
    }

    pub fn command(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sparcwalk"));
        command.args(arguments).current_dir(self.0.path()).env_clear().stdin(Stdio::null());
        command
    }

    /// Runs sparcwalk with the words of `line` as its arguments.
    pub fn sparcwalk(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line.split_whitespace()))
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = output_of(command);
        Ran {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Checks the status, and that each of `parts` is somewhere in the output.
    #[track_caller]
    pub fn assert(self, status: i32, parts: &[&str]) -> Ran {
        let shown = |part: &&str| self.stdout.contains(part) || self.stderr.contains(part);
        let (stdout, stderr) = (&self.stdout, &self.stderr);
        assert!(
            self.status == status && parts.iter().all(shown),
            "{parts:?}, status {}\n{stdout}\n{stderr}",
            self.status
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// One field of each item of a JSON list.
pub fn each(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

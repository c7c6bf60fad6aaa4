//! Compiles each side of a call with a compiler of its own.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use sparcwalk::{
    Program, Session, SessionOptions,
    check::CheckReport,
    isa::Arch,
    simulator::{BufferConsole, Engine},
};
use sparcwalk_oracles::{binutil, stdout_of};
use tempfile::TempDir;

use crate::generator::Generated;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compiler {
    Gcc,
    Clang,
}

pub struct Build {
    folder: TempDir,
    arch: Arch,
}

impl Build {
    pub fn new(arch: Arch, header: &str, caller: &str, callee: &str) -> Build {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [("calls.h", header), ("caller.c", caller), ("callee.c", callee)] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Build { folder, arch }
    }

    pub fn of(generated: &Generated, arch: Arch) -> Build {
        Build::new(arch, &generated.header, &generated.caller, &generated.callee)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    fn gcc(&self) -> Command {
        let mut gcc = binutil("gcc");
        gcc.arg(if self.arch == Arch::V9 { "-m64" } else { "-m32" });
        gcc
    }

    /// `side` is `caller` or `callee`.
    pub fn object(&self, side: &str, compiler: Compiler, flags: &[&str]) -> PathBuf {
        let object = self.folder().join(format!("{side}-{compiler:?}{}.o", flags.concat()));
        let mut command = self.gcc();
        if compiler == Compiler::Clang {
            let target =
                if self.arch == Arch::V9 { "sparc64-linux-gnu" } else { "sparc-linux-gnu" };
            command = Command::new("clang-14");
            command.args(["-target", target, "-mcpu=v9", "-fintegrated-as"]);
        }
        command.current_dir(self.folder()).args(["-w", "-fno-pie", "-c"]).args(flags);
        stdout_of(command.arg(format!("{side}.c")).arg("-o").arg(&object));
        object
    }

    pub fn link(&self, caller: &Path, callee: &Path, flags: &[&str]) -> Program {
        let path = self.folder().join("program");
        stdout_of(
            self.gcc()
                .args(["-static", "-no-pie"])
                .args([caller, callee])
                .args(flags)
                .arg("-o")
                .arg(&path),
        );
        Program::load(&[path], None).unwrap()
    }
}

/// The options that make a generated program make one of its calls.
pub fn choosing(call: usize) -> SessionOptions {
    SessionOptions {
        arguments: vec![call.to_string().into()],
        max_steps: Some(1_000_000),
        ..Default::default()
    }
}

/// The report, which must be the same on both engines.
pub fn check(program: &Program, call: usize) -> CheckReport {
    let with = |engine| {
        let options = SessionOptions { engine, ..choosing(call) };
        Session::start(program, &options).unwrap().check(&mut BufferConsole::default())
    };
    let report = with(Engine::Interpreter);
    if Engine::available().contains(&Engine::EagerJit) {
        assert_eq!(with(Engine::EagerJit), report, "the engines differ");
    }
    report
}

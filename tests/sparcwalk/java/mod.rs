//! The managed runtime, against `java`.

mod commands;
mod generator;
mod heap;
mod library;
mod limits;
mod locals;
mod programs;
mod walks;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use sparcwalk::runtime::{Options, Stress, Tier};
use sparcwalk::simulator::WindowCount;
use sparcwalk::{Program, SessionOptions, isa::Arch};
use sparcwalk_oracles::{javac, sample};

use crate::project::Project;

fn sources_in(folder: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(sample(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut sources: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|it| it == "java")).collect();
    sources.sort();
    sources
}

/// The folder with the classes of every sample.
fn classes() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("java");
        javac(&[sources_in("java"), sources_in("java/unusual")].concat(), &folder, &["-g"]);
        folder
    });
    &FOLDER
}

/// The samples that print the same on any JVM, each with its arguments.
fn samples() -> Vec<(String, Vec<&'static str>)> {
    let names = sources_in("java")
        .into_iter()
        .map(|it| it.file_stem().unwrap().to_str().unwrap().to_owned());
    names
        .map(|name| (name.clone(), if name == "Trees" { vec!["300"] } else { Vec::new() }))
        .collect()
}

/// A project that holds a sample's classes.
fn project_with(main: &str) -> Project {
    let project = Project::new();
    for entry in fs::read_dir(classes()).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if name.split(['.', '$']).next() == Some(main) {
            project.write(&name, fs::read(entry.path()).unwrap());
        }
    }
    project
}

#[derive(Clone, Copy, Debug)]
struct Setting {
    arch: Arch,
    windows: u8,
    tier: Tier,
    stress: Stress,
}

impl Setting {
    /// Every pairing. Neighbours differ in most of their parts, so that a few cover much.
    fn all() -> Vec<Setting> {
        let setting = |index: usize| Setting {
            arch: [Arch::V8, Arch::V9][index % 2],
            stress: Stress { deopt: index % 8 >= 4, gc: (index + 1) % 4 >= 2 },
            tier: [Tier::Mixed, Tier::Compile, Tier::Interpret][index % 3],
            windows: [8, 3, 32][(index + index / 3) % 3],
        };
        (0..72).map(setting).collect()
    }

    fn load(self, folder: &Path, main: &str) -> Program {
        Program::load(&[folder.join(format!("{main}.class"))], Some(self.arch)).unwrap()
    }

    fn options(self, arguments: &[&str]) -> SessionOptions {
        SessionOptions {
            windows: WindowCount::new(self.windows).unwrap(),
            arguments: arguments.iter().map(|it| it.as_bytes().to_vec()).collect(),
            max_steps: Some(2_000_000_000),
            java: Options { tier: self.tier, stress: self.stress, ..Options::default() },
            ..SessionOptions::default()
        }
    }
}

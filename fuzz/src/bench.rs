//! A scratch folder with the shipped examples, in which inputs become files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use sparcwalk::{Grants, Program, Session, SessionOptions, StopAt};
use sparcwalk::{frames::dump::Detail, frames::dump::Dump, simulator::BufferConsole};
use tempfile::TempDir;
use walkdir::WalkDir;

/// No input runs for longer.
pub const MAX_STEPS: u64 = 4000;

/// Where the targets work.
pub struct Bench {
    folder: TempDir,
    files: Vec<PathBuf>,
}

impl Default for Bench {
    fn default() -> Bench {
        let folder = TempDir::new().expect("a scratch folder");
        let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let mut files = Vec::new();
        for top in ["examples", "include", "scenarios", "snapshots"] {
            for entry in WalkDir::new(repository.join(top)).sort_by_file_name() {
                let entry = entry.expect("the examples");
                let name = entry.path().strip_prefix(&repository).expect("a path below it");
                if entry.file_type().is_dir() {
                    fs::create_dir(folder.path().join(name)).expect("a scratch folder");
                } else {
                    fs::copy(entry.path(), folder.path().join(name)).expect("a scratch file");
                    files.push(name.to_owned());
                }
            }
        }
        Bench { folder, files }
    }
}

impl Bench {
    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: impl AsRef<Path>, contents: &[u8]) -> PathBuf {
        let path = self.path(name);
        fs::write(&path, contents).expect("a scratch file");
        path
    }

    pub(crate) fn grants(&self) -> Grants {
        Grants::new([self.folder.path()]).expect("the scratch folder")
    }

    /// The examples under `folder` whose names end so.
    pub(crate) fn names(&self, folder: &str, ending: &str) -> impl Iterator<Item = &PathBuf> {
        let is_wanted = move |name: &&PathBuf| {
            name.starts_with(folder) && name.to_string_lossy().ends_with(ending)
        };
        self.files.iter().filter(is_wanted)
    }

    pub(crate) fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).expect("an example")
    }

    pub(crate) fn samples(&self, folder: &str, ending: &str) -> Vec<Vec<u8>> {
        self.names(folder, ending).map(|name| self.read(name)).collect()
    }

    pub(crate) fn load(&self, path: PathBuf) -> Option<Program> {
        let loaded = Program::load_including(&[path], None, &[self.path("")]);
        loaded.map_err(|error| error.to_string()).ok()
    }
}

/// Dumps a run at several steps and at a fault, in every form. `None` if it cannot start.
pub fn dump(program: &Program, options: SessionOptions, more: Option<StopAt>) -> Option<Dump> {
    let stops = ["step:1", "step:40", "step:130", "step:300", "step:900", "step:3000", "fault"];
    let stops: Vec<StopAt> = stops.iter().flat_map(|stop| stop.parse()).chain(more).collect();
    let options = SessionOptions { max_steps: Some(MAX_STEPS), ..options };
    let mut session = Session::start(program, &options).ok()?;
    let (drawing, _) =
        session.draw_at(&stops, Detail::Slots, &mut BufferConsole::default()).ok()?;
    assert_is_text(&drawing.to_string());
    assert_is_text(&drawing.dump.to_string());
    Some(drawing.dump)
}

/// A report has no control character but its line ends and its own colours.
pub fn assert_is_text(report: &str) {
    let is_colour = |rest: &str| {
        let code = rest.strip_prefix('[').and_then(|it| it.split_once('m'));
        code.is_some_and(|(digits, _)| digits.len() <= 2 && digits.parse::<u8>().is_ok())
    };
    assert!(report.split('\x1b').skip(1).all(is_colour), "{report:?}");
    assert!(!report.contains(|it: char| it.is_control() && !"\n\x1b".contains(it)), "{report:?}");
}

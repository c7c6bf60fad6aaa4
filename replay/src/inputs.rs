//! Keeps a command from writing over a file that it reads.

use std::{
    fs::{self, File},
    io::Read,
    path::{Component, Path, PathBuf},
};

use rustc_hash::FxHashMap;
use sparcwalk_program::Program;
use sparcwalk_session::{Error, GuestFiles, SessionOptions};
use sparcwalk_walker::printable_path;

/// The files that a command reads, under whatever names.
#[derive(Debug, Default)]
pub struct Inputs {
    /// Each with what to call it.
    files: FxHashMap<Identity, String>,
    /// Classes are opened only as a run needs them, so any class file may be one.
    has_classes: bool,
    /// The same holds for libraries, in these folders.
    library_folders: Vec<PathBuf>,
}

/// What all the names of one file share.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Identity {
    #[cfg(unix)]
    Inode {
        device: u64,
        number: u64,
    },
    Path(PathBuf),
}

impl Identity {
    /// `None` for a device or a pipe, which loses nothing by a write.
    fn of(path: &Path) -> Option<Identity> {
        let real = real_path(path);
        match fs::metadata(path).or_else(|_| fs::metadata(&real)) {
            Ok(found) if !found.is_file() => None,
            #[cfg(unix)]
            Ok(found) => {
                use std::os::unix::fs::MetadataExt;
                Some(Identity::Inode { device: found.dev(), number: found.ino() })
            }
            _ => Some(Identity::Path(real)),
        }
    }
}

/// Where `path` leads once the folders that it lacks have been made.
fn real_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    absolute.components().fold(PathBuf::new(), |mut real, part| {
        match part {
            Component::ParentDir => drop(real.pop()),
            _ => real.push(part),
        }
        real.canonicalize().unwrap_or(real)
    })
}

/// The first bytes of a plain file; none of anything else.
pub(crate) fn first_bytes(path: &Path) -> Vec<u8> {
    let (real, mut bytes) = (real_path(path), Vec::new());
    if real.is_file() {
        // What cannot be read is no input.
        let _ = File::open(real).and_then(|file| file.take(16).read_to_end(&mut bytes));
    }
    bytes
}

impl Inputs {
    /// What a run reads of `program`, which was loaded from `files`.
    pub fn of_run(files: &[PathBuf], program: &Program, options: &SessionOptions) -> Inputs {
        let mut inputs = Inputs::default();
        inputs.add("the program", files);
        inputs.add_loaded(program);
        inputs.add("the code map", &options.code_maps);
        inputs.add("the image", options.image.iter().map(|image| &image.file));
        inputs.add_libraries(&options.files);
        inputs.add("the file on", ["/dev/stdin"]);
        inputs
    }

    /// Adds files that are `what`, such as "the scenario".
    pub fn add(&mut self, what: &str, files: impl IntoIterator<Item = impl AsRef<Path>>) {
        for file in files {
            if let Some(identity) = Identity::of(file.as_ref()) {
                let name = || format!("{what} {}", printable_path(file.as_ref()));
                self.files.entry(identity).or_insert_with(name);
            }
        }
    }

    /// Adds what a program reads besides the files that it was loaded from.
    pub(crate) fn add_loaded(&mut self, program: &Program) {
        self.add("the included file", program.included_files());
        self.add("the source file", program.source_files().iter().filter(|file| file.is_file()));
        self.has_classes |= program.class_path().is_some();
    }

    pub(crate) fn add_libraries(&mut self, files: &GuestFiles) {
        self.library_folders
            .extend(files.sysroot.iter().chain(&files.allowed).map(|it| real_path(it)));
    }

    /// Fails if writing or deleting `output` would lose one of them.
    pub fn spare(&self, output: &Path) -> Result<(), Error> {
        let may_be_loaded = || {
            let real = real_path(output);
            let is_in_reach = self.library_folders.iter().any(|folder| real.starts_with(folder));
            match first_bytes(output)[..] {
                [0xca, 0xfe, 0xba, 0xbe, ..] if self.has_classes => Some("a class file"),
                [0x7f, b'E', b'L', b'F', ..] if is_in_reach => Some("a library or a program"),
                _ => None,
            }
        };
        let known = Identity::of(output).and_then(|identity| self.files.get(&identity));
        match known.map(String::as_str).or_else(may_be_loaded) {
            Some(input) => {
                let cause = format!("writing it would overwrite {input}; name another file");
                Err(Error::in_file(output, cause))
            }
            None => Ok(()),
        }
    }
}

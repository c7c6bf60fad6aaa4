//! What the tests share.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use sparcwalk_classes::{ClassFile, ClassPath, Constant};
use sparcwalk_oracles::javac;

pub fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    files.sort();
    files
}

/// Compiles the programs of tests/java into a folder of this name.
pub fn compile_samples(name: &str, flags: &[&str]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    javac(&files_in(&in_crate("tests/java")), &folder, flags);
    folder
}

pub static SAMPLES: LazyLock<PathBuf> = LazyLock::new(|| compile_samples("classes", &[]));

pub fn open(folder: &Path, class: &str) -> ClassPath {
    ClassPath::open(&[folder.join(format!("{class}.class"))]).unwrap()
}

pub fn classes_in_jar(jar: &Path) -> Vec<String> {
    let archive = zip::ZipArchive::new(File::open(jar).unwrap()).unwrap();
    let entries = archive.file_names().map(Result::unwrap);
    entries.filter_map(|entry| Some(entry.strip_suffix(".class")?.to_owned())).collect()
}

/// A class, and then the hidden classes of its call sites.
pub fn with_hidden(path: &ClassPath, name: &str) -> Result<Vec<Arc<ClassFile>>, String> {
    let load = |name: &str| {
        path.load(name).map_err(|error| error.to_string())?.ok_or(format!("{name} is missing"))
    };
    let class = load(name)?;
    let called = class.constants.values().filter_map(|constant| match constant {
        Constant::Method(method) => Some(method.class.as_str()),
        _ => None,
    });
    let hidden: BTreeSet<_> = called.filter(|it| it.starts_with(&format!("{name}$$"))).collect();
    [name].into_iter().chain(hidden).map(load).collect()
}

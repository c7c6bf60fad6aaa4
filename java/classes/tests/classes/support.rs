//! What the tests share.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use sparcwalk_classes::{ClassError, ClassFile, ClassPath, Constant};
use sparcwalk_oracles::{java, javac};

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

/// What `java` prints for a program that succeeds.
pub fn printed_by(folder: &Path, class: &str) -> String {
    let output = java(folder, class, &[], b"");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn jar(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn write(folder: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    let file = folder.join(name);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T, ClassError>, cause: &str) {
    let message = outcome.err().unwrap_or_else(|| panic!("accepted despite: {cause}")).to_string();
    assert!(message.contains(cause), "{message}\nlacks: {cause}");
}

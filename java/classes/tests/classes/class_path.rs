//! Finding classes, and the main one.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use sparcwalk_classes::{ClassError, ClassPath};
use tempfile::tempdir;

use crate::assembly::{empty_class, main_class};
use crate::support::{assert_refused, jar, open, write};

const MANIFEST: &str = "META-INF/MANIFEST.MF";

fn plain(name: &str) -> Vec<u8> {
    empty_class(&[name, "java/lang/Object"])
}

fn open_file(name: &str, bytes: &[u8]) -> Result<ClassPath, ClassError> {
    let folder = tempdir().unwrap();
    ClassPath::open(&[write(folder.path(), name, bytes)])
}

#[test]
fn a_class_brings_the_folder_in_which_its_package_begins() {
    let folder = tempdir().unwrap();
    let file = write(folder.path(), "a/b/renamed (1).CLASS", &main_class("a/b/Main"));
    write(folder.path(), "c/Other.class", &plain("c/Other"));
    symlink(folder.path().join("a/b"), folder.path().join("link")).unwrap();
    for file in [file, folder.path().join("link/renamed (1).CLASS")] {
        let path = ClassPath::open(&[file]).unwrap();
        assert_eq!(path.main_class(), "a/b/Main");
        assert!(
            path.load("a/b/Main").unwrap().is_some() && path.load("c/Other").unwrap().is_some()
        );
        assert!(path.load("Other").unwrap().is_none());
    }
}

#[test]
fn the_first_named_class_with_a_main_is_the_main_class() {
    let folder = tempdir().unwrap();
    let files = [("A", plain("A")), ("C", main_class("C")), ("B", main_class("B"))];
    let files = files.map(|(name, bytes)| write(folder.path(), &format!("{name}.class"), &bytes));
    assert_eq!(ClassPath::open(&files).unwrap().main_class(), "C");
    assert_refused(ClassPath::open(&files[..1]), "A.class: no class has `public static void main");
}

#[test]
fn a_jar_names_its_main_class_or_has_only_one() {
    let (a, b, c) = (main_class("p/Aé"), main_class("B"), plain("C"));
    let classes = [("p/Aé.class", &a[..]), ("B.class", &b), ("C.class", &c)];
    let with = |manifest: &[u8]| {
        open_file("x.jar", &jar(&[&classes[..], &[(MANIFEST, manifest)]].concat()))
    };
    for manifest in [
        "Manifest-Version: 1.0\nMain-Class: p.Aé\n".as_bytes(),
        "\u{feff}main-class: p.Aé \r\n\r\n".as_bytes(),
        "Manifest-Version: 1.0\rMain-Class: p.\r Aé\r".as_bytes(),
        b"Main-Class: p.A\xc3\r\n \xa9",
    ] {
        assert_eq!(with(manifest).unwrap().main_class(), "p/Aé");
    }
    assert_refused(with(b"Main-Class: Gone\n"), "x.jar: its Main-Class, Gone, is not on the");
    assert_refused(with(b"A: 1\n\nName: B\nMain-Class: B\n"), "both B and p/Aé have");
    assert_eq!(open_file("x", &jar(&classes[1..])).unwrap().main_class(), "B");
    assert_refused(open_file("x.jar", &jar(&classes[2..])), "x.jar: no class has");
}

#[test]
fn no_name_leads_out_of_the_class_path() {
    let folder = tempdir().unwrap();
    let (outer, inner) = (folder.path(), &folder.path().join("inner"));
    write(inner, "Main.class", &main_class("Main"));
    let secret = write(outer, "Secret.class", &plain("Secret"));
    symlink(&secret, inner.join("Secret.class")).unwrap();
    symlink(outer, inner.join("up")).unwrap();
    fs::create_dir(inner.join("Folder.class")).unwrap();
    let path = open(inner, "Main");
    for name in ["../Secret", outer.join("Secret").to_str().unwrap(), "", "a//b", "a\0b", "[I"] {
        assert!(path.load(name).unwrap().is_none(), "{name}");
    }
    assert_refused(path.load("Secret"), "leads out of the class path");
    assert_refused(path.load("up/Secret"), "leads out of the class path");
    assert_refused(path.load("Folder"), "not a regular file");
}

#[test]
fn only_the_library_defines_its_classes() {
    let (string, extra) = (plain("java/lang/String"), plain("java/lang/Extra"));
    let entries = [("java/lang/String.class", &string[..]), ("java/lang/Extra.class", &extra)];
    let bytes = jar(&[&entries[..], &[("Main.class", &main_class("Main"))]].concat());
    let path = open_file("x.jar", &bytes).unwrap();
    assert!(!path.load("java/lang/String").unwrap().unwrap().methods.is_empty());
    assert!(path.load("java/lang/Extra").unwrap().is_none());
    assert_refused(open_file("String.class", &string), "only the runtime's library");
}

#[test]
fn answers_outlast_changes_to_the_files() {
    fn shared(_: &(impl Send + Sync)) {}
    let folder = tempdir().unwrap();
    write(folder.path(), "Main.class", &main_class("Main"));
    let early = write(folder.path(), "Early.class", &plain("Early"));
    let path = open(folder.path(), "Main");
    shared(&path);
    let first = path.load("Early").unwrap().unwrap();
    assert!(path.load("Late").unwrap().is_none());
    fs::remove_file(early).unwrap();
    write(folder.path(), "Late.class", &plain("Late"));
    assert!(std::sync::Arc::ptr_eq(&first, &path.load("Early").unwrap().unwrap()));
    assert!(path.load("Late").unwrap().is_none());
}

#[test]
fn the_wrong_file_is_named_with_the_cause() {
    let at_version = |minor: u8, major: u8| {
        let mut bytes = main_class("Main");
        bytes[4..8].copy_from_slice(&[minor, minor, 0, major]);
        open_file("Main.class", &bytes)
    };
    assert_refused(at_version(0, 65), "Main.class: compiled for Java 21 (class file version 65)");
    assert_refused(at_version(0, 48), "compiled for Java 1.4");
    assert_refused(at_version(0xff, 61), "preview features of Java 17");
    assert_refused(open_file("Main.class", &plain(&"a".repeat(1025))), "longer than 1024 bytes");
    assert_refused(open_file("Main.class", b""), "not a class file");
    assert_refused(open_file("Main.jar", b"class Main {}"), "not a class file or a jar");
    assert_refused(open_file("Main.class", &main_class("Main")[..40]), "cut short");
    assert_refused(
        ClassPath::open(&[Path::new("no\x1b.class").into()]),
        "no\\u{1b}.class: No such",
    );
    let bytes = jar(&[("Main.class", &main_class("Ma\x1bin"))]);
    assert_refused(open_file("x.jar", &bytes), "x.jar!/Main.class: it holds the class Ma\\u{1b}in");
}

#[test]
fn a_jar_cannot_inflate_without_limit() {
    let zeros = vec![0; (8 << 20) + 1];
    let one = jar(&[("Big.class", &zeros)]);
    assert_refused(open_file("x.jar", &one), "x.jar!/Big.class: it is larger than 8 MiB");

    let mut one = zip::ZipArchive::new(std::io::Cursor::new(one)).unwrap();
    let mut many = zip::ZipWriter::new_append(std::io::Cursor::new(jar(&[
        (MANIFEST, b"Main-Class: Main"),
        ("Main.class", &main_class("Main")),
    ])))
    .unwrap();
    for index in 0..33 {
        many.raw_copy_file_rename(one.by_index(0).unwrap(), format!("Big{index}.class")).unwrap();
    }
    let path = open_file("x.jar", &many.finish().unwrap().into_inner()).unwrap();
    (0..32).for_each(|index| assert_refused(path.load(&format!("Big{index}")), "larger than"));
    assert_refused(path.load("Big32"), "the jar inflates to more than 256 MiB");
}

#[test]
fn a_package_does_not_widen_a_grant() {
    let folder = tempdir().unwrap();
    let main = write(folder.path(), "app/Main.class", &main_class("app/Main"));
    write(folder.path(), "app/Near.class", &plain("app/Near"));
    write(folder.path(), "other/Far.class", &plain("other/Far"));
    let path = ClassPath::open_within(&[main], &[folder.path().join("app")]).unwrap();
    assert!(path.load("app/Near").unwrap().is_some());
    assert_refused(path.load("other/Far"), "grant it with --allow");
}

#[test]
fn a_jar_has_a_limit_on_entries() {
    assert_refused(open_file("x.jar", &b"PK\x01\x02".repeat(250_001)), "more than 250000 entries");
}

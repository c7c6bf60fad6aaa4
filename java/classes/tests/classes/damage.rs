//! No file makes the reader panic or hang.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sparcwalk_classes::{ClassError, ClassPath, null_pointer_message};
use tempfile::tempdir;

use crate::assembly::{main_class, method};
use crate::support::{SAMPLES, assert_refused, jar, with_hidden, write};
use crate::writer::{Pool, short};

/// Does all that a runtime would with a class.
fn exercise(folder: &Path, file: &str, bytes: &[u8], class: &str) {
    let files = [write(folder, "Main.class", &main_class("Main")), write(folder, file, bytes)];
    let path = ClassPath::open(&files).map_err(|error| error.to_string());
    match path.and_then(|path| with_hidden(&path, class)) {
        Err(message) => assert!(!message.contains(char::is_control), "{message:?}"),
        Ok(classes) => {
            for method in &classes[0].methods {
                for point in method.code.iter().flat_map(|code| code.points.iter().rev().take(4)) {
                    null_pointer_message(&classes[0], method, point.bci);
                }
            }
        }
    }
}

fn damaged(mut bytes: Vec<u8>, edits: &[(Index, u8, u8)]) -> Vec<u8> {
    for (place, how, value) in edits {
        let byte = place.get_mut(&mut bytes);
        *byte = [*value, byte.wrapping_add(1), byte.wrapping_sub(1), 0, 0xff][usize::from(*how)];
    }
    bytes
}

fn edits() -> impl Strategy<Value = Vec<(Index, u8, u8)>> {
    prop::collection::vec((any::<Index>(), 0..5u8, any::<u8>()), 1..4)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_classes(
        class in select(&["Sites", "Sites$All", "Sites$Derived", "Locks", "Nulls"][..]),
        edits in edits(),
    ) {
        let bytes = fs::read(SAMPLES.join(format!("{class}.class"))).unwrap();
        exercise(tempdir().unwrap().path(), "x.class", &damaged(bytes, &edits), class);
    }

    #[test]
    fn damaged_jars(edits in edits()) {
        let bytes = jar(&[("META-INF/MANIFEST.MF", b"Main-Class: A\n"), ("A.class", &main_class("A"))]);
        exercise(tempdir().unwrap().path(), "x.jar", &damaged(bytes, &edits), "A");
    }
}

/// Opens a main class to which `extra` has added constants, and attributes if it likes.
fn open_with(extra: impl FnOnce(&mut Pool) -> Vec<Vec<u8>>) -> Result<ClassPath, ClassError> {
    let mut pool = Pool::new(0);
    let attributes = extra(&mut pool);
    let main = method(&mut pool, "static main([Ljava/lang/String;)V", "return");
    let bytes = pool.finish(1, &["Main", "java/lang/Object"], [&[], &[main], &attributes]);
    let folder = tempdir().unwrap();
    ClassPath::open(&[write(folder.path(), "Main.class", &bytes)])
}

fn with_constants(entries: impl IntoIterator<Item = Vec<u8>>) -> Result<ClassPath, ClassError> {
    open_with(|pool| {
        for entry in entries {
            pool.add(entry);
        }
        Vec::new()
    })
}

#[test]
fn annotations_may_nest_to_any_depth() {
    let path = open_with(|pool| {
        let nested = [b'[', 0, 1].repeat(200_000);
        vec![pool.attribute("AnnotationDefault", &[&nested[..], &[b'[', 0, 0]].concat())]
    });
    assert!(path.unwrap().load("Main").unwrap().is_some());
}

#[test]
fn constants_that_chain_or_hold_no_text_are_refused() {
    let chain = (2..60_000).map(|next| [&[7][..], &short(next)].concat());
    assert_refused(with_constants(chain), "constant 1 cannot refer to constant 2");
    let half_a_pair = vec![1, 0, 3, 0xed, 0xa0, 0x80];
    let named = [vec![1, 0, 1, b'a'], half_a_pair, vec![12, 0, 1, 0, 2]];
    assert_refused(with_constants(named), "constant 3 cannot refer to constant 2");
    assert_refused(with_constants([vec![1, 0, 1, 0xff], vec![8, 0, 1]]), "not in modified UTF-8");
}

#[test]
fn text_cannot_be_multiplied_without_limit() {
    let long = [vec![1, 0xff, 0xff], vec![b'a'; 0xffff]].concat();
    let strings = std::iter::repeat_n(vec![8, 0, 1], 60_000);
    assert_refused(with_constants([long].into_iter().chain(strings)), "more than 128 MiB");
}

#[test]
fn a_class_path_has_a_limit_in_all() {
    let mut pool = Pool::new(0);
    let padding = pool.attribute("Padding", &vec![0; 8_000_000]);
    let bytes = pool.finish(1, &["A", "java/lang/Object"], [&[], &[], &[padding]]);
    let folder = tempdir().unwrap();
    let files = vec![write(folder.path(), "A.class", &bytes); 68];
    assert_refused(ClassPath::open(&files), "A.class: the class path's files and text come to");
}

//! Classes that javac wrote all verify.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use sparcwalk_classes::{ClassPath, Constant, is_library};
use sparcwalk_oracles::stdout_of;

use crate::support::{SAMPLES, classes_in_jar, files_in, in_crate, open, with_hidden};

fn assert_all_verify(path: &ClassPath, names: &[String]) {
    let errors: Vec<_> = names.iter().filter_map(|name| with_hidden(path, name).err()).collect();
    assert!(errors.is_empty(), "{} of {}:\n{}", errors.len(), names.len(), errors.join("\n"));
}

#[test]
fn every_class_of_the_library_verifies() {
    let names = classes_in_jar(&in_crate("library/library.jar"));
    assert!(names.iter().any(|name| name == "java/lang/Object"));
    assert_all_verify(&open(&SAMPLES, "Sites"), &names);
}

#[test]
fn the_library_has_every_method_that_hidden_classes_call() {
    let path = open(&SAMPLES, "Sites");
    let mut missing = BTreeSet::new();
    for host in ["Sites", "Sites$All"] {
        for hidden in &with_hidden(&path, host).unwrap()[1..] {
            for constant in hidden.constants.values() {
                let Constant::Method(called) = constant else { continue };
                let owner = path.load(&called.class).unwrap();
                let mut methods = owner.iter().flat_map(|owner| &owner.methods);
                if !methods.any(|it| it.name == called.name && it.descriptor == called.descriptor) {
                    missing.insert(format!("{called:?}"));
                }
            }
        }
    }
    assert_eq!(missing, BTreeSet::new());
}

#[test]
#[ignore = "takes about a minute"]
fn the_classes_of_the_jdk_verify() {
    let javac = PathBuf::from(stdout_of(Command::new("which").arg("javac")).trim());
    let modules = javac.canonicalize().unwrap().ancestors().nth(2).unwrap().join("jmods");
    // A jmod is a jar with a header, and with its classes one folder down.
    for module in ["java.base", "jdk.compiler", "java.xml"] {
        let folder = tempfile::tempdir().unwrap();
        let mut extract = Command::new("jmod");
        extract.arg("extract").arg("--dir").arg(folder.path());
        stdout_of(extract.arg(modules.join(format!("{module}.jmod"))));
        let root = folder.path().join("classes");
        std::fs::copy(SAMPLES.join("Sites.class"), root.join("Sites.class")).unwrap();
        let mut names = classes_under(&root, &root);
        names.retain(|name| !is_library(name) && name != "module-info");
        assert!(names.len() > 1000);
        assert_all_verify(&open(&root, "Sites"), &names);
        println!("{module}: {} classes", names.len());
    }
}

fn classes_under(root: &Path, path: &Path) -> Vec<String> {
    if path.is_dir() {
        return files_in(path).iter().flat_map(|file| classes_under(root, file)).collect();
    }
    let entry = path.strip_prefix(root).unwrap().to_str().unwrap();
    entry.strip_suffix(".class").map(str::to_owned).into_iter().collect()
}

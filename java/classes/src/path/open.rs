//! Makes a class path of the files that the user named, and picks the main class.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use sparcwalk_files::Granted;

use super::{
    folder::{Folder, check_size, read_file},
    is_library,
    jar::Jar,
    store::{Definition, Root, Store},
};
use crate::{
    ClassError,
    error::Cause,
    limits::{FILE_BYTES, JAR_BYTES},
    read::MAGIC,
};

/// The classes, and the name of the main one.
pub fn open(files: &[PathBuf], granted: Option<&Granted>) -> Result<(Store, String), ClassError> {
    let mut store = Store::new()?;
    let mut main = None;
    for file in files {
        let offered = add(&mut store, file, granted)?;
        main = main.or(offered.map(|name| (file, name)));
    }
    let Some((file, name)) = main else {
        let name = sole_main(&mut store, files)?;
        return Ok((store, name));
    };
    if store.find(&name)?.is_none() {
        let cause = Cause::MissingMainClass(name);
        return Err(ClassError::new(file.display(), cause));
    }
    Ok((store, name))
}

/// Adds a file, and gives the main class that it offers.
fn add(
    store: &mut Store,
    file: &Path,
    granted: Option<&Granted>,
) -> Result<Option<String>, ClassError> {
    let label = file.display().to_string();
    let refuse = |cause| ClassError::new(&label, cause);
    let says_class = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("class"));
    let bytes = read_file(file, if says_class { FILE_BYTES } else { JAR_BYTES }).map_err(refuse)?;
    store.hold(bytes.len()).map_err(refuse)?;
    if !says_class && !bytes.starts_with(&MAGIC) {
        let mut jar = Jar::new(label, bytes.into())?;
        let main = jar.main_class()?;
        store.roots.push(Root::Jar(jar));
        return Ok(main);
    }
    check_size(bytes.len(), FILE_BYTES).map_err(refuse)?;
    let definition = Definition::from_file(label.clone(), &bytes)?;
    store.hold(definition.weight).map_err(refuse)?;
    let name = definition.name.clone();
    if is_library(&name) {
        return Err(refuse(Cause::ReservedName(name)));
    }
    store.roots.push(Root::Folder(Folder::around(file, &name, granted.cloned())?));
    let first = store.named.entry(name.clone()).or_insert(Arc::new(definition));
    Ok(first.has_main.then_some(name))
}

/// The one class in the jars that has a main method.
fn sole_main(store: &mut Store, files: &[PathBuf]) -> Result<String, ClassError> {
    let names = store.roots.iter().flat_map(|root| match root {
        Root::Jar(jar) => jar.classes(),
        Root::Folder(_) => Vec::new(),
    });
    let (mut mains, mut first_error) = (Vec::new(), None);
    for name in names.collect::<BTreeSet<_>>() {
        match store.find(&name) {
            Ok(found) => mains.extend(found.filter(|class| class.has_main).map(|_| name)),
            Err(error) if store.is_full() => return Err(error),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    let labels: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
    let labels = if files.is_empty() { "the class path".to_owned() } else { labels.join(", ") };
    let cause = match (&mains[..], first_error) {
        ([main], _) => return Ok(main.clone()),
        ([], Some(error)) => return Err(error),
        ([], None) => Cause::NoMain,
        ([first, second, ..], _) => Cause::TwoMains(first.clone(), second.clone()),
    };
    Err(ClassError::new(labels, cause))
}

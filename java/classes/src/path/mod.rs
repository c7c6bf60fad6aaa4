//! The class path: the runtime's library, then the user's files.

mod folder;
#[cfg_attr(target_family = "wasm", path = "no_jar.rs")]
mod jar;
mod open;
mod store;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use sparcwalk_files::Granted;
use store::Store;

use crate::{
    ClassError, ClassFile,
    budget::Budget,
    verify::{Assumptions, Hierarchy, verify},
};

/// Whether a class is one that only the runtime's library may define.
pub fn is_library(name: &str) -> bool {
    name.starts_with("java/")
}

type Loaded = Result<Option<Arc<ClassFile>>, ClassError>;

/// Where a program's classes come from. It answers for each name once and for all, even if the
/// files change, so a replay sees the same classes.
pub struct ClassPath {
    main_class: String,
    state: Mutex<State>,
}

struct State {
    store: Store,
    assumptions: Assumptions,
    budget: Budget,
    loaded: BTreeMap<String, Loaded>,
}

impl ClassPath {
    /// Opens `.class` and `.jar` files. A class file brings along the folder in which its
    /// package begins.
    pub fn open(files: &[PathBuf]) -> Result<ClassPath, ClassError> {
        ClassPath::new(files, None)
    }

    /// As [`ClassPath::open`], but of the files not named, it reads only those under `folders`.
    pub fn open_within(files: &[PathBuf], folders: &[PathBuf]) -> Result<ClassPath, ClassError> {
        ClassPath::new(files, Some(&Granted::new(folders)))
    }

    fn new(files: &[PathBuf], granted: Option<&Granted>) -> Result<ClassPath, ClassError> {
        let (store, main_class) = open::open(files, granted)?;
        let (assumptions, budget, loaded) = Default::default();
        let state = State { store, assumptions, budget, loaded };
        Ok(ClassPath { main_class, state: Mutex::new(state) })
    }

    /// The first named class with a `main` or `Main-Class` of a jar, or else the one class in
    /// the jars with a `main`. A `Main-Class` may inherit that method, or lack it.
    pub fn main_class(&self) -> &str {
        &self.main_class
    }

    /// Reads and verifies a class, by its name in internal form. `None` if there is none.
    pub fn load(&self, name: &str) -> Result<Option<Arc<ClassFile>>, ClassError> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = state.loaded.get(name) {
            return loaded.clone();
        }
        let loaded = state.load(name);
        state.loaded.entry(name.to_owned()).or_insert(loaded).clone()
    }
}

impl State {
    fn load(&mut self, name: &str) -> Loaded {
        let Some(definition) = self.store.find(name)? else { return Ok(None) };
        let mut hierarchy = Hierarchy {
            headers: &mut self.store,
            assumptions: &mut self.assumptions,
            budget: &mut self.budget,
        };
        match definition.origin.unverified().and_then(|class| verify(class, &mut hierarchy)) {
            Ok(class) => Ok(Some(Arc::new(class))),
            Err(cause) => Err(ClassError::new(&definition.label, cause)),
        }
    }
}

impl std::fmt::Debug for ClassPath {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("ClassPath").field("main_class", &self.main_class).finish_non_exhaustive()
    }
}

//! Decides where a program starts, and what it takes from the built-in library.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{
    pass::Pass,
    sections::Place,
    symbols::{Binding, Definition, Entry},
};
use crate::library::{self, SUNOS_MAIN};

/// What a program expects to find around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Runtime {
    /// Nothing but a kernel or a board.
    #[default]
    None,
    /// The built-in library, and system calls by `ta 0`.
    Course,
    /// The traps of ISEM, the instructional SPARC emulator.
    Isem,
}

/// How a program begins.
pub struct Startup {
    pub runtime: Runtime,
    /// Its first instruction, unless that is `_start`.
    pub entry: Option<Place>,
    /// What the library's `_start` calls.
    pub main: &'static str,
    /// The names that the library must define.
    pub wanted: BTreeSet<&'static str>,
}

/// `ta 1`, with which ISEM prints a character.
const ISEM_PRINT: [u8; 4] = 0x91d0_2001u32.to_be_bytes();

impl Startup {
    /// Call this once the pass has seen every file that was named.
    pub fn of(pass: &mut Pass) -> Startup {
        let entries = &mut pass.symbols.entries;
        let defines = |name| entries.iter().any(|entry| entry.name == name && entry.is_visible());
        let first = ["_start", "main", SUNOS_MAIN].into_iter().find(|name| defines(*name));
        if first == Some(SUNOS_MAIN) {
            drop_underscores(entries);
        }
        let (mut wanted, main) = (missing_names(entries), first.unwrap_or("main"));
        let (runtime, entry) = match first {
            Some("_start") if wanted.is_empty() => (Runtime::None, None),
            Some("_start") => (Runtime::Course, None),
            Some(_) => {
                let mut mains = entries.iter_mut().filter(|it| it.name == main && it.is_visible());
                if let (Some(only), None) = (mains.next(), mains.next()) {
                    only.binding = Binding::Global;
                }
                wanted.insert("_start");
                (Runtime::Course, None)
            }
            None => (Runtime::Isem, isem_entry(pass)),
        };
        Startup { runtime, entry, main, wanted }
    }
}

/// Makes `_printf` mean `printf`, unless the program defines it.
fn drop_underscores(entries: &mut [Entry]) {
    let mut names: FxHashSet<String> = library::names().map(|name| format!("_{name}")).collect();
    for entry in entries.iter().filter(|entry| entry.is_visible()) {
        names.remove(&entry.name);
    }
    for entry in entries.iter_mut().filter(|entry| names.contains(&entry.name)) {
        entry.name.remove(0);
    }
}

/// The library's names that are used, and that no file offers.
fn missing_names(entries: &[Entry]) -> BTreeSet<&'static str> {
    let (mut used, mut offered) = (FxHashSet::default(), FxHashSet::default());
    for entry in entries {
        if entry.is_visible() && matches!(entry.binding, Binding::Global | Binding::Weak) {
            offered.insert(&*entry.name);
        } else if !entry.is_visible()
            && entry.used_at.is_some()
            && matches!(entry.binding, Binding::Unstated | Binding::Global)
        {
            used.insert(&*entry.name);
        }
    }
    let is_missing = |name: &&str| used.contains(name) && !offered.contains(name);
    library::names().filter(|name| *name != "_start").filter(is_missing).collect()
}

/// `start`, or else the first instruction of a program that prints as ISEM programs do.
fn isem_entry(pass: &Pass) -> Option<Place> {
    let mut code = pass.code.iter().map(|(place, _)| *place);
    let start = pass.symbols.entries.iter().find_map(|entry| match entry.definition {
        Definition::Label(place) if entry.name == "start" => Some(place),
        _ => None,
    });
    let prints = |at: Place| {
        pass.sections.all[at.section.0].bytes[at.offset as usize..].starts_with(&ISEM_PRINT)
    };
    (start.filter(|start| pass.sections.all[start.section.0].class.is_code()))
        .or_else(|| code.clone().any(prints).then(|| code.next())?)
}

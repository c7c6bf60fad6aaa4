//! The symbols and source of all that a process has loaded, at their loaded addresses.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use sparcwalk_dumps::{FrameValues, PassedDump, SourceInfo, SourceLine, SourceScope, SourceText};
use sparcwalk_executable::{Image, ModuleKind};
use sparcwalk_isa::Addr;
use sparcwalk_program::{DebugInfo, Program};
use sparcwalk_simulator::Machine;
use sparcwalk_walker::SymbolTable;

/// The symbols of a program, its dynamic loader and the libraries that are loaded now.
///
/// They hold until [`Machine::modules_version`] changes.
pub fn loaded_symbols(program: &Program, machine: &Machine) -> SymbolTable {
    let modules = machine.modules();
    if modules.is_empty() {
        return program.image.symbol_table();
    }
    let images = || modules.iter().map(|module| &*module.image);
    let starts = modules.iter().filter(|module| module.kind != ModuleKind::Library);
    let entries: Vec<Addr> = starts.map(|module| module.image.entry).collect();
    let mut code: Vec<_> = images().flat_map(Image::code).collect();
    code.sort_by_key(|section| section.address);
    SymbolTable::new(images().flat_map(|image| image.symbols.clone()).collect(), &entries, &code)
}

/// What a run knows of the code that it has loaded.
#[derive(Clone, Copy)]
pub struct Loaded<'a> {
    /// The program.
    pub program: &'a Program,
    /// Its symbols, and those of its libraries.
    pub symbols: &'a SymbolTable,
    /// Their debug information.
    pub sources: &'a Sources<'a>,
}

/// The lines and variables of a program and its libraries.
#[derive(Clone)]
pub struct Sources<'a> {
    /// The program, unless it has been moved from its link-time addresses.
    in_place: Option<&'a Program>,
    /// The inlined copies sought so far. Stops are found anew whenever a guest registers code.
    inlined: Arc<Mutex<FxHashMap<String, Vec<Addr>>>>,
    /// The DWARF of all else, each with the image that it describes.
    moved: Vec<(Arc<Image>, Option<Arc<DebugInfo>>)>,
}

impl<'a> Sources<'a> {
    pub(crate) fn new(program: &'a Program, machine: &Machine) -> Sources<'a> {
        let is_moved = machine.modules().first().is_some_and(|module| module.bias != 0);
        let mut sources = Sources {
            in_place: (!is_moved).then_some(program),
            moved: Vec::new(),
            inlined: Arc::default(),
        };
        sources.update(program, machine);
        sources
    }

    /// Drops what has been unloaded, and reads what is new.
    pub(crate) fn update(&mut self, program: &Program, machine: &Machine) {
        self.inlined = Arc::default();
        let modules =
            &machine.modules()[usize::from(self.in_place.is_some()).min(machine.modules().len())..];
        self.moved
            .retain(|(image, _)| modules.iter().any(|module| Arc::ptr_eq(image, &module.image)));
        for module in modules {
            if self.moved.iter().all(|(image, _)| !Arc::ptr_eq(image, &module.image)) {
                let file = module.file.as_deref().or(program.movable_file());
                // Debug information that cannot be read is absent.
                let info = file.and_then(|file| DebugInfo::parse(file).ok()?);
                let info = info.map(|info| info.searching(program.debug_folders()));
                self.moved.push((
                    module.image.clone(),
                    info.map(|info| Arc::new(info.moved_by(module.bias))),
                ));
            }
        }
    }

    fn debug_infos(&self) -> impl Iterator<Item = &DebugInfo> {
        self.moved.iter().filter_map(|(_, info)| info.as_deref())
    }

    /// The DWARF of the program and of each library.
    pub fn dwarf(&self) -> impl Iterator<Item = &DebugInfo> {
        self.in_place.and_then(Program::debug_info).into_iter().chain(self.debug_infos())
    }

    fn all(&self) -> impl Iterator<Item = &dyn SourceInfo> {
        let moved = self.debug_infos().map(|info| info as &dyn SourceInfo);
        self.in_place.and_then(Program::source).into_iter().chain(moved)
    }

    /// `None` if nothing has line information.
    pub fn if_any(&self) -> Option<&dyn SourceInfo> {
        self.all().next().map(|_| self as &dyn SourceInfo)
    }

    /// Where each inlined copy of a function begins.
    pub fn addresses_of_inlined(&self, name: &str) -> Vec<Addr> {
        let find = || {
            let in_place = self.in_place.into_iter().flat_map(|it| it.addresses_of_inlined(name));
            in_place
                .chain(self.debug_infos().flat_map(|it| it.addresses_of_inlined(name)))
                .collect()
        };
        let mut inlined = self.inlined.lock().unwrap_or_else(PoisonError::into_inner);
        inlined.entry(name.to_owned()).or_insert_with(find).clone()
    }

    /// Where execution of a source line begins.
    pub fn addresses_of_line(&self, file: &str, line: u32) -> Vec<Addr> {
        let in_place = self.in_place.into_iter().flat_map(|it| it.addresses_of_line(file, line));
        in_place.chain(self.debug_infos().flat_map(|it| it.addresses_of_line(file, line))).collect()
    }
}

impl SourceInfo for Sources<'_> {
    fn line(&self, pc: Addr) -> Option<SourceLine> {
        self.all().find_map(|source| source.line(pc))
    }

    fn text(&self, pc: Addr) -> Option<SourceText<'_>> {
        self.all().find_map(|source| source.text(pc))
    }

    fn places(&self, pc: Addr) -> Vec<PassedDump> {
        self.all().map(|source| source.places(pc)).find(|it| !it.is_empty()).unwrap_or_default()
    }

    fn scopes(&self, pc: Addr, frame: &dyn FrameValues) -> Vec<SourceScope> {
        let mut found = self.all().map(|source| source.scopes(pc, frame));
        found.find(|scopes| !scopes.is_empty()).unwrap_or_default()
    }
}

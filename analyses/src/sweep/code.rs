//! What is known of a program's code at one time.

use std::{ops::Range, sync::Arc};

use sparcwalk_executable::Module;
use sparcwalk_isa::Addr;
use sparcwalk_program::{Program, UnwindTables};
use sparcwalk_simulator::Machine;
use sparcwalk_walker::{StackWalker, SymbolTable, code_map::CodeMap, printable, with_offset};

use crate::guest::function_name;

/// The code that a process has loaded or registered.
pub struct LoadedCode {
    pub(crate) walker: StackWalker,
    pub(crate) program_tables: Option<Arc<UnwindTables>>,
    pub(crate) is_bare: bool,
    modules: Vec<Module>,
}

impl LoadedCode {
    /// What `machine` has loaded, with the symbols, code map and rules of `walker`.
    pub fn new(program: &Program, machine: &Machine, walker: &StackWalker) -> LoadedCode {
        LoadedCode {
            walker: walker.clone(),
            program_tables: program.unwind_tables().cloned(),
            is_bare: machine.hardware.cpu.supervisor.is_guest,
            modules: machine.modules().to_vec(),
        }
    }

    /// The symbols of the program and its libraries.
    pub fn symbols(&self) -> &Arc<SymbolTable> {
        self.walker.symbols()
    }

    /// Its managed code.
    pub fn code_map(&self) -> &Arc<CodeMap> {
        self.walker.code_map()
    }

    /// The program, its dynamic loader and its libraries. Bare metal has none.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// Whether a symbol, a blob or a method has this name.
    pub fn knows(&self, name: &str) -> bool {
        !self.symbols().named(name).is_empty()
            || self.code_map().blobs().any(|blob| blob.name == name)
            || self.code_map().methods().any(|method| method.is_called(name))
    }

    /// The instructions of the functions, blobs and methods with any of these names.
    pub(crate) fn ranges(&self, names: &[String]) -> Vec<Range<Addr>> {
        let symbols = names.iter().flat_map(|name| self.symbols().named(name));
        let functions = symbols.filter_map(|symbol| self.symbols().function_at(symbol.address));
        let blobs = names.iter().flat_map(|name| {
            let blobs = self.code_map().blobs();
            blobs.filter(move |blob| {
                let method = blob.method.as_deref().and_then(|it| self.code_map().method(it));
                blob.name == *name || method.is_some_and(|method| method.is_called(name))
            })
        });
        functions.map(|it| it.start..it.end).chain(blobs.map(|blob| blob.code())).collect()
    }

    /// The start of the blob or function that holds `pc`.
    pub(crate) fn routine_at(&self, pc: Addr) -> Option<Addr> {
        let blob = self.code_map().blob_at(pc).map(|blob| blob.code().start);
        blob.or_else(|| Some(self.symbols().function_at(pc)?.start))
    }

    pub(crate) fn routine_name(&self, pc: Addr) -> String {
        let blob = self.code_map().blob_at(pc).map(|blob| printable(&blob.name));
        let name = blob.or_else(|| function_name(self.symbols(), pc));
        name.or_else(|| Some(self.routine_at(pc)?.to_string())).unwrap_or("unknown code".into())
    }

    pub(crate) fn describe(&self, pc: Addr) -> Option<String> {
        let Some(blob) = self.code_map().blob_at(pc) else { return self.symbols().describe(pc) };
        Some(with_offset(&printable(&blob.name), pc.since(blob.code().start)))
    }
}

//! The programs and libraries that are loaded.

use std::{ops::Range, sync::Arc};

use sparcwalk_executable::{Image, Module, ModuleKind};
use sparcwalk_program::load_elf;
use sparcwalk_simulator::{Console, page_start};

use crate::call::Call;

/// The most bytes of ELF files whose symbols are kept at once.
pub(crate) const LIBRARY_BYTES_LIMIT: u64 = 256 << 20;
const MODULE_LIMIT: usize = 1024;

pub(crate) fn first_page(image: &Image) -> u64 {
    page_start(image.segments.first().map_or(0, |segment| segment.address.0))
}

#[derive(Clone)]
pub(crate) struct Modules {
    pub list: Vec<Module>,
    pub version: u64,
    has_reported: bool,
}

impl Modules {
    pub fn new(list: Vec<Module>) -> Modules {
        Modules { list, version: 0, has_reported: false }
    }

    fn file_bytes(&self) -> u64 {
        self.list.iter().flat_map(|module| &module.file).map(|file| file.len() as u64).sum()
    }

    /// The size of the largest file that may be added.
    pub fn room(&self) -> u64 {
        if self.list.len() < MODULE_LIMIT { LIBRARY_BYTES_LIMIT - self.file_bytes() } else { 0 }
    }

    pub fn report_no_room(&mut self, name: &str, console: &mut dyn Console) {
        if !std::mem::replace(&mut self.has_reported, true) {
            console.notice(&format!(
                "the symbols of {name:?} are not read: the limit is {MODULE_LIMIT} libraries, \
                 of {} MiB in all",
                LIBRARY_BYTES_LIMIT >> 20
            ));
        }
    }

    /// Whoever follows the version reads every module again.
    fn note_change(&mut self, call: &mut Call) {
        self.version += 1;
        call.work += self.file_bytes();
    }

    pub fn has_one_at(&self, start: u64) -> bool {
        self.list.iter().any(|module| first_page(&module.image) == start)
    }

    /// Takes in a file whose first page lies at `start`, if it is a library for this processor.
    pub fn add(&mut self, name: String, file: Vec<u8>, start: u64, call: &mut Call) {
        let Ok(image) = load_elf(&file) else { return };
        if image.arch.is_64_bit() != call.table.is_64_bit() {
            return;
        }
        let bias = start.wrapping_sub(first_page(&image));
        let image = Arc::new(image.moved_by(bias));
        if let Some(truth) = &mut call.hardware.thread.truth {
            truth.add_labels(&image.symbols);
        }
        self.list.push(Module {
            kind: ModuleKind::Library,
            name,
            file: Some(file.into()),
            bias,
            image,
        });
        self.note_change(call);
    }

    /// Forgets the libraries that begin in memory which is being unmapped.
    pub fn remove(&mut self, range: &Range<u64>, call: &mut Call) {
        let is_gone = |module: &mut Module| {
            module.kind == ModuleKind::Library && range.contains(&first_page(&module.image))
        };
        for module in self.list.extract_if(.., is_gone).collect::<Vec<_>>() {
            if let Some(truth) = &mut call.hardware.thread.truth {
                truth.remove_labels(&module.image.symbols);
            }
            self.note_change(call);
        }
    }
}

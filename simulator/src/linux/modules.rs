//! The programs and libraries that are loaded.

use std::{ops::Range, sync::Arc};

use sparcwalk_program::{Image, load_elf};

use crate::{hardware::Hardware, memory::page_start};

/// A program or library in memory.
#[derive(Clone, Debug)]
pub struct Module {
    /// What it is to the process.
    pub kind: ModuleKind,
    /// The guest's name for it.
    pub name: String,
    /// Its ELF file. The program has none here, as the machine was given only its image.
    pub file: Option<Arc<[u8]>>,
    /// How far above its link-time addresses it lies.
    pub bias: u64,
    /// Its entry, segments and symbols, at their loaded addresses.
    pub image: Arc<Image>,
}

/// What a [`Module`] is to the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleKind {
    /// The image that the machine was made from.
    Program,
    /// The dynamic loader, at whose entry the process begins.
    Loader,
    /// An ELF file of which the guest has mapped code.
    Library,
}

impl Module {
    fn start(&self) -> u64 {
        first_page(&self.image)
    }
}

pub(super) fn first_page(image: &Image) -> u64 {
    page_start(image.segments.first().map_or(0, |segment| segment.address.0))
}

#[derive(Clone)]
pub(super) struct Modules {
    pub list: Vec<Module>,
    pub version: u64,
}

impl Modules {
    pub fn has_one_at(&self, start: u64) -> bool {
        self.list.iter().any(|module| module.start() == start)
    }

    /// Takes in a file whose first page lies at `start`, if it is a library for this processor.
    pub fn add(&mut self, name: String, file: Vec<u8>, start: u64, hardware: &mut Hardware) {
        let Ok(image) = load_elf(&file) else { return };
        if image.arch.is_64_bit() != hardware.cpu.arch.is_64_bit() {
            return;
        }
        let bias = start.wrapping_sub(first_page(&image));
        let image = Arc::new(image.moved_by(bias));
        if let Some(truth) = &mut hardware.thread.truth {
            truth.add_labels(&image.symbols);
        }
        self.list.push(Module {
            kind: ModuleKind::Library,
            name,
            file: Some(file.into()),
            bias,
            image,
        });
        self.version += 1;
    }

    /// Forgets the libraries that begin in memory which is being unmapped.
    pub fn remove(&mut self, range: &Range<u64>, hardware: &mut Hardware) {
        let is_gone = |module: &mut Module| {
            module.kind == ModuleKind::Library && range.contains(&module.start())
        };
        for module in self.list.extract_if(.., is_gone) {
            if let Some(truth) = &mut hardware.thread.truth {
                truth.remove_labels(&module.image.symbols);
            }
            self.version += 1;
        }
    }
}

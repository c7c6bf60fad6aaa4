use std::sync::Arc;

use crate::Image;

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

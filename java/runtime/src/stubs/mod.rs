//! The code between methods, and between methods and the runtime.

mod adapters;
mod entry;
mod inline_caches;
mod runtime_calls;

pub use adapters::{c2i, deopt_blob, i2c};
pub use entry::{BootImage, call_stub};
pub use inline_caches::{CacheState, inline_cache};
pub use runtime_calls::{native_wrapper, service_stub};
use sparcwalk_isa::{Addr, Parsed};
use sparcwalk_walker::code_map::{Blob, BlobKind, Safepoint};

use crate::{emit::Assembler, services::Service};

/// Code that has yet to be put in the code cache, and its entry for the code map.
pub struct Generated {
    pub assembler: Assembler,
    pub blob: Blob,
}

impl Generated {
    pub fn new(name: impl Into<String>, kind: BlobKind, assembler: Assembler) -> Generated {
        Generated { blob: Blob::new(name.into(), kind, assembler.extent()), assembler }
    }
}

/// Where the code that all methods share is.
#[derive(Clone, Default)]
pub struct Stubs {
    pub vm_service: Addr,
    /// In the order of [`Service::ALL`].
    pub services: Vec<Addr>,
    pub interpreter: Addr,
    pub unpacker: Addr,
    pub reexecute_past_stop: Addr,
    pub deopt_blob: Addr,
}

impl Stubs {
    pub fn of(&self, service: Service) -> Addr {
        self.services[service as usize]
    }
}

/// A safepoint with only an oop map.
pub fn oop_map(
    pc: Addr,
    references: impl IntoIterator<Item = sparcwalk_walker::code_map::Place>,
) -> Safepoint {
    Safepoint {
        pc: pc.into(),
        references: references.into_iter().map(Parsed).collect(),
        arguments: Vec::new(),
        saved: Default::default(),
        return_poll: false,
        state: None,
    }
}

//! How far each class has got with its static initializer.

use super::ClassId;
use crate::Vm;

/// One activation of `vm_service`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub thread: u32,
    pub sp: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Initialization {
    NotBegun,
    /// Its supertypes come first.
    Claimed(Request),
    /// Its `<clinit>` has been called.
    Running(Request),
    Done,
    Failed,
}

impl Initialization {
    /// The thread that is at work on it.
    pub fn owner(self) -> Option<u32> {
        match self {
            Initialization::Claimed(request) | Initialization::Running(request) => {
                Some(request.thread)
            }
            _ => None,
        }
    }
}

impl Vm {
    pub(crate) fn is_initialized(&self, class: ClassId) -> bool {
        self.initialization[class.0 as usize] == Initialization::Done
    }
}

//! What speaks for and against an image being the one that crashed.

use sparcwalk_isa::{Addr, Arch};

/// How an image differs from the one that crashed.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Mismatch {
    #[error("it is a Java program")]
    Java,
    #[error("it is built for {0}, and the crash is of {1}")]
    Width(Arch, Arch),
    #[error("it is position-independent, and at no one address does it fit the crash")]
    NoPlace,
    #[error("that began at {0}")]
    Entry(Addr),
    #[error("no frame lies in its code")]
    Untouched,
    #[error("too few of the return addresses fit its code")]
    Unconfirmed,
    #[error("its first page is not the one at {0}")]
    FirstPage(Addr),
    #[error("its code at {0} differs")]
    Code(Addr),
    #[error("{0} is the start of {1}, and it has {2} there")]
    Name(Addr, String, String),
    #[error("a frame returns to a call at {0}, where it has none")]
    NoCall(Addr),
    #[error("its call at {0} does not lead to {1}")]
    Callee(Addr, Addr),
    #[error("its function at {0} has no frame of {1} bytes")]
    Frame(Addr, u64),
    #[error("{0} is a delay slot, and it has no jump before that")]
    NoJump(Addr),
    #[error("its instruction at {0} cannot have faulted so")]
    Fault(Addr),
}

#[derive(Default)]
pub(super) struct Evidence {
    /// Some address of the crash lies in its code.
    pub is_touched: bool,
    /// Some return address lies outside it.
    pub has_stray_call: bool,
    pub confirmed: u32,
    pub contradicted: u32,
    first_contradiction: Option<Mismatch>,
}

impl Evidence {
    pub fn confirm(&mut self, weight: u32) {
        self.confirmed = self.confirmed.saturating_add(weight);
    }

    pub fn contradict(&mut self, weight: u32, what: Mismatch) {
        self.contradicted = self.contradicted.saturating_add(weight);
        self.first_contradiction.get_or_insert(what);
    }

    /// Whether more speaks for it than chance would give.
    pub fn is_enough(&self) -> bool {
        self.confirmed >= 2
    }

    /// Why it is not the image. A smashed stack or a signal frame contradicts the right one too,
    /// but seldom as often as the rest confirms it.
    pub fn mismatch(&self) -> Option<Mismatch> {
        self.first_contradiction.clone().filter(|_| self.contradicted >= self.confirmed)
    }
}

//! What the analysis tells a walk of one place in the code.

use sparcwalk_isa::Addr;

use super::{BlobFacts, Recipe, SignalFrame, TrapFrame};

/// Where a frame stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    Live { pc: Addr, npc: Addr },
    Call(Addr),
}

impl Site {
    pub fn pc(self) -> Addr {
        let (Site::Live { pc, .. } | Site::Call(pc)) = self;
        pc
    }
}

/// Whether a frame can have a caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ancestry {
    Called,
    /// The process's entry code can jump here; it did if there is no return address.
    PerhapsOutermost,
    /// It follows a `clone` system call; a new thread is here if its first sp is this far above.
    PerhapsThreadStart {
        above: i32,
    },
    /// Nothing calls it and it never returns, so a task or a context may begin or end with it.
    PerhapsFirst {
        start: Addr,
        /// The entry code can jump here, as a kernel's reset vector does.
        follows_entry: bool,
    },
    /// A crash lacks its code, so only the ABI's null `%fp` can mark the end.
    Unread {
        /// Nothing says whether it has a window, which it is taken to have.
        may_be_leaf: bool,
    },
    Outermost,
}

/// How a frame leads to the next older one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unwind {
    Return(Recipe),
    Signal(SignalFrame),
    Trap(TrapFrame),
}

/// What the code says of a site.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts {
    pub unwind: Option<Unwind>,
    pub ancestry: Ancestry,
    pub blob: Option<BlobFacts>,
    /// A return address may lead here: it is a call, or code that needs none.
    pub is_return_site: bool,
    /// No call made the return address that leads here.
    pub planted: bool,
    /// The size word that follows that call.
    pub struct_size: Option<u32>,
    /// The function returns past a size word.
    pub returns_struct: bool,
    /// It is native code between a `save` and its `restore`, with nothing else to know.
    pub is_plain: bool,
}

impl Facts {
    /// Those of a call's target, whatever stands there.
    pub const JUST_CALLED: Facts = Facts {
        unwind: Some(Unwind::Return(Recipe::LEAF)),
        ancestry: Ancestry::Called,
        blob: None,
        is_return_site: true,
        planted: false,
        struct_size: None,
        returns_struct: false,
        is_plain: false,
    };

    /// The recipe of a native frame that a call made, and that returns to just past it.
    pub(super) fn native_recipe(&self) -> Option<&Recipe> {
        let Some(Unwind::Return(recipe)) = &self.unwind else { return None };
        let is_ordinary = self.ancestry == Ancestry::Called && self.blob.is_none();
        (is_ordinary && !self.returns_struct).then_some(recipe)
    }
}

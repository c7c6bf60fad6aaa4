//! Frames as HotSpot lays them out on SPARC: inspecting them, checking them and changing them.
//!
//! Nothing here writes to the target. An operation that changes a stack gives [`Edit`]s.

mod anchor;
mod deopt;
mod interpreted;
mod roots;
mod safety;
mod unpack;
mod value;

use std::sync::Arc;

use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};

use crate::{
    DeoptState, End, Frame, Home, Location, Rule, Rules, SymbolTable, Target,
    code_map::{Blob, CodeMap, FrameState, Method, Safepoint},
    demangled, printable,
    walk::Bounds,
};

pub use anchor::{Actor, Anchor};
pub use deopt::Patch;
pub use interpreted::InterpretedFrame;
pub use roots::{Root, RootPlace};
pub use safety::Strictness;
pub use unpack::{SlotValue, Unpacked, UnpackedFrame};
pub use value::{Fetched, TypedValue};

/// One change to a thread. Apply a list of them in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Spill every window but the current one.
    FlushWindows,
    /// Store the low `size` bytes of `value`. A register takes all of it.
    Write {
        /// Where.
        location: Location,
        /// How many bytes.
        size: u64,
        /// What.
        value: u64,
    },
    /// Go on at this address.
    Jump(Addr),
}

/// A stopped thread, read with a code map. [`crate::StackWalker::runtime`] makes one.
pub struct Runtime<'a> {
    target: &'a dyn Target,
    map: Arc<CodeMap>,
    abi: Abi,
    bounds: Bounds,
}

impl<'a> Runtime<'a> {
    pub(crate) fn new(target: &'a dyn Target, map: Arc<CodeMap>, rules: Rules) -> Runtime<'a> {
        let bounds = Bounds::of(target, &map, rules);
        Runtime { target, abi: bounds.abi, bounds, map }
    }

    /// The code map.
    pub fn code_map(&self) -> &CodeMap {
        &self.map
    }

    /// The blob of a managed frame.
    pub fn blob(&self, frame: &Frame) -> Option<&Blob> {
        self.map.blob_at(frame.managed?.blob)
    }

    /// The safepoint that a frame is at, going by its original pc if it is deoptimized.
    pub fn safepoint(&self, frame: &Frame) -> Option<&Safepoint> {
        self.blob(frame)?.safepoint(frame.managed_pc())
    }

    fn frame_state(&self, frame: &Frame) -> Option<&FrameState> {
        self.safepoint(frame)?.state.as_ref()
    }

    /// The method of an nmethod's frame or of a finished interpreted one.
    pub fn method(&self, frame: &Frame) -> Option<&Method> {
        match self.interpreted(frame) {
            Some(interpreted) => interpreted.method,
            None => self.map.method(self.blob(frame)?.method.as_deref()?),
        }
    }

    /// What to call a frame: by its method, its blob or its function.
    pub fn name(&self, frame: &Frame, symbols: &SymbolTable) -> Option<String> {
        match self.blob(frame) {
            Some(blob) => Some(printable(self.method(frame).map_or(&*blob.name, Method::title))),
            None => symbols.function_at(frame.code_address())?.name.as_deref().map(demangled),
        }
    }

    /// Where a frame really goes on: its deopt handler, if it has been patched.
    pub(crate) fn raw_pc(&self, frame: &Frame) -> Addr {
        match frame.deopt() {
            DeoptState::Deoptimized { handler, .. } => handler,
            DeoptState::Unknown | DeoptState::NotDeoptimized => frame.managed_pc(),
        }
    }

    fn require(&self, rule: Rule, holds: bool) -> Result<(), Rule> {
        self.bounds.rules.require(rule, holds)
    }

    fn pointer_at(&self, address: Addr) -> Result<Addr, End> {
        self.target.read_word(address).map(Addr).ok_or(End::Unreadable(address))
    }

    /// A local or an in of a window.
    fn register(&self, window: Home, reg: Reg) -> Option<Addr> {
        Some(self.abi.address(window.locate(reg, self.abi).read(self.target)?))
    }

    fn stack_pointer(&self, window: Home, reg: Reg) -> Option<Addr> {
        Some(BiasedSp(self.register(window, reg)?.0).address(self.abi))
    }

    fn write_word(&self, location: Location, value: u64) -> Edit {
        Edit::Write { location, size: self.abi.word(), value }
    }
}

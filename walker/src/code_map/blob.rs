use std::collections::BTreeMap;

use sparcwalk_isa::{Addr, Parsed};

use super::{FrameState, NamedAddress, Place};
use crate::FrameKind;

#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// A stretch of the runtime's code.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Blob {
    /// What errors and dumps call it; unique in the map.
    pub name: String,
    /// What it is.
    pub kind: BlobKind,
    /// Its first byte.
    pub start: NamedAddress,
    /// Just past its last.
    pub end: NamedAddress,
    /// Its first instruction, if a header or constants come before.
    pub code_start: Option<NamedAddress>,
    /// The first instruction that runs with the frame built. Without it, the frame never is.
    pub frame_complete: Option<NamedAddress>,
    /// The bytes from its unextended sp to its fp.
    #[cfg_attr(feature = "formats", serde(default))]
    pub frame_size: u32,
    /// Whether frames may still return to it.
    #[cfg_attr(feature = "formats", serde(default))]
    pub state: BlobState,
    /// The points where its frames can be inspected.
    #[cfg_attr(feature = "formats", serde(default))]
    pub safepoints: Vec<Safepoint>,

    /// For `compiled` and `native_wrapper`: the name of the method.
    pub method: Option<String>,
    /// For `compiled`: where deoptimized frames return to. The handler runs to the blob's end.
    pub deopt_handler: Option<NamedAddress>,
    /// With `deopt_handler`: the slot for the original pc, in bytes above the unextended sp.
    pub original_pc_offset: Option<u32>,
    /// For `compiled`: its frames are to be deoptimized.
    #[cfg_attr(feature = "formats", serde(default))]
    pub marked: bool,
    /// For `stub`: it resolves a call, so its caller's outgoing arguments are roots.
    #[cfg_attr(feature = "formats", serde(default))]
    pub caller_must_gc_arguments: bool,
    /// For `stub`: false for a safepoint, deopt or buffer blob, which `safe_for_sender` accepts
    /// before its frame is complete. By default it is false only if the name has `safepoint`,
    /// `poll`, `deopt` or `uncommon` in it, and `caller_must_gc_arguments` is not set.
    #[cfg_attr(feature = "formats", serde(default, skip_serializing_if = "Option::is_none"))]
    pub runtime_stub: Option<bool>,
    /// For `call_stub`: the bytes from the start of a call wrapper to the anchor in it.
    #[cfg_attr(feature = "formats", serde(default))]
    pub wrapper_anchor_offset: u32,
    /// For `interpreter`: the code that builds a frame.
    #[cfg_attr(feature = "formats", serde(default))]
    pub method_entries: Vec<MethodEntry>,
    /// For `interpreter`: where it takes over unpacked frames.
    pub resume_points: Option<ResumePoints>,
    /// For `interpreter`: where it begins each opcode, in their order. With these, a line can be a
    /// stop, and a frame that is halfway through a bytecode claims no roots.
    #[cfg_attr(feature = "formats", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub bytecode_entries: Vec<NamedAddress>,
    /// For `compiled`: which bytecodes each stretch of its code stands for, by rising pc.
    #[cfg_attr(feature = "formats", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub positions: Vec<Position>,
}

/// The scopes from one instruction of compiled code up to the next position.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Position {
    /// That instruction. The state's values hold only there.
    pub pc: NamedAddress,
    /// What a stop may wait for here.
    pub begins: Option<Begins>,
    /// The innermost scope.
    pub state: FrameState,
}

/// What begins at a [`Position`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub enum Begins {
    /// The innermost scope's method, inlined or not.
    Method,
    /// A source line.
    Line,
}

/// The sorts of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub enum BlobKind {
    /// Where C calls managed code. Its frames are entry frames.
    CallStub,
    /// The bytecode interpreter.
    Interpreter,
    /// The nmethod of a bytecode method.
    Compiled,
    /// The nmethod of a native method.
    NativeWrapper,
    /// A runtime, safepoint or deopt stub.
    Stub,
    /// i2c or c2i: it moves the sp but owns no frame.
    Adapter,
}

impl BlobKind {
    /// The kind of its frames.
    pub fn frame_kind(self) -> FrameKind {
        match self {
            BlobKind::CallStub => FrameKind::Entry,
            BlobKind::Interpreter => FrameKind::Interpreted,
            BlobKind::Compiled | BlobKind::NativeWrapper => FrameKind::Compiled,
            BlobKind::Stub => FrameKind::Stub,
            BlobKind::Adapter => FrameKind::Adapter,
        }
    }

    /// Whether it is the machine code of a method.
    pub(crate) fn is_nmethod(self) -> bool {
        matches!(self, BlobKind::Compiled | BlobKind::NativeWrapper)
    }
}

/// The life of a blob.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub enum BlobState {
    /// In use.
    #[default]
    Alive,
    /// No frame is left in it.
    Zombie,
    /// Its class is gone.
    Unloaded,
}

/// One way into the interpreter.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct MethodEntry {
    /// Its first instruction, reached with the caller's unextended sp in `%o5`.
    pub start: NamedAddress,
    /// The first instruction that runs with the frame built.
    pub frame_complete: NamedAddress,
    /// It rebuilds a deoptimized frame, so no method begins here.
    #[cfg_attr(feature = "formats", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub unpacks: bool,
}

/// Where unpacked frames go on.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct ResumePoints {
    /// Where a callee returns to, its arguments still on the expression stack.
    pub return_point: NamedAddress,
    /// The youngest frame goes on after its call, the arguments already popped.
    #[cfg_attr(feature = "formats", serde(rename = "continue"))]
    pub continue_after_call: NamedAddress,
    /// The youngest frame throws its sole stack value.
    pub throw: NamedAddress,
    /// The youngest frame executes its bytecode.
    pub reexecute: NamedAddress,
}

/// An oop map and a frame state.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Safepoint {
    /// Where the frame goes on: 8 past a call, or the polling instruction itself.
    pub pc: NamedAddress,
    /// The places that hold references.
    #[cfg_attr(feature = "formats", serde(default))]
    pub references: Vec<Parsed<Place>>,
    /// The outgoing arguments that are references.
    #[cfg_attr(feature = "formats", serde(default))]
    pub arguments: Vec<Parsed<Place>>,
    /// The caller's registers that this frame has stored, each with its `sp+N`.
    #[cfg_attr(feature = "formats", serde(default))]
    pub saved: BTreeMap<Parsed<Place>, Parsed<Place>>,
    /// The method is returning.
    #[cfg_attr(feature = "formats", serde(default))]
    pub return_poll: bool,
    /// The innermost scope.
    pub state: Option<FrameState>,
}

impl Blob {
    /// A blob with nothing more said of it.
    pub fn new(name: String, kind: BlobKind, extent: std::ops::Range<Addr>) -> Blob {
        Blob {
            name,
            kind,
            start: extent.start.into(),
            end: extent.end.into(),
            code_start: None,
            frame_complete: None,
            frame_size: 0,
            state: BlobState::Alive,
            safepoints: Vec::new(),
            method: None,
            deopt_handler: None,
            original_pc_offset: None,
            marked: false,
            caller_must_gc_arguments: false,
            runtime_stub: None,
            wrapper_anchor_offset: 0,
            method_entries: Vec::new(),
            resume_points: None,
            bytecode_entries: Vec::new(),
            positions: Vec::new(),
        }
    }

    /// Whether a stub is what HotSpot calls a `RuntimeStub`.
    pub(crate) fn is_runtime_stub(&self) -> bool {
        let name_has = |word: &str| {
            let mut parts = self.name.as_bytes().windows(word.len());
            parts.any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
        };
        self.runtime_stub.unwrap_or_else(|| {
            self.caller_must_gc_arguments
                || !["safepoint", "poll", "deopt", "uncommon"].into_iter().any(name_has)
        })
    }

    /// The last position at or before `pc`.
    pub fn position(&self, pc: Addr) -> Option<&Position> {
        let passed = self.positions.partition_point(|position| position.pc.get() <= pc);
        self.positions.get(passed.checked_sub(1)?).filter(|_| self.is_own_code(pc))
    }

    /// Whether an interpreter at `pc` is between two bytecodes, as far as the map says.
    pub(crate) fn is_between_bytecodes(&self, pc: Addr) -> bool {
        let entered = self.method_entries.iter().filter(|entry| !entry.unpacks);
        let mut starts = self.bytecode_entries.iter().chain(entered.map(|it| &it.frame_complete));
        self.bytecode_entries.is_empty() || starts.any(|start| start.get() == pc)
    }

    /// Its instructions.
    pub fn code(&self) -> std::ops::Range<Addr> {
        self.code_start.as_ref().unwrap_or(&self.start).get()..self.end.get()
    }

    /// The safepoint at exactly `pc`.
    pub fn safepoint(&self, pc: Addr) -> Option<&Safepoint> {
        let index = self.safepoints.binary_search_by_key(&pc, |point| point.pc.get()).ok()?;
        Some(&self.safepoints[index])
    }

    /// Whether `pc` is where deoptimized frames return to.
    pub fn is_deopt_pc(&self, pc: Addr) -> bool {
        self.deopt_handler.as_ref().is_some_and(|handler| handler.get() == pc)
    }

    /// Whether the map gives `pc` as a place where a frame goes on.
    pub(crate) fn names_entry_at(&self, pc: Addr) -> bool {
        let resumes = (self.resume_points.iter())
            .flat_map(|it| [&it.return_point, &it.continue_after_call, &it.throw, &it.reexecute]);
        let built = self.method_entries.iter().map(|entry| &entry.frame_complete);
        let mut named =
            resumes.chain(built).chain(&self.bytecode_entries).chain(&self.deopt_handler);
        self.safepoint(pc).is_some() || named.any(|it| it.get() == pc)
    }

    /// Whether `pc` is an instruction of the method proper, not of its deopt handler.
    pub(crate) fn is_own_code(&self, pc: Addr) -> bool {
        self.code().contains(&pc)
            && self.deopt_handler.as_ref().is_none_or(|handler| pc < handler.get())
    }

    /// Where the code that builds the frame begins, if `pc` has not got past it.
    pub(crate) fn prologue_at(&self, pc: Addr) -> Option<Addr> {
        if self.kind == BlobKind::Interpreter {
            let building = |entry: &&MethodEntry| {
                (entry.start.get()..entry.frame_complete.get()).contains(&pc)
            };
            return self.method_entries.iter().find(building).map(|entry| entry.start.get());
        }
        self.frame_complete
            .as_ref()
            .is_none_or(|complete| pc < complete.get())
            .then(|| self.code().start)
    }
}

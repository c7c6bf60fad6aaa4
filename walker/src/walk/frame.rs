use std::fmt;

use sparcwalk_isa::Addr;

use crate::{Home, Lack, Location, Rule};
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// One physical frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Where it stands in its code.
    pub pc: FramePc,
    /// Its true sp.
    pub sp: Addr,
    /// Its true sp before an interpreter or an adapter lowered it. This is the frame's id.
    pub unextended_sp: Addr,
    /// The caller's true sp, if that can be found.
    pub caller_sp: Option<Addr>,
    /// Its bytes of stack, if the caller's sp is found on the same stack.
    pub size: Option<u64>,
    /// What sort of frame it is.
    pub kind: FrameKind,
    /// Where its locals and ins are. A leaf shares its caller's.
    pub window: Home,
    /// It has no window of its own just now.
    pub shares_window: bool,
    /// No call made its callee's return address: the kernel, `makecontext` or a runtime did.
    pub planted: bool,
    /// What the code map says of it.
    pub managed: Option<ManagedFrame>,
    /// Where the callee keeps the address that it returns through. Without it, the frame is unpatchable.
    pub link: Option<Location>,
    /// A rule that it breaks without ending the walk.
    pub flaw: Option<Violation>,
}

impl Frame {
    /// The pc that a runtime looks up: where the frame goes on, or would but for deoptimization.
    pub fn managed_pc(&self) -> Addr {
        match (self.deopt(), self.pc) {
            (DeoptState::Deoptimized { original, .. }, _) => original,
            (_, FramePc::Live { pc, .. } | FramePc::Call { resume: pc, .. }) => pc,
        }
    }

    /// An address within its function, which a planted call site is not.
    pub fn code_address(&self) -> Addr {
        match self.pc {
            FramePc::Call { resume, .. } if self.planted => resume,
            pc => pc.address(),
        }
    }

    /// Whether its return has been turned aside to a deopt handler.
    pub fn deopt(&self) -> DeoptState {
        self.managed.map_or(DeoptState::NotDeoptimized, |managed| managed.deopt)
    }

    /// HotSpot's equality: the same sp, fp and pc.
    pub fn is_same_frame(&self, other: &Frame) -> bool {
        (self.sp, self.caller_sp, self.managed_pc())
            == (other.sp, other.caller_sp, other.managed_pc())
    }
}

/// What a frame of a blob has besides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ManagedFrame {
    /// The start of its blob.
    pub blob: Addr,
    /// Its code has built it and not yet torn it down.
    pub complete: bool,
    /// Whether it is deoptimized.
    pub deopt: DeoptState,
}

/// Whether a frame will return to a deopt handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeoptState {
    /// The frame is unpatchable, so its real return address was not seen.
    Unknown,
    /// It will not.
    NotDeoptimized,
    /// It will, or has.
    Deoptimized {
        /// The handler.
        handler: Addr,
        /// Where it would have gone on.
        original: Addr,
    },
}

/// `%i7` holds a call's own address, so "the pc" of a caller could mean two things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FramePc {
    /// The frame is executing, or was until a signal or trap.
    Live {
        /// The instruction about to execute.
        pc: Addr,
        /// The one after it.
        npc: Addr,
    },
    /// The frame waits for a callee.
    Call {
        /// The call instruction.
        site: Addr,
        /// Where it goes on: 8 bytes further, or 12 past a struct's size word.
        resume: Addr,
    },
}

impl FramePc {
    /// The instruction that the frame stands at: the live pc or the call.
    #[inline]
    pub fn address(self) -> Addr {
        let (FramePc::Live { pc, .. } | FramePc::Call { site: pc, .. }) = self;
        pc
    }
}

/// The sorts of frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub enum FrameKind {
    /// Ordinary code with a window of its own.
    Native,
    /// Code that runs in its caller's window: any routine before its `save` or after its `restore`.
    Leaf,
    /// The kernel's frame for a signal, or a trap handler. The next frame was interrupted.
    Signal,
    /// Where C calls managed code.
    Entry,
    /// A method in the interpreter.
    Interpreted,
    /// An nmethod: a compiled method, or the wrapper of a native one.
    Compiled,
    /// A runtime, safepoint or deopt stub.
    Stub,
    /// Code between the two calling conventions. It has no stack of its own.
    Adapter,
}

impl fmt::Display for FrameKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            FrameKind::Native => "native",
            FrameKind::Leaf => "leaf",
            FrameKind::Signal => "signal",
            FrameKind::Entry => "entry",
            FrameKind::Interpreted => "interpreted",
            FrameKind::Compiled => "compiled",
            FrameKind::Stub => "stub",
            FrameKind::Adapter => "adapter",
        })
    }
}

/// A broken rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The rule.
    pub rule: Rule,
    /// The sp or pc that breaks it.
    pub address: Addr,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.rule.meaning(), self.address)
    }
}

/// Why a walk ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The last frame has no caller: the stack is whole.
    Root,
    /// What leads to the next frame breaks a rule.
    Broken(Violation),
    /// What leads to the next frame is in memory that cannot be read.
    Unreadable(Addr),
    /// The last frame's window may be live, and the target could not give its registers.
    WindowMissing,
    /// What leads to the next frame is not in the file of a crash.
    Lacks(Lack),
    /// The code at this address does not settle where the caller is.
    Undecided(Addr),
    /// The code at this address has overwritten its return address.
    LinkLost(Addr),
    /// The frames repeat.
    Loop,
}

impl End {
    /// The name in dumps and scenarios.
    pub fn name(self) -> &'static str {
        match self {
            End::Root => "root",
            End::Broken(violation) => violation.rule.name(),
            End::Unreadable(_) => "unreadable",
            End::WindowMissing => "window-missing",
            End::Lacks(Lack::Register(_)) => "register-missing",
            End::Lacks(_) => "memory-missing",
            End::Undecided(_) => "undecided",
            End::LinkLost(_) => "link-lost",
            End::Loop => "loop",
        }
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            End::Root => f.write_str("the last frame has no caller"),
            End::Broken(violation) => violation.fmt(f),
            End::Unreadable(address) => write!(f, "memory at {address} cannot be read"),
            End::WindowMissing => f.write_str(
                "the last frame's window was not captured, and its save area may be stale",
            ),
            End::Lacks(Lack::Register(at @ Location::Window(..))) => write!(
                f,
                "the crash lacks {at}, and memory cannot stand in for a window that may be live"
            ),
            End::Lacks(Lack::Register(at)) => write!(f, "the crash lacks {at}"),
            End::Lacks(Lack::Memory(address) | Lack::Code(address)) => write!(
                f,
                "the crash lacks the stack from {address} up; with that memory the walk would go on"
            ),
            End::Undecided(pc) => write!(f, "the code at {pc} does not settle where its caller is"),
            End::LinkLost(pc) => write!(f, "the code at {pc} has overwritten its return address"),
            End::Loop => f.write_str("the frames repeat"),
        }
    }
}

impl From<Violation> for End {
    fn from(violation: Violation) -> End {
        End::Broken(violation)
    }
}

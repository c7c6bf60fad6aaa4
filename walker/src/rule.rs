//! The validity rules, by the names that dumps and scenarios use.

#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

use sparcwalk_isa::ParseError;

macro_rules! rules {
    ($($rule:ident $name:literal $meaning:literal,)*) => {
        /// Something that holds for every sound stack. Its name never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "formats", derive(Serialize, Deserialize))]
        pub enum Rule {
            $(#[doc = $meaning] #[cfg_attr(feature = "formats", serde(rename = $name))] $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Rule] = &[$(Rule::$rule,)*];

            /// The name in dumps and scenarios.
            pub const fn name(self) -> &'static str {
                match self { $(Rule::$rule => $name,)* }
            }

            /// What it means that the rule is broken.
            pub const fn meaning(self) -> &'static str {
                match self { $(Rule::$rule => $meaning,)* }
            }
        }
    };
}

rules! {
    SpMisaligned "sp-misaligned" "the sp is not a multiple of two words",
    SpOutsideStack "sp-outside-stack" "the sp or its save area lies outside the stack",
    FrameOrder "frame-order" "the caller's frame does not lie above its callee's",
    FrameTooSmall "frame-too-small" "the frame has no room for a window's 16 words",
    FpChain "fp-chain" "the fp is not where the function's code put it",
    PcOutsideCode "pc-outside-code" "the address is not that of an executable instruction",
    LinkNotACall "link-not-a-call" "the return address does not lead back to a call",
    SpBelowYoungest "sp-below-youngest" "the sp lies below the youngest frame",
    SpAboveOldest "sp-above-oldest" "the sp lies above the oldest frame",
    SpNotInChain "sp-not-in-chain" "no younger frame has this sp as its fp",

    UnextendedSp "unextended-sp" "the unextended sp does not lie from the sp up to the stack's base",
    FpUnsafe "fp-unsafe" "the fp does not lead to a save area above the sp, within the stack",
    FrameIncomplete "frame-incomplete" "the code has not finished building its frame",
    PcOutsideBlobCode "pc-outside-blob-code" "the pc is in a blob, but not among its instructions",
    CallWrapper "call-wrapper" "the entry frame's call wrapper is not in the stack above it",
    SenderNotInBlob "sender-not-in-blob" "the sender's pc is in no blob",
    SenderDead "sender-dead" "the sender's blob is a zombie or unloaded",
    SenderFp "sender-fp" "the sender's fp does not lie above the fp, within the stack",
    SenderInAdapter "sender-in-adapter" "the sender's pc is in an adapter, which owns no frame",
    SenderNotNmethod "sender-not-nmethod" "the sender is neither interpreted, an entry frame nor an nmethod",
    SenderFrameSize "sender-frame-size" "the sender's nmethod has no frame size",

    InterpretedTooLarge "interpreted-too-large" "the interpreted frame is larger than its method can make it",
    InterpretedTooSmall "interpreted-too-small" "the interpreted frame has no room for its ABI area and its six words",
    InterpretedMethod "interpreted-method" "Lmethod is not a known method",
    InterpretedBcp "interpreted-bcp" "Lbcp is outside the method's bytecodes",
    InterpretedCache "interpreted-cache" "LcpoolCache is not the method's constant pool cache",
    InterpretedLocals "interpreted-locals" "Llocals does not lie from the fp up to the stack's base",
    InterpretedStack "interpreted-stack" "Lesp and Lmonitors do not mark out an expression stack and monitors",

    ReferenceOutsideHeap "reference-outside-heap" "a reference is neither null nor in the heap",
    RootLivesNowhere "root-lives-nowhere" "the oop map names a register that no callee has saved",

    AnchorOrder "anchor-order" "the anchor's sp does not lie above the entry frame",
    AnchorNotWalkable "anchor-not-walkable" "the anchor has no pc, and no callee to take one from",
    AnchorStalePc "anchor-stale-pc" "the anchor's pc is not in the code that owns its frame",
    AnchorNotOwner "anchor-not-owner" "only a thread itself may make its anchor walkable",

    FrameUnpatchable "frame-unpatchable" "no callee holds the frame's pc, so it cannot be patched",
    UnpatchableDeoptPc "unpatchable-deopt-pc" "the pc of an unpatchable frame is a deopt handler",
    DeoptNotCompiled "deopt-not-compiled" "the frame is not of a compiled method with a deopt handler",
    DeoptNotMarked "deopt-not-marked" "the frame's code is not marked for deoptimization",
    DeoptTwice "deopt-twice" "the frame is deoptimized already",
    DeoptAtReturnPoll "deopt-at-return-poll" "the frame is at a return poll, so it is as good as gone",
    DeoptOriginalPc "deopt-original-pc" "the stored original pc is not in the method's own code",
    DeoptNoFrameState "deopt-no-frame-state" "the original pc has no frame state",
    UnpackPlaceholderBci "unpack-placeholder-bci" "a frame state's bci is a placeholder, not a bytecode position",
    UnpackNoInterpreter "unpack-no-interpreter" "no interpreter in the code map has resume points",
    UnpackValueLost "unpack-value-lost" "a value of the frame state cannot be recovered",
    UnpackNoRoom "unpack-no-room" "the interpreter frames do not fit in the stack",

    StateValueCount "state-value-count" "the values are not as many as the locals, stack slots and locks together",
    StateRethrowStack "state-rethrow-stack" "a state that rethrows has other than one stack value",
    StateFiller "state-filler" "a long or double is not followed by an illegal filler",
    StateLockKind "state-lock-kind" "the lock values are not exactly those of the lock section",
    StateBci "state-bci" "the bci is neither in the method nor a placeholder from -6 to -1",
    RegisterForbidden "register-forbidden" "%o6, %o7, %i6, %i7, %g2 and %g7 have no place in a register map",

    PageChain "page-chain" "the next frame does not lie within a page in use, above its callee",
    ObjectOutsideHeap "object-outside-heap" "a receiver, method or context lies outside the heap",
    ReceiverForwarded "receiver-forwarded" "the frame's receiver or stacked receiver is a forwarder",
    MethodForwarded "method-forwarded" "the frame's method is a forwarder",
    ContextForwarded "context-forwarded" "the frame's context is a forwarder",
    IpOutsideMethod "ip-outside-method" "the ip is not in the method's bytecodes or machine code",
    PcUnmapped "pc-unmapped" "the machine pc stands for no bytecode",
    StackDepth "stack-depth" "the frame's operands are not as many as its bytecodes leave",
    ConvertNotMachineCode "convert-not-machine-code" "the top frame is interpreted already",
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl std::error::Error for Rule {}

impl FromStr for Rule {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Rule, ParseError> {
        let found = Rule::ALL.iter().find(|rule| rule.name() == name);
        found.copied().ok_or_else(|| ParseError::unknown("rule", name, None))
    }
}

#[cfg(feature = "schemas")]
impl schemars::JsonSchema for Rule {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Rule".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "enum": Rule::ALL })
    }
}

/// The rules in force: all, unless some are switched off to see what a test then misses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    off: u128,
}

impl Rules {
    /// These rules less one.
    pub const fn without(self, rule: Rule) -> Rules {
        Rules { off: self.off | 1 << rule as u32 }
    }

    /// Fails with `rule` unless its condition `holds` or it is switched off.
    #[inline]
    pub const fn require(self, rule: Rule, holds: bool) -> Result<(), Rule> {
        if holds || self.off >> rule as u32 & 1 != 0 { Ok(()) } else { Err(rule) }
    }
}

//! The rules of a run, by the names that reports and scenarios use.

use std::{fmt, str::FromStr};

macro_rules! rules {
    ($($rule:ident $name:literal $meaning:literal,)*) => {
        /// Something that holds for every instruction of a sound program. Its name never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum CheckRule {
            $(#[doc = $meaning] $rule,)*
        }

        impl CheckRule {
            /// Every rule.
            pub const ALL: &[CheckRule] = &[$(CheckRule::$rule,)*];

            /// The name in reports and scenarios.
            pub const fn name(self) -> &'static str {
                match self { $(CheckRule::$rule => $name,)* }
            }
        }
    };
}

rules! {
    SaveAreaStore "save-area-store" "A store into the save area of a window that was not flushed.",
    StaleSaveArea "stale-save-area" "A load from the save area of a window that is still live.",
    SpMisaligned "sp-misaligned" "The sp stops being a multiple of two words.",
    FrameTooSmall "frame-too-small" "A `save` leaves no room for a save area, arguments or locals.",
    BelowSp "below-sp" "A load or store in the stack below the sp.",
    StackOverflow "stack-overflow" "The sp runs off the end of its stack.",
    WindowUnbalanced "window-unbalanced" "A function returns in another window than its caller's.",
    SpNotRestored "sp-not-restored" "A function returns with another sp than its caller's.",
    WrongReturn "wrong-return" "A return goes to no frame that waits there.",
    StructReturn "struct-return" "A return lands on a struct's size word, or skips an instruction.",
    ReturnAddressOverwritten "return-address-overwritten" "A write sends a later return astray.",
    LeafClobbersCaller "leaf-clobbers-caller" "A function with no window changes a local or an in.",
    UnwrittenSlot "unwritten-slot" "Coursework loads a stack slot that nothing has written.",
    DestroyedRegister "destroyed-register" "Coursework reads a register that a call destroyed.",
    TrapWindowSp "trap-window-sp" "A trap handler stores through an sp that it has not set.",
    TrapWindowOuts "trap-window-outs" "A trap handler writes an out that is a live window's in.",
    RettInvalidWindow "rett-invalid-window" "`rett` would enter the invalid window.",
    PsrChangesWindow "psr-changes-window" "A write to `%psr` with traps on moves to another window.",
    StackDepth "stack-depth" "A managed frame's stack is not as deep as its bytecodes make it.",
    MissedBarrier "missed-barrier" "An old object gets a young pointer, but its card is not marked.",
    CardUnmarked "card-unmarked" "An old-to-young pointer has no marked card or deck.",
    AllotMarker "allot-marker" "An allot marker does not give the first object of its card.",
    RootNotObject "root-not-object" "A root is neither null nor an object.",
    StaleReference "stale-reference" "A reference was not updated when its object moved.",
    DependsOnWindows "depends-on-windows" "The result changes with the number of windows.",
    DependsOnFlush "depends-on-flush" "The result changes if the windows are flushed.",
    DependsOnInterrupt "depends-on-interrupt" "The result changes if an interrupt comes.",
}

impl fmt::Display for CheckRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for CheckRule {
    type Err = String;

    fn from_str(name: &str) -> Result<CheckRule, String> {
        let found = CheckRule::ALL.iter().find(|rule| rule.name() == name);
        found.copied().ok_or_else(|| format!("`check` has no rule called {name:?}"))
    }
}

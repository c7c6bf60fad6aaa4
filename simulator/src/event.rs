use sparcwalk_isa::Addr;
use sparcwalk_walker::WindowId;

/// A change in the windows or, where the machine keeps it, in the true stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A window went to memory.
    Spill {
        /// Which one.
        window: WindowId,
        /// Its save area.
        sp: Addr,
    },
    /// A window came back from memory.
    Fill {
        /// Which one.
        window: WindowId,
        /// Its save area.
        sp: Addr,
    },
    /// Control landed in a new frame.
    Call {
        /// The calling instruction.
        site: Addr,
        /// Where control landed.
        target: Addr,
    },
    /// Control landed in an older frame.
    Return {
        /// The returning instruction.
        site: Addr,
        /// Where control landed.
        target: Addr,
        /// How many frames ended.
        frames: usize,
    },
    /// Control landed on another stack.
    Switch {
        /// The instruction that sent it there.
        site: Addr,
        /// Where control landed.
        target: Addr,
        /// Whether that stack begins here, with no frame that was waiting.
        fresh: bool,
    },
    /// A `call` or `jmpl` handed the frame on to another function.
    TailCall {
        /// That instruction.
        site: Addr,
        /// Where control landed.
        target: Addr,
    },
}

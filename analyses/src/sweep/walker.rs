//! What a walker is to a sweep.

use std::borrow::Cow;

use sparcwalk_isa::{Addr, Reg};
use sparcwalk_walker::{End, Home};

use super::{LoadedCode, Sample};

/// Something that finds the frames of a stopped thread. It cannot reach the true stack.
///
/// Points come in no fixed order and are shared among several walkers, so keep only what holds at
/// every point. A panic counts as a crash at that point. `examples/own_walker.rs` has a whole one.
pub trait Walker: Send {
    /// What to call it in a report.
    fn name(&self) -> String;

    /// Takes in the program's code: before the first walk, and whenever that has changed.
    ///
    /// An error says why the walker cannot work on this program, and fails the sweep.
    fn learn(&mut self, _code: &LoadedCode) -> Result<(), String> {
        Ok(())
    }

    /// Whether it must be called by an interrupt, and so has no points where traps are off.
    fn needs_traps(&self) -> bool {
        false
    }

    /// Whether it may go by unwind tables. A report then shows their row, and tells whether they
    /// share a fault.
    fn reads_unwind_tables(&self) -> bool {
        false
    }

    /// Whether it is a built-in one whose walks may end at a junction. One that wraps it is not.
    #[doc(hidden)]
    fn has_junctions(&self) -> bool {
        false
    }

    /// Pushes the frames, youngest first. `Ok` claims that they are the whole stack.
    fn walk(&mut self, sample: &Sample<'_>, trace: &mut Trace) -> Result<(), Refusal>;
}

/// Why a walker stopped short.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub(crate) RefusalKind);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RefusalKind {
    Refused(Cow<'static, str>),
    Crashed(String),
    Looped,
}

impl Refusal {
    /// Failures are grouped by `reason`, so keep addresses out of it.
    pub fn new(reason: impl Into<Cow<'static, str>>) -> Refusal {
        Refusal(RefusalKind::Refused(reason.into()))
    }
}

impl From<End> for Refusal {
    fn from(end: End) -> Refusal {
        Refusal::new(end.name())
    }
}

/// One frame as a walker found it. What it leaves unknown is not judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WalkedFrame {
    /// Where it stands in its code.
    pub pc: WalkedPc,
    /// Its sp, with the stack bias added.
    pub sp: WalkedSp,
    /// Where its locals and ins are.
    pub window: Option<Home>,
}

impl WalkedFrame {
    /// A frame of which only the executing instruction, or the call, is known.
    pub fn at(pc: Addr) -> WalkedFrame {
        WalkedFrame { pc: WalkedPc::At(pc), sp: WalkedSp::Unknown, window: None }
    }

    /// The same frame, with its sp.
    pub fn with_sp(self, sp: Addr) -> WalkedFrame {
        WalkedFrame { sp: WalkedSp::At(sp), ..self }
    }

    /// The same frame, with the home of its locals and ins.
    pub fn with_window(self, window: Home) -> WalkedFrame {
        WalkedFrame { window: Some(window), ..self }
    }
}

/// What a walker says of a frame's pc.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalkedPc {
    /// The instruction that it executes next or, if it waits for a callee, its call.
    At(Addr),
    /// The same, with a caller given by some [`super::PcConvention`], to which the walker is held.
    AtOrReturn(Addr),
}

impl WalkedPc {
    /// The address, whichever it means.
    pub fn address(self) -> Addr {
        let (WalkedPc::At(address) | WalkedPc::AtOrReturn(address)) = self;
        address
    }
}

/// What a walker says of a frame's sp. A caller's is the one with which it made its call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalkedSp {
    /// Nothing.
    Unknown,
    /// It is this.
    At(Addr),
    /// An adapter may have lowered it to the first address, in a frame that ends at the second.
    Extended(Addr, Addr),
}

/// The frames of one walk.
#[derive(Debug, Default)]
pub struct Trace {
    pub(crate) frames: Vec<WalkedFrame>,
    /// Each with the index of its frame.
    pub(crate) registers: Vec<(usize, Reg, u64)>,
    pub(crate) skips_youngest: bool,
    limit: usize,
}

impl Trace {
    /// A walk that has this many frames more than the true stack is taken to loop.
    pub(crate) const SURPLUS: usize = 256;

    pub(crate) fn restart(&mut self, true_depth: usize) {
        self.frames.clear();
        self.registers.clear();
        (self.skips_youngest, self.limit) = (false, true_depth + Trace::SURPLUS);
    }

    /// Adds the next older frame. Pass the error on: it ends a walk that loops.
    #[inline]
    pub fn push(&mut self, frame: WalkedFrame) -> Result<(), Refusal> {
        self.frames.push(frame);
        if self.frames.len() < self.limit { Ok(()) } else { Err(Refusal(RefusalKind::Looped)) }
    }

    /// States the value of a local or an in of the frame last pushed.
    pub fn recover(&mut self, reg: Reg, value: u64) {
        if let Some(frame) = self.frames.len().checked_sub(1).filter(|_| reg >= Reg::local(0)) {
            self.registers.push((frame, reg, value));
        }
    }

    /// States that the walk begins at an older frame on purpose, as one from an anchor does.
    pub fn skip_youngest(&mut self) {
        self.skips_youngest = true;
    }
}

//! Why a scenario cannot be replayed, or one of its steps taken.

use sparcwalk_analyses::{stack_use::StackUseError, sweep::SweepError};
use sparcwalk_isa::{Addr, ParseError, Reg};
use sparcwalk_session::{EditError, Ending, Error, Unreached, WatchError, dump::TooHeavy};
use sparcwalk_simulator::{Cause, Fault, InterruptError};
use sparcwalk_walker::{End, Location, Rule, SymbolError, code_map::CodeMapError, software::Stuck};

pub(super) type StepResult<T = ()> = Result<T, StepError>;

/// What is wrong with a scenario as a whole.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ScenarioError {
    #[error("it has more than the limit of {0} {1}")]
    TooLarge(usize, &'static str),
    #[error("{0} windows: use 3 to 32")]
    WindowCount(u8),
    #[error("it does not list that window count")]
    UnlistedWindowCount,
    #[error("it has no `expect` or `dump` step, so it tests nothing")]
    TestsNothing,
    #[error("give one of `program` and `capture`")]
    NoStart,
    #[error("a `capture` takes no `machine`, `image`, `arguments`, `stdin` or `seed`")]
    SetsUpCapture,
    #[error("steps[{0}]: {1}")]
    Step(usize, Box<StepError>),
    #[error(transparent)]
    Spectator(#[from] WatchError),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum StepError {
    /// With the place of the program's fault.
    #[error("{0}; {1}")]
    AfterFault(Box<StepError>, String),
    #[error("`{0}`: {1}")]
    In(String, Box<StepError>),
    #[error("memory at {0} cannot be read")]
    Unreadable(Addr),
    #[error("{0} of frame {1} cannot be recovered")]
    Unrecovered(Reg, usize),
    #[error("{0} of frame {1} lives nowhere")]
    Nowhere(Reg, usize),
    #[error("a save area holds locals and ins, not {0}")]
    NotSaved(Reg),
    #[error("`{0}` is not a register")]
    NotARegister(String),
    #[error("there is no frame {0}: {1}")]
    NoFrame(usize, End),
    #[error("the runtime's walk has no frame {0}: {1}")]
    NoRuntimeFrame(usize, End),
    #[error("the runtime's walk ends early: {0}")]
    RuntimeWalk(End),
    #[error("{0}")]
    Walk(End),
    #[error("{}", .0.meaning())]
    Broken(Rule),
    #[error("frame {0} has no variable `{1}`")]
    NoVariable(usize, String),
    #[error("slot {0} is in {1}, not in memory")]
    SlotInRegister(u8, Location),
    #[error("only a finished interpreted frame has a result")]
    NoResult,
    #[error("no such blob is called `{0}`")]
    NoBlob(String),
    #[error("the code map gives this thread no anchor")]
    NoAnchor,
    #[error("no code map gives this thread a `software_stack`")]
    NoSoftwareStack,
    #[error("it expects nothing")]
    ExpectsNothing,
    #[error("give one of `register`, `saved`, and `memory` with a `size` of 1, 2, 4 or 8")]
    WriteFields,
    #[error("`is_valid_stack_pointer` takes one of `valid_sp` and `valid`")]
    ChainFields,
    #[error("`{0}` reruns a `program`, so it cannot go with a `capture`")]
    RerunsCapture(&'static str),
    #[error("a capture has no true stack, so it cannot be swept")]
    SweepsCapture,
    #[error("the windows of a crash may be unknown, so they cannot be flushed")]
    FlushesCrash,
    #[error("nothing was rerun: {0}")]
    NothingRerun(String),
    #[error("stack use is not measured to the end: {0}")]
    Unmeasured(Ending),
    #[error("`{0}` has already gone by")]
    GoneBy(String),
    #[error("{0}: it was looping at {1}")]
    Looping(Ending, String),
    #[error("{0}")]
    Ended(Ending),
    #[error("the program wrote more than the limit of {0} MiB")]
    TooMuchOutput(usize),
    /// An analysis refuses its options, in its own words.
    #[error(transparent)]
    Sweep(#[from] SweepError),
    #[error(transparent)]
    StackUse(#[from] StackUseError),
    #[error(transparent)]
    Symbol(#[from] SymbolError),
    #[error(transparent)]
    Expression(#[from] ExpressionError),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Watch(#[from] WatchError),
    #[error(transparent)]
    Unreached(#[from] Unreached),
    #[error(transparent)]
    Heavy(#[from] TooHeavy),
    #[error(transparent)]
    CodeMap(#[from] CodeMapError),
    #[error("{0}")]
    Stuck(Stuck),
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error(transparent)]
    Lack(#[from] Cause),
    #[error(transparent)]
    Interrupt(#[from] InterruptError),
    #[error(transparent)]
    Start(#[from] Error),
}

/// Why text is no expression.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ExpressionError {
    #[error("in {0:?}: {1}")]
    In(String, Box<ExpressionError>),
    #[error("`{0}` is out of place")]
    OutOfPlace(String),
    #[error("it ends too soon")]
    Short,
    #[error("brackets nest over {0} deep")]
    TooDeep(usize),
    #[error("a `]` is missing")]
    Unclosed,
    #[error("`{0}` is not a number")]
    NotANumber(String),
    #[error("a frame has sp, unextended_sp, pc, resume, %REG and saved %REG, not `{0}`")]
    NoPart(String),
    #[error(transparent)]
    Register(#[from] ParseError),
}

use sparcwalk_isa::Reg;
use sparcwalk_session::{EditError, Error};
use sparcwalk_walker::{Rule, printable};

/// Why a request is refused.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("no program is loaded")]
    NoProgram,
    #[error("{0} needs shared libraries: link it with `-static`")]
    Dynamic(String),
    #[error("there may be 3 to 32 windows")]
    WindowCount,
    #[error("the run is over by then")]
    RunIsOver,
    #[error("%g0 is always 0")]
    WritesG0,
    #[error("{0} of frame #{1} lives nowhere now")]
    Nowhere(Reg, usize),
    #[error("`{}` is no number and no label", printable(.0))]
    UnknownTerm(String),
    #[error("that does not fit in {0} bits")]
    TooWide(u64),
    #[error("the walk has no frame #{0}")]
    NoFrame(usize),
    #[error("that frame is not compiled code")]
    NotCompiled,
    #[error("{}", .0.meaning())]
    Broken(Rule),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Start(#[from] Error),
    #[error(transparent)]
    Request(#[from] serde_json::Error),
}

//! The ways in which a walk falls short, and one case of each.

use std::{borrow::Cow, fmt};

use serde::{Serialize, Serializer};
use sparcwalk_walker::printable;
use strum::IntoStaticStr;

/// What is the matter with a walk.
#[derive(Clone, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    /// Its frames are true, but it stopped for this reason.
    Refused(Cow<'static, str>),
    /// A frame has a false pc.
    WrongPc,
    /// A caller is the true one, but its pc is given by another convention than the others'.
    MixedPcs,
    /// A frame has the true pc and a false sp.
    WrongSp,
    /// Every frame is true, but not all of their locals and ins.
    WrongRegister,
    /// It has a frame that the true stack lacks.
    ExtraFrame,
    /// It leaves frames out, and goes on with older ones.
    MissingFrame,
    /// It passes a part of the stack off as the whole.
    ShortStack,
    /// It does not end.
    #[strum(serialize = "endless")]
    Loop,
    /// The walker faulted or panicked.
    Crash,
    /// It was exact, and with the damage it gives a false frame or a short stack.
    AcceptsDamage,
    /// It reads the memory outside the stack to which a damaged link leads.
    #[strum(serialize = "reads-outside-stack")]
    StrayRead,
}

impl Cause {
    /// The name in reports and scenarios. A refusal goes by its reason.
    pub fn name(&self) -> &str {
        match self {
            Cause::Refused(reason) => reason,
            other => other.into(),
        }
    }

    /// Whether the walk counts as refused rather than wrong.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Cause::Refused(_))
    }

    pub(crate) fn verdict(&self) -> &'static str {
        if self.is_refusal() { "refused" } else { "wrong" }
    }

    pub(crate) fn heading(&self, place: &str, points: u64) -> String {
        let (cause, plural) = (printable(self.name()), if points == 1 { "" } else { "s" });
        format!("{}: {cause} in {place}, at {points} point{plural}", self.verdict())
    }

    pub(crate) fn meaning(&self, frame: usize) -> String {
        match self {
            Cause::Refused(reason) => {
                format!("the walk stops before frame {frame}: {}", printable(reason))
            }
            Cause::WrongPc => format!("frame {frame} has a false pc"),
            Cause::MixedPcs => format!("the pc of frame {frame} follows another convention"),
            Cause::WrongSp => format!("frame {frame} has a false sp"),
            Cause::WrongRegister => format!("frame {frame} has a false register"),
            Cause::ExtraFrame => format!("the walk inserts a frame {frame}"),
            Cause::MissingFrame => format!("the walk leaves out frame {frame}"),
            Cause::ShortStack => format!("the walk ends before frame {frame}, as if whole"),
            Cause::Loop => "the walk does not end".to_owned(),
            Cause::Crash => "the walker crashes".to_owned(),
            Cause::AcceptsDamage => {
                format!("the walk accepts the damage, and is false at frame {frame}")
            }
            Cause::StrayRead => "the walker reads outside the stack".to_owned(),
        }
    }
}

impl Serialize for Cause {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("verdict", self.verdict()), ("cause", self.name())])
    }
}

/// The walks that fail for one cause in one function. All but the count describes the first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// What is the matter.
    #[serde(flatten)]
    pub cause: Cause,
    /// The function of the last true frame: the one that the walker failed to leave.
    pub function: String,
    /// How many walks fail so.
    pub points: u64,
    /// How many instructions had executed.
    pub step: u64,
    /// The running thread.
    pub thread: u32,
    /// The instruction about to execute.
    pub pc: String,
    /// Its symbol and offset.
    pub place: Option<String>,
    /// The frame at which the walk leaves the truth, from 0.
    pub frame: usize,
    /// The same in a sentence.
    pub message: String,
    /// What was damaged before the walk, if anything.
    pub damage: Option<String>,
    /// How many frames the walk has.
    pub walked_depth: usize,
    /// How many it should have.
    pub true_depth: usize,
    /// The walk beside the truth, around that frame.
    pub rows: Vec<Row>,
}

/// A walked frame beside a true one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Row {
    /// Whether they are the same frame.
    pub agrees: bool,
    /// What the walker found.
    pub walked: Option<ShownFrame>,
    /// What is there.
    pub truth: Option<ShownFrame>,
}

/// One side of a [`Row`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ShownFrame {
    /// Its place in its stack, from 0.
    pub frame: usize,
    /// Its pc.
    pub pc: String,
    /// Its sp, if known.
    pub sp: Option<String>,
    /// The symbol and offset of its pc.
    pub place: Option<String>,
}

impl fmt::Display for ShownFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{} {}", self.frame, self.place.as_ref().unwrap_or(&self.pc))?;
        self.sp.iter().try_for_each(|sp| write!(f, ", sp {sp}"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.cause.heading(&self.function, self.points))?;
        self.write_walk(f)
    }
}

impl Failure {
    /// Where the first walk failed, and its frames beside the true ones.
    pub(crate) fn write_walk(&self, f: &mut dyn fmt::Write) -> fmt::Result {
        let Failure { step, message, .. } = self;
        let place = self.place.as_ref().unwrap_or(&self.pc);
        let thread = if self.thread > 1 { format!(", thread {}", self.thread) } else { "".into() };
        writeln!(f, "  first at step:{step} ({place}{thread}): {message}")?;
        self.damage.iter().try_for_each(|damage| writeln!(f, "  damage: {damage}"))?;

        let text =
            |side: &Option<ShownFrame>| side.as_ref().map_or("-".into(), |it| it.to_string());
        let heading = format!("walk ({} deep)", self.walked_depth);
        let widths = self.rows.iter().map(|row| text(&row.walked).chars().count());
        let width = widths.fold(heading.len(), usize::max);
        writeln!(f, "    {heading:width$}   truth ({} deep)", self.true_depth)?;
        for row in &self.rows {
            let mark = if row.agrees { ' ' } else { '!' };
            writeln!(f, "  {mark} {:width$}   {}", text(&row.walked), text(&row.truth))?;
        }
        Ok(())
    }
}

use std::fmt;

use compact_str::{CompactString, ToCompactString};
use sparcwalk_walker::printable;

/// Dumps with names in place of addresses: `subject: fact` lines, nested by indentation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub(super) lines: Vec<Line>,
}

#[derive(Clone, Debug, Eq)]
pub(super) struct Line {
    pub subject: CompactString,
    pub fact: CompactString,
    pub details: Vec<Line>,
    /// A value's bits, as some stored files spell it. This is compared, but never written.
    pub raw: Option<Box<str>>,
}

impl PartialEq for Line {
    fn eq(&self, other: &Line) -> bool {
        (&self.subject, &self.fact, &self.details) == (&other.subject, &other.fact, &other.details)
    }
}

/// The subject of the size that a frame has once its function has built it.
pub(super) const FULL_SIZE: &str = "full size";

/// The subjects of a suspended task, and of the name of the one that runs.
pub(super) const TASK: &str = "task";
pub(super) const RUNNING_TASK: &str = "running task";

/// No dump nests deeper.
const DEEPEST_NESTING: usize = 8;
const MOST_LINES: usize = 1 << 24;

/// Why lines are no outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OutlineError {
    /// There are too many.
    #[error("it is longer than the limit of {MOST_LINES} lines")]
    TooLong,
    /// This one has not the form `subject: fact`, or stands outside a stop.
    #[error("line {0} is neither a stop nor a fact of one")]
    Malformed(usize),
    /// This one is a detail of nothing.
    #[error("line {0} is indented too far")]
    Indented(usize),
}

impl Line {
    pub fn new(subject: impl fmt::Display, fact: impl fmt::Display) -> Line {
        let text = |text: CompactString| CompactString::new(printable(text.trim()));
        // The first `: ` of a line ends its subject.
        let subject = text(subject.to_compact_string());
        let parts = subject.split_inclusive(':').map(|part| part.trim_start_matches(' '));
        Line {
            subject: parts.collect(),
            fact: text(fact.to_compact_string()),
            details: Vec::new(),
            raw: None,
        }
    }

    pub fn with(self, mut details: Vec<Line>) -> Line {
        details.shrink_to_fit();
        Line { details, ..self }
    }

    /// The rest of a subject such as `frame main`, if it begins with `sort`.
    pub fn name_as(&self, sort: &str) -> Option<&str> {
        self.subject.strip_prefix(sort)?.strip_prefix(' ')
    }

    /// The fact of the first detail with this subject.
    pub fn detail(&self, subject: &str) -> Option<&str> {
        self.details.iter().find(|line| line.subject == subject).map(|line| &*line.fact)
    }

    /// A fact such as `native, 96 bytes`, as what comes first and the size.
    pub fn sized_fact(&self) -> (&str, Option<u64>) {
        let sized = self.fact.rsplit_once(", ").and_then(|(first, size)| match size {
            "size unknown" => Some((first, None)),
            _ => Some((first, Some(size.strip_suffix(" bytes")?.parse().ok()?))),
        });
        sized.unwrap_or((&self.fact, None))
    }

    fn is_of_task(&self) -> bool {
        matches!(&*self.subject, TASK | RUNNING_TASK)
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        writeln!(f, "{:indent$}{}: {}", "", self.subject, self.fact, indent = 2 * depth)?;
        self.details.iter().try_for_each(|detail| detail.write(f, depth + 1))
    }
}

/// A place such as `%fp-8`, as its base and offset.
pub(super) fn stack_slot(place: &str) -> Option<(&str, i64)> {
    let (base, offset) = place.split_at(place.find(['+', '-'])?);
    Some((base, offset.parse().ok()?))
}

impl Outline {
    /// Whether it holds no dump.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Whether it says anything of tasks.
    pub fn has_tasks(&self) -> bool {
        self.lines.iter().flat_map(|stop| &stop.details).any(Line::is_of_task)
    }

    /// The same, with nothing of tasks.
    pub fn without_tasks(&self) -> Outline {
        let mut outline = self.clone();
        outline.lines.iter_mut().for_each(|stop| stop.details.retain(|line| !line.is_of_task()));
        outline
    }

    /// Reads the stops that `Display` wrote, from numbered lines that are not blank.
    pub fn parse<'a>(
        lines: impl Iterator<Item = (usize, &'a str)>,
    ) -> Result<Outline, OutlineError> {
        let mut stops = Vec::new();
        for (number, line) in lines {
            if number > MOST_LINES {
                return Err(OutlineError::TooLong);
            }
            let content = line.trim_start_matches(' ');
            let depth = (line.len() - content.len()) / 2;
            let (subject, fact) =
                (content.split_once(": ").or_else(|| Some((content.strip_suffix(':')?, ""))))
                    .filter(|(subject, _)| (depth == 0) == (*subject == "stop"))
                    .ok_or(OutlineError::Malformed(number))?;
            let siblings = (0..depth)
                .try_fold(&mut stops, |outer: &mut Vec<Line>, _| {
                    Some(&mut outer.last_mut()?.details)
                })
                .filter(|_| depth <= DEEPEST_NESTING)
                .ok_or(OutlineError::Indented(number))?;
            siblings.push(Line::new(subject, fact));
        }
        Ok(Outline { lines: stops })
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f).and_then(|()| line.write(f, 0)))
    }
}

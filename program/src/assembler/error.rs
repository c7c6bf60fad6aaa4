//! An error or a warning, with its place and its help.

use super::{cause::Cause, source::Span};
use crate::limits::REPORTS;

/// How many names are compared with a misspelt one.
const MAX_CANDIDATES: usize = 2000;
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// One error.
#[derive(Debug)]
pub struct Diagnostic {
    pub span: Option<Span>,
    pub cause: Box<Cause>,
    pub help: Option<String>,
    /// A second place that explains the first.
    pub related: Option<(Span, &'static str)>,
}

impl Span {
    pub fn error(self, cause: impl Into<Cause>) -> Diagnostic {
        Diagnostic { span: Some(self), ..Diagnostic::of_program(cause) }
    }

    pub fn thread_local_error(self) -> Diagnostic {
        self.error(Cause::Unsupported("thread-local storage"))
            .help("link the program with the cross compiler, and run the executable")
    }
}

impl Diagnostic {
    /// An error that no one line is to blame for.
    pub fn of_program(cause: impl Into<Cause>) -> Diagnostic {
        Diagnostic { span: None, cause: Box::new(cause.into()), help: None, related: None }
    }

    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub fn related(self, span: Span, note: &'static str) -> Diagnostic {
        Diagnostic { related: Some((span, note)), ..self }
    }

    /// Those to report, in the order of the source.
    pub fn first_few(mut all: Vec<Diagnostic>) -> Vec<Diagnostic> {
        all.sort_by_key(|diagnostic| (diagnostic.span.is_none(), diagnostic.span));
        all.dedup_by(|a, b| a.span == b.span && a.cause.to_string() == b.cause.to_string());
        all.truncate(REPORTS);
        all
    }

    /// Suggests the candidate nearest to `name`, if one is near enough to be a slip of the keys.
    pub fn suggest<'a>(self, name: &str, candidates: impl Iterator<Item = &'a str>) -> Diagnostic {
        let tolerance = (name.len() / 3).clamp(1, 3);
        let nearest = candidates
            .filter(|known| known.len().abs_diff(name.len()) <= tolerance && name.len() <= 64)
            .take(MAX_CANDIDATES)
            .map(|known| {
                let distance = strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase());
                // Of two as near, a slip of the keys or a name cut short is the likelier.
                let is_unlikely = known.len() != name.len() && !known.starts_with(name);
                (distance, (is_unlikely, std::cmp::Reverse(known.len())), known)
            })
            .min();
        match nearest {
            Some((distance, _, known)) if distance <= tolerance && known != name => {
                self.help(format!("did you mean `{known}`?"))
            }
            _ => self,
        }
    }
}

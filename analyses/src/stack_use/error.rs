//! Why annotations or budgets do not fit a run.

/// No near miss is sought past this many letters, since each takes their number squared.
const LONGEST_MISSPELLING: usize = 80;

/// No task, or no function, has a name.
#[derive(Debug, thiserror::Error)]
#[error("no {sort} is called `{name}`{}", self.hint())]
pub struct UnknownName {
    sort: &'static str,
    name: String,
    nearest: Option<String>,
}

impl UnknownName {
    pub(super) fn among<'a>(
        sort: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a String>,
    ) -> UnknownName {
        let brief = |text: &str| text.to_lowercase().chars().take(LONGEST_MISSPELLING).collect();
        let wanted: String = brief(name);
        let nearest = known.min_by_key(|known| strsim::osa_distance(&wanted, &brief(known)));
        UnknownName { sort, name: name.to_owned(), nearest: nearest.cloned() }
    }

    fn hint(&self) -> String {
        self.nearest.as_ref().map_or(String::new(), |it| format!("; the nearest is `{it}`"))
    }
}

/// Why annotations or a budget cannot be applied.
#[derive(Debug, thiserror::Error)]
pub enum StackUseError {
    /// This field of the annotations names what the program lacks.
    #[error("{0}: {1}")]
    Annotation(String, UnknownName),
    /// The annotations give this function a depth of 0.
    #[error("recursion.{0}: a depth counts the first call, so is at least 1")]
    NoDepth(String),
    /// A budget is for a task that the run lacks.
    #[error("--budget {0}: {1}")]
    BudgetTask(String, UnknownName),
    /// A budget is a share, and no stack that it is for has a known size.
    #[error(
        "--budget {0}: the stack's size is unknown; give bytes, or declare it with --task-stack"
    )]
    BudgetShare(String),
}

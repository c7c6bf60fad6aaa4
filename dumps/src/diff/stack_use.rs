//! Every stack's use and every function's frame, as a snapshot holds and compares them.

use std::collections::BTreeMap;

use super::{Change, ChangeKind, Outline, align::Aligned, change::Findings, outline::Line};
use crate::text::size_in_words;

/// The heading under which they stand, in place of a stop's name.
pub(super) const STACK_USE: &str = "stack use";

/// What a snapshot holds of one stack.
#[derive(Clone, Copy, Debug)]
pub struct StackFigures<'a> {
    /// Its task, thread or variable.
    pub name: &'a str,
    /// The most bytes in use.
    pub used: u64,
    /// The bytes that it has, if known.
    pub size: Option<u64>,
}

impl Outline {
    /// Adds the stacks of a whole run, and the frame of each function. Their order is not kept.
    pub fn add_stack_use(&mut self, stacks: &[StackFigures<'_>], frames: &[(&str, u64)]) {
        let (mut stacks, mut frames) = (stacks.to_vec(), frames.to_vec());
        stacks.sort_by_key(|stack| stack.name);
        frames.sort_unstable();
        let stacks = stacks.iter().map(|StackFigures { name, used, size }| {
            let size = size_in_words(*size);
            Line::new(format_args!("stack {name}"), format_args!("{used} used, {size}"))
        });
        let frames = frames.iter().map(|(name, size)| {
            Line::new(format_args!("function {name}"), format_args!("{size} bytes"))
        });
        self.lines.push(Line::new("stop", STACK_USE).with(stacks.chain(frames).collect()));
    }
}

pub(super) fn compare_stack_use(findings: &mut Findings, old: &Line, new: &Line) {
    // Static functions may share a name.
    let mut subjects: BTreeMap<&str, [Vec<&Line>; 2]> = BTreeMap::new();
    for (side, heading) in [old, new].into_iter().enumerate() {
        for line in &heading.details {
            subjects.entry(&line.subject).or_default()[side].push(line);
        }
    }
    findings.stop = None;
    for [old, new] in subjects.into_values() {
        let Aligned { gone: old, added: new, .. } =
            Aligned::new(old, new).by_key(|line| line.details.is_empty().then_some(&line.fact));
        for at in 0..old.len().max(new.len()) {
            let (old, new) = (old.get(at).copied(), new.get(at).copied());
            let Some(line) = new.or(old) else { continue };
            findings.function = line.name_as("function").map(str::to_owned);
            let subject = if findings.function.is_some() { "frame" } else { &line.subject };
            findings.add(match (old, new) {
                (Some(old), Some(new)) => (frame_change(old, new))
                    .or_else(|| stack_change(old, new))
                    .unwrap_or_else(|| Change::changed(subject, &old.fact, &new.fact)),
                (None, _) => {
                    Change::new(ChangeKind::Added, subject, format!("is new, with {}", line.fact))
                }
                (_, None) => Change::new(ChangeKind::Gone, subject, "is gone"),
            });
        }
    }
    findings.function = None;
}

fn frame_change(old: &Line, new: &Line) -> Option<Change> {
    let size = |line: &Line| line.fact.strip_suffix(" bytes")?.parse::<u64>().ok();
    Change::of_size("frame", Some(size(old)?), Some(size(new)?))
}

fn stack_change(old: &Line, new: &Line) -> Option<Change> {
    let figures = |line: &Line| {
        let (used, size) = line.sized_fact();
        Some((used.strip_suffix(" used")?.parse::<u64>().ok()?, size))
    };
    let ((was, old_size), (is, new_size)) = (figures(old)?, figures(new)?);
    let Some((old_size, new_size)) = old_size.zip(new_size) else {
        return Change::of_size(&new.subject, Some(was), Some(is));
    };
    let lost = (i128::from(old_size) - i128::from(was)) - (i128::from(new_size) - i128::from(is));
    let (verb, bytes) = (if lost > 0 { "lost" } else { "gained" }, lost.unsigned_abs());
    let message = format!(
        "{verb} {bytes} bytes of headroom: it uses {is} of {new_size}, and used {was} of {old_size}"
    );
    let bytes = (i128::from(is) - i128::from(was)).try_into().ok();
    Some(Change { bytes, ..Change::new(ChangeKind::Resized, &*new.subject, message) })
}

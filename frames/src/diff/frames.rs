//! Compares two frames of one function.

use super::{
    Change, ChangeKind,
    align::{Aligned, in_order},
    change::Findings,
    outline::Line,
    variables::{compare_variables, stack_slot},
};

/// With `is_cut_short`, one walk ended here, and so may not know the frame's size.
pub(super) fn compare_frames(findings: &mut Findings, old: &Line, new: &Line, is_cut_short: bool) {
    let ((old_kind, old_size), (new_kind, new_size)) = (old.sized_fact(), new.sized_fact());
    if old_kind != new_kind {
        findings.add_cause(Change::changed("frame", old_kind, new_kind));
    }
    // What a callee added is reported as that.
    let own = |frame: &Line, size: Option<u64>| size?.checked_sub(extension(frame)?);
    let only_extended = own(old, old_size).is_some_and(|size| Some(size) == own(new, new_size));
    let only_unknown = is_cut_short && old_size.and(new_size).is_none();
    if let Some(change) = Change::of_size("frame", old_size, new_size)
        && !(only_extended || only_unknown)
    {
        findings.add_cause(change);
    }
    compare_scopes(findings, "", old, new);
}

fn extension(frame: &Line) -> Option<u64> {
    let Some(fact) = frame.detail("extended") else { return Some(0) };
    fact.strip_prefix("by ")?.strip_suffix(" bytes")?.parse().ok()
}

/// `context` comes before each subject, and names the inlined function if there is one.
fn compare_scopes(findings: &mut Findings, context: &str, old: &Line, new: &Line) {
    let [(old_variables, old_facts), (new_variables, new_facts)] = [old, new].map(|scope| {
        scope.details.iter().partition::<Vec<_>, _>(|line| line.name_as("variable").is_some())
    });
    let [(old_inlined, old_facts), (new_inlined, new_facts)] = [old_facts, new_facts]
        .map(|lines| lines.into_iter().partition::<Vec<_>, _>(|line| line.subject == "inlined"));
    compare_facts(findings, context, old_facts, new_facts);
    compare_variables(findings, context, old_variables, new_variables);

    let [old_names, new_names] =
        [&old_inlined, &new_inlined].map(|all| all.iter().map(|it| &it.fact).collect::<Vec<_>>());
    let [mut gone, mut added] =
        [&old_inlined, &new_inlined].map(|all| all.iter().copied().map(Some).collect::<Vec<_>>());
    for (old, new) in in_order(&old_names, &new_names) {
        (gone[old], added[new]) = (None, None);
        let context = format!("{context}inlined {}: ", new_names[new]);
        compare_scopes(findings, &context, old_inlined[old], new_inlined[new]);
    }
    note_facts(findings, context, gone.into_iter().flatten(), added.into_iter().flatten());
}

/// Compares lines that stand for themselves, such as `bci: 6`.
pub(super) fn compare_facts(
    findings: &mut Findings,
    context: &str,
    old: Vec<&Line>,
    new: Vec<&Line>,
) {
    // A frame may have several of these, so each is there or not.
    let is_flag = |line: &Line| matches!(&*line.subject, "state" | "violation");
    let facts = Aligned::new(old, new)
        .by_key(|line| Some((&line.subject, is_flag(line).then_some(&line.fact))));
    for (old, new) in facts.pairs.iter().filter(|(old, new)| old.fact != new.fact) {
        match &*new.subject {
            "roots" => compare_roots(findings, &old.fact, &new.fact),
            subject => {
                findings.add(Change::changed(&format!("{context}{subject}"), &old.fact, &new.fact))
            }
        }
    }
    note_facts(findings, context, facts.gone.into_iter(), facts.added.into_iter());
}

fn note_facts<'a>(
    findings: &mut Findings,
    context: &str,
    gone: impl Iterator<Item = &'a Line>,
    added: impl Iterator<Item = &'a Line>,
) {
    let subject = |line: &Line| format!("{context}{} {}", line.subject, line.fact);
    gone.for_each(|line| findings.add(Change::new(ChangeKind::Gone, subject(line), "is gone")));
    added.for_each(|line| findings.add(Change::new(ChangeKind::Added, subject(line), "is new")));
}

fn compare_roots(findings: &mut Findings, old: &str, new: &str) {
    let Aligned { gone, added, .. } = Aligned::new(old.split(", "), new.split(", ")).by_key(Some);
    let (from, to) = (gone.join(", "), added.join(", "));
    let moved = Change::new(ChangeKind::Moved, "roots", format!("moved from {from} to {to}"));
    let in_stack = gone.iter().chain(&added).all(|place| stack_slot(place).is_some());
    match (gone.len(), added.len()) {
        (0, 0) => {}
        (0, _) => findings.add(Change::new(ChangeKind::Added, "roots", format!("gained {to}"))),
        (_, 0) => findings.add(Change::new(ChangeKind::Gone, "roots", format!("lost {from}"))),
        (lost, gained) if lost == gained && in_stack => findings.add_shift(moved),
        _ => findings.add(moved),
    }
}

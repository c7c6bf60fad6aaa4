//! Compares two frames of one function.

use sparcwalk_walker::without_clone_suffix;

use super::{
    Change, ChangeKind,
    align::{Aligned, in_order},
    change::Findings,
    functions::{have_same_variables, is_inlined_copy},
    outline::{FULL_SIZE, Line},
    variables::{compare_variables, stack_slot},
};

/// What the stack around two frames says of them.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    /// One walk ended here, and so may not know the frame's size.
    pub is_cut_short: bool,
    /// The functions whose inlined copies are no news, since they have frames on either side.
    pub callees: &'a [&'a str],
}

pub(super) fn compare_frames(
    findings: &mut Findings,
    old: &Line,
    new: &Line,
    setting: Setting<'_>,
) {
    let ((old_kind, old_size), (new_kind, new_size)) = (old.sized_fact(), new.sized_fact());
    // An earlier release stored no full size, so one alone says nothing.
    let (old_size, new_size) = match full_size(old).zip(full_size(new)) {
        Some((old, new)) => (old_size.map(|it| it.max(old)), new_size.map(|it| it.max(new))),
        None => (old_size, new_size),
    };
    if old_kind != new_kind {
        findings.add_cause(Change::changed("frame", old_kind, new_kind));
    }
    // What a callee added is reported as that.
    let own = |frame: &Line, size: Option<u64>| size?.checked_sub(extension(frame)?);
    let only_extended = own(old, old_size).is_some_and(|size| Some(size) == own(new, new_size));
    let only_unknown = setting.is_cut_short && old_size.and(new_size).is_none();
    if let Some(change) = Change::of_size("frame", old_size, new_size)
        && !(only_extended || only_unknown)
    {
        findings.add_cause(change);
    }
    let suffix =
        |frame: &'_ Line| frame.subject[without_clone_suffix(&frame.subject).len()..].to_owned();
    compare_scopes(findings, "", old, new, suffix(old) != suffix(new), setting.callees);
}

fn full_size(frame: &Line) -> Option<u64> {
    frame.detail(FULL_SIZE)?.strip_suffix(" bytes")?.parse().ok()
}

fn extension(frame: &Line) -> Option<u64> {
    let Some(fact) = frame.detail("extended") else { return Some(0) };
    fact.strip_prefix("by ")?.strip_suffix(" bytes")?.parse().ok()
}

/// `context` comes before each subject, and names the inlined function if there is one.
fn compare_scopes(
    findings: &mut Findings,
    context: &str,
    old: &Line,
    new: &Line,
    is_other_clone: bool,
    callees: &[&str],
) {
    let [(old_variables, old_facts), (new_variables, new_facts)] = [old, new].map(|scope| {
        scope
            .details
            .iter()
            .filter(|line| line.subject != FULL_SIZE)
            .partition::<Vec<_>, _>(|line| line.name_as("variable").is_some())
    });
    let [(old_inlined, old_facts), (new_inlined, new_facts)] = [old_facts, new_facts]
        .map(|lines| lines.into_iter().partition::<Vec<_>, _>(|line| line.subject == "inlined"));
    compare_facts(findings, context, old_facts, new_facts);
    compare_variables(findings, context, old_variables, new_variables, is_other_clone);

    let [old_names, new_names] =
        [&old_inlined, &new_inlined].map(|all| all.iter().map(|it| &it.fact).collect::<Vec<_>>());
    let [mut gone, mut added] =
        [&old_inlined, &new_inlined].map(|all| all.iter().copied().map(Some).collect::<Vec<_>>());
    for (old, new) in in_order(&old_names, &new_names) {
        (gone[old], added[new]) = (None, None);
        let context = format!("{context}inlined {}: ", new_names[new]);
        compare_scopes(findings, &context, old_inlined[old], new_inlined[new], is_other_clone, &[]);
    }
    let is_news = |scope: &&Line| !callees.iter().any(|it| is_inlined_copy(&scope.fact, it));
    let [gone, added] =
        [gone, added].map(|all| all.into_iter().flatten().filter(is_news).collect::<Vec<_>>());
    match (&gone[..], &added[..]) {
        ([old], [new]) if old.fact != new.fact && have_same_variables(old, new) => {
            let subject = format!("{context}inlined {}", new.fact);
            let message = format!("was renamed from {}", old.fact);
            findings.add(Change::new(ChangeKind::Renamed, &subject, message));
            compare_scopes(findings, &format!("{subject}: "), old, new, is_other_clone, &[]);
        }
        _ => note_facts(findings, context, gone.into_iter(), added.into_iter()),
    }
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
    for (old, new) in facts.pairs.iter().filter(|(old, new)| !is_same_fact(old, new)) {
        match &*new.subject {
            "roots" => compare_roots(findings, &old.fact, &new.fact),
            subject => {
                findings.add(Change::changed(&format!("{context}{subject}"), &old.fact, &new.fact))
            }
        }
    }
    note_facts(findings, context, facts.gone.into_iter(), facts.added.into_iter());
}

/// A value may point into a clone, or at a static variable that the compiler has numbered anew.
fn is_same_fact<'a>(old: &'a Line, new: &'a Line) -> bool {
    let target = |line: &'a Line| {
        let (name, offset) = line.fact.rsplit_once("+0x").unwrap_or((&line.fact, ""));
        let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
        (if is_name { without_clone_suffix(name) } else { name }, offset)
    };
    let is_value = old.subject == "value" || old.subject.starts_with('%');
    old.fact == new.fact || is_value && target(old) == target(new)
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

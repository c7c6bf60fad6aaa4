//! Compares two frames of one function.

use sparcwalk_walker::without_clone_suffix;

use super::{
    Change, ChangeKind,
    align::in_order,
    change::Findings,
    facts::{compare_facts, note_unpaired},
    functions::{have_same_variables, is_inlined_copy},
    outline::{FULL_SIZE, Line},
    variables::compare_variables,
};

/// With `is_cut_short`, one walk ended here, and so may not know the frame's size. The inlined
/// copies of `callees` are no news, since they have frames on either side.
pub(super) fn compare_frames(
    findings: &mut Findings,
    old: &Line,
    new: &Line,
    is_cut_short: bool,
    callees: &[&str],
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
    let only_unknown = is_cut_short && old_size.and(new_size).is_none();
    if let Some(change) = Change::of_size("frame", old_size, new_size)
        && !(only_extended || only_unknown)
    {
        findings.add_cause(change);
    }
    let suffix =
        |frame: &'_ Line| frame.subject[without_clone_suffix(&frame.subject).len()..].to_owned();
    compare_scopes(findings, "", old, new, suffix(old) != suffix(new), callees);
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
        let lines = scope.details.iter().filter(|line| line.subject != FULL_SIZE);
        lines.partition::<Vec<_>, _>(|line| line.name_as("variable").is_some())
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
        _ => note_unpaired(findings, context, &gone, &added),
    }
}

//! Compares the lines of an outline that are neither frames nor variables.

use sparcwalk_walker::without_clone_suffix;

use super::{
    Change, ChangeKind,
    align::Aligned,
    change::Findings,
    outline::{Line, stack_slot},
};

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
    note_unpaired(findings, context, &facts.gone, &facts.added);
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

/// Reports the lines that only one side has.
pub(super) fn note_unpaired(
    findings: &mut Findings,
    context: &str,
    gone: &[&Line],
    added: &[&Line],
) {
    for (lines, kind, fate) in
        [(gone, ChangeKind::Gone, "is gone"), (added, ChangeKind::Added, "is new")]
    {
        for line in lines {
            findings.add(Change::new(
                kind,
                format!("{context}{} {}", line.subject, line.fact),
                fate,
            ));
        }
    }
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

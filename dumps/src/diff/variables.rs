//! Tells a variable that has moved from one that was merely pushed aside.

use rustc_hash::FxHashSet;

use super::{
    Change, ChangeKind,
    align::{Aligned, in_order},
    change::Findings,
    facts::compare_facts,
    outline::{Line, stack_slot},
    values::have_same_value,
};

fn slot_of(variable: &Line) -> Option<(&str, i64)> {
    stack_slot(variable.sized_fact().0)
}

/// Whether it is kept nowhere: the compiler has dropped it, or works it out from other values.
fn takes_no_room(variable: &Line) -> bool {
    let mut pieces = variable.sized_fact().0.split(" and ");
    pieces.all(|place| matches!(place, "optimised away" | "computed" | "?"))
}

/// With `is_other_clone`, the two sides are different copies of a function, which take their
/// arguments in different registers or not at all.
pub(super) fn compare_variables(
    findings: &mut Findings,
    context: &str,
    old: Vec<&Line>,
    new: Vec<&Line>,
    is_other_clone: bool,
) {
    let subject = |variable: &Line| format!("{context}{}", variable.subject);
    // One that is optimised away may hide another of its name.
    let Aligned { pairs, gone, added } = Aligned::new(old, new)
        .by_key(|line| Some((&line.subject, takes_no_room(line))))
        .by_key(|line| Some(&line.subject));
    let unpaired =
        [(gone, ChangeKind::Gone, "is gone from"), (added, ChangeKind::Added, "is new in")];
    for (variables, kind, verb) in unpaired {
        for variable in variables.into_iter().filter(|it| !takes_no_room(it)) {
            let change = Change::new(kind, subject(variable), format!("{verb} {}", variable.fact));
            match slot_of(variable) {
                Some(_) => findings.add_cause(change),
                None => findings.add(change),
            }
        }
    }
    let in_same_order = keeping_their_order(&pairs);
    for (index, (old, new)) in pairs.into_iter().enumerate() {
        let ((old_place, old_size), (new_place, new_size)) = (old.sized_fact(), new.sized_fact());
        let in_stack = slot_of(old).and(slot_of(new)).is_some();
        let is_off_stack = slot_of(old).or(slot_of(new)).is_none();
        let is_same_place = old_place == new_place
            || is_other_clone && is_off_stack
            || takes_no_room(old) && takes_no_room(new);
        let message = format!("moved from {old_place} to {new_place}");
        let moved = (!is_same_place).then(|| Change::new(ChangeKind::Moved, subject(new), message));
        match Change::of_size(&subject(new), old_size, new_size) {
            Some(resized) if in_stack => findings.add_cause(resized),
            None if in_same_order.contains(&index) => {
                moved.into_iter().for_each(|change| findings.add_shift(change));
            }
            resized => resized.into_iter().chain(moved).for_each(|change| findings.add(change)),
        }
        // A value that one side cannot give is no other value.
        let lacks_value = old_place != new_place && old.details.len() != new.details.len();
        if is_same_place && lacks_value || have_same_value(old, new) {
            continue;
        }
        let [old_facts, new_facts] = [old, new].map(|it| it.details.iter().collect());
        compare_facts(findings, &format!("{} ", subject(new)), old_facts, new_facts);
    }
}

/// Of the variables that keep their size and stay in the stack, those that keep their order too.
fn keeping_their_order(pairs: &[(&Line, &Line)]) -> FxHashSet<usize> {
    let slots = pairs.iter().enumerate().filter_map(|(index, (old, new))| {
        let same_size = old.sized_fact().1 == new.sized_fact().1;
        same_size.then_some((index, [slot_of(old)?, slot_of(new)?]))
    });
    let mut slots: Vec<_> = slots.collect();
    let [old, new] = [0, 1].map(|side| {
        slots.sort_by_key(|(index, places)| (places[side], *index));
        slots.iter().map(|(index, _)| *index).collect::<Vec<_>>()
    });
    in_order(&old, &new).into_iter().map(|(position, _)| old[position]).collect()
}

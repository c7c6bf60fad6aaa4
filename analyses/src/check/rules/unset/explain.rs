//! Puts a broken call into words: the argument, both places, and the side that departs from the ABI.

use sparcwalk_isa::{Abi, Passing};
use sparcwalk_program::Passed;

use super::{
    calls::{Deviation, names},
    contract::{Contract, Place, Places, is_plain},
    origin::Lookup,
    state::numbers,
};
use crate::check::rules::step::View;

fn place_name(place: Place, abi: Abi) -> String {
    match place {
        Place::Register(_) => names(place.mask()).concat(),
        Place::Stack(offset) => format!("[%sp+{}]", offset + abi.bias()),
    }
}

fn listed(mut names: Vec<String>) -> String {
    match names.pop() {
        None => "nothing".to_owned(),
        Some(last) if names.is_empty() => last,
        Some(last) => format!("{} and {last}", names.join(", ")),
    }
}

fn subject(owner: usize, passed: &Passed) -> String {
    let name = passed.name.as_ref().map_or(String::new(), |name| format!("`{name}`, "));
    match owner {
        0 => format!("the result ({})", passed.type_name),
        _ => format!("argument {owner} ({name}{})", passed.type_name),
    }
}

fn side(role: &str, compiler: Option<&String>) -> String {
    compiler.map_or(format!("the {role}"), |compiler| format!("the {role} ({compiler})"))
}

/// The argument that a callee was seeking outside the ABI's places. It is the first that is more
/// than a number and that the callee has not read where it belongs, or else the nearest before.
fn sought(lookup: &Lookup, contract: &Contract, places: &Places, abi: Abi) -> Option<usize> {
    let word = lookup.place.word(abi);
    let is_odd = |owner: usize| contract.passed(owner).is_some_and(|it| !is_plain(&it.layout));
    let near = || places.shares.iter().filter(|it| it.place.word(abi).abs_diff(word) <= 1);
    let unread =
        near().find(|it| it.has_data && is_odd(it.owner) && it.place.mask() & lookup.taken == 0);
    let before = || places.shares.iter().rev().filter(|it| it.place.word(abi) <= word);
    let found = near().find(|it| it.place.word(abi) == word).or(unread);
    found.or_else(|| before().next()).or(places.shares.first()).map(|it| it.owner)
}

pub fn explain(lookup: &Lookup, contract: &Contract, view: &View<'_>) -> String {
    let (crossing, abi) = (&lookup.crossing, view.abi);
    let (caller, callee) =
        (side("caller", contract.caller.as_ref()), side("callee", contract.callee.as_ref()));
    let (giver, taker, giving, taking, places) = match crossing.is_return {
        true => (&callee, &caller, "callee", "caller", &contract.result),
        false => (&caller, &callee, "caller", "callee", &contract.arguments),
    };
    let (place, function) = (place_name(lookup.place, abi), view.function(crossing.callee));
    let call = format!("In the call of {function} at {}", view.place(crossing.site));
    // What it wrote and then read again is more likely a scratch value.
    let meant = crossing.unread | crossing.own & (places.data | 0x3f << 8);
    let words = numbers(lookup.stored_words).map(|word| abi.argument_name(word as u64));
    let set = listed(names(meant).into_iter().chain(words).collect());
    let word = lookup.place.word(abi);
    let share = places.shares.iter().find(|it| match (it.place, lookup.place) {
        (Place::Stack(start), Place::Stack(at)) => (start..start + abi.word()).contains(&at),
        (one, other) => one == other,
    });
    let is_open = !crossing.is_return
        && share.is_none()
        && !matches!(crossing.deviation, Some(Deviation::LongDouble(_)))
        && contract.open_from().is_some_and(|it| it <= word);
    if contract.prototype.is_none() || is_open {
        let what = match (crossing.is_return, &contract.prototype) {
            (true, _) => "the result",
            (false, Some(prototype)) if prototype.is_whole => "a variable argument",
            (false, _) => "an argument",
        };
        let fault = match lookup.is_dereference {
            true => format!("takes {place} for the address of {what}, but it holds no address"),
            false => format!("looks for {what} in {place}, which the {giving} did not set"),
        };
        let is_skipped = abi == Abi::Bits64
            && word % 2 == 1
            && crossing.own >> 8 >> (word + 1).min(6) & 1 != 0
            && word < 5;
        let verdict = match contract.long_doubles {
            _ if contract.prototype.is_none() => {
                "With no prototype in the debug information, the side at fault is unknown.".into()
            }
            Some([callers, callees]) => format!(
                "A long double is {callers} bytes to the caller and {callees} to the callee. If one \
                 is passed here, {} departs from the ABI, where it has 16 and goes by its address.",
                if callers == 16 { &callee } else { &caller }
            ),
            None if lookup.is_dereference => format!(
                "If the ABI passes its type by address, {caller} departs from it; if not, {callee} does."
            ),
            None if is_skipped => format!(
                "The caller skipped to an even word. If the type is aligned to 16 bytes, the ABI asks \
                 for that and {callee} departs from it."
            ),
            None => "The prototype does not give its type, so the side at fault is unknown.".into(),
        };
        return format!("{call}, the {taking} {fault}. The {giving} set {set}. {verdict}");
    }
    // A share of only some bytes is not where the rest of that register belongs.
    let is_in_place =
        share.is_some_and(|it| it.has_data) && !crossing.is_whole && !lookup.is_dereference;
    let owner = match crossing.deviation.and_then(Deviation::owner) {
        Some(owner) => Some(owner),
        _ if crossing.is_return => Some(0),
        _ => share.map(|it| it.owner).or_else(|| sought(lookup, contract, places, abi)),
    };
    let Some((owner, passed)) = owner.and_then(|owner| Some((owner, contract.passed(owner)?)))
    else {
        let what = if crossing.is_return { "a result" } else { "an argument" };
        return format!(
            "{call}, the {taking} looks for {what} in {place}, but the prototype has none. So {taker} \
             departs from the ABI, or was given another prototype."
        );
    };
    if let (Some(Deviation::LongDouble(_)), Some([callers, callees])) =
        (crossing.deviation, contract.long_doubles)
    {
        return format!(
            "{call}, {} depends on the size of a long double, which is {callers} bytes to the caller \
             and {callees} to the callee. The {giving} set {set}; the {taking} looks in {place}. The \
             ABI's has 16 bytes, and goes by its address in 32-bit code. So {} departs from the ABI.",
            subject(owner, passed),
            if callers == 16 { &callee } else { &caller }
        );
    }
    let (is_givers_fault, detail) = match crossing.deviation {
        Some(Deviation::NoAddress(_)) => (true, ", and no address is there".to_owned()),
        Some(Deviation::Address(_)) => {
            (true, ", with the address of a copy in place of the value".to_owned())
        }
        Some(Deviation::WrongEnd(_)) => {
            (true, ", with the value at the other end of the word".to_owned())
        }
        Some(Deviation::Stray(mask)) => {
            (true, format!(", though nothing belongs in {}", listed(names(mask))))
        }
        Some(Deviation::LongDouble(_)) | None => (is_in_place, String::new()),
    };
    let looks = match share {
        _ if lookup.is_dereference => format!("takes {place} for its address"),
        Some(it) if it.owner != owner => format!("looks in {place} for argument {}", it.owner),
        Some(_) if !is_givers_fault => format!("looks in the other bytes of {place}"),
        _ => format!("looks in {place}"),
    };
    let belongs = passed.passing.describe(&passed.layout, abi);
    let belongs = match passed.passing {
        Passing::Parts(_) => format!("belongs in {belongs}"),
        _ => format!("goes by its {belongs}"),
    };
    let (culprit, other) = if is_givers_fault { (giver, taker) } else { (taker, giver) };
    // The places are GCC's own, so it seems at fault where its DWARF hides a fact.
    let may_hide = |it: &Passed| !is_plain(&it.layout);
    let mut so_far =
        (usize::from(!crossing.is_return)..=owner).filter_map(|it| contract.passed(it));
    let verdict = if culprit.contains("(GCC") && contract.is_mixed && so_far.any(may_hide) {
        format!(
            "DWARF may hide that a type is packed, is aligned or holds a long double. If one does, \
             {other} departs from the ABI; if not, {culprit} does."
        )
    } else if contract.is_mixed {
        format!("So {culprit} departs from the ABI.")
    } else {
        format!("So {culprit} departs from the ABI, or the two were given different prototypes.")
    };
    let mut text = format!(
        "{call}, {} {belongs}. The {giving} set {set}{detail}; the {taking} {looks}. {verdict}",
        subject(owner, passed)
    );
    let earlier = (1..owner).filter_map(|it| Some((it, contract.passed(it)?)));
    let earlier: Vec<_> = earlier.filter(|(_, it)| !is_plain(&it.layout)).collect();
    if crossing.deviation.is_none_or(|it| matches!(it, Deviation::Stray(_))) && !earlier.is_empty()
    {
        let subjects = earlier.iter().map(|(owner, it)| subject(*owner, it)).collect();
        text +=
            &format!(" It may have begun at {}.", listed(subjects).replace(" and arg", " or arg"));
    }
    text
}

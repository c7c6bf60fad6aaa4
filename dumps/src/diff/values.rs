//! The value of a variable in an outline.

use super::outline::Line;
use crate::VariableDump;

/// Stands for a value whose place holds bits that may not be it.
const DOUBTFUL: &str = "unknown";

/// Its `value` line, with each address as `name` gives it.
pub(super) fn value_line(variable: &VariableDump, name: impl Fn(u64) -> String) -> Option<Line> {
    let raw = variable.raw.as_ref().map(|raw| with_names(raw, &name).into());
    let fact = match &variable.value {
        Some(value) => with_names(value, &name),
        None => raw.as_ref().map(|_| DOUBTFUL.to_owned())?,
    };
    Some(Line { raw, ..Line::new("value", fact) })
}

fn with_names(value: &str, name: &impl Fn(u64) -> String) -> String {
    const BREAKS: [char; 6] = [' ', ',', '{', '}', '"', '\\'];
    let (mut named, mut in_string, mut is_escaped) = (String::new(), false, false);
    for piece in value.split_inclusive(BREAKS) {
        let (word, end) = piece.split_at(piece.trim_end_matches(BREAKS).len());
        let digits = word.strip_prefix("0x").filter(|_| !in_string);
        let address = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok());
        named += &(address.map_or(word.to_owned(), name) + end);
        let is_literal = is_escaped && word.is_empty();
        in_string ^= end == "\"" && !is_literal;
        is_escaped = end == "\\" && !is_literal;
    }
    named
}

/// Whether two variables differ only in how their values are spelt, or in that one side could not
/// recover a value that has no place. A stored file may hold a struct as its bytes.
pub(super) fn have_same_value(old: &Line, new: &Line) -> bool {
    let is_spelt_as = |a: &Line, b: &Line| a.raw.as_deref() == Some(&*b.fact);
    match (&old.details[..], &new.details[..]) {
        ([a], [b]) => {
            // Doubtful bits are not read by type, so they can contradict only a number.
            let is_beyond_telling = b.fact == DOUBTFUL && a.fact.parse::<f64>().is_err();
            is_spelt_as(a, b) || is_spelt_as(b, a) || is_beyond_telling
        }
        // A value with bits may be known only in part.
        ([], [value]) => {
            let place = old.sized_fact().0;
            place == "optimised away" || place.contains('?') || value.fact.contains("unknown")
        }
        _ => false,
    }
}

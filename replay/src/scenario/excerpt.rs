//! Keeps a miss short, however much a guest wrote.

use serde_json::json;

/// Text of up to this many bytes is shown whole.
const LONGEST_WHOLE: usize = 400;
/// Of longer text, this many characters before the first difference are shown, and from it on.
const BEFORE: usize = 30;
const AFTER: usize = 50;

/// The offset of the first character that differs.
fn first_difference(expected: &str, found: &str) -> usize {
    let same = expected.chars().zip(found.chars()).take_while(|(left, right)| left == right);
    same.map(|(character, _)| character.len_utf8()).sum()
}

/// The part of `text` around an offset, with `…` for what is left out.
fn around(text: &str, at: usize, quoted: impl Fn(&str) -> String) -> String {
    let start = text[..at].char_indices().nth_back(BEFORE - 1).map_or(0, |(index, _)| index);
    let end = text[at..].char_indices().nth(AFTER).map_or(text.len(), |(index, _)| at + index);
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), quoted(&text[start..end]), mark(end < text.len()))
}

/// `expected X, found Y`, for two values as JSON.
pub(super) fn of_values(expected: &str, found: &str) -> String {
    let at = first_difference(expected, found);
    let [expected, found] = [expected, found].map(|text| match text.len() {
        ..=LONGEST_WHOLE => text.to_owned(),
        _ => around(text, at, str::to_owned),
    });
    format!("expected {expected}, found {found}")
}

/// The same for a guest's output, with the place of the difference if either is cut.
pub(super) fn of_output(expected: &str, output: &[u8]) -> String {
    let found = String::from_utf8_lossy(output);
    if expected.len().max(found.len()) <= BEFORE + AFTER {
        return format!("expected {}, found {}", json!(expected), json!(found));
    }
    let at = first_difference(expected, &found);
    let line = 1 + expected[..at].matches('\n').count();
    let [wanted, got] = [expected, &found].map(|it| around(it, at, |part| json!(part).to_string()));
    let (length, written) = (expected.len(), output.len());
    let sizes = (written != length).then(|| format!(" ({written} bytes, not {length})"));
    format!("in line {line}, expected {wanted}, found {got}{}", sizes.unwrap_or_default())
}

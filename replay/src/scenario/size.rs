//! Refuses JSON whose parts would take far more memory than its text.

use serde::de::IgnoredAny;

use super::error::ScenarioError;

const MOST_OBJECTS: usize = 1 << 22;
/// The items of every list and the members of every object, together.
const MOST_ITEMS: usize = 1 << 27;
const MOST_STRINGS: usize = 1 << 24;

pub(super) fn check_size(json: &str) -> Result<(), ScenarioError> {
    // What is not JSON is left for the parser to place.
    if json.len() <= MOST_OBJECTS || serde_json::from_str::<IgnoredAny>(json).is_err() {
        return Ok(());
    }
    let (mut objects, mut strings, mut items) = (0, 0, 0);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'{' | b'[' => objects += 1,
            b',' => items += 1,
            b'"' => {
                strings += 1;
                while bytes.find(|byte| b"\"\\".contains(byte)) == Some(b'\\') {
                    bytes.next();
                }
            }
            _ => {}
        }
    }
    let counts = [
        (objects, MOST_OBJECTS, "objects and lists"),
        (strings, MOST_STRINGS, "strings"),
        (items, MOST_ITEMS, "values"),
    ];
    match counts.into_iter().find(|(count, limit, _)| count > limit) {
        Some((_, limit, kind)) => Err(ScenarioError::TooLarge(limit, kind)),
        None => Ok(()),
    }
}

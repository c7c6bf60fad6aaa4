//! Reads numbers, and makes names from a guest fit to show.

use std::{fmt, path::Path};

/// A name that demangles to more bytes than this is shown as the linker has it. Substitutions let
/// a short name stand for one that is exponentially longer.
const LONGEST_DEMANGLED: usize = 16 << 10;

/// Spells out the characters that would move a terminal's cursor, reorder its text or not show.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}'
        );
        let is_invisible = matches!(
            character,
            '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        );
        if character.is_control() || reorders || is_invisible {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// A path as [`printable`] text.
pub fn printable_path(path: &Path) -> String {
    printable(&path.display().to_string())
}

/// A C++ or Rust linker name as its source spells it; any other name as it is. Always printable.
pub fn demangled(name: &str) -> String {
    let rust = || {
        let (symbol, mut text) = (rustc_demangle::try_demangle(name).ok()?, Bounded::default());
        fmt::write(&mut text, format_args!("{symbol:#}")).ok().map(|()| text.0)
    };
    let cpp = || {
        let (symbol, mut text) = (cpp_demangle::Symbol::new(name).ok()?, Bounded::default());
        symbol.structured_demangle(&mut text, &Default::default()).ok().map(|()| text.0)
    };
    // Without the prefix, `f` and `i` would read as the types `float` and `int`.
    let source =
        if name.starts_with("_Z") || name.starts_with("_R") { rust().or_else(cpp) } else { None };
    printable(source.as_deref().unwrap_or(name))
}

#[derive(Default)]
struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() <= LONGEST_DEMANGLED { Ok(()) } else { Err(fmt::Error) }
    }
}

/// `name`, `name+0x10` or `name-0x8`: a place this many bytes from where `name` starts.
pub fn with_offset(name: &str, bytes: i64) -> String {
    match bytes {
        0 => name.to_owned(),
        1.. => format!("{name}+{bytes:#x}"),
        _ => format!("{name}-{:#x}", bytes.unsigned_abs()),
    }
}

/// A decimal number, or hex after `0x`.
pub fn parse_number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

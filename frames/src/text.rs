//! Reads numbers, and makes names from a guest fit to show.

use std::path::Path;

/// Spells out the characters that would move a terminal's cursor or reorder its text.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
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
    let rust = || Some(format!("{:#}", rustc_demangle::try_demangle(name).ok()?));
    let cpp = || cpp_demangle::Symbol::new(name).ok()?.demangle().ok();
    // Without the prefix, `f` and `i` would read as the types `float` and `int`.
    let source =
        if name.starts_with("_Z") || name.starts_with("_R") { rust().or_else(cpp) } else { None };
    printable(source.as_deref().unwrap_or(name))
}

/// A decimal number, or hex after `0x`.
pub fn parse_number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

//! Finds the directives whose files the compiler's list of headers would not show in time.

use std::path::Path;

use sparcwalk_files::Refusal;

use super::error::CompileError;

/// Refuses `#embed`, whose file is never listed, and the plain `#include` of a pipe or a device,
/// on which the compiler would spend all its time. A false alarm in a comment is the price.
pub fn check(source: &[u8], folder: &Path) -> Result<(), CompileError> {
    let text = spliced(&String::from_utf8_lossy(source));
    if operands_of("embed", &text).next().is_some() {
        return Err(CompileError::Embed);
    }
    let names = operands_of("include", &text).filter_map(|operand| {
        operand.trim_start().strip_prefix(['"', '<'])?.split(['"', '<', '>', '\n']).next()
    });
    for name in names {
        if folder.join(name).metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return Err(CompileError::Refused(name.to_owned(), Refusal::NotAFile));
        }
    }
    Ok(())
}

fn is_blank(sign: char) -> bool {
    sign.is_whitespace() || sign == '\0'
}

/// The text with each line that ends in a backslash joined to the next.
fn spliced(text: &str) -> String {
    let lines = text.replace("\r\n", "\n");
    let lines = lines.split_inclusive(['\n', '\r']);
    lines.map(|line| line.trim_end_matches(is_blank).strip_suffix('\\').unwrap_or(line)).collect()
}

/// What follows each use of a directive. A comment may stand between the `#` and its name.
fn operands_of<'a>(name: &'a str, text: &'a str) -> impl Iterator<Item = &'a str> {
    text.match_indices(name).filter_map(|(at, name)| {
        let before = text[..at].trim_end_matches(|sign| sign != '\n' && is_blank(sign));
        let after = &text[at + name.len()..];
        let is_whole = !after.starts_with(|sign: char| sign.is_ascii_alphanumeric() || sign == '_');
        (is_whole && ["#", "%:", "*/"].iter().any(|mark| before.ends_with(mark))).then_some(after)
    })
}

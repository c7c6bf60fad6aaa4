//! What coursework may do that GNU as refuses or reads otherwise.

use std::borrow::Cow;

use super::{
    cause::Cause,
    cursor::Cursor,
    error::{Diagnostic, Result},
    pass::Pass,
    sections::Class,
    source::Span,
    statement::{Statement, token_length},
    symbols::Definition,
    synthetic::is_instruction,
};
use crate::limits::REPORTS;

/// Blanks out stray commas and doubled `%` signs in text that has no comments.
pub fn tidy(clean: &mut [u8], file: u32, warnings: &mut Vec<Diagnostic>) {
    let mut offset = 0;
    for line in clean.split_mut(|byte| *byte == b'\n') {
        let text = line.trim_ascii_end();
        let span = Span { file, start: offset, end: offset + text.len() as u32 };
        for start in strays(&Statement { text: Cow::Borrowed(text), span }) {
            let sign = std::mem::replace(&mut line[(start - offset) as usize], b' ') as char;
            if warnings.len() < REPORTS {
                let span = Span { file, start, end: start + 1 };
                warnings.push(span.error(Cause::Stray(sign)));
            }
        }
        offset += line.len() as u32 + 1;
    }
}

fn strays(statement: &Statement) -> Vec<u32> {
    let mut cursor = Cursor::new(statement);
    while cursor.label().is_some() {}
    let name = cursor.name().unwrap_or_default().to_ascii_lowercase();
    let is_instruction = is_instruction(&name);
    // The arguments of a macro may be empty.
    if !is_instruction && (!name.starts_with('.') || name.starts_with(".i")) {
        return Vec::new();
    }
    // `be,a done` has a suffix, and `be, a` a label.
    let suffix = |ahead: &mut Cursor| {
        let word = ahead.eat(",").then(|| ahead.name())??.to_ascii_lowercase();
        (matches!(&*word, "a" | "pt" | "pn") && !ahead.at_end()).then_some(())
    };
    while cursor.attempt(suffix).is_some() {}
    let (mut rest, mut found, mut wants_operand) = (cursor.rest(), Vec::new(), true);
    while let [byte, after @ ..] = rest {
        let is_stray = match byte {
            b',' => after.is_empty() || is_instruction && wants_operand,
            b'%' => after.starts_with(b"%"),
            _ => false,
        };
        found.extend(is_stray.then(|| statement.span.end - rest.len() as u32));
        wants_operand = *byte == b',' || wants_operand && byte.is_ascii_whitespace();
        rest = &rest[token_length(rest)..];
    }
    found
}

impl Pass {
    pub fn warn(&mut self, warning: Diagnostic) {
        if self.warnings.len() < REPORTS {
            self.warnings.push(warning);
        }
    }

    /// In coursework, pads to a boundary and brings along the labels that wait there.
    pub fn align_itself(&mut self, alignment: u64, span: Span) -> Result<()> {
        if !self.dialect.is_course || self.sections.class() == Class::NotLoaded {
            return Ok(());
        }
        let gap = self.sections.gap_to(alignment);
        self.sections.emit(&[0], gap, span)?;
        let (here, mut has_moved) = (self.sections.here(), gap != 0);
        for id in std::mem::take(&mut self.fresh_labels) {
            if let Definition::Label(place) = &mut self.symbols.entries[id.0].definition
                && place.section == here.section
                && place.offset % alignment != 0
            {
                (*place, has_moved) = (here, true);
            }
        }
        if has_moved {
            let warning = span.error(Cause::Realigned(alignment));
            self.warn(warning.help(format!("put `.align {alignment}` before it and its label")));
        }
        Ok(())
    }

    /// In coursework, lets instructions run wherever they stand.
    pub fn admit_code(&mut self) {
        if self.dialect.is_course {
            let section = self.sections.section();
            section.class = match section.class {
                Class::Data => Class::WritableText,
                Class::ReadOnly => Class::Text,
                other => other,
            };
        }
    }

    /// In coursework, lets a variable that stands among the instructions be written.
    pub fn admit_variable(&mut self) {
        let section = self.sections.section();
        if self.dialect.is_course && !self.fresh_labels.is_empty() && section.class == Class::Text {
            section.class = Class::WritableText;
        }
    }
}

/// The size to which a directive's items align in coursework, if it makes variables.
pub fn item_size(directive: &str) -> Option<u64> {
    match directive {
        ".byte" | ".skip" | ".space" | ".zero" => Some(1),
        ".half" | ".short" | ".hword" => Some(2),
        ".word" | ".long" | ".int" | ".single" | ".float" => Some(4),
        ".double" | ".xword" | ".quad" => Some(8),
        _ => None,
    }
}

/// The section that a course program means by a name, with its class if the name implies none.
pub fn section(name: String) -> (String, Option<Class>) {
    let usual = format!(".{}", name.trim().trim_start_matches('.').to_ascii_lowercase());
    let is_note = [".debug", ".note", ".comment", ".stab"].iter().any(|it| name.starts_with(it));
    match Class::of_name(&usual) {
        Class::NotLoaded => (name, (!is_note).then_some(Class::Data)),
        _ => (usual, None),
    }
}

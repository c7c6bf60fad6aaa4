//! Recognises, in a statement that failed, the habits of other assemblers and of word processors.

use super::{directive, error::Diagnostic, source::Text, synthetic::is_instruction, units::Units};

/// Words that SPARC lacks, and what it has for them.
const FOREIGN: &[(&[&str], &str)] = &[
    (&["mul", "mult", "imul"], "multiply with `smul`, `umul` or `call .mul`"),
    (&["div", "idiv"], "divide with `call .div`, or with `sdiv` or `udiv` after setting %y"),
    (&["mod", "rem"], "take a remainder with `call .rem`"),
    (&["lw", "ldw", "ldr", "load"], "load a word with `ld [address], reg`"),
    (&["lb", "ldb", "ldrb"], "load a byte with `ldub` or `ldsb`"),
    (&["lh", "ldh", "ldrh"], "load a halfword with `lduh` or `ldsh`"),
    (&["sw", "str", "store"], "store a word with `st reg, [address]`"),
    (&["li", "la", "lea"], "load a constant or an address with `set value, reg`"),
    (
        &["beqz", "bnez", "cbz", "cbnz"],
        "test the register with `tst`, then branch with `be` or `bne`",
    ),
    (&["push", "pop"], "`save` makes a frame; keep values in %l0-%l7, or at `[%fp - 4]` and below"),
    (&["define", "include"], "m4 needs `(` right after the name, in a file named `.m`"),
];

/// Gives an error the help that fits its statement better than what it has.
pub fn explain(error: Diagnostic, texts: &[Text], units: &Units) -> Diagnostic {
    let Some((span, clean)) =
        error.span.and_then(|span| Some((span, units.clean.get(&(span.file as usize))?)))
    else {
        return error;
    };
    let (at, written) = (span.start as usize, &texts[span.file as usize].bytes);
    let start = memchr::memrchr(b'\n', &clean[..at]).map_or(0, |end| end + 1);
    let end = memchr::memchr(b'\n', &clean[at..]).map_or(clean.len(), |length| at + length);
    let before = String::from_utf8_lossy(&clean[start..at]);
    let failure = Failure {
        before: before.rsplit(':').next().unwrap_or_default().trim(),
        rest: &String::from_utf8_lossy(&clean[at..end]),
        follows_semicolon: written[..start].ends_with(b";"),
        has_help: error.help.is_some(),
    };
    let is_for_cpp = || defines_for_cpp(written, &clean[at..span.end as usize]);
    let cpp = "`#define` is a comment here: write `NAME = value`, or end the file's name in `.S`";
    match failure.advice().or_else(|| is_for_cpp().then(|| cpp.to_owned())) {
        Some(advice) => error.help(advice),
        None => error,
    }
}

fn defines_for_cpp(text: &[u8], name: &[u8]) -> bool {
    memchr::memmem::find_iter(text, "#define").any(|at| {
        let rest = text[at + "#define".len()..].trim_ascii_start().strip_prefix(name);
        matches!(rest, Some([b' ' | b'\t' | b'(', ..]))
    })
}

/// A statement, less its labels, cut where its error begins.
struct Failure<'a> {
    before: &'a str,
    rest: &'a str,
    follows_semicolon: bool,
    has_help: bool,
}

impl Failure<'_> {
    fn advice(&self) -> Option<String> {
        let Failure { before, rest, .. } = *self;
        let whole = format!("{before} {rest}").trim().to_ascii_lowercase();
        let is_prose = whole.chars().all(|sign| sign.is_alphanumeric() || " \t'".contains(sign))
            && (!self.has_help || whole.split_whitespace().count() > 2);
        let is_marked_number = (rest.strip_prefix(['$', '#'])).is_some_and(|rest| {
            rest.starts_with(|sign: char| sign.is_ascii_digit() || sign == '-')
        });
        let is_access = whole.starts_with("ld") || whole.starts_with("st");
        let in_address = before.rsplit_once('[').is_some_and(|(_, inside)| !inside.contains(']'));
        let is_third_term = before.matches('%').count() > usize::from(whole.starts_with("st"))
            && (rest.starts_with(['+', '-', '*'])
                || before.ends_with('-') && rest.starts_with('%'));
        let advice = if rest.starts_with(['“', '”', '‘', '’', '–', '—', '−']) {
            "this sign comes from a word processor: type it again as \", ' or -"
        } else if whole.contains('\x1b') {
            "the line holds a terminal's colour codes: save it as plain text"
        } else if self.follows_semicolon && is_prose {
            "`;` starts another statement; a comment starts with `!`"
        } else if before.is_empty() {
            return self.on_first_word(&whole);
        } else if is_marked_number {
            "a constant needs no `$` or `#`"
        } else if is_access && format!("{before}{rest}").contains("(%") && !whole.contains('[') {
            "an address goes in brackets, such as `[%fp - 4]`"
        } else if in_address && is_third_term && !self.has_help {
            "an address is `[reg + reg]` or `[reg + constant]`: work out any other in a register"
        } else {
            return None;
        };
        Some(advice.to_owned())
    }

    fn on_first_word(&self, statement: &str) -> Option<String> {
        let is_directive = |word: &str| directive::names().any(|name| name == word);
        let mut words = statement.split([' ', '\t', '(']).filter(|word| !word.is_empty());
        let (first, second) = (words.next()?, words.next());
        let is_name = |sign: char| sign.is_alphanumeric() || "_.".contains(sign);
        if is_instruction(first) || first.starts_with('.') || second == Some("=") {
            return None;
        }
        let foreign = FOREIGN.iter().find(|(words, _)| words.contains(&first));
        Some(match second {
            _ if first.starts_with(['@', '/']) => "a comment starts with `!`".to_owned(),
            _ if !first.chars().all(is_name) => return None,
            _ if is_directive(&format!(".{first}")) => format!("did you mean `.{first}`?"),
            _ if first.ends_with(".a") => format!("did you mean `{}`?", first.replace('.', ",")),
            _ if foreign.is_some() => foreign?.1.to_owned(),
            Some("equ" | ".equ") => "name a constant with `NAME = value`".to_owned(),
            Some(word) if is_directive(word) || is_instruction(word) && !self.has_help => {
                LABEL.to_owned()
            }
            None if !self.has_help => LABEL.to_owned(),
            _ => return None,
        })
    }
}

const LABEL: &str = "if this is a label, put `:` after it";

//! Assembly that goes through the C preprocessor.

const CONDITIONALS: [&str; 3] = ["if", "ifdef", "ifndef"];
const OTHERS: [&str; 4] = ["define", "undef", "include", "error"];

/// For each line: the word after its leading `#`, and all that follows the `#`.
fn directives(text: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    text.split(|byte| *byte == b'\n').map(|line| {
        let rest = line.trim_ascii_start().strip_prefix(b"#").unwrap_or_default();
        (words(rest.trim_ascii_start()).next().unwrap_or_default(), rest)
    })
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
}

/// Whether a line reads like `# if it is odd`.
fn is_prose(rest: &[u8]) -> bool {
    let is_plain = |word: &[u8]| word.first().is_some_and(u8::is_ascii_lowercase);
    let mut words = words(rest.trim_ascii_start());
    rest.first().is_some_and(u8::is_ascii_whitespace)
        && words.next() == Some(b"if")
        && words.take_while(|word| *word != b"defined").any(is_plain)
}

fn is_among(word: &[u8], names: &[&str]) -> bool {
    names.iter().any(|name| name.as_bytes() == word)
}

pub fn has_directives(text: &[u8]) -> bool {
    directives(text).any(|(word, _)| is_among(word, &CONDITIONALS) || is_among(word, &OTHERS))
}

/// The line of the first conditional that is no comment in prose.
pub fn first_conditional(text: &[u8]) -> Option<u32> {
    directives(text).find(|(word, _)| *word == b"endif")?;
    let opens = |(word, rest)| is_among(word, &CONDITIONALS) && !is_prose(rest);
    directives(text).position(opens).map(|index| index as u32 + 1)
}

/// Each line that is not blank, with the file and the line that it was made of.
pub fn marked_lines(output: &[u8]) -> impl Iterator<Item = (&[u8], &str, u32)> {
    let (mut file, mut number) = ("", 0u32);
    output.split_inclusive(|byte| *byte == b'\n').filter_map(move |line| {
        if let Some(marker) = line_marker(line) {
            (file, number) = marker;
            return None;
        }
        let own = number;
        number = number.saturating_add(1);
        (!line.trim_ascii().is_empty()).then_some((line, file, own))
    })
}

fn line_marker(line: &[u8]) -> Option<(&str, u32)> {
    let (number, rest) = str::from_utf8(line.strip_prefix(b"# ")?).ok()?.split_once(" \"")?;
    Some((rest.rsplit_once('"')?.0, number.parse().ok()?))
}

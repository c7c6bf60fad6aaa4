//! Takes off what pasting puts on a log.
//!
//! White space is taken out of the text and noted beside it, so a pattern matches however the
//! lines were wrapped or joined.

/// Spaces stood before a byte.
pub const SPACE: u8 = 1;
/// A line ended before it.
pub const BREAK: u8 = 2;
/// A `>` stood before it, which either quotes the line or closes a wrapped `<`.
pub const QUOTE: u8 = 4;
/// The line before it ended in `=`, which is either the log's own or a soft break of e-mail.
pub const EQUALS: u8 = 8;

/// A log without its white space, colours and time stamps.
pub struct Text {
    pub bytes: Vec<u8>,
    /// What stood before each byte, and after the last.
    pub gaps: Vec<u8>,
    lines: Vec<Line>,
}

/// A line that is not blank.
struct Line {
    start: usize,
    number: usize,
    width: usize,
}

/// How HTML and e-mail spell characters.
const SPELLINGS: [(&str, &str); 14] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&amp;", "&"),
    ("&quot;", "\""),
    ("&apos;", "'"),
    ("&nbsp;", " "),
    ("<br>", " "),
    ("<br/>", " "),
    ("<br />", " "),
    ("<p>", ""),
    ("=3d", "="),
    ("=20", " "),
    ("\u{feff}", ""),
    ("\u{200b}", ""),
];

/// How the ESC of a colour code gets shown.
const ESCAPES: [&str; 8] = ["\x1b", "^[", "\\033", "\\e", "\\x1b", "#033", "\u{241b}", "\u{fffd}"];

const MONTHS: &str = "jan feb mar apr may jun jul aug sep oct nov dec";

// In these shapes `9` is digits, `7` at most seven, `A` letters, `M` a month, `*` a word up to the
// shape's next sign, `_` spaces, and a space any spaces or none.
const TAGS: [&str; 3] = ["<span class=\"*\">", "</A>", "<pre>"];
const CLOCKS: [&str; 5] = ["9-9-9t9:9:9*", "9-9-9 9:9:9*", "9/9/9 9:9:9*", "M_9_9:9:9*", "9:9:9*"];
const SENDERS: [&str; 4] = [" kernel:", " * kernel:", " * *[7]:", " ->"];
const STAMPS: [&str; 13] = [
    "[ 9.9]",
    "[ 9.9 9.9]",
    "[ A9]",
    "[9:9:9*]",
    "[9-9-9 *]",
    "[9-9-9t*]",
    "[A A 9 9:9:9* 9]",
    "<9>",
    "kernel:",
    "debug - A (9):",
    "debug - A:",
    "info - ",
    "```",
];

impl Text {
    pub fn new(pasted: &str) -> Text {
        let mut text = Text { bytes: Vec::new(), gaps: Vec::new(), lines: Vec::new() };
        let (mut gap, mut plain) = (BREAK, String::new());
        let lines = pasted.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
        for (index, line) in lines.enumerate() {
            if index > 0 {
                gap |= BREAK;
            }
            plain.clear();
            decode(line, &mut plain);
            let start = text.bytes.len();
            text.push(plain.as_bytes(), &mut gap);
            if text.bytes.len() > start {
                text.lines.push(Line { start, number: index + 1, width: plain.chars().count() });
            }
        }
        text.gaps.push(gap);
        text
    }

    fn push(&mut self, mut line: &[u8], gap: &mut u8) {
        let start = self.bytes.len();
        while let [byte, rest @ ..] = line {
            let is_first = self.bytes.len() == start;
            if *byte == b' ' {
                // Indentation says nothing about where a word ends.
                *gap |= if is_first { 0 } else { SPACE };
            } else if *gap != 0 && *byte == b'>' {
                *gap |= QUOTE;
            } else if *byte == b'=' && rest.is_empty() {
                *gap |= EQUALS;
            } else if let Some(rest) = (*gap != 0).then(|| after_stamp(line, is_first)).flatten() {
                line = rest;
                continue;
            } else {
                self.bytes.push(*byte);
                self.gaps.push(std::mem::take(gap));
            }
            line = rest;
        }
    }

    fn line_at(&self, at: usize) -> usize {
        self.lines.partition_point(|line| line.start <= at).saturating_sub(1)
    }

    /// The number of the line that holds a byte.
    pub fn line_number(&self, at: usize) -> usize {
        self.lines[self.line_at(at)].number
    }

    /// Whether a word may go on over the gap before `at`: a line is not wrapped short of
    /// the width of the lines on either side.
    pub fn may_wrap(&self, at: usize) -> bool {
        self.is_widest(at, 1, 0)
    }

    /// Whether the line that ends before `at` looks wrapped, since none near it is wider.
    pub fn wraps(&self, at: usize) -> bool {
        self.is_widest(at, 4, 0) && !self.ends_paragraph(at)
    }

    /// The same, where the wrap may have moved a whole word to the next line.
    pub fn wraps_between_words(&self, at: usize) -> bool {
        let word =
            1 + self.gaps[at..].iter().skip(1).take(400).take_while(|&&gap| gap == 0).count();
        self.is_widest(at, 4, word) && !self.ends_paragraph(at)
    }

    /// Whether more blank lines stand before `at` than between the two lines before it.
    fn ends_paragraph(&self, at: usize) -> bool {
        let index = self.line_at(at);
        matches!(&self.lines[index.saturating_sub(2)..=index], [a, b, c] if c.number - b.number > b.number - a.number)
    }

    fn is_widest(&self, at: usize, before: usize, more: usize) -> bool {
        if self.gaps[at] & BREAK == 0 || at == 0 || at == self.bytes.len() {
            return false;
        }
        let index = self.line_at(at - 1);
        let mut near = self.lines.iter().take(index + 2).skip(index.saturating_sub(before));
        self.gaps[at] & EQUALS != 0 || near.all(|line| line.width <= self.lines[index].width + more)
    }
}

/// Writes a line without its colours and markup.
fn decode(mut line: &str, plain: &mut String) {
    while let Some(first) = line.chars().next() {
        let mut length = first.len_utf8();
        if first.is_ascii_alphanumeric() {
            plain.push(first);
        } else if first.is_whitespace() || first == '\0' {
            plain.push(' ');
        } else if let Some(rest) = after_markup(line) {
            length = line.len() - rest.len();
        } else if let Some((from, to)) = SPELLINGS.iter().find(|(from, _)| begins(line, from)) {
            plain.push_str(to);
            length = from.len();
        } else if let Some((character, rest)) = numbered_entity(line) {
            plain.push(if character.is_whitespace() { ' ' } else { character });
            length = line.len() - rest.len();
        } else if !first.is_control() {
            plain.push(first);
        }
        line = &line[length..];
    }
}

fn begins(line: &str, with: &str) -> bool {
    line.get(..with.len()).is_some_and(|head| head.eq_ignore_ascii_case(with))
}

fn numbered_entity(line: &str) -> Option<(char, &str)> {
    let line = line.strip_prefix("&#")?;
    let end = line.bytes().take(8).position(|byte| byte == b';')?;
    let code = match line[..end].strip_prefix(['x', 'X']) {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => line[..end].parse(),
    };
    Some((char::from_u32(code.ok()?).filter(|c| !c.is_control())?, &line[end + 1..]))
}

/// What follows a terminal's control sequence, or a tag of HTML.
fn after_markup(line: &str) -> Option<&[u8]> {
    if line.starts_with('<') {
        return TAGS.iter().find_map(|tag| after(line.as_bytes(), tag));
    }
    let escape =
        ESCAPES.iter().find(|escape| begins(line, escape)).map_or(0, |escape| escape.len());
    let rest = line[escape..].strip_prefix('[')?.as_bytes();
    let count =
        rest.iter().take(24).take_while(|byte| matches!(byte, b'0'..=b'9' | b';' | b'?')).count();
    let (last, rest) = rest[count..].split_first()?;
    let is_colour = count > 0 && last.eq_ignore_ascii_case(&b'm');
    (is_colour || escape > 0 && last.is_ascii_alphabetic()).then_some(rest)
}

/// What follows a time stamp, or the name that Docker puts first on a line.
fn after_stamp(line: &[u8], is_first: bool) -> Option<&[u8]> {
    let any = |line, shapes: &[&str]| shapes.iter().find_map(|shape| after(line, shape));
    any(line, &STAMPS)
        .or_else(|| any(line, &CLOCKS).map(|rest| any(rest, &SENDERS).unwrap_or(rest)))
        .or_else(|| {
            let rest = after(line, "* |").filter(|rest| rest.starts_with(b" "))?;
            // Within a line, only a container's numbered name tells it from the cell of a table.
            (is_first || line[..line.len() - rest.len()].iter().any(|byte| b"_-".contains(byte)))
                .then_some(rest)
        })
}

/// What follows a shape.
fn after<'a>(mut line: &'a [u8], shape: &str) -> Option<&'a [u8]> {
    let shape = shape.as_bytes();
    for (index, &sign) in shape.iter().enumerate() {
        let run = |is_in: &dyn Fn(&u8) -> bool| {
            line.iter().take(64).take_while(|byte| is_in(byte)).count()
        };
        let length = match sign {
            b' ' => run(&|byte| *byte == b' '),
            b'*' => run(&|byte| *byte != b' ' && Some(byte) != shape.get(index + 1)),
            b'_' => Some(run(&|byte| *byte == b' ')).filter(|&length| length > 0)?,
            b'7' => Some(run(&u8::is_ascii_digit)).filter(|length| (1..=7).contains(length))?,
            b'9' => Some(run(&u8::is_ascii_digit)).filter(|&length| length > 0)?,
            b'M' => MONTHS
                .split(' ')
                .find(|month| {
                    line.get(..3).is_some_and(|head| head.eq_ignore_ascii_case(month.as_bytes()))
                })?
                .len(),
            b'A' => Some(run(&u8::is_ascii_alphabetic)).filter(|&length| length > 0)?,
            _ => line.first().filter(|byte| byte.eq_ignore_ascii_case(&sign)).map(|_| 1)?,
        };
        line = &line[length..];
    }
    Some(line)
}

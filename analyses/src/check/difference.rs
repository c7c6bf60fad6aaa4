//! Says how the result of a rerun differs from that of the first run.

use sparcwalk_session::{Ending, Tape};

/// How many bytes of a line are shown on either side of the first that differs.
const SHOWN: usize = 60;
const STREAMS: [&str; 2] = ["the output", "standard error"];

/// `None` if the two runs, each at its ending, have the same status and output.
pub(super) fn describe(rerun: (&Tape, &Ending), usual: (&Tape, &Ending)) -> Option<String> {
    let ending = match rerun.1 {
        ending if ending.status() == usual.1.status() => None,
        Ending::StepLimit(limit) => {
            Some(format!("the program still runs after {limit} steps, where otherwise {}", usual.1))
        }
        ending => Some(format!("{ending}, where otherwise {}", usual.1)),
    };
    let (tape, usual_tape) = (rerun.0, usual.0);
    let output = (tape.output_digest() != usual_tape.output_digest()).then(|| {
        let streams = STREAMS.iter().zip(tape.kept_output()).zip(usual_tape.kept_output());
        let mut lines = streams.filter_map(|((name, got), usual)| first_line(name, got, usual));
        lines.next().unwrap_or("the output differs, past the part that is kept".to_owned())
    });
    ending.into_iter().chain(output).reduce(|ending, output| format!("{ending}; and {output}"))
}

fn first_line(stream: &str, got: &[u8], usual: &[u8]) -> Option<String> {
    let same = got.iter().zip(usual).take_while(|(a, b)| a == b).count();
    let start = got[..same].iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
    let number = got[..start].iter().filter(|byte| **byte == b'\n').count() + 1;
    let quote = |bytes: &[u8]| {
        let Some(line) = bytes[start..].split_inclusive(|byte| *byte == b'\n').next() else {
            return "missing".to_owned();
        };
        let column = same - start;
        let (from, to) = (column.saturating_sub(SHOWN), line.len().min(column + SHOWN));
        let dots = |is_cut| if is_cut { "..." } else { "" };
        let mut text = String::new();
        for chunk in line[from..to].utf8_chunks() {
            text.extend(chunk.valid().escape_debug());
            text.extend(chunk.invalid().escape_ascii().map(char::from));
        }
        format!("{}\"{text}\"{}", dots(from > 0), dots(to < line.len()))
    };
    (got != usual).then(|| {
        let (got, usual) = (quote(got), quote(usual));
        format!("line {number} of {stream} is {got}, where otherwise it is {usual}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_lines_are_shown_as_plain_text() {
        let line = |got: &[u8], usual: &[u8]| first_line("it", got, usual).unwrap();
        assert_eq!(
            line(b"a\n\x1b[2J\xff\n", "a\n\u{e9}\n".as_bytes()),
            "line 2 of it is \"\\u{1b}[2J\\xff\\n\", where otherwise it is \"\u{e9}\\n\""
        );
        assert_eq!(line(b"a\n", b"a\nb"), "line 2 of it is missing, where otherwise it is \"b\"");
        let long = line(&[b'x'; 9000], &[[b'x'; 5000], [b'y'; 5000]].concat());
        assert!(long.len() < 400 && long.contains("xy"), "{long}");
    }
}

//! Recognises what compilers write.

use rustc_hash::FxHashSet;

/// Each offset in compiled text at which the code of a line of the C file begins.
pub fn lines(assembly: &[u8]) -> Vec<(u32, u32)> {
    let (mut headers, mut lines, mut offset) = (FxHashSet::default(), vec![(0, 1)], 0);
    for line in assembly.split_inclusive(|byte| *byte == b'\n') {
        let text = String::from_utf8_lossy(line);
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            [".file", file, .., name] if name.ends_with(".h\"") => {
                headers.insert(file.to_owned());
            }
            [".loc", file, number, ..] if !headers.contains(file) => {
                lines.extend(number.parse().map(|number| (offset, number)));
            }
            _ => {}
        }
        offset += line.len() as u32;
    }
    lines
}

/// Whether a statement is one with which a compiler signs its output.
pub fn is_signature(statement: &[u8]) -> bool {
    let has = |text: &str| memchr::memmem::find(statement, text.as_bytes()).is_some();
    statement.starts_with(b".ident") && (has("GCC") || has("clang"))
        || statement.starts_with(b".file") && [".c\"", ".cc\"", ".cpp\""].into_iter().any(has)
}

/// Whether compiled code is for the 64-bit ABI, which it does not say outright.
pub fn is_64_bit<'a>(statements: impl Iterator<Item = &'a [u8]>) -> bool {
    let mut leaning = 0i64;
    for statement in statements {
        let text = String::from_utf8_lossy(statement).replace(['\t', ' '], "");
        let starts = |names: &[&str]| names.iter().any(|name| text.starts_with(name));
        let number_after = |mark: &str| {
            let rest = text.split_once(mark)?.1.trim_start_matches(['+', '-']);
            rest.split([']', ',']).next()?.parse::<u32>().ok()
        };
        // The bias makes every aligned offset from the sp odd.
        let offset = number_after("[%fp").or_else(|| number_after("[%sp"));
        if starts(&[".register", ".xword", ".uaxword", "ldx[%l7+", "sethi%h44(", "sethi%hh("]) {
            return true;
        } else if starts(&["ld[%l7+%"]) && text.contains("%gdop(") {
            return false;
        } else if let Some(offset) = offset.filter(|_| starts(&["ld[", "st%", "ldx[", "stx%"])) {
            return offset % 2 == 1;
        } else if let Some(size) = number_after("save%sp,") {
            if size < 128 || size % 16 != 0 {
                return false;
            }
            leaning += 1;
        } else if let Some(offset) = number_after("add%fp,") {
            leaning += if offset % 2 == 1 { 2 } else { -2 };
        }
    }
    leaning > 0
}

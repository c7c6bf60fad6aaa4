//! The built-in library: the code that is linked to a program for the names that it leaves undefined.
//!
//! Most routines are a trap and a return, and the simulator does their work.

mod routine;

use std::{collections::BTreeSet, fmt::Write};

pub use routine::Routine;
use sparcwalk_isa::Arch;

/// The software trap by which a [`Routine`] asks for its work to be done.
pub const LIBRARY_TRAP: u8 = 0x70;

/// What is written in assembly: each piece, with the names that it defines.
const PIECES: &[(&[&str], &str)] = &[
    (&["_start"], include_str!("start.s")),
    (&["stdin", "stdout", "stderr", "__iob", "_iob"], include_str!("streams.s")),
    (&["errno", "__errno_location", "___errno"], include_str!("errno.s")),
    (&["__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc"], include_str!("ctype.s")),
    (&["qsort"], include_str!("qsort.s")),
];

/// Every name that the library defines.
pub fn names() -> impl Iterator<Item = &'static str> {
    let pieces = PIECES.iter().flat_map(|(names, _)| *names);
    Routine::NAMES.iter().map(|(name, _)| name).chain(pieces).copied()
}

/// Source that defines `wanted`, and makes only those names global. Its `_start` calls `main`.
pub fn source(wanted: &BTreeSet<&str>, main: &str, arch: Arch) -> String {
    let is_protected = u8::from(wanted.contains("__stack_chk_fail"));
    let mut text = format!(".Lword = {}\n.Lprotected = {is_protected}\n", arch.word_size());
    if wanted.contains("_start") {
        let _ = writeln!(text, ".Lmain = {main}");
    }
    for (_, piece) in PIECES.iter().filter(|(all, _)| all.iter().any(|it| wanted.contains(it))) {
        text += ".text\n.align 4\n";
        text += piece;
    }
    text += ".text\n.align 4\n";
    for name in wanted {
        let _ = writeln!(text, ".global {name}");
        if Routine::named(name).is_some() {
            let _ = writeln!(text, "{name}: ta {LIBRARY_TRAP}; retl; nop");
            let _ = writeln!(text, ".type {name}, #function; .size {name}, . - {name}");
        }
    }
    text
}

//! The built-in library: the code that is linked to a program for the names that it leaves undefined.
//!
//! Most routines are a trap and a return, and the simulator does their work.

mod routine;

use std::{collections::BTreeSet, fmt::Write};

pub use routine::Routine;
use sparcwalk_isa::Arch;

/// The software trap by which a [`Routine`] asks for its work to be done.
pub const LIBRARY_TRAP: u8 = 0x70;

/// Where a program that forgets to end arrives. It would otherwise run on into the library.
const GUARD: &str = "past_the_last_instruction: nop; unimp
.type past_the_last_instruction, #function\n";

/// SunOS 4 puts an underscore before each name from C.
pub const SUNOS_MAIN: &str = "_main";

/// A part that is written in assembly, where `ldn` and `stn` load and store a pointer.
struct Piece {
    defines: &'static [&'static str],
    uses: &'static [&'static str],
    text: &'static str,
}

const PIECES: &[Piece] = &[
    Piece { defines: &["_start"], uses: &[], text: include_str!("start.s") },
    Piece {
        defines: &["stdin", "stdout", "stderr", "__iob", "_iob"],
        uses: &[],
        text: include_str!("streams.s"),
    },
    Piece {
        defines: &["errno", "__errno_location", "___errno"],
        uses: &[],
        text: include_str!("errno.s"),
    },
    Piece {
        defines: &["__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc"],
        uses: &[],
        text: include_str!("ctype.s"),
    },
    Piece {
        defines: &[
            "__ctype",
            "_ctype",
            "_ctype_",
            "__ctype_mask",
            "__trans_upper",
            "__trans_lower",
        ],
        uses: &[],
        text: include_str!("sun_ctype.s"),
    },
    Piece {
        defines: &["qsort"],
        uses: &["__libc_malloc", "__libc_free", "__libc_memmove", "__libc_abort"],
        text: include_str!("qsort.s"),
    },
    Piece { defines: &["bsearch"], uses: &[], text: include_str!("bsearch.s") },
    Piece {
        defines: &["atexit", "__cxa_atexit", "__dso_handle"],
        uses: &["atexit", "__libc_malloc", "_exit"],
        text: include_str!("exit.s"),
    },
    Piece {
        defines: &[
            "setjmp",
            "_setjmp",
            "sigsetjmp",
            "__sigsetjmp",
            "longjmp",
            "_longjmp",
            "siglongjmp",
            "__longjmp_chk",
        ],
        uses: &[],
        text: include_str!("setjmp.s"),
    },
    Piece {
        defines: &[
            "signal",
            "sigset",
            "__sysv_signal",
            "raise",
            "kill",
            "alarm",
            "pause",
            "sleep",
            "usleep",
            "nanosleep",
        ],
        uses: &["errno"],
        text: include_str!("signal.s"),
    },
    Piece {
        defines: &["optarg", "optind", "opterr", "optopt"],
        uses: &[],
        text: include_str!("getopt.s"),
    },
];

/// Every name that the library defines.
pub fn names() -> impl Iterator<Item = &'static str> {
    let pieces = PIECES.iter().flat_map(|piece| piece.defines);
    Routine::NAMES.iter().map(|(name, _)| name).chain(pieces).copied()
}

/// Source that defines `wanted`, and makes only those names global. Its `_start` calls `main`.
pub fn source(wanted: &BTreeSet<&str>, main: &str, arch: Arch, has_constructors: bool) -> String {
    let mut needed = wanted.clone();
    needed.extend(has_constructors.then_some("atexit"));
    // The simulator finds the variables of `getopt`, and the size of a `FILE`, by their symbols.
    needed.extend(wanted.iter().any(|name| name.contains("getopt")).then_some("optind"));
    needed.extend((main == SUNOS_MAIN).then_some("_iob"));
    let pieces = |needed: &BTreeSet<&str>| -> Vec<&Piece> {
        PIECES.iter().filter(|piece| piece.defines.iter().any(|it| needed.contains(it))).collect()
    };
    needed.extend(pieces(&needed).iter().flat_map(|piece| piece.uses));
    let handles_exit = needed.contains("atexit");
    let mut text = format!(".Lword = {}\n{GUARD}", arch.word_size());
    for (name, holds) in [
        (".Lprotected", wanted.contains("__stack_chk_fail")),
        (".Lsunos", main == SUNOS_MAIN),
        (".Lconstructors", has_constructors),
        (".Lhandles_exit", handles_exit),
    ] {
        let _ = writeln!(text, "{name} = {}", u8::from(holds));
    }
    if wanted.contains("_start") {
        let _ = writeln!(text, ".Lmain = {main}");
    }
    if has_constructors {
        text += include_str!("constructors.s");
    }
    let (load, store) = if arch.is_64_bit() { (" ldx ", " stx ") } else { (" ld ", " st ") };
    for piece in pieces(&needed) {
        text += ".text\n.align 4\n";
        text += piece.text;
    }
    text += ".text\n.align 4\n";
    for name in needed {
        if wanted.contains(name) {
            let _ = writeln!(text, ".global {name}");
        }
        let is_in_piece = handles_exit && name == "exit";
        if Routine::named(name).is_some() && !is_in_piece {
            let _ = writeln!(text, "{name}: ta {LIBRARY_TRAP}; retl; nop");
            let _ = writeln!(text, ".type {name}, #function; .size {name}, . - {name}");
        }
    }
    text.replace(" ldn ", load).replace(" stn ", store)
}

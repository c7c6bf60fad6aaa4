//! A log says the same however it was pasted, and a cut one says nothing new.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sparcwalk_crashes::{Crash, Older, foreign_architecture, read_log};

use crate::{only, sample};

const SAMPLES: [&str; 17] = [
    "grmon",
    "hotspot-linux-32",
    "hotspot-solaris-64",
    "oops-32",
    "oops-64",
    "oops-compat",
    "qemu-error-mode",
    "qemu-monitor-v9",
    "qemu-old",
    "qemu-user-v8",
    "qemu-user-v8plus",
    "qemu-user-v9",
    "rtems-5",
    "rtems-7",
    "tsim",
    "zephyr-2.5",
    "zephyr-4",
];

const PREFIXES: [&str; 16] = [
    "",
    "> ",
    "> >> > ",
    "    ",
    "\t",
    "[   71.140341] ",
    "<4>[ 5.000001][  T812] ",
    "[Thu Dec 31 13:00:00 2026] ",
    "Jan  5 20:40:28 ultra kernel: ",
    "Dec 31 13:00:00 host app[12]: ",
    "2026-12-31T13:00:00.1234567Z ",
    "[2026-12-31 13:00:00.123] ",
    "13:00:00.123 -> ",
    "board_1  | ",
    "DEBUG   - QEMU (4242): ",
    "2026-12-31T13:00:00+01:00 ultra kernel: [ 9.081187] ",
];
const COLOURS: [[&str; 2]; 4] =
    [["", ""], ["\x1b[1;31m", "\x1b[0m"], ["^[[31m", "^[[0m"], ["[1;31m", "[0m"]];
const ENDINGS: [&str; 5] = ["\n", "\r\n", "\r", "\n\n", " "];
const SPELLINGS: [fn(&str) -> String; 5] = [
    str::to_owned,
    str::to_uppercase,
    str::to_lowercase,
    |text| text.replace(' ', "\u{a0}"),
    |text| {
        text.replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&#34;")
            .replace("  ", "&nbsp; ")
    },
];

/// Names keep the case that they were pasted in, and a wrap may swallow a space in one.
fn essence(crash: &Crash) -> String {
    format!("{:x?}", Crash { line: 0, ..crash.clone() }).to_lowercase().replace(' ', "")
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    let pieces = |line: &str| {
        line.as_bytes()
            .chunks(width)
            .map(|piece| String::from_utf8(piece.into()).unwrap())
            .collect::<Vec<_>>()
    };
    text.lines()
        .flat_map(|line| {
            if line.is_empty() || line.contains('\x1b') { vec![line.into()] } else { pieces(line) }
        })
        .collect()
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() })]

    #[test]
    fn pasting_changes_nothing(
        name in prop::sample::select(&SAMPLES[..]),
        prefix in prop::sample::select(&PREFIXES[..]),
        [on, off] in prop::sample::select(&COLOURS[..]),
        ending in prop::sample::select(&ENDINGS[..]),
        stamp in prop::sample::select(&["", "", "[   71.140341] "][..]),
        spelling in 0..SPELLINGS.len(),
        width in prop_oneof![Just(1000), 20..100usize],
    ) {
        let clean = sample(name);
        // Joining the pieces of a word with a space makes two words of it.
        let stamped: String = clean.lines().map(|line| format!("{stamp}{line}\n")).collect();
        let lines = wrap(&stamped, if ending == " " { 1000 } else { width });
        let log: String = lines.iter().map(|line| format!("{prefix}{on}{line}{off}{ending}")).collect();
        let pasted = SPELLINGS[spelling](&format!("\u{feff}It died:\n```text\n{log}\n```\nAny idea?\n"));
        prop_assert_eq!(essence(&only(&pasted)), essence(&only(&clean)), "{}", pasted);
    }

    #[test]
    fn damage_never_panics(
        name in prop::sample::select(&SAMPLES[..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..20usize, "f{8}|f{16}|0{8}|[ -~\n\u{e9}\u{1b}]{0,3}"), 1..12),
    ) {
        let mut bytes = sample(name).into_bytes();
        for (place, length, with) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length), with.bytes());
        }
        let text = String::from_utf8_lossy(&bytes);
        foreign_architecture(&text);
        prop_assert!(read_log(&text).iter().all(|crash| crash.line > 0 && crash.threads.len() == 1));
    }
}

#[test]
fn wrapping_at_a_column_changes_nothing() {
    for name in SAMPLES {
        let clean = sample(name);
        let expected = essence(&only(&clean));
        for width in (20..=clean.lines().map(str::len).max().unwrap().min(130)).step_by(3) {
            let wrapped = wrap(&clean, width).join("\n") + "\n";
            assert_eq!(essence(&only(&wrapped)), expected, "{wrapped}");
        }
    }
}

#[test]
fn wrapping_between_words_changes_nothing() {
    for (name, width) in
        SAMPLES.into_iter().flat_map(|name| [56, 64, 72, 80].map(|width| (name, width)))
    {
        let (clean, mut wrapped) = (sample(name), String::new());
        for mut line in clean.lines() {
            while let Some(space) = line.get(..=width).and_then(|head| head.rfind(' ')) {
                wrapped.extend([&line[..space], "\n"]);
                line = &line[space + 1..];
            }
            wrapped.extend([line, "\n"]);
        }
        assert_eq!(essence(&only(&wrapped)), essence(&only(&clean)), "{wrapped}");
    }
}

/// Every value that a crash gives, with what it is the value of.
fn facts(crash: &Crash) -> BTreeSet<String> {
    let (thread, cause) = (&crash.threads[0], &crash.cause);
    let mut facts = vec![format!("pc {}", thread.pc)];
    macro_rules! known {
        ($($field:expr),*) => { $(facts.extend($field.iter().map(|value| format!("{} {value:x?}", stringify!($field))));)* };
    }
    known!(
        cause.trap,
        cause.signal,
        cause.address,
        crash.files.iter().map(|file| file.base).collect::<Vec<_>>()
    );
    known!(
        thread.name,
        thread.npc,
        thread.cwp,
        thread.window_count,
        thread.supervisor,
        thread.ccr,
        thread.y,
        thread.fsr,
        thread.floats,
        thread.stack
    );
    known!(Some(thread.older).filter(|older| matches!(older, Older::Wim(_) | Older::Live(1..))));
    let registers = thread.globals_and_outs.iter().chain(thread.windows.iter().flatten());
    facts.extend(
        registers
            .enumerate()
            .filter_map(|(number, value)| Some(format!("r{number} {:x}", (*value)?))),
    );
    let Crash { memory, names, backtrace, .. } = crash;
    facts.extend(
        memory.iter().flat_map(|run| {
            (run.address.0..).zip(&run.bytes).map(|byte| format!("byte {byte:x?}"))
        }),
    );
    facts.extend(names.iter().map(|name| format!("{} at {}", name.name, name.code.start)));
    for (depth, frame) in backtrace.iter().enumerate() {
        facts.extend(frame.pc.map(|pc| format!("#{depth} {pc}")));
        facts.extend(frame.text.iter().map(|text| format!("#{depth} {text}")));
    }
    facts.into_iter().collect()
}

#[test]
fn a_cut_log_says_nothing_new() {
    for name in SAMPLES {
        let text = sample(name);
        let whole = facts(&only(&text));
        for cut in (0..text.len()).step_by(1 + text.len() / 150) {
            for part in [&text[..cut], &text[cut..]] {
                for crash in read_log(part) {
                    // With its registers gone, a debugger's live windows can only be given as memory.
                    let is_links_only =
                        matches!(name, "grmon" | "tsim") && crash.threads[0].supervisor.is_none();
                    let new: Vec<_> = facts(&crash)
                        .into_iter()
                        .filter(|fact| {
                            !(whole.contains(fact) || is_links_only && fact.starts_with("byte"))
                        })
                        .collect();
                    assert!(new.is_empty(), "{part}\n{new:?}");
                }
            }
        }
    }
}

#[test]
fn a_cut_number_takes_no_digits_from_the_next_line() {
    let text = sample("qemu-error-mode");
    let cut = &text[..text.find("4000001c").unwrap() + 7];
    for next in ["\n```\n", "\nA guess?\n", "\n1. Run it.\n", "\nbad luck\n"] {
        assert_eq!(
            only(&format!("{cut}{next}")).threads[0].windows[0][14..],
            [Some(0x400fff40), None],
            "{next}"
        );
    }
}

#[test]
fn several_crashes_stay_several() {
    for first in SAMPLES {
        for second in SAMPLES.into_iter().filter(|&second| second != first) {
            let texts = [sample(first), sample(second)];
            let both: Vec<_> = read_log(&texts.join("and then\n")).iter().map(essence).collect();
            assert_eq!(both, texts.map(|text| essence(&only(&text))), "{first}, {second}");
        }
    }
}

#[test]
fn a_quoted_crash_is_the_same_crash() {
    for name in SAMPLES {
        let text = sample(name);
        let quoted: String = text.lines().map(|line| format!("> {line}\n")).collect();
        assert_eq!(only(&format!("{text}\nYou wrote:\n{quoted}")), only(&text), "{name}");
    }
}

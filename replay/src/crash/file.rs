//! Tells the kind of a crash file from its contents, and reads the crash that is picked.

use std::{fs::File, io::Read, path::Path};

use sparcwalk_crashes::{Crash, foreign_architecture, read_log};
use sparcwalk_program::is_elf;
use sparcwalk_session::Error;

use super::{CrashFile, core::read_core, fault, saved::Saved};
use crate::{capture::Capture, scenario::Scenario};

/// The most bytes of a log.
const LOG_LIMIT: u64 = 256 << 20;
/// So many of a file's crashes are listed.
const MOST_LISTED: usize = 10;

pub(super) enum Contents {
    Capture(Box<Capture>),
    Saved(Box<Saved>),
}

pub(super) fn read(named: &CrashFile) -> Result<Contents, Error> {
    let path = &named.path;
    let failed = |error: std::io::Error| Error::in_file(path, error);
    let (mut file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    (&mut file).take(8).read_to_end(&mut bytes).map_err(failed)?;
    if is_elf(&bytes) {
        let core = read_core(file).map_err(|cause| Error::in_file(path, cause))?;
        return pick(named, vec![Contents::Saved(Box::new(core))]);
    }
    if let Some(cause) = unreadable_kind(&bytes) {
        return Err(Error::in_file(path, cause));
    }
    file.take(LOG_LIMIT).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > LOG_LIMIT {
        return Err(Error::in_file(path, format!("a log has at most {} MiB", LOG_LIMIT >> 20)));
    }
    // A serial line garbles bytes, and the rest of the log is good all the same.
    let text = String::from_utf8_lossy(&bytes);
    let json = text.trim_start_matches('\u{feff}').trim_start();
    if json.starts_with('{') && json.contains("\"steps\"") {
        return pick(named, captures(path, json)?);
    }
    let crashes = read_log(&text).into_iter().map(Saved::of_log);
    match crashes.map(|saved| Contents::Saved(Box::new(saved))).collect::<Vec<_>>() {
        none if none.is_empty() => Err(Error::in_file(path, no_crash(&text))),
        crashes => pick(named, crashes),
    }
}

fn unreadable_kind(start: &[u8]) -> Option<&'static str> {
    match start {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("it is UTF-16 text; save it as UTF-8"),
        [0x1f, 0x8b, ..]
        | [0x28, 0xb5, 0x2f, 0xfd, ..]
        | [0x04, 0x22, 0x4d, 0x18, ..]
        | [0xfd, b'7', b'z', b'X', b'Z', ..] => Some("it is compressed; unpack it first"),
        _ => None,
    }
}

fn no_crash(text: &str) -> String {
    match foreign_architecture(text) {
        Some(other) => format!("it holds a crash of {other}, not of SPARC"),
        None => "it holds no crash: neither a core, a capture, nor the registers that RTEMS, \
                 Zephyr, QEMU, GRMON, TSIM, Linux or HotSpot print"
            .to_owned(),
    }
}

fn captures(path: &Path, json: &str) -> Result<Vec<Contents>, Error> {
    let captures = Scenario::parse(path, json)?.into_captures();
    if captures.is_empty() {
        return Err(Error::in_file(path, "it is a scenario that holds no capture"));
    }
    Ok(captures.into_iter().map(|capture| Contents::Capture(Box::new(capture))).collect())
}

fn pick(named: &CrashFile, mut all: Vec<Contents>) -> Result<Contents, Error> {
    let count = all.len();
    let cause = match named.pick.map(usize::from) {
        None if count == 1 => return Ok(all.remove(0)),
        Some(number) if number <= count => return Ok(all.swap_remove(number - 1)),
        Some(number) => format!("--pick {number} is past its last crash, which is number {count}"),
        None => {
            let listed = (1..).zip(&all).take(MOST_LISTED).map(|(number, it)| match it {
                Contents::Capture(capture) => format!("{number}: at {}", capture.at),
                Contents::Saved(saved) => {
                    let Crash { line, threads, .. } = &saved.crash;
                    let what = fault::event(&saved.crash).unwrap_or("a stop".to_owned());
                    format!("{number}: line {line}, {what} at {}", threads[0].pc)
                }
            });
            let more = (count > MOST_LISTED).then(|| "...".to_owned());
            let list = listed.chain(more).collect::<Vec<_>>().join("; ");
            format!("it holds {count} crashes; choose one with --pick N ({list})")
        }
    };
    Err(Error::in_file(&named.path, cause))
}

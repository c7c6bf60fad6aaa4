//! Splits a log into its reports, and gives each to the reader of its format.

mod draft;
mod hotspot;
mod leon;
mod oops;
mod pattern;
mod qemu;
mod rtems;
mod text;

use std::collections::HashMap;

use crate::Crash;
use pattern::Span;
use text::Text;

/// A kind of report.
struct Format {
    /// Patterns that only such a report holds. The first one found begins it.
    marks: &'static [(Place, &'static str)],
    /// How far, in bytes, a report may go on after a mark.
    reach: usize,
    read: fn(Span) -> Option<Crash>,
}

/// Where a mark stands in its report.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Once, and after those of a lower rank.
    Once(u8),
    /// Any number of times, and after those of a lower rank.
    Often(u8),
    /// After its end.
    After,
}

const FORMATS: [Format; 5] =
    [rtems::FORMAT, qemu::FORMAT, oops::FORMAT, hotspot::FORMAT, leon::FORMAT];

/// The marks of one report so far.
struct Report {
    format: usize,
    start: usize,
    end: usize,
    rank: u8,
}

/// Every crash that `text` holds, in order.
pub fn read_log(text: &str) -> Vec<Crash> {
    let text = Text::new(text);
    let whole = Span::whole(&text);
    let mut crashes: Vec<Crash> = Vec::new();
    let mut by_pc: HashMap<_, Vec<usize>> = HashMap::new();
    for report in reports(whole) {
        let Some(mut crash) =
            (FORMATS[report.format].read)(whole.from(report.start).to(report.end))
        else {
            continue;
        };
        crash.line = text.line_number(report.start);
        let alike = by_pc.entry((report.format, crash.threads[0].pc)).or_default();
        // Looking back only so far keeps a trace of many dumps linear.
        match alike.iter().rev().take(16).find(|&&index| agree(&crashes[index], &crash)) {
            Some(&index) => merge(&mut crashes[index], crash),
            None => {
                alike.push(crashes.len());
                crashes.push(crash);
            }
        }
    }
    crashes
}

fn reports(whole: Span) -> Vec<Report> {
    let marks = FORMATS.iter().enumerate().flat_map(|(index, format)| {
        format.marks.iter().map(move |&(place, pattern)| ((index, place), pattern))
    });
    let (places, patterns): (Vec<_>, Vec<_>) = marks.unzip();
    let mut reports: Vec<Report> = Vec::new();
    for found in whole.all(&patterns) {
        let (format, place) = places[found.pattern];
        let last = reports.last_mut().filter(|last| found.start < last.end);
        let (rank, may_repeat) = match place {
            Place::Once(rank) => (rank, false),
            Place::Often(rank) => (rank, true),
            Place::After => {
                last.into_iter()
                    .filter(|last| last.format == format)
                    .for_each(|last| last.end = found.start);
                continue;
            }
        };
        let end = found.rest.start + FORMATS[format].reach;
        match last {
            Some(last)
                if last.format == format
                    && (last.rank < rank || last.rank == rank && may_repeat) =>
            {
                (last.end, last.rank) = (end, rank);
            }
            _ => {
                last.into_iter().for_each(|last| last.end = found.start);
                reports.push(Report { format, start: found.start, end, rank });
            }
        }
    }
    reports
}

/// Whether two reports at one pc differ in nothing that both give, as a quotation and its original do.
fn agree(one: &Crash, other: &Crash) -> bool {
    fn same<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
        one.is_none() || other.is_none() || one == other
    }
    let (a, b) = (&one.threads[0], &other.threads[0]);
    let windows = a.windows.iter().flatten().zip(b.windows.iter().flatten());
    a.globals_and_outs.iter().zip(&b.globals_and_outs).chain(windows).all(|(a, b)| same(a, b))
        && one.backtrace.iter().zip(&other.backtrace).all(|(a, b)| same(&a.pc, &b.pc))
        && same(&a.name, &b.name)
        && same(&a.npc, &b.npc)
        && same(&a.cwp, &b.cwp)
        && same(&one.cause.trap, &other.cause.trap)
        && same(&one.cause.signal, &other.cause.signal)
        && same(&one.cause.address, &other.cause.address)
}

/// Keeps the fuller of two reports of one crash, with the cause that either gives.
fn merge(kept: &mut Crash, mut other: Crash) {
    let size = |crash: &Crash| {
        let thread = &crash.threads[0];
        let registers =
            thread.windows.iter().flatten().chain(&thread.globals_and_outs).flatten().count();
        let bytes: usize = crash.memory.iter().map(|memory| memory.bytes.len()).sum();
        let rest =
            [thread.npc.is_some(), thread.cwp.is_some(), thread.y.is_some()].map(usize::from);
        registers
            + bytes
            + thread.floats.len()
            + crash.backtrace.len()
            + crash.files.len()
            + rest.iter().sum::<usize>()
    };
    if size(&other) > size(kept) {
        std::mem::swap(kept, &mut other);
    }
    let cause = &mut kept.cause;
    cause.is_error_mode |= other.cause.is_error_mode;
    cause.trap = cause.trap.or(other.cause.trap);
    cause.address = cause.address.or(other.cause.address);
    cause.signal = cause.signal.take().or(other.cause.signal);
    cause.message = cause.message.take().or(other.cause.message);
    kept.threads[0].name = kept.threads[0].name.take().or(other.threads[0].name.take());
}

/// What the crash logs of other processors hold.
const FOREIGN: [(&str, &[&str]); 6] = [
    ("x86-64", &["rip: {x}:", "rip: {q}", "rax={q}", "-amd64 {j})"]),
    ("x86", &["eip: {x}", "eip is at", "eax={8}", "-x86 {j})"]),
    ("AArch64", &["x29: {q}", "elr_eln:", "-aarch64 {j})"]),
    ("ARM", &["xpsr: {8}", "xpsr = {8}", "cpsr = {8}", "lr is at", "r14/lr:", "linux-arm {j})"]),
    ("RISC-V", &["mcause: {d}", "mepc: {x}", "badaddr: {w} cause:", "-riscv64 {j})"]),
    ("PowerPC", &["nip: {w} lr:", "-ppc64 {j})"]),
];

/// The processor whose crash `text` seems to hold. Ask only of a text in which [`read_log`] finds none.
pub fn foreign_architecture(text: &str) -> Option<&'static str> {
    let marks = FOREIGN
        .iter()
        .flat_map(|&(name, patterns)| patterns.iter().map(move |&pattern| (name, pattern)));
    let (names, patterns): (Vec<_>, Vec<_>) = marks.unzip();
    Span::whole(&Text::new(text)).any(&patterns).map(|found| names[found.pattern])
}

//! RTEMS: the full report of `_CPU_Exception_frame_print`, and the one line of versions 4 and 5.

use sparcwalk_isa::Arch;

use super::Format;
use super::Place::Once;
use super::draft::Draft;
use super::pattern::Span;
use crate::{Crash, Older, Producer};

const SHORT: &str = "unexpected trap ({d}) at address {8}";
const TRAP: &str = "unexpected trap {d} {j} psr = {8} {j} pc = {8}";

pub const FORMAT: Format = Format {
    marks: &[
        (Once(0), SHORT),
        (Once(0), TRAP),
        (Once(0), "psr = {8} {j} pc = {8} {j} npc ="),
        (Once(0), "pc = {8} {j} npc = {8} {j} wim ="),
        // This keeps the globals from being taken for HotSpot's.
        (Once(1), "g0 = {8} {j} g1 ="),
    ],
    reach: 16_000,
    read,
};

fn read(report: Span) -> Option<Crash> {
    // The next fatal error may have no exception frame, and so no mark.
    let report = report.before(&["fatal source:"]);
    let (mut draft, trap) = match report.starts(SHORT) {
        Some(line) => (Draft::at(line.values[1], None), Some(line.values[0])),
        None => (frame(report)?, report.starts(TRAP).map(|line| line.values[0])),
    };
    // RTEMS adds 256 to the number of a synchronous trap.
    draft.cause.trap = trap.map(|trap| (trap % 256) as u16);
    draft.thread.name = thread_name(report);
    Some(draft.finish(Producer::Rtems, Arch::V8))
}

fn frame(report: Span) -> Option<Draft> {
    let head = report.first(600);
    let mut draft = Draft::at(head.value("pc = {8}")?, head.value("npc = {8}"));
    draft.thread.window_count = Some(8);
    if let Some(psr) = head.value("psr = {8}") {
        draft.set_psr_after_trap(psr);
    }
    draft.thread.older =
        head.value("wim = {8}").map_or(Older::Unknown, |wim| Older::Wim(wim as u32));
    draft.thread.y = head.value("y = {8}").map(|y| y as u32);
    for found in
        report.all(&["{r} = {8}", "{r}[cwp - {d}] = {8}", "fp{d}:fp{d} = {q}", "fsr = {8}"])
    {
        match (found.pattern, found.values) {
            (0, [_, value, ..]) => draft.set(0, found.register(), value),
            // Despite the sign, "CWP - 1" is the caller's window.
            (1, [_, depth, value, ..]) => draft.set(depth, found.register(), value),
            (2, [number, _, bits, ..]) => draft.set_double(number, bits),
            (_, [fsr, ..]) => draft.thread.fsr = draft.thread.fsr.or(Some(fsr)),
        }
    }
    Some(draft)
}

fn thread_name(report: Span) -> Option<String> {
    let label = report.find("executing thread name:")?;
    let (name, text) = (label.rest, report.text);
    let line = |at| text.line_number(at);
    // Nothing marks the end of the name. It was wrapped only if the longer line before it was.
    let id = report.find("executing thread id: {8}");
    if id.is_some_and(|id| line(id.start) != line(id.rest.start - 1)) {
        let is_there = line(name.start) == line(name.start - 1) || text.wraps(name.start);
        return name.word().filter(|_| is_there).map(Span::string);
    }
    // A classic name has at most four letters, so four at the end of the text are whole.
    let end = (name.start + 1..=name.end)
        .find(|&at| text.gaps[at] != 0)
        .or((name.len() == 4).then_some(name.end))?;
    (line(name.start) == line(name.start - 1)).then(|| name.to(end).string())
}

//! Linux: what `show_regs` and `die_if_kernel` print, on sparc64 and sparc32.

use sparcwalk_isa::{Addr, Arch, Reg};

use super::Format;
use super::Place::Once;
use super::draft::Draft;
use super::pattern::{Found, Span};
use crate::{Crash, Older, Producer};

const DIED: &str = "({d}): {j} [#{d}]";
const STATE_64: &str = "tstate: {q} tpc: {q}";
const STATE_32: &str = "psr: {8} pc: {8}";

pub const FORMAT: Format = Format {
    marks: &[
        (Once(0), "unable to handle kernel"),
        (Once(0), "kernel bug at"),
        (Once(0), "bug: soft lockup"),
        (Once(1), DIED),
        (Once(2), "pid: {d} comm:"),
        (Once(3), STATE_64),
        (Once(3), STATE_32),
        (Once(4), "g0: {w} g1:"),
        (Once(4), "%g: {8}"),
    ],
    reach: 12_000,
    read,
};

const TSTATE_PRIV: u64 = 0x400;
const TSTATE_AM: u64 = 0x800;
const SYMBOL: &str = "{n}+{x}/{x}";

fn read(report: Span) -> Option<Crash> {
    let state = report.any(&[STATE_64, STATE_32])?;
    let [status, pc, ..] = state.values;
    let report = report.with_digits(state.field(1).len());
    // What follows a panic is the panic's own trace.
    let body = report.from(state.rest.start).before(&["kernel panic", "cut here", "end trace"]);
    let line = body.first(64);
    let mut draft = Draft::at(pc, line.any(&["tnpc: {w}", "npc: {w}"]).map(|npc| npc.values[0]));
    draft.thread.y = line.value("y: {8}").map(|y| y as u32);
    // The registers are read from the save area after a flush.
    draft.thread.older = Older::Live(0);
    let registers = body.first(3000).before(&["caller[", "call trace"]);
    for found in registers.all(&["sp: {w}", "ret_pc: {w}", "fp: {w}"]) {
        draft.set(0, [Reg::SP, Reg::O7, Reg::FP][found.pattern], found.values[0]);
    }
    let arch = if state.pattern == 1 {
        draft.set_psr_after_trap(status);
        Arch::V8
    } else {
        (draft.thread.ccr, draft.thread.cwp) =
            (Some((status >> 32) as u8), Some((status & 0x1f) as u8));
        let is_narrow = draft
            .register(Reg::SP)
            .map_or(status & TSTATE_AM != 0, |sp| sp % 2 == 0 && sp >> 32 == 0);
        if is_narrow && status & TSTATE_PRIV == 0 { Arch::V8Plus } else { Arch::V9 }
    };
    for found in registers.all(&["{r}:", "%{r}:", "%g:", "%o:", "%l:", "%i:"]) {
        let (first, count) = match found.pattern {
            0 | 1 => (found.register(), 1),
            group => (Reg::new(8 * (group as u8 - 2)), 8),
        };
        let row = if first.number() >= 16 && arch == Arch::V8Plus {
            found.rest.with_digits(8)
        } else {
            found.rest
        };
        draft.set_row(first, count, row);
    }
    backtrace(body, &mut draft);
    instructions(body, &mut draft);
    cause(
        report.from(report.start.max(state.start.saturating_sub(3000))).to(state.start),
        &mut draft,
    );
    Some(draft.finish(Producer::Oops, arch))
}

fn cause(head: Span, draft: &mut Draft) {
    let died = head.find(DIED);
    let comm = head.any(&["comm: {j} not tainted", "comm: {j} tainted:", "comm: {j} kdump:"]);
    let name = comm.map(|comm| comm.field(0)).or_else(|| {
        let (text, end) = (head.text, died?.start);
        let start = (end.saturating_sub(16)..end).rev().find(|&at| text.gaps[at] != 0)?;
        // At the very start of the text the name may be cut.
        (start > 0).then_some(Span { start, end, ..head })
    });
    draft.thread.name = name.map(Span::string);
    let message = if let Some(address) = head.value("paging request at virtual address {w}") {
        // The fault handlers mostly get only the page.
        let is_page = address % 0x1000 == 0;
        draft.cause.address = Some(Addr(address)).filter(|_| !is_page);
        Some(format!(
            "kernel paging request{}",
            if is_page { format!(" in the page at {address:#x}") } else { String::new() }
        ))
    } else if head.has(&["null pointer dereference"]) {
        Some("kernel NULL pointer dereference".into())
    } else if let Some(bug) = head.find("kernel bug at {s}!") {
        Some(format!("kernel BUG at {}", bug.field(0).string()))
    } else if head.has(&["soft lockup"]) {
        Some("soft lockup".into())
    } else {
        died.map(|died| died.field(1).string()).filter(|words| !words.eq_ignore_ascii_case("oops"))
    };
    draft.cause.message = message;
}

/// The entries of a list, as far as they follow closely on one another.
fn list<'a>(span: Span<'a>, patterns: &[&str]) -> Vec<Found<'a>> {
    std::iter::successors(span.first(200).any(patterns), |last| {
        span.from(last.rest.start).first(400).any(patterns)
    })
    .map(|mut found| {
        found.rest.end = span.end;
        found
    })
    .collect()
}

fn backtrace(body: Span, draft: &mut Draft) {
    let body = body.before(&["instruction dump"]);
    let callers = body
        .find("caller[")
        .map(|first| list(body.from(first.start), &["caller[{w}]:", "caller[{w}]"]));
    // sparc32 prints its trace with no heading.
    let trace = body.first(3000).any(&["call trace:", "[{w} :"]).map(|first| {
        let rest = first.rest.to(body.end).before(&["call trace", "caller["]);
        list(body.from(first.start).to(rest.end), &["[{w}]", "[<{w}>]", "[{w} :"])
    });
    let is_ours = |trace: &Vec<Found>| {
        trace.first().is_some_and(|first| draft.register(Reg::I7) == Some(first.values[0]))
    };
    let callers =
        trace.filter(is_ours).into_iter().chain(callers).max_by_key(Vec::len).unwrap_or_default();
    // sparc32 prints the save area before it flushes the windows, and the callers after.
    if callers.first().zip(draft.register(Reg::I7)).is_some_and(|(first, i7)| first.values[0] != i7)
    {
        draft.thread.windows.clear();
    }
    // Some 2.6 kernels name the address 8 bytes on. It shows where they find no name.
    let is_skewed = |caller: &Found| {
        caller
            .rest
            .starts("{x}")
            .is_some_and(|shown| shown.values[0].wrapping_sub(8) == caller.values[0])
    };
    let skew = if callers.iter().any(is_skewed) { 8 } else { 0 };
    let name = |draft: &mut Draft, address: u64, place: Span| {
        let symbol = place.starts(SYMBOL)?;
        let (name, [_, offset, size, ..]) = (symbol.field(0).string(), symbol.values);
        draft.name(name.clone(), address.wrapping_add(skew), offset, size);
        Some(format!(
            "{name}+{:#x}/{size:#x}",
            offset.checked_sub(skew).filter(|_| offset <= size)?
        ))
    };
    let pc = draft.thread.pc.0;
    let top = body
        .first(200)
        .any(&["tpc: <", "pc: <"])
        .and_then(|label| name(draft, pc, body.from(label.rest.start)));
    for (label, reg) in [("rpc: <", Reg::O7), ("i7: <", Reg::I7)] {
        if let Some((label, address)) = body.find(label).zip(draft.register(reg)) {
            name(draft, address, label.rest);
        }
    }
    if !callers.is_empty() {
        draft.frame(Some(pc), top);
    }
    for caller in callers.iter().filter(|caller| caller.values[0] != 0) {
        let text = name(draft, caller.values[0], caller.rest);
        draft.frame(Some(caller.values[0]), text);
    }
}

/// Nine words, of which the fourth is at the pc and stands in angle brackets.
fn instructions(body: Span, draft: &mut Draft) -> Option<()> {
    let mut rest = body.find("instruction dump:")?.rest;
    for index in -3..6 {
        let word = rest.starts(if index == 0 { "<{8}>" } else { "{8}" })?;
        draft.store(draft.thread.pc.offset(index * 4).0, 4, word.values[0]);
        rest = word.rest;
    }
    Some(())
}

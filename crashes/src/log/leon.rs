//! GRMON, TSIM and Zephyr, which share Gaisler's table of registers and list of frames.

use sparcwalk_isa::{Abi, Addr, Arch, Reg};

use super::Format;
use super::Place::{After, Often, Once};
use super::draft::{Draft, PSR_ET};
use super::pattern::{Found, Span};
use crate::{Crash, Older, Producer};

const STOPS: [&str; 3] = ["iu in error mode (tt = {x}", "iu in error mode ({d}", "(tt = {x},"];
const ZEPHYR_TRAPS: [&str; 2] = ["tt = {2},", "trap tt={2}"];
const ZEPHYR_2_5: &str = "pc: {8} {j} npc: {8} {j} psr: {8} {j} tbr:";
const FATAL: &str = "zephyr fatal error";
const TABLE: &str = "ins locals outs globals";
const STATE: &str = "psr: {8} wim: {8} tbr:";

pub const FORMAT: Format = Format {
    marks: &[
        (Once(0), STOPS[0]),
        (Once(0), STOPS[1]),
        (Once(0), STOPS[2]),
        (Once(0), ZEPHYR_TRAPS[0]),
        (Once(0), ZEPHYR_TRAPS[1]),
        (Once(1), ZEPHYR_2_5),
        (Often(1), TABLE),
        (Often(1), STATE),
        (Often(1), "%pc %sp"),
        (Once(2), FATAL),
        // These commands change the state.
        (After, "> run"),
        (After, "> go"),
        (After, "> cont"),
        (After, "> step"),
        (After, "> reset"),
    ],
    reach: 1 << 20,
    read,
};

fn read(report: Span) -> Option<Crash> {
    let report = report.with_digits(8);
    let head = report.first(3000);
    // The debuggers put the instruction between the two pcs.
    let is_zephyr = report.starts(ZEPHYR_TRAPS[1]).or(report.starts(ZEPHYR_2_5)).is_some()
        || head.find(STATE).is_some_and(|state| state.rest.first(120).has(&["pc: {8} npc:"]));
    if is_zephyr && STOPS.iter().all(|stop| report.starts(stop).is_none()) {
        zephyr(report.first(8000))
    } else {
        debugger(report)
    }
}

fn zephyr(report: Span) -> Option<Crash> {
    let dump = report.before(&[FATAL]);
    let pc = dump.first(2000).find("pc: {8} {j} npc:")?;
    let mut draft = Draft::at(pc.values[0], dump.value("npc: {8}"));
    let tt = dump.any(&ZEPHYR_TRAPS).map(|line| line.values[0]);
    draft.cause.trap = tt.or(dump.value("tbr: {8}").map(|tbr| tbr >> 4 & 0xff)).map(|tt| tt as u16);
    draft.thread.y = dump.value("y: {8}").map(|y| y as u32);
    if let Some(psr) = dump.value("psr: {8}") {
        draft.set_psr_after_trap(psr);
    }
    if let Some(sp) = dump.value("sp: {8}") {
        draft.set(0, Reg::SP, sp);
    }
    let heading = dump.find(TABLE);
    if let Some(heading) = heading {
        table(heading.rest, 0, &mut draft);
    }
    // With no stack to read them from, it prints zeros for the locals and ins.
    if draft.register(Reg::SP) == Some(0) {
        draft.thread.windows.clear();
    }
    let frames = frames(dump, draft.thread.pc.0);
    // It flushes the windows only if it is built to print these.
    if heading.is_some() || !frames.is_empty() {
        draft.thread.older = Older::Live(0);
    }
    follow(&frames, Some(0), 0, &mut draft);
    let tail = report.from(dump.end).first(500);
    draft.cause.message =
        tail.find("zephyr fatal error {d}: {j} on cpu").map(|line| line.field(1).string());
    let name = tail.find("current thread: {x} ({j})").map(|line| line.field(1).string());
    draft.thread.name =
        name.filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("unknown"));
    Some(draft.finish(Producer::Zephyr, Arch::V8))
}

fn debugger(report: Span) -> Option<Crash> {
    let stop =
        STOPS.iter().enumerate().find_map(|(index, stop)| Some((index, report.starts(stop)?)));
    let stop_pc = stop.and_then(|(_, stop)| {
        // TSIM puts the time first, and that may have eight digits too.
        let line = stop.rest.first(120).before(&["grmon", "tsim"]);
        line.all(&["{8}: {8}", "{8} {8} {8}", "{8} {8} {n}"]).find_map(|found| {
            match found.pattern {
                0 => Some(found.values[0]),
                1 => Some(found.values[1]),
                _ => is_mnemonic(found.field(2)).then_some(found.values[0]),
            }
        })
    });
    let state = report.find("psr: {8} wim: {8} tbr: {8}");
    let pcs = state.map_or(report.first(0), |state| state.rest.first(300));
    let state_pc = pcs.first(100).value("pc: {8}").filter(|_| stop.is_some() || pcs.has(&["npc:"]));
    let pc = state_pc.or(stop_pc).or_else(|| Some(report.find("%pc %sp {j} #0 {8}")?.values[1]))?;
    let mut draft = Draft::at(pc, pcs.value("npc: {8}"));
    draft.cause.trap =
        stop.map(|(_, stop)| stop.values[0]).filter(|&tt| tt < 0x100).map(|tt| tt as u16);
    draft.cause.is_error_mode = stop.is_some_and(|(index, _)| index < 2);
    draft.thread.y = pcs.starts("y: {8}").map(|y| y.values[0] as u32);
    let (mut live, mut count) = (0, 8);
    if let Some([psr, wim, tbr, ..]) = state.map(|state| state.values) {
        draft.set_psr(psr);
        draft.thread.has_traps_off = psr & PSR_ET == 0;
        // GRMON also calls it error mode when it stops a trap that could have been taken.
        draft.cause.is_error_mode &= draft.thread.has_traps_off;
        draft.thread.supervisor = Some([psr, wim, tbr].map(|value| value as u32));
        draft.thread.older = Older::Wim(wim as u32);
        // A LEON has eight windows unless its registers show more.
        count = if psr & 0x1f < 8 && wim < 0x100 { 8 } else { 32 };
        live = (1..count)
            .find(|depth| wim >> (((psr & 0x1f) + depth) % count) & 1 == 1)
            .unwrap_or(count);
    }
    for heading in report.all(&["reg w{d} {j} ins locals outs globals", TABLE]) {
        let depth = match (heading.pattern, draft.thread.cwp) {
            // Alone, the table may be that of any window.
            (1, _) if stop.is_some() || state.is_some() => 0,
            (0, Some(cwp)) if heading.values[0] < count => {
                (heading.values[0] + count - u64::from(cwp)) % count
            }
            _ => continue,
        };
        table(heading.rest, depth, &mut draft);
    }
    if let Some(fsr) = report.find("fsr: {8}") {
        draft.thread.fsr = Some(fsr.values[0]);
        let lines = fsr.rest.first(4000).all(&["f{d}: {8}", "f{d} {8}"]);
        let lines = lines.filter(|line| line.field(0).len() <= 2 && line.values[0] < 32);
        draft.thread.floats =
            lines.map(|line| (line.values[0] as u8, line.values[1] as u32)).take(32).collect();
    }
    listings(report, &mut draft);
    let frames = frames(report, pc);
    if state.is_none() && !frames.is_empty() {
        draft.thread.older = Older::Live(0);
    }
    // GRMON shows callers at their return address. Of other lists only the registers can tell.
    let past_call = frames.get(1).and_then(|caller| {
        let mut calls = [Reg::I7, Reg::O7].into_iter().filter_map(|reg| draft.register(reg));
        let past = calls.find_map(|call| {
            caller.values[1].checked_sub(call).filter(|past| matches!(past, 0 | 8))
        });
        past.or(frames.iter().any(|frame| frame.rest.starts("<").is_some()).then_some(8))
    });
    follow(&frames, past_call, live, &mut draft);
    Some(draft.finish(Producer::Gaisler, Arch::V8))
}

/// The eight rows of ins, locals, outs and globals.
fn table(rest: Span, depth: u64, draft: &mut Draft) {
    for row in rest
        .first(900)
        .before(&[TABLE, "psr:"])
        .all(&["0:", "1:", "2:", "3:", "4:", "5:", "6:", "7:"])
    {
        let columns = [Reg::input, Reg::local, Reg::out, Reg::global];
        for (column, word) in columns.into_iter().zip(row.rest.row("{8}")) {
            draft.set(depth, column(row.pattern as u8), word.values[0]);
        }
    }
}

/// The rows of the list of frames that begins at `pc`: number, pc and sp.
fn frames(report: Span, pc: u64) -> Vec<Found> {
    let rows = report.all(&["#{d} {8} {8}"]).skip_while(|row| row.values[..2] != [0, pc]);
    rows.zip(0..).take_while(|(row, number)| row.values[0] == *number).map(|(row, _)| row).collect()
}

/// Gives each frame's link to its caller: as registers in the `live` youngest windows, else as memory.
fn follow(frames: &[Found], past_call: Option<u64>, live: u64, draft: &mut Draft) {
    let (mut depth, mut callee_sp) = (0, None);
    for frame in frames {
        let [number, shown, sp, ..] = frame.values;
        let pc = if number == 0 {
            Some(shown)
        } else {
            past_call.and_then(|past| shown.checked_sub(past))
        };
        let text = symbol(frame.rest, shown, pc == Some(shown), draft);
        draft.frame(pc, text);
        match callee_sp.replace(sp) {
            None => draft.set(0, Reg::SP, sp),
            // A leaf routine runs in its caller's window.
            Some(below) if below == sp && number == 1 => {
                pc.into_iter().for_each(|pc| draft.set(0, Reg::O7, pc))
            }
            Some(below) => {
                for (reg, value) in [(Reg::FP, Some(sp)), (Reg::I7, pc)] {
                    let Some(value) = value else { continue };
                    if depth < live.max(1) {
                        draft.set(depth, reg, value);
                    }
                    if depth >= live {
                        draft.store(Abi::Bits32.save_slot(Addr(below), reg).0, 4, value);
                    }
                }
                depth += 1;
            }
        }
    }
}

/// Reads GRMON's `<name+offset>` or TSIM 2's `name + 0xoffset`, which names `address`.
fn symbol(rest: Span, address: u64, is_inside: bool, draft: &mut Draft) -> Option<String> {
    let found =
        rest.first(420).before(&["#"]).starts("<{s}+{d}>").or_else(|| rest.starts("{n} + {x}"))?;
    let (name, offset) = (found.field(0).string(), found.values[1]);
    draft.name(name.clone(), address, offset, offset.saturating_add(if is_inside { 4 } else { 0 }));
    Some(format!("{name}+{offset:#x}"))
}

fn is_mnemonic(word: Span) -> bool {
    const STEMS: &str = "ld st add sub or and xor mov cmp set save restore call jmp ret nop clr sll srl sra \
                         rd wr ta unimp umul smul udiv sdiv ba be bn bl bg bc bp tst inc dec flush fadd fsub fmul fdiv";
    word.starts("{x}").is_none_or(|number| number.rest.start - word.start < 4)
        && STEMS.split(' ').any(|stem| word.starts(stem).is_some())
}

/// The words that `mem` and the listings of instructions show.
fn listings(report: Span, draft: &mut Draft) {
    // Rows of frames and of registers are matched only to keep them from being taken for the others.
    const ROWS: [&str; 7] = [
        "#{d} {8} {8}",
        "{8}: {8}",
        "{d}: {8} {8} {8} {8}",
        "{8} = {8}",
        "{8} {8} {8} {8} {8}",
        "{8} {8} {8} {n}",
        "{8} {8} {n}",
    ];
    let mut rows = report.all(&ROWS).peekable();
    while let Some(row) = rows.next() {
        let words = match row.pattern {
            1 | 3 => &row.values[..2],
            4 => &row.values[..5],
            5 if is_mnemonic(row.field(3)) => &row.values[1..3],
            6 if is_mnemonic(row.field(2)) => &row.values[..2],
            _ => continue,
        };
        // No listing begins within a word, so such a row is some other text.
        for (address, word) in (words[0]..).step_by(4).zip(&words[1..]).filter(|it| it.0 % 4 == 0) {
            draft.store(address, 4, *word);
        }
        let line = rows.peek().map_or(row.rest, |next| row.rest.to(next.start));
        if let Some(open) = line.first(48).find("<").filter(|_| row.pattern == 1) {
            symbol(line.from(open.start), words[0], true, draft);
        }
    }
}

//! HotSpot: an `hs_err` log from Solaris or Linux.

use std::collections::BTreeMap;

use sparcwalk_isa::{Abi, Addr, Arch, Reg};

use super::Format;
use super::Place::{Often, Once};
use super::draft::Draft;
use super::pattern::{Found, Span};
use super::text::{BREAK, SPACE};
use crate::{Crash, MappedFile, Older, Producer};

const SIGNAL: &str = "sig{n} ({x}) at pc={w},";
const THREAD: &str = "current thread ({w}):";
const GLOBALS: &str = "g1={w} g2=";
const OUTS: &str = "o0={w} o1=";
const PCS: &str = "pc={w} npc=";

pub const FORMAT: Format = Format {
    marks: &[
        (Once(0), "error has been detected by"),
        (Once(1), SIGNAL),
        (Once(2), THREAD),
        (Once(3), "siginfo:"),
        (Often(4), GLOBALS),
        (Often(4), OUTS),
        (Once(5), PCS),
    ],
    reach: 4 << 20,
    read,
};

/// From a call to the address that it returns to.
const RETURN: u64 = 8;

fn read(report: Span) -> Option<Crash> {
    let registers = report.any(&[GLOBALS, OUTS, "pc={w} npc={w} {j} top of stack"]);
    let platform = || report.any(&["java vm: {s} mode {s})", "vm_info: {s} for {j} jre"]);
    let is_sparc = || platform().is_some_and(|vm| vm.field(1).has(&["-sparc"]));
    if registers.is_none() && !is_sparc() {
        return None;
    }
    let (signal, pcs) = (report.find(SIGNAL), report.find(PCS));
    let (pc, digits) = pcs
        .map(|pcs| (pcs, 0))
        .or(signal.map(|signal| (signal, 2)))
        .map(|(found, index)| (found.values[index], found.field(index).len()))?;
    let report = report.with_digits(digits);
    // A 32-bit HotSpot needs a V9 processor.
    let arch = if digits == 16 { Arch::V9 } else { Arch::V8Plus };
    let mut draft = Draft::at(pc, report.find("pc={w} npc={w}").map(|pcs| pcs.values[1]));
    // The kernel flushes the windows before it delivers a signal.
    draft.thread.older = Older::Live(0);
    if let Some(first) = registers {
        let registers = report.from(first.start).first(3000).before(&[PCS]);
        registers
            .all(&["{r}={w}"])
            .for_each(|found| draft.set(0, found.register(), found.values[1]));
        // Linux prints %y with no leading zeros.
        draft.thread.y = registers.any(&["y={w}", "y={x} {j} o0="]).map(|y| y.values[0] as u32);
    }
    cause(report, signal, &mut draft);
    thread(report, &mut draft);
    for heading in ["top of stack: (sp={w})", "instructions: (pc={w})"] {
        report.find(heading).and_then(|heading| hex_dump(heading.rest, &mut draft));
    }
    // JDK 6 prints no locals or ins, but its top of the stack begins with them.
    if let Some(sp) = draft.register(Reg::SP) {
        let abi = Abi::of(arch);
        for reg in Reg::windowed() {
            if let Some(value) =
                draft.load(abi.save_slot(Addr(sp).plus(abi.bias()), reg).0, abi.word())
            {
                draft.set(0, reg, value);
            }
        }
    }
    let mut files = libraries(report);
    frames(report, &mut files, &mut draft);
    draft.files = files.into_values().collect();
    draft.files.sort_by_key(|file| file.base);
    Some(draft.finish(Producer::HotSpot, arch))
}

fn cause(report: Span, signal: Option<Found>, draft: &mut Draft) {
    let info = report.find("siginfo:").map_or(report.first(0), |label| label.rest.first(200));
    let name = signal.or_else(|| info.any(&["si_signo=sig{n}:", "(sig{n})"]));
    draft.cause.signal =
        name.map(|name| format!("SIG{}", name.field(0).string().to_ascii_uppercase()));
    let code = info.any(&["si_code={d} ({n})", "si_code: {d} ({n})"]);
    draft.cause.message = code.map(|code| code.field(1).string().to_ascii_uppercase());
    // With other signals it is the address of the instruction.
    if matches!(draft.cause.signal.as_deref(), Some("SIGSEGV" | "SIGBUS")) {
        draft.cause.address =
            info.any(&["si_addr={w}", "si_addr: {w}"]).map(|found| Addr(found.values[0]));
    }
}

fn thread(report: Span, draft: &mut Draft) {
    let line = report.find(THREAD).map_or(report.first(0), |label| label.rest.first(600));
    let name = line.starts("{n} \"{s}\"").map(|name| name.field(1));
    draft.thread.name = name.or(line.starts("{n} [").map(|kind| kind.field(0))).map(Span::string);
    let stack = line
        .any(&["stack({w},{w})", "[stack: {w},{w}]"])
        .or_else(|| report.find("stack: [{w},{w}]"));
    draft.thread.stack = stack.map(|stack| Addr(stack.values[0])..Addr(stack.values[1]));
}

/// Rows of 16 or 32 bytes. SPARC is big-endian, so words and bytes both come in memory's order.
fn hex_dump(mut rest: Span, draft: &mut Draft) -> Option<()> {
    let next = |span: Span| span.first(300).find("{w}:").map(|row| (row.values[0], row.rest.start));
    let (mut address, mut start) = next(rest)?;
    let mut stride = 16;
    loop {
        rest = rest.from(start);
        let following = next(rest).filter(|row| matches!(row.0.wrapping_sub(address), 16 | 32));
        stride = following.map_or(stride, |row| row.0.wrapping_sub(address) as usize);
        let has_words = rest.starts("{8}").or(rest.starts("{q}")).is_some();
        let units: &[_] = if has_words { &[(8, "{q}"), (4, "{8}")] } else { &[(1, "{2}")] };
        let mut offset = 0;
        while let Some((size, value)) =
            units.iter().find_map(|&(size, unit)| Some((size, rest.starts(unit)?)))
            && offset + size <= stride
            && rest.starts("0x").is_none()
        {
            draft.store(address.wrapping_add(offset as u64), size, value.values[0]);
            (offset, rest) = (offset + size, value.rest);
        }
        (address, start) = following?;
    }
}

/// Mapped files, by their name in lower case and without the directory.
type Files = BTreeMap<String, MappedFile>;

fn add_file(files: &mut Files, path: String, base: u64) {
    let name = path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    files.entry(name).or_insert(MappedFile { path, base: Addr(base) });
}

fn libraries(report: Span) -> Files {
    let mut files = Files::new();
    if let Some(heading) = report.find("dynamic libraries:") {
        // Solaris gives a base and a path, and Linux the lines of /proc/self/maps.
        let list = heading.rest.before(&["vm arguments:"]);
        let mut entries = list.all(&["{w} /", "{x}-{x} {j} {8} {x}:{x} {d}"]).peekable();
        while let Some(entry) = entries.next() {
            let rest = entries.peek().map_or(entry.rest, |next| entry.rest.to(next.start));
            let rest = if entry.pattern == 0 { rest.from(rest.start - 1) } else { rest };
            if let Some(path) = rest.word().filter(|path| path.starts("/").is_some())
                && (entry.pattern == 0 || entry.values[3] == 0)
            {
                add_file(&mut files, path.string(), entry.values[0]);
            }
        }
    }
    // The register to memory mapping names some as well.
    for found in report.before(&["process ---"]).all(&["in /{s} at {w}"]) {
        let path = found.field(0).string();
        if !path.contains(' ') {
            add_file(&mut files, format!("/{path}"), found.values[1]);
        }
    }
    files
}

/// The first frame in `span`: a lone letter for its kind, then what that kind prints.
fn next_frame(span: Span) -> Option<Found> {
    let text = span.text;
    span.all(&["c", "v", "j"]).find(|letter| {
        let is_lone = text.gaps[letter.start] != 0 && text.gaps[letter.rest.start] != 0;
        // A wrap may leave a method's return type alone on a line, or the first letter of a name.
        let ends_line =
            text.gaps[letter.rest.start] & SPACE == 0 && text.gaps[letter.start] & BREAK == 0;
        let follows_signature = letter.start > span.start
            && text.bytes[letter.start - 1] == b')'
            && text.wraps(letter.start);
        is_lone
            && if letter.pattern == 2 {
                !ends_line && !follows_signature
            } else {
                ["[", "~", "0x"].iter().any(|sign| letter.rest.starts(sign).is_some())
            }
    })
}

fn frames(report: Span, files: &mut Files, draft: &mut Draft) -> Option<()> {
    let native = report
        .find("native frames: ({s})")
        .map(|heading| heading.rest)
        .filter(|list| next_frame(list.first(64)).is_some());
    let list =
        native.or_else(|| Some(report.find("problematic frame: {j} #")?.rest.before(&["#"])))?;
    let list = list.before(&["java frames:", "---", "siginfo:", "...<more", "[error occurred"]);
    let mut next = next_frame(list.first(64));
    while let Some(letter) = next {
        let rest = list.from(letter.rest.start);
        next = next_frame(rest.first(1000));
        let rest = next.map_or(rest, |next| rest.to(next.start));
        let line = rest.line();
        frame(rest, line, files, draft);
        // More than a prefix between two lines means that the list has ended.
        next = next.filter(|next| line.is_some_and(|line| next.start - line.end <= 64));
    }
    Some(())
}

/// One frame. `line` is its whole text, unless that is cut.
fn frame(rest: Span, line: Option<Span>, files: &mut Files, draft: &mut Draft) {
    let depth = draft.backtrace.len();
    // Callers are shown at their return address, and the first of them is always taken from %i7.
    let mut shown =
        [Some(draft.thread.pc.0), draft.register(Reg::I7).map(|i7| i7.wrapping_add(RETURN))]
            .get(depth)
            .copied()
            .flatten();
    let mut text = line;
    if let Some(library) = rest.starts("[{j}+{x}]") {
        let (name, offset) = (library.field(0).string(), library.values[1]);
        if let Some(base) =
            shown.and_then(|shown| shown.checked_sub(offset)).filter(|base| base % 0x1000 == 0)
        {
            add_file(files, name.clone(), base);
        }
        shown = files.get(&name.to_ascii_lowercase()).map(|file| file.base.0.wrapping_add(offset));
        if let Some(symbol) =
            line.map(|line| line.from(library.rest.start)).filter(|symbol| symbol.len() > 0)
        {
            text = Some(symbol);
            if let Some((found, shown)) = symbol.starts("{s}+{x}").zip(shown) {
                let offset = found.values[1];
                draft.name(
                    found.field(0).string(),
                    shown,
                    offset,
                    offset.saturating_add(if depth == 0 { 4 } else { 0 }),
                );
            }
        }
    } else {
        let address = rest.starts("{w}").or_else(|| line?.find("@ {w} ["));
        shown = address.map(|address| address.values[0]).or(shown.filter(|_| depth == 0));
    }
    let pc = if depth == 0 {
        Some(draft.thread.pc.0)
    } else {
        shown.and_then(|shown| shown.checked_sub(RETURN))
    };
    draft.frame(pc, text.map(Span::string));
}

//! QEMU: the dump of `sparc_cpu_dump_state`, alone or after a fatal trap.

use sparcwalk_isa::{Arch, Reg};

use super::Format;
use super::Place::Once;
use super::draft::{Draft, PSR_ET};
use super::pattern::Span;
use crate::{Crash, Older, Producer};

const FATAL: &str = "trap {x} {j} while {j} error state";
const UNHANDLED: &str = "unhandled trap: {x}";
const PCS: &str = "pc: {w} npc:";

pub const FORMAT: Format = Format {
    marks: &[(Once(0), FATAL), (Once(0), UNHANDLED), (Once(1), "pc: {w} npc: {w} {j} %g0")],
    reach: 4000,
    read,
};

const PSR_S: u64 = 0x80;
const PSTATE_PRIV: u64 = 4;
const PSTATE_AM: u64 = 8;

fn read(report: Span) -> Option<Crash> {
    let (fatal, unhandled) = (report.starts(FATAL), report.starts(UNHANDLED));
    let pc = report.first(300).find(PCS)?;
    let digits = pc.field(0).len();
    let report = report.from(pc.rest.start).with_digits(digits).before(&[PCS]);
    let mut draft = Draft::at(pc.values[0], report.starts("{w}").map(|npc| npc.values[0]));
    // QEMU's own reasons to leave its loop have numbers above any trap's.
    draft.cause.trap = fatal
        .or(unhandled)
        .map(|line| line.values[0])
        .filter(|&trap| trap < 0x200)
        .map(|trap| trap as u16);
    draft.cause.is_error_mode = fatal.is_some();
    for found in report.all(&["%{r}-{d}:", "%{r}:", "%f{d}:"]) {
        let [first, last, ..] = found.values;
        match found.pattern {
            0 => {
                let count = (last.min(7) + 1).saturating_sub(first % 8);
                draft.set_row(found.register(), count as usize, found.rest);
            }
            1 => draft.set_row(found.register(), 1, found.rest),
            // Old versions print decimal fractions here, which match nothing.
            _ => {
                for (number, double) in (first..64).step_by(2).zip(found.rest.row("{q}").take(4)) {
                    draft.set_double(number, double.values[0]);
                }
            }
        }
    }
    draft.thread.fsr = report.value("fsr: {w}");
    draft.thread.y = report.find("fsr: {w} y: {w}").map(|line| line.values[1] as u32);
    let mut is_user = unhandled.is_some();
    let arch = if digits == 8 {
        if let Some(psr) = report.value("psr: {8}") {
            // QEMU runs a process in user mode with traps off, which no kernel does.
            is_user |= fatal.is_none() && psr & (PSR_S | PSR_ET) == 0;
            draft.set_psr(psr);
            draft.thread.has_traps_off = !is_user && psr & PSR_ET == 0;
        }
        draft.thread.older =
            report.value("wim: {8}").map_or(Older::Unknown, |wim| Older::Wim(wim as u32));
        Arch::V8
    } else {
        v9_state(report, &mut draft)
    };
    Some(draft.finish(if is_user { Producer::QemuUser } else { Producer::QemuSystem }, arch))
}

fn v9_state(report: Span, draft: &mut Draft) -> Arch {
    draft.thread.ccr = report.value("ccr: {2}").map(|ccr| ccr as u8);
    // QEMU counts windows downwards, but prints the CWP as `rdpr` gives it.
    draft.thread.cwp = report.value("cwp: {d}").filter(|&cwp| cwp < 32).map(|cwp| cwp as u8);
    if let Some(found) = report.find("cansave: {d} canrestore: {d} otherwin: {d}")
        && let [free, live, other, ..] = found.values
        && found.values.iter().all(|&count| count < 32)
        // A reset leaves these counts unset, and a spill or fill trap moves the CWP without them.
        && report.value("tl: {d}") == Some(0)
    {
        draft.thread.window_count =
            Some((free + live + other + 2) as u8).filter(|&count| count > 2);
        draft.thread.older = Older::Live(live as u8);
    }
    // `qemu-sparc32plus` leaves the address mask off, so only the stack shows 32-bit code.
    let is_64_bit_kernel = report
        .value("pstate: {8}")
        .is_some_and(|pstate| pstate & (PSTATE_PRIV | PSTATE_AM) == PSTATE_PRIV);
    let is_unbiased = draft
        .register(Reg::SP)
        .is_some_and(|sp| sp % 2 == 0 && sp != 0 && (sp | draft.thread.pc.0) >> 32 == 0);
    if is_unbiased && !is_64_bit_kernel { Arch::V8Plus } else { Arch::V9 }
}

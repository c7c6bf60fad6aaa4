//! Says in one plain sentence what a step did, from the machine before and after it.

mod control;
mod data;

use std::ops::Range;

use serde::Serialize;
use sparcwalk_dumps::ManagedStats;
use sparcwalk_isa::{Addr, Arch, BiasedSp, Instruction, Op, Reg, decode};
use sparcwalk_session::{Ending, Run, instruction_at};
use sparcwalk_simulator::{DataAccess, Stats, ThreadView};
use sparcwalk_walker::{Target, WindowId, with_offset};

use crate::{java, windows::live_windows};

/// Where the delay slot is that bears on the instruction at the pc.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DelaySlot {
    /// The instruction is one.
    Here,
    /// It has one.
    Next,
}

/// The machine just before a step.
pub struct Before {
    pub(crate) step: u64,
    pub(crate) pc: Addr,
    /// The instruction, as it is written.
    pub(crate) text: Option<String>,
    /// The live windows from the current one, each with its save area.
    pub(crate) live: Vec<(WindowId, Addr)>,
    npc: Addr,
    insn: Option<Instruction>,
    thread: u32,
    registers: [u64; 32],
    codes: u8,
    fsr: u64,
    stats: Stats,
    /// In a Java program: its counts, and the stub that a trap would be for.
    managed: Option<(ManagedStats, Option<Addr>)>,
    pub(crate) access: Option<DataAccess>,
    is_delay_slot: bool,
}

/// What a step did that the machine does not show.
pub struct Effects {
    /// The bytes of output that it wrote.
    pub written: usize,
    /// The memory that a system call or a built-in routine wrote, if it was one.
    pub stored: Vec<Range<Addr>>,
}

impl Before {
    pub(crate) fn is_trap(&self) -> bool {
        self.insn.is_some_and(|insn| matches!(insn.op(), Op::Ticc | Op::Tcc))
    }
}

#[derive(Default)]
pub(crate) struct Narrator {
    last_executed: Option<Addr>,
}

/// A step that has been taken.
struct Narration<'a> {
    before: &'a Before,
    insn: Instruction,
    after: ThreadView<'a>,
    run: &'a Run<'a>,
    effects: &'a Effects,
}

/// An address of code, by its symbol if it has one.
pub(crate) fn place(pc: Addr, run: &Run<'_>) -> String {
    let in_routine = |(name, start): (String, Addr)| with_offset(&name, pc.since(start));
    let place = run.symbols().describe(pc);
    place.or_else(|| java::routine_at(pc, run).map(in_routine)).unwrap_or_else(|| pc.to_string())
}

/// The disassembly at `pc`, with the target of a call or branch named.
pub(crate) fn instruction_text(pc: Addr, run: &Run<'_>) -> Option<String> {
    let text = instruction_at(run, pc)?;
    let insn = decoded_at(pc, &run.machine.thread());
    let jump = insn.filter(|insn| insn.op() == Op::Call || insn.op().is_branch());
    Some(match jump.zip(text.rsplit_once(' ')) {
        Some((insn, (head, _))) => format!("{head} {}", place(target(insn, pc, run), run)),
        None => text,
    })
}

fn target(insn: Instruction, pc: Addr, run: &Run<'_>) -> Addr {
    run.abi().address(pc.offset(insn.displacement()).0)
}

pub(crate) fn decoded_at(pc: Addr, thread: &ThreadView<'_>) -> Option<Instruction> {
    decode(thread.read_u32(pc)?, thread.arch())
}

fn has_delay_slot(insn: Instruction) -> bool {
    insn.op().is_branch() || matches!(insn.op(), Op::Call | Op::Jmpl | Op::Rett | Op::Return)
}

/// Small numbers read best in decimal, and all others in hex.
fn number(value: u64, arch: Arch) -> String {
    let narrow = u32::try_from(value).ok().filter(|_| !arch.is_64_bit());
    let signed = narrow.map_or(value as i64, |value| i64::from(value as i32));
    if signed.unsigned_abs() < 1 << 16 { signed.to_string() } else { format!("{value:#x}") }
}

impl Narrator {
    pub fn delay_slot(&self, run: &Run<'_>) -> Option<DelaySlot> {
        let thread = run.machine.thread();
        let delays = |pc: Addr| decoded_at(pc, &thread).is_some_and(has_delay_slot);
        let (pc, last) = (thread.pc(), thread.pc().offset(-4));
        if thread.npc() != pc.plus(4) || self.last_executed == Some(last) && delays(last) {
            Some(DelaySlot::Here)
        } else {
            delays(pc).then_some(DelaySlot::Next)
        }
    }

    pub fn before(&self, run: &Run<'_>) -> Before {
        let (thread, stats) = (run.machine.thread(), run.machine.stats());
        let sp = |window| BiasedSp(thread.window_register(window, Reg::SP)).address(run.abi());
        Before {
            step: stats.instructions,
            pc: thread.pc(),
            text: instruction_text(thread.pc(), run),
            live: live_windows(&thread).into_iter().map(|window| (window, sp(window))).collect(),
            npc: thread.npc(),
            insn: decoded_at(thread.pc(), &thread),
            thread: thread.id(),
            registers: std::array::from_fn(|number| thread.register(Reg::new(number as u8))),
            codes: thread.condition_codes(),
            fsr: thread.fsr(),
            stats,
            managed: run.stats().managed.map(|stats| (stats, java::caller(run))),
            access: thread.next_access(),
            is_delay_slot: self.delay_slot(run) == Some(DelaySlot::Here),
        }
    }

    /// The sentence for the one step that `run` has taken since `before`.
    pub fn tell(&mut self, before: &Before, run: &Run<'_>, effects: &Effects) -> String {
        self.last_executed = Some(before.pc);
        let running = run.machine.thread();
        let after = run.machine.threads().into_iter().find(|it| it.id() == before.thread);
        let mut text = match (run.ending(), after, before.insn) {
            (Some(Ending::Exited(status)), ..) => format!("exited with status {status}"),
            (_, Some(after), Some(insn)) => Narration { before, insn, after, run, effects }.tell(),
            (_, Some(after), None) => format!("trapped to {}", place(after.pc(), run)),
            (_, None, _) => format!("ended thread {}", before.thread),
        };
        if running.id() != before.thread {
            text += &format!("; thread {} runs next", running.id());
        }
        text[..1].make_ascii_uppercase();
        text + "."
    }
}

impl Narration<'_> {
    fn tell(&self) -> String {
        if let Some(diversion) = self.diversion() {
            return diversion;
        }
        let mut text = self.control().unwrap_or_else(|| self.data()) + &self.window_traffic();
        if self.before.is_delay_slot {
            text.insert_str(0, "in the delay slot, ");
            let (pc, npc) = (self.before.pc, self.before.npc);
            let owner = decoded_at(pc.offset(-4), &self.after);
            let falls_through = npc == pc.plus(4) && owner.is_none_or(|it| it.op().is_branch());
            if !falls_through && self.after.pc() == npc {
                text += &format!("; now at {}", self.place(self.after.pc()));
            }
        }
        text
    }

    fn place(&self, pc: Addr) -> String {
        place(pc, self.run)
    }

    fn number(&self, value: u64) -> String {
        java::heap_place(Addr(value), self.run).unwrap_or_else(|| number(value, self.after.arch()))
    }

    fn old(&self, reg: Reg) -> u64 {
        self.before.registers[reg.number()]
    }
}

//! The rules of a V8 kernel that handles its own traps.

use sparcwalk_isa::{Op, Reg, RegisterGroup};
use sparcwalk_walker::WindowId;

use super::{
    CheckRule, RuleFamily,
    finding::Findings,
    step::{Executing, View},
};

const PSR_ET: u64 = 1 << 5;
const PSR_CWP: u64 = 0x1f;
/// An older trap's window has been reused since.
const TRAPS_SEARCHED: usize = sparcwalk_simulator::WindowCount::MAX as usize;

#[derive(Clone, Default)]
pub(super) struct TrapWindows {
    /// One for each trap that has yet to return, oldest first.
    traps: Vec<TrapWindow>,
}

#[derive(Clone, Copy)]
struct TrapWindow {
    window: WindowId,
    /// What `%sp` held as the trap came, until the handler sets it.
    leftover_sp: Option<u64>,
}

impl RuleFamily for TrapWindows {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        if view.cpu.supervisor.is_guest {
            self.judge_trap_window(step, view, findings);
            judge_window_change(step, view, findings);
        }
    }
}

impl TrapWindows {
    /// Whether each handler under way has set its sp.
    pub fn is_at_rest(&self, view: &View<'_>) -> bool {
        let mut recent = self.traps.iter().rev().take(TRAPS_SEARCHED);
        !view.cpu.supervisor.is_guest
            || self.traps.len() == view.truth.interruptions()
                && recent.all(|trap| trap.leftover_sp.is_none())
    }

    fn judge_trap_window(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        let (cpu, window) = (view.cpu, view.cpu.registers.current());
        let (sp, is_fresh) =
            (cpu.get(Reg::SP), cpu.pc.0 & !0xff0 == u64::from(cpu.supervisor.trap_base));
        let new = TrapWindow { window, leftover_sp: is_fresh.then_some(sp) };
        self.traps.resize(step.interruptions, new);
        let mut recent = self.traps.iter_mut().rev().take(TRAPS_SEARCHED);
        let Some(trap) = recent.find(|trap| trap.window == window) else { return };
        if step.written_here().any(|reg| reg == Reg::SP) {
            trap.leftover_sp = None;
        }
        let stores = step.memory.is_some_and(|used| used.stores);
        if stores
            && step.insn.rs1() == Reg::SP
            && trap.leftover_sp.take_if(|old| *old == sp).is_some()
        {
            findings.report(CheckRule::TrapWindowSp, step.mark, view, || {
                format!(
                    "This stores through the %sp of a trap's window, which its handler never set. \
                     It holds {sp:#x}, left over from whatever last used {window}. Give the \
                     handler a frame, as with `sub %fp, 96, %sp`."
                )
            });
        }
        let is_invalid = cpu.registers.wim() >> window.0 & 1 != 0;
        let out = step.written_here().find(|reg| reg.group() == RegisterGroup::Out);
        if let Some(out) = out.filter(|_| is_invalid && view.in_raw_handler()) {
            findings.report(CheckRule::TrapWindowOuts, step.mark, view, || {
                let oldest = step.level + 1 - isize::from(cpu.registers.count());
                let owner = view.truth.owner_of_window(oldest);
                let owner = owner.map_or("the oldest live window".into(), |pc| view.function(pc));
                format!(
                    "The trap came with every window in use, so this {out} is the {} of {owner}. \
                     Spill that window before using the outs or making a call.",
                    Reg::input(out.index())
                )
            });
        }
    }
}

fn judge_window_change(step: &Executing, view: &View<'_>, findings: &mut Findings) {
    let (cpu, insn, window) = (view.cpu, step.insn, view.cpu.registers.current());
    match insn.op() {
        Op::Rett if cpu.registers.restorable() == 0 && !cpu.supervisor.traps_enabled => {
            findings.report(CheckRule::RettInvalidWindow, step.mark, view, || {
                format!(
                    "`rett` would enter {}, which %wim marks invalid. Traps are off, so the \
                     underflow puts the processor in error mode. Fill that window first.",
                    cpu.registers.older(window, 1)
                )
            });
        }
        Op::Wrpsr if cpu.supervisor.traps_enabled => {
            let value = cpu.get(insn.rs1()) ^ cpu.value_of(insn.source());
            let next = WindowId((value & PSR_CWP) as u8);
            if value & PSR_ET != 0 && next != window && step.mark.depth > 1 {
                findings.report(CheckRule::PsrChangesWindow, step.mark, view, || {
                    format!(
                        "This moves from {window} to {next} with traps on, so the function goes \
                         on with another's registers. A value from `rd %psr` goes out of date if \
                         a preemption comes before the write."
                    )
                });
            }
        }
        _ => {}
    }
}

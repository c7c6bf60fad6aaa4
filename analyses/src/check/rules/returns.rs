//! Where a return may land, and in which window and with which sp.

use sparcwalk_isa::{Abi, Addr, Instruction, Op, Reg, Source};
use sparcwalk_simulator::{Caller, Event};
use sparcwalk_walker::SymbolKind;

use super::{
    CheckRule, RuleFamily,
    finding::{Culprit, Findings, Mark},
    step::{Executed, Executing, View},
};

/// How many writes to return addresses are remembered.
const LINK_WRITES_KEPT: usize = 64;
/// How many returns may be interrupted at once.
const RETURNS_KEPT: usize = 64;
/// A `call` that goes further than this many bytes is never taken for a jump.
const JUMP_REACH: i64 = 1 << 14;

#[derive(Clone, Default)]
pub(super) struct Returns {
    /// The returns whose delay slots have yet to complete. A trap in a slot adds another.
    under_way: Vec<Return>,
    /// The latest writes to the `%i7` of a window, each with its level.
    link_writes: Vec<(isize, Culprit)>,
    /// A return that brought another sp. A runtime's caller puts its own back at once.
    lost_sp: Option<(Mark, Addr)>,
}

/// A `ret`, `retl` or `return`, as things stood before it.
#[derive(Clone, Copy)]
struct Return {
    mark: Mark,
    insn: Instruction,
    caller: Option<Caller>,
    level: isize,
    /// What its `%i7` or `%o7` held.
    link: Addr,
    target: Addr,
    was_in_transit: bool,
    /// Whether the calls that are open in this window were only jumps within its function.
    follows_jumps: bool,
    /// Whether compiled code has found its delay slot to be that of the pc thunk.
    is_thunk: bool,
}

impl Return {
    #[inline]
    fn of(step: &Executing, view: &View<'_>) -> Option<Return> {
        let insn = step.insn;
        let jumps = insn.op() == Op::Return || insn.op() == Op::Jmpl && insn.rd() == Reg::G0;
        if !jumps
            || !matches!((insn.rs1(), insn.source()), (Reg::I7 | Reg::O7, Source::Immediate(_)))
        {
            return None;
        }
        let (link, caller) = (view.address_in(insn.rs1()), step.caller);
        (insn.is_return() || caller.is_some_and(|caller| caller.pc == link)).then(|| Return {
            mark: step.mark,
            insn,
            caller,
            level: step.level,
            link,
            target: view.cpu.address_of(insn),
            was_in_transit: view.truth.in_transit(view.cpu),
            is_thunk: false,
            follows_jumps: insn.rs1() == Reg::I7
                && caller.is_some_and(|caller| {
                    caller.level == step.level
                        && is_jump(caller.pc, view)
                        && view
                            .truth
                            .owner_of_window(step.level)
                            .is_some_and(|it| is_jump(it, view))
                }),
        })
    }

    fn has_window(&self) -> bool {
        self.caller.is_some_and(|caller| self.level > caller.level)
    }

    /// Whether it takes its caller's return address for its own.
    fn is_ret_for_retl(&self) -> bool {
        self.insn.rs1() == Reg::I7
            && !self.was_in_transit
            && self.caller.is_some_and(|caller| caller.level == self.level)
    }

    fn explain(&self, view: &View<'_>) -> String {
        let (function, target) = (view.function(self.mark.pc), view.place(self.target));
        let Some(caller) = self.caller else {
            return format!("{function} has no caller, so this goes to {target}. Exit instead.");
        };
        let is_call = view
            .instruction(self.link)
            .is_some_and(|insn| matches!(insn.op(), Op::Call | Op::Jmpl));
        let cause = match self.insn.rs1() {
            _ if self.link == caller.pc => {
                "A return skips the call and its delay slot: add 8".into()
            }
            _ if self.is_ret_for_retl() => format!(
                "{function} has no window of its own here, so %i7 is its caller's return address. \
                 Use `retl`, or begin with `save`; or `ba` in place of the call at {}, if that is \
                 meant as a jump",
                view.place(caller.pc)
            ),
            Reg::O7 if self.has_window() => format!(
                "{function} has a window of its own, so its return address is in %i7. Use `ret`"
            ),
            Reg::O7 if is_call => format!(
                "The call at {} overwrote the return address in %o7. A function that calls must \
                 `save` first, or keep %o7 elsewhere",
                view.place(self.link)
            ),
            reg => format!("{reg} no longer holds the return address"),
        };
        let expected = view.place(caller.pc.plus(8));
        format!("This returns to {target}, but the caller waits at {expected}. {cause}.")
    }
}

impl RuleFamily for Returns {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        if self.lost_sp.is_some() {
            self.judge_lost_sp(step, view, findings);
        }
        self.note_link_write(step, view);
        if matches!(step.insn.op(), Op::Restore | Op::Return) {
            judge_fill(step, view, findings);
        }
        if let Some(ret) = Return::of(step, view).filter(|_| !view.truth.is_rebuilding()) {
            if !view.is_code(ret.target) {
                return self.report_astray(&ret, view, findings);
            }
            self.push(ret);
        }
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
        let step = executed.step;
        if let Some(site) = step.jump
            && let Some(index) = self.under_way.iter().rposition(|ret| ret.mark.pc == site)
        {
            let ret = self.under_way[index];
            self.under_way.truncate(index);
            self.judge(&ret, executed, view, findings);
        }
        if step.insn.op() == Op::Save {
            self.follow_save(step.level);
        }
    }
}

impl Returns {
    /// Whether a caller has yet to put its sp back.
    pub fn is_waiting(&self) -> bool {
        self.lost_sp.is_some()
    }

    #[inline(always)]
    fn push(&mut self, ret: Return) {
        while self.under_way.pop_if(|old| old.mark.depth >= ret.mark.depth).is_some() {}
        if self.under_way.len() == RETURNS_KEPT {
            self.under_way.remove(0);
        }
        self.under_way.push(ret);
    }

    /// A `save` has left the window at `level`.
    #[inline]
    pub fn follow_save(&mut self, level: isize) {
        if !self.link_writes.is_empty() {
            self.link_writes.retain(|(written, _)| *written <= level);
        }
    }

    /// Takes in a return that goes to where its caller waits.
    #[inline(always)]
    pub fn begin_return(
        &mut self,
        mark: Mark,
        insn: Instruction,
        caller: Caller,
        level: isize,
        target: Addr,
    ) {
        // The first two bear only on a return that goes elsewhere.
        let (was_in_transit, follows_jumps, is_thunk) = (false, false, false);
        let (link, caller) = (caller.pc, Some(caller));
        self.push(Return {
            mark,
            insn,
            caller,
            level,
            link,
            target,
            was_in_transit,
            follows_jumps,
            is_thunk,
        });
    }

    /// Whether no frame past this depth has a return under way.
    #[inline]
    pub fn has_none_past(&self, depth: usize) -> bool {
        self.under_way.last().is_none_or(|ret| ret.mark.depth <= depth)
    }

    pub fn note_thunk(&mut self) {
        self.under_way.last_mut().into_iter().for_each(|ret| ret.is_thunk = true);
    }

    /// If the latest return is the one at `site`, whether it is the pc thunk's.
    #[inline]
    pub fn is_under_way(&self, site: Addr) -> Option<bool> {
        self.under_way.last().filter(|ret| ret.mark.pc == site).map(|ret| ret.is_thunk)
    }

    #[inline]
    pub fn end_return(&mut self) {
        self.under_way.pop();
    }

    #[inline]
    fn note_link_write(&mut self, step: &Executing, view: &View<'_>) {
        let level = match (step.memory, step.caller) {
            (_, Some(caller)) if step.written_here().any(|reg| reg == Reg::I7) => {
                Some(step.level).filter(|level| *level > caller.level)
            }
            (Some(used), _) if used.stores && used.address >= view.fp() => {
                let last = used.address.plus(used.size - 1);
                let saved = view.truth.window_saved_at(last, view.abi);
                let is_link = |(_, sp): &(isize, Addr)| last >= view.abi.save_slot(*sp, Reg::I7);
                saved.filter(is_link).map(|(level, _)| level)
            }
            _ => None,
        };
        if let Some(level) = level.filter(|_| !view.in_raw_handler()) {
            self.link_writes.retain(|(other, _)| *other != level);
            self.link_writes.truncate(LINK_WRITES_KEPT - 1);
            self.link_writes.insert(0, (level, Culprit::new(step.mark, view)));
        }
    }

    fn judge(
        &mut self,
        ret: &Return,
        executed: &Executed<'_>,
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let Some(caller) = ret.caller else { return };
        let is_legal = match executed.landing {
            Some(Event::Switch { fresh: false, .. }) => true,
            _ if caller.returns_to(ret.target) => {
                return self.judge_state(ret, caller, executed.step, view, findings);
            }
            Some(Event::Return { .. }) if ret.follows_jumps => ret.link == view.truth.last_return(),
            _ if ret.link == caller.pc
                || ret.is_ret_for_retl() && !is_new_stack(executed, view) =>
            {
                false
            }
            Some(Event::Return { .. }) => {
                view.truth.is_deopt_handler(ret.target)
                    || may_share_function(view.truth.last_return(), ret.target, view)
            }
            _ => is_new_stack(executed, view),
        };
        if !is_legal {
            self.report_astray(ret, view, findings);
        }
    }

    /// Judges a return that has come to the right place.
    fn judge_state(
        &mut self,
        ret: &Return,
        caller: Caller,
        slot: &Executing,
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let level = match slot.insn.op() {
            Op::Restore => slot.level - 1,
            Op::Save => slot.level + 1,
            _ => slot.level,
        };
        if level != caller.level {
            return findings.report(CheckRule::WindowUnbalanced, ret.mark, view, || {
                let (more, fewer) =
                    if level > caller.level { ("save", "restore") } else { ("restore", "save") };
                format!(
                    "{} returns with {} more `{more}` than `{fewer}`, so {} goes on with the \
                     registers of another window.",
                    view.function(ret.mark.pc),
                    level.abs_diff(caller.level),
                    view.function(caller.pc)
                )
            });
        }
        if view.cpu.sp() != caller.sp {
            self.lost_sp = Some((ret.mark, caller.sp));
        }
        let skips = ret.target.since(caller.pc) == 12;
        let size_word = (view.instruction(caller.pc.plus(8)))
            .filter(|insn| view.abi == Abi::Bits32 && insn.op() == Op::Unimp);
        let has_size_word = size_word.is_some();
        let is_wrong = match size_word {
            // `unimp 0` guards a call that never returns, and is also a size of 4,096 in 12 bits.
            Some(word) => !skips && word.word() != 0,
            // A landing pad may lie one instruction on.
            None => skips && ret.link == caller.pc,
        };
        if is_wrong {
            findings.report(CheckRule::StructReturn, ret.mark, view, || {
                let (call, link) = (view.place(caller.pc), ret.insn.rs1());
                match has_size_word {
                    true => format!(
                        "The call at {call} expects a struct, so an `unimp` word with its size \
                         follows the delay slot, and this lands on it. Return to {link} + 12."
                    ),
                    false => format!(
                        "No `unimp` word follows the call at {call}, so this skips an \
                         instruction. Only a 32-bit function that returns a struct adds 12."
                    ),
                }
            });
        }
    }

    fn judge_lost_sp(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        let is_put_back = step.written == Some(Reg::SP) && !step.changes_window();
        if let Some((mark, sp)) = self.lost_sp.take_if(|_| is_put_back || step.relies_on_sp())
            && !is_put_back
        {
            findings.report(CheckRule::SpNotRestored, mark, view, || {
                format!(
                    "This returns with the sp at {}, but the caller left it at {sp}. A function \
                     must give back all the stack that it takes, and leave %fp alone.",
                    step.sp
                )
            });
        }
    }

    /// Blames the write that changed the return address, or else the return.
    #[cold]
    fn report_astray(&mut self, ret: &Return, view: &View<'_>, findings: &mut Findings) {
        let by_window = ret.insn.rs1() == Reg::I7 && ret.has_window();
        let level = if ret.insn.rs1() == Reg::I7 { ret.level } else { ret.level + 1 };
        let is_changed = ret.caller.is_some_and(|caller| caller.pc != ret.link);
        let write = self.link_writes.iter().position(|(written, _)| *written == level);
        match write.filter(|_| is_changed && (by_window || !ret.is_ret_for_retl())) {
            Some(index) => {
                let message = format!(
                    "This overwrites the return address of {}, whose return at {} then goes to {}, \
                     where no frame waits.",
                    view.function(ret.mark.pc),
                    view.place(ret.mark.pc),
                    view.place(ret.target)
                );
                let (_, culprit) = self.link_writes.remove(index);
                findings.blame(CheckRule::ReturnAddressOverwritten, culprit, view, message);
            }
            None => findings.report(CheckRule::WrongReturn, ret.mark, view, || ret.explain(view)),
        }
    }
}

/// Whether the `call` at `site` goes to a label of its own function, as a branch would.
#[cold]
fn is_jump(site: Addr, view: &View<'_>) -> bool {
    let target_of = |pc: Addr| {
        let call = view.instruction(pc).filter(|insn| insn.op() == Op::Call)?;
        Some(view.cpu.address(pc.0.wrapping_add_signed(call.displacement())))
    };
    let Some(target) = target_of(site).filter(|it| it.since(site).abs() < JUMP_REACH) else {
        return false;
    };
    // Going back, a function begins at a `save`. Going on, one may begin wherever another can end.
    let parts_functions = |pc: Addr| {
        view.instruction(pc).is_none_or(|insn| {
            let exits = || target_of(pc).is_some_and(|it| view.function(it).ends_with("exit"));
            insn.op() == Op::Save
                || pc > site
                    && (insn.is_return() || matches!(insn.op(), Op::Ticc | Op::Tcc) || exits())
        })
    };
    let is_declared = view
        .loaded
        .symbols
        .symbol_at(target)
        .is_some_and(|symbol| symbol.address == target && symbol.kind == SymbolKind::Function);
    !is_declared
        && !(site.min(target).0..site.max(target).0).step_by(4).map(Addr).any(parts_functions)
}

/// A `restore` that faults never lands, so it is judged before it executes.
fn judge_fill(step: &Executing, view: &View<'_>, findings: &mut Findings) {
    let fp = view.fp();
    let fills = view.cpu.registers.restorable() == 0 && !view.in_raw_handler();
    if !fills || fp.is_aligned(view.abi.word()) && view.can_spill_to(fp) {
        return;
    }
    let (rule, cause) = match step.caller {
        Some(caller) if step.level > caller.level => {
            (CheckRule::SpNotRestored, "%fp has been overwritten")
        }
        _ => (CheckRule::WindowUnbalanced, "No `save` matches this"),
    };
    findings.report(rule, step.mark, view, || {
        format!("{cause}, so it would bring a window back from {fp}, where there is no frame.")
    });
}

/// Whether control has come to a stack that no frame was using, and on which one can run.
fn is_new_stack(executed: &Executed<'_>, view: &View<'_>) -> bool {
    let sp = view.cpu.sp();
    let is_fresh = match executed.landing {
        Some(Event::Switch { .. }) => true,
        Some(Event::Return { .. }) => false,
        _ => executed
            .step
            .caller
            .is_some_and(|caller| caller.sp != sp && view.truth.level() == caller.level),
    };
    is_fresh && view.can_spill_to(sp)
}

/// Whether the symbols allow that a frame that waited at `site` goes on at `target`.
fn may_share_function(site: Addr, target: Addr, view: &View<'_>) -> bool {
    let [Some(waiting), Some(landed)] =
        [site, target].map(|pc| view.loaded.symbols.function_at(pc))
    else {
        return true;
    };
    // In a stripped program a landing pad can pass for a function.
    landed.name.is_none()
        || view.loaded.symbols.whole_of(waiting).start == view.loaded.symbols.whole_of(landed).start
}

//! Holds each instruction to the frame rules as it executes. Each file is one family of rules.

mod below_sp;
mod bulk;
mod compiled;
mod finding;
mod frame_size;
mod leaf_registers;
mod overflow;
mod returns;
mod rule;
mod save_area;
mod stack_pointer;
mod step;
mod supervisor;
mod unset;

use compiled::{Attempt, Compiled};
use rustc_hash::FxHashMap;
use sparcwalk_course::Course;
use sparcwalk_runtime::{Store, Vm};
use sparcwalk_session::{Execution, Run};
use sparcwalk_simulator::{Event, Fault, Limit, Machine, Observer, Stop, TRUE_DEPTH_LIMIT};
use step::{Executed, Executing, View};

pub use finding::Finding;
use finding::Findings;
pub use frame_size::FrameSize;
pub use rule::CheckRule;

/// What a check has found, and what it remembers between instructions.
#[derive(Clone, Default)]
pub struct Checker {
    pub findings: Findings,
    /// The memory that the last trap wrote, which a check takes from the machine.
    pub stored: Vec<std::ops::Range<sparcwalk_isa::Addr>>,
    /// Threads may share their tasks, so this is one for them all.
    overflow: overflow::Overflow,
    /// Threads share their memory, so this is one for them all too.
    unset: unset::Unset,
    /// The thread that `rules` watch; 0 before the first instruction.
    thread: u32,
    rules: ThreadRules,
    parked: FxHashMap<u32, ThreadRules>,
    /// `None` while [`Checker::run`] has it.
    compiled: Option<Compiled>,
}

/// One family of rules, with what it remembers of one thread.
trait RuleFamily {
    /// The instruction is about to execute, though it may trap.
    fn before(&mut self, _step: &Executing, _view: &View<'_>, _findings: &mut Findings) {}

    /// It has completed.
    fn after(&mut self, _executed: &Executed<'_>, _view: &View<'_>, _findings: &mut Findings) {}
}

macro_rules! thread_rules {
    ($($name:ident: $family:ty,)*) => {
        #[derive(Clone, Default)]
        struct ThreadRules {
            $($name: $family,)*
        }

        impl RuleFamily for ThreadRules {
            #[inline]
            fn before(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
                $(self.$name.before(step, view, findings);)*
            }

            #[inline]
            fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
                $(self.$name.after(executed, view, findings);)*
            }
        }
    };
}

thread_rules! {
    flusher: bulk::Flusher,
    stack_pointer: stack_pointer::StackPointer,
    save_area: save_area::SaveAreas,
    below_sp: below_sp::BelowSp,
    // This names the frame behind what the two before it have found.
    frame_size: frame_size::FrameSizes,
    returns: returns::Returns,
    leaf_registers: leaf_registers::LeafRegisters,
    supervisor: supervisor::TrapWindows,
}

impl ThreadRules {
    /// Whether a rule must see the next instruction, whatever it is.
    #[inline]
    fn is_waiting(&self) -> bool {
        self.stack_pointer.is_waiting() || self.returns.is_waiting()
    }

    /// Of a quiet instruction, these rules need only know whether it makes a pointer into the frame.
    #[inline]
    fn after_quiet(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
        if executed.step.written.is_some_and(|reg| reg.number() != 0) {
            self.below_sp.after(executed, view, findings);
            self.frame_size.after(executed, view, findings);
        }
    }
}

impl Checker {
    /// Takes in what only the whole run knows. Call it whenever the run goes on.
    pub fn learn(&mut self, run: &Run<'_>) {
        self.unset.learn(run);
        self.overflow.stacks.learn(run);
    }

    fn switch_thread(&mut self, machine: &Machine) {
        self.overflow.change = Default::default();
        let id = machine.hardware.thread.id;
        self.unset.switch_thread(self.thread, id);
        let left = std::mem::replace(&mut self.rules, self.parked.remove(&id).unwrap_or_default());
        self.parked.insert(std::mem::replace(&mut self.thread, id), left);
        // Now and then, forget the threads that have ended.
        if self.parked.len().is_multiple_of(256)
            && self.parked.len() > machine.hardware.parked.len()
        {
            let live: Vec<u32> = machine.threads().iter().map(|thread| thread.id()).collect();
            self.parked.retain(|id, _| live.binary_search(id).is_ok());
        }
    }
}

/// Keeps where control last landed.
#[derive(Default)]
struct Landing(Option<Event>);

impl Observer for Landing {
    fn event(&mut self, _machine: &Machine, event: Event) {
        if !matches!(event, Event::Spill { .. } | Event::Fill { .. }) {
            self.0 = Some(event);
        }
    }
}

impl Checker {
    /// As [`Machine::run`]. Without a true stack it finds nothing.
    pub fn run(
        &mut self,
        Execution { machine, console, until, ref loaded }: Execution<'_>,
    ) -> Stop {
        let is_course = machine.environment::<Course>().is_some();
        let is_java = machine.environment::<Vm>().is_some();
        // The sp and interruptions after the last instruction, if it left the frames as they were.
        let mut settled = None;
        let mut compiled = self.compiled.take().unwrap_or_default();
        compiled.has_missed_steps |= compiled.next_step != machine.stats().instructions;
        // Coursework and managed code have rules for every instruction.
        let may_compile = !(is_course || is_java || compiled.has_missed_steps);
        // Whether compiled code may begin here, and the pc that follows if nothing jumps.
        let (mut is_entry, mut next) = (true, machine.hardware.cpu.pc);
        let mut is_declined = false;
        let stop = machine.run_stepwise(
            console,
            until,
            &mut Landing::default(),
            |machine, console, landing| {
                if self.thread != machine.hardware.thread.id {
                    self.switch_thread(machine);
                    settled = None;
                }
                is_entry |= machine.hardware.cpu.pc != next;
                if may_compile && is_entry && !std::mem::take(&mut is_declined) {
                    match self.run_compiled(&mut compiled, machine, until, loaded) {
                        Attempt::NotNow => {}
                        Attempt::NoCode => is_entry = false,
                        attempt => {
                            (settled, is_declined) = (None, attempt == Attempt::Declined);
                            return Ok(());
                        }
                    }
                }
                next = machine.hardware.cpu.pc.plus(4);
                let (last, mut is_quiet) = (settled.take(), false);
                let site = machine.hardware.cpu.pc;
                let insn = machine.hardware.memory.fetch(site, machine.hardware.cpu.arch).ok();
                let mut step = None;
                if let (Some(insn), Some(view)) = (insn, View::of(machine, is_course, loaded)) {
                    // From here on the true stack lacks frames, and sound returns would seem wrong.
                    if view.truth.depth() == TRUE_DEPTH_LIMIT {
                        return Err(Fault { pc: site, cause: Limit::Depth.into() });
                    }
                    let step = step.insert(Executing::new(insn, self.rules.flusher.0, &view));
                    is_quiet = last == Some((step.sp, step.interruptions)) && step.is_quiet();
                    if !is_quiet {
                        self.overflow.before(step);
                        self.rules.before(step, &view, &mut self.findings);
                        compiled.cover_frame(&self.rules, &view);
                    }
                    if !is_java {
                        self.unset.before(step, &view, &mut self.findings);
                    }
                }
                if is_java {
                    self.audit_runtime(machine, step.as_ref());
                }
                landing.0 = None;
                machine
                    .execute_observed(console, landing)
                    .inspect_err(|_| self.audit_runtime(machine, None))?;
                let is_trap = step.as_ref().is_some_and(Executing::is_trap);
                is_entry |= is_trap;
                let stored = if is_trap { machine.take_stored() } else { Vec::new() };
                if is_trap {
                    self.stored.clone_from(&stored);
                }
                if let (Some(step), Some(view)) = (&step, View::of(machine, is_course, loaded))
                    && self.thread == machine.hardware.thread.id
                    // A trap leaves the instruction undone, but a task may resume within one.
                    && (view.truth.interruptions() <= step.interruptions
                        || matches!(landing.0, Some(Event::Switch { .. })))
                {
                    let executed = Executed { step, landing: landing.0, stored: &stored };
                    let stays =
                        landing.0.is_none() && step.jump.is_none() && view.cpu.sp() == step.sp;
                    if is_quiet && stays {
                        self.rules.after_quiet(&executed, &view, &mut self.findings);
                        settled = last;
                        return Ok(());
                    }
                    self.overflow.after(&executed, machine, &view, &mut self.findings);
                    self.rules.after(&executed, &view, &mut self.findings);
                    if !is_java {
                        self.unset.after(&executed, &view, &mut self.findings);
                    }
                    let is_settled = stays
                        && !(step.changes_window() || is_trap)
                        && (view.cpu.supervisor.traps_enabled || !view.cpu.supervisor.is_guest)
                        && !(self.overflow.change.is_due() || self.rules.is_waiting());
                    settled = is_settled.then_some((step.sp, step.interruptions));
                }
                Ok(())
            },
        );
        compiled.next_step = machine.stats().instructions;
        self.compiled = Some(compiled);
        stop
    }

    /// Asks the managed runtime, if there is one, for the rules that it breaks before `step`.
    fn audit_runtime(&mut self, machine: &mut Machine, step: Option<&Executing>) {
        let Some((vm, hardware)) = machine.environment_mut::<Vm>() else { return };
        let stored = step.and_then(|step| Some((step.memory?, step.insn.rd())));
        let store = stored
            .filter(|(used, _)| used.stores)
            .map(|(used, source)| Store { address: used.address, value: hardware.cpu.get(source) });
        for (rule, message) in vm.audit(hardware, store) {
            self.findings.add(Finding::here(rule.into(), machine, message));
        }
    }
}

//! Holds each instruction to the frame rules as it executes. Each file is one family of rules.

mod below_sp;
mod destroyed;
mod finding;
mod frame_size;
mod leaf_registers;
mod returns;
mod rule;
mod save_area;
mod stack_pointer;
mod step;
mod supervisor;
mod unwritten;

use rustc_hash::FxHashMap;
use sparcwalk_frames::SymbolTable;

use crate::{
    Console, Event, Fault, Limit, Machine, Observer, Stop, Store, TRUE_DEPTH_LIMIT, Until,
};
pub use finding::Finding;
use finding::Findings;
pub use frame_size::FrameSize;
pub use rule::CheckRule;
use step::{Executed, Step, View};

/// What [`Machine::run_checked`] has found, and what it remembers between instructions.
#[derive(Clone, Default)]
pub struct Checker {
    findings: Findings,
    /// The thread that `rules` watch; 0 before the first instruction.
    thread: u32,
    rules: ThreadRules,
    parked: FxHashMap<u32, ThreadRules>,
}

/// One family of rules, with what it remembers of one thread.
trait Watch {
    /// The instruction is about to execute, though it may trap.
    fn before(&mut self, _step: &Step, _view: &View<'_>, _findings: &mut Findings) {}

    /// It has completed.
    fn after(&mut self, _executed: &Executed<'_>, _view: &View<'_>, _findings: &mut Findings) {}
}

macro_rules! thread_rules {
    ($($name:ident: $family:ty,)*) => {
        #[derive(Clone, Default)]
        struct ThreadRules {
            $($name: $family,)*
        }

        impl Watch for ThreadRules {
            #[inline]
            fn before(&mut self, step: &Step, view: &View<'_>, findings: &mut Findings) {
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
    stack_pointer: stack_pointer::StackPointer,
    save_area: save_area::SaveAreas,
    below_sp: below_sp::BelowSp,
    // This names the frame behind what the two before it have found.
    frame_size: frame_size::FrameSizes,
    returns: returns::Returns,
    leaf_registers: leaf_registers::LeafRegisters,
    supervisor: supervisor::TrapWindows,
    unwritten: unwritten::Unwritten,
    destroyed: destroyed::Destroyed,
}

impl Checker {
    /// One for each rule and instruction, in the order found. A few are found late, when control
    /// lands, so that is not always the order of their steps.
    pub fn findings(&self) -> &[Finding] {
        self.findings.all()
    }

    /// How often a rule was broken at other instructions, once 1,000 findings had been made.
    pub fn unlisted(&self) -> u64 {
        self.findings.unlisted
    }

    /// The size of the frames of the `save` that a finding names, as the run so far has shown it.
    pub fn frame_size(&self, finding: &Finding) -> Option<FrameSize> {
        self.findings.frame_size(finding.save?)
    }

    fn switch_thread(&mut self, machine: &Machine) {
        let id = machine.hardware.thread.id;
        let left = std::mem::replace(&mut self.rules, self.parked.remove(&id).unwrap_or_default());
        self.parked.insert(std::mem::replace(&mut self.thread, id), left);
        // Now and then, forget the threads that have ended.
        if self.rules_outnumber_threads(machine) {
            let live: Vec<u32> = machine.threads().iter().map(|thread| thread.id()).collect();
            self.parked.retain(|id, _| live.binary_search(id).is_ok());
        }
    }

    fn rules_outnumber_threads(&self, machine: &Machine) -> bool {
        self.parked.len().is_multiple_of(256)
            && self.parked.len() > machine.environment.parked_threads().len()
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

impl Machine {
    #[inline]
    fn audit(&mut self, store: Option<Store>, checker: &mut Checker) {
        for (rule, message) in self.environment.audit(&mut self.hardware, store) {
            checker.findings.add(Finding::here(rule, self, message));
        }
    }

    /// As [`Machine::run`], under `checker`. Without [`crate::Config::track_truth`] it finds nothing.
    pub fn run_checked(
        &mut self,
        console: &mut dyn Console,
        until: &Until,
        checker: &mut Checker,
        symbols: &SymbolTable,
    ) -> Stop {
        let is_course = self.environment.course().is_some();
        loop {
            if let Some(stop) = self.pause(console, until, &mut ()) {
                return stop;
            }
            if checker.thread != self.hardware.thread.id {
                checker.switch_thread(self);
            }
            let site = self.hardware.cpu.pc;
            let insn = self.hardware.memory.fetch(site, self.hardware.cpu.arch).ok();
            let mut step = None;
            if let (Some(insn), Some(view)) = (insn, View::of(self, is_course, symbols)) {
                // From here on the true stack lacks frames, and sound returns would seem wrong.
                if view.truth.depth() == TRUE_DEPTH_LIMIT {
                    return Stop::Fault(Fault { pc: site, cause: Limit::Depth.into() });
                }
                let step = step.insert(Step::new(insn, &view));
                checker.rules.before(step, &view, &mut checker.findings);
            }
            let stored = step.as_ref().and_then(|step| Some((step.memory?, step.insn.rd())));
            let store = stored.filter(|(used, _)| used.stores).map(|(used, source)| Store {
                address: used.address,
                value: self.hardware.cpu.get(source),
            });
            self.audit(store, checker);
            let mut landing = Landing::default();
            if let Err(fault) = self.execute_observed(console, &mut landing) {
                self.audit(None, checker);
                return Stop::Fault(fault);
            }
            let is_trap = step.as_ref().is_some_and(Step::is_trap);
            let stored = if is_trap { self.environment.take_stored() } else { Vec::new() };
            if let (Some(step), Some(view)) = (&step, View::of(self, is_course, symbols))
                && checker.thread == self.hardware.thread.id
                && view.truth.interruptions() <= step.interruptions
            {
                let executed = Executed { step, landing: landing.0, stored: &stored };
                checker.rules.after(&executed, &view, &mut checker.findings);
            }
        }
    }
}

//! What only a second run shows, since it must see every call: the sizes that fibers were given,
//! and the targets of indirect calls.

use std::{collections::BTreeSet, sync::Arc};

use sparcwalk_isa::{Addr, Op};
use sparcwalk_session::{Execution, Monitor, Run};
use sparcwalk_simulator::{BufferConsole, Event, Machine, Observer, Stop, Until};
use sparcwalk_walker::SymbolTable;

use super::meter::{Measured, Owner};
use crate::{
    guest::instruction,
    stacks::{Evidence, Stacks},
};

/// The size of a fiber that begins after this step stays unknown.
const LAST_STEP_FOR_SIZES: u64 = 20_000_000;

/// Shows each event to a function, with the symbols of the code that is loaded then.
struct Listener<F>(F, Arc<SymbolTable>);

impl<F: FnMut(&Machine, Event, &SymbolTable)> Observer for Listener<F> {
    fn event(&mut self, machine: &Machine, event: Event) {
        self.0(machine, event, &self.1);
    }
}

impl<F: FnMut(&Machine, Event, &SymbolTable)> Monitor for Listener<F> {
    fn before(&mut self, run: &Run<'_>, _until: &mut Until) {
        self.1 = run.symbols().clone();
    }

    fn execute(&mut self, Execution { machine, console, until, .. }: Execution<'_>) -> Stop {
        machine.run_observed(console, until, self)
    }
}

/// The run's tape gives the same input again, and writes no output twice.
fn listen(start: &Run<'_>, last_step: u64, listener: impl FnMut(&Machine, Event, &SymbolTable)) {
    let mut run = start.clone();
    run.max_steps = Some(last_step);
    run.finish(&mut Listener(listener, Arc::default()), &mut BufferConsole::default());
}

/// Gives each fiber the memory that its start shows it to have.
pub(super) fn find_sizes(start: &Run<'_>, measured: &mut [Measured]) {
    let fibers = measured.iter_mut().filter(|stack| {
        matches!(stack.owner, Owner::Fiber(_)) && stack.first_step <= LAST_STEP_FOR_SIZES
    });
    let mut fibers: Vec<_> = fibers.collect();
    let Some(last_step) = fibers.iter().map(|stack| stack.first_step).max() else { return };
    let mut stacks = Stacks::default();
    listen(start, last_step, |machine, event, symbols| {
        stacks.follow(event, machine);
        let (sp, step) = (machine.hardware.cpu.sp(), machine.stats().instructions);
        if matches!(event, Event::Switch { fresh: true, .. })
            // A switch by a trap is shown before its step is counted.
            && let at = fibers.partition_point(|stack| stack.first_step < step)
            && fibers.get(at).is_some_and(|stack| stack.first_step <= step + 1)
            && let found = stacks.holding(sp, machine, symbols)
            && matches!(found.evidence, Evidence::Context | Evidence::Allocation | Evidence::Paint)
        {
            let top = fibers[at].top.max(found.range.end);
            (fibers[at].top, fibers[at].range) = (top, Some(found.range.start..top));
        }
    });
}

/// The stack, site and target of each call through a register, up to `last_step`.
pub(super) fn indirect_calls(
    start: &Run<'_>,
    last_step: u64,
    measured: &[Measured],
) -> BTreeSet<(usize, Addr, Addr)> {
    let (mut seen, mut calls) = (rustc_hash::FxHashSet::default(), BTreeSet::new());
    listen(start, last_step, |machine, event, _| {
        let (Event::Call { site, target } | Event::TailCall { site, target }) = event else {
            return;
        };
        let (thread, place) = (machine.thread(), machine.hardware.stack_place());
        if seen.insert((place.thread, place.stack, place.interruptions > 0, site, target))
            && instruction(&thread, site).is_some_and(|insn| insn.op() != Op::Call)
        {
            let sp = machine.hardware.cpu.sp();
            let holding = measured.iter().enumerate().filter(|(_, stack)| stack.holds(sp, 0));
            let stack = holding.min_by_key(|(_, stack)| stack.top);
            calls.extend(stack.map(|(index, _)| (index, site, target)));
        }
    });
    calls
}

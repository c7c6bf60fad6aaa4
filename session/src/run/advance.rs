//! The one loop that executes a program, and the stops at which it pauses.

use std::{collections::BTreeMap, sync::Arc};

use sparcwalk_executable::ModuleKind;
use sparcwalk_leon::{Board, PendingTrap};
use sparcwalk_simulator::{Breakpoints, Cause, Console, Fault, Stop, Until};
use sparcwalk_walker::{
    Target,
    code_map::{Arrival, HOOK_FUNCTION},
};

use crate::{
    Ending, Error, Execution, Loaded, Moment, Monitor, Place, Run, StopAt, StopError, StopIndex,
    Unreached, Watch, WatchError, arrivals::arrivals, loaded_symbols,
};

impl Run<'_> {
    /// Runs until every one of `stops` is reached, and calls `act` at each.
    ///
    /// If the run ends first, it gives an error that names the rest.
    pub fn visit(
        &mut self,
        stops: &[StopAt],
        monitor: &mut dyn Monitor,
        console: &mut dyn Console,
        mut act: impl FnMut(&mut Self, &StopAt) -> Result<(), Error>,
    ) -> Result<Option<Error>, Error> {
        let name = &self.program.name;
        self.watch = Watch::default();
        self.relocate_stops();
        for (index, stop) in stops.iter().enumerate() {
            self.watch_for(index, stop).map_err(|cause| Error::in_file(name, cause))?;
        }
        let mut waiting: BTreeMap<StopIndex, &StopAt> = stops.iter().enumerate().collect();
        while !waiting.is_empty() {
            match self.advance(monitor, console) {
                Ok(reached) => (reached.iter().filter_map(|index| waiting.remove(index)))
                    .try_for_each(|stop| act(self, stop))?,
                Err(ending) => {
                    let cause = self.never_reached(waiting.into_values(), ending);
                    return Ok(Some(Error::in_file(name, cause)));
                }
            }
        }
        Ok(None)
    }

    /// As [`Run::visit`], failing if the run ends first.
    pub fn visit_all(
        &mut self,
        stops: &[StopAt],
        monitor: &mut dyn Monitor,
        console: &mut dyn Console,
        act: impl FnMut(&mut Self, &StopAt) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.visit(stops, monitor, console, act)?.map_or(Ok(()), Err)
    }

    /// Says that the run came to `ending` before these stops.
    pub fn never_reached<'s>(
        &self,
        stops: impl Iterator<Item = &'s StopAt>,
        ending: Ending,
    ) -> Unreached {
        const MOST_NAMED: usize = 5;
        let stops: Vec<&StopAt> = stops.collect();
        let unknown = stops.iter().find_map(|stop| self.addresses(stop).err());
        if let Some(cause) = unknown.filter(|_| self.vm().is_none()) {
            return cause.into();
        }
        let mut names: Vec<String> =
            stops.iter().take(MOST_NAMED).map(|stop| format!("`{stop}`")).collect();
        if stops.len() > MOST_NAMED {
            names.push(format!("{} more", stops.len() - MOST_NAMED));
        }
        let pc = self.machine.thread().pc();
        let place = self.symbols().name_or_address(pc);
        let step = self.machine.stats().instructions;
        Unreached::Ended { stops: names.join(", "), ending, step, place }
    }

    /// Where a stop lies among all that is loaded now.
    fn addresses(&self, stop: &StopAt) -> Result<Vec<Arrival>, WatchError> {
        let Moment::Arrival(place, _) = &stop.moment else { return Ok(Vec::new()) };
        arrivals(self, place).map_err(|cause| WatchError(stop.to_string(), cause))
    }

    /// Catches up with the libraries or the managed code that have come or gone.
    fn follow_modules(&mut self) {
        let version = self.machine.modules_version();
        if std::mem::replace(&mut self.modules_version, version) != version {
            if !self.follow_runtime() {
                self.walker.set_symbols(Arc::new(loaded_symbols(self.program, &self.machine)));
                self.sources.update(self.program, &self.machine);
            }
            self.relocate_stops();
        }
    }

    pub(super) fn relocate_stops(&mut self) {
        let mut watch = std::mem::take(&mut self.watch);
        let hooks = self.symbols().exactly(HOOK_FUNCTION).map(|symbol| symbol.address).collect();
        watch.relocate(hooks, |place| arrivals(self, place).unwrap_or_default());
        self.watch = watch;
    }

    /// Makes [`Run::advance`] report `index` when `stop` is reached.
    pub fn watch_for(&mut self, index: StopIndex, stop: &StopAt) -> Result<(), WatchError> {
        let now = self.machine.stats().instructions;
        match &stop.moment {
            Moment::Arrival(place, nth) => {
                // A name may belong to a library that has yet to be loaded.
                let is_dynamic =
                    self.machine.modules().iter().any(|it| it.kind == ModuleKind::Loader);
                let may_come = is_dynamic && !matches!(place, Place::Address(_))
                    || self.may_come_to_run(place);
                let addresses = match self.addresses(stop) {
                    Err(_) if may_come => Vec::new(),
                    found => found?,
                };
                self.watch.for_arrival(index, place, addresses, nth.map(u64::from));
            }
            Moment::Step(step) if *step < now => {
                return Err(WatchError(stop.to_string(), StopError::Past(now)));
            }
            Moment::Step(step) => self.watch.for_step(index, *step),
            Moment::Trap(trap, nth) => {
                let now = &self.machine.hardware.cpu.supervisor;
                if !now.is_guest {
                    return Err(WatchError(stop.to_string(), StopError::NoTraps));
                }
                self.watch.for_trap(index, *trap, nth.map(u64::from), now);
            }
            Moment::Fault => self.watch.for_fault(index),
        }
        Ok(())
    }

    /// Makes [`Run::advance`] report `index` at a step that has yet to come.
    pub fn watch_step(&mut self, index: StopIndex, step: u64) {
        self.watch.for_step(index, step);
    }

    /// Whether the runtime may yet load the code of a place.
    fn may_come_to_run(&self, place: &Place) -> bool {
        self.vm().is_some_and(|vm| match place {
            Place::Symbol { name, offset } => *offset == 0 && vm.has_method(name),
            Place::Line { .. } => true,
            Place::Address(_) => false,
        })
    }

    /// Makes [`Run::resume`] pause at these too, in place of any given before.
    pub fn set_breakpoints(&mut self, breakpoints: &Breakpoints) {
        self.watch.set_breakpoints(breakpoints);
    }

    /// Runs to the end.
    pub fn finish(&mut self, monitor: &mut dyn Monitor, console: &mut dyn Console) -> Ending {
        loop {
            if let Err(ending) = self.advance(monitor, console) {
                return ending;
            }
        }
    }

    /// Runs until at least one watched stop is reached, and gives those in their order.
    pub fn advance(
        &mut self,
        monitor: &mut dyn Monitor,
        console: &mut dyn Console,
    ) -> Result<Vec<StopIndex>, Ending> {
        self.ending = self.ending.take().filter(|ending| matches!(ending, Ending::Exited(_)));
        loop {
            let step = self.machine.stats().instructions;
            let mut reached = Vec::new();
            match self.ending {
                Some(Ending::Fault(_) | Ending::Crashed) => reached = self.watch.take_faults(),
                Some(_) => {}
                None => {
                    reached = self.watch.take_step(step);
                    reached.extend(self.watch.take_trap(&self.machine.hardware.cpu.supervisor));
                    if self.counted_step.replace(step) != Some(step) {
                        reached.extend(self.watch.arrive(&self.machine.thread()));
                    }
                }
            }
            if !reached.is_empty() {
                reached.sort_unstable();
                return Ok(reached);
            }
            match &self.ending {
                Some(ending) => return Err(ending.clone()),
                None => _ = self.resume(None, monitor, console),
            }
        }
    }

    /// As [`Run::advance`], for a run that must come to `stop` before it ends.
    pub fn advance_toward(
        &mut self,
        stop: &StopAt,
        monitor: &mut dyn Monitor,
        console: &mut dyn Console,
    ) -> Result<Vec<StopIndex>, Unreached> {
        self.advance(monitor, console).map_err(|end| self.never_reached([stop].into_iter(), end))
    }

    /// Takes at least one step, and pauses at `last_step` or before: at a breakpoint, wherever a
    /// watched stop may be, or where `monitor` wants. Every instruction of a run executes here.
    pub fn resume(
        &mut self,
        last_step: Option<u64>,
        monitor: &mut dyn Monitor,
        console: &mut dyn Console,
    ) -> Result<(), Ending> {
        if self.crash.is_some() {
            return Err(self.ending.insert(Ending::Crashed).clone());
        }
        let start = self.machine.stats().instructions;
        if let Some(limit) = self.max_steps.filter(|limit| start >= *limit) {
            return Err(self.ending.insert(Ending::StepLimit(limit)).clone());
        }
        let last_step = last_step.into_iter().chain(self.max_steps).min();
        let mut until = self.watch.take_until(last_step, self.modules_version);
        monitor.before(self, &mut until);
        if let Some((board, _)) = self.machine.environment_mut::<Board>() {
            board.stop_before_fatal_trap(
                self.stops_before_fatal_trap || self.watch.waits_for_fault(),
            );
        }
        let stop = {
            let Run { program, machine, walker, sources, tape, .. } = self;
            let console = &mut tape.over(console);
            let loaded = Loaded { program, symbols: walker.symbols(), sources };
            // The pc may be at a breakpoint that has been seen already.
            let first = Until { step: Some(start + 1), ..Until::default() };
            let mut execute =
                |until| monitor.execute(Execution { machine, console, until, loaded });
            match execute(&first) {
                Stop::StepReached if until.step != first.step => execute(&until),
                stop => stop,
            }
        };
        self.watch.put_back(until);
        self.ending = self.ending_of(stop);
        monitor.after(self);
        self.follow_modules();
        if self.ending.is_none() && self.watch.is_hook(self.machine.thread().pc()) {
            self.ending = self.answer_hook().err().map(Ending::BadRegistration);
        }
        self.ending.clone().map_or(Ok(()), Err)
    }

    /// On bare metal, the exception whose handler has yet to go back, or never did.
    pub fn pending_trap(&self) -> Option<&PendingTrap> {
        self.machine.environment::<Board>()?.pending_trap()
    }

    /// Whether it has stopped for a fatal trap that it has yet to take, and so can go on.
    pub fn is_before_fatal_trap(&self) -> bool {
        matches!(self.ending, Some(Ending::Fault(Fault { cause: Cause::FatalTrap { .. }, .. })))
            && self.pending_trap().is_none()
    }

    fn ending_of(&self, stop: Stop) -> Option<Ending> {
        match stop {
            Stop::Fault(Fault { pc, cause: cause @ Cause::FatalTrap { .. } }) => {
                Some(Ending::Fault(Fault { pc: self.pending_trap().map_or(pc, |it| it.pc), cause }))
            }
            Stop::Exited(status) => Some(Ending::Exited(status)),
            Stop::Fault(fault) => Some(match self.vm().and_then(|vm| vm.failure()) {
                Some(cause) => Ending::RuntimeFailed(cause),
                None => Ending::Fault(fault),
            }),
            Stop::Breakpoint | Stop::StepReached | Stop::ModulesChanged => None,
        }
    }
}

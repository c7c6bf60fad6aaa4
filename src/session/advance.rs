//! Runs a session on to the next stop that is watched.

use std::{collections::BTreeMap, sync::Arc};

use sparcwalk_frames::{
    Addr, Target,
    code_map::{Arrival, HOOK_FUNCTION},
};
use sparcwalk_simulator::{Console, ModuleKind, Stop};

use super::{Ending, Session};
use crate::{
    Error, StopAt,
    loaded::loaded_symbols,
    stop::{Moment, Place},
    watch::{StopIndex, Watch},
};

/// Stands for the registration hook among the watched stops.
const HOOK: StopIndex = StopIndex::MAX;

impl Session<'_> {
    /// Runs until every one of `stops` is reached, and calls `act` at each.
    ///
    /// If the run ends first, it gives an error that names the rest.
    pub(crate) fn visit(
        &mut self,
        stops: &[StopAt],
        console: &mut dyn Console,
        mut act: impl FnMut(&mut Self, &StopAt) -> Result<(), Error>,
    ) -> Result<Option<Error>, Error> {
        let name = &self.program.name;
        self.watch = Watch::default();
        self.watch_hook();
        for (index, stop) in stops.iter().enumerate() {
            self.watch_for(index, stop).map_err(|cause| Error::in_file(name, cause))?;
        }
        let mut waiting: BTreeMap<StopIndex, &StopAt> = stops.iter().enumerate().collect();
        while !waiting.is_empty() {
            match self.advance(console) {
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

    /// As [`Session::visit`], failing if the run ends first.
    pub(crate) fn visit_all(
        &mut self,
        stops: &[StopAt],
        console: &mut dyn Console,
        act: impl FnMut(&mut Self, &StopAt) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.visit(stops, console, act)?.map_or(Ok(()), Err)
    }

    pub(crate) fn never_reached<'s>(
        &self,
        stops: impl Iterator<Item = &'s StopAt>,
        ending: Ending,
    ) -> String {
        const MOST_NAMED: usize = 5;
        let stops: Vec<&StopAt> = stops.collect();
        let unknown = stops.iter().find_map(|stop| self.addresses(stop).err());
        if let Some(cause) = unknown.filter(|_| self.vm().is_none()) {
            return cause;
        }
        let mut names: Vec<String> =
            stops.iter().take(MOST_NAMED).map(|stop| format!("`{stop}`")).collect();
        if stops.len() > MOST_NAMED {
            names.push(format!("{} more", stops.len() - MOST_NAMED));
        }
        let pc = self.machine.thread().pc();
        let place = self.symbols().name_or_address(pc);
        let step = self.machine.stats().instructions;
        format!("never reached {}: {ending} (step {step}, in {place})", names.join(", "))
    }

    /// Where a stop lies among all that is loaded now.
    fn addresses(&self, stop: &StopAt) -> Result<Vec<Arrival>, String> {
        let Moment::Arrival(place, _) = &stop.moment else { return Ok(Vec::new()) };
        self.arrivals(place).map_err(|cause| format!("stop `{stop}`: {cause}"))
    }

    /// Catches up with the libraries or the managed code that have come or gone.
    pub(crate) fn follow_modules(&mut self) {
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
        watch.relocate(|place| self.arrivals(place).unwrap_or_default());
        self.watch = watch;
    }

    /// Pauses at the next call of the function by which a guest registers code.
    pub(super) fn watch_hook(&mut self) {
        if self.vm().is_some() {
            return;
        }
        let place = Place::Symbol { name: HOOK_FUNCTION.to_owned(), offset: 0 };
        let addresses =
            self.symbols().exactly(HOOK_FUNCTION).map(|symbol| symbol.address.into()).collect();
        self.watch.for_arrival(HOOK, &place, addresses, None);
    }

    /// Moves execution to `pc`, which is an arrival though it takes no step.
    pub(crate) fn jump(&mut self, pc: Addr) {
        self.machine.set_pc(pc, pc.plus(4));
        self.counted_step = None;
    }

    /// Makes [`Session::advance`] report `index` when `stop` is reached.
    pub(crate) fn watch_for(&mut self, index: StopIndex, stop: &StopAt) -> Result<(), String> {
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
                return Err(format!("stop `{stop}`: the run is already at step {now}"));
            }
            Moment::Step(step) => self.watch.for_step(index, *step),
            Moment::Fault => self.watch.for_fault(index),
        }
        Ok(())
    }

    /// Makes [`Session::advance`] report `index` at a step that has yet to come.
    pub(crate) fn watch_step(&mut self, index: StopIndex, step: u64) {
        self.watch.for_step(index, step);
    }

    /// Runs until at least one watched stop is reached, and gives those in their order.
    pub(crate) fn advance(&mut self, console: &mut dyn Console) -> Result<Vec<StopIndex>, Ending> {
        self.ending = self.ending.take().filter(|ending| matches!(ending, Ending::Exited(_)));
        loop {
            let step = self.machine.stats().instructions;
            let mut reached = Vec::new();
            match self.ending {
                Some(Ending::Fault(_)) => reached = self.watch.take_faults(),
                Some(_) => {}
                None => {
                    reached = self.watch.take_step(step);
                    if self.counted_step.replace(step) != Some(step) {
                        reached.extend(self.watch.arrive(&self.machine.thread()));
                    }
                }
            }
            if reached.extract_if(.., |stop| *stop == HOOK).count() > 0 {
                self.watch_hook();
                if let Err(cause) = self.answer_hook() {
                    (self.ending, reached) = (Some(Ending::BadRegistration(cause)), Vec::new());
                }
            }
            if !reached.is_empty() {
                reached.sort_unstable();
                return Ok(reached);
            }
            match &self.ending {
                Some(ending) => return Err(ending.clone()),
                None => self.ending = self.run_on(step, console),
            }
        }
    }

    fn run_on(&mut self, step: u64, console: &mut dyn Console) -> Option<Ending> {
        if let Some(limit) = self.max_steps.filter(|limit| step >= *limit) {
            return Some(Ending::StepLimit(limit));
        }
        match self.crew.take() {
            Some(crew) => self.run_swept(crew, step, console),
            None => self.run_up_to(self.max_steps, false, console),
        }
    }

    /// Runs until a watched stop or `last_step`, or a change of code if stops or a sweep follow that.
    pub(crate) fn run_up_to(
        &mut self,
        last_step: Option<u64>,
        is_swept: bool,
        console: &mut dyn Console,
    ) -> Option<Ending> {
        // The first instruction may be at a breakpoint that has just been counted.
        let stop = match &mut self.checking {
            Some(checking) => checking.step(&mut self.machine, console, self.walker.symbols()),
            None => self.machine.step(console),
        };
        let follows_code = is_swept || self.watch.has_places();
        let until = self.watch.until(last_step, follows_code.then_some(self.modules_version));
        let stop = stop.unwrap_or_else(|| match &mut self.checking {
            Some(checking) => {
                checking.run(&mut self.machine, console, until, self.walker.symbols())
            }
            None => self.machine.run(console, until),
        });
        self.describe_findings();
        self.follow_modules();
        match stop {
            Stop::Exited(status) => Some(Ending::Exited(status)),
            Stop::Fault(fault) => Some(match self.vm().and_then(|vm| vm.failure()) {
                Some(cause) => Ending::RuntimeFailed(cause),
                None => Ending::Fault(fault),
            }),
            Stop::Breakpoint | Stop::StepReached | Stop::ModulesChanged => None,
        }
    }
}

//! One run of one program: the machine, the walker, and the stops between them.

use std::{fmt, path::PathBuf, sync::Arc};

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::Deserialize;
use sparcwalk_frames::{
    Addr, Rules, StackWalker, SymbolTable, Target,
    code_map::HOOK_FUNCTION,
    dump::{DUMP_FORMAT, Detail, Dump, Stats, StopDump, capture_stack},
};
use sparcwalk_isa::disassemble;
use sparcwalk_program::Program;
use sparcwalk_simulator::{
    Cause, Config, Console, Fault, InterruptError, Machine, ModuleKind, Stop, WindowCount,
};

use crate::{
    Error, StopAt,
    check::Checking,
    loaded::{Sources, loaded_symbols},
    stop::{Moment, Place},
    sweep::Crew,
    watch::{StopIndex, Watch},
};

/// Stands for the registration hook among the watched stops.
const HOOK: StopIndex = StopIndex::MAX;

/// What loads a program and answers its traps.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, serde::Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Environment {
    /// A Linux process.
    #[default]
    Linux,
    /// A LEON3 board, on which the program handles its own traps.
    Bare,
}

/// The host's files that a guest may use.
#[derive(Clone, Debug, Default)]
pub struct GuestFiles {
    /// The folders in which it may read and write.
    pub allowed: Vec<PathBuf>,
    /// The folder that holds its dynamic loader and libraries.
    pub sysroot: Option<PathBuf>,
}

/// How to run a program.
#[derive(Clone, Debug, Default)]
pub struct SessionOptions {
    /// What surrounds the program.
    pub environment: Environment,
    /// The size of the register file.
    pub windows: WindowCount,
    /// The guest's arguments, from `argv[1]` on.
    pub arguments: Vec<Vec<u8>>,
    /// Decides every random byte that the guest gets, and the order in which its threads run.
    pub seed: u64,
    /// The most instructions to execute.
    pub max_steps: Option<u64>,
    /// The rules that walks apply.
    pub rules: Rules,
    /// What the guest sees of the host.
    pub files: GuestFiles,
    /// Code map files that describe its managed code.
    pub code_maps: Vec<PathBuf>,
}

/// Why a run cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The program exited with this status.
    Exited(u8),
    /// An instruction cannot complete.
    Fault(Fault),
    /// This many instructions have executed, which is the limit.
    StepLimit(u64),
    /// The guest registered a code map that is refused, for this reason.
    BadRegistration(String),
}

impl Ending {
    /// The status that a shell would report, unless the run was cut short.
    pub fn status(&self) -> Option<u8> {
        match *self {
            Ending::Exited(status) => Some(status),
            Ending::Fault(Fault { cause: Cause::Deadlock, .. }) => None,
            Ending::Fault(fault) => Some(128 + fault.signal()),
            Ending::StepLimit(_) | Ending::BadRegistration(_) => None,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Exited(status) => write!(f, "the program exited with status {status}"),
            Ending::Fault(fault) => write!(f, "the program faulted {fault}"),
            Ending::StepLimit(limit) => write!(f, "the limit of {limit} steps was reached"),
            Ending::BadRegistration(cause) => f.write_str(cause),
        }
    }
}

/// A program under way.
pub struct Session<'a> {
    program: &'a Program,
    /// What it was started with.
    pub(crate) options: SessionOptions,
    pub(crate) max_steps: Option<u64>,
    pub(crate) machine: Machine,
    pub(crate) walker: StackWalker,
    pub(crate) sources: Sources<'a>,
    /// The version of the modules that the walker and the sources know.
    modules_version: u64,
    watch: Watch,
    /// The step whose arrival has been counted, so that going on does not count it again.
    counted_step: Option<u64>,
    ending: Option<Ending>,
    /// The threads of the sweep under way.
    pub(crate) crew: Option<Crew>,
    /// The check under way.
    pub(crate) checking: Option<Checking>,
}

impl<'a> Session<'a> {
    /// Loads `program`, and pauses before its first instruction.
    pub fn start(program: &'a Program, options: &SessionOptions) -> Result<Session<'a>, Error> {
        let config = Config {
            windows: options.windows,
            arguments: options.arguments.clone(),
            seed: options.seed,
            track_truth: true,
            allowed: options.files.allowed.clone(),
            sysroot: options.files.sysroot.clone(),
            executable: Some(program.name.clone().into()),
        };
        let machine = match options.environment {
            Environment::Linux => Machine::linux(&program.image, &config)
                .map_err(|error| Error::in_file(&program.name, error))?,
            Environment::Bare => Machine::bare(&program.image, &config)
                .map_err(|error| Error::in_file(&program.name, error))?,
        };
        let symbols = loaded_symbols(program, &machine);
        Session::with_machine(program, machine, symbols, options)
    }

    pub(crate) fn with_machine(
        program: &'a Program,
        machine: Machine,
        symbols: SymbolTable,
        options: &SessionOptions,
    ) -> Result<Session<'a>, Error> {
        let mut walker = StackWalker::new(Arc::new(symbols));
        walker.set_rules(options.rules);
        let mut session = Session {
            program,
            options: options.clone(),
            max_steps: options.max_steps,
            sources: Sources::new(program, &machine),
            modules_version: machine.modules_version(),
            machine,
            walker,
            watch: Watch::default(),
            counted_step: None,
            ending: None,
            crew: None,
            checking: None,
        };
        options.code_maps.iter().try_for_each(|path| session.load_code_map(path))?;
        session.watch_hook();
        Ok(session)
    }

    /// The program.
    pub fn program(&self) -> &'a Program {
        self.program
    }

    /// The machine, as it stands.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The symbols of the program and its libraries.
    pub fn symbols(&self) -> &Arc<SymbolTable> {
        self.walker.symbols()
    }

    /// Why the last attempt to go on failed, if it did.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// The counts so far.
    pub fn stats(&self) -> Stats {
        let counts = self.machine.stats();
        Stats {
            instructions: counts.instructions,
            spills: counts.spills,
            fills: counts.fills,
            max_depth: counts.max_depth,
        }
    }

    /// Requests an interrupt of a bare-metal program.
    pub fn interrupt(&mut self, level: u8) -> Result<(), InterruptError> {
        let pc = self.machine.thread().pc();
        self.machine.interrupt(level)?;
        // Entering the trap table is an arrival, though it takes no step.
        self.counted_step = self.counted_step.filter(|_| self.machine.thread().pc() == pc);
        Ok(())
    }

    /// Runs to the end.
    pub fn finish(&mut self, console: &mut dyn Console) -> Ending {
        loop {
            if let Err(ending) = self.advance(console) {
                return ending;
            }
        }
    }

    /// Runs until every one of `stops` is reached, and dumps the frames at each.
    ///
    /// If the run ends first, the dump has the stops that were reached, and the error names the rest.
    pub fn dump_at(
        &mut self,
        stops: &[StopAt],
        detail: Detail,
        console: &mut dyn Console,
    ) -> Result<(Dump, Option<Error>), Error> {
        self.watch = Watch::default();
        self.watch_hook();
        for (index, stop) in stops.iter().enumerate() {
            self.watch_for(index, stop)
                .map_err(|cause| Error::in_file(&self.program.name, cause))?;
        }
        let mut waiting: Vec<Option<&StopAt>> = stops.iter().map(Some).collect();
        let (mut dumps, mut missed) = (Vec::new(), None);
        while dumps.len() < stops.len() && missed.is_none() {
            match self.advance(console) {
                Ok(reached) => {
                    let reached = reached.into_iter().filter_map(|index| waiting[index].take());
                    dumps.extend(reached.map(|stop| self.dump(stop.to_string(), detail)));
                }
                Err(ending) => {
                    missed = Some(self.never_reached(waiting.iter().flatten().copied(), ending))
                }
            }
        }
        let dump = Dump {
            format: DUMP_FORMAT,
            arch: self.program.image.arch.to_string(),
            windows: self.options.windows.get(),
            stops: dumps,
            stats: self.stats(),
        };
        Ok((dump, missed.map(|cause| Error::in_file(&self.program.name, cause))))
    }

    /// The frames as they stand, under the heading `at`.
    pub fn dump(&mut self, at: String, detail: Detail) -> StopDump {
        let thread = self.machine.thread();
        let source = self.sources.if_any();
        let others = self.machine.threads().into_iter().filter(|other| other.id() != thread.id());
        let other_threads = others
            .map(|other| capture_stack(&mut self.walker, &other, other.id(), source, detail))
            .collect();
        StopDump {
            at,
            step: self.machine.stats().instructions,
            instruction: self.instruction_at(thread.pc()),
            fault: match self.ending {
                Some(Ending::Fault(fault)) => Some(fault.cause.to_string()),
                _ => None,
            },
            stack: capture_stack(&mut self.walker, &thread, thread.id(), source, detail),
            other_threads,
        }
    }

    pub(crate) fn instruction_at(&self, pc: Addr) -> Option<String> {
        let thread = self.machine.thread();
        let word = thread.code_at(pc).filter(|_| pc.is_aligned(4)).and(thread.read_u32(pc))?;
        let text = disassemble(word, pc.0, thread.arch());
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub(crate) fn never_reached<'s>(
        &self,
        stops: impl Iterator<Item = &'s StopAt>,
        ending: Ending,
    ) -> String {
        const MOST_NAMED: usize = 5;
        let stops: Vec<&StopAt> = stops.collect();
        if let Some(cause) = stops.iter().find_map(|stop| self.addresses(stop).err()) {
            return cause;
        }
        let mut names: Vec<String> =
            stops.iter().take(MOST_NAMED).map(|stop| format!("`{stop}`")).collect();
        if stops.len() > MOST_NAMED {
            names.push(format!("{} more", stops.len() - MOST_NAMED));
        }
        let pc = self.machine.thread().pc();
        let place = self.symbols().describe(pc).unwrap_or_else(|| pc.to_string());
        let step = self.machine.stats().instructions;
        format!("never reached {}: {ending} (step {step}, in {place})", names.join(", "))
    }

    /// Where a stop lies among all that is loaded now.
    fn addresses(&self, stop: &StopAt) -> Result<Vec<Addr>, String> {
        let Moment::Arrival(place, _) = &stop.moment else { return Ok(Vec::new()) };
        place
            .addresses(&self.sources, self.symbols())
            .map_err(|cause| format!("stop `{stop}`: {cause}"))
    }

    /// Catches up with the libraries that have come or gone.
    pub(crate) fn follow_modules(&mut self) {
        let version = self.machine.modules_version();
        if std::mem::replace(&mut self.modules_version, version) != version {
            self.walker.set_symbols(Arc::new(loaded_symbols(self.program, &self.machine)));
            self.sources.update(self.program, &self.machine);
            let (sources, symbols) = (&self.sources, self.walker.symbols());
            self.watch.relocate(|place| place.addresses(sources, symbols).unwrap_or_default());
        }
    }

    /// Pauses at the next call of the function by which a guest registers code.
    fn watch_hook(&mut self) {
        let place = Place::Symbol { name: HOOK_FUNCTION.to_owned(), offset: 0 };
        let addresses =
            self.symbols().exactly(HOOK_FUNCTION).map(|symbol| symbol.address).collect();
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
                let addresses = match self.addresses(stop) {
                    Err(_) if is_dynamic && !matches!(place, Place::Address(_)) => Vec::new(),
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
                        reached.extend(self.watch.arrive(self.machine.thread().pc()));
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
            None => self.run_up_to(self.max_steps, console),
        }
    }

    /// Runs until a watched stop, a change of libraries or `last_step`.
    pub(crate) fn run_up_to(
        &mut self,
        last_step: Option<u64>,
        console: &mut dyn Console,
    ) -> Option<Ending> {
        // The first instruction may be at a breakpoint that has just been counted.
        let stop = match &mut self.checking {
            Some(checking) => checking.step(&mut self.machine, console, self.walker.symbols()),
            None => self.machine.step(console),
        };
        let until = self.watch.until(last_step, self.modules_version);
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
            Stop::Fault(fault) => Some(Ending::Fault(fault)),
            Stop::Breakpoint | Stop::StepReached | Stop::ModulesChanged => None,
        }
    }
}

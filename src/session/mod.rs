//! One run of one program: the machine, the walker, and the stops between them.

mod advance;
mod code_maps;
mod ending;
mod java;
mod options;

use std::sync::Arc;

pub use ending::Ending;
pub use options::{COURSE_MAX_STEPS, Environment, GuestFiles, SessionOptions};
use sparcwalk_frames::{
    Addr, StackWalker, SymbolTable, Target,
    dump::{
        DUMP_FORMAT, DUMP_WEIGHT_LIMIT, Detail, Dump, Extent, StackDump, Stats, StopDump,
        capture_heap, capture_part,
    },
    software::image::ImageHeader,
};
use sparcwalk_isa::disassemble;
use sparcwalk_program::{Program, Runtime};
use sparcwalk_runtime::Vm;
use sparcwalk_simulator::{Config, Console, InterruptError, Machine, ThreadView};

use crate::{
    Error, StopAt,
    check::Checking,
    loaded::{Sources, loaded_symbols},
    sweep::Crew,
    watch::Watch,
};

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
    /// The header of the image that was resumed.
    pub(crate) image_header: ImageHeader,
}

impl<'a> Session<'a> {
    /// Loads `program`, and pauses before its first instruction.
    pub fn start(program: &'a Program, options: &SessionOptions) -> Result<Session<'a>, Error> {
        let config = Config {
            windows: options.windows,
            arguments: options.arguments.clone(),
            seed: options.seed,
            track_truth: true,
            stack: options.stack,
            max_steps: options.max_steps.or(options.environment.around(program).max_steps()),
            allowed: options.files.allowed.clone(),
            sysroot: options.files.sysroot.clone(),
            executable: Some(program.name.clone().into()),
        };
        let is_process = program.class_path().is_none() && options.environment != Environment::Bare;
        if options.stack != Default::default() && !is_process {
            return Err(Error::in_file(&program.name, "only a process has a stack size to set"));
        }
        let machine = match options.environment.around(program) {
            _ if program.class_path().is_some() || options.java != Default::default() => {
                java::boot(program, &config, options)
                    .map_err(|cause| Error::in_file(&program.name, cause))?
            }
            Environment::Linux => Machine::linux(&program.image, &config)
                .map_err(|error| Error::in_file(&program.name, error))?,
            Environment::Course => Machine::course(program, &config)
                .map_err(|error| Error::in_file(&program.name, error))?,
            Environment::Isem => Machine::isem(program, &config)
                .map_err(|error| Error::in_file(&program.name, error))?,
            Environment::Bare if program.runtime() != Runtime::None => {
                let cause = "on bare metal a program needs `_start`, and has no built-in library";
                return Err(Error::in_file(&program.name, cause));
            }
            Environment::Bare => Machine::bare(&program.image, &config)
                .map_err(|error| Error::in_file(&program.name, error))?,
        };
        let symbols = loaded_symbols(program, &machine);
        let mut session = Session::with_machine(program, machine, symbols, options)?;
        options.image.iter().try_for_each(|image| session.load_image(image))?;
        Ok(session)
    }

    pub(crate) fn with_machine(
        program: &'a Program,
        mut machine: Machine,
        symbols: SymbolTable,
        options: &SessionOptions,
    ) -> Result<Session<'a>, Error> {
        machine.set_engine(options.engine).map_err(|error| Error::in_file(&program.name, error))?;
        let mut walker = StackWalker::new(Arc::new(symbols));
        walker.set_rules(options.rules);
        let mut session = Session {
            program,
            options: options.clone(),
            max_steps: options.max_steps.or(options.environment.around(program).max_steps()),
            sources: Sources::new(program, &machine),
            modules_version: machine.modules_version(),
            machine,
            walker,
            watch: Watch::default(),
            counted_step: None,
            ending: None,
            crew: None,
            checking: None,
            image_header: ImageHeader::default(),
        };
        options.code_maps.iter().try_for_each(|path| session.load_code_map(path))?;
        session.follow_runtime();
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
            managed: self.vm().map(Vm::stats),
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
        self.dump_each(stops, detail, console, |_| ())
    }

    /// As [`Session::dump_at`], showing `visit` the session at each stop.
    pub(crate) fn dump_each(
        &mut self,
        stops: &[StopAt],
        detail: Detail,
        console: &mut dyn Console,
        mut visit: impl FnMut(&Session<'_>),
    ) -> Result<(Dump, Option<Error>), Error> {
        self.watch = Watch::default();
        self.watch_hook();
        for (index, stop) in stops.iter().enumerate() {
            self.watch_for(index, stop)
                .map_err(|cause| Error::in_file(&self.program.name, cause))?;
        }
        let mut waiting: Vec<Option<&StopAt>> = stops.iter().map(Some).collect();
        let (mut dumps, mut missed, mut weight) = (Vec::new(), None, 0);
        while dumps.len() < stops.len() && missed.is_none() {
            match self.advance(console) {
                Ok(reached) => {
                    for stop in reached.into_iter().filter_map(|index| waiting[index].take()) {
                        let dump = self.dump(stop.to_string(), detail);
                        weight += dump.weight();
                        if weight > DUMP_WEIGHT_LIMIT {
                            let limit = DUMP_WEIGHT_LIMIT >> 20;
                            let cause =
                                format!("at `{stop}`, the dump passes its limit of {limit} MiB");
                            return Err(Error::in_file(&self.program.name, cause));
                        }
                        dumps.push(dump);
                        visit(self);
                    }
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
        let mut extent = Extent::WHOLE;
        let mut capture = |thread: &ThreadView<'_>| {
            let stack = capture_part(&mut self.walker, thread, thread.id(), source, detail, extent);
            extent = extent.after(&stack);
            let vm = self.machine.host::<Vm>();
            let status = vm.and_then(|vm| vm.thread_status(thread.id(), &self.machine));
            StackDump { status, ..stack }
        };
        let stack = capture(&thread);
        let others = self.machine.threads().into_iter().filter(|other| other.id() != thread.id());
        let mut other_threads: Vec<_> = others.map(|other| capture(&other)).collect();
        other_threads.sort_by_key(|stack| stack.status.as_ref().map(|it| (it.state, -it.priority)));
        StopDump {
            at,
            step: self.machine.stats().instructions,
            instruction: self.instruction_at(thread.pc()),
            fault: match self.ending {
                Some(Ending::Fault(fault)) => Some(fault.cause.to_string()),
                _ => None,
            },
            stack,
            other_threads,
            heap: capture_heap(self.walker.code_map(), &thread),
        }
    }

    pub(crate) fn instruction_at(&self, pc: Addr) -> Option<String> {
        let thread = self.machine.thread();
        let word = thread.code_at(pc).filter(|_| pc.is_aligned(4)).and(thread.read_u32(pc))?;
        let text = disassemble(word, pc.0, thread.arch());
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

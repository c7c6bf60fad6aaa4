//! One run of one program: the machine, the walker, and the stops between them.

mod advance;
mod code_maps;
mod dump;
mod ending;
mod java;
mod options;
mod places;

use std::sync::Arc;

pub use ending::Ending;
pub use options::{COURSE_MAX_STEPS, Environment, GuestFiles, SessionOptions};
use sparcwalk_frames::{
    StackWalker, SymbolTable, Target, dump::Stats, software::image::ImageHeader,
};
use sparcwalk_program::{Program, Runtime};
use sparcwalk_runtime::Vm;
use sparcwalk_simulator::{Config, Console, InterruptError, Machine};

use crate::{
    Error,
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
    /// The weight of the dumps that are being kept together.
    kept_weight: u64,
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
            writes: options.writes.clone(),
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
            kept_weight: 0,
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
}

//! The state of a run.

mod advance;
mod edit;

use std::sync::Arc;

use sparcwalk_dumps::{CrashDump, Stats};
use sparcwalk_isa::Abi;
use sparcwalk_program::Program;
use sparcwalk_runtime::Vm;
use sparcwalk_simulator::{Machine, WindowCount};
use sparcwalk_walker::{StackWalker, SymbolTable, Target, software::image::ImageHeader};

use crate::{
    Ending, Error, SessionOptions, Sources, Tape, Watch, boot::boot, declared_stack::admit_stacks,
    image::load_image, loaded_symbols,
};

/// A program under way. A clone is a checkpoint, with the same stops, input and files.
#[derive(Clone)]
pub struct Run<'a> {
    program: &'a Program,
    options: Arc<SessionOptions>,
    /// The most instructions that it executes.
    pub max_steps: Option<u64>,
    /// Whether it faults once before a fatal trap is taken, even with no `fault` stop to wait for.
    pub stops_before_fatal_trap: bool,
    /// The machine, as it stands.
    pub machine: Machine,
    /// A walker that knows the code which is loaded now.
    pub walker: StackWalker,
    /// The lines and variables of that code.
    pub sources: Sources<'a>,
    /// Its input and output.
    pub tape: Tape,
    /// The version of the modules that the walker and the sources know.
    modules_version: u64,
    watch: Watch,
    /// The step whose arrival has been counted, so that going on does not count it again.
    counted_step: Option<u64>,
    ending: Option<Ending>,
    /// The header of the image that was resumed.
    pub(crate) image_header: ImageHeader,
    crash: Option<Arc<CrashDump>>,
    pub(crate) task_sources: crate::tasks::TaskSources,
}

impl<'a> Run<'a> {
    /// Loads `program`, and pauses before its first instruction.
    pub fn start(program: &'a Program, options: &SessionOptions) -> Result<Run<'a>, Error> {
        let machine = boot(program, options).map_err(|it| Error::in_file(&program.name, it))?;
        let symbols = loaded_symbols(program, &machine);
        let mut run = Run::of_machine(program, machine, symbols, options)?;
        options.image.iter().try_for_each(|image| load_image(&mut run, image))?;
        Ok(run)
    }

    /// Goes on from a machine that was made elsewhere, as from a capture.
    pub fn of_machine(
        program: &'a Program,
        mut machine: Machine,
        symbols: SymbolTable,
        options: &SessionOptions,
    ) -> Result<Run<'a>, Error> {
        machine.set_engine(options.engine).map_err(|error| Error::in_file(&program.name, error))?;
        let mut walker = StackWalker::new(Arc::new(symbols));
        walker.set_rules(options.rules);
        let mut run = Run {
            program,
            options: Arc::new(options.clone()),
            max_steps: options.step_limit(program),
            sources: Sources::new(program, &machine),
            modules_version: machine.modules_version(),
            stops_before_fatal_trap: false,
            machine,
            walker,
            watch: Watch::default(),
            counted_step: None,
            ending: None,
            tape: Tape::default(),
            image_header: ImageHeader::default(),
            crash: None,
            task_sources: Default::default(),
        };
        options.code_maps.iter().try_for_each(|path| run.load_code_map(path))?;
        admit_stacks(&run).map_err(|cause| Error::in_file(&program.name, cause))?;
        run.follow_runtime();
        run.relocate_stops();
        Ok(run)
    }

    /// This run, which has yet to begin, on a processor with another number of windows.
    pub fn with_windows(&self, windows: WindowCount) -> Run<'a> {
        let mut other = self.clone();
        Arc::make_mut(&mut other.options).windows = windows;
        other.machine.set_window_count(windows);
        other
    }

    /// Makes it a crash, which stands at its fault for good.
    pub fn set_crash(&mut self, crash: CrashDump) {
        (self.crash, self.ending) = (Some(Arc::new(crash)), Some(Ending::Crashed));
    }

    /// What the file says, if it is a crash.
    pub fn crash(&self) -> Option<&CrashDump> {
        self.crash.as_deref()
    }

    /// The program.
    pub fn program(&self) -> &'a Program {
        self.program
    }

    /// What it was started with.
    pub fn options(&self) -> &SessionOptions {
        &self.options
    }

    /// The frame layout that the program follows.
    pub fn abi(&self) -> Abi {
        Abi::of(self.machine.thread().arch())
    }

    /// The managed runtime, if this is a Java program.
    pub fn vm(&self) -> Option<&Vm> {
        self.machine.environment()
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
}

//! A core file, a crash log or a capture, as a run that stands at its fault for good.

mod core;
mod evidence;
mod fault;
mod file;
mod matching;
mod memory;
mod modules;
mod registers;
mod saved;

use std::{num::NonZeroUsize, path::PathBuf, sync::Arc};

use file::Contents;
use matching::Clues;
use saved::Saved;
use sparcwalk_crashes::{Crash, Producer, ReportedFrame};
use sparcwalk_dumps::CrashDump;
use sparcwalk_executable::{Image, Module};
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_program::Program;
use sparcwalk_session::{
    Error, Run, SessionOptions, StopAt, loaded_symbols,
    tasks::{TaskId, Tasks},
};
use sparcwalk_simulator::{CaptureError, Gaps, Machine, ThreadState};
use sparcwalk_walker::{Symbol, SymbolKind, SymbolTable};

use crate::{
    capture::{Capture, CapturedSource},
    stopped::{rebuild_machine, rebuilt_run, running_first},
};

pub use core::write_core;
pub use memory::RawMemory;

/// The files of a crash.
#[derive(Clone, Debug, Default)]
pub struct CrashFile {
    /// A core, a log or a capture.
    pub path: PathBuf,
    /// Which of its crashes, if it holds several.
    pub pick: Option<NonZeroUsize>,
    /// Memory that was saved beside it.
    pub memory: Vec<RawMemory>,
}

/// A crash, with the program and the libraries that it matches.
pub struct Postmortem {
    program: Program,
    start: Start,
}

enum Start {
    Capture(Box<Capture>),
    Crash(Box<Rebuilt>),
}

struct Rebuilt {
    crash: Crash,
    machine: Machine,
    notes: Vec<String>,
    /// What the crash's own file said, if this is a capture of one.
    report: Option<CrashDump>,
}

impl Postmortem {
    /// Reads a crash. Of `options`, the number of windows and the sysroot apply.
    ///
    /// Fails if `program` is not the one that crashed.
    pub fn open(
        file: &CrashFile,
        program: Option<Program>,
        options: &SessionOptions,
    ) -> Result<Postmortem, Error> {
        let name = file.path.display().to_string();
        let (mut saved, captured, report) = match file::read(file)? {
            Contents::Saved(saved) => (*saved, None, None),
            Contents::Capture(capture) => {
                let own = capture.program(&name)?;
                if program.is_none() && file.memory.is_empty() {
                    return Ok(Postmortem { program: own, start: Start::Capture(capture) });
                }
                let run = capture.resume(&own, options)?;
                let threads = (1..).zip(running_first(&run.machine));
                let threads = threads.map(|(id, thread)| ThreadState { id, ..thread.state() });
                (Saved::of_capture(&run), Some(threads.collect()), run.crash().cloned())
            }
        };
        saved.crash.files.retain(|mapped| mapped.base.is_aligned(matching::PAGE));
        file.memory.iter().try_for_each(|raw| saved.memory.add_raw(raw))?;
        let refuse = |cause: CaptureError| Error::in_file(&name, cause);
        let own = program.as_ref().map(|it| it.name.clone()).unwrap_or_default();
        let mismatch = |cause| {
            Error::in_file(&name, format!("{own} is not the program that crashed: {cause}"))
        };
        if let Some(program) = &program {
            saved.crash.arch = modules::shared_arch(&saved.crash, program).map_err(mismatch)?;
        }
        let mut threads =
            captured.unwrap_or_else(|| registers::states(&mut saved, options.windows));

        // Before any code is trusted, the windows alone show where the calls and the stacks are.
        let unread = machine(&saved, &threads, Vec::new()).map_err(refuse)?;
        let clues = Clues::gather(&saved, &unread);
        clues.bound_stacks(&mut threads);
        let mut notes = Vec::new();
        let sysroot = options.files.sysroot.as_deref();
        let (program, modules) =
            modules::place(&clues, program, sysroot, &mut notes).map_err(mismatch)?;
        let mut program = program.unwrap_or_else(|| no_program(&name, saved.crash.arch));
        saved.admit(&modules);
        let unnamed = saved.crash.names.iter().filter(|it| !saved.memory.is_code(it.code.start));
        program.image.symbols.extend(unnamed.map(|it| Symbol {
            name: it.name.clone(),
            address: it.code.start,
            size: it.code.end.0.saturating_sub(it.code.start.0),
            kind: SymbolKind::Function,
            global: true,
        }));
        let modules = modules::led_by(&program, modules);

        let mut rebuilt = machine(&saved, &threads, modules.clone()).map_err(refuse)?;
        if let Some(note) = registers::leave_handler(&mut saved, &mut threads[0], &rebuilt) {
            notes.push(note.to_owned());
            rebuilt = machine(&saved, &threads, modules).map_err(refuse)?;
        }
        let rebuilt = Rebuilt { crash: saved.crash, machine: rebuilt, notes, report };
        Ok(Postmortem { program, start: Start::Crash(Box::new(rebuilt)) })
    }

    /// Its run, and the stop at which that stands.
    pub fn run(&self, options: &SessionOptions) -> Result<(Run<'_>, StopAt), Error> {
        let run = match &self.start {
            Start::Capture(capture) => capture.resume(&self.program, options)?,
            Start::Crash(rebuilt) => rebuilt.run(&self.program, options)?,
        };
        let stop = if run.crash().is_some() { StopAt::at_fault() } else { StopAt::at_step(0) };
        Ok((run, stop))
    }
}

impl Rebuilt {
    fn run<'a>(&self, program: &'a Program, options: &SessionOptions) -> Result<Run<'a>, Error> {
        let (crash, symbols) = (&self.crash, loaded_symbols(program, &self.machine));
        let mut run = rebuilt_run(program, self.machine.clone(), symbols, options)?;
        let mut tasks = run.tasks();
        if tasks.running.is_empty() && tasks.suspended.is_empty() {
            let named = (1..).zip(&crash.threads).filter(|(_, thread)| thread.name.is_some());
            let running =
                named.map(|(number, it)| (number, TaskId { number, name: it.name.clone() }));
            let missing = tasks.missing.map(|_| "the crash lacks the kernel's list of them".into());
            tasks = Tasks { running: running.collect(), missing, ..Tasks::default() };
        }
        let name = tasks.running.iter().find(|it| it.0 == 1).and_then(|it| it.1.name.clone());
        run.set_captured_tasks(tasks);
        let lines = (0..).zip(&crash.backtrace).map(|(index, it)| line(index, it, run.symbols()));
        let dump = CrashDump {
            source: source(crash.producer).to_owned(),
            fault: fault::sentence(crash, name.as_deref(), &run),
            notes: self.notes.clone(),
            backtrace: lines.collect(),
        };
        run.set_crash(match self.report.clone() {
            Some(report) => CrashDump { notes: dump.notes, ..report },
            None => dump,
        });
        Ok(run)
    }
}

fn machine(
    saved: &Saved,
    threads: &[ThreadState],
    modules: Vec<Module>,
) -> Result<Machine, CaptureError> {
    let gaps = Gaps {
        code: saved.memory.unknown_code.clone(),
        memory: saved.memory.mapped.clone(),
        backing: Some(Arc::new(saved.memory.clone())),
        auxiliary_vector: saved.auxiliary_vector.clone(),
        ..Gaps::default()
    };
    rebuild_machine(saved.crash.arch, &[], threads, gaps, modules)
}

fn no_program(name: &str, arch: Arch) -> Program {
    let image =
        Image { arch, entry: Addr(0), segments: Vec::new(), symbols: Vec::new(), elf: None };
    Program::from_image(name.to_owned(), image, Box::<CapturedSource>::default())
}

fn line(index: usize, frame: &ReportedFrame, symbols: &SymbolTable) -> String {
    let name = frame.text.clone().or_else(|| symbols.describe(frame.pc?));
    let parts = [Some(format!("#{index}")), frame.pc.map(|pc| pc.to_string()), name];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn source(producer: Producer) -> &'static str {
    match producer {
        Producer::Core => "a Linux core",
        Producer::Rtems => "a fatal report of RTEMS",
        Producer::Zephyr => "a fatal report of Zephyr",
        Producer::QemuSystem | Producer::QemuUser => "a register dump of QEMU",
        Producer::Gaisler => "a listing of GRMON or TSIM",
        Producer::Oops => "a Linux oops",
        Producer::HotSpot => "an hs_err log of HotSpot",
        Producer::Capture => "a capture",
    }
}

//! What coursework expects around it: a process, with `ta 0` and a C library, or ISEM's traps.

mod blocks;
mod calendar;
mod call;
mod files;
mod getopt;
mod heap;
mod isem;
mod numbers;
mod printf;
mod random;
mod routines;
mod scanf;
mod stdio;
mod strings;

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use call::Call;
use sparcwalk_executable::Module;
use sparcwalk_isa::{Addr, Reg};
use sparcwalk_linux::{LoadError, Process, READ_WRITE, SYSTEM_CALL_32, SystemCall};
use sparcwalk_program::{LIBRARY_TRAP, Program, Routine};
use sparcwalk_simulator::{
    Answer, Cause, Config, Console, Environment, Hardware, Machine, SignalCallError, Trap,
};
use sparcwalk_walker::SymbolKind;

/// The traps by which SunOS and Solaris take system calls.
const SUN_SYSTEM_CALLS: [u8; 2] = [0, 8];

/// `ta 0`.
const TRAP_ALWAYS: u32 = 0x91d0_2000;

/// The environment of a course program.
#[derive(Clone)]
pub struct Course {
    /// The calls that coursework makes have the same numbers on Linux, which so answers them.
    process: Process,
    is_isem: bool,
    layout: Arc<Layout>,
    heap: heap::Heap,
    streams: stdio::Streams,
    generators: random::Generators,
    options: getopt::Progress,
    /// The blocks that hold what routines such as `ctime` point to.
    statics: BTreeMap<heap::Static, Addr>,
    /// Where `strtok` goes on.
    next_token: Addr,
    /// What the last software trap did.
    pub effects: Effects,
}

/// Where things lie in the program.
struct Layout {
    routines: BTreeMap<Addr, Routine>,
    errno: Option<Addr>,
    getopt: Option<getopt::Variables>,
    file_size: u64,
    /// Whether `long double` is wider than `double`. A compiler says otherwise by what it calls.
    has_quads: bool,
    hand_written: Vec<Range<Addr>>,
}

/// What a trap did that no instruction shows.
#[derive(Clone, Default)]
pub struct Effects {
    /// How many words of arguments a routine took.
    pub arguments: u32,
    /// Whether its result fills `%o1` too.
    pub has_second_result: bool,
    stored: Vec<Range<Addr>>,
}

/// A process with the built-in library, in which `ta 0` is a system call.
pub fn start(program: &Program, config: &Config) -> Result<Machine, LoadError> {
    Course::load(program, config, false)
}

/// As [`start`], with the traps of ISEM in place of system calls.
pub fn start_isem(program: &Program, config: &Config) -> Result<Machine, LoadError> {
    Course::load(program, config, true)
}

impl Course {
    fn load(program: &Program, config: &Config, is_isem: bool) -> Result<Machine, LoadError> {
        let (mut hardware, process) = sparcwalk_linux::load(&program.image, config)?;
        let buffer = sparcwalk_linux::spare_page(program.image.arch);
        hardware.memory.map(buffer, READ_WRITE).map_err(|_| LoadError::TooLarge)?;
        let symbols = &program.image.symbols;
        let trap = (TRAP_ALWAYS | u32::from(LIBRARY_TRAP)).to_be_bytes();
        let routines = (symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function))
            .filter(|symbol| hardware.memory.load(symbol.address) == Ok(trap))
            .filter_map(|symbol| Some((symbol.address, Routine::named(&symbol.name)?)));
        // The library is linked last.
        let [errno, streams] =
            ["errno", "__iob"].map(|name| symbols.iter().rfind(|symbol| symbol.name == name));
        let file_size = streams.map_or(0, |it| it.size / 3).max(stdio::SOLARIS_FILE_SIZE);
        let layout = Layout {
            routines: routines.collect(),
            errno: errno.map(|symbol| symbol.address),
            getopt: getopt::Variables::find(symbols),
            file_size,
            has_quads: !symbols.iter().any(|symbol| symbol.name.starts_with("__nldbl_")),
            hand_written: program.hand_written().to_vec(),
        };
        let course = Course {
            process,
            is_isem,
            layout: Arc::new(layout),
            heap: heap::Heap::default(),
            streams: stdio::Streams::new(streams.map(|it| it.address), file_size),
            generators: random::Generators::default(),
            options: getopt::Progress::default(),
            statics: BTreeMap::new(),
            next_token: Addr(0),
            effects: Effects::default(),
        };
        Ok(Machine::new(hardware, course))
    }

    /// Whether a person wrote the instruction at `pc`.
    pub fn is_hand_written(&self, pc: Addr) -> bool {
        let all = &self.layout.hand_written;
        all.get(all.partition_point(|range| range.end <= pc)).is_some_and(|it| it.contains(&pc))
    }

    /// Whether a routine of the library begins at `pc`.
    pub fn is_routine(&self, pc: Addr) -> bool {
        self.layout.routines.contains_key(&pc) && !self.is_hand_written(pc)
    }
}

impl Environment for Course {
    fn answer(
        &mut self,
        trap: Trap,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause> {
        let Trap::Software(number) = trap else {
            return self.process.answer(trap, hardware, console);
        };
        self.effects = Effects::default();
        let routine = self.layout.routines.get(&hardware.cpu.pc).copied();
        let mut call = Call { course: self, hardware, console, list: None };
        let status = match (number, routine) {
            (LIBRARY_TRAP, Some(routine)) => call.routine(routine)?,
            (..=isem::LAST_TRAP, _) if call.course.is_isem => call.isem_trap(number)?,
            _ if SUN_SYSTEM_CALLS.contains(&number) || number == SYSTEM_CALL_32 => {
                return call.pass_system_call();
            }
            _ => return self.process.answer(trap, hardware, console),
        };
        if status.is_none() {
            hardware.cpu.advance();
        }
        Ok(status.map_or(Answer::Done, Answer::Exit))
    }

    fn wake(&mut self, hardware: &mut Hardware, console: &mut dyn Console) -> Result<(), Cause> {
        self.process.wake(hardware, console)
    }

    fn finish(&mut self, hardware: &mut Hardware) {
        self.process.finish(hardware);
    }

    fn raise(&mut self, signal: u8) -> bool {
        self.process.raise(signal)
    }

    fn call_from_signal(
        &mut self,
        handler: Addr,
        buffer_size: u64,
        hardware: &mut Hardware,
    ) -> Result<(Addr, Addr), SignalCallError> {
        self.process.call_from_signal(handler, buffer_size, hardware)
    }

    fn take_stored(&mut self) -> Vec<Range<Addr>> {
        std::mem::take(&mut self.effects.stored)
    }

    fn modules(&self) -> (&[Module], u64) {
        self.process.modules()
    }
}

impl Call<'_> {
    /// Hands the program's own system call to the process.
    fn pass_system_call(&mut self) -> Result<Answer, Cause> {
        let cpu = &mut self.hardware.cpu;
        let (number, second) = (cpu.get(Reg::global(1)), cpu.get(Reg::out(1)));
        let is_open = SystemCall::numbered(number as u32, cpu.arch) == Some(SystemCall::Open);
        if is_open {
            cpu.set(Reg::out(1), stdio::linux_flags(second));
        }
        let answer = self.enter_kernel();
        if is_open {
            self.hardware.cpu.set(Reg::out(1), second);
        }
        self.course.effects.stored = self.course.process.take_stored();
        answer
    }
}

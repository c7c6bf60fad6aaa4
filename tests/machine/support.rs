use std::fs;

use sparcwalk_executable::Image;
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_oracles::{Executable, assemble};
use sparcwalk_program::load_elf;
use sparcwalk_simulator::{
    BufferConsole, Config, Event, Machine, Observer, Stop, TrueFrame, Until, WindowCount,
};

pub const EXIT: &str = "mov 1, %g1; ta 0x10";

pub struct Program {
    pub executable: Executable,
    pub image: Image,
}

impl Program {
    pub fn new(executable: Executable) -> Program {
        let image = load_elf(&fs::read(&executable.path).unwrap()).unwrap();
        // GNU `as` marks a file V8+ only if it has a V9 instruction.
        let image = Image { arch: executable.arch, ..image };
        Program { executable, image }
    }

    /// `body` follows `_start`.
    pub fn assemble(body: &str, arch: Arch) -> Program {
        Program::new(assemble(&format!(".global _start\n_start:\n{body}\n"), arch))
    }

    pub fn machine(&self, windows: u8) -> Machine {
        sparcwalk_linux::start(&self.image, &config(windows)).unwrap()
    }

    pub fn symbol(&self, name: &str) -> Addr {
        self.image.symbols.iter().find(|symbol| symbol.name == name).expect(name).address
    }

    pub fn run_to(&self, machine: &mut Machine, name: &str) {
        let until =
            Until { breakpoints: [self.symbol(name)].into_iter().collect(), ..Until::default() };
        assert_eq!(machine.run(&mut BufferConsole::default(), &until), Stop::Breakpoint);
    }
}

pub fn config(windows: u8) -> Config {
    Config { windows: WindowCount::new(windows).unwrap(), track_truth: true, ..Config::default() }
}

pub fn finish(machine: &mut Machine) -> Stop {
    machine.run(&mut BufferConsole::default(), &Until::default())
}

/// Keeps the true stack before each instruction, and every event.
#[derive(Default)]
pub struct Recorder {
    pub stacks: Vec<Vec<TrueFrame>>,
    pub events: Vec<Event>,
}

impl Observer for Recorder {
    fn before_instruction(&mut self, machine: &Machine) {
        self.stacks.push(machine.thread().true_frames().collect());
    }

    fn event(&mut self, _machine: &Machine, event: Event) {
        self.events.push(event);
    }
}

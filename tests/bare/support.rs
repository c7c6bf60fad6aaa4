use std::{fs, path::Path};

use sparcwalk_executable::Image;
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_oracles::{Executable, compile, sample};
use sparcwalk_program::load_elf;
use sparcwalk_simulator::{BufferConsole, Config, Machine, Stop, Until, WindowCount};

const FLAGS: [&str; 7] = [
    "-mcpu=leon3",
    "-O1",
    "-fno-pie",
    "-static",
    "-nostdlib",
    "-ffreestanding",
    "-Wl,-N,-Ttext=0x40000000,--build-id=none",
];

/// A program linked into the board's RAM.
pub struct Firmware {
    pub executable: Executable,
    pub image: Image,
}

impl Firmware {
    fn build(source: &Path, more: &[&str]) -> Firmware {
        let executable = compile(source, Arch::V8, &[&FLAGS, more].concat());
        let image = load_elf(&fs::read(&executable.path).unwrap()).unwrap();
        Firmware { executable, image }
    }

    pub fn sample() -> Firmware {
        Firmware::build(&sample("bare/start.s"), &[sample("bare/main.c").to_str().unwrap()])
    }

    /// `body` follows `_start`, at the start of RAM.
    pub fn assemble(body: &str) -> Firmware {
        Firmware::assemble_with(body, &[])
    }

    pub fn assemble_with(body: &str, flags: &[&str]) -> Firmware {
        let source = tempfile::Builder::new().suffix(".s").tempfile().unwrap();
        fs::write(&source, format!(".global _start\n_start:\n{body}\n")).unwrap();
        Firmware::build(source.path(), flags)
    }

    pub fn machine(&self, windows: u8) -> Machine {
        let windows = WindowCount::new(windows).unwrap();
        sparcwalk_leon::start(
            &self.image,
            &Config { windows, track_truth: true, ..Config::default() },
        )
        .unwrap()
    }

    pub fn symbol(&self, name: &str) -> Addr {
        self.image.symbols.iter().find(|symbol| symbol.name == name).expect(name).address
    }

    pub fn run_to(&self, machine: &mut Machine, name: &str) {
        let breakpoints = [self.symbol(name)].into_iter().collect();
        let until = Until { breakpoints, ..limit() };
        assert_eq!(machine.run(&mut BufferConsole::default(), &until), Stop::Breakpoint);
    }
}

pub fn limit() -> Until {
    Until { step: Some(5_000_000), ..Until::default() }
}

pub fn finish(machine: &mut Machine, input: &str) -> (Stop, BufferConsole) {
    let mut console = BufferConsole { input: input.bytes().collect(), ..BufferConsole::default() };
    (machine.run(&mut console, &limit()), console)
}

/// Sends every trap to `handler`, and turns traps on with no window invalid. `%g7` points to the
/// devices.
pub fn with_handler(body: &str, handler: &str) -> Firmware {
    Firmware::assemble(&format!(
        "set table, %g1; wr %g1, %tbr; wr %g0, %wim; set 0x80000000, %g7
         wr %g0, 0xa0, %psr; nop; nop; nop
         {body}
         wr %g0, 0x80, %psr; nop; nop; nop; ta 0
         handler: {handler}
         .align 4096
         table: .rept 256; ba handler; rd %tbr, %l3; nop; nop; .endr"
    ))
}

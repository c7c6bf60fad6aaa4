//! The Linux process against QEMU: signals, timers, threads, files and dynamic linking.

#[cfg(target_os = "linux")]
mod copies;
#[cfg(unix)]
mod files;
mod libraries;
mod nonlocal;
mod signals;
mod statfs;
mod threads;
mod traps;

use std::path::{Path, PathBuf};

use sparcwalk_isa::{Addr, Arch};
use sparcwalk_oracles::{compile, qemu};
use sparcwalk_simulator::{BufferConsole, Config, Machine, Stop, ThreadView, Until};
use sparcwalk_walker::SymbolKind;

use crate::support::{Program, config};

const SYSROOT: &str = "/usr/sparc64-linux-gnu";
/// Those for which there is a C library.
pub const HOSTED: [Arch; 2] = [Arch::V8Plus, Arch::V9];

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/machine/linux").join(name)
}

fn build(name: &str, arch: Arch) -> Program {
    Program::new(compile(&source(name), arch, &["-O1", "-static", "-w"]))
}

pub fn with_sysroot(windows: u8) -> Config {
    Config { sysroot: Some(SYSROOT.into()), ..config(windows) }
}

fn limit() -> Until {
    Until { step: Some(50_000_000), ..Until::default() }
}

/// Runs a program that must exit with 0.
fn run(program: &Program, config: &Config) -> BufferConsole {
    let mut console = BufferConsole::default();
    let stop = sparcwalk_linux::start(&program.image, config).unwrap().run(&mut console, &limit());
    assert_eq!(stop, Stop::Exited(0), "{}", text(&console.stdout));
    console
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn output_under_qemu(program: &Program, arguments: &[&Path]) -> String {
    let mut command = qemu(program.image.arch);
    command.args(["-L", SYSROOT]);
    let is_dynamic = program.image.elf.as_ref().unwrap().interpreter.is_some();
    if is_dynamic && !program.image.arch.is_64_bit() {
        command.arg(format!("{SYSROOT}/lib32/ld-linux.so.2"));
    }
    let output = command.arg(&program.executable.path).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    text(&output.stdout)
}

fn run_to(machine: &mut Machine, name: &str) {
    let symbols = machine.modules().iter().flat_map(|module| &module.image.symbols);
    let addresses = symbols.filter(|symbol| symbol.name == name).map(|symbol| symbol.address);
    let until = Until { breakpoints: addresses.collect(), ..limit() };
    assert_eq!(machine.run(&mut BufferConsole::default(), &until), Stop::Breakpoint, "{name}");
}

/// The function of each true frame, by the shortest of its names.
fn functions(machine: &Machine, thread: ThreadView) -> Vec<String> {
    let name = |pc: Addr| {
        let symbols = machine.modules().iter().flat_map(|module| &module.image.symbols);
        let around = symbols.filter(|symbol| {
            symbol.kind == SymbolKind::Function
                && (0..symbol.size as i64).contains(&pc.since(symbol.address))
        });
        around.map(|symbol| &*symbol.name).min_by_key(|name| name.len()).unwrap_or("?").to_owned()
    };
    thread.true_frames().map(|frame| name(frame.pc)).collect()
}

//! ELF and DWARF reading, against GNU binutils and programs that run under QEMU.

mod damage;
mod lines;
mod loading;
mod variables;

use std::{
    fs,
    path::{Path, PathBuf},
};

use sparcwalk_dumps::FrameValues;
use sparcwalk_executable::Image;
use sparcwalk_isa::{Addr, Arch, Reg};
use sparcwalk_oracles::{Executable, binutil, stdout_of};
use sparcwalk_program::{DebugInfo, load_elf};
use sparcwalk_walker::Symbol;

/// The architectures that the installed C library serves.
const HOSTED: [Arch; 2] = [Arch::V9, Arch::V8Plus];

fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/elf/programs").join(name)
}

fn bytes(executable: &Executable) -> Vec<u8> {
    fs::read(&executable.path).unwrap()
}

fn image(executable: &Executable) -> Image {
    load_elf(&bytes(executable)).unwrap()
}

fn debug_info(executable: &Executable) -> DebugInfo {
    DebugInfo::parse(&bytes(executable)).unwrap().expect("it has DWARF")
}

fn symbol(image: &Image, name: &str) -> Symbol {
    image.symbols.iter().find(|symbol| symbol.name == name).expect(name).clone()
}

fn instructions(function: &Symbol) -> impl Iterator<Item = Addr> + use<> {
    (function.address.0..function.address.0 + function.size).step_by(4).map(Addr)
}

fn run_binutil(name: &str, options: &[&str], executable: &Executable) -> String {
    stdout_of(binutil(name).args(options).arg(&executable.path))
}

fn hex(text: &str) -> u64 {
    u64::from_str_radix(text.trim_start_matches("0x"), 16).expect(text)
}

/// A frame whose registers all hold one value, and whose memory is all ones.
struct UniformFrame {
    registers: u64,
    caller_sp: Addr,
}

const ANY_FRAME: UniformFrame = UniformFrame { registers: 0x7000, caller_sp: Addr(0x8000) };

impl FrameValues for UniformFrame {
    fn register(&self, _: Reg) -> Option<u64> {
        Some(self.registers)
    }

    fn caller_sp(&self) -> Option<Addr> {
        Some(self.caller_sp)
    }

    fn read(&self, _: Addr, bytes: &mut [u8]) -> bool {
        bytes.fill(0xff);
        true
    }
}

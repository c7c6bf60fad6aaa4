use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use sparcwalk_isa::Arch;
use tempfile::TempDir;

use crate::stdout_of;

/// A built program, deleted when dropped.
pub struct Executable {
    /// The ELF file.
    pub path: PathBuf,
    /// The architecture it was built for.
    pub arch: Arch,
    folder: TempDir,
}

impl Executable {
    fn new(arch: Arch) -> Executable {
        let folder = TempDir::new().expect("a temporary folder");
        Executable { path: folder.path().join("program"), arch, folder }
    }

    /// A scratch file beside it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

/// A file under `tests/programs`.
pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/programs").join(name)
}

/// One of the SPARC cross tools, such as `objdump` or `gcc`.
pub fn binutil(name: &str) -> Command {
    Command::new(format!("sparc64-linux-gnu-{name}"))
}

/// Builds C or C++. Debian's 32-bit glibc is V8+, so V8 needs `-nostdlib` among the flags.
pub fn compile(source: &Path, arch: Arch, flags: &[&str]) -> Executable {
    let executable = Executable::new(arch);
    let is_cpp = source.extension().is_some_and(|extension| extension == "cc");
    let target: &[&str] = match arch {
        Arch::V8 => &["-m32", "-mcpu=v8", "-mno-v8plus"],
        Arch::V8Plus => &["-m32"],
        Arch::V9 => &["-m64"],
    };
    let mut compiler = binutil(if is_cpp { "g++" } else { "gcc" });
    stdout_of(compiler.args(target).arg(source).args(flags).arg("-o").arg(&executable.path));
    executable
}

/// Assembles and links source that starts at `_start`.
pub fn assemble(source: &str, arch: Arch) -> Executable {
    let executable = Executable::new(arch);
    let (text, object) = (executable.beside("program.s"), executable.beside("program.o"));
    fs::write(&text, source).expect("a scratch file");
    let (target, emulation) = match arch {
        Arch::V8 => (["-32", "-Aleon"], "elf32_sparc"),
        Arch::V8Plus => (["-32", "-Av8plusb"], "elf32_sparc"),
        Arch::V9 => (["-64", "-Av9b"], "elf64_sparc"),
    };
    let mut assembler = binutil("as");
    stdout_of(assembler.args(target).arg(&text).arg("-o").arg(&object));
    // QEMU cannot map a low 64-bit program that is linked for larger pages.
    let mut linker = binutil("ld");
    linker.args(["-m", emulation, "-z", "max-page-size=0x2000"]);
    stdout_of(linker.arg(&object).arg("-o").arg(&executable.path));
    executable
}

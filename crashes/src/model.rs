//! What a crash file says. Whatever it does not say is `None`, or left out.

use std::ops::Range;

use sparcwalk_isa::{Addr, Arch};

/// One crash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crash {
    /// What wrote the file.
    pub producer: Producer,
    /// The line of a log at which it begins, counted from 1.
    pub line: usize,
    /// The processor and ABI of the code that crashed.
    pub arch: Arch,
    /// What went wrong.
    pub cause: Cause,
    /// The thread that crashed, then any others.
    pub threads: Vec<Thread>,
    /// The words that a log prints: of the stack, of the code, or of a memory listing.
    pub memory: Vec<Bytes>,
    /// The functions that it names.
    pub names: Vec<Name>,
    /// The files that were mapped.
    pub files: Vec<MappedFile>,
    /// The producer's own backtrace of the first thread, youngest first.
    pub backtrace: Vec<ReportedFrame>,
}

impl Crash {
    /// One of which nothing else is known yet.
    pub fn new(producer: Producer, arch: Arch) -> Crash {
        let (cause, threads, memory, names, files, backtrace) = Default::default();
        Crash { producer, line: 1, arch, cause, threads, memory, names, files, backtrace }
    }
}

/// What writes crash files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Producer {
    /// Linux, as an ELF core.
    Core,
    /// RTEMS, as a fatal report.
    Rtems,
    /// Zephyr, as a fatal report.
    Zephyr,
    /// QEMU, of a whole machine.
    QemuSystem,
    /// QEMU, of a Linux process.
    QemuUser,
    /// The debug monitor GRMON or the simulator TSIM.
    Gaisler,
    /// The Linux kernel, as an oops.
    Oops,
    /// HotSpot, as an `hs_err` log.
    HotSpot,
    /// sparcwalk, as a capture.
    Capture,
}

/// What went wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cause {
    /// The trap type, as the processor numbers it.
    pub trap: Option<u16>,
    /// The trap came while traps were disabled, and halted the processor.
    pub is_error_mode: bool,
    /// The name of the signal, such as `SIGSEGV`.
    pub signal: Option<String>,
    /// The address that could not be accessed.
    pub address: Option<Addr>,
    /// The producer's own few words, where they say more than the above.
    pub message: Option<String>,
}

/// The registers of one thread, as they were before the instruction that crashed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Thread {
    /// The name of the thread, task or process.
    pub name: Option<String>,
    /// The instruction.
    pub pc: Addr,
    /// The one after it.
    pub npc: Option<Addr>,
    /// `%g0` to `%o7`.
    pub globals_and_outs: [Option<u64>; 16],
    /// Locals and ins, by depth: the current window, then the one that `restore` enters, and so on.
    /// It may go on past the windows that are live.
    pub windows: Vec<[Option<u64>; 16]>,
    /// The CWP value of the current window.
    pub cwp: Option<u8>,
    /// How many windows the register file has.
    pub window_count: Option<u8>,
    /// Which older windows were in the register file.
    pub older: Older,
    /// The code ran with traps disabled, as a V8 trap handler does.
    pub has_traps_off: bool,
    /// `%psr`, `%wim` and `%tbr`, if all three are those of the very moment.
    pub supervisor: Option<[u32; 3]>,
    /// `xcc` above `icc`.
    pub ccr: Option<u8>,
    /// `%y`.
    pub y: Option<u32>,
    /// `%fsr`.
    pub fsr: Option<u64>,
    /// `%f0` to `%f63`, each as its number and its 32 bits.
    pub floats: Vec<(u8, u32)>,
    /// Its stack.
    pub stack: Option<Range<Addr>>,
}

/// Which older windows were in the register file, so that their save areas are stale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Older {
    /// Any of them may have been.
    #[default]
    Unknown,
    /// Those before the one that this V8 `%wim` marks.
    Wim(u32),
    /// This many. None was if the producer flushed them.
    Live(u8),
}

/// A stretch of memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bytes {
    /// Where it starts.
    pub address: Addr,
    /// What it holds.
    pub bytes: Vec<u8>,
}

/// A function, as in `name+0x1c/0x100`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// Its name, mangled or not.
    pub name: String,
    /// From its first instruction to its end, or else to just past the last one known to be in it.
    pub code: Range<Addr>,
}

/// A mapping of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MappedFile {
    /// Its path on the machine that crashed, or just its name.
    pub path: String,
    /// Where the file's first byte lies.
    pub base: Addr,
}

/// A line of a producer's backtrace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportedFrame {
    /// The instruction that crashed or, in a caller, the call itself: not the return address.
    pub pc: Option<Addr>,
    /// What the producer calls it.
    pub text: Option<String>,
}

use std::{fmt, ops::Range};

use sparcwalk_isa::{Abi, Addr, Arch, FloatReg, Reg};

use crate::Location;

/// A window of the register file, by the CWP value that selects it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowId(pub u8);

impl fmt::Display for WindowId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "window {}", self.0)
    }
}

/// The memory that holds a thread's frames.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stack {
    /// From the lowest usable address up to the base.
    pub range: Range<Addr>,
    /// The true sp with which the thread began, if known. No frame is older.
    pub origin: Option<Addr>,
}

/// What executable memory may do between two walks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// It stays as it is until [`Target::code_version`] changes.
    Fixed,
    /// Any store may change it.
    Writable,
}

/// Something that the machine had, and that the file of a crash does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    /// A register of the processor.
    Register(Location),
    /// The memory at this address.
    Memory(Addr),
    /// The function at this address, if there is one. A few of its instructions may be known.
    Code(Addr),
}

/// One stopped thread: all that a walker may read. Reading changes nothing.
///
/// Windows are counted by *depth*: 0 is the current one, 1 the one that `restore` would enter.
pub trait Target {
    /// The processor and ABI.
    fn arch(&self) -> Arch;

    /// The instruction about to execute.
    fn pc(&self) -> Addr;

    /// The instruction after that: a branch's target when `pc` is its delay slot.
    fn npc(&self) -> Addr;

    /// A register as the current window shows it.
    fn register(&self, reg: Reg) -> u64;

    /// One 32-bit word of the floating-point registers, if they are known.
    fn float_register(&self, reg: FloatReg) -> Option<u32>;

    /// The window at `depth`, or `None` if it has been spilled. Only a crash may have spilled the
    /// current one.
    fn live_window(&self, depth: usize) -> Option<WindowId>;

    /// A local or an in of a live window.
    fn window_register(&self, window: WindowId, reg: Reg) -> u64;

    /// Fills `bytes` from memory as it is, stale save areas included; `false` if it cannot.
    fn read(&self, address: Addr, bytes: &mut [u8]) -> bool;

    /// Whether `address` is executable.
    fn code_at(&self, address: Addr) -> Option<Code>;

    /// Changes whenever [`Code::Fixed`] memory does, so that a walker may keep what it learned.
    fn code_version(&self) -> u64;

    /// The thread's stack.
    fn stack(&self) -> Stack;

    /// Which thread it is, counted from 1, as a code map names it.
    fn thread_id(&self) -> u32 {
        1
    }

    /// How many windows the register file has, if that is known.
    fn window_count(&self) -> Option<u8> {
        None
    }

    /// The base of the V8 trap table, if the guest handles its own traps.
    fn trap_table(&self) -> Option<Addr> {
        None
    }

    /// `%psr`, `%wim` and `%tbr`, if the guest handles its own traps. With these,
    /// [`Target::window_register`] must answer for every window, live or not.
    fn supervisor_registers(&self) -> Option<[u32; 3]> {
        None
    }

    /// Whether `address` is in the save area of a window that may be live, and whose registers
    /// the target could not give. Memory there may be stale, so [`Target::read`] refuses it.
    fn lacks_window_at(&self, _address: Addr) -> bool {
        false
    }

    /// Whether something is unknown. [`Target::register`] and [`Target::window_register`] may
    /// give anything for a register that is.
    #[inline(always)]
    fn lacks(&self, _what: Lack) -> bool {
        false
    }

    /// How it waits, if it is a task that is not on the processor. Then no window is live.
    fn suspension(&self) -> Option<crate::Suspension> {
        None
    }

    /// Reads a big-endian 32-bit value.
    #[inline]
    fn read_u32(&self, address: Addr) -> Option<u32> {
        let mut bytes = [0; 4];
        self.read(address, &mut bytes).then(|| u32::from_be_bytes(bytes))
    }

    /// Reads a big-endian 64-bit value.
    #[inline(always)]
    fn read_u64(&self, address: Addr) -> Option<u64> {
        let mut bytes = [0; 8];
        self.read(address, &mut bytes).then(|| u64::from_be_bytes(bytes))
    }

    /// Reads a value as wide as a pointer.
    #[inline]
    fn read_word(&self, address: Addr) -> Option<u64> {
        match Abi::of(self.arch()) {
            Abi::Bits32 => self.read_u32(address).map(u64::from),
            Abi::Bits64 => self.read_u64(address),
        }
    }
}

//! All that compiled code reads and writes, apart from the windows and the guest's memory.
//!
//! | Host register | Holds |
//! |---|---|
//! | `rbx` | the [`Context`] |
//! | `rbp` | the end of the current window's record |
//! | `r15` | how many instructions may still execute |
//! | `r14` | under a probe, its marks |
//! | `rax`, `rcx`, `rdx`, `xmm0`, `xmm1` | nothing between instructions |
//! | `xmm14`, `xmm15` | the operands of the last FPop |
//! | the rest | copies of guest registers |

use std::mem::offset_of;

use sparcwalk_isa::{Reg, RegisterGroup, add_codes, logic_codes, subtract_codes};

use super::tlb::Tlb;
use super::x86::{Gpr, Mem, RBP};
use crate::fpu::Fpu;
use crate::memory::PAGE_SIZE;
use crate::truth::{Waiting, WindowRecord};

pub(super) const LINKS: usize = 1 << 17;
pub(super) const JUMP_TABLE: usize = 1 << 15;
pub(super) const GAP_HINTS: usize = 256;
/// `rbx` points this far into the context. So more of it is within a byte's reach, and a shift by
/// `rbx` turns an address into the number of its page.
pub(super) const BIAS: i32 = 96 + PAGE_SIZE.ilog2() as i32;

/// Every field must be valid as zeros. Host addresses are kept as integers.
#[repr(C)]
pub(super) struct Context {
    pub globals: [u64; 8],
    pub codes: StoredCodes,
    /// Where the jump under way goes.
    pub target: u64,
    /// By the logarithm of a size, the bits that no direct access of that size has in its address.
    pub stray_bits: [u64; 4],
    pub frames: Frames,
    pub windows: Windows,
    /// A call that finds the host's stack pointer below this exits, which empties that stack.
    pub host_stack_limit: usize,
    pub y: u32,
    /// The last FPop since the FSR was brought up to date: [`NO_FPOP`], [`EXACT_FPOP`], or one
    /// more than its place among the instructions of the cache.
    pub last_fpop: u32,
    pub asi: u8,
    pub fprs: u8,
    /// Whether floating-point instructions must be interpreted.
    pub float_is_off: bool,
    /// Whether FPops that can raise an exception must be.
    pub float_may_trap: bool,
    /// Whether any compiled code has FPops, and so needs its own MXCSR.
    pub has_fpops: bool,
    pub fpu: Fpu,
    pub probing: Probing,
    /// For a single and a double.
    pub float_constants: [FloatConstants; 2],
    pub mxcsr: u32,
    pub host_mxcsr: u32,
    pub fpop_operands: [u64; 2],
    /// The host's registers by number, as compiled code starts and exits.
    pub host_registers: [u64; 16],
    pub hardware: usize,
    pub tables: usize,
    /// Stands for the youngest waiting frame while the true stack is not exported.
    pub no_frame: Waiting,
    /// For each hash of an address, the window above whose save area it last lay, as an offset
    /// from [`Windows::start`].
    pub gap_hints: [u32; GAP_HINTS],
    pub quiet: crate::QuietBytes,
    pub tlb: Tlb,
    /// Recent targets of indirect jumps, each with its code.
    pub jump_table: [[u64; 2]; JUMP_TABLE],
    /// Where each direct jump out of a region goes.
    pub links: [usize; LINKS],
}

pub(super) const NO_FPOP: u32 = 0;
pub(super) const EXACT_FPOP: u32 = u32::MAX;

#[repr(C)]
pub(super) struct FloatConstants {
    pub sign: u128,
    pub magnitude: u128,
    pub least_normal: u128,
}

impl FloatConstants {
    pub const BOTH: [FloatConstants; 2] =
        [FloatConstants::new(31, 23), FloatConstants::new(63, 52)];

    const fn new(sign: u32, exponent: u32) -> FloatConstants {
        FloatConstants { sign: 1 << sign, magnitude: (1 << sign) - 1, least_normal: 1 << exponent }
    }
}

/// What the context holds of a probe.
#[repr(C)]
pub(super) struct Probing {
    pub marks: crate::Marks,
    /// The table of [`crate::WatchedPages`].
    pub page_table: usize,
    /// The function that asks each method.
    pub methods: [usize; 3],
    pub probe: usize,
    pub pages: usize,
    /// The step at which the budget runs out.
    pub last_step: u64,
}

/// The waiting frames of the true stack.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Frames {
    pub level: isize,
    /// The youngest.
    pub top: usize,
    /// A call needs `top` below this, and a return needs it above `bottom`.
    pub limit: usize,
    pub bottom: usize,
    pub last_return: u64,
    /// A store below this address changes no spilled frame.
    pub store_floor: u64,
    /// Any jump is plain while `top` is this.
    pub lone_top: usize,
    /// The padding before the oldest.
    pub start: usize,
    /// Whether the true stack is exported.
    pub is_plain: bool,
    /// Whether the youngest frame has given up its window since control last landed, as it does
    /// before a branch to another function.
    pub has_popped: bool,
    /// Whether a jump has passed the first guards of `JUMPS`, and nothing that they test has changed
    /// since. One word covers this and `has_popped`.
    pub jumps_are_plain: bool,
}

/// The register file, as a stretch that slides along an array of [`WindowRecord`]. Each window is
/// named by the end of its record, as `rbp` names the current one.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Windows {
    /// The lowest `%sp` that an [`crate::SpWatch`] lets pass, and how many values from there up.
    pub quiet_sp: u64,
    pub quiet_span: u64,
    /// `restore` needs a fill in the oldest, and `save` a spill in the newest.
    pub oldest: usize,
    pub newest: usize,
    /// A spill needs `oldest` below this, and a fill needs it above `fill_limit`.
    pub spill_limit: usize,
    pub fill_limit: usize,
    pub spills: u64,
    pub fills: u64,
    /// The oldest window that a store may change.
    pub first: usize,
    /// The start of the array.
    pub start: usize,
}

/// How the condition codes follow from two terms.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Formula {
    Subtract,
    #[expect(dead_code, reason = "compiled code makes it, by adding the carry")]
    SubtractWithBorrow,
    Add,
    #[expect(dead_code, reason = "as above")]
    AddWithCarry,
    /// The first term is `%ccr`.
    Literal,
    And,
}

/// The condition codes, not yet worked out.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct StoredCodes {
    pub terms: [u64; 2],
    pub formula: Formula,
}

impl StoredCodes {
    pub fn literal(ccr: u8) -> StoredCodes {
        StoredCodes { terms: [ccr.into(), 0], formula: Formula::Literal }
    }

    pub fn ccr(self) -> u8 {
        let [a, b] = self.terms;
        match self.formula {
            Formula::Subtract => subtract_codes(a, b, 0).ccr,
            Formula::SubtractWithBorrow => subtract_codes(a, b, 1).ccr,
            Formula::Add => add_codes(a, b, 0).ccr,
            Formula::AddWithCarry => add_codes(a, b, 1).ccr,
            Formula::Literal => a as u8,
            Formula::And => logic_codes(a & b).ccr,
        }
    }
}

/// The displacement of a field of the context from `rbx`.
macro_rules! offset {
    ($($field:ident).+) => {
        std::mem::offset_of!($crate::jit::context::Context, $($field).+) as i32
            - $crate::jit::context::BIAS
    };
}

/// A field of the context, as an operand.
macro_rules! field {
    ($($field:ident).+) => {
        $crate::jit::x86::Mem::at($crate::jit::x86::RBX, $crate::jit::context::offset!($($field).+))
    };
}

pub(super) use {field, offset};

pub(super) const WINDOW: i32 = size_of::<WindowRecord>() as i32;
pub(super) const FRAME: i32 = size_of::<Waiting>() as i32;

// Displacements from the end of a window's record.
pub(super) const REGISTERS: i32 = offset_of!(WindowRecord, registers) as i32 - WINDOW;
pub(super) const LINK: i32 = offset_of!(WindowRecord, link) as i32 - WINDOW;
/// `is_lost` and `is_displaced`, which one word covers.
pub(super) const MARKS: i32 = offset_of!(WindowRecord, is_lost) as i32 - WINDOW;

// Displacements from a waiting frame.
pub(super) const FRAME_PC: i32 = offset_of!(Waiting, pc) as i32;
pub(super) const FRAME_SP: i32 = offset_of!(Waiting, sp) as i32;
pub(super) const FRAME_LEVEL: i32 = offset_of!(Waiting, level) as i32;
pub(super) const FRAME_LINK: i32 = offset_of!(Waiting, link) as i32;
pub(super) const FRAME_REASON: i32 = offset_of!(Waiting, reason) as i32;
pub(super) const FRAME_HAS_LINK: i32 = offset_of!(Waiting, has_link) as i32;

/// Where a guest register lies when no host register has it.
pub(super) fn home(reg: Reg) -> Mem {
    match reg.group() {
        RegisterGroup::Global => field!(globals).plus(8 * reg.number() as i32),
        _ => home_in(RBP, reg),
    }
}

/// The same for a windowed register, as the window that `window` names sees it.
pub(super) fn home_in(window: Gpr, reg: Reg) -> Mem {
    let number = reg.number() as i32;
    let offset = if number < 16 { WINDOW + 8 * number } else { 8 * (number - 16) };
    Mem::at(window, REGISTERS + offset)
}

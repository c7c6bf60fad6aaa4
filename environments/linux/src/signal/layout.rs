//! Where the kernel puts each part of a signal frame.
//!
//! V9 follows its `signal_64.c`, V8+ its `signal32.c`, and V8 its `signal_32.c`.

use sparcwalk_isa::{Abi, Arch};

/// The kernel has room for this many windows that it could not spill.
const KERNEL_WINDOWS: usize = 7;

/// Offsets from the frame's start, which is the handler's true sp.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub arch: Arch,
    /// The `siginfo_t`, which only an rt frame has.
    pub info: Option<usize>,
    /// The `pt_regs`.
    pub registers: usize,
    /// The low and the high half of the signal mask.
    pub mask: [usize; 2],
    /// The pointer to the floating-point state.
    pub float_pointer: usize,
    /// Room for two instructions that return from a handler with no restorer.
    pub trampoline: Option<usize>,
    /// The `stack_t` of the alternate stack.
    pub stack: Option<usize>,
    /// The size of what follows it: the upper halves of the registers of a V8+ program.
    pub extra: Option<usize>,
    /// The pointer to the windows that could not be spilled.
    pub window_pointer: usize,
}

impl Layout {
    /// The upper halves of sixteen registers, and `%asi`.
    pub const EXTRA_SIZE: usize = 17 * 4;

    /// The interrupted pc, which follows `%psr` in 32 bits, and sixteen registers and `%tstate` in 64.
    pub fn pc(self) -> usize {
        self.registers + if self.arch == Arch::V9 { 17 * 8 } else { 4 }
    }

    /// A 64-bit program always gets an rt frame.
    pub fn new(arch: Arch, is_rt: bool) -> Layout {
        let extra_size = if arch == Arch::V8Plus { Layout::EXTRA_SIZE } else { 0 };
        match (arch, is_rt) {
            (Arch::V9, _) => Layout {
                arch,
                info: Some(192),
                registers: 320,
                float_pointer: 480,
                stack: Some(488),
                mask: [516, 512],
                window_pointer: 520,
                trampoline: None,
                extra: None,
            },
            (_, true) => Layout {
                arch,
                info: Some(96),
                registers: 224,
                mask: [304, 308],
                float_pointer: 312,
                trampoline: Some(316),
                stack: Some(324),
                extra: Some(336),
                window_pointer: 340 + extra_size,
            },
            (_, false) => Layout {
                arch,
                info: None,
                registers: 96,
                mask: [176, 192],
                float_pointer: 180,
                trampoline: Some(184),
                stack: None,
                extra: Some(196),
                window_pointer: 200 + extra_size,
            },
        }
    }

    pub fn word(&self) -> usize {
        Abi::of(self.arch).word() as usize
    }

    /// A word of the kernel, which is 64-bit under a V8+ program.
    pub fn kernel_word(&self) -> usize {
        if self.arch.has_v9_cpu() { 8 } else { 4 }
    }

    /// The size of the part that every frame has. The floating-point state follows it.
    pub fn fixed_size(&self) -> usize {
        (self.window_pointer + self.word()).next_multiple_of(8)
    }

    /// How many 32-bit floating-point registers there are.
    pub fn float_registers(&self) -> usize {
        8 * self.kernel_word()
    }

    /// They are followed by `%fsr`, and then by `%gsr` and `%fprs` or by V8's empty queue.
    pub fn float_size(&self) -> usize {
        if self.arch.has_v9_cpu() { 280 } else { 264 }
    }

    /// Within the part for `count` windows: where one's registers are, and where its `%sp` is.
    pub fn window_offsets(&self, count: usize, index: usize) -> [usize; 2] {
        [1 + 16 * index, 1 + 16 * count.max(KERNEL_WINDOWS) + index].map(|n| n * self.kernel_word())
    }

    /// The size of a whole frame.
    pub fn size(&self, windows: usize) -> usize {
        let [_, end] = self.window_offsets(windows, windows.max(KERNEL_WINDOWS));
        self.fixed_size() + self.float_size() + if windows == 0 { 0 } else { end }
    }
}

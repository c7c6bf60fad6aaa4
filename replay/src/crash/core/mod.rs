//! Linux's ELF core files, as `fs/binfmt_elf.c` and SPARC's regsets lay them out.

mod read;
mod write;

use sparcwalk_isa::Abi;

pub(super) use read::read_core;
pub use write::write_core;

/// The name of the notes that are read and written.
const OWNER: &[u8] = b"CORE";

/// Sizes and offsets in the notes, in bytes; and of registers, in words after the 32 integer ones.
struct Layout {
    word: usize,
    status_size: usize,
    pid: usize,
    registers: usize,
    floats_size: usize,
    /// How many 32-bit registers that note begins with.
    float_count: usize,
    fsr: usize,
    /// `si_addr` in a `siginfo_t`.
    fault_address: usize,
}

/// `pr_cursig`.
const SIGNAL: usize = 12;
/// `si_code`, which is above 0 if the kernel sent the signal for a fault.
const SIGNAL_CODE: usize = 8;
const SIGNAL_INFO_SIZE: usize = 128;
/// After the integer registers come `%psr` or `%tstate`, then these.
const STATE: usize = 32;
const PC: usize = 33;
const NPC: usize = 34;
const Y: usize = 35;

impl Layout {
    fn of(abi: Abi) -> Layout {
        match abi {
            Abi::Bits32 => Layout {
                word: 4,
                status_size: 228,
                pid: 24,
                registers: 72,
                floats_size: 396,
                float_count: 32,
                fsr: 132,
                fault_address: 12,
            },
            Abi::Bits64 => Layout {
                word: 8,
                status_size: 408,
                pid: 32,
                registers: 112,
                floats_size: 280,
                float_count: 64,
                fsr: 256,
                fault_address: 16,
            },
        }
    }
}

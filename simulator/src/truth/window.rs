//! What the true stack keeps of a window, and where that lies in memory.

use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};

use crate::{cpu::Cpu, memory::Memory};

/// The registers that link a frame to its caller, and their slots in a save area.
pub(crate) const LINK_REGISTERS: [Reg; 2] = [Reg::FP, Reg::I7];
pub(crate) const LINK_SLOTS: [usize; 2] = [14, 15];

/// A window as it was when it stopped being the current one.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct WindowRecord {
    /// Its locals and ins, in the order of a save area.
    pub registers: [u64; 16],
    /// Its `%sp` and `%o7`, which link the next window to it.
    pub link: [u64; 2],
    /// Whether its `%i6` and its `%i7` have been overwritten since.
    pub is_lost: [bool; 2],
    /// Whether the JIT has put the record aside, to keep the live window in its place.
    pub is_displaced: bool,
}

impl Default for WindowRecord {
    /// Its save area lies above every stack.
    fn default() -> WindowRecord {
        WindowRecord::new([0; 16], [u64::MAX << 12, 0])
    }
}

impl WindowRecord {
    pub fn new(registers: [u64; 16], link: [u64; 2]) -> WindowRecord {
        WindowRecord { registers, link, is_lost: [false; 2], is_displaced: false }
    }

    /// The address of its save area.
    #[inline(always)]
    pub fn sp(&self, abi: Abi) -> Addr {
        BiasedSp(self.link[0]).address(abi)
    }

    #[inline(always)]
    pub fn link_addresses(&self, cpu: &Cpu) -> [Addr; 2] {
        self.link.map(|value| cpu.address(value))
    }

    /// Among the windows of one stack, the oldest whose save area begins at or below `address`, and
    /// whether it holds that.
    #[inline]
    pub fn search(windows: &[WindowRecord], address: Addr, abi: Abi) -> (usize, bool) {
        let index = windows.partition_point(|window| window.sp(abi) > address);
        let holds = |it: &WindowRecord| address.0.wrapping_sub(it.sp(abi).0) < abi.save_area_size();
        (index, windows.get(index).is_some_and(holds))
    }
}

/// One word of the save area at `sp`, or 0 if it cannot be read.
pub(crate) fn saved(sp: Addr, slot: usize, abi: Abi, memory: &Memory) -> u64 {
    let mut bytes = [0; 8];
    let place = sp.plus(slot as u64 * abi.word());
    let read = memory.read(place, &mut bytes[8 - abi.word() as usize..]);
    read.map_or(0, |()| u64::from_be_bytes(bytes))
}

//! Gets at the live windows behind the current one, which the protocol has no request for.
//!
//! A kernel's or a monitor's stub flushes them, so that memory is right. QEMU's does not, but
//! shows another window when CWP is written. Where neither works, they are missing.

use sparcwalk_isa::{Abi, Addr, BiasedSp};
use sparcwalk_replay::stopped::{WindowRing, words_in_memory};
use sparcwalk_simulator::{
    AnyRegister::{Psr, Tbr, Wim},
    ThreadState,
};

use super::{error::StubError, registers::Registers, stub::Stub};

/// The place of `%fp` among a window's locals and ins.
const FP: usize = 14;
/// A window that implies a larger frame may be left over from another stack.
const LARGEST_LIKELY_FRAME: u64 = 1 << 20;

type Window = [u64; 16];

pub(super) struct Recovery<'a> {
    pub stub: &'a mut Stub,
    pub ring: WindowRing,
    pub is_bare: bool,
}

impl Recovery<'_> {
    /// The stopped thread, and the sp of the first window that may be live but cannot be had.
    pub fn thread(&mut self) -> Result<(ThreadState, Option<Addr>), StubError> {
        let registers = Registers::read(self.stub, self.ring.arch)?;
        let (count, cwp, wim) = (self.ring.count.get(), registers.cwp(), registers.get(Wim));
        if cwp >= count || wim >> count != 0 {
            return Err(StubError::WindowCount(count));
        }
        let mut state = registers.state(self.ring);
        // A stub that has no `%wim` gives zero.
        let behind_wim = (wim != 0 || self.is_bare).then(|| self.ring.live_before(cwp, wim));
        // A trap handler's frames can be found only in the windows themselves.
        let is_flushed = self.memory_mirrors_windows(&registers)?;
        let windows =
            if is_flushed && !self.is_bare { None } else { self.all_windows(&registers)? };
        let mut missing = None;
        if let Some(windows) = &windows {
            for (depth, window) in (0..).zip(windows) {
                state.windows[usize::from(self.ring.older(cwp, depth))] = *window;
            }
            (state.restorable, missing) = match behind_wim {
                Some(live) => (live, None),
                None => self.live_by_frame_pointers(windows)?,
            };
        } else if !is_flushed && behind_wim != Some(0) {
            missing = Some(self.address(registers.locals_and_ins()[FP]));
        }
        if self.is_bare {
            let only_current = 1 << self.ring.older(cwp, 1);
            let wim = if windows.is_some() { wim } else { only_current };
            let values = [registers.get(Psr), wim, registers.get(Tbr)];
            state.supervisor = Some(values.map(|value| value as u32));
        } else {
            state.restorable = state.restorable.min(count - 2);
        }
        Ok((state, missing))
    }

    fn address(&self, sp: u64) -> Addr {
        BiasedSp(sp).address(Abi::of(self.ring.arch))
    }

    fn save_area(&mut self, sp: Addr) -> Result<Option<Vec<u8>>, StubError> {
        self.stub.read(sp, Abi::of(self.ring.arch).save_area_size() as usize)
    }

    fn as_spilled(&self, window: &Window) -> Vec<u8> {
        words_in_memory(window, Abi::of(self.ring.arch))
    }

    /// Whether the current window is one with its save area. Equal bytes may be left from an
    /// earlier call, so it changes a byte there, sees whether `%l0` follows, and puts it back.
    fn memory_mirrors_windows(&mut self, registers: &Registers) -> Result<bool, StubError> {
        let [sp] = registers.integers(14).map(|sp| self.address(sp));
        let spilled = self.as_spilled(&registers.locals_and_ins());
        if self.save_area(sp)?.as_ref() != Some(&spilled) || !self.stub.write(sp, &[!spilled[0]])? {
            return Ok(false);
        }
        let changed = Registers::read(self.stub, self.ring.arch);
        if !self.stub.write(sp, &spilled[..1])? {
            return Err(StubError::ByteNotRestored(sp));
        }
        Ok(changed?.locals_and_ins() != registers.locals_and_ins())
    }

    /// Every window by depth, if the stub switches windows when CWP is written.
    fn all_windows(&mut self, original: &Registers) -> Result<Option<Vec<Window>>, StubError> {
        // Writing 32-bit registers back would clear the upper halves of a V8+ program's.
        if self.ring.arch.has_v9_cpu() && !original.is_wide() {
            return Ok(None);
        }
        let mut seen = vec![original.clone()];
        // The last turn leads back to the current window.
        for depth in 1..=self.ring.count.get() {
            let cwp = self.ring.older(original.cwp(), depth);
            let is_written = seen[seen.len() - 1].with_cwp(cwp).write(self.stub)?;
            let now = Registers::read(self.stub, self.ring.arch)?;
            if depth == 1 && !(is_written && now.integers::<24>(8) != original.integers(8)) {
                if now != *original && !original.write(self.stub)? {
                    return Err(StubError::RegistersNotRestored);
                }
                return Ok(None);
            }
            seen.push(now);
        }
        if seen.last() != Some(original) {
            return Err(StubError::RegistersChanged);
        }
        let overlap = |pair: &[Registers]| pair[0].integers::<8>(24) == pair[1].integers(8);
        if !seen.windows(2).all(overlap) {
            return Err(StubError::WindowCount(self.ring.count.get()));
        }
        Ok(Some(seen[..seen.len() - 1].iter().map(Registers::locals_and_ins).collect()))
    }

    /// Without `%canrestore`: how many older windows hold their frames, and the sp of the next
    /// if that cannot be settled.
    ///
    /// A window keeps its frame's registers, spilled or not, until a deeper call takes it. Such a
    /// call has gone through every window beyond it too, and left each a `%fp` below the frame.
    fn live_by_frame_pointers(&mut self, ring: &[Window]) -> Result<(u8, Option<Addr>), StubError> {
        for depth in 1..ring.len() - 1 {
            let (sp, fp) = (self.address(ring[depth - 1][FP]), self.address(ring[depth][FP]));
            let is_deeper = |window: &Window| window[FP] != 0 && self.address(window[FP]) <= sp;
            let is_outermost = ring[depth][FP] == 0;
            if ring[depth - 1][FP] == 0 || ring[depth..].iter().all(is_deeper) {
                return Ok((depth as u8 - 1, None));
            }
            if !(is_outermost || sp < fp && fp.0 - sp.0 <= LARGEST_LIKELY_FRAME) {
                let is_spilled = self.save_area(sp)? == Some(self.as_spilled(&ring[depth]));
                if !is_spilled {
                    return Ok((depth as u8 - 1, Some(sp)));
                }
            }
        }
        Ok((self.ring.count.get() - 2, None))
    }
}

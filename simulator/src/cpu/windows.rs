use sparcwalk_isa::{Arch, Reg};
use sparcwalk_walker::WindowId;

use crate::{WindowCount, trap::Trap};

/// A window's locals, then its ins: the order of a save area.
type WindowContents = [u64; 16];

/// A power of two, so that a mask stands in for a check of bounds.
const GROUPS: usize = (1 + 2 * WindowCount::MAX as usize).next_power_of_two();

/// Where the globals, outs, locals and ins of a window are, among all the words of the file.
type Places = [[u16; 8]; 4];

/// The globals and a ring of overlapping windows.
#[derive(Clone)]
// The JIT copies whole windows, which is fastest where they are aligned.
#[repr(C, align(32))]
pub struct RegisterFile {
    /// The globals, then each window by its CWP value. A window's outs are the ins of the one
    /// that `save` enters.
    groups: [[u64; 8]; GROUPS],
    /// Those of the current window.
    visible: Places,
    /// Those of each window.
    places: [Places; WindowCount::MAX as usize],
    count: u8,
    /// For each window, the ones that `save` and `restore` enter.
    neighbours: [[WindowId; 2]; WindowCount::MAX as usize],
    cwp: WindowId,
    guard: Guard,
    value_mask: u64,
}

/// How the processor knows which windows it may enter.
#[derive(Clone, Copy)]
enum Guard {
    /// Entering a window whose bit is set traps.
    V8 { wim: u32 },
    /// The two add up to the window count less 2.
    V9 { can_save: u8, can_restore: u8 },
}

impl RegisterFile {
    /// Only window 0 is live.
    pub fn new(arch: Arch, count: WindowCount) -> RegisterFile {
        let count = count.get();
        let (guard, value_mask) = match arch {
            Arch::V8 => (Guard::V8 { wim: 1 << 1 }, u32::MAX.into()),
            _ => (Guard::V9 { can_save: count - 2, can_restore: 0 }, u64::MAX),
        };
        let (groups, visible) = ([[0; 8]; GROUPS], Places::default());
        let places = [visible; WindowCount::MAX as usize];
        let (cwp, neighbours) = (WindowId(0), [[WindowId(0); 2]; WindowCount::MAX as usize]);
        let mut file =
            RegisterFile { groups, visible, places, count, neighbours, cwp, guard, value_mask };
        file.neighbours = std::array::from_fn(|window| {
            [count - 1, 1].map(|depth| file.older(WindowId(window as u8 % count), depth))
        });
        file.places = std::array::from_fn(|window| {
            let groups = file.groups_of(WindowId(window as u8));
            groups.map(|group| std::array::from_fn(|n| 8 * u16::from(group) + n as u16))
        });
        file.visible = file.places[0];
        file
    }

    /// A register, as the current window shows it.
    #[inline(always)]
    pub fn get(&self, reg: Reg) -> u64 {
        let place = usize::from(self.visible.as_flattened()[reg.number()]);
        self.groups.as_flattened()[place % (8 * GROUPS)]
    }

    /// Writes a register, as the current window shows it.
    #[inline(always)]
    pub fn set(&mut self, reg: Reg, value: u64) {
        self.set_at(self.visible.as_flattened()[reg.number()], value);
    }

    #[inline(always)]
    fn set_at(&mut self, place: u16, value: u64) {
        self.groups.as_flattened_mut()[usize::from(place) % (8 * GROUPS)] = value & self.value_mask;
        self.groups[0][Reg::G0.number()] = 0;
    }

    /// CWP.
    #[inline]
    pub fn current(&self) -> WindowId {
        self.cwp
    }

    /// A window's locals and ins.
    #[inline]
    pub fn contents(&self, window: WindowId) -> WindowContents {
        let locals = usize::from(locals_of(window));
        let mut contents = [0; 16];
        contents.copy_from_slice(self.groups[locals..locals + 2].as_flattened());
        contents
    }

    /// The same, to change.
    #[inline]
    pub(crate) fn contents_mut(&mut self, window: WindowId) -> &mut [u64] {
        let locals = usize::from(locals_of(window));
        self.groups[locals..locals + 2].as_flattened_mut()
    }

    /// `%g0` to `%g7`.
    pub(crate) fn globals_mut(&mut self) -> &mut [u64; 8] {
        &mut self.groups[0]
    }

    /// NWINDOWS.
    pub fn count(&self) -> u8 {
        self.count
    }

    /// V8's window invalid mask. V9 has none.
    pub fn wim(&self) -> u32 {
        match self.guard {
            Guard::V8 { wim } => wim,
            Guard::V9 { .. } => 0,
        }
    }

    /// The bits of windows that do not exist stay clear.
    pub fn write_wim(&mut self, value: u32) {
        self.guard = Guard::V8 { wim: value & u32::MAX >> (32 - self.count) };
    }

    /// The window that `depth` restores from `window` would enter; `depth` is below the count.
    #[inline(always)]
    pub fn older(&self, window: WindowId, depth: u8) -> WindowId {
        // `save` decrements CWP on V8 and increments it on V9.
        let sum = match self.guard {
            Guard::V8 { .. } => window.0 + depth,
            Guard::V9 { .. } => window.0 + self.count - depth,
        };
        WindowId(if sum >= self.count { sum - self.count } else { sum })
    }

    /// The window that `save` enters from `window`.
    #[inline(always)]
    pub fn younger(&self, window: WindowId) -> WindowId {
        self.neighbours[usize::from(window.0 % WindowCount::MAX)][0]
    }

    /// The window that `restore` enters from the current one.
    #[inline(always)]
    pub fn previous(&self) -> WindowId {
        self.neighbours[usize::from(self.cwp.0 % WindowCount::MAX)][1]
    }

    /// How many windows besides the current one are live.
    #[inline]
    pub fn restorable(&self) -> u8 {
        match self.guard {
            Guard::V8 { wim } => {
                let twice_round = u64::from(wim) << self.count | u64::from(wim);
                ((twice_round >> (self.cwp.0 + 1)).trailing_zeros() as u8).min(self.count - 1)
            }
            Guard::V9 { can_restore, .. } => can_restore,
        }
    }

    /// How many times `save` would succeed, up to the window count less 2.
    pub(crate) fn savable(&self) -> u8 {
        match self.guard {
            Guard::V8 { wim } => {
                let twice_round = u64::from(wim) << self.count | u64::from(wim);
                let below = twice_round << (64 - self.count - self.cwp.0);
                (below.leading_zeros() as u8).min(self.count - 2)
            }
            Guard::V9 { can_save, .. } => can_save,
        }
    }

    /// Makes the current window and `older` more the live ones, as a trap handler does.
    #[inline]
    pub fn set_restorable(&mut self, older: u8) {
        self.guard = match self.guard {
            Guard::V8 { .. } => Guard::V8 { wim: 1 << self.older(self.cwp, older + 1).0 },
            Guard::V9 { .. } => Guard::V9 { can_save: self.count - 2 - older, can_restore: older },
        };
    }

    /// The window change of `save`.
    #[inline(always)]
    pub fn save(&mut self) -> Result<(), Trap> {
        let next = self.younger(self.cwp);
        match &mut self.guard {
            Guard::V8 { wim } if *wim >> next.0 & 1 != 0 => return Err(Trap::WindowOverflow),
            Guard::V8 { .. } => {}
            Guard::V9 { can_save: 0, .. } => return Err(Trap::WindowOverflow),
            Guard::V9 { can_save, can_restore } => {
                *can_save -= 1;
                *can_restore += 1;
            }
        }
        self.switch_to(next);
        Ok(())
    }

    /// The window change of `restore` and `return`.
    #[inline(always)]
    pub fn restore(&mut self) -> Result<(), Trap> {
        let next = self.previous();
        match &mut self.guard {
            Guard::V8 { wim } if *wim >> next.0 & 1 != 0 => return Err(Trap::WindowUnderflow),
            Guard::V8 { .. } => {}
            Guard::V9 { can_restore: 0, .. } => return Err(Trap::WindowUnderflow),
            Guard::V9 { can_save, can_restore } => {
                *can_save += 1;
                *can_restore -= 1;
            }
        }
        self.switch_to(next);
        Ok(())
    }

    /// Makes `window` the current one, valid or not.
    #[inline(always)]
    pub fn switch_to(&mut self, window: WindowId) {
        let [_, outs, locals, ins] = self.places[usize::from(window.0 % WindowCount::MAX)];
        (self.visible[1], self.visible[2], self.visible[3]) = (outs, locals, ins);
        self.cwp = window;
    }

    /// The globals, outs, locals and ins that `window` sees.
    #[inline(always)]
    fn groups_of(&self, window: WindowId) -> [u8; 4] {
        let window = if window.0 < self.count { window } else { WindowId(window.0 % self.count) };
        [0, locals_of(self.younger(window)) + 1, locals_of(window), locals_of(window) + 1]
    }

    /// A register as any window sees it, live or not.
    #[inline(always)]
    pub fn get_in(&self, window: WindowId, reg: Reg) -> u64 {
        self.groups[usize::from(self.groups_of(window)[reg.number() / 8])][reg.number() % 8]
    }

    /// Writes a register, as `window` shows it.
    pub fn set_in(&mut self, window: WindowId, reg: Reg, value: u64) {
        let group = self.groups_of(window)[reg.number() / 8];
        self.set_at(8 * u16::from(group) + reg.number() as u16 % 8, value);
    }
}

/// The group that holds a window's locals. Its ins are the next.
#[inline(always)]
fn locals_of(window: WindowId) -> u8 {
    1 + 2 * (window.0 % WindowCount::MAX)
}

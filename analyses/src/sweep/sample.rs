//! What a walker may see.

use std::{cell::Cell, ops::Range};

use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, FloatReg, Reg};
use sparcwalk_simulator::{Machine, ThreadView};
use sparcwalk_walker::{Code, Stack, Target, WindowId};

/// The running thread at one point of a sweep, as a [`Target`].
pub struct Sample<'a> {
    pub(crate) machine: &'a Machine,
    thread: ThreadView<'a>,
    /// Memory that a walker has no business reading.
    forbidden: Option<Range<Addr>>,
    has_strayed: Cell<bool>,
}

impl<'a> Sample<'a> {
    pub(crate) fn new(machine: &'a Machine, forbidden: Option<Range<Addr>>) -> Sample<'a> {
        Sample { machine, thread: machine.thread(), forbidden, has_strayed: Cell::new(false) }
    }

    pub(crate) fn has_strayed(&self) -> bool {
        self.has_strayed.get()
    }

    /// The thread as it would be with every window, the current one too, stored in its save area.
    pub fn flushed(&self) -> Flushed<'_> {
        let abi = Abi::of(self.arch());
        let mut flushed = Flushed { sample: self, areas: [(Addr(0), WindowId(0)); 32], count: 0 };
        let mut sp = self.register(Reg::SP);
        for window in (0..flushed.areas.len()).map_while(|depth| self.live_window(depth)) {
            flushed.areas[flushed.count] = (BiasedSp(sp).address(abi), window);
            flushed.count += 1;
            sp = self.window_register(window, Reg::FP);
        }
        flushed
    }

    #[inline]
    fn read_memory(&self, address: Addr, bytes: &mut [u8]) -> bool {
        if self.forbidden.as_ref().is_some_and(|range| range.contains(&address)) {
            self.has_strayed.set(true);
        }
        self.thread.read(address, bytes)
    }

    #[inline]
    fn window_at(&self, depth: usize) -> Option<WindowId> {
        self.thread.live_window(depth)
    }

    #[inline]
    fn thread(&self) -> &ThreadView<'a> {
        &self.thread
    }
}

/// A [`Sample`] after a flush of its windows.
pub struct Flushed<'a> {
    sample: &'a Sample<'a>,
    /// The live windows with their sps, youngest first.
    areas: [(Addr, WindowId); 32],
    count: usize,
}

impl Flushed<'_> {
    fn read_memory(&self, address: Addr, bytes: &mut [u8]) -> bool {
        let abi = Abi::of(self.arch());
        let is_readable = self.sample.read(address, bytes);
        // The oldest window is stored first.
        for (sp, window) in self.areas[..self.count].iter().rev() {
            let start = address.since(*sp);
            if start >= abi.save_area_size() as i64 || start <= -(bytes.len() as i64) {
                continue;
            }
            for (offset, byte) in (start..abi.save_area_size() as i64).zip(bytes.iter_mut()) {
                let Ok(offset) = u64::try_from(offset) else { continue };
                let reg = Reg::new(16 + (offset / abi.word()) as u8);
                let shift = 8 * (abi.word() - 1 - offset % abi.word());
                *byte = (self.window_register(*window, reg) >> shift) as u8;
            }
        }
        is_readable
    }

    fn window_at(&self, depth: usize) -> Option<WindowId> {
        self.sample.live_window(0).filter(|_| depth == 0)
    }

    fn thread(&self) -> &ThreadView<'_> {
        self.sample.thread()
    }
}

/// Both differ from the thread only in their memory and in which windows are live.
macro_rules! target {
    ($view:ty: $($method:ident($($name:ident: $type:ty),*) -> $result:ty;)*) => {
        impl Target for $view {
            #[inline]
            fn read(&self, address: Addr, bytes: &mut [u8]) -> bool {
                self.read_memory(address, bytes)
            }

            #[inline]
            fn live_window(&self, depth: usize) -> Option<WindowId> {
                self.window_at(depth)
            }

            $(#[inline]
            fn $method(&self, $($name: $type),*) -> $result {
                self.thread().$method($($name),*)
            })*
        }
    };
    ($view:ty) => {
        target! { $view:
            arch() -> Arch;
            pc() -> Addr;
            npc() -> Addr;
            register(reg: Reg) -> u64;
            float_register(reg: FloatReg) -> Option<u32>;
            window_register(window: WindowId, reg: Reg) -> u64;
            code_at(address: Addr) -> Option<Code>;
            code_version() -> u64;
            stack() -> Stack;
            thread_id() -> u32;
            window_count() -> Option<u8>;
            trap_table() -> Option<Addr>;
            supervisor_registers() -> Option<[u32; 3]>;
        }
    };
}

target!(Sample<'_>);
target!(Flushed<'_>);

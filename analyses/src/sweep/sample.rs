//! What a walker may see.

use std::{cell::Cell, ops::Range};

use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, FloatReg, Reg};
use sparcwalk_simulator::{Machine, ThreadView};
use sparcwalk_walker::{Code, Junction, Stack, Target, WindowId};

use super::{
    Trace,
    reuse::{Log, Reuse},
};

/// The running thread at one point of a sweep, as a [`Target`].
pub struct Sample<'a> {
    pub(crate) machine: &'a Machine,
    thread: ThreadView<'a>,
    /// Memory that a walker has no business reading.
    forbidden: Option<Range<Addr>>,
    has_strayed: Cell<bool>,
    reuse: Option<&'a Reuse>,
    /// All the memory that has changed since the walker's last walk, if that is known.
    pub(crate) written: Option<&'a [Range<Addr>]>,
}

impl<'a> Sample<'a> {
    pub(crate) fn new(machine: &'a Machine, forbidden: Option<Range<Addr>>) -> Sample<'a> {
        let (thread, has_strayed) = (machine.thread(), Cell::new(false));
        Sample { machine, thread, forbidden, has_strayed, reuse: None, written: None }
    }

    /// One whose walk may end at a junction.
    #[inline]
    pub(crate) fn reusing(
        machine: &'a Machine,
        reuse: &'a Reuse,
        written: Option<&'a [Range<Addr>]>,
    ) -> Sample<'a> {
        Sample { reuse: Some(reuse), written, ..Sample::new(machine, None) }
    }

    /// Whether the walk in `trace` may end here, as if whole: from this junction on, it is known to
    /// be exact.
    #[inline]
    pub(crate) fn joins(
        &self,
        junction: Junction,
        trace: &Trace,
        overlaid: impl Iterator<Item = Range<Addr>>,
    ) -> bool {
        let Some(reuse) = self.reuse else { return false };
        let joins = reuse.joins(junction, trace.frames.len(), overlaid);
        if !joins {
            reuse.log.mark(junction, trace.frames.len());
        }
        joins
    }

    #[inline]
    fn log(&self) -> Option<&Log> {
        self.reuse.map(|reuse| &reuse.log)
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
        self.log().inspect(|log| log.note_read(address, bytes.len()));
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
    /// The save areas of the live windows younger than the one at `sp`.
    pub(crate) fn areas_before(&self, sp: Addr) -> impl Iterator<Item = Range<Addr>> {
        let size = Abi::of(self.arch()).save_area_size();
        let starts = self.areas[..self.count].iter().map(|area| area.0);
        let younger = starts.clone().rposition(|start| start == sp).unwrap_or(self.count);
        starts.take(younger).map(move |start| start..start.plus(size))
    }

    #[inline]
    fn log(&self) -> Option<&Log> {
        self.sample.log()
    }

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
///
/// Each method that is passed on says whether its answer may change at any step.
macro_rules! target {
    ($view:ty: $($method:ident($($name:ident: $type:ty),*) -> $result:ty, $is_volatile:literal;)*) => {
        impl Target for $view {
            #[inline]
            fn read(&self, address: Addr, bytes: &mut [u8]) -> bool {
                self.read_memory(address, bytes)
            }

            #[inline]
            fn live_window(&self, depth: usize) -> Option<WindowId> {
                self.window_at(depth)
            }

            /// A walker finds code only until it has learned it, which is no time to keep a junction.
            #[inline]
            fn code_at(&self, address: Addr) -> Option<Code> {
                self.thread().code_at(address).inspect(|_| _ = self.log().inspect(|log| log.note_volatile()))
            }

            #[inline]
            fn window_register(&self, window: WindowId, reg: Reg) -> u64 {
                self.log().inspect(|log| log.note_window(window, reg));
                self.thread().window_register(window, reg)
            }

            $(#[inline]
            fn $method(&self, $($name: $type),*) -> $result {
                if $is_volatile {
                    self.log().inspect(|log| log.note_volatile());
                }
                self.thread().$method($($name),*)
            })*
        }
    };
    ($view:ty) => {
        target! { $view:
            arch() -> Arch, false;
            pc() -> Addr, true;
            npc() -> Addr, true;
            register(reg: Reg) -> u64, true;
            float_register(reg: FloatReg) -> Option<u32>, true;
            code_version() -> u64, false;
            stack() -> Stack, false;
            thread_id() -> u32, false;
            window_count() -> Option<u8>, false;
            trap_table() -> Option<Addr>, false;
            supervisor_registers() -> Option<[u32; 3]>, true;
        }
    };
}

target!(Sample<'_>);
target!(Flushed<'_>);

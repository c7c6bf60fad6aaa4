//! What a walker may see.

use std::sync::Arc;

use sparcwalk_frames::{
    Abi, Addr, BiasedSp, Code, Stack, StackWalker, SymbolTable, Target, WindowId,
    code_map::CodeMap, demangled, printable,
};
use sparcwalk_isa::{Arch, FloatReg, Reg};
use sparcwalk_simulator::{Machine, ThreadView};

/// The code that a process has loaded or registered.
pub struct LoadedCode {
    pub(super) walker: StackWalker,
}

impl LoadedCode {
    /// The symbols of the program and its libraries.
    pub fn symbols(&self) -> &Arc<SymbolTable> {
        self.walker.symbols()
    }

    /// Its managed code.
    pub fn code_map(&self) -> &Arc<CodeMap> {
        self.walker.code_map()
    }

    /// The start of the blob or function that holds `pc`.
    pub(super) fn routine_at(&self, pc: Addr) -> Option<Addr> {
        let blob = self.code_map().blob_at(pc).map(|blob| blob.code().start);
        blob.or_else(|| Some(self.symbols().function_at(pc)?.start))
    }

    pub(super) fn routine_name(&self, pc: Addr) -> String {
        let blob = self.code_map().blob_at(pc).map(|blob| printable(&blob.name));
        let name = blob.or_else(|| self.symbols().function_at(pc)?.name.as_deref().map(demangled));
        name.or_else(|| Some(self.routine_at(pc)?.to_string())).unwrap_or("unknown code".into())
    }

    pub(super) fn describe(&self, pc: Addr) -> Option<String> {
        match self.code_map().blob_at(pc) {
            Some(blob) => {
                Some(format!("{}{:+}", printable(&blob.name), pc.since(blob.code().start)))
            }
            None => self.symbols().describe(pc),
        }
    }
}

/// The running thread at one point of a sweep, as a [`Target`].
pub struct Sample<'a> {
    thread: ThreadView<'a>,
}

impl<'a> Sample<'a> {
    pub(super) fn new(machine: &'a Machine) -> Sample<'a> {
        Sample { thread: machine.thread() }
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
        }
    };
}

target!(Sample<'_>);
target!(Flushed<'_>);

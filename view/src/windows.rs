//! The state of the ring of windows.

use serde::Serialize;
use sparcwalk_dumps::{FrameDump, WindowDump};
use sparcwalk_isa::Arch;
use sparcwalk_simulator::{AnyRegister, ThreadView};
use sparcwalk_walker::{Target, WindowId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Windows {
    pub count: u8,
    /// `save` adds 1 to CWP, as on V9, and does not take 1 from it.
    pub counts_up: bool,
    /// The current one, then each that `restore` can enter.
    pub live: Vec<u8>,
    /// Those that trap when entered: V8's WIM marks them, and V9 keeps one back.
    pub invalid: Vec<u8>,
}

pub(crate) fn live_windows(thread: &ThreadView<'_>) -> Vec<WindowId> {
    (0..).map_while(|depth| thread.live_window(depth)).collect()
}

impl Windows {
    pub fn of(thread: &ThreadView<'_>) -> Windows {
        let live: Vec<u8> = live_windows(thread).iter().map(|window| window.0).collect();
        let count = thread.window_count().expect("a machine knows its own size");
        let counts_up = thread.arch() != Arch::V8;
        let wim = thread.any_register(AnyRegister::Wim);
        let invalid = match counts_up {
            true => Vec::from_iter(live.first().map(|it| (it + count - live.len() as u8) % count)),
            false if !thread.knows(AnyRegister::Wim) => Vec::new(),
            false => (0..count).filter(|window| wim >> window & 1 != 0).collect(),
        };
        Windows { count, counts_up, live, invalid }
    }

    /// As far as the frames of a dump show it.
    pub fn of_frames(frames: &[FrameDump], arch: Arch, count: u8) -> Windows {
        let number = |frame: &FrameDump| match frame.window {
            WindowDump::Live { number } => Some(number),
            _ => None,
        };
        let mut live: Vec<u8> = frames.iter().filter_map(number).collect();
        live.dedup();
        Windows { count, counts_up: arch != Arch::V8, live, invalid: Vec::new() }
    }
}

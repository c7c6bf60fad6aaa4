//! Stands for the JIT on a host that has none.

use std::ops::Range;

use crate::{
    Breakpoints, Handover, Marks, PAGE_SIZE, Probe, WatchedPages, hardware::Hardware, trap::Trap,
};

pub(crate) enum Jit {}

impl Jit {
    pub fn is_supported() -> bool {
        false
    }

    pub fn new(_: &mut Hardware, _is_eager: bool, _may_map: bool) -> Option<Jit> {
        None
    }

    pub fn executed(&self) -> u64 {
        match *self {}
    }

    pub fn run_probed<P: Probe>(
        &mut self,
        _: &mut Hardware,
        _: u64,
        _: &Breakpoints,
        _: &mut P,
        _: &mut WatchedPages,
    ) -> Option<(Handover, Marks)> {
        match *self {}
    }

    pub fn run(&mut self, _: &mut Hardware, _: u64, _: &Breakpoints) -> Result<(), Trap> {
        match *self {}
    }
}

pub(crate) struct Space {
    pub extent: u64,
    never: DirectPage,
}

impl Space {
    pub fn retire(&self) {}

    pub fn is_retired(&self) -> bool {
        match self.never {}
    }

    pub fn open(&self, _: Range<u64>) -> Option<Vec<DirectPage>> {
        None
    }

    pub fn close(&self, _: Range<u64>) {}
}

pub(crate) enum DirectPage {}

impl DirectPage {
    pub fn bytes(&self) -> &[u8; PAGE_SIZE as usize] {
        match *self {}
    }

    pub fn bytes_mut(&mut self) -> &mut [u8; PAGE_SIZE as usize] {
        match *self {}
    }

    pub fn seal(self) -> Option<()> {
        match self {}
    }
}

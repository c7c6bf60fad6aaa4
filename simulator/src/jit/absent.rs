//! Stands for the JIT on a host that has none.

use crate::{Breakpoints, hardware::Hardware, trap::Trap};

pub(crate) enum Jit {}

impl Jit {
    pub fn is_supported() -> bool {
        false
    }

    pub fn new(_: &Hardware, _is_eager: bool) -> Option<Jit> {
        None
    }

    pub fn executed(&self) -> u64 {
        match *self {}
    }

    pub fn run(&mut self, _: &mut Hardware, _: u64, _: &Breakpoints) -> Result<(), Trap> {
        match *self {}
    }
}

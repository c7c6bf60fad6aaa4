//! The fp chain, with no knowledge of the code.

use sparcwalk_frames::{Abi, Addr, BiasedSp, End, Home, Target, WindowId};
use sparcwalk_isa::Reg;

use crate::sweep::{BuiltIn, Refusal, Sample, Trace, WalkedFrame, Walker};

pub(super) struct FpChain {
    pub flushes: bool,
}

impl Walker for FpChain {
    fn name(&self) -> String {
        if self.flushes { BuiltIn::Flushed } else { BuiltIn::Memory }.to_string()
    }

    fn walk(&mut self, sample: &Sample<'_>, trace: &mut Trace) -> Result<(), Refusal> {
        let top = Link::youngest(sample);
        match self.flushes {
            true => follow(sample, &sample.flushed(), top, trace, |_| Ok(())),
            false => follow(sample, sample, top, trace, |_| Ok(())),
        }
    }
}

/// A frame of the chain.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub pc: Addr,
    pub sp: Addr,
    pub window: Home,
}

impl Link {
    pub fn youngest(sample: &Sample) -> Link {
        let sp = BiasedSp(sample.register(Reg::SP)).address(Abi::of(sample.arch()));
        let window = Home::Live(sample.live_window(0).unwrap_or(WindowId(0)));
        Link { pc: sample.pc(), sp, window }
    }
}

/// Follows `%fp` and `%i7` through `memory` to a null fp, asking `guard` before it leaves a frame.
pub(super) fn follow(
    sample: &Sample,
    memory: &impl Target,
    mut link: Link,
    trace: &mut Trace,
    guard: impl Fn(Link) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let abi = Abi::of(sample.arch());
    loop {
        trace.push(WalkedFrame::at(link.pc).with_sp(link.sp))?;
        let read = |reg| link.window.locate(reg, abi).read(memory).ok_or(End::Unreadable(link.sp));
        let fp = read(Reg::FP)?;
        if abi.address(fp) == Addr(0) {
            return Ok(());
        }
        guard(link)?;
        let (pc, sp) = (abi.address(read(Reg::I7)?), BiasedSp(fp).address(abi));
        link = Link { pc, sp, window: Home::Spilled(sp) };
    }
}

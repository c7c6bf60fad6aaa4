//! The fp chain, with no knowledge of the code.

use std::iter;

use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};
use sparcwalk_walker::{End, Home, Junction, Target};

use crate::sweep::{BuiltIn, Refusal, Sample, Trace, WalkedFrame, Walker};

pub(super) struct FpChain {
    pub flushes: bool,
}

impl Walker for FpChain {
    fn name(&self) -> String {
        if self.flushes { BuiltIn::Flushed } else { BuiltIn::Memory }.to_string()
    }

    fn has_junctions(&self) -> bool {
        true
    }

    fn walk(&mut self, sample: &Sample<'_>, trace: &mut Trace) -> Result<(), Refusal> {
        if !self.flushes {
            return follow(sample, trace, |at, trace| sample.joins(at, trace, iter::empty()));
        }
        let target = sample.flushed();
        follow(&target, trace, |at, trace| sample.joins(at, trace, target.areas_before(at.sp)))
    }
}

fn follow(
    target: &impl Target,
    trace: &mut Trace,
    joins: impl Fn(Junction, &Trace) -> bool,
) -> Result<(), Refusal> {
    let mut link = Some(ChainFrame::youngest(target));
    while let Some(frame @ ChainFrame { pc, sp, window }) = link {
        // Nothing more is read of the callee.
        let callee = Home::Spilled(Addr(0));
        if joins(
            Junction { site: pc, sp, window, callee, has_processor: true, generation: 0 },
            trace,
        ) {
            break;
        }
        trace.push(WalkedFrame::at(frame.pc).with_sp(frame.sp))?;
        link = frame.older(target)?;
    }
    Ok(())
}

/// A frame of the chain.
#[derive(Clone, Copy)]
pub(super) struct ChainFrame {
    pub pc: Addr,
    pub sp: Addr,
    pub window: Home,
}

impl ChainFrame {
    pub fn youngest(target: &impl Target) -> ChainFrame {
        let sp = BiasedSp(target.register(Reg::SP)).address(Abi::of(target.arch()));
        ChainFrame {
            pc: target.pc(),
            sp,
            window: target.live_window(0).map_or(Home::Spilled(sp), Home::Live),
        }
    }

    pub fn register(self, reg: Reg, target: &impl Target) -> Result<Addr, End> {
        let abi = Abi::of(target.arch());
        let value = self.window.locate(reg, abi).read(target).ok_or(End::Unreadable(self.sp))?;
        Ok(abi.address(value))
    }

    /// Where `%fp` and `%i7` lead. A null fp marks the oldest frame.
    pub fn older(self, target: &impl Target) -> Result<Option<ChainFrame>, End> {
        let (fp, pc) = (self.register(Reg::FP, target)?, self.register(Reg::I7, target)?);
        let sp = BiasedSp(fp.0).address(Abi::of(target.arch()));
        Ok((fp != Addr(0)).then_some(ChainFrame { pc, sp, window: Home::Spilled(sp) }))
    }
}

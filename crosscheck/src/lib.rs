//! Runs a machine in lockstep with Unicorn, and compares the two at every block.

#![cfg(feature = "unicorn")]

mod coverage;
mod difference;
mod follower;
mod halt;
mod leader;
mod lockstep;
mod mirror;
mod registers;
mod report;
mod stubs;

use std::{
    cell::{Cell, RefCell, RefMut},
    collections::BTreeMap,
    rc::Rc,
};

use follower::{Exit, Follower};
use halt::{Halt, HaltCause};
use leader::Leader;
use lockstep::Lockstep;
use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Console, Machine, Stop};
use thiserror::Error;
use unicorn_engine::{RegisterSPARC, uc_error};

pub use coverage::Unchecked;
pub use difference::{Difference, Item, Mismatch};
pub use report::{CrosscheckReport, crosscheck};

/// How much of a run Unicorn has vouched for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The instructions that both machines executed.
    pub checked: u64,
    /// The rest, by reason.
    pub unchecked: BTreeMap<Unchecked, u64>,
    /// The traps that both raised.
    pub traps: u64,
}

impl Counts {
    fn note_unchecked(&mut self, reason: Unchecked, instructions: u64) {
        if instructions != 0 {
            *self.unchecked.entry(reason).or_default() += instructions;
        }
    }
}

/// How a run in lockstep ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The two agreed all the way to this stop.
    Agreed(Stop),
    /// They did not, and cannot go on.
    Differed(Difference),
}

/// Why Unicorn cannot follow a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum CrosscheckError {
    /// Unicorn gave an error.
    #[error("Unicorn failed: {0:?}")]
    Unicorn(uc_error),
    /// There are too many mappings, or no room beside them.
    #[error("its memory is too scattered for Unicorn, or covers the pages from 0xfe000000")]
    Crowded,
}

enum Failure {
    Mismatch(Mismatch),
    Error(CrosscheckError),
}

impl From<Mismatch> for Failure {
    fn from(mismatch: Mismatch) -> Failure {
        Failure::Mismatch(mismatch)
    }
}

impl From<CrosscheckError> for Failure {
    fn from(error: CrosscheckError) -> Failure {
        Failure::Error(error)
    }
}

impl From<uc_error> for Failure {
    fn from(error: uc_error) -> Failure {
        CrosscheckError::Unicorn(error).into()
    }
}

impl From<uc_error> for CrosscheckError {
    fn from(error: uc_error) -> CrosscheckError {
        CrosscheckError::Unicorn(error)
    }
}

impl From<Failure> for CrosscheckError {
    fn from(failure: Failure) -> CrosscheckError {
        match failure {
            Failure::Error(error) => error,
            Failure::Mismatch(_) => uc_error::EXCEPTION.into(),
        }
    }
}

/// A machine, and a Unicorn that began as its copy.
pub struct Crosscheck<'a> {
    lockstep: Rc<RefCell<Lockstep<'a>>>,
    follower: Follower<'a>,
    /// The values of `%g1` and `%g2`, while a stub uses them.
    borrowed: Rc<Cell<Option<[u64; 2]>>>,
}

impl<'a> Crosscheck<'a> {
    /// Copies `machine` into a new Unicorn.
    pub fn new(
        machine: &'a mut Machine,
        console: &'a mut dyn Console,
    ) -> Result<Crosscheck<'a>, CrosscheckError> {
        let mut follower = Follower::new(&machine.hardware)?;
        let lockstep = Rc::new(RefCell::new(Lockstep::new(Leader::new(machine, console))));
        let borrowed = Rc::new(Cell::new(None));
        let (shared, machine) = (lockstep.clone(), borrowed.clone());
        let stubs = follower.mirror.private.clone();
        follower.engine.add_block_hook(1, 0, move |engine, address, size| {
            if stubs.contains(&address) {
                return;
            }
            let mut lockstep = shared.borrow_mut();
            let entered = lockstep.enter_block(engine, address, size / 4, &machine);
            if !matches!(entered, Ok(true)) {
                lockstep.failure = entered.err().or(engine.emu_stop().err().map(Failure::from));
            }
        })?;
        follower.copy_all(lockstep.borrow().leader.cpu())?;
        Ok(Crosscheck { lockstep, follower, borrowed })
    }

    /// Our machine. Unicorn is not told of a change made through this.
    pub fn machine(&mut self) -> RefMut<'_, Machine> {
        RefMut::map(self.lockstep.borrow_mut(), |lockstep| lockstep.leader.machine)
    }

    /// The counts so far.
    pub fn counts(&self) -> Counts {
        self.lockstep.borrow().leader.counts.clone()
    }

    /// Runs both until they differ, the program ends, or `last_step` instructions have executed.
    pub fn run(&mut self, last_step: Option<u64>) -> Result<Verdict, CrosscheckError> {
        self.lockstep.borrow_mut().leader.last_step = last_step.unwrap_or(u64::MAX);
        loop {
            let result = self.advance();
            let lockstep = self.lockstep.borrow();
            match result {
                Ok(None) => {}
                Ok(Some(stop)) => return Ok(Verdict::Agreed(stop)),
                Err(Failure::Error(error)) => return Err(error),
                Err(Failure::Mismatch(mismatch)) => {
                    let step = lockstep.halt.as_ref().map_or(lockstep.leader.step(), |it| it.step);
                    let (block, first_step) = (lockstep.block.pc, lockstep.block.step);
                    return Ok(Verdict::Differed(Difference { mismatch, block, first_step, step }));
                }
            }
        }
    }

    /// Runs to the next halt, and brings Unicorn past it.
    fn advance(&mut self) -> Result<Option<Stop>, Failure> {
        let exit = self.run_to_halt()?;
        let mut lockstep = self.lockstep.borrow_mut();
        let Lockstep { leader, halt, .. } = &mut *lockstep;
        let Some(reached) = halt else {
            return Err(Mismatch::of_trap(0, exit.trap_number()).into());
        };
        self.follower.compare_at(reached, exit)?;
        self.follower.catch_up(reached, &leader.machine.hardware)?;
        if leader.stop.is_some() {
            mirror::compare_all(&self.follower.engine, &leader.machine.hardware.memory)?;
        }
        *halt = None;
        Ok(leader.stop.take())
    }

    fn run_to_halt(&mut self) -> Result<Exit, Failure> {
        let (pc, npc) = {
            let lockstep = self.lockstep.borrow();
            (lockstep.leader.cpu().pc, lockstep.leader.cpu().npc)
        };
        let mut exit = self.resume(pc, npc)?;
        let mut lockstep = self.lockstep.borrow_mut();
        let engine = &mut self.follower.engine;
        if exit == Exit::NoCode {
            let address = engine.reg_read(RegisterSPARC::PC)?;
            lockstep.enter_block(engine, address, 1, &self.borrowed)?;
            exit = Exit::Asked;
        }
        let block = lockstep.block;
        let is_ahead = |halt: &&Halt| halt.cause == HaltCause::Planted && halt.step != block.step;
        let Some(at) = lockstep.halt.as_ref().filter(is_ahead).map(|halt| halt.cpu.pc) else {
            return Ok(exit);
        };
        lockstep.is_repeating = true;
        drop(lockstep);
        let original = engine.mem_read_as_vec(at.0, 4)?;
        mirror::write(engine, at, &stubs::STOP.to_be_bytes())?;
        let exit = self.resume(block.pc, block.npc)?;
        mirror::write(&mut self.follower.engine, at, &original)?;
        Ok(exit)
    }

    fn resume(&mut self, pc: Addr, npc: Addr) -> Result<Exit, Failure> {
        let exit = self.follower.resume((pc, npc), &self.borrowed)?;
        self.lockstep.borrow_mut().failure.take().map_or(Ok(exit), Err)
    }
}

//! Finds what a failed walk has in common with others.

use std::{
    hash::{Hash, Hasher},
    mem::discriminant,
};

use rustc_hash::FxHasher;
use sparcwalk_isa::{Abi, Addr};
use sparcwalk_program::{CfaRule, UnwindRow};
use sparcwalk_simulator::{FrameRole, Machine, Standing, TrueFrame};
use sparcwalk_walker::Target;

use super::{
    Cause, FunctionCount, Group, LoadedCode, Sample, Situation, Tables, Walker,
    group::listing,
    judge::{Judge, Miss},
    walkers::cfi::{Cfi, NO_ENTRY},
};

/// Walks with the same diagnosis make one [`Group`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Diagnosis {
    pub cause: Cause,
    situation: Situation,
    tables: Option<Tables>,
    /// A hash of what else tells causes apart: the form of the row, the crash or the damage.
    variant: u64,
}

/// Holds the unwind tables, if the walker may read them.
#[derive(Default)]
pub(crate) struct Diagnoser {
    cfi: Option<Cfi>,
    judge: Judge,
}

impl Diagnoser {
    pub fn learn(&mut self, walker: &dyn Walker, code: &LoadedCode) {
        let mut cfi = self.cfi.take().unwrap_or_default();
        self.cfi = (walker.reads_unwind_tables() && cfi.learn(code).is_ok()).then_some(cfi);
    }

    pub fn diagnose(&mut self, miss: &Miss, judge: &Judge, machine: &Machine) -> Diagnosis {
        let mut variant = FxHasher::default();
        let (mut situation, mut tables) = (Situation::Anywhere, None);
        if !miss.hash_detail(&mut variant) && miss.frame > 0 {
            let (frames, index) = judge.blamed(miss);
            situation = Situation::of(frames, index, &machine.thread());
            tables = self.try_tables(miss, index, machine);
            let has_stopped = matches!(miss.cause, Cause::Refused(_) | Cause::ShortStack);
            if tables == Some(Tables::Missing) && has_stopped {
                situation = Situation::NoUnwindEntry;
            } else if tables == Some(Tables::Wrong)
                && let Some(row) = self.row(frames.get(index), machine)
            {
                hash_form(row, &mut variant);
            }
        }
        Diagnosis { cause: miss.cause.clone(), situation, tables, variant: variant.finish() }
    }

    /// The pc of the frame that a group describes.
    pub fn blamed_pc(miss: &Miss, judge: &Judge) -> Addr {
        let (frames, index) = judge.blamed(miss);
        frames.get(index).map_or(Addr(0), |frame| frame.pc)
    }

    /// `None` if a walk by the tables does not get as far as the true frame `index`.
    fn try_tables(&mut self, miss: &Miss, index: usize, machine: &Machine) -> Option<Tables> {
        let (cfi, thread) = (self.cfi.as_mut()?, machine.thread());
        let lacks_entry = |miss: &Miss| matches!(&miss.cause, Cause::Refused(it) if it == NO_ENTRY);
        if lacks_entry(miss) {
            return Some(Tables::Missing);
        }
        let Standing::Whole(depth) = thread.standing() else { return None };
        let end = cfi.walk(&Sample::new(machine, None), self.judge.begin(depth));
        self.judge.take_truth(&thread, depth);
        let registers = (miss.cause == Cause::WrongRegister).then_some(&thread);
        match self.judge.compare(registers, end) {
            Err(theirs) if theirs.frame <= index => None,
            Err(theirs) if theirs.frame == index + 1 => {
                Some(if lacks_entry(&theirs) { Tables::Missing } else { Tables::Wrong })
            }
            _ => Some(Tables::Right),
        }
    }

    fn row(&mut self, frame: Option<&TrueFrame>, machine: &Machine) -> Option<&UnwindRow> {
        let (frame, abi) = (frame?, Abi::of(machine.thread().arch()));
        Some(&self.cfi.as_mut()?.row(frame.pc, frame.role == FrameRole::Calling, abi).ok()?.0)
    }

    /// The group of which this is the first walk.
    pub fn describe(
        &mut self,
        Diagnosis { cause, situation, tables, .. }: Diagnosis,
        miss: Miss,
        judge: &Judge,
        (machine, code): (&Machine, &LoadedCode),
    ) -> Group {
        let (frames, index) = judge.blamed(&miss);
        let pc = Diagnoser::blamed_pc(&miss, judge);
        Group {
            cause,
            situation,
            tables,
            points: 1,
            functions: vec![FunctionCount { function: code.routine_name(pc), points: 0 }],
            first: judge.explain(miss, machine, code),
            pc,
            instructions: listing(pc, &machine.thread(), code),
            source: None,
            source_text: None,
            unwind_row: self.row(frames.get(index), machine).map(UnwindRow::to_string),
            command: None,
        }
    }
}

/// Rows that differ only in their offsets come from the same habit of a compiler.
fn hash_form(row: &UnwindRow, hasher: &mut impl Hasher) {
    if let CfaRule::Offset(reg, _) = row.cfa {
        reg.number().hash(hasher);
    }
    row.rules.iter().for_each(|rule| discriminant(rule).hash(hasher));
}

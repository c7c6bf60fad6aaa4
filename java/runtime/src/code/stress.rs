//! `--stress deopt`. Compiled code then calls the runtime at each of its safepoints.

use std::{collections::BTreeMap, sync::Arc};

use super::blob_of;
use crate::{Jvm, Result};

/// Code is compiled anew after 1, 2, 4 and so on deoptimizations, but at least this often.
const LONGEST_LIFE: u64 = 1024;

/// What has happened in all the compilations of one entry.
#[derive(Clone, Default)]
pub struct Log {
    /// How often each safepoint has been reached, by its offset in the code.
    arrivals: BTreeMap<i64, usize>,
    deopts: u64,
}

impl Jvm<'_> {
    /// A safepoint deoptimizes its frame the first time that it is reached. If it did so every
    /// time, no later one would be: so from then on, the safepoints of a method take turns.
    pub(super) fn deoptimize_for_stress(&mut self) -> Result {
        let [stub, frame] = self.calling_frames()?;
        let start = blob_of(&frame);
        let Some(nmethod) =
            self.vm.code.nmethods.get(&start).filter(|_| self.vm.code.is_current(start))
        else {
            return Ok(());
        };
        let log = Arc::make_mut(self.vm.code.stress.entry(nmethod.entry).or_default());
        let period = log.arrivals.len() + 1;
        let arrivals = log.arrivals.entry(frame.managed_pc().since(start)).or_default();
        *arrivals += 1;
        if !(*arrivals - 1).is_multiple_of(period) {
            return Ok(());
        }
        log.deopts += 1;
        if log.deopts.is_power_of_two() || log.deopts.is_multiple_of(LONGEST_LIFE) {
            return self.invalidate(&[start]);
        }
        self.deoptimize_caller(&stub, &frame)
    }
}

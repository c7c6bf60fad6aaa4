//! The report of a run in lockstep with Unicorn.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;
use sparcwalk_isa::Addr;
use sparcwalk_session::{Ending, Error, Run, instruction_at};
use sparcwalk_simulator::{Console, Stop};
use sparcwalk_walker::printable;

use crate::{Crosscheck, Difference, Item, Verdict};

/// How far a program ran alike here and in Unicorn.
#[derive(Debug, Serialize)]
pub struct CrosscheckReport {
    format: u32,
    /// Whether the two agreed at every comparison.
    pub agrees: bool,
    /// Why the run ended, unless it ended at a difference.
    #[serde(skip)]
    pub ending: Option<Ending>,
    end: Option<String>,
    instructions: u64,
    checked: u64,
    unchecked: u64,
    unchecked_by_reason: BTreeMap<String, u64>,
    traps_compared: u64,
    difference: Option<Finding>,
}

#[derive(Debug, Serialize)]
struct Finding {
    message: String,
    register: Option<String>,
    address: Option<String>,
    ours: String,
    unicorn: String,
    step: u64,
    pc: String,
    place: Option<String>,
    source: Option<String>,
    /// The instructions since the two last agreed.
    block: Vec<String>,
}

/// Runs to the end, or to the first difference from Unicorn.
pub fn crosscheck(run: &mut Run<'_>, console: &mut dyn Console) -> Result<CrosscheckReport, Error> {
    if run.vm().is_some() {
        let cause = "Unicorn cannot follow the managed runtime, which moves objects and frames";
        return Err(Error::in_file(&run.program().name, cause));
    }
    let (name, max_steps) = (&run.program().name, run.max_steps);
    let (verdict, counts) = Crosscheck::new(&mut run.machine, console)
        .and_then(|mut lockstep| Ok((lockstep.run(max_steps)?, lockstep.counts())))
        .map_err(|error| Error::in_file(name, error))?;
    let instructions = run.stats().instructions;
    let (ending, difference) = match verdict {
        Verdict::Agreed(Stop::Exited(status)) => (Some(Ending::Exited(status)), None),
        Verdict::Agreed(Stop::Fault(fault)) => (Some(Ending::Fault(fault)), None),
        Verdict::Agreed(_) => (Some(Ending::StepLimit(instructions)), None),
        Verdict::Differed(difference) => (None, Some(finding(run, &difference))),
    };
    let reasons = counts.unchecked.iter().map(|(reason, count)| (reason.to_string(), *count));
    Ok(CrosscheckReport {
        format: 1,
        agrees: difference.is_none(),
        ending: ending.clone(),
        end: ending.map(|ending| ending.to_string()),
        instructions,
        checked: counts.checked,
        unchecked: counts.unchecked.values().sum(),
        unchecked_by_reason: reasons.collect(),
        traps_compared: counts.traps,
        difference,
    })
}

fn finding(run: &Run<'_>, difference: &Difference) -> Finding {
    let Difference { mismatch, block, first_step, step } = difference;
    let (register, address) = match &mismatch.item {
        Item::Register(name) => (Some(name.clone()), None),
        Item::Byte(address) => (None, Some(address.to_string())),
        Item::Trap => (None, None),
    };
    // Where the trap differs, the instruction that raised it is the one after those.
    let length = step - first_step + u64::from(mismatch.item == Item::Trap);
    let listed = |pc: Addr| Some(format!("{pc}  {}", instruction_at(run, pc)?));
    let line = run.program().source().and_then(|source| source.line(*block));
    Finding {
        message: mismatch.to_string(),
        register,
        address,
        ours: format!("{:#x}", mismatch.ours),
        unicorn: format!("{:#x}", mismatch.unicorn),
        step: *step,
        pc: block.to_string(),
        place: run.symbols().describe(*block),
        source: line.map(|line| format!("{}:{}", printable(&line.file), line.line)),
        block: (0..length).filter_map(|index| listed(block.plus(4 * index))).collect(),
    }
}

impl fmt::Display for CrosscheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(end) = &self.end {
            writeln!(f, "No difference from Unicorn: {end}.")?;
        }
        if let Some(found) = &self.difference {
            writeln!(f, "Difference at step {}: {}.", found.step, found.message)?;
            let place = found.place.as_ref().unwrap_or(&found.pc);
            let source = found.source.as_ref().map(|line| format!(" ({line})")).unwrap_or_default();
            writeln!(f, "The registers last agreed at {place}{source}, before:")?;
            found.block.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        writeln!(f, "{:>12} instructions checked", self.checked)?;
        writeln!(f, "{:>12} traps compared", self.traps_compared)?;
        writeln!(f, "{:>12} instructions could not be checked", self.unchecked)?;
        let mut reasons = self.unchecked_by_reason.iter();
        reasons.try_for_each(|(reason, count)| writeln!(f, "{count:>12}   {reason}"))
    }
}

//! What a reader may change in a paused run.

use serde::Deserialize;
use sparcwalk_isa::{Hex, Parsed, Reg};
use sparcwalk_session::Run;
use sparcwalk_walker::{
    Frame, Location, RegisterMap,
    managed::{self, Actor},
    parse_number, printable,
};

use crate::error::Refusal;

/// `Edit` in `web/types.d.ts`. Frames count from the youngest.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    Register { frame: usize, name: Parsed<Reg>, value: String },
    Word { address: Hex, value: String },
    Deoptimize { frame: usize },
}

impl Edit {
    /// Makes the change, and says what it was.
    pub fn apply(&self, run: &mut Run<'_>) -> Result<String, Refusal> {
        let (location, target, text) = match self {
            Edit::Register { name: Parsed(Reg::G0), .. } => return Err(Refusal::WritesG0),
            Edit::Register { frame, name: Parsed(reg), value } => {
                let location = nth_frame(*frame, run)?.1.locate(*reg);
                let location = location.ok_or(Refusal::Nowhere(*reg, *frame))?;
                (location, format!("{reg} of frame #{frame}"), value)
            }
            Edit::Word { address, value } => {
                (Location::Memory((*address).into()), format!("the word at {address}"), value)
            }
            Edit::Deoptimize { frame } => return deoptimize(*frame, run),
        };
        let (size, value) = (run.abi().word(), evaluate(text, run)?);
        run.apply(&[managed::Edit::Write { location, size, value }])?;
        Ok(printable(&format!("You set {target} to {}.", text.trim())))
    }
}

/// A sum of numbers and symbols, such as `-4` or `main + 8`, that fits in a word.
fn evaluate(text: &str, run: &Run<'_>) -> Result<u64, Refusal> {
    let signed = text.replace('-', "+-");
    let mut sum = 0_i128;
    for term in signed.trim().trim_start_matches('+').split('+').map(str::trim) {
        let (sign, term) = term.strip_prefix('-').map_or((1, term), |rest| (-1, rest.trim()));
        let value = parse_number(term).or_else(|| Some(run.symbols().address_of(term).ok()?.0));
        sum += sign * i128::from(value.ok_or_else(|| Refusal::UnknownTerm(term.into()))?);
    }
    let bits = 8 * run.abi().word();
    match (-(1 << (bits - 1))..1 << bits).contains(&sum) {
        true => Ok(run.abi().address(sum as u64).0),
        false => Err(Refusal::TooWide(bits)),
    }
}

fn nth_frame(index: usize, run: &mut Run<'_>) -> Result<(Frame, RegisterMap), Refusal> {
    let thread = run.machine.thread();
    let mut walk = run.walker.walk(&thread);
    let frame = walk.nth(index).ok_or(Refusal::NoFrame(index))?;
    Ok((frame, walk.registers().clone()))
}

/// Does as a runtime does once the code of a waiting frame is no longer right.
fn deoptimize(index: usize, run: &mut Run<'_>) -> Result<String, Refusal> {
    let pc = nth_frame(index, run)?.0.pc.address();
    let blob = run.walker.code_map().blob_at(pc).ok_or(Refusal::NotCompiled)?;
    let name = blob.name.clone();
    run.walker.edit_code_map(run.abi(), |map, _| map.mark(&name));
    let frame = nth_frame(index, run)?.0;
    let callee = index.checked_sub(1).map(|index| nth_frame(index, run)).transpose()?;
    let callee = callee.as_ref().map(|(callee, _)| callee);
    let patch =
        run.walker.runtime(&run.machine.thread()).deoptimize(&frame, callee, Actor::default());
    run.apply(&patch.map_err(Refusal::Broken)?.edits)?;
    Ok(format!("You deoptimized frame #{index}: its return is turned aside to its deopt handler."))
}

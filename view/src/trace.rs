//! A line for each step, for the terminal.

use std::io::Write;

use sparcwalk_session::{Ending, Run, StopIndex};
use sparcwalk_simulator::Console;

use crate::{
    narrate::{Effects, Narrator, place},
    transcript::Tee,
};

/// Stands for the next step among the watched stops.
pub(crate) const NEXT_STEP: StopIndex = StopIndex::MAX - 1;

/// Runs to the end, and writes what each instruction does. If `out` fails, the run goes on.
pub fn trace(run: &mut Run<'_>, console: &mut dyn Console, out: &mut dyn Write) -> Ending {
    let mut narrator = Narrator::default();
    loop {
        let before = narrator.before(run);
        let (at, mut written) = (place(before.pc, run), 0);
        run.watch_step(NEXT_STEP, before.step + 1);
        let copy = |bytes: &[u8]| written += bytes.len();
        let result = run.advance(&mut (), &mut Tee { console: &mut *console, copy });
        if run.stats().instructions > before.step {
            let effects = Effects { written, stored: run.machine.take_stored() };
            let sentence = narrator.tell(&before, run, &effects);
            let (step, window) = (before.step, before.live[0].0.0);
            let text = before.text.as_deref().unwrap_or("??");
            let line = format!("{step:>6} w{window:<2} {at:<18} {text:<26} {sentence}\n");
            if out.write_all(line.as_bytes()).is_err() {
                return result.err().unwrap_or_else(|| run.finish(&mut (), console));
            }
        }
        if let Err(ending) = result {
            return ending;
        }
    }
}

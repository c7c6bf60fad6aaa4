//! A line for each step, for the terminal.

use std::io::Write;

use sparcwalk_simulator::Console;

use super::{
    narrate::{Narrator, place},
    transcript::Tee,
};
use crate::{Ending, Session, watch::StopIndex};

/// Stands for the next step among the watched stops.
pub(super) const NEXT_STEP: StopIndex = StopIndex::MAX - 1;

impl Session<'_> {
    /// Runs to the end, and writes what each instruction does. If `out` fails, the run goes on.
    pub fn trace(&mut self, console: &mut dyn Console, out: &mut dyn Write) -> Ending {
        let mut narrator = Narrator::default();
        loop {
            let before = narrator.before(self);
            let (at, mut written) = (place(before.pc, self), 0);
            self.watch_step(NEXT_STEP, before.step + 1);
            let copy = |bytes: &[u8]| written += bytes.len();
            let result = self.advance(&mut Tee { console: &mut *console, copy });
            if self.stats().instructions > before.step {
                let sentence = narrator.tell(&before, self, written);
                let (step, window) = (before.step, before.live[0].0.0);
                let text = before.text.as_deref().unwrap_or("??");
                let line = format!("{step:>6} w{window:<2} {at:<18} {text:<26} {sentence}\n");
                if out.write_all(line.as_bytes()).is_err() {
                    return result.err().unwrap_or_else(|| self.finish(console));
                }
            }
            if let Err(ending) = result {
                return ending;
            }
        }
    }
}

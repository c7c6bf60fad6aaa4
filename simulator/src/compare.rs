//! Compares two runs of one program, as on two engines.

use crate::{Machine, ThreadView};

impl Machine {
    /// Describes the first thing in which two runs of one program differ: the counts, a register
    /// of any window or thread, a true stack, or memory.
    pub fn difference_from(&self, other: &Machine) -> Option<String> {
        if self.stats() != other.stats() {
            return Some(format!("{:?}, against {:?}", self.stats(), other.stats()));
        }
        let (ours, theirs) = (self.threads(), other.threads());
        let [a, b] = [&ours, &theirs].map(|all| Vec::from_iter(all.iter().map(ThreadView::state)));
        if a != b {
            let (a, b) = (format!("{a:#x?}"), format!("{b:#x?}"));
            let (line, (a, b)) = a.lines().zip(b.lines()).enumerate().find(|(_, (a, b))| a != b)?;
            return Some(format!(
                "the registers, at line {line}: {} against {}",
                a.trim(),
                b.trim()
            ));
        }
        for (ours, theirs) in ours.iter().zip(&theirs) {
            if let (Some(a), Some(b)) = (&ours.thread.truth, &theirs.thread.truth)
                && !a.agrees_with(b)
            {
                return Some(format!("the true stack of thread {}", ours.id()));
            }
        }
        let address = self.hardware.memory.first_unlike(&other.hardware.memory)?;
        Some(format!("memory at {address}"))
    }
}

//! Tells whether a supervisor is in the middle of a switch, by running a copy ahead.

use crate::{BufferConsole, Event, Machine, Observer};

/// No switch takes more instructions than this.
const REACH: u64 = 2048;

/// Where the code that a machine is in leads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    /// Whether control next lands on another stack.
    pub switches: bool,
    /// That holds for every step before this one.
    pub until: u64,
}

struct FirstLanding(Option<Event>);

impl Observer for FirstLanding {
    fn event(&mut self, _: &Machine, event: Event) {
        if matches!(event, Event::Call { .. } | Event::Return { .. } | Event::Switch { .. }) {
            self.0.get_or_insert(event);
        }
    }
}

impl Machine {
    /// Runs a copy up to its next call, return or switch.
    pub fn outlook(&self) -> Outlook {
        let (mut copy, mut landing) = (self.clone(), FirstLanding(None));
        let (console, last) = (&mut BufferConsole::default(), self.stats().instructions + REACH);
        while landing.0.is_none() && copy.stats().instructions < last {
            if copy.end.is_some() || copy.execute_observed(console, &mut landing).is_err() {
                break;
            }
        }
        let switches = matches!(landing.0, Some(Event::Switch { .. }));
        Outlook { switches, until: copy.stats().instructions }
    }
}

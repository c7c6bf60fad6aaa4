//! Tells whether a supervisor is in the middle of a switch, by running a copy ahead.

use crate::{BufferConsole, Event, Machine, Observer, TrueStack};

/// No switch takes more instructions than this.
const REACH: u64 = 2048;

/// Where the code that a machine is in leads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    /// Whether control next lands on another stack, or this one is abandoned first.
    pub switches: bool,
    /// That holds for every step before this one.
    pub until: u64,
}

/// The first landing that is not of a trap which comes on the way, such as a window's fill.
#[derive(Default)]
struct FirstLanding {
    event: Option<Event>,
    is_in_later_trap: bool,
}

impl Observer for FirstLanding {
    fn event(&mut self, _: &Machine, event: Event) {
        let is_plain = matches!(event, Event::Call { .. } | Event::Return { .. });
        if matches!(event, Event::Switch { .. }) || is_plain && !self.is_in_later_trap {
            self.event.get_or_insert(event);
        }
    }
}

fn interruptions(machine: &Machine) -> usize {
    machine.hardware.thread.truth.as_ref().map_or(0, TrueStack::interruptions)
}

impl Machine {
    /// Runs a copy up to its next call, return or switch.
    // Needed for the switches of RTEMS, Zephyr and NuttX. Test:
    // `walks_are_exact_however_tasks_take_turns`.
    pub fn outlook(&self) -> Outlook {
        let (mut copy, mut landing) = (self.clone(), FirstLanding::default());
        let (console, last) = (&mut BufferConsole::default(), self.stats().instructions + REACH);
        while landing.event.is_none() && copy.stats().instructions < last {
            landing.is_in_later_trap = interruptions(&copy) > interruptions(self);
            if copy.end.is_some() || copy.execute_observed(console, &mut landing).is_err() {
                break;
            }
        }
        let abandoned = |it: &Machine| it.hardware.thread.truth.as_ref().map(TrueStack::abandoned);
        let switches = matches!(landing.event, Some(Event::Switch { .. }))
            || abandoned(&copy) > abandoned(self);
        Outlook { switches, until: copy.stats().instructions }
    }
}

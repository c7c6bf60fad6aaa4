//! Shows on a terminal that a long command is getting on.

use std::{
    io::{self, IsTerminal, Write},
    sync::{
        atomic::{AtomicU64, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use sparcwalk::{
    Execution, Monitor, Run,
    simulator::{Stop, Until},
};

const REFRESH: Duration = Duration::from_millis(250);

/// Does `work`, and keeps the line that `status` gives on standard error if that is a terminal.
///
/// Another thread calls `status`, so let it read an atomic counter. Quick work shows nothing.
pub fn with_progress<R>(status: impl Fn() -> String + Send, work: impl FnOnce() -> R) -> R {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut width = 0;
            // The cursor stays at the start of the line, so that the guest's output covers it.
            let mut show = |text: String| {
                width = text.chars().count().max(width);
                if width > 0 {
                    _ = write!(io::stderr(), "{text:width$}\r");
                }
            };
            while ended.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                show(status());
            }
            show(String::new());
        });
        work()
    })
}

/// A monitor, with a count of the steps that its run has taken.
pub struct Counted<'a, M>(pub M, pub &'a AtomicU64);

impl<M: Monitor> Monitor for Counted<'_, M> {
    fn before(&mut self, run: &Run<'_>, until: &mut Until) {
        const STRIDE: u64 = 1 << 24;
        let now = run.machine.stats().instructions;
        self.1.store(now, Ordering::Relaxed);
        until.step = Some(until.step.unwrap_or(u64::MAX).min(now + STRIDE));
        self.0.before(run, until);
    }

    fn execute(&mut self, execution: Execution<'_>) -> Stop {
        self.0.execute(execution)
    }

    fn after(&mut self, run: &Run<'_>) {
        self.0.after(run);
    }
}

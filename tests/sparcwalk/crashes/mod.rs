//! Cores and logs, as `--crash` reads them.

mod cores;
mod logs;
mod stopped;

use serde_json::Value;

use crate::project::{Project, Ran, each};

impl Project {
    /// The one stop of `dump ARGUMENTS`.
    fn stop(&self, arguments: &str) -> Value {
        let ran: Ran = self.sparcwalk(&format!("dump --format json {arguments}"));
        assert!(ran.status < 2, "{ran:?}");
        ran.json()["stops"][0].take()
    }
}

fn frames(stack: &Value, field: &str) -> Vec<Value> {
    each(&stack["frames"], field)
}

fn fault(stop: &Value) -> &str {
    stop["fault"].as_str().unwrap()
}

fn stacks(stop: &Value) -> impl Iterator<Item = &Value> {
    [stop].into_iter().chain(stop["other_threads"].as_array().into_iter().flatten())
}

//! Reads the sample logs, clean and as people paste them.

mod fields;
mod pasting;

use sparcwalk_crashes::{Crash, read_log};

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/samples/{name}.txt", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

#[track_caller]
fn only(text: &str) -> Crash {
    let mut crashes = read_log(text);
    assert_eq!(crashes.len(), 1, "{text}\n{crashes:x?}");
    crashes.remove(0)
}

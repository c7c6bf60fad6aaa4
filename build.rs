//! `src/cli/kit.rs` includes these folders, and the compiler alone would not notice a new file in one.

fn main() {
    for folder in ["docs", "examples", "include", "scenarios", "schemas", "snapshots"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}

//! Runs the target that `TARGET` names under libFuzzer, with its seeds in the folder `CORPUS`.
#![no_main]

use std::{env, fs, path::Path, sync::LazyLock};

use sparcwalk_fuzz::{Bench, TARGETS, Target};

static BENCH: LazyLock<Bench> = LazyLock::new(Bench::default);
static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let (name, known) = (env::var("TARGET"), TARGETS.map(|target| target.name));
    let target = TARGETS.iter().find(|target| name.as_deref() == Ok(target.name));
    target.unwrap_or_else(|| panic!("TARGET must be one of {known:?}"))
});

libfuzzer_sys::fuzz_target!(
    init: {
        let corpus = env::var("CORPUS").expect("CORPUS names a folder");
        for (index, seed) in (TARGET.seeds)(&BENCH).iter().enumerate() {
            fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed).expect("a seed");
        }
    },
    |input: &[u8]| {
        (TARGET.feed)(&BENCH, input);
    }
);

//! The ABI and the rules on calls, held to generated prototypes that GCC and Clang compile.

mod generator;
mod mismatches;
mod places;
mod reports;
mod toolchain;

use std::ops::Range;

/// The seeds of a long run: SEEDS of them, from FIRST_SEED.
fn many_seeds() -> Range<u64> {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let first = number("FIRST_SEED", 100);
    first..first + number("SEEDS", 6)
}

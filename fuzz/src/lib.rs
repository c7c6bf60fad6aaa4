//! Fuzz targets. Each must refuse or accept any bytes with no panic, hang or large allocation.
//!
//! `scripts/fuzz` runs them under libFuzzer.

mod bench;
mod code;
mod files;

pub use bench::Bench;

/// One reader of untrusted input.
pub struct Target {
    /// What `scripts/fuzz` calls it.
    pub name: &'static str,
    /// Good inputs to start from.
    pub seeds: fn(&Bench) -> Vec<Vec<u8>>,
    /// Tries an input, and gives whether it was accepted.
    pub feed: fn(&Bench, &[u8]) -> bool,
}

/// All of them.
pub const TARGETS: [Target; 16] = [
    Target {
        name: "assembler",
        seeds: |bench| {
            [bench.samples("scenarios/lessons", ".s"), bench.samples("scenarios/shapes", ".s")]
                .concat()
        },
        feed: |bench, input| files::source(bench, "input.s", input),
    },
    Target {
        name: "m4",
        seeds: files::m4_seeds,
        feed: |bench, input| files::source(bench, "input.m", input),
    },
    Target {
        name: "elf",
        seeds: files::elf_seeds,
        feed: |bench, input| files::program(bench, "input", input),
    },
    Target {
        name: "class",
        seeds: |bench| vec![bench.read("scenarios/java/Unpacked.class")],
        feed: |bench, input| files::program(bench, "Unpacked.class", input),
    },
    Target { name: "stop", seeds: files::stop_seeds, feed: files::stop },
    Target { name: "scenario", seeds: files::scenario_seeds, feed: files::scenario },
    Target {
        name: "code-map",
        seeds: |bench| bench.samples("scenarios/managed", "32.map.json"),
        feed: files::code_map,
    },
    Target {
        name: "software-stack",
        seeds: |bench| bench.samples("scenarios/cog", "cog.map.json"),
        feed: files::software_stack,
    },
    Target {
        name: "image",
        seeds: |bench| bench.samples("scenarios/cog", "32.image"),
        feed: files::image,
    },
    Target {
        name: "dump",
        seeds: files::dump_seeds,
        feed: |bench, input| files::diff(bench, "json", input),
    },
    Target {
        name: "snapshot",
        seeds: |bench| bench.samples("snapshots", ".snap"),
        feed: |bench, input| files::diff(bench, "snap", input),
    },
    Target { name: "core", seeds: files::core_seeds, feed: files::crash },
    Target { name: "crash-log", seeds: files::log_seeds, feed: files::crash },
    Target { name: "decoder", seeds: code::seeds, feed: code::decoder },
    Target { name: "engines", seeds: code::seeds, feed: code::engines },
    Target { name: "walker", seeds: code::seeds, feed: code::walker },
];

#[cfg(test)]
mod tests {
    use super::*;

    /// A target whose seeds were all refused would fuzz only the first check of its reader.
    #[test]
    fn every_target_accepts_most_of_its_seeds_and_survives_them_cut_short() {
        let bench = Bench::default();
        for Target { name, seeds, feed } in TARGETS {
            let seeds = seeds(&bench);
            let tried: Vec<_> = seeds.iter().step_by(seeds.len().div_ceil(6).max(1)).collect();
            let accepted = tried.iter().filter(|seed| feed(&bench, seed)).count();
            assert!(2 * accepted > tried.len(), "{name}: {accepted} of {}", tried.len());
            tried.iter().for_each(|seed| _ = feed(&bench, &seed[..seed.len() / 2]));
        }
    }
}

//! Compiled code reaches memory with no lookup until its machine is cloned.

use sparcwalk_isa::Arch;
use sparcwalk_oracles::compile;
use sparcwalk_simulator::{Engine, Stop};

use crate::{linux::source, race::Race, support::Program};

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn mappings_that_change_under_compiled_code_and_its_clones() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let program = Program::new(compile(&source("remaps.c"), arch, &["-O1", "-static"]));
        for laps in [0, 100, 200, u64::MAX] {
            let mut race = Race::new(&program.machine(8), Engine::EagerJit, 1, arch.to_string());
            race.laps_without_clones = laps;
            assert_eq!(race.finish(300, 30), Stop::Exited(0));
        }
    }
}

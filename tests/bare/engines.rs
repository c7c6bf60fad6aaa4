//! The JIT reaches the interpreter's state on the bare board.

use sparcwalk_simulator::{Engine, Stop};

use crate::{race::Race, sequence_source::programs, support::Firmware};

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn window_traps_interrupts_and_random_supervisor_code() {
    let sample = Firmware::sample();
    for windows in [3, 8, 32] {
        let random: Vec<_> =
            programs(windows, 4).into_iter().map(|it| Firmware::assemble(&it)).collect();
        for (seed, firmware) in (0..).zip(random.iter().chain([&sample])) {
            let (machine, name) = (firmware.machine(windows), format!("{windows} windows"));
            let race = Race::new(&machine, Engine::EagerJit, seed, name);
            assert_eq!(race.finish(2000, 1), Stop::Exited(0));
        }
    }
}

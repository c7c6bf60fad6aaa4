//! Random Linux programs, in lockstep with Unicorn.

use sparcwalk_crosscheck::{Counts, Crosscheck, Unchecked, Verdict};
use sparcwalk_isa::Arch;
use sparcwalk_simulator::{BufferConsole, Stop};

use crate::{
    generator::random_program,
    support::{Program, finish},
};

fn agree(arch: Arch, seed: u8, windows: u8) -> Counts {
    let program = Program::assemble(&random_program(arch, seed, 1500), arch);
    let (mut machine, mut console) = (program.machine(windows), BufferConsole::default());
    let mut alone = machine.clone();
    let mut lockstep = Crosscheck::new(&mut machine, &mut console).unwrap();
    let (verdict, counts) = (lockstep.run(None).unwrap(), lockstep.counts());
    drop(lockstep);
    assert!(matches!(verdict, Verdict::Agreed(Stop::Exited(_))), "seed {seed}: {verdict:x?}");
    assert_eq!((verdict, machine.stats()), (Verdict::Agreed(finish(&mut alone)), alone.stats()));
    counts
}

#[test]
fn v8_agrees_with_its_spills_and_fills() {
    for seed in 0..20 {
        let counts = agree(Arch::V8, seed, 8);
        assert!(counts.traps > 2 && !counts.unchecked.contains_key(&Unchecked::Window));
    }
}

#[test]
fn the_rest_agree_but_for_their_windows() {
    for (seed, arch) in (0..30).zip(Arch::ALL.into_iter().cycle()) {
        let counts = agree(arch, seed, 5);
        assert!(counts.checked > counts.unchecked.values().sum(), "{counts:?}");
    }
}

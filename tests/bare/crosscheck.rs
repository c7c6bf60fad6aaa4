//! Bare-metal programs in lockstep with Unicorn, and the proof that a difference is found.

use sparcwalk_crosscheck::{Counts, Crosscheck, Item, Mismatch, Unchecked, Verdict};
use sparcwalk_isa::{Addr, Reg};
use sparcwalk_simulator::{BufferConsole, Machine, Stop};
use sparcwalk_walker::WindowId;

use crate::{
    sequence_source::programs,
    support::{Firmware, finish, limit},
};

/// The run must also be the one that the machine makes alone.
fn agree(firmware: &Firmware, windows: u8) -> Counts {
    let (mut machine, mut console) = (firmware.machine(windows), BufferConsole::default());
    let mut alone = machine.clone();
    let mut lockstep = Crosscheck::new(&mut machine, &mut console).unwrap();
    let (verdict, counts) = (lockstep.run(limit().step).unwrap(), lockstep.counts());
    drop(lockstep);
    assert_eq!((verdict, console), (Verdict::Agreed(Stop::Exited(0)), finish(&mut alone, "").1));
    assert_eq!(machine.stats(), alone.stats());
    assert_eq!(counts.checked + counts.unchecked.values().sum::<u64>(), alone.stats().instructions);
    counts
}

#[test]
fn the_sample_agrees_with_unicorn() {
    let firmware = Firmware::sample();
    let counts = agree(&firmware, 8);
    assert!(counts.traps > 200 && !counts.unchecked.contains_key(&Unchecked::Window), "{counts:?}");
    assert!(agree(&firmware, 5).unchecked[&Unchecked::Window] > 1000);
}

#[test]
fn random_supervisor_programs_agree_with_unicorn() {
    let all = programs(8, 60).into_iter().map(|source| agree(&Firmware::assemble(&source), 8));
    let (checked, traps) = all.fold((0, 0), |sum, it| (sum.0 + it.checked, sum.1 + it.traps));
    println!("{checked} instructions and {traps} traps compared");
    assert!(traps > 1000);
}

/// The difference that follows a change which Unicorn is not told of.
fn disturbed(disturb: impl FnOnce(&mut Machine)) -> Mismatch {
    let (mut machine, mut console) = (Firmware::sample().machine(8), BufferConsole::default());
    let mut lockstep = Crosscheck::new(&mut machine, &mut console).unwrap();
    assert_eq!(lockstep.run(Some(40)), Ok(Verdict::Agreed(Stop::StepReached)));
    disturb(&mut lockstep.machine());
    match lockstep.run(limit().step).unwrap() {
        Verdict::Differed(difference) => difference.mismatch,
        agreed => panic!("{agreed:?}"),
    }
}

#[test]
fn a_disturbed_register_is_caught() {
    let mismatch = disturbed(|machine| machine.set_register(Reg::new(6), 0x77));
    assert_eq!(mismatch, Mismatch { item: Item::Register("%g6".into()), ours: 0x77, unicorn: 0 });

    let mismatch = disturbed(|machine| machine.set_window_register(WindowId(0), Reg::local(5), 9));
    assert_eq!(mismatch.to_string(), "%l5 of window 0 is 0x9 here and 0x0 in Unicorn");
}

#[test]
fn a_disturbed_byte_is_caught() {
    let address = Addr(0x4100_0003);
    let mismatch = disturbed(|machine| assert!(machine.write_memory(address, &[0x55])));
    assert_eq!(mismatch, Mismatch { item: Item::Byte(address), ours: 0x55, unicorn: 0 });
}

#[test]
fn a_wrong_store_or_trap_is_caught_in_its_block() {
    // Only our machine sees the changed word: `clrb [%g1 + 1]`, `ta 1` or `nop`.
    let cases = [
        ("nop", 0xc028_6001_u32, Item::Byte(Addr(0x4000_0001))),
        ("nop", 0x91d0_2001, Item::Trap),
        ("ta 1", 0x0100_0000, Item::Trap),
    ];
    for (theirs, ours, item) in cases {
        let firmware = Firmware::assemble(&format!("set _start, %g1; here: {theirs}; ba .; nop"));
        let (mut machine, mut console) = (firmware.machine(8), BufferConsole::default());
        let mut lockstep = Crosscheck::new(&mut machine, &mut console).unwrap();
        lockstep.machine().write_memory(firmware.symbol("here"), &ours.to_be_bytes());
        let Ok(Verdict::Differed(found)) = lockstep.run(Some(100)) else { panic!("{theirs}") };
        assert_eq!((found.mismatch.item, found.block), (item, firmware.symbol("_start")));
    }
}

#[test]
fn code_that_writes_code_agrees_once_it_flushes() {
    // The word is `mov 2, %o0`.
    let body = "set 1f, %g1; set 0x90102002, %g2; st %g2, [%g1]; flush %g1; 1: mov 1, %o0; ta 0";
    agree(&Firmware::assemble(body), 8);
}

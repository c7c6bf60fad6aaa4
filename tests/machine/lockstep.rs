//! Random programs agree with QEMU's log in every register at every instruction.

use sparcwalk_isa::{Arch, FloatReg, Reg};
use sparcwalk_oracles::{QemuStep, qemu_steps};
use sparcwalk_simulator::{BufferConsole, Stop, ThreadView};
use sparcwalk_walker::Target;

use crate::{generator::random_program, support::Program};

/// A process cannot see the PSR or the WIM, so those come from `theirs`.
fn state_of(thread: ThreadView, theirs: &QemuStep) -> QemuStep {
    let word = |number| thread.float_register(FloatReg::new(number)).map(u64::from);
    QemuStep {
        pc: thread.pc().0,
        npc: thread.npc().0,
        registers: Reg::all().map(|reg| thread.register(reg)).collect(),
        doubles: (0..32).filter_map(|n| Some(word(2 * n)? << 32 | word(2 * n + 1)?)).collect(),
        condition_codes: thread.condition_codes(),
        y: thread.y(),
        fsr: thread.fsr(),
        ..*theirs
    }
}

fn agrees_with_qemu(arch: Arch) {
    for (seed, windows) in (0..).zip([3, 4, 8, 8, 17, 32]) {
        let program = Program::assemble(&random_program(arch, seed, 1500), arch);
        let begin = program.symbol("begin").0;
        let steps = qemu_steps(&program.executable, windows);
        let mut machine = program.machine(windows);
        program.run_to(&mut machine, "begin");

        let (mut stop, mut last_word) = (None, None);
        for expected in steps.iter().skip_while(|step| step.pc != begin) {
            let actual = state_of(machine.thread(), expected);
            assert!(
                actual == *expected && stop.is_none(),
                "{arch}, seed {seed}, after {last_word:08x?}: {stop:?}\n{actual:x?}\n{expected:x?}"
            );
            last_word = machine.thread().read_u32(machine.thread().pc());
            stop = machine.step(&mut BufferConsole::default());
        }
        assert!(
            matches!(stop, Some(Stop::Exited(_))),
            "{arch}, seed {seed}: {stop:?} after {last_word:08x?}"
        );
        assert_eq!(machine.stats().instructions, steps.len() as u64);
        assert!(machine.stats().spills > 0 && machine.stats().fills > 0);
    }
}

#[test]
fn v8() {
    agrees_with_qemu(Arch::V8);
}

#[test]
fn v8plus() {
    agrees_with_qemu(Arch::V8Plus);
}

#[test]
fn v9() {
    agrees_with_qemu(Arch::V9);
}

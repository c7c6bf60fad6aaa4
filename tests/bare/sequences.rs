//! Random supervisor programs, compared with QEMU's board before every instruction.

use sparcwalk_isa::{Arch, Reg, disassemble};
use sparcwalk_oracles::qemu_board_steps;
use sparcwalk_simulator::{BufferConsole, Stop};
use sparcwalk_walker::Target;

use crate::{sequence_source::programs, support::Firmware};

#[test]
fn random_supervisor_programs_agree_with_qemu() {
    let (mut compared, mut traps) = (0, 0);
    for windows in [3, 8, 32] {
        for source in programs(windows, 12) {
            let firmware = Firmware::assemble(&source);
            let (mut machine, mut stop) = (firmware.machine(windows), None);
            let (table, start) = (firmware.symbol("table").0, firmware.symbol("ready").0);
            let steps = qemu_board_steps(&firmware.executable, windows);
            // The boot loader leaves values in %g1 and %g2, which the program soon overwrites.
            let steps = steps.iter().skip_while(|step| step.pc != start);
            firmware.run_to(&mut machine, "ready");
            let mut last = String::new();
            for step in steps {
                let thread = machine.thread();
                let [psr, wim, _] = thread.supervisor_registers().unwrap();
                let registers: Vec<u64> = (0..32).map(|n| thread.register(Reg::new(n))).collect();
                assert_eq!(
                    (thread.pc().0, thread.npc().0, psr, wim, thread.y(), &registers),
                    (step.pc, step.npc, step.psr, step.wim, step.y, &step.registers),
                    "with {windows} windows, after {last}"
                );
                last = disassemble(thread.read_u32(thread.pc()).unwrap(), step.pc, Arch::V8);
                compared += 1;
                traps += u32::from((table..table + 4096).contains(&step.pc) && step.pc % 16 == 0);
                stop = machine.step(&mut BufferConsole::default());
            }
            assert_eq!(stop, Some(Stop::Exited(0)));
        }
    }
    println!("{compared} instructions and {traps} traps compared");
    assert!(traps > 1000);
}

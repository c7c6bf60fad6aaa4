//! The sample program, which spills and fills with its own handlers.

use sparcwalk_isa::Addr;
use sparcwalk_oracles::{qemu_board, stdout_of};
use sparcwalk_simulator::{BufferConsole, Machine, Observer, Stop};
use sparcwalk_walker::Target;

use crate::support::{Firmware, finish, limit};

/// Worked out by hand. The 43 frames are `_start`, `main` and 41 calls of `frames_below`.
const OUTPUT: &str = "sum_to(100) = 5050\nframes = 43\nfib(12) = 144\nwrong results = 0\n\
                      wrong interrupts = 0\n1000 / 7.0 = 142\n";

#[test]
fn prints_what_qemu_prints() {
    let firmware = Firmware::sample();
    for windows in [3, 8, 32] {
        let mut qemu = qemu_board(windows);
        let theirs =
            stdout_of(qemu.args(["-icount", "5", "-kernel"]).arg(&firmware.executable.path));
        let (stop, console) = finish(&mut firmware.machine(windows), "");
        assert_eq!((stop, String::from_utf8(console.stdout).unwrap()), (Stop::Exited(0), theirs));
    }
}

#[test]
fn is_right_with_every_number_of_windows() {
    let firmware = Firmware::sample();
    for windows in 3..=32 {
        let (stop, console) = finish(&mut firmware.machine(windows), "");
        let output = String::from_utf8(console.stdout).unwrap();
        assert_eq!((stop, output.as_str()), (Stop::Exited(0), OUTPUT), "{windows} windows");
        assert!(console.notices.is_empty());
    }
}

#[test]
fn counts_the_windows_that_its_handlers_move() {
    let firmware = Firmware::sample();
    for windows in [3, 8, 32] {
        let mut machine = firmware.machine(windows);
        firmware.run_to(&mut machine, "frames_below");
        // `_start`, `main` and 101 calls of `sum_to` need 103 windows, and one is always invalid.
        assert!(machine.stats().spills >= 103 - u64::from(windows - 1));
        finish(&mut machine, "");
        // It halts in the frame in which it began, so every spill has had its fill.
        assert_eq!(machine.stats().spills, machine.stats().fills);
    }
}

/// Follows the true stack into and out of the interrupt handler.
struct Interruptions {
    vector: Addr,
    interrupted: Vec<Addr>,
    stack: Option<Vec<Addr>>,
    resumed: usize,
}

impl Observer for Interruptions {
    fn before_instruction(&mut self, machine: &Machine) {
        let thread = machine.thread();
        let pcs = || thread.true_frames().map(|frame| frame.pc).collect::<Vec<_>>();
        if thread.pc() == self.vector {
            let trapped_pc = Addr(thread.register("%l1".parse().unwrap()));
            self.interrupted.push(trapped_pc);
            assert_eq!(pcs()[..2], [self.vector, trapped_pc]);
            self.stack = Some(pcs()[1..].to_vec());
        } else if thread.supervisor_registers().unwrap()[0] & 0xf20 == 0x20
            && let Some(stack) = self.stack.take()
        {
            assert_eq!(pcs(), stack);
            self.resumed += 1;
        }
    }
}

#[test]
fn the_true_stack_enters_and_leaves_each_interrupt() {
    let firmware = Firmware::sample();
    for windows in [3, 8, 32] {
        let mut machine = firmware.machine(windows);
        let vector = firmware.symbol("trap_table").plus(0x170);
        let mut seen = Interruptions { vector, interrupted: Vec::new(), stack: None, resumed: 0 };
        machine.run_observed(&mut BufferConsole::default(), &limit(), &mut seen);
        assert_eq!((seen.interrupted.len(), seen.resumed), (5, 5));
        assert_eq!(machine.thread().trap_table(), Some(firmware.symbol("trap_table")));
        // `_start`, and the handler of its `ta 0`.
        assert_eq!(machine.thread().true_frames().count(), 2);
    }
}

#[test]
fn a_handler_in_the_invalid_window_has_every_other_window_live() {
    let firmware = Firmware::sample();
    let mut machine = firmware.machine(8);
    firmware.run_to(&mut machine, "window_overflow");
    let live: Vec<u8> =
        (0..9).filter_map(|n| machine.thread().live_window(n)).map(|w| w.0).collect();
    assert_eq!(live, [1, 2, 3, 4, 5, 6, 7, 0]);
    assert_eq!(machine.thread().supervisor_registers().unwrap()[1], 1 << 1);
}

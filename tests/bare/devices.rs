//! The memory, UART, timers and interrupt controller, by the GRLIB manual.

use sparcwalk_isa::Reg;
use sparcwalk_oracles::{qemu_board, stdout_of};
use sparcwalk_simulator::{BufferConsole, Cause, Stop};
use sparcwalk_walker::Target;

use crate::support::{Firmware, finish, with_handler};

const RETURN: &str = "jmp %l1; rett %l2";

fn store(value: u32, offset: u32) -> String {
    format!("set {value}, %g1; st %g1, [%g7 + {offset}]\n")
}

#[test]
fn a_polling_program_echoes_its_input() {
    let firmware = Firmware::assemble(
        "set 0x80000100, %g7
         1: ld [%g7 + 4], %g1; btst 1, %g1; be 1b; nop
         ldub [%g7 + 3], %g1; cmp %g1, '.'; bne 1b; stb %g1, [%g7 + 3]
         ta 0",
    );
    let (stop, console) = finish(&mut firmware.machine(8), "h\u{e9}llo.rest");
    assert_eq!((stop, console.stdout), (Stop::Exited(0), "h\u{e9}llo.".into()));
    assert_eq!(console.input, b"rest");
}

#[test]
fn input_wakes_a_sleeping_processor_until_it_ends() {
    let body = store(1 << 3, 0x240) + &store(7, 0x108) + "1: ba 1b; wr %g0, %asr19";
    let handler = format!("ld [%g7 + 0x100], %l4; st %l4, [%g7 + 0x100]; {RETURN}");
    let (stop, console) = finish(&mut with_handler(&body, &handler).machine(8), "abc");
    assert_eq!(console.stdout, b"abc");
    assert!(matches!(stop, Stop::Fault(fault) if fault.cause == Cause::PoweredDown), "{stop:?}");
}

#[test]
fn a_timer_interrupts_once_in_each_period() {
    // The prescaler divides by 5. The second timer divides by 20, or is chained and divides by 3.
    let prescaler = store(4, 0x304) + &store(1 << 7, 0x240);
    let alone = store(19, 0x324) + &store(0xf, 0x328);
    let chained = store(19, 0x314) + &store(7, 0x318) + &store(2, 0x324) + &store(0x2f, 0x328);
    for (timers, period) in [(alone, 100), (chained, 300)] {
        let firmware = with_handler(&format!("{prescaler}{timers} 1: ba 1b; nop"), RETURN);
        let mut machine = firmware.machine(8);
        let steps = [0; 4].map(|_| {
            machine.step(&mut BufferConsole::default());
            firmware.run_to(&mut machine, "handler");
            machine.stats().instructions
        });
        assert!(steps.windows(2).all(|pair| pair[1] - pair[0] == period), "{steps:?}");
    }
}

#[test]
fn power_down_skips_to_a_one_shot_timer() {
    let body = store(1 << 7, 0x240)
        + &store(1_000_000, 0x324)
        + &store(0xd, 0x328)
        + "wr %g0, %asr19; ld [%g7 + 0x320], %g2; ld [%g7 + 0x328], %g3; ld [%g7 + 0x310], %g4";
    let mut machine = with_handler(&body, RETURN).machine(8);
    assert_eq!(finish(&mut machine, "").0, Stop::Exited(0));
    let [value, control, microseconds] = [2, 3, 4].map(|n| machine.thread().register(Reg::new(n)));
    // It has stopped at -1 with its interrupt pending, and the first timer has counted a second.
    assert_eq!((value, control), (0xffff_ffff, 0x18));
    assert!((1_000_000..1_000_003).contains(&(0xffff_fffe - microseconds)));
    assert!(machine.stats().instructions < 50);
}

#[test]
fn the_controller_serves_urgent_lines_first_and_then_the_highest() {
    let body = store(1 << 2, 0x200) + &store(0x224, 0x208) + &store(0xfffe, 0x240);
    let handler = format!("srl %l3, 4, %l3; add %l3, 0x20, %l3; st %l3, [%g7 + 0x100]; {RETURN}");
    assert_eq!(finish(&mut with_handler(&body, &handler).machine(8), "").1.stdout, b"295");
}

#[test]
fn data_is_stored_at_its_load_address() {
    let script = tempfile::NamedTempFile::new().unwrap();
    let sections =
        "SECTIONS { .text : { *(.text) } .data 0x40100000 : AT(0x40200000) { *(.data) } }";
    std::fs::write(&script, sections).unwrap();
    let firmware = Firmware::assemble_with(
        "set 0x40200000, %g1; ld [%g1], %g1; set 0x80000100, %g2; st %g1, [%g2]; ta 0
         .data; .word 0x41",
        &["-T", script.path().to_str().unwrap()],
    );
    let theirs = stdout_of(qemu_board(8).arg("-kernel").arg(&firmware.executable.path));
    assert_eq!((finish(&mut firmware.machine(8), "").1.stdout, theirs), ("A".into(), "A".into()));
}

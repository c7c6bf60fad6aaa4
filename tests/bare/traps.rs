//! The rules of the V8 manual's chapter 7 that QEMU breaks or that end a run.

use sparcwalk_isa::Reg;
use sparcwalk_simulator::{Cause, InterruptError, Stop, TrapType};
use sparcwalk_walker::Target;

use crate::support::{Firmware, finish, with_handler};

const USER: &str = "wr %g0, 0x20, %psr; nop; nop; nop";
const FPU_ON: &str = "set 0x10a0, %g1; wr %g1, %psr; nop; nop; nop";

#[test]
fn each_fault_takes_the_trap_of_highest_priority() {
    let cases = [
        ("set 0x20000000, %g1; jmp %g1; nop", 0x01),
        ("wr %g0, 0xa8, %psr", 0x02),
        ("rett %g0 + 1", 0x02),
        (".word 0xc2802000 ! lda with an immediate", 0x02),
        (&format!("{USER}; .word 0xc2802000"), 0x03),
        (&format!("{USER}; rett %g0 + 1"), 0x03),
        (&format!("{USER}; std %fq, [%g0]"), 0x03),
        (&format!("{USER}; wr %g0, %asr19"), 0x03),
        ("ld [%g0 + 1], %f0", 0x04),
        ("fbe .; nop", 0x04),
        ("std %fq, [%g0]", 0x04),
        (".word 0x81a00000 ! no such FPop", 0x04),
        ("set 0x20000001, %g1; ld [%g1], %g1", 0x07),
        ("ld [%g7 + 0x102], %g1", 0x07),
        ("jmp %g0 + 2; nop", 0x07),
        (&format!("{FPU_ON}; .word 0x81a00000"), 0x08),
        (&format!("{FPU_ON}; std %fq, [%g0]"), 0x08),
        ("set 0x20000000, %g1; ld [%g1], %g1", 0x09),
        ("st %g0, [%g0]", 0x2b),
        ("lda [%g0] 0x15, %g1", 0x09),
        ("ld [%g0], %c0", 0x24),
        ("ta 0x7f", 0xff),
    ];
    for (body, trap_type) in cases {
        let mut machine = with_handler(body, "ta 0").machine(8);
        finish(&mut machine, "");
        assert_eq!(machine.thread().register(Reg::local(3)) >> 4 & 0xff, trap_type, "{body}");
    }
}

#[test]
fn a_trap_with_traps_off_is_error_mode() {
    // At reset only window 0 is invalid, and it is the current one.
    let cases = [
        ("unimp", 0x02),
        ("wr %g0, 0, %psr; nop; nop; nop; rett %g0 + 1", 0x03),
        ("wr %g0, 0x80, %wim; nop; nop; nop; save", 0x05),
        ("wr %g0, 2, %wim; nop; nop; nop; rett %g0 + 1", 0x06),
        ("rett %g0 + 1", 0x07),
        ("ta 1", 0x81),
    ];
    for (body, trap_type) in cases {
        let (stop, _) = finish(&mut Firmware::assemble(body).machine(8), "");
        let Stop::Fault(fault) = stop else { panic!("{body}: {stop:?}") };
        assert!(
            matches!(fault.cause, Cause::ErrorMode { trap, .. } if trap == TrapType(trap_type))
        );
        assert!(fault.to_string().contains(&format!("trap {trap_type:#04x}")), "{fault}");
    }
}

#[test]
fn writing_the_tbr_keeps_the_trap_type() {
    let handler = "set 0x12345fff, %g1; wr %g1, %tbr; nop; nop; nop; ta 0";
    let mut machine = with_handler("ta 5", handler).machine(8);
    finish(&mut machine, "");
    assert_eq!(machine.thread().supervisor_registers().unwrap()[2], 0x1234_5850);
}

#[test]
fn single_vector_trapping_enters_the_first_entry() {
    let firmware = with_handler("set 0x2000, %g1; wr %g1, %asr17; ta 5", "ta 0");
    let mut machine = firmware.machine(8);
    firmware.run_to(&mut machine, "table");
    assert_eq!(machine.thread().supervisor_registers().unwrap()[2] & 0xfff, 0x850);
}

#[test]
fn an_interrupt_waits_for_a_lower_pil_unless_it_is_level_15() {
    let body = "wr %g0, 0xfa0, %psr; masked: nop; wr %g0, 0x4a0, %psr; open: nop";
    let firmware = with_handler(body, "ta 0");
    for (level, place) in [(15, Some("masked")), (14, Some("open")), (5, Some("open")), (4, None)] {
        let mut machine = firmware.machine(8);
        firmware.run_to(&mut machine, "masked");
        machine.interrupt(level).unwrap();
        finish(&mut machine, "");
        let [pc, tbr] = [1, 3].map(|n| machine.thread().register(Reg::local(n)));
        let wanted = place.map(|place| (firmware.symbol(place).0, 0x10 + u64::from(level)));
        assert_eq!((pc, tbr >> 4 & 0xff), wanted.unwrap_or_default());
    }
    assert_eq!(firmware.machine(8).interrupt(16), Err(InterruptError::Level(16)));
}

//! LEON's own registers, address spaces and instructions, against the VHDL of GRLIB 2025.2.

use sparcwalk_isa::Reg;
use sparcwalk_simulator::{Engine, Stop};
use sparcwalk_walker::Target;

use crate::support::{finish, with_handler};

/// Leaves the trap type in `%g6`, and skips the instruction.
const SKIP: &str = "srl %l3, 4, %l3; and %l3, 0xff, %g6; jmp %l2; rett %l2 + 4";
const FPU_ON: &str = "set 0x10a0, %g1; wr %g1, %psr; nop; nop; nop";
const SEVEN: &str = "set 0x40100000, %g2; mov 7, %g1; st %g1, [%g2]; clr %g1";

/// Each body leaves this value in `%g1`, and takes a trap of this type or none.
fn assert_each(cases: &[(&str, u64, u64)]) {
    for &(body, value, trap) in cases {
        let firmware = with_handler(&format!("clr %g1; {body}"), SKIP);
        for &engine in Engine::available() {
            let mut machine = firmware.machine(8);
            machine.set_engine(engine).unwrap();
            assert_eq!(finish(&mut machine, "").0, Stop::Exited(0), "{body}");
            let found = [1, 6].map(|n| machine.thread().register(Reg::global(n)));
            assert_eq!(found, [value, trap], "{body} on {engine:?}");
        }
    }
}

#[test]
fn memory_and_address_spaces() {
    assert_each(&[
        ("set 0x7ffffff8, %g2; st %g2, [%g2]; ld [%g2], %g1", 0x7fff_fff8, 0),
        ("mov %sp, %g1", 0x4800_0000, 0),
        ("set 0x80100500, %g2; ld [%g2], %g1", 0, 0),
        ("set 0xa0000000, %g2; st %g0, [%g2]", 0, 0x2b),
        ("set 0xa0000000, %g2; swap [%g2], %g1", 0, 0x09),
        ("set 0x4000, %g2; wr %g2, %asr17; set 0xa0000000, %g2; st %g0, [%g2]", 0, 0),
        (&format!("{SEVEN}; lda [%g2] 0, %g1"), 7, 0),
        (
            &format!("{SEVEN}; mov 7, %g3; mov 5, %g4; casa [%g2] 0x80, %g3, %g4; ld [%g2], %g1"),
            5,
            0,
        ),
        (&format!("{SEVEN}; lda [%g2] 4, %g1"), 0, 0),
        ("lda [%g0] 0x14, %g1; lda [%g0] 0x19, %g1; lda [%g0] 0x1e, %g1", 0, 0),
        ("sta %g0, [%g0] 0x14", 0, 0x09),
    ]);
}

#[test]
fn state_registers_and_devices() {
    assert_each(&[
        ("rd %asr17, %g1", 0x0400_0707, 0),
        ("wr %g0, 9, %y; rd %asr1, %g1", 9, 0),
        ("mov 6, %g1; swap [%g7 + 0x240], %g1; swap [%g7 + 0x240], %g1", 6, 0),
        (
            &format!(
                "{FPU_ON}; ld [%g7 + 0x314], %f0; st %f0, [%g7 + 0x324]; ld [%g7 + 0x324], %g1"
            ),
            0xffff_fffe,
            0,
        ),
        (&format!("{FPU_ON}; clr %g1; faddq %f0, %f4, %f8"), 0, 0x08),
        ("mov 999, %g1; st %g1, [%g7 + 0x304]; ld [%g7 + 0x300], %g1", 998, 0),
        ("set 0x80000003, %g1; st %g1, [%g7 + 0x108]; ld [%g7 + 0x108], %g1", 3, 0),
    ]);
}

#[test]
fn multiply_and_accumulate() {
    let repeat =
        |op| format!("mov 300, %g3; mov -1, %g2; 1: deccc %g3; bne 1b; {op} %g2, %g2, %g1");
    let unsigned = 300 * 0xffff * 0xffff_u64;
    assert_each(&[
        (&repeat("umac"), unsigned & 0xffff_ffff, 0),
        (&(repeat("umac") + "; rd %y, %g1"), unsigned >> 32 & 0xff, 0),
        (&(repeat("smac") + "; rd %asr18, %g1"), 300, 0),
        ("wr %g0, 5, %asr18; mov 2, %g2; smac %g2, -4, %g1", 0xffff_fffd, 0),
        ("mov 2, %g2; smac %g2, -4, %g0; rd %y, %g1", 0xffff_ffff, 0),
    ]);
}

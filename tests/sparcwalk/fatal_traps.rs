//! Which traps a kernel dies of, and the stops at traps.

use sparcwalk::isa::Arch;
use sparcwalk_oracles::assemble;

use crate::project::{Project, each};

const MISALIGNED: &str = "ld [%g0 + 2], %g1";
const SKIP: &str = "jmp %l2; rett %l2 + 4";
/// Turns traps on, with a stack, at interrupt level 0.
const TRAPS_ON: &str = "sub %fp, 96, %sp; rd %psr, %l0; wr %l0, 0x20, %psr; nop; nop; nop";
const TIMER_ON: &str = "set 0x80000000, %g7; mov 64, %g1; st %g1, [%g7 + 0x240]
    mov 49, %g1; st %g1, [%g7 + 0x314]; mov 15, %g1; st %g1, [%g7 + 0x318]";

/// `victim` runs `body`. `ta 0` halts, `ta 3` and the timer return, and all else goes to `handler`.
fn kernel(body: &str, handler: &str) -> Project {
    let project = Project::new();
    let source = format!(
        "       .global _start
        _start: set table, %g1; wr %g1, %tbr; wr %g0, %wim; wr %g0, 0xa0, %psr; sub %sp, 96, %sp
                call victim; nop
                ta 0
        victim: save %sp, -96, %sp
        cause:  {body}
                ret; restore
        leaf:   retl; nop
        handler: {handler}
                .macro vectors count
                .rept \\count; sethi %hi(handler), %l4; jmp %l4 + %lo(handler); nop; nop; .endr
                .endm
                .align 4096
        table:  vectors 0x16
                jmp %l1; rett %l2; nop; nop
                vectors 0x69
                ta 0; nop; nop; nop
                vectors 2
                {SKIP}; nop; nop
                vectors 0x7c\n"
    );
    project.write("k.s", source);
    project
}

#[test]
fn a_handler_that_never_goes_back_fails_the_run_at_the_first_cause() {
    let cases = [
        ("ta 0".to_owned(), "halts"),
        (format!("{TRAPS_ON}; call leaf; nop; ta 3; ta 0"), "halts"),
        ("wr %g0, %asr19".into(), "halts"),
        ("1: ba 1b; nop".into(), "loops for ever"),
        (format!("{TRAPS_ON}; 1: call leaf; st %g0, [%sp + 64]; ba 1b; nop"), "loops for ever"),
        (format!("{TIMER_ON}; {TRAPS_ON}; 1: ba 1b; nop"), "loops for ever"),
        (format!("{TIMER_ON}; {TRAPS_ON}; 1: ba 1b; wr %g0, %asr19"), "loops for ever"),
        ("unimp".into(), "enters error mode by trap 0x02"),
    ];
    for (handler, outcome) in cases {
        let project = kernel(MISALIGNED, &handler);
        let parts =
            ["trap 0x07 (mem_address_not_aligned) was fatal", outcome, "k.s:6", "in _start+0x18"];
        project.sparcwalk("run k.s --env bare --max-steps 1000000").assert(138, &parts);
        let line = "dump k.s --env bare --at fault --at cause --at handler --format json";
        let steps = each(&project.sparcwalk(line).assert(0, &[]).json()["stops"], "step");
        assert_eq!(steps[0], steps[1], "{handler}");
    }
    kernel(MISALIGNED, "ta 0").sparcwalk("check k.s --env bare").assert(2, &["was fatal"]);
}

#[test]
fn a_software_trap_is_fatal_only_if_it_stands_for_an_error() {
    for (body, status) in [("ta 5", 132), ("ta 2", 0), ("ta 0x10", 0)] {
        kernel(body, "ta 0").sparcwalk("run k.s --env bare").assert(status, &[]);
    }
}

#[test]
fn a_handler_that_goes_back_leaves_a_clean_shutdown() {
    let handlers = [
        SKIP.to_owned(),
        // As `longjmp` does.
        format!("{TRAPS_ON}; restore; ret; restore"),
        // Loops whose registers repeat, while memory or a timer moves on.
        format!(
            "1: ld [%fp + 64], %l3; inc %l3; st %l3, [%fp + 64]; cmp %l3, 999; bne 1b; clr %l3; {SKIP}"
        ),
        format!("set 0x80000310, %l4; 1: ld [%l4], %l3; cmp %l3, -200; bgu 1b; clr %l3; {SKIP}"),
    ];
    for handler in handlers {
        let project = kernel(MISALIGNED, &handler);
        project.sparcwalk("run k.s --env bare").assert(0, &[]);
        project.sparcwalk("dump k.s --env bare --at fault").assert(2, &["never reached `fault`"]);
    }
}

#[test]
fn a_trap_stop_counts_the_traps_of_its_type() {
    let project = kernel(&format!("{MISALIGNED}; ta 3; {MISALIGNED}"), SKIP);
    let line =
        "dump k.s --env bare --format json --at trap:7#2 trap:0x83 trap:mem_address_not_aligned";
    let stops = project.sparcwalk(line).assert(0, &[]).json()["stops"].clone();
    assert_eq!(each(&stops, "at"), ["trap:mem_address_not_aligned", "trap:0x83", "trap:7#2"]);
    project.sparcwalk("dump k.s --env bare --at trap:7#3").assert(2, &["never reached"]);
    project.sparcwalk("dump k.s --env bare --at trap:256").assert(2, &["up to 0xff"]);
    project.sparcwalk("dump k.s --at trap:7").assert(2, &["--env bare"]);
}

#[test]
fn gdb_stops_at_the_first_cause_and_goes_on_into_the_handler() {
    let project = Project::new();
    let source = kernel(MISALIGNED, "ta 0").read("k.s");
    project.write("program", std::fs::read(&assemble(&source, Arch::V8).path).unwrap());
    let script = "break *handler\n continue\n continue\n continue";
    project.debug("--env bare", script).shows(&["SIGBUS", "in cause", "Breakpoint 1, ", "SIGBUS"]);
}

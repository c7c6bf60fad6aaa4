//! Each fault has its signal and its sentence, and leaves the machine as it was.

use sparcwalk_isa::{
    Arch::{self, V8, V8Plus, V9},
    Reg,
};
use sparcwalk_simulator::{Machine, Stop};
use sparcwalk_walker::Target;

use crate::support::{Program, finish};

// From the kernel's `asm/signal.h`.
const SIGILL: u8 = 4;
const SIGTRAP: u8 = 5;
const SIGEMT: u8 = 7;
const SIGFPE: u8 = 8;
const SIGBUS: u8 = 10;
const SIGSEGV: u8 = 11;

/// In each, the instruction at `bad` faults.
const CASES: &[(Arch, &str, u8, &str)] = &[
    (V8, "bad: ld [%g0 + 16], %o0", SIGSEGV, "a load from 0x10 failed because nothing is mapped"),
    (V8, "bad: ld [%sp + 2], %o0", SIGBUS, "not a multiple of 4"),
    (V8, "ld [%sp], %o0; bad: sth %o0, [%sp + 1]", SIGBUS, "not a multiple of 2"),
    (V8, "bad: ldd [%sp + 4], %f0", SIGBUS, "not a multiple of 8"),
    (V9, "set _start, %o1; bad: st %g0, [%o1]", SIGSEGV, "not writable"),
    (V9, "set _start, %o1; bad: cas [%o1], %g0, %o0", SIGSEGV, "not writable"),
    (V9, "srl %sp, 0, %o1; bad: ldub [%o1], %o0", SIGSEGV, "nothing is mapped"),
    (V8Plus, "bad: ld [%g0 - 4], %o0", SIGSEGV, "from 0xfffffffc"),
    (V8, "bad: jmpl %g0 + 6, %o7", SIGBUS, "a jump to 0x6"),
    (V9, "save %sp, -192, %sp; bad: return %g0 + 6", SIGBUS, "a jump to 0x6"),
    (V8, "call bad; nop; .data; bad: nop", SIGSEGV, "not executable"),
    (V8, "bad: unimp 12", SIGILL, "0x0000000c is an illegal instruction"),
    (V8, "bad: .word 0x81580000", SIGILL, "0x81580000 is privileged"),
    (V8, "bad: .word 0xd05b8000", SIGILL, "0xd05b8000 is an illegal"),
    (V8, "bad: .word 0xd21b8000", SIGILL, "illegal"),
    (V8, "bad: lda [%sp] 10, %o0", SIGILL, "privileged"),
    (V8, "bad: ld [%sp], %c0", SIGILL, "coprocessor"),
    (V9, "bad: rdpr %cwp, %o0", SIGILL, "privileged"),
    (V8Plus, "bad: lda [%sp] 4, %o0", SIGILL, "privileged"),
    (V8Plus, "bad: sta %g0, [%sp] 0x82", SIGSEGV, "address space 0x82"),
    (V8Plus, "or %sp, 8, %o0; bad: ldda [%o0] 0xf0, %f0", SIGBUS, "not a multiple of 64"),
    (V8, "mov 5, %o0; bad: udivcc %o0, 0, %o0", SIGFPE, "divided by zero"),
    (V9, "bad: sdivx %o0, %g0, %o0", SIGFPE, "divided by zero"),
    (V8, "bad: taddcctv %g0, 1, %o0", SIGEMT, "tag"),
    (V8, "cmp %g0, 0; tne 5; bad: te 1", SIGTRAP, "breakpoint"),
    (V9, "bad: ta 5", SIGILL, "software trap 0x5"),
    (V8, "mov 64, %sp; save; bad: save", SIGSEGV, "window 0 cannot be spilled: a store to 0x40"),
    (V8, "add %sp, 4, %sp; save; bad: save", SIGBUS, "window 0 cannot be spilled"),
    (V9, "mov 1, %fp; bad: restore", SIGSEGV, "window 2 cannot be filled: a load from 0x800"),
];

fn state(machine: &Machine) -> impl PartialEq + std::fmt::Debug + use<> {
    let thread = machine.thread();
    let registers: Vec<_> = Reg::all().map(|reg| thread.register(reg)).collect();
    (thread.npc(), registers, thread.condition_codes(), thread.live_window(0), machine.stats())
}

#[test]
fn a_fault_names_its_cause_and_changes_nothing() {
    for &(arch, source, signal, words) in CASES {
        let program = Program::assemble(source, arch);
        let mut machine = program.machine(3);
        program.run_to(&mut machine, "bad");
        let before = state(&machine);
        let Stop::Fault(fault) = finish(&mut machine) else { panic!("{source} did not fault") };
        assert_eq!((fault.pc, fault.signal()), (program.symbol("bad"), signal), "{source}");
        assert!(fault.cause.to_string().contains(words), "{source}: {fault}");
        assert_eq!(state(&machine), before, "{source}");
        assert_eq!(finish(&mut machine), Stop::Fault(fault), "{source}");
    }
}

#[test]
fn endless_recursion_faults_just_below_the_stack() {
    for arch in Arch::ALL {
        let mut machine =
            Program::assemble("save %sp, -192, %sp; call _start; nop", arch).machine(8);
        let Stop::Fault(fault) = finish(&mut machine) else { panic!("no fault") };
        assert_eq!(fault.signal(), SIGSEGV);
        assert!(machine.stats().spills.abs_diff((8 << 20) / 192) < 8);
    }
}

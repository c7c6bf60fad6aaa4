//! `check` finds the same whether the code is interpreted or compiled, and on any number of cores.

use std::{collections::BTreeSet, fmt::Write};

use rayon::{ThreadPoolBuilder, prelude::*};
use sparcwalk::{
    Session, SessionOptions,
    check::{Interrupts, Perturbation, check_perturbed},
    isa::Arch,
    simulator::{BufferConsole, Engine, Random},
};

use super::{assembled, check, options};

const FUNCTIONS: usize = 6;

/// In these, R is any register that a function may use, and N any offset within a frame or near it.
const SOUND: &[&str] = &[
    "mov 5, R",
    "add R, R, R",
    "and R, 255, R",
    "mov R, R",
    "cmp R, 3; be 1f; mov R, R; mov 1, R; 1:",
    "cmp R, 3; bne,a 1f; mov 2, R; 1:",
    "ba,a 1f; nop; 1:",
    "st R, [%fp+BIAS-8]",
    "ld [%fp+BIAS-8], R",
    "ldub [%fp+BIAS-15], R",
    "add %fp, BIAS-16, %g2",
    "add %sp, BIAS+FIXED, %g2",
    "st R, [%g2]",
    "ld [%g2], R",
    "ldd [%g2], %o2",
    "st R, [%g3+8]",
    "ld [%g3+8], R",
    "st R, [%sp+BIAS+FIXED]",
    "ld [%fp+BIAS+FIXED], R",
    "ld [%fp+BIAS-8], %f1; fadds %f1, %f2, %f3",
    "sub %sp, 32, %sp; st R, [%sp+BIAS+FIXED]; add %sp, 32, %sp",
    "call thunk; nop",
    "sethi 1, %l7; call thunk; add %l7, 8, %l7",
    "call leaf; mov R, %o1",
];
const RISKY: &[&str] = &[
    "st R, [%fp+BIAS-N]",
    "ld [%fp+BIAS-N], R",
    "st %g0, [%sp+BIAS+N]",
    "ld [%sp+BIAS+N], R",
    "ld [%fp+BIAS+N], R",
    "ld [%sp+BIAS-N], R",
    "sub %fp, N-BIAS, %g4; ld [%g4], R",
    "ld [%g2-N], R",
    "ld [%g2+N], R",
    "call clobber; nop",
    "FLUSH",
];

/// Functions that call those after them, several times over, so that most steps are on ground
/// that the stack has covered before.
fn random_program(seed: u64, arch: Arch) -> String {
    let mut random = Random(seed);
    let mut below = |count: usize| random.within(0..count as u64) as usize;
    let (bias, fixed, exit, flush) =
        if arch.is_64_bit() { (2047, 176, 0x6d, "flushw") } else { (0, 96, 0x10, "ta 3") };
    let mut text = format!(
        "BIAS = {bias}; FIXED = {fixed}
        .bss; .align 8
data:   .skip 2048
        .text; .global _start
_start: set data+1024, %g3; mov %g3, %g2; mov 4, %l0; sub %sp, 1024, %sp
again:  call f0; mov 1, %o0
        deccc %l0; bne again; nop
        mov 1, %g1; ta {exit}
thunk:  retl; add %o7, %l7, %l7
leaf:   add %o1, %o2, %o3; retl; mov %o3, %o0
clobber: retl; inc %l3
"
    );
    for function in 0..FUNCTIONS {
        let locals = [0, 16, 32, 64][below(4)];
        writeln!(text, ".type f{function}, #function").unwrap();
        writeln!(text, "f{function}: save %sp, -FIXED-{locals}, %sp").unwrap();
        let later = FUNCTIONS - 1 - function;
        for _ in 0..4 + below(20) {
            let line = match below(12) {
                0 => RISKY[below(RISKY.len())].replace("FLUSH", flush),
                1 | 2 if later > 0 => format!("call f{}; mov R, %o0", function + 1 + below(later)),
                _ => SOUND[below(SOUND.len())].to_owned(),
            };
            for letter in line.chars() {
                match letter {
                    'R' => write!(text, "%{}{}", ["o", "l", "i"][below(3)], below(4)).unwrap(),
                    'N' => write!(text, "{}", 4 * below(64)).unwrap(),
                    _ => text.push(letter),
                }
            }
            text.push('\n');
        }
        match below(4) {
            0 if later > 0 => writeln!(text, "call f{}; restore", function + 1),
            1 if arch.has_v9_cpu() => writeln!(text, "return %i7+8; mov 1, %o0"),
            _ => writeln!(text, "ret; restore %l{}, 0, %o0", below(4)),
        }
        .unwrap();
    }
    text
}

#[test]
fn on_random_programs() {
    let rules = (0..300u64).into_par_iter().flat_map_iter(|seed| {
        let arch = Arch::ALL[seed as usize % 3];
        let options =
            SessionOptions { max_steps: Some(20_000), ..options([3, 8][seed as usize % 2]) };
        let report = check(&assembled(&random_program(seed, arch), arch), &options);
        report.violations.into_iter().map(|it| it.rule.name())
    });
    let rules: BTreeSet<_> = rules.collect();
    let wanted = [
        "argument-mismatch",
        "below-sp",
        "frame-too-small",
        "leaf-clobbers-caller",
        "result-mismatch",
        "save-area-store",
        "stale-save-area",
    ];
    assert!(wanted.iter().all(|rule| rules.contains(rule)), "{rules:?}");
}

#[test]
fn a_block_load_sets_all_its_floats() {
    let source = "
        .bss; .align 64
data:   .skip 64
        .text; .global _start
_start: call f; nop
        mov 1, %g1; ta 0x6d
f:      set data, %o1; wr %g0, 0xf0, %asi; ba 1f; nop
1:      ldda [%o1] %asi, %f0
        fcmpd %f8, %f10; retl; nop
";
    let report = check(&assembled(source, Arch::V9), &options(8));
    assert!(report.violations.is_empty() && report.to_string().contains("exited"), "{report}");
}

/// Keeps its count below the sp, where only a preemption disturbs it.
const COUNTER: &str = "
        .global _start
_start: set 3000, %l0
1:      call f; nop
        deccc %l0; bne 1b; nop
from:   st %l0, [%sp-8]
        .rept 40; nop; .endr
        ld [%sp-8], %l1
        .rept 40; nop; .endr
to:     mov %l1, %o0; mov 1, %g1; ta 0x10
f:      save %sp, -104, %sp; st %g0, [%fp-4]; ld [%fp-4], %i0; ret; restore
";

#[test]
fn sound_calls_stay_in_compiled_code() {
    let program = assembled(COUNTER, Arch::V8);
    for engine in Engine::available().iter().copied().filter(|it| *it != Engine::Interpreter) {
        let mut session =
            Session::start(&program, &SessionOptions { engine, ..options(8) }).unwrap();
        let steps = session.check(&mut BufferConsole::default()).stats.instructions;
        assert!(session.machine.compiled_instructions() > steps * 3 / 4, "{engine:?}");
    }
}

#[test]
fn reruns_give_one_report_on_any_number_of_cores() {
    let program = assembled(COUNTER, Arch::V8);
    let [from, to] = ["from", "to"].map(|it| it.parse().unwrap());
    let interrupts = Some(Interrupts { from, to, number: None });
    let perturbation = Perturbation { windows: Vec::new(), interrupts };
    let [one, three] = [1, 3].map(|cores| {
        ThreadPoolBuilder::new().num_threads(cores).build().unwrap().install(|| {
            let console = &mut BufferConsole::default();
            check_perturbed(&program, &options(8), &perturbation, console).unwrap().1
        })
    });
    assert_eq!(one.to_string(), three.to_string());
    let span = one.violations.iter().find(|it| it.rule.name() == "depends-on-interrupt").unwrap();
    // Before each `nop` that follows the store, and before the load.
    assert_eq!((span.count, one.reruns), (41, 1 + 83), "{one}");
}

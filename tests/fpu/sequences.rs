//! Random floating-point programs on the whole machine, step by step against QEMU's log.

use std::fs;

use sparcwalk_executable::Image;
use sparcwalk_isa::{Addr, Arch, FloatReg, Instruction, Reg, decode};
use sparcwalk_oracles::{Executable, QemuStep, assemble, qemu_steps};
use sparcwalk_program::load_elf;
use sparcwalk_simulator::{BufferConsole, Config, Machine, Stop, Until};
use sparcwalk_walker::Target;

use crate::{
    case::{State, precisions, width},
    guest::FSR_VERSION,
    operands::Random,
    qemu_faults::fault,
    sequence_source::Writer,
};

const ROUNDS: usize = 150;

pub fn load(executable: &Executable) -> (Image, Machine) {
    let image = load_elf(&fs::read(&executable.path).unwrap()).unwrap();
    let machine = sparcwalk_linux::start(&image, &Config::default()).unwrap();
    (image, machine)
}

/// Their step, with what a round can change replaced by our machine's values.
fn our_step(machine: &Machine, theirs: &QemuStep) -> QemuStep {
    let thread = machine.thread();
    let word = |n: usize| u64::from(thread.float_register(FloatReg::new(n as u8)).unwrap());
    let mut step = QemuStep {
        pc: thread.pc().0,
        npc: thread.npc().0,
        doubles: (0..theirs.doubles.len()).map(|n| word(2 * n) << 32 | word(2 * n + 1)).collect(),
        condition_codes: thread.condition_codes(),
        fsr: thread.fsr() | theirs.fsr & FSR_VERSION,
        ..theirs.clone()
    };
    for reg in (0..4).map(Reg::out) {
        step.registers[reg.number()] = thread.register(reg);
    }
    step
}

/// Whether a known fault of QEMU's lies between two of its steps.
fn meets_fault(insn: Instruction, before: &QemuStep, after: &QemuStep) -> bool {
    let value = |step: &QemuStep, n: usize| {
        precisions(insn)[n].map_or(0, |precision| {
            let first = [insn.fs1(precision), insn.fs2(precision), insn.fd(precision)][n].number();
            let word = |n: usize| (step.doubles[n / 2] >> (32 - n % 2 * 32)) as u32;
            (first..first + width(precision) as usize / 32)
                .fold(0, |all, n| all << 32 | u128::from(word(n)))
        })
    };
    let mut state = State::default();
    (0..2).for_each(|n| state.set_operand(insn, n, value(before, n)));
    fault(insn, &state, value(after, 2)).is_some()
}

fn agrees_with_qemu(arch: Arch) {
    let source = Writer { arch, random: Random::new(16 + arch as u8) }.program(ROUNDS);
    let executable = assemble(&source, arch);
    let (image, mut machine) = load(&executable);
    let label = |name: String| image.symbols.iter().find(|s| s.name == name).unwrap().address;
    let mut console = BufferConsole::default();
    let log = qemu_steps(&executable, 8);
    let (mut compared, mut cut_short) = (0, 0);
    for n in 0..ROUNDS {
        let (start, end) = (label(format!("start{n}")), label(format!("end{n}")));
        let until = Until { breakpoints: [start].into_iter().collect(), ..Until::default() };
        assert_eq!(machine.run(&mut console, &until), Stop::Breakpoint);
        let place = |at: Addr| {
            log.iter()
                .position(|step| step.pc == at.0)
                .unwrap_or_else(|| panic!("QEMU stopped at {:x?}", log.last()))
        };
        for steps in log[place(start)..=place(end)].windows(2) {
            let mut word = [0; 4];
            assert!(machine.thread().read(Addr(steps[0].pc), &mut word));
            let insn = decode(u32::from_be_bytes(word), arch).unwrap();
            assert_eq!(machine.step(&mut console), None, "{insn:x?}");
            let (ours, theirs) = (our_step(&machine, &steps[1]), &steps[1]);
            if ours != *theirs {
                assert!(
                    meets_fault(insn, &steps[0], theirs),
                    "{insn:x?}\nfrom {:x?}\nours {ours:x?}\nQEMU {theirs:x?}",
                    steps[0]
                );
                cut_short += 1;
                break;
            }
            compared += 1;
        }
    }
    println!(
        "{arch}: {compared} steps agree; QEMU's faults cut {cut_short} of {ROUNDS} rounds short"
    );
    assert!(cut_short < ROUNDS / 2);
}

#[test]
fn v8_agrees_with_qemu() {
    agrees_with_qemu(Arch::V8);
}

#[test]
fn v8plus_agrees_with_qemu() {
    agrees_with_qemu(Arch::V8Plus);
}

#[test]
fn v9_agrees_with_qemu() {
    agrees_with_qemu(Arch::V9);
}

/// QEMU has no partial stores. An edge mask must cover the same bytes in either byte order.
#[test]
fn a_partial_store_writes_the_bytes_between_its_edges() {
    for (edge, asi, first, last, expected) in [
        ("edge8", 0xc0, 1, 3, 0xff02_0304_ffff_ffff_u64),
        ("edge8l", 0xc8, 1, 3, 0xff07_0605_ffff_ffff),
        ("edge16", 0xc2, 2, 4, 0xffff_0304_0506_ffff),
        ("edge16l", 0xca, 0, 0, 0x0807_ffff_ffff_ffff),
        ("edge32", 0xc4, 4, 4, 0xffff_ffff_0506_0708),
        ("edge32l", 0xcc, 4, 4, 0xffff_ffff_0403_0201),
    ] {
        let code = format!(
            "mov {first}, %o1; mov {last}, %o2; {edge} %o1, %o2, %o3; stda %f0, [%l0+%o3] {asi}"
        );
        assert_eq!(stored_by(&code), [expected, u64::MAX], "{edge}");
    }
}

#[test]
fn a_quad_store_writes_both_halves() {
    assert_eq!(stored_by("stq %f0, [%l0]"), [0x0102_0304_0506_0708, 9]);
}

/// What `code` leaves in 16 bytes of ones at `%l0`, with counting bytes in `%f0` and 9 in `%f2`.
fn stored_by(code: &str) -> [u64; 2] {
    let source = format!(
        ".global _start
         _start: set data, %l0; ldq [%l0+16], %f0; {code}; ldx [%l0], %l1; ldx [%l0+8], %l2
         mov 0, %o0; mov 1, %g1; ta 0x6d
         .data; .align 16; data: .xword -1, -1, 0x0102030405060708, 9\n"
    );
    let (_, mut machine) = load(&assemble(&source, Arch::V9));
    assert_eq!(machine.run(&mut BufferConsole::default(), &Until::default()), Stop::Exited(0));
    [1, 2].map(|n| machine.thread().register(Reg::local(n)))
}

#[cfg(feature = "unicorn")]
#[test]
fn v8_agrees_with_unicorn() {
    use sparcwalk_crosscheck::{Crosscheck, Verdict};

    let source = Writer { arch: Arch::V8, random: Random::new(1) }.program(4 * ROUNDS);
    let (mut machine, mut console) =
        (load(&assemble(&source, Arch::V8)).1, BufferConsole::default());
    let mut lockstep = Crosscheck::new(&mut machine, &mut console).unwrap();
    let verdict = lockstep.run(None).unwrap();
    assert!(matches!(verdict, Verdict::Agreed(Stop::Exited(_))), "{verdict:x?}");
    println!("{:?}", lockstep.counts());
}

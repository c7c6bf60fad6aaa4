//! Every way to leave a frame other than by returning.

use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};
use sparcwalk_oracles::{compile, sample};
use sparcwalk_simulator::{BufferConsole, FrameRole, Machine, Observer, Stop, Until};
use sparcwalk_walker::Target;

use super::{HOSTED, build, functions, limit, output_under_qemu, run, source, text, with_sysroot};
use crate::support::Program;

/// Holds the truth against the windows and save areas, and notes each non-local landing.
#[derive(Default)]
struct Auditor {
    /// The length of each span in transit.
    spans: Vec<u64>,
    was_in_transit: bool,
    /// The function and the number of frames where each span ended.
    landings: Vec<(String, usize)>,
}

impl Observer for Auditor {
    fn before_instruction(&mut self, machine: &Machine) {
        let thread = machine.thread();
        let was_in_transit = std::mem::replace(&mut self.was_in_transit, thread.in_transit());
        if thread.in_transit() {
            self.spans.extend((!was_in_transit).then_some(0));
            *self.spans.last_mut().unwrap() += 1;
            return;
        }
        if was_in_transit {
            let names = functions(machine, thread);
            self.landings.push((names[0].clone(), names.len()));
        }
        if was_in_transit || machine.stats().instructions.is_multiple_of(7) {
            audit(machine);
        }
    }
}

/// Each calling frame must lie on the chain of `%fp`, with its registers in its window or save area.
fn audit(machine: &Machine) {
    let thread = machine.thread();
    let abi = Abi::of(thread.arch());
    let (mut depth, mut sp) = (0, BiasedSp(thread.register(Reg::SP)).address(abi));
    let held = |depth, sp: Addr, reg| match thread.live_window(depth) {
        Some(window) => abi.address(thread.window_register(window, reg)),
        None => Addr(thread.read_word(abi.save_slot(sp, reg)).unwrap()),
    };
    let step = machine.stats().instructions;
    for (index, frame) in thread.true_frames().enumerate().skip(1) {
        if frame.role == FrameRole::Interrupted {
            (depth, sp) = (usize::MAX / 2, frame.sp);
        } else if frame.sp != sp {
            (depth, sp) = (depth + 1, BiasedSp(held(depth, sp, Reg::FP).0).address(abi));
            // A function may move its sp with no window of its own.
            if frame.sp < sp && index == 1 {
                return;
            }
        }
        assert_eq!(frame.sp, sp, "frame {index} at step {step}");
        let registers = thread.true_registers(index).unwrap().map(|value| abi.address(value));
        let found: [Addr; 16] =
            std::array::from_fn(|slot| held(depth, sp, Reg::new(16 + slot as u8)));
        assert_eq!(registers, found, "frame {index} at step {step}");
    }
}

fn audited(program: &Program, windows: u8) -> Auditor {
    let (mut machine, mut auditor) = (
        sparcwalk_linux::start(&program.image, &with_sysroot(windows)).unwrap(),
        Auditor::default(),
    );
    assert_eq!(
        machine.run_observed(&mut BufferConsole::default(), &limit(), &mut auditor),
        Stop::Exited(0)
    );
    assert!(!auditor.was_in_transit);
    auditor
}

#[test]
fn the_sample_prints_what_it_does_under_qemu_and_the_truth_follows_it() {
    for (arch, linking) in HOSTED.into_iter().flat_map(|arch| [(arch, "-static"), (arch, "-pie")]) {
        let program = Program::new(compile(&sample("nonlocal.cc"), arch, &["-O2", linking]));
        let expected = output_under_qemu(&program, &[]);
        for windows in [3, 8, 32] {
            assert_eq!(text(&run(&program, &with_sysroot(windows)).stdout), expected);
        }
        let Auditor { spans, landings, .. } = audited(&program, 8);
        // `main` is the fourth frame. Each of 13 guards is a landing, and then comes the catch.
        let guards = (5..=17).rev().map(|frames| ("_Z7guardedi".to_owned(), frames));
        let thrown: Vec<_> = guards.chain([("main".to_owned(), 4)]).collect();
        assert_eq!(landings[..14], thrown, "{arch} {linking}");
        // A 64-bit `longjmp` or context switch is a single trap; 32-bit ones load `%fp` and go.
        assert_eq!(spans.len(), if arch.is_64_bit() { 14 } else { 14 + 1 + 4 }, "{spans:?}");
        assert!(
            spans[..14].iter().all(|span| *span < 3000)
                && spans[14..].iter().all(|span| *span <= 5)
        );
    }
}

#[test]
fn each_kind_of_jump_lands_in_the_frame_that_the_source_says() {
    // QEMU does not get through this program. By its source, it lands 13 times after a jump and
    // 8 times around the coroutines.
    let expected = "1\n".repeat(13 + 8) + "0\n";
    for (arch, level) in HOSTED.into_iter().flat_map(|arch| [(arch, "-O0"), (arch, "-O2")]) {
        let flags = [level, "-static", "-fno-optimize-sibling-calls"];
        let program = Program::new(compile(&source("jumps.c"), arch, &flags));
        let (mut machine, mut console) = (program.machine(5), BufferConsole::default());
        let until =
            Until { breakpoints: [program.symbol("landed")].into_iter().collect(), ..limit() };
        while machine.run(&mut console, &until) == Stop::Breakpoint {
            let names = functions(&machine, machine.thread());
            let oldest = if names[1] == "body" { 1 } else { 4 };
            let expected = 1 + machine.thread().register(Reg::out(0)) as usize + oldest;
            assert_eq!(names.len(), expected, "{arch} {level}: {names:?}");
            machine.step(&mut console);
        }
        assert_eq!(text(&console.stdout), expected, "{arch} {level}");
        let spans = audited(&program, 5).spans;
        assert!(spans.iter().all(|span| *span < 30), "{arch} {level}: {spans:?}");
    }
}

#[test]
fn handlers_timers_and_threads_are_in_transit_only_for_a_32_bit_longjmp_or_an_edited_pc() {
    // Two handlers leave by `siglongjmp`, and `pthread_exit` ends in a `longjmp`. One handler skips
    // the instruction that faulted.
    for (name, jumps, edits) in [("timers.c", 0, 0), ("signals.c", 2, 1), ("threads.c", 1, 0)] {
        for arch in HOSTED {
            let spans = audited(&build(name, arch), 4).spans;
            assert_eq!(
                spans.len(),
                edits + if arch.is_64_bit() { 0 } else { jumps },
                "{name} {arch}: {spans:?}"
            );
        }
    }
}

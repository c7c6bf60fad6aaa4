use sparcwalk_isa::{Abi, Arch, Reg};
use sparcwalk_oracles::qemu;
use sparcwalk_simulator::{BufferConsole, FrameRole, Stop, Until};
use sparcwalk_walker::Target;

use super::{HOSTED, build, limit, output_under_qemu, run, text};
use crate::{
    process::c_program,
    support::{EXIT, Program, Recorder, config, finish},
};

const SIGUSR1: u8 = 30;

#[test]
fn handlers_and_timers_behave_as_under_qemu() {
    for (name, arch) in
        ["signals.c", "timers.c"].into_iter().flat_map(|name| HOSTED.map(|arch| (name, arch)))
    {
        let program = build(name, arch);
        let expected = output_under_qemu(&program, &[]);
        for windows in [3, 32] {
            assert_eq!(text(&run(&program, &config(windows)).stdout), expected, "{name} {arch}");
        }
    }
}

#[test]
fn a_timer_strikes_at_the_same_instruction_however_the_run_is_cut() {
    let program = build("timers.c", Arch::V9);
    let console = &mut BufferConsole::default();
    let mut whole = program.machine(4);
    assert_eq!(whole.run(console, &limit()), Stop::Exited(0));
    let mut observed = program.machine(4);
    observed.run_observed(console, &limit(), &mut ());
    assert_eq!(observed.stats(), whole.stats());

    let untracked = sparcwalk_simulator::Config { track_truth: false, ..config(4) };
    let (mut pieces, mut single) =
        (sparcwalk_linux::start(&program.image, &untracked).unwrap(), program.machine(4));
    for step in (0..).step_by(997).map(Some) {
        let stop = pieces.run(console, &Until { step, ..limit() });
        while single.stats().instructions < pieces.stats().instructions {
            single.step(console);
        }
        assert_eq!(single.thread().pc(), pieces.thread().pc());
        if stop != Stop::StepReached {
            break;
        }
    }
    assert_eq!((single.stats(), pieces.stats().spills), (whole.stats(), whole.stats().spills));
}

/// QEMU does not deliver these. The codes are those of the C library's headers.
#[test]
fn a_fault_tells_its_handler_the_cause() {
    let divide = r#"int mask = 1 << 24; asm volatile("ld %0, %%fsr" :: "m"(mask)); volatile double x = 1.0 / (argc - 1);"#;
    let cases = [
        ("SIGFPE", "FPE_INTDIV", "volatile int zero = 0; zero = argc / zero;"),
        ("SIGBUS", "BUS_ADRALN", "*(volatile int *)((char *)argv + argc);"),
        ("SIGFPE", "FPE_FLTDIV", divide),
    ];
    for ((signal, code, fault), arch) in cases.into_iter().zip(HOSTED.into_iter().cycle()) {
        let main = format!(
            "void on(int n, siginfo_t *info) {{ _exit(info->si_code != {code}); }}
             sigaction({signal}, &(struct sigaction){{ .sa_sigaction = on, .sa_flags = SA_SIGINFO }}, 0);
             {fault} abort();"
        );
        run(&c_program(&main, arch), &config(8));
    }
}

/// Installs `handler` for a signal and runs `body`; the restorer makes the call `sigreturn`.
fn with_handler(arch: Arch, signal: u8, flags: u32, body: &str, handler: &str) -> Program {
    let (word, trap) = if arch.is_64_bit() { (".xword", 0x6d) } else { (".word", 0x10) };
    let sigreturn = if arch.is_64_bit() || flags & 0x200 != 0 { 101 } else { 216 };
    let source = format!(
        "sub %sp, 256, %sp; mov {signal}, %o0; set action, %o1; mov 0, %o2; set restorer - 8, %o3
         mov 8, %o4; mov 102, %g1; ta {trap}
         ready: {body}
         handler: {handler}
         restorer: mov {sigreturn}, %g1; ta {trap}
         .data; .align 8; action: {word} handler, {flags}, 0, 0, 0"
    );
    Program::assemble(&source.replace("EXIT", &format!("mov 1, %g1; ta {trap}")), arch)
}

#[test]
fn each_frame_layout_has_the_pc_and_registers_where_qemu_puts_them() {
    for (arch, flags) in Arch::ALL.into_iter().flat_map(|arch| [(arch, 0), (arch, 0x200)]) {
        let (load, store, pc, npc, o0) = match (arch.is_64_bit(), flags) {
            (true, _) => ("ldx", "stx", 2047 + 456, 2047 + 464, 2047 + 384),
            (false, 0) => ("ld", "st", 100, 104, 144),
            (false, _) => ("ld", "st", 228, 232, 272),
        };
        let handler = format!(
            "{load} [%sp + {o0}], %g2; add %g2, %o0, %g2; {store} %g2, [%sp + {o0}]
             {load} [%sp + {npc}], %g2; {store} %g2, [%sp + {pc}]
             add %g2, 4, %g2; {store} %g2, [%sp + {npc}]; retl; cmp %g0, %g0"
        );
        let body = "mov 10, %o0; mov 100, %l0; cmp %g0, 1; unimp 0; addx %o0, %l0, %o0; EXIT";
        let program = with_handler(arch, 4, flags, body, &handler);
        let expected = qemu(arch).arg(&program.executable.path).status().unwrap().code();
        assert_eq!(expected, Some(10 + 4 + 100 + 1), "{arch} {flags}");
        assert_eq!(finish(&mut program.machine(8)), Stop::Exited(115), "{arch} {flags}");
    }
}

#[test]
fn a_signal_at_any_instruction_shows_in_the_truth_and_changes_nothing() {
    let body = "call f; mov 5, %o0; EXIT
        f: save %sp, -192, %sp; call g; mov %i0, %o0; ret; restore %o0, 1, %o0
        g: retl; add %o0, %o0, %o0";
    for arch in Arch::ALL {
        let program = with_handler(arch, SIGUSR1, 0, body, "save %sp, -192, %sp; ret; restore");
        let (mut machine, console) = (program.machine(3), &mut BufferConsole::default());
        program.run_to(&mut machine, "ready");
        loop {
            let before: Vec<_> = machine.thread().true_frames().collect();
            let (mut plain, mut struck) = (Recorder::default(), Recorder::default());
            machine.clone().run_observed(console, &limit(), &mut plain);
            let mut copy = machine.clone();
            assert!(copy.send_signal(SIGUSR1));
            assert_eq!(copy.thread().pc(), program.symbol("handler"));
            let sp = copy.thread().register(Reg::SP) + Abi::of(arch).bias();
            assert_eq!(copy.run_observed(console, &limit(), &mut struck), Stop::Exited(11));

            let (restorer, during) = (program.symbol("restorer"), &struck.stacks[..5]);
            for (stack, offset) in during.iter().zip([-8, -8, -8, 0, 4]) {
                let (own, older) = stack.split_at(stack.len() - before.len());
                let frame = own.last().unwrap();
                assert_eq!(own.len(), if offset < 0 { 2 } else { 1 });
                assert_eq!(
                    (frame.role, frame.pc, frame.sp.0),
                    (FrameRole::Signal, restorer.offset(offset), sp)
                );
                assert_eq!(
                    (older[0].role, older[0].pc, older[0].sp),
                    (FrameRole::Interrupted, before[0].pc, before[0].sp)
                );
                assert_eq!(older[1..], before[1..]);
            }
            assert_eq!(struck.stacks[5..], plain.stacks);
            if machine.step(console).is_some() {
                break;
            }
        }
    }
}

#[test]
fn the_truth_follows_a_handler_that_changes_the_pc() {
    const PC: u32 = 100;
    const NPC: u32 = 104;
    const O7: u32 = 172;
    let go = format!("st %g2, [%sp + {PC}]; add %g2, 4, %g2; retl; st %g2, [%sp + {NPC}]");
    let returns = format!("ld [%sp + {O7}], %g2; add %g2, 8, %g2; {go}");
    let calls = format!("ld [%sp + {PC}], %g2; st %g2, [%sp + {O7}]; set there, %g2; {go}");
    let jumps = format!("set there, %g2; {go}");
    let cases = [
        ("call f; nop; there: EXIT; f: unimp 0", returns, 1),
        ("call f; nop; EXIT; f: save %sp, -96, %sp; unimp 0; there: EXIT", calls, 3),
        ("call f; nop; EXIT; f: save %sp, -96, %sp; unimp 0; nop; there: EXIT", jumps.clone(), 2),
        ("call f; unimp 0; there: EXIT; f: nop", jumps, 1),
    ];
    for (body, handler, depth) in cases {
        let program = with_handler(Arch::V8, 4, 0, body, &handler);
        let mut machine = program.machine(8);
        program.run_to(&mut machine, "there");
        assert_eq!(machine.thread().true_depth(), depth, "{body}");
    }
}

#[test]
fn a_stack_overflow_reaches_a_handler_only_on_an_alternate_stack() {
    for (arch, windows) in Arch::ALL.into_iter().zip([8, 3, 32]) {
        let (word, trap) = if arch.is_64_bit() { (".xword", 0x6d) } else { (".word", 0x10) };
        let body = format!(
            "set stack, %o0; mov 0, %o1; mov 28, %g1; ta {trap}; 1: ba 1b; save %sp, -4000, %sp
             .data; .align 8; stack: {word} 2f, 0, 16384; 2: .skip 16384; .text"
        );
        let mut caught = with_handler(arch, 11, 1, &body, EXIT).machine(windows);
        assert_eq!(finish(&mut caught), Stop::Exited(11));
        let mut lost = with_handler(arch, 11, 0, &body, EXIT).machine(windows);
        assert!(matches!(finish(&mut lost), Stop::Fault(fault) if fault.signal() == 11));
    }
}

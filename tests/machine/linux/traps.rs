//! What QEMU cannot judge. The expected values are from Linux's `arch/sparc/kernel`: `ttable_64.S`,
//! `ttable_32.S`, `getsetcc.S`, `traps_64.c`, `signal_64.c` and `setup_64.c`.

use sparcwalk_isa::Arch;
use sparcwalk_simulator::{BufferConsole, Stop};

use super::{HOSTED, limit, run, text};
use crate::{
    process::c_program,
    support::{EXIT, Program, config, finish},
};

const SIGILL: u8 = 4;
const SIGSEGV: u8 = 11;

/// The exit status, or the signal that ends it.
fn outcome(body: &str, arch: Arch) -> Result<u8, u8> {
    match finish(&mut Program::assemble(&format!("{body}\n{EXIT}"), arch).machine(8)) {
        Stop::Exited(status) => Ok(status),
        Stop::Fault(fault) => Err(fault.signal()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_software_traps_are_those_of_the_kernel() {
    for arch in [Arch::V8, Arch::V8Plus, Arch::V9] {
        assert_eq!(outcome("cmp %g0, 1; ta 0x20; mov %g1, %o0", arch), Ok(0b1001));
        assert_eq!(outcome("mov 0x16, %g1; ta 0x21; ta 0x20; mov %g1, %o0", arch), Ok(6));
        assert_eq!(outcome("cmp %g0, 0; ta 0x22; srl %o0, 20, %o0; and %o0, 15, %o0", arch), Ok(4));
        assert_eq!(outcome("ta 4", arch), Err(SIGILL));
        // 44 is `getuid32`, which only the 32-bit table has.
        let call = |trap| outcome(&format!("mov 44, %g1; ta {trap}"), arch);
        assert_eq!(call(0x10), Ok(1000u32 as u8));
        let wide = if arch == Arch::V8 { Err(SIGILL) } else { Ok(90) };
        assert_eq!([call(0x11), call(0x6d)], [wide; 2]);
        let own = if arch == Arch::V9 { 0x6d } else { 0x10 };
        let misaligned = format!("andn %sp, 14, %sp; sub %sp, 8, %sp; mov 101, %g1; ta {own}");
        assert_eq!(outcome(&misaligned, arch), Err(SIGSEGV));
    }
    assert_eq!(outcome("ta 0x22; srl %o0, 24, %o0", Arch::V8Plus), Ok(0xff));
    assert_eq!(outcome("mov 101, %g1; ta 0x10", Arch::V9), Err(SIGSEGV));
}

#[test]
fn a_task_that_sleeps_has_all_its_windows_stored() {
    // `nanosleep`, `poll`, `_newselect`, `futex` and `rt_sigtimedwait`.
    for (number, arguments) in [
        (249, "set span, %o0"),
        (153, "mov 1, %o2"),
        (230, "set span, %o4"),
        (142, "set zero, %o0; set span, %o3"),
        (105, "set zero, %o0; set span, %o2; mov 8, %o3"),
    ] {
        let body = format!(
            "save %sp, -96, %sp; mov 7, %l0; save %sp, -96, %sp; mov 16, %l0
            {arguments}; mov {number}, %g1; ta 0x10
            ld [%fp], %o0; ld [%sp], %o1; add %o0, %o1, %o0
            .data; span: .word 1, 0; zero: .word 0, 0; .text"
        );
        assert_eq!(outcome(&body, Arch::V8), Ok(23), "call {number}");
    }
}

#[test]
fn handlers_learn_the_trap_and_may_disarm_their_stack() {
    let main = r#"static char room[65536];
        void caught(int signal, siginfo_t *info, void *context) {
            stack_t now; sigaltstack(0, &now);
            printf("%d %x %d, ", signal, now.ss_flags, (char *)&now > room && (char *)&now < room + sizeof room);
            if (signal == SIGILL) printf("%#x", *(int *)(&info->si_addr + 1)), exit(0);
        }
        struct sigaction action = { .sa_sigaction = caught, .sa_flags = SA_SIGINFO | SA_ONSTACK };
        sigaction(SIGILL, &action, 0); sigaction(SIGHUP, &action, 0);
        sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof room, .ss_flags = 1u << 31 }, 0);
        raise(SIGHUP); asm("ta 0x30");"#;
    for arch in HOSTED {
        assert_eq!(text(&run(&c_program(main, arch), &config(8)).stdout), "1 2 1, 4 2 1, 0x30");
    }
}

#[test]
fn limits_can_be_lowered_and_then_hold() {
    let main = r#"struct { long long soft, hard; } few = { 4, 4 }, more = { 4, 5 };
        int nofile = 6, prlimit = 331;
        if (syscall(prlimit, 0, nofile, &few, 0)) return 1;
        if (!syscall(prlimit, 0, nofile, &more, 0) || errno != EPERM) return 2;
        return dup(0) == 3 && dup(0) < 0 && errno == EMFILE ? 0 : 3;"#;
    for arch in HOSTED {
        assert_eq!(finish(&mut c_program(main, arch).machine(8)), Stop::Exited(0));
    }
}

#[test]
fn counting_the_input_leaves_it_to_be_read() {
    let main = r#"int count, later; char text[9] = ""; ioctl(0, 0x4004667f, &count); read(0, text, 2);
        ioctl(0, 0x4004667f, &later); read(0, text + 2, 6); printf("%d %d %s", count, later, text);"#;
    let mut console = BufferConsole { input: (*b"hello").into(), ..BufferConsole::default() };
    let mut machine = sparcwalk_linux::start(&c_program(main, Arch::V9).image, &config(8)).unwrap();
    machine.run(&mut console, &limit());
    assert_eq!(text(&console.stdout), "5 3 hello");
}

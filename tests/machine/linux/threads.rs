use sparcwalk_isa::Arch;
use sparcwalk_simulator::{Cause, Config, Stop};
use sparcwalk_walker::Target;

use super::{HOSTED, build, functions, output_under_qemu, run, run_to, text};
use crate::{
    process::c_program,
    support::{config, finish},
};

#[test]
fn threads_give_qemus_results_in_an_order_that_the_seed_decides() {
    for arch in HOSTED {
        let program = build("threads.c", arch);
        let expected = output_under_qemu(&program, &[]);
        let runs =
            [1, 1, 2, 3, 4].map(|seed| run(&program, &Config { seed, ..config(3 + seed as u8) }));
        assert!(
            runs.iter()
                .all(|console| text(&console.stdout) == expected && console.notices.is_empty()),
            "{runs:?}"
        );
        assert_eq!(runs[0].stderr, runs[1].stderr);
        assert_ne!(runs[0].stderr, run(&program, &Config { seed: 2, ..config(4) }).stderr);
    }
}

#[test]
fn each_thread_has_its_own_stack() {
    for arch in HOSTED {
        let mut machine = build("threads.c", arch).machine(8);
        run_to(&mut machine, "all_waiting");
        let threads = machine.threads();
        assert_eq!(threads.iter().map(|thread| thread.id()).collect::<Vec<_>>(), [1, 2, 3, 4]);
        assert_eq!(functions(&machine, threads[0])[..2], ["all_waiting", "main"]);
        for thread in &threads[1..] {
            let names = functions(&machine, *thread);
            assert_eq!(names[names.len() - 3..], ["worker", "start_thread", "__thread_start"]);
            assert_eq!(thread.true_frames().last().map(|frame| frame.sp), thread.stack().origin);
            for other in &threads {
                let holds =
                    thread.true_frames().all(|frame| other.stack().range.contains(&frame.sp));
                assert_eq!(holds, other.id() == thread.id());
            }
        }
    }
}

#[test]
fn a_wait_that_nothing_can_end_is_a_deadlock() {
    let programs = [
        "pthread_t t; pthread_create(&t, 0, (void *)pause, 0); pthread_join(t, 0);",
        "signal(SIGALRM, SIG_IGN); ualarm(10, 10); pause();",
    ];
    for main in programs {
        let stop = finish(&mut c_program(main, Arch::V9).machine(8));
        assert!(matches!(stop, Stop::Fault(fault) if fault.cause == Cause::Deadlock), "{stop:?}");
    }
}

#[test]
fn a_robust_mutex_tells_of_its_owners_death() {
    let main =
        "static pthread_mutex_t m; pthread_mutexattr_t a; pthread_t t; pthread_mutexattr_init(&a);
        pthread_mutexattr_setrobust(&a, PTHREAD_MUTEX_ROBUST); pthread_mutex_init(&m, &a);
        pthread_create(&t, 0, (void *)pthread_mutex_lock, &m); pthread_join(t, 0);
        return pthread_mutex_lock(&m) != EOWNERDEAD;";
    for arch in HOSTED {
        run(&c_program(main, arch), &config(8));
    }
}

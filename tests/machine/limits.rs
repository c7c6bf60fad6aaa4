//! Guests that ask for more than a host should give.

use sparcwalk_isa::Arch;
use sparcwalk_simulator::{
    AccessProblem, BufferConsole, Cause, Config, Exception, Limit, Machine, Stop, TRUE_DEPTH_LIMIT,
    Until,
};

use crate::process::c_program;
use crate::support::{EXIT, Program, config, finish};

fn cause(stop: Stop) -> Cause {
    let Stop::Fault(fault) = stop else { panic!("no fault, but {stop:?}") };
    fault.cause
}

/// A C program's machine, which may use the folder `argv[1]`.
fn with_folder(main: &str) -> (Program, Machine) {
    let program = c_program(&format!("chdir(argv[1]); {main}"), Arch::V9);
    let folder = program.executable.beside("folder");
    std::fs::create_dir(&folder).unwrap();
    let arguments = vec![folder.as_os_str().as_encoded_bytes().to_vec()];
    let config = Config { arguments, allowed: vec![folder], ..config(8) };
    let machine = sparcwalk_linux::start(&program.image, &config).unwrap();
    (program, machine)
}

#[test]
fn a_larger_stack_holds_a_million_frames() {
    let source = format!(
        "set 999999, %o0; call f; nop; {EXIT}
        f: save %sp, -96, %sp; subcc %i0, 1, %o0; be 1f; nop; call f; nop; 1: ret; restore %o0, 0, %o0"
    );
    let config = Config { stack: "96".parse().unwrap(), ..config(8) };
    let mut machine =
        sparcwalk_linux::start(&Program::assemble(&source, Arch::V8).image, &config).unwrap();
    assert_eq!((finish(&mut machine), machine.stats().max_depth), (Stop::Exited(0), 1_000_000));
}

#[test]
fn a_step_limit_bounds_the_work_of_system_calls() {
    let main = r#"int null = open("/dev/null", O_WRONLY); char *block = malloc(1 << 28);
        for (;;) write(null, block, 1 << 28);"#;
    let config = Config { max_steps: Some(100_000), ..config(8) };
    let mut machine = sparcwalk_linux::start(&c_program(main, Arch::V9).image, &config).unwrap();
    let until = Until { step: config.max_steps, ..Until::default() };
    let stop = machine.run(&mut BufferConsole::default(), &until);
    assert_eq!(cause(stop), Limit::Work(100_000).into());
}

#[test]
fn pipes_and_shared_mappings_take_only_so_much() {
    let (_program, mut machine) = with_folder(
        r#"int ends[2], file = open("file", O_CREAT | O_RDWR, 0600); pipe(ends);
        if (write(ends[1], malloc(1 << 30), 1 << 30) != 32 << 20) return 1;
        int count = 0;
        while (mmap(0, 1, PROT_READ, MAP_SHARED, file, 0) != MAP_FAILED) count++;
        return count == 1024 && errno == ENOMEM ? 0 : 3;"#,
    );
    assert_eq!(finish(&mut machine), Stop::Exited(0));
}

#[test]
fn a_timer_wakes_a_thread_whose_queue_of_signals_is_full() {
    let main = r#"sigset_t all, one; sigfillset(&all); sigprocmask(SIG_BLOCK, &all, 0);
        while (!sigqueue(getpid(), 40, (union sigval){0}));
        timer_t timer; timer_create(CLOCK_MONOTONIC, &(struct sigevent){ .sigev_signo = 41 }, &timer);
        timer_settime(timer, 0, &(struct itimerspec){{1, 0}, {1, 0}}, 0);
        sigemptyset(&one); sigaddset(&one, 41); return sigwaitinfo(&one, 0);"#;
    assert_eq!(finish(&mut c_program(main, Arch::V9).machine(8)), Stop::Exited(41));
}

#[test]
fn waiting_threads_share_one_limit_on_frames() {
    let calls = TRUE_DEPTH_LIMIT * 2 / 3;
    let main = format!(
        r#"void *descend(void *unused) {{
            asm("set {calls}, %g1; 1: brz %g1, 2f; dec %g1; call 1b; nop; 2: mov 245, %g1; ta 0x6d; ba,a 2b");
        }}
        pthread_t thread; for (int n = 0; n < 3; n++) pthread_create(&thread, 0, descend, 0);
        pause();"#
    );
    let mut machine = c_program(&main, Arch::V9).machine(8);
    let until = Until { step: Some(50_000_000), ..Until::default() };
    assert_eq!(cause(machine.run(&mut BufferConsole::default(), &until)), Limit::Depth.into());
}

#[test]
fn code_may_run_from_only_so_many_pages() {
    // Each page begins with `ba,a` to the next.
    let main = r#"int *code = mmap(0, 1 << 28, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (int page = 0; page < 17000; page++) code[page * 2048] = 0x30800800;
        ((void (*)(void))code)();"#;
    let cause = cause(finish(&mut c_program(main, Arch::V9).machine(8)));
    let Cause::Exception(Exception::Access(fault)) = cause else { panic!("{cause}") };
    assert_eq!(fault.problem, AccessProblem::TooMuchCode);
}

#[test]
fn only_so_much_of_the_files_is_kept_in_memory() {
    let (_program, machine) = with_folder(
        r#"static char block[1 << 20]; int file = creat("file", 0600);
        for (int n = 0; n < 600; n++) write(file, block, sizeof block);"#,
    );
    assert_eq!(cause(finish(&mut machine.clone())), Limit::Files.into());
    // What cannot be kept for a checkpoint is not destroyed either.
    let (program, mut machine) = with_folder(r#"unlink("file");"#);
    let file = program.executable.beside("folder/file");
    std::fs::File::create(&file).unwrap().set_len(600 << 20).unwrap();
    let _checkpoint = machine.clone();
    assert_eq!(cause(finish(&mut machine)), Limit::Files.into());
    assert!(file.exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_checkpoint_keeps_no_closed_file_open() {
    let (program, mut machine) = with_folder(
        r#"for (int n = 0; n < 9; n++) close(creat("file", 0600)); creat("file", 0600);"#,
    );
    let _checkpoint = machine.clone();
    assert_eq!(finish(&mut machine), Stop::Exited(0));
    let file = program.executable.beside("folder/file").canonicalize().unwrap();
    let open = std::fs::read_dir("/proc/self/fd").unwrap().flatten();
    assert_eq!(open.filter(|it| it.path().read_link().is_ok_and(|to| to == file)).count(), 1);
}

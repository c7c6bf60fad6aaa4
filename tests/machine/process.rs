//! What the Linux environment promises beyond what QEMU does.

use std::io;

use sparcwalk_isa::{Addr, Arch, Reg};
use sparcwalk_linux::LoadError;
use sparcwalk_oracles::compile;
use sparcwalk_simulator::{BufferConsole, Cause, Config, Console, Stop, Stream, Until};
use sparcwalk_walker::Target;

use crate::support::{EXIT, Program, finish};

pub fn c_program(main: &str, arch: Arch) -> Program {
    let scratch = Program::assemble("nop", arch);
    let source = scratch.executable.beside("main.c");
    let headers = [
        "stdio",
        "stdlib",
        "unistd",
        "time",
        "sys/auxv",
        "sys/random",
        "errno",
        "fcntl",
        "pthread",
        "signal",
        "sys/mman",
        "sys/stat",
    ];
    let includes = headers.map(|name| format!("#include <{name}.h>\n")).concat();
    let text = format!("{includes} int main(int argc, char **argv, char **envp) {{ {main} }}");
    std::fs::write(&source, text).unwrap();
    Program::new(compile(&source, arch, &["-static", "-w"]))
}

#[test]
fn the_guest_sees_nothing_of_the_host_and_only_the_seed_varies() {
    let main = r#"unsigned bits; getrandom(&bits, 4, 0);
        printf("%s %d %d %ld %d\n", argv[0], !envp[0], !fopen("/etc/passwd", "r"), time(0), !malloc(0x7fff0000));
        fprintf(stderr, "%x %x", bits, *(unsigned *)getauxval(AT_RANDOM));"#;
    for arch in [Arch::V8Plus, Arch::V9] {
        let program = c_program(main, arch);
        let [first, again, other] = [1, 1, 2].map(|seed| {
            let mut machine =
                sparcwalk_linux::start(&program.image, &Config { seed, ..Config::default() })
                    .unwrap();
            let mut console = BufferConsole::default();
            assert_eq!(machine.run(&mut console, &Until::default()), Stop::Exited(0));
            console
        });
        assert_eq!(String::from_utf8_lossy(&first.stdout), "program 1 1 946684800 1\n");
        assert_eq!(first, again);
        assert_ne!(first.stderr, other.stderr);
    }
}

#[test]
fn abort_kills_the_process() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let mut machine = c_program("abort();", arch).machine(8);
        let Stop::Fault(fault) = finish(&mut machine) else { panic!("no fault") };
        assert_eq!(fault.signal(), 6);
        assert_eq!(fault.cause.to_string(), "the program was killed by SIGABRT");
        assert_eq!(finish(&mut machine), Stop::Fault(fault));
    }
}

#[test]
fn an_unknown_call_returns_enosys_and_is_reported_once() {
    let source = format!("mov 97, %g1; ta 0x10; ta 0x10; addx %o0, 0, %o0; {EXIT}");
    let mut console = BufferConsole::default();
    let stop = Program::assemble(&source, Arch::V8).machine(8).run(&mut console, &Until::default());
    assert_eq!(stop, Stop::Exited(90 + 1), "ENOSYS, with the carry set");
    assert_eq!(console.notices, ["system call socket (97) is not supported and returns ENOSYS"]);
}

struct ClosedPipe;

impl Console for ClosedPipe {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }

    fn write(&mut self, _: Stream, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::BrokenPipe.into())
    }

    fn notice(&mut self, _: &str) {}
}

#[test]
fn a_broken_pipe_kills_the_process() {
    let source = "mov 1, %o0; mov %sp, %o1; mov 1, %o2; mov 4, %g1; ta 0x10";
    let stop =
        Program::assemble(source, Arch::V8).machine(8).run(&mut ClosedPipe, &Until::default());
    assert!(matches!(stop, Stop::Fault(fault) if fault.cause == Cause::Killed(13)));
}

#[test]
fn any_arguments_to_any_call_get_an_answer() {
    for arch in [Arch::V8, Arch::V9] {
        let program = Program::assemble(if arch == Arch::V9 { "ta 0x6d" } else { "ta 0x10" }, arch);
        let fresh = program.machine(8);
        let stack = fresh.thread().stack().range;
        let values = [
            0,
            1,
            2,
            3,
            0x22,
            0x32,
            8192,
            1 << 31,
            u64::MAX,
            u64::MAX << 13,
            stack.start.0,
            stack.end.0 - 4,
        ];
        let mut state = 1u64;
        for number in (0..460).flat_map(|number| [number; 60]) {
            let mut machine = fresh.clone();
            machine.set_register(Reg::global(1), number);
            for n in 0..6 {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                machine.set_register(Reg::out(n), values[(state >> 33) as usize % values.len()]);
            }
            match machine.step(&mut BufferConsole::default()) {
                None => {
                    // A call that has waited may start again.
                    assert!([0, 4].contains(&machine.thread().pc().since(program.image.entry)));
                }
                Some(Stop::Fault(fault)) => {
                    // A return from no handler finds no frame.
                    let may_fault = [101, 216].contains(&number);
                    assert!(may_fault || matches!(fault.cause, Cause::Killed(_) | Cause::Deadlock));
                }
                Some(_) => assert!([1, 188].contains(&number), "only exit and exit_group exit"),
            }
        }
    }
}

#[test]
fn a_program_that_does_not_fit_is_refused() {
    let image = Program::assemble("nop", Arch::V9).image;
    let load = |change: fn(&mut sparcwalk_executable::Segment)| {
        let mut image = image.clone();
        change(&mut image.segments[0]);
        sparcwalk_linux::start(&image, &Config::default()).err()
    };
    assert_eq!(load(|segment| segment.size = 1 << 40), Some(LoadError::TooLarge));
    let top = Some(LoadError::SegmentOutOfRange(Addr(u64::MAX)));
    assert_eq!(load(|segment| segment.address = Addr(u64::MAX)), top);
    let config = Config { arguments: vec![vec![b'x'; 3 << 20]], ..Config::default() };
    assert_eq!(sparcwalk_linux::start(&image, &config).err(), Some(LoadError::ArgumentsTooLong));
}

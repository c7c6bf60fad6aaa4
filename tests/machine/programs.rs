//! Static glibc programs print what they print under QEMU.

use std::{fs, path::Path};

use sparcwalk_isa::Arch;
use sparcwalk_oracles::{compile, output_of, qemu, sample};
use sparcwalk_simulator::{BufferConsole, Config, Stop, Until};

use crate::support::{Program, config};

const INPUT: &[u8] = b"first line\n42 -7 2.5\nno newline";

fn agrees_with_qemu(source: &Path, arch: Arch, flags: &[&str]) {
    let program = Program::new(compile(source, arch, &[flags, &["-static"]].concat()));
    let input = program.executable.beside("input");
    fs::write(&input, INPUT).unwrap();
    let stdin = fs::File::open(input).unwrap();
    let expected = output_of(qemu(arch).arg(&program.executable.path).arg("15").stdin(stdin));
    assert!(!expected.stdout.is_empty());

    for (windows, track_truth) in [(3, false), (8, true), (32, false)] {
        let config = Config { arguments: vec![b"15".to_vec()], track_truth, ..config(windows) };
        let mut machine = sparcwalk_linux::start(&program.image, &config).unwrap();
        let mut console =
            BufferConsole { input: INPUT.to_vec().into(), ..BufferConsole::default() };
        let stop = machine.run(&mut console, &Until::default());
        let case = format!("{arch} {flags:?} with {windows} windows");
        let text = String::from_utf8_lossy;
        assert_eq!(stop, Stop::Exited(expected.status.code().unwrap() as u8), "{case}");
        assert_eq!(text(&console.stdout), text(&expected.stdout), "{case}");
        assert_eq!(text(&console.stderr), text(&expected.stderr), "{case}");
        let unexpected = console.notices.iter().find(|text| !text.contains("/no/such/file"));
        assert_eq!(unexpected, None, "{case}");
    }
}

fn agrees_in_every_build(source: &Path) {
    for arch in [Arch::V8Plus, Arch::V9] {
        for level in ["-O0", "-O2", "-Os"] {
            agrees_with_qemu(source, arch, &[level]);
            agrees_with_qemu(source, arch, &[level, "-fno-pie"]);
        }
    }
}

#[test]
fn shapes() {
    agrees_in_every_build(&sample("shapes.c"));
}

#[test]
fn fib() {
    agrees_in_every_build(&sample("fib.c"));
}

#[test]
fn the_c_library() {
    agrees_in_every_build(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/machine/libc.c"));
}

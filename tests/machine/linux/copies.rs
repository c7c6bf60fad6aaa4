//! Each machine has its own files, and only the first changes the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, os::unix::fs::symlink, process::Command};

use sparcwalk_isa::Arch;
use sparcwalk_simulator::{BufferConsole, Config, Engine, FileWrites, Machine, Stop, Until};

use super::{HOSTED, build, limit, run, source, text};
use crate::process::c_program;
use crate::support::{Program, config, finish};

/// Grants a new folder that holds files, folders and both kinds of link.
fn stocked(program: &Program, name: &str) -> Config {
    let folder = program.executable.beside(name);
    fs::create_dir_all(folder.join("d/e")).unwrap();
    for (name, length) in [("a", 20_000), ("b", 100), ("d/e/a", 9000)] {
        fs::write(folder.join(name), Vec::from_iter((0..length).map(|at| at as u8))).unwrap();
    }
    fs::hard_link(folder.join("a"), folder.join("d/b")).unwrap();
    symlink("b", folder.join("c")).unwrap();
    let arguments = vec![folder.as_os_str().as_encoded_bytes().to_vec()];
    Config { arguments, allowed: vec![folder], ..config(8) }
}

/// The host's own kernel is the judge. QEMU, whose guest has larger pages than its host, makes a
/// mapping private from where the file ended.
fn for_host(name: &str, program: &Program) -> impl Fn(&Config) -> String + use<> {
    let path = program.executable.beside("native");
    let built = Command::new("cc").arg("-w").arg(source(name)).arg("-o").arg(&path).status();
    assert!(built.unwrap().success());
    move |config| {
        let arguments = config.arguments.iter().map(|argument| text(argument));
        let output = Command::new(&path).args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        text(&output.stdout)
    }
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (name, path) = (PathBuf::from(entry.file_name()), entry.path());
        if entry.file_type().unwrap().is_dir() {
            all.extend(contents(&path).into_iter().map(|(inner, it)| (name.join(inner), it)));
        }
        let link = path.read_link().map(|target| target.into_os_string().into_encoded_bytes());
        all.insert(name, link.or_else(|_| fs::read(path)).unwrap_or_default());
    }
    all
}

#[test]
fn every_kind_of_run_sees_what_linux_shows_and_only_the_first_changes_the_disk() {
    let program = build("shuffle.c", Arch::V9);
    let native = for_host("shuffle.c", &program);
    for seed in (0..6).map(|seed| seed.to_string()) {
        let [theirs, alone, cloned, private] =
            ["theirs", "alone", "cloned", "private"].map(|name| {
                let mut config = stocked(&program, &format!("{name}{seed}"));
                config.arguments.push(seed.clone().into());
                config
            });
        let left = |config: &Config| contents(&config.allowed[0]);
        let before = left(&theirs);
        let expected = native(&theirs);

        assert_eq!(text(&run(&program, &alone).stdout), expected, "seed {seed}");
        assert!(left(&alone) == left(&theirs), "seed {seed}");

        let private = Config { writes: FileWrites::Private, ..private };
        assert_eq!(text(&run(&program, &private).stdout), expected, "seed {seed}");
        assert!(left(&private) == before, "seed {seed}");

        // Each checkpoint runs to the end ahead of the original, and again behind it. At times
        // there is none.
        let mut machine = sparcwalk_linux::start(&program.image, &cloned).unwrap();
        let (mut console, mut checkpoints) = (BufferConsole::default(), Vec::new());
        let replay = |(mut machine, mut console): (Machine, BufferConsole)| {
            assert_eq!(machine.run(&mut console, &limit()), Stop::Exited(0));
            assert_eq!(text(&console.stdout), expected, "seed {seed}");
        };
        for round in 1.. {
            let until = Until { step: Some(round * 60_000), ..limit() };
            if machine.run(&mut console, &until) != Stop::StepReached {
                break;
            }
            if round % 4 == 0 {
                checkpoints.drain(..).for_each(replay);
            } else {
                replay((machine.clone(), console.clone()));
                checkpoints.push((machine.clone(), console.clone()));
            }
        }
        checkpoints.into_iter().for_each(replay);
        assert_eq!(text(&console.stdout), expected, "seed {seed}");
        assert!(left(&cloned) == left(&theirs), "seed {seed}");
    }
}

#[test]
fn shared_mappings_agree_with_linux_on_both_engines() {
    for arch in HOSTED {
        let program = build("mappings.c", arch);
        let theirs = stocked(&program, "theirs");
        let expected = for_host("mappings.c", &program)(&theirs);
        for (name, engine) in [("slow", Engine::Interpreter), ("fast", Engine::default())] {
            let (ours, mut console) = (stocked(&program, name), BufferConsole::default());
            let mut machine = sparcwalk_linux::start(&program.image, &ours).unwrap();
            machine.set_engine(engine).unwrap();
            assert_eq!(machine.run(&mut console, &limit()), Stop::Exited(0));
            assert_eq!(text(&console.stdout), expected);
            assert!(contents(&ours.allowed[0]) == contents(&theirs.allowed[0]));
        }
    }
}

#[test]
fn code_that_is_written_through_one_mapping_runs_through_another() {
    // `retl` and `mov N, %o0`.
    let main = r#"chdir(argv[1]); int file = open("a", O_RDWR), sum = 0;
        volatile unsigned *data = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        int (*code)(void) = mmap(0, 8192, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
        for (int n = 0; n < 60000; n++) {
            data[0] = 0x81c3e008; data[1] = 0x90102000 | n / 10000; data[9] = n;
            asm volatile("flush %0" :: "r"(code) : "memory");
            sum += code();
        }
        return sum / 10000;"#;
    let program = c_program(main, Arch::V9);
    for (name, engine) in [("slow", Engine::Interpreter), ("fast", Engine::default())] {
        let mut machine = sparcwalk_linux::start(&program.image, &stocked(&program, name)).unwrap();
        machine.set_engine(engine).unwrap();
        assert_eq!(finish(&mut machine), Stop::Exited(1 + 2 + 3 + 4 + 5));
    }
}

#[test]
fn a_store_to_a_mapping_outlives_a_crash() {
    let main = r#"chdir(argv[1]);
        *(volatile char *)mmap(0, 1, PROT_WRITE, MAP_SHARED, open("b", O_RDWR), 0) = 'x'; abort();"#;
    let program = c_program(main, Arch::V9);
    let config = stocked(&program, "folder");
    assert!(matches!(
        finish(&mut sparcwalk_linux::start(&program.image, &config).unwrap()),
        Stop::Fault(_)
    ));
    assert_eq!(fs::read(config.allowed[0].join("b")).unwrap()[..2], [b'x', 1]);
}

#[test]
fn a_replay_is_not_upset_by_another_program() {
    let main =
        r#"chdir(argv[1]); char byte; pread(open("b", O_RDONLY), &byte, 1, 7); return byte;"#;
    let program = c_program(main, Arch::V9);
    let config = stocked(&program, "folder");
    let mut machine = sparcwalk_linux::start(&program.image, &config).unwrap();
    let mut checkpoint = machine.clone();
    assert_eq!(finish(&mut machine), Stop::Exited(7));
    fs::remove_dir_all(&config.allowed[0]).unwrap();
    assert_eq!(finish(&mut checkpoint), Stop::Exited(7));
}

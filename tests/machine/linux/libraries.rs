use sparcwalk_executable::ModuleKind;
use sparcwalk_isa::Arch;
use sparcwalk_linux::LoadError;
use sparcwalk_oracles::{compile, sample};
use sparcwalk_simulator::{BufferConsole, Config, Machine, Stop, Until};

use super::{HOSTED, functions, limit, output_under_qemu, run, run_to, source, text, with_sysroot};
use crate::support::{Program, config};

fn wait_for_modules(machine: &mut Machine) -> Vec<String> {
    let until = Until { modules_version: Some(machine.modules_version()), ..limit() };
    assert_eq!(machine.run(&mut BufferConsole::default(), &until), Stop::ModulesChanged);
    machine
        .modules()
        .iter()
        .map(|module| module.name.rsplit('/').next().unwrap().to_owned())
        .collect()
}

#[test]
fn a_library_is_a_module_from_dlopen_to_dlclose() {
    for arch in HOSTED {
        let library = compile(&source("plugin.c"), arch, &["-DLIBRARY", "-shared", "-fPIC"]);
        let path = library.beside("plugin.so");
        std::fs::rename(&library.path, &path).unwrap();
        let program = Program::new(compile(&source("plugin.c"), arch, &[]));
        let config = Config {
            arguments: vec![path.as_os_str().as_encoded_bytes().to_vec()],
            allowed: vec![library.beside("")],
            ..with_sysroot(8)
        };
        assert_eq!(text(&run(&program, &config).stdout), output_under_qemu(&program, &[&path]));

        let mut machine = sparcwalk_linux::start(&program.image, &config).unwrap();
        let kinds: Vec<_> = machine.modules().iter().map(|module| module.kind).collect();
        assert_eq!(kinds, [ModuleKind::Program, ModuleKind::Loader]);
        assert_eq!(wait_for_modules(&mut machine), ["program", "ld-linux.so.2", "libc.so.6"]);
        assert_eq!(wait_for_modules(&mut machine)[3..], ["plugin.so"]);
        assert_eq!(machine.modules()[3].file.as_deref(), Some(&*std::fs::read(&path).unwrap()));
        run_to(&mut machine, "square");
        assert_eq!(functions(&machine, machine.thread())[..3], ["square", "twice", "main"]);
        // The first call of `printf` has gone through the loader, and left no frame of it.
        run_to(&mut machine, "printf");
        assert_eq!(functions(&machine, machine.thread())[..2], ["printf", "main"]);
        assert_eq!(wait_for_modules(&mut machine).len(), 3);
    }
}

#[test]
fn a_dynamic_program_needs_a_sysroot_with_its_loader() {
    let program = Program::new(compile(&sample("fib.c"), Arch::V9, &[]));
    let error = |sysroot| {
        sparcwalk_linux::start(&program.image, &Config { sysroot, ..config(8) }).err().unwrap()
    };
    assert!(error(None).to_string().contains("--sysroot /usr/sparc64-linux-gnu"));
    let loader = LoadError::NoLoader("/lib64/ld-linux.so.2".into());
    assert_eq!(error(Some(program.executable.beside(""))), loader);
    assert!(matches!(error(Some(program.executable.beside("absent"))), LoadError::Folder { .. }));
}

use std::fs;

use sparcwalk_simulator::Config;

use super::{HOSTED, build, output_under_qemu, run, text, with_sysroot};
use crate::{process::c_program, support::config};

#[test]
fn file_systems_are_described_as_under_qemu() {
    for arch in HOSTED {
        let program = build("statfs.c", arch);
        let folder = program.executable.beside("folder");
        fs::create_dir(&folder).unwrap();
        let expected = output_under_qemu(&program, &[&folder]);
        let arguments = vec![folder.as_os_str().as_encoded_bytes().to_vec()];
        let console = run(&program, &Config { arguments, allowed: vec![folder], ..config(8) });
        assert_eq!(text(&console.stdout), expected);
        assert_eq!(console.notices, [""; 0]);
    }
}

/// QEMU does not check the size, which Linux's `fs/statfs.c` does.
#[test]
fn the_sysroot_is_read_only_and_a_wrong_size_is_refused() {
    let main = r#"long path[16], file[16];
        syscall(157, "/lib", path);
        syscall(158, open("/lib", O_RDONLY), file);
        printf("%#lx %#lx ", path[10], file[10]);
        printf("%ld %m", syscall(234, "/lib", 88L, path));"#;
    let console = run(&c_program(main, sparcwalk_isa::Arch::V9), &with_sysroot(8));
    assert_eq!(text(&console.stdout), "0x21 0x21 -1 Invalid argument");
}

use std::process::Command;

use sparcwalk_isa::Arch;

/// QEMU's user mode for an architecture, with an empty guest environment.
pub fn qemu(arch: Arch) -> Command {
    let mut command = Command::new(match arch {
        Arch::V8 => "qemu-sparc",
        Arch::V8Plus => "qemu-sparc32plus",
        Arch::V9 => "qemu-sparc64",
    });
    for (name, _) in std::env::vars_os().filter(|(name, _)| name != "PATH") {
        command.env_remove(name);
    }
    command.args(["-U", "PATH"]);
    command
}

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

/// As [`qemu`], on a processor with this many register windows.
pub fn qemu_with_windows(arch: Arch, windows: u8) -> Command {
    let model = if arch.has_v9_cpu() { "TI-UltraSparc-II" } else { "LEON3" };
    let mut command = qemu(arch);
    command.args(["-cpu", &format!("{model},nwindows={windows}")]);
    command
}

/// QEMU's LEON3 board, with its UART on the standard streams. The program follows `-kernel`.
pub fn qemu_board(windows: u8) -> Command {
    // A program that never halts would otherwise hang its test.
    let mut command = Command::new("timeout");
    command.args(["60", "qemu-system-sparc", "-M", "leon3_generic"]);
    command.args(["-cpu", &format!("LEON3,nwindows={windows}")]);
    command.args(["-nodefaults", "-display", "none", "-serial", "stdio"]);
    command
}

use std::{fs, process::Command};

use crate::{Executable, output_of, qemu_board, qemu_with_windows};

/// The registers before one instruction, as QEMU logs them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct QemuStep {
    /// The instruction about to execute.
    pub pc: u64,
    /// The one after it.
    pub npc: u64,
    /// `%g0` to `%i7`, by number.
    pub registers: Vec<u64>,
    /// `%f0`, `%f2` and so on, as doubles.
    pub doubles: Vec<u64>,
    /// `icc` in the low four bits, and on V9 `xcc` above.
    pub condition_codes: u8,
    /// The low half of `%y`.
    pub y: u32,
    /// The floating-point state register.
    pub fsr: u64,
    /// The processor state register of a V8.
    pub psr: u32,
    /// Its window invalid mask.
    pub wim: u32,
}

/// Runs a program under QEMU, and gives one step for each instruction that it executed.
pub fn qemu_steps(executable: &Executable, windows: u8) -> Vec<QemuStep> {
    logged_steps(qemu_with_windows(executable.arch, windows), &[], executable)
}

/// As [`qemu_steps`], on a bare LEON3. The first steps are those of QEMU's boot loader.
pub fn qemu_board_steps(executable: &Executable, windows: u8) -> Vec<QemuStep> {
    logged_steps(qemu_board(windows), &["-kernel"], executable)
}

fn logged_steps(mut qemu: Command, load: &[&str], executable: &Executable) -> Vec<QemuStep> {
    let log = executable.beside("qemu.log");
    qemu.args(["-singlestep", "-d", "cpu,fpu,nochain", "-D"]).arg(&log);
    qemu.args(load).arg(&executable.path);
    let errors = output_of(&mut qemu).stderr;
    let text = fs::read_to_string(log).unwrap_or_default();
    let mut steps: Vec<_> = text.split_terminator("\n\n").map(parse_step).collect();
    assert!(!steps.is_empty(), "QEMU logged nothing: {}", String::from_utf8_lossy(&errors));
    // An instruction that traps for a spill or fill is logged again when it is retried.
    steps.dedup_by_key(|step| (step.pc, step.npc));
    steps
}

fn parse_step(text: &str) -> QemuStep {
    let mut step = QemuStep::default();
    let mut label = "";
    for token in text.split_whitespace() {
        if let Some(name) = token.strip_suffix(':') {
            label = name;
        } else if let Ok(value) = u64::from_str_radix(token, 16) {
            match label {
                "pc" => step.pc = value,
                "npc" => step.npc = value,
                "ccr" => step.condition_codes = value as u8,
                "psr" => {
                    (step.psr, step.condition_codes) = (value as u32, (value >> 20) as u8 & 0xf)
                }
                "wim" => step.wim = value as u32,
                "y" => step.y = value as u32,
                "fsr" => step.fsr = value,
                _ if label.starts_with("%f") => step.doubles.push(value),
                _ if label.starts_with('%') => step.registers.push(value),
                _ => {}
            }
        }
    }
    assert_eq!(step.registers.len(), 32, "not a step of QEMU's log: {text}");
    step
}

//! Works out the true stack from QEMU's instruction trace, with no help from sparcwalk, and
//! holds both the walker and the simulator's own true stack to it.

use std::collections::HashMap;

use sparcwalk::{
    Program,
    frames::dump::Dump,
    isa::Arch,
    simulator::{BufferConsole, Config},
};
use sparcwalk_oracles::{Executable, QemuStep, binutil, compile, qemu_steps, sample, stdout_of};

use crate::project::{Project, Ran};

const SP: usize = 14;
const O7: usize = 15;

/// The pc and true sp of each frame, youngest first.
type Stack = Vec<(u64, u64)>;

/// The mnemonic at each address, according to objdump.
fn mnemonics(executable: &Executable) -> HashMap<u64, String> {
    let listing =
        stdout_of(binutil("objdump").args(["-d", "--no-show-raw-insn"]).arg(&executable.path));
    let instruction = |line: &str| {
        let (address, text) = line.trim().split_once(":\t")?;
        Some((u64::from_str_radix(address, 16).ok()?, text.split_whitespace().next()?.to_owned()))
    };
    listing.lines().filter_map(instruction).collect()
}

fn true_stacks(executable: &Executable) -> Vec<Stack> {
    let (steps, mnemonics) = (qemu_steps(executable, 8), mnemonics(executable));
    let is_64_bit = executable.arch == Arch::V9;
    let cut = |value: u64| if is_64_bit { value } else { value & 0xffff_ffff };
    let sp = |step: &QemuStep| cut(step.registers[SP]) + if is_64_bit { 2047 } else { 0 };
    let mut callers = Stack::new();
    let mut stacks = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        // A transfer takes effect two steps on, after its delay slot.
        if let Some(site) = index.checked_sub(2).map(|earlier| steps[earlier].pc) {
            let resumes = |(call, at): &(u64, u64)| {
                [call + 8, call + 12].contains(&step.pc) && *at == sp(step)
            };
            match mnemonics[&site].as_str() {
                "call" if cut(step.registers[O7]) == site => callers.push((site, sp(step))),
                "ret" | "retl" | "return" | "rett" | "jmp"
                    if callers.last().is_some_and(resumes) =>
                {
                    callers.pop();
                }
                _ => {}
            }
        }
        stacks
            .push([(step.pc, sp(step))].into_iter().chain(callers.iter().rev().copied()).collect());
    }
    stacks
}

/// QEMU puts the stack elsewhere, so sps are compared by their distance from the first.
fn relative(stacks: Vec<Stack>) -> Vec<Stack> {
    let origin = stacks[0][0].1;
    let shift = |stack: Stack| stack.into_iter().map(|(pc, sp)| (pc, origin - sp)).collect();
    stacks.into_iter().map(shift).collect()
}

fn walked_stacks(executable: &Executable, steps: usize, windows: u8) -> Vec<Stack> {
    let project = Project::new();
    let mut command = project.command(["dump", "--format=json", &format!("--windows={windows}")]);
    command.arg(&executable.path).args((0..steps).map(|step| format!("--at=step:{step}")));
    let dump: Dump = serde_json::from_str(&Ran::of(&mut command).assert(0, &[]).stdout).unwrap();
    assert!(dump.stops.iter().all(|stop| stop.stack.end == "root"));
    let stacks = dump.stops.iter().map(|stop| &stop.stack.frames);
    stacks.map(|frames| frames.iter().map(|frame| (frame.pc.0, frame.sp.0)).collect()).collect()
}

fn simulated_stacks(executable: &Executable) -> Vec<Stack> {
    let program = Program::load(std::slice::from_ref(&executable.path), None).unwrap();
    let config = Config { track_truth: true, ..Config::default() };
    let mut machine = sparcwalk_linux::start(&program.image, &config).unwrap();
    let mut stacks = Vec::new();
    loop {
        stacks.push(machine.thread().true_frames().map(|frame| (frame.pc.0, frame.sp.0)).collect());
        if machine.step(&mut BufferConsole::default()).is_some() {
            return stacks;
        }
    }
}

#[test]
fn the_walker_and_the_true_stack_match_qemu_at_every_instruction() {
    for arch in Arch::ALL {
        for (level, code, windows) in
            [("-O0", "-fpie", 3), ("-O2", "-fno-pie", 8), ("-Os", "-fpie", 32)]
        {
            let flags = [level, code, "-static", "-nostdlib", "-Wl,-z,max-page-size=0x2000"];
            let executable = compile(&sample("freestanding.c"), arch, &flags);
            let expected = relative(true_stacks(&executable));
            assert!(expected.iter().any(|stack| stack.len() >= 14));
            for found in
                [walked_stacks(&executable, expected.len(), windows), simulated_stacks(&executable)]
            {
                assert_eq!(found.len(), expected.len(), "{arch} {level}");
                for (step, found) in relative(found).iter().enumerate() {
                    assert_eq!(*found, expected[step], "{arch} {level}, step {step}");
                }
            }
        }
    }
}

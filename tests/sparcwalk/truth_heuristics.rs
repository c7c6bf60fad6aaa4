//! A small program for each heuristic of the truth that no larger one needs. Marks in its source,
//! which `marks.inc` explains, say what its stack is by the calling convention.

use std::{collections::BTreeSet, fs, path::Path};

use sparcwalk::{
    Environment, Program, Session, SessionOptions,
    frames::Target,
    isa::{Addr, Arch, Op, Reg},
    simulator::{BufferConsole, Machine, Observer, Standing, Stop, Until},
};
use sparcwalk_oracles::{compile, sample};

const MARKS: [&str; 7] = [
    "frames",
    "in_transit",
    "unknown",
    "callers_l0",
    "suspended",
    "suspended_at_g7",
    "saved_slots",
];

#[derive(Default)]
struct Marks {
    reached: BTreeSet<Addr>,
    wrong: Vec<String>,
}

impl Observer for Marks {
    fn before_instruction(&mut self, machine: &Machine) {
        let thread = machine.thread();
        let insn = machine.hardware.memory.instruction(thread.pc(), thread.arch());
        let is_mark = |op, rd| (op, rd) == (Op::Sethi, Reg::G0);
        let Some(insn) = insn.filter(|it| is_mark(it.op(), it.rd()) && !it.is_nop()) else {
            return;
        };
        let (mark, value) = (MARKS[insn.bits(16, 6) as usize - 1], insn.bits(0, 16) as usize);
        let (standing, (others, _)) = (thread.standing(), machine.suspended_stacks(8));
        let holds = match mark {
            "frames" => standing == Standing::Whole(value),
            "in_transit" => standing == Standing::InTransit,
            "unknown" => standing == Standing::Unknown,
            "callers_l0" => thread.true_registers(1).is_some_and(|it| it[0] == value as u64),
            "suspended" => others.len() == value,
            "suspended_at_g7" => {
                others.first().is_some_and(|it| it.sp.0 == thread.register(Reg::global(7)))
            }
            _ => others.first().is_some_and(|it| usize::from(it.saved_slots) == value),
        };
        self.reached.insert(thread.pc());
        if !holds {
            let (pc, count) = (thread.pc(), others.len());
            self.wrong.push(format!("{pc}: `{mark} {value}`, but {standing:?} and {count} others"));
        }
    }
}

/// A program that includes `traps.inc` runs on bare metal, and one that says "64-bit" on V9.
fn wrong_marks(path: &Path) -> Vec<String> {
    let source = fs::read_to_string(path).unwrap();
    let (environment, arch, link) = match source.contains("traps.inc") {
        true => (Environment::Bare, Arch::V8, "-Wl,-N,-Ttext=0x40000000,--build-id=none"),
        false if source.contains("64-bit") => (Environment::Linux, Arch::V9, "-Wl,--build-id=none"),
        false => (Environment::Linux, Arch::V8, "-Wl,--build-id=none"),
    };
    let include = format!("-Wa,-I{}", sample("truth").display());
    let executable = compile(path, arch, &["-fno-pie", "-static", "-nostdlib", link, &include]);
    let program = Program::load(std::slice::from_ref(&executable.path), None).unwrap();
    let options = SessionOptions { environment, ..SessionOptions::default() };
    let (mut run, mut marks) = (Session::start(&program, &options).unwrap(), Marks::default());
    let deopt_handlers = Vec::from_iter(run.symbols().address_of("deopt_handler"));
    run.machine.hardware.change_deopt_handlers(&[], &deopt_handlers);
    let until = Until { step: Some(100_000), ..Until::default() };
    let stop = run.machine.run_observed(&mut BufferConsole::default(), &until, &mut marks);
    let code = source.lines().filter_map(|line| line.split('!').next());
    let written = code.flat_map(str::split_whitespace).filter(|word| MARKS.contains(word)).count();
    if (stop, marks.reached.len()) != (Stop::Exited(0), written) {
        marks.wrong.push(format!("{stop:?} after {} of {written} marks", marks.reached.len()));
    }
    marks.wrong.iter().map(|wrong| format!("{}: {wrong}", path.display())).collect()
}

#[test]
fn the_truth_is_as_each_program_marks_it() {
    let files = fs::read_dir(sample("truth")).unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> = files.filter(|path| path.extension() == Some("s".as_ref())).collect();
    let wrong: Vec<String> = programs.iter().flat_map(|path| wrong_marks(path)).collect();
    assert!(!programs.is_empty() && wrong.is_empty(), "{}", wrong.join("\n"));
}

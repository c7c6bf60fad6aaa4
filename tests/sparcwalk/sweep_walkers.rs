//! Each walker is caught where it is known to be wrong.

use serde_json::Value;
use sparcwalk::{
    Program, Session, SessionOptions,
    frames::{Abi, Addr, BiasedSp, Home, Target},
    isa::{Arch, Reg},
    program::SourceFile,
    simulator::BufferConsole,
    sweep::{BuiltIn, Cause, Refusal, Report, Sample, SweepOptions, Trace, WalkedFrame, Walker},
};
use sparcwalk_oracles::{assemble, compile, sample};

use crate::{
    project::{Project, each},
    sweep_command::{counts, with_c},
};

fn report(project: &Project, options: &str) -> Value {
    project.sparcwalk(&format!("sweep --format json {options}")).json()
}

fn causes(report: &Value) -> Vec<String> {
    let causes = each(&report["failures"], "cause");
    let mut causes: Vec<_> = causes.iter().map(|it| it.as_str().unwrap().to_owned()).collect();
    causes.sort();
    causes.dedup();
    causes
}

fn shapes(arch: Arch, tables: &[&str]) -> Project {
    let project = Project::new();
    project.build("shapes.c", arch, &[&["-O2", "-static", "-Wl,-u,backtrace"], tables].concat());
    project
}

#[test]
fn the_fp_chain_needs_a_flush_and_misses_a_caller_before_the_save() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = shapes(arch, &[]);
        let in_bottom = "program --from bottom+4 --until bottom+8 --walker";
        assert_eq!(counts(&report(&project, &format!("{in_bottom} memory"))), [1, 0, 0, 1]);
        for walker in ["flushed", "hotspot"] {
            assert_eq!(counts(&report(&project, &format!("{in_bottom} {walker}"))), [1, 1, 0, 0]);
            let unsaved = format!("program --from bottom --until bottom+4 --walker {walker}");
            assert_eq!(causes(&report(&project, &unsaved)), ["missing-frame"]);
        }
    }
}

#[test]
fn unwind_tables_hold_in_a_body_and_not_after_its_return() {
    for (arch, tables) in [
        (Arch::V8Plus, &["-fasynchronous-unwind-tables"][..]),
        (Arch::V9, &["-fasynchronous-unwind-tables"]),
        (Arch::V9, &["-fno-asynchronous-unwind-tables", "-g"]),
    ] {
        let project = shapes(arch, tables);
        // GCC describes no epilogue, and `return` has restored the window by its delay slot.
        let found = report(&project, "program --within recurse --walker cfi");
        assert_eq!(
            (counts(&found)[2..].to_vec(), causes(&found)),
            (vec![0, 11], vec!["missing-frame".into()])
        );
    }
    let project = shapes(Arch::V9, &["-fasynchronous-unwind-tables"]);
    let found = report(&project, "program --within recurse --walker guest:backtrace");
    assert_eq!(
        (counts(&found)[2..].to_vec(), causes(&found)),
        (vec![0, 11], vec!["missing-frame".into()])
    );
    let without = report(&shapes(Arch::V9, &[]), "program --within recurse --walker cfi");
    assert_eq!(causes(&without), ["no-unwind-entry"]);
}

#[test]
fn a_table_that_misplaces_a_register_is_caught() {
    for (rule, expected) in [("", &[][..]), (".cfi_offset %l1, 0", &["wrong-register"])] {
        let source = format!(
            ".global _start\n_start: mov 5, %l0\n call inner\n mov 6, %l1
            inner: .cfi_startproc\n save %sp, -96, %sp
            .cfi_window_save\n .cfi_register %o7, %i7\n .cfi_def_cfa_register %fp\n {rule}
            mov 1, %g1\n ta 0x10\n .cfi_endproc\n"
        );
        let project = Project::new();
        project.write("program", std::fs::read(&assemble(&source, Arch::V8).path).unwrap());
        assert_eq!(causes(&report(&project, "program --walker cfi")), expected);
    }
}

#[test]
fn a_guest_unwinder_may_crash_loop_or_give_up() {
    let source = "#include <unistd.h>
        int crashes(void **pcs, int max) { return *(volatile int *)8; }
        int loops(void **pcs, int max) { for (;;) {} }
        int exits(void **pcs, int max) { _exit(3); }
        int gives_up(void **pcs, int max) { return -1; }
        int overstates(void **pcs, int max) { return 0x7fffffff; }
        int finds_nothing(void **pcs, int max) { return 0; }
        int main(void) { return 0; }";
    let project = with_c(source, Arch::V8Plus, &["-O1", "-w", "-static"]);
    for (unwinder, shown) in [
        ("crashes", "the walker crashes: in crashes"),
        ("loops", "wrong: endless"),
        ("exits", "it exits with status 3"),
        ("gives_up", "refused: negative-result"),
        ("overstates", "wrong: endless"),
        ("finds_nothing", "wrong: short-stack"),
    ] {
        let line = format!("sweep program --from main --until main+4 --walker guest:{unwinder}");
        project.sparcwalk(&line).assert(1, &[shown, "1 points: 0 exact"]);
    }
}

fn with_vm() -> (Project, &'static str) {
    let project = Project::new();
    project.copy("scenarios/managed/vm.s", "vm.s").copy("scenarios/managed/vm32.map.json", "map");
    (project, "vm.s --arch v8 --code-map map")
}

#[test]
fn safe_for_sender_trades_wrong_walks_for_refusals() {
    let (project, vm) = with_vm();
    project.sparcwalk(&format!("sweep {vm}")).assert(0, &[]);
    let [unguarded, old, new] = ["flushed", "hotspot-jdk7", "hotspot"]
        .map(|walker| report(&project, &format!("{vm} --walker {walker}")));
    assert!(counts(&unguarded)[3] > counts(&old)[3] && counts(&old)[3] > counts(&new)[3]);
    for cause in ["frame-incomplete", "anchor-not-walkable", "missing-frame"] {
        assert!(causes(&new).contains(&cause.to_owned()), "{cause}");
    }
}

#[test]
fn damage_shows_which_walkers_check_what_they_read() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = shapes(arch, &[]);
        let corrupt =
            |walker: &str| report(&project, &format!("program --corrupt --walker {walker}"));
        let [points, _, refused, wrong] = counts(&corrupt("default"));
        assert!(wrong == 0 && refused * 10 > points * 9);
        project.sparcwalk("sweep program --corrupt").assert(0, &[]);
        assert_ne!(corrupt("default"), corrupt("default --seed 1"));
        let (careless, guarded) = (causes(&corrupt("flushed")), causes(&corrupt("hotspot")));
        for cause in ["endless", "reads-outside-stack"].map(String::from) {
            assert!(careless.contains(&cause) && !guarded.contains(&cause), "{cause}");
        }
        // No rule of `safe_for_sender` looks at a return address into C.
        assert!(guarded.contains(&"accepts-damage".to_owned()));
    }
    let (project, vm) = with_vm();
    for seed in 0..4 {
        project.sparcwalk(&format!("sweep {vm} --corrupt --seed {seed}")).assert(0, &[]);
    }
    let found = report(&project, &format!("{vm} --corrupt --walker hotspot --from in_service"));
    assert!(each(&found["failures"], "damage").iter().any(|it| it.to_string().contains("anchor")));
}

#[test]
fn traps_on_bare_metal_are_swept() {
    let start = sample("bare/start.s");
    let flags = [
        "-O2",
        "-nostdlib",
        "-ffreestanding",
        "-static",
        "-fno-pie",
        "-Wl,-N,-Ttext=0x40000000,--build-id=none",
    ];
    let built = compile(
        &sample("bare/main.c"),
        Arch::V8,
        &[&[start.to_str().unwrap()], &flags[..]].concat(),
    );
    let project = Project::new();
    project.write("program", std::fs::read(&built.path).unwrap());
    let line = "program --env bare --from main --max-steps 20000";
    let [default, flushed] = ["default", "flushed"]
        .map(|it| counts(&report(&project, &format!("{line} --walker {it}"))));
    assert!(default[3] == 0 && default[1] > flushed[1], "{default:?} {flushed:?}");
}

type Walk = fn(&Sample<'_>, &mut Trace) -> Result<(), Refusal>;

struct Own(Walk);

impl Walker for Own {
    fn name(&self) -> String {
        "own".to_owned()
    }

    fn walk(&mut self, sample: &Sample<'_>, trace: &mut Trace) -> Result<(), Refusal> {
        self.0(sample, trace)
    }
}

/// Sweeps one point: `inner` has a window, and `_start` has 5 in a local of its live one.
fn sweep_with(walk: Walk) -> Report {
    let source = "_start: call inner\n mov 5, %l2\ninner: save %sp, -96, %sp\nbody: unimp 0\n";
    let file = SourceFile { name: "own.s".into(), bytes: source.into() };
    let program = Program::from_assembly(&[file], None).unwrap();
    let options = SweepOptions { from: "body".parse().ok(), ..SweepOptions::default() };
    let mut session = Session::start(&program, &SessionOptions::default()).unwrap();
    session.sweep(&|| Box::new(Own(walk)), &options, &mut BufferConsole::default()).unwrap()
}

fn both_frames(
    sample: &Sample<'_>,
    trace: &mut Trace,
    home: fn(Addr) -> Option<Home>,
) -> Result<(), Refusal> {
    let sp = BiasedSp(sample.register(Reg::FP)).address(Abi::Bits32);
    let caller = WalkedFrame::at(Addr(sample.register(Reg::I7))).with_sp(sp);
    trace.push(WalkedFrame::at(sample.pc()))?;
    trace.push(home(sp).map_or(caller, |home| caller.with_window(home)))
}

#[test]
fn a_walker_of_the_users_is_judged_on_all_that_it_claims() {
    let cause = |walk| sweep_with(walk).failures.pop().map(|failure| failure.cause);
    assert_eq!(cause(|sample, trace| both_frames(sample, trace, |_| None)), None);
    assert_eq!(cause(|sample, trace| BuiltIn::Flushed.make().walk(sample, trace)), None);
    assert_eq!(cause(|_, _| panic!("a bug")), Some(Cause::Crash));
    assert_eq!(cause(|_, _| Err(Refusal::new("tired"))), Some(Cause::Refused("tired".into())));
    let false_sp: Walk = |sample, trace| trace.push(WalkedFrame::at(sample.pc()).with_sp(Addr(8)));
    assert_eq!(cause(false_sp), Some(Cause::WrongSp));
    let false_then_sorry: Walk =
        |_, trace| trace.push(WalkedFrame::at(Addr(8))).and(Err(Refusal::new("sorry")));
    assert_eq!(cause(false_then_sorry), Some(Cause::WrongPc));

    let stale =
        sweep_with(|sample, trace| both_frames(sample, trace, |sp| Some(Home::Spilled(sp))));
    assert_eq!(stale.failures[0].message, "%l2 of frame 1 is 0x5, but the walk has it 0x0");
}

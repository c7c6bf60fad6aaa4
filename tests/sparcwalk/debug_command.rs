//! `sparcwalk debug`, as GDB sees it.

use std::net::TcpListener;

use sparcwalk::isa::Arch;
use sparcwalk_oracles::assemble;

use crate::project::Project;

const LINUX: [Arch; 2] = [Arch::V9, Arch::V8Plus];

fn built(source: &str, arch: Arch, flags: &[&str]) -> Project {
    let project = Project::new();
    project.build(source, arch, &[&["-g", "-O1", "-w"], flags].concat());
    project
}

fn debuggee(arch: Arch) -> Project {
    built("debuggee.c", arch, &["-static", "-pthread"])
}

fn assembled(source: &str, arch: Arch) -> Project {
    let project = Project::new();
    project.write("program", std::fs::read(&assemble(source, arch).path).unwrap());
    project
}

#[test]
fn shapes_has_13_frames_at_bottom_and_goes_back_to_an_earlier_call() {
    let script = "break bottom\n continue\n backtrace\n monitor frames\n monitor windows
        monitor check\n break recurse if depth == 7\n reverse-continue\n backtrace
        delete\n reverse-continue\n continue";
    for arch in LINUX {
        let project = built("shapes.c", arch, &["-static", "-O2"]);
        let seen = project.debug("", script).shows(&[
            "#0  bottom ()",
            "#1  0x",
            " in recurse (depth=",
            "#11 0x",
            " in recurse (depth=",
            "10) at",
            "#12 0x",
            " in main ()",
            "Stop here, step",
            "The stack is whole.",
            "7 of 8 windows are live",
            "no rule is broken",
            "No violations",
            "Breakpoint 2, recurse (depth=",
            "7) at",
            "#4  0x",
            " in main ()",
            "No more reverse-execution history",
            "exited normally",
        ]);
        assert_eq!(seen.gdb.matches(" in recurse (").count(), 11 + 3);
        assert!(!seen.gdb.contains('\x1b'));

        let plain = project.sparcwalk("run program --format json").json();
        let [steps, spills, fills] =
            ["instructions", "spills", "fills"].map(|n| &plain["stats"][n]);
        let counts = format!("({steps} instructions, {spills} spills, {fills} fills)");
        assert!(seen.server.contains(&counts), "{counts}: {}", seen.server);
        assert_eq!(seen.guest, plain["output"]);
    }
}

#[test]
fn a_dynamic_program_has_its_libraries_symbols() {
    let script = "break compare\n continue\n backtrace\n delete\n break printf\n continue
        break main\n reverse-continue\n detach";
    for arch in LINUX {
        let project = built("shapes.c", arch, &["-pie", "-fPIE"]);
        let seen = project.debug("--sysroot /usr/sparc64-linux-gnu", script);
        let parts =
            ["#0  compare (", " in qsort_r () from", " in main ()", "printf () from", "main ("];
        assert!(seen.shows(&parts).guest.ends_with(" 1 9\n"));
    }
}

#[test]
fn watchpoints_stop_in_both_directions() {
    let script = "break main\n continue\n watch counter\n continue\n continue\n reverse-continue
        reverse-continue\n delete\n rwatch limit\n continue\n reverse-continue\n delete
        awatch counter\n reverse-continue\n continue\n delete\n continue";
    for arch in LINUX {
        debuggee(arch).debug("-- w", script).shows(&[
            "Old value = 0\nNew value = 1\n",
            "Old value = 1\nNew value = 3\n",
            "Old value = 3\nNew value = 1\n",
            "Old value = 1\nNew value = 0\n",
            "read watchpoint 3: limit\n\nValue = 3\n",
            "read watchpoint 3: limit\n\nValue = 3\n",
            "watchpoint 4: counter\n\nOld value = 1\nNew value = 0\n",
            "watchpoint 4: counter\n\nOld value = 0\nNew value = 1\n",
            "exited with code 06",
        ]);
    }
}

#[test]
fn a_write_to_a_live_caller_reaches_its_register_and_is_replayed() {
    let script =
        "break mark\n continue\n monitor windows\n up 2\n set var kept = 7\n monitor windows
        break exit\n continue\n reverse-continue\n up 2\n print kept\n delete\n continue";
    for arch in LINUX {
        let seen = debuggee(arch).debug("--windows 32 -- o", script);
        let seen = seen.shows(&["%i7 outer", "outer (kept=", "$1 = 7", "exited with code 011"]);
        let counts: Vec<_> = seen.gdb.lines().filter(|line| line.starts_with("Step ")).collect();
        assert_eq!(counts[0], counts[1]);
    }
}

#[test]
fn gdb_calls_functions_and_pops_frames() {
    let script = "break mark\n continue\n print add(40, 2)\n print halve(5)\n up\n return 1L
        backtrace\n continue";
    for arch in LINUX {
        let seen = debuggee(arch).debug("-- o", script);
        seen.shows(&["$1 = 42", "$2 = 2.5", "#0 ", "outer (", "exited with code 06"]);
    }
}

#[test]
fn the_past_repeats_no_output_until_it_is_changed() {
    let back = "break mark\n continue\n continue\n continue\n reverse-continue\n reverse-continue";
    for (change, output, file) in [("", "abcd", "abcd"), ("set var counter = 1", "abccde", "abc")] {
        let project = debuggee(Arch::V9);
        project.write("input", "abcd");
        let seen =
            project.debug("--allow . -- e", &format!("{back}\n{change}\n delete\n continue"));
        assert_eq!((seen.guest.as_str(), project.read("log").as_str()), (output, file));
    }
}

#[test]
fn no_thread_misses_a_breakpoint() {
    let script = "break add if a == 1 && b == 20\n continue\n thread apply all backtrace
        reverse-finish\n print i\n info threads\n delete\n break add\n ignore 2 1000
        reverse-continue\n continue\n info breakpoints";
    for arch in LINUX {
        let project = debuggee(arch);
        project.debug("-- t", script).shows(&[
            "hit Breakpoint 1, add (a=1, b=20)",
            " in worker (name=0x1)",
            " in main (",
            "$1 = 20",
            "Thread 1.3",
            "No more reverse-execution history",
            "exited normally",
        ]);
        let counted = project.debug("-- t", "break add\n ignore 1 999\n continue\n info break");
        counted.shows(&["already hit 80 times"]);
    }
}

#[test]
fn signals_and_faults_are_reported() {
    for arch in LINUX {
        let project = debuggee(arch);
        let script = "continue\n backtrace\n continue\n print counter\n reverse-stepi\n continue
            continue";
        let seen = project.debug("-- s", script).shows(&[
            "received signal SIGUSR1",
            "#0  on_signal (number=30)",
            "received signal SIGSEGV",
            "$1 = 30",
            "received signal SIGSEGV",
            "terminated with signal SIGSEGV",
        ]);
        assert!(seen.server.contains("0x10"), "{}", seen.server);
        let script = "continue\n break abort\n reverse-continue\n continue\n continue";
        let parts = ["received signal SIGABRT", "Breakpoint 1, ", "terminated with signal SIGABRT"];
        project.debug("-- a", script).shows(&parts);
    }
}

#[test]
fn ctrl_c_stops_a_loop() {
    let project = debuggee(Arch::V9);
    let debugging = project.start_debugging("-- loop", "continue\n backtrace\n kill");
    let seen = debugging.interrupt_after_a_line().finish();
    let seen = seen.shows(&["received signal SIGINT", "main (", "killed]"]);
    assert!(seen.server.contains("GDB killed the program"));
}

#[test]
fn state_and_float_registers_are_read_and_written() {
    let source = "
        .global _start
_start: wr      %g0, 9, %y
        cmp     %g0, 1
here:   rd      %y, %o0
        fadds   %f1, %f1, %f2
        ba      done
         addx   %o0, 0, %o0
done:   mov     1, %g1
        ta      0x10
";
    for arch in [Arch::V8, Arch::V8Plus, Arch::V9] {
        // After 0 - 1, N and C are set.
        let (codes, clear) = match arch {
            Arch::V9 => ("$ccr & 15", "$state = 0"),
            _ => ("$psr >> 20 & 15", "$psr = 0"),
        };
        let script = format!(
            "stepi 2\n print $y\n print {codes}\n set {clear}\n set $y = 3\n set $f1 = 1.25
            stepi 4\n print $f2\n reverse-stepi\n print $npc - $pc\n x/i $pc\n continue"
        );
        let parts = ["$1 = 9", "$2 = 9", "$3 = 2.5", "add", "exited with code 03"];
        assembled(source, arch).debug("", &script).shows(&parts);
    }
}

#[test]
fn a_board_is_debugged_through_its_own_window_traps() {
    let start = sparcwalk_oracles::sample("bare/start.s");
    let flags =
        ["-nostdlib", "-static", "-fno-pic", "-Wl,-Ttext=0x40000000", start.to_str().unwrap()];
    let project = built("bare/main.c", Arch::V8, &flags);
    let script = "break main\n continue\n print/x $tbr & ~0xfff\n print $psr >> 5 & 1\n next
        reverse-continue\n monitor check\n delete\n continue";
    let parts =
        ["main (", "$1 = 0x4000", "$2 = 1", "Breakpoint 1, main (", "no rule is broken", "exited"];
    let seen = project.debug("--env bare", script).shows(&parts);
    assert_eq!(seen.guest, project.sparcwalk("run program --env bare").stdout);
}

#[test]
fn monitor_check_names_a_broken_rule() {
    let source = ".global _start\n_start: call f\n nop\nf: save %sp, -100, %sp\n call g\n nop\ng: nop\n nop\n";
    let script = "stepi 6\n monitor check\n monitor \x1b[2J\n kill";
    let seen = assembled(source, Arch::V8).debug("", script);
    seen.shows(&[
        "#0 ",
        "align",
        "So far:",
        "align",
        " in f, step 2",
        "1 violation in 6 instructions",
        "There is no command `\\u{1b}[2J`",
        "monitor windows",
    ]);
}

#[test]
fn a_port_in_use_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let project = Project::new();
    project.write("a.s", ".global _start\n_start: nop\n");
    let ran = project.sparcwalk(&format!("debug a.s --port {}", address.port()));
    ran.assert(2, &[&address.to_string(), "cannot listen"]);
}

//! A walker that knows the code allocates nothing for each frame.

use std::{hint::black_box, path::Path};

use sparcwalk::frames::{FrameKind, StackWalker, dump::Detail};
use sparcwalk::runtime::{Options, Stress, Tier};
use sparcwalk::simulator::{BufferConsole, ThreadView};
use sparcwalk::{Program, Session, SessionOptions, isa::Arch};
use sparcwalk_oracles::javac;

use crate::project::Project;

const DEPTH: usize = 300;

const NATIVE: &str = "
    .global _start
    _start: set 300, %o0; call down; nop; mov 1, %g1; ta 0x10
    down: save %sp, -192, %sp; subcc %i0, 1, %o0; be bottom; nop
          call down; nop; ret; restore
    bottom: ret; restore
";

const JAVA: &str = "public class Deep {
    static int bottom() { return 0; }
    static int down(int n) { return n == 0 ? bottom() : down(n - 1) + 1; }
    public static void main(String[] arguments) { down(1200); }
}";

/// The allocations of each sort of walk, after one that learns the code. `visit` sees each frame.
fn allocations(walker: &mut StackWalker, thread: &ThreadView<'_>, visit: fn()) -> u64 {
    let mut walk = || {
        let physical = walker.walk(thread).inspect(|_| visit()).count();
        let managed = walker.runtime_walk(thread).inspect(|_| visit()).count();
        assert!(physical.min(managed) >= DEPTH);
    };
    walk();
    allocation_counter::measure(walk).count_total
}

fn assert_none(path: &Path, arch: Arch, java: Options, stop: &str, kind: FrameKind) {
    let program = Program::load(&[path.to_owned()], Some(arch)).unwrap();
    let options = SessionOptions { java, ..SessionOptions::default() };
    let mut session = Session::start(&program, &options).unwrap();
    let console = &mut BufferConsole::default();
    session.dump_at(&[stop.parse().unwrap()], Detail::Compact, console).unwrap();
    let mut walker = StackWalker::new(session.symbols().clone());
    if let Some(vm) = session.vm() {
        walker.set_code_map(vm.code_map().clone());
    }
    let thread = session.machine().thread();
    let frames = walker.walk(&thread).filter(|frame| frame.kind == kind).count();
    assert!(frames >= DEPTH, "{frames} {kind:?} frames");
    assert_eq!(allocations(&mut walker, &thread, || ()), 0, "{arch} {kind:?}");
    // The counter does see an allocation in a walk.
    let wasteful = allocations(&mut walker, &thread, || drop(black_box(Box::new(0))));
    assert!(wasteful >= 2 * DEPTH as u64);
}

#[test]
fn native_frames() {
    let project = Project::new();
    project.write("deep.s", NATIVE);
    for arch in [Arch::V8, Arch::V9] {
        assert_none(&project.path("deep.s"), arch, Options::default(), "bottom", FrameKind::Native);
    }
}

#[test]
fn interpreted_compiled_and_deoptimized_frames() {
    let project = Project::new();
    javac(&[project.write("Deep.java", JAVA).path("Deep.java")], &project.path("out"), &[]);
    for (arch, tier, deopt, kind) in [
        (Arch::V8, Tier::Interpret, false, FrameKind::Interpreted),
        (Arch::V9, Tier::Compile, false, FrameKind::Compiled),
        (Arch::V8, Tier::Compile, true, FrameKind::Compiled),
    ] {
        let java = Options { tier, stress: Stress { deopt, gc: false }, ..Options::default() };
        assert_none(&project.path("out/Deep.class"), arch, java, "Deep.bottom", kind);
    }
}

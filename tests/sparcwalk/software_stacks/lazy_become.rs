use std::cell::Cell;

use proptest::{prelude::*, sample::select};
use sparcwalk::{Ending, isa::Arch, simulator::BufferConsole};

use super::{ARCHES, generator::programs, output, program, run_to, sample, seeded, start};

#[test]
fn lazy_become_gives_the_results_of_one_that_rewrites_the_heap() {
    let noticed_a_wrong_scan = Cell::new(false);
    proptest!(seeded(12), |(body in programs(), arch in select(ARCHES.to_vec()))| {
        let eager = output(start(&program("EAGER = 1", &body, arch)));
        prop_assert_eq!(&output(start(&program("", &body, arch))), &eager);
        if !noticed_a_wrong_scan.get() {
            let mut console = BufferConsole::default();
            let ending = start(&program("MISTAKE = 1", &body, arch)).finish(&mut console);
            noticed_a_wrong_scan.set(ending == Ending::Exited(0) && console.stdout != eager.as_bytes());
        }
    });
    assert!(noticed_a_wrong_scan.get(), "the programs do not depend on the scan");
}

/// The instructions that a become takes, under 10, 20 and 30 frames.
fn costs(settings: &str, ballast_words: usize, end: &str) -> [u64; 3] {
    let calls =
        [10, 20, 30].map(|n| format!("push_self; push_integer {n}; tell dive, 1")).join("\n");
    let body = format!(
        "begin_object ballast, Array, POINTERS; .fill {ballast_words}, 4, 1; end_object
         object one, Array, 1
         object other, Array, 3
         method Object, dive, 1, 0, NEVER_COMPILE
         push_integer 0; push_argument 0; send less, 1; jump_false 2f
         push_self; push_argument 0; push_integer 1; send minus, 1; send dive, 1; answer
         2: push_literal one; push_literal other; send become, 1; answer
         end_method
         method Object, main; {calls}; push_self; answer; end_method
         end_program"
    );
    let program = program(settings, &body, Arch::V8);
    let mut session = start(&program);
    [(); 3].map(|()| {
        run_to(&mut session, "become_begins");
        let before = session.stats().instructions;
        run_to(&mut session, end);
        session.stats().instructions - before
    })
}

#[test]
fn a_lazy_become_costs_in_proportion_to_the_stacks_and_an_eager_one_to_the_heap() {
    let (lazy, eager) =
        (costs("", 0, "become_done"), costs("EAGER = 1", 20_000, "run_active_process"));
    println!("lazy {lazy:?}, eager {eager:?}");
    assert_eq!(costs("", 20_000, "become_done"), lazy);
    let (first, second) = (lazy[1] - lazy[0], lazy[2] - lazy[1]);
    assert!(first > 10 && first.abs_diff(second) < first / 10, "{lazy:?}");
    assert!(eager[0] > 20_000 + lazy[2], "{eager:?}");
}

/// One scan is the guest's assembly, and the other is worked out from the code map.
#[test]
fn the_library_s_scan_leaves_what_the_vm_s_own_does() {
    for arch in ARCHES {
        let program = sample("become.s", arch);
        for nth in 1..=6 {
            let mut session = start(&program);
            run_to(&mut session, &format!("scan_begins#{nth}"));
            let edits = session.with_software_vm(|vm| vm.follow_forwarders()).unwrap().unwrap();
            assert!(!edits.is_empty());
            session.apply(&edits).unwrap();
            let by_library =
                session.dump(String::new(), Default::default()).stack.software.unwrap();

            let mut session = start(&program);
            let by_vm = run_to(&mut session, &format!("become_done#{nth}"));
            assert_eq!(by_library.processes, by_vm.processes, "become {nth}");
            assert_eq!(session.with_software_vm(|vm| vm.follow_forwarders()), Some(Ok(Vec::new())));
        }
    }
}

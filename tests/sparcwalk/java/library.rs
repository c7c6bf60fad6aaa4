//! At its edges the library does what `java` does, or ends the run.

use sparcwalk::isa::Arch;
use sparcwalk::runtime::{Stress, Tier};

use super::programs::{differences, some_settings};
use super::{Setting, classes, project_with};

#[test]
fn misuse_and_odd_input_give_what_java_gives() {
    let stress = Stress::default();
    let setting = Setting { arch: Arch::V9, windows: 8, tier: Tier::Mixed, stress };
    for main in ["CollectionEdges", "StreamEdges", "TextEdges"] {
        assert_eq!(differences(classes(), main, &[], &[setting]), [""; 0]);
    }
}

#[test]
fn a_stack_walker_sees_what_javas_sees_in_every_tier() {
    assert_eq!(differences(classes(), "StackWalks", &[], &some_settings(0, 6)), [""; 0]);
}

#[test]
fn what_the_library_cannot_do_ends_the_run_though_the_program_catches_everything() {
    let project = project_with("Refused");
    for (case, what) in [
        ("date", "format %t"),
        ("precision", "format %.2d"),
        ("hex", "hexadecimal"),
        ("regex", "regular expression a++"),
        ("deque", "ArrayDeque that changes"),
        ("heap", "iterator of a PriorityQueue"),
        ("recursion", "recursive update"),
    ] {
        let ran = project.sparcwalk(&format!("run Refused.class -- {case}"));
        assert_eq!(ran.assert(125, &["library has no", what, "Refused.java:"]).stdout, "");
    }
}

//! Programs that come near the runtime's limits, or pass them.

use super::project_with;

fn strain(how: &str, options: &str) -> String {
    project_with("Strain")
        .sparcwalk(&format!("run Strain.class {options} -- {how}"))
        .assert(0, &[])
        .stdout
        .trim()
        .to_owned()
}

#[test]
fn inlining_leaves_room_for_a_deep_recursion() {
    let length: usize = (1..=9000).map(|depth| format!("n{depth}:{}", 3 * depth).len()).sum();
    for arch in ["v8", "v9"] {
        assert_eq!(
            strain("inlining", &format!("--tier compile --arch {arch}")),
            length.to_string()
        );
    }
}

#[test]
fn a_thread_gets_the_stack_that_it_asks_for() {
    assert_eq!(strain("sized", ""), "100000");
}

#[test]
fn five_hundred_threads_fit_beside_the_largest_heap() {
    assert_eq!(strain("threads", "--arch v9 --heap 512"), "500");
}

#[test]
fn a_library_class_initializes_after_a_stack_overflow_in_its_first_try() {
    assert_eq!(strain("initializer", ""), "7");
}

#[test]
fn what_only_the_runtime_allocates_is_collected() {
    assert_eq!(strain("exceptions", "--heap 1"), "3000");
}

#[test]
fn a_full_heap_leaves_room_to_report_it_once() {
    let ran = project_with("Strain").sparcwalk("run Strain.class --heap 2 -- full");
    assert_eq!(ran.assert(1, &[]).stdout, "caught Java heap space\n");
}

/// Walking every frame at each collection would pass what this limit allows.
#[test]
fn stress_collections_skip_the_frames_that_have_not_run() {
    assert_eq!(strain("chain", "--stress gc --max-steps 6000000"), (9000 * 9001 / 2).to_string());
}

#[test]
fn the_step_limit_bounds_the_work_of_the_runtime() {
    project_with("Strain")
        .sparcwalk("run Strain.class --max-steps 100000 -- arrays")
        .assert(125, &["Strain.class", "the limit of 100000 steps"]);
}

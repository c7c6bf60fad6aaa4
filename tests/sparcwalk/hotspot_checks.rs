//! Scenarios get the answers of HotSpot's `frame_sparc.cpp`, and stored ones keep their meaning.

use serde_json::{Value, json};

use crate::project::Project;

const PROGRAM: &str = "
    .global _start
    _start: save %sp, -96, %sp; call one; nop; mov 1, %g1; ta 0x10
    one: save %sp, -96, %sp; call two; nop; ret; restore
    header: nop
    two: save %sp, -96, %sp
    two_done: ta 3
    here: call stub; nop; ret; restore
    stub: save %sp, -96, %sp
    stub_half: nop
    stub_done: ret; restore
    stub_end: nop
";

/// Whether a scenario passes that has one `expect` step for each check. `stub` adds to that blob.
fn passes(stop: &str, stub: Value, checks: &[Value]) -> bool {
    let mut blob = json!({ "kind": "stub", "start": "stub", "end": "stub_end",
        "frame_complete": "stub_done", "frame_size": 96, "name": "stub" });
    blob.as_object_mut().unwrap().extend(stub.as_object().unwrap().clone());
    let map = json!({ "format": 1,
        "methods": [{ "name": "two", "address": "0x1000", "max_locals": 0, "max_stack": 0 }],
        "blobs": [blob, { "name": "two nmethod", "kind": "compiled", "method": "two",
            "start": "header", "code_start": "two", "end": "stub", "frame_complete": "two_done",
            "frame_size": 96 }] });
    let mut steps = vec![json!({ "run": stop })];
    steps.extend(checks.iter().map(|check| json!({ "expect": { "checks": [check] } })));
    let scenario =
        json!({ "format": 1, "program": "a.s", "code_map": "a.map.json", "steps": steps });
    let project = Project::new();
    project.write("a.s", PROGRAM).write("a.map.json", map.to_string());
    let ran = project.write("a.json", scenario.to_string()).sparcwalk("test --check a.json");
    let has_passed = ran.status == 0;
    if !has_passed {
        ran.assert(1, &["checks[0]: expected"]);
    }
    has_passed
}

/// Each check is the frame given as `field`, the frame given as `sp`, and whether it is accepted.
fn chain_passes(field: &str, checks: &[(u8, u8, bool)]) -> bool {
    let check = |(valid, sp, is_accepted): &(u8, u8, bool)| {
        json!({ "is_valid_stack_pointer": {
            field: format!("frame {valid} sp"), "sp": format!("frame {sp} sp"),
            "refused": (!is_accepted).then_some("sp-not-in-chain") } })
    };
    passes("here", json!({}), &checks.iter().map(check).collect::<Vec<_>>())
}

#[test]
fn valid_sp_is_the_older_of_the_two() {
    assert!(chain_passes("valid_sp", &[(2, 0, true), (0, 2, false), (1, 1, false)]));
    assert!(!chain_passes("valid_sp", &[(0, 2, true)]));
    assert!(!chain_passes("valid_sp", &[(2, 0, false)]));
}

#[test]
fn valid_has_one_order_in_a_whole_scenario() {
    assert!(chain_passes("valid", &[(2, 0, false), (0, 2, true)]));
    assert!(chain_passes("valid", &[(0, 2, false), (2, 0, true)]));
    assert!(!chain_passes("valid", &[(0, 2, true), (2, 0, true)]));
    assert!(!chain_passes("valid", &[(2, 0, true), (1, 0, false)]));
    assert!(!chain_passes("valid", &[(1, 1, true)]));
}

#[test]
fn valid_is_the_younger_where_only_refusals_are_expected() {
    assert!(chain_passes("valid", &[(2, 0, false)]));
    assert!(!chain_passes("valid", &[(0, 2, false)]));
}

#[test]
fn a_pc_in_the_header_of_an_nmethod_is_not_safe() {
    for (rules, rule) in [("jdk7", "frame-incomplete"), ("jdk8", "pc-outside-blob-code")] {
        let check = json!({ "frame": 0, "pc": "header", "rules": rules, "refused": rule });
        assert!(passes("here", json!({}), &[json!({ "safe_for_sender": check })]));
    }
}

#[test]
fn of_the_stubs_only_a_runtime_stub_must_be_complete() {
    for (stub, is_safe) in [
        (json!({ "name": "SafepointBlob" }), true),
        (json!({ "name": "deopt blob" }), true),
        (json!({ "name": "new_instance" }), false),
        (json!({ "name": "new_instance", "runtime_stub": false }), true),
        (json!({ "name": "deoptimize", "runtime_stub": true }), false),
        (json!({ "name": "deoptimize", "caller_must_gc_arguments": true }), false),
    ] {
        let refused = (!is_safe).then_some("frame-incomplete");
        let checks = ["jdk7", "jdk8"]
            .map(|rules| json!({ "safe_for_sender": { "rules": rules, "refused": refused } }));
        assert!(passes("stub_half", stub.clone(), &checks), "{stub}");
    }
}

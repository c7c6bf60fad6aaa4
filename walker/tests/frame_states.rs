//! Frame states are equal as Graal's `BytecodeFrame`s are.

use serde_json::{Value, json};
use sparcwalk_walker::code_map::{FrameState, Kind};

fn state_with(pointer: &str, value: Value) -> FrameState {
    let mut state = json!({
        "method": "inner", "bci": 3, "num_locals": 1, "num_stack": 1, "num_locks": 1,
        "values": [
            { "kind": "int", "at": "%l0" }, { "kind": "object", "at": "%l1" }, { "kind": "lock", "at": "%l2" },
        ],
        "during_call": false, "rethrow_exception": false, "leaf_graph_id": 7,
        "caller": { "method": "outer", "bci": 9, "during_call": true, "values": [] },
    });
    *state.pointer_mut(pointer).unwrap() = value;
    serde_json::from_value(state).unwrap()
}

#[test]
fn equality_takes_in_everything_but_the_leaf_graph() {
    let state = state_with("/leaf_graph_id", json!(7));
    assert_eq!(state, state_with("/leaf_graph_id", json!(8)));
    for (pointer, value) in [
        ("/method", json!("other")),
        ("/bci", json!(4)),
        ("/num_locks", json!(0)),
        ("/during_call", json!(true)),
        ("/rethrow_exception", json!(true)),
        ("/values/0/kind", json!("float")),
        ("/values/0/at", json!("%l3")),
        ("/caller/bci", json!(10)),
        ("/caller", json!(null)),
    ] {
        assert_ne!(state, state_with(pointer, value), "{pointer}");
    }
}

#[test]
fn constants_count_before_their_names_are_resolved() {
    let with = |constant| state_with("/values/0", json!({ "kind": "int", "constant": constant }));
    assert_eq!(with("1"), with("1"));
    assert_ne!(with("1"), with("2"));
}

#[test]
fn each_section_has_its_own_indexes() {
    let state = state_with("/bci", json!(3));
    let sections = [state.locals(), state.stack(), state.locks()];
    let kinds = sections.map(|section| section.iter().map(|value| value.kind).collect::<Vec<_>>());
    assert_eq!(kinds, [[Kind::Int], [Kind::Object], [Kind::Lock]]);
}

//! A local has its declared type in every kind of frame.

use serde_json::Value;

use super::project_with;

/// The variables of the scope of `function`, inlined or not.
fn variables<'a>(frames: &'a Value, function: &str) -> Option<&'a Vec<Value>> {
    frames.as_array()?.iter().find_map(|frame| match frame["function"] == function {
        true => frame["variables"].as_array(),
        false => variables(&frame["inlined"], function),
    })
}

#[test]
fn narrow_integers_keep_their_types_in_compiled_and_inlined_code() {
    let project = project_with("NarrowLocals");
    let declared = [
        ["flag", "boolean", "true"],
        ["small", "byte", "-3"],
        ["letter", "char", "65535"],
        ["half", "short", "-300"],
    ];
    for options in [
        "--tier interpret",
        "--tier compile",
        "--tier compile --arch v9",
        "--tier mixed",
        "--tier mixed --stress deopt",
    ] {
        let line = format!("dump NarrowLocals.class --at NarrowLocals.stop#900 {options}");
        let dump = project.sparcwalk(&format!("{line} --format json")).assert(0, &[]).json();
        for function in ["NarrowLocals.inner", "NarrowLocals.outer"] {
            let found = variables(&dump["stops"][0]["frames"], function).unwrap();
            let found = found.iter().take(4).map(|it| ["name", "type", "value"].map(|f| &it[f]));
            assert_eq!(found.collect::<Vec<_>>(), declared, "{function} {options}");
        }
    }
}

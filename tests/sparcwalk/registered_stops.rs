//! A pending stop follows the code that is added while it waits.

use serde_json::{Value, json};
use sparcwalk::{
    Program, Run, SessionOptions, frames::code_map::CodeMapFile, isa::Arch, program::SourceFile,
    simulator::BufferConsole,
};

const SOURCE: &str = "_start: nop\na: nop\nb: nop\nc: nop\nd: mov 1, %g1\ne: ta 0x10\n";

fn add(run: &mut Run<'_>, mut entries: Value) {
    entries["format"] = json!(1);
    run.add_code_map(CodeMapFile::parse(&entries.to_string()).unwrap()).unwrap();
}

fn method(name: &str, address: &str) -> Value {
    json!({ "name": name, "address": address, "bytecodes": address, "code_length": 1,
            "source": format!("{name}.java"), "lines": [{ "bci": 0, "line": 5 }] })
}

/// One instruction, at which `method` or its line `begins`.
fn blob(method: &str, begins: &str, [start, end]: [&str; 2]) -> Value {
    let state = json!({ "method": method, "bci": 0, "values": [] });
    json!({ "name": format!("code at {start}"), "kind": "compiled", "method": method,
            "start": start, "end": end, "frame_size": 96,
            "positions": [{ "pc": start, "begins": begins, "state": state }] })
}

#[test]
fn a_method_or_a_line_is_reached_in_code_that_comes_later() {
    let file = SourceFile { name: "vm.s".into(), bytes: SOURCE.into() };
    let program = Program::from_assembly(&[file], Some(Arch::V8)).unwrap();
    for (stop, begins) in [("Wanted#2", "method"), ("Wanted.java:5#2", "line")] {
        let mut run = Run::start(&program, &SessionOptions::default()).unwrap();
        let first = blob("Wanted", begins, ["a", "b"]);
        add(&mut run, json!({ "methods": [method("Wanted", "a")], "blobs": [first] }));
        run.watch_for(0, &stop.parse().unwrap()).unwrap();
        let other = blob("Other", begins, ["b", "c"]);
        add(&mut run, json!({ "methods": [method("Other", "b")], "blobs": [other] }));
        add(&mut run, json!({ "blobs": [blob("Wanted", begins, ["c", "d"])] }));
        assert_eq!(run.advance(&mut (), &mut BufferConsole::default()), Ok(vec![0]), "{stop}");
        assert_eq!(run.stats().instructions, 3, "{stop}");
    }
}

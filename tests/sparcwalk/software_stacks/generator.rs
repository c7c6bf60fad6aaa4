//! Random programs for the VM, in which objects and methods become others while frames use them.

use proptest::{collection::vec, prelude::*, sample::select};

const CELLS: usize = 6;
const METHODS: usize = 4;

/// Code that pushes a cell, by each way that the VM can hold one.
fn cell(in_block: bool) -> impl Strategy<Value = String> {
    let temp = if in_block { "push_self" } else { "push_temp 0" };
    prop_oneof![
        4 => select(vec!["push_self", "push_argument 0", "push_field 1", temp]).prop_map(String::from),
        1 => (0..CELLS).prop_map(|n| format!("push_literal cell{n}")),
        1 => (0..CELLS).prop_map(|n| format!("push_literal cells; push_integer {n}; send at, 1")),
    ]
}

fn simple_statement(in_block: bool) -> impl Strategy<Value = String> {
    let (one, two) = (|| cell(in_block), || (cell(in_block), cell(in_block)));
    let moved = "duplicate; send copy; tell become_forward, 1";
    prop_oneof![
        3 => Just("push_field 0; push_integer 1; send plus, 1; duplicate; store_field 0; tell print".into()),
        2 => one().prop_map(|a| format!("{a}; send kind; tell print")),
        1 => one().prop_map(|a| format!("{a}; store_field 1")),
        1 => two().prop_map(|(a, b)| format!("{a}; {b}; identical; tell print")),
        2 => two().prop_map(|(a, b)| format!("{a}; {b}; tell become, 1")),
        1 => two().prop_map(|(a, b)| format!("{a}; {b}; send copy; tell become_forward, 1")),
        1 => (0..CELLS, one()).prop_map(|(n, b)| format!(
            "push_literal cells; push_integer {n}; send at, 1; send copy; duplicate; {b}; tell become_forward, 1; send kind; tell print"
        )),
        1 => (0..METHODS).prop_map(move |n| format!("push_literal Cell.step{n}; {moved}")),
        1 => (0..METHODS).prop_map(|n| format!("push_literal Cell.step{n}; push_literal twin{n}; tell become, 1")),
        1 => Just("push_literal Red.kind; push_literal Blue.kind; tell become, 1".into()),
        1 => Just("push_self; tell yield".into()),
    ]
}

/// A method calls only those after it, by way of `depth` frames that fill pages.
fn statements(method: usize) -> impl Strategy<Value = String> {
    let in_block = (vec(simple_statement(true), 1..4), cell(false), any::<bool>()).prop_map(
        |(body, a, leaves)| {
            let end = if leaves { "answer_home" } else { "answer" };
            format!(
                "block 1, 1\n{}\npush_self; {end}; end_block 1; {a}; tell value_with, 1",
                body.join("\n")
            )
        },
    );
    let call =
        (cell(false), cell(false), select(vec![0, 0, 3, 30])).prop_map(move |(a, b, depth)| {
            let next = method + 1;
            format!("{a}; push_integer {depth}; {b}; tell dive{next}, 2")
        });
    let store = || cell(false).prop_map(|a| format!("{a}; store_temp 0"));
    let other = || vec(prop_oneof![8 => simple_statement(false), 1 => store()], 1..5);
    (other(), call, other(), in_block).prop_map(|(before, call, after, block)| {
        [before.join("\n"), call, after.join("\n"), block].join("\n")
    })
}

/// A method, its twin that prints another number, and the recursion that leads to it.
fn method_source(n: usize, body: &str, flags: &str) -> String {
    let version = |spare: &str, number: usize| {
        format!(
            "method Cell, step{n}, 1, 1, {flags}, {spare}
             push_self; store_temp 0
             {body}
             push_integer {number}; tell print; push_field 0; tell print; push_self; answer
             end_method\n"
        )
    };
    let dive = format!(
        "method Cell, dive{n}, 2
         push_integer 0; push_argument 0; send less, 1; jump_false 2f
         push_self; push_argument 0; push_integer 1; send minus, 1; push_argument 1
         tell dive{n}, 2; push_field 0; answer
         2: push_self; push_argument 1; send step{n}, 1; answer
         end_method\n"
    );
    version("", 1000 + n) + &version(&format!("twin{n}"), 2000 + n) + &dive
}

/// The text of a program with two processes, to follow the VM's own.
pub fn programs() -> impl Strategy<Value = String> {
    let methods: Vec<_> =
        (0..METHODS).map(|n| (statements(n), select(vec!["0", "0", "NEVER_COMPILE"]))).collect();
    methods.prop_map(|methods| {
        let mut text = String::from("class Cell\n");
        for class in ["Red", "Green", "Blue"] {
            text += &format!("class {class}, Cell\nmethod {class}, kind; push_literal {class}; answer; end_method\n");
        }
        for n in 0..CELLS {
            let (class, next) = (["Red", "Green", "Blue"][n % 3], (n + 1) % CELLS);
            text += &format!("object cell{n}, {class}, {}, cell{next}\n", 200 * n + 1);
        }
        let cells: Vec<String> = (0..CELLS).map(|n| format!("cell{n}")).collect();
        text += &format!("object cells, Array, {}\n", cells.join(", "));
        for (n, (body, flags)) in methods.iter().enumerate() {
            text += &method_source(n, body, flags);
        }
        let call = "push_literal cell0; push_literal cell1; tell step0, 1";
        text + &format!(
            "method Cell, dive{METHODS}, 2; push_self; answer; end_method
             method Object, main
             block 1; {call}; push_self; answer; end_block 1
             push_integer 2; push_string \"other\"; tell fork, 2
             {call}; {call}; push_literal cells; send print; answer
             end_method
             end_program 4000000\n"
        )
    })
}

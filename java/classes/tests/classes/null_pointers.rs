//! The messages of `NullPointerException` against `java`.

use std::path::Path;

use sparcwalk_classes::{Instruction, null_pointer_message};

use crate::support::{SAMPLES, compile_samples, open, printed_by};

fn assert_messages_agree(folder: &Path) {
    let class = open(folder, "Nulls").load("Nulls").unwrap().unwrap();
    let printed = printed_by(folder, "Nulls");
    let users = class.methods.iter().filter(|method| method.name.starts_with("use"));
    let mut ours: Vec<_> = users
        .map(|method| {
            let points = &method.code.as_ref().unwrap().points;
            let message = |bci| null_pointer_message(&class, method, bci);
            let first = |wanted: fn(&Instruction) -> bool| {
                message(points.iter().find(|point| wanted(&point.instruction)).unwrap().bci)
            };
            let mut all = points.iter().filter_map(|point| message(point.bci));
            let message = match method.name.as_str() {
                "useLock" => first(|it| *it == Instruction::MonitorEnter),
                // These go on to store what they read.
                "useRead" | "useIncrement" | "useChain" | "useLongChain" | "useLength"
                | "useChars" | "useUnboxing" => all.nth_back(1),
                _ => all.next_back(),
            };
            format!("{} {}", method.name, message.unwrap())
        })
        .collect();
    let mut theirs: Vec<_> = printed.lines().collect();
    ours.sort();
    theirs.sort_unstable();
    assert_eq!(ours.len(), theirs.len());
    let differences: Vec<_> = ours.iter().zip(theirs).filter(|(a, b)| a != b).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn messages_agree_with_java() {
    assert_messages_agree(&SAMPLES);
}

#[test]
fn messages_name_locals_when_the_class_does() {
    assert_messages_agree(&compile_samples("classes-named", &["-g"]));
}

//! The verifier's verdicts against those of `java`.

use sparcwalk_oracles::java;

use crate::assembly::{class, empty_class, main_class};
use crate::support::{SAMPLES, assert_refused, open, write};

const OBJECT: &str = "java/lang/Object";

#[test]
fn bytecodes_are_judged_as_java_judges_them() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::copy(SAMPLES.join("Judge.class"), folder.join("Judge.class")).unwrap();
    let lines = include_str!("bytecodes.txt").lines();
    let cases: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let names: Vec<_> = (0..cases.len()).map(|index| format!("Case{index}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    for (case, name) in cases.iter().zip(&names) {
        let case = case.replace('$', "java/lang/").replace("Self", name);
        let parts: Vec<_> = case.split(" -- ").collect();
        write(folder, &format!("{name}.class"), &class(&[name, OBJECT], parts[0], parts[1]));
    }
    let verdicts = String::from_utf8(java(folder, "Judge", &names, b"").stdout).unwrap();
    assert_eq!(verdicts.lines().count(), cases.len());
    let path = open(folder, "Judge");
    let mut faults = Vec::new();
    for ((case, name), theirs) in cases.iter().zip(names).zip(verdicts.lines()) {
        let wanted = case.rsplit(" -- ").next().unwrap();
        let stricter = wanted.strip_prefix("stricter: ");
        let ours = path.load(name).err().map(|error| error.to_string());
        let is_ours_right = match &ours {
            None => wanted == "ok",
            Some(message) => wanted != "ok" && message.contains(stricter.unwrap_or(wanted)),
        };
        let allowed: &[_] = if wanted == "ok" || stricter.is_some() {
            &["ok"]
        } else {
            &["VerifyError", "ClassFormatError"]
        };
        if !is_ours_right || !allowed.contains(&theirs) {
            faults.push(format!("{case}\n  ours: {ours:?}\n  java: {theirs}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Loads classes in order, and gives what became of the last.
fn load_last(classes: &[(String, Vec<u8>)]) -> Result<(), sparcwalk_classes::ClassError> {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "Main.class", &main_class("Main"));
    for (name, bytes) in classes {
        write(folder.path(), &format!("{name}.class"), bytes);
    }
    let path = open(folder.path(), "Main");
    let outcomes = classes.iter().map(|(name, _)| path.load(name).map(|it| drop(it.unwrap())));
    outcomes.collect::<Vec<_>>().pop().unwrap()
}

fn passing(from: &str, to: &str) -> (String, Vec<u8>) {
    let name = format!("{from}To{to}").replace('/', "_");
    let bytes = class(&[&name, OBJECT], &format!("static f(L{from};)L{to};"), "aload_0 areturn");
    (name, bytes)
}

fn extending(names: &[&str]) -> (String, Vec<u8>) {
    (names[0].to_owned(), empty_class(names))
}

#[test]
fn a_missing_class_passes_but_cannot_carry_one_real_class_to_another() {
    let (integer, string) = ("java/lang/Integer", "java/lang/String");
    let chain = [passing(integer, "Gone"), passing("Gone", "Lost"), passing("Lost", string)];
    for link in &chain {
        load_last(std::slice::from_ref(link)).unwrap();
    }
    for order in [[0, 1, 2], [2, 1, 0], [0, 2, 1]] {
        assert_refused(load_last(&order.map(|link| chain[link].clone())), "areturn: it needs");
    }
    load_last(&[passing(integer, "Gone"), passing("Gone", "java/lang/Number")]).unwrap();
    load_last(&[extending(&["Orphan", "Gone"]), passing("Orphan", string)]).unwrap();
}

#[test]
fn impossible_supertypes_are_refused() {
    let cases: [(&[&str], &str); 4] = [
        (&["A", "A"], "A inherits from itself"),
        (&["A", "java/lang/String"], "extends the final class"),
        (&["A", "java/lang/Runnable"], "extends the interface"),
        (&["A", OBJECT, "java/lang/Number"], "is not an interface"),
    ];
    for (names, cause) in cases {
        assert_refused(load_last(&[extending(names)]), cause);
    }
    let ring = [extending(&["A", "B"]), extending(&["B", "A"]), extending(&["C", "A"])];
    assert_refused(load_last(&ring[..2]), "B inherits from itself");
    assert_refused(load_last(&ring), "form a cycle");
}

#[test]
fn supertypes_may_go_256_deep() {
    let name = |depth| if depth == 0 { OBJECT.to_owned() } else { format!("C{depth}") };
    let chain: Vec<_> =
        (1..=257).map(|depth| extending(&[&name(depth), &name(depth - 1)])).collect();
    load_last(&chain[..256]).unwrap();
    assert_refused(load_last(&chain), "more than 256 deep");
}

#[test]
fn a_class_that_takes_too_long_to_verify_is_refused() {
    let body = format!("stack=8000 {} {} return", "iconst_0 ".repeat(8000), "nop ".repeat(9000));
    let slow = class(&["Slow", OBJECT], "static f()V", &body);
    assert_refused(load_last(&[("Slow".to_owned(), slow)]), "verifying takes more than");
}

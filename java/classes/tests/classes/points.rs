//! What the verifier records at each bytecode.

use sparcwalk_classes::ValueKind::{Float, Int, Long, Reference};
use sparcwalk_classes::{Code, Instruction, Signature, Type};

use crate::support::{SAMPLES, open};

fn code_of(name: &str) -> Code {
    let class = open(&SAMPLES, "Locks").load("Locks").unwrap().unwrap();
    class
        .methods
        .iter()
        .find(|method| method.name == name)
        .unwrap()
        .code
        .as_deref()
        .unwrap()
        .clone()
}

#[test]
fn locks_are_those_that_the_source_holds() {
    let mut counts = Vec::new();
    for pair in code_of("nested").points.windows(2) {
        if let (Instruction::Push(Int, held), Instruction::Invoke(..)) =
            (&pair[0].instruction, &pair[1].instruction)
        {
            assert_eq!(i64::from(pair[1].locks), *held, "at {}", pair[1].bci);
            counts.push(*held);
        }
    }
    assert!((0..=2).all(|held| counts.contains(&held)));
}

#[test]
fn a_long_is_in_the_first_of_its_slots() {
    let code = code_of("kinds");
    let call = &code.points[2];
    assert_eq!(*call.locals, [Some(Long), None, Some(Float), Some(Reference)]);
    assert_eq!(call.stack, [Some(Long), None, Some(Int)]);
    assert!(std::sync::Arc::ptr_eq(&call.locals, &code.points[0].locals));
    assert_eq!(code.line(call.bci), Some(28));
}

#[test]
fn signatures_parse() {
    let parameters = vec![Type::Reference, Type::Long, Type::Reference, Type::Boolean];
    let expected = Signature { parameters, result: Some(Type::Reference) };
    assert_eq!(Signature::parse("(J[[La/B;Z)[I", true), Some(expected));
    for bad in ["", "(", "()", "(V)V", "()VV", "(L;)V", "(La)V", "([)V", "(é)V", "I"] {
        assert_eq!(Signature::parse(bad, false), None, "{bad}");
    }
}

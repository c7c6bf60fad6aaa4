//! Methods from a line of text, however wrong.
//!
//! | Word | Meaning |
//! |---|---|
//! | `iadd`, `#7` | an opcode, a byte |
//! | `@A`, `@A.f:I`, `@A.m:()V`, `@1L` | the index of a class, a field, a method, a long |
//! | `a:`, `>a` | a label, and the offset to it |
//! | `{I,A\|J}` | a stack map frame here: locals, then stack |
//! | `catch,a,b,c,A` | a handler at `c` for `a..b`; with no class, for anything |
//! | `stack=2`, `locals=2` | the limits, which are otherwise 4 |

use std::collections::BTreeMap;

use sparcwalk_classes::{Code, Constant, Handler, Member, mnemonic};

use crate::writer::{Pool, counted, short};

/// `head` is a name and a descriptor, after `static ` if it is.
pub fn method(pool: &mut Pool, head: &str, body: &str) -> Vec<u8> {
    let mut code = Code {
        bytes: Vec::new(),
        max_locals: 4,
        max_stack: 4,
        points: Vec::new(),
        handlers: Vec::new(),
        lines: Vec::new(),
        local_names: Vec::new(),
    };
    let (mut labels, mut jumps, mut catches) = (BTreeMap::new(), Vec::new(), Vec::new());
    let (mut frames, mut earliest) = (Vec::new(), 0);
    for word in body.split_whitespace() {
        let here = code.bytes.len();
        match word.split_at(1) {
            ("#", byte) => code.bytes.push(byte.parse().unwrap()),
            ("@", name) => {
                let entry = pool.entry(&constant(name), name.starts_with("java/lang/Runnable."));
                code.bytes.extend(pool.add(entry));
            }
            (">", label) => {
                jumps.push((here, label));
                code.bytes.extend([0, 0]);
            }
            ("{", frame) => {
                let (locals, stack) = frame.trim_end_matches('}').split_once('|').unwrap();
                let (locals, stack) = (types(pool, locals), types(pool, stack));
                frames.push([&[255], &short(here - earliest)[..], &locals, &stack].concat());
                earliest = here + 1;
            }
            _ if word.ends_with(':') => {
                labels.insert(word.trim_end_matches(':'), here as u32);
            }
            _ if word.starts_with("catch,") => catches.push(word.split(',').collect::<Vec<_>>()),
            _ => match word.split_once('=') {
                Some(("stack", limit)) => code.max_stack = limit.parse().unwrap(),
                Some((_, limit)) => code.max_locals = limit.parse().unwrap(),
                None => code.bytes.push((0..=255).find(|it| mnemonic(*it) == word).expect(word)),
            },
        }
    }
    for (at, label) in jumps {
        let offset = labels[label] as i16 - (at as i16 - 1);
        code.bytes[at..][..2].copy_from_slice(&offset.to_be_bytes());
    }
    code.handlers.extend(catches.iter().map(|row| Handler {
        covers: labels[row[1]]..labels[row[2]],
        bci: labels[row[3]],
        catches: row.get(4).map(ToString::to_string),
    }));
    let map = pool.attribute("StackMapTable", &counted(&frames));
    let code = pool.code(&code, &[map]);
    let (access, head) = head.strip_prefix("static ").map_or((1, head), |rest| (9, rest));
    let (name, descriptor) = head.split_at(head.find('(').unwrap());
    pool.declare(access, name, descriptor, &[code])
}

fn constant(word: &str) -> Constant {
    let Some((path, descriptor)) = word.split_once(':') else {
        return if word == "1L" { Constant::Long(1) } else { Constant::Class(word.into()) };
    };
    let (class, name) = path.split_once('.').unwrap();
    let member = Member { class: class.into(), name: name.into(), descriptor: descriptor.into() };
    if descriptor.starts_with('(') { Constant::Method(member) } else { Constant::Field(member) }
}

fn types(pool: &mut Pool, list: &str) -> Vec<u8> {
    let simple = ["top", "I", "F", "D", "J", "null", "this"];
    let types = list.split_terminator(',').map(|name| {
        match (simple.iter().position(|it| *it == name), name.parse::<u16>()) {
            (Some(tag), _) => vec![tag as u8],
            (_, Ok(bci)) => [&[8][..], &short(bci)].concat(),
            _ => [&[7][..], &pool.class(name)].concat(),
        }
    });
    counted(&types.collect::<Vec<_>>())
}

/// A class with one method and a field `own`. `names` are it, its superclass and its interfaces.
pub fn class(names: &[&str], head: &str, body: &str) -> Vec<u8> {
    let mut pool = Pool::new(0);
    let (field, method) = (pool.declare(1, "own", "I", &[]), method(&mut pool, head, body));
    pool.finish(0x21, names, [&[field], &[method], &[]])
}

pub fn main_class(name: &str) -> Vec<u8> {
    class(&[name, "java/lang/Object"], "static main([Ljava/lang/String;)V", "return")
}

pub fn empty_class(names: &[&str]) -> Vec<u8> {
    Pool::new(0).finish(0x21, names, [&[]; 3])
}

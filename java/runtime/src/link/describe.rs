//! Describes a method in the code map: its lines, its locals and the interpreter's oop maps.

use std::collections::BTreeMap;

use sparcwalk_classes::{Code, Constant, Instruction, Invoke, Point, Signature, Type, ValueKind};
use sparcwalk_walker::code_map::{self, CodeMapFile, Kind, LineStart, Local, SlotReferences};

use super::Method;
use crate::{Jvm, Result, layout::method};

fn kind_of(stored: Type) -> Kind {
    match stored {
        Type::Boolean => Kind::Boolean,
        Type::Byte => Kind::Byte,
        Type::Char => Kind::Char,
        Type::Short => Kind::Short,
        _ => Method::kind_in_code_map(stored.kind()),
    }
}

impl Jvm<'_> {
    /// Readies a method for its first frame, inlined or not.
    pub fn prepare(&mut self, method: &Method) -> Result {
        if self.vm.walker.code_map().method_at(method.address).is_some() {
            return Ok(());
        }
        let access = method.info().access;
        let locks = match (access.is_synchronized(), access.is_static()) {
            (false, _) => 0,
            (true, false) => method::LOCKS_RECEIVER,
            (true, true) => self.mirror(method.class)?.0 as i64,
        };
        self.guest.set_int(method.address.offset(method::LOCKS), locks);
        let mut file = CodeMapFile::default();
        file.methods.push(method.description());
        self.register(file).map(drop)
    }
}

impl Method {
    pub fn kind_in_code_map(kind: ValueKind) -> Kind {
        match kind {
            ValueKind::Int => Kind::Int,
            ValueKind::Long => Kind::Long,
            ValueKind::Float => Kind::Float,
            ValueKind::Double => Kind::Double,
            ValueKind::Reference => Kind::Object,
        }
    }

    /// `Class.method (File.java:12)`.
    pub fn place(&self, bci: u32) -> String {
        let line = self.info().code.as_ref().and_then(|code| code.line(bci));
        match (&self.file.source, line) {
            (Some(source), Some(line)) => format!("{} ({source}:{line})", self.title()),
            _ => self.title(),
        }
    }

    /// The slots of arguments that the bytecode at `point` passes, if it is a call.
    pub fn arguments_at(&self, point: &Point) -> usize {
        let Instruction::Invoke(how, index) = point.instruction else { return 0 };
        let Some(Constant::Method(member)) = self.file.constants.get(&index) else { return 0 };
        Signature::parse(&member.descriptor, how != Invoke::Static).map_or(0, |it| it.slots())
    }

    fn description(&self) -> code_map::Method {
        let (info, title) = (self.info(), self.title());
        let (code, parameters) = (info.code.as_ref(), info.signature.slots() as u16);
        let lines = code.iter().flat_map(|code| &code.lines);
        let points = code.iter().flat_map(|code| &code.points);
        code_map::Method {
            name: self.name.clone(),
            title: (title != self.name).then_some(title),
            address: self.address.into(),
            bytecodes: code.map(|_| self.bytecodes.into()),
            code_length: code.map_or(0, |code| code.bytes.len() as u32),
            cache_slot: Some(self.address.offset(method::CACHE).into()),
            parameters,
            max_locals: code.map_or(parameters, |code| code.max_locals),
            max_stack: code.map_or(0, |code| code.max_stack),
            result: info.signature.result.map(kind_of),
            locals: code.map_or(Vec::new(), |code| self.lifetimes(code)),
            source: self.file.source.clone(),
            lines: lines.map(|(bci, line)| LineStart { bci: *bci, line: *line }).collect(),
            references: points.map(|point| self.oop_map(point)).collect(),
        }
    }

    fn oop_map(&self, point: &Point) -> SlotReferences {
        let references = |slots: &[Option<ValueKind>]| -> Vec<u16> {
            let slots = (0..).zip(slots);
            slots.filter(|(_, kind)| **kind == Some(ValueKind::Reference)).map(|it| it.0).collect()
        };
        let first_argument = point.stack.len().saturating_sub(self.arguments_at(point));
        let (stack, arguments) = references(&point.stack)
            .into_iter()
            .partition(|slot| usize::from(*slot) < first_argument);
        SlotReferences { bci: point.bci, locals: references(&point.locals), stack, arguments }
    }

    /// Each stretch over which a slot keeps one kind and one name.
    fn lifetimes(&self, code: &Code) -> Vec<Local> {
        let mut locals: Vec<Local> = Vec::new();
        let names: BTreeMap<_, _> =
            code.local_names.iter().map(|it| ((it.slot, it.covers.start), it)).collect();
        for slot in 0..code.max_locals {
            let unnamed = match slot == 0 && !self.info().access.is_static() {
                true => "this".to_owned(),
                false => format!("local {slot}"),
            };
            let ends =
                code.points.iter().skip(1).map(|next| next.bci).chain([code.bytes.len() as u32]);
            for (point, end) in code.points.iter().zip(ends) {
                let Some(Some(held)) = point.locals.get(usize::from(slot)) else { continue };
                let latest = names.range((slot, 0)..=(slot, point.bci)).next_back().map(|it| it.1);
                let named =
                    latest.filter(|it| it.covers.contains(&point.bci) && it.stored.kind() == *held);
                let (name, kind) = match named {
                    Some(named) => (&named.name, kind_of(named.stored)),
                    None => (&unnamed, Method::kind_in_code_map(*held)),
                };
                let same = locals
                    .last_mut()
                    .filter(|it| (it.slot, &it.name, it.kind) == (slot, name, kind));
                match same.and_then(|local| local.bcis.as_mut()) {
                    Some([_, until]) if *until == point.bci => *until = end,
                    _ => locals.push(Local {
                        slot,
                        name: name.clone(),
                        kind,
                        bcis: Some([point.bci, end]),
                    }),
                }
            }
        }
        locals
    }
}

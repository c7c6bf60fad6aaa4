//! Writes class files (JVMS 4), so that `java` can judge or run what the tests make.

use std::collections::BTreeMap;

use sparcwalk_classes::{ClassFile, Code, Constant, Member};

pub fn short(number: impl TryInto<u16>) -> [u8; 2] {
    number.try_into().ok().unwrap().to_be_bytes()
}

pub fn counted(items: &[Vec<u8>]) -> Vec<u8> {
    [&short(items.len())[..], &items.concat()].concat()
}

/// A constant pool, which grows past the places that are reserved.
pub struct Pool {
    entries: BTreeMap<u16, Vec<u8>>,
    next: u16,
}

impl Pool {
    pub fn new(reserved: u16) -> Pool {
        Pool { entries: BTreeMap::new(), next: reserved + 1 }
    }

    pub fn add(&mut self, entry: Vec<u8>) -> [u8; 2] {
        let index = self.next;
        self.next += slots(&entry);
        self.entries.insert(index, entry);
        short(index)
    }

    fn units(&mut self, units: impl Iterator<Item = u16>) -> [u8; 2] {
        let tail = |bits: u16| 0x80 | (bits & 0x3f) as u8;
        let bytes = units.flat_map(|unit| match unit {
            1..0x80 => vec![unit as u8],
            ..0x800 => vec![0xc0 | (unit >> 6) as u8, tail(unit)],
            _ => vec![0xe0 | (unit >> 12) as u8, tail(unit >> 6), tail(unit)],
        });
        let bytes: Vec<u8> = bytes.collect();
        self.add([&[1], &short(bytes.len())[..], &bytes].concat())
    }

    pub fn text(&mut self, text: &str) -> [u8; 2] {
        self.units(text.encode_utf16())
    }

    pub fn class(&mut self, name: &str) -> [u8; 2] {
        let entry = self.entry(&Constant::Class(name.to_owned()), false);
        self.add(entry)
    }

    pub fn entry(&mut self, constant: &Constant, is_of_interface: bool) -> Vec<u8> {
        let (tag, body) = match constant {
            Constant::Int(value) => (3, value.to_be_bytes().to_vec()),
            Constant::Float(bits) => (4, bits.to_be_bytes().to_vec()),
            Constant::Long(value) => (5, value.to_be_bytes().to_vec()),
            Constant::Double(bits) => (6, bits.to_be_bytes().to_vec()),
            Constant::Class(name) => (7, self.text(name).to_vec()),
            Constant::String(units) => (8, self.units(units.iter().copied()).to_vec()),
            Constant::Field(field) => (9, self.member(field)),
            Constant::Method(method) => (10 + u8::from(is_of_interface), self.member(method)),
        };
        [vec![tag], body].concat()
    }

    fn member(&mut self, Member { class, name, descriptor }: &Member) -> Vec<u8> {
        let named = [&[12], &self.text(name)[..], &self.text(descriptor)].concat();
        [self.class(class), self.add(named)].concat()
    }

    pub fn attribute(&mut self, name: &str, body: &[u8]) -> Vec<u8> {
        [&self.text(name)[..], &(body.len() as u32).to_be_bytes(), body].concat()
    }

    pub fn code(&mut self, code: &Code, attributes: &[Vec<u8>]) -> Vec<u8> {
        let handlers = code.handlers.iter().map(|handler| {
            let caught = handler.catches.as_ref().map_or([0; 2], |name| self.class(name));
            [short(handler.covers.start), short(handler.covers.end), short(handler.bci), caught]
                .concat()
        });
        let body = [
            &short(code.max_stack)[..],
            &short(code.max_locals),
            &(code.bytes.len() as u32).to_be_bytes(),
            &code.bytes,
            &counted(&handlers.collect::<Vec<_>>()),
            &counted(attributes),
        ];
        self.attribute("Code", &body.concat())
    }

    /// A field or a method.
    pub fn declare(
        &mut self,
        access: u16,
        name: &str,
        of: &str,
        attributes: &[Vec<u8>],
    ) -> Vec<u8> {
        [&short(access)[..], &self.text(name), &self.text(of), &counted(attributes)].concat()
    }

    /// `names` are the class, its superclass and its interfaces. `lists` are its fields, methods
    /// and attributes.
    pub fn finish(mut self, access: u16, names: &[&str], lists: [&[Vec<u8>]; 3]) -> Vec<u8> {
        let names: Vec<_> = names.iter().map(|name| self.class(name).to_vec()).collect();
        let mut bytes = [&[0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 61], &short(self.next)[..]].concat();
        let mut index = 1;
        while index < self.next {
            let entry = self.entries.get(&index).map_or(&[1, 0, 0][..], Vec::as_slice);
            bytes.extend(entry);
            index += slots(entry);
        }
        bytes.extend([&short(access)[..], &names[..2].concat(), &counted(&names[2..])].concat());
        bytes.extend(lists.into_iter().flat_map(counted));
        bytes
    }
}

fn slots(entry: &[u8]) -> u16 {
    if matches!(entry[0], 5 | 6) { 2 } else { 1 }
}

/// A loaded class as a runtime sees it: with no `invokedynamic`, nothing private, and no maps.
pub fn as_loaded(class: &ClassFile, is_interface: impl Fn(&str) -> bool) -> Vec<u8> {
    let mut pool = Pool::new(class.constants.keys().max().map_or(0, |last| last + 1));
    for (index, constant) in &class.constants {
        let is_of_interface = matches!(constant, Constant::Method(it) if is_interface(&it.class));
        let entry = pool.entry(constant, is_of_interface);
        pool.entries.insert(*index, entry);
    }
    let public = |access: u16| access & !0x6 | 0x1;
    let fields = class.fields.iter();
    let fields: Vec<_> =
        fields.map(|it| pool.declare(public(it.access.0), &it.name, &it.descriptor, &[])).collect();
    let methods = class.methods.iter().map(|method| {
        let code = method.code.as_deref().cloned().map(|mut code| {
            for point in &code.points {
                let opcode = &mut code.bytes[point.bci as usize];
                // The two zeros that end an invokedynamic become nops.
                *opcode = if *opcode == 0xba { 0xb8 } else { *opcode };
            }
            pool.code(&code, &[])
        });
        pool.declare(public(method.access.0), &method.name, &method.descriptor, code.as_slice())
    });
    let methods: Vec<_> = methods.collect();
    let names = [&class.name].into_iter().chain(&class.superclass).chain(&class.interfaces);
    let names: Vec<_> = names.map(String::as_str).collect();
    pool.finish(public(class.access.0), &names, [&fields, &methods, &[]])
}

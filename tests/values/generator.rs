//! Makes C programs in which every value that a variable ever has is known.

use std::{collections::BTreeMap, fmt::Write};

const PRELUDE: &str = "\
#define KEEP __attribute__((noinline))
enum colour { RED, GREEN = 5, BLUE = -2 };
volatile int _sink, _one = 1;
KEEP void _use(const volatile void *_p) { __asm__ volatile(\"\" : : \"r\"(_p) : \"memory\"); }
void *memcpy(void *_to, const void *_from, __SIZE_TYPE__ _n) {
    while (_n--) ((volatile char *)_to)[_n] = ((const char *)_from)[_n];
    return _to;
}
void *memset(void *_to, int _byte, __SIZE_TYPE__ _n) {
    while (_n--) ((volatile char *)_to)[_n] = _byte;
    return _to;
}
";

#[derive(Clone)]
enum Type {
    /// Its name, its bits, and whether it has a sign.
    Integer(&'static str, u32, bool),
    Float(&'static str),
    Complex(&'static str),
    Colour,
    Text,
    Array(Box<Type>, usize),
    /// Its name, and each member with its width if it is a bit field.
    Struct(String, Vec<(Type, Option<u32>)>),
}

/// A value as C writes it, and as a dump must.
#[derive(Clone, Debug)]
pub enum Value {
    Scalar {
        c: String,
        shown: String,
    },
    /// Each part after its label.
    Parts(Vec<(String, Value)>),
}

impl Value {
    fn number(number: i128) -> Value {
        Value::Scalar { c: format!("{number}LL"), shown: number.to_string() }
    }

    pub fn c(&self) -> String {
        match self {
            Value::Scalar { c, .. } => c.clone(),
            Value::Parts(parts) => {
                format!("{{{}}}", parts.iter().map(|it| it.1.c()).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// What is left of `text` after this value, any part of which may be marked unknown.
    pub fn strip_from<'a>(&self, text: &'a str) -> Option<&'a str> {
        text.strip_prefix("<unknown>").or_else(|| match self {
            // A string may end in bytes that are not set yet.
            Value::Scalar { shown, .. } => match text.split_once("\"...") {
                Some((start, rest)) if shown.starts_with(start) => Some(rest),
                _ => text.strip_prefix(shown.as_str()),
            },
            Value::Parts(parts) => {
                let mut rest = text;
                for (index, (label, part)) in parts.iter().enumerate() {
                    rest = rest.strip_prefix(if index == 0 { "{" } else { ", " })?;
                    rest = part.strip_from(rest.strip_prefix(label.as_str())?)?;
                }
                rest.strip_prefix('}')
            }
        })
    }
}

pub struct Generated {
    pub source: String,
    /// The values of each variable: none if it is never set. Names that begin with `_` are left out.
    pub values: BTreeMap<String, Vec<Value>>,
}

struct Generator {
    state: u64,
    names: usize,
    /// All that comes before the function being written.
    out: String,
    values: BTreeMap<String, Vec<Value>>,
}

pub fn generate(seed: u64) -> Generated {
    let mut it =
        Generator { state: seed, names: 0, out: PRELUDE.to_owned(), values: BTreeMap::new() };
    let calls: String = (0..3).map(|depth| it.call(depth)).collect();
    let source = format!("{}void _start(void) {{\n{calls}__builtin_trap();\n}}\n", it.out);
    Generated { source, values: it.values }
}

fn declaration(of: &Type, name: &str) -> String {
    match of {
        Type::Integer(it, ..) | Type::Float(it) => format!("{it} {name}"),
        Type::Complex(it) => format!("_Complex {it} {name}"),
        Type::Colour => format!("enum colour {name}"),
        Type::Text => format!("char {name}[4]"),
        Type::Array(element, length) => declaration(element, &format!("{name}[{length}]")),
        Type::Struct(it, _) => format!("struct {it} {name}"),
    }
}

impl Generator {
    fn below(&mut self, limit: u64) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 24) % limit
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn variable(&mut self, values: Vec<Value>) -> String {
        let name = self.name("v");
        self.values.insert(name.clone(), values);
        name
    }

    fn scalar(&mut self) -> Type {
        match self.below(14) {
            0 => Type::Integer("signed char", 8, true),
            1 => Type::Integer("unsigned short", 16, false),
            2 | 3 => Type::Integer("long long", 60, true),
            4 | 5 => Type::Float("float"),
            6 | 7 => Type::Float("double"),
            8 => Type::Float("long double"),
            9 => Type::Complex(["float", "double"][self.below(2) as usize]),
            10 => Type::Colour,
            _ => Type::Integer("int", 30, true),
        }
    }

    fn any_type(&mut self) -> Type {
        if self.below(3) > 0 {
            return self.scalar();
        }
        let members: Vec<_> = (0..=self.below(3))
            .map(|_| match self.below(10) {
                0 => (Type::Text, None),
                1 => (Type::Array(Box::new(self.scalar()), 2), None),
                2 | 3 => {
                    let bits = 3 + self.below(9) as u32;
                    (Type::Integer("int", bits, true), Some(bits))
                }
                4 => (self.any_type(), None),
                _ => (self.scalar(), None),
            })
            .collect();
        let name = self.name("s");
        write!(self.out, "struct {name} {{").unwrap();
        for (index, (member, bits)) in members.iter().enumerate() {
            let width = bits.map_or(String::new(), |bits| format!(" : {bits}"));
            write!(self.out, " {}{width};", declaration(member, &format!("m{index}"))).unwrap();
        }
        self.out += " };\n";
        Type::Struct(name, members)
    }

    fn value(&mut self, of: &Type) -> Value {
        let same = |text: String| Value::Scalar { c: text.clone(), shown: text };
        let mut real = || format!("{}.25", self.below(9000));
        match of {
            Type::Float(_) => same(real()),
            Type::Complex(_) => same(format!("{} + {}i", real(), real())),
            Type::Integer(_, bits, is_signed) => {
                let number =
                    i128::from((self.below(1 << 32) << 32 | self.below(1 << 32)) % (1 << bits));
                Value::number(number - if *is_signed { 1 << (bits - 1) } else { 0 })
            }
            Type::Colour => same(["GREEN", "BLUE"][self.below(2) as usize].to_owned()),
            Type::Text => same(format!("\"{}\"", 100 + self.below(900))),
            Type::Array(element, length) => {
                Value::Parts((0..*length).map(|_| (String::new(), self.value(element))).collect())
            }
            Type::Struct(_, members) => {
                let member =
                    |(index, it): (usize, &(Type, _))| (format!("m{index} = "), self.value(&it.0));
                Value::Parts(members.iter().enumerate().map(member).collect())
            }
        }
    }

    /// A global, so that the compiler cannot know the value.
    fn source_of(&mut self, of: &Type, value: &Value) -> String {
        let name = self.name("_g");
        writeln!(self.out, "{} = {};", declaration(of, &name), value.c()).unwrap();
        name
    }

    fn consume(&mut self, of: &Type, name: &str) -> String {
        match self.below(5) {
            0 => String::new(),
            1 => format!("_use(&{name});\n"),
            _ => {
                let sink = self.name("_g");
                writeln!(self.out, "{};", declaration(of, &sink)).unwrap();
                format!("{sink} = {name};\n")
            }
        }
    }

    /// Writes a function, and gives a statement that calls it.
    fn call(&mut self, depth: u32) -> String {
        let (mut parameters, mut arguments, mut live) = (Vec::new(), Vec::new(), Vec::new());
        let most = [3, 6, 18][self.below(3) as usize];
        for _ in 0..=self.below(most) {
            let of = self.any_type();
            let value = self.value(&of);
            arguments.push(self.source_of(&of, &value));
            let name = self.variable(vec![value.clone()]);
            parameters.push(declaration(&of, &name));
            live.push((of, name, value));
        }
        let body = self.block(depth, live);
        let (name, result) = (self.name("f"), self.any_type());
        let (returned, kept) = (self.value(&result), self.value(&result));
        let (returned, kept) = (self.source_of(&result, &returned), self.source_of(&result, &kept));
        let storage =
            ["KEEP", "KEEP", "KEEP", "KEEP static", "static inline"][self.below(5) as usize];
        let head = declaration(&result, &format!("{name}({})", parameters.join(", ")));
        writeln!(self.out, "{storage} {head} {{\n{body}return {returned};\n}}").unwrap();
        format!("{kept} = {name}({});\n", arguments.join(", "))
    }

    fn block(&mut self, depth: u32, mut live: Vec<(Type, String, Value)>) -> String {
        let mut text = String::new();
        for _ in 0..self.below(5) {
            let mut integers = live.iter().filter_map(|(of, name, value)| match (of, value) {
                (Type::Integer(..), Value::Scalar { shown, .. }) => {
                    Some((name.clone(), shown.parse::<i128>().ok()?))
                }
                _ => None,
            });
            let integer = integers.next_back();
            match (self.below(8), integer) {
                (0 | 1, _) if depth > 0 => text += &self.call(depth - 1),
                (2, _) if depth > 0 => {
                    let (counter, body) = (
                        self.variable((0..3).map(Value::number).collect()),
                        self.block(depth - 1, Vec::new()),
                    );
                    text += &format!(
                        "for (int {counter} = 0; {counter} <= _one; {counter}++) {{\n{body}_sink = {counter};\n}}\n"
                    );
                }
                (3, _) => {
                    let [a, b] = [0; 2].map(|_| i128::from(self.below(4000)));
                    let (name, test) = (
                        self.variable((b & 1 == 1).then(|| Value::number(a)).into_iter().collect()),
                        self.name("_g"),
                    );
                    writeln!(self.out, "int {test} = {b};").unwrap();
                    text += &format!(
                        "int {name};\nif ({test} & 1) {{ {name} = {test} + {}; _use(0); }}\n_sink = 0;\nif ({test} & 1) _sink = {name};\n",
                        a - b
                    );
                }
                (4 | 5, Some((from, number))) => {
                    let (added, is_wide) = (i128::from(self.below(999)), number.abs() >= 1 << 30);
                    let of = if is_wide {
                        Type::Integer("long long", 60, true)
                    } else {
                        Type::Integer("int", 30, true)
                    };
                    let value = Value::number(number + added);
                    let name = self.variable(vec![value.clone()]);
                    text += &format!("{} = {from} + {added};\n", declaration(&of, &name));
                    live.push((of, name, value));
                }
                _ => {
                    let of = self.any_type();
                    let value = self.value(&of);
                    let from =
                        if self.below(3) == 0 { value.c() } else { self.source_of(&of, &value) };
                    let name = self.variable(vec![value.clone()]);
                    text += &format!("{} = {from};\n", declaration(&of, &name));
                    live.push((of, name, value));
                }
            }
        }
        live.iter().for_each(|(of, name, _)| text += &self.consume(of, name));
        text
    }
}

//! Makes a caller and a callee for each of many random prototypes.
//!
//! The program makes the call whose number is its argument, and exits with 0 if every value arrived.

use std::fmt::Write;

use sparcwalk::isa::Arch;

pub struct Generated {
    pub header: String,
    pub caller: String,
    pub callee: String,
    pub calls: Vec<Call>,
}

/// `f{N}` takes the values of `a{N}_0` and so on, and returns that of `r{N}`. `named{N}` has the
/// same parameters with no `...`.
pub struct Call {
    pub prototype: String,
    pub arguments: usize,
    /// How many come before `...`.
    pub named: usize,
    pub has_result: bool,
}

#[derive(Clone)]
enum Type {
    /// An integer, with its bits.
    Integer(&'static str, u32),
    Float(&'static str),
    Pointer,
    /// Its name, and the type of each half.
    Complex(String, Box<Type>),
    Array(Box<Type>, u64),
    /// Its name, and the members that are given values.
    Record(String, Vec<Type>),
}

/// A value, as an initializer and as the path and constant of each number in it.
struct Value {
    initializer: String,
    leaves: Vec<(String, String)>,
}

struct Generator {
    state: u64,
    arch: Arch,
    header: String,
    records: usize,
    /// Whether Clang must compile it too. Only then may packing leave a struct's layout as it is.
    is_for_clang: bool,
}

impl Type {
    fn name(&self) -> &str {
        match self {
            Type::Integer(name, _) | Type::Float(name) => name,
            Type::Pointer => "void *",
            Type::Complex(name, _) | Type::Record(name, _) => name,
            Type::Array(element, _) => element.name(),
        }
    }
}

impl Generator {
    /// SplitMix64.
    fn below(&mut self, limit: u64) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) % limit
    }

    fn integer(&mut self) -> Type {
        let all = [("signed char", 8), ("short", 16), ("int", 32), ("int", 32), ("long long", 64)];
        let (name, bits) = all[self.below(5) as usize];
        Type::Integer(name, bits)
    }

    fn float(&mut self) -> Type {
        Type::Float(["float", "double"][self.below(2) as usize])
    }

    fn scalar(&mut self) -> Type {
        let complex = |half: Type| Type::Complex(format!("_Complex {}", half.name()), half.into());
        match self.below(24) {
            0..10 => self.integer(),
            10..18 => self.float(),
            18 => Type::Pointer,
            19 => Type::Float("long double"),
            20 if self.arch == Arch::V9 => Type::Integer("__int128", 128),
            20 | 21 => complex(self.integer()),
            22 if self.below(3) == 0 => complex(Type::Float("long double")),
            _ => complex(self.float()),
        }
    }

    fn record(&mut self, depth: u32) -> Type {
        let (kind, mut body, mut members) = (self.below(14), String::new(), Vec::new());
        let is_packed = kind == 0 || kind == 1;
        if is_packed && !(self.is_for_clang && kind == 1) {
            members = vec![Type::Integer("signed char", 8), Type::Integer("short", 16)];
            body = "signed char m0; short m1; ".to_owned();
        }
        // Clang 14 crashes on an empty argument in 64-bit code.
        let is_empty = kind == 2 && !(self.is_for_clang && self.arch == Arch::V9);
        let count = if is_empty { 0 } else { [1, 1, 2, 2, 2, 3, 3, 4][self.below(8) as usize] };
        for _ in 0..count {
            let (member, suffix) = match self.below(14) {
                0 if depth < 2 => (self.record(depth + 1), String::new()),
                1 => {
                    let length = 1 + self.below(3);
                    let element = if self.below(2) == 0 { self.float() } else { self.integer() };
                    (Type::Array(element.into(), length), format!("[{length}]"))
                }
                2 => {
                    let bits = 3 + self.below(20) as u32;
                    (Type::Integer("int", bits), format!(" : {bits}"))
                }
                3..6 => (self.float(), String::new()),
                _ => (self.scalar(), String::new()),
            };
            write!(body, "{} m{}{suffix}; ", member.name(), members.len()).unwrap();
            members.push(member);
        }
        let (keyword, attribute) = match kind {
            _ if is_packed => ("struct", "__attribute__((packed))"),
            3 => ("struct", "__attribute__((aligned(16)))"),
            4 => ("struct", "__attribute__((aligned(8)))"),
            5 | 6 => ("union", ""),
            _ => ("struct", ""),
        };
        members.truncate(if keyword == "union" { 1 } else { usize::MAX });
        self.records += 1;
        let name = format!("{keyword} t{}", self.records);
        writeln!(self.header, "{name} {{ {body}}} {attribute};").unwrap();
        Type::Record(name, members)
    }

    /// `odds` in 8 are records.
    fn any(&mut self, odds: u64) -> Type {
        if self.below(8) < odds { self.record(0) } else { self.scalar() }
    }

    fn value(&mut self, of: &Type, path: &str) -> Value {
        let leaf = |text: String| Value {
            leaves: vec![(path.to_owned(), text.clone())],
            initializer: text,
        };
        let joined = |values: Vec<Value>| Value {
            initializer: format!(
                "{{ {} }}",
                values.iter().map(|it| &*it.initializer).collect::<Vec<_>>().join(", ")
            ),
            leaves: values.into_iter().flat_map(|it| it.leaves).collect(),
        };
        match of {
            Type::Integer(_, 128) => {
                let [high, low] = [(); 2].map(|()| self.below(1 << 62));
                leaf(format!("((__int128){high}LL << 64 | {low}LL)"))
            }
            Type::Integer(name, bits) => {
                let bits = if self.below(3) == 0 { (*bits).min(7) } else { *bits };
                let sign = ["", "", "-"][self.below(3) as usize];
                leaf(format!("({name}){sign}{}LL", 1 + self.below((1 << (bits - 1)) - 1)))
            }
            Type::Float(name) => leaf(format!("({name})({}.0L / 7)", 1 + self.below(100_000))),
            Type::Pointer => leaf(format!("(void *){}", 1 + self.below(1 << 30))),
            Type::Complex(name, half) => {
                let real = self.value(half, &format!("__real__ {path}"));
                let imaginary = self.value(half, &format!("__imag__ {path}"));
                let (a, b) = (&real.initializer, &imaginary.initializer);
                let initializer = format!("({name})({a} + {b} * 1i)");
                Value { initializer, leaves: [real.leaves, imaginary.leaves].concat() }
            }
            Type::Array(element, length) => joined(
                (0..*length).map(|it| self.value(element, &format!("{path}[{it}]"))).collect(),
            ),
            Type::Record(_, members) => {
                let members = members.iter().enumerate();
                joined(
                    members
                        .map(|(it, member)| self.value(member, &format!("{path}.m{it}")))
                        .collect(),
                )
            }
        }
    }

    /// A statement that counts in `bad` each number of `value` that `name` does not have.
    fn comparison(&mut self, value: &Value, name: &str) -> String {
        let form = self.below(2);
        let each = value.leaves.iter().map(|(path, constant)| {
            let path = path.replace('@', name);
            match form {
                0 => format!("bad += {path} != {constant}; "),
                _ => format!("if ({path} != {constant}) bad = 1; "),
            }
        });
        each.collect()
    }

    fn call(&mut self, n: usize, out: &mut Generated) {
        let count = [1, 1, 2, 2, 3, 3, 4, 5, 7, 9, 12, 18][self.below(12) as usize];
        let named = if self.below(5) == 0 { 1 + self.below(count) } else { count } as usize;
        let is_variadic = named < count as usize;
        let odds = if count > 5 { 1 } else { 3 };
        let mut types: Vec<Type> = (0..count).map(|_| self.any(odds)).collect();
        for promoted in types.iter_mut().skip(if is_variadic { named - 1 } else { named }) {
            match promoted {
                Type::Integer(_, ..32) => *promoted = Type::Integer("int", 32),
                Type::Float("float") => *promoted = Type::Float("double"),
                _ => {}
            }
        }
        let result = (self.below(4) > 0).then(|| self.any(3));
        let returns = result.as_ref().map_or("void", Type::name);
        let all: Vec<_> =
            types.iter().enumerate().map(|(i, it)| format!("{} p{i}", it.name())).collect();
        let dots = if is_variadic { ", ..." } else { "" };
        let prototype = format!("{returns} f{n}({}{dots})", all[..named].join(", "));
        writeln!(self.header, "{prototype};").unwrap();

        let (mut before, mut passed, mut after, mut body) =
            (String::new(), Vec::new(), String::new(), String::new());
        if is_variadic {
            write!(body, "va_list rest; va_start(rest, p{}); ", named - 1).unwrap();
        }
        // The callee compares its arguments, or keeps them for the caller to compare.
        let keeps = self.below(3) == 0;
        for (i, of) in types.iter().enumerate() {
            let (value, name) = (self.value(of, "@"), of.name());
            writeln!(out.caller, "{name} a{n}_{i} = {};", value.initializer).unwrap();
            if self.below(2) == 0 {
                write!(before, "{name} v{i} = {}; ", value.initializer).unwrap();
                passed.push(format!("v{i}"));
            } else {
                passed.push(format!("a{n}_{i}"));
            }
            if i >= named {
                write!(body, "{name} p{i} = va_arg(rest, {name}); ").unwrap();
            }
            if keeps {
                writeln!(self.header, "extern {name} kept{n}_{i};").unwrap();
                writeln!(out.callee, "{name} kept{n}_{i};").unwrap();
                write!(body, "kept{n}_{i} = p{i}; ").unwrap();
                after += &self.comparison(&value, &format!("kept{n}_{i}"));
            } else {
                body += &self.comparison(&value, &format!("p{i}"));
            }
        }
        let mut call = format!("f{n}({});", passed.join(", "));
        if let Some(of) = &result {
            let value = self.value(of, "@");
            writeln!(out.callee, "{returns} r{n} = {};", value.initializer).unwrap();
            match self.below(2) {
                0 => write!(body, "return r{n};").unwrap(),
                _ => write!(body, "{returns} r = {}; return r;", value.initializer).unwrap(),
            }
            call = format!("{returns} r = {call} {}", self.comparison(&value, "r"));
        }
        // An earlier call leaves values in the argument registers.
        let litter = ["", "litter(1, 2, 3, 4, 5, 6, 7, 8.0, 9.0); "][self.below(2) as usize];
        writeln!(out.caller, "void call{n}(void) {{ {litter}{before}{call} {after}}}").unwrap();
        writeln!(out.callee, "{prototype} {{ {body} }}").unwrap();
        writeln!(out.callee, "{returns} named{n}({}) {{ for (;;); }}", all.join(", ")).unwrap();
        out.calls.push(Call {
            prototype,
            arguments: types.len(),
            named,
            has_result: result.is_some(),
        });
    }
}

pub fn generate(seed: u64, arch: Arch, calls: usize, is_for_clang: bool) -> Generated {
    const LITTER: &str =
        "void litter(int a, int b, int c, int d, int e, int f, long g, double h, double i)";
    let header = format!("#include <stdarg.h>\nextern int bad;\n{LITTER};\n");
    let mut generator = Generator { state: seed << 32, arch, header, records: 0, is_for_clang };
    let mut out = Generated {
        header: String::new(),
        caller: "#include \"calls.h\"\nint bad;\nint atoi(const char *);\n".to_owned(),
        callee: format!("#include \"calls.h\"\n{LITTER} {{ bad += a + f + g + h + i != 31; }}\n"),
        calls: Vec::new(),
    };
    (0..calls).for_each(|n| generator.call(n, &mut out));
    let table: String = (0..calls).map(|n| format!("call{n}, ")).collect();
    writeln!(out.caller, "void (*calls[])(void) = {{ {table}}};").unwrap();
    out.caller +=
        "int main(int count, char **words) { calls[atoi(words[1])](); return bad != 0; }\n";
    Generated { header: generator.header, ..out }
}

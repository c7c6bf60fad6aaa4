//! Seeded random Java programs that always compile, end, and print the same checksums on any JVM.
//!
//! A method calls only those before it, and within a budget, so a run is short. Rare branches and
//! two subclasses first come into play after round 300, when the code around them is hot.

const METHODS: usize = 7;
/// Roughly how many expression nodes one call of a method may evaluate.
const METHOD_BUDGET: usize = 60;
const ROUNDS: usize = 380;
const FIRST_RARE_ROUND: usize = 301;
const TYPES: [&str; 4] = ["int", "long", "float", "double"];

/// The source of the public class `Generated<seed>`.
pub fn program(seed: u64) -> String {
    let mut generator = Generator { state: seed, ..Generator::default() };
    let nodes = generator.node_classes();
    let methods: String = (0..METHODS).map(|_| generator.method()).collect();
    let main = generator.main();
    format!("public class Generated{seed} {{{STATE}{nodes}{methods}{main}}}\n")
}

/// Each type has a static, an array and a field of `Node`, named after it. NaN has one checksum.
const STATE: &str = "
static int round, intStatic = 1;
static long sum, longStatic = 2;
static float floatStatic = 3;
static double doubleStatic = 4;
static int[] intArray = new int[8];
static long[] longArray = new long[8];
static float[] floatArray = new float[8];
static double[] doubleArray = new double[8];
static Node[] nodes = {new Node(), new Node(), new Node(), new Node()};
static final RuntimeException FAILURE = new IllegalStateException();
static void mix(long value) { sum = (sum ^ sum >>> 29) * 31 + value; }
static void mix(double value) { mix(Double.doubleToLongBits(value)); }
static class Late {
static Object first() { return new First(); }
static Object second() { return new Second(); }
}
";

type Type = &'static str;

fn is_whole(kind: Type) -> bool {
    kind == "int" || kind == "long"
}

#[derive(Clone)]
struct Method {
    result: Type,
    parameters: Vec<Type>,
    cost: usize,
}

#[derive(Default)]
struct Generator {
    state: u64,
    methods: Vec<Method>,
    /// The variables in scope.
    locals: Vec<(Type, String)>,
    names: usize,
    /// What the method in hand costs so far, and how often the place in hand runs in it.
    cost: usize,
    turns: usize,
    /// False in the virtual methods, which must not call one another.
    may_call: bool,
}

impl Generator {
    /// SplitMix64, reduced to `0..bound`.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.state;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn rare_round(&mut self) -> usize {
        FIRST_RARE_ROUND + self.below(ROUNDS - FIRST_RARE_ROUND - 10)
    }

    /// Starts a method, and gives its parameter list.
    fn begin(&mut self, parameters: &[Type]) -> String {
        self.cost = 0;
        self.turns = 1;
        self.locals = parameters.iter().map(|&kind| (kind, self.fresh_name())).collect();
        let list: Vec<_> =
            self.locals.iter().map(|(kind, name)| format!("{kind} {name}")).collect();
        list.join(", ")
    }

    fn node_classes(&mut self) -> String {
        let mut text = String::new();
        for class in ["Node", "First extends Node", "Second extends First"] {
            text += &format!("static class {class} {{\n");
            if class == "Node" {
                text += "int intField = round; long longField = sum; float floatField = 1.5f;\n";
                text += "double doubleField = round / 8.0; Node link;\n";
            }
            for kind in TYPES {
                if class != "Node" && self.below(4) == 0 {
                    continue;
                }
                let parameters = self.begin(&[kind]);
                let lock = self.pick(&["", "", "", "synchronized "]);
                let value = self.expression(kind, 1);
                text += &format!(
                    "{lock}{kind} {kind}Method({parameters}) {{ return {kind}Field + {value}; }}\n"
                );
            }
            text += "}\n";
        }
        self.may_call = true;
        text
    }

    fn method(&mut self) -> String {
        let index = self.methods.len();
        let result = self.pick(&TYPES);
        let count = self.pick(&[0, 1, 2, 2, 3, 4, 8]);
        let parameters: Vec<_> = (0..count).map(|_| self.pick(&TYPES)).collect();
        let list = self.begin(&parameters);
        let lock = self.pick(&["", "", "", "", "synchronized "]);
        // The first methods are the smallest, so that they are inlined.
        let body = self.statements(index.div_ceil(2), index.min(2), Some(result));
        let value = self.expression(result, 2);
        self.methods.push(Method { result, parameters, cost: self.cost });
        format!("static {lock}{result} m{index}({list}) {{\n{body}return {value};\n}}\n")
    }

    fn main(&mut self) -> String {
        self.begin(&TYPES);
        let locals = self.locals.clone();
        let mut text = "public static void main(String[] args) {\n".to_string();
        for (kind, name) in &locals {
            text += &format!("{kind} {name} = {};\n", self.literal(kind));
        }
        text += &format!("for (round = 0; round < {ROUNDS}; round++) {{\n");
        for (slot, class) in ["first", "second"].iter().enumerate() {
            let round = self.rare_round();
            text += &format!("if (round >= {round}) nodes[{slot}] = (Node) Late.{class}();\n");
        }
        let mut steps = vec![self.block(2, None)];
        for index in METHODS - 2..METHODS {
            steps.push(format!("mix({});\n", self.call(index, 0)));
        }
        for step in steps {
            text += &format!("try {{\n{step}}} catch (RuntimeException e) {{ mix(round); }}\n");
        }
        // Without fresh values, infinities and NaN would soon be all that is left.
        text += "floatStatic = floatArray[round & 7] = (short) sum / 16f;\n";
        text += "doubleStatic = doubleArray[round & 7] = (int) sum / 1024.0;\n";
        text += "nodes[round & 3].floatField = round; nodes[round & 3].doubleField = -round;\n";
        text += "if (round % 60 == 0) System.out.println(round + \" \" + sum);\n}\n";
        for (kind, name) in &locals {
            text += &format!("mix({name}); mix({kind}Static);\n");
            text += &format!("for ({kind} element : {kind}Array) mix(element);\n");
            text += &format!("for (Node node : nodes) mix(node.{kind}Field);\n");
        }
        text + "System.out.println(sum);\n}\n"
    }

    fn statements(&mut self, count: usize, depth: usize, result: Option<Type>) -> String {
        (0..count).map(|_| self.statement(depth, result)).collect()
    }

    fn block(&mut self, depth: usize, result: Option<Type>) -> String {
        let outer = self.locals.len();
        let count = 1 + self.below(2);
        let body = self.statements(count, depth - 1, result);
        self.locals.truncate(outer);
        format!("{{\n{body}}}\n")
    }

    /// Every statement can complete normally, so javac finds none unreachable.
    fn statement(&mut self, depth: usize, result: Option<Type>) -> String {
        if depth == 0 || self.cost > METHOD_BUDGET {
            return self.simple_statement(result);
        }
        let block = |generator: &mut Self| generator.block(depth, result);
        match self.below(10) {
            0 => format!("if ({}) {}else {}", self.condition(1), block(self), block(self)),
            1 => {
                // A rare block costs next to nothing.
                let (cost, round) = (self.cost, self.rare_round());
                let body = block(self);
                self.cost = cost;
                format!("if (round == {round}) {body}")
            }
            2 => {
                let (name, turns) = (self.fresh_name(), 2 + self.below(2));
                self.turns *= turns;
                let (test, jump) = (self.condition(0), self.word("break continue"));
                let body = block(self);
                self.turns /= turns;
                format!(
                    "for (int {name} = 0; {name} < {turns}; {name}++) {{\n\
                     if ({name} == 1 && {test}) {jump};\nmix({name});\n{body}}}\n"
                )
            }
            3 => {
                let stride = self.pick(&[1, 1000]);
                let mut text =
                    format!("switch ({} % 4 * {stride}) {{\n", self.expression("int", 1));
                for key in [-1, 0, 2] {
                    let body = self.block(1, result);
                    let end = self.pick(&["break;\n", "break;\n", ""]);
                    text += &format!("case {}: {body}{end}", key * stride);
                }
                text + "default: mix(7);\n}\n"
            }
            4 | 5 => {
                let caught =
                    self.word("ArithmeticException IllegalStateException RuntimeException");
                let name = self.fresh_name();
                format!("try {}catch ({caught} {name}) {}", block(self), block(self))
            }
            6 => format!("try {}finally {}", block(self), block(self)),
            7 => format!("synchronized ({}) {}", self.node(), block(self)),
            _ => self.simple_statement(result),
        }
    }

    fn simple_statement(&mut self, result: Option<Type>) -> String {
        let kind = self.pick(&TYPES);
        match (self.below(12), result) {
            (0..=2, _) => {
                let (value, name) = (self.expression(kind, 2), self.fresh_name());
                self.locals.push((kind, name.clone()));
                format!("{kind} {name} = {value};\n")
            }
            (3, _) => format!("mix({});\n", self.expression(kind, 2)),
            (4, _) => format!("{} = new Node();\n", self.word("nodes[2] nodes[3] nodes[2].link")),
            (5, _) => format!("{kind}Array = {kind}Array.clone();\n"),
            (6, _) => format!(
                "if (round > {} && {}) throw FAILURE;\n",
                self.rare_round(),
                self.condition(0)
            ),
            (7, Some(result)) => {
                format!("if ({}) return {};\n", self.condition(0), self.expression(result, 1))
            }
            _ => format!("{};\n", self.assignment(kind, 2)),
        }
    }

    fn assignment(&mut self, kind: Type, depth: usize) -> String {
        let operator = self.word(if is_whole(kind) { "= += -= ^= *=" } else { "= += -= *=" });
        format!("{} {operator} {}", self.place(kind), self.expression(kind, depth))
    }

    fn node(&mut self) -> &'static str {
        self.word("nodes[0] nodes[1] nodes[2] nodes[round&3]")
    }

    fn place(&mut self, kind: Type) -> String {
        let locals: Vec<_> = self.locals.iter().filter(|local| local.0 == kind).cloned().collect();
        match self.below(7) {
            0..=3 if !locals.is_empty() => self.pick(&locals).1,
            0 | 4 => format!("{kind}Array[{} & 7]", self.word("round intStatic (int)sum 3")),
            1 | 5 => format!("{}.{kind}Field", self.node()),
            _ => format!("{kind}Static"),
        }
    }

    fn literal(&mut self, kind: Type) -> String {
        let value = self.word(match kind {
            "int" => "0 1 -1 3 31 33 -100 4095 4096 -4097 0x12345678 0x7fffffff 0x80000000",
            "long" => "0L 1L -1L 63L 0x80000000L 0xffffffffL 0x123456789abcdefL Long.MIN_VALUE",
            "float" => "0f -0f 1f 2f 0.1f -2.5f 7.75f 16777216f 1e-20f 3e9f",
            _ => "0.0 -0.0 1.0 0.1 -2.5 1000.125 4294967296.5 1e19 1e-200",
        });
        format!("({value})")
    }

    fn condition(&mut self, depth: usize) -> String {
        let kind = self.pick(&TYPES);
        match self.below(8) {
            0 if depth > 0 => {
                format!("({} {} {})", self.condition(0), self.word("&& || ^"), self.condition(0))
            }
            1 => format!("(round >= {})", self.rare_round()),
            2 => format!("({}.link == null)", self.node()),
            _ => {
                let left = self.expression(kind, depth);
                let operator = self.word("< <= > >= == !=");
                format!("{}({left} {operator} {})", self.pick(&["", "!"]), self.expression(kind, 0))
            }
        }
    }

    fn call(&mut self, index: usize, depth: usize) -> String {
        let Method { parameters, cost, .. } = self.methods[index].clone();
        self.cost += cost * self.turns;
        let arguments: Vec<_> =
            parameters.iter().map(|kind| self.expression(kind, depth)).collect();
        format!("m{index}({})", arguments.join(", "))
    }

    fn expression(&mut self, kind: Type, depth: usize) -> String {
        self.cost += self.turns;
        if depth == 0 {
            return if self.below(4) == 0 { self.literal(kind) } else { self.place(kind) };
        }
        let operand = |generator: &mut Self| generator.expression(kind, depth - 1);
        match self.below(16) {
            0 | 1 => {
                let (source, through) = (self.pick(&TYPES), self.word("byte short char int long"));
                let narrowing =
                    if self.below(3) == 0 { format!("({through}) ") } else { String::new() };
                format!("(({kind}) {narrowing}{})", self.expression(source, depth - 1))
            }
            2 => format!("({} ? {} : {})", self.condition(depth - 1), operand(self), operand(self)),
            3 => format!("({})", self.assignment(kind, depth - 1)),
            4 => format!("({}{})", self.place(kind), self.word("++ --")),
            5 => format!(
                "({}{})",
                self.word(if is_whole(kind) { "- ~" } else { "-" }),
                operand(self)
            ),
            6 if is_whole(kind) => {
                // Half of the divisors may be zero, but only late.
                let guard = if self.below(2) == 0 { 1 } else { 0 };
                let (dividend, operator) = (operand(self), self.word("/ %"));
                let (divisor, round) = (operand(self), self.rare_round());
                format!(
                    "({dividend} {operator} (round < {round} ? {divisor} | 1 : round & 3 | {guard}))"
                )
            }
            7 | 8 if self.may_call => {
                self.cost += 4 * self.turns;
                format!("{}.{kind}Method({})", self.node(), operand(self))
            }
            9..=11 if !self.methods.is_empty() => {
                let index = self.below(self.methods.len());
                let Method { result, cost, .. } = self.methods[index];
                if self.cost + cost * self.turns > METHOD_BUDGET {
                    return operand(self);
                }
                let cast = if result == kind { String::new() } else { format!("({kind}) ") };
                format!("({cast}{})", self.call(index, depth - 1))
            }
            _ => {
                let operators =
                    if is_whole(kind) { "+ - * & | ^ << >> >>>" } else { "+ - + - * / %" };
                format!("({} {} {})", operand(self), self.word(operators), operand(self))
            }
        }
    }
}

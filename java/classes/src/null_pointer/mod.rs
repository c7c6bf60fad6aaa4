//! The message of a `NullPointerException`, worded as Java 17 words it (JEP 358).

mod origins;

use std::iter::repeat_n;

use origins::{Origins, trace};

use crate::types::{CONSTRUCTOR, FieldType, MethodType, OBJECT, STRING, dotted};
use crate::{
    ClassFile, Code, Constant, ConstantIndex, Instruction, Invoke, Member, Method, Type, ValueKind,
};

/// How many links of a chain such as `a.b[0].c` are shown.
const LINKS: u8 = 5;
/// Indexes within indexes are not links, so the parts of an expression are counted as well.
const PARTS: u8 = 100;

/// What `java` says of a null reference that the instruction at `bci` used.
///
/// `None` if that instruction uses no reference, or is in a hidden class.
pub fn null_pointer_message(class: &ClassFile, method: &Method, bci: u32) -> Option<String> {
    let code = method.code.as_ref().filter(|_| !class.is_hidden)?;
    let index = code.index_of(bci)?;
    let (action, depth) = action(class, &code.points[index].instruction)?;
    let origins = trace(class, code, index);
    let mut speller = Speller { class, method, code, origins, parts_left: PARTS };
    let Some(expression) = speller.operand(index, depth, LINKS) else { return Some(action) };
    let source = &code.points[speller.source(index, depth)?].instruction;
    let lead = if matches!(source, Instruction::Invoke(..)) { "the return value of " } else { "" };
    Some(format!("{action} because {lead}\"{expression}\" is null"))
}

/// What could not be done, and how many slots lie above the reference.
fn action(class: &ClassFile, instruction: &Instruction) -> Option<(String, usize)> {
    use Instruction::*;
    let elements = |stored: Type| match stored {
        Type::Byte => "byte/boolean",
        _ => stored.keyword(),
    };
    let (action, depth) = match *instruction {
        ArrayLoad(stored) => (format!("load from {} array", elements(stored)), 1),
        ArrayStore(stored) => {
            (format!("store to {} array", elements(stored)), 1 + stored.kind().slots())
        }
        ArrayLength => ("read the array length".to_owned(), 0),
        Throw => ("throw exception".to_owned(), 0),
        MonitorEnter => ("enter synchronized block".to_owned(), 0),
        MonitorExit => ("exit synchronized block".to_owned(), 0),
        GetField(index) => (format!("read field \"{}\"", member(class, index)?.name), 0),
        PutField(index) => {
            let Member { name, descriptor, .. } = member(class, index)?;
            (format!("assign field \"{name}\""), Type::of(descriptor)?.kind().slots())
        }
        Invoke(how, index) if how != self::Invoke::Static => {
            let called = member(class, index).filter(|called| called.name != CONSTRUCTOR)?;
            let depth = MethodType::parse(&called.descriptor)?.slots();
            (format!("invoke \"{}\"", method_name(called)?), depth)
        }
        _ => return None,
    };
    Some((format!("Cannot {action}"), depth))
}

fn member(class: &ClassFile, index: ConstantIndex) -> Option<&Member> {
    match class.constants.get(&index)? {
        Constant::Field(member) | Constant::Method(member) => Some(member),
        _ => None,
    }
}

fn qualified(Member { class, name, .. }: &Member) -> String {
    let class = match class.as_str() {
        OBJECT => "Object",
        STRING => "String",
        other => other,
    };
    format!("{}.{name}", dotted(class))
}

fn method_name(method: &Member) -> Option<String> {
    // Here `java` shortens whatever begins with either name, StringBuilder included.
    let shortened = |parameter: FieldType| {
        let name = parameter.spelled();
        let short = name.strip_prefix("java.lang.");
        let short = short.filter(|rest| rest.starts_with("Object") || rest.starts_with("String"));
        short.unwrap_or(&name).to_owned()
    };
    let parameters = MethodType::parse(&method.descriptor)?.parameters;
    let parameters: Vec<_> = parameters.into_iter().map(shortened).collect();
    Some(format!("{}({})", qualified(method), parameters.join(", ")))
}

/// Turns the bytecodes that made a value back into Java.
struct Speller<'a> {
    class: &'a ClassFile,
    method: &'a Method,
    code: &'a Code,
    origins: Vec<Origins>,
    parts_left: u8,
}

impl Speller<'_> {
    fn source(&self, user: usize, depth: usize) -> Option<usize> {
        self.origins[user].stack.iter().nth_back(depth)?.map(usize::from)
    }

    /// The value `depth` slots down the stack at the point `user`.
    fn operand(&mut self, user: usize, depth: usize, links: u8) -> Option<String> {
        use Instruction::*;
        self.parts_left = self.parts_left.checked_sub(1)?;
        let (source, fewer) = (self.source(user, depth)?, links.checked_sub(1)?);
        let point = &self.code.points[source];
        Some(match point.instruction {
            Push(ValueKind::Reference, _) => "null".to_owned(),
            // `java` reads the operand of a sipush as unsigned.
            Push(_, number @ ..-128) => (number as u16).to_string(),
            Push(_, number) => number.to_string(),
            Load(_, local) => self.local(local, point.bci, self.origins[user].is_untouched(local)),
            ArrayLoad(Type::Int | Type::Reference) => {
                let array = self.operand(source, 1, fewer).unwrap_or_else(|| "<array>".into());
                let index = self.operand(source, 0, links).unwrap_or_else(|| "...".into());
                format!("{array}[{index}]")
            }
            GetStatic(index) => qualified(member(self.class, index)?),
            GetField(index) => {
                let owner = self.operand(source, 0, fewer).map(|owner| owner + ".");
                owner.unwrap_or_default() + &member(self.class, index)?.name
            }
            Invoke(_, index) => method_name(member(self.class, index)?)?,
            _ => return None,
        })
    }

    fn local(&self, slot: u16, bci: u32, is_untouched: bool) -> String {
        let mut names = self.code.local_names.iter();
        if let Some(named) = names.find(|named| named.slot == slot && named.covers.contains(&bci)) {
            return named.name.clone();
        }
        let parameters = self.method.signature.parameters.iter();
        let first = usize::from(self.method.access.is_static());
        let mut numbers =
            parameters.zip(first..).flat_map(|(it, n)| repeat_n(n, it.kind().slots()));
        match numbers.nth(slot.into()).filter(|_| is_untouched) {
            Some(0) => "this".to_owned(),
            Some(number) => format!("<parameter{number}>"),
            None => format!("<local{slot}>"),
        }
    }
}

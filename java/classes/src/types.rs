//! Descriptors taken apart, with the class names that [`Type`] leaves out.

use std::fmt;

use crate::Type;
use crate::error::Checked;

pub const OBJECT: &str = "java/lang/Object";
pub const STRING: &str = "java/lang/String";
pub const THROWABLE: &str = "java/lang/Throwable";
pub const SERIALIZABLE: &str = "java/io/Serializable";
pub const CONSTRUCTOR: &str = "<init>";
pub const INITIALIZER: &str = "<clinit>";

/// The names that go with a primitive type.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Primitive {
    pub descriptor: &'static str,
    pub keyword: &'static str,
    pub wrapper: &'static str,
}

const fn primitive(
    descriptor: &'static str,
    keyword: &'static str,
    wrapper: &'static str,
) -> Primitive {
    Primitive { descriptor, keyword, wrapper }
}

pub static PRIMITIVES: [Primitive; 8] = [
    primitive("Z", "boolean", "java/lang/Boolean"),
    primitive("B", "byte", "java/lang/Byte"),
    primitive("C", "char", "java/lang/Character"),
    primitive("S", "short", "java/lang/Short"),
    primitive("I", "int", "java/lang/Integer"),
    primitive("J", "long", "java/lang/Long"),
    primitive("F", "float", "java/lang/Float"),
    primitive("D", "double", "java/lang/Double"),
];

impl Primitive {
    pub fn of(stored: Type) -> Option<&'static Primitive> {
        PRIMITIVES.iter().find(|primitive| Type::of(primitive.descriptor) == Some(stored))
    }

    pub fn field_type(&'static self) -> FieldType<'static> {
        FieldType { dimensions: 0, element: Element::Primitive(self) }
    }
}

/// What is left of a type without its array dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element<'a> {
    Primitive(&'static Primitive),
    Class(&'a str),
}

/// The type of a field, a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldType<'a> {
    dimensions: u8,
    element: Element<'a>,
}

impl<'a> FieldType<'a> {
    pub const fn class(name: &'a str) -> Self {
        FieldType { dimensions: 0, element: Element::Class(name) }
    }

    /// The type at the start of `text`, and the rest.
    fn split(text: &'a str) -> Option<(Self, &'a str)> {
        let bare = text.trim_start_matches('[');
        let dimensions = u8::try_from(text.len() - bare.len()).ok()?;
        let (element, rest) = match bare.split_at_checked(1)? {
            ("L", rest) => {
                let (name, rest) = rest.split_once(';')?;
                (is_class_name(name).then_some(Element::Class(name))?, rest)
            }
            (letter, rest) => {
                let found = PRIMITIVES.iter().find(|primitive| primitive.descriptor == letter)?;
                (Element::Primitive(found), rest)
            }
        };
        Some((FieldType { dimensions, element }, rest))
    }

    pub fn parse(descriptor: &'a str) -> Checked<Self> {
        match Self::split(descriptor) {
            Some((parsed, "")) => Ok(parsed),
            _ => Err(format!("{descriptor} is not a type")),
        }
    }

    /// The type that a class constant names: a class, or an array by its descriptor.
    pub fn named(name: &'a str) -> Checked<Self> {
        if is_class_name(name) { Ok(Self::class(name)) } else { Self::parse(name) }
    }

    /// The inverse of [`FieldType::named`].
    pub fn name(self) -> String {
        self.as_class().map_or_else(|| self.to_string(), str::to_owned)
    }

    pub fn as_class(self) -> Option<&'a str> {
        match self {
            FieldType { dimensions: 0, element: Element::Class(name) } => Some(name),
            _ => None,
        }
    }

    pub fn as_primitive(self) -> Option<&'static Primitive> {
        match self {
            FieldType { dimensions: 0, element: Element::Primitive(primitive) } => Some(primitive),
            _ => None,
        }
    }

    pub fn stored(self) -> Type {
        let primitive = self.as_primitive().and_then(|primitive| Type::of(primitive.descriptor));
        primitive.unwrap_or(Type::Reference)
    }

    pub fn dimensions(self) -> u8 {
        self.dimensions
    }

    pub fn component(self) -> Option<Self> {
        Some(FieldType { dimensions: self.dimensions.checked_sub(1)?, ..self })
    }

    pub fn array(self) -> Checked<Self> {
        let dimensions = self.dimensions.checked_add(1).ok_or("more than 255 dimensions")?;
        Ok(FieldType { dimensions, ..self })
    }

    /// As Java source spells it: `java.lang.String[]`.
    pub fn spelled(self) -> String {
        let element = match self.element {
            Element::Primitive(primitive) => primitive.keyword.to_owned(),
            Element::Class(name) => name.replace('/', "."),
        };
        element + &"[]".repeat(self.dimensions.into())
    }
}

/// Writes the descriptor.
impl fmt::Display for FieldType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&"[".repeat(self.dimensions.into()))?;
        match self.element {
            Element::Primitive(primitive) => f.write_str(primitive.descriptor),
            Element::Class(name) => write!(f, "L{name};"),
        }
    }
}

/// The type of a method, without its receiver.
#[derive(Clone, Debug)]
pub struct MethodType<'a> {
    pub parameters: Vec<FieldType<'a>>,
    pub result: Option<FieldType<'a>>,
}

impl<'a> MethodType<'a> {
    pub fn parse(descriptor: &'a str) -> Option<Self> {
        let mut rest = descriptor.strip_prefix('(')?;
        let mut parameters = Vec::new();
        while !rest.starts_with(')') {
            let (parameter, after) = FieldType::split(rest)?;
            parameters.push(parameter);
            rest = after;
        }
        let result = if rest == ")V" { None } else { Some(FieldType::parse(&rest[1..]).ok()?) };
        Some(MethodType { parameters, result })
    }

    /// Also refuses more parameters than a method may have (JVMS 4.3.3).
    pub fn checked(descriptor: &'a str, has_receiver: bool) -> Checked<Self> {
        let parsed = Self::parse(descriptor);
        let parsed = parsed.ok_or_else(|| format!("{descriptor} is not a method's type"))?;
        if parsed.slots() + usize::from(has_receiver) > 255 {
            return Err("the parameters take more than 255 slots".to_owned());
        }
        Ok(parsed)
    }

    pub fn slots(&self) -> usize {
        self.parameters.iter().map(|parameter| parameter.stored().kind().slots()).sum()
    }
}

/// Whether this is a class's name in internal form (JVMS 4.2.1).
pub fn is_class_name(name: &str) -> bool {
    name.split('/').all(|part| !part.is_empty() && !part.contains(['.', ';', '[']))
}

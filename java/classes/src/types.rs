//! Descriptors taken apart, with the class names that [`Type`] leaves out.

use std::fmt;

use crate::Type;
use crate::error::{Cause, Checked, ensure};

pub const OBJECT: &str = "java/lang/Object";
pub const STRING: &str = "java/lang/String";
pub const THROWABLE: &str = "java/lang/Throwable";
pub const SERIALIZABLE: &str = "java/io/Serializable";
pub const CONSTRUCTOR: &str = "<init>";
pub const INITIALIZER: &str = "<clinit>";

/// What is left of a type without its array dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element<'a> {
    /// Any but [`Type::Reference`].
    Primitive(Type),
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

    /// `None` for [`Type::Reference`].
    pub fn primitive(stored: Type) -> Option<Self> {
        (stored != Type::Reference)
            .then_some(FieldType { dimensions: 0, element: Element::Primitive(stored) })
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
            (letter, rest) => (Element::Primitive(Type::of(letter)?), rest),
        };
        Some((FieldType { dimensions, element }, rest))
    }

    pub fn parse(descriptor: &'a str) -> Checked<Self> {
        match Self::split(descriptor) {
            Some((parsed, "")) => Ok(parsed),
            _ => Err(Cause::BadFieldType(descriptor.to_owned())),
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

    pub fn is_primitive(self) -> bool {
        self.stored() != Type::Reference
    }

    pub fn stored(self) -> Type {
        match self {
            FieldType { dimensions: 0, element: Element::Primitive(stored) } => stored,
            _ => Type::Reference,
        }
    }

    pub fn dimensions(self) -> u8 {
        self.dimensions
    }

    pub fn component(self) -> Option<Self> {
        Some(FieldType { dimensions: self.dimensions.checked_sub(1)?, ..self })
    }

    pub fn array(self) -> Checked<Self> {
        let dimensions = self.dimensions.checked_add(1).ok_or(Cause::TooManyDimensions)?;
        Ok(FieldType { dimensions, ..self })
    }

    /// As Java source spells it: `java.lang.String[]`.
    pub fn spelled(self) -> String {
        let element = match self.element {
            Element::Primitive(primitive) => primitive.keyword().to_owned(),
            Element::Class(name) => dotted(name),
        };
        element + &"[]".repeat(self.dimensions.into())
    }
}

/// Writes the descriptor.
impl fmt::Display for FieldType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&"[".repeat(self.dimensions.into()))?;
        match self.element {
            Element::Primitive(primitive) => f.write_str(primitive.descriptor()),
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
        let parsed = parsed.ok_or_else(|| Cause::BadMethodType(descriptor.to_owned()))?;
        ensure!(parsed.slots() + usize::from(has_receiver) <= 255, Cause::TooManyParameters);
        Ok(parsed)
    }

    pub fn spelled_result(&self) -> String {
        self.result.map_or("void".to_owned(), FieldType::spelled)
    }

    pub fn slots(&self) -> usize {
        self.parameters.iter().map(|parameter| parameter.stored().kind().slots()).sum()
    }
}

/// Whether this is a class's name in internal form (JVMS 4.2.1).
pub fn is_class_name(name: &str) -> bool {
    name.split('/').all(|part| !part.is_empty() && !part.contains(['.', ';', '[']))
}

/// A class's name as Java shows it.
pub fn dotted(name: &str) -> String {
    name.replace('/', ".")
}

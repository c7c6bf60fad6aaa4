//! The name, size and kind of the type that an entry has.

use gimli::{DwAt, DwTag, Expression};
use sparcwalk_dumps::ValueKind;

use super::{
    Reader,
    entry::{Entry, integer_bits},
    unit::Unit,
};

/// The most entries that one question may visit. Damaged types can form circles.
const MAX_STEPS: u32 = 500;

/// A bound read from a frame is rubbish until the array is made. One past this is not believed.
const MAX_VARIABLE_LENGTH: u64 = 1 << 24;

/// Reads the bounds of arrays of variable length from a frame, once its function has set them.
pub(super) trait Bounds {
    fn evaluate(&self, unit: Unit<'_>, expression: Expression<Reader>) -> Option<u64>;
    fn value_of(&self, variable: &Entry<'_>, size: u64) -> Option<u64>;
}

/// Answers one question about a type, in the frame that gives its arrays their lengths.
pub(super) struct Types<'l> {
    bounds: Option<&'l dyn Bounds>,
    steps_left: u32,
}

impl<'l> Types<'l> {
    pub(super) fn new(bounds: &'l dyn Bounds) -> Types<'l> {
        Types { bounds: Some(bounds), steps_left: MAX_STEPS }
    }

    /// With no frame, so an array of variable length has no size.
    pub(super) fn fixed() -> Types<'l> {
        Types { bounds: None, steps_left: MAX_STEPS }
    }

    /// For another question.
    pub(super) fn afresh(&self) -> Types<'l> {
        Types { steps_left: MAX_STEPS, ..*self }
    }

    pub(super) fn step(&mut self) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        Some(())
    }

    fn type_of<'a>(&mut self, typed: &Entry<'a>) -> Option<Entry<'a>> {
        self.step()?;
        typed.referent(gimli::DW_AT_type)
    }

    /// The type behind any typedefs and qualifiers.
    pub(super) fn bare_type_of<'a>(&mut self, typed: &Entry<'a>) -> Option<Entry<'a>> {
        let mut entry = self.type_of(typed)?;
        while entry.tag() == gimli::DW_TAG_typedef || qualifier(entry.tag()).is_some() {
            entry = self.type_of(&entry)?;
        }
        Some(entry)
    }

    pub(super) fn kind_of(&mut self, typed: &Entry<'_>) -> ValueKind {
        let Some(entry) = self.bare_type_of(typed) else { return ValueKind::Aggregate };
        if let Some(encoding) = entry.encoding() {
            return match encoding {
                gimli::DW_ATE_signed | gimli::DW_ATE_signed_char => ValueKind::Signed,
                gimli::DW_ATE_unsigned
                | gimli::DW_ATE_unsigned_char
                | gimli::DW_ATE_boolean
                | gimli::DW_ATE_UTF => ValueKind::Unsigned,
                gimli::DW_ATE_address => ValueKind::Pointer,
                gimli::DW_ATE_float => ValueKind::Float,
                _ => ValueKind::Aggregate,
            };
        }
        match entry.tag() {
            gimli::DW_TAG_enumeration_type if entry.inherited(gimli::DW_AT_type).is_some() => {
                self.kind_of(&entry)
            }
            gimli::DW_TAG_enumeration_type => ValueKind::Signed,
            tag if is_address(tag) => ValueKind::Pointer,
            _ => ValueKind::Aggregate,
        }
    }

    pub(super) fn size_of(&mut self, typed: &Entry<'_>) -> Option<u64> {
        let entry = self.bare_type_of(typed)?;
        let word = entry.unit.info.arch.word_size();
        entry.number(gimli::DW_AT_byte_size).or_else(|| match entry.tag() {
            gimli::DW_TAG_array_type => {
                let element = self.size_of(&entry)?;
                let mut lengths = self.lengths(&entry)?.into_iter();
                lengths.try_fold(element, |size, length| size.checked_mul(length?))
            }
            gimli::DW_TAG_enumeration_type => self.size_of(&entry),
            // A pointer to a member function also holds an adjustment to `this`.
            gimli::DW_TAG_ptr_to_member_type => {
                let is_method = self.bare_type_of(&entry)?.tag() == gimli::DW_TAG_subroutine_type;
                Some(if is_method { 2 * word } else { word })
            }
            tag => is_address(tag).then_some(word),
        })
    }

    /// The length of each dimension, where it is known.
    pub(super) fn lengths(&mut self, array: &Entry<'_>) -> Option<Vec<Option<u64>>> {
        let dimensions =
            array.children().filter(|child| child.tag() == gimli::DW_TAG_subrange_type);
        dimensions.map(|dimension| self.step().map(|()| self.length(&dimension))).collect()
    }

    fn length(&mut self, dimension: &Entry<'_>) -> Option<u64> {
        self.bound(dimension, gimli::DW_AT_count).or_else(|| {
            let lower = self.bound(dimension, gimli::DW_AT_lower_bound).unwrap_or(0);
            let upper = self.bound(dimension, gimli::DW_AT_upper_bound)?;
            // An empty array has the upper bound -1, at the width of an address.
            Some(dimension.unit.info.arch.truncate(upper.wrapping_sub(lower).wrapping_add(1)))
        })
    }

    fn bound(&mut self, dimension: &Entry<'_>, name: DwAt) -> Option<u64> {
        let (unit, value) = dimension.inherited(name)?;
        if let Some(fixed) = integer_bits(&value) {
            return Some(fixed);
        }
        let found = match value.exprloc_value() {
            Some(expression) => self.bounds?.evaluate(unit, expression),
            None => {
                let variable = unit.follow(value)?;
                self.bounds?.value_of(&variable, self.size_of(&variable)?)
            }
        };
        found.filter(|bound| *bound < MAX_VARIABLE_LENGTH)
    }

    /// The type as a C cast would name it, or `?`.
    pub(super) fn name_of(&mut self, typed: &Entry<'_>) -> String {
        self.spell(typed).unwrap_or_else(|| "?".to_owned())
    }

    /// Builds the declarator from the inside out, as C reads it, until a named type ends it.
    fn spell(&mut self, typed: &Entry<'_>) -> Option<String> {
        let mut declarator = String::new();
        let mut qualifiers: Vec<&str> = Vec::new();
        let mut entry = typed.clone();
        let base = loop {
            if entry.inherited(gimli::DW_AT_type).is_none() {
                break "void".to_owned();
            }
            entry = self.type_of(&entry)?;
            if let Some(qualifier) = qualifier(entry.tag()) {
                qualifiers.push(qualifier);
            } else if let Some(sigil) = sigil(&entry) {
                let space = if qualifiers.is_empty() || declarator.is_empty() { "" } else { " " };
                declarator = format!("{sigil}{}{space}{declarator}", take_words(&mut qualifiers));
            } else if entry.tag() == gimli::DW_TAG_array_type {
                declarator = bracketed(declarator);
                for length in self.lengths(&entry)? {
                    declarator += &length.map_or("[]".to_owned(), |length| format!("[{length}]"));
                }
            } else if entry.tag() == gimli::DW_TAG_subroutine_type {
                declarator = format!("{}({})", bracketed(declarator), self.parameters(&entry)?);
            } else {
                break base_name(&entry);
            }
        };
        let words = [take_words(&mut qualifiers), base, declarator];
        Some(words.join(" ").trim().to_owned())
    }

    fn parameters(&mut self, function: &Entry<'_>) -> Option<String> {
        let is_c = function.unit.is_c();
        if is_c && function.own(gimli::DW_AT_prototyped).is_none() {
            return Some(String::new());
        }
        let mut names = Vec::new();
        for child in function.children() {
            self.step()?;
            match child.tag() {
                _ if child.own(gimli::DW_AT_artificial).is_some() => {}
                gimli::DW_TAG_formal_parameter => names.push(self.spell(&child)?),
                gimli::DW_TAG_unspecified_parameters => names.push("...".to_owned()),
                _ => {}
            }
        }
        Some(if is_c && names.is_empty() { "void".to_owned() } else { names.join(", ") })
    }
}

fn is_address(tag: DwTag) -> bool {
    matches!(
        tag,
        gimli::DW_TAG_pointer_type
            | gimli::DW_TAG_reference_type
            | gimli::DW_TAG_rvalue_reference_type
            // The type of `nullptr`.
            | gimli::DW_TAG_unspecified_type
    )
}

fn qualifier(tag: DwTag) -> Option<&'static str> {
    match tag {
        gimli::DW_TAG_const_type => Some("const"),
        gimli::DW_TAG_volatile_type => Some("volatile"),
        gimli::DW_TAG_restrict_type => Some("restrict"),
        gimli::DW_TAG_atomic_type => Some("_Atomic"),
        _ => None,
    }
}

/// Empties the list. GCC qualifies both an array and its elements, so words can repeat.
fn take_words(qualifiers: &mut Vec<&str>) -> String {
    qualifiers.sort_unstable();
    qualifiers.dedup();
    std::mem::take(qualifiers).join(" ")
}

fn sigil(entry: &Entry<'_>) -> Option<String> {
    match entry.tag() {
        gimli::DW_TAG_pointer_type => Some("*".to_owned()),
        gimli::DW_TAG_reference_type => Some("&".to_owned()),
        gimli::DW_TAG_rvalue_reference_type => Some("&&".to_owned()),
        gimli::DW_TAG_ptr_to_member_type => {
            Some(base_name(&entry.referent(gimli::DW_AT_containing_type)?) + "::*")
        }
        _ => None,
    }
}

/// `[]` and `()` bind tighter than `*`, so a pointer to an array or function needs brackets.
fn bracketed(declarator: String) -> String {
    if declarator.is_empty() || declarator.starts_with(['[', '(']) {
        declarator
    } else {
        format!("({declarator})")
    }
}

fn base_name(entry: &Entry<'_>) -> String {
    let keyword = match entry.tag() {
        gimli::DW_TAG_structure_type => "struct",
        gimli::DW_TAG_class_type => "class",
        gimli::DW_TAG_union_type => "union",
        gimli::DW_TAG_enumeration_type => "enum",
        _ => return entry.qualified_name().unwrap_or_else(|| "?".to_owned()),
    };
    match entry.text(gimli::DW_AT_name) {
        None => format!("{keyword} {{...}}"),
        Some(name) if entry.unit.is_c() => format!("{keyword} {name}"),
        Some(name) => entry.qualified_name().unwrap_or(name),
    }
}

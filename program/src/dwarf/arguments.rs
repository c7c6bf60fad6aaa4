//! Where each argument of a function arrives, by the SPARC ABIs.
//!
//! Arguments fill an array of words in the caller's frame, whose first six travel in `%o0` to
//! `%o5`. In 64-bit code a floating-point value in the first 16 travels in the register that
//! stands for its place in the array.

use std::iter::once;

use sparcwalk_dumps::ValueKind;
use sparcwalk_isa::{Abi, FloatReg};

use super::{entry::Entry, types::Types};

pub(super) const REGISTER_WORDS: u64 = 6;
const FLOAT_WORDS: u64 = 16;
/// 64-bit code passes and returns larger values through memory.
const LARGEST_ARGUMENT: u64 = 16;
const LARGEST_RESULT: u64 = 32;

#[derive(Clone, PartialEq)]
pub(super) enum Arrival {
    /// Its bytes in order, each part with its size.
    Parts(Vec<(Part, u64)>),
    /// This word of the array holds its address.
    Reference(u64),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    /// In this word of the array, after `skip` of its most significant bytes.
    Word {
        index: u64,
        skip: u64,
    },
    Float(FloatReg),
}

/// The offset of a word of the array from the canonical frame address.
pub(super) fn word_offset(index: u64, abi: Abi) -> i64 {
    (abi.fixed_area_size() + index * abi.word() - REGISTER_WORDS * abi.word()) as i64
}

/// One for each parameter, up to the first whose type does not settle it.
pub(super) fn arrivals(function: &Entry<'_>, parameters: &[Entry<'_>], abi: Abi) -> Vec<Arrival> {
    let Some(mut next) = hidden_words(function, abi) else { return Vec::new() };
    let is_prototyped =
        !function.unit.is_c() || function.inherited(gimli::DW_AT_prototyped).is_some();
    let arrival = |parameter: &Entry<'_>| {
        let (size, kind) = (Types::fixed().size_of(parameter), Types::fixed().kind_of(parameter));
        // With no prototype a `float` arrives as a `double`, which is not its value.
        if !is_prototyped && (kind, size) == (ValueKind::Float, Some(4)) {
            next += 8 / abi.word();
            return Some(Arrival::Parts(Vec::new()));
        }
        let class = Types::fixed().class_of(parameter)?;
        match abi {
            Abi::Bits32 => narrow(class, size, &mut next),
            Abi::Bits64 => wide(parameter, class, size?, &mut next),
        }
    };
    parameters.iter().map_while(arrival).collect()
}

/// What the ABIs tell apart in a type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Integer,
    Float,
    Complex,
    Record,
}

/// The words that come before the first argument: the address of a large result.
fn hidden_words(function: &Entry<'_>, abi: Abi) -> Option<u64> {
    if abi == Abi::Bits32 || function.inherited(gimli::DW_AT_type).is_none() {
        return Some(0);
    }
    let size = Types::fixed().size_of(function)?;
    if size <= LARGEST_RESULT && Types::fixed().class_of(function)? == Class::Record {
        Types::fixed().record_layout(function)?;
    }
    Some((size > LARGEST_RESULT).into())
}

fn take(next: &mut u64, words: u64) -> u64 {
    *next += words;
    *next - words
}

/// A short integer lies at the low end of its word.
fn in_words(size: u64, word: u64, next: &mut u64) -> Arrival {
    let first = take(next, size.div_ceil(word));
    let part = |index| (Part::Word { index, skip: word.saturating_sub(size) }, size.min(word));
    Arrival::Parts((first..*next).map(part).collect())
}

fn narrow(class: Class, size: Option<u64>, next: &mut u64) -> Option<Arrival> {
    Some(match (class, size) {
        (Class::Record | Class::Complex, _) | (_, Some(9..)) => Arrival::Reference(take(next, 1)),
        _ => in_words(size?, 4, next),
    })
}

fn wide(parameter: &Entry<'_>, class: Class, size: u64, next: &mut u64) -> Option<Arrival> {
    let (floats, is_quad_aligned) = match class {
        _ if size > LARGEST_ARGUMENT => return Some(Arrival::Reference(take(next, 1))),
        _ if size == 0 => return None,
        Class::Record => Types::fixed().record_layout(parameter)?,
        Class::Complex => (once(0..size).collect(), false),
        Class::Float => (once(0..size).collect(), size == 16),
        Class::Integer => (Vec::new(), size == 16),
    };
    if is_quad_aligned {
        *next = next.next_multiple_of(2);
    }
    if class == Class::Integer {
        return Some(in_words(size, 8, next));
    }
    // A record starts at the high end of its word, and a lone `float` at the low end.
    let start = 8 * take(next, size.div_ceil(8)) + if class == Class::Float { size % 8 } else { 0 };
    let part = |offset: u64| {
        let (at, is_float) = (start + offset, floats.iter().any(|it| it.contains(&offset)));
        let part = match is_float && at / 8 < FLOAT_WORDS {
            true => Part::Float(FloatReg::new((at / 4) as u8)),
            false => Part::Word { index: at / 8, skip: at % 8 },
        };
        (part, (size - offset).min(4))
    };
    Some(Arrival::Parts((0..size).step_by(4).map(part).collect()))
}

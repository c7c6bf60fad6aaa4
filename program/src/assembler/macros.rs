//! Macro parameters, and their substitution into statements.

use super::{
    cause::Cause,
    cursor::{Cursor, is_name_byte},
    error::Result,
    source::Span,
    statement::token_length,
};
use crate::limits::MACRO_PARAMETERS;

/// A parameter's name and the text that stands for it.
pub type Bindings = Vec<(String, Vec<u8>)>;

pub struct Parameter {
    name: String,
    default: Vec<u8>,
    required: bool,
    /// Whether it takes all the arguments that remain.
    variadic: bool,
}

/// One argument. A comma ends it, and so does a blank that has no operator beside it.
pub fn argument(cursor: &mut Cursor) -> Vec<u8> {
    let is_operator = |byte: &u8| b"+-*/<>|&^".contains(byte);
    let text = cursor.rest();
    let (mut length, mut depth) = (0, 0usize);
    while let rest @ [byte, ..] = &text[length..] {
        let blanks = rest.len() - rest.trim_ascii_start().len();
        let joined = rest.get(blanks).is_some_and(is_operator)
            || text[..length].last().is_some_and(is_operator);
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            _ if depth == 0 && (*byte == b',' || blanks > 0 && !joined) => break,
            _ => {}
        }
        length += blanks.max(token_length(rest));
    }
    cursor.advance(length);
    cursor.eat(",");
    match &text[..length] {
        [b'"', inside @ .., b'"'] | inside => inside.to_vec(),
    }
}

/// What follows the name in `.macro`.
pub fn parameters(cursor: &mut Cursor) -> Result<Vec<Parameter>> {
    let mut parameters = Vec::new();
    cursor.eat(",");
    while !cursor.at_end() {
        let (name, span) = cursor.expect_name()?;
        if parameters.len() == MACRO_PARAMETERS {
            return Err(span.error(Cause::TooManyParameters));
        }
        let (required, variadic) = (cursor.eat(":req"), cursor.eat(":vararg"));
        let default = if cursor.eat("=") { argument(cursor) } else { Vec::new() };
        cursor.eat(",");
        parameters.push(Parameter { name: name.into_owned(), default, required, variadic });
    }
    Ok(parameters)
}

/// Matches the arguments of a call to parameters, by position or as `name=value`.
pub fn bind(parameters: &[Parameter], cursor: &mut Cursor, call: Span) -> Result<Bindings> {
    let mut values = vec![Vec::new(); parameters.len()];
    let mut positions = 0..parameters.len();
    while !cursor.at_end() {
        let named = cursor.attempt(|ahead| {
            let name = ahead.name()?;
            let index = parameters.iter().position(|parameter| parameter.name == name)?;
            (!ahead.eat("==") && ahead.eat("=")).then_some(index)
        });
        let index = named.or_else(|| positions.next());
        let index = index.ok_or_else(|| cursor.expected("no more arguments for this macro"))?;
        if parameters[index].variadic {
            values[index] = cursor.rest().to_vec();
            cursor.skip_rest();
        } else {
            values[index] = argument(cursor);
        }
    }
    let bind = |(parameter, value): (&Parameter, Vec<u8>)| match (value.is_empty(), parameter) {
        (true, Parameter { required: true, name, .. }) => {
            Err(call.error(Cause::MissingArgument(name.clone())))
        }
        (true, _) => Ok((parameter.name.clone(), parameter.default.clone())),
        (false, _) => Ok((parameter.name.clone(), value)),
    };
    parameters.iter().zip(values).map(bind).collect()
}

/// Replaces each `\name` and drops each `\()`. It gives up once the text is longer than `limit`.
pub fn substitute(mut text: &[u8], bindings: &Bindings, limit: usize) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    while let ([byte, rest @ ..], true) = (text, result.len() <= limit) {
        let length = match (byte, rest) {
            (b'\\', [b'(', b')', after @ ..]) => {
                text = after;
                continue;
            }
            (b'\\', [b'@', ..]) => 1,
            (b'\\', _) => rest.iter().take_while(|byte| is_name_byte(**byte)).count(),
            _ => 0,
        };
        let (name, after) = rest.split_at(length);
        let mut known = bindings.iter().take_while(|_| !name.is_empty());
        match known.find(|(known, _)| known.as_bytes() == name) {
            Some((_, value)) => {
                result.extend(value);
                text = after;
            }
            None => {
                result.push(*byte);
                text = rest;
            }
        }
    }
    result
}

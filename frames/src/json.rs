//! Reads the project's JSON formats, with errors that name the line and the field.

use std::{borrow::Cow, fmt, marker::PhantomData, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{DeserializeOwned, Error, Visitor},
};

/// Why a JSON document cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct JsonError {
    /// The line and column, unless the fault is of the document as a whole.
    pub position: Option<(usize, usize)>,
    /// The field, and what is wrong with it.
    pub cause: String,
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some((line, column)) => write!(f, "line {line}, column {column}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

/// Reads a document whose `format` field must be `version`.
pub fn parse_versioned<T: DeserializeOwned>(text: &str, version: u32) -> Result<T, JsonError> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with a `format` field")]
    struct Versioned {
        format: Option<u32>,
    }
    // A newer file has fields that would otherwise be reported as typos.
    if let Some(format) = parse::<Versioned>(text)?.format {
        require_format(format, version).map_err(|cause| JsonError { position: None, cause })?;
    }
    parse(text)
}

/// Fails, naming both, unless a file's `format` is the `version` that this release reads.
pub fn require_format(format: u32, version: u32) -> Result<(), String> {
    if format == version {
        return Ok(());
    }
    Err(format!("this is format {format}, and this sparcwalk reads format {version}"))
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, JsonError> {
    read(serde_json::de::StrRead::new(text)).map_err(|error| {
        match error.position.and_then(|position| stray_at(text, position)) {
            Some(cause) => JsonError { cause: cause.to_owned(), ..error },
            None => error,
        }
    })
}

/// Names what people often leave in JSON, if that begins at this line and column.
fn stray_at(text: &str, (line, column): (usize, usize)) -> Option<&'static str> {
    let rest = text.lines().nth(line.checked_sub(1)?)?.get(column.checked_sub(1)?..)?;
    match rest.chars().next()? {
        '/' | '#' => Some("JSON cannot hold a comment"),
        '`' => Some("this is a Markdown fence, and no part of the JSON"),
        '\'' | '“' | '”' => Some("a JSON string needs plain double quotes"),
        _ => None,
    }
}

pub(crate) fn read<'de, T: Deserialize<'de>>(
    source: impl serde_json::de::Read<'de>,
) -> Result<T, JsonError> {
    let located = |error: &serde_json::Error, field: &str| {
        let (line, column) = (error.line(), error.column());
        let message = error.to_string().replace(&format!(" at line {line} column {column}"), "");
        let cause = match (&*message, field) {
            // The number is serde_json's own.
            ("recursion limit exceeded", _) => "it nests past the limit of 127 levels".to_owned(),
            _ if error.is_io() || matches!(field, "." | "?") => message,
            _ => format!("{field}: {message}"),
        };
        JsonError { position: (!error.is_io()).then_some((line, column)), cause }
    };
    let mut json = serde_json::Deserializer::new(source);
    let value = serde_path_to_error::deserialize(&mut json)
        .map_err(|error| located(error.inner(), &error.path().to_string()))?;
    json.end().map_err(|error| located(&error, "."))?;
    Ok(value)
}

/// A string in JSON that is read with `FromStr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err = String>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parser(PhantomData)).map(Parsed)
    }
}

/// Parses a string where it lies, since a large dump has millions.
struct Parser<T>(PhantomData<T>);

impl<T: FromStr<Err = String>> Visitor<'_> for Parser<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

impl<T: fmt::Display> Serialize for Parsed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// For `#[serde(with)]`: a field that is read and written as [`Parsed`] is.
pub(crate) mod as_text {
    use super::{Deserialize, Deserializer, FromStr, Parsed, Serialize, Serializer, fmt};

    pub fn serialize<S: Serializer>(value: &impl fmt::Display, to: S) -> Result<S::Ok, S::Error> {
        Parsed(value).serialize(to)
    }

    pub fn deserialize<'de, T, D>(from: D) -> Result<T, D::Error>
    where
        T: FromStr<Err = String>,
        D: Deserializer<'de>,
    {
        Parsed::deserialize(from).map(|parsed| parsed.0)
    }
}

impl<T> JsonSchema for Parsed<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

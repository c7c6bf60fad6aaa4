//! Reads the project's JSON formats, with errors that name the line and the field.

use std::fmt;

use serde::{Deserialize, de::DeserializeOwned};

use crate::require_format;

/// Why a JSON document cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct JsonError {
    /// The line and column, unless the fault is of the document as a whole.
    pub position: Option<(usize, usize)>,
    /// The field, and what is wrong with it.
    pub cause: String,
}

impl JsonError {
    /// A fault that has no place in the document.
    pub fn of_document(cause: impl fmt::Display) -> JsonError {
        JsonError { position: None, cause: cause.to_string() }
    }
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
        require_format(format, version).map_err(JsonError::of_document)?;
    }
    parse(text)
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

/// Reads a document as it streams by.
pub fn read<'de, T: Deserialize<'de>>(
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

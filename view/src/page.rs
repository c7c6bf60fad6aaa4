//! Puts a page together: its sources, and the run as compressed JSON.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use miniz_oxide::deflate::compress_to_vec_zlib;
use serde::{Serialize, Serializer};
use serde_json::json;
use sparcwalk_analyses::check::Violation;

use crate::{
    listing::{File, Row},
    moments::Moments,
};

const TEMPLATE: &str = include_str!("page/page.html");
const STYLE: &str = concat!(include_str!("page/layout.css"), include_str!("page/panels.css"));
/// A page opened from a file cannot import modules, so these share one scope.
const SCRIPT: &str = concat!(
    include_str!("page/dom.js"),
    include_str!("page/moments.js"),
    include_str!("page/code.js"),
    include_str!("page/ring.js"),
    include_str!("page/path.js"),
    include_str!("page/registers.js"),
    include_str!("page/stack.js"),
    include_str!("page/software.js"),
    include_str!("page/heap.js"),
    include_str!("page/messages.js"),
    include_str!("page/timeline.js"),
    include_str!("page/motion.js"),
    include_str!("page/main.js"),
);
const COMPRESSION_LEVEL: u8 = 7;

/// `Run` in `page/types.d.ts`.
#[derive(Serialize)]
pub(crate) struct Contents<'a> {
    pub title: String,
    pub about: Option<String>,
    pub machine: &'a str,
    pub notes: &'a [String],
    pub misses: &'a [String],
    pub violations: Vec<Flag<'a>>,
    /// The ring's markup, by the number of windows.
    pub rings: &'a BTreeMap<u8, String>,
    pub files: &'a [File],
    pub blocks: &'a [Vec<Row>],
    #[serde(serialize_with = "as_base64")]
    pub output: &'a [u8],
}

/// A violation, and the moment at which to show it.
#[derive(Serialize)]
pub(crate) struct Flag<'a> {
    moment: usize,
    rule: &'static str,
    source: Option<&'a str>,
    message: &'a str,
}

impl Flag<'_> {
    pub fn of(moment: usize, found: &Violation) -> Flag<'_> {
        let source = found.place.source.as_deref().or(found.place.symbol.as_deref());
        Flag { moment, rule: found.rule.name(), source, message: &found.message }
    }
}

fn as_base64<S: Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

impl Contents<'_> {
    /// Nothing from the guest reaches the markup but as base64.
    pub fn html(&self, moments: &Moments) -> String {
        let lines = format!("{}\n{}", json!(self), moments.patches);
        let packed = compress_to_vec_zlib(lines.as_bytes(), COMPRESSION_LEVEL);
        TEMPLATE
            .replace("/* STYLE */", STYLE)
            .replace("/* SCRIPT */", SCRIPT)
            .replace("/* RUN */", &BASE64_STANDARD.encode(packed))
    }
}

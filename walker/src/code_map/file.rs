//! A code map as its JSON has it.

use super::{AddressRange, Blob, Generation, Method, NamedAddress, ObjectMemory, SoftwareStack};

#[cfg(feature = "formats")]
use crate::json::{JsonError, parse_versioned};
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// The version of the code map format.
pub const CODE_MAP_FORMAT: u32 = 1;
/// The most bytes of JSON in one code map.
#[cfg(feature = "formats")]
pub(super) const CODE_MAP_LIMIT: u64 = 64 << 20;

/// A sparcwalk code map.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct CodeMapFile {
    /// For editors: where this schema is.
    #[cfg_attr(feature = "formats", serde(rename = "$schema", skip_serializing))]
    pub(super) _schema: Option<String>,
    /// The version of this format: 1.
    pub(super) format: u32,
    /// The methods that blobs, frame states and interpreted frames refer to.
    #[cfg_attr(feature = "formats", serde(default))]
    pub methods: Vec<Method>,
    /// The runtime's code.
    #[cfg_attr(feature = "formats", serde(default))]
    pub blobs: Vec<Blob>,
    /// The runtime's threads.
    #[cfg_attr(feature = "formats", serde(default))]
    pub threads: Vec<Thread>,
    /// Where objects are. If it is given, references are checked against it.
    #[cfg_attr(feature = "formats", serde(default))]
    pub heap: Vec<AddressRange>,
    /// The parts of the heap, for dumps to show.
    #[cfg_attr(feature = "formats", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub generations: Vec<Generation>,
    /// Frames that the runtime keeps on stack pages of its own.
    #[cfg_attr(feature = "formats", serde(skip_serializing_if = "Option::is_none"))]
    pub(crate) software_stack: Option<Box<SoftwareStack>>,
    /// The objects that those frames refer to.
    #[cfg_attr(feature = "formats", serde(skip_serializing_if = "Option::is_none"))]
    pub(crate) object_memory: Option<Box<ObjectMemory>>,
}

impl Default for CodeMapFile {
    fn default() -> CodeMapFile {
        let (methods, blobs, threads, heap, generations) = Default::default();
        CodeMapFile {
            _schema: None,
            format: CODE_MAP_FORMAT,
            methods,
            blobs,
            threads,
            heap,
            generations,
            software_stack: None,
            object_memory: None,
        }
    }
}

#[cfg(feature = "formats")]
impl CodeMapFile {
    /// Reads up to 64 MiB of JSON. [`super::CodeMap::add`] checks what it says.
    pub fn parse(text: &str) -> Result<CodeMapFile, JsonError> {
        if text.len() as u64 > CODE_MAP_LIMIT {
            let cause = format!("larger than the limit of {CODE_MAP_LIMIT} bytes");
            return Err(JsonError::of_document(cause));
        }
        parse_versioned(text, CODE_MAP_FORMAT)
    }
}

/// Where a thread's state lies.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Thread {
    /// Its number, counted from 1.
    pub id: u32,
    /// Its anchor: the last managed frame's true sp and its pc, a word each, then 32 bits of flags.
    pub anchor: Option<NamedAddress>,
    /// Its stack, if that is not the one it was started with.
    pub stack: Option<AddressRange>,
    /// 32 bits that, when set, ask it to deoptimize the caller of its native method on return.
    pub deopt_request: Option<NamedAddress>,
}

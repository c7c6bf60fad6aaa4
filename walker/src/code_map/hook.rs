//! Registration by a running guest, as `include/sparcwalk_jit.h` lays it out.

use std::collections::BTreeMap;

use sparcwalk_isa::{Abi, Addr};

use super::{Added, CodeMap, CodeMapError, CodeMapFile, Setting, file::CODE_MAP_LIMIT, in_entry};
use crate::Target;

/// The function that a guest calls once it has filled in the descriptor.
pub const HOOK_FUNCTION: &str = "__sparcwalk_register_code";
/// The descriptor: a 32-bit version and action, then the entry concerned and the first entry.
pub const HOOK_DESCRIPTOR: &str = "__sparcwalk_descriptor";

const VERSION: u32 = 1;
const NO_ACTION: u32 = 0;
const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

/// The most bytes of text in all the entries that are registered at one time.
const MOST_REGISTERED: u64 = 256 << 20;
/// What an entry counts for, however short its text.
const LEAST_ENTRY: u64 = 256;

/// The guest's list.
#[derive(Clone, Debug, Default)]
pub(super) struct Registered {
    /// What each entry added, and the bytes that it counts for.
    entries: BTreeMap<Addr, (Added, u64)>,
    bytes: u64,
}

impl CodeMap {
    /// Does what the descriptor asks. Call it when the guest is at [`HOOK_FUNCTION`].
    ///
    /// Gives the entries that have gone, and those that have come.
    pub fn answer_hook(
        &mut self,
        target: &dyn Target,
        descriptor: Addr,
        setting: Setting<'_>,
    ) -> Result<[Added; 2], CodeMapError> {
        let refuse = |cause: String| in_entry(HOOK_DESCRIPTOR.to_owned())(cause.into());
        let fields = || {
            Some((
                target.read_u32(descriptor)?,
                target.read_u32(descriptor.plus(4))?,
                Addr(target.read_word(descriptor.plus(8))?),
            ))
        };
        match fields().ok_or_else(|| refuse("it cannot be read".into()))? {
            (VERSION, NO_ACTION, _) => Ok(Default::default()),
            (VERSION, REGISTER, entry) => self.register(target, entry, setting),
            (VERSION, UNREGISTER, entry) => match self.unregister(entry) {
                Some(gone) => Ok([gone, Added::default()]),
                None => Err(refuse(format!("the entry at {entry} is not registered"))),
            },
            (VERSION, action, _) => Err(refuse(format!("{action} is not an action"))),
            (version, ..) => Err(refuse(format!("its version is {version}, not {VERSION}"))),
        }
    }

    /// Adds an entry's text. Registering an entry again replaces what it said before.
    fn register(
        &mut self,
        target: &dyn Target,
        entry: Addr,
        setting: Setting<'_>,
    ) -> Result<[Added; 2], CodeMapError> {
        let context = format!("the code map registered at {entry}");
        let gone = self.unregister(entry).unwrap_or_default();
        let (file, bytes) = read_entry(target, entry, MOST_REGISTERED - self.registered.bytes)
            .map_err(|cause| in_entry(context.clone())(cause.into()))?;
        let in_context = |error: CodeMapError| CodeMapError {
            entry: format!("{context}: {}", error.entry),
            ..error
        };
        let added = self.add(file, setting).map_err(in_context)?;
        self.registered.entries.insert(entry, (added.clone(), bytes));
        self.registered.bytes += bytes;
        Ok([gone, added])
    }

    /// Gives what the entry added, if it is registered.
    fn unregister(&mut self, entry: Addr) -> Option<Added> {
        let (added, bytes) = self.registered.entries.remove(&entry)?;
        self.registered.bytes -= bytes;
        self.remove(&added);
        Some(added)
    }
}

/// An entry is four words: next, previous, the text and its length.
fn read_entry(target: &dyn Target, entry: Addr, room: u64) -> Result<(CodeMapFile, u64), String> {
    let abi = Abi::of(target.arch());
    let field = |index| target.read_word(abi.words(entry, index)).ok_or("it cannot be read");
    let (text, length) = (Addr(field(2)?), field(3)?);
    if length > CODE_MAP_LIMIT {
        return Err(format!("its text of {length} bytes is over the limit of {CODE_MAP_LIMIT}"));
    }
    let counted = length.max(LEAST_ENTRY);
    if counted > room {
        return Err(format!("all entries together are over the limit of {MOST_REGISTERED} bytes"));
    }
    let mut bytes = vec![0; length as usize];
    if !target.read(text, &mut bytes) {
        return Err(format!("its text at {text} cannot be read"));
    }
    let text = String::from_utf8(bytes).map_err(|error| error.to_string())?;
    Ok((CodeMapFile::parse(&text).map_err(|error| error.to_string())?, counted))
}

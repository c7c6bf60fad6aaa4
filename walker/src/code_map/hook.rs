//! Registration by a running guest, as `include/sparcwalk_jit.h` lays it out.

use std::{collections::BTreeMap, str::Utf8Error};

use sparcwalk_isa::{Abi, Addr};

use super::{
    Added, CodeMap, CodeMapError, CodeMapFile, Setting,
    error::{Entry, Fault},
    file::CODE_MAP_LIMIT,
};
use crate::{Target, json::JsonError};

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

/// Why the descriptor, or an entry that it names, is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum HookError {
    #[error("it cannot be read")]
    Unreadable,
    #[error("its version is {0}, not {VERSION}")]
    Version(u32),
    #[error("{0} is not an action")]
    Action(u32),
    #[error("the entry at {0} is not registered")]
    NotRegistered(Addr),
    #[error("its text of {0} bytes is over the limit of {CODE_MAP_LIMIT}")]
    TextTooLong(u64),
    #[error("all entries together are over the limit of {MOST_REGISTERED} bytes")]
    TooMuchText,
    #[error("its text at {0} cannot be read")]
    TextUnreadable(Addr),
    #[error(transparent)]
    NotUtf8(#[from] Utf8Error),
    #[error(transparent)]
    Json(#[from] JsonError),
}

impl HookError {
    fn within(self, entry: Entry) -> CodeMapError {
        CodeMapError::from(Fault::Hook(self)).within(entry)
    }
}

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
        let refuse = |error: HookError| error.within(Entry::Field(HOOK_DESCRIPTOR));
        let fields = || {
            Some((
                target.read_u32(descriptor)?,
                target.read_u32(descriptor.plus(4))?,
                Addr(target.read_word(descriptor.plus(8))?),
            ))
        };
        match fields().ok_or_else(|| refuse(HookError::Unreadable))? {
            (VERSION, NO_ACTION, _) => Ok(Default::default()),
            (VERSION, REGISTER, entry) => self.register(target, entry, setting),
            (VERSION, UNREGISTER, entry) => match self.unregister(entry) {
                Some(gone) => Ok([gone, Added::default()]),
                None => Err(refuse(HookError::NotRegistered(entry))),
            },
            (VERSION, action, _) => Err(refuse(HookError::Action(action))),
            (version, ..) => Err(refuse(HookError::Version(version))),
        }
    }

    /// Adds an entry's text. Registering an entry again replaces what it said before.
    fn register(
        &mut self,
        target: &dyn Target,
        entry: Addr,
        setting: Setting<'_>,
    ) -> Result<[Added; 2], CodeMapError> {
        let gone = self.unregister(entry).unwrap_or_default();
        let (file, bytes) = read_entry(target, entry, MOST_REGISTERED - self.registered.bytes)
            .map_err(|error| error.within(Entry::Registered(entry)))?;
        let added = self.add(file, setting).map_err(|it| it.within(Entry::Registered(entry)))?;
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
fn read_entry(
    target: &dyn Target,
    entry: Addr,
    room: u64,
) -> Result<(CodeMapFile, u64), HookError> {
    let abi = Abi::of(target.arch());
    let field = |index| target.read_word(abi.words(entry, index)).ok_or(HookError::Unreadable);
    let (text, length) = (Addr(field(2)?), field(3)?);
    if length > CODE_MAP_LIMIT {
        return Err(HookError::TextTooLong(length));
    }
    let counted = length.max(LEAST_ENTRY);
    if counted > room {
        return Err(HookError::TooMuchText);
    }
    let mut bytes = vec![0; length as usize];
    if !target.read(text, &mut bytes) {
        return Err(HookError::TextUnreadable(text));
    }
    Ok((CodeMapFile::parse(str::from_utf8(&bytes)?)?, counted))
}

//! Registration by a running guest, as `include/sparcwalk_jit.h` lays it out.

use super::{CodeMap, CodeMapError, CodeMapFile, Setting, in_entry};
use crate::{Addr, Target};

/// The function that a guest calls once it has filled in the descriptor.
pub const HOOK_FUNCTION: &str = "__sparcwalk_register_code";
/// The descriptor: a 32-bit version and action, then the entry concerned and the first entry.
pub const HOOK_DESCRIPTOR: &str = "__sparcwalk_descriptor";

const VERSION: u32 = 1;
const NO_ACTION: u32 = 0;
const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

/// The longest text of one entry, in bytes.
const TEXT_LIMIT: u64 = 64 << 20;

impl CodeMap {
    /// Does what the descriptor asks. Call it when the guest is at [`HOOK_FUNCTION`].
    pub fn answer_hook(
        &mut self,
        target: &dyn Target,
        descriptor: Addr,
        setting: Setting<'_>,
    ) -> Result<(), CodeMapError> {
        let refuse = |cause: String| in_entry(HOOK_DESCRIPTOR.to_owned())(cause.into());
        let fields = || {
            Some((
                target.read_u32(descriptor)?,
                target.read_u32(descriptor.plus(4))?,
                Addr(target.read_word(descriptor.plus(8))?),
            ))
        };
        match fields().ok_or_else(|| refuse("it cannot be read".into()))? {
            (VERSION, NO_ACTION, _) => Ok(()),
            (VERSION, REGISTER, entry) => self.register(target, entry, setting),
            (VERSION, UNREGISTER, entry) => {
                let added = self.registered.remove(&entry);
                self.remove(
                    &added
                        .ok_or_else(|| refuse(format!("the entry at {entry} is not registered")))?,
                );
                Ok(())
            }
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
    ) -> Result<(), CodeMapError> {
        let context = format!("the code map registered at {entry}");
        let file = read_entry(target, entry, setting.abi.word())
            .map_err(|cause| in_entry(context.clone())(cause.into()))?;
        if let Some(earlier) = self.registered.remove(&entry) {
            self.remove(&earlier);
        }
        let in_context = |error: CodeMapError| CodeMapError {
            entry: format!("{context}: {}", error.entry),
            ..error
        };
        let added = self.add(file, setting).map_err(in_context)?;
        self.registered.insert(entry, added);
        Ok(())
    }
}

/// An entry is four words: next, previous, the text and its length.
fn read_entry(target: &dyn Target, entry: Addr, word: u64) -> Result<CodeMapFile, String> {
    let field = |index: u64| target.read_word(entry.plus(index * word)).ok_or("it cannot be read");
    let (text, length) = (Addr(field(2)?), field(3)?);
    if length > TEXT_LIMIT {
        return Err(format!("its text of {length} bytes is over the limit of {TEXT_LIMIT}"));
    }
    let mut bytes = vec![0; length as usize];
    if !target.read(text, &mut bytes) {
        return Err(format!("its text at {text} cannot be read"));
    }
    let text = String::from_utf8(bytes).map_err(|error| error.to_string())?;
    CodeMapFile::parse(&text).map_err(|error| error.to_string())
}

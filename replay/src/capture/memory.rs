//! Captured memory, as the file spells it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use sparcwalk_executable::{Permissions, Segment};
use sparcwalk_isa::Addr;
use sparcwalk_walker::parse_number;

use super::error::BadCapture;

const BYTES_PER_LINE: usize = 32;

/// Memory with one set of permissions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Stretch {
    /// Where it starts.
    address: Addr,
    /// Its length in bytes.
    size: u64,
    /// Some of the letters `rwx`.
    access: String,
    /// Lines of 32-bit words in hex, by address. What is left out is zero.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    words: IndexMap<String, String>,
}

pub(super) fn parse_words(text: &str) -> Result<Vec<u64>, BadCapture> {
    let word = |it: &str| u64::from_str_radix(it, 16).map_err(|_| BadCapture::NotHex(it.into()));
    text.split_whitespace().map(word).collect()
}

impl Stretch {
    /// Zeros fill its last word.
    pub fn of(segment: &Segment) -> Stretch {
        let Permissions { read, write, execute } = segment.permissions;
        let letters = [(read, 'r'), (write, 'w'), (execute, 'x')];
        let line = |(offset, bytes): (u64, &[u8])| {
            let words = bytes.chunks(4).map(|word| format!("{:0<8}", hex::encode(word)));
            (segment.address.plus(offset).to_string(), words.collect::<Vec<_>>().join(" "))
        };
        let lines = (0..).step_by(BYTES_PER_LINE).zip(segment.bytes.chunks(BYTES_PER_LINE));
        Stretch {
            address: segment.address,
            size: segment.size,
            access: letters.iter().filter(|(allowed, _)| *allowed).map(|it| it.1).collect(),
            words: lines.filter(|(_, bytes)| bytes.iter().any(|it| *it != 0)).map(line).collect(),
        }
    }

    /// One for the whole stretch and one for each line, so that zeros take no memory.
    pub fn segments(&self) -> Result<Vec<Segment>, BadCapture> {
        if self.access.contains(|letter| !"rwx".contains(letter)) {
            return Err(BadCapture::Access(self.access.clone()));
        }
        let [read, write, execute] = ['r', 'w', 'x'].map(|letter| self.access.contains(letter));
        let permissions = Permissions { read, write, execute };
        let whole =
            Segment { address: self.address, bytes: Vec::new(), size: self.size, permissions };
        let mut segments = vec![whole];
        for (address, line) in &self.words {
            let mut bytes = Vec::new();
            for word in parse_words(line)? {
                let word = u32::try_from(word).map_err(|_| BadCapture::WideWord(word))?;
                bytes.extend(word.to_be_bytes());
            }
            let placed = |start: u64| {
                let room = self.size.checked_sub(start.checked_sub(self.address.0)?)?;
                // The stretch may end within the last word.
                let size = room.min(bytes.len() as u64);
                let (bytes, beyond) = bytes.split_at(size as usize);
                (beyond.len() < 4 && beyond.iter().all(|byte| *byte == 0)).then(|| Segment {
                    address: Addr(start),
                    bytes: bytes.into(),
                    size,
                    permissions,
                })
            };
            let segment = parse_number(address).and_then(placed);
            segments.push(segment.ok_or_else(|| BadCapture::WordsOutside(address.clone()))?);
        }
        Ok(segments)
    }
}

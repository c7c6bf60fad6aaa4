//! How a code map says where a VM keeps a value.

use sparcwalk_isa::{Abi, Addr, ParseError, Reg};

use super::{
    NamedAddress,
    error::{Checked, Fault, ensure},
};
use crate::{Location, SymbolTable, Target};
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// `%g2` for a register, `[ADDRESS]` for the word there, or an address or number for itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "formats", serde(try_from = "String", into = "String"))]
#[cfg_attr(feature = "schemas", schemars(with = "String"))]
pub(crate) enum Operand {
    /// A register, as the current window shows it.
    Register(Reg),
    /// A variable.
    Word(NamedAddress),
    /// A constant.
    Constant(NamedAddress),
}

impl TryFrom<String> for Operand {
    type Error = ParseError;

    fn try_from(text: String) -> Result<Operand, ParseError> {
        let text = text.trim();
        Ok(match text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(address) => Operand::Word(address.to_owned().into()),
            None if text.starts_with('%') => Operand::Register(text.parse()?),
            None => Operand::Constant(text.to_owned().into()),
        })
    }
}

impl From<Operand> for String {
    fn from(operand: Operand) -> String {
        match operand {
            Operand::Register(reg) => reg.to_string(),
            Operand::Word(address) => format!("[{}]", String::from(address)),
            Operand::Constant(value) => value.into(),
        }
    }
}

impl Operand {
    /// Its value now.
    pub(crate) fn read(&self, target: &dyn Target) -> Option<Addr> {
        match self {
            Operand::Register(reg) => Some(Abi::of(target.arch()).address(target.register(*reg))),
            Operand::Word(address) => target.read_word(address.get()).map(Addr),
            Operand::Constant(value) => Some(value.get()),
        }
    }

    /// Where it can be written, unless it is a constant.
    pub(crate) fn location(&self) -> Option<Location> {
        match self {
            Operand::Register(reg) => Some(Location::Cpu(*reg)),
            Operand::Word(address) => Some(Location::Memory(address.get())),
            Operand::Constant(_) => None,
        }
    }

    pub(super) fn resolve(&mut self, symbols: &SymbolTable) -> Checked {
        match self {
            Operand::Register(_) => Ok(()),
            Operand::Word(name) | Operand::Constant(name) => name.resolve(symbols),
        }
    }
}

/// The addresses from `start` up to, but not including, `end`, which may change as the VM runs.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct Zone {
    /// The first.
    pub(crate) start: Operand,
    /// Just past the last.
    pub(crate) end: Operand,
}

impl Zone {
    /// Its extent now.
    pub(crate) fn read(&self, target: &dyn Target) -> Option<std::ops::Range<Addr>> {
        Some(self.start.read(target)?..self.end.read(target)?)
    }
}

/// Some bits of a word of a frame or an object.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct BitField {
    /// The word, counted from the fp or from the object's address.
    #[cfg_attr(feature = "formats", serde(default))]
    pub(crate) word: i16,
    /// The lowest of the bits.
    #[cfg_attr(feature = "formats", serde(default))]
    pub(crate) shift: u8,
    /// How many there are; all the rest by default.
    pub(crate) bits: Option<u8>,
}

impl BitField {
    fn mask(self) -> u64 {
        self.bits.and_then(|bits| 1u64.checked_shl(bits.into())).map_or(u64::MAX, |bit| bit - 1)
    }

    /// The field's value in `word`.
    pub(crate) fn of(self, word: u64) -> u64 {
        word.checked_shr(self.shift.into()).unwrap_or(0) & self.mask()
    }

    /// A word that has `value` in this field and nothing else.
    pub(crate) fn holding(self, value: u64) -> u64 {
        (value & self.mask()).checked_shl(self.shift.into()).unwrap_or(0)
    }

    pub(super) fn check(&self, abi: Abi) -> Checked {
        let (shift, bits) = (u64::from(self.shift), u64::from(self.bits.unwrap_or(1)));
        let width = 8 * abi.word();
        ensure(bits > 0 && shift + bits <= width, Fault::OutsideWord { bits, shift, width })
    }
}

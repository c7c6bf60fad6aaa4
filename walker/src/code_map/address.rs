use sparcwalk_isa::Addr;

use super::error::{Checked, Fault, ensure};
use crate::{SymbolTable, parse_number};
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// `SYMBOL`, `SYMBOL+OFFSET` or `0xADDRESS`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "formats", serde(from = "String", into = "String"))]
#[cfg_attr(feature = "schemas", schemars(with = "String"))]
pub struct NamedAddress {
    /// `None` once it has been resolved.
    text: Option<String>,
    address: Addr,
}

impl From<String> for NamedAddress {
    fn from(text: String) -> NamedAddress {
        NamedAddress { text: Some(text), address: Addr(0) }
    }
}

impl From<NamedAddress> for String {
    fn from(name: NamedAddress) -> String {
        name.text.unwrap_or_else(|| name.address.to_string())
    }
}

impl From<Addr> for NamedAddress {
    fn from(address: Addr) -> NamedAddress {
        NamedAddress { text: None, address }
    }
}

impl NamedAddress {
    /// The address, once the entry that holds it has been added to a code map.
    #[inline]
    pub fn get(&self) -> Addr {
        self.address
    }

    pub(super) fn resolve(&mut self, symbols: &SymbolTable) -> Checked {
        let Some(text) = self.text.as_deref().map(str::trim) else { return Ok(()) };
        let with_offset = text
            .rsplit_once('+')
            .and_then(|(base, n)| Some((base.trim(), parse_number(n.trim())?)));
        let (base, offset) = with_offset.unwrap_or((text, 0));
        let base = parse_number(base)
            .map_or_else(|| symbols.address_of(base), |number| Ok(Addr(number)))
            .map_err(Fault::Symbol)?;
        // From now on it needs no symbol, so a capture can hold it.
        *self = base.plus(offset).into();
        Ok(())
    }
}

/// The addresses from `start` up to, but not including, `end`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct AddressRange {
    /// The first.
    pub start: NamedAddress,
    /// Just past the last.
    pub end: NamedAddress,
}

impl AddressRange {
    /// The same as a range.
    pub fn get(&self) -> std::ops::Range<Addr> {
        self.start.get()..self.end.get()
    }

    pub(super) fn resolve(&mut self, symbols: &SymbolTable) -> Checked {
        self.start.resolve(symbols)?;
        self.end.resolve(symbols)?;
        ensure(!self.get().is_empty(), Fault::EmptyRange(self.get()))
    }
}

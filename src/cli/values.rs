//! Reads the values of options.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use sparcwalk::{
    frames::{Addr, parse_number},
    simulator::WindowCount,
};
use strum::{EnumMessage, VariantArray};

/// clap shows the value beside it.
#[derive(Debug, thiserror::Error)]
pub enum BadValue {
    #[error("a register file has 3 to 32 windows")]
    WindowCount,
    #[error("an address is a number, such as 0x30000000")]
    Address,
    #[error("no such value")]
    Variant,
}

pub fn window_count(text: &str) -> Result<WindowCount, BadValue> {
    text.parse().ok().and_then(WindowCount::new).ok_or(BadValue::WindowCount)
}

pub fn address(text: &str) -> Result<Addr, BadValue> {
    parse_number(text).map(Addr).ok_or(BadValue::Address)
}

/// Takes the name of a variant, and gives `--help` the comment on each.
pub fn variant<E>() -> impl TypedValueParser<Value = E>
where
    E: VariantArray + EnumMessage + Into<&'static str> + Copy + Send + Sync,
{
    let values = E::VARIANTS.iter().map(|it| {
        PossibleValue::new((*it).into()).help(it.get_documentation().unwrap_or_default())
    });
    PossibleValuesParser::new(values).try_map(|name| {
        E::VARIANTS.iter().copied().find(|it| (*it).into() == name).ok_or(BadValue::Variant)
    })
}

//! The walkers that come with sparcwalk.

mod chain;
mod default;

use std::{fmt, str::FromStr};

use super::Walker;

/// A walker by the name that commands and scenarios give it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum BuiltIn {
    /// `default`: the walker of dumps.
    #[default]
    Default,
    /// `memory`: the fp chain through memory as it is, as a naive profiler walks.
    Memory,
    /// `flushed`: the same after a flush of the windows.
    Flushed,
}

const NAMED: [(&str, BuiltIn); 3] =
    [("default", BuiltIn::Default), ("memory", BuiltIn::Memory), ("flushed", BuiltIn::Flushed)];

impl BuiltIn {
    /// A new walker of this kind.
    pub fn make(&self) -> Box<dyn Walker> {
        match self {
            BuiltIn::Default => Box::new(default::DefaultWalker::default()),
            BuiltIn::Memory => Box::new(chain::FpChain { flushes: false }),
            BuiltIn::Flushed => Box::new(chain::FpChain { flushes: true }),
        }
    }
}

impl FromStr for BuiltIn {
    type Err = String;

    fn from_str(text: &str) -> Result<BuiltIn, String> {
        let found = NAMED.into_iter().find(|(name, _)| *name == text);
        found.map(|(_, walker)| walker).ok_or_else(|| {
            let names = NAMED.map(|(name, _)| name).join(", ");
            format!("no walker is called {text:?}: use {names}")
        })
    }
}

impl fmt::Display for BuiltIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = NAMED.into_iter().find(|(_, walker)| walker == self);
        found.iter().try_for_each(|(name, _)| f.write_str(name))
    }
}

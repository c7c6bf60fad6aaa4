//! The validity rules, by the names that dumps and scenarios use.

use std::{borrow::Cow, fmt, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

macro_rules! rules {
    ($($rule:ident $name:literal $meaning:literal,)*) => {
        /// Something that holds for every sound stack. Its name never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Rule {
            $(#[doc = $meaning] #[serde(rename = $name)] $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Rule] = &[$(Rule::$rule,)*];

            /// The name in dumps and scenarios.
            pub const fn name(self) -> &'static str {
                match self { $(Rule::$rule => $name,)* }
            }

            /// What it means that the rule is broken.
            pub const fn meaning(self) -> &'static str {
                match self { $(Rule::$rule => $meaning,)* }
            }
        }
    };
}

rules! {
    SpMisaligned "sp-misaligned" "the sp is not a multiple of two words",
    SpOutsideStack "sp-outside-stack" "the sp or its save area lies outside the stack",
    FrameOrder "frame-order" "the caller's frame does not lie above its callee's",
    FrameTooSmall "frame-too-small" "the frame has no room for a window's 16 words",
    FpChain "fp-chain" "the fp is not where the function's code put it",
    PcOutsideCode "pc-outside-code" "the address is not that of an executable instruction",
    LinkNotACall "link-not-a-call" "the return address does not lead back to a call",
    SpBelowYoungest "sp-below-youngest" "the sp lies below the youngest frame",
    SpAboveOldest "sp-above-oldest" "the sp lies above the oldest frame",
    SpNotInChain "sp-not-in-chain" "no younger frame has this sp as its fp",
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Rule, String> {
        let found = Rule::ALL.iter().find(|rule| rule.name() == name);
        found.copied().ok_or_else(|| format!("no rule is called {name:?}"))
    }
}

impl JsonSchema for Rule {
    fn schema_name() -> Cow<'static, str> {
        "Rule".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": Rule::ALL })
    }
}

/// The rules in force: all, unless some are switched off to see what a test then misses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    off: u128,
}

impl Rules {
    /// These rules less one.
    pub const fn without(self, rule: Rule) -> Rules {
        Rules { off: self.off | 1 << rule as u32 }
    }

    /// Fails with `rule` unless its condition `holds` or it is switched off.
    #[inline]
    pub const fn require(self, rule: Rule, holds: bool) -> Result<(), Rule> {
        if holds || self.off >> rule as u32 & 1 != 0 { Ok(()) } else { Err(rule) }
    }
}

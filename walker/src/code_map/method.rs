use std::fmt;

use sparcwalk_isa::Addr;

use super::NamedAddress;
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// A managed method, however it is executed.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Method {
    /// What dumps and other entries call it.
    pub name: String,
    /// What dumps and stops call it instead, as overloads share one name.
    #[cfg_attr(feature = "formats", serde(skip_serializing_if = "Option::is_none"))]
    pub title: Option<String>,
    /// What `Lmethod` holds while it is interpreted.
    pub address: NamedAddress,
    /// Its first bytecode; a native method has none.
    pub bytecodes: Option<NamedAddress>,
    /// The length of its bytecodes.
    #[cfg_attr(feature = "formats", serde(default))]
    pub code_length: u32,
    /// The word that holds the address of its constant pool cache.
    pub cache_slot: Option<NamedAddress>,
    /// The slots that its parameters take.
    #[cfg_attr(feature = "formats", serde(default))]
    pub parameters: u16,
    /// The slots that its locals take, parameters included.
    #[cfg_attr(feature = "formats", serde(default))]
    pub max_locals: u16,
    /// The most slots on its expression stack.
    #[cfg_attr(feature = "formats", serde(default))]
    pub max_stack: u16,
    /// The type of its result; absent if it is void.
    pub result: Option<Kind>,
    /// The names and types of its locals.
    #[cfg_attr(feature = "formats", serde(default))]
    pub locals: Vec<Local>,
    /// Its source file.
    pub source: Option<String>,
    /// Where each source line begins.
    #[cfg_attr(feature = "formats", serde(default))]
    pub lines: Vec<LineStart>,
    /// Which slots of an interpreted frame hold references, at each bci that can be stopped at.
    #[cfg_attr(feature = "formats", serde(default))]
    pub references: Vec<SlotReferences>,
}

impl Method {
    /// Whether it has no bytecodes.
    pub fn is_native(&self) -> bool {
        self.bytecodes.is_none()
    }

    /// What dumps call it.
    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.name)
    }

    /// Whether this is its name or its title.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.title() == name
    }

    /// The index of the bytecode at `bcp`, if that is one of its own.
    pub(crate) fn bci_of(&self, bcp: Addr) -> Option<u32> {
        let bci = u32::try_from(bcp.since(self.bytecodes.as_ref()?.get())).ok()?;
        (bci < self.code_length).then_some(bci)
    }

    /// The local that starts at `slot` while the bytecode at `bci` executes, if it is described.
    pub fn local_at(&self, slot: usize, bci: u32) -> Option<&Local> {
        let covers = |local: &Local| local.bcis.is_none_or(|[from, to]| (from..to).contains(&bci));
        let from = self.locals.partition_point(|local| usize::from(local.slot) < slot);
        let in_slot = |local: &&Local| usize::from(local.slot) == slot;
        self.locals[from..].iter().take_while(in_slot).find(|local| covers(local))
    }

    /// The interpreter's oop map at `bci`.
    pub(crate) fn references_at(&self, bci: u32) -> Option<&SlotReferences> {
        let index = self.references.partition_point(|map| map.bci < bci);
        self.references.get(index).filter(|map| map.bci == bci)
    }

    /// The source line of a bytecode, once the method has been added to a code map.
    pub fn line(&self, bci: u32) -> Option<u32> {
        let begun = self.lines.partition_point(|start| start.bci <= bci);
        self.lines[..begun].last().map(|start| start.line)
    }
}

/// A named local.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Local {
    /// Its number; the first of two for a long or double.
    pub slot: u16,
    /// Its name.
    pub name: String,
    /// Its type.
    pub kind: Kind,
    /// The first bci at which it has a value, and the first at which it has none again.
    #[cfg_attr(feature = "formats", serde(skip_serializing_if = "Option::is_none"))]
    pub bcis: Option<[u32; 2]>,
}

/// The first bytecode of a source line.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct LineStart {
    /// The bytecode's index.
    pub bci: u32,
    /// The line.
    pub line: u32,
}

/// An oop map of the interpreter. Stack slots count from the bottom.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "formats", serde(deny_unknown_fields, default))]
pub struct SlotReferences {
    /// The bytecode's index; 0 for a native method.
    pub bci: u32,
    /// The locals that hold references.
    pub locals: Vec<u16>,
    /// The stack slots that do, apart from the arguments of a call.
    pub stack: Vec<u16>,
    /// The stack slots that are reference arguments of the call here.
    pub arguments: Vec<u16>,
}

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub enum Kind {
    /// Bit 0 of an int.
    Boolean,
    /// 8 bits, signed.
    Byte,
    /// 16 bits, unsigned.
    Char,
    /// 16 bits, signed.
    Short,
    /// 32 bits, signed.
    Int,
    /// 64 bits, signed, in two slots.
    Long,
    /// IEEE single.
    Float,
    /// IEEE double, in two slots.
    Double,
    /// A reference.
    Object,
    /// A held lock, given by the reference to its object.
    Lock,
    /// A dead slot, or the second of two.
    Illegal,
}

impl Kind {
    /// How many slots it takes.
    pub fn slots(self) -> usize {
        if matches!(self, Kind::Long | Kind::Double) { 2 } else { 1 }
    }

    /// How many bytes hold it, where a pointer has `word`.
    pub fn size(self, word: u64) -> u64 {
        match self {
            Kind::Long | Kind::Double => 8,
            Kind::Object | Kind::Lock | Kind::Illegal => word,
            _ => 4,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kind::Boolean => "boolean",
            Kind::Byte => "byte",
            Kind::Char => "char",
            Kind::Short => "short",
            Kind::Int => "int",
            Kind::Long => "long",
            Kind::Float => "float",
            Kind::Double => "double",
            Kind::Object => "object",
            Kind::Lock => "lock",
            Kind::Illegal => "illegal",
        })
    }
}

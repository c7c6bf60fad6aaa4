//! As much of an instruction set as it takes to know the depth of a stack.

use super::error::{Checked, Entry, require};
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// One bytecode, or a run of them that act alike.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct Bytecode {
    /// What it is called.
    pub(crate) name: String,
    /// Its first byte.
    pub(crate) opcode: u8,
    /// The last opcode of the run.
    pub(crate) through: Option<u8>,
    /// Its length in bytes.
    pub(crate) length: u8,
    /// The words that it adds to the stack, or takes if this is negative.
    #[cfg_attr(feature = "formats", serde(default))]
    pub(crate) pushes: i8,
    /// An operand that counts further words taken, such as a send's arguments.
    pub(crate) pops: Option<BytecodeOperand>,
    /// What it does besides.
    #[cfg_attr(feature = "formats", serde(default))]
    pub(crate) role: Role,
    /// The operand with the bytes from its end to its target, or to the end of its block.
    pub(crate) distance: Option<BytecodeOperand>,
    /// The stack may be one word deeper just after it, as for a trap or an absent receiver.
    #[cfg_attr(feature = "formats", serde(default))]
    pub(crate) spare_slot: bool,
}

/// What a bytecode does besides changing the stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) enum Role {
    /// Nothing.
    #[default]
    Plain,
    /// It goes to its target.
    Jump,
    /// It may go to its target.
    Branch,
    /// It leaves the frame.
    Return,
    /// It makes a closure of the bytecodes that follow, and skips them.
    Block,
    /// It is the store that, just after a primitive, takes the error code.
    LongStore,
}

/// A big-endian number within a bytecode.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct BytecodeOperand {
    /// Its first byte; the opcode is byte 0.
    pub(crate) byte: u8,
    /// Its length: 1 to 4 bytes.
    pub(crate) bytes: u8,
    /// Whether it has a sign.
    #[cfg_attr(feature = "formats", serde(default))]
    pub(crate) signed: bool,
}

impl BytecodeOperand {
    /// Its value in the bytecode that `code` begins with.
    pub(crate) fn of(self, code: &[u8]) -> Option<i64> {
        let bytes = code.get(self.byte.into()..)?.get(..self.bytes.into())?;
        let sign = -i64::from(self.signed && *bytes.first()? >= 0x80);
        Some(bytes.iter().fold(sign, |value, byte| value << 8 | i64::from(*byte)))
    }
}

impl Bytecode {
    /// The one of `set` that `code` begins with.
    pub(crate) fn first_of<'a>(code: &[u8], set: &'a [Bytecode]) -> Option<&'a Bytecode> {
        let opcode = code.first()?;
        set.iter().find(|bytecode| bytecode.opcodes().contains(opcode))
    }

    fn opcodes(&self) -> std::ops::RangeInclusive<u8> {
        self.opcode..=self.through.unwrap_or(self.opcode)
    }

    pub(super) fn check_set(set: &[Bytecode]) -> Checked {
        let mut taken = [false; 256];
        set.iter().try_for_each(|bytecode| {
            let entry = || Entry::Named("bytecode", bytecode.name.clone());
            bytecode.check(&mut taken).map_err(|error| error.within(entry()))
        })
    }

    fn check(&self, taken: &mut [bool; 256]) -> Checked {
        let fits = |operand: &BytecodeOperand| {
            (1..=4).contains(&operand.bytes)
                && operand.byte.checked_add(operand.bytes).is_some_and(|end| end <= self.length)
        };
        require(self.length > 0 && !self.opcodes().is_empty(), "it has no length or no opcode")?;
        let mut operands = self.pops.iter().chain(&self.distance);
        require(operands.all(fits), "an operand is not 1 to 4 of its bytes")?;
        let has_target = matches!(self.role, Role::Jump | Role::Branch | Role::Block);
        require(
            has_target == self.distance.is_some(),
            "`distance` goes with the roles jump, branch and block",
        )?;
        let take = |opcode: u8| !std::mem::replace(&mut taken[usize::from(opcode)], true);
        require(self.opcodes().all(take), "another bytecode has its opcode")
    }
}

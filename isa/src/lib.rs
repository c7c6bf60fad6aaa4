//! SPARC V8 and V9: registers, instructions, addresses and the layout of a frame.
//!
//! One table drives decoding, encoding and disassembly.

mod abi;
mod address;
mod arch;
mod codes;
mod condition;
mod decode;
mod disassemble;
mod encode;
mod field;
mod instruction;
#[cfg(feature = "serde")]
pub mod json;
mod names;
mod operand;
mod passing;
mod register;
mod row;
mod table;
mod text;
mod transfer;

pub use abi::Abi;
pub use address::{Addr, BiasedSp};
pub use arch::Arch;
pub use codes::{Coded, add_codes, compare_codes, logic_codes, subtract_codes};
pub use condition::{ConditionCodes, FloatCondition, IntCondition, RegisterCondition};
pub use decode::decode;
pub use disassemble::disassemble;
pub use encode::{EncodeError, Problem};
pub use field::Field;
pub use instruction::{Instruction, NOP, Source};
pub use names::named_constant;
pub use operand::{Operand, Parts, Space};
pub use passing::{Part, Passing, Placer, REGISTER_WORDS, TypeClass, TypeLayout};
pub use register::{FloatReg, Precision, Reg, RegisterGroup};
pub use row::{Row, Suffix, Version};
pub use table::{Op, TABLE};
pub use text::{Hex, ParseError, Parsed};
pub use transfer::Transfer;

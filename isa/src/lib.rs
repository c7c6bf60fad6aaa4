//! SPARC V8 and V9 instructions. One table drives decoding, encoding and disassembly.

mod arch;
mod condition;
mod decode;
mod field;
mod instruction;
mod register;
mod row;
mod table;

pub use arch::Arch;
pub use condition::{ConditionCodes, FloatCondition, IntCondition, RegisterCondition};
pub use decode::decode;
pub use field::Field;
pub use instruction::{Instruction, Source};
pub use register::{FloatReg, Precision, Reg, RegisterGroup};
pub use row::{Row, Suffix, Version};
pub use table::{Op, TABLE};

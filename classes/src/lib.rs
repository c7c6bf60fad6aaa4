//! From `.class` and `.jar` files to verified classes that a runtime can link.

mod class;
mod code;
mod descriptor;
mod instruction;

pub use class::{Access, ClassFile, Constant, ConstantIndex, Field, Member, Method};
pub use code::{Code, Handler, LocalName, Point};
pub use descriptor::{Signature, Type, ValueKind};
pub use instruction::{Arithmetic, Comparison, Instruction, Invoke, StackShuffle};

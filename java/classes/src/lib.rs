//! From `.class` and `.jar` files to verified classes that a runtime can link.
//!
//! [`ClassPath`] finds a class, reads it and verifies it. What comes out is a [`ClassFile`] with
//! the kind of every local and stack slot at every bytecode, and no `invokedynamic` left to link.

// Parts of it are there only for jars.
#![cfg_attr(target_family = "wasm", allow(dead_code))]

mod budget;
mod class;
mod code;
mod decode;
mod descriptor;

mod error;
mod instruction;
mod limits;
mod null_pointer;
mod opcode;
mod path;
mod read;
mod types;
mod verify;

pub use class::{Access, ClassFile, Constant, ConstantIndex, Field, Member, Method};
pub use code::{Code, Handler, LocalName, Point};
pub use decode::{DecodeError, decode};
pub use descriptor::{Signature, Type, ValueKind};
pub use error::ClassError;
pub use instruction::{Arithmetic, Comparison, Instruction, Invoke, StackShuffle};
pub use null_pointer::null_pointer_message;
pub use opcode::mnemonic;
pub use path::{ClassPath, is_library};
pub use types::dotted;

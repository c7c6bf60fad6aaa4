//! Reads and writes a user's files, and keeps what a file names within the folders granted.

mod granted;
#[cfg(target_family = "wasm")]
mod held;
mod read;
mod write;

pub use granted::{Granted, Refusal, folder_of, real_path, resolved};
#[cfg(target_family = "wasm")]
pub use held::hold;
pub use read::{FILE_LIMIT, read_file, read_within, size_in_words};
pub use write::{replace_file, replace_file_with};

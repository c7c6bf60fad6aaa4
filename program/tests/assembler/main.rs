//! The assembler against GNU as and ld, and against bad input.

mod agreement;
mod errors;
mod gnu;
mod image;

use sparcwalk_isa::Arch;
use sparcwalk_program::{Assembly, AssemblyError, SourceFile, assemble};

/// Assembles files named `src/a.s`, `src/b.s` and so on.
fn build(files: &[impl AsRef<[u8]>], arch: Option<Arch>) -> Result<Assembly, AssemblyError> {
    let file = |(letter, bytes): (char, &_)| SourceFile {
        name: format!("src/{letter}.s"),
        bytes: AsRef::<[u8]>::as_ref(bytes).to_vec(),
    };
    assemble(&('a'..).zip(files).map(file).collect::<Vec<_>>(), arch)
}

//! An assembler and linker for GNU-style source.
//!
//! `statement` cuts a file into statements, `expand` applies macros and conditionals, `pass` lays
//! each statement out in its section, and `link` places the sections and fills in what waited for
//! an address.

mod cursor;
mod data;
mod directive;
mod error;
mod expand;
mod expression;
mod expression_parser;
mod link;
mod macros;
mod mismatch;
mod mnemonic;
mod operand;
mod pass;
mod placement;
mod resolve;
mod sections;
mod select;
mod set;
mod source;
mod source_map;
mod statement;
mod symbols;
mod synthetic;

use sparcwalk_isa::Arch;

use crate::Image;
pub use error::AssemblyError;
use error::Diagnostic;
use link::Outcome;
use pass::Pass;
pub use source::SourceFile;
use source::Text;
pub use source_map::SourceMap;

/// An assembled and linked program.
#[derive(Clone, Debug)]
pub struct Assembly {
    /// What to load.
    pub image: Image,
    /// The line that each instruction came from.
    pub source_map: SourceMap,
}

/// A size that is defined after its use takes another pass, and so does each that depends on it.
const MAX_PASSES: usize = 8;

/// Assembles and links `sources` into a program that starts at `_start`.
///
/// With no `arch` the program is 32-bit: V8, or V8+ if it uses a V9 instruction.
///
/// ```
/// use sparcwalk_program::{SourceFile, assemble};
/// let source = SourceFile { name: "exit.s".into(), bytes: "_start: mov 1, %g1; ta 0x10".into() };
/// let image = assemble(&[source], None)?.image;
/// assert_eq!(image.segments[0].bytes, [0x82, 0x10, 0x20, 0x01, 0x91, 0xd0, 0x20, 0x10]);
/// # Ok::<(), sparcwalk_program::AssemblyError>(())
/// ```
pub fn assemble(sources: &[SourceFile], arch: Option<Arch>) -> Result<Assembly, AssemblyError> {
    let texts = sources.iter().map(Text::new).collect::<Result<Vec<_>, _>>()?;
    match settle(&texts, arch) {
        Ok((image, code)) => Ok(Assembly { image, source_map: SourceMap::new(texts, code) }),
        Err(diagnostics) => Err(AssemblyError::new(&texts, diagnostics)),
    }
}

/// Repeats the pass until every size that it had to guess was right.
fn settle(
    texts: &[Text],
    arch: Option<Arch>,
) -> Result<(Image, Vec<source_map::Code>), Vec<Diagnostic>> {
    let files: Vec<_> = (0..)
        .zip(texts)
        .map(|(file, text)| statement::without_comments(&text.bytes, file))
        .collect::<Result<_, _>>()
        .map_err(|diagnostic| vec![diagnostic])?;
    let (mut guesses, mut passes) = (Vec::new(), 1);
    loop {
        let mut pass = Pass::new(arch, guesses);
        for (file, bytes) in (0..).zip(&files) {
            pass.begin_file();
            expand::run(&mut pass, &statement::split(bytes, file));
        }
        match link::link(pass) {
            Outcome::Linked(image, code) => return Ok((image, code)),
            Outcome::Failed(diagnostics) => return Err(diagnostics),
            Outcome::WrongGuess(span, _) if passes == MAX_PASSES => {
                return Err(vec![span.error("this value depends on the layout that it decides")]);
            }
            Outcome::WrongGuess(_, better) => (guesses, passes) = (better, passes + 1),
        }
    }
}

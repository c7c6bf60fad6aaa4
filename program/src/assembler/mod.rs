//! An assembler and linker for GNU-style source and for coursework.
//!
//! `units` gets the files ready, `statement` cuts a file into statements, `expand` applies macros
//! and conditionals, `pass` lays each statement out in its section, and `link` places the sections
//! and fills in what waited for an address.

mod cause;
mod constructors;
mod cursor;
mod data;
mod delay_slots;
mod directive;
mod error;
mod expand;
mod expression;
mod expression_parser;
mod habits;
mod lenient;
mod link;
mod m4;
mod macros;
mod mismatch;
mod mnemonic;
mod objects;
mod offset_table;
mod operand;
mod operand_parser;
mod pass;
mod pic;
mod placement;
mod report;
mod resolve;
mod sections;
mod select;
mod set;
mod source;
mod source_map;
mod startup;
mod statement;
mod symbols;
mod synthetic;
mod texts;
mod units;

use std::{ops::Range, path::PathBuf};

use cause::Cause;
use error::Diagnostic;
use link::{Linked, Outcome};
use pass::Pass;
use source::{Dialect, Span};
use sparcwalk_executable::Image;
use sparcwalk_files::Granted;
use sparcwalk_isa::{Addr, Arch};
use startup::Startup;
use texts::Texts;
use units::{Input, Units};

use crate::{library, limits};

pub use report::{AssemblyError, AssemblyNote, Warnings};
pub use source::SourceFile;
pub use source_map::SourceMap;
pub use startup::Runtime;

/// An assembled and linked program.
#[derive(Clone, Debug)]
pub struct Assembly {
    /// What to load.
    pub image: Image,
    /// The line that each instruction came from.
    pub source_map: SourceMap,
    /// The real paths of the files that it includes, less the compiler's own headers.
    pub included: Vec<PathBuf>,
    /// What it expects to find around it.
    pub runtime: Runtime,
    /// The code that came from neither a compiler nor the library, by rising address.
    pub hand_written: Vec<Range<Addr>>,
    /// What was let through, though it looks wrong.
    pub warnings: Warnings,
}

/// A size that is defined after its use takes another pass, and so does each that depends on it.
const MAX_PASSES: usize = 8;

/// Assembles and links `sources`, which may include no file but the textbook's macros. Object files
/// and archives may be among them.
///
/// A program with `_start` is read as GNU as reads it, and any other as coursework. With no `arch`
/// it is 32-bit, V8 or V8+, unless a compiler wrote it for 64 bits.
///
/// ```
/// use sparcwalk_program::{SourceFile, assemble};
/// let source = SourceFile { name: "exit.s".into(), bytes: "_start: mov 1, %g1; ta 0x10".into() };
/// let image = assemble(&[source], None)?.image;
/// assert_eq!(image.segments[0].bytes, [0x82, 0x10, 0x20, 0x01, 0x91, 0xd0, 0x20, 0x10]);
/// # Ok::<(), sparcwalk_program::AssemblyError>(())
/// ```
pub fn assemble(sources: &[SourceFile], arch: Option<Arch>) -> Result<Assembly, AssemblyError> {
    assemble_including(sources, arch, &[])
}

/// As [`assemble`], where source may include the files that are among `places` or under them.
pub(crate) fn assemble_including(
    sources: &[SourceFile],
    arch: Option<Arch>,
    places: &[PathBuf],
) -> Result<Assembly, AssemblyError> {
    let mut texts = Texts::new(Granted::new(places));
    let mut units = Units::new(sources, arch, &mut texts)?;
    let (linked, runtime) = match settle(&units, &mut texts) {
        Ok(settled) => settled,
        Err(errors) => {
            let explained = |error| habits::explain(error, &texts, &units);
            let errors = Diagnostic::first_few(errors).into_iter().map(explained).collect();
            return Err(AssemblyError::new(&texts, errors));
        }
    };
    let Linked { image, code, hand_written, warnings } = linked;
    units.warnings.extend(warnings);
    let warnings = Warnings::new(&texts, units.warnings);
    let (texts, included) = texts.finish();
    let source_map = SourceMap::new(texts, code);
    Ok(Assembly { image, source_map, included, runtime, hand_written, warnings })
}

/// Repeats the pass until every size that it had to guess was right.
fn settle(units: &Units, texts: &mut Texts) -> Result<(Linked, Runtime), Vec<Diagnostic>> {
    let split =
        |(file, bytes): (&usize, _)| (*file, statement::split(Vec::as_slice(bytes), *file as u32));
    let statements = units.clean.iter().map(split).collect();
    let room = limits::expansion_bytes(texts.original_bytes) as u64;
    let files = expand::Files { statements, units, room };
    let (mut guesses, mut passes) = (Vec::new(), 1);
    loop {
        let mut pass = Pass::new(units.arch, guesses);
        for input in &units.inputs {
            match input {
                Input::Source(index) => {
                    let (file, dialect) = units.named[*index];
                    pass.begin_file(dialect);
                    expand::run(&mut pass, &files.statements[&file], &files);
                    pass.end_file();
                }
                Input::Object(object, span) => objects::add(&mut pass, object, *span),
            }
        }
        objects::add_needed(&mut pass, &units.members);
        let emitted = pass.emit_offset_table();
        pass.report(emitted);
        let startup = Startup::of(&mut pass);
        if !startup.wanted.is_empty() {
            add_library(&mut pass, &startup, texts, &files).map_err(|error| vec![error])?;
        }
        match link::link(pass, startup.entry) {
            Outcome::Linked(linked) => return Ok((*linked, startup.runtime)),
            Outcome::Failed(diagnostics) => return Err(diagnostics),
            Outcome::WrongGuess(span, _) if passes == MAX_PASSES => {
                return Err(vec![span.error(Cause::LayoutUnsettled)]);
            }
            Outcome::WrongGuess(_, better) => (guesses, passes) = (better, passes + 1),
        }
    }
}

/// The library's instructions have no source lines.
fn add_library(
    pass: &mut Pass,
    startup: &Startup,
    texts: &mut Texts,
    files: &expand::Files,
) -> Result<(), Diagnostic> {
    let has_constructors =
        startup.wanted.contains("_start") && constructors::has_any(&pass.sections.all);
    let arch = pass.target.requested();
    let source = library::source(&startup.wanted, startup.main, arch, has_constructors);
    let file = texts.add_made("the built-in library".into(), source.into(), Vec::new());
    let file = file.map_err(Diagnostic::of_program)?;
    let clean = statement::without_comments(&texts[file].bytes, file as u32, false)?;
    let own_code = pass.code.len();
    pass.begin_file(Dialect::default());
    expand::run(pass, &statement::split(&clean, file as u32), files);
    pass.code.truncate(own_code);
    if has_constructors {
        constructors::gather(pass, Span::of_file(file))?;
    }
    Ok(())
}

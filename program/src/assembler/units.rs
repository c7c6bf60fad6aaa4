//! Gets files ready for the pass: reads objects, runs m4 or the compiler, and finds what `.include` names.

use std::path::Path;

use rustc_hash::FxHashMap;
use sparcwalk_isa::Arch;

use super::{
    cause::{Cause, NotIncluded},
    cursor::{Cursor, is_name_byte},
    error::Diagnostic,
    lenient, m4,
    report::AssemblyError,
    source::{Dialect, Line, SourceFile, Span, Text, count_lines},
    statement::{self, Statement, token_length},
    texts::Texts,
};
use crate::{
    compiler::{self, CompileError, Language},
    elf::{self, Object, SymbolValue},
    file::has_extension,
    limits::{INCLUDED_NAMES, SOURCE_LINES},
};

/// A file that was named.
pub enum Input {
    /// An index of [`Units::named`].
    Source(usize),
    Object(Object, Span),
}

/// The files to assemble.
#[derive(Default)]
pub struct Units {
    /// What is linked whole, in the order named.
    pub inputs: Vec<Input>,
    /// The objects in archives, which are linked only if they are needed.
    pub members: Vec<(Object, Span)>,
    /// The source that was named, as indexes of texts.
    pub named: Vec<(usize, Dialect)>,
    /// Those and all that they include, less their comments.
    pub clean: FxHashMap<usize, Vec<u8>>,
    /// What each name after `.include` means in each text.
    pub included: FxHashMap<(usize, Vec<u8>), Result<usize, NotIncluded>>,
    has_start: bool,
    /// How much text m4 has handled.
    m4_bytes: usize,
    pub arch: Option<Arch>,
    pub warnings: Vec<Diagnostic>,
}

/// Whether `name` is a whole word of a statement, outside its literals.
fn mentions(statement: &Statement, name: &str) -> bool {
    let mut rest = &statement.text[..];
    while !rest.is_empty() {
        let word = rest.iter().take_while(|byte| is_name_byte(**byte)).count();
        if &rest[..word] == name.as_bytes() {
            return true;
        }
        rest = &rest[if word == 0 { token_length(rest) } else { word }..];
    }
    false
}

fn refusal<E: std::error::Error>(source: &SourceFile) -> impl FnOnce(E) -> AssemblyError {
    |cause| AssemblyError::of_file(&source.name, cause)
}

impl Units {
    pub fn new(
        sources: &[SourceFile],
        arch: Option<Arch>,
        texts: &mut Texts,
    ) -> Result<Units, AssemblyError> {
        let mut units = Units { arch, ..Units::default() };
        // Objects come first, as they settle the width that C is compiled for.
        let mut texts_named = Vec::new();
        for source in sources {
            if elf::is_archive(&source.bytes) {
                texts.add_object(source.name.clone(), true);
                for (name, object) in elf::read_archive(&source.bytes).map_err(refusal(source))? {
                    units.take_width(&object);
                    let name = format!("{}({name})", source.name);
                    units.members.push((object, texts.add_object(name, false)));
                }
            } else if elf::is_object(&source.bytes) {
                let object = elf::read_object(&source.bytes).map_err(refusal(source))?;
                units.take_width(&object);
                units.has_start |= object
                    .symbols
                    .iter()
                    .any(|it| it.name == "_start" && it.value != SymbolValue::Undefined);
                units
                    .inputs
                    .push(Input::Object(object, texts.add_object(source.name.clone(), true)));
            } else {
                units.inputs.push(Input::Source(texts_named.len()));
                texts_named.push(source);
            }
        }
        for source in texts_named {
            let file = units.translate(source, texts)?;
            units.named.push((file, Dialect::default()));
        }
        units.read(texts).map_err(|error| AssemblyError::new(texts, vec![error]))?;
        Ok(units)
    }

    fn take_width(&mut self, object: &Object) {
        self.arch = self.arch.or(Some(object.arch).filter(|arch| arch.is_64_bit()));
    }

    /// Gives the text that holds a file's assembly.
    fn translate(
        &mut self,
        source: &SourceFile,
        texts: &mut Texts,
    ) -> Result<usize, AssemblyError> {
        let file = texts.add_file(source).map_err(refusal(source))?;
        let (name, bytes) = (Path::new(&source.name), &texts[file].bytes);
        let is_m4 = || {
            let clean = statement::without_comments(bytes, 0, true);
            clean.is_ok_and(|clean| {
                let has_macros = memchr::memmem::find(&clean, b".macro").is_some();
                m4::is_needed_by(&clean) && !has_macros
            })
        };
        let (bytes, origins) = if has_extension(name, &["c"]) {
            let assembly = self.compile(texts, file, Language::C).map_err(refusal(source))?;
            let last = texts[file].line_of(u32::MAX);
            let place =
                |(at, number): (u32, u32)| (at, Line { file, number: number.clamp(1, last) });
            let origins = compiler::lines(&assembly).into_iter().map(place).collect();
            (assembly, origins)
        } else if has_extension(name, &["m", "m4"]) || m4::is_needed_by(bytes) && is_m4() {
            let output = m4::expand(texts, file, &mut self.m4_bytes, &mut self.warnings)
                .map_err(|error| AssemblyError::new(texts, vec![error]))?;
            (output.bytes, output.origins)
        } else if self.needs_cpp(texts, file) {
            let assembly =
                self.compile(texts, file, Language::Assembly).map_err(refusal(source))?;
            place_lines(&assembly, texts, file)
        } else {
            return Ok(file);
        };
        texts.add_made(source.name.clone(), bytes, origins).map_err(refusal(source))
    }

    fn compile(
        &self,
        texts: &mut Texts,
        file: usize,
        language: Language,
    ) -> Result<Vec<u8>, CompileError> {
        let Text { name, bytes, .. } = &texts[file];
        let compiled = compiler::compile(name, bytes, language, self.arch, &texts.granted)?;
        texts.headers.extend(compiled.headers);
        Ok(compiled.assembly)
    }

    /// A `.S` file with no directive is spared the preprocessor, and so needs no cross compiler.
    fn needs_cpp(&mut self, texts: &Texts, file: usize) -> bool {
        let text = &texts[file];
        if text.name.ends_with(".S") {
            return compiler::has_directives(&text.bytes);
        }
        let Some(number) = compiler::first_conditional(&text.bytes) else { return false };
        let warning = (texts.span_of(Line { file, number })).error(Cause::Preprocessed);
        self.warnings.push(warning.help("end the file's name in `.S`"));
        true
    }

    fn read(&mut self, texts: &mut Texts) -> Result<(), Diagnostic> {
        let mut files: Vec<usize> = self.named.iter().map(|(file, _)| *file).collect();
        let (mut next, mut lines) = (0, 0);
        while let Some(&file) = files.get(next) {
            let clean = statement::without_comments(&texts[file].bytes, file as u32, true)?;
            lines += count_lines(&clean);
            if lines > SOURCE_LINES {
                return Err(Diagnostic::of_program(Cause::TooManyStatements));
            }
            let statements = statement::split(&clean, file as u32);
            statements.iter().try_for_each(Statement::check_length)?;
            self.has_start |=
                mentioning(&clean, &statements, "_start").any(|it| !it.text.starts_with(b".glob"));
            for (name, span) in statements.iter().filter_map(included_name) {
                let found = texts.include(&String::from_utf8_lossy(&name), file);
                files.extend(found.clone().ok().filter(|found| !files.contains(found)));
                self.included.insert((file, name), found);
                if self.included.len() > INCLUDED_NAMES {
                    return Err(span.error(Cause::TooManyIncludes));
                }
            }
            if let Some((_, dialect)) = self.named.get_mut(next) {
                dialect.is_compiled = statements.iter().any(|it| compiler::is_signature(&it.text));
                dialect.is_pic = is_pic(&clean, &statements);
            }
            next += 1;
            self.clean.insert(file, clean);
        }
        for file in files {
            let bytes = &texts[file].bytes;
            let clean = self.clean.entry(file).or_default();
            match self.has_start {
                true => *clean = statement::without_comments(bytes, file as u32, false)?,
                false => lenient::tidy(clean, file as u32, &mut self.warnings),
            }
        }
        if !self.has_start {
            self.settle_dialects();
        }
        Ok(())
    }

    fn settle_dialects(&mut self) {
        for (file, dialect) in &mut self.named {
            dialect.is_course = !dialect.is_compiled;
            let statements = self.clean[file].split(|byte| *byte == b'\n');
            if dialect.is_compiled && compiler::is_64_bit(statements) {
                self.arch.get_or_insert(Arch::V9);
            }
        }
    }
}

/// What the preprocessor made of `file`, with the line that each stretch came from.
fn place_lines(output: &[u8], texts: &mut Texts, file: usize) -> (Vec<u8>, Vec<(u32, Line)>) {
    let (mut bytes, mut origins, mut origin) = (Vec::new(), Vec::new(), Line { file, number: 1 });
    for (line, name, number) in compiler::marked_lines(output) {
        // What comes from the compiler's own headers stays with the line before it.
        let text = if name == texts[file].name { Ok(file) } else { texts.include(name, file) };
        origin = text.map_or(origin, |file| Line { file, number: number.max(1) });
        origins.push((bytes.len() as u32, origin));
        bytes.extend(line);
    }
    (bytes, origins)
}

/// The statements of `text` that mention `name`. Most texts have none, which is quickly seen.
fn mentioning<'a>(
    text: &[u8],
    statements: &'a [Statement],
    name: &'a str,
) -> impl Iterator<Item = &'a Statement<'a>> {
    let is_there = memchr::memmem::find(text, name.as_bytes()).is_some();
    statements.iter().take_while(move |_| is_there).filter(move |it| mentions(it, name))
}

fn is_pic(text: &[u8], statements: &[Statement]) -> bool {
    let table = super::offset_table::NAME;
    let uses: Vec<_> = mentioning(text, statements, table).collect();
    let defines = |it: &&Statement| it.text.starts_with(table.as_bytes());
    !uses.is_empty() && !uses.iter().any(defines)
}

fn included_name(statement: &Statement) -> Option<(Vec<u8>, Span)> {
    let mut cursor = Cursor::new(statement);
    while cursor.label().is_some() {}
    cursor.name().filter(|word| word.eq_ignore_ascii_case(".include"))?;
    Some((cursor.string().ok()?, statement.span))
}

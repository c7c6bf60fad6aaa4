//! A program as the user names it: one executable, source files that link together, or classes.

use std::{io, ops::Range, path::PathBuf, sync::Arc};

use sparcwalk_classes::{ClassError, ClassPath};
use sparcwalk_dumps::SourceInfo;
use sparcwalk_executable::Image;
use sparcwalk_files::read_within;
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_walker::printable_path;
use thiserror::Error;

use crate::{
    Assembly, AssemblyError, DebugInfo, ElfError, Runtime, SourceFile, SourceMap, UnwindTables,
    Warnings, assemble,
    assembler::assemble_including,
    elf::{identify, is_archive, is_object},
    file::{has_extension, is_java},
    is_elf, is_source, limits, load_elf,
};

/// Something to load, with what is known of its source.
pub struct Program {
    /// What to call it in messages: its first file, as that was named.
    pub name: String,
    /// Its code, data and symbols.
    pub image: Image,
    source: Source,
    movable_file: Option<Vec<u8>>,
    unwind_tables: Option<Arc<UnwindTables>>,
}

enum Source {
    None,
    Dwarf(Box<DebugInfo>),
    Assembly(Box<Assembled>),
    Given(Box<dyn SourceInfo + Send + Sync>),
    /// The image is empty, as the managed runtime makes all the code.
    Classes(Arc<ClassPath>),
}

/// What is kept of an [`Assembly`] besides its image.
struct Assembled {
    map: SourceMap,
    included: Vec<PathBuf>,
    runtime: Runtime,
    hand_written: Vec<Range<Addr>>,
    warnings: Warnings,
}

/// Why files do not make a program.
#[derive(Debug, Error)]
pub enum ProgramError {
    /// No file was named.
    #[error("a program needs at least one file")]
    NoFiles,
    /// A file cannot be read.
    #[error("{0}: {1}")]
    Read(String, io::Error),
    /// With this file, there is too much source.
    #[error(
        "{0}: a program has at most {files} source files, of {bytes} in all",
        files = limits::SOURCE_FILES,
        bytes = sparcwalk_files::size_in_words(limits::SOURCE_BYTES)
    )]
    TooMuchSource(String),
    /// An ELF file cannot be loaded.
    #[error("{0}: {1}")]
    Elf(String, ElfError),
    /// Source does not assemble.
    #[error(transparent)]
    Assembly(#[from] AssemblyError),
    /// A class file or a jar cannot be used.
    #[error(transparent)]
    Class(#[from] ClassError),
    /// Classes were named along with this file of another sort.
    #[error("{0}: only .class and .jar files make a Java program; put its arguments after `--`")]
    NotJava(String),
    /// Java source was named.
    #[error("{0}: compile it with javac, and name the .class file")]
    JavaSource(String),
    /// A file is of no known sort.
    #[error(
        "{0}: neither a SPARC ELF executable nor assembly source (.s, .S, .m, .m4), C (.c), an object (.o, .a) or Java (.class, .jar)"
    )]
    UnknownKind(String),
    /// An executable was named along with other files.
    #[error("{0}: an executable must be the only file; put the guest's arguments after `--`")]
    NotAlone(String),
    /// An executable is for another architecture than the one asked for.
    #[error("{name}: built for {actual}, so it cannot run as {wanted}")]
    WrongArch {
        /// The file.
        name: String,
        /// What it says.
        actual: Arch,
        /// What was asked for.
        wanted: Arch,
    },
}

impl Program {
    fn new(name: String, image: Image, source: Source) -> Program {
        Program { name, image, source, movable_file: None, unwind_tables: None }
    }

    /// Reads an ELF executable, or assembles source files and links them with objects.
    ///
    /// Source may include the files under the working directory and the folders of `paths`.
    pub fn load(paths: &[PathBuf], arch: Option<Arch>) -> Result<Program, ProgramError> {
        Program::load_including(paths, arch, &[".".into()])
    }

    /// As [`Program::load`], with `folders` in place of the working directory.
    pub fn load_including(
        paths: &[PathBuf],
        arch: Option<Arch>,
        folders: &[PathBuf],
    ) -> Result<Program, ProgramError> {
        let mut places = folders.to_vec();
        let real = paths.iter().filter_map(|path| path.canonicalize().ok());
        places.extend(real.map(|real| real.with_file_name("")));
        Program::read(paths, arch, &places, ClassPath::open)
    }

    /// As [`Program::load`], for files from a stranger. Besides `paths`, it reads only the files
    /// that are among `places` or under them.
    pub fn load_within(
        paths: &[PathBuf],
        arch: Option<Arch>,
        places: &[PathBuf],
    ) -> Result<Program, ProgramError> {
        Program::read(paths, arch, places, |paths| ClassPath::open_within(paths, places))
    }

    fn read(
        paths: &[PathBuf],
        arch: Option<Arch>,
        places: &[PathBuf],
        open_classes: impl FnOnce(&[PathBuf]) -> Result<ClassPath, ClassError>,
    ) -> Result<Program, ProgramError> {
        let first = printable_path(paths.first().ok_or(ProgramError::NoFiles)?);
        if paths.iter().any(|path| is_java(path)) {
            return match paths.iter().find(|path| !is_java(path)) {
                Some(other) => Err(ProgramError::NotJava(printable_path(other))),
                None => Program::from_classes(first, open_classes(paths)?, arch),
            };
        }
        let (mut sources, mut total) = (Vec::new(), 0);
        for path in paths {
            let name = printable_path(path);
            let limit =
                if is_source(path) { limits::SOURCE_BYTES } else { sparcwalk_files::FILE_LIMIT };
            let bytes = read_within(path, limit);
            let bytes = bytes.map_err(|error| ProgramError::Read(name.clone(), error))?;
            total += bytes.len();
            let is_too_much = total > limit || sources.len() == limits::SOURCE_FILES;
            let is_linkable = is_object(&bytes) || is_archive(&bytes);
            match (is_elf(&bytes) && !is_linkable, paths.len()) {
                (true, 1) => return Ok(Program::from_elf(name, &bytes, arch)?.searching(places)),
                (true, _) => {
                    return Err(match identify(&bytes) {
                        Ok(_) => ProgramError::NotAlone(name),
                        Err(error) => ProgramError::Elf(name, error),
                    });
                }
                _ if is_too_much => return Err(ProgramError::TooMuchSource(name)),
                _ if is_linkable || is_source(path) => sources.push(SourceFile { name, bytes }),
                _ if has_extension(path, &["java"]) => return Err(ProgramError::JavaSource(name)),
                _ => return Err(ProgramError::UnknownKind(name)),
            }
        }
        Ok(Program::assembled(first, assemble_including(&sources, arch, places)?))
    }

    fn from_classes(
        name: String,
        class_path: ClassPath,
        arch: Option<Arch>,
    ) -> Result<Program, ProgramError> {
        class_path.load(class_path.main_class())?;
        let (arch, segments, symbols) = (arch.unwrap_or(Arch::V8), Vec::new(), Vec::new());
        let image = Image { arch, entry: Addr(0), segments, symbols, elf: None };
        Ok(Program::new(name, image, Source::Classes(Arc::new(class_path))))
    }

    /// Where its classes come from, if it is a Java program.
    pub fn class_path(&self) -> Option<&Arc<ClassPath>> {
        if let Source::Classes(class_path) = &self.source { Some(class_path) } else { None }
    }

    /// Assembles and links source.
    pub fn from_assembly(
        sources: &[SourceFile],
        arch: Option<Arch>,
    ) -> Result<Program, ProgramError> {
        let name = sources.first().ok_or(ProgramError::NoFiles)?.name.clone();
        Ok(Program::assembled(name, assemble(sources, arch)?))
    }

    fn assembled(name: String, assembly: Assembly) -> Program {
        let Assembly { image, source_map: map, included, runtime, hand_written, warnings } =
            assembly;
        let assembled = Assembled { map, included, runtime, hand_written, warnings };
        Program::new(name, image, Source::Assembly(Box::new(assembled)))
    }

    fn assembly(&self) -> Option<&Assembled> {
        if let Source::Assembly(assembled) = &self.source { Some(assembled) } else { None }
    }

    /// What it expects to find around it.
    pub fn runtime(&self) -> Runtime {
        self.assembly().map_or(Runtime::None, |it| it.runtime)
    }

    /// The code that was assembled here and came from no compiler, by rising address.
    pub fn hand_written(&self) -> &[Range<Addr>] {
        self.assembly().map_or(&[], |it| &it.hand_written)
    }

    /// The real paths of the files that its source includes, less the compiler's own headers.
    pub fn included_files(&self) -> &[PathBuf] {
        self.assembly().map_or(&[], |it| &it.included)
    }

    /// What the assembler let through, if it was assembled here.
    pub fn warnings(&self) -> Option<&Warnings> {
        self.assembly().map(|it| &it.warnings)
    }

    /// Reads an executable. A V8 one also runs as V8+.
    pub fn from_elf(
        name: String,
        bytes: &[u8],
        arch: Option<Arch>,
    ) -> Result<Program, ProgramError> {
        let named = |error| ProgramError::Elf(name.clone(), error);
        let mut image = load_elf(bytes).map_err(named)?;
        let debug_info = DebugInfo::parse(bytes).map_err(named)?;
        let (actual, wanted) = (image.arch, arch.unwrap_or(image.arch));
        if actual != wanted && (actual, wanted) != (Arch::V8, Arch::V8Plus) {
            return Err(ProgramError::WrongArch { name, actual, wanted });
        }
        image.arch = wanted;
        let source = debug_info.map_or(Source::None, |info| Source::Dwarf(Box::new(info)));
        let is_movable = image.elf.as_ref().is_some_and(|elf| elf.position_independent);
        Ok(Program {
            name,
            image,
            source,
            movable_file: is_movable.then(|| bytes.to_vec()),
            unwind_tables: UnwindTables::parse(bytes).map(Arc::new),
        })
    }

    fn searching(self, folders: &[PathBuf]) -> Program {
        let Source::Dwarf(info) = self.source else { return self };
        Program { source: Source::Dwarf(Box::new(info.searching(folders))), ..self }
    }

    /// The folders in which the `.dwo` files of its split DWARF may lie.
    pub fn debug_folders(&self) -> &[PathBuf] {
        self.debug_info().map_or(&[], DebugInfo::folders)
    }

    /// Where a thread keeps its thread-local variables, if it has any and debug information.
    pub fn thread_storage(&self) -> Option<crate::ThreadStorage> {
        self.debug_info()?.thread_storage
    }

    /// A program that comes from no file.
    pub fn from_image(
        name: String,
        image: Image,
        source: Box<dyn SourceInfo + Send + Sync>,
    ) -> Program {
        Program::new(name, image, Source::Given(source))
    }

    /// The program as another loader has placed it, `bias` bytes higher, less its unwind tables.
    pub fn moved_by(self, bias: u64) -> Program {
        let source = match self.source {
            Source::Dwarf(info) => Source::Dwarf(Box::new(info.moved_by(bias))),
            other => other,
        };
        Program { image: self.image.moved_by(bias), source, unwind_tables: None, ..self }
    }

    /// The ELF file of a position-independent program, whose debug information must move with it.
    pub fn movable_file(&self) -> Option<&[u8]> {
        self.movable_file.as_deref()
    }

    /// Its `.eh_frame` and `.debug_frame`, if it is an executable that has either.
    pub fn unwind_tables(&self) -> Option<&Arc<UnwindTables>> {
        self.unwind_tables.as_ref()
    }

    /// Its DWARF.
    pub fn debug_info(&self) -> Option<&DebugInfo> {
        if let Source::Dwarf(info) = &self.source { Some(info) } else { None }
    }

    /// Its lines and variables, if it has debug information or was assembled here.
    pub fn source(&self) -> Option<&dyn SourceInfo> {
        match &self.source {
            Source::None | Source::Classes(_) => None,
            Source::Dwarf(info) => Some(&**info),
            Source::Assembly(it) => Some(&it.map),
            Source::Given(source) => Some(&**source),
        }
    }

    /// Where execution of a source line begins.
    pub fn addresses_of_line(&self, file: &str, line: u32) -> Vec<Addr> {
        match &self.source {
            Source::None | Source::Given(_) | Source::Classes(_) => Vec::new(),
            Source::Dwarf(info) => info.addresses_of_line(file, line),
            Source::Assembly(it) => it.map.addresses_of_line(file, line),
        }
    }

    /// Where each inlined copy of a function begins.
    pub fn addresses_of_inlined(&self, name: &str) -> Vec<Addr> {
        self.debug_info().map_or(Vec::new(), |info| info.addresses_of_inlined(name))
    }

    /// The source files that its debug information names.
    pub fn source_files(&self) -> Vec<PathBuf> {
        self.debug_info().map_or(Vec::new(), DebugInfo::source_files)
    }

    /// The text of the line at `pc`, if the source itself was given.
    pub fn line_text(&self, pc: Addr) -> Option<String> {
        self.assembly()?.map.line_text(pc)
    }
}

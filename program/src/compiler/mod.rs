//! C: runs the cross compiler on source that may come from a stranger.
//!
//! The compiler lists each header that it reads. If one is not granted, nothing that the compiler
//! made or said is used.

mod directives;
mod error;
mod output;
mod preprocessed;
mod process;
mod solaris;

use std::path::{Path, PathBuf};

use sparcwalk_files::{Granted, Refusal, read_within};
use sparcwalk_isa::Arch;

use crate::limits;

pub use error::CompileError;
pub use output::{is_64_bit, is_signature, lines};
pub use preprocessed::{first_conditional, has_directives, marked_lines};

const COMPILERS: [&str; 4] =
    ["sparc64-linux-gnu-gcc", "sparc-linux-gnu-gcc", "sparc-elf-gcc", "sparc-gaisler-elf-gcc"];

/// Read as `-`, source would find a header in the working directory before the one beside it.
const INPUT: &str = if cfg!(unix) { "/dev/stdin" } else { "-" };

#[derive(Clone, Copy)]
pub enum Language {
    C,
    /// It is only preprocessed.
    Assembly,
}

/// What a file becomes.
pub struct Compiled {
    /// With `.loc` lines, or the preprocessor's line markers.
    pub assembly: Vec<u8>,
    /// The real paths of its headers, less the compiler's own.
    pub headers: Vec<PathBuf>,
}

/// Compiles one file against glibc's headers, and failing that with what Solaris adds to them.
pub fn compile(
    name: &str,
    source: &[u8],
    language: Language,
    arch: Option<Arch>,
    granted: &Granted,
) -> Result<Compiled, CompileError> {
    use CompileError::{NoHeaders, OutOfMemory, Rejected};
    let first = attempt(name, source, language, arch, granted, None);
    let Err(NoHeaders | OutOfMemory | Rejected(_)) = first else { return first };
    let Ok(headers) = solaris::headers() else { return first };
    let folder = headers.path().display().to_string();
    match attempt(name, source, language, arch, granted, Some(headers.path())) {
        Err(Rejected(text)) => Err(Rejected(text.replace(&folder, "<solaris>"))),
        other => other,
    }
}

fn attempt(
    name: &str,
    source: &[u8],
    language: Language,
    arch: Option<Arch>,
    granted: &Granted,
    more_headers: Option<&Path>,
) -> Result<Compiled, CompileError> {
    let folder = Path::new(".").join(name).with_file_name("");
    directives::check(source, &folder)?;
    let mut command = process::limited(&find_compiler()?);
    let target: &[&str] = match arch {
        Some(Arch::V9) => &["-m64"],
        Some(Arch::V8Plus) => &["-m32", "-mcpu=v9"],
        Some(Arch::V8) | None => &["-m32", "-mcpu=v8", "-mno-v8plus"],
    };
    command.args(match language {
        Language::C => &["-S", "-g1", "-x", "c"][..],
        Language::Assembly => &["-E", "-x", "assembler-with-cpp"],
    });
    if let Some(folder) = more_headers {
        command.arg("-isystem").arg(folder);
    }
    command.args(target).args(["-w", "-fno-pie", "-fcommon", "-fno-builtin"]);
    command.arg("-fno-stack-protector").arg(format!("-fmax-errors={}", limits::REPORTS));
    // To show a line or count its columns, the compiler would open any file that `#line` names.
    command.args(["-fno-diagnostics-show-caret", "-fno-show-column"]);
    command.args(["-H", "-Wp,-v"]).env("LC_ALL", "C");
    command.arg("-iquote").arg(&folder).args(["-iquote", ".", "-o", "-", INPUT]);
    // After the first token no precompiled header is loaded, which the compiler would trust.
    let preamble = format!(";\n#line 1 \"{}\"\n", name.replace(['"', '\\'], "_"));
    let ran = process::run(command, [preamble.as_bytes(), source].concat());
    let ran = ran.map_err(CompileError::CannotRun)?;
    let log = String::from_utf8_lossy(&ran.messages);
    let log = Log::parse(&log);
    let headers = log.own_headers(granted)?;
    for header in &headers {
        let bytes = read_within(header, limits::INCLUDED_BYTES)
            .map_err(|error| CompileError::UnreadableHeader(header.clone(), error))?;
        directives::check(&bytes, &folder)
            .map_err(|error| CompileError::InHeader(header.clone(), error.into()))?;
    }
    Ok(Compiled { assembly: ran.output?.ok_or_else(|| log.complaint())?, headers })
}

fn find_compiler() -> Result<PathBuf, CompileError> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut files = COMPILERS.into_iter().flat_map(|name| {
        let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(&path).map(move |folder| folder.join(&name))
    });
    files.find(|file| file.is_file()).ok_or(CompileError::NoCompiler)
}

/// What the compiler writes to standard error under `-H` and `-v`.
#[derive(Default)]
struct Log<'a> {
    /// Where its own headers are.
    system_folders: Vec<PathBuf>,
    headers: Vec<&'a str>,
    messages: Vec<&'a str>,
}

impl<'a> Log<'a> {
    fn parse(text: &'a str) -> Log<'a> {
        // The search list is written before the source is read, so source cannot add to it.
        let (search, rest) = text.split_once("End of search list.").unwrap_or(("", text));
        let folders = search.lines().skip_while(|line| !line.starts_with("#include <")).skip(1);
        let system_folders = folders.map(|line| line.trim().into()).collect();
        let mut log = Log { system_folders, ..Log::default() };
        for line in rest.split('\n').filter(|line| !line.is_empty()) {
            match line.strip_prefix('.').and_then(|it| it.trim_start_matches('.').strip_prefix(' '))
            {
                Some(header) => log.headers.push(header),
                None => log.messages.push(line),
            }
        }
        log
    }

    /// The headers that are not the compiler's own, if all are in reach.
    fn own_headers(&self, granted: &Granted) -> Result<Vec<PathBuf>, CompileError> {
        let (system, mut own) = (Granted::new(&self.system_folders), Vec::new());
        for &name in &self.headers {
            match Path::new(name).canonicalize() {
                // Decoding has changed this name, which may now be that of another file.
                _ if name.contains(char::REPLACEMENT_CHARACTER) => {
                    return Err(CompileError::NameNotUtf8(name.to_owned()));
                }
                Ok(real) if system.covers(&real) || own.contains(&real) => {}
                Ok(real) if granted.covers(&real) && real.is_file() => own.push(real),
                _ => return Err(CompileError::Refused(name.to_owned(), Refusal::Outside)),
            }
            if own.len() > limits::INCLUDED_FILES {
                return Err(CompileError::TooManyHeaders);
            }
        }
        Ok(own)
    }

    fn complaint(&self) -> CompileError {
        let lines = self.messages.iter().copied();
        let lines = lines.take_while(|line| !line.starts_with("Multiple include guards"));
        let text = lines.collect::<Vec<_>>().join("\n");
        let says = |any: [&str; 2]| any.iter().any(|words| text.contains(words));
        if says(["stubs-32.h", "stdio.h: No such"]) {
            CompileError::NoHeaders
        } else if says(["out of memory allocating", "virtual memory exhausted"]) {
            CompileError::OutOfMemory
        } else {
            CompileError::Rejected(text)
        }
    }
}

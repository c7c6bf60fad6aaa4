//! Names an instruction for a report.

use std::fmt;

use serde::Serialize;
use sparcwalk_frames::{Addr, SourceInfo, demangled, dump::Hex, printable};

use crate::Session;

/// An instruction, by all its names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CodePlace {
    /// Its function, demangled, or its method; `null` if nothing covers it.
    pub function: Option<String>,
    /// Its address.
    pub pc: Hex,
    /// The nearest symbol and an offset, as `sum+0x4`; in managed code, the method or the blob.
    pub symbol: Option<String>,
    /// Its file and line.
    pub source: Option<String>,
}

impl Session<'_> {
    /// In an interpreter, `bcp` says which method the instruction is executing.
    pub(crate) fn place(&self, pc: Addr, bcp: Option<Addr>) -> CodePlace {
        let map = self.vm().map_or(self.walker.code_map(), |vm| vm.code_map());
        let (symbols, bytecode) = (self.symbols(), map.bytecode_at(pc, bcp));
        let function = symbols.function_at(pc).and_then(|function| function.name.as_deref());
        let blob = map.blob_at(pc).filter(|_| function.is_none());
        let managed = blob.map(|blob| printable(bytecode.map_or(&blob.name, |(it, _)| it.title())));
        let line =
            self.sources.line(pc).map(|line| (printable(&line.file), line.line)).or_else(|| {
                let (method, bci) = bytecode?;
                Some((printable(method.source.as_ref()?), method.line(bci)?))
            });
        CodePlace {
            function: function.map(demangled).or(managed.clone()),
            pc: pc.into(),
            symbol: managed.or_else(|| symbols.describe(pc)),
            source: line.map(|(file, line)| format!("{file}:{line}")),
        }
    }
}

impl fmt::Display for CodePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.pc, self.symbol.as_deref().unwrap_or("??"))?;
        self.source.iter().try_for_each(|source| write!(f, " at {source}"))
    }
}

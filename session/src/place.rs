//! Names an instruction for a report.

use std::fmt;

use serde::Serialize;
use sparcwalk_dumps::SourceInfo;
use sparcwalk_isa::{Addr, Hex, disassemble};
use sparcwalk_walker::{Target, code_map::Method, demangled, printable};

use crate::Run;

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
    /// The methods that its own is inlined in, innermost first, each with its line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inlined_in: Vec<String>,
}

impl CodePlace {
    /// In an interpreter, `bcp` says which method the instruction is executing.
    pub fn of(run: &Run<'_>, pc: Addr, bcp: Option<Addr>) -> CodePlace {
        let map = run.vm().map_or(run.walker.code_map(), |vm| vm.code_map());
        let (symbols, scopes) = (run.symbols(), map.bytecodes_at(pc, bcp));
        let function = symbols.function_at(pc).and_then(|function| function.name.as_deref());
        let blob = map.blob_at(pc).filter(|_| function.is_none());
        let managed =
            blob.map(|blob| printable(scopes.first().map_or(&blob.name, |it| it.0.title())));
        let source_of = |(method, bci): &(&Method, u32)| {
            Some(format!("{}:{}", printable(method.source.as_ref()?), method.line(*bci)?))
        };
        let caller = |scope: &(&Method, u32)| {
            printable(scope.0.title())
                + &source_of(scope).map_or(String::new(), |it| format!(" at {it}"))
        };
        let line = run.sources.line(pc).map(|it| format!("{}:{}", printable(&it.file), it.line));
        CodePlace {
            function: function.map(demangled).or(managed.clone()),
            pc: pc.into(),
            symbol: managed.or_else(|| symbols.describe(pc)),
            source: line.or_else(|| source_of(scopes.first()?)),
            inlined_in: scopes.iter().skip(1).map(caller).collect(),
        }
    }
}

/// The disassembly of the instruction at `pc`.
pub fn instruction_at(run: &Run<'_>, pc: Addr) -> Option<String> {
    let thread = run.machine.thread();
    let word = thread.code_at(pc).filter(|_| pc.is_aligned(4)).and(thread.read_u32(pc))?;
    let text = disassemble(word, pc.0, thread.arch());
    Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
}

impl fmt::Display for CodePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.pc, self.symbol.as_deref().unwrap_or("??"))?;
        self.source.iter().try_for_each(|source| write!(f, " at {source}"))?;
        self.inlined_in.iter().try_for_each(|caller| write!(f, ", inlined in {caller}"))
    }
}

/// The youngest frame that has a source line, or else the pc.
pub fn youngest_source_place(run: &Run<'_>) -> CodePlace {
    let thread = run.machine.thread();
    let mut places = (thread.true_frames().enumerate())
        .map(|(index, frame)| CodePlace::of(run, frame.pc, thread.bytecode_pointer(index)));
    places.find(|it| it.source.is_some()).unwrap_or_else(|| CodePlace::of(run, thread.pc(), None))
}

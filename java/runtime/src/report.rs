//! What is known of one method: Cog's `pcDataFor:` and `picDataFor:`.

use std::fmt;

use serde::Serialize;
use sparcwalk_classes::Instruction;
use sparcwalk_isa::Addr;
use sparcwalk_simulator::Machine;
use sparcwalk_walker::{
    code_map::{Blob, FrameState},
    printable,
};

use crate::{
    Vm,
    compiler::{CallSite, Nmethod},
    link::{Dispatch, Method, MethodId},
    stubs::CacheState,
};

/// A method's counts, and each compilation of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MethodReport {
    /// `Class.method`, and its descriptor if it is overloaded.
    pub method: String,
    /// Its conditional branches, as the interpreter has counted them.
    pub branches: Vec<BranchCount>,
    /// Its calls, likewise.
    pub calls: Vec<CallCount>,
    /// Oldest first.
    pub compilations: Vec<Compilation>,
}

/// How a conditional branch has gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct BranchCount {
    /// Its bytecode.
    pub bci: u32,
    /// Its source line.
    pub line: Option<u32>,
    /// How often it was executed.
    pub executed: u64,
    /// How often it fell through.
    pub untaken: u64,
}

/// How often a call was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CallCount {
    /// Its bytecode.
    pub bci: u32,
    /// Its source line.
    pub line: Option<u32>,
    /// The count.
    pub executed: u64,
}

/// One piece of compiled code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Compilation {
    /// The name of its blob.
    pub name: String,
    /// Its first instruction.
    pub start: Addr,
    /// Just past its last.
    pub end: Addr,
    /// Whether calls still enter it.
    pub current: bool,
    /// From machine pcs to bytecodes, by rising pc.
    pub pc_map: Vec<MappedPc>,
    /// Its calls that were not inlined.
    pub inline_caches: Vec<InlineCache>,
}

/// The bytecode that an instruction stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MappedPc {
    /// The instruction.
    pub pc: Addr,
    /// The innermost method there.
    pub method: String,
    /// The bytecode of that.
    pub bci: i32,
    /// How many calls deep it is inlined.
    pub depth: usize,
    /// For a safepoint, how the interpreter would go on: `reexecute`, `continue` or `rethrow`.
    pub safepoint: Option<&'static str>,
    /// For an uncommon trap, its leaf graph id.
    pub guess: Option<u64>,
}

/// What a compiled call has met.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct InlineCache {
    /// The call.
    pub pc: Addr,
    /// The method that makes it, which may be inlined.
    pub caller: String,
    /// The bytecode of that.
    pub bci: u32,
    /// The method that it names.
    pub callee: String,
    /// `direct`, `unlinked`, `monomorphic`, `polymorphic` or `megamorphic`.
    pub state: &'static str,
    /// The classes that it tests for.
    pub receivers: Vec<Receiver>,
}

/// One case of an inline cache.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Receiver {
    /// The class.
    pub class: String,
    /// Its method.
    pub method: String,
}

impl Vm {
    /// A report for each loaded method with this name. `machine` is the one that this is the host of.
    pub fn report(&self, name: &str, machine: &Machine) -> Vec<MethodReport> {
        let methods = self.classes.methods().iter();
        methods
            .filter(|it| it.name == name || it.title() == name)
            .map(|it| self.report_on(it, machine))
            .collect()
    }

    fn report_on(&self, method: &Method, machine: &Machine) -> MethodReport {
        let count = |bci| u64::from(method.count_at(bci, &machine.thread()));
        let (mut branches, mut calls) = (Vec::new(), Vec::new());
        for code in method.info().code.iter() {
            for point in &code.points {
                let (bci, line, executed) = (point.bci, code.line(point.bci), count(point.bci));
                match point.instruction {
                    Instruction::If(..) | Instruction::IfZero(..) => {
                        let untaken = count(bci + 1);
                        branches.push(BranchCount {
                            bci,
                            line,
                            executed: executed + untaken,
                            untaken,
                        });
                    }
                    Instruction::Invoke(..) => calls.push(CallCount { bci, line, executed }),
                    _ => {}
                }
            }
        }
        let own =
            self.code.nmethods.iter().filter(|(_, nmethod)| nmethod.entry.method == method.id);
        let compilations = own
            .filter_map(|(start, it)| Some(self.compilation(it, self.code_map().blob_at(*start)?)));
        MethodReport {
            method: printable(&method.name),
            branches,
            calls,
            compilations: compilations.collect(),
        }
    }

    fn compilation(&self, nmethod: &Nmethod, blob: &Blob) -> Compilation {
        let mapped = |pc: Addr, state: &FrameState, is_safepoint: bool| MappedPc {
            pc,
            method: printable(&state.method),
            bci: state.bci,
            depth: state.chain().count() - 1,
            safepoint: is_safepoint.then_some(match (state.rethrow_exception, state.during_call) {
                (true, _) => "rethrow",
                (false, true) => "continue",
                (false, false) => "reexecute",
            }),
            guess: state.leaf_graph_id,
        };
        let safepoints = blob
            .safepoints
            .iter()
            .filter_map(|it| Some(mapped(it.pc.get(), it.state.as_ref()?, true)));
        let mut pc_map: Vec<MappedPc> = safepoints
            .chain(blob.positions.iter().map(|it| mapped(it.pc.get(), &it.state, false)))
            .collect();
        pc_map.sort_by_key(|entry| entry.pc);
        pc_map.dedup();
        Compilation {
            name: printable(&nmethod.name),
            start: blob.start.get(),
            end: blob.end.get(),
            current: self.code.is_current(blob.start.get()),
            pc_map,
            inline_caches: nmethod
                .sites
                .iter()
                .map(|(resume, site)| self.inline_cache(*resume, site))
                .collect(),
        }
    }

    fn inline_cache(&self, resume: Addr, site: &CallSite) -> InlineCache {
        let name = |method: MethodId| printable(&self.classes[method].name);
        let seen = if let CacheState::Classes(seen) = &site.state { &seen[..] } else { &[] };
        let state = match (&site.state, seen.len()) {
            _ if site.callee.dispatch == Dispatch::Direct => "direct",
            (CacheState::Many(_), _) => "megamorphic",
            (_, 0) => "unlinked",
            (_, 1) => "monomorphic",
            _ => "polymorphic",
        };
        let receivers = seen.iter().map(|(class, method)| Receiver {
            class: printable(&self.classes[*class].java_name()),
            method: name(*method),
        });
        InlineCache {
            pc: resume.offset(-8),
            caller: name(site.caller),
            bci: site.bci,
            callee: name(site.callee.method),
            state,
            receivers: receivers.collect(),
        }
    }
}

impl fmt::Display for MethodReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = |line: Option<u32>| line.map_or(String::new(), |line| format!(" (line {line})"));
        writeln!(f, "{}", self.method)?;
        for BranchCount { bci, line, executed, untaken } in &self.branches {
            writeln!(
                f,
                "  branch at bci {bci}{}: executed {executed}, untaken {untaken}",
                at(*line)
            )?;
        }
        for CallCount { bci, line, executed } in &self.calls {
            writeln!(f, "  call at bci {bci}{}: executed {executed}", at(*line))?;
        }
        if self.compilations.is_empty() {
            writeln!(f, "  It has not been compiled, unless into its callers.")?;
        }
        self.compilations.iter().try_for_each(|compilation| compilation.fmt(f))
    }
}

impl fmt::Display for Compilation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let life = if self.current { "current" } else { "given up" };
        writeln!(f, "\n{}, {} to {}, {life}", self.name, self.start, self.end)?;
        for MappedPc { pc, method, bci, depth, safepoint, guess } in &self.pc_map {
            write!(f, "  {pc}  {:indent$}{method} bci {bci}", "", indent = 2 * depth)?;
            safepoint.iter().try_for_each(|mode| write!(f, "  safepoint: {mode}"))?;
            guess.iter().try_for_each(|id| write!(f, ", trap for guess {id}"))?;
            writeln!(f)?;
        }
        for InlineCache { pc, caller, bci, callee, state, receivers } in &self.inline_caches {
            writeln!(f, "  call at {pc} ({caller} bci {bci}) of {callee}: {state}")?;
            receivers.iter().try_for_each(|it| writeln!(f, "    {} -> {}", it.class, it.method))?;
        }
        Ok(())
    }
}

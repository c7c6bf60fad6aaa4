//! Compiles a method, with those that it inlines, in two passes.
//!
//! The plan resolves bytecodes, speculates and decides what to inline. Every local, lock and stack
//! slot of every scope then has one number and one home, a register for the busiest. So the
//! verifier's kinds alone give the frame state and the oop map at any bytecode.

mod calls;
mod control;
mod exits;
mod homes;
mod nmethod;
mod objects;
mod operands;
mod plan;
mod states;
mod translate;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sparcwalk_classes::Point;
use sparcwalk_isa::Addr;
use sparcwalk_walker::code_map::{BlobKind, FrameState, Position, Safepoint};

use self::{
    exits::SlowPath,
    homes::Homes,
    operands::Operand,
    plan::{Plan, Scope, Site},
};
use crate::{
    Jvm, Mistake, Result, Vm,
    emit::{Assembler, Label},
    stubs::Generated,
};

pub use nmethod::{CallSite, Entry, Nmethod};
pub use plan::{Speculation, can_call};

/// A 64-bit branch reaches 1 MiB.
const MOST_CODE_BYTES: i64 = 1 << 20;

/// Turns a plan into code.
struct Translator<'a> {
    asm: Assembler,
    plan: &'a Plan,
    vm: &'a Vm,
    homes: Homes,
    /// The bytecode in hand, and the stack of its scope.
    site: Site,
    stack: Vec<Operand>,
    /// The bytecodes that are branched to.
    targets: FxHashMap<Site, Label>,
    /// Where an exception goes from each bytecode.
    dispatches: FxHashMap<Site, Label>,
    /// For each inlined scope, where its caller goes on.
    returns: Vec<Label>,
    slow_paths: Vec<SlowPath<'a>>,
    safepoints: Vec<Safepoint>,
    positions: Vec<Position>,
    nmethod: &'a mut Nmethod,
}

impl<'a> Translator<'a> {
    fn new(mut asm: Assembler, plan: &'a Plan, vm: &'a Vm, nmethod: &'a mut Nmethod) -> Self {
        Translator {
            homes: Homes::new(plan, asm.abi),
            site: Site { scope: 0, point: plan.scopes[0].point_of(plan.loop_head.unwrap_or(0)) },
            stack: Vec::new(),
            targets: FxHashMap::default(),
            dispatches: FxHashMap::default(),
            returns: plan.scopes.iter().map(|_| asm.label()).collect(),
            slow_paths: Vec::new(),
            safepoints: Vec::new(),
            positions: Vec::new(),
            asm,
            plan,
            vm,
            nmethod,
        }
    }

    fn translate(mut self) -> Generated {
        self.label_targets();
        let frame_size = self.asm.frame_size(self.homes.end());
        self.asm.save(frame_size);
        let complete = self.prologue();
        self.scope_body(0);
        let handler = self.finish_slow_paths();

        let mut code = Generated::new(&self.nmethod.name, BlobKind::Compiled, self.asm);
        code.blob.method = Some(self.plan.scopes[0].method.name.clone());
        code.blob.frame_complete = Some(complete.into());
        code.blob.frame_size = frame_size as u32;
        code.blob.deopt_handler = Some(handler.into());
        code.blob.original_pc_offset = Some(self.homes.original_pc as u32);
        (code.blob.safepoints, code.blob.positions) = (self.safepoints, self.positions);
        code
    }

    fn scope(&self) -> &'a Scope {
        &self.plan.scopes[self.site.scope]
    }

    fn point(&self) -> &'a Point {
        self.plan.point(self.site)
    }
}

impl Jvm<'_> {
    /// Installs the code, and gives its start. `None` if it or its frame would be too large.
    pub fn compile(&mut self, entry: Entry) -> Result<Option<Addr>> {
        let method = self.vm.classes[entry.method].clone();
        let Some(plan) = self.plan(&method, entry.loop_head)? else { return Ok(None) };
        let at = entry.loop_head.map_or(String::new(), |bci| format!(" from bci {bci}"));
        let name = format!("{}{at} #{}", method.name, self.vm.code.nmethods.len() + 1);
        let (speculations, (sites, past_stops)) = (plan.speculations.clone(), Default::default());
        let mut nmethod = Nmethod { entry, name, speculations, sites, past_stops };
        let mut code = Translator::new(self.assembler(), &plan, self.vm, &mut nmethod).translate();
        let size = code.assembler.here().since(code.assembler.extent().start);
        self.vm.effort.add_visits(size as usize / 4);
        if size >= MOST_CODE_BYTES {
            return Ok(None);
        }
        let positions = code.blob.positions.iter().map(|it| &it.state);
        let states = code.blob.safepoints.iter().flat_map(|it| &it.state).chain(positions);
        let scopes = states.flat_map(FrameState::chain);
        self.vm.code.state_values += scopes.map(|it| 4 + it.values.len()).sum::<usize>();
        if self.vm.options.mistake == Some(Mistake::OopMap)
            && method.file.name == self.vm.class_path.main_class()
        {
            let maps = code.blob.safepoints.iter_mut().map(|point| &mut point.references);
            for references in maps.filter(|references| !references.is_empty()) {
                references.remove(0);
            }
        }
        let start = self.install(code)?;
        self.vm.code.nmethods.insert(start, Arc::new(nmethod));
        Ok(Some(start))
    }
}

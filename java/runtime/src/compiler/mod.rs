//! Compiles a method, with those that it inlines, in two passes.
//!
//! The plan resolves bytecodes, speculates and decides what to inline. Every local, lock and stack
//! slot of every scope then has one number and one home, a register for the busiest. So the
//! verifier's kinds alone give the frame state and the oop map at any bytecode.

mod calls;
mod control;
mod exits;
mod homes;
mod objects;
mod operands;
mod plan;
mod states;
mod translate;

use std::{ops::Range, sync::Arc};

use sparcwalk_isa::Addr;
use sparcwalk_walker::code_map::FrameState;
use translate::Translation;

use crate::{
    Mistake,
    code::{Entry, Nmethod},
    link::Method,
    raise::Raise,
    vm::Jvm,
};

pub use plan::{Speculation, can_call};

/// A 64-bit branch reaches 1 MiB.
const MOST_CODE_BYTES: i64 = 1 << 20;

impl Jvm<'_> {
    /// Installs the code, and gives its start. `None` if it or its frame would be too large.
    pub fn compile(
        &mut self,
        method: &Arc<Method>,
        loop_head: Option<u32>,
    ) -> Result<Option<(Addr, Nmethod)>, Raise> {
        let Some(plan) = self.plan(method, loop_head)? else { return Ok(None) };
        let at = loop_head.map_or(String::new(), |bci| format!(" from bci {bci}"));
        let name = format!("{}{at} #{}", method.name, self.vm.code.compilations + 1);
        let Translation { mut code, sites, past_stops } =
            translate::translate(self.assembler(), &plan, self.vm, name.clone());
        let Range { start, end } = code.assembler.extent();
        self.vm.effort.add_visits(end.since(start) as usize / 4);
        if end.since(start) >= MOST_CODE_BYTES {
            return Ok(None);
        }
        let positions = code.blob.positions.iter().map(|it| &it.state);
        let states = code.blob.safepoints.iter().flat_map(|it| &it.state).chain(positions);
        let scopes = states.flat_map(FrameState::chain);
        self.vm.code.state_values += scopes.map(|it| 4 + it.values.len()).sum::<usize>();
        if self.vm.options.mistake == Some(Mistake::OopMap)
            && method.file.name == self.vm.class_path.main_class()
        {
            for point in
                code.blob.safepoints.iter_mut().filter(|point| !point.references.is_empty())
            {
                point.references.remove(0);
            }
        }
        let entry = Entry { method: method.id, loop_head };
        Ok(Some((
            self.install(code)?,
            Nmethod { entry, name, speculations: plan.speculations, sites, past_stops },
        )))
    }
}

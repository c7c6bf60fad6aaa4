//! The machine code of a VM with a software stack, which has no native frame of its own.

use sparcwalk_isa::Addr;

use super::{
    Analysis, Ancestry, Facts,
    flow::{Point, Reader},
    state::State,
};
use crate::code_map::{CodeMap, KindTest};

/// The interpreter's pc, if `pc` is in machine code that runs in the interpreter's native frame.
pub(super) fn interpreter_for(pc: Addr, reader: &Reader<'_>, map: &CodeMap) -> Option<Addr> {
    let stack = map.software_stack()?;
    stack.machine_code.as_ref().filter(|code| code.in_interpreter_frame)?;
    let holds_pc = |test: &KindTest| match test {
        KindTest::PointsInto { zone, .. } => {
            zone.read(reader.target).is_some_and(|zone| zone.contains(&pc))
        }
        KindTest::Equals { .. } => false,
    };
    let mut tests = stack.kinds.iter().filter(|kind| kind.machine_code).flat_map(|kind| &kind.when);
    Some(stack.interpreter.as_ref()?.get()).filter(|_| tests.any(holds_pc))
}

impl Analysis {
    pub(super) fn analyse_as_interpreter(
        &mut self,
        reader: &Reader<'_>,
        interpreter: Addr,
        facts: &mut Facts,
    ) {
        let point = Point::at(interpreter);
        facts.is_return_site = !facts.planted;
        if self.reached_from_entry(reader, point) {
            facts.ancestry = Ancestry::PerhapsOutermost;
        }
        self.analyse_native(reader, point, State::initial(), facts);
    }
}

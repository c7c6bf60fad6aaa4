//! The size of the frame that a function makes, wherever in it execution stands.

use sparcwalk_isa::{Addr, Reg};

use super::{
    Analysis,
    flow::Reader,
    from_entry::{Convention, Tracer},
};
use crate::{SymbolTable, Target};

impl Tracer<'_> {
    /// The furthest that the function lowers the sp by constants. What `alloca` adds is left out.
    pub fn full_size(&self) -> Option<u32> {
        let (symbols, target) = (self.reader.symbols, self.reader.target);
        // A path may run on into the next function.
        // Needed for entry code that jumps to a reset routine. Test:
        // `entry_code_is_judged_and_measured_by_itself`.
        let is_own = |pc: Addr| {
            self.function.contains(pc)
                || symbols.function_at(pc).is_some_and(|it| symbols.whole_of(it) == self.function)
        };
        let (mut lowest, mut varies) = (0, false);
        for (point, known) in self.known.iter().filter(|(point, _)| is_own(point.owner())) {
            // A capture may lack part of the code.
            target.read_u32(point.pc())?;
            match known.state.as_ref().and_then(|state| state.get(Reg::SP).offset_from(Reg::SP)) {
                Some(offset) => lowest = lowest.min(offset),
                None => varies = true,
            }
        }
        (lowest < 0 || !varies).then_some(lowest.unsigned_abs())
    }
}

impl Analysis {
    /// The full size of the frame of the native function that is about to execute `pc`.
    pub fn full_size(
        &mut self,
        (pc, npc): (Addr, Addr),
        target: &dyn Target,
        symbols: &SymbolTable,
    ) -> Option<u32> {
        let reader = Reader::new(target, symbols);
        self.has_unrecorded = true;
        let point = reader.resume(pc, npc).0;
        let function = symbols.whole_of(symbols.function_at(point.owner())?);
        let paths = self.paths(&reader, function, Convention::Plain);
        let size = paths.get(point).and(paths.full_size).filter(|_| !paths.restores_unsaved);
        self.writable.extend(reader.writable_words.into_inner());
        size
    }
}

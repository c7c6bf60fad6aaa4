//! Where a method or a source line begins, in the interpreter and in all compiled code.

use rustc_hash::FxHashMap;
use sparcwalk_isa::Addr;

use super::{Begins, BlobKind, CodeMap, Method};
use crate::Target;

/// An instruction at which something begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrival {
    /// The instruction.
    pub pc: Addr,
    /// All methods share the interpreter's code, so there it counts only with this in `Lbcp`.
    pub bcp: Option<Addr>,
}

impl From<Addr> for Arrival {
    fn from(pc: Addr) -> Arrival {
        Arrival { pc, bcp: None }
    }
}

/// For each method by its name, the bci at which something begins.
type Firsts<'a> = FxHashMap<&'a str, u32>;

impl CodeMap {
    /// Each method and its bci at `pc`, innermost first, for a frame that has `bcp` in `Lbcp`.
    pub fn bytecodes_at(&self, pc: Addr, bcp: Option<Addr>) -> Vec<(&Method, u32)> {
        let Some(blob) = self.blob_at(pc) else { return Vec::new() };
        match (blob.kind, blob.position(pc)) {
            (BlobKind::Interpreter, _) if blob.prologue_at(pc).is_none() => {
                self.methods().find_map(|it| Some((it, it.bci_of(bcp?)?))).into_iter().collect()
            }
            (_, Some(position)) => (position.state.chain())
                .filter_map(|it| Some((self.method(&it.method)?, it.bci.try_into().ok()?)))
                .collect(),
            (_, None) => {
                blob.method.iter().filter_map(|name| Some((self.method(name)?, 0))).collect()
            }
        }
    }

    /// Where the methods with this name or title begin, with their frames built.
    pub fn method_arrivals(&self, name: &str) -> Vec<Arrival> {
        let is_meant = |method: &&Method| method.is_called(name);
        let firsts: Firsts<'_> = self.methods().filter(is_meant).map(|it| (&*it.name, 0)).collect();
        if firsts.is_empty() {
            return Vec::new();
        }
        let bcps: Vec<Addr> = (self.methods().filter(is_meant))
            .filter_map(|method| Some(method.bytecodes.as_ref()?.get()))
            .collect();
        let mut arrivals = self.compiled_arrivals(&firsts, Begins::Method);
        for blob in self.blobs() {
            for entry in blob.method_entries.iter().filter(|entry| !entry.unpacks) {
                let pc = entry.frame_complete.get();
                arrivals.extend(bcps.iter().map(|bcp| Arrival { pc, bcp: Some(*bcp) }));
            }
            let is_own = blob.kind == BlobKind::NativeWrapper
                && blob.method.as_deref().is_some_and(|method| firsts.contains_key(method));
            let built = blob.frame_complete.as_ref().filter(|_| is_own);
            arrivals.extend(built.map(|pc| Arrival::from(pc.get())));
        }
        arrivals
    }

    /// Where a line begins, in each method whose source file `is_file` accepts.
    pub fn line_arrivals(
        &self,
        is_file: impl Fn(&str) -> bool,
        line: u32,
        memory: &dyn Target,
    ) -> Vec<Arrival> {
        let (mut arrivals, mut firsts) = (Vec::new(), Firsts::default());
        let interpreters: Vec<_> =
            self.blobs().filter(|it| !it.bytecode_entries.is_empty()).collect();
        for method in self.methods().filter(|it| it.source.as_deref().is_some_and(&is_file)) {
            // A line may come back, as the step of a `for` does. Its first bytecode stands for it.
            let starts = method.lines.iter().filter(|start| start.line == line);
            let (Some(bci), Some(first)) = (starts.map(|it| it.bci).min(), &method.bytecodes)
            else {
                continue;
            };
            let (bcp, mut opcode) = (first.get().plus(bci.into()), [0]);
            if memory.read(bcp, &mut opcode) {
                let templates = interpreters
                    .iter()
                    .filter_map(|it| it.bytecode_entries.get(usize::from(opcode[0])));
                arrivals.extend(templates.map(|pc| Arrival { pc: pc.get(), bcp: Some(bcp) }));
            }
            firsts.insert(&method.name, bci);
        }
        arrivals.extend(self.compiled_arrivals(&firsts, Begins::Line));
        arrivals
    }

    fn compiled_arrivals(&self, firsts: &Firsts<'_>, begins: Begins) -> Vec<Arrival> {
        if firsts.is_empty() {
            return Vec::new();
        }
        let positions = self.blobs().flat_map(|blob| &blob.positions).filter(|position| {
            let state = &position.state;
            position.begins == Some(begins)
                && firsts.get(&*state.method).is_some_and(|bci| *bci as i32 == state.bci)
        });
        positions.map(|position| position.pc.get().into()).collect()
    }
}

//! Where a method or a source line begins, in the interpreter and in all compiled code.

use super::{Begins, BlobKind, CodeMap, Method};
use crate::{Addr, Target};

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

impl CodeMap {
    /// Each method and its bci at `pc`, innermost first, for a frame that has `bcp` in `Lbcp`.
    pub fn bytecodes_at(&self, pc: Addr, bcp: Option<Addr>) -> Vec<(&Method, u32)> {
        let Some(blob) = self.blob_at(pc) else { return Vec::new() };
        let interpreted = |method: &Method| {
            let bci = u32::try_from(bcp?.since(method.bytecodes.as_ref()?.get())).ok()?;
            (bci < method.code_length).then_some(bci)
        };
        match (blob.kind, blob.position(pc)) {
            (BlobKind::Interpreter, _) if blob.prologue_at(pc).is_none() => {
                self.methods().find_map(|it| Some((it, interpreted(it)?))).into_iter().collect()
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
        let is_meant = |method: &&Method| method.name == name || method.title() == name;
        let mut arrivals = Vec::new();
        for method in self.methods().filter(is_meant) {
            let bcp = method.bytecodes.as_ref().map(|start| start.get());
            for blob in self.blobs() {
                let entries = blob.method_entries.iter().filter(|it| !it.unpacks && bcp.is_some());
                arrivals.extend(entries.map(|it| Arrival { pc: it.frame_complete.get(), bcp }));
                let is_own = blob.kind == BlobKind::NativeWrapper
                    && blob.method.as_ref() == Some(&method.name);
                let built = blob.frame_complete.as_ref().filter(|_| is_own);
                arrivals.extend(built.map(|pc| Arrival::from(pc.get())));
            }
            arrivals.extend(self.compiled_arrivals(method, Begins::Method, 0));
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
        let mut arrivals = Vec::new();
        for method in self.methods().filter(|it| it.source.as_deref().is_some_and(&is_file)) {
            // A line may come back, as the step of a `for` does. Its first bytecode stands for it.
            let starts = method.lines.iter().filter(|start| start.line == line);
            let (Some(bci), Some(first)) = (starts.map(|it| it.bci).min(), &method.bytecodes)
            else {
                continue;
            };
            let (bcp, mut opcode) = (first.get().plus(bci.into()), [0]);
            if memory.read(bcp, &mut opcode) {
                let templates =
                    self.blobs().filter_map(|it| it.bytecode_entries.get(usize::from(opcode[0])));
                arrivals.extend(templates.map(|pc| Arrival { pc: pc.get(), bcp: Some(bcp) }));
            }
            arrivals.extend(self.compiled_arrivals(method, Begins::Line, bci));
        }
        arrivals
    }

    fn compiled_arrivals(
        &self,
        method: &Method,
        begins: Begins,
        bci: u32,
    ) -> impl Iterator<Item = Arrival> {
        let positions = self.blobs().flat_map(|blob| &blob.positions).filter(move |position| {
            position.begins == Some(begins)
                && position.state.bci == bci as i32
                && position.state.method == method.name
        });
        positions.map(|position| position.pc.get().into())
    }
}

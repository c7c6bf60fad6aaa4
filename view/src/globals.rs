//! The globals that a page shows: those of each source file that a frame has been in.

use rustc_hash::FxHashSet;
use sparcwalk_dumps::{Shape, ValueKind, Variable, VariablePlace};
use sparcwalk_isa::Addr;
use sparcwalk_session::Run;
use sparcwalk_walker::{Symbol, SymbolKind};

/// Each is read at every step.
const MOST_GLOBALS: usize = 128;

#[derive(Default)]
pub(crate) struct Globals {
    pub variables: Vec<Variable>,
    pub is_cut: bool,
    files: FxHashSet<usize>,
}

impl Globals {
    /// Takes in the globals beside `pc`, which is in `file` of the listing.
    pub fn learn(&mut self, file: usize, pc: Addr, run: &Run<'_>) {
        if !self.files.insert(file) {
            return;
        }
        let declared = run.sources.dwarf().flat_map(|info| info.globals_beside(pc));
        for variable in declared.chain(labelled_data(run)) {
            if self.variables.iter().all(|known| known.place != variable.place) {
                self.variables.push(variable);
            }
        }
        self.is_cut |= self.variables.len() > MOST_GLOBALS;
        self.variables.truncate(MOST_GLOBALS);
    }
}

/// The labels of an assembled program's writable data. Each reaches to the next, and has no type.
fn labelled_data(run: &Run<'_>) -> Vec<Variable> {
    let (image, symbols) = (&run.program().image, run.symbols().symbols());
    let describe = |(index, symbol): (usize, &Symbol)| {
        let segment = image.segments.iter().find(|it| {
            it.permissions.write && (it.address..it.address.plus(it.size)).contains(&symbol.address)
        })?;
        let next = symbols[index..].iter().map(|it| it.address).find(|at| *at > symbol.address);
        let end = segment.address.plus(segment.size);
        let room = next.map_or(end, |next| next.min(end)).0 - symbol.address.0;
        let size = if symbol.size > 0 { symbol.size } else { room };
        let first = segment.bytes.iter().skip(symbol.address.since(segment.address) as usize);
        let is_text = first.take(3).filter(|byte| (b' '..=b'~').contains(byte)).count() == 3;
        let word = Shape::Plain(ValueKind::Signed, 4);
        let shape = match size {
            _ if is_text || !size.is_multiple_of(4) || !symbol.address.is_aligned(4) => {
                Shape::Characters(size)
            }
            4 => word,
            _ => Shape::Array { element: Box::new(word), stride: 4, length: size / 4 },
        };
        Some(Variable {
            name: symbol.name.clone(),
            type_name: format!("{size} bytes"),
            size: Some(size),
            kind: ValueKind::Aggregate,
            shape: Some(shape),
            place: VariablePlace::Memory(symbol.address),
            found: None,
            unknown: None,
            unset_bits: Vec::new(),
        })
    };
    let is_own = |(_, symbol): &(usize, &Symbol)| {
        image.elf.is_none()
            && symbol.kind == SymbolKind::Data
            && !symbol.name.starts_with(['_', '.'])
    };
    symbols.iter().enumerate().filter(is_own).filter_map(describe).take(MOST_GLOBALS + 1).collect()
}

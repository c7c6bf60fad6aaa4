//! Stacks that lie in static variables.

use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_isa::Addr;
use sparcwalk_program::Program;
use sparcwalk_simulator::{Machine, Memory};
use sparcwalk_walker::{Symbol, SymbolKind, SymbolTable, demangled};

use super::{Evidence, Listed, StackBounds};

/// How many symbols below the sp are searched for one that has a size.
const SYMBOLS_SEARCHED: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Statics {
    /// The variables that an sp has been in.
    seen: FxHashSet<Addr>,
    /// Their rows and members.
    buffers: Listed,
    /// The lowest word of each buffer when an sp was first seen in it.
    blanks: FxHashMap<Addr, [u8; 4]>,
}

/// The nearest symbol under `sp` that has a size.
fn symbol_under(sp: Addr, symbols: &SymbolTable) -> Option<&Symbol> {
    let symbols = symbols.symbols();
    let below = symbols.partition_point(|symbol| symbol.address < sp);
    symbols[..below].iter().rev().take(SYMBOLS_SEARCHED).find(|symbol| symbol.size > 0)
}

impl Statics {
    /// Reads the rows and members of the variable that the sp is in, the first time that it is.
    pub fn look_up(&mut self, machine: &Machine, program: &Program, symbols: &SymbolTable) {
        let sp = machine.hardware.cpu.sp();
        let variable = symbol_under(sp, symbols)
            .filter(|it| it.kind == SymbolKind::Data && sp <= it.address.plus(it.size));
        if let Some(variable) = variable.map(|it| it.address).filter(|it| self.seen.insert(*it))
            && let Some(info) = program.debug_info()
        {
            let bias = machine.modules().first().map_or(0, |program| program.bias);
            let buffers = info.buffers_of(variable.0.wrapping_sub(bias));
            self.buffers.extend(buffers.into_iter().map(|buffer| StackBounds {
                name: Some(buffer.name),
                range: variable.plus(buffer.offsets.start)..variable.plus(buffer.offsets.end),
                evidence: Evidence::Variable,
            }));
        }
    }

    pub fn holding(
        &mut self,
        sp: Addr,
        memory: &Memory,
        symbols: &SymbolTable,
    ) -> Option<StackBounds> {
        if let Some(buffer) = self.buffers.holding(sp) {
            let mut word = [0; 4];
            memory.read(buffer.range.start, &mut word).ok()?;
            self.blanks.entry(buffer.range.start).or_insert(word);
            return Some(buffer.clone());
        }
        let symbol = symbol_under(sp, symbols)?;
        let (name, end) = (demangled(&symbol.name), symbol.address.plus(symbol.size));
        Some(if sp <= end {
            StackBounds {
                name: Some(name),
                range: symbol.address..end,
                evidence: Evidence::Variable,
            }
        } else {
            StackBounds { name: None, range: end..sp, evidence: Evidence::Program(name) }
        })
    }

    /// Makes the row that begins at `start` take in the one below, if that is as blank as it was.
    pub fn join_row_below(&mut self, start: Addr, memory: &Memory) -> bool {
        let array = |row: &StackBounds| {
            let name = row.name.as_deref()?;
            let (array, index) = name.rsplit_once('[')?;
            Some((array.to_owned(), index.split_once(']')?.1.to_owned()))
        };
        let rows = self.buffers.0.get(&start).zip(self.buffers.holding(start));
        let Some(((row, below), blank)) = rows.zip(self.blanks.get(&start).copied()) else {
            return false;
        };
        let is_blank = || {
            let bytes = memory.peek(&(below.range.start.0..start.0));
            bytes.as_chunks().0.iter().all(|word| *word == blank)
        };
        if array(row).is_none() || array(row) != array(below) || !is_blank() {
            return false;
        }
        let joined = StackBounds { range: below.range.start..row.range.end, ..below.clone() };
        self.blanks.insert(joined.range.start, blank);
        self.buffers.0.remove(&start);
        self.buffers.extend([joined]);
        true
    }
}

//! Joins the names of all files, and gives each its final value.

use std::collections::BTreeMap;

use super::{
    cause::Cause,
    expression::{Expr, Fault, Scope, SymbolId, Term, Value},
    pass::Pass,
    sections::SectionId,
    symbols::{Binding, Definition, Entry},
};

/// Which of two definitions of a name stands.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Weak,
    Common,
    Strong,
}

/// `None` unless the entry defines a name for all files.
fn strength(entry: &Entry) -> Option<Strength> {
    match (&entry.definition, entry.binding) {
        (Definition::Undefined, _) => None,
        (Definition::Common { .. }, _) => Some(Strength::Common),
        (_, Binding::Weak) => Some(Strength::Weak),
        (_, Binding::Global) => Some(Strength::Strong),
        _ => None,
    }
}

/// Points each use of a global name at the definition that stands, and makes room for commons.
pub fn join_globals(pass: &mut Pass) {
    let mut globals: BTreeMap<String, usize> = BTreeMap::new();
    let entries = &mut pass.symbols.entries;
    for index in 0..entries.len() {
        let Some(challenger) = strength(&entries[index]) else { continue };
        let holder = globals.entry(entries[index].name.clone()).or_insert(index);
        let Ok([old, new]) = entries.get_disjoint_mut([*holder, index]) else { continue };
        if let (
            Definition::Common { size, alignment },
            Definition::Common { size: other_size, alignment: other_alignment },
        ) = (&mut old.definition, &new.definition)
        {
            (*size, *alignment) = (*other_size.max(size), *other_alignment.max(alignment));
        } else if strength(old) == Some(Strength::Strong) && challenger == Strength::Strong {
            let error = new.span.error(Cause::DefinedInTwoFiles(new.name.clone()));
            pass.errors.push(error.related(old.span, "first defined here"));
        } else if Some(challenger) > strength(old) {
            *holder = index;
        }
    }
    for (index, entry) in entries.iter_mut().enumerate() {
        let is_undefined = entry.is_undefined();
        let is_shared = is_undefined || strength(entry).is_some();
        match (globals.get(&entry.name).filter(|_| is_shared), &entry.definition) {
            (Some(&holder), _) if holder != index => {
                let terms = vec![Term::Symbol(SymbolId(holder))];
                entry.definition = Definition::Formula(Expr { terms, span: entry.span });
                entry.binding = Binding::Hidden;
            }
            (_, &Definition::Common { size, alignment }) => {
                entry.size = Some(Expr::constant(size as i64, entry.span));
                match pass.sections.reserve(i64::MAX, size, alignment, entry.span) {
                    Ok(place) => entry.definition = Definition::Label(place),
                    Err(error) => pass.errors.push(error),
                }
            }
            _ if is_undefined && entry.binding == Binding::Weak => {
                entry.definition = Definition::Value(0.into());
            }
            _ => {}
        }
    }
}

/// Values as offsets into sections, which tells a place from a number.
struct Unplaced(Vec<Option<Value>>);

impl Scope for Unplaced {
    fn symbol(&self, id: SymbolId) -> Result<Value, Fault> {
        self.0[id.0].ok_or(Fault::NotYet)
    }
}

/// The final values of all symbols.
pub struct Resolved<'a> {
    addresses: &'a [Option<u64>],
    /// `None` until visited; a cycle while the symbols that it needs are being visited.
    values: Vec<Option<Result<i64, Fault>>>,
    unplaced: Unplaced,
}

impl<'a> Resolved<'a> {
    pub fn new(entries: &[Entry], addresses: &'a [Option<u64>]) -> Resolved<'a> {
        let mut resolved = Resolved {
            addresses,
            values: vec![None; entries.len()],
            unplaced: Unplaced(vec![None; entries.len()]),
        };
        // Depth first with a stack of our own, so that a chain of assignments may be any length.
        let mut stack: Vec<_> = (0..entries.len()).rev().map(|index| (index, false)).collect();
        while let Some((index, needs_met)) = stack.pop() {
            if !needs_met && resolved.values[index].is_some() {
                continue;
            }
            let value = match &entries[index].definition {
                Definition::Formula(formula) if needs_met => formula.evaluate(&resolved),
                Definition::Formula(formula) => {
                    stack.push((index, true));
                    stack.extend(formula.terms.iter().filter_map(|term| match term {
                        Term::Symbol(id) => Some((id.0, false)),
                        _ => None,
                    }));
                    Err(Fault::Cycle(SymbolId(index)))
                }
                Definition::Label(place) => resolved.locate((*place).into()),
                Definition::Value(value) => resolved.locate(*value),
                // A common that is left found no room, and that has been reported.
                Definition::Common { .. } => Ok(0.into()),
                Definition::Undefined => Err(Fault::Undefined(SymbolId(index))),
            };
            resolved.values[index] = Some(value.and_then(Value::number));
            resolved.unplaced.0[index] = match &entries[index].definition {
                Definition::Formula(formula) => formula.evaluate(&resolved.unplaced).ok(),
                Definition::Label(place) => Some((*place).into()),
                Definition::Value(value) => Some(*value),
                Definition::Common { .. } | Definition::Undefined => None,
            };
        }
        resolved
    }

    /// The section that a symbol points into; `None` for a plain number.
    pub fn section_of(&self, index: usize) -> Option<SectionId> {
        self.unplaced.0[index]?.section
    }
}

impl Scope for Resolved<'_> {
    fn symbol(&self, id: SymbolId) -> Result<Value, Fault> {
        self.values[id.0].unwrap_or(Err(Fault::NotYet)).map(Value::from)
    }

    fn is_address(&self, id: SymbolId) -> bool {
        self.section_of(id.0).is_some()
    }

    fn locate(&self, value: Value) -> Result<Value, Fault> {
        let Some(section) = value.section else { return Ok(value) };
        let base = self.addresses[section.0].ok_or(Fault::NotLoaded(section))?;
        Ok(value.offset.wrapping_add(base as i64).into())
    }
}

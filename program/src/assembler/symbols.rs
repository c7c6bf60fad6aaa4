//! The names of all files, and what each stands for.

use rustc_hash::FxHashMap;

use super::{
    cause::Cause,
    error::Result,
    expression::{Expr, Fault, Scope, SymbolId, Term, Value},
    sections::Place,
    source::Span,
};

#[derive(Debug)]
pub enum Definition {
    Undefined,
    Label(Place),
    /// An assignment whose value was known at once.
    Value(Value),
    /// An assignment that waits for the link.
    Formula(Expr),
    /// Space that files share, unless one of them defines the name.
    Common {
        size: u64,
        alignment: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Seen in one file, unless it is common.
    Unstated,
    Local,
    Global,
    Weak,
    /// A numeric label, or a definition that another has replaced.
    Hidden,
}

#[derive(Debug)]
pub struct Entry {
    pub name: String,
    /// Its definition, or else its first mention.
    pub span: Span,
    /// Its first use in an expression.
    pub used_at: Option<Span>,
    pub definition: Definition,
    pub binding: Binding,
    pub is_function: bool,
    pub size: Option<Expr>,
    /// The symbol that it is another name for, whose type and size it takes.
    pub original: Option<SymbolId>,
}

impl Entry {
    pub fn is_undefined(&self) -> bool {
        matches!(self.definition, Definition::Undefined)
    }

    /// Whether it is defined, under a name that the source can use.
    pub fn is_visible(&self) -> bool {
        !self.is_undefined() && self.binding != Binding::Hidden
    }
}

#[derive(Default)]
pub struct Symbols {
    pub entries: Vec<Entry>,
    /// The names of the current file.
    names: FxHashMap<String, SymbolId>,
    last_locals: FxHashMap<u64, SymbolId>,
    next_locals: FxHashMap<u64, SymbolId>,
}

impl Symbols {
    pub fn begin_file(&mut self) {
        *self = Symbols { entries: std::mem::take(&mut self.entries), ..Symbols::default() };
    }

    /// Makes an entry that no name of the current file leads to.
    pub fn add(&mut self, name: String, span: Span, binding: Binding) -> SymbolId {
        self.entries.push(Entry {
            name,
            span,
            used_at: None,
            definition: Definition::Undefined,
            binding,
            is_function: false,
            size: None,
            original: None,
        });
        SymbolId(self.entries.len() - 1)
    }

    fn id(&mut self, name: &str, span: Span) -> SymbolId {
        self.names.get(name).copied().unwrap_or_else(|| {
            let id = self.add(name.to_owned(), span, Binding::Unstated);
            self.names.insert(name.to_owned(), id);
            id
        })
    }

    pub fn entry(&mut self, name: &str, span: Span) -> &mut Entry {
        let id = self.id(name, span);
        &mut self.entries[id.0]
    }

    pub fn refer(&mut self, name: &str, span: Span) -> SymbolId {
        let id = self.id(name, span);
        self.entries[id.0].used_at.get_or_insert(span);
        id
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.names.get(name).is_some_and(|id| !self.entries[id.0].is_undefined())
    }

    /// The label that `Nf` means.
    pub fn next_local(&mut self, number: u64, span: Span) -> SymbolId {
        self.next_locals.get(&number).copied().unwrap_or_else(|| {
            let id = self.add(number.to_string(), span, Binding::Hidden);
            self.next_locals.insert(number, id);
            id
        })
    }

    /// The label that `Nb` means.
    pub fn last_local(&self, number: u64) -> Option<SymbolId> {
        self.last_locals.get(&number).copied()
    }

    pub fn define_label(&mut self, name: &str, span: Span, place: Place) -> Result<SymbolId> {
        if !name.starts_with(|c: char| c.is_ascii_digit()) {
            return self.define(name, span, Definition::Label(place)).map(|()| self.id(name, span));
        }
        let invalid = |_| span.error(Cause::BadLabel);
        let number = name.parse().map_err(invalid)?;
        let id = self.next_local(number, span);
        self.next_locals.remove(&number);
        self.last_locals.insert(number, id);
        self.entries[id.0].definition = Definition::Label(place);
        Ok(id)
    }

    /// Gives a name its first definition.
    pub fn define(&mut self, name: &str, span: Span, definition: Definition) -> Result<()> {
        let entry = self.entry(name, span);
        match (&entry.definition, &definition) {
            (Definition::Undefined, _) | (Definition::Common { .. }, Definition::Common { .. }) => {
                (entry.definition, entry.span) = (definition, span);
                Ok(())
            }
            _ => Err(span
                .error(Cause::DefinedTwice(name.to_owned()))
                .related(entry.span, "first defined here")),
        }
    }

    /// Earlier uses of the name keep the value that it had.
    pub fn assign(&mut self, name: &str, span: Span, value: Expr) -> Result<()> {
        let original = match value.terms[..] {
            [Term::Symbol(id)] => Some(self.entries[id.0].original.unwrap_or(id)),
            _ => None,
        };
        let definition = value.evaluate(self).map_or(Definition::Formula(value), Definition::Value);
        let entry = self.entry(name, span);
        if matches!(entry.definition, Definition::Value(_) | Definition::Formula(_)) {
            let binding = std::mem::replace(&mut entry.binding, Binding::Hidden);
            self.names.remove(name);
            self.entry(name, span).binding = binding;
        }
        self.define(name, span, definition)?;
        self.entry(name, span).original = original;
        Ok(())
    }
}

/// What is known so far in the pass.
impl Scope for Symbols {
    fn symbol(&self, id: SymbolId) -> Result<Value, Fault> {
        match self.entries[id.0].definition {
            Definition::Label(place) => Ok(place.into()),
            Definition::Value(value) => Ok(value),
            _ => Err(Fault::NotYet),
        }
    }
}

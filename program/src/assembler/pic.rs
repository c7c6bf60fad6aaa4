//! Position-independent code, read as `as -K PIC` reads it.

use super::{
    error::Result,
    expression::{Binary, Expr, Term, Unary},
    offset_table::{NAME, OffsetTable},
    operand::{Form, Offset, Written},
    pass::Pass,
    symbols::Binding,
};

impl Pass {
    /// Makes each symbol of an instruction stand for its offset in the table.
    pub fn go_through_table(&mut self, written: &mut Written) {
        for argument in &mut written.arguments {
            match &mut argument.form {
                Form::Memory(_, Offset::Value(value), _) => self.redirect(value),
                Form::Value(value)
                    if matches!(&*written.mnemonic, "sethi" | "or" | "xor" | "add" | "mov") =>
                {
                    self.redirect(value)
                }
                _ => {}
            }
        }
    }

    fn redirect(&mut self, value: &mut Expr) {
        let part = value.terms.pop_if(|last| matches!(last, Term::Unary(Unary::Bits { .. })));
        let is_table = |term: &Term| matches!(term, Term::Symbol(id) if self.symbols.entries[id.0].name == NAME);
        let from_here = [Term::Value(self.sections.here().into()), Term::Binary(Binary::Subtract)];
        let table = &mut self.offset_table;
        if value.terms.iter().any(is_table) {
            table.require(value.span);
            if !value.terms.ends_with(&from_here) {
                value.terms.extend(from_here);
            }
        } else if value.number(&self.symbols).is_err() {
            *value = table.offset_of(value, self.target.requested());
        }
        value.terms.extend(part);
    }

    /// Lays the table out, if any file uses it.
    pub fn emit_offset_table(&mut self) -> Result<()> {
        let OffsetTable { entries, needed_at, .. } = std::mem::take(&mut self.offset_table);
        let Some(span) = needed_at else { return Ok(()) };
        self.begin_file(Default::default());
        let data = self.sections.find(".data", 0, None);
        self.sections.switch(data);
        self.sections.gap_to(8);
        self.symbols.define_label(NAME, span, self.sections.here())?;
        self.symbols.entry(NAME, span).binding = Binding::Global;
        let size = self.target.requested().word_size() as usize;
        entries.into_iter().try_for_each(|value| self.emit_later(value, size, span))
    }
}

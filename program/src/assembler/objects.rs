//! Brings object files into the pass, and those members of archives that the program needs.

use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_isa::Arch;

use super::{
    cause::Cause,
    error::Result,
    expression::{Binary, Expr, SymbolId, Term},
    offset_table,
    pass::{Fixup, Pass},
    sections::{Class, Place, SectionId},
    source::{Dialect, Span},
    symbols::{Binding, Definition, Entry},
};
use crate::elf::{
    Action, Base, Field, Object, ObjectSection, ObjectSymbol, Relocation, SymbolValue,
};

/// `span` stands for the whole file.
pub fn add(pass: &mut Pass, object: &Object, span: Span) {
    pass.begin_file(Dialect::default());
    let added = add_contents(pass, object, span);
    pass.abandoned |= added.is_err();
    pass.report(added);
    pass.check_size(span);
}

/// Adds each member that defines a name which is still missing, wherever its archive was named.
pub fn add_needed(pass: &mut Pass, members: &[(Object, Span)]) {
    if members.is_empty() {
        return;
    }
    let mut offers: FxHashMap<&str, (usize, &ObjectSymbol)> = FxHashMap::default();
    for (index, (object, _)) in members.iter().enumerate() {
        for symbol in
            object.symbols.iter().filter(|it| !it.is_local && it.value != SymbolValue::Undefined)
        {
            let is_common =
                |symbol: &ObjectSymbol| matches!(symbol.value, SymbolValue::Common { .. });
            let offer = offers.entry(&symbol.name).or_insert((index, symbol));
            if is_common(offer.1) && !is_common(symbol) {
                *offer = (index, symbol);
            }
        }
    }
    let starts = |entry: &Entry| {
        ["_start", "main", "_main"].contains(&&*entry.name) && !entry.is_undefined()
    };
    let mut wanted = Vec::new();
    if !pass.symbols.entries.iter().any(starts) {
        wanted.extend(["_start", "main"].iter().find_map(|name| offers.get(name)));
    }
    let (mut defined, mut taken, mut seen) = (FxHashSet::default(), FxHashSet::default(), 0);
    while !pass.abandoned {
        for entry in &pass.symbols.entries[seen..] {
            let Some(offer @ (_, symbol)) = offers.get(&*entry.name) else { continue };
            match (&entry.definition, entry.binding) {
                (Definition::Undefined, Binding::Unstated | Binding::Global) => wanted.push(offer),
                (Definition::Undefined, _) => {}
                // A common takes its first value from a member that has one.
                (Definition::Common { .. }, _) => {
                    let has_value = matches!(symbol.value, SymbolValue::Section { .. });
                    wanted.extend((has_value && !symbol.is_function).then_some(offer));
                }
                (_, Binding::Global | Binding::Weak) => drop(defined.insert(&symbol.name)),
                _ => {}
            }
        }
        seen = pass.symbols.entries.len();
        let Some(&(index, symbol)) = wanted.pop() else { break };
        if !defined.contains(&symbol.name) && taken.insert(index) {
            add(pass, &members[index].0, members[index].1);
        }
    }
}

fn add_contents(pass: &mut Pass, object: &Object, span: Span) -> Result<()> {
    let (built, wanted) = (object.arch, pass.target.requested());
    if built.is_64_bit() != wanted.is_64_bit()
        || built == Arch::V8Plus && !pass.target.need_v9(span)
    {
        return Err(span.error(Cause::WrongArch { built, wanted }));
    }
    let mut sections = Vec::new();
    for section in &object.sections {
        sections.push(section.as_ref().map(|it| add_section(pass, it, span)).transpose()?);
    }
    let symbols: Vec<_> =
        object.symbols.iter().map(|symbol| add_symbol(pass, symbol, &sections, span)).collect();
    for (section, id) in object.sections.iter().flatten().zip(sections.iter().flatten()) {
        for relocation in &section.relocations {
            relocate(pass, relocation, *id, &symbols, span)?;
        }
    }
    Ok(())
}

fn add_section(pass: &mut Pass, section: &ObjectSection, span: Span) -> Result<SectionId> {
    // Solaris runs code that was left in `.data`, and courses hand out such files.
    let is_instruction =
        |it: &Relocation| matches!(it.action, Action::Fill(_, it) if !matches!(it, Field::Data(_)));
    let is_code = section.is_code || section.relocations.iter().any(is_instruction);
    let class = match section.bytes {
        Some(_) => Class::of_flags(is_code, section.is_writable),
        None => Class::Zero,
    };
    let id = pass.sections.add(&section.name, class);
    pass.sections.switch(id);
    pass.sections.gap_to(section.alignment.max(if is_code { 4 } else { 1 }));
    match &section.bytes {
        Some(bytes) => pass.sections.emit(bytes, 1, span)?,
        None => pass.sections.emit(&[0], section.size, span)?,
    }
    Ok(id)
}

fn add_symbol(
    pass: &mut Pass,
    symbol: &ObjectSymbol,
    sections: &[Option<SectionId>],
    span: Span,
) -> SymbolId {
    let binding = match symbol {
        _ if symbol.name.is_empty() => Binding::Hidden,
        ObjectSymbol { is_local: true, .. } => Binding::Local,
        ObjectSymbol { is_weak: true, .. } => Binding::Weak,
        _ => Binding::Global,
    };
    let id = pass.symbols.add(symbol.name.clone(), span, binding);
    let entry = &mut pass.symbols.entries[id.0];
    entry.is_function = symbol.is_function;
    entry.size = Some(Expr::constant(symbol.size as i64, span));
    entry.definition = match symbol.value {
        SymbolValue::Undefined => Definition::Undefined,
        SymbolValue::Absolute(value) => Definition::Value((value as i64).into()),
        SymbolValue::Common { alignment } => Definition::Common { size: symbol.size, alignment },
        SymbolValue::Section { index, offset } => sections[index]
            .map_or(Definition::Undefined, |section| Definition::Label(Place { section, offset })),
    };
    id
}

fn relocate(
    pass: &mut Pass,
    relocation: &Relocation,
    section: SectionId,
    symbols: &[SymbolId],
    span: Span,
) -> Result<()> {
    let (base, field) = match relocation.action {
        Action::Nothing => return Ok(()),
        Action::Fill(base, field) => (base, field),
        Action::ThreadLocal => return Err(span.thread_local_error()),
        Action::Unknown(kind) => {
            return Err(span.error(Cause::UnknownRelocation(kind)));
        }
    };
    let (id, place) = (symbols[relocation.symbol], Place { section, offset: relocation.offset });
    let entry = &mut pass.symbols.entries[id.0];
    entry.used_at = Some(span);
    if entry.name == offset_table::NAME {
        pass.offset_table.require(span);
    }
    let terms =
        vec![Term::Symbol(id), Term::Value(relocation.addend.into()), Term::Binary(Binary::Add)];
    let mut value = Expr { terms, span };
    match base {
        Base::Zero => {}
        Base::Here => value = value.minus(place.into()),
        Base::Table => value = pass.offset_table.offset_of(&value, pass.target.requested()),
    }
    pass.fixups.push((place, Fixup::Field { value, field }));
    Ok(())
}

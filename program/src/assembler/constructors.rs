//! Gathers what runs before `main` and after it, in the order that GNU ld and glibc give it.

use super::{
    error::Result,
    expression::{Expr, Term},
    pass::Pass,
    sections::{Class, Place, Section, SectionId},
    source::Span,
    symbols::Binding,
};

/// A kind of section that holds the addresses of functions.
struct List {
    name: &'static str,
    /// The library's name for the table that it goes to.
    table: &'static str,
    /// Whether it has the older form, which counts priorities and runs its entries backwards.
    is_reversed: bool,
}

const TABLES: [&str; 3] = [".Lpreinit_array", ".Linit_array", ".Lfini_array"];
const LISTS: [List; 5] = [
    List { name: ".preinit_array", table: TABLES[0], is_reversed: false },
    List { name: ".init_array", table: TABLES[1], is_reversed: false },
    List { name: ".ctors", table: TABLES[1], is_reversed: true },
    List { name: ".fini_array", table: TABLES[2], is_reversed: false },
    List { name: ".dtors", table: TABLES[2], is_reversed: true },
];
const LAST_PRIORITY: u32 = 65535;

/// The sections that join into the functions `_init` and `_fini`. The library has their ends.
const FRAGMENTS: [&str; 6] =
    [".init.first", ".init", ".init.last", ".fini.first", ".fini", ".fini.last"];

/// The list that a section belongs to, and its turn there.
fn list_of(section: &Section) -> Option<(&'static List, u32)> {
    LISTS.iter().filter(|_| section.class.has_bytes()).find_map(|list| {
        let turn = match section.name.strip_prefix(list.name)? {
            "" => LAST_PRIORITY + 1,
            suffix => match suffix.strip_prefix('.')?.parse::<u16>().ok()? {
                number if list.is_reversed => LAST_PRIORITY - u32::from(number),
                number => number.into(),
            },
        };
        Some((list, turn))
    })
}

pub fn has_any(sections: &[Section]) -> bool {
    let runs = |it: &&Section| list_of(it).is_some() || FRAGMENTS.contains(&&*it.name);
    sections.iter().filter(runs).any(|section| section.size > 0)
}

/// Call this after the library's source. Each table points to the entries in turn, and ends in 0.
pub fn gather(pass: &mut Pass, span: Span) -> Result<()> {
    let size = pass.target.requested().word_size() as usize;
    let mut lists = Vec::new();
    for (index, section) in pass.sections.all.iter_mut().enumerate() {
        let turn = FRAGMENTS.iter().position(|name| *name == section.name);
        if let Some(turn) = turn.filter(|_| section.class.has_bytes()) {
            (section.class, section.order) = (Class::Text, (usize::MAX, turn as i64));
        } else if let Some((list, turn)) = list_of(section) {
            section.alignment = section.alignment.max(size as u64);
            lists.push((list, turn, SectionId(index), section.size / size as u64));
        }
    }
    lists.sort_by_key(|(_, turn, ..)| *turn);
    let tables = pass.sections.add(".rodata", Class::ReadOnly);
    pass.sections.switch(tables);
    pass.sections.gap_to(size as u64);
    for table in TABLES {
        let mut entries = Vec::new();
        for &(list, _, section, count) in lists.iter().filter(|(list, ..)| list.table == table) {
            let turn = |index| if list.is_reversed { count - 1 - index } else { index };
            entries.extend((0..count).map(|it| Place { section, offset: turn(it) * size as u64 }));
        }
        if table == TABLES[2] {
            entries.reverse();
        }
        pass.symbols.define_label(table, span, pass.sections.here())?;
        pass.symbols.entry(table, span).binding = Binding::Local;
        for entry in entries {
            pass.emit_later(Expr { terms: vec![Term::Value(entry.into())], span }, size, span)?;
        }
        pass.sections.emit(&[0], size as u64, span)?;
    }
    Ok(())
}

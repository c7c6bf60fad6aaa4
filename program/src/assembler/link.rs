//! Turns a finished pass into an image.

use std::ops::Range;

use sparcwalk_executable::Image;
use sparcwalk_isa::Addr;
use sparcwalk_walker::{Symbol, SymbolKind};

use super::{
    cause::Cause,
    data::integer_bytes,
    error::Diagnostic,
    expression::{Expr, Fault, Scope, SymbolId, Term},
    pass::{Fixup, Pass},
    placement,
    resolve::{Resolved, join_globals},
    sections::Place,
    select::Unknown,
    source::Span,
    symbols::{Binding, Entry},
};
use crate::{library, limits::REPORTS};

pub struct Linked {
    pub image: Image,
    /// Each instruction, and the statement that it came from.
    pub code: Vec<(Addr, Span)>,
    pub hand_written: Vec<Range<Addr>>,
    pub warnings: Vec<Diagnostic>,
}

pub enum Outcome {
    Linked(Box<Linked>),
    Failed(Vec<Diagnostic>),
    /// The first expression that the pass guessed wrongly, and better values for all its guesses.
    WrongGuess(Span, Vec<i64>),
}

/// The program starts at `start`, or else at `_start`.
pub fn link(mut pass: Pass, start: Option<Place>) -> Outcome {
    // Only a pass that guessed is worth linking once it has been abandoned.
    if pass.abandoned && pass.guessed.is_empty() {
        return Outcome::Failed(pass.errors);
    }
    join_globals(&mut pass);
    let addresses = match placement::addresses(&pass.sections.all, pass.target.requested()) {
        Ok(addresses) => addresses,
        Err(error) => return Outcome::Failed(vec![error]),
    };
    let resolved = Resolved::new(&pass.symbols.entries, &addresses);
    let (mut unknowns, mut better, mut first_wrong) = (Vec::new(), Vec::new(), None);
    for (value, guess) in &pass.guessed {
        let found = value.number(&resolved).map_err(|why| unknowns.push((why, value.span)));
        better.push(found.unwrap_or(*guess));
        first_wrong =
            first_wrong.or(found.is_ok_and(|found| found != *guess).then_some(value.span));
    }
    if let Some(span) = first_wrong {
        return Outcome::WrongGuess(span, better);
    }
    if pass.abandoned {
        return Outcome::Failed(pass.errors);
    }
    unknowns.extend(apply_fixups(&mut pass, &resolved));
    let segments = placement::segments(&pass.sections.all, &addresses, pass.target.requested());
    let symbols = image_symbols(&pass, &resolved, &mut unknowns);
    explain_unknowns(&mut pass, unknowns);
    let arch = pass.target.settled().map_err(|error| pass.errors.push(error));
    let (Ok(arch), []) = (arch, &pass.errors[..]) else { return Outcome::Failed(pass.errors) };
    let address = |place: Place| Some(Addr(addresses[place.section.0]? + place.offset));
    let entry = match start.and_then(address).map_or_else(|| entry(&symbols), Ok) {
        Ok(entry) => entry,
        Err(error) => return Outcome::Failed(vec![error]),
    };
    warn_of_regrouping(&mut pass, &resolved);
    let locate = |&(place, span)| Some((address(place)?, span));
    Outcome::Linked(Box::new(Linked {
        image: Image { arch, entry, segments, symbols, elf: None },
        code: pass.code.iter().filter_map(locate).collect(),
        hand_written: hand_written(&pass, address),
        warnings: pass.warnings,
    }))
}

fn hand_written(pass: &Pass, address: impl Fn(Place) -> Option<Addr>) -> Vec<Range<Addr>> {
    let is_own = |index: &usize| {
        let next = pass.compiled.partition_point(|range| range.end <= *index);
        pass.compiled.get(next).is_none_or(|range| !range.contains(index))
    };
    let own = (0..pass.code.len()).filter(is_own);
    let mut all: Vec<Addr> = own.filter_map(|index| address(pass.code[index].0)).collect();
    all.sort_unstable();
    all.chunk_by(|a, b| a.plus(4) == *b).map(|run| run[0]..run[run.len() - 1].plus(4)).collect()
}

fn warn_of_regrouping(pass: &mut Pass, resolved: &Resolved) {
    for [by_c, by_gnu] in std::mem::take(&mut pass.regrouped) {
        if let (Ok(ours), Ok(theirs)) = (by_c.number(resolved), by_gnu.number(resolved))
            && ours != theirs
        {
            let cause = Cause::Regrouped { by_c: ours, by_gnu: theirs };
            pass.warn(by_c.span.error(cause).help("parentheses make it the same everywhere"));
        }
    }
}

/// Fills in the bytes that waited, and gives the expressions that have no value even now.
fn apply_fixups(pass: &mut Pass, resolved: &Resolved) -> Vec<Unknown> {
    let mut unknowns = Vec::new();
    for (place, fixup) in std::mem::take(&mut pass.fixups) {
        let bytes = match fixup {
            Fixup::Instruction(written) => (pass.target.encode(&written, place.into(), resolved))
                .map(|encoded| encoded.map(|word| word.to_be_bytes().to_vec())),
            Fixup::Integer { value, size } => (value.number(resolved))
                .map(|number| integer_bytes(number, size, value.span))
                .map_err(|why| (why, value.span)),
            Fixup::Field { value, field } => (value.number(resolved))
                .map(|number| {
                    let old = &pass.sections.all[place.section.0].bytes[place.offset as usize..];
                    field.insert(&old[..field.size()], number).ok_or_else(|| misfit(pass, &value))
                })
                .map_err(|why| (why, value.span)),
        };
        match bytes {
            Ok(Ok(bytes)) => pass.sections.patch(place, &bytes),
            Ok(Err(error)) if pass.errors.len() < REPORTS => pass.errors.push(error),
            Ok(Err(_)) => break,
            Err(unknown) => unknowns.push(unknown),
        }
    }
    unknowns
}

fn misfit(pass: &Pass, relocated: &Expr) -> Diagnostic {
    let name = match relocated.terms[0] {
        Term::Symbol(id) => &pass.symbols.entries[id.0].name,
        _ => "",
    };
    let cause =
        if name.is_empty() { Cause::AddressOverflows } else { Cause::SymbolOverflows(name.into()) };
    (relocated.span.error(cause))
        .help("in its source, load an address with `set`, or with `%hi` and `%lo`")
}

/// Reports each cause once.
fn explain_unknowns(pass: &mut Pass, unknowns: Vec<Unknown>) {
    let mut seen = Vec::new();
    for (fault, span) in unknowns {
        if seen.len() == REPORTS || seen.contains(&fault) {
            continue;
        }
        seen.push(fault);
        let entries = &pass.symbols.entries;
        pass.errors.push(match fault {
            Fault::Undefined(id) => undefined(entries, id),
            Fault::Cycle(id) => {
                let Entry { name, span, .. } = &entries[id.0];
                span.error(Cause::Circular(name.clone()))
            }
            Fault::NotLoaded(section) => {
                let name = &pass.sections.all[section.0].name;
                span.error(Cause::InUnloadedSection(name.clone()))
                    .help(format!("give the section flags, as in `.section {name}, \"aw\"`"))
            }
            Fault::DivisionByZero => span.error(Cause::DivisionByZero),
            Fault::WiderThanWord(number) => span
                .error(Cause::WiderThanWord(number))
                .help("use `setx value, scratch, register` on V9"),
            Fault::NotYet => unreachable!("every symbol has been resolved"),
        });
    }
}

fn undefined(entries: &[Entry], id: SymbolId) -> Diagnostic {
    let Entry { name, span, used_at, binding, .. } = &entries[id.0];
    let span = used_at.unwrap_or(*span);
    if name.is_empty() {
        return span.error(Cause::UsesUnloadedSection);
    } else if *binding == Binding::Hidden {
        return span.error(Cause::NoLabelAfter(name.clone()));
    }
    let error = span.error(Cause::Undefined(name.clone()));
    let defined = entries.iter().filter(|entry| entry.is_visible());
    if format!("%{name}").parse::<sparcwalk_isa::Reg>().is_ok() {
        error.help(format!("did you mean the register `%{name}`?"))
    } else if let Some(local) = defined.clone().find(|entry| entry.name == *name) {
        error
            .related(local.span, "this one is local to its file")
            .help(format!("add `.global {name}` there"))
    } else {
        error.suggest(
            name,
            library::names().map(|it| -> &str { it }).chain(defined.map(|entry| &*entry.name)),
        )
    }
}

/// The named places of the program. Constants and the assembler's own labels are left out.
fn image_symbols(pass: &Pass, resolved: &Resolved, unknowns: &mut Vec<Unknown>) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    for (index, entry) in pass.symbols.entries.iter().enumerate() {
        let value = resolved.symbol(SymbolId(index));
        if let Err(why @ (Fault::Cycle(_) | Fault::DivisionByZero)) = value {
            unknowns.push((why, entry.span));
        }
        let is_shown = entry.binding != Binding::Hidden && !entry.name.starts_with(".L");
        let (Ok(value), Some(section), true) = (value, resolved.section_of(index), is_shown) else {
            continue;
        };
        let address = Addr(value.offset as u64);
        let original = entry.original.map_or(entry, |id| &pass.symbols.entries[id.0]);
        let size = entry.size.as_ref().or(original.size.as_ref()).and_then(|size| {
            size.number(resolved).map_err(|why| unknowns.push((why, size.span))).ok()
        });
        let in_code = pass.sections.all[section.0].class.is_code();
        symbols.push(Symbol {
            name: entry.name.clone(),
            address,
            size: size.and_then(|size| size.try_into().ok()).unwrap_or(0),
            kind: match (in_code, entry.is_function || original.is_function) {
                (_, true) => SymbolKind::Function,
                (true, false) => SymbolKind::Label,
                (false, false) => SymbolKind::Data,
            },
            global: matches!(entry.binding, Binding::Global | Binding::Weak),
        });
    }
    symbols
}

fn entry(symbols: &[Symbol]) -> Result<Addr, Diagnostic> {
    let starts: Vec<_> = symbols.iter().filter(|symbol| symbol.name == "_start").collect();
    match (starts.iter().find(|symbol| symbol.global), &starts[..]) {
        (Some(start), _) | (None, [start]) => Ok(start.address),
        (None, []) => Err(Diagnostic::of_program(Cause::NoEntry)
            .help("put `main:` before the first instruction to run, or name the file that has it")),
        (None, _) => Err(Diagnostic::of_program(Cause::SeveralEntries)
            .help("mark the one to run with `.global _start`")),
    }
}

//! The source functions at an instruction, and the variables that each can see.

use std::{collections::BTreeMap, sync::PoisonError};

use sparcwalk_dumps::{
    FrameValues, Shape, SourceLine, SourceScope, Unknown, Variable, VariablePlace,
};

use super::{
    entry::{Entry, EntryId},
    finding::Moment,
    location::Locator,
    scopes::ScopeKind,
    types::Types,
    unit::Unit,
};

/// `None` if no function of the unit holds the instruction.
pub(super) fn scopes_at(
    unit: Unit<'_>,
    pc: u64,
    frame: &dyn FrameValues,
) -> Option<Vec<SourceScope>> {
    let physical = unit.scopes().around(pc).last()?;
    let function = unit.entry(physical.entry)?;
    let known = unit
        .info
        .functions
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .get(&function, &physical.ranges);
    let moment = Moment::new(unit.info, &known, frame, pc);
    let as_named = Locator::new(&function, pc, frame, None);
    let locator = Locator::new(&function, pc, frame, moment.as_ref());
    let describe = |variable: Entry<'_>| describe(&variable, &as_named, &locator);
    let mut functions = Vec::new();
    let mut visible = Vec::new();
    for scope in unit.scopes().around(pc) {
        let entry = unit.entry(scope.entry)?;
        // GCC puts the locals of an inlined copy in a block that the abstract instance lacks.
        visible = each_once(declared_in(&entry).into_iter().chain(visible));
        if scope.kind == ScopeKind::Block {
            continue;
        }
        visible.sort_by_key(|variable| variable.tag() != gimli::DW_TAG_formal_parameter);
        functions.push(SourceScope {
            function: function_name(&entry).unwrap_or_else(|| "??".to_owned()),
            inlined_at: call_site(&entry),
            variables: visible.drain(..).filter_map(&describe).collect(),
            note: None,
        });
    }
    Some(functions)
}

pub(super) fn function_name(function: &Entry<'_>) -> Option<String> {
    // In C a linkage name is an `asm` label, which the source does not call the function by.
    [gimli::DW_AT_linkage_name, gimli::DW_AT_MIPS_linkage_name]
        .into_iter()
        .find_map(|name| function.text(name).filter(|_| !function.unit.is_c()))
        .or_else(|| function.qualified_name())
}

fn call_site(call: &Entry<'_>) -> Option<SourceLine> {
    let (unit, file) = call.file(gimli::DW_AT_call_file)?;
    unit.source_line(file, call.number(gimli::DW_AT_call_line)?)
}

/// The variables of a function or block, in the order of the source.
///
/// A copy of an inline function lists its own in any order, and leaves those that are static or
/// optimised away to the abstract instance.
pub(super) fn declared_in<'a>(scope: &Entry<'a>) -> Vec<Entry<'a>> {
    let is_pack = |entry: &Entry<'_>| entry.tag() == gimli::DW_TAG_GNU_formal_parameter_pack;
    let is_bare_block = |entry: &Entry<'_>| {
        entry.tag() == gimli::DW_TAG_lexical_block
            && entry.own(gimli::DW_AT_low_pc).or(entry.own(gimli::DW_AT_ranges)).is_none()
    };
    let origin = scope.own(gimli::DW_AT_abstract_origin).and_then(|link| scope.unit.follow(link));
    let inherited = origin.iter().flat_map(|origin| origin.descendants(is_pack));
    let own = scope.descendants(|entry| is_pack(entry) || is_bare_block(entry));

    each_once(inherited.chain(own).filter(is_variable))
}

/// Of the entries for one variable, the last stands, where the first was.
fn each_once<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Vec<Entry<'a>> {
    let mut variables: Vec<Entry<'a>> = Vec::new();
    let mut places: BTreeMap<EntryId, usize> = BTreeMap::new();
    for variable in entries {
        let first_declared = variable.lineage().last().map_or(variable.id(), |entry| entry.id());
        match *places.entry(first_declared).or_insert(variables.len()) {
            place if place < variables.len() => variables[place] = variable,
            _ => variables.push(variable),
        }
    }
    variables
}

/// An `extern` inside a function only declares a variable that lives elsewhere.
fn is_variable(entry: &Entry<'_>) -> bool {
    matches!(entry.tag(), gimli::DW_TAG_formal_parameter | gimli::DW_TAG_variable)
        && entry.inherited(gimli::DW_AT_declaration).is_none()
}

/// `None` for one with no name, such as the compiler's own temporaries.
pub(super) fn describe(
    variable: &Entry<'_>,
    as_named: &Locator<'_>,
    locator: &Locator<'_>,
) -> Option<Variable> {
    let name = variable.text(gimli::DW_AT_name)?;
    let (size, kind) =
        (Types::new(locator).size_of(variable), Types::new(locator).kind_of(variable));
    let place = as_named.locate(variable, size).place;
    let finding = locator.find(variable, size, kind);
    let is_lost = finding.place == VariablePlace::Unavailable;
    let shape =
        Types::new(locator).shape_of(variable, 0).filter(|it| !matches!(it, Shape::Plain(..)));
    Some(Variable {
        name,
        type_name: Types::new(locator).name_of(variable),
        size,
        kind,
        shape: shape.filter(|_| !is_lost),
        unknown: match is_lost {
            true => (place != finding.place).then_some(Unknown::PerhapsElsewhere),
            false => finding.unknown,
        },
        unset_bits: finding.unset_bits,
        found: Some(finding.place).filter(|found| *found != place && !is_lost),
        place,
    })
}

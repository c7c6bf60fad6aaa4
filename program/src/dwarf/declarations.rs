//! The name that a function has, and the variables that it and its blocks declare.

use std::collections::BTreeMap;

use super::entry::{Entry, EntryId};

pub(super) fn function_name(function: &Entry<'_>) -> Option<String> {
    // In C a linkage name is an `asm` label, which the source does not call the function by.
    [gimli::DW_AT_linkage_name, gimli::DW_AT_MIPS_linkage_name]
        .into_iter()
        .find_map(|name| function.text(name).filter(|_| !function.unit.is_c()))
        .or_else(|| function.qualified_name())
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
pub(super) fn each_once<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Vec<Entry<'a>> {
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

/// The parameters that a caller passes.
pub(super) fn parameters_of<'a>(function: &Entry<'a>) -> Vec<Entry<'a>> {
    let mut parameters = declared_in(function);
    parameters.retain(|it| it.tag() == gimli::DW_TAG_formal_parameter);
    // The variants of a C++ constructor leave out parameters that its abstract instance has.
    let is_pack = |it: &Entry<'_>| it.tag() == gimli::DW_TAG_GNU_formal_parameter_pack;
    let own: Vec<EntryId> = function.descendants(is_pack).map(|it| it.id()).collect();
    parameters.retain(|it| it.own(gimli::DW_AT_artificial).is_none() || own.contains(&it.id()));
    parameters
}

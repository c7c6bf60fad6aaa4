//! The source functions at an instruction, and the variables that each can see.

use std::sync::PoisonError;

use sparcwalk_dumps::{FrameValues, Shape, SourceScope, Unknown, Variable, VariablePlace};

use super::{
    declarations::{declared_in, each_once, function_name},
    entry::Entry,
    location::Locator,
    program_point::ProgramPoint,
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
    let point = ProgramPoint::new(unit.info, &known, frame, pc);
    let as_named = Locator::new(&function, pc, frame, None);
    let locator = Locator::new(&function, pc, frame, point.as_ref());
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
            inlined_at: entry
                .call_site()
                .and_then(|(unit, file, line)| unit.source_line(file, line)),
            variables: visible.drain(..).filter_map(&describe).collect(),
            note: None,
        });
    }
    Some(functions)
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

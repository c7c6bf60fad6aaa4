//! The variables in a frame whose bytes hold other values outside their own code.
//!
//! Those are the variables of inner blocks. Optimised code also reuses the bytes of an inlined
//! parameter, and those of any variable before its declaration.

use std::{cell::LazyCell, collections::BTreeMap, ops::Range};

use gimli::Operation;
use rangemap::RangeSet;
use sparcwalk_isa::Abi;

use super::{
    entry::{Entry, EntryId},
    scopes::ScopeKind,
    shapes::is_record,
    types::Types,
};

/// Only this many instructions of a block are sorted by their lines.
const MOST_INSTRUCTIONS: usize = 1 << 20;

/// A variable whose life begins anew with each entry to its code.
pub(super) struct BlockVariable {
    pub id: EntryId,
    pub code: RangeSet<u64>,
    pub bytes: Range<i64>,
    /// The block's instructions are not mixed with others.
    pub is_certain: bool,
}

pub(super) fn of(function: &Entry<'_>, is_optimised: bool, abi: Abi) -> Vec<BlockVariable> {
    let bias = match function.sole_operation(gimli::DW_AT_frame_base) {
        Some(Operation::CallFrameCFA) => 0,
        Some(Operation::Register { register: gimli::Register(30) }) => abi.bias() as i64,
        _ => return Vec::new(),
    };
    let is_block = |it: &Entry<'_>| {
        matches!(it.tag(), gimli::DW_TAG_lexical_block | gimli::DW_TAG_inlined_subroutine)
    };
    let mut variables = Vec::new();
    let blocks = function.descendants(is_block).filter(is_block);
    for block in blocks.chain(is_optimised.then(|| function.clone())) {
        let whole: RangeSet<u64> = block.ranges().filter(|it| !it.is_empty()).collect();
        let lines = LazyCell::new(|| code_by_line(&block, &whole));
        for variable in
            block.children().filter(|it| is_optimised || it.tag() == gimli::DW_TAG_variable)
        {
            if let Some(Operation::FrameOffset { offset }) =
                variable.sole_operation(gimli::DW_AT_location)
                && let Ok(offset) = i32::try_from(offset)
                && let Some(size @ 1..=0xffff_ffff) = Types::fixed().size_of(&variable)
            {
                let mut code = whole.clone();
                if is_optimised {
                    let shared = shared_code(&variable, &block, &lines).into_iter().flatten();
                    shared.for_each(|range| code.remove(range.clone()));
                }
                if block.id() != function.id() || code != whole {
                    let start = i64::from(offset) - bias;
                    let (id, bytes) = (variable.id(), start..start + size as i64);
                    variables.push(BlockVariable { id, code, bytes, is_certain: !is_optimised });
                }
            }
        }
    }
    variables
}

/// Instructions by a file of the unit's line table, and a line of it.
type CodeByLine = BTreeMap<(u64, u64), RangeSet<u64>>;

/// The code of its block in which a variable's bytes may be another's: the lines before its
/// declaration, and the last line of an inlined function that returns a struct. GCC may store
/// that result over a variable that it is done with.
fn shared_code<'a>(
    variable: &Entry<'_>,
    block: &Entry<'_>,
    lines: &'a CodeByLine,
) -> Option<impl Iterator<Item = &'a Range<u64>> + use<'a>> {
    let (unit, file) =
        variable.file(gimli::DW_AT_decl_file).filter(|it| it.0.index == block.unit.index)?;
    let declared = match variable.tag() {
        gimli::DW_TAG_variable => variable.number(gimli::DW_AT_decl_line)?,
        _ => 0,
    };
    let mut outward = unit.scopes().around(lines.values().next()?.first()?.start);
    let owner = outward.find(|it| it.entry <= block.raw.offset() && it.kind != ScopeKind::Block);
    let call = owner.filter(|it| it.kind == ScopeKind::Inlined).and_then(|it| unit.entry(it.entry));
    let has_result =
        call.and_then(|it| Types::fixed().bare_type_of(&it)).is_some_and(|it| is_record(&it));
    let last = lines.range((file, declared)..=(file, u64::MAX)).next_back().filter(|_| has_result);
    // An instruction that has strayed from an inlined call keeps the line of that function.
    let function = owner.and_then(|it| unit.entry(it.entry));
    let first =
        function.and_then(|it| it.number(gimli::DW_AT_decl_line)).unwrap_or(0).min(declared);
    Some(lines.range((file, first)..(file, declared)).chain(last).flat_map(|(_, code)| code.iter()))
}

/// The instructions of a block by the lines of its own function, less the prologue's line. Those
/// of an inlined call count for the line of the call.
fn code_by_line(block: &Entry<'_>, code: &RangeSet<u64>) -> CodeByLine {
    let unit = block.unit;
    let in_table = |pc| unit.lines().at(pc).map(|row| (row.file, row.line));
    let line_of = |pc| {
        let inner = unit.scopes().around(pc).take_while(|it| it.entry > block.raw.offset());
        let Some(call) = inner.filter(|it| it.kind == ScopeKind::Inlined).last() else {
            let entry = unit.scopes().around(pc).last()?.ranges[0].start;
            return in_table(pc).filter(|line| Some(*line) != in_table(entry));
        };
        unit.entry(call.entry)?.call_site().map(|(_, file, line)| (file, line))
    };
    let mut lines = CodeByLine::new();
    let is_code = |pc: &u64| unit.info.is_kept(*pc);
    let code = code.iter().flat_map(|range| range.clone().step_by(4).take_while(is_code));
    for pc in code.take(MOST_INSTRUCTIONS) {
        if let Some(line) = line_of(pc).filter(|(_, line)| *line != 0) {
            lines.entry(line).or_default().insert(pc..pc.saturating_add(4));
        }
    }
    lines
}

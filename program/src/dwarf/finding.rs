//! Holds the place that DWARF names against the code, to find a variable's value or say why not.

use gimli::Expression;
use sparcwalk_dumps::{Unknown, ValueKind, VariablePlace};
use sparcwalk_isa::{Abi, Addr, Part, Passing};

use super::{
    Reader,
    contents::bits,
    effects,
    entry::Entry,
    location::{Located, Locator, joined},
    program_point::ProgramPoint,
    types::Bounds,
    unit::Unit,
};

/// Where a variable's value is.
pub(super) struct Finding {
    pub place: VariablePlace,
    pub unknown: Option<Unknown>,
    pub unset_bits: Vec<(u64, u64)>,
}

impl Finding {
    pub fn at(place: VariablePlace) -> Finding {
        Finding { place, unknown: None, unset_bits: Vec::new() }
    }

    fn is_whole(&self) -> bool {
        self.unknown.is_none() && self.unset_bits.is_empty()
    }
}

impl Locator<'_> {
    pub(super) fn find(&self, variable: &Entry<'_>, size: Option<u64>, kind: ValueKind) -> Finding {
        match self.point {
            Some(point) => point.find(variable, size.unwrap_or(0), kind, self),
            None => Finding::at(self.spread(
                self.locate(variable, size).place,
                size,
                &mut Located::new(),
            )),
        }
    }
}

impl Bounds for Locator<'_> {
    fn evaluate(&self, unit: Unit<'_>, expression: Expression<Reader>) -> Option<u64> {
        let mut located = Located::new();
        let bound = self.compute(unit, expression, &mut located)?;
        self.point.and_then(|point| point.doubt(&located)).is_none().then_some(bound)
    }

    fn value_of(&self, variable: &Entry<'_>, size: u64) -> Option<u64> {
        let finding = self.find(variable, Some(size), ValueKind::Unsigned);
        self.read(&finding.place, size).filter(|_| finding.unknown.is_none())
    }
}

impl ProgramPoint<'_> {
    fn arrived(&self, arrival: &Passing, locator: &Locator<'_>) -> Option<VariablePlace> {
        let parts = match arrival {
            Passing::Parts(parts) => parts,
            Passing::StructPointer => return None,
            Passing::Reference(index) => {
                let word = self.abi.word();
                let address = locator.read(&self.argument_word(*index, 0, word)?, word)?;
                return Some(VariablePlace::Memory(Addr(address)));
            }
        };
        let place = |(part, size): &(Part, u64)| match *part {
            Part::Word { index, skip } => Some((self.argument_word(index, skip, *size)?, *size)),
            Part::Float(reg) => (effects::floats(reg, *size) & !self.contents.intact == 0)
                .then_some((VariablePlace::Float(reg), *size)),
        };
        joined(parts.iter().map(place).collect::<Option<_>>()?, None)
    }

    fn checked(&self, located: &Located, size: u64, kind: ValueKind) -> Finding {
        let is_doubtful = kind == ValueKind::Aggregate && self.is_on_some_paths_only(located);
        let unknown = self.doubt(located).or(is_doubtful.then_some(Unknown::PerhapsElsewhere));
        let mut finding = Finding { unknown, ..Finding::at(located.place.clone()) };
        let (mut start, pieces) = (0u64, pieces_of(&located.place, size));
        for (piece, length) in &pieces {
            if let VariablePlace::Memory(address) = piece {
                let unset = located.is_in_frame.then(|| self.unset_bits(*address, *length));
                let unset = match unset.unwrap_or(Ok(Vec::new())) {
                    Ok(_) if self.is_about_to_be_stored(located, *address, *length) => {
                        Err(Unknown::PerhapsElsewhere)
                    }
                    unset => unset,
                };
                match unset {
                    Err(why) if pieces.len() == 1 => {
                        finding.unknown = finding.unknown.or(Some(why))
                    }
                    unset => {
                        let unset = unset.unwrap_or_else(|_| vec![(0, length.saturating_mul(8))]);
                        let moved = |bit: u64| bit.saturating_add(start.saturating_mul(8));
                        finding
                            .unset_bits
                            .extend(unset.iter().map(|it| (moved(it.0), moved(it.1))));
                    }
                }
            }
            start = start.saturating_add(*length);
        }
        finding
    }

    /// DWARF does not say that a record arrives at the high end of a 64-bit register.
    fn justified(
        &self,
        place: &VariablePlace,
        size: u64,
        arrival: Option<&Passing>,
    ) -> VariablePlace {
        let (mut start, mut pieces) = (0u64, pieces_of(place, size));
        let is_whole = pieces.len() == 1;
        for (piece, length) in &mut pieces {
            if let (VariablePlace::Register(reg), ..8) = (&*piece, *length) {
                *piece = match (self.contents.argument_in(*reg), arrival) {
                    (Some(_), Some(Passing::Parts(_))) => {
                        VariablePlace::Within(*reg, (start % 8) as u8)
                    }
                    (None, _) if !is_whole => piece.clone(),
                    _ => VariablePlace::Unavailable,
                };
            }
            start = start.saturating_add(*length);
        }
        joined(pieces, None).unwrap_or(VariablePlace::Unavailable)
    }

    fn find(
        &self,
        variable: &Entry<'_>,
        size: u64,
        kind: ValueKind,
        locator: &Locator<'_>,
    ) -> Finding {
        let mut located = locator.locate(variable, Some(size));
        if self.function.is_llvm_optimised && self.is_misnamed_by_llvm(&located, size, kind) {
            return Finding {
                unknown: Some(Unknown::PerhapsElsewhere),
                ..Finding::at(located.place)
            };
        }
        let Some(arrival) = self.function.parameters.get(&variable.id()) else {
            let finding = self.checked(&located, size, kind);
            let is_doubtful = self.function.is_optimised
                && (variable.tag() == gimli::DW_TAG_variable && self.is_partly_written(&located)
                    || self.may_be_anothers(variable, &located, size));
            let doubt = is_doubtful.then_some(Unknown::PerhapsNotSet);
            return Finding { unknown: finding.unknown.or(doubt), ..finding };
        };
        if (self.abi, kind) == (Abi::Bits64, ValueKind::Aggregate) {
            located.place = self.justified(&located.place, size, arrival.as_ref());
        }
        let finding = self.checked(&located, size, kind);
        let Some(arrival) = arrival else {
            let is_doubtful = (located.range.is_none() || self.function.is_llvm_optimised)
                && self.rests_on_arrival(&located, size);
            let doubt = is_doubtful.then_some(Unknown::PerhapsElsewhere);
            return Finding { unknown: finding.unknown.or(doubt), ..finding };
        };
        let (is_listed, is_reference) =
            (located.range.is_some(), matches!(arrival, Passing::Reference(_)));
        let is_own_copy =
            |address: &Addr| located.is_in_frame && Some(*address) < self.frame.caller_sp();
        // Clang names the word that holds the address of a record as if it held the record.
        let is_misplaced = is_reference
            && (!is_listed || variable.unit.is_from_llvm())
            && matches!(&located.place, VariablePlace::Memory(address) if !is_own_copy(address));
        let is_absent =
            pieces_of(&finding.place, size).iter().any(|it| it.0 == VariablePlace::Unavailable);
        if finding.is_whole() && !is_misplaced && !is_absent {
            return finding;
        }
        // What arrived is the value only until the function may have assigned another.
        let is_unassigned = |arrived: &VariablePlace| match finding.unknown {
            _ if self.pc == self.function.entry || is_misplaced || *arrived == finding.place => {
                true
            }
            Some(Unknown::NotSet) => !is_listed,
            Some(Unknown::PerhapsNotSet) => !self.function.is_optimised,
            Some(Unknown::PerhapsElsewhere) => {
                is_reference
                    && matches!(finding.place, VariablePlace::Memory(at) if !is_own_copy(&at))
            }
            Some(Unknown::Dead) => false,
            None => !is_absent && !self.function.is_optimised && self.is_unfinished_copy(&finding),
        };
        match self.arrived(arrival, locator).filter(is_unassigned) {
            Some(arrived) => Finding::at(arrived),
            None if is_misplaced && finding.is_whole() && located.frame_loads.is_empty() => {
                Finding { unknown: Some(Unknown::PerhapsElsewhere), ..finding }
            }
            None => finding,
        }
    }

    /// Whether a parameter's one place is memory that the function has not filled itself. GCC
    /// describes a clone's parameters as the original has them.
    fn rests_on_arrival(&self, located: &Located, size: u64) -> bool {
        let in_memory = |(place, size)| {
            if let VariablePlace::Memory(at) = place { Some((at, size)) } else { None }
        };
        let Some((address, size)) = pieces_of(&located.place, size).into_iter().find_map(in_memory)
        else {
            return false;
        };
        let offsets = self.offsets(address, size).filter(|_| located.is_in_frame);
        let is_filled = offsets
            .is_some_and(|it| it.start < 0 || self.contents.memory.stored.overlaps(&bits(&it)));
        // In 64-bit code a floating-point argument may yet have to be stored in its word.
        !is_filled && (self.function.is_optimised || self.abi == Abi::Bits64 && located.is_in_frame)
    }

    /// Whether the prologue is still storing it: more of it is set before any call or branch.
    fn is_unfinished_copy(&self, finding: &Finding) -> bool {
        let VariablePlace::Memory(address) = finding.place else { return false };
        let Some(start) = self.offsets(address, 1).map(|bytes| 8 * bytes.start) else {
            return false;
        };
        let end = (self.pc..).step_by(4).find(|at| !self.is_straight(*at..at.saturating_add(4)));
        let later = end.and_then(|end| self.function.flow.as_ref()?.at(end));
        later.is_some_and(|later| {
            let mut unset = finding.unset_bits.iter();
            unset.any(|(from, to)| {
                later.memory.set.overlaps(&(start + *from as i64..start + *to as i64))
            })
        })
    }
}

fn pieces_of(place: &VariablePlace, size: u64) -> Vec<(VariablePlace, u64)> {
    match place {
        VariablePlace::Pieces(pieces) => pieces.clone(),
        whole => vec![(whole.clone(), size)],
    }
}

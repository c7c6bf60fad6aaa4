//! Holds the place that DWARF names against the code, to find a variable's value or say why not.

use std::ops::Range;

use sparcwalk_dumps::{FrameValues, Unknown, ValueKind, VariablePlace};
use sparcwalk_isa::{
    Abi, Addr, BiasedSp, Instruction, Op, Part, Passing, REGISTER_WORDS, Reg, RegisterGroup,
};

use super::{
    DebugInfo,
    contents::{Contents, Window, bits},
    effects::{self, Registers},
    entry::Entry,
    flow::{IN_CALL, PendingSlot},
    function::Function,
    location::{Located, Locator, joined},
};

/// The most instructions that are searched for writes to one variable's registers.
const MOST_SCANNED: usize = 1 << 14;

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

/// A function at one instruction.
pub(super) struct Moment<'a> {
    info: &'a DebugInfo,
    function: &'a Function,
    frame: &'a dyn FrameValues,
    pc: u64,
    abi: Abi,
    contents: Contents,
    overwritten: Registers,
    slot: Option<PendingSlot>,
}

impl<'a> Moment<'a> {
    /// `None` where no path is known to lead.
    pub fn new(
        info: &'a DebugInfo,
        function: &'a Function,
        frame: &'a dyn FrameValues,
        pc: u64,
    ) -> Option<Moment<'a>> {
        let flow = function.flow.as_ref()?;
        let (contents, abi) = (flow.at(pc)?, Abi::of(info.arch));
        let overwritten = match function.is_optimised {
            // LLVM names registers that hold nothing, if the code has no use for the value.
            true if function.is_llvm_optimised => flow.dead(pc),
            true => flow.overwritten(pc, &contents),
            false => 0,
        };
        let is_running =
            pc.is_multiple_of(4) || info.pc_reader_at(pc.wrapping_sub(IN_CALL)).is_some();
        let ahead = || PendingSlot::ahead_of(pc.next_multiple_of(4), function.entry, info);
        let slot = (function.is_optimised && is_running).then(ahead).flatten();
        Some(Moment { info, function, frame, pc, abi, contents, overwritten, slot })
    }

    /// The register that DWARF means. Compilers name those of the function's own window to its
    /// end, so in the delay slot of a `return` an in has become an out, and the rest are gone.
    pub fn register(&self, named: Reg) -> Option<Reg> {
        let has_returned = || {
            self.info.instruction(self.pc.wrapping_sub(4)).is_some_and(|it| it.op() == Op::Return)
        };
        match (self.contents.window, named.group()) {
            (_, RegisterGroup::Global) | (Window::Own, _) => Some(named),
            (Window::Restored, RegisterGroup::In) => {
                has_returned().then(|| Reg::out(named.index()))
            }
            (Window::Restored, _) => None,
            (Window::Callers, RegisterGroup::Out) => Some(named),
            // `-mflat` code uses these with no window, once it has written them.
            (Window::Callers, _) => {
                Some(named).filter(|_| self.contents.written & effects::integer(named) != 0)
            }
        }
    }

    /// Where some bytes of a word of the arguments are, if still as they were on entry.
    pub fn argument_word(&self, index: u64, skip: u64, size: u64) -> Option<VariablePlace> {
        let memory = &self.contents.memory;
        let in_frame = |offset: i64| {
            let address = self.frame.caller_sp()?.offset(offset).plus(skip);
            (!self.is_released(address)).then_some(VariablePlace::Memory(address))
        };
        if index >= REGISTER_WORDS {
            let start = (self.abi.argument_offset(index) + skip) as i64;
            let is_intact = !memory.stored.overlaps(&bits(&(start..start + size as i64)));
            return in_frame(start - skip as i64).filter(|_| is_intact);
        }
        let usual = [Reg::input(index as u8), Reg::out(index as u8)];
        let holds = |reg: &Reg| self.contents.argument_in(*reg) == Some(index as u8);
        match usual.into_iter().chain(Reg::all()).find(holds) {
            Some(reg) if skip + size == self.abi.word() => Some(VariablePlace::Register(reg)),
            Some(reg) => Some(VariablePlace::Within(reg, skip as u8)),
            None => in_frame(*memory.arguments.iter().find(|it| u64::from(*it.1) == index)?.0),
        }
    }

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

    fn is_released(&self, address: Addr) -> bool {
        self.frame.register(Reg::SP).is_some_and(|sp| address < BiasedSp(sp).address(self.abi))
    }

    /// The offsets of some memory, if it lies near enough to be in the frame.
    fn offsets(&self, address: Addr, size: u64) -> Option<Range<i64>> {
        let start = i64::from(i32::try_from(address.since(self.frame.caller_sp()?)).ok()?);
        (1..1 << 32).contains(&size).then(|| start..start + size as i64)
    }

    /// The bits of the frame there that may not be set, or why none can be trusted.
    fn unset_bits(&self, address: Addr, size: u64) -> Result<Vec<(u64, u64)>, Unknown> {
        let Some(bytes) = self.offsets(address, size) else { return Ok(Vec::new()) };
        let (memory, all) = (&self.contents.memory, bits(&bytes));
        let is_exposed = memory.exposed.range(bytes.clone()).next().is_some();
        if !is_exposed && !memory.set.overlaps(&all) {
            let is_possible =
                memory.stored.overlaps(&all) || memory.escaped.range(bytes).next().is_some();
            return Err(if is_possible { Unknown::PerhapsNotSet } else { Unknown::NotSet });
        }
        if self.is_released(address) {
            return Err(Unknown::Dead);
        }
        let gaps = memory.set.gaps(&all).filter(|_| !is_exposed);
        Ok(gaps.map(|gap| ((gap.start - all.start) as u64, (gap.end - all.start) as u64)).collect())
    }

    /// Why the registers and memory that an expression has read may not hold what it expects.
    pub fn doubt(&self, located: &Located) -> Option<Unknown> {
        for (address, size) in &located.frame_loads {
            match self.unset_bits(*address, *size) {
                Err(why) => return Some(why),
                Ok(unset) if !unset.is_empty() => return Some(Unknown::PerhapsNotSet),
                Ok(_) => {}
            }
        }
        let used = located.registers;
        if self.function.is_optimised {
            let range = located.range.clone().unwrap_or(self.function.entry..u64::MAX);
            let early = self.slot.as_ref().map_or(0, |slot| slot.unsettled(&range, self.info));
            let late = match self.contents.window {
                Window::Restored => self.overwritten | (self.overwritten & effects::OUTS) << 16,
                _ => self.overwritten,
            };
            // Inside an address, GCC forgets that `save` has renamed the outs.
            let stale = match self.contents.window {
                Window::Own if range.start == self.function.entry => effects::OUTS,
                Window::Own => effects::OUTS & !self.contents.written,
                _ => 0,
            };
            // A call takes `%o7` before the list of places says so.
            let stale = stale | effects::integer(Reg::O7);
            let overlooked = self.overlooked_writes(located) | self.written_ahead(&range);
            return (used & (early | late | stale | overlooked) != 0)
                .then_some(Unknown::PerhapsElsewhere);
        }
        // Unoptimised code reuses a register once its variable is dead, and for the result.
        let results = effects::integer(Reg::input(0)) | effects::integer(Reg::input(1));
        let reused = Registers::from(self.function.shared_registers)
            | results
            | effects::GLOBALS_AND_OUTS
            | effects::FLOATS;
        match used {
            _ if used & !self.contents.written != 0 => Some(Unknown::PerhapsNotSet),
            _ => (used & reused != 0).then_some(Unknown::PerhapsElsewhere),
        }
    }

    /// The registers that are written while the list of places goes on naming them. GCC overlooks
    /// a write to one register of a pair, and a write of a pair over one. LLVM overlooks delay slots.
    fn overlooked_writes(&self, located: &Located) -> Registers {
        if located.registers == 0 {
            return 0;
        }
        let (is_pair, is_llvm) =
            (located.registers.count_ones() > 1, self.function.is_llvm_optimised);
        let whole = located.range.is_none().then_some(self.function.entry..u64::MAX);
        let code = located.named_over.iter().chain(&whole).flat_map(|range| {
            // A range may start within a call. GCC's takes in the instruction that ends it.
            let end = range.end.saturating_sub(if is_llvm { 0 } else { 4 }).min(self.pc);
            (range.start.saturating_add(3) & !3..end).step_by(4)
        });
        let writes = code.take(MOST_SCANNED).filter_map(|at| {
            let (read, written) = effects::registers(self.info.instruction(at)?);
            match is_llvm && !self.is_straight(at.saturating_sub(4)..at) {
                true => Some(written),
                false => (is_pair || written.count_ones() > 1).then_some(written & !read),
            }
        });
        writes.fold(0, |all, written| all | written)
    }

    /// Whether some code has no call or branch.
    fn is_straight(&self, code: Range<u64>) -> bool {
        code.step_by(4)
            .all(|at| self.info.instruction(at).is_some_and(|it| !effects::is_transfer(it)))
    }

    /// The last instruction of a range, if it comes before the next call or branch.
    fn last_ahead(&self, range: &Range<u64>) -> Option<Instruction> {
        let last = self.info.instruction(range.end.checked_sub(4)?)?;
        self.is_straight(self.pc..range.end).then_some(last)
    }

    /// The registers that a branch's delay slot has written, where the range ends only at the
    /// point from which that instruction was moved.
    fn written_ahead(&self, range: &Range<u64>) -> Registers {
        let began_earlier = || !self.is_straight(range.start.saturating_sub(8)..self.pc);
        let last = self.last_ahead(range).filter(|_| began_earlier());
        last.map_or(0, |last| self.contents.from_slots & !effects::registers(last).1)
    }

    /// Where paths join, GCC keeps an aggregate in the registers that hold it on any one of them.
    fn is_on_some_paths_only(&self, located: &Located) -> bool {
        let is_there = |from: &u64| {
            let written = self.info.instruction(*from).map_or(0, |it| effects::registers(it).1);
            located.named_over.contains(from) || written & located.registers != 0
        };
        let Some(flow) = &self.function.flow else { return false };
        let mut joins = located.named_over.iter().flat_map(|range| flow.joins.range(range.clone()));
        joins.any(|(_, sources)| !sources.iter().all(is_there))
    }

    /// The places that LLVM is known to get wrong.
    fn is_misnamed_by_llvm(&self, located: &Located, size: u64, kind: ValueKind) -> bool {
        let (is_listed, word) = (located.range.is_some(), self.abi.word());
        match located.place {
            // It lists the halves of a number in either order.
            VariablePlace::Pieces(_) => kind != ValueKind::Aggregate,
            // It adds a loop's step twice, and has no expression for more than a word.
            VariablePlace::Computed(_) => located.registers != 0 || is_listed && size > word,
            // It names the start of the word to which a shorter integer is spilled.
            VariablePlace::Memory(_) => is_listed && size < word && kind != ValueKind::Float,
            _ => false,
        }
    }

    /// Whether the store that fills some memory has been moved down: to a delay slot, or to the
    /// very end of a range.
    fn is_about_to_be_stored(&self, located: &Located, address: Addr, size: u64) -> bool {
        let (Some(range), Some(bytes)) = (&located.range, self.offsets(address, size)) else {
            return false;
        };
        let slot = self.slot.as_ref().filter(|slot| range.start >= slot.run.start);
        let last = self.last_ahead(range).filter(|_| self.is_straight(range.clone()));
        let stores = slot.map(|slot| slot.instruction).into_iter().chain(last);
        stores.filter_map(|store| self.contents.destination(store)).any(|it| overlap(&it, &bytes))
    }

    fn checked(&self, located: &Located, size: u64, kind: ValueKind) -> Finding {
        let is_doubtful = kind == ValueKind::Aggregate && self.is_on_some_paths_only(located);
        let unknown = self.doubt(located).or(is_doubtful.then_some(Unknown::PerhapsElsewhere));
        let mut finding = Finding { unknown, ..Finding::at(located.place.clone()) };
        let (mut start, pieces) = (0u64, pieces_of(&located.place, size));
        for (piece, length) in &pieces {
            if let VariablePlace::Memory(address) = piece {
                let unset = if located.is_in_frame {
                    self.unset_bits(*address, *length)
                } else {
                    Ok(Vec::new())
                };
                let unset = match unset {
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

    pub fn find(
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

    /// Whether it names a register that some path has not written, and that is no argument.
    fn is_partly_written(&self, located: &Located) -> bool {
        let arguments = Reg::all().filter(|reg| self.contents.argument_in(*reg).is_some());
        let filled = arguments
            .map(effects::integer)
            .fold(self.contents.written | self.contents.intact, |a, b| a | b);
        self.contents.window != Window::Restored && located.registers & !filled != 0
    }

    /// Whether its declaration is yet to come, or it shares its bytes with another variable and
    /// is not yet seen to be in use.
    fn may_be_anothers(&self, variable: &Entry<'_>, located: &Located, size: u64) -> bool {
        let (VariablePlace::Memory(address), None) = (&located.place, &located.range) else {
            return false;
        };
        let all = &self.function.block_variables;
        all.iter().any(|it| it.id == variable.id() && !it.code.contains(&self.pc))
            || self.offsets(*address, size).is_some_and(|bytes| {
                all.iter().filter(|it| overlap(&it.bytes, &bytes)).count() > 1
                    && self.contents.memory.escaped.range(bytes).next().is_none()
            })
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

fn overlap(a: &Range<i64>, b: &Range<i64>) -> bool {
    a.start < b.end && b.start < a.end
}

fn pieces_of(place: &VariablePlace, size: u64) -> Vec<(VariablePlace, u64)> {
    match place {
        VariablePlace::Pieces(pieces) => pieces.clone(),
        whole => vec![(whole.clone(), size)],
    }
}

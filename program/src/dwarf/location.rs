//! Works out where a variable is, from its location expression and one frame.
//!
//! No stack bias is added here. GCC's frame base is the canonical frame address, which is the
//! caller's true sp, and an offset from a register has the bias in it already. So has an offset
//! from Clang's frame base, which is the raw `%fp`.

use std::ops::Range;

use gimli::{
    AttributeValue, BigEndian, EndianSlice, EvaluationResult, Expression, Location, Operation,
    Piece, UnitOffset, Value, ValueType,
};
use rangemap::RangeSet;
use sparcwalk_dumps::{FrameValues, VariablePlace};
use sparcwalk_isa::{Abi, Addr, BiasedSp, FloatReg, REGISTER_WORDS, Reg, RegisterGroup};

use super::{
    MAX_OPERATIONS, Reader,
    effects::{self, Registers},
    entry::Entry,
    integer_register,
    program_point::ProgramPoint,
    unit::Unit,
};

/// A constant longer than this, such as a whole table, is not spelt out in pieces.
const MAX_CONSTANT_SIZE: usize = 256;

/// A place, with what it rests on.
pub(super) struct Located {
    pub place: VariablePlace,
    /// The code for which a list of places gives this one.
    pub range: Option<Range<u64>>,
    /// All the code for which the list names any of its registers.
    pub named_over: RangeSet<u64>,
    /// The registers that it names, besides `%sp` and `%fp`.
    pub registers: Registers,
    /// The words of the frame that its expression has read.
    pub frame_loads: Vec<(Addr, u64)>,
    /// The last address that its expression made is a fixed offset in the frame.
    pub is_in_frame: bool,
}

impl Located {
    pub fn new() -> Located {
        Located {
            place: VariablePlace::Unavailable,
            range: None,
            named_over: RangeSet::new(),
            registers: 0,
            frame_loads: Vec::new(),
            is_in_frame: false,
        }
    }
}

/// One frame at one instruction.
pub(super) struct Locator<'a> {
    /// At its link-time address.
    pc: u64,
    frame: &'a dyn FrameValues,
    /// Without it, a place is given just as DWARF names it.
    pub point: Option<&'a ProgramPoint<'a>>,
    abi: Abi,
    frame_base: Option<u64>,
    has_window: bool,
}

impl<'a> Locator<'a> {
    pub(super) fn new(
        function: &Entry<'_>,
        pc: u64,
        frame: &'a dyn FrameValues,
        point: Option<&'a ProgramPoint<'a>>,
    ) -> Locator<'a> {
        let (unit, abi) = (function.unit, Abi::of(function.unit.info.arch));
        let sp = frame.register(Reg::SP).map(|sp| BiasedSp(sp).address(abi));
        let has_window = sp.is_none() || sp != frame.caller_sp();
        let mut locator = Locator { pc, frame, point, abi, frame_base: None, has_window };
        locator.frame_base = function.own(gimli::DW_AT_frame_base).and_then(|base| {
            locator.compute(unit, locator.expression_here(unit, base)?.0, &mut Located::new())
        });
        locator
    }

    pub(super) fn locate(&self, variable: &Entry<'_>, size: Option<u64>) -> Located {
        let mut located = Located::new();
        let place = match variable.inherited(gimli::DW_AT_location) {
            Some((unit, location)) => self.place(unit, location, size, &mut located),
            None => {
                variable.inherited(gimli::DW_AT_const_value).and_then(|(_, value)| constant(value))
            }
        };
        let place = match (place, size) {
            (Some(VariablePlace::Computed(bits)), Some(size)) => {
                VariablePlace::Computed(low_bytes(bits, size))
            }
            (place, _) => place.unwrap_or(VariablePlace::Unavailable),
        };
        located.place =
            if self.point.is_some() { self.spread(place, size, &mut located) } else { place };
        located
    }

    /// A value that is wider than the register named goes on in the next ones.
    pub fn spread(
        &self,
        place: VariablePlace,
        size: Option<u64>,
        located: &mut Located,
    ) -> VariablePlace {
        let word = self.abi.word();
        let parts = match (place, size) {
            (VariablePlace::Register(first), Some(size @ ..=32)) if size > word => {
                let part = |index: u64| {
                    let reg = Reg::new((first.number() as u64 + index) as u8);
                    let is_there = reg.group() == first.group() && size.is_multiple_of(word);
                    let place = if is_there {
                        VariablePlace::Register(reg)
                    } else {
                        VariablePlace::Unavailable
                    };
                    (place, word.min(size - index * word))
                };
                // `first` may have been renamed, so the others follow the registers as named.
                let named = located.registers;
                (1..size.div_ceil(word)).for_each(|index| located.registers |= named << index);
                (0..size.div_ceil(word)).map(part).collect()
            }
            (VariablePlace::Float(first), Some(size)) => {
                located.registers |= effects::floats(first, size);
                return VariablePlace::Float(first);
            }
            (VariablePlace::Pieces(pieces), _) => (pieces.into_iter())
                .map(|(piece, size)| (self.spread(piece, Some(size), located), size))
                .collect(),
            (place, _) => return place,
        };
        joined(parts, None).unwrap_or(VariablePlace::Unavailable)
    }

    pub(super) fn read(&self, place: &VariablePlace, size: u64) -> Option<u64> {
        match place {
            VariablePlace::Memory(address) => self.load(*address, size),
            VariablePlace::Register(reg) => Some(low_bytes(self.frame.register(*reg)?, size)),
            VariablePlace::Computed(bits) => Some(*bits),
            _ => None,
        }
    }

    /// The number that an expression yields.
    pub fn compute(
        &self,
        unit: Unit<'_>,
        expression: Expression<Reader>,
        located: &mut Located,
    ) -> Option<u64> {
        let pieces = self.evaluate(unit, expression, located)?;
        match self.place_of_piece(unit, pieces.first()?, located)? {
            VariablePlace::Memory(Addr(number)) | VariablePlace::Computed(number) => Some(number),
            VariablePlace::Register(reg) => self.frame.register(reg),
            _ => None,
        }
    }

    /// Before its `save` and after its `restore` a function sees its caller's locals and ins.
    /// Compilers do not say so in the delay slot of a `return`, nor in unoptimised code.
    fn register(&self, named: Reg, located: &mut Located) -> Option<Reg> {
        if ![Reg::SP, Reg::FP].contains(&named) {
            located.registers |= effects::integer(named);
        }
        let is_windowed = matches!(named.group(), RegisterGroup::Local | RegisterGroup::In);
        let reg = match self.point {
            Some(point) => point.register(named)?,
            None => Some(named).filter(|_| self.has_window || !is_windowed)?,
        };
        self.frame.register(reg).map(|_| reg)
    }

    fn register_value(&self, named: Reg, size: u64, located: &mut Located) -> Option<u64> {
        let mut value = |reg| self.frame.register(self.register(reg, located)?);
        match size > self.abi.word() {
            true => {
                Some(value(named)? << 32 | low_bytes(value(Reg::new(named.number() as u8 + 1))?, 4))
            }
            false => value(named),
        }
    }

    /// What an out held on entry, if the frame still has that.
    fn entry_value(&self, unit: Unit<'_>, expression: Expression<Reader>) -> Option<u64> {
        let mut operations = expression.operations(unit.raw().encoding());
        let (Some(Operation::Register { register }), None) =
            (operations.next().ok()?, operations.next().ok()?)
        else {
            return None;
        };
        let index = u64::from(register.0).checked_sub(8).filter(|it| *it < REGISTER_WORDS)?;
        self.read(&self.point?.argument_word(index, 0, self.abi.word())?, self.abi.word())
    }

    fn load(&self, address: Addr, size: u64) -> Option<u64> {
        let mut word = [0; 8];
        let low = &mut word[8u64.checked_sub(size)? as usize..];
        self.frame.read(address, low).then(|| u64::from_be_bytes(word))
    }

    fn expression_here(
        &self,
        unit: Unit<'_>,
        location: AttributeValue<Reader>,
    ) -> Option<(Expression<Reader>, Option<Range<u64>>)> {
        if let Some(expression) = location.exprloc_value() {
            return Some((expression, None));
        }
        let mut list = unit.raw().attr_locations(location).ok()??;
        std::iter::from_fn(|| list.next().ok()?)
            .find(|item| (item.range.begin..item.range.end).contains(&self.pc))
            .map(|item| (item.data, Some(item.range.begin..item.range.end)))
    }

    fn place(
        &self,
        unit: Unit<'_>,
        location: AttributeValue<Reader>,
        size: Option<u64>,
        located: &mut Located,
    ) -> Option<VariablePlace> {
        let (expression, range) = self.expression_here(unit, location.clone())?;
        let registers: Vec<_> = registers_in(unit, expression.clone()).collect();
        if range.is_some() && self.point.is_some() && !registers.is_empty() {
            let mut list = unit.raw().attr_locations(location).ok()??;
            located.named_over = std::iter::from_fn(|| list.next().ok()?)
                .filter(|it| registers_in(unit, it.data.clone()).any(|it| registers.contains(&it)))
                .map(|it| it.range.begin..it.range.end)
                .filter(|range| !range.is_empty())
                .collect();
        }
        located.range = range;
        let mut parts = Vec::new();
        for piece in self.evaluate(unit, expression, located)? {
            let place = self.place_of_piece(unit, &piece, located);
            let Some(bits) = piece.size_in_bits else { return place };
            if bits % 8 != 0 {
                return None;
            }
            let place = place.filter(|_| piece.bit_offset.unwrap_or(0) == 0);
            parts.push((place.unwrap_or(VariablePlace::Unavailable), bits / 8));
        }
        joined(parts, size)
    }

    fn place_of_piece(
        &self,
        unit: Unit<'_>,
        piece: &Piece<Reader>,
        located: &mut Located,
    ) -> Option<VariablePlace> {
        match &piece.location {
            Location::Address { address } => {
                Some(VariablePlace::Memory(self.abi.address(*address)))
            }
            Location::Register { register } => match integer_register(*register) {
                Some(reg) => self.register(reg, located).map(VariablePlace::Register),
                None => float_register(unit, *register).map(VariablePlace::Float),
            },
            Location::Value { value } => Some(VariablePlace::Computed(match *value {
                Value::Generic(bits) => self.abi.address(bits).0,
                Value::F32(number) => number.to_bits().into(),
                Value::F64(number) => number.to_bits(),
                integer => integer.to_u64(u64::MAX).ok()?,
            })),
            Location::Bytes { value } => constant_bytes(value),
            Location::Empty | Location::ImplicitPointer { .. } => None,
        }
    }

    /// `None` if it needs what the frame cannot give.
    fn evaluate(
        &self,
        unit: Unit<'_>,
        expression: Expression<Reader>,
        located: &mut Located,
    ) -> Option<Vec<Piece<Reader>>> {
        let mut evaluation = expression.evaluation(unit.raw().encoding());
        evaluation.set_max_iterations(MAX_OPERATIONS);
        let mut step = evaluation.evaluate();
        loop {
            step = match step.ok()? {
                EvaluationResult::Complete => return Some(evaluation.result()),
                EvaluationResult::RequiresFrameBase => {
                    located.is_in_frame = true;
                    evaluation.resume_with_frame_base(self.frame_base?)
                }
                EvaluationResult::RequiresCallFrameCfa => {
                    evaluation.resume_with_call_frame_cfa(self.frame.caller_sp()?.0)
                }
                EvaluationResult::RequiresRegister { register, base_type } => {
                    let (reg, value_type) =
                        (integer_register(register)?, value_type(unit, base_type)?);
                    located.is_in_frame = [Reg::SP, Reg::FP].contains(&reg);
                    let size = value_type.bit_size(self.abi.address(u64::MAX).0) / 8;
                    let bits = self.register_value(reg, size.into(), located)?;
                    evaluation.resume_with_register(typed(bits, value_type)?)
                }
                EvaluationResult::RequiresMemory { address, size, space: None, base_type } => {
                    let (address, size) = (self.abi.address(address), size.into());
                    if std::mem::take(&mut located.is_in_frame) {
                        located.frame_loads.push((address, size));
                    }
                    let bits = self.load(address, size)?;
                    evaluation.resume_with_memory(typed(bits, value_type(unit, base_type)?)?)
                }
                EvaluationResult::RequiresEntryValue(expression) => evaluation
                    .resume_with_entry_value(Value::Generic(self.entry_value(unit, expression)?)),
                EvaluationResult::RequiresTls(offset) => {
                    let read = |address| self.load(address, self.abi.word());
                    let storage = unit.info.thread_storage?;
                    let block =
                        storage.block(unit.info.bias, self.frame.thread_pointer()?, read)?;
                    evaluation.resume_with_tls(block.plus(offset).0)
                }
                EvaluationResult::RequiresRelocatedAddress(address) => {
                    evaluation.resume_with_relocated_address(unit.info.loaded(address).0)
                }
                EvaluationResult::RequiresIndexedAddress { index, relocate } => {
                    let linked = unit.raw().address(index).ok()?;
                    let address = if relocate { unit.info.loaded(linked).0 } else { linked };
                    evaluation.resume_with_indexed_address(address)
                }
                EvaluationResult::RequiresBaseType(offset) => {
                    evaluation.resume_with_base_type(value_type(unit, offset)?)
                }
                _ => return None,
            };
        }
    }
}

/// The registers that an expression names, besides `%sp` and `%fp`.
fn registers_in(
    unit: Unit<'_>,
    expression: Expression<Reader>,
) -> impl Iterator<Item = gimli::Register> + use<> {
    let mut operations = expression.operations(unit.raw().encoding());
    let named = std::iter::from_fn(move || operations.next().ok()?).filter_map(|it| match it {
        Operation::Register { register } | Operation::RegisterOffset { register, .. } => {
            Some(register)
        }
        _ => None,
    });
    named.filter(|it| !matches!(integer_register(*it), Some(Reg::SP | Reg::FP)))
}

/// GCC numbers all 64 words from 32 up. LLVM gives 72 to 87 to the doubles `%f0` to `%f30`.
fn float_register(unit: Unit<'_>, register: gimli::Register) -> Option<FloatReg> {
    let word = match register.0 {
        number @ 32..64 => number - 32,
        number @ 72..88 if unit.is_from_llvm() => (number - 72) * 2,
        number @ 64..96 if !unit.is_from_llvm() => number - 32,
        _ => return None,
    };
    Some(FloatReg::new(word as u8))
}

fn value_type(unit: Unit<'_>, base_type: UnitOffset) -> Option<ValueType> {
    match base_type {
        UnitOffset(0) => Some(ValueType::Generic),
        offset => ValueType::from_entry(&unit.entry(offset)?.raw).ok()?,
    }
}

/// The value whose representation is the low bytes of `bits`.
fn typed(bits: u64, value_type: ValueType) -> Option<Value> {
    if value_type == ValueType::Generic {
        return Some(Value::Generic(bits));
    }
    let unused = 8 - value_type.bit_size(u64::MAX) as usize / 8;
    Value::parse(value_type, EndianSlice::new(&bits.to_be_bytes()[unused..], BigEndian)).ok()
}

fn low_bytes(bits: u64, size: u64) -> u64 {
    if size < 8 { bits & ((1 << (8 * size)) - 1) } else { bits }
}

fn constant(value: AttributeValue<Reader>) -> Option<VariablePlace> {
    match value {
        AttributeValue::Block(bytes) => constant_bytes(&bytes),
        AttributeValue::Data16(bits) => constant_bytes(&bits.to_be_bytes()),
        AttributeValue::Sdata(number) => Some(VariablePlace::Computed(number as u64)),
        other => other.udata_value().map(VariablePlace::Computed),
    }
}

fn constant_bytes(bytes: &[u8]) -> Option<VariablePlace> {
    let words = bytes.chunks(8).map(|word| {
        let bits = word.iter().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
        (VariablePlace::Computed(bits), word.len() as u64)
    });
    (bytes.len() <= MAX_CONSTANT_SIZE).then(|| joined(words.collect(), None))?
}

/// One place for the parts of a variable. GCC describes even a plain `double` as two words.
pub(super) fn joined(parts: Vec<(VariablePlace, u64)>, size: Option<u64>) -> Option<VariablePlace> {
    let described = parts.iter().try_fold(0u64, |total, (_, size)| total.checked_add(*size))?;
    let rest = size.and_then(|size| size.checked_sub(described)).filter(|rest| *rest > 0);
    let mut merged: Vec<(VariablePlace, u64)> = Vec::new();
    for (place, size) in
        parts.into_iter().chain(rest.map(|rest| (VariablePlace::Unavailable, rest)))
    {
        match (merged.last_mut(), place) {
            (Some((VariablePlace::Float(first), length)), VariablePlace::Float(next))
                if Some(*length)
                    == (4 * next.number() as u64).checked_sub(4 * first.number() as u64) =>
            {
                *length += size;
            }
            (
                Some((last @ VariablePlace::Within(_, 0), length @ 4)),
                VariablePlace::Register(reg),
            ) if *last == VariablePlace::Within(reg, 0) && size == 4 => {
                (*last, *length) = (VariablePlace::Register(reg), 8);
            }
            (Some((VariablePlace::Unavailable, length)), VariablePlace::Unavailable) => {
                *length += size
            }
            (_, VariablePlace::Computed(bits)) => {
                merged.push((VariablePlace::Computed(low_bytes(bits, size)), size));
            }
            (_, VariablePlace::Pieces(inner)) => merged.extend(inner),
            (_, place) => merged.push((place, size)),
        }
    }
    if merged.len() > 1 {
        Some(VariablePlace::Pieces(merged))
    } else {
        merged.pop().map(|(place, _)| place)
    }
}

//! Works out where a variable is, from its location expression and one frame.
//!
//! No stack bias is added here. GCC's frame base is the canonical frame address, which is the
//! caller's true sp, and an offset from a register has the bias in it already. So has an offset
//! from Clang's frame base, which is the raw `%fp`.

use gimli::{
    AttributeValue, BigEndian, EndianSlice, EvaluationResult, Expression, Location, Piece,
    UnitOffset, Value, ValueType,
};
use sparcwalk_frames::{Abi, Addr, BiasedSp, FrameValues, VariablePlace};
use sparcwalk_isa::{FloatReg, Reg, RegisterGroup};

use super::{Reader, entry::Entry, unit::Unit};

/// An expression can branch backwards, so a damaged one may never end.
const MAX_OPERATIONS: u32 = 1000;

/// A constant longer than this, such as a whole table, is not spelt out in pieces.
const MAX_CONSTANT_SIZE: usize = 256;

/// One frame at one instruction.
pub(super) struct Locator<'a> {
    /// At its link-time address.
    pc: u64,
    frame: &'a dyn FrameValues,
    abi: Abi,
    frame_base: Option<u64>,
    has_window: bool,
}

impl<'a> Locator<'a> {
    pub(super) fn new(function: &Entry<'_>, pc: u64, frame: &'a dyn FrameValues) -> Locator<'a> {
        let abi = Abi::of(function.unit.info.arch);
        let sp = frame.register(Reg::SP).map(|sp| BiasedSp(sp).address(abi));
        let has_window = sp.is_none() || sp != frame.caller_sp();
        let mut locator = Locator { pc, frame, abi, frame_base: None, has_window };
        locator.frame_base = function.own(gimli::DW_AT_frame_base).and_then(|base| {
            locator.compute(function.unit, locator.expression_here(function.unit, base)?)
        });
        locator
    }

    pub(super) fn place_of(&self, variable: &Entry<'_>, size: Option<u64>) -> VariablePlace {
        let place = match variable.inherited(gimli::DW_AT_location) {
            Some((unit, location)) => self.locate(unit, location, size),
            None => {
                variable.inherited(gimli::DW_AT_const_value).and_then(|(_, value)| constant(value))
            }
        };
        match (place, size) {
            (Some(VariablePlace::Computed(bits)), Some(size)) => {
                VariablePlace::Computed(low_bytes(bits, size))
            }
            (place, _) => place.unwrap_or(VariablePlace::Unavailable),
        }
    }

    /// What an integer variable holds.
    pub(super) fn value_of(&self, variable: &Entry<'_>, size: u64) -> Option<u64> {
        match self.place_of(variable, Some(size)) {
            VariablePlace::Memory(address) => self.load(address, size),
            VariablePlace::Register(reg) => Some(low_bytes(self.register(reg)?, size)),
            VariablePlace::Computed(bits) => Some(bits),
            _ => None,
        }
    }

    /// The number that an expression yields: a frame base or an array's bound.
    pub(super) fn compute(&self, unit: Unit<'_>, expression: Expression<Reader>) -> Option<u64> {
        match self.place_of_piece(unit, self.evaluate(unit, expression)?.first()?)? {
            VariablePlace::Memory(Addr(number)) | VariablePlace::Computed(number) => Some(number),
            VariablePlace::Register(reg) => self.register(reg),
            _ => None,
        }
    }

    /// Before its `save` and after its `restore` a function sees its caller's locals and ins.
    /// Compilers do not say so in the delay slot of a `return`, nor in unoptimised code.
    fn register(&self, reg: Reg) -> Option<u64> {
        let is_windowed = matches!(reg.group(), RegisterGroup::Local | RegisterGroup::In);
        self.frame.register(reg).filter(|_| self.has_window || !is_windowed)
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
    ) -> Option<Expression<Reader>> {
        if let Some(expression) = location.exprloc_value() {
            return Some(expression);
        }
        let mut list = unit.raw().attr_locations(location).ok()??;
        std::iter::from_fn(|| list.next().ok()?)
            .find(|item| (item.range.begin..item.range.end).contains(&self.pc))
            .map(|item| item.data)
    }

    fn locate(
        &self,
        unit: Unit<'_>,
        location: AttributeValue<Reader>,
        size: Option<u64>,
    ) -> Option<VariablePlace> {
        let mut parts = Vec::new();
        for piece in self.evaluate(unit, self.expression_here(unit, location)?)? {
            let place = self.place_of_piece(unit, &piece);
            let Some(bits) = piece.size_in_bits else { return place };
            if bits % 8 != 0 {
                return None;
            }
            let place = place.filter(|_| piece.bit_offset.unwrap_or(0) == 0);
            parts.push((place.unwrap_or(VariablePlace::Unavailable), bits / 8));
        }
        joined(parts, size)
    }

    fn place_of_piece(&self, unit: Unit<'_>, piece: &Piece<Reader>) -> Option<VariablePlace> {
        match &piece.location {
            Location::Address { address } => {
                Some(VariablePlace::Memory(self.abi.address(*address)))
            }
            Location::Register { register } => match integer_register(*register) {
                Some(reg) => self.register(reg).map(|_| VariablePlace::Register(reg)),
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

    /// `None` if it needs what the frame cannot give, such as a value on entry.
    fn evaluate(
        &self,
        unit: Unit<'_>,
        expression: Expression<Reader>,
    ) -> Option<Vec<Piece<Reader>>> {
        let mut evaluation = expression.evaluation(unit.raw().encoding());
        evaluation.set_max_iterations(MAX_OPERATIONS);
        let mut step = evaluation.evaluate();
        loop {
            step = match step.ok()? {
                EvaluationResult::Complete => return Some(evaluation.result()),
                EvaluationResult::RequiresFrameBase => {
                    evaluation.resume_with_frame_base(self.frame_base?)
                }
                EvaluationResult::RequiresCallFrameCfa => {
                    evaluation.resume_with_call_frame_cfa(self.frame.caller_sp()?.0)
                }
                EvaluationResult::RequiresRegister { register, base_type } => {
                    let bits = self.register(integer_register(register)?)?;
                    evaluation.resume_with_register(typed(bits, value_type(unit, base_type)?)?)
                }
                EvaluationResult::RequiresMemory { address, size, space: None, base_type } => {
                    let bits = self.load(self.abi.address(address), size.into())?;
                    evaluation.resume_with_memory(typed(bits, value_type(unit, base_type)?)?)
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

fn integer_register(register: gimli::Register) -> Option<Reg> {
    (register.0 < 32).then(|| Reg::new(register.0 as u8))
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
fn joined(parts: Vec<(VariablePlace, u64)>, size: Option<u64>) -> Option<VariablePlace> {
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

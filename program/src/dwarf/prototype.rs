//! A function's prototype, with the place that the ABI gives each argument and the result.

use std::sync::PoisonError;

use gimli::{AttributeValue, Operation};
use sparcwalk_dumps::PassedDump;
use sparcwalk_isa::{Abi, Addr, Part, Passing, Placer, REGISTER_WORDS, TypeClass, TypeLayout};

use super::{
    DebugInfo,
    declarations::parameters_of,
    entry::Entry,
    shapes::{bit_offset, is_field, is_record, parts},
    types::Types,
    unit::Unit,
};

/// The encoding of `_Complex int` in GCC and Clang.
const COMPLEX_INTEGER: gimli::DwAte = gimli::DW_ATE_lo_user;
/// Later parameters are not placed.
const MOST_PARAMETERS: usize = 1024;

/// How a function is called.
#[derive(Clone, Debug)]
pub struct Prototype {
    /// Its parameters, up to the first whose type does not settle its place.
    pub arguments: Vec<Passed>,
    /// `None` for `void`.
    pub result: Option<Passed>,
    /// How many words of the argument array they take.
    pub words: u64,
    /// Whether it has `...`.
    pub is_variadic: bool,
    /// Whether every named parameter was placed.
    pub is_whole: bool,
}

/// An argument or a result.
#[derive(Clone, Debug)]
pub struct Passed {
    /// The parameter's name, if it has one.
    pub name: Option<String>,
    /// Its type, as C writes it.
    pub type_name: String,
    /// What travels. With no prototype, a `float` does so as a `double`.
    pub layout: TypeLayout,
    /// Where it travels.
    pub passing: Passing,
    /// Whether it is or holds a `long double`.
    pub has_long_double: bool,
}

impl DebugInfo {
    /// The prototype of the function that holds `pc`, unless its compiler was free to change it.
    pub fn prototype(&self, pc: Addr) -> Option<Prototype> {
        let pc = self.linked(pc);
        self.units_at(pc).find_map(|unit| {
            let scope = unit.scopes().around(pc).last()?;
            let function = unit.entry(scope.entry)?;
            // LLVM changes the parameters of a local function and keeps its name.
            let is_local = function.inherited(gimli::DW_AT_external).is_none();

            if unit.is_from_llvm() && is_local && function.lists_calls() {
                return None;
            }
            Prototype::read(&function, scope.ranges.first()?.start, &parameters_of(&function))
        })
    }

    /// The size of `long double` in the unit that holds `pc`, if that has the type.
    pub fn long_double_size(&self, pc: Addr) -> Option<u64> {
        let unit = self.units_at(self.linked(pc)).next()?;
        let mut sizes = self.long_double_sizes.lock().unwrap_or_else(PoisonError::into_inner);
        *sizes
            .entry(unit.index)
            .or_insert_with(|| unit.root()?.children().find_map(|it| long_double_size(&it)))
    }

    /// The name and version of the compiler that made the code at `pc`.
    pub fn compiler(&self, pc: Addr) -> Option<String> {
        let producer = self.units_at(self.linked(pc)).next()?.producer();
        let name = producer.split(" -").next()?;
        match name.strip_prefix("GNU ").and_then(|it| it.split_once(' ')) {
            Some(("AS", _)) => None,
            Some((_language, version)) => Some(format!("GCC {version}")),
            None => (!name.is_empty()).then(|| name.to_owned()),
        }
    }
}

/// Whether its functions are called as those of C are. Rust's own are not.
fn is_c_like(unit: Unit<'_>, producer: &str) -> bool {
    unit.is_c() || producer.contains("C++") || unit.is_from_llvm() && !producer.contains("rustc")
}

fn long_double_size(entry: &Entry<'_>) -> Option<u64> {
    (entry.tag() == gimli::DW_TAG_base_type).then_some(())?;
    let halves = match entry.text(gimli::DW_AT_name)?.as_str() {
        "long double" => 1,
        "complex long double" => 2,
        _ => return None,
    };
    Some(entry.number(gimli::DW_AT_byte_size)? / halves)
}

/// Where a parameter's location puts its first byte at `entry`: a word of the array, and whether
/// in an integer register or a floating-point one, if in either.
fn first_place(parameter: &Entry<'_>, entry: u64) -> Option<(u64, Option<bool>)> {
    let (location, unit) = (parameter.own(gimli::DW_AT_location)?, parameter.unit.raw());
    let expression = match location.exprloc_value() {
        Some(expression) => expression,
        None => {
            let first = unit.attr_locations(location).ok()??.next().ok()??;
            (first.range.begin == entry).then_some(first.data)?
        }
    };
    match expression.operations(unit.encoding()).next().ok()?? {
        Operation::Register { register: gimli::Register(number @ (8..14 | 24..30)) } => {
            Some((u64::from(number % 8), Some(false)))
        }
        Operation::Register { register: gimli::Register(number @ 32..64) } => {
            Some((u64::from(number - 32) / 2, Some(true)))
        }
        Operation::FrameOffset { offset } => {
            let offset = u64::try_from(offset).ok()?.checked_sub(Abi::Bits64.argument_offset(0))?;
            Some((offset / 8, None))
        }
        _ => None,
    }
}

/// GCC's DWARF never says that a struct is packed, nor that one is aligned to its own size. Where
/// the parameter arrives may show it.
fn as_located(
    layout: TypeLayout,
    parameter: &Entry<'_>,
    entry: u64,
    placer: &Placer,
) -> TypeLayout {
    let Some((word, is_float)) = first_place(parameter, entry).filter(|_| layout.is_record())
    else {
        return layout;
    };
    let fits = |layout: &TypeLayout| match placer.clone().argument(layout) {
        Passing::Parts(parts) => match parts.first() {
            Some((Part::Word { index, .. }, _)) => {
                *index == word
                    && is_float != Some(true)
                    && (is_float.is_none() || word < REGISTER_WORDS)
            }
            // After an empty struct, a home lies before the word that the register stands for.
            Some((Part::Float(reg), _)) if is_float.is_none() => word <= reg.number() as u64 / 2,
            Some((Part::Float(reg), _)) => {
                reg.number() as u64 / 2 == word && is_float != Some(false)
            }
            None => true,
        },
        _ => true,
    };
    let is_integer_like = layout.is_integer_like || layout.alignment < layout.size;
    let aligned = TypeLayout { alignment: layout.size, is_integer_like, ..layout };
    let packed = TypeLayout { alignment: 1, floats: 0, ..layout };
    let aligned = Some(aligned).filter(|_| layout.size == 16);
    let packed = Some(packed).filter(|_| is_float == Some(false));
    [Some(layout), aligned, packed].into_iter().flatten().find(fits).unwrap_or(layout)
}

impl Prototype {
    pub(super) fn read(
        function: &Entry<'_>,
        entry: u64,
        parameters: &[Entry<'_>],
    ) -> Option<Prototype> {
        let (unit, producer) = (function.unit, function.unit.producer());
        // GCC changes the parameters of its clones.
        if !is_c_like(unit, &producer) || unit.info.clones.contains(&entry) {
            return None;
        }
        let abi = Abi::of(unit.info.arch);
        let has_fpu = !["-msoft-float", "-mno-fpu"].iter().any(|it| producer.contains(it));
        let mut placer = Placer::new(abi, has_fpu);
        let passed = |typed: &Entry<'_>, name, layout: TypeLayout, passing| Passed {
            name,
            type_name: match (layout.class, Types::fixed().name_of(typed)) {
                // Neither compiler has a name for each of these.
                (TypeClass::ComplexInteger, name) if name == "complex" || name == "__unknown__" => {
                    format!("complex integer of {} bytes", layout.size)
                }
                (_, name) => name,
            },
            layout,
            passing,
            has_long_double: Types::fixed().has_long_double(typed),
        };
        let mut result = None;
        if Types::fixed().bare_type_of(function).is_some() {
            let layout = Types::fixed().passed_layout(function, abi, true)?;
            result = Some(passed(function, None, layout, placer.result(&layout)));
        }
        let is_prototyped = !unit.is_c() || function.inherited(gimli::DW_AT_prototyped).is_some();
        let argument = |parameter: &Entry<'_>| {
            let mut layout = Types::fixed().passed_layout(parameter, abi, false)?;
            if !is_prototyped && (layout.class, layout.size) == (TypeClass::Float, 4) {
                layout = TypeLayout::scalar(TypeClass::Float, 8, abi);
            }
            if abi == Abi::Bits64 && !unit.is_from_llvm() {
                layout = as_located(layout, parameter, entry, &placer);
            }
            let name = parameter.text(gimli::DW_AT_name);
            Some(passed(parameter, name, layout, placer.argument(&layout)))
        };
        let arguments: Vec<_> =
            parameters.iter().take(MOST_PARAMETERS).map_while(argument).collect();
        let is_variadic = function
            .lineage()
            .any(|it| it.children().any(|it| it.tag() == gimli::DW_TAG_unspecified_parameters));
        let is_whole = arguments.len() == parameters.len();
        Some(Prototype { arguments, result, words: placer.words(), is_variadic, is_whole })
    }

    /// Its places, as a dump shows them.
    pub fn places(&self, abi: Abi) -> Vec<PassedDump> {
        let of = |name: String, it: &Passed| PassedDump {
            name,
            place: it.passing.describe(&it.layout, abi),
        };
        let arguments = (1..).zip(&self.arguments);
        let mut places: Vec<_> =
            arguments.map(|(number, it)| of(format!("argument {number}"), it)).collect();
        if !self.is_whole {
            let name = format!("argument {}", places.len() + 1);
            places.push(PassedDump { name, place: "unknown".to_owned() });
        } else if self.is_variadic {
            let place = format!("{} onwards", abi.argument_name(self.words));
            places.push(PassedDump { name: "variable arguments".to_owned(), place });
        }
        places.extend(self.result.iter().map(|it| of("result".to_owned(), it)));
        places
    }
}

impl Types<'_> {
    fn has_long_double(&mut self, typed: &Entry<'_>) -> bool {
        self.bare_type_of(typed).is_some_and(|entry| match entry.tag() {
            gimli::DW_TAG_array_type => self.has_long_double(&entry),
            _ if is_record(&entry) => {
                parts(&entry).filter(is_field).any(|it| self.has_long_double(&it))
            }
            // Clang calls every complex float `complex`.
            _ => {
                long_double_size(&entry).is_some()
                    || entry.number(gimli::DW_AT_byte_size) == Some(32)
            }
        })
    }

    /// A record that travels by its address whatever it holds needs no more than its size.
    fn passed_layout(
        &mut self,
        typed: &Entry<'_>,
        abi: Abi,
        is_result: bool,
    ) -> Option<TypeLayout> {
        let size = self.afresh().size_of(typed);
        let is_large = size.is_some_and(|size| size > if is_result { 32 } else { 16 });
        let known = self.afresh().layout_of(typed, abi);
        if known.is_none()
            && is_record(&self.bare_type_of(typed)?)
            && (abi == Abi::Bits32 || is_large)
        {
            return Some(TypeLayout::scalar(TypeClass::Struct, size.unwrap_or(0), abi));
        }
        known
    }

    /// `None` for a vector, and for a class that may have to be passed by its address.
    fn layout_of(&mut self, typed: &Entry<'_>, abi: Abi) -> Option<TypeLayout> {
        let entry = self.bare_type_of(typed)?;
        if entry.tag() == gimli::DW_TAG_array_type {
            entry.own(gimli::DW_AT_GNU_vector).is_none().then_some(())?;
            // A flexible array has no size.
            let (element, size) = (self.layout_of(&entry, abi)?, self.size_of(typed).unwrap_or(0));
            let starts = (0..size.min(32)).step_by(element.size.clamp(1, 32) as usize);
            let data = starts.fold(0, |data, at| data | element.data << at);
            let is_integer_like = size.is_power_of_two();
            let class = TypeClass::Struct;
            return Some(TypeLayout { class, size, data, floats: 0, is_integer_like, ..element });
        }
        let size = self.size_of(typed)?;
        let class = match entry.encoding() {
            _ if is_record(&entry) => return self.record_layout(&entry, size, abi),
            Some(gimli::DW_ATE_float) => TypeClass::Float,
            Some(gimli::DW_ATE_complex_float) => TypeClass::ComplexFloat,
            Some(COMPLEX_INTEGER) => TypeClass::ComplexInteger,
            // A pointer to a member function is a struct of two words.
            None if size > abi.word() && entry.tag() == gimli::DW_TAG_ptr_to_member_type => {
                let word = TypeLayout::scalar(TypeClass::Struct, size, abi);
                return Some(TypeLayout { alignment: abi.word(), ..word });
            }
            Some(gimli::DW_ATE_decimal_float) => return None,
            _ => TypeClass::Integer,
        };
        size.is_power_of_two().then(|| TypeLayout::scalar(class, size, abi))
    }

    /// DWARF does not say that a record is packed. It shows only in a member that is out of line,
    /// or in a size that is no multiple of the alignment.
    fn record_layout(&mut self, record: &Entry<'_>, size: u64, abi: Abi) -> Option<TypeLayout> {
        let by_reference = AttributeValue::CallingConvention(gimli::DW_CC_pass_by_reference);
        let convention = record.own(gimli::DW_AT_calling_convention);
        (convention != Some(by_reference)).then_some(())?;
        let asked = |entry: &Entry<'_>| entry.number(gimli::DW_AT_alignment).unwrap_or(1).max(1);
        let name = record.text(gimli::DW_AT_name).unwrap_or_default();
        let (mut data, mut floats, mut natural, mut forced) = (0, 0, 1, asked(record));
        let (mut is_packed, mut is_integer_like, mut end) = (false, size.is_power_of_two(), 0);
        for part in parts(record) {
            self.step()?;
            if part.tag() == gimli::DW_TAG_subprogram && convention.is_none() {
                let method = part.text(gimli::DW_AT_name)?;
                let is_special = name.split('<').next() == Some(method.trim_start_matches('~'));
                (!is_special && part.own(gimli::DW_AT_virtuality).is_none()).then_some(())?;
            } else if is_field(&part) {
                let (bit, field) = (bit_offset(&part)?, self.layout_of(&part, abi)?);
                let shifted = |mask: u32| if bit < 256 { mask << (bit / 8) } else { 0 };
                (natural, forced) = (field.alignment.max(natural), asked(&part).max(forced));
                if let Some(width) = part.number(gimli::DW_AT_bit_size) {
                    data |= shifted(TypeLayout::bytes(width.saturating_add(bit % 8).div_ceil(8)));
                    end = end.max(bit.saturating_add(width).div_ceil(8));
                    continue;
                }
                (data, floats) = (data | shifted(field.data), floats | shifted(field.floats));
                end = end.max(field.size.saturating_add(bit / 8));
                is_packed |= bit / 8 % field.alignment != 0;
                // A struct that one number fills is held as that number is.
                is_integer_like &= match field.size {
                    0 => true,
                    filled if filled == size => field.floats == 0 || field.is_integer_like,
                    other => other.is_power_of_two(),
                };
            }
        }
        is_packed |= !size.is_multiple_of(natural);
        // GCC leaves out an alignment that equals the size. Padding at the end may show it.
        if matches!(size, 2 | 4 | 8 | 16) && (1..=size / 2).contains(&end) && natural < size {
            forced = forced.max(size);
        }
        let alignment = if is_packed { forced } else { forced.max(natural) };
        let is_union = record.tag() == gimli::DW_TAG_union_type;
        Some(TypeLayout {
            class: if is_union { TypeClass::Union } else { TypeClass::Struct },
            size,
            alignment,
            data,
            floats: if is_packed || is_union { 0 } else { floats },
            is_integer_like: is_integer_like && alignment >= size,
        })
    }
}

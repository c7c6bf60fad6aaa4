//! What the debug information says of one call, as masks. It is worked out once for each pair of
//! a call and its target.

use sparcwalk_isa::{Abi, Addr, Part, Passing, REGISTER_WORDS, Reg, TypeClass, TypeLayout};
use sparcwalk_program::{Passed, Prototype};
use sparcwalk_session::Sources;

use super::state::{FIRST_FLOAT, Mask, RESULTS, bit};

/// Where a value may be looked for, as the caller names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    /// By its number in a [`Mask`].
    Register(usize),
    /// At this offset from the caller's true sp.
    Stack(u64),
}

/// The bytes that an argument or result has in one register or word. The lowest bit of each mask
/// stands for the last byte.
#[derive(Clone, Copy)]
pub struct Share {
    /// Which argument; 0 for the result.
    pub owner: usize,
    pub place: Place,
    /// With its padding, and the extension of an integer.
    pub bytes: u8,
    /// Whether any is more than padding.
    pub has_data: bool,
}

/// The places of all the arguments, or of the result.
#[derive(Clone, Default)]
pub struct Places {
    pub shares: Vec<Share>,
    /// The registers that have a share, and those that have more than padding.
    pub registers: Mask,
    pub data: Mask,
    /// The registers from the first value on that is more than one number or pointer. Only such
    /// types do compilers place differently.
    pub disputable: Mask,
    /// The registers of either kind that stand for the words of a record, where a compiler may put
    /// its padding.
    pub beside_records: Mask,
}

#[derive(Clone, Default)]
pub struct Contract {
    pub caller: Option<String>,
    pub callee: Option<String>,
    pub prototype: Option<Prototype>,
    /// Whether different compilers made the two sides, and the prototype is known. One compiler
    /// agrees with itself even where it departs from the ABI.
    pub is_mixed: bool,
    /// The sizes of `long double` to the caller and to the callee, if they differ.
    pub long_doubles: Option<[u64; 2]>,
    /// With the address of a result in memory.
    pub arguments: Places,
    pub result: Places,
}

impl Place {
    pub fn of_word(index: u64, abi: Abi) -> Place {
        match index {
            ..REGISTER_WORDS => Place::Register(Reg::out(index as u8).number()),
            _ => Place::Stack(abi.argument_offset(index)),
        }
    }

    pub fn mask(self) -> Mask {
        if let Place::Register(number) = self { 1 << number } else { 0 }
    }

    /// The word of the argument array that it stands for.
    pub fn word(self, abi: Abi) -> u64 {
        match self {
            Place::Register(number @ FIRST_FLOAT..) => (number - FIRST_FLOAT) as u64 / 2,
            Place::Register(number) => number as u64 % 8,
            Place::Stack(offset) => offset.saturating_sub(abi.argument_homes_offset()) / abi.word(),
        }
    }
}

/// Whether it is one number or pointer, of at most 8 bytes.
pub fn is_plain(layout: &TypeLayout) -> bool {
    matches!(layout.class, TypeClass::Integer | TypeClass::Float) && layout.size <= 8
}

impl Places {
    fn add(&mut self, owner: usize, passed: &Passed, is_disputable: bool, abi: Abi) {
        let (word, layout) = (abi.word(), &passed.layout);
        let mut share = |place: Place, bytes: u32, has_data: bool| {
            let bytes = bytes as u8;
            self.registers |= place.mask();
            if layout.is_record() && matches!(passed.passing, Passing::Parts(_)) {
                let index = place.word(abi);
                self.beside_records |= Place::of_word(index, abi).mask();
                self.beside_records |= if index < 16 { 3 << FIRST_FLOAT << (2 * index) } else { 0 };
            }
            self.data |= if has_data { place.mask() } else { 0 };
            self.disputable |= if is_disputable { place.mask() } else { 0 };
            match self.shares.last_mut().filter(|last| last.place == place) {
                Some(last) => {
                    (last.bytes, last.has_data) = (last.bytes | bytes, last.has_data || has_data)
                }
                None => self.shares.push(Share { owner, place, bytes, has_data }),
            }
        };
        let (whole, mut offset) = (TypeLayout::bytes(word), 0);
        match &passed.passing {
            Passing::Reference(index) => share(Place::of_word(*index, abi), whole, layout.size > 0),
            Passing::StructPointer => {
                share(Place::Stack(abi.save_area_size()), whole, layout.size > 0)
            }
            Passing::Parts(parts) => {
                for &(part, size) in parts {
                    let has_data = layout.data >> offset & TypeLayout::bytes(size) != 0;
                    offset += size;
                    match part {
                        Part::Float(reg) => {
                            share(Place::Register(FIRST_FLOAT + reg.number()), 0xf, has_data)
                        }
                        Part::Word { index, .. } if layout.class == TypeClass::Integer => {
                            share(Place::of_word(index, abi), whole, has_data)
                        }
                        Part::Word { index, skip } => {
                            let bytes = TypeLayout::bytes(size) << (word - skip - size);
                            share(Place::of_word(index, abi), bytes, has_data)
                        }
                    }
                }
            }
        }
    }
}

impl Contract {
    pub fn read(site: Addr, target: Addr, sources: &Sources<'_>, abi: Abi) -> Contract {
        let compiler = |pc| sources.dwarf().find_map(|info| info.compiler(pc));
        let (caller, callee) = (compiler(site), compiler(target));
        let prototype = sources.dwarf().find_map(|info| info.prototype(target));
        let (mut arguments, mut result) = (Places::default(), Places::default());
        if let Some(passed) = prototype.as_ref().and_then(|it| it.result.as_ref()) {
            let is_in_registers = matches!(passed.passing, Passing::Parts(_));
            let places = if is_in_registers { &mut result } else { &mut arguments };
            places.add(0, passed, is_in_registers && !is_plain(&passed.layout), abi);
            if !is_in_registers {
                // The address may come back.
                result.registers = bit(Reg::out(0));
            }
        }
        let mut is_disputable = false;
        for (owner, passed) in (1..).zip(prototype.iter().flat_map(|it| &it.arguments)) {
            is_disputable |= !is_plain(&passed.layout);
            arguments.add(owner, passed, is_disputable, abi);
        }
        let is_mixed =
            prototype.is_some() && caller.is_some() && callee.is_some() && caller != callee;
        let size = |pc| sources.dwarf().find_map(|info| info.long_double_size(pc));
        let sizes = is_mixed.then(|| Some([size(site)?, size(target)?])).flatten();
        let long_doubles = sizes.filter(|[caller, callee]| caller != callee);
        Contract { caller, callee, prototype, is_mixed, long_doubles, arguments, result }
    }

    /// An argument by its number, or the result.
    pub fn passed(&self, owner: usize) -> Option<&Passed> {
        let prototype = self.prototype.as_ref()?;
        owner.checked_sub(1).map_or(prototype.result.as_ref(), |it| prototype.arguments.get(it))
    }

    /// The registers in which a caller may be seeking the result. Compilers also read others that
    /// nobody set, for the padding of a value.
    pub fn likely_results(&self) -> Mask {
        match self.prototype.as_ref().map(|it| &it.result) {
            Some(result) if result.as_ref().is_none_or(|it| is_plain(&it.layout)) => {
                3 << 8 | 3 << FIRST_FLOAT
            }
            _ => RESULTS,
        }
    }

    /// The word of the array from which on the prototype says nothing, if there is one.
    pub fn open_from(&self) -> Option<u64> {
        let Some(prototype) = &self.prototype else { return Some(0) };
        (prototype.is_variadic || !prototype.is_whole).then_some(prototype.words)
    }
}

//! Where arguments and results travel, by the 32-bit psABI and the SPARC Compliance Definition.
//! GCC settles what they leave open: complex numbers, and packed, aligned and empty types.
//!
//! Arguments fill an array of words in the caller's frame, whose first six travel in `%o0` to
//! `%o5`. In 64-bit code a floating-point value in the first 16 travels in the register that
//! stands for its place in the array. A result in registers is placed as a first argument is.

use crate::{Abi, FloatReg, Reg};

/// How many words of the array travel in integer registers.
pub const REGISTER_WORDS: u64 = 6;
const FLOAT_WORDS: u64 = 16;
/// 64-bit code passes and returns larger values through memory.
const LARGEST_ARGUMENT: u64 = 16;
const LARGEST_RESULT: u64 = 32;

/// What the ABIs tell apart in types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeClass {
    /// An integer, an enumeration or a pointer.
    Integer,
    /// A real floating-point number.
    Float,
    /// Two integers.
    ComplexInteger,
    /// Two floating-point numbers.
    ComplexFloat,
    /// A struct or class.
    Struct,
    /// A union.
    Union,
}

/// All that decides how a value is passed. Bit N of a mask stands for byte N, of the first 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeLayout {
    /// What sort of type it is.
    pub class: TypeClass,
    /// Its bytes.
    pub size: u64,
    /// Its alignment, in bytes.
    pub alignment: u64,
    /// The bytes that are not padding.
    pub data: u32,
    /// The bytes that may travel in floating-point registers: none of an array, a union or a
    /// packed struct.
    pub floats: u32,
    /// Whether it is a struct that GCC holds as one integer. Past the sixth word it goes on the
    /// stack, floats and all.
    pub is_integer_like: bool,
}

/// How one value travels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// Its bytes in order, each part with its size.
    Parts(Vec<(Part, u64)>),
    /// This word of the array holds its address.
    Reference(u64),
    /// The word before the array holds its address, as for a 32-bit struct result.
    StructPointer,
}

/// Where some bytes of a value travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// In a word of the array.
    Word {
        /// Which word.
        index: u64,
        /// How many of its most significant bytes come first.
        skip: u64,
    },
    /// In a floating-point register.
    Float(FloatReg),
}

/// Places the result of one function, and then each of its arguments in order.
#[derive(Clone, Debug)]
pub struct Placer {
    abi: Abi,
    has_fpu: bool,
    next: u64,
    /// GCC counts the words on the stack apart, and gives an empty struct none there.
    next_on_stack: u64,
}

impl TypeLayout {
    /// The mask of the first `size` bytes.
    pub fn bytes(size: u64) -> u32 {
        ((1u64 << size.min(32)) - 1) as u32
    }

    /// A number or a pointer.
    pub fn scalar(class: TypeClass, size: u64, abi: Abi) -> TypeLayout {
        let is_complex = matches!(class, TypeClass::ComplexInteger | TypeClass::ComplexFloat);
        let is_float = matches!(class, TypeClass::Float | TypeClass::ComplexFloat);
        let alignment = (size >> u32::from(is_complex)).clamp(1, abi.stack_alignment());
        let data = TypeLayout::bytes(size);
        let floats = if is_float { data } else { 0 };
        TypeLayout { class, size, alignment, data, floats, is_integer_like: false }
    }

    /// Whether it is a struct, class or union.
    pub fn is_record(&self) -> bool {
        matches!(self.class, TypeClass::Struct | TypeClass::Union)
    }
}

impl Abi {
    /// The offset of a word of the array from the caller's true sp.
    pub const fn argument_offset(self, index: u64) -> u64 {
        self.argument_homes_offset() + index * self.word()
    }

    /// A word of the array as the caller writes it: `%o1` or `[%sp+92]`.
    pub fn argument_name(self, index: u64) -> String {
        match index {
            ..REGISTER_WORDS => Reg::out(index as u8).to_string(),
            _ => format!("[%sp+{}]", self.bias() + self.argument_offset(index)),
        }
    }
}

impl Placer {
    /// Code with no floating-point unit passes floats as it does integers.
    pub fn new(abi: Abi, has_fpu: bool) -> Placer {
        Placer { abi, has_fpu, next: 0, next_on_stack: 0 }
    }

    /// How many words of the array have been taken.
    pub fn words(&self) -> u64 {
        self.next.min(self.next_on_stack.max(REGISTER_WORDS))
    }

    /// Takes the words of a value. Gives the first, as registers and as the stack count them.
    fn take(&mut self, size: u64, is_even: bool, has_floats: bool) -> (u64, u64) {
        let (words, multiple) = (size.div_ceil(self.abi.word()), 1 + u64::from(is_even));
        let first = self.next.next_multiple_of(multiple);
        let is_in_registers = first < if has_floats { FLOAT_WORDS } else { REGISTER_WORDS };
        let least = if is_in_registers { 0 } else { REGISTER_WORDS };
        let on_stack = self.next_on_stack.max(least).next_multiple_of(multiple);
        (self.next, self.next_on_stack) = (first + words.max(1), on_stack + words);
        (first, on_stack)
    }

    fn reference(&mut self) -> Passing {
        let (first, on_stack) = self.take(self.abi.word(), false, false);
        Passing::Reference(if first < REGISTER_WORDS { first } else { on_stack })
    }

    /// The result, whose address may take the first word.
    pub fn result(&mut self, layout: &TypeLayout) -> Passing {
        let is_quad = layout.class == TypeClass::Float && layout.size > 8;
        match self.abi {
            Abi::Bits32 if layout.is_record() || is_quad || layout.size > LARGEST_RESULT => {
                Passing::StructPointer
            }
            Abi::Bits64 if layout.size > LARGEST_RESULT => self.reference(),
            _ if self.has_fpu && layout.floats != 0 && !layout.is_record() => {
                let part = |word| (Part::Float(FloatReg::new(word as u8)), 4);
                Passing::Parts((0..layout.size / 4).map(part).collect())
            }
            _ => self.parts(layout, (0, 0), self.has_fpu),
        }
    }

    /// The next argument that the prototype names.
    pub fn argument(&mut self, layout: &TypeLayout) -> Passing {
        self.place(layout, self.has_fpu && self.abi == Abi::Bits64)
    }

    /// The next argument that `...` stands for, once it has been promoted.
    pub fn variable_argument(&mut self, layout: &TypeLayout) -> Passing {
        self.place(layout, false)
    }

    fn place(&mut self, layout: &TypeLayout, uses_floats: bool) -> Passing {
        let is_by_reference = match self.abi {
            Abi::Bits32 => {
                layout.is_record() || layout.class == TypeClass::ComplexFloat || layout.size > 8
            }
            Abi::Bits64 => layout.size > LARGEST_ARGUMENT,
        };
        if is_by_reference {
            return self.reference();
        }
        let is_even = self.abi == Abi::Bits64 && layout.alignment >= 16;
        let first = self.next.next_multiple_of(1 + u64::from(is_even));
        let uses_floats = uses_floats && !(layout.is_integer_like && first >= REGISTER_WORDS);
        let words = self.take(layout.size, is_even, uses_floats && layout.floats != 0);
        self.parts(layout, words, uses_floats)
    }

    fn parts(
        &self,
        layout: &TypeLayout,
        (first, on_stack): (u64, u64),
        uses_floats: bool,
    ) -> Passing {
        let (word, size) = (self.abi.word(), layout.size);
        // A record starts at the high end of its word, and a short number lies at the low end.
        let start = word * first + if layout.is_record() { 0 } else { word.saturating_sub(size) };
        let step = if layout.class == TypeClass::Integer { word } else { 4 };
        let part = |offset: u64| {
            let (at, is_float) = (start + offset, layout.floats >> offset & 1 != 0);
            let part = match uses_floats && is_float && at / word < FLOAT_WORDS {
                true => Part::Float(FloatReg::new((at / 4) as u8)),
                false if at / word < REGISTER_WORDS => {
                    Part::Word { index: at / word, skip: at % word }
                }
                false => {
                    let index = (on_stack + at / word - first).max(REGISTER_WORDS);
                    Part::Word { index, skip: at % word }
                }
            };
            (part, (size - offset).min(step))
        };
        Passing::Parts((0..size).step_by(step as usize).map(part).collect())
    }
}

impl Passing {
    /// The places as the caller names them, such as `%f2 and bytes 4-7 of %o1`. Padding that has
    /// a register or a word to itself is left out.
    pub fn describe(&self, layout: &TypeLayout, abi: Abi) -> String {
        let parts = match self {
            Passing::Parts(parts) => parts,
            Passing::Reference(index) => {
                return format!("address in {}", abi.argument_name(*index));
            }
            Passing::StructPointer => return "address in [%sp+64]".to_owned(),
        };
        let (mut runs, mut offset) = (Vec::<(Part, u64, bool)>::new(), 0);
        for &(part, size) in parts {
            let has_data = layout.data >> offset & TypeLayout::bytes(size) != 0;
            offset += size;
            match (runs.last_mut(), part) {
                (Some((Part::Word { index: last, .. }, length, any)), Part::Word { index, .. })
                    if *last == index =>
                {
                    (*length, *any) = (*length + size, *any || has_data)
                }
                (Some((Part::Float(first), length, _)), Part::Float(reg))
                    if first.number() as u64 + *length / 4 == reg.number() as u64 =>
                {
                    *length += size
                }
                _ => runs.push((part, size, has_data)),
            }
        }
        let name = |&(part, size, _): &(Part, u64, bool)| match part {
            Part::Float(reg) if size == 4 => reg.to_string(),
            Part::Float(reg) => format!("{reg}-%f{}", reg.number() as u64 + size / 4 - 1),
            // An integer is extended to fill its word.
            Part::Word { index, .. }
                if size == abi.word() || layout.class == TypeClass::Integer =>
            {
                abi.argument_name(index)
            }
            Part::Word { index, skip } if size == 1 => {
                format!("byte {skip} of {}", abi.argument_name(index))
            }
            Part::Word { index, skip } => {
                format!("bytes {skip}-{} of {}", skip + size - 1, abi.argument_name(index))
            }
        };
        let names: Vec<String> = runs.iter().filter(|run| run.2).map(name).collect();
        if names.is_empty() { "no bytes".to_owned() } else { names.join(" and ") }
    }
}

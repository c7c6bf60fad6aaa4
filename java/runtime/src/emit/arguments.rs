//! How compiled code passes arguments: word by word, six in `%o0` to `%o5` and the rest where the
//! ABI puts them. A float or a double goes as its bits.

use sparcwalk_classes::{Type, ValueKind};
use sparcwalk_isa::{Abi, Reg};

use super::{Assembler, Home, Registers, reg::G1};

/// One word of the arguments.
#[derive(Clone, Copy)]
pub struct ArgumentWord {
    /// Its place among them.
    pub index: usize,
    /// The first local slot of its parameter.
    pub slot: usize,
    pub kind: ValueKind,
    /// It is the low half of a 32-bit long or double.
    pub is_low_half: bool,
}

/// From where the arguments are seen.
#[derive(Clone, Copy)]
pub enum Side {
    /// In the caller's window, with its sp in this register.
    Caller(Reg),
    /// After the callee's `save`.
    Callee,
}

pub fn argument_words(parameters: &[Type], abi: Abi) -> Vec<ArgumentWord> {
    let (mut words, mut slot) = (Vec::new(), 0);
    for kind in parameters.iter().map(|parameter| parameter.kind()) {
        for half in 0..if abi == Abi::Bits32 { kind.slots() } else { 1 } {
            words.push(ArgumentWord { index: words.len(), slot, kind, is_low_half: half == 1 });
        }
        slot += kind.slots();
    }
    words
}

impl ArgumentWord {
    pub const IN_REGISTERS: usize = 6;

    /// Where the call has it.
    pub fn passed(self, side: Side, abi: Abi) -> Home {
        let Some(nth) = self.index.checked_sub(ArgumentWord::IN_REGISTERS) else {
            let register = if matches!(side, Side::Callee) { Reg::input } else { Reg::out };
            return register(self.index as u8).into();
        };
        let sp = if let Side::Caller(sp) = side { sp } else { Reg::FP };
        Home::Memory(sp, (abi.bias() + abi.fixed_area_size() + nth as u64 * abi.word()) as i64)
    }

    /// Where it is, if its value is in integer registers or memory at `home`.
    pub fn within(self, home: Home) -> Home {
        match home {
            Home::Registers(Registers::Pair(high, _)) if !self.is_low_half => high.into(),
            Home::Registers(held) => held.reg().into(),
            Home::Memory(base, at) => Home::Memory(base, at + 4 * i64::from(self.is_low_half)),
        }
    }

    /// Where it is among the `slots` of interpreter arguments, the last of which is at `last`.
    pub fn pushed(self, last: Reg, slots: usize, abi: Abi) -> Home {
        let above = (slots - self.slot - self.kind.slots()) as u64 * abi.word();
        self.within(Home::Memory(last, above as i64))
    }
}

impl Assembler {
    /// From memory to memory it goes through `%g1`, as the outs may hold other arguments.
    pub fn copy_argument(&mut self, word: ArgumentWord, mut from: Home, to: Home) {
        if let (Home::Memory(..), Home::Memory(..)) = (from, to) {
            self.copy_value(word.kind, from, G1);
            from = G1.into();
        }
        self.copy_value(word.kind, from, to);
    }
}

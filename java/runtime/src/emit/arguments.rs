//! How compiled code passes arguments: word by word, six in `%o0` to `%o5` and the rest where the
//! ABI puts them. A float or a double goes as its bits.

use sparcwalk_classes::{Type, ValueKind};
use sparcwalk_isa::{Abi, Reg};

use super::{Assembler, Home, ValueRegisters, reg::G1};

/// Where one word of a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordLocation {
    Register(Reg),
    Memory(Reg, i64),
}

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

pub fn argument_pieces(parameters: &[Type], abi: Abi) -> Vec<ArgumentWord> {
    let (mut pieces, mut slot) = (Vec::new(), 0);
    for kind in parameters.iter().map(|parameter| parameter.kind()) {
        for half in 0..if abi == Abi::Bits32 { kind.slots() } else { 1 } {
            pieces.push(ArgumentWord { index: pieces.len(), slot, kind, is_low_half: half == 1 });
        }
        slot += kind.slots();
    }
    pieces
}

impl ArgumentWord {
    pub const IN_REGISTERS: usize = 6;

    /// Where the call has it.
    pub fn passed(self, side: Side, abi: Abi) -> WordLocation {
        let on_stack = |sp: Reg, nth: usize| {
            WordLocation::Memory(
                sp,
                (abi.bias() + abi.fixed_area_size() + nth as u64 * abi.word()) as i64,
            )
        };
        match (self.index.checked_sub(ArgumentWord::IN_REGISTERS), side) {
            (None, Side::Caller(_)) => WordLocation::Register(Reg::out(self.index as u8)),
            (None, Side::Callee) => WordLocation::Register(Reg::input(self.index as u8)),
            (Some(nth), Side::Caller(sp)) => on_stack(sp, nth),
            (Some(nth), Side::Callee) => on_stack(Reg::FP, nth),
        }
    }

    /// Where it is, if its value is in integer registers or memory at `home`.
    pub fn within(self, home: Home) -> WordLocation {
        match home {
            Home::ValueRegisters(ValueRegisters::Pair(high, _)) if !self.is_low_half => {
                WordLocation::Register(high)
            }
            Home::ValueRegisters(held) => WordLocation::Register(held.reg()),
            Home::Memory(base, at) => {
                WordLocation::Memory(base, at + 4 * i64::from(self.is_low_half))
            }
        }
    }

    /// Where it is among the `slots` of interpreter arguments, the last of which is at `last`.
    pub fn pushed(self, last: Reg, slots: usize, abi: Abi) -> WordLocation {
        let above = (slots - self.slot - self.kind.slots()) as u64 * abi.word();
        self.within(Home::Memory(last, above as i64))
    }
}

impl Assembler {
    pub fn copy_piece(&mut self, piece: ArgumentWord, from: WordLocation, to: WordLocation) {
        match (from, to) {
            (WordLocation::Register(from), WordLocation::Register(to)) => {
                self.move_if_apart(from, to)
            }
            (WordLocation::Register(reg), WordLocation::Memory(base, at)) => {
                self.store_value(piece.kind, ValueRegisters::Word(reg), base, at);
            }
            (WordLocation::Memory(base, at), WordLocation::Register(reg)) => {
                self.load_value(piece.kind, base, at, ValueRegisters::Word(reg));
            }
            (WordLocation::Memory(..), WordLocation::Memory(..)) => {
                self.copy_piece(piece, from, WordLocation::Register(G1));
                self.copy_piece(piece, WordLocation::Register(G1), to);
            }
        }
    }
}

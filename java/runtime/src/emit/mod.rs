//! Generates SPARC code. The interpreter, the compiler and the stubs share what is here.
//!
//! `%g1`, `%g3`, `%g4` and `%g5` are scratch registers for any sequence.

mod arguments;
mod arithmetic;
mod assembler;
mod conversions;
mod objects;
mod values;

pub use arguments::{ArgumentWord, Side, argument_words};
pub use arithmetic::{SlowArithmetic, divides};
pub use assembler::{Assembler, Condition, Label, Width};
pub use objects::{element_shift, size_of};
pub use values::{Home, Registers};

/// The registers by their names in assembly, and by their roles.
pub mod reg {
    use sparcwalk_isa::{FloatReg, Reg};

    pub const G0: Reg = Reg::G0;
    pub const G1: Reg = Reg::global(1);
    pub const G3: Reg = Reg::global(3);
    pub const G4: Reg = Reg::global(4);
    pub const G5: Reg = Reg::global(5);
    pub const O0: Reg = Reg::out(0);
    pub const O1: Reg = Reg::out(1);
    pub const O2: Reg = Reg::out(2);
    pub const O3: Reg = Reg::out(3);
    pub const O4: Reg = Reg::out(4);
    pub const O5: Reg = Reg::out(5);
    pub const I0: Reg = Reg::input(0);
    pub const I1: Reg = Reg::input(1);
    pub const SP: Reg = Reg::SP;
    pub const FP: Reg = Reg::FP;
    pub const F0: FloatReg = FloatReg::new(0);

    pub const THREAD: Reg = Reg::global(2);
    /// The card and deck tables, each offset so that a shifted address indexes it.
    pub const CARDS: Reg = Reg::global(6);
    pub const DECKS: Reg = Reg::global(7);

    // What a call passes.
    pub const METHOD: Reg = G5;
    /// From an interpreted caller: the address of the last argument.
    pub const GARGS: Reg = G4;
    pub const O5_SAVED_SP: Reg = O5;

    // An interpreted frame.
    pub const LESP: Reg = Reg::local(0);
    pub const LBCP: Reg = Reg::local(1);
    pub const LMETHOD: Reg = Reg::local(2);
    pub const LLOCALS: Reg = Reg::local(3);
    pub const LMONITORS: Reg = Reg::local(4);
    pub const LLAST_SP: Reg = Reg::local(5);
    pub const LCPOOL_CACHE: Reg = Reg::local(6);
    pub const LTHREAD_CACHE: Reg = Reg::local(7);
    pub const DISPATCH_TABLE: Reg = Reg::input(4);
    pub const I5_SAVED_SP: Reg = Reg::input(5);
}

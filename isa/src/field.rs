use crate::Precision;

/// One operand of an instruction: where it lies in the word and how it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// The integer destination.
    Rd,
    /// The first integer source.
    Rs1,
    /// The second integer source, with no immediate form.
    Rs2,
    /// `rs2`, or a signed immediate of this many bits.
    Source(u8),
    /// `rs2`, or a shift count of this many bits.
    ShiftCount(u8),
    /// An unsigned immediate in this many low bits.
    Unsigned(u8),
    /// The floating-point destination.
    Fd(Precision),
    /// The first floating-point source.
    Fs1(Precision),
    /// The second floating-point source.
    Fs2(Precision),
    /// A coprocessor register, in the `rd` bits.
    CoprocessorRd,
    /// `[rs1 + rs2]`, as GNU tools write the sources of a coprocessor operation.
    CoprocessorSources,
    /// `[rs1 + source]`.
    Memory,
    /// `[rs1 + rs2] asi` or `[rs1 + immediate] %asi`.
    AlternateMemory,
    /// `[rs1] asi` or `[rs1] %asi`.
    SwapMemory,
    /// `rs1 + source`, with no brackets.
    Address,
    /// `rs1 + source`, where the immediate is a software trap number.
    TrapNumber,
    /// A signed word displacement from the instruction, of this many bits.
    Displacement(u8),
    /// The condition codes that the instruction reads or sets.
    Codes,
    /// A prefetch function, in the `rd` bits.
    PrefetchFunction,
    /// An ancillary state register such as `%y`, in the `rs1` bits.
    StateRs1,
    /// An ancillary state register, in the `rd` bits.
    StateRd,
    /// A V9 privileged register, in the `rs1` bits.
    PrivilegedRs1,
    /// A V9 privileged register, in the `rd` bits.
    PrivilegedRd,
    /// A register that the opcode implies, such as `%fsr`.
    Implied(&'static str),
}

impl Field {
    /// What a programmer must write for it, for error messages.
    pub const fn description(self) -> &'static str {
        match self {
            Field::Rd | Field::Rs1 | Field::Rs2 => "an integer register",
            Field::Source(_) | Field::ShiftCount(_) => "an integer register or a constant",
            Field::Unsigned(_) | Field::PrefetchFunction => "a constant",
            Field::Fd(_) | Field::Fs1(_) | Field::Fs2(_) => "a floating-point register",
            Field::CoprocessorRd => "a coprocessor register",
            Field::CoprocessorSources => "[register + register]",
            Field::Memory => "an address in brackets, such as [%fp - 4]",
            Field::AlternateMemory => "[register + register] ASI or [register + constant] %asi",
            Field::SwapMemory => "[register] ASI or [register] %asi",
            Field::Address => "an address without brackets, such as %o7 + 8",
            Field::TrapNumber => "a trap number",
            Field::Displacement(_) => "a label",
            Field::Codes => "condition codes: %icc or %xcc for integers, %fcc0 to %fcc3 for floats",
            Field::StateRs1 | Field::StateRd => "a state register such as %y",
            Field::PrivilegedRs1 | Field::PrivilegedRd => "a privileged register such as %cwp",
            Field::Implied(name) => name,
        }
    }
}

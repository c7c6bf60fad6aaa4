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

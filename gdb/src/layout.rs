//! The register packet, as GDB's `maint print remote-registers` lays it out.

use std::ops::Range;

use sparcwalk_isa::{FloatReg, Reg};
use sparcwalk_simulator::AnyRegister;
use sparcwalk_walker::WindowId;

/// `%pstate` of a process: the FPU and interrupts are on.
const USER_PSTATE: u64 = 0x12;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Field {
    Register(AnyRegister),
    Cwp,
    /// A value that no register of ours stands for.
    Fixed(u64),
}

/// Each field with its bytes. V9's packet `is_wide`, and V8+ may have either layout.
pub(crate) fn layout(
    is_wide: bool,
    window: WindowId,
) -> impl Iterator<Item = (Field, Range<usize>)> {
    use {AnyRegister::*, Field::*};
    let (word, floats) = if is_wide { (8, 64) } else { (4, 32) };
    let mut fields: Vec<_> = Reg::all().map(|reg| (Register(Integer(window, reg)), word)).collect();
    fields.extend((0..floats).map(|number| (Register(Float(FloatReg::new(number))), 4)));
    if is_wide {
        fields.extend([Pc, Npc].map(|register| (Register(register), 8)));
        // `state` is laid out as TSTATE is.
        fields.extend([(Fixed(0), 3), (Register(Ccr), 1), (Register(Asi), 1)]);
        fields.extend([(Fixed(USER_PSTATE), 2), (Cwp, 1)]);
        fields.extend([Fsr, Fprs, Y].map(|register| (Register(register), 8)));
    } else {
        fields.extend([Y, Psr, Wim, Tbr, Pc, Npc, Fsr].map(|register| (Register(register), 4)));
        // There is no coprocessor, and so no `csr`.
        fields.push((Fixed(0), 4));
    }
    fields.into_iter().scan(0, |end, (field, size)| {
        *end += size;
        Some((field, *end - size..*end))
    })
}

/// Where a field lies in a packet of `length` bytes, if that has it.
pub(crate) fn place(field: Field, length: usize) -> Option<Range<usize>> {
    let (_, bytes) = layout(is_wide(length), WindowId(0)).find(|it| it.0 == field)?;
    (bytes.end <= length).then_some(bytes)
}

/// Whether a packet of `length` bytes has V9's layout.
pub(crate) fn is_wide(length: usize) -> bool {
    length >= 560
}

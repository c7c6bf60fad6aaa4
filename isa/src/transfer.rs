use crate::Op;

/// What an integer instruction moves to or from memory, with its size in bytes.
#[derive(Clone, Copy)]
pub enum Transfer {
    /// An unsigned load of this many bytes.
    Load(u8),
    /// A load that extends its sign.
    LoadSigned(u8),
    /// A store of this many bytes.
    Store(u8),
    /// `ldd`.
    LoadPair,
    /// `std`.
    StorePair,
    /// `ldstub`.
    TestAndSet,
    /// `swap`.
    Swap,
    /// `cas` or `casx`.
    CompareAndSwap(u8),
}

impl Transfer {
    /// `None` unless it moves integer registers to or from memory.
    pub fn of(op: Op) -> Option<Transfer> {
        Some(match op {
            Op::Ldub | Op::Lduba => Transfer::Load(1),
            Op::Lduh | Op::Lduha => Transfer::Load(2),
            Op::Ld | Op::Lda => Transfer::Load(4),
            Op::Ldx | Op::Ldxa => Transfer::Load(8),
            Op::Ldsb | Op::Ldsba => Transfer::LoadSigned(1),
            Op::Ldsh | Op::Ldsha => Transfer::LoadSigned(2),
            Op::Ldsw | Op::Ldswa => Transfer::LoadSigned(4),
            Op::Stb | Op::Stba => Transfer::Store(1),
            Op::Sth | Op::Stha => Transfer::Store(2),
            Op::St | Op::Sta => Transfer::Store(4),
            Op::Stx | Op::Stxa => Transfer::Store(8),
            Op::Ldd | Op::Ldda => Transfer::LoadPair,
            Op::Std | Op::Stda => Transfer::StorePair,
            Op::Ldstub | Op::Ldstuba => Transfer::TestAndSet,
            Op::Swap | Op::Swapa => Transfer::Swap,
            Op::Casa => Transfer::CompareAndSwap(4),
            Op::Casxa => Transfer::CompareAndSwap(8),
            _ => return None,
        })
    }
}

use sparcwalk_isa::Reg;

use super::{state::State, value::Value};

/// How to find the caller of a frame that stands at one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Recipe {
    /// The windows that the function holds: 0 in a leaf, 1 after its `save`.
    /// Registers below are those of the first of them.
    pub windows: u8,
    /// The caller's unextended `%sp` is this register plus this many bytes.
    pub caller_sp: (Reg, i32),
    /// Stack taken before the `save` belongs to the caller, as in an interpreter or an adapter.
    pub extends_caller: bool,
    /// Where the address of the call is; `None` once the code has overwritten it.
    pub link: Option<ReturnAddress>,
    /// The distance from sp to the caller's, where the code fixes it.
    pub fixed_size: Option<i32>,
    /// The caller's locals and ins that were moved to the stack, as `-mflat` code does.
    pub stored: StoredRegisters,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReturnAddress {
    /// This register, less this many bytes.
    Register(Reg, i32),
    /// The word at this offset from the caller's `%sp`.
    Slot(i32),
}

/// Offsets from the caller's `%sp`, for the registers whose bit is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StoredRegisters {
    present: u16,
    offsets: [i16; 16],
}

impl StoredRegisters {
    pub fn insert(&mut self, reg: Reg, offset: i16) {
        self.present |= 1 << (reg.number() % 16);
        self.offsets[reg.number() % 16] = offset;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.present == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (Reg, i32)> {
        Reg::windowed()
            .zip(self.offsets.map(i32::from))
            .filter(|(reg, _)| self.present >> (reg.number() % 16) & 1 != 0)
    }
}

impl Recipe {
    /// Between a `save` and its `restore`.
    pub const WINDOWED: Recipe = Recipe {
        windows: 1,
        caller_sp: (Reg::FP, 0),
        extends_caller: false,
        link: Some(ReturnAddress::Register(Reg::I7, 0)),
        fixed_size: None,
        stored: StoredRegisters { present: 0, offsets: [0; 16] },
    };

    /// At a function's first instruction.
    pub const LEAF: Recipe = Recipe {
        windows: 0,
        caller_sp: (Reg::SP, 0),
        link: Some(ReturnAddress::Register(Reg::O7, 0)),
        ..Recipe::WINDOWED
    };

    /// In an interpreter's finished frame, where `%i5` keeps the caller's unextended sp.
    pub const INTERPRETED: Recipe =
        Recipe { caller_sp: (Reg::input(5), 0), extends_caller: true, ..Recipe::WINDOWED };

    /// Reads the recipe off a state that was traced from the function's entry.
    pub(super) fn of(state: &State, extends_caller: bool, fixed: bool) -> Option<Recipe> {
        let windows = u8::try_from(state.saves()).ok()?;
        let get = |reg: Reg| state.get_after(state.saves().min(1), reg);
        // Windows after the first hide its outs, and calls are harder on globals.
        let holders =
            Reg::windowed().rev().chain((1..16).rev().map(Reg::new).filter(|_| windows <= 1));
        let holder_of = |initial: Reg, usual: Reg| {
            let mut candidates = [usual].into_iter().chain(holders.clone());
            candidates.find_map(|reg| Some((reg, get(reg).offset_from(initial)?)))
        };

        let usual = if windows == 0 { Reg::SP } else { Reg::FP };
        let (sp_holder, sp_offset) =
            holder_of(Reg::SP, usual).or(extends_caller.then_some((usual, 0)))?;
        if windows > 0 && sp_holder != Reg::FP && !extends_caller {
            return None;
        }
        // A copy that calls preserve comes before `%o7`, which is right on fewer paths.
        // Needed for a non-local jump into `-mflat` code. Test:
        // `a_copy_of_the_return_address_comes_before_o7`.
        let link = holder_of(Reg::O7, Reg::I7)
            .map(|(reg, offset)| ReturnAddress::Register(reg, offset))
            .or(state.slot_of(Reg::O7).map(ReturnAddress::Slot));
        let mut stored = StoredRegisters::default();
        for reg in Reg::windowed().filter(|reg| state.get_after(0, *reg) != Value::Initial(*reg, 0))
        {
            if let Some(offset) = state.slot_of(reg) {
                stored.insert(reg, offset.try_into().ok()?);
            }
        }
        let size = state.get(Reg::SP).offset_from(Reg::SP).and_then(i32::checked_neg);
        Some(Recipe {
            windows,
            caller_sp: (sp_holder, sp_offset.checked_neg()?),
            extends_caller,
            link,
            fixed_size: size.filter(|_| fixed && !extends_caller),
            stored,
        })
    }
}

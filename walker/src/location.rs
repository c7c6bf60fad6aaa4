use std::fmt;

use sparcwalk_isa::{Abi, Addr, FloatReg, Reg, RegisterGroup};

use crate::{Lack, Target, WindowId};

/// Where a window's locals and ins are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// In the register file. The save area is stale.
    Live(WindowId),
    /// In the save area at this sp.
    Spilled(Addr),
}

impl Home {
    /// Where one of the window's locals or ins is.
    #[inline]
    pub fn locate(self, reg: Reg, abi: Abi) -> Location {
        debug_assert!(matches!(reg.group(), RegisterGroup::Local | RegisterGroup::In));
        match self {
            Home::Live(window) => Location::Window(window, reg),
            Home::Spilled(sp) => Location::SaveArea(abi.save_slot(sp, reg)),
        }
    }
}

/// Where a value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// A global, or an out of the current window.
    Cpu(Reg),
    /// A floating-point register.
    Float(FloatReg),
    /// A local or an in of a live window.
    Window(WindowId, Reg),
    /// A slot of a save area.
    SaveArea(Addr),
    /// Any other memory.
    Memory(Addr),
}

impl Location {
    /// The word there. A floating-point register gives its 32 bits.
    #[inline(always)]
    pub fn read(self, target: &(impl Target + ?Sized)) -> Option<u64> {
        match self {
            Location::Cpu(_) | Location::Window(..) if target.lacks(Lack::Register(self)) => None,
            Location::Cpu(reg) => Some(target.register(reg)),
            Location::Float(reg) => target.float_register(reg).map(u64::from),
            Location::Window(window, reg) => Some(target.window_register(window, reg)),
            Location::SaveArea(address) | Location::Memory(address) => target.read_word(address),
        }
    }

    /// Its address, if it is in memory.
    #[inline]
    pub fn address(self) -> Option<Addr> {
        match self {
            Location::SaveArea(address) | Location::Memory(address) => Some(address),
            Location::Cpu(_) | Location::Float(_) | Location::Window(..) => None,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Location::Cpu(reg) => write!(f, "{reg}"),
            Location::Float(reg) => write!(f, "{reg}"),
            Location::Window(window, reg) => write!(f, "{reg} of {window}"),
            Location::SaveArea(address) => write!(f, "save area slot {address}"),
            Location::Memory(address) => write!(f, "{address}"),
        }
    }
}

use sparcwalk_isa::{FloatReg, Reg, RegisterGroup};

use crate::{Abi, Addr, Home, Location, Target};

/// Says where each register of the frame being visited lives.
#[derive(Clone, Debug)]
pub struct RegisterMap {
    abi: Abi,
    window: Home,
    /// The window whose ins are these outs; `None` if this is the current window.
    younger_window: Option<Home>,
    /// No call lies between the frame and the processor, so globals and floats are its own.
    youngest: bool,
    /// A bit for each register that a callee has stored at `stored[its number]`.
    has_stored: u32,
    stored: [Addr; 32],
}

impl RegisterMap {
    pub(crate) fn new(abi: Abi, window: Home) -> RegisterMap {
        let stored = [Addr(0); 32];
        RegisterMap { abi, window, younger_window: None, youngest: true, has_stored: 0, stored }
    }

    /// Where the frame's locals and ins are.
    pub fn window(&self) -> Home {
        self.window
    }

    /// Where a register is, or `None` if a call has left it nowhere.
    #[inline]
    pub fn locate(&self, reg: Reg) -> Option<Location> {
        if self.has_stored >> reg.number() & 1 != 0 {
            return Some(Location::Memory(self.stored[reg.number()]));
        }
        match (reg.group(), self.younger_window) {
            (RegisterGroup::Global, _) => self.youngest.then_some(Location::Cpu(reg)),
            (RegisterGroup::Out, None) => Some(Location::Cpu(reg)),
            (RegisterGroup::Out, Some(younger)) => {
                Some(younger.locate(Reg::input(reg.index()), self.abi))
            }
            _ => Some(self.window.locate(reg, self.abi)),
        }
    }

    /// Where a floating-point register is. No call preserves one.
    pub fn locate_float(&self, reg: FloatReg) -> Option<Location> {
        self.youngest.then_some(Location::Float(reg))
    }

    /// The 32 bits of a floating-point register, wherever it is.
    pub fn read_float(&self, reg: FloatReg, target: &dyn Target) -> Option<u32> {
        match self.locate_float(reg)? {
            Location::Float(reg) => target.float_register(reg),
            location => target.read_u32(location.address()?),
        }
    }

    /// Moves to the caller, which sees the same window unless that is shifted too.
    #[inline]
    pub(crate) fn leave_frame(&mut self) {
        self.youngest = false;
    }

    /// Moves to the previous window: these ins become its outs.
    #[inline]
    pub(crate) fn shift_window(&mut self, older: Home) {
        self.younger_window = Some(self.window);
        self.window = older;
        if self.has_stored != 0 {
            self.stored.copy_within(24..32, 8);
            self.has_stored = self.has_stored & 0xff | self.has_stored >> 24 << 8;
        }
    }

    pub(crate) fn set_stored(&mut self, reg: Reg, address: Addr) {
        self.has_stored |= 1 << reg.number();
        self.stored[reg.number()] = address;
    }
}

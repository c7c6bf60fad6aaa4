use sparcwalk_isa::{Abi, Addr, FloatReg, Reg, RegisterGroup};

use crate::{Home, Location, Rule, Rules, Target};

/// Explicit locations are numbered with the 32 integer registers first, then the 64 float words.
const FIRST_FLOAT: usize = 32;
const GLOBALS: u128 = 0xff;
const INS: u128 = 0xff << 24;
const INTEGERS: u128 = (1 << FIRST_FLOAT) - 1;

/// Says where each register of the frame being visited lives.
#[derive(Clone, Debug)]
pub struct RegisterMap {
    abi: Abi,
    window: Home,
    outs: Outs,
    /// Where the globals and the youngest outs were when this stretch of stack last ran.
    processor: Processor,
    /// No call lies between the frame and `processor`, so the globals there are its own.
    executing: bool,
    include_argument_oops: bool,
    /// A bit for each register that a callee or a handler has moved to `explicit[its number]`.
    has_explicit: u128,
    explicit: Vec<Location>,
}

#[derive(Clone, Copy, Debug)]
enum Outs {
    InProcessor,
    InsOf(Home),
    Nowhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Processor {
    Live,
    /// `%g0` to `%o7`, a word each from this address.
    Saved(Addr),
    Lost,
}

/// One of the 32-bit slots by which HotSpot names registers: `2N` is `%rN`, `2N + 1` its low half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotLocation {
    /// The register, or in memory the 32 bits at that address.
    At(Location),
    /// The low 32 bits of a register that is not in memory.
    LowHalfOf(Location),
}

impl RegisterMap {
    /// The map of an executing frame.
    #[inline]
    pub(crate) fn new(abi: Abi, window: Home, processor: Processor) -> RegisterMap {
        RegisterMap {
            abi,
            window,
            outs: Outs::InProcessor,
            processor,
            executing: true,
            include_argument_oops: true,
            has_explicit: 0,
            explicit: Vec::new(),
        }
    }

    /// The map of a frame whose callee is unknown: HotSpot's `clear`.
    pub(crate) fn cleared(abi: Abi, window: Home) -> RegisterMap {
        RegisterMap { outs: Outs::Nowhere, ..RegisterMap::new(abi, window, Processor::Lost) }
    }

    /// Becomes the map of a frame that a trap or a signal interrupted. Unless `processor` has its
    /// outs, they are nowhere until they are given.
    pub(crate) fn enter_interrupted(&mut self, window: Home, processor: Processor) {
        let explicit = std::mem::take(&mut self.explicit);
        *self = RegisterMap { explicit, ..RegisterMap::new(self.abi, window, processor) };
    }

    /// Where the frame's locals and ins are.
    #[inline]
    pub fn window(&self) -> Home {
        self.window
    }

    /// Whether the arguments of the frame's call are still its own to report as roots.
    pub(crate) fn include_argument_oops(&self) -> bool {
        self.include_argument_oops
    }

    #[inline]
    pub(crate) fn has_explicit_locations(&self) -> bool {
        self.has_explicit != 0
    }

    #[inline]
    fn explicit(&self, number: usize) -> Option<Location> {
        (self.has_explicit >> number & 1 != 0).then(|| self.explicit[number])
    }

    /// Where a register is, or `None` if a call has left it nowhere.
    #[inline(always)]
    pub fn locate(&self, reg: Reg) -> Option<Location> {
        self.explicit(reg.number()).or_else(|| match (reg.group(), self.outs) {
            (RegisterGroup::Global, _) => self.in_processor(reg).filter(|_| self.executing),
            (RegisterGroup::Out, Outs::InProcessor) => self.in_processor(reg),
            (RegisterGroup::Out, Outs::InsOf(younger)) => {
                Some(younger.locate(Reg::input(reg.index()), self.abi))
            }
            (RegisterGroup::Out, Outs::Nowhere) => None,
            _ => Some(self.window.locate(reg, self.abi)),
        })
    }

    /// Where a global or an out of the executing frame is, whether or not callees have changed it.
    #[inline]
    pub(crate) fn in_processor(&self, reg: Reg) -> Option<Location> {
        match self.processor {
            _ if reg >= Reg::local(0) => None,
            Processor::Live => Some(Location::Cpu(reg)),
            Processor::Saved(base) => {
                Some(Location::Memory(base.plus(reg.number() as u64 * self.abi.word())))
            }
            Processor::Lost => None,
        }
    }

    /// Where a floating-point register is. No call preserves one, but a stub may have saved it.
    pub fn locate_float(&self, reg: FloatReg) -> Option<Location> {
        let live = self.executing && self.processor == Processor::Live;
        self.explicit(FIRST_FLOAT + reg.number()).or(live.then_some(Location::Float(reg)))
    }

    /// The 32 bits of a floating-point register, wherever it is.
    pub fn read_float(&self, reg: FloatReg, target: &dyn Target) -> Option<u32> {
        match self.locate_float(reg)? {
            Location::Float(reg) => target.float_register(reg),
            location => target.read_u32(location.address()?),
        }
    }

    /// HotSpot's lookup: slots 0 to 63 are halves of integer registers, and 64 + N is `%fN`.
    pub fn locate_slot(&self, slot: u8) -> Option<SlotLocation> {
        if slot >= 64 {
            return self
                .locate_float(FloatReg::new(slot - 64))
                .filter(|_| slot < 128)
                .map(SlotLocation::At);
        }
        let reg = Reg::new(slot / 2);
        RegisterMap::check_location_valid(reg, Rules::default()).ok()?;
        Some(match (self.locate(reg)?, slot % 2, self.abi) {
            (location, 0, _) => SlotLocation::At(location),
            (_, _, Abi::Bits32) => return None,
            (Location::SaveArea(at), ..) => SlotLocation::At(Location::SaveArea(at.plus(4))),
            (Location::Memory(at), ..) => SlotLocation::At(Location::Memory(at.plus(4))),
            (location, ..) => SlotLocation::LowHalfOf(location),
        })
    }

    /// Refuses the registers that link frames and those that belong to the thread.
    pub(crate) fn check_location_valid(reg: Reg, rules: Rules) -> Result<(), Rule> {
        let forbidden = [Reg::SP, Reg::O7, Reg::FP, Reg::I7, Reg::global(2), Reg::global(7)];
        rules.require(Rule::RegisterForbidden, !forbidden.contains(&reg))
    }

    /// Moves to the caller, which sees the same window unless that is shifted too.
    #[inline]
    pub(crate) fn leave_frame(&mut self, include_argument_oops: bool) {
        self.executing = false;
        self.include_argument_oops = include_argument_oops;
    }

    /// Moves to the previous window: these ins become its outs, both halves of each.
    #[inline]
    pub(crate) fn shift_window(&mut self, older: Home) {
        self.shift_plain_window(older);
        if self.has_explicit != 0 {
            self.explicit.copy_within(24..32, 8);
            self.has_explicit =
                self.has_explicit & (GLOBALS | !INTEGERS) | (self.has_explicit & INS) >> 16;
        }
    }

    /// The same, for a map with no explicit locations.
    #[inline(always)]
    pub(crate) fn shift_plain_window(&mut self, older: Home) {
        self.outs = Outs::InsOf(self.window);
        self.window = older;
    }

    pub(crate) fn make_integer_regs_unsaved(&mut self) {
        self.has_explicit &= !INTEGERS;
    }

    pub(crate) fn set_location(&mut self, reg: Reg, address: Addr) {
        self.move_to(reg, Location::Memory(address));
    }

    pub(crate) fn move_to(&mut self, reg: Reg, location: Location) {
        self.set_explicit(reg.number(), location);
    }

    pub(crate) fn set_float_location(&mut self, reg: FloatReg, address: Addr) {
        self.set_explicit(FIRST_FLOAT + reg.number(), Location::Memory(address));
    }

    fn set_explicit(&mut self, number: usize, location: Location) {
        self.explicit.resize(FIRST_FLOAT + 64, location);
        self.has_explicit |= 1 << number;
        self.explicit[number] = location;
    }
}

//! What compiled code refers to by number.

use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_isa::{Addr, Instruction};

use super::exit::{Exit, Unsaved};
use super::region::Role;
use crate::{RegisterUse, Site};

/// Code is compiled at this arrival, by which it has cost about as much to interpret.
const WARM: u32 = 32;
/// Each time that its code is dropped, a place needs twice as many arrivals, this often at most.
const MOST_BACKOFFS: u8 = 8;

/// A place at which control has arrived.
#[derive(Default)]
pub(super) struct Entry {
    pub code: Option<usize>,
    arrivals: u32,
    backoffs: u8,
    pub link: Option<DirectJump>,
}

/// How regions jump to a place. They go through a pointer, so linking rewrites no code.
#[derive(Clone, Copy)]
pub(super) struct DirectJump {
    /// Among the links of the context.
    pub index: usize,
    /// Code that exits, for while the place has none of its own.
    pub exit: usize,
}

impl Entry {
    /// Counts an arrival, and gives whether it is time to compile.
    pub fn warm(&mut self, is_eager: bool) -> bool {
        self.arrivals += 1;
        self.arrivals >= (if is_eager { 1 } else { WARM }) << self.backoffs
    }

    pub fn back_off(&mut self) {
        (self.arrivals, self.backoffs) = (0, MOST_BACKOFFS.min(self.backoffs + 1));
    }
}

#[derive(Default)]
pub(super) struct Tables {
    pub entries: FxHashMap<Addr, Entry>,
    pub links: usize,
    pub exits: Vec<Exit>,
    pub unsaved: Vec<Unsaved>,
    pub instructions: Vec<Instruction>,
    pub questions: Vec<Question>,
    pub late_uses: Vec<LateUse>,
    /// Where the code of each direct access begins, in order, with its exit.
    pub accesses: Vec<(usize, u32)>,
    /// The loads and stores that the space has failed, and that use the TLB from then on.
    pub indirect: FxHashSet<Addr>,
}

impl Tables {
    pub fn code(&self, address: Addr) -> Option<usize> {
        self.entries.get(&address)?.code
    }
}

/// A place at which compiled code asks.
pub(super) struct Question {
    pub site: Site,
    /// The instructions that have been counted there but not executed.
    pub credit: i32,
    /// What it does, if it is a return or has landed. A thunk reads the pc.
    pub role: Role,
}

/// The uses of registers that compiled code has yet to add to [`crate::Marks::used`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct LateUse {
    pub used: RegisterUse,
    /// These are unread only if `used` says so.
    pub decided: u64,
}

impl LateUse {
    pub fn follow(&mut self, reads: u64, writes: u64) {
        self.used.taken |= reads & !self.used.written;
        self.used.written |= writes;
        self.used.unread = self.used.unread & !reads | writes;
        self.decided |= reads | writes;
    }

    pub fn add_to(self, earlier: &mut RegisterUse) {
        earlier.taken |= self.used.taken & !earlier.written;
        earlier.written |= self.used.written;
        earlier.unread = earlier.unread & !self.decided | self.used.unread;
    }
}

//! What a call and a return do to the registers and the argument array.
//!
//! Whatever the giving side did not set is unset. Between two compilers, so is whatever it set
//! that is no part of an argument or result: else a scratch value would hide a mismatch.

use sparcwalk_isa::{Abi, Addr, Op, Passing, REGISTER_WORDS, Reg, TypeClass};
use sparcwalk_program::Passed;
use sparcwalk_simulator::Access;

use super::{
    Unset,
    contract::{Contract, Place, Places, Share, is_plain},
    state::{
        ARGUMENT_OUTS, ARGUMENTS, DEPTH_KEPT, FIRST_FLOAT, FLOATS, History, Mask, RESULTS, Value,
        bit, bits_of_bytes, numbers,
    },
};
use crate::check::rules::{
    CheckRule,
    compiled::RunningFrame,
    finding::{Findings, Mark},
    step::{Executing, View},
};
use crate::guest::read_word;

/// The passage of control into a function, or out of it.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub is_return: bool,
    /// The call, its target, and the caller's true sp.
    pub site: Addr,
    pub callee: Addr,
    pub sp: Addr,
    /// An index into `Unset::contracts`.
    pub contract: u32,
    /// The registers that the giving side wrote, and those of them that it did not read again.
    pub own: Mask,
    pub unread: Mask,
    /// Whether it was held to the ABI and found to have set every place, with no sign against it.
    pub is_whole: bool,
    /// What shows that the giving side has departed from the ABI, though it set every place.
    pub deviation: Option<Deviation>,
}

#[derive(Clone, Copy)]
pub enum Deviation {
    /// This one holds a `long double`, whose size the two sides disagree on.
    LongDouble(usize),
    /// This argument's place should hold an address, and does not.
    NoAddress(usize),
    /// This one's should hold numbers, but holds an address in the caller's frame.
    Address(usize),
    /// This one is at the wrong end of its word.
    WrongEnd(usize),
    /// These registers were written for no other use, but the ABI has nothing in them.
    Stray(Mask),
}

impl Deviation {
    /// The argument that shows it, or 0 for the result.
    pub fn owner(self) -> Option<usize> {
        match self {
            Deviation::LongDouble(it)
            | Deviation::NoAddress(it)
            | Deviation::Address(it)
            | Deviation::WrongEnd(it) => Some(it),
            Deviation::Stray(_) => None,
        }
    }
}

#[derive(Clone)]
pub struct Frame {
    pub entry: Crossing,
    /// The depth of its function, and the window of its caller.
    pub depth: usize,
    pub level: isize,
    /// The return of the last function that it called.
    pub last: Option<Crossing>,
    /// Whether a tail call has left its result to a function of another type.
    is_handed_on: bool,
    callers_history: History,
}

/// The value in an integer register or a word of the array, as control crosses.
pub fn value_at(place: Place, sp: Addr, view: &View<'_>) -> Option<Addr> {
    match place {
        Place::Register(FIRST_FLOAT..) => None,
        Place::Register(number) => Some(view.abi.address(view.cpu.get(Reg::new(number as u8)))),
        Place::Stack(offset) => read_word(view.memory, sp.plus(offset), view.abi).map(Addr),
    }
}

/// The registers that stand for the words of the array from `first` on.
fn registers_from(first: u64) -> Mask {
    ARGUMENT_OUTS & ARGUMENT_OUTS << first.min(6) | FLOATS.unbounded_shl(2 * first.min(16) as u32)
}

impl Unset {
    /// Control has landed in a new frame.
    #[inline(always)]
    pub(super) fn push_frame(
        &mut self,
        site: Addr,
        target: Addr,
        here: RunningFrame,
        depth: usize,
    ) {
        let thread = &mut self.thread;
        // One by one, since a wide load of masks that were just stored would stall the host.
        let History { written, taken, own, unread } = thread.registers.history;
        thread.registers.history = History::default();
        if thread.frames.len() == DEPTH_KEPT {
            thread.frames.drain(..DEPTH_KEPT / 2);
        }
        thread.frames.push(Frame {
            entry: Crossing {
                is_return: false,
                site,
                callee: target,
                sp: here.sp,
                contract: 0,
                own: own & ARGUMENTS,
                unread: unread & ARGUMENTS,
                is_whole: false,
                deviation: None,
            },
            depth,
            level: here.level,
            last: None,
            is_handed_on: false,
            callers_history: History { written, taken, own, unread },
        });
    }

    /// The contract of a call or tail call, with the site that it holds for if a compiler made that;
    /// or else the site whose contract has yet to be read. The second site is the frame's first.
    #[inline(always)]
    pub(super) fn find_contract(
        &self,
        sites: [Addr; 2],
        target: Addr,
    ) -> Result<(u32, Option<Addr>), Addr> {
        let mut index = 0;
        if self.has_dwarf {
            // A linker's stub only passes on the call that reached it.
            for from in sites {
                index = *self.contract_of.get(&(from, target)).ok_or(from)?;
                if self.contracts[index as usize].caller.is_some() {
                    return Ok((index, Some(from)));
                } else if from == sites[1] {
                    break;
                }
            }
        }
        Ok((index, None))
    }

    /// Gives the youngest frame to `target`, under a contract that was found.
    #[inline(always)]
    pub(super) fn bind(&mut self, target: Addr, (index, from): (u32, Option<Addr>)) {
        let Some(frame) = self.thread.frames.last_mut() else { return };
        if let Some(from) = from {
            frame.is_handed_on |= from != frame.entry.site;
            frame.entry.site = from;
        }
        let history = self.thread.registers.history;
        frame.last = None;
        let entry = &mut frame.entry;
        (entry.callee, entry.contract, entry.deviation, entry.is_whole) =
            (target, index, None, false);
        if frame.is_handed_on {
            (entry.own, entry.unread) = (history.own & ARGUMENTS, history.unread & ARGUMENTS);
        }
    }

    /// Finds the contract of a call or tail call, and holds the caller to it.
    pub(super) fn enter(&mut self, site: Addr, target: Addr, view: &View<'_>) {
        let Some(first_site) = self.thread.frames.last().map(|it| it.entry.site) else { return };
        let found = loop {
            match self.find_contract([site, first_site], target) {
                Ok(found) => break found,
                Err(from) => self.read_contract(from, target, view),
            }
        };
        self.bind(target, found);
        let contract = &self.contracts[found.0 as usize];
        if let Some(frame) = self.thread.frames.last().filter(|_| contract.is_mixed) {
            let (mut entry, contract) = (frame.entry, contract.clone());
            let settled = ARGUMENTS & !contract.open_from().map_or(0, registers_from);
            self.hold_to(&contract, &contract.arguments, settled, &mut entry, view);
            self.thread.frames.last_mut().into_iter().for_each(|frame| frame.entry = entry);
        }
    }

    /// Holds the giving side of a call between two compilers to the ABI, in the `settled` registers.
    fn hold_to(
        &mut self,
        contract: &Contract,
        places: &Places,
        settled: Mask,
        crossing: &mut Crossing,
        view: &View<'_>,
    ) {
        let (registers, word) = (&mut self.thread.registers, view.abi.word());
        let is_missing = |share: &Share| match share.place {
            Place::Register(number) => {
                registers.get(number).origin.is_none() && registers.unset >> number & 1 != 0
            }
            Place::Stack(offset) => {
                self.shadow.cell(crossing.sp.plus(offset), word).fresh.count_ones() == word as u32
            }
        };
        // If it left a place empty, a taker that agrees with it is not to blame.
        let is_whole = !places.shares.iter().any(|share| share.has_data && is_missing(share));
        let spare = settled & !places.registers;
        let stray = crossing.unread
            & spare
            & !places.beside_records
            & if view.abi == Abi::Bits32 && !crossing.is_return { !FLOATS } else { !0 };
        let sp = crossing.sp;
        let deviation_of = |share: &Share| deviation_in(share, contract, sp, view);
        let deviation = places.shares.iter().find_map(deviation_of);
        // The places are GCC's own, so it is sure to look in them.
        let taker = if crossing.is_return { &contract.caller } else { &contract.callee };
        let is_sure = is_whole || taker.as_ref().is_some_and(|it| it.starts_with("GCC"));
        crossing.deviation = deviation
            .or((is_sure && stray != 0 && places.disputable != 0)
                .then_some(Deviation::Stray(stray)));
        crossing.is_whole = is_whole && crossing.deviation.is_none();
        let mut doubt = |share: &Share, bytes: u8| match share.place {
            Place::Register(number) if registers.get(number).bits == 0 => {
                registers.put(number, Value { bits: bits_of_bytes(bytes), origin: None })
            }
            Place::Register(_) => {}
            Place::Stack(offset) => self.shadow.refresh(crossing.sp.plus(offset), word, bytes),
        };
        match crossing.deviation {
            Some(Deviation::Stray(_)) => {
                // What it has read again since writing it is the likeliest scratch value.
                let all = places.disputable & places.data;
                let doubted =
                    Some(all & !crossing.unread).filter(|it| *it != 0 && is_whole).unwrap_or(all);
                let shares = places.shares.iter().filter(|it| it.place.mask() & doubted != 0);
                shares.for_each(|it| doubt(it, it.bytes))
            }
            Some(_) => {
                // The first may have pushed the others out of their places.
                for deviant in places.shares.iter().filter(|it| deviation_of(it).is_some()) {
                    let shares = places.shares.iter().filter(|it| it.owner == deviant.owner);
                    shares.for_each(|it| doubt(it, it.bytes))
                }
            }
            None if is_whole => {
                for share in &places.shares {
                    let is_float = matches!(share.place, Place::Register(FIRST_FLOAT..));
                    doubt(share, !share.bytes & if is_float || word == 4 { 0xf } else { 0xff });
                }
                registers.mark_unset(spare);
            }
            None => {}
        }
        // Padding may be anything.
        registers.mark_set(places.registers & !places.data & !registers.described);
    }

    /// `struct-return` lets `unimp 0` pass, since it may guard a call that should not return.
    pub(super) fn judge_empty_result(
        &self,
        frame: &Frame,
        step: &Executing,
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let contract = &self.contracts[frame.entry.contract as usize];
        let is_empty = |it: &Passed| it.passing == Passing::StructPointer && it.layout.size == 0;
        if contract.passed(0).is_some_and(is_empty)
            && view.instruction(view.cpu.pc).is_some_and(|it| it.op() == Op::Unimp)
        {
            let mark = Mark { pc: step.jump.unwrap_or(step.mark.pc), ..step.mark };
            findings.report(CheckRule::StructReturn, mark, view, || {
                format!(
                    "{} returns an empty struct onto the `unimp` word of the call at {}. GCC puts no \
                     such word after a call whose result is empty, so the caller departs from it.",
                    view.function(frame.entry.callee),
                    view.place(frame.entry.site)
                )
            });
        }
    }

    /// Does what every return does to the registers. `is_hand_written` is said of the call.
    #[inline(always)]
    pub(super) fn hand_back(
        &mut self,
        frame: &Frame,
        is_thunk: bool,
        is_hand_written: bool,
        abi: Abi,
    ) -> Option<Crossing> {
        let registers = &mut self.thread.registers;
        let (callee, caller) = (registers.history, frame.callers_history);
        registers.history = History {
            written: caller.written | callee.written,
            taken: caller.taken | callee.taken & !caller.written,
            own: caller.own & !callee.taken,
            unread: 0,
        };
        // The pc thunk is no call to the code around it.
        if is_thunk {
            registers.history.unread = caller.unread;
            return None;
        }
        let crossing = Crossing {
            is_return: true,
            own: callee.own & RESULTS,
            unread: callee.unread & RESULTS,
            is_whole: false,
            deviation: None,
            contract: if frame.is_handed_on { 0 } else { frame.entry.contract },
            ..frame.entry
        };
        let contract = &self.contracts[crossing.contract as usize];
        // Hand-written code may know which registers its own functions keep or give back.
        if contract.caller.is_some() {
            let result = contract.prototype.as_ref().map(|it| it.result.as_ref());
            let is_sure = result.is_some_and(|it| {
                it.is_none_or(|it| it.layout.class == TypeClass::Integer && is_plain(&it.layout))
            });
            let kept = if is_sure { contract.result.registers } else { RESULTS };
            registers.mark_unset((callee.written | caller.own) & ARGUMENTS & !kept);
        } else if !is_hand_written {
            registers.mark_unset(callee.written & ARGUMENTS & !RESULTS);
        }
        if !is_hand_written {
            registers.history.own &= !ARGUMENTS;
        }
        // What it kept of registers that it was not given is dead.
        self.shadow
            .drop_copies(crossing.sp.plus(abi.argument_offset(0)), abi.word() * REGISTER_WORDS);
        Some(crossing)
    }

    /// Control has come back from the youngest frame.
    pub(super) fn leave(&mut self, frame: Frame, step: &Executing, view: &View<'_>) {
        let (callee, caller) = (self.thread.registers.history, frame.callers_history);
        let is_thunk = step.reads(Reg::O7) && step.written.is_some_and(|it| it != Reg::O7);
        let is_hand_written = view.is_hand_written(frame.entry.site);
        let Some(mut crossing) = self.hand_back(&frame, is_thunk, is_hand_written, view.abi) else {
            return;
        };
        let contract = &self.contracts[crossing.contract as usize];
        if contract.is_mixed {
            let contract = contract.clone();
            // The callee owned the array, so the next call must fill it again.
            let words = contract.prototype.as_ref().map_or(0, |it| it.words).max(REGISTER_WORDS);
            let array = crossing.sp.plus(view.abi.argument_offset(0));
            self.shadow.fill(array..array.plus(words * view.abi.word()), true);
            // A result that was passed in and never touched was not put there for the caller.
            let registers = &mut self.thread.registers;
            let others =
                contract.result.disputable & !callee.written & !contract.arguments.registers;
            registers.unset |= others;
            self.hold_to(&contract, &contract.result, RESULTS, &mut crossing, view);
        }
        if view.course.is_some() {
            self.note_overwritten(
                caller.own & callee.written & !callee.taken,
                crossing.callee,
                view,
            );
        }
        self.thread.note_return(crossing);
    }
}

/// What the value in a place shows.
fn deviation_in(
    share: &Share,
    contract: &Contract,
    sp: Addr,
    view: &View<'_>,
) -> Option<Deviation> {
    let passed = contract.passed(share.owner)?;
    if passed.has_long_double && contract.long_doubles.is_some() {
        return Some(Deviation::LongDouble(share.owner));
    }
    let (layout, value) = (&passed.layout, value_at(share.place, sp, view)?);
    match passed.passing {
        // A transparent union travels as its first member, and DWARF does not mark one.
        _ if layout.class == TypeClass::Union && layout.size == view.abi.word() => None,
        Passing::Reference(_) | Passing::StructPointer => {
            let is_address = view.memory.check(Access::Load, value, layout.size.min(16)).is_ok();
            (share.has_data && !is_address).then_some(Deviation::NoAddress(share.owner))
        }
        Passing::Parts(_) if layout.class == TypeClass::ComplexInteger => {
            let inside = bits_of_bytes(share.bytes);
            let outside = view.abi.address(!inside).0;
            if share.owner > 0 && (sp..view.fp()).contains(&value) {
                return Some(Deviation::Address(share.owner));
            }
            let is_elsewhere =
                value.0 & inside == 0 && ![0, outside].contains(&(value.0 & outside));
            is_elsewhere.then_some(Deviation::WrongEnd(share.owner))
        }
        Passing::Parts(_) => None,
    }
}

/// The registers of a mask as the caller names them, with rows of floats joined.
pub fn names(mask: Mask) -> Vec<String> {
    let outs = numbers(mask & !FLOATS & !bit(Reg::G0)).map(|it| Reg::new(it as u8).to_string());
    let floats: Vec<usize> = numbers(mask >> FIRST_FLOAT).collect();
    let rows = floats.chunk_by(|a, b| a + 1 == *b).map(|row| match row {
        [first, .., last] => format!("%f{first}-%f{last}"),
        _ => format!("%f{}", row[0]),
    });
    outs.chain(rows).collect()
}

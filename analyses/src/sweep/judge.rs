//! Compares one walk with the true stack.

use std::hash::{Hash, Hasher};

use sparcwalk_isa::{Abi, Addr, Op, Reg};
use sparcwalk_simulator::{FrameRole, Machine, ThreadView, TrueFrame};
use sparcwalk_walker::{Home, Target, printable};

use super::{
    Cause, Failure, LoadedCode, PcConvention, Refusal, Row, ShownFrame, Trace, WalkedFrame,
    WalkedPc, WalkedSp, damage::Damage, walker::RefusalKind,
};
use crate::guest::instruction;

/// The registers that are compared: all of a window but `%i7`, which the next pc stands for.
const COMPARED: usize = 15;
/// A failure shows this many rows before its first difference, and this many in all.
const ROWS_BEFORE: usize = 3;
const ROWS: usize = 10;
/// This many of the youngest frames vote on a walker's convention.
const VOTERS: usize = 16;

/// How a walk first falls short.
pub(crate) struct Miss {
    pub cause: Cause,
    /// How many of the walk's frames are true before that.
    pub frame: usize,
    detail: Detail,
    damage: Option<Box<Damage>>,
}

impl Miss {
    /// The same miss, by a walker that was exact before the damage.
    pub fn under(self, damage: Damage) -> Miss {
        let cause = match self.cause {
            Cause::Refused(_) | Cause::Loop | Cause::Crash | Cause::StrayRead => self.cause,
            _ => Cause::AcceptsDamage,
        };
        Miss { cause, damage: Some(Box::new(damage)), ..self }
    }

    /// Takes in the damage or the crash, less its numbers. `false` if there is neither.
    pub fn hash_detail(&self, hasher: &mut impl Hasher) -> bool {
        match (&self.damage, &self.detail) {
            (Some(damage), _) => damage.kind().hash(hasher),
            (None, Detail::Text(text)) => {
                let words = text.split(|it: char| !it.is_alphanumeric());
                words.filter(|it| !it.starts_with(char::is_numeric)).for_each(|it| it.hash(hasher));
            }
            _ => return false,
        }
        true
    }
}

enum Detail {
    None,
    Register { reg: Reg, walked: Option<u64>, truth: u64 },
    Text(String),
}

#[derive(Default)]
pub(crate) struct Judge {
    trace: Trace,
    truth: Vec<TrueFrame>,
    /// The true frames that come before the walk's first.
    skipped: usize,
    /// What the walk is held to.
    pub convention: PcConvention,
    /// The true calls that a struct's size word follows, if that matters.
    struct_calls: Vec<Addr>,
}

impl Judge {
    /// Gives an empty trace for a walk that should find `depth` frames.
    #[inline]
    pub fn begin(&mut self, depth: usize) -> &mut Trace {
        self.trace.restart(depth);
        self.skipped = 0;
        &mut self.trace
    }

    #[inline]
    pub fn walked(&self) -> &[WalkedFrame] {
        &self.trace.frames
    }

    /// Takes in the true frames that the walk must have given.
    pub fn take_truth(&mut self, thread: &ThreadView, depth: usize) {
        self.truth.clear();
        self.truth.extend(thread.true_frames().take(depth));
    }

    /// Whether the frames of a walk are plainly the youngest true ones. If not, they may still be.
    #[inline]
    pub fn is_true_so_far(&self, thread: &ThreadView) -> bool {
        let (abi, current) = (Abi::of(thread.arch()), thread.live_window(0).map(Home::Live));
        let is_true = |(index, (walked, truth)): (usize, (&WalkedFrame, TrueFrame))| {
            let has_registers = |home| match thread.true_registers(index) {
                Some(registers) => holds(thread, home, abi, &registers),
                None => true,
            };
            self.agree(walked, &truth)
                && (index == 0 && walked.window == current
                    || walked.window.is_none_or(has_registers))
        };
        self.trace.frames.iter().zip(thread.true_frames()).enumerate().all(is_true)
            && (self.trace.registers.is_empty() || self.compare_registers(thread).is_ok())
    }

    /// Whether the verdict on the walk depends on a convention. If so, gets ready to apply one,
    /// and adds to the `votes` for each of [`PcConvention::STRICT`].
    #[inline]
    pub fn needs_convention(&mut self, thread: &ThreadView, votes: &mut [u64; 3]) -> bool {
        if !self.trace.frames.iter().any(|it| matches!(it.pc, WalkedPc::AtOrReturn(_))) {
            return false;
        }
        let has_size_word = |call: &Addr| {
            let word = instruction(thread, call.plus(8));
            Abi::of(thread.arch()) == Abi::Bits32 && word.is_some_and(|it| it.op() == Op::Unimp)
        };
        let calls = self.truth.iter().filter(|it| it.role == FrameRole::Calling).map(|it| it.pc);
        self.struct_calls = calls.clone().filter(has_size_word).collect();
        for (convention, votes) in PcConvention::STRICT.into_iter().zip(votes) {
            let follows = |walked: &&WalkedFrame| {
                let mut calls = calls.clone().take(VOTERS);
                calls.any(|call| self.is_call(walked.pc.address(), call, convention))
            };
            *votes += self.trace.frames.iter().take(VOTERS).skip(1).filter(follows).count() as u64;
        }
        true
    }

    fn is_call(&self, pc: Addr, call: Addr, convention: PcConvention) -> bool {
        convention.allows(pc.since(call), || self.struct_calls.contains(&call))
    }

    #[inline]
    fn agree(&self, walked: &WalkedFrame, truth: &TrueFrame) -> bool {
        self.pcs_agree(walked.pc, truth, self.convention)
            && match walked.sp {
                WalkedSp::Unknown => true,
                WalkedSp::At(sp) => sp == truth.sp,
                WalkedSp::Extended(sp, end) => (sp..end).contains(&truth.sp),
            }
    }

    #[inline]
    fn pcs_agree(&self, walked: WalkedPc, truth: &TrueFrame, convention: PcConvention) -> bool {
        match (walked, truth.role) {
            (WalkedPc::AtOrReturn(pc), FrameRole::Calling) => {
                self.is_call(pc, truth.pc, convention)
            }
            // No call made this frame, and it may be executing.
            (WalkedPc::AtOrReturn(pc), FrameRole::Signal) => {
                self.is_call(pc, truth.pc, PcConvention::Any)
            }
            _ => walked.address() == truth.pc,
        }
    }

    /// All that is asked of a walk in transit.
    #[inline]
    pub fn survives(&self, end: &Result<(), Refusal>) -> Result<(), Miss> {
        let (cause, detail) = match end {
            Err(Refusal(RefusalKind::Looped)) => (Cause::Loop, Detail::None),
            Err(Refusal(RefusalKind::Crashed(how))) => (Cause::Crash, Detail::Text(printable(how))),
            _ => return Ok(()),
        };
        Err(Miss { detail, ..self.miss(cause) })
    }

    pub fn miss(&self, cause: Cause) -> Miss {
        Miss { cause, frame: self.true_prefix(), detail: Detail::None, damage: None }
    }

    /// Registers are compared too, if there is a `thread` to read them from.
    pub fn compare(
        &mut self,
        thread: Option<&ThreadView>,
        end: Result<(), Refusal>,
    ) -> Result<(), Miss> {
        if let Some(first) = self.trace.frames.first().filter(|_| self.trace.skips_youngest) {
            self.skipped =
                self.truth.iter().position(|truth| self.agree(first, truth)).unwrap_or(0);
        }
        self.survives(&end)?;
        let mut frame = self.true_prefix();
        while thread.is_some_and(|thread| self.step_past_trap(frame, thread)) {
            frame = self.true_prefix();
        }
        let miss = |cause| Err(self.miss(cause));
        if frame < self.trace.frames.len() {
            return miss(self.classify(frame));
        }
        thread.map_or(Ok(()), |thread| self.compare_registers(thread))?;
        match end {
            Err(Refusal(RefusalKind::Refused(reason))) => miss(Cause::Refused(reason)),
            _ if frame < self.truth().len() => miss(Cause::ShortStack),
            _ => Ok(()),
        }
    }

    /// A frame that a trap instruction interrupted stands as truly just past it, where a handler
    /// may have moved its pc. Moves the true `frame` there, if the walk has.
    fn step_past_trap(&mut self, frame: usize, thread: &ThreadView) -> bool {
        let pair = self.trace.frames.get(frame).zip(self.truth.get_mut(self.skipped + frame));
        let Some((walked, truth)) = pair else { return false };
        let is_past = truth.role == FrameRole::Interrupted
            && walked.pc.address() == truth.pc.plus(4)
            && instruction(thread, truth.pc)
                .is_some_and(|it| matches!(it.op(), Op::Ticc | Op::Tcc));
        if is_past {
            truth.pc = truth.pc.plus(4);
        }
        is_past
    }

    fn truth(&self) -> &[TrueFrame] {
        &self.truth[self.skipped..]
    }

    #[inline]
    fn true_prefix(&self) -> usize {
        let pairs = self.trace.frames.iter().zip(self.truth());
        pairs.take_while(|(walked, truth)| self.agree(walked, truth)).count()
    }

    /// How many true frames the walk leaves out just before its false `frame`, if that explains it.
    fn left_out(&self, frame: usize) -> Option<usize> {
        let walked = self.trace.frames.get(frame)?;
        self.truth().get(frame..)?.iter().position(|truth| self.agree(walked, truth))
    }

    fn classify(&self, frame: usize) -> Cause {
        let (walked, Some(truth)) = (&self.trace.frames[frame..], self.truth().get(frame)) else {
            return Cause::ExtraFrame;
        };
        let agrees = |convention| self.pcs_agree(walked[0].pc, truth, convention);
        if !agrees(self.convention) && agrees(PcConvention::Any) {
            Cause::MixedPcs
        } else if walked.get(1).is_some_and(|next| self.agree(next, truth)) {
            Cause::ExtraFrame
        } else if self.left_out(frame).is_some() {
            Cause::MissingFrame
        } else if agrees(self.convention) {
            Cause::WrongSp
        } else {
            Cause::WrongPc
        }
    }

    fn compare_registers(&self, thread: &ThreadView) -> Result<(), Miss> {
        let abi = Abi::of(thread.arch());
        let mask = abi.address(u64::MAX).0;
        let miss = |frame, reg, walked: Option<u64>, truth: u64| Miss {
            cause: Cause::WrongRegister,
            frame,
            detail: Detail::Register { reg, walked, truth: truth & mask },
            damage: None,
        };
        for (frame, walked) in self.trace.frames.iter().enumerate() {
            let Some(home) = walked.window else { continue };
            let Some(truth) = thread.true_registers(self.skipped + frame) else { continue };
            if !holds(thread, home, abi, &truth) {
                let found = |slot: usize| home.locate(Reg::new(16 + slot as u8), abi).read(thread);
                let differs =
                    |slot: &usize| found(*slot).is_none_or(|it| (it ^ truth[*slot]) & mask != 0);
                let slot = (0..COMPARED).find(differs).unwrap_or(0);
                let walked = found(slot).map(|value| value & mask);
                return Err(miss(frame, Reg::new(16 + slot as u8), walked, truth[slot]));
            }
        }
        for &(frame, reg, value) in &self.trace.registers {
            let Some(truth) = thread.true_registers(self.skipped + frame) else { continue };
            let slot = reg.number() - 16;
            if slot < COMPARED && (value ^ truth[slot]) & mask != 0 {
                return Err(miss(frame, reg, Some(value & mask), truth[slot]));
            }
        }
        Ok(())
    }

    /// The pc of the last frame that the walk got right, which is the one that it failed to leave.
    pub fn place(&self, miss: &Miss) -> Addr {
        self.truth().get(miss.frame.saturating_sub(1)).map_or(Addr(0), |frame| frame.pc)
    }

    /// The true frames, and the one to blame. That is the same, unless pcs alone cannot tell which
    /// frame of a recursion is missing or extra: then it is the youngest that may be.
    pub fn blamed(&self, miss: &Miss) -> (&[TrueFrame], usize) {
        let (walked_gap, true_gap) = self.gaps(miss);
        let fits_after_gap = |frame: &usize| {
            let pair =
                self.trace.frames.get(frame + true_gap).zip(self.truth().get(frame + walked_gap));
            walked_gap != true_gap && pair.is_some_and(|(walked, truth)| self.agree(walked, truth))
        };
        let frame = (1..miss.frame).rev().take_while(fits_after_gap).last().unwrap_or(miss.frame);
        (&self.truth, self.skipped + frame.saturating_sub(1))
    }

    /// How many frames the walk lacks at the miss, and how many the truth does.
    fn gaps(&self, miss: &Miss) -> (usize, usize) {
        match miss.cause {
            Cause::ExtraFrame => (0, 1),
            Cause::MissingFrame => (self.left_out(miss.frame).unwrap_or(0), 0),
            _ => (0, 0),
        }
    }

    /// The walk beside the truth, lined up so that one frame too many or too few is one row.
    pub fn explain(&self, miss: Miss, machine: &Machine, code: &LoadedCode) -> Failure {
        let (walked, truth, frame) = (&self.trace.frames, self.truth(), miss.frame);
        let (walked_gap, true_gap) = self.gaps(&miss);
        let index = |row: usize, gap: usize, count: usize| {
            let index = if row < frame { Some(row) } else { row.checked_sub(gap) };
            index.filter(|index| *index < count && (row < frame || *index >= frame))
        };
        let show = |frame, pc: Addr, sp: Option<Addr>| ShownFrame {
            frame,
            pc: pc.to_string(),
            sp: sp.map(|sp| sp.to_string()),
            place: code.describe(pc),
        };
        let row = |row| {
            let left = index(row, walked_gap, walked.len());
            let right = index(row, true_gap, truth.len());
            (left.is_some() || right.is_some()).then(|| Row {
                agrees: left.zip(right).is_some_and(|(l, r)| self.agree(&walked[l], &truth[r])),
                walked: left.map(|at| show(at, walked[at].pc.address(), lowest(walked[at].sp))),
                truth: right.map(|at| show(at, truth[at].pc, Some(truth[at].sp))),
            })
        };
        let pc = machine.thread().pc();
        Failure {
            function: code.routine_name(self.place(&miss)),
            points: 1,
            step: machine.stats().instructions,
            thread: machine.thread().id(),
            pc: pc.to_string(),
            place: code.describe(pc),
            frame,
            message: message(&miss),
            damage: miss.damage.map(|damage| damage.to_string()),
            cause: miss.cause,
            walked_depth: walked.len(),
            true_depth: truth.len(),
            rows: (frame.saturating_sub(ROWS_BEFORE)..).map_while(row).take(ROWS).collect(),
        }
    }
}

fn message(Miss { cause, frame, detail, .. }: &Miss) -> String {
    match detail {
        Detail::None => cause.meaning(*frame),
        Detail::Text(text) => format!("{}: {text}", cause.meaning(*frame)),
        Detail::Register { reg, walked, truth } => {
            let walked = walked.map_or("unreadable".to_owned(), |value| format!("{value:#x}"));
            format!("{reg} of frame {frame} is {truth:#x}, but the walk has it {walked}")
        }
    }
}

fn lowest(sp: WalkedSp) -> Option<Addr> {
    match sp {
        WalkedSp::Unknown => None,
        WalkedSp::At(sp) | WalkedSp::Extended(sp, _) => Some(sp),
    }
}

/// Whether the window at `home` has the true registers.
#[inline]
fn holds(thread: &ThreadView, home: Home, abi: Abi, truth: &[u64; 16]) -> bool {
    fn difference<T: Copy>(found: &[T; 16], truth: &[u64; 16], value: impl Fn(T) -> u64) -> u64 {
        (0..COMPARED).fold(0, |bits, slot| bits | value(found[slot]) ^ truth[slot])
    }
    let bits = match (home, abi) {
        (Home::Live(window), _) => {
            Some(difference(&thread.window_registers(window), truth, |it| it))
        }
        (Home::Spilled(sp), Abi::Bits32) => {
            let mut words = [[0; 4]; 16];
            let is_read = thread.read(sp, words.as_flattened_mut());
            is_read.then(|| difference(&words, truth, |word| u32::from_be_bytes(word).into()))
        }
        (Home::Spilled(sp), Abi::Bits64) => {
            let mut words = [[0; 8]; 16];
            let is_read = thread.read(sp, words.as_flattened_mut());
            is_read.then(|| difference(&words, truth, u64::from_be_bytes))
        }
    };
    bits.is_some_and(|bits| abi.address(bits) == Addr(0))
}

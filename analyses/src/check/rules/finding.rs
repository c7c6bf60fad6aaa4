//! What the rules report.

use rustc_hash::FxHashMap;
use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Machine, TrueStack};

use super::{CheckRule, FrameSize, step::View};

/// The most frames that a finding keeps, from the youngest.
const BACKTRACE_LIMIT: usize = 64;
/// The most findings that are kept.
const FINDING_LIMIT: usize = 1000;

/// A rule that one instruction breaks. It becomes a [`crate::check::Violation`].
#[derive(Clone)]
pub struct Finding {
    pub rule: CheckRule,
    /// The instruction, when it first broke the rule.
    pub culprit: Culprit,
    pub thread: u32,
    /// The `%l1` of each frame, by which an interpreted one is placed; or nothing, if that is not known.
    pub bytecode_pointers: Vec<Addr>,
    pub message: String,
    /// How many times it broke the rule.
    pub count: u64,
    /// The `save` whose frame is too small, if that is the cause.
    pub save: Option<Addr>,
}

impl Finding {
    fn new(rule: CheckRule, culprit: Culprit, thread: u32, message: String) -> Finding {
        Finding {
            rule,
            culprit,
            thread,
            bytecode_pointers: Vec::new(),
            message,
            count: 1,
            save: None,
        }
    }

    /// Blames the instruction that `machine` executes next.
    pub fn here(rule: CheckRule, machine: &Machine, message: String) -> Finding {
        let thread = machine.thread();
        let backtrace: Vec<Addr> =
            thread.true_frames().take(BACKTRACE_LIMIT).map(|it| it.pc).collect();
        let mark = Mark {
            pc: machine.hardware.cpu.pc,
            step: machine.stats().instructions,
            depth: thread.truth().map_or(0, TrueStack::depth),
            caller: backtrace.get(1).copied(),
        };
        let bytecode_pointers =
            (0..BACKTRACE_LIMIT).map_while(|it| thread.bytecode_pointer(it)).collect();
        Finding {
            bytecode_pointers,
            ..Finding::new(rule, Culprit { mark, backtrace }, thread.id(), message)
        }
    }

    pub fn pc(&self) -> Addr {
        self.culprit.mark.pc
    }
}

/// An instruction that may yet be blamed. It is cheap, and good until its caller has returned.
#[derive(Clone, Copy)]
pub struct Mark {
    pub pc: Addr,
    pub step: u64,
    pub depth: usize,
    /// Where the next older frame waits.
    pub caller: Option<Addr>,
}

/// A mark with its backtrace, which outlives its frames.
#[derive(Clone)]
pub struct Culprit {
    pub mark: Mark,
    /// The pcs of the true frames, youngest first.
    pub backtrace: Vec<Addr>,
}

impl Culprit {
    pub(super) fn new(mark: Mark, view: &View<'_>) -> Culprit {
        let mut culprit = Culprit { mark, backtrace: Vec::new() };
        culprit.renew(mark, view);
        culprit
    }

    /// Becomes the culprit of another mark.
    pub(super) fn renew(&mut self, mark: Mark, view: &View<'_>) {
        let older = (0..mark.depth.saturating_sub(2).min(view.truth.depth())).rev();
        let older = older.map(|index| match index + 1 == view.truth.depth() {
            true => view.truth.last_return(),
            false => view.truth.frame(index, view.cpu).pc,
        });
        let backtrace = [mark.pc].into_iter().chain(mark.caller).chain(older);
        self.mark = mark;
        self.backtrace.clear();
        self.backtrace.extend(backtrace.take(BACKTRACE_LIMIT));
    }
}

#[derive(Clone, Default)]
pub struct Findings {
    /// One for each rule and instruction, in the order found. A few are found late, when control
    /// lands, so that is not always the order of their steps.
    pub list: Vec<Finding>,
    by_place: FxHashMap<(CheckRule, Addr), usize>,
    /// How often a rule was broken at a place that the list had no room for.
    pub unlisted: u64,
    /// By the address of their `save`.
    frame_sizes: FxHashMap<Addr, FrameSize>,
}

impl Findings {
    #[cold]
    pub(super) fn report(
        &mut self,
        rule: CheckRule,
        mark: Mark,
        view: &View<'_>,
        message: impl FnOnce() -> String,
    ) {
        if self.is_news(rule, mark.pc) {
            self.blame(rule, Culprit::new(mark, view), view, message());
        }
    }

    /// Takes in what one frame of the `save` at `pc` has been seen to need.
    #[inline]
    pub fn note_frame(&mut self, pc: Addr, seen: FrameSize) {
        let known = self.frame_sizes.entry(pc).or_insert(seen);
        known.size = known.size.min(seen.size);
        (known.fixed, known.locals) = (known.fixed.max(seen.fixed), known.locals.max(seen.locals));
    }

    /// The size of the frames of the `save` that a finding names, as the run so far has shown it.
    pub fn frame_size(&self, finding: &Finding) -> Option<FrameSize> {
        self.frame_sizes.get(&finding.save?).copied()
    }

    /// Gives the frame of `save` as the cause of what has just been found at `mark`.
    pub fn trace_to_frame(&mut self, mark: Mark, save: Addr) {
        use CheckRule::{BelowSp, FrameTooSmall, SaveAreaStore, StaleSaveArea};
        for rule in [FrameTooSmall, SaveAreaStore, StaleSaveArea, BelowSp] {
            if let Some(index) = self.by_place.get(&(rule, mark.pc))
                && self.list[*index].culprit.mark.step == mark.step
            {
                self.list[*index].save = Some(save);
            }
        }
    }

    /// Counts a finding unless it is to be listed.
    fn is_news(&mut self, rule: CheckRule, pc: Addr) -> bool {
        match self.by_place.get(&(rule, pc)) {
            Some(index) => self.list[*index].count += 1,
            None if self.list.len() == FINDING_LIMIT => self.unlisted += 1,
            None => return true,
        }
        false
    }

    /// Takes a finding that is whole already.
    pub fn add(&mut self, finding: Finding) {
        if self.is_news(finding.rule, finding.pc()) {
            self.by_place.insert((finding.rule, finding.pc()), self.list.len());
            self.list.push(finding);
        }
    }

    pub(super) fn blame(
        &mut self,
        rule: CheckRule,
        culprit: Culprit,
        view: &View<'_>,
        message: String,
    ) {
        self.add(Finding::new(rule, culprit, view.thread.id, message));
    }
}

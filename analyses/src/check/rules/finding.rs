//! What the rules report.

use rustc_hash::FxHashMap;
use sparcwalk_isa::Addr;
use sparcwalk_simulator::Machine;

use super::{CheckRule, FrameSize, step::View};

/// The most frames that a finding keeps, from the youngest.
const BACKTRACE_LIMIT: usize = 64;
/// The most findings that are kept.
const FINDING_LIMIT: usize = 1000;

/// A rule that one instruction breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule.
    pub rule: CheckRule,
    /// The instruction at fault.
    pub pc: Addr,
    /// How many instructions had executed when it first broke the rule.
    pub step: u64,
    /// The thread in which it did.
    pub thread: u32,
    /// The pcs of the true frames then, youngest first, up to 64.
    pub backtrace: Vec<Addr>,
    /// The `%l1` of each, by which an interpreted frame is placed; or nothing, if that is not known.
    pub bytecode_pointers: Vec<Addr>,
    /// How many frames there were.
    pub depth: usize,
    /// What went wrong, in plain words.
    pub message: String,
    /// How many times it broke the rule.
    pub count: u64,
    /// The `save` whose frame is too small, if that is the cause.
    pub save: Option<Addr>,
}

impl Finding {
    /// Blames the instruction that `machine` executes next.
    pub fn here(rule: CheckRule, machine: &Machine, message: String) -> Finding {
        let thread = machine.thread();
        let pcs = thread.true_frames().map(|frame| frame.pc);
        Finding {
            rule,
            pc: machine.hardware.cpu.pc,
            step: machine.stats().instructions,
            thread: thread.id(),
            backtrace: pcs.take(BACKTRACE_LIMIT).collect(),
            bytecode_pointers: (0..BACKTRACE_LIMIT)
                .map_while(|it| thread.bytecode_pointer(it))
                .collect(),
            depth: machine.hardware.thread.truth.as_ref().map_or(0, |truth| truth.depth()),
            message,
            count: 1,
            save: None,
        }
    }
}

/// An instruction that may yet be blamed. It is cheap, and good until its caller has returned.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub pc: Addr,
    pub step: u64,
    pub depth: usize,
    /// Where the next older frame waits.
    pub caller: Option<Addr>,
}

/// A mark with its backtrace, which outlives its frames.
#[derive(Clone)]
pub(super) struct Culprit {
    pub mark: Mark,
    backtrace: Vec<Addr>,
}

impl Culprit {
    pub fn new(mark: Mark, view: &View<'_>) -> Culprit {
        let mut culprit = Culprit { mark, backtrace: Vec::new() };
        culprit.renew(mark, view);
        culprit
    }

    /// Becomes the culprit of another mark.
    pub fn renew(&mut self, mark: Mark, view: &View<'_>) {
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
pub(super) struct Findings {
    list: Vec<Finding>,
    by_place: FxHashMap<(CheckRule, Addr), usize>,
    /// How often a rule was broken at a place that the list had no room for.
    pub unlisted: u64,
    /// By the address of their `save`.
    frame_sizes: FxHashMap<Addr, FrameSize>,
}

impl Findings {
    pub fn all(&self) -> &[Finding] {
        &self.list
    }

    #[cold]
    pub fn report(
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

    pub fn frame_size(&self, save: Addr) -> Option<FrameSize> {
        self.frame_sizes.get(&save).copied()
    }

    /// Gives the frame of `save` as the cause of what has just been found at `mark`.
    pub fn trace_to_frame(&mut self, mark: Mark, save: Addr) {
        use CheckRule::{BelowSp, FrameTooSmall, SaveAreaStore, StaleSaveArea};
        for rule in [FrameTooSmall, SaveAreaStore, StaleSaveArea, BelowSp] {
            if let Some(index) = self.by_place.get(&(rule, mark.pc))
                && self.list[*index].step == mark.step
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
        if self.is_news(finding.rule, finding.pc) {
            self.by_place.insert((finding.rule, finding.pc), self.list.len());
            self.list.push(finding);
        }
    }

    pub fn blame(&mut self, rule: CheckRule, culprit: Culprit, view: &View<'_>, message: String) {
        let Culprit { mark: Mark { pc, step, depth, .. }, backtrace } = culprit;
        let (thread, bytecode_pointers, count) = (view.thread.id, Vec::new(), 1);
        self.add(Finding {
            rule,
            pc,
            step,
            thread,
            backtrace,
            bytecode_pointers,
            depth,
            message,
            count,
            save: None,
        });
    }
}

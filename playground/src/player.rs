//! Moves a run to any step, from checkpoints, and describes it there.
//!
//! A moment's index is its step. That of a fault is one more, as it takes no instruction.

use std::mem;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sparcwalk_isa::{Addr, Hex};
use sparcwalk_session::{Checkpoints, Grants, Run};
use sparcwalk_simulator::Breakpoints;
use sparcwalk_view::{Effects, Moments};
use sparcwalk_walker::Target;

use crate::{
    audit::Audit,
    edit::Edit,
    error::Refusal,
    position::{MOST_OUTPUT_BYTES, Outside, Position},
};

/// The most steps that one request takes towards a far goal, so that the reader can stop it.
const STRIDE: u64 = 1 << 20;
/// Start-up code that has not reached `main` by then is shown from its start.
const MOST_START_UP_STEPS: u64 = 2_000_000;

/// Which of the steps that a scan passes it reports.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    /// Those with at most this many frames.
    Depth(usize),
    /// Those at which one of these lines begins, each with its file's name.
    Lines(Vec<(String, u32)>),
}

/// What keeps the run from going past its furthest step.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Limit {
    Input,
    Exit,
    Fault,
}

pub struct Player {
    now: Position,
    start: Position,
    /// Where a page begins: at `main`, if what comes before has no source.
    first: u64,
    /// The furthest step that is known to be reached.
    furthest: u64,
    limit: Option<Limit>,
    checkpoints: Checkpoints<Position>,
    outside: Outside,
    audit: Audit,
    moments: Moments,
    /// How much of the console the page has.
    sent: usize,
}

impl Player {
    pub fn new(run: Run<'static>, grants: Grants) -> Player {
        let start = Position::new(run);
        Player {
            now: start.clone(),
            first: first_step(start.clone()),
            furthest: 0,
            limit: None,
            checkpoints: Checkpoints::new(0, start.clone()),
            outside: Outside::default(),
            audit: Audit::new(start.clone()),
            moments: Moments::new(grants),
            sent: 0,
            start,
        }
    }

    pub fn give_input(&mut self, text: &str, ends: bool) -> Value {
        self.outside.input.extend(text.bytes());
        self.outside.has_input_ended |= ends;
        self.limit.take_if(|limit| *limit == Limit::Input);
        Value::Null
    }

    /// Changes the run at `step`. What came after that, later edits included, is forgotten.
    pub fn edit(&mut self, step: u64, edit: Edit) -> Result<Value, Refusal> {
        self.go_to(step);
        if self.now.step() != step || !self.now.can_go_on() {
            return Err(Refusal::RunIsOver);
        }
        let mut edited = self.now.clone();
        while edited.take_edit(&self.outside).is_some() {}
        edit.apply(&mut edited.run)?;
        self.outside.edits.retain(|(at, _)| *at <= step);
        self.outside.edits.push((step, edit));
        self.outside.console.truncate(self.now.shown);
        self.checkpoints.drop_after(step);
        (self.furthest, self.limit, self.sent) = (step, None, self.sent.min(self.now.shown));
        self.audit = Audit::new(self.start.clone());
        Ok(Value::Null)
    }

    /// Goes part of the way to a step, and says whether it is now near.
    pub fn approach(&mut self, step: u64) -> bool {
        let step = self.within_limit(step);
        self.restore_before(step);
        let is_near = step - self.now.step() <= STRIDE;
        if !is_near {
            self.advance(self.now.step() + STRIDE, &mut |_, _| (), false);
        }
        is_near
    }

    fn within_limit(&self, step: u64) -> u64 {
        if self.limit.is_some() { step.min(self.furthest) } else { step }
    }

    fn restore_before(&mut self, step: u64) {
        let (kept, position) = self.checkpoints.latest(step).expect("the start is always kept");
        if !(kept..=step).contains(&self.now.step()) || self.now.has_faulted() {
            self.now = position.clone();
        }
    }

    /// Halves the distance each time, so that the next step back is short too.
    fn go_to(&mut self, step: u64) {
        self.restore_before(self.within_limit(step));
        while self.now.step() < self.within_limit(step) {
            let (at, step) = (self.now.step(), self.within_limit(step));
            let next = if step - at > 2 * self.now.checkpoint_spacing() {
                at + (step - at) / 2
            } else {
                step
            };
            self.advance(next, &mut |_, _| (), false);
        }
    }

    /// Goes on to `last` or to the limit, and shows `visit` each pause, or else `each_step`.
    fn advance(
        &mut self,
        last: u64,
        visit: &mut dyn FnMut(&mut Player, &Position),
        each_step: bool,
    ) {
        let last = self.within_limit(last);
        let mut ahead = self.now.clone();
        while ahead.step() < last && ahead.can_go_on() {
            let step = ahead.step();
            ahead.resume(if each_step { step + 1 } else { last }, &mut self.outside, &mut ());
            if ahead.step() > step && !ahead.is_starved {
                visit(self, &ahead);
            }
        }
        if ahead.is_starved {
            (ahead, self.limit) =
                (self.before_read(self.now.clone(), ahead.step()), Some(Limit::Input));
        } else if ahead.has_faulted() {
            // The step before a fault is a moment of its own, from which the run has yet to fail.
            let (step, mut again) = (ahead.step(), self.now.clone());
            again.run_to(step, &mut self.outside, &mut ());
            (ahead, self.limit) = (again, Some(Limit::Fault));
        } else if !ahead.can_go_on() {
            self.limit = Some(Limit::Exit);
        }
        self.furthest = self.furthest.max(ahead.step());
        self.now = ahead;
        let is_far = |(kept, _): (u64, _)| self.now.step() - kept >= self.now.checkpoint_spacing();
        if self.now.can_go_on() && self.checkpoints.latest(self.now.step()).is_some_and(is_far) {
            let mut kept = self.now.clone();
            kept.run.set_breakpoints(&Breakpoints::default());
            self.checkpoints.keep(kept.step(), kept);
        }
    }

    /// The last position that wants no more input, which lies between `fed` and step `starved`.
    fn before_read(&mut self, mut fed: Position, mut starved: u64) -> Position {
        starved += 1;
        while starved - fed.step() > 1 {
            let (middle, mut trial) = (fed.step().midpoint(starved), fed.clone());
            trial.run_to(middle, &mut self.outside, &mut ());
            if trial.is_starved { starved = middle } else { fed = trial }
        }
        fed
    }

    /// `Scan` in `web/types.d.ts`: those of the steps after `from`, up to `to`, that pass a filter.
    pub fn scan(&mut self, from: u64, to: u64, filter: &Filter) -> Value {
        self.go_to(from);
        let (breakpoints, deepest): (Breakpoints, _) = match filter {
            Filter::Depth(depth) => (Breakpoints::default(), Some(*depth)),
            Filter::Lines(lines) => {
                let addresses = |(file, line): &(String, u32)| {
                    self.now.run.sources.addresses_of_line(file, *line)
                };
                (lines.iter().flat_map(addresses).collect(), None)
            }
        };
        let (mut places, mut counts) = (Vec::new(), self.now.run.machine.stats());
        let mut visit = |player: &mut Player, at: &Position| {
            let (thread, stats) = (at.run.machine.thread(), at.run.machine.stats());
            let old = mem::replace(&mut counts, stats);
            if deepest.is_some_and(|it| thread.true_depth() <= it)
                || breakpoints.contains(thread.pc())
            {
                let step = stats.instructions;
                let events =
                    u64::from(stats.spills > old.spills) | u64::from(stats.fills > old.fills) << 1;
                let spot = player.moments.spot(&at.run);
                let (id, depth) = (thread.id().into(), thread.true_depth() as u64);
                places.extend([step, id, depth, spot as u64, events]);
            }
        };
        self.now.run.set_breakpoints(&breakpoints);
        self.advance(to, &mut visit, deepest.is_some());
        self.now.run.set_breakpoints(&Breakpoints::default());
        let stats = self.now.run.machine.stats();
        json!({
            "places": places,
            "end": [stats.instructions, self.now.run.machine.thread().true_depth(), stats.spills, stats.fills],
            "tables": self.moments.take_tables(),
            "extent": self.extent(),
        })
    }

    /// `Shown` in `web/types.d.ts`. The last two of its patches give the moment and the one before.
    pub fn show(&mut self, index: u64, memory: Option<Hex>) -> Value {
        // One step more tells whether this is the last, and whether it waits for input.
        if index >= self.furthest {
            self.go_to(index.saturating_sub(2));
            let here = self.now.clone();
            self.go_to(index + 1);
            self.now = here;
        }
        let index = index.clamp(self.first.min(self.last()), self.last());
        let step = index.min(self.furthest);
        // The step before that tells whether the next is in a delay slot.
        self.go_to(step.saturating_sub(2).max(self.first.min(step)));
        for address in
            memory.iter().flat_map(|it| [0, 128, 191].map(|offset| Addr(it.0).plus(offset)))
        {
            self.moments.hold_memory(address);
        }
        let mut at = self.now.clone();
        self.moments.add_start(&mut at.run, at.shown);
        loop {
            while let Some(sentence) = at.take_edit(&self.outside) {
                self.moments.add_edit(&mut at.run, sentence, at.shown);
            }
            if at.step() >= index || !at.can_go_on() {
                break;
            }
            let (before, step, written) = (self.moments.before(&at.run), at.step(), at.written);
            at.resume(step + 1, &mut self.outside, &mut ());
            if at.step() > step {
                let (written, stored) =
                    (at.written.wrapping_sub(written), at.run.machine.take_stored());
                self.moments.add_step(&before, &mut at.run, &Effects { written, stored }, at.shown);
            }
        }
        if index > step {
            self.moments.add_fault(&mut at.run, at.shown);
        }
        let mut notes = self.moments.notes();
        if at.shown == MOST_OUTPUT_BYTES {
            notes.push("The output is too long to show in full.".into());
        }
        // A prompt may be flushed by the very step that waits.
        let waits = self.limit == Some(Limit::Input) && index == self.furthest;
        let shown = if waits { self.outside.console.len() } else { at.shown };
        let sent = mem::replace(&mut self.sent, shown).min(shown);
        json!({
            "index": index,
            "patches": self.moments.take_patches(),
            "tables": self.moments.take_tables(),
            "extent": self.extent(),
            "output": [sent, self.outside.console[sent..shown]],
            "notes": notes,
        })
    }

    /// Checks up to `steps` more of the steps that have been reached.
    pub fn audit(&mut self, steps: u64) -> Value {
        let goal = self.last().min(self.audit.position.step() + steps);
        self.audit.run_to(goal, &mut self.outside);
        let at = &self.audit.position;
        json!({
            "checked": (at.can_go_on() && at.step() < self.last()).then_some(at.step()),
            "violations": self.audit.violations(&mut self.moments),
            "tables": self.moments.take_tables(),
        })
    }

    fn last(&self) -> u64 {
        self.furthest + u64::from(self.limit == Some(Limit::Fault))
    }

    fn extent(&self) -> Value {
        json!({ "first": self.first, "last": self.last(), "limit": self.limit })
    }
}

fn first_step(mut start: Position) -> u64 {
    let main = Moments::default_start(&start.run).and(start.run.symbols().address_of("main").ok());
    let Some(main) = main else { return 0 };
    start.run.set_breakpoints(&[main].into_iter().collect());
    start.resume(MOST_START_UP_STEPS, &mut Outside::default(), &mut ());
    if start.can_go_on() && start.run.machine.thread().pc() == main { start.step() } else { 0 }
}

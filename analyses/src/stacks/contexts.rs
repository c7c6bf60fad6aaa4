//! What the run shows of the stacks on which it starts tasks and fibers.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
};

use sparcwalk_isa::{Abi, Addr, Reg};
use sparcwalk_simulator::{Event, Hardware, Memory};

use super::{Evidence, StackBounds};
use crate::guest::read_word;

/// The sizes that a stack is believed to have.
const SIZES: Range<u64> = 1024..1 << 28;
/// A first sp lies at most this far under the top: a library may keep a record of its own there.
pub const TOP_ROOM: u64 = 1024;
/// How much is searched of what an argument points to.
const RECORD_SIZE: u64 = 1024;
/// How many of the latest calls are remembered.
const CALLS_KEPT: usize = 8;
const SIZED_CALLS_KEPT: usize = 32;
/// The most blocks, and the most contexts, that are remembered.
const MOST_KEPT: usize = 1 << 17;
/// How many contexts on either side are taken into account.
const NEIGHBOURS: usize = 16;
/// Paint is sought this far under a first sp, and must be this long.
const PAINT_REACH: u64 = 256;

#[derive(Clone, Default)]
pub struct Contexts {
    /// By their first sps.
    started: BTreeMap<Addr, Context>,
    /// The first two arguments of the latest calls.
    arguments: VecDeque<[u64; 2]>,
    /// The calls that have yet to return and may have been given a size.
    sized_calls: VecDeque<SizedCall>,
    /// Where each block begins that such a call has returned, by where it ends.
    blocks: BTreeMap<Addr, Addr>,
    shortcuts: Shortcuts,
}

/// What saves most calls and returns a search.
#[derive(Clone)]
struct Shortcuts {
    /// How many of the sized calls have each hash.
    sized: [u8; 256],
    /// Some blocks that have been noted, each as its start and size, by a hash of their end.
    noted: Vec<[u64; 2]>,
}

impl Default for Shortcuts {
    fn default() -> Shortcuts {
        Shortcuts { sized: [0; 256], noted: Vec::new() }
    }
}

#[inline]
fn hash(first: u64, second: u64) -> usize {
    ((first ^ second << 20).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize
}

#[derive(Clone)]
struct Context {
    /// The steps at which control first came to it, and last did.
    began: u64,
    resumed: u64,
    lowest: Addr,
    bounds: Option<StackBounds>,
}

#[derive(Clone, Copy)]
struct SizedCall {
    site: Addr,
    sp: Addr,
    arguments: [u64; 3],
}

fn is_size(value: u64) -> bool {
    SIZES.contains(&value) && value.is_multiple_of(8)
}

/// The first sp of the running context. Contexts within a process's own stack may take turns there.
pub fn running_context(hardware: &Hardware) -> Option<Addr> {
    let base = hardware.thread.truth.as_ref()?.base()?;
    (hardware.cpu.supervisor.is_guest || !hardware.thread.stack.range.contains(&base))
        .then_some(base)
}

impl Contexts {
    #[inline]
    pub fn follow(&mut self, event: Event, hardware: &Hardware) {
        let cpu = &hardware.cpu;
        let out = |index: usize| cpu.address(cpu.get(Reg::out(index as u8))).0;
        match event {
            Event::Call { site, .. } => self.follow_call(site, cpu.sp(), std::array::from_fn(out)),
            Event::Return { target, .. } => {
                self.follow_return(target, cpu.sp(), Addr(out(0)), &hardware.memory);
            }
            Event::Switch { fresh: true, .. } => self.start(hardware),
            Event::Switch { .. } => {
                if let Some(context) =
                    running_context(hardware).and_then(|it| self.started.get_mut(&it))
                {
                    context.resumed = hardware.stats.instructions;
                }
            }
            _ => {}
        }
    }

    /// As [`Contexts::follow`], for a call with these first outs.
    #[inline]
    pub fn follow_call(&mut self, site: Addr, sp: Addr, arguments: [u64; 3]) {
        self.arguments.truncate(CALLS_KEPT - 1);
        self.arguments.push_front([arguments[0], arguments[1]]);
        if arguments.into_iter().any(is_size) {
            if self.sized_calls.len() == SIZED_CALLS_KEPT
                && let Some(old) = self.sized_calls.pop_back()
            {
                self.shortcuts.sized[hash(old.site.0, old.sp.0)] -= 1;
            }
            self.shortcuts.sized[hash(site.0, sp.0)] += 1;
            self.sized_calls.push_front(SizedCall { site, sp, arguments });
        }
    }

    #[inline]
    pub fn follow_return(&mut self, target: Addr, sp: Addr, result: Addr, memory: &Memory) {
        let ends = |call: &SizedCall| call.site.plus(8) == target && call.sp == sp;
        let count = &mut self.shortcuts.sized[hash(target.0.wrapping_sub(8), sp.0)];
        if *count == 0 {
            return;
        }
        let call = match self.sized_calls.front().is_some_and(ends) {
            true => self.sized_calls.pop_front(),
            false => {
                self.sized_calls.iter().position(ends).and_then(|it| self.sized_calls.remove(it))
            }
        };
        if let Some(call) = call {
            *count -= 1;
            self.note_block(result, call.arguments, memory);
        }
    }

    fn note_block(&mut self, start: Addr, arguments: [u64; 3], memory: &Memory) {
        // A function such as `memset` gives back its argument, which may be any part of a stack.
        if arguments.contains(&start.0) {
            return;
        }
        let noted = &mut self.shortcuts.noted;
        noted.resize(256, [0; 2]);
        for size in arguments.into_iter().filter(|it| is_size(*it)) {
            let noted = &mut noted[hash(start.plus(size).0, 0)];
            if *noted == [start.0, size] {
                continue;
            } else if !memory.permissions(start).is_some_and(|it| it.write) {
                return;
            }
            *noted = [start.0, size];
            let known = self.blocks.entry(start.plus(size)).or_insert(start);
            *known = start.min(*known);
        }
        while self.blocks.len() > MOST_KEPT {
            if let Some((end, _)) = self.blocks.pop_first() {
                noted[hash(end.0, 0)] = [0; 2];
            }
        }
    }

    #[cold]
    fn start(&mut self, hardware: &Hardware) {
        let sp = hardware.cpu.sp();
        let found = |evidence| move |range| StackBounds { name: None, range, evidence };
        let bounds = (self.described(sp, hardware).map(found(Evidence::Context)))
            .or_else(|| self.allocated(sp).map(found(Evidence::Allocation)))
            .or_else(|| self.painted(sp, &hardware.memory).map(found(Evidence::Paint)));
        if self.started.len() == MOST_KEPT {
            self.started.pop_first();
        }
        let now = hardware.stats.instructions;
        self.started.insert(sp, Context { began: now, resumed: now, lowest: sp, bounds });
    }

    /// An address and a size, close together in what a recent call was given, that end at `sp`.
    fn described(&self, sp: Addr, hardware: &Hardware) -> Option<Range<Addr>> {
        let abi = Abi::of(hardware.cpu.arch);
        let (word, word_at) = (abi.word(), |at| read_word(&hardware.memory, at, abi));
        let records = self.arguments.iter().flatten().filter(|it| it.is_multiple_of(word));
        let in_record = |record: &u64| {
            let places = (0..RECORD_SIZE / word).map(|index| Addr(*record).plus(index * word));
            let words: Vec<u64> = places.map_while(word_at).collect();
            let pairs =
                words.windows(3).flat_map(|it| [(it[0], it[1]), (it[0], it[2]), (it[1], it[0])]);
            let ranges = pairs
                .filter(|(_, size)| SIZES.contains(size))
                .map(|(start, size)| Addr(start)..Addr(start).plus(size));
            ranges
                .filter(|it| it.start < sp && (sp..=sp.plus(TOP_ROOM)).contains(&it.end))
                .filter(|it| hardware.memory.permissions(it.start).is_some_and(|it| it.write))
                .min_by_key(|it| it.start)
        };
        records.filter_map(in_record).min_by_key(|it| it.start)
    }

    fn allocated(&self, sp: Addr) -> Option<Range<Addr>> {
        let blocks = self.blocks.range(sp..).take_while(|(end, _)| **end <= sp.plus(TOP_ROOM));
        blocks.map(|(end, start)| *start..*end).filter(|it| it.start < sp).min_by_key(|it| it.start)
    }

    /// The run of one nonzero word that begins just under `sp`.
    fn painted(&self, sp: Addr, memory: &Memory) -> Option<Range<Addr>> {
        let word_under = |at: Addr| read_word(memory, Addr(at.0.checked_sub(4)?), Abi::Bits32);
        let top = Addr(sp.0.checked_sub(PAINT_REACH)?);
        let paint = word_under(top).filter(|word| *word != 0)?;
        let mut start = top;
        while word_under(start) == Some(paint) {
            start = start.offset(-4);
        }
        // An earlier context has left gaps of paint between its frames.
        let mut earlier = self.started.range(start..).take(NEIGHBOURS);
        let is_worn = earlier.any(|(_, context)| context.lowest < start);
        (top.since(start) as u64 >= PAINT_REACH && !is_worn).then_some(start..sp)
    }

    /// If `sp` is the running context's: what its start showed, and the room above its neighbour.
    pub fn bounds(
        &self,
        sp: Addr,
        hardware: &Hardware,
    ) -> (Option<StackBounds>, Option<StackBounds>) {
        // A handler may have moved to a stack of its own.
        let Some((base, own)) = running_context(hardware)
            .and_then(|base| Some((base, self.started.get(&base)?)))
            .filter(|(base, own)| (own.lowest..=*base).contains(&sp))
        else {
            return (None, None);
        };
        // One that has not run since this began may have finished, and given up its memory.
        let mut lower = self.started.range(..own.lowest).rev().take(NEIGHBOURS);
        let neighbour = lower.find(|(_, other)| other.resumed > own.began).map(|(first_sp, _)| {
            let top = first_sp.plus(Abi::of(hardware.cpu.arch).save_area_size());
            StackBounds { name: None, range: top..base, evidence: Evidence::Neighbour }
        });
        (own.bounds.clone(), neighbour)
    }

    /// The highest first sp of a context among these.
    pub fn last_in(&self, sps: Range<Addr>) -> Option<Addr> {
        self.started.range(sps).next_back().map(|(first_sp, _)| *first_sp)
    }

    /// The sp of the `running` context has moved down its stack, further than before. Gives the
    /// first sp of a context that it has passed, which may or may not have finished.
    pub fn deepen(&mut self, running: Option<Addr>, from: Addr, to: Addr) -> Option<Addr> {
        let own = self.started.get_mut(&running?)?;
        if !(own.lowest..=running?).contains(&from) || to >= own.lowest {
            return None;
        }
        let passed = to..std::mem::replace(&mut own.lowest, to);
        self.last_in(passed)
    }
}

//! Divides code into functions. Compilers declare theirs; hand-written and stripped code is read.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_isa::{Addr, Arch, Instruction, Op, Reg, decode};

use super::{CodeSection, Function, Symbol, SymbolKind};
use crate::system_call::SystemCall;

/// Whether a `call` only reads the pc: it goes to just past its delay slot, or past one or two
/// more `call` words, which are there for their displacements and never execute.
// Needed for glibc's position-independent assembly. Test:
// `code_of_unusual_builds_is_walked_at_every_instruction`.
pub(super) fn only_reads_pc(site: Addr, target: Addr, op_at: impl Fn(Addr) -> Option<Op>) -> bool {
    matches!(target.since(site), 8 | 12 | 16)
        && (site.plus(8).0..target.0)
            .step_by(4)
            .all(|skipped| op_at(Addr(skipped)) == Some(Op::Call))
}

/// `symbols` are in address order, the best name first.
pub(super) fn functions(
    symbols: &[Symbol],
    entries: &[Addr],
    sections: &[CodeSection<'_>],
) -> Vec<Function> {
    let code = Listing::new(sections);
    let mut labels = BTreeMap::<Addr, &Symbol>::new();
    let mut sizes = BTreeMap::<Addr, u64>::new();
    for symbol in symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Data) {
        labels.entry(symbol.address).or_insert(symbol);
        if symbol.kind == SymbolKind::Function {
            let size = sizes.entry(symbol.address).or_default();
            *size = symbol.size.max(*size);
        }
    }
    let inside_sized_function = |address: Addr| {
        sizes.range(..address).next_back().is_some_and(|(start, size)| address.0 - start.0 < *size)
    };
    let called: FxHashSet<Addr> = code
        .calls()
        .filter(|(site, target)| {
            labels.contains_key(target)
                || !only_reads_pc(*site, *target, |pc| code.at(pc).map(Instruction::op))
        })
        .map(|(_, target)| target)
        .filter(|target| code.rest_at(*target).is_some())
        .collect();

    // Each start, and whether a symbol vouches for it.
    let mut starts: BTreeMap<Addr, bool> = sizes.keys().map(|start| (*start, true)).collect();
    for start in called.iter().chain(entries) {
        if labels.contains_key(start) || !inside_sized_function(*start) {
            starts.insert(*start, labels.contains_key(start));
        }
    }
    // Needed for hand-written kernels. Test: `scenarios/known-bugs/flush-trap-right.json`.
    let loose: Vec<&Symbol> = labels
        .values()
        .filter(|label| !starts.contains_key(&label.address))
        .filter(|label| {
            !inside_sized_function(label.address) && !code.falls_into(label.address, label.global)
        })
        .copied()
        .collect();
    if !loose.is_empty() {
        let jumps = code.jumps(&loose);
        for label in loose {
            let before = starts.range(..label.address).next_back().map(|(start, _)| *start);
            let after = starts.range(label.address..).next().map(|(start, _)| *start);
            let stands_alone = before.is_none_or(|before| {
                sizes.get(&before).is_some_and(|size| *size != 0)
                    || label.global
                    || code.at(label.address).is_some_and(|first| first.op() == Op::Save)
                    || !jumps.stay_within(label.address, before..after.unwrap_or(Addr(u64::MAX)))
            });
            if stands_alone {
                starts.insert(label.address, false);
            }
        }
    }

    // Stripped code has functions that are only jumped to, or called through a pointer.
    // Needed for any stripped program. Test:
    // `code_of_unusual_builds_is_walked_at_every_instruction`.
    let may_start = |at: Addr, starts: &BTreeMap<Addr, bool>| {
        let named = starts.range(..=at).next_back().is_some_and(|(start, _)| {
            labels.contains_key(start)
                && sizes.get(start).is_none_or(|size| *size == 0 || at.0 - start.0 < *size)
        });
        !named && !inside_sized_function(at) && !code.falls_into(at, false)
    };
    for save in code.addresses_of(Op::Save) {
        if let Some(start) = code.back_through_probe(save).find(|at| may_start(*at, &starts)) {
            starts.entry(start).or_insert(false);
        }
    }
    // An endless loop that nothing leads to is a function too, unless it may be a case of a switch.
    // Needed for the idle task of stripped RTEMS. Test: `a_stripped_idle_loop_is_a_leaf`.
    const MOST_LOOPS: usize = 64;
    let alone = code.endless_loops().filter(|it| may_start(it.start, &starts));
    let mut loops: Vec<_> = alone.take(MOST_LOOPS).collect();
    if !loops.is_empty() {
        for (site, target) in code.branches() {
            loops.retain(|it| it.contains(&site) || !it.contains(&target));
        }
    }
    for Range { start, .. } in loops {
        let before = starts.range(..=start).next_back().map(|(before, _)| *before);
        let Some(before) = before.filter(|it| !entries.contains(it)) else { continue };
        let after = starts.range(start..).next().map_or(start, |(after, _)| *after);
        let is_padded = code.at(start.offset(-4)).is_some_and(|it| it.word() == 0);
        if is_padded || !code.has_switch(before..after) {
            starts.entry(start).or_insert(false);
        }
    }

    let next_starts = starts.keys().skip(1).map(|next| Some(*next)).chain([None]);
    let function = |((&start, &declared), next): ((&Addr, &bool), Option<Addr>)| {
        let declared_end = sizes.get(&start).filter(|size| **size != 0).map(|n| start.plus(*n));
        let section_end = code.rest_at(start).map(|rest| start.plus(rest.len() as u64));
        Function {
            name: labels.get(&start).map(|label| label.name.clone()),
            start,
            end: [declared_end, next, section_end].into_iter().flatten().min().unwrap_or(start),
            declared,
            called: called.contains(&start),
        }
    };
    starts.iter().zip(next_starts).map(function).collect()
}

/// The sections, by rising address.
pub(super) struct Listing<'a>(Vec<CodeSection<'a>>);

/// The transfers that could reach a label without calling it.
#[derive(Default)]
struct Jumps {
    branches_to: FxHashMap<Addr, Vec<Addr>>,
    computed: BTreeSet<Addr>,
}

impl Jumps {
    /// Whether `label` is a branch target or switch case of the code in `function`, and no other.
    fn stay_within(&self, label: Addr, function: Range<Addr>) -> bool {
        match self.branches_to.get(&label) {
            Some(sites) => sites.iter().all(|site| function.contains(site)),
            None => self.computed.range(function).next().is_some(),
        }
    }
}

impl<'a> Listing<'a> {
    pub fn new(sections: &[CodeSection<'a>]) -> Listing<'a> {
        let mut sorted: Vec<_> =
            sections.iter().copied().filter(|it| !it.bytes.is_empty()).collect();
        sorted.sort_by_key(|section| (section.address, section.bytes.len()));
        Listing(sorted)
    }

    /// The bytes from `address` to the end of its section.
    fn rest_at(&self, address: Addr) -> Option<&'a [u8]> {
        let section = self.0[..self.0.partition_point(|it| it.address <= address)].last()?;
        let offset = usize::try_from(address.0 - section.address.0).ok()?;
        section.bytes.get(offset..).filter(|rest| !rest.is_empty())
    }

    fn words(&self) -> impl Iterator<Item = (Addr, u32)> {
        self.0.iter().flat_map(|section| {
            let words = section.bytes.as_chunks().0.iter().map(|word| u32::from_be_bytes(*word));
            words.zip(0..).map(|(word, index)| (section.address.plus(4 * index), word))
        })
    }

    fn at(&self, address: Addr) -> Option<Instruction> {
        let word = self.rest_at(address)?.first_chunk()?;
        decode(u32::from_be_bytes(*word), Arch::V9)
    }

    fn addresses_of(&self, op: Op) -> impl Iterator<Item = Addr> {
        let row = op.row();
        self.words()
            .filter(move |(_, word)| word & row.mask == row.bits)
            .map(|(address, _)| address)
    }

    /// Each direct call, as its site and target.
    pub fn calls(&self) -> impl Iterator<Item = (Addr, Addr)> {
        self.addresses_of(Op::Call)
            .filter_map(|site| Some((site, site.offset(self.at(site)?.displacement()))))
    }

    /// A `save`, and then the straight code before it if that probes the stack.
    // Needed for GCC's `-fstack-clash-protection`, when stripped. Test:
    // `a_stripped_function_may_probe_the_stack_before_its_save`.
    fn back_through_probe(&self, save: Addr) -> impl Iterator<Item = Addr> {
        const LONGEST_PROBE: i64 = 6;
        let is_probe = |it: Instruction| matches!(it.op(), Op::St | Op::Stx) && it.rd() == Reg::G0;
        let length = if self.at(save.offset(-4)).is_some_and(is_probe) { LONGEST_PROBE } else { 0 };
        let back = (0..=length).map(move |count| save.offset(-4 * count));
        back.take_while(|at| self.at(*at).is_some_and(|it| !transfers(it.op())))
    }

    /// Each branch, as its site and target.
    fn branches(&self) -> impl Iterator<Item = (Addr, Addr)> {
        self.words().filter_map(|(site, word)| {
            let branch = decode(word, Arch::V9).filter(|it| it.op().is_branch())?;
            Some((site, site.offset(branch.displacement())))
        })
    }

    /// The short stretches of straight code that end in a `ba` to their own start.
    fn endless_loops(&self) -> impl Iterator<Item = Range<Addr>> {
        const LONGEST: i64 = 256;
        self.addresses_of(Op::Bicc).filter_map(move |site| {
            let back = self.at(site).filter(|it| it.branches_always())?.displacement();
            let start = (-LONGEST..=0).contains(&back).then(|| site.offset(back))?;
            let mut body = (start.0..site.0).step_by(4).map(|at| self.at(Addr(at)));
            body.all(|it| it.is_some_and(|it| !transfers(it.op()))).then(|| start..site.plus(4))
        })
    }

    /// Whether `code` has a jump that neither returns nor gives up its window.
    fn has_switch(&self, code: Range<Addr>) -> bool {
        let addresses = (code.start.0..code.end.0).step_by(4).map(Addr);
        addresses.take_while(|at| self.rest_at(*at).is_some()).any(|at| {
            self.at(at).is_some_and(|it| is_jump(it) && !it.is_return())
                && self.at(at.plus(4)).is_none_or(|slot| slot.op() != Op::Restore)
        })
    }

    fn jumps(&self, labels: &[&Symbol]) -> Jumps {
        let wanted: FxHashSet<Addr> = labels.iter().map(|label| label.address).collect();
        let mut jumps = Jumps::default();
        for (site, word) in self.words() {
            let Some(instruction) = decode(word, Arch::V9) else { continue };
            let target = site.offset(instruction.displacement());
            if instruction.op().is_branch() && wanted.contains(&target) {
                jumps.branches_to.entry(target).or_default().push(site);
            } else if is_jump(instruction) && ![Reg::O7, Reg::I7].contains(&instruction.rs1()) {
                jumps.computed.insert(site);
            }
        }
        jumps
    }

    /// Whether the code before `address` runs on into it.
    fn falls_into(&self, address: Addr, global: bool) -> bool {
        const LONGEST_PADDING: i64 = 16;
        let back = |count: i64| self.at(address.offset(-4 * count));
        let op = |count: i64| back(count).map(Instruction::op);
        let looks_like_entry = global || op(0) == Some(Op::Save);
        for distance in 1..=LONGEST_PADDING {
            let Some(last) = back(distance) else { return false };
            let before = back(distance + 1);
            match (before.map(Instruction::op), last.op()) {
                _ if before.is_some_and(leaves_for_good) => return false,
                // Unless it is annulled, the delay slot belongs to the transfer.
                _ if leaves_for_good(last) => return !(last.op().is_branch() && last.annuls()),
                (Some(Op::Call), Op::Restore) => return false,
                (Some(Op::Call), Op::Or) if last.rd() == Reg::O7 => return false,
                (Some(Op::Call | Op::Jmpl), _) => return !looks_like_entry,
                (_, Op::Unimp) => return op(distance + 2) == Some(Op::Call) && !looks_like_entry,
                (_, Op::Tcc) => {
                    let mut calls =
                        (1..=3).filter_map(|n| SystemCall::selected_by(back(distance + n)?));
                    return !calls.any(|call| call == SystemCall::Exit) && !looks_like_entry;
                }
                _ if last.is_nop() => {}
                _ => return true,
            }
        }
        true
    }
}

fn transfers(op: Op) -> bool {
    op.is_branch() || matches!(op, Op::Call | Op::Jmpl | Op::Return)
}

pub(crate) fn is_jump(instruction: Instruction) -> bool {
    instruction.op() == Op::Jmpl && instruction.rd() == Reg::G0
}

/// Whether control never goes on past its delay slot.
pub(crate) fn leaves_for_good(instruction: Instruction) -> bool {
    is_jump(instruction)
        || instruction.op() == Op::Return
        || instruction.op().is_branch() && instruction.branches_always()
}

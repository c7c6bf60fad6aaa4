//! Weighs whether an image is the one that crashed.
//!
//! A log has no build id. But each return address in it follows a call, and its trap needs a
//! certain sort of instruction, which another build has at those addresses only by chance.

use std::{collections::BTreeSet, sync::Arc};

use sparcwalk_executable::Image;
use sparcwalk_isa::{Addr, Instruction, Op, Reg, decode};
use sparcwalk_simulator::{GuestMemory, Machine, ThreadState};
use sparcwalk_walker::{
    CodeSection, FramePc, Location, StackWalker, SymbolKind, SymbolTable, Target, demangled,
};

use super::{fault, file::Saved};

/// So many frames of each thread are looked at, and so many calls in all.
const MOST_FRAMES: usize = 1 << 20;
const MOST_CALLS: usize = 256;
/// The least size of a page, and so the step by which a loader moves an image.
pub(super) const PAGE: u64 = 4096;
/// `strip` changes the ELF header, but nothing else in the first page.
const HEADER_SIZE: u64 = 64;
/// The words on each side of a pc that are compared with what the crash has there.
const REACH: i64 = 8;

/// What a crash shows of its code.
pub(super) struct Clues<'a> {
    pub saved: &'a Saved,
    /// It has no code but what the crash holds.
    machine: &'a Machine,
    calls: BTreeSet<Addr>,
    /// For each thread, the oldest sp that lies in writable memory.
    oldest: Vec<Option<Addr>>,
}

/// An image at its link-time addresses.
pub(super) struct Candidate<'a> {
    image: &'a Image,
    code: Vec<CodeSection<'a>>,
    symbols: SymbolTable,
}

#[derive(Default)]
pub(super) struct Evidence {
    /// Some address of the crash lies in its code.
    pub is_touched: bool,
    pub confirmed: u32,
    contradicted: u32,
    first_contradiction: Option<String>,
}

impl Evidence {
    fn confirm(&mut self, weight: u32) {
        self.confirmed = self.confirmed.saturating_add(weight);
    }

    fn contradict(&mut self, weight: u32, what: impl FnOnce() -> String) {
        self.contradicted = self.contradicted.saturating_add(weight);
        self.first_contradiction.get_or_insert_with(what);
    }

    /// Why it is not the image. A smashed stack or a signal frame contradicts the right one too,
    /// but seldom as often as the rest confirms it.
    pub fn mismatch(&self) -> Option<&str> {
        self.first_contradiction.as_deref().filter(|_| self.contradicted >= self.confirmed)
    }
}

impl<'a> Candidate<'a> {
    pub fn new(image: &'a Image) -> Candidate<'a> {
        let symbols = SymbolTable::new(image.symbols.clone(), &[], &[]);
        Candidate { image, code: image.code(), symbols }
    }

    fn word(&self, address: Addr) -> Option<u32> {
        self.code.iter().find_map(|section| {
            let offset = usize::try_from(address.0.checked_sub(section.address.0)?).ok()?;
            Some(u32::from_be_bytes(*section.bytes.get(offset..)?.first_chunk()?))
        })
    }

    fn instruction(&self, address: Addr) -> Option<Instruction> {
        decode(self.word(address)?, self.image.arch)
    }
}

impl<'a> Clues<'a> {
    pub fn gather(saved: &'a Saved, machine: &'a Machine) -> Clues<'a> {
        let mut walker = StackWalker::new(Arc::default());
        let listed = saved.crash.backtrace.iter().skip(1).filter_map(|frame| frame.pc);
        let (mut calls, mut oldest) = (BTreeSet::from_iter(listed.take(MOST_CALLS)), Vec::new());
        let mut threads = machine.threads();
        threads.sort_by_key(|thread| thread.id());
        for thread in threads {
            let mut last = None;
            for frame in walker.walk(&thread).take(MOST_FRAMES) {
                if let (FramePc::Call { site, .. }, ..MOST_CALLS) = (frame.pc, calls.len()) {
                    calls.insert(site);
                }
                let sps = [frame.caller_sp, Some(frame.sp)].into_iter().flatten();
                last = sps.into_iter().find(|sp| saved.memory.writable.contains(&sp.0)).or(last);
            }
            oldest.push(last);
        }
        Clues { saved, machine, calls, oldest }
    }

    /// The stack of a core's thread is the mapping in which its frames end.
    pub fn bound_stacks(&self, threads: &mut [ThreadState]) {
        for (thread, sp) in threads.iter_mut().zip(&self.oldest) {
            if let Some(range) = sp.and_then(|sp| self.saved.memory.writable.get(&sp.0)) {
                thread.stack.range = Addr(range.start)..Addr(range.end);
            }
        }
    }

    /// The one bias at which a position-independent image fits clearly best.
    pub fn likeliest_bias(&self, candidate: &Candidate<'_>) -> Option<u64> {
        let pcs =
            [self.machine.thread().pc()].into_iter().chain(self.calls.iter().copied().take(4));
        let end = candidate.code.iter().map(|it| it.address.plus(it.bytes.len() as u64).0).max()?;
        let pages = (0..end.div_ceil(PAGE).min(1 << 16)).map(|page| page * PAGE);
        let below =
            |pc: Addr| pages.clone().filter_map(move |page| (pc.0 & !(PAGE - 1)).checked_sub(page));
        let weighed = BTreeSet::from_iter(pcs.flat_map(below)).into_iter().filter_map(|bias| {
            let evidence = self.weigh(candidate, bias);
            (evidence.contradicted == 0).then_some((evidence.confirmed, bias))
        });
        match Vec::from_iter(BTreeSet::from_iter(weighed))[..] {
            [.., (second, _), (best, _)] if second == best => None,
            [.., (2.., bias)] => Some(bias),
            _ => None,
        }
    }

    pub fn weigh(&self, candidate: &Candidate<'_>, bias: u64) -> Evidence {
        let (mut evidence, thread) = (Evidence::default(), self.machine.thread());
        let linked = |address: Addr| Addr(thread.arch().truncate(address.0.wrapping_sub(bias)));
        self.compare_first_page(candidate, bias, &mut evidence);
        for address in [thread.pc()].iter().chain(&self.calls).copied() {
            let words = (-REACH..=REACH).map(|index| address.offset(4 * index));
            let pairs =
                words.filter_map(|at| Some((candidate.word(linked(at))?, thread.read_u32(at)?)));
            let (same, other): (Vec<_>, Vec<_>) = pairs.partition(|(own, saved)| own == saved);
            // A debugger's breakpoint or a kernel's patch changes a word or two.
            match (same.len(), other.len()) {
                (3.., ..=2) => evidence.confirm(2),
                (_, 3..) => {
                    evidence.contradict(1 << 16, || format!("its code at {address} differs"))
                }
                _ => {}
            }
            evidence.is_touched |= candidate.word(linked(address)).is_some();
        }
        for name in &self.saved.crash.names {
            let start = linked(name.code.start);
            let Some(symbol) = candidate.symbols.symbol_at(start) else { continue };
            let namesakes = candidate.symbols.named(&name.name);
            if namesakes.iter().any(|it| it.address == start) {
                evidence.confirm(2);
            } else if symbol.kind == SymbolKind::Function && symbol.address != start
                || !namesakes.is_empty()
            {
                let (at, own) = (name.code.start, demangled(&symbol.name));
                evidence.contradict(4, || {
                    format!("{at} is the start of {}, and it has {own} there", name.name)
                });
            }
        }
        for site in
            self.calls.iter().copied().filter(|site| candidate.word(linked(*site)).is_some())
        {
            // A kernel plants a return to the start of a routine.
            let next = linked(site).plus(8);
            if candidate.instruction(linked(site)).is_some_and(Instruction::is_call) {
                evidence.confirm(1);
            } else if candidate.symbols.symbol_at(next).is_none_or(|it| it.address != next) {
                evidence.contradict(1, || {
                    format!("a frame returns to a call at {site}, where it has none")
                });
            }
        }
        // `%o7` may be left from long ago, so it can only confirm.
        let link =
            Location::Cpu(Reg::O7).read(&thread).map(Addr).filter(|it| !self.calls.contains(it));
        if link
            .and_then(|link| candidate.instruction(linked(link)))
            .is_some_and(Instruction::is_call)
        {
            evidence.is_touched = true;
            evidence.confirm(1);
        }
        self.weigh_fault(candidate, linked(thread.pc()), &mut evidence);
        evidence
    }

    /// A core has the first page of each ELF file, where the build id lies.
    fn compare_first_page(&self, candidate: &Candidate<'_>, bias: u64, evidence: &mut Evidence) {
        let Some(first) = candidate.image.segments.first().filter(|it| !it.permissions.write)
        else {
            return;
        };
        let own = first.bytes.get(HEADER_SIZE as usize..first.bytes.len().min(PAGE as usize));
        let Some(own) = own.filter(|own| !own.is_empty()) else { return };
        let (start, mut saved) = (first.address.plus(bias), vec![0; own.len()]);
        if self.saved.memory.fetch(start.plus(HEADER_SIZE), &mut saved) {
            evidence.is_touched = true;
            match saved == own {
                true => evidence.confirm(1 << 12),
                false => evidence
                    .contradict(u32::MAX, || format!("its first page is not the one at {start}")),
            }
        }
    }

    fn weigh_fault(&self, candidate: &Candidate<'_>, at: Addr, evidence: &mut Evidence) {
        let (crash, pc) = (&self.saved.crash, self.machine.thread().pc());
        let Some(word) = candidate.word(at) else { return };
        let jumps = |it: Instruction| {
            it.op().is_branch() || matches!(it.op(), Op::Call | Op::Jmpl | Op::Return | Op::Rett)
        };
        if crash.threads[0].npc.is_some_and(|npc| npc != pc.plus(4)) {
            match candidate.instruction(at.offset(-4)).is_some_and(jumps) {
                true => evidence.confirm(1),
                false => evidence.contradict(2, || {
                    format!("{pc} is a delay slot, and it has no jump before that")
                }),
            }
        }
        if fault::is_data_access(crash) {
            match decode(word, crash.arch)
                .map_or(Some(false), |it| fault::explains(crash, it, self.machine))
            {
                Some(true) => evidence.confirm(2),
                Some(false) => evidence
                    .contradict(3, || format!("its instruction at {pc} cannot have faulted so")),
                None => {}
            }
        }
    }
}

//! Weighs whether an image is the one that crashed.
//!
//! A log has no build id. But each return address in it follows a call, and its trap needs a
//! certain sort of instruction, which another build has at those addresses only by chance.

use std::{collections::BTreeSet, sync::Arc};

use sparcwalk_executable::Image;
use sparcwalk_isa::{Addr, Field, Instruction, Op, Reg, Source, decode};
use sparcwalk_simulator::{GuestMemory, Machine, ThreadState};
use sparcwalk_walker::{
    CodeSection, FramePc, Function, Location, StackWalker, SymbolKind, SymbolTable, Target,
    demangled,
};

use super::{
    evidence::{Evidence, Mismatch},
    fault,
    saved::Saved,
};

/// So many frames of each thread are looked at, and so many calls in all.
const MOST_FRAMES: usize = 1 << 20;
const MOST_CALLS: usize = 256;
/// A frame that seems larger says more of a smashed `%fp` than of the code.
const LARGEST_FRAME: u64 = 4096;
/// So many instructions of a function are read.
const LONGEST_FUNCTION: usize = 1 << 16;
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
    windows: Vec<Window>,
    /// For each thread, the oldest sp that lies in writable memory.
    oldest: Vec<Option<Addr>>,
}

/// A window of a thread.
struct Window {
    /// The pc of its function. For the youngest, also `%o7`, in case that pc is in a leaf.
    places: Vec<Addr>,
    /// The bytes from its sp to its fp.
    size: Option<u64>,
    /// The call that it returns to.
    link: Option<Addr>,
}

/// An image at its link-time addresses.
pub(super) struct Candidate<'a> {
    image: &'a Image,
    code: Vec<CodeSection<'a>>,
    symbols: SymbolTable,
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

    fn body(&self, function: &Function) -> Vec<(Addr, Instruction)> {
        let code = (function.start.0..function.end.0).step_by(4).take(LONGEST_FUNCTION).map(Addr);
        code.filter_map(|at| Some((at, self.instruction(at)?))).collect()
    }

    /// The bytes of a function's frame, if one `save` fixes that; 0 for a leaf.
    fn frame_size(&self, function: &Function) -> Option<u64> {
        let writes_sp = |it: &Instruction| {
            it.rd() == Reg::SP && it.op().row().fields.last() == Some(&Field::Rd)
        };
        let mut moves = self.body(function).into_iter().map(|it| it.1).filter(writes_sp);
        match (moves.next().map(|it| (it.op(), it.source())), moves.next()) {
            (Some((Op::Save, Source::Immediate(size))), None) => Some(size.unsigned_abs()),
            (None, _) => Some(0),
            _ => None,
        }
    }

    fn function(&self, address: Addr) -> Option<&Function> {
        Some(self.symbols.whole_of(self.symbols.function_at(address)?))
    }

    /// Before its `save` and after its `restore`, a function is as a leaf is.
    fn has_saved(&self, function: &Function, pc: Addr) -> bool {
        let mut before = self.body(function).into_iter().filter(|it| it.0 < pc).map(|it| it.1.op());
        before.clone().any(|op| op == Op::Save)
            && !matches!(before.next_back(), Some(Op::Restore | Op::Return))
    }

    /// Whether code neither makes a frame nor is a leaf routine, like a trap handler, a context
    /// switch or start-up code. No call entered the window that it runs in.
    fn is_outside_abi(&self, function: &Function) -> bool {
        let body = self.body(function);
        let has = |test: fn(Instruction) -> bool| body.iter().any(|it| test(it.1));
        let uses_window = has(|it| {
            it.op() == Op::Restore
                || it.op().row().fields.contains(&Field::Rd)
                    && Reg::windowed().any(|reg| reg == it.rd())
        });
        // A leaf may end in a tail call, but a label within a handler has no type.
        let kind = self.symbols.symbol_at(function.start).map(|it| it.kind);
        let is_leaf =
            !uses_window && (has(Instruction::is_return) || kind == Some(SymbolKind::Function));
        has(|it| it.op() == Op::Rett)
            || !is_leaf && !has(|it| it.op() == Op::Save && it.rd() == Reg::SP)
    }

    /// Whether a call entered the current window, if the symbols show whose that is.
    fn is_window_called(&self, pc: Addr, o7: Option<Addr>) -> Option<bool> {
        let own = self.function(pc)?;
        if self.is_outside_abi(own) {
            return Some(false);
        }
        Some(self.has_saved(own, pc) || !self.is_outside_abi(self.function(o7?)?))
    }

    /// Whether control may pass from a function to another with no call that returns.
    fn may_tail_call(&self, function: &Function) -> bool {
        let body = self.body(function);
        let leaves = |&(at, it): &(Addr, Instruction)| {
            let slot = self.instruction(at.plus(4));
            match it.op() {
                _ if it.is_call() => {
                    slot.is_some_and(|it| it.op() == Op::Restore || it.rd() == Reg::O7)
                }
                Op::Jmpl => !it.is_return(),
                op => op.is_branch() && !function.contains(at.offset(it.displacement())),
            }
        };
        body.iter().any(leaves) || !body.iter().any(|it| it.1.is_return())
    }

    /// A window must be as large as its function makes it, and the call that it returns to must
    /// lead to that function.
    fn weigh_window(
        &self,
        window: &Window,
        linked: &dyn Fn(Addr) -> Addr,
        evidence: &mut Evidence,
    ) {
        let function = |at: &Addr| self.function(linked(*at));
        let Some(own) = function(&window.places[0]) else { return };
        let (at, own_size) = (window.places[0], self.frame_size(own));
        let places = window.places.iter().take(if self.has_saved(own, linked(at)) { 1 } else { 2 });
        let owners = Vec::from_iter(places.filter_map(function));
        // A leaf runs in the window of a caller, which may lie in another image. If the leaf makes
        // a call itself, `%o7` does not show that caller.
        if owners.iter().all(|it| self.frame_size(it) == Some(0)) {
            return;
        }
        let fits = |size| owners.iter().any(|it| self.frame_size(it).is_none_or(|own| own == size));
        if let Some(size) = window.size.filter(|size| *size <= LARGEST_FRAME && !fits(*size)) {
            evidence.contradict(2, Mismatch::Frame(at, size));
        }
        let callee = |site: Addr| {
            let call = self.instruction(linked(site)).filter(|it| it.op() == Op::Call)?;
            self.symbols.function_at(linked(site).offset(call.displacement()))
        };
        let leaf_link = window.places.get(1).filter(|_| own_size == Some(0));
        for (site, owners) in [(window.link, &owners[..]), (leaf_link.copied(), &[own])] {
            match site.zip(site.and_then(callee)) {
                Some((_, callee)) if owners.contains(&callee) => evidence.confirm(2),
                Some((site, callee)) if !self.may_tail_call(callee) => {
                    evidence.contradict(3, Mismatch::Callee(site, at));
                }
                _ => {}
            }
        }
    }
}

impl<'a> Clues<'a> {
    pub fn gather(saved: &'a Saved, machine: &'a Machine) -> Clues<'a> {
        let mut walker = StackWalker::new(Arc::default());
        let listed = saved.crash.backtrace.iter().skip(1).filter_map(|frame| frame.pc);
        let (mut calls, mut oldest) = (BTreeSet::from_iter(listed.take(MOST_CALLS)), Vec::new());
        let mut windows = Vec::new();
        for thread in machine.threads() {
            let mut last = None;
            let mut frames = walker.walk(&thread).take(MOST_FRAMES).peekable();
            while let Some(frame) = frames.next() {
                let is_youngest = matches!(frame.pc, FramePc::Live { .. });
                calls.extend(
                    (!is_youngest && calls.len() < MOST_CALLS).then_some(frame.pc.address()),
                );
                if windows.len() < MOST_CALLS && !frame.shares_window {
                    let o7 = Location::Cpu(Reg::O7).read(&thread).filter(|_| is_youngest).map(Addr);
                    let link = frames.peek().filter(|next| matches!(next.pc, FramePc::Call { .. }));
                    windows.push(Window {
                        places: [frame.pc.address()].into_iter().chain(o7).collect(),
                        size: frame.caller_sp.and_then(|fp| fp.0.checked_sub(frame.sp.0)),
                        link: link.map(|next| next.pc.address()),
                    });
                }
                let sps = [frame.caller_sp, Some(frame.sp)].into_iter().flatten();
                last = sps.into_iter().find(|sp| saved.memory.writable.contains(&sp.0)).or(last);
            }
            oldest.push(last);
        }
        Clues { saved, machine, calls, windows, oldest }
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
        let pages = candidate.code.iter().flat_map(|CodeSection { address, bytes }| {
            (address.0 & !(PAGE - 1)..address.plus(bytes.len() as u64).0).step_by(PAGE as usize)
        });
        let pages = pages.take(1 << 16);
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
                (_, 3..) => evidence.contradict(1 << 16, Mismatch::Code(address)),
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
                evidence.contradict(4, Mismatch::Name(at, name.name.clone(), own));
            }
        }
        self.weigh_links(candidate, &linked, &mut evidence);
        self.weigh_fault(candidate, linked(thread.pc()), &mut evidence);
        evidence
    }

    /// A register that may hold a leftover can confirm, but only a return address can contradict.
    fn weigh_links(
        &self,
        candidate: &Candidate<'_>,
        linked: &dyn Fn(Addr) -> Addr,
        evidence: &mut Evidence,
    ) {
        let (crash, thread) = (&self.saved.crash, self.machine.thread());
        let first = &crash.threads[0];
        let [o7, i7, l1] =
            [Reg::O7, Reg::I7, Reg::local(1)].map(|reg| Location::Cpu(reg).read(&thread).map(Addr));
        let is_called = (candidate.is_window_called(linked(thread.pc()), o7.map(linked)))
            .unwrap_or(!first.has_traps_off);
        let mut sites = self.calls.clone();
        sites.retain(|site| is_called || Some(*site) != i7);
        evidence.has_stray_call = sites.iter().any(|it| candidate.word(linked(*it)).is_none());

        // `%o7` is a link in a leaf and before a `save`. A trap makes it the handler's `%i7`, and
        // puts the pc in `%l1`.
        let is_in_leaf = |pc: Addr| {
            let own = candidate.function(linked(pc)).filter(|it| !candidate.is_outside_abi(it));
            own.is_some_and(|it| it.start == linked(pc) || candidate.frame_size(it) == Some(0))
        };
        sites.extend(i7.filter(|_| first.has_traps_off && l1.is_some_and(is_in_leaf)));
        // A handler that fails to move a window stands in or beside that of a frame in a call.
        let is_waiting = crash.cause.trap.is_some() && fault::is_in_window_handler(first);
        sites.extend(o7.filter(|_| is_waiting || is_in_leaf(thread.pc())));

        // A kernel plants a return to the start of a routine, and RTEMS marks a task's oldest
        // frame with a link to the start of its own function.
        let is_start = |at| match candidate.symbols.symbol_at(at) {
            Some(symbol) => symbol.address == at,
            None => candidate.instruction(at).is_some_and(|it| it.op() == Op::Save),
        };
        let places = BTreeSet::from_iter(self.calls.iter().copied().chain(o7));
        let is_mark = |site: Addr| {
            let others = places.iter().copied().filter(|it| *it != site).chain([thread.pc()]);
            let mut starts = others.filter_map(|it| Some(candidate.function(linked(it))?.start));
            let at = linked(site);
            is_start(at) && (Some(site) == o7 || candidate.function(at).is_none())
                || starts.any(|it| it == at)
        };
        for &site in &places {
            let at = linked(site);
            if candidate.instruction(at).is_some_and(Instruction::is_call) {
                evidence.is_touched = true;
                evidence.confirm(1);
            } else if sites.contains(&site)
                && candidate.word(at).is_some()
                && !is_start(at.plus(8))
                && !is_mark(site)
            {
                evidence.contradict(1, Mismatch::NoCall(site));
            }
        }
        // The second window is known only by the link of the first.
        for window in self.windows.iter().skip(if is_called { 0 } else { 2 }) {
            candidate.weigh_window(window, linked, evidence);
        }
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
                false => evidence.contradict(u32::MAX, Mismatch::FirstPage(start)),
            }
        }
    }

    fn weigh_fault(&self, candidate: &Candidate<'_>, at: Addr, evidence: &mut Evidence) {
        let (crash, pc) = (&self.saved.crash, self.machine.thread().pc());
        let Some(word) = candidate.word(at) else { return };
        let jumps = |it: Instruction| {
            it.op().is_branch() || matches!(it.op(), Op::Call | Op::Jmpl | Op::Return | Op::Rett)
        };
        // A trap handler is the same in most builds, so that it fits outweighs nothing.
        let weight = u32::from(!crash.threads[0].has_traps_off || evidence.contradicted == 0);
        if crash.threads[0].npc.is_some_and(|npc| npc != pc.plus(4)) {
            match candidate.instruction(at.offset(-4)).is_some_and(jumps) {
                true => evidence.confirm(weight),
                false => evidence.contradict(2, Mismatch::NoJump(pc)),
            }
        }
        match fault::explains(crash, decode(word, crash.arch), self.machine) {
            Some(true) => evidence.confirm(2 * weight),
            Some(false) => evidence.contradict(4, Mismatch::Fault(pc)),
            None => {}
        }
    }
}

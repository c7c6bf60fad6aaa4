//! Finds the code to compile as one piece: what has run so far of one function, from the pc on.

use std::ops::Range;

use sparcwalk_isa::{Addr, Arch, Instruction, Op, Reg, RegisterGroup, Source};

use super::operands::is_pure;
use crate::interpreter::state::{ASI, CCR, FPRS, GSR, PC, Y};
use crate::{
    Breakpoints, DelaySlot, Plan,
    access::may_write,
    hardware::Hardware,
    truth::{TransferKind, loads_sp_for_jump},
};

/// A region stops growing at this many instructions.
const MOST_INSTRUCTIONS: usize = 400;
/// A block ends at this many, since it can start only if all of it may run.
const LONGEST_BLOCK: usize = 100;

/// [`crate::Probe::plan`].
pub(super) type Planner = fn(Instruction, DelaySlot) -> Plan;

pub(super) struct Region {
    /// The first is at the pc.
    pub blocks: Vec<Block>,
    /// The bytes that it was made from.
    pub spans: Vec<Range<u64>>,
    pub planner: Option<Planner>,
}

pub(super) struct Block {
    pub start: Addr,
    /// The instructions before its end.
    pub body: Vec<Instruction>,
    pub end: End,
}

#[derive(Clone, Copy)]
pub(super) enum End {
    /// It runs on into the next address.
    Fall,
    /// The next instruction is for the interpreter.
    Interpret,
    /// It is this `ta`.
    Trap(Instruction),
    /// There is no slot if it never executes.
    Branch { insn: Instruction, slot: Option<Instruction> },
    /// A `call`, `jmpl` or `return`.
    Transfer { insn: Instruction, slot: Instruction, role: Role },
    /// A `call` of a function that is only `retl`, with the two delay slots. Position-independent
    /// code finds its own address so.
    Thunk { slots: [Instruction; 2], target: Addr },
}

/// What a transfer is expected to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It will come back to this address.
    Call(Addr),
    /// A call whose delay slot replaces `%o7`.
    TailCall,
    /// `call .+8`.
    ReadPc,
    Return,
    Jump,
}

impl Block {
    /// The address of its end.
    pub fn site(&self) -> Addr {
        self.start.plus(4 * self.body.len() as u64)
    }

    /// The most instructions that it executes.
    pub fn length(&self) -> usize {
        // A thunk's `call` and `retl` are not among its instructions.
        self.instructions().count() + 2 * usize::from(matches!(self.end, End::Thunk { .. }))
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction> {
        let last = match self.end {
            End::Fall | End::Interpret | End::Trap(_) => [None, None],
            End::Branch { insn, slot } => [Some(insn), slot],
            End::Transfer { insn, slot, .. } => [Some(insn), Some(slot)],
            End::Thunk { slots, .. } => slots.map(Some),
        };
        self.body.iter().copied().chain(last.into_iter().flatten())
    }

    pub fn makes_call(&self) -> bool {
        matches!(self.end, End::Transfer { role: Role::Call(_), .. })
    }

    /// Where its function goes on: the next address first, then the target of a branch.
    pub fn successors(&self, arch: Arch) -> [Option<Addr>; 2] {
        let (site, next) = (self.site(), self.site().plus(8));
        match self.end {
            End::Fall => [Some(site), None],
            End::Branch { insn, .. } => [
                (!insn.branches_always()).then_some(next),
                (!insn.branches_never()).then(|| direct_target(site, insn, arch)),
            ],
            End::Transfer { role: Role::Call(back), .. } => [Some(back), None],
            End::Transfer { role: Role::ReadPc, .. } | End::Thunk { .. } => [Some(next), None],
            End::Transfer { .. } | End::Interpret | End::Trap(_) => [None, None],
        }
    }
}

pub(super) fn direct_target(site: Addr, insn: Instruction, arch: Arch) -> Addr {
    Addr(arch.truncate(site.offset(insn.displacement()).0))
}

/// How an instruction fits into a region.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Treatment {
    /// The next instruction follows it, unless it exits.
    Straight,
    Branch,
    Transfer,
    /// It nearly always traps, or reads the count of instructions.
    Interpret,
}

fn treatment(insn: Instruction, arch: Arch) -> Treatment {
    let is_plain = |state: Reg| {
        state.number() == Y
            || arch.has_v9_cpu() && [CCR, ASI, PC, FPRS, GSR].contains(&state.number())
    };
    match insn.op() {
        Op::Bicc | Op::Bpcc | Op::Bpr | Op::Fbfcc | Op::Fbpfcc => Treatment::Branch,
        Op::Call | Op::Jmpl | Op::Return => Treatment::Transfer,
        Op::Ticc | Op::Tcc if insn.branches_always() => Treatment::Interpret,
        Op::Rdasr if !is_plain(insn.rs1()) => Treatment::Interpret,
        Op::Wrasr if !is_plain(insn.rd()) => Treatment::Interpret,
        Op::Flushw | Op::Unimp | Op::Cbccc | Op::Rett | Op::Umac | Op::Smac => Treatment::Interpret,
        Op::Rdpsr | Op::Wrpsr | Op::Rdwim | Op::Wrwim | Op::Rdtbr | Op::Wrtbr => {
            Treatment::Interpret
        }
        _ => Treatment::Straight,
    }
}

struct Finder<'a> {
    hardware: &'a mut Hardware,
    breakpoints: &'a Breakpoints,
    blocks: Vec<Block>,
    words: Vec<u64>,
    is_probed: bool,
}

impl Region {
    /// `is_compiled` says where a return can go on in other code. Unless `is_eager`, the region
    /// has only code that has run.
    pub fn find(
        hardware: &mut Hardware,
        breakpoints: &Breakpoints,
        is_eager: bool,
        planner: Option<Planner>,
        is_compiled: impl Fn(Addr) -> bool,
    ) -> Region {
        let (arch, mut wanted) = (hardware.cpu.arch, vec![hardware.cpu.pc]);
        let (blocks, words, is_probed) = (Vec::new(), Vec::new(), planner.is_some());
        let mut finder = Finder { hardware, breakpoints, blocks, words, is_probed };
        while let Some(start) = wanted.pop() {
            if finder.split_at(start) || finder.words.len() >= MOST_INSTRUCTIONS {
                continue;
            }
            let block = finder.scan(start);
            let is_wanted = |address: &Addr| {
                let has_run =
                    address.is_aligned(4) && finder.hardware.memory.was_fetched(*address, 4);
                (is_eager || has_run) && !(block.makes_call() && is_compiled(*address))
            };
            wanted.extend(block.successors(arch).into_iter().flatten().rev().filter(is_wanted));
            finder.blocks.push(block);
        }
        finder.words.sort_unstable();
        let runs = finder.words.chunk_by(|a, b| b - a <= 4);
        let spans = runs.map(|run| run[0]..run[run.len() - 1].saturating_add(4)).collect();
        Region { blocks: finder.blocks, spans, planner }
    }
}

impl Finder<'_> {
    fn fetch(&mut self, address: Addr) -> Option<Instruction> {
        self.words.push(address.0);
        let Hardware { cpu, memory, .. } = &mut *self.hardware;
        let may_wrap = address.0 > cpu.arch.truncate(u64::MAX) - 16;
        let is_allowed = !may_wrap && !self.breakpoints.contains(address);
        is_allowed.then(|| memory.fetch(address, cpu.arch).ok())?
    }

    fn fetch_slot(&mut self, site: Addr) -> Option<Instruction> {
        let arch = self.hardware.cpu.arch;
        self.fetch(site.plus(4)).filter(|slot| treatment(*slot, arch) == Treatment::Straight)
    }

    /// Makes a block start at `address`, if one holds it.
    fn split_at(&mut self, address: Addr) -> bool {
        if self.blocks.iter().any(|block| block.start == address) {
            return true;
        }
        let holds = |block: &&mut Block| {
            block.start < address
                && (address < block.site()
                    || address == block.site() && !matches!(block.end, End::Fall))
        };
        let Some(block) = self.blocks.iter_mut().find(holds) else { return false };
        let body = block.body.split_off(address.since(block.start) as usize / 4);
        let end = std::mem::replace(&mut block.end, End::Fall);
        self.blocks.push(Block { start: address, body, end });
        true
    }

    fn scan(&mut self, start: Addr) -> Block {
        let next_block = self.blocks.iter().map(|block| block.start).filter(|it| *it > start).min();
        let mut block = Block { start, body: Vec::new(), end: End::Fall };
        while block.body.len() < LONGEST_BLOCK && Some(block.site()) != next_block {
            let (site, arch) = (block.site(), self.hardware.cpu.arch);
            let end = match self.fetch(site).map(|insn| (insn, treatment(insn, arch))) {
                Some((insn, Treatment::Straight)) => {
                    block.body.push(insn);
                    continue;
                }
                Some((insn, Treatment::Branch)) => self.branch(site, insn),
                Some((insn, Treatment::Transfer)) => self.transfer(site, insn),
                Some((insn, _)) if matches!(insn.op(), Op::Ticc | Op::Tcc) => Some(End::Trap(insn)),
                Some((_, Treatment::Interpret)) | None => None,
            };
            block.end = end.unwrap_or(End::Interpret);
            break;
        }
        block
    }

    fn branch(&mut self, site: Addr, insn: Instruction) -> Option<End> {
        let has_slot = !(insn.annuls() && (insn.branches_always() || insn.branches_never()));
        let slot = if has_slot { Some(self.fetch_slot(site)?) } else { None };
        Some(End::Branch { insn, slot })
    }

    fn transfer(&mut self, site: Addr, insn: Instruction) -> Option<End> {
        let slot = self.fetch_slot(site)?;
        let replaces_link = matches!(slot.op(), Op::Save | Op::Restore) || may_write(slot, Reg::O7);
        let kind = TransferKind::of(insn);
        let distance = (kind == TransferKind::DirectCall).then(|| insn.displacement());
        let is_labelled = |address| {
            self.hardware.thread.truth.as_ref().is_some_and(|truth| truth.is_labelled(address))
        };
        let (arch, memory) = (self.hardware.cpu.arch, &self.hardware.memory);
        let role = match (kind, distance) {
            (TransferKind::Return, _) => Role::Return,
            (TransferKind::Jump, _) if loads_sp_for_jump(site, arch, memory) => return None,
            (TransferKind::Jump, _) => Role::Jump,
            (_, Some(8)) if !is_labelled(site.plus(8)) => Role::ReadPc,
            // The truth reads the words between to tell these from a read of the pc.
            (_, Some(12 | 16)) if !is_labelled(site.offset(insn.displacement())) => return None,
            _ if replaces_link => Role::TailCall,
            _ => Role::Call(site.plus(if self.is_unimp(site.plus(8)) { 12 } else { 8 })),
        };
        if role == Role::Call(site.plus(8))
            && kind == TransferKind::DirectCall
            && let Some(second) = self.thunk_slot(direct_target(site, insn, self.hardware.cpu.arch))
            && [slot, second].into_iter().all(keeps_frame)
            && (!self.is_probed || only_add_to_local([slot, second]))
        {
            let target = direct_target(site, insn, self.hardware.cpu.arch);
            return Some(End::Thunk { slots: [slot, second], target });
        }
        Some(End::Transfer { insn, slot, role })
    }

    /// A call that returns a structure is followed by one.
    fn is_unimp(&self, address: Addr) -> bool {
        self.hardware.memory.word(address).is_some_and(|word| word >> 22 == 0)
    }

    fn thunk_slot(&mut self, function: Addr) -> Option<Instruction> {
        const RETL: u32 = 0x81c3_e008;
        self.hardware.memory.word(function).filter(|word| *word == RETL)?;
        self.fetch(function)?;
        self.fetch_slot(function)
    }
}

fn keeps_frame(insn: Instruction) -> bool {
    is_pure(insn) && ![Reg::O7, Reg::SP].contains(&insn.rd())
}

/// Whether the delay slots of a thunk are as [`crate::Probe::thunk`] says.
fn only_add_to_local([first, second]: [Instruction; 2]) -> bool {
    let local = second.rd();
    let adds =
        |insn: Instruction, from| (insn.op(), insn.rs1(), insn.rd()) == (Op::Add, from, local);
    let is_nop = (first.op(), first.rd()) == (Op::Sethi, Reg::G0);
    local.group() == RegisterGroup::Local
        && (is_nop || adds(first, local) && first.has_immediate())
        && adds(second, Reg::O7)
        && second.source() == Source::Register(local)
}

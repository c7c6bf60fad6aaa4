//! Runs a V8 trap handler ahead, on a copy of the registers, until the windows are in order.
//!
//! While a handler spills, fills or flushes, neither `%wim` nor the save areas say where a window
//! is: half of it may have been stored, and its registers used as scratch. At the handler's `rett`
//! or next call they say so again. So each word carries where it came from, and what is in the right
//! place by then is found where it is now.

use std::array;

use sparcwalk_isa::{Abi, Addr, Arch, Field, Instruction, Op, Reg, RegisterGroup, Source, decode};

use crate::{Location, Target, WindowId};

pub(crate) const PSR_ET: u32 = 1 << 5;
const PSR_S: u32 = 1 << 7;
const PSR_CWP: u32 = 0x1f;
const PSR_ICC_SHIFT: u32 = 20;
/// `%asr17`.
const LEON_CONFIGURATION: usize = 17;
/// Enough to flush 32 windows and switch context.
const MOST_STEPS: usize = 2048;

/// A word, as far as it is known.
#[derive(Clone, Copy, Default)]
pub(crate) struct Word {
    pub value: Option<u32>,
    /// Where the target has it, unless it has been computed.
    pub origin: Option<Location>,
}

impl Word {
    pub fn address(self) -> Option<Addr> {
        self.value.map(|value| Addr(value.into()))
    }
}

impl From<Option<u32>> for Word {
    fn from(value: Option<u32>) -> Word {
        Word { value, origin: None }
    }
}

/// How far a handler is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Until {
    /// To its `rett`, its next call, or where it turns traps on.
    InOrder,
    /// To its next write to `%wim`.
    WimChanges,
}

/// The instruction before which a run stops.
pub(crate) struct RunEnd {
    pub pc: Addr,
    pub npc: Addr,
    /// The pc and npc that it returns to, if it is `rett`.
    pub resumes_at: Option<(Addr, Addr)>,
}

#[derive(Default)]
pub(crate) struct HandlerRun {
    /// The globals, then the locals and ins of each window.
    registers: Vec<Word>,
    /// The words stored, oldest first.
    stores: Vec<(Addr, Word)>,
    window_count: u32,
    /// Its condition codes are those of `icc`.
    psr: u32,
    icc: Option<u8>,
    wim: u32,
}

impl HandlerRun {
    /// `None` if what the handler does next depends on a device, or it returns as a function would.
    // Needed for the window handlers of every kernel. Test:
    // `handlers_that_move_windows_and_stacks_are_walked_at_every_instruction`.
    pub fn run(&mut self, target: &impl Target, until: Until) -> Option<RunEnd> {
        let [psr, wim, tbr] = target.supervisor_registers()?;
        self.start(target, psr, wim)?;
        self.go(target, (target.pc(), target.npc()), tbr, until)
    }

    /// Runs the handler at `entry` as for a trap into a valid window. If it then makes that window
    /// the invalid one and turns traps on, this gives where it goes on.
    pub fn abandons_windows_at(&mut self, target: &dyn Target, entry: Addr) -> Option<Addr> {
        self.start(target, PSR_S, 1 << (target.window_count()? / 2))?;
        self.registers[1..].fill(Word::default());
        let end = self.go(target, (entry, entry.plus(4)), entry.0 as u32, Until::InOrder)?;
        (self.psr & PSR_ET != 0 && self.wim >> self.window(0) & 1 != 0).then_some(end.pc)
    }

    fn go(
        &mut self,
        target: &(impl Target + ?Sized),
        (mut pc, mut npc): (Addr, Addr),
        tbr: u32,
        until: Until,
    ) -> Option<RunEnd> {
        let instruction = |pc: Addr| decode(target.read_u32(pc)?, Arch::V8);
        let mut calls = 0_u32;
        // From a delay slot, the call is made again, so that it is counted.
        // Needed for a handler that calls. Test:
        // `handlers_that_move_windows_and_stacks_are_walked_at_every_instruction`.
        if npc != pc.plus(4) && instruction(pc.offset(-4)).is_some_and(Instruction::is_call) {
            (pc, npc) = (pc.offset(-4), pc);
        }
        for _ in 0..MOST_STEPS {
            let insn = instruction(pc)?;
            let (first, second) = (self.register(insn.rs1()), self.second_operand(insn));
            let both = first.value.zip(second.value);
            let sum = both.map(|(a, b)| Addr(a.wrapping_add(b).into()));
            let displaced = Abi::Bits32.address(pc.offset(insn.displacement()).0);
            let (here, traps_on) = (RunEnd { pc, npc, resumes_at: None }, self.psr & PSR_ET != 0);
            let mut next = (npc, npc.plus(4));
            match insn.op() {
                Op::Rett => return Some(RunEnd { resumes_at: Some((npc, sum?)), ..here }),
                Op::Call | Op::Jmpl => {
                    let is_call = insn.is_call();
                    let destination = if insn.op() == Op::Call { Some(displaced) } else { sum };
                    // A routine with no window may be the one that spills.
                    // Needed for a handler that calls a leaf while it visits a window. Test:
                    // `a_handler_may_call_a_leaf_while_it_visits_a_window`.
                    let saves = |to| instruction(to).is_some_and(|it| it.op() == Op::Save);
                    if is_call && (traps_on || destination.is_none_or(saves)) {
                        return (calls == 0).then_some(here);
                    }
                    calls = (calls + u32::from(is_call)).checked_sub(insn.is_return().into())?;
                    self.set(if is_call { Reg::O7 } else { insn.rd() }, Some(pc.0 as u32).into());
                    next.1 = destination?;
                }
                Op::Bicc => {
                    let is_fixed = insn.branches_always() || insn.branches_never();
                    let is_taken = insn.int_condition().holds(self.icc.or(is_fixed.then_some(0))?);
                    next = match (is_taken, insn.annuls()) {
                        (true, true) if insn.branches_always() => (displaced, displaced.plus(4)),
                        (true, _) => (npc, displaced),
                        (false, true) => (npc.plus(4), npc.plus(8)),
                        (false, false) => next,
                    };
                }
                Op::Ticc => return (calls == 0).then_some(here),
                op if op.is_branch() => return None,
                Op::Save | Op::Restore => {
                    let step = if insn.op() == Op::Save { self.window_count - 1 } else { 1 };
                    let window = self.window(step);
                    if self.wim >> window & 1 != 0 {
                        return (traps_on && calls == 0).then_some(here);
                    }
                    self.psr = self.psr & !PSR_CWP | window;
                    self.compute(insn, first, second);
                }
                Op::Wrpsr => {
                    let psr =
                        both.map(|(a, b)| a ^ b).filter(|it| it & PSR_CWP < self.window_count)?;
                    (self.psr, self.icc) = (psr, Some((psr >> PSR_ICC_SHIFT) as u8 & 0xf));
                    if psr & PSR_ET != 0 && calls == 0 {
                        let end = RunEnd { pc: next.0, npc: next.1, resumes_at: None };
                        return (until == Until::InOrder).then_some(end);
                    }
                }
                // With no invalid window, nothing tells the live ones.
                Op::Wrwim if until == Until::WimChanges => return (self.wim != 0).then_some(here),
                Op::Wrwim => {
                    self.wim = both.map(|(a, b)| a ^ b)? & u32::MAX >> (32 - self.window_count)
                }
                Op::Rdpsr => {
                    let icc = u32::from(self.icc.unwrap_or(0)) << PSR_ICC_SHIFT;
                    self.set(insn.rd(), Some(self.psr & !(0xf << PSR_ICC_SHIFT) | icc).into());
                }
                // A kernel for any LEON reads the number of windows there.
                // Needed for such kernels. Test: `walks_are_exact_however_tasks_take_turns`.
                Op::Rdasr if insn.rs1().number() == LEON_CONFIGURATION => {
                    self.set(insn.rd(), Some(self.window_count - 1).into());
                }
                Op::Rdwim => self.set(insn.rd(), Some(self.wim).into()),
                Op::Rdtbr => self.set(insn.rd(), Some(tbr).into()),
                Op::Ld | Op::Ldd | Op::St | Op::Std | Op::Ldub | Op::Lduh | Op::Stb | Op::Sth => {
                    self.access(insn, sum, target);
                }
                _ => self.compute(insn, first, second),
            }
            (pc, npc) = next;
        }
        None
    }

    fn start(&mut self, target: &(impl Target + ?Sized), psr: u32, wim: u32) -> Option<()> {
        let count = target.window_count().filter(|count| (1..=32).contains(count))?;
        let word = |value: u64, at| Word { value: Some(value as u32), origin: Some(at) };
        self.registers.clear();
        let globals = (0..8).map(Reg::new);
        self.registers.extend(globals.map(|reg| word(target.register(reg), Location::Cpu(reg))));
        for id in (0..count).map(WindowId) {
            let own = |reg| word(target.window_register(id, reg), Location::Window(id, reg));
            self.registers.extend((16..32).map(Reg::new).map(own));
        }
        self.stores.clear();
        (self.window_count, self.psr, self.wim) = (count.into(), psr, wim);
        self.icc = Some((psr >> PSR_ICC_SHIFT) as u8 & 0xf);
        Some(())
    }

    /// The window that this many `restore`s lead to.
    fn window(&self, restores: u32) -> u32 {
        let sum = (self.psr & PSR_CWP) + restores;
        if sum < self.window_count { sum } else { sum % self.window_count }
    }

    /// Returns from the windows that the handler has taken, to its trap window.
    pub fn go_back(&mut self, saves: u8) {
        self.psr = self.psr & !PSR_CWP | self.window(saves.into());
    }

    fn index(&self, restores: u32, reg: Reg) -> usize {
        let in_window = |restores, slot| 8 + 16 * self.window(restores) as usize + slot;
        match reg.group() {
            RegisterGroup::Global => reg.number(),
            RegisterGroup::Out => in_window(restores + self.window_count - 1, reg.number()),
            _ => in_window(restores, reg.number() - 16),
        }
    }

    pub fn register(&self, reg: Reg) -> Word {
        self.registers[self.index(0, reg)]
    }

    fn set(&mut self, reg: Reg, word: Word) {
        let index = self.index(0, reg);
        if reg != Reg::G0 {
            self.registers[index] = word;
        }
    }

    fn second_operand(&self, insn: Instruction) -> Word {
        match insn.source() {
            Source::Register(reg) => self.register(reg),
            Source::Immediate(value) => Some(value as u32).into(),
        }
    }

    fn stored_at(&self, address: Addr) -> Option<Word> {
        self.stores.iter().rfind(|(at, _)| *at == address).map(|(_, word)| *word)
    }

    pub fn load(&self, address: Addr, target: &(impl Target + ?Sized)) -> Word {
        let origin = Some(Location::Memory(address));
        self.stored_at(address).unwrap_or_else(|| Word { value: target.read_u32(address), origin })
    }

    fn access(
        &mut self,
        insn: Instruction,
        address: Option<Addr>,
        target: &(impl Target + ?Sized),
    ) {
        for index in 0..if matches!(insn.op(), Op::Ldd | Op::Std) { 2 } else { 1 } {
            let reg = Reg::new(insn.rd().number() as u8 | index);
            let at = address.map(|address| Addr(address.0 & !3).plus(4 * u64::from(index)));
            let loaded = || at.map(|at| self.load(at, target)).unwrap_or_default();
            let part = |bits: u32| {
                let shift = (32 - bits).checked_sub(8 * (address?.0 & 3) as u32)?;
                Some(loaded().value? >> shift & ((1 << bits) - 1))
            };
            match insn.op() {
                Op::St | Op::Std => {
                    let word = self.register(reg);
                    self.stores.extend(at.map(|at| (at, word)));
                }
                Op::Stb | Op::Sth => self.stores.extend(at.map(|at| (at, Word::default()))),
                Op::Ldub => self.set(reg, part(8).into()),
                Op::Lduh => self.set(reg, part(16).into()),
                _ => self.set(reg, loaded()),
            }
        }
    }

    /// Arithmetic. The result of any other instruction is unknown.
    fn compute(&mut self, insn: Instruction, first: Word, second: Word) {
        let (op, both) = (insn.op(), first.value.zip(second.value));
        let result = both.and_then(|(a, b)| {
            let wide = |operation: fn(i64, i64) -> i64| {
                let signed = operation((a as i32).into(), (b as i32).into());
                let carries = operation(a.into(), b.into()) >> 32 != 0;
                let overflows = signed != i64::from(signed as i32);
                (signed as u32, u8::from(overflows) << 1 | u8::from(carries))
            };
            Some(match op {
                Op::Add | Op::Addcc | Op::Save | Op::Restore => wide(|a, b| a + b),
                Op::Sub | Op::Subcc => wide(|a, b| a - b),
                Op::And | Op::Andcc => (a & b, 0),
                Op::Andn | Op::Andncc => (a & !b, 0),
                Op::Or | Op::Orcc => (a | b, 0),
                Op::Orn | Op::Orncc => (a | !b, 0),
                Op::Xor | Op::Xorcc => (a ^ b, 0),
                Op::Xnor | Op::Xnorcc => (a ^ !b, 0),
                Op::Sll => (a << (b & 31), 0),
                Op::Srl => (a >> (b & 31), 0),
                Op::Sra => ((a as i32 >> (b & 31)) as u32, 0),
                _ => return None,
            })
        });
        if op.row().mnemonic.contains("cc") {
            self.icc =
                result.map(|(value, vc)| (value >> 31 << 3) as u8 | u8::from(value == 0) << 2 | vc);
        }
        let word = match op {
            Op::Sethi => Some(insn.high_constant() as u32).into(),
            Op::Or if insn.rs1() == Reg::G0 => second,
            _ => result.map(|(value, _)| value).into(),
        };
        if op.row().fields.last() == Some(&Field::Rd) {
            self.set(insn.rd(), word);
        }
    }

    fn is_live(&self, depth: u32) -> bool {
        let wim = u64::from(self.wim) & ((1 << self.window_count) - 1);
        let twice_round = wim << self.window_count | wim;
        let older = twice_round >> (self.window(0) + 1);
        depth < self.window_count && depth <= older.trailing_zeros()
    }

    /// Where the target has the locals and ins of the window `depth` back from the trap window,
    /// whose save area is at `sp`.
    pub fn locate(&self, depth: usize, sp: Addr) -> [Location; 16] {
        let depth = u32::try_from(depth).unwrap_or(u32::MAX);
        let reg = |slot: usize| Reg::new(16 + slot as u8);
        if self.is_live(depth) {
            let (id, first) = (WindowId(self.window(depth) as u8), self.index(depth, reg(0)));
            let origin = |slot: usize| self.registers[first + slot].origin;
            return array::from_fn(|slot| origin(slot).unwrap_or(Location::Window(id, reg(slot))));
        }
        let in_place = |slot| Location::SaveArea(Abi::Bits32.save_slot(sp, reg(slot)));
        let mut locations = array::from_fn(in_place);
        for (address, word) in &self.stores {
            let offset = address.0.wrapping_sub(sp.0) as usize;
            if offset < 64 && offset.is_multiple_of(4) {
                locations[offset / 4] = word.origin.unwrap_or(in_place(offset / 4));
            }
        }
        locations
    }

    /// Whether the handler moves no window beyond the one at `depth`, whose save area is at `sp`.
    pub fn spares_beyond(&self, depth: usize, sp: Addr) -> bool {
        let (depth, count) = (u32::try_from(depth).unwrap_or(u32::MAX), self.window_count);
        let is_older = |id: u8| (u32::from(id) + count - self.window(0)) % count > depth;
        let may_move = |(address, word): &(Addr, Word)| match word.origin {
            Some(Location::Window(id, _)) => is_older(id.0),
            Some(origin) => origin.address().is_some() && *address >= sp,
            None => false,
        };
        !self.is_live(depth) && !self.stores.iter().any(may_move)
    }
}

//! Threaded code: each common operation has a small handler, which ends by calling that of the next
//! word. Handlers give no instruction its meaning, and stop short of a trap or a rare operation.

use sparcwalk_isa::{Addr, Instruction, Op, TABLE};

use super::Flow;
use crate::{Event, PAGE_SIZE, hardware::Hardware, trap::Trap, truth::plain::stored_bytes};

/// The most steps in one chain. It is short where the compiler does not turn the calls into jumps.
const LONGEST_CHAIN: u64 =
    if cfg!(any(target_family = "wasm", debug_assertions)) { 16 } else { 256 };
/// The bits of an address that choose a word in its page.
const WORD_IN_PAGE: u64 = PAGE_SIZE - 4;

/// An instruction's place. In this one the npc is the next word, and is not kept up to date.
const IN_LINE: usize = 0;
/// The delay slot of a branch.
const AFTER_BRANCH: usize = 1;
/// Any delay slot: a call or jump may land after it.
const IN_SLOT: usize = 2;

/// What handlers pass on in the host's registers.
#[derive(Clone, Copy)]
struct Cursor {
    pc: Addr,
    /// The steps that are left, in the low half. It is negative if a jump ends the chain.
    left: i64,
}

/// A word of code. Until it has executed it has no operation, and a rare one has handler 0.
#[derive(Clone, Copy, Default)]
pub(crate) struct Word {
    bits: u32,
    op: Option<Op>,
    pub(super) handler: u8,
}

pub(crate) type Words = [Word; PAGE_SIZE as usize / 4];
type Handler = fn(&mut Hardware, &Words, Cursor, u32);

macro_rules! handlers {
    ($($($op:ident)* => $places:tt,)*) => {
        const COMMON: &[Op] = &[$($(Op::$op,)*)*];
        /// By place. After handler 0 come two for each of [`COMMON`].
        static HANDLERS: [[Handler; 256]; 3] = {
            let mut all = [[(|it, _, at, _| it.stop::<IN_SLOT>(at)) as Handler; 256]; 3];
            all[IN_LINE] = [|it, _, at, _| it.stop::<IN_LINE>(at); 256];
            let mut n = 0;
            $($(n += 2; handlers!(all[n] = $op, $places);)*)*
            all
        };
    };
    ($all:ident[$n:ident] = $op:ident, [$($place:ident)*]) => {$(
        $all[$place][$n] = Hardware::handle::<{ Op::$op as usize }, 0, $place>;
        $all[$place][$n + 1] = Hardware::handle::<{ Op::$op as usize }, { form_bit(Op::$op) }, $place>;
    )*};
}

handlers! {
    Sethi Add Sub And Andn Or Xor Sll Srl Sra Sllx Srlx Srax Addcc Subcc Andcc Orcc Mulx Movicc Movr
    Ldub Ldsb Lduh Ldsh Ld Ldsw Ldx Stb Sth St Stx Save Restore => [IN_LINE AFTER_BRANCH IN_SLOT],
    Bicc Bpcc Bpr Call Jmpl Return => [IN_LINE],
}

/// The bit that chooses between an operation's two handlers: `a` in a branch, or else `i`.
const fn form_bit(op: Op) -> u32 {
    match op {
        Op::Bicc | Op::Bpcc | Op::Bpr => 1 << 29,
        Op::Call | Op::Sethi => 0,
        _ => 1 << 13,
    }
}

impl Word {
    pub fn new(insn: Instruction) -> Word {
        let (op, bits) = (insn.op(), insn.word());
        let number = |index| 2 + 2 * index as u8 + u8::from(bits & form_bit(op) != 0);
        let handler = COMMON.iter().position(|common| *common == op).map_or(0, number);
        Word { bits, op: Some(op), handler }
    }

    #[inline(always)]
    pub fn instruction(&self) -> Option<Instruction> {
        Some(Instruction::from_parts(self.op?, self.bits))
    }
}

impl Hardware {
    /// Executes up to `most` instructions of the pc's page, and perhaps none. If `is_straight`,
    /// they are consecutive words.
    #[inline(always)]
    pub(super) fn run_threaded(&mut self, words: &Words, most: u64, is_straight: bool) {
        let steps = most.min(LONGEST_CHAIN);
        // The steps are counted beforehand, and those not taken are given back.
        self.stats.instructions += steps;
        let at = Cursor { pc: self.cpu.pc, left: steps as i64 | i64::from(is_straight) << 63 };
        let is_delayed = self.cpu.npc != at.pc.plus(4)
            || self.thread.truth.as_ref().is_some_and(|truth| truth.pending.is_some());
        self.go(if is_delayed { IN_SLOT } else { IN_LINE }, words, at)
    }

    /// It calls out only as its last act where it can, so that it has few registers to save.
    fn handle<const OP: usize, const FORM: u32, const PLACE: usize>(
        &mut self,
        words: &Words,
        mut at: Cursor,
        bits: u32,
    ) {
        // The word is unchanged, but now the compiler knows its operation and form.
        let op = const { TABLE[OP].op };
        let insn = Instruction::from_parts(op, bits & !form_bit(op) | FORM);
        if matches!(op, Op::Call | Op::Jmpl) {
            self.cpu.pc = at.pc;
        }
        let code_writes = self.memory.code_writes;
        let flow = match self.perform::<OP>(insn) {
            Ok(flow) => flow,
            Err(Trap::WindowOverflow) => return self.move_window::<PLACE>(words, at, true),
            Err(Trap::WindowUnderflow) => return self.move_window::<PLACE>(words, at, false),
            Err(_) => return self.stop::<PLACE>(at),
        };
        at.left -= 1;
        if stored_bytes(op).is_some() && self.memory.code_writes != code_writes {
            self.stats.instructions -= u64::from(std::mem::take(&mut at.left) as u32);
        }
        let Hardware { cpu, thread, memory, .. } = self;
        let is_plain = match &mut thread.truth {
            Some(truth) => truth.begin_plainly(at.pc, insn, cpu, memory),
            None => true,
        };
        match flow {
            Flow::Sequential if is_plain && PLACE == IN_SLOT => return self.land(words, at),
            Flow::Sequential if is_plain && PLACE != IN_LINE => {
                return self.jump(words, at, self.cpu.npc);
            }
            Flow::Sequential if is_plain => return self.next::<IN_LINE>(words, at),
            Flow::Branch(false) if !insn.annuls() => return self.next::<IN_LINE>(words, at),
            _ => {
                (cpu.pc, cpu.npc) = (at.pc, if PLACE == IN_LINE { at.pc.plus(4) } else { cpu.npc })
            }
        }
        cpu.proceed(insn, flow);
        match flow {
            _ if !is_plain => self.follow_and_stop(at, Some(insn)),
            _ if cpu.pc != at.pc.plus(4) => self.jump(words, at, self.cpu.pc),
            Flow::Branch(_) => self.next::<AFTER_BRANCH>(words, at),
            _ => self.next::<IN_SLOT>(words, at),
        }
    }

    /// Spills or fills as every kernel does, which saves leaving the chain, and tries again.
    #[cold]
    #[inline(never)]
    fn move_window<const PLACE: usize>(&mut self, words: &Words, at: Cursor, spills: bool) {
        let (events, code_writes) = (self.events.len(), self.memory.code_writes);
        let goes_on = !self.cpu.supervisor.is_guest
            && (if spills { self.spill() } else { self.fill() }).is_ok()
            && self.memory.code_writes == code_writes;
        self.events.truncate(events);
        if goes_on { self.go(PLACE, words, at) } else { self.stop::<PLACE>(at) }
    }

    /// Shows the truth where control has come after a delay slot.
    #[inline(never)]
    fn land(&mut self, words: &Words, slot: Cursor) {
        self.cpu.pc = self.cpu.npc;
        if let Some(truth) = &mut self.thread.truth {
            let Some(event) = truth.finish_plainly(&self.cpu) else {
                self.cpu.advance();
                return self.follow_and_stop(slot, None);
            };
            if matches!(event, Event::Call { .. }) && truth.depth() as u64 > self.stats.max_depth {
                self.stats.max_depth = truth.depth() as u64;
            }
        }
        self.jump(words, slot, self.cpu.pc)
    }

    /// Shows the truth a step that is not plain, once the pc has moved past it.
    #[cold]
    #[inline(never)]
    fn follow_and_stop(&mut self, at: Cursor, insn: Option<Instruction>) {
        self.follow(at.pc, insn);
        self.stop::<IN_SLOT>(Cursor { pc: self.cpu.pc, ..at })
    }

    #[inline(always)]
    fn next<const PLACE: usize>(&mut self, words: &Words, from: Cursor) {
        let at = Cursor { pc: from.pc.plus(4), ..from };
        let ends = at.left as u32 == 0 || at.pc.0 & WORD_IN_PAGE == 0;
        if ends { self.stop::<PLACE>(at) } else { self.go(PLACE, words, at) }
    }

    #[inline(always)]
    fn jump(&mut self, words: &Words, from: Cursor, pc: Addr) {
        let at = Cursor { pc, ..from };
        let ends = at.left <= 0 || (from.pc.0 ^ pc.0) & !WORD_IN_PAGE != 0;
        if ends { self.stop::<IN_LINE>(at) } else { self.go(IN_LINE, words, at) }
    }

    #[inline(always)]
    fn go(&mut self, place: usize, words: &Words, at: Cursor) {
        let word = &words[(at.pc.0 & WORD_IN_PAGE) as usize / 4];
        HANDLERS[place][usize::from(word.handler)](self, words, at, word.bits)
    }

    /// Ends the chain, with the processor about to execute the instruction `at`.
    #[cold]
    #[inline(never)]
    fn stop<const PLACE: usize>(&mut self, at: Cursor) {
        let npc = if PLACE == IN_LINE { self.cpu.address(at.pc.plus(4).0) } else { self.cpu.npc };
        (self.cpu.pc, self.cpu.npc) = (self.cpu.address(at.pc.0), npc);
        self.stats.instructions -= u64::from(at.left as u32);
    }
}

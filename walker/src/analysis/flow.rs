//! Control flow as the processor has it: a pc, and what follows it.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use rustc_hash::FxHashMap;
use sparcwalk_isa::{Abi, Addr, Arch, Instruction, IntCondition, Op, Reg, Source, decode};

use super::{state::State, to_exit::Exits, value::Value};
use crate::{Code, SymbolTable, Target, symbols::leaves_for_good, system_call::SystemCall};

/// A moment in a function's execution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Point {
    /// About to execute `pc`, then `npc`.
    Before { pc: Addr, npc: Addr },
    /// About to execute the delay slot of a call.
    CallSlot(Addr),
    /// About to execute the delay slot of a jump to a register.
    JumpSlot(Addr),
    /// Waiting for the call at this address to return.
    InCall(Addr),
}

impl Point {
    pub fn at(pc: Addr) -> Point {
        Point::Before { pc, npc: pc.plus(4) }
    }

    /// An address in the function that is executing. A delay slot may lie in the next function,
    /// as in the 32-bit procedure linkage table.
    // Needed for that table's last jumps. Test: `a_delay_slot_may_begin_the_next_function`.
    pub fn owner(self) -> Addr {
        match self {
            Point::Before { pc, npc } if npc == pc.plus(4) => pc,
            Point::InCall(pc) => pc,
            slot => slot.pc().offset(-4),
        }
    }

    pub fn pc(self) -> Addr {
        let (Point::Before { pc, .. }
        | Point::CallSlot(pc)
        | Point::JumpSlot(pc)
        | Point::InCall(pc)) = self;
        pc
    }
}

/// Where one step leads.
pub(super) enum Flow {
    /// On to these points.
    To(Point, Option<Point>),
    /// On to this point, if the callee or the trap returns. Nothing in the code says that it does.
    Perhaps(Point),
    /// Out through a call that hands on another return address.
    TailCall,
    /// To the address in [`State::jump_target`].
    Jump,
    /// Nowhere that can be followed.
    Stop,
}

/// Reads a target's instructions.
pub(super) struct Reader<'a> {
    pub target: &'a dyn Target,
    pub symbols: &'a SymbolTable,
    arch: Arch,
    /// The words read from code that a store may change.
    pub writable_words: RefCell<BTreeMap<Addr, u32>>,
    /// How often it has been relied on, by a read or through a result.
    pub writable_uses: Cell<usize>,
    pub fixed: RefCell<FixedCode>,
    pub exits: RefCell<Exits>,
}

/// What has been read at each other address: a word and its meaning, or that there is no code.
pub(super) type FixedCode = FxHashMap<Addr, Option<(u32, Option<Instruction>)>>;

impl<'a> Reader<'a> {
    pub fn new(target: &'a dyn Target, symbols: &'a SymbolTable) -> Self {
        let (writable_words, writable_uses, fixed, exits) = Default::default();
        Reader { target, symbols, arch: target.arch(), writable_words, writable_uses, fixed, exits }
    }

    pub fn abi(&self) -> Abi {
        Abi::of(self.arch)
    }

    #[inline]
    pub fn instruction(&self, pc: Addr) -> Option<Instruction> {
        let known = self.fixed.borrow().get(&pc).copied();
        known.map_or_else(|| self.read(pc), |word| word?.1)
    }

    pub fn op_at(&self, pc: Addr) -> Option<Op> {
        self.instruction(pc).map(Instruction::op)
    }

    fn read(&self, pc: Addr) -> Option<Instruction> {
        let Some(code) = self.target.code_at(pc) else {
            self.fixed.borrow_mut().insert(pc, None);
            return None;
        };
        let word = self.target.read_u32(pc).filter(|_| pc.is_aligned(4))?;
        let instruction = decode(word, self.arch);
        if code == Code::Writable {
            self.writable_words.borrow_mut().insert(pc, word);
            self.use_writable();
        } else {
            self.fixed.borrow_mut().insert(pc, Some((word, instruction)));
        }
        instruction
    }

    pub fn use_writable(&self) {
        self.writable_uses.set(self.writable_uses.get() + 1);
    }

    pub fn destination(&self, pc: Addr, instruction: Instruction) -> Addr {
        self.abi().address(pc.offset(instruction.displacement()).0)
    }

    /// A `call` that only reads the pc has no callee, and so spoils no register but `%o7`.
    // Needed for position-independent assembly. Test: `a_call_that_reads_the_pc_spoils_nothing`.
    pub fn is_call(&self, pc: Addr, instruction: Instruction) -> bool {
        match instruction.op() {
            Op::Call => !self
                .symbols
                .call_reads_pc(pc, self.destination(pc, instruction), |at| self.op_at(at)),
            _ => instruction.is_call(),
        }
    }

    /// Whether `slot` is the delay slot of a return.
    pub fn returns_after(&self, slot: Point) -> bool {
        self.instruction(slot.pc().offset(-4)).is_some_and(Instruction::is_return)
    }

    /// Whether `pc` begins code that nothing runs on into.
    // Needed for a corrupt return address. Test:
    // `a_return_address_in_the_middle_of_code_ends_no_context`.
    pub fn stands_alone(&self, pc: Addr) -> bool {
        let back = |count: i64| self.instruction(pc.offset(-4 * count));
        let has_no_slot = |last: Instruction| last.op().is_branch() && last.annuls();
        let is_last = |last: Instruction| {
            last.is_nop() || last.op() == Op::Unimp || leaves_for_good(last) && has_no_slot(last)
        };
        self.symbols.starts_function(pc)
            || back(1).is_none_or(is_last)
            || back(2).is_some_and(leaves_for_good)
    }

    /// Whether nothing but padding lies between `pc` and the next function.
    // Needed for NuttX's `nxtask_start`. Test: `a_task_with_a_null_link_has_a_root`.
    pub fn is_past_end(&self, pc: Addr) -> bool {
        const MOST_PADDING: u64 = 8;
        let is_code = |at: &Addr| {
            self.symbols.starts_function(*at)
                || !self.instruction(*at).is_some_and(Instruction::is_nop)
        };
        (0..MOST_PADDING)
            .map(|words| pc.plus(4 * words))
            .find(is_code)
            .is_some_and(|at| self.symbols.starts_function(at))
    }

    /// The size word after a 32-bit call that returns a struct.
    pub fn struct_size_word(&self, call: Addr) -> Option<u32> {
        let word = self.instruction(call.plus(8)).filter(|_| self.abi() == Abi::Bits32)?;
        (word.op() == Op::Unimp).then(|| word.bits(0, 22))
    }

    /// The point that a live `pc` and `npc` stand for, and what the last transfer left behind.
    pub fn resume(&self, pc: Addr, npc: Addr) -> (Point, State) {
        let mut state = State::initial();
        let site = pc.offset(-4);
        let transfer = self.instruction(site).filter(|previous| match previous.op() {
            Op::Call => self.destination(site, *previous) == npc,
            // A jump may lead to just past its own delay slot.
            // Needed for GCC's switches. Test:
            // `code_that_keeps_its_links_on_the_stack_is_walked_exactly`.
            Op::Jmpl | Op::Return => npc != pc.plus(4) || !previous.is_return(),
            _ => false,
        });
        let point = match transfer {
            Some(call) if self.is_call(site, call) => {
                state.set(Reg::O7, Value::CallSite);
                Point::CallSlot(pc)
            }
            Some(jump) if jump.op() != Op::Call => {
                state.jump_target = match (jump.op(), jump.rs1(), jump.source()) {
                    (Op::Jmpl, ..) => state.sum(jump),
                    (_, Reg::I7, Source::Immediate(by)) => {
                        state.get(Reg::O7).plus(Value::constant(by))
                    }
                    _ => Value::Unknown,
                };
                Point::JumpSlot(pc)
            }
            _ => Point::Before { pc, npc },
        };
        (point, state)
    }

    /// Takes `state` past `point`.
    pub fn step(&self, point: Point, state: &mut State) -> Flow {
        self.try_step(point, state).unwrap_or(Flow::Stop)
    }

    fn try_step(&self, point: Point, state: &mut State) -> Option<Flow> {
        let pc = point.pc();
        let instruction = self.instruction(pc).filter(|found| found.op() != Op::Unimp)?;
        match point {
            Point::Before { npc, .. } => self.step_before(instruction, pc, npc, state),
            Point::CallSlot(_) => {
                state.execute(instruction, self.abi())?;
                // A callee may save, so the windows must be in order by now.
                state.handler.iter_mut().for_each(|handler| handler.moves_windows = false);
                let returns_here = state.get(Reg::O7) == Value::CallSite;
                Some(if returns_here {
                    Flow::To(Point::InCall(pc.offset(-4)), None)
                } else {
                    Flow::TailCall
                })
            }
            Point::JumpSlot(_) => {
                state.execute(instruction, self.abi())?;
                Some(match state.jump_target {
                    Value::Constant(to) => Flow::To(Point::at(self.abi().address(to as u64)), None),
                    _ => Flow::Jump,
                })
            }
            Point::InCall(_) => {
                state.outlive_call();
                let past = if self.struct_size_word(pc).is_some() { 12 } else { 8 };
                Some(Flow::Perhaps(Point::at(pc.plus(past))))
            }
        }
    }

    fn step_before(
        &self,
        instruction: Instruction,
        pc: Addr,
        npc: Addr,
        state: &mut State,
    ) -> Option<Flow> {
        let taken = || Point::Before { pc: npc, npc: self.destination(pc, instruction) };
        let next = match instruction.op() {
            _ if self.is_call(pc, instruction) => {
                state.set(Reg::O7, Value::CallSite);
                Point::CallSlot(npc)
            }
            Op::Call => {
                state.set(Reg::O7, Value::Unknown);
                taken()
            }
            Op::Jmpl | Op::Return => {
                state.jump_target = state.sum(instruction);
                state.execute(instruction, self.abi())?;
                Point::JumpSlot(npc)
            }
            Op::Rett | Op::Done | Op::Retry => return None,
            op if op.is_branch() => {
                let untaken = Point::at(if instruction.annuls() { npc.plus(4) } else { npc });
                match (instruction.branches_always(), instruction.annuls()) {
                    (true, true) => Point::at(self.destination(pc, instruction)),
                    (true, false) => taken(),
                    _ if instruction.branches_never() => untaken,
                    _ => return Some(Flow::To(taken(), Some(untaken))),
                }
            }
            op => {
                state.execute(instruction, self.abi())?;
                if matches!(op, Op::Ticc | Op::Tcc) && !self.trap_returns(instruction, pc) {
                    return Some(Flow::Perhaps(Point::at(npc)));
                }
                Point::at(npc)
            }
        };
        Some(Flow::To(next, None))
    }

    /// The system call that a `mov` to `%g1` selects shortly before a trap.
    pub fn system_call(&self, trap: Addr) -> Option<SystemCall> {
        const REACH: i64 = 8;
        let before = (1..=REACH).map_while(|back| self.instruction(trap.offset(-4 * back)));
        let mut straight = before.take_while(|found| !found.op().is_branch() && !found.is_return());
        straight.find(|found| found.rd() == Reg::global(1)).and_then(SystemCall::selected_by)
    }

    /// A trap returns if it is conditional, flushes the windows, has its error tested next, or is
    /// a system call other than `exit`, `exit_group` and the two `sigreturn`s.
    // Needed for the system calls of a stripped glibc, when called through a pointer. Test:
    // `stripped_code_is_followed_past_traps_that_return`.
    fn trap_returns(&self, trap: Instruction, pc: Addr) -> bool {
        const FLUSH_WINDOWS: u32 = 3;
        let tests_carry = |branch: Instruction| {
            matches!(branch.op(), Op::Bicc | Op::Bpcc)
                && [IntCondition::CARRY_SET, IntCondition::CARRY_CLEAR]
                    .contains(&branch.int_condition())
        };
        let number = trap.has_immediate().then(|| trap.bits(0, 7));
        let is_system_call =
            matches!(number, Some(0 | 0x10 | 0x6d)) && self.target.trap_table().is_none();
        trap.int_condition() != IntCondition::ALWAYS
            || number == Some(FLUSH_WINDOWS)
            || self.instruction(pc.plus(4)).is_some_and(tests_carry)
            || is_system_call
                && matches!(self.system_call(pc), Some(SystemCall::Clone | SystemCall::Other))
    }
}

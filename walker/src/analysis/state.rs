//! Executes instructions on what is known of the registers, to follow sp and the return address.

use sparcwalk_isa::{Abi, Field, Instruction, Op, Reg, RegisterGroup, Source};

use super::value::{TRAP_NPC, TRAP_PC, Value};

/// More nested `save`s in one function than this are taken for a loop.
const MOST_SAVES: i32 = 32;

/// The number of saves, and whether the function has taken neither window nor stack.
pub(super) type Shape = (i32, bool);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct State {
    globals: [Value; 8],
    /// Ins and locals of each window, oldest first, then the current outs.
    /// It begins one window back, so that a `restore` has somewhere to go.
    windows: Vec<Value>,
    /// Registers that code with no window of its own has stored, by offset from the initial sp.
    stored: Vec<(i32, Reg)>,
    /// The target of the `jmpl` whose delay slot is next.
    pub jump_target: Value,
    /// A local or an in has been named since the last call, as no leaf would.
    pub has_used_window: bool,
    /// Only for a trap handler, whose trap counts as the first `save`.
    pub handler: Option<Handler>,
}

/// What a trap handler has done to the windows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Handler {
    /// Since its last call it has changed window, `%wim` or `%fp`, so those may not tell where the
    /// older windows are.
    pub moves_windows: bool,
    /// It is in a window that is not its own.
    pub visit: Option<Visit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Visit {
    /// This many `restore`s from the trap window.
    Older(u8),
    /// A loop has moved it any number of windows. Only a write to `%psr` brings it back.
    Anywhere,
}

impl State {
    /// Every register holds its initial value.
    pub fn initial() -> State {
        let mut state = State {
            globals: [Value::Constant(0); 8],
            windows: vec![Value::Unknown; 40],
            stored: Vec::new(),
            jump_target: Value::Unknown,
            has_used_window: false,
            handler: None,
        };
        Reg::all().for_each(|reg| state.set(reg, Value::Initial(reg, 0)));
        state
    }

    /// At the first instruction of a trap handler. The initial outs are the interrupted frame's.
    pub fn after_trap() -> State {
        let mut state = State { handler: Some(Handler::default()), ..State::initial() };
        Reg::windowed().chain((1..8).map(Reg::new)).for_each(|reg| state.set(reg, Value::Unknown));
        state.windows.extend([Value::Unknown; 16]);
        [TRAP_PC, TRAP_NPC].into_iter().for_each(|reg| state.set(reg, Value::Initial(reg, 0)));
        state
    }

    fn visit(&self) -> Option<Visit> {
        self.handler?.visit
    }

    fn note_window_move(&mut self, visit: Option<Visit>) {
        self.handler = self.handler.map(|_| Handler { moves_windows: true, visit });
    }

    /// `save`s less `restore`s since the start.
    pub fn saves(&self) -> i32 {
        (self.windows.len() as i32 - 40) / 16
    }

    fn position(reg: Reg, saves: i32) -> Option<usize> {
        let group = match reg.group() {
            RegisterGroup::Global => return None,
            RegisterGroup::In => 0,
            RegisterGroup::Local => 8,
            RegisterGroup::Out => 16,
        };
        Some(16 * (saves + 1) as usize + group + usize::from(reg.index()))
    }

    pub fn get(&self, reg: Reg) -> Value {
        match self.visit() {
            Some(_) if reg.group() != RegisterGroup::Global => Value::Unknown,
            _ => self.get_after(self.saves(), reg),
        }
    }

    /// A register of the window that `saves` saves lead to.
    pub fn get_after(&self, saves: i32, reg: Reg) -> Value {
        State::position(reg, saves).map_or(self.globals[reg.number() % 8], |at| self.windows[at])
    }

    pub fn set(&mut self, reg: Reg, value: Value) {
        if reg == Reg::FP {
            self.note_window_move(self.visit());
        }
        match State::position(reg, self.saves()) {
            // The outs of the interrupted window are the ins of the trap window.
            Some(at)
                if self.visit() == Some(Visit::Older(1)) && reg.group() == RegisterGroup::Out =>
            {
                self.windows[at - 16] = value
            }
            Some(_) if self.visit().is_some() => {}
            Some(at) => self.windows[at] = value,
            None if reg == Reg::G0 => {}
            None => self.globals[reg.number()] = value,
        }
    }

    /// Where on the stack the initial value of `reg` is, as an offset from the initial sp.
    pub fn slot_of(&self, reg: Reg) -> Option<i32> {
        self.stored.iter().find(|(_, stored)| *stored == reg).map(|(offset, _)| *offset)
    }

    /// Whether this is how a function is entered: no window and no stack taken.
    pub fn owns_nothing(&self) -> bool {
        self.saves() == 0 && self.get(Reg::SP) == Value::Initial(Reg::SP, 0)
    }

    /// What all paths to one instruction agree on in sound code.
    pub fn shape(&self) -> Shape {
        (self.saves(), self.owns_nothing())
    }

    fn source(&self, instruction: Instruction) -> Value {
        match instruction.source() {
            Source::Register(reg) => self.get(reg),
            Source::Immediate(value) => Value::constant(value),
        }
    }

    /// `rs1` plus the second operand: an address, or the result of an `add`.
    pub fn sum(&self, instruction: Instruction) -> Value {
        self.get(instruction.rs1()).plus(self.source(instruction))
    }

    /// Applies everything but the transfer of control. `None` if the windows are lost track of.
    pub fn execute(&mut self, instruction: Instruction, abi: Abi) -> Option<()> {
        let (left, right) = (self.get(instruction.rs1()), self.source(instruction));
        self.has_used_window |= names_window(instruction);
        let result = match instruction.op() {
            Op::Add => left.plus(right),
            Op::Sub => left.minus(right),
            Op::Or => left.bitwise(right, |a, b| a | b),
            Op::Xor => left.bitwise(right, |a, b| a ^ b),
            Op::Sethi => match abi {
                Abi::Bits32 => Value::Constant(instruction.high_constant() as i32),
                Abi::Bits64 => Value::constant(instruction.high_constant() as i64),
            },
            Op::Save => {
                self.save()?;
                left.plus(right)
            }
            Op::Restore => {
                self.restore()?;
                left.plus(right)
            }
            Op::Return => return self.restore(),
            Op::Wrwim => {
                self.note_window_move(self.visit());
                return Some(());
            }
            // A handler that writes `%psr` in another window is taken to go back to its own.
            // Needed for a handler that flushes the windows in a loop. Test:
            // `handlers_that_move_windows_and_stacks_are_walked_at_every_instruction`.
            Op::Wrpsr if self.visit().is_some() => {
                self.note_window_move(None);
                return Some(());
            }
            Op::Ticc | Op::Tcc => {
                self.set(Reg::out(0), Value::Unknown);
                self.set(Reg::out(1), Value::Unknown);
                return Some(());
            }
            _ => {
                self.access_memory_or_forget(instruction, abi);
                return Some(());
            }
        };
        self.set(instruction.rd(), result);
        Some(())
    }

    fn save(&mut self) -> Option<()> {
        let visit = self.visit();
        self.note_window_move(match visit {
            Some(Visit::Older(count)) => (count > 1).then(|| Visit::Older(count - 1)),
            other => other,
        });
        (self.saves() < MOST_SAVES).then(|| {
            if visit.is_none() {
                self.windows.extend([Value::Unknown; 16])
            }
        })
    }

    fn restore(&mut self) -> Option<()> {
        self.note_window_move(match self.visit() {
            Some(Visit::Older(count)) if i32::from(count) < MOST_SAVES => {
                Some(Visit::Older(count + 1))
            }
            Some(_) => Some(Visit::Anywhere),
            None => (self.saves() == 1).then_some(Visit::Older(1)),
        });
        (self.saves() >= 0).then(|| {
            if self.visit().is_none() {
                self.windows.truncate(self.windows.len() - 16)
            }
        })
    }

    fn access_memory_or_forget(&mut self, instruction: Instruction, abi: Abi) {
        let op = instruction.op();
        let words = match (op, abi) {
            (Op::Ld | Op::St, Abi::Bits32) | (Op::Ldx | Op::Stx, Abi::Bits64) => 1,
            (Op::Ldd | Op::Std, Abi::Bits32) => 2,
            _ => 0,
        };
        let offset = self.sum(instruction).offset_from(Reg::SP);
        let registers = if matches!(op, Op::Ldd | Op::Ldda | Op::Std) { 2 } else { 1 };
        for index in 0..registers {
            let reg = Reg::new(instruction.rd().number() as u8 | index);
            let slot = offset.filter(|_| index < words).map(|at| at.wrapping_add(4 * index as i32));
            if op.row().fields.last() == Some(&Field::Rd) {
                let stored = self.stored.iter().find(|(at, _)| Some(*at) == slot);
                self.set(reg, stored.map_or(Value::Unknown, |(_, reg)| Value::Initial(*reg, 0)));
            } else if let Some(slot) = slot {
                self.store(slot, self.get(reg));
            }
        }
    }

    // Needed for GCC's `-mflat`. Test: `code_that_keeps_its_links_on_the_stack_is_walked_exactly`.
    fn store(&mut self, slot: i32, value: Value) {
        self.stored.retain(|(at, _)| *at != slot);
        if let Value::Initial(reg, 0) = value
            && (self.handler.is_some() || reg >= Reg::O7 && self.saves() == 0)
            && self.slot_of(reg).is_none()
        {
            self.stored.push((slot, reg));
        }
    }

    /// Forgets what a callee may change. Code that keeps its only copy of the return address
    /// in such a register knows its callee, as with the pc thunk, so that copy stays.
    // Needed for glibc's position-independent system calls. Test:
    // `a_leaf_keeps_its_return_address_across_the_pc_thunk`.
    pub fn outlive_call(&mut self) {
        self.has_used_window = false;
        let is_return_address = |value: &Value| value.offset_from(Reg::O7).is_some();
        let safe = &self.windows[..self.windows.len() - 8];
        let has_safe_copy = safe.iter().any(is_return_address) || self.slot_of(Reg::O7).is_some();
        for reg in (1..16).map(Reg::new).filter(|reg| *reg != Reg::SP) {
            if has_safe_copy || self.handler.is_some() || !is_return_address(&self.get(reg)) {
                self.set(reg, Value::Unknown);
            }
        }
    }

    /// Whether any register or slot still holds what `reg` held at the start.
    pub fn keeps(&self, reg: Reg) -> bool {
        let mut values = self.globals.iter().chain(&self.windows);
        values.any(|value| value.offset_from(reg).is_some()) || self.slot_of(reg).is_some()
    }

    /// Whether two paths may meet with these states. Only a handler's may differ in their windows.
    pub fn can_meet(&self, other: &State) -> bool {
        self.saves() == other.saves() || self.handler.is_some()
    }

    /// Keeps only what also holds in `other`. True if that was less.
    pub fn meet(&mut self, other: &State) -> bool {
        let before = (self.handler, self.saves());
        if let (Some(mine), Some(theirs)) = (&mut self.handler, other.handler) {
            mine.moves_windows |= theirs.moves_windows;
            if (mine.visit, before.1) != (theirs.visit, other.saves()) {
                mine.visit = Some(Visit::Anywhere);
                self.windows.truncate(40 + 16);
            }
        }
        let (mut changed, in_handler) =
            (before != (self.handler, self.saves()), before.0.is_some());
        let mine = self.globals.iter_mut().chain([&mut self.jump_target]).chain(&mut self.windows);
        let theirs = other.globals.iter().chain([&other.jump_target]).chain(&other.windows);
        for (mine, theirs) in mine.zip(theirs) {
            let met = mine.meet(*theirs, in_handler);
            changed |= std::mem::replace(mine, met) != met;
        }
        changed |= other.has_used_window && !std::mem::replace(&mut self.has_used_window, true);
        let stored = self.stored.len();
        self.stored.retain(|slot| other.stored.contains(slot));
        changed || self.stored.len() != stored
    }
}

fn names_window(instruction: Instruction) -> bool {
    let second = match instruction.source() {
        Source::Register(reg) => reg,
        Source::Immediate(_) => Reg::G0,
    };
    instruction.op().row().fields.iter().any(|field| {
        Reg::local(0)
            <= match field {
                Field::Rd => instruction.rd(),
                Field::Rs1 => instruction.rs1(),
                Field::Source(_) => second,
                Field::Memory | Field::Address => instruction.rs1().max(second),
                _ => Reg::G0,
            }
    })
}

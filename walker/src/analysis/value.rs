use sparcwalk_isa::Reg;

/// Where a V8 trap leaves the interrupted pc and npc.
pub(super) const TRAP_PC: Reg = Reg::local(1);
pub(super) const TRAP_NPC: Reg = Reg::local(2);

/// What is known of a register without running the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Value {
    Unknown,
    Constant(i32),
    /// What a register held where the analysis began, plus an offset.
    Initial(Reg, i32),
    /// The address of the call just made.
    CallSite,
}

impl Value {
    pub fn constant(value: i64) -> Value {
        i32::try_from(value).map_or(Value::Unknown, Value::Constant)
    }

    pub fn plus(self, other: Value) -> Value {
        let sum = match (self, other) {
            (value, Value::Constant(0)) | (Value::Constant(0), value) => Some(value),
            (Value::Constant(a), Value::Constant(b)) => a.checked_add(b).map(Value::Constant),
            (Value::Initial(reg, a), Value::Constant(b))
            | (Value::Constant(b), Value::Initial(reg, a)) => {
                a.checked_add(b).map(|offset| Value::Initial(reg, offset))
            }
            _ => None,
        };
        sum.unwrap_or(Value::Unknown)
    }

    pub fn minus(self, other: Value) -> Value {
        match other {
            Value::Constant(amount) => self.plus(Value::constant(-i64::from(amount))),
            _ => Value::Unknown,
        }
    }

    /// `or` or `xor`: with zero, either is a move.
    pub fn bitwise(self, other: Value, operation: fn(i32, i32) -> i32) -> Value {
        match (self, other) {
            (value, Value::Constant(0)) | (Value::Constant(0), value) => value,
            (Value::Constant(a), Value::Constant(b)) => Value::Constant(operation(a, b)),
            _ => Value::Unknown,
        }
    }

    /// What holds of a register that has either value.
    pub fn meet(self, other: Value, in_handler: bool) -> Value {
        let is_trap_pc = |value| matches!(value, Value::Initial(TRAP_PC | TRAP_NPC, _));
        match (self, other) {
            _ if self == other => self,
            // With `-mstd-struct-return` a function steps its return address over a size word, if
            // it finds one. A walk tells the two cases apart by the code at the address.
            // Needed for GCC's `-mstd-struct-return`. Test:
            // `code_of_unusual_builds_is_walked_at_every_instruction`.
            (Value::Initial(Reg::O7, 0 | 4), Value::Initial(Reg::O7, 0 | 4)) => {
                Value::Initial(Reg::O7, 0)
            }
            // A handler for all traps moves the pc and npc on for those that complete their instruction.
            // Needed for a kernel with one handler for all traps. Test:
            // `scenarios/kernel/sweep.json`.
            _ if in_handler && is_trap_pc(self) && is_trap_pc(other) => self,
            _ => Value::Unknown,
        }
    }

    /// How far it lies above the initial value of `reg`, if it derives from that.
    pub fn offset_from(self, reg: Reg) -> Option<i32> {
        match self {
            Value::Initial(base, offset) if base == reg => Some(offset),
            _ => None,
        }
    }
}

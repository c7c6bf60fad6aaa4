//! One row of an unwind table, and the DWARF expressions in it.

use std::fmt;

use gimli::{DwOp, Encoding, EvaluationResult, Expression, Location, Operation, UnitOffset, Value};
use sparcwalk_isa::{Abi, Addr, Reg};

use super::{MAX_OPERATIONS, Reader, integer_register};

/// A row's text spells out this many operations of an expression.
const SHOWN_OPERATIONS: usize = 16;

/// How to get from a frame to its caller, at one instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnwindRow {
    /// The canonical frame address, which is the caller's true sp.
    pub cfa: CfaRule,
    /// The caller's register that holds the address of its call.
    pub link: Reg,
    /// Where the caller's registers are, by number.
    pub rules: [RegisterRule; 32],
    /// The entry has the augmentation `S`: the caller was interrupted, and made no call.
    pub is_signal_frame: bool,
    pub(super) abi: Abi,
}

/// How the canonical frame address is found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CfaRule {
    /// It is a register's value plus this.
    Offset(Reg, i64),
    /// This gives it.
    Computed(UnwindExpression),
}

/// Where a register of the caller is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RegisterRule {
    /// In the same register.
    Same,
    /// Nowhere.
    Undefined,
    /// In this register.
    In(Reg),
    /// In memory, this far from the canonical frame address.
    SavedAt(i64),
    /// Its value is the canonical frame address plus this.
    Is(i64),
    /// In memory, at the address that this gives.
    SavedAtComputed(UnwindExpression),
    /// Its value is what this gives.
    IsComputed(UnwindExpression),
}

/// A DWARF expression of an unwind table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnwindExpression(pub(super) Expression<Reader>, pub(super) Encoding);

impl UnwindExpression {
    /// Its value, in a file that lies `bias` above its link-time addresses. A register's rule
    /// starts from the `cfa`. `None` if it is damaged, or needs what cannot be had.
    pub fn evaluate(
        &self,
        cfa: Option<Addr>,
        bias: u64,
        register: impl Fn(Reg) -> Option<u64>,
        read: impl Fn(Addr, &mut [u8]) -> bool,
    ) -> Option<u64> {
        let mask = u64::MAX >> (64 - 8 * u32::from(self.1.address_size.clamp(1, 8)));
        let register =
            |number: gimli::Register| register(integer_register(number)?).map(|it| it & mask);
        let mut evaluation = self.0.clone().evaluation(self.1);
        evaluation.set_max_iterations(MAX_OPERATIONS);
        cfa.into_iter().for_each(|cfa| evaluation.set_initial_value(cfa.0));
        let mut step = evaluation.evaluate();
        loop {
            step = match step.ok()? {
                EvaluationResult::Complete => break,
                EvaluationResult::RequiresRegister { register: it, base_type: UnitOffset(0) } => {
                    evaluation.resume_with_register(Value::Generic(register(it)?))
                }
                EvaluationResult::RequiresMemory { address, size, space: None, .. } => {
                    let mut bytes = [0; 8];
                    let low = bytes.get_mut(8_usize.checked_sub(size.into())?..)?;
                    read(Addr(address & mask), low).then_some(())?;
                    evaluation.resume_with_memory(Value::Generic(u64::from_be_bytes(bytes)))
                }
                EvaluationResult::RequiresRelocatedAddress(address) => {
                    evaluation.resume_with_relocated_address(address.wrapping_add(bias))
                }
                _ => return None,
            };
        }
        match evaluation.as_result().first()?.location {
            Location::Address { address } => Some(address & mask),
            Location::Register { register: number } => register(number),
            _ => None,
        }
    }
}

/// The rule that `DW_CFA_GNU_window_save` gives a local or an in.
pub(super) fn in_save_area(reg: Reg, abi: Abi) -> RegisterRule {
    RegisterRule::SavedAt(abi.save_slot(Addr(0), reg).since(Addr(0)))
}

impl fmt::Display for UnwindExpression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut rest, mut words) = (self.0.0.clone(), Vec::new());
        while let Some(name) = rest.first().map(|opcode| DwOp(*opcode)) {
            match Operation::parse(&mut rest, self.1) {
                Ok(_) if words.len() == SHOWN_OPERATIONS => words.push("...".to_owned()),
                Ok(Operation::RegisterOffset { register, offset, .. }) => {
                    let reg = integer_register(register)
                        .map_or(register.0.to_string(), |it| it.to_string());
                    words.push(format!("DW_OP_breg {reg}{offset:+}"));
                }
                Ok(Operation::PlusConstant { value } | Operation::UnsignedConstant { value }) => {
                    words.push(format!("{name} {value}"));
                }
                Ok(Operation::SignedConstant { value }) => words.push(format!("{name} {value}")),
                Ok(_) => words.push(name.to_string()),
                Err(_) => return write!(f, "(a damaged expression)"),
            }
            if words.len() > SHOWN_OPERATIONS {
                break;
            }
        }
        write!(f, "({})", words.join(", "))
    }
}

/// `CFA = %fp+2047; window saved at CFA; %o7 in %i7; call in %o7`
impl fmt::Display for UnwindRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cfa {
            CfaRule::Offset(reg, offset) => write!(f, "CFA = {reg}{offset:+}")?,
            CfaRule::Computed(expression) => write!(f, "CFA = {expression}")?,
        }
        let is_in_area = |reg: Reg| {
            reg >= Reg::local(0) && self.rules[reg.number()] == in_save_area(reg, self.abi)
        };
        let is_window_saved = Reg::windowed().filter(|reg| is_in_area(*reg)).count() > 8;
        if is_window_saved {
            f.write_str("; window saved at CFA")?;
        }
        for (rule, reg) in self.rules.iter().zip((0..).map(Reg::new)) {
            match rule {
                _ if is_window_saved && is_in_area(reg) => {}
                RegisterRule::Same if !is_window_saved || reg < Reg::local(0) => {}
                RegisterRule::Same => write!(f, "; {reg} unchanged")?,
                RegisterRule::Undefined => write!(f, "; {reg} undefined")?,
                RegisterRule::In(other) => write!(f, "; {reg} in {other}")?,
                RegisterRule::SavedAt(offset) => write!(f, "; {reg} at CFA{offset:+}")?,
                RegisterRule::Is(offset) => write!(f, "; {reg} = CFA{offset:+}")?,
                RegisterRule::SavedAtComputed(it) => write!(f, "; {reg} at {it}")?,
                RegisterRule::IsComputed(it) => write!(f, "; {reg} = {it}")?,
            }
        }
        let signal = if self.is_signal_frame { "; signal frame" } else { "" };
        write!(f, "; returns to {}+8{signal}", self.link)
    }
}

//! Synthetic instructions: V8 manual, appendix A.3; V9 manual, appendix G.3.

use Slot::{Constant, Given, InSpace, ReturnAddress};
use sparcwalk_isa::{Arch, ConditionCodes, Operand, Reg};

use super::{
    cause::{Cause, Usage},
    error::Result,
    expression::Expr,
    mnemonic::candidates,
    operand::{Argument, Asi, Form, Offset, Written, has_shape},
    set::{SETS, set},
    source::Span,
    symbols::Symbols,
};

/// One operand of the real instruction.
#[derive(Clone, Copy)]
enum Slot {
    /// The synthetic's own operand of this index.
    Given(usize),
    Register(Reg),
    Constant(i64),
    /// `register + 8`.
    ReturnAddress(Reg),
    /// The first operand, in this address space.
    InSpace(i64),
    Xcc,
}

const G0: Slot = Slot::Register(Reg::G0);
const O7: Slot = Slot::Register(Reg::O7);
const A: Slot = Given(0);
const B: Slot = Given(1);
const C: Slot = Given(2);
const PRIMARY: Slot = InSpace(0x80);
const LITTLE: Slot = InSpace(0x88);

/// A name, the shape of its operands, and the instruction that it stands for.
///
/// In a shape `r` is an integer register, `v` a value, `+` a sum, `m` a memory operand, `s` a
/// state register, and `?` anything. The first row that fits wins.
type Rule = (&'static str, &'static str, &'static str, &'static [Slot]);

const V8_RULES: &[Rule] = &[
    ("nop", "", "sethi", &[Constant(0), G0]),
    ("cmp", "??", "subcc", &[A, B, G0]),
    ("tst", "?", "orcc", &[A, G0, G0]),
    ("jmp", "?", "jmpl", &[A, G0]),
    ("call", "r", "jmpl", &[A, O7]),
    ("call", "+", "jmpl", &[A, O7]),
    ("call", "rv", "jmpl", &[A, O7]),
    ("call", "+v", "jmpl", &[A, O7]),
    ("call", "vv", "call", &[A]),
    ("ret", "", "jmpl", &[ReturnAddress(Reg::I7), G0]),
    ("retl", "", "jmpl", &[ReturnAddress(Reg::O7), G0]),
    ("save", "", "save", &[G0, G0, G0]),
    ("restore", "", "restore", &[G0, G0, G0]),
    ("not", "?", "xnor", &[A, G0, A]),
    ("not", "??", "xnor", &[A, G0, B]),
    ("neg", "?", "sub", &[G0, A, A]),
    ("neg", "??", "sub", &[G0, A, B]),
    ("inc", "?", "add", &[A, Constant(1), A]),
    ("inc", "??", "add", &[B, A, B]),
    ("inccc", "?", "addcc", &[A, Constant(1), A]),
    ("inccc", "??", "addcc", &[B, A, B]),
    ("dec", "?", "sub", &[A, Constant(1), A]),
    ("dec", "??", "sub", &[B, A, B]),
    ("deccc", "?", "subcc", &[A, Constant(1), A]),
    ("deccc", "??", "subcc", &[B, A, B]),
    ("btst", "rr", "andcc", &[A, B, G0]),
    ("btst", "??", "andcc", &[B, A, G0]),
    ("bset", "??", "or", &[B, A, B]),
    ("bclr", "??", "andn", &[B, A, B]),
    ("btog", "??", "xor", &[B, A, B]),
    ("clr", "m", "st", &[G0, A]),
    ("clr", "?", "or", &[G0, G0, A]),
    ("clrb", "?", "stb", &[G0, A]),
    ("clrh", "?", "sth", &[G0, A]),
    ("mov", "s?", "rd", &[A, B]),
    ("mov", "?s", "wr", &[G0, A, B]),
    ("mov", "??", "or", &[G0, A, B]),
    ("wr", "??", "wr", &[G0, A, B]),
    ("unimp", "", "unimp", &[Constant(0)]),
];

const V9_RULES: &[Rule] = &[
    ("wrpr", "r?", "wrpr", &[A, G0, B]),
    ("wrpr", "v?", "wrpr", &[G0, A, B]),
    ("wrpr", "vr?", "wrpr", &[B, A, C]),
    ("clrx", "?", "stx", &[G0, A]),
    ("signx", "?", "sra", &[A, G0, A]),
    ("signx", "??", "sra", &[A, G0, B]),
    ("clruw", "?", "srl", &[A, G0, A]),
    ("clruw", "??", "srl", &[A, G0, B]),
    ("cas", "m??", "casa", &[PRIMARY, B, C]),
    ("casl", "m??", "casa", &[LITTLE, B, C]),
    ("casx", "m??", "casxa", &[PRIMARY, B, C]),
    ("casxl", "m??", "casxa", &[LITTLE, B, C]),
    ("iprefetch", "?", "bn", &[Slot::Xcc, A]),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    V8_RULES.iter().chain(V9_RULES).map(|(name, ..)| *name).chain(SETS)
}

/// Whether a word in lower case is a real or a synthetic instruction.
pub fn is_instruction(name: &str) -> bool {
    !candidates(name).is_empty() || names().any(|known| known == name)
}

fn fill(slot: Slot, given: &[Argument], span: Span) -> Argument {
    let constant = |value| Expr::constant(value, span);
    let form = match slot {
        Given(index) => return given[index].clone(),
        InSpace(asi) => {
            let mut memory = given[0].clone();
            if let Form::Memory(_, _, space) = &mut memory.form {
                *space = Some(Asi::Value(constant(asi).into()));
            }
            return memory;
        }
        Slot::Register(reg) => Form::Register(Operand::Register(reg)),
        Constant(value) => Form::Value(constant(value)),
        ReturnAddress(reg) => Form::Sum(reg, Offset::Value(constant(8))),
        Slot::Xcc => Form::Register(Operand::Codes(ConditionCodes::Xcc)),
    };
    Argument { form, span }
}

fn usage(name: &str) -> Usage {
    let rules = V8_RULES.iter().chain(V9_RULES).filter(|rule| rule.0 == name);
    let shapes: Vec<_> = rules.map(|rule| rule.1).collect();
    match (shapes[0], shapes[shapes.len() - 1].len()) {
        ("", _) => Usage::None,
        ("m??", _) => Usage::These("`[register], register, register`"),
        (_, 1) => Usage::One,
        (first, most) if first.len() == most => Usage::Count(most),
        (first, most) => Usage::Either(first.len(), most),
    }
}

/// The real instructions that `written` stands for.
pub fn expand(mut written: Written, symbols: &Symbols, arch: Arch) -> Result<Vec<Written>> {
    if SETS.contains(&&*written.mnemonic) {
        return set(&written, symbols, arch);
    }
    let fits = |rule: &&Rule| rule.0 == written.mnemonic && has_shape(&written.arguments, rule.1);
    let v9_rule = V9_RULES.iter().find(fits);
    if let Some(&(name, _, real, slots)) = v9_rule.or_else(|| V8_RULES.iter().find(fits)) {
        written.v9_spelling |= v9_rule.is_some();
        written.annul |= name == "iprefetch";
        written.mnemonic = real.to_owned();
        let arguments = slots.iter().map(|slot| fill(*slot, &written.arguments, written.span));
        written.arguments = arguments.collect();
    } else if candidates(&written.mnemonic).is_empty() {
        let usage = usage(&written.mnemonic);
        return Err(written.span.error(Cause::Operands(written.mnemonic, usage)));
    }
    Ok(vec![written])
}

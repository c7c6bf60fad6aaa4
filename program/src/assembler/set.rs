//! The synthetic instructions that load a constant in as many instructions as it takes.

use sparcwalk_isa::{Arch, Operand, Reg};

use super::{
    cause::{Cause, Usage},
    error::Result,
    expression::{Expr, Unary},
    operand::{Argument, Form, Written, has_shape},
    symbols::Symbols,
};

pub const SETS: [&str; 4] = ["set", "setuw", "setsw", "setx"];

/// The instructions of one `set`, chosen as GNU as chooses them.
struct Sequence<'a> {
    model: &'a Written,
    value: &'a Expr,
    instructions: Vec<Written>,
}

pub fn set(written: &Written, symbols: &Symbols, arch: Arch) -> Result<Vec<Written>> {
    let name = &*written.mnemonic;
    let (shape, usage) = match name {
        "setx" => ("vrr", "a value, a scratch register and a register"),
        _ => ("vr", "a value and a register"),
    };
    let (value, scratch, target) = match &written.arguments[..] {
        all @ [Argument { form: Form::Value(value), .. }, scratch, ..] if has_shape(all, shape) => {
            (value, &scratch.form, &all[all.len() - 1].form)
        }
        _ => return Err(written.span.error(Cause::Operands(name.to_owned(), Usage::These(usage)))),
    };
    let value = &if name == "setx" { value.clone() } else { value.then(Unary::Word) };
    let known = value.number(symbols).ok();
    let mut sequence = Sequence { model: written, value, instructions: Vec::new() };
    match (name, known) {
        ("setx", _) => sequence.extended(known, scratch, target)?,
        ("setsw", Some(number)) => sequence.signed((number as i32).into(), target),
        ("setsw", None) => {
            sequence.word(None, target);
            sequence.push("sra", [target.clone(), G0_FORM, target.clone()]);
        }
        (_, Some(number)) if !arch.has_v9_cpu() => {
            sequence.word(Some((number as i32).into()), target)
        }
        _ => sequence.word(known, target),
    }
    Ok(sequence.instructions)
}

const G0_FORM: Form = Form::Register(Operand::Register(Reg::G0));

fn is_small(number: i64) -> bool {
    (-4096..4096).contains(&number)
}

impl Sequence<'_> {
    fn push<const N: usize>(&mut self, mnemonic: &str, forms: [Form; N]) {
        let (model, span) = (self.model, self.value.span);
        self.instructions.push(Written {
            mnemonic: mnemonic.to_owned(),
            v9_spelling: model.mnemonic != "set",
            arguments: forms.into_iter().map(|form| Argument { form, span }).collect(),
            ..*model
        });
    }

    fn constant(&self, number: i64) -> Form {
        Form::Value(Expr::constant(number, self.value.span))
    }

    fn part(&self, known: Option<i64>, part: Unary) -> Form {
        known.map_or_else(|| Form::Value(self.value.then(part)), |n| self.constant(part.apply(n)))
    }

    /// Loads 32 bits with `sethi`, `or` or both.
    fn halves(&mut self, known: Option<i64>, [high, low]: [Unary; 2], target: &Form) {
        if let Some(number) = known.filter(|number| is_small(*number)) {
            return self.push("or", [G0_FORM, self.constant(number), target.clone()]);
        }
        self.push("sethi", [self.part(known, high), target.clone()]);
        if known.is_none_or(|number| low.apply(number) != 0) {
            self.push("or", [target.clone(), self.part(known, low), target.clone()]);
        }
    }

    fn word(&mut self, known: Option<i64>, target: &Form) {
        self.halves(known, [Unary::HI, Unary::LO], target);
    }

    /// Loads a number whose upper word is all zeros or all ones.
    fn signed(&mut self, number: i64, target: &Form) {
        let known = Some(number);
        if number >= -4096 {
            return self.word(known, target);
        }
        self.push("sethi", [self.part(known, Unary::Hix), target.clone()]);
        self.push("xor", [target.clone(), self.part(known, Unary::Lox), target.clone()]);
    }

    fn extended(&mut self, known: Option<i64>, scratch: &Form, target: &Form) -> Result<()> {
        if let Some(number) = known.filter(|number| matches!(number >> 32, 0 | -1)) {
            self.signed(number, target);
            return Ok(());
        }
        let (upper, lower) = (known.map(|n| n >> 32), known.map(|n| n & 0xffff_ffff));
        let upper_parts = known.map_or([Unary::HH, Unary::HM], |_| [Unary::HI, Unary::LO]);
        if lower == Some(0) {
            self.halves(upper, upper_parts, target);
            self.push("sllx", [target.clone(), self.constant(32), target.clone()]);
        } else if matches!((scratch, target), (Form::Register(a), Form::Register(b)) if a == b) {
            let span = self.model.arguments[1].span;
            return Err(span.error(Cause::ScratchIsDestination));
        } else {
            self.halves(upper, upper_parts, scratch);
            self.word(lower, target);
            self.instructions.sort_by_key(|instruction| instruction.mnemonic != "sethi");
            self.push("sllx", [scratch.clone(), self.constant(32), scratch.clone()]);
            self.push("or", [target.clone(), scratch.clone(), target.clone()]);
        }
        Ok(())
    }
}

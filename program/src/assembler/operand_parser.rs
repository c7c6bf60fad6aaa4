//! Reads an instruction's operands.

use sparcwalk_isa::{Operand, Reg};

use super::{
    cause::Cause,
    cursor::Cursor,
    error::Result,
    expression_parser::{at_register, numbered_register},
    operand::{Argument, Asi, Form, Offset, Written},
    pass::Pass,
    source::Span,
};

impl Pass {
    /// Parses what follows a mnemonic.
    pub fn written(
        &mut self,
        mnemonic: String,
        span: Span,
        cursor: &mut Cursor,
    ) -> Result<Written> {
        let (annul, likely, v9_spelling, arguments) = (false, None, false, Vec::new());
        let mut written = Written { mnemonic, annul, likely, v9_spelling, arguments, span };
        while cursor.eat(",") {
            let start = *cursor;
            match cursor.name().map(|name| name.to_ascii_lowercase()).as_deref() {
                Some("a") => written.annul = true,
                Some("pt") => written.likely = Some(true),
                Some("pn") => written.likely = Some(false),
                _ => return Err(start.expected("`a`, `pt` or `pn` after this comma")),
            }
        }
        let mut more = !cursor.at_end();
        while more {
            let start = *cursor;
            let form = if cursor.eat("[") {
                self.memory(cursor, &mut written)?
            } else {
                self.sum(cursor, &mut written)?
            };
            written.arguments.push(Argument { form, span: cursor.since(start) });
            more = cursor.eat(",");
            // A note for a linker that would shorten the access, which need not be done.
            if more && self.dialect.is_pic && cursor.rest().starts_with(b"%gdop(") {
                cursor.skip_rest();
                break;
            }
        }
        cursor.expect_end()?;
        written.arguments.shrink_to_fit();
        Ok(written)
    }

    fn memory(&mut self, cursor: &mut Cursor, written: &mut Written) -> Result<Form> {
        let start = *cursor;
        let sum = self.sum(cursor, written)?.into_sum();
        let (base, offset) = sum.ok_or_else(|| start.expected("an integer register"))?;
        cursor.expect("]")?;
        let is_asi = |name: &std::borrow::Cow<str>| name.eq_ignore_ascii_case("%asi");
        let asi = if cursor.attempt(|ahead| ahead.marked_word(b"%").filter(is_asi)).is_some() {
            Some(Asi::Register)
        } else if matches!(cursor.peek(), None | Some(b',')) || at_register(*cursor) {
            None
        } else {
            Some(Asi::Value(self.expression(cursor)?.into()))
        };
        Ok(Form::Memory(base, offset, asi))
    }

    /// A register, a value, or an integer register added to either.
    fn sum(&mut self, cursor: &mut Cursor, written: &mut Written) -> Result<Form> {
        let Some(first) =
            register(cursor, written).or_else(|| self.numbered(cursor).map(Operand::Register))
        else {
            let value = self.expression(cursor)?;
            return Ok(match self.added_register(cursor) {
                Some(base) => Form::Sum(base, Offset::Value(value)),
                None => Form::Value(value),
            });
        };
        Ok(match (first, cursor.peek()) {
            (Operand::Register(base), Some(b'+' | b'-')) => match self.added_register(cursor) {
                Some(index) => Form::Sum(base, Offset::Register(index)),
                None => Form::Sum(base, Offset::Value(self.expression(cursor)?)),
            },
            _ => Form::Register(first),
        })
    }

    fn added_register(&mut self, cursor: &mut Cursor) -> Option<Reg> {
        cursor.attempt(|ahead| {
            ahead.eat("+").then_some(())?;
            self.numbered(ahead).or_else(|| ahead.marked_word(b"%")?.parse().ok())
        })
    }

    /// GNU as takes `%10` for register 10, but it is often a slip for `%l0`.
    fn numbered(&mut self, cursor: &mut Cursor) -> Option<Reg> {
        let start = *cursor;
        let reg = numbered_register(cursor)?;
        let warning = cursor.since(start).error(Cause::NumberedRegister(reg));
        self.warn(warning.help(match start.rest() {
            [_, b'0', digit @ b'0'..=b'7', ..] => format!("did you mean `%o{}`?", *digit as char),
            [_, b'1', digit @ b'0'..=b'7', ..] => format!("did you mean `%l{}`?", *digit as char),
            _ => format!("write `{reg}`"),
        }));
        Some(reg)
    }
}

fn register(cursor: &mut Cursor, written: &mut Written) -> Option<Operand> {
    let privileged = matches!(&*written.mnemonic, "rdpr" | "wrpr");
    cursor.attempt(|ahead| {
        let name = ahead.marked_word(b"%")?;
        let register = Operand::register_named(&name, privileged)?;
        // V8 has `%asr2`, but only on V9 is that `%ccr`.
        written.v9_spelling |= matches!(register, Operand::State(1..))
            && !name.ends_with(|c: char| c.is_ascii_digit());
        Some(register)
    })
}

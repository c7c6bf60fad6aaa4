//! The table of directives, and those that deal with sections and symbols.

use super::{
    cause::Cause,
    cursor::Cursor,
    error::Result,
    expression::Expr,
    lenient,
    pass::Pass,
    sections::Class,
    source::Span,
    symbols::{Binding, Definition},
};
use crate::limits::SECTION_NAME_BYTES;

type Action = fn(&mut Pass, &mut Cursor, Span) -> Result<()>;

const IGNORED: &[&str] = &[
    ".file",
    ".loc",
    ".ident",
    ".proc",
    ".register",
    ".hidden",
    ".protected",
    ".internal",
    ".empty",
    ".optim",
    ".version",
    ".stabs",
    ".stabn",
    ".stabd",
    ".gnu_attribute",
    ".addrsig",
    ".addrsig_sym",
    ".extern",
    ".xstabs",
    ".noalias",
    ".volatile",
    ".nonvolatile",
    ".alias",
    ".symbolic",
    ".exported",
    ".group",
];

const DIRECTIVES: &[(&[&str], Action)] = &[
    (&[".byte"], integers::<1>),
    (&[".half", ".short", ".hword", ".uahalf", ".2byte"], integers::<2>),
    (&[".word", ".long", ".int", ".uaword", ".4byte"], integers::<4>),
    (&[".xword", ".quad", ".uaxword", ".8byte"], integers::<8>),
    (&[".nword"], |pass, cursor, _| {
        let size = pass.target.requested().word_size() as usize;
        pass.each(cursor, |pass, cursor| pass.integer(cursor, size))
    }),
    (&[".uleb128"], |pass, cursor, _| pass.each(cursor, |pass, at| pass.leb128(at, false))),
    (&[".sleb128"], |pass, cursor, _| pass.each(cursor, |pass, at| pass.leb128(at, true))),
    (&[".single", ".float"], |pass, cursor, _| pass.each(cursor, |pass, at| pass.float(at, false))),
    (&[".double"], |pass, cursor, _| pass.each(cursor, |pass, at| pass.float(at, true))),
    (&[".ascii"], |pass, cursor, _| pass.each(cursor, |pass, at| pass.string(at, false))),
    (&[".asciz", ".string", ".asciiz"], |pass, cursor, _| {
        pass.each(cursor, |pass, at| pass.string(at, true))
    }),
    (&[".skip", ".space", ".zero"], Pass::skip),
    (&[".fill"], Pass::fill),
    (&[".align", ".balign"], |pass, cursor, span| pass.align(cursor, false, span)),
    (&[".p2align"], |pass, cursor, span| pass.align(cursor, true, span)),
    (&[".org"], |pass, cursor, _| {
        let target = pass.expression(cursor)?;
        let fill = pass.optional(cursor)?.unwrap_or(0);
        pass.move_to(target, fill as u8)
    }),
    (&[".text"], |pass, cursor, _| pass.subsection(".text", cursor)),
    (&[".data"], |pass, cursor, _| pass.subsection(".data", cursor)),
    (&[".bss"], |pass, cursor, _| pass.subsection(".bss", cursor)),
    (&[".rodata"], |pass, cursor, _| pass.subsection(".rodata", cursor)),
    (&[".subsection"], |pass, cursor, _| {
        let name = pass.sections.section().name.clone();
        pass.subsection(&name, cursor)
    }),
    (&[".section"], |pass, cursor, _| pass.section(cursor)),
    (&[".seg"], |pass, cursor, _| {
        let name = section_name(cursor)?;
        let name = if pass.dialect.is_course { name.trim_start_matches('.') } else { &name };
        pass.subsection(&format!(".{name}"), cursor)
    }),
    (&[".previous"], |pass, _, _| {
        pass.sections.switch(pass.sections.previous);
        Ok(())
    }),
    (&[".pushsection"], |pass, cursor, _| {
        pass.sections.stack.push((pass.sections.current, pass.sections.previous));
        pass.section(cursor)
    }),
    (&[".popsection"], |Pass { sections, .. }, _, span| {
        let unmatched = || span.error(Cause::Unopened(".popsection".into(), ".pushsection"));
        (sections.current, sections.previous) = sections.stack.pop().ok_or_else(unmatched)?;
        Ok(())
    }),
    (&[".global", ".globl"], |pass, cursor, _| pass.bind(cursor, Binding::Global)),
    (&[".weak"], |pass, cursor, _| pass.bind(cursor, Binding::Weak)),
    (&[".local"], |pass, cursor, _| pass.bind(cursor, Binding::Local)),
    (&[".set", ".equ"], |pass, cursor, _| {
        let (name, span) = name_and_comma(cursor)?;
        pass.assign(&name, span, cursor)
    }),
    (&[".equiv"], |pass, cursor, _| {
        let (name, span) = name_and_comma(cursor)?;
        pass.symbols.define(&name, span, Definition::Undefined)?;
        pass.assign(&name, span, cursor)
    }),
    (&[".type"], |pass, cursor, _| pass.symbol_type(cursor)),
    (&[".size"], |pass, cursor, _| {
        let (name, span) = name_and_comma(cursor)?;
        pass.symbols.entry(&name, span).size = Some(pass.expression(cursor)?);
        Ok(())
    }),
    (&[".common", ".comm"], |pass, cursor, _| pass.common(cursor, false)),
    (&[".reserve", ".lcomm"], |pass, cursor, _| pass.common(cursor, true)),
    (&[".incbin"], |_, _, span| {
        Err(span.error(Cause::Unsupported("`.incbin`")).help("write the bytes with `.byte`"))
    }),
    (&[".error"], |_, cursor, span| {
        Err(span.error(Cause::FromSource(String::from_utf8_lossy(&cursor.string()?).into())))
    }),
];

fn integers<const SIZE: usize>(pass: &mut Pass, cursor: &mut Cursor, _: Span) -> Result<()> {
    pass.each(cursor, |pass, cursor| pass.integer(cursor, SIZE))
}

fn name_and_comma(cursor: &mut Cursor) -> Result<(String, Span)> {
    let (name, span) = cursor.expect_name()?;
    cursor.expect(",")?;
    Ok((name.into_owned(), span))
}

fn section_name(cursor: &mut Cursor) -> Result<String> {
    let start = *cursor;
    let name = match cursor.peek() {
        None | Some(b',') => return Err(cursor.expected("a section name")),
        Some(b'"') => String::from_utf8_lossy(&cursor.string()?).into_owned(),
        _ => cursor.take(0, |byte| byte != b',' && !byte.is_ascii_whitespace()).into_owned(),
    };
    if name.len() > SECTION_NAME_BYTES {
        return Err(cursor.since(start).error(Cause::SectionNameTooLong));
    }
    Ok(name)
}

/// The directives that the pass knows, in no order.
pub fn names() -> impl Iterator<Item = &'static str> {
    DIRECTIVES.iter().flat_map(|(names, _)| *names).chain(IGNORED).copied()
}

impl Pass {
    pub fn directive(&mut self, name: &str, span: Span, cursor: &mut Cursor) -> Result<()> {
        if let Some((_, action)) = DIRECTIVES.iter().find(|(names, _)| names.contains(&name)) {
            if let Some(size) = lenient::item_size(name) {
                self.admit_variable();
                self.align_itself(size, span)?;
            }
            return action(self, cursor, span);
        }
        if IGNORED.contains(&name) || name.starts_with(".cfi_") {
            cursor.skip_rest();
            return Ok(());
        }
        Err(span.error(Cause::Unknown("directive", name.to_owned())).suggest(name, names()))
    }

    fn subsection(&mut self, name: &str, cursor: &mut Cursor) -> Result<()> {
        let number = if cursor.at_end() { 0 } else { self.number(cursor)? };
        let section = self.sections.find(name, number, None);
        self.sections.switch(section);
        Ok(())
    }

    /// `name, "awx", @nobits` or `name, #alloc, #write, #execinstr`.
    fn section(&mut self, cursor: &mut Cursor) -> Result<()> {
        let name = section_name(cursor)?;
        let (name, implied) = match self.dialect.is_course {
            true => lenient::section(name),
            false => (name, None),
        };
        let implied = implied.filter(|_| cursor.at_end()).unwrap_or(Class::of_name(&name));
        let mut loaded = implied != Class::NotLoaded;
        let mut write = matches!(implied, Class::Data | Class::Zero);
        let (mut execute, mut zero) = (implied.is_code(), implied == Class::Zero);
        while cursor.eat(",") {
            let start = *cursor;
            if cursor.peek() == Some(b'"') {
                let flags = cursor.string()?;
                loaded |= flags.contains(&b'a');
                write |= flags.contains(&b'w');
                execute |= flags.contains(&b'x');
            } else if let Some(flag) = cursor.marked_word(b"#@%") {
                match &flag.to_ascii_lowercase()[1..] {
                    "alloc" => loaded = true,
                    "write" => write = true,
                    "execinstr" => execute = true,
                    "nobits" => zero = true,
                    "progbits" | "note" | "exclude" | "tls" => {}
                    "preinit_array" | "init_array" | "fini_array" => {}
                    _ => return Err(start.expected("a flag such as #alloc or @progbits")),
                }
            } else {
                // An entry size or a group, which only a linker that merges sections needs.
                cursor.word().ok_or_else(|| start.expected("section flags"))?;
            }
        }
        let class = match (loaded, zero && !execute) {
            (false, _) => Class::NotLoaded,
            (true, true) => Class::Zero,
            (true, false) => Class::of_flags(execute, write),
        };
        let section = self.sections.find(&name, 0, Some(class));
        self.sections.switch(section);
        Ok(())
    }

    fn bind(&mut self, cursor: &mut Cursor, binding: Binding) -> Result<()> {
        self.each(cursor, |pass, cursor| {
            let (name, span) = cursor.expect_name()?;
            let entry = pass.symbols.entry(&name, span);
            if (entry.binding, binding) != (Binding::Weak, Binding::Global) {
                entry.binding = binding;
            }
            Ok(())
        })
    }

    fn symbol_type(&mut self, cursor: &mut Cursor) -> Result<()> {
        let (name, span) = cursor.expect_name()?;
        cursor.eat(",");
        let start = *cursor;
        let kind = cursor.take(0, |_| true).to_ascii_lowercase();
        self.symbols.entry(&name, span).is_function = match kind.trim_matches(['#', '@', '%', '"'])
        {
            // Sun's compiler writes the number of the ELF type.
            "function" | "stt_func" | "2" => true,
            "0" | "1" | "object" | "stt_object" | "notype" | "no_type" | "stt_notype"
            | "tls_object" | "gnu_unique_object" => false,
            _ => return Err(start.expected("#function or #object")),
        };
        Ok(())
    }

    /// `name, size`, then an alignment, a section name or both.
    fn common(&mut self, cursor: &mut Cursor, local: bool) -> Result<()> {
        let (name, span) = name_and_comma(cursor)?;
        let size = self.count(cursor)?;
        let mut alignment = 1 << size.clamp(1, 8).ilog2();
        while cursor.eat(",") {
            if cursor.peek() == Some(b'"') {
                cursor.string()?;
            } else {
                alignment = self.alignment(cursor, false)?;
            }
        }
        let entry = self.symbols.entry(&name, span);
        entry.size = Some(Expr::constant(size as i64, span));
        let definition = if local || entry.binding == Binding::Local {
            Definition::Label(self.sections.reserve(local.into(), size, alignment, span)?)
        } else {
            entry.binding = Binding::Global;
            Definition::Common { size, alignment }
        };
        self.symbols.define(&name, span, definition)
    }
}

//! `StringConcatFactory`, by way of a `StringBuilder`.

use super::builder::{Builder, STATIC};
use super::{Argument, Site};
use crate::error::{Cause, Checked, ensure};
use crate::types::{FieldType, MethodType, OBJECT, STRING};
use crate::{Constant, Type};

const BUILDER: &str = "java/lang/StringBuilder";
/// In a recipe, these stand for the next parameter and the next constant.
const PARAMETER: u16 = 1;
const CONSTANT: u16 = 2;

pub fn write(site: &Site, code: &mut Builder) -> Checked {
    let parameters = MethodType::checked(&site.entry.descriptor, false)?.parameters;
    let (recipe, constants) = match &site.arguments[..] {
        [] => (&vec![PARAMETER; parameters.len()], &[][..]),
        [Argument::Constant(Constant::String(recipe)), constants @ ..] => (recipe, constants),
        _ => return Err(Cause::BadArguments),
    };
    let (mut parameters, mut constants, mut slot) = (parameters.into_iter(), constants.iter(), 0);
    code.begin_text();
    for piece in
        recipe.chunk_by(|a, b| ![a, b].iter().any(|it| matches!(**it, PARAMETER | CONSTANT)))
    {
        match piece {
            [PARAMETER] => {
                let parameter = parameters.next().ok_or(Cause::BadArguments)?;
                code.load(parameter, &mut slot);
                code.append(parameter);
            }
            [CONSTANT] => match constants.next() {
                Some(Argument::Constant(Constant::String(text))) => code.append_text(text.clone()),
                _ => return Err(Cause::BadArguments),
            },
            text => code.append_text(text.to_vec()),
        }
    }
    ensure!(parameters.len() + constants.len() == 0, Cause::BadArguments);
    code.end_text();
    code.end_method(&site.entry.name, &site.entry.descriptor, STATIC, 3)
}

impl Builder {
    pub fn begin_text(&mut self) {
        self.allocate(BUILDER);
        self.construct(BUILDER);
    }

    /// Appends the value on top of the stack.
    pub fn append(&mut self, value: FieldType) {
        let taken = match value.stored() {
            Type::Byte | Type::Short => "I".to_owned(),
            // A char[] too is shown as an object.
            Type::Reference if value.as_class() != Some(STRING) => format!("L{OBJECT};"),
            _ => value.to_string(),
        };
        self.call("invokevirtual", BUILDER, "append", &format!("({taken})L{BUILDER};"));
    }

    pub fn append_text(&mut self, text: Vec<u16>) {
        self.with_constant("ldc_w", Constant::String(text));
        self.append(FieldType::class(STRING));
    }

    pub fn end_text(&mut self) {
        self.call("invokevirtual", BUILDER, "toString", &format!("()L{STRING};"));
    }
}

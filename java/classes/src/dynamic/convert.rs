//! The conversions between a functional interface's types and those of the method behind it.

use super::builder::{Builder, prefix};
use crate::Type;
use crate::error::{Checked, ensure};
use crate::types::{FieldType, OBJECT, PRIMITIVES, Primitive};

impl Builder {
    /// Converts the value on top of the stack by widening, boxing, unboxing or a cast.
    pub fn convert(&mut self, from: FieldType, to: FieldType) -> Checked {
        match (from.as_primitive(), to.as_primitive()) {
            (Some(_), Some(_)) => self.widen(from, to)?,
            (Some(own), None) => {
                let boxed = wrapped_by(to).unwrap_or(own);
                self.widen(from, boxed.field_type())?;
                let Primitive { descriptor, wrapper, .. } = boxed;
                self.call(
                    "invokestatic",
                    wrapper,
                    "valueOf",
                    &format!("({descriptor})L{wrapper};"),
                );
            }
            (None, Some(wanted)) => {
                let (class, unboxed) = match wrapped_by(from) {
                    Some(own) => (own.wrapper, own),
                    None if matches!(to.stored(), Type::Boolean | Type::Char) => {
                        (wanted.wrapper, wanted)
                    }
                    None => ("java/lang/Number", wanted),
                };
                self.convert(from, FieldType::class(class))?;
                let Primitive { descriptor, keyword, .. } = unboxed;
                let (name, descriptor) = (format!("{keyword}Value"), format!("(){descriptor}"));
                self.call("invokevirtual", class, &name, &descriptor);
                self.widen(unboxed.field_type(), to)?;
            }
            (None, None) if from == to || to.as_class() == Some(OBJECT) => {}
            (None, None) => self.with_class("checkcast", to),
        }
        Ok(())
    }

    /// JLS 5.1.2.
    fn widen(&mut self, from: FieldType, to: FieldType) -> Checked {
        use Type::{Byte, Char, Double, Float, Int, Long, Short};
        let widens = matches!(
            (from.stored(), to.stored()),
            (Byte, Short)
                | (Byte | Short | Char, Int)
                | (Byte | Short | Char | Int, Long)
                | (Byte | Short | Char | Int | Long, Float)
                | (Byte | Short | Char | Int | Long | Float, Double)
        );
        ensure!(widens || from == to, "{} does not widen to {}", from.spelled(), to.spelled());
        if prefix(from) != prefix(to) {
            self.op(&format!("{}2{}", prefix(from), prefix(to)));
        }
        Ok(())
    }
}

fn wrapped_by(class: FieldType) -> Option<&'static Primitive> {
    PRIMITIVES.iter().find(|primitive| class.as_class() == Some(primitive.wrapper))
}

//! The conversions between a functional interface's types and those of the method behind it.

use super::builder::{Builder, prefix};
use crate::Type;
use crate::error::{Cause, Checked, ensure};
use crate::types::{FieldType, OBJECT};

impl Builder {
    /// Converts the value on top of the stack by widening, boxing, unboxing or a cast.
    pub fn convert(&mut self, from: FieldType, to: FieldType) -> Checked {
        match (from.is_primitive(), to.is_primitive()) {
            (true, true) => self.widen(from, to)?,
            (true, false) => {
                let boxed = wrapped_by(to).unwrap_or(from);
                self.widen(from, boxed)?;
                let wrapper = boxed.stored().wrapper();
                self.call("invokestatic", wrapper, "valueOf", &format!("({boxed})L{wrapper};"));
            }
            (false, true) => {
                let unboxed = wrapped_by(from).unwrap_or(to);
                let is_any_number = wrapped_by(from).is_none()
                    && !matches!(to.stored(), Type::Boolean | Type::Char);
                let class =
                    if is_any_number { "java/lang/Number" } else { unboxed.stored().wrapper() };
                self.convert(from, FieldType::class(class))?;
                let name = format!("{}Value", unboxed.stored().keyword());
                self.call("invokevirtual", class, &name, &format!("(){unboxed}"));
                self.widen(unboxed, to)?;
            }
            (false, false) if from == to || to.as_class() == Some(OBJECT) => {}
            (false, false) => self.with_class("checkcast", to),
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
        ensure!(widens || from == to, Cause::NoWidening(from.spelled(), to.spelled()));
        if prefix(from) != prefix(to) {
            self.op(&format!("{}2{}", prefix(from), prefix(to)));
        }
        Ok(())
    }
}

fn wrapped_by(class: FieldType) -> Option<FieldType<'static>> {
    let is_it = |primitive: &Type| class.as_class() == Some(primitive.wrapper());
    FieldType::primitive(Type::PRIMITIVES.into_iter().find(is_it)?)
}

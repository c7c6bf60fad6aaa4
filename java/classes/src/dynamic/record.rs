//! `ObjectMethods`: the `toString`, `hashCode` and `equals` of a record.

use cafebabe::constant_pool::ReferenceKind;

use super::builder::{Builder, STATIC};
use super::{Argument, BAD_ARGUMENTS, Site};
use crate::error::{Checked, ensure};
use crate::types::{FieldType, OBJECT, Primitive};
use crate::{Constant, Member, Type};

const OBJECTS: &str = "java/util/Objects";

struct Component<'a> {
    field: &'a Member,
    declared: FieldType<'a>,
}

impl Component<'_> {
    /// Replaces the record on top of the stack by this component of it.
    fn get(&self, code: &mut Builder) {
        code.with_constant("getfield", Constant::Field(self.field.clone()));
    }
}

pub fn write(site: &Site, code: &mut Builder) -> Checked {
    use Argument::Constant as Plain;
    let [Plain(Constant::Class(record)), Plain(Constant::String(names)), getters @ ..] =
        &*site.arguments
    else {
        return Err(BAD_ARGUMENTS.into());
    };
    ensure!(getters.len() <= 255, "a record cannot have {} components", getters.len());
    let components = getters.iter().map(|getter| match getter {
        Argument::Handle(ReferenceKind::GetField, field) => {
            Ok(Component { field, declared: FieldType::parse(&field.descriptor)? })
        }
        _ => Err(BAD_ARGUMENTS.to_owned()),
    });
    let components: Vec<_> = components.collect::<Checked<_>>()?;
    match site.name.as_str() {
        "toString" => write_to_string(code, &site.host, names, &components),
        "hashCode" => write_hash_code(code, &components),
        "equals" => write_equals(code, FieldType::named(record)?, &components),
        other => return Err(format!("a record has no generated method {other}")),
    }
    code.end_method(&site.entry.name, &site.entry.descriptor, STATIC, 4)
}

fn write_to_string(code: &mut Builder, record: &str, names: &[u16], components: &[Component]) {
    let units = |text: &str| text.encode_utf16().collect::<Vec<_>>();
    code.begin_text();
    code.append_text(units(&format!("{record}[")));
    let names = names.split(|unit| *unit == u16::from(b';'));
    for (index, (component, name)) in components.iter().zip(names).enumerate() {
        code.append_text([&units(if index == 0 { "" } else { ", " }), name, &units("=")].concat());
        code.op("aload_0");
        component.get(code);
        code.append(component.declared);
    }
    code.append_text(units("]"));
    code.end_text();
}

fn write_hash_code(code: &mut Builder, components: &[Component]) {
    code.op("iconst_0");
    for component in components {
        code.with_constant("ldc_w", Constant::Int(31));
        code.op("imul");
        code.op("aload_0");
        component.get(code);
        match component.declared.as_primitive() {
            Some(Primitive { descriptor, wrapper, .. }) => {
                code.call("invokestatic", wrapper, "hashCode", &format!("({descriptor})I"));
            }
            None => code.call("invokestatic", OBJECTS, "hashCode", &format!("(L{OBJECT};)I")),
        }
        code.op("iadd");
    }
}

fn write_equals(code: &mut Builder, record: FieldType, components: &[Component]) {
    code.op("aload_1");
    code.with_class("instanceof", record);
    code.branch("ifeq");
    // Java 17 begins with the last, which a component's own `equals` can observe.
    for component in components.iter().rev() {
        code.op("aload_0");
        component.get(code);
        code.op("aload_1");
        code.with_class("checkcast", record);
        component.get(code);
        match (component.declared.as_primitive(), component.declared.stored()) {
            (None, _) => {
                code.call("invokestatic", OBJECTS, "equals", &format!("(L{OBJECT};L{OBJECT};)Z"));
                code.branch("ifeq");
            }
            (
                Some(Primitive { descriptor, wrapper, .. }),
                Type::Long | Type::Float | Type::Double,
            ) => {
                code.call(
                    "invokestatic",
                    wrapper,
                    "compare",
                    &format!("({descriptor}{descriptor})I"),
                );
                code.branch("ifne");
            }
            _ => code.branch("if_icmpne"),
        }
    }
    code.op("iconst_1");
    code.op("ireturn");
    code.land();
    code.op("iconst_0");
}

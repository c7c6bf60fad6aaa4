//! `ObjectMethods`: the `toString`, `hashCode` and `equals` of a record.

use cafebabe::constant_pool::ReferenceKind;

use super::builder::{Builder, STATIC};
use super::{Argument, Site};
use crate::error::{Cause, Checked, ensure};
use crate::types::FieldType;
use crate::{Constant, Member, Type};

struct Component<'a> {
    field: &'a Member,
    declared: FieldType<'a>,
}

impl Component<'_> {
    /// Replaces the record on top of the stack by this component of it.
    fn get(&self, code: &mut Builder) {
        code.with_constant("getfield", Constant::Field(self.field.clone()));
    }

    /// Passes `count` values of its type to a method of its wrapper class, or else of `Objects`.
    fn call(&self, code: &mut Builder, name: &str, count: usize, result: &str) {
        let stored = self.declared.stored();
        let class = if stored == Type::Reference { "java/util/Objects" } else { stored.wrapper() };
        let descriptor = format!("({}){result}", stored.descriptor().repeat(count));
        code.call("invokestatic", class, name, &descriptor);
    }
}

pub fn write(site: &Site, code: &mut Builder) -> Checked {
    use Argument::Constant as Plain;
    let [Plain(Constant::Class(record)), Plain(Constant::String(names)), getters @ ..] =
        &*site.arguments
    else {
        return Err(Cause::BadArguments);
    };
    ensure!(getters.len() <= 255, Cause::TooManyComponents(getters.len()));
    let components = getters.iter().map(|getter| match getter {
        Argument::Handle(ReferenceKind::GetField, field) => {
            Ok(Component { field, declared: FieldType::parse(&field.descriptor)? })
        }
        _ => Err(Cause::BadArguments),
    });
    let components: Vec<_> = components.collect::<Checked<_>>()?;
    match site.name.as_str() {
        "toString" => write_to_string(code, &site.host, names, &components),
        "hashCode" => write_hash_code(code, &components),
        "equals" => write_equals(code, FieldType::named(record)?, &components),
        other => return Err(Cause::UnknownRecordMethod(other.to_owned())),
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
        component.call(code, "hashCode", 1, "I");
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
        match component.declared.stored() {
            Type::Reference => {
                component.call(code, "equals", 2, "Z");
                code.branch("ifeq");
            }
            Type::Long | Type::Float | Type::Double => {
                component.call(code, "compare", 2, "I");
                code.branch("ifne");
            }
            _ => code.branch("if_icmpne"),
        }
    }
    code.op("iconst_1");
    code.op("ireturn");
    code.bind_target();
    code.op("iconst_0");
}

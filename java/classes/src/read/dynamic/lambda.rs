//! `LambdaMetafactory`: a class that keeps the captured values and forwards to the lambda's body.

use std::collections::BTreeSet;

use cafebabe::constant_pool::ReferenceKind;

use super::builder::{Builder, INSTANCE, PLAIN, STATIC};
use super::{Argument, Site};
use crate::budget::Budget;
use crate::error::{Cause, Checked, ensure};
use crate::types::{CONSTRUCTOR, FieldType, INITIALIZER, MethodType, OBJECT, SERIALIZABLE};
use crate::{Constant, Member};

// The flags of `altMetafactory`.
const IS_SERIALIZABLE: i32 = 1;
const HAS_MARKERS: i32 = 2;
const HAS_BRIDGES: i32 = 4;

pub fn write(site: &Site, code: &mut Builder) -> Checked {
    use Argument::{Handle, MethodType as Descriptor};
    let [Descriptor(erased), Handle(kind, body), Descriptor(exact), extras @ ..] = &*site.arguments
    else {
        return Err(Cause::BadArguments);
    };
    let factory = MethodType::checked(&site.entry.descriptor, true)?;
    let interface = factory.result.and_then(FieldType::as_class).ok_or(Cause::BadArguments)?;
    let Extras { mut markers, mut bridges } = Extras::parse(extras).ok_or(Cause::BadArguments)?;
    markers.remove(interface);
    code.class.interfaces = [interface].into_iter().chain(markers).map(str::to_owned).collect();

    let captures = factory.parameters.iter().enumerate().map(|(index, declared)| {
        (*declared, code.field(&format!("arg${}", index + 1), *declared, INSTANCE))
    });
    let lambda = Lambda {
        site,
        captures: captures.collect(),
        target: Target::new(*kind, body)?,
        exact: MethodType::checked(exact, true)?,
    };
    lambda.write_factory(code, &factory)?;
    ensure!(!site.name.starts_with('<'), Cause::LambdaOfInitializer(site.name.clone()));
    bridges.insert(erased);
    let mut budget = Budget::default();
    bridges.into_iter().try_for_each(|descriptor| {
        budget.spend(site.entry.descriptor.len() + body.descriptor.len() + exact.len())?;
        budget.spend(
            lambda.captures.len() * site.entry.class.len() + body.class.len() + body.name.len(),
        )?;
        lambda.write_forwarder(code, descriptor)
    })
}

/// What `altMetafactory` adds: more interfaces, and more types for the one method.
#[derive(Default)]
struct Extras<'a> {
    markers: BTreeSet<&'a str>,
    bridges: BTreeSet<&'a str>,
}

impl<'a> Extras<'a> {
    fn parse(mut rest: &'a [Argument]) -> Option<Self> {
        let number = |rest: &mut &[Argument]| match rest.split_off_first() {
            Some(Argument::Constant(Constant::Int(number))) => Some(*number),
            _ => None,
        };
        let flags = if rest.is_empty() { 0 } else { number(&mut rest)? };
        let mut extras = Extras::default();
        for list in [HAS_MARKERS, HAS_BRIDGES].into_iter().filter(|list| flags & list != 0) {
            for _ in 0..number(&mut rest)? {
                match (list, rest.split_off_first()?) {
                    (HAS_MARKERS, Argument::Constant(Constant::Class(name))) => {
                        extras.markers.insert(FieldType::named(name).ok()?.as_class()?)
                    }
                    (HAS_BRIDGES, Argument::MethodType(bridge)) => extras.bridges.insert(bridge),
                    _ => return None,
                };
            }
        }
        extras.markers.extend((flags & IS_SERIALIZABLE != 0).then_some(SERIALIZABLE));
        Some(extras)
    }
}

/// The method that a lambda calls.
struct Target<'a> {
    method: &'a Member,
    mnemonic: &'static str,
    is_constructor: bool,
    /// With the receiver as a parameter, and a constructor's object as the result.
    shape: MethodType<'a>,
}

impl<'a> Target<'a> {
    fn new(kind: ReferenceKind, method: &'a Member) -> Checked<Self> {
        let mnemonic = match kind {
            ReferenceKind::InvokeStatic => "invokestatic",
            ReferenceKind::InvokeVirtual => "invokevirtual",
            ReferenceKind::InvokeInterface => "invokeinterface",
            ReferenceKind::InvokeSpecial | ReferenceKind::NewInvokeSpecial => "invokespecial",
            _ => return Err(Cause::LambdaOfField(method.name.clone())),
        };
        let is_constructor = kind == ReferenceKind::NewInvokeSpecial;
        let owner = FieldType::named(&method.class)?;
        let mut shape = MethodType::checked(&method.descriptor, false)?;
        if is_constructor {
            shape.result = Some(owner);
        } else if kind != ReferenceKind::InvokeStatic {
            shape.parameters.insert(0, owner);
        }
        Ok(Target { method, mnemonic, is_constructor, shape })
    }
}

struct Lambda<'a> {
    site: &'a Site,
    /// The type of each captured value, and the field that keeps it.
    captures: Vec<(FieldType<'a>, Constant)>,
    target: Target<'a>,
    /// The interface's method with its type variables filled in.
    exact: MethodType<'a>,
}

impl Lambda<'_> {
    fn write_factory(&self, code: &mut Builder, factory: &MethodType) -> Checked {
        let Member { class, name, descriptor } = &self.site.entry;
        code.op("aload_0");
        code.construct(OBJECT);
        let mut slot = 1;
        for (declared, field) in &self.captures {
            code.op("aload_0");
            code.load(*declared, &mut slot);
            code.with_constant("putfield", field.clone());
        }
        let captured: String = factory.parameters.iter().map(ToString::to_string).collect();
        let constructor = format!("({captured})V");
        code.end_method(CONSTRUCTOR, &constructor, PLAIN, 3)?;

        code.allocate(class);
        let mut slot = 0;
        factory.parameters.iter().for_each(|declared| code.load(*declared, &mut slot));
        code.call("invokespecial", class, CONSTRUCTOR, &constructor);
        if self.captures.is_empty() {
            let instance = code.field("INSTANCE", FieldType::class(class), STATIC);
            code.with_constant("putstatic", instance.clone());
            code.end_method(INITIALIZER, "()V", STATIC, 2)?;
            code.with_constant("getstatic", instance);
        }
        code.end_method(name, descriptor, STATIC, 2 + slot)
    }

    fn write_forwarder(&self, code: &mut Builder, descriptor: &str) -> Checked {
        let Target { method, mnemonic, is_constructor, shape } = &self.target;
        let own = MethodType::checked(descriptor, true)?;
        let wanted = shape.parameters.get(self.captures.len()..).ok_or(Cause::BadArguments)?;
        let count = own.parameters.len();
        ensure!(count == wanted.len() && count == self.exact.parameters.len(), Cause::BadArguments);
        if *is_constructor {
            code.allocate(&method.class);
        }
        for (_, field) in &self.captures {
            code.op("aload_0");
            code.with_constant("getfield", field.clone());
        }
        let mut slot = 1;
        for ((given, exact), wanted) in
            own.parameters.iter().zip(&self.exact.parameters).zip(wanted)
        {
            code.load(*given, &mut slot);
            code.convert(*given, *exact)?;
            code.convert(*exact, *wanted)?;
        }
        code.call(mnemonic, &method.class, &method.name, &method.descriptor);
        // A result that is not wanted stays on the stack, which `return` discards.
        if let Some(wanted) = own.result {
            code.convert(shape.result.ok_or(Cause::BadArguments)?, wanted)?;
        }
        code.end_method(&self.site.name, descriptor, INSTANCE, 2 + shape.slots())
    }
}

//! `invokedynamic`, as a call to a static method of a hidden class that is written for the site.

mod builder;
mod concat;
mod convert;
mod lambda;
mod record;

use std::collections::BTreeMap;
use std::sync::Arc;

use cafebabe::attributes::{AttributeData, BootstrapMethodEntry};
use cafebabe::constant_pool::{BootstrapArgument, InvokeDynamic, ReferenceKind};

use builder::Builder;

use crate::error::{Cause, Checked};
use crate::read::{Unverified, literal, member};
use crate::{Constant, Member};

/// The bootstrap methods that are known. Each one's name is part of the hidden class's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Bootstrap {
    Concat,
    Lambda,
    Record,
}

/// An argument of a bootstrap method.
enum Argument {
    Constant(Constant),
    MethodType(String),
    Handle(ReferenceKind, Member),
}

/// A call site, with all that is needed to write its class.
#[derive(Clone)]
pub struct Site {
    /// The static method that stands for it.
    pub entry: Member,
    /// The name that it passes to its bootstrap method.
    name: String,
    kind: Bootstrap,
    arguments: Arc<[Argument]>,
    /// The simple name of the class that holds it.
    host: Arc<str>,
}

impl Site {
    /// Writes the hidden class.
    pub fn unverified(&self) -> Checked<Unverified> {
        let mut builder = Builder::new(&self.entry.class);
        match self.kind {
            Bootstrap::Concat => concat::write(self, &mut builder),
            Bootstrap::Lambda => lambda::write(self, &mut builder),
            Bootstrap::Record => record::write(self, &mut builder),
        }?;
        Ok(builder.finish())
    }
}

/// The class whose site a hidden class of this name would serve.
pub fn host_of(name: &str) -> Option<&str> {
    let (rest, _number) = name.rsplit_once('$')?;
    let (host, kind) = rest.rsplit_once("$$")?;
    matches!(kind, "Concat" | "Lambda" | "Record").then_some(host)
}

/// Names the sites of one class.
pub struct Sites<'a> {
    class: &'a str,
    simple_name: Arc<str>,
    bootstraps: Vec<Checked<(Bootstrap, Arc<[Argument]>)>>,
    counts: BTreeMap<Bootstrap, u32>,
}

impl<'a> Sites<'a> {
    pub fn new(parsed: &'a cafebabe::ClassFile<'a>) -> Self {
        let class: &str = &parsed.this_class;
        let mut simple_name = class.rsplit_once('/').map_or(class, |(_, name)| name);
        let mut bootstraps = Vec::new();
        for attribute in &parsed.attributes {
            match &attribute.data {
                AttributeData::BootstrapMethods(all) => {
                    bootstraps.extend(all.iter().map(bootstrap))
                }
                AttributeData::InnerClasses(all) => {
                    if let Some(own) = all.iter().find(|inner| inner.inner_class_info == class) {
                        simple_name = own.inner_name.as_deref().unwrap_or("");
                    }
                }
                _ => {}
            }
        }
        Sites { class, simple_name: simple_name.into(), bootstraps, counts: BTreeMap::new() }
    }

    pub fn link(&mut self, call: &InvokeDynamic) -> Checked<Site> {
        let bootstrap = self.bootstraps.get(usize::from(call.attr_index));
        let (kind, arguments) = bootstrap.ok_or(Cause::NoBootstrap)?.clone()?;
        let number = self.counts.entry(kind).and_modify(|count| *count += 1).or_insert(1);
        let name = call.name_and_type.name.to_string();
        let entry = match kind {
            Bootstrap::Concat => "concat",
            Bootstrap::Lambda => "get$Lambda",
            Bootstrap::Record => &name,
        };
        let class = format!("{}$${kind:?}${number}", self.class);
        let entry = Member::new(&class, entry, &call.name_and_type.descriptor);
        Ok(Site { entry, name, kind, arguments, host: self.simple_name.clone() })
    }
}

fn bootstrap(entry: &BootstrapMethodEntry) -> Checked<(Bootstrap, Arc<[Argument]>)> {
    let (class, name) = (&*entry.method.class_name, &*entry.method.member_ref.name);
    let kind = match (class, name) {
        ("java/lang/invoke/StringConcatFactory", "makeConcat" | "makeConcatWithConstants") => {
            Bootstrap::Concat
        }
        ("java/lang/invoke/LambdaMetafactory", "metafactory" | "altMetafactory") => {
            Bootstrap::Lambda
        }
        ("java/lang/runtime/ObjectMethods", "bootstrap") => Bootstrap::Record,
        _ => return Err(Cause::UnknownBootstrap(class.to_owned(), name.to_owned())),
    };
    Ok((kind, entry.arguments.iter().map(argument).collect::<Checked<_>>()?))
}

fn argument(argument: &BootstrapArgument) -> Checked<Argument> {
    Ok(match argument {
        BootstrapArgument::LiteralConstant(value) => Argument::Constant(literal(value)?),
        BootstrapArgument::ClassInfo(name) => Argument::Constant(Constant::Class(name.to_string())),
        BootstrapArgument::MethodType(descriptor) => Argument::MethodType(descriptor.to_string()),
        BootstrapArgument::MethodHandle(handle) => {
            Argument::Handle(handle.kind, member(&handle.class_name, &handle.member_ref))
        }
    })
}

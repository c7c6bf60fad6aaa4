//! From the bytes of a class file to a class that awaits verification.

mod constants;
mod dynamic;
mod screen;
mod stack_map;

use std::collections::BTreeMap;

use cafebabe::attributes::{AttributeData, CodeData};
use cafebabe::constant_pool::ConstantPoolItem;
use cafebabe::{FieldInfo, MethodInfo, ParseOptions};

use constants::{literal, member};
use dynamic::Sites;
pub use dynamic::{Site, host_of};
pub use screen::{MAGIC, Screened, screen};
pub use stack_map::{Declared, MapEntry};

use crate::error::{Cause, Checked, ensure};
use crate::limits::NAME_BYTES;
use crate::types::{
    CONSTRUCTOR, FieldType, INITIALIZER, MethodType, OBJECT, STRING, is_class_name,
};
use crate::{
    Access, ClassFile, Code, Constant, ConstantIndex, Field, Handler, LocalName, Method, Signature,
    Type, ValueKind,
};

/// A class whose methods have no points yet.
pub struct Unverified {
    pub class: ClassFile,
    /// The stack map of each method.
    pub maps: Vec<Vec<MapEntry>>,
    /// What each constant for `invokedynamic` links to.
    pub sites: BTreeMap<ConstantIndex, Checked<Site>>,
}

pub fn read(screened: &Screened) -> Checked<Unverified> {
    let mut options = ParseOptions::default();
    let parsed = cafebabe::parse_class_with_options(&screened.bytes, options.parse_bytecode(false));
    let mut parsed = parsed.map_err(|error| Cause::Malformed(error.to_string()))?;
    let mut class = ClassFile {
        name: parsed.this_class.to_string(),
        access: Access(parsed.access_flags.bits()),
        superclass: parsed.super_class.as_ref().map(ToString::to_string),
        interfaces: parsed.interfaces.iter().map(ToString::to_string).collect(),
        source: parsed.attributes.iter().find_map(|attribute| match &attribute.data {
            AttributeData::SourceFile(name) => Some(name.to_string()),
            _ => None,
        }),

        fields: parsed.fields.iter().map(field).collect::<Checked<_>>()?,
        ..ClassFile::default()
    };
    check_shape(&class)?;
    let mut maps = Vec::new();
    for info in std::mem::take(&mut parsed.methods) {
        let (method, map) = method(info)?;
        class.methods.push(method);
        maps.push(map);
    }
    let mut sites = BTreeMap::new();
    let mut linker = Sites::new(&parsed);
    for (&index, item) in screened.indexes.iter().zip(parsed.constantpool_iter()) {
        let constant = if let ConstantPoolItem::InvokeDynamic(call) = &item {
            let site = sites.entry(index).or_insert(linker.link(call));
            site.as_ref().ok().map(|site| Constant::Method(site.entry.clone()))
        } else {
            constants::constant(&item)?
        };
        class.constants.extend(constant.map(|constant| (index, constant)));
    }
    Ok(Unverified { class, maps, sites })
}

fn check_shape(class: &ClassFile) -> Checked {
    ensure!(class.name.len() <= NAME_BYTES, Cause::NameTooLong);
    for name in [&class.name].into_iter().chain(&class.superclass).chain(&class.interfaces) {
        ensure!(is_class_name(name), Cause::BadClassName(name.clone()));
    }
    ensure!(class.superclass.is_some() || class.name == OBJECT, Cause::NoSuperclass);
    if class.access.is_interface() {
        ensure!(class.superclass.as_deref() == Some(OBJECT), Cause::InterfaceExtendsClass);
        for Field { name, access, .. } in &class.fields {
            ensure!(access.is_static(), Cause::InstanceFieldOfInterface(name.clone()));
        }
    }
    Ok(())
}

fn field(info: &FieldInfo) -> Checked<Field> {
    let (name, descriptor) = (info.name.to_string(), info.descriptor.to_string());
    let declared = FieldType::parse(&descriptor)?;
    let stored = declared.stored();
    let access = Access(info.access_flags.bits());
    let initial = match info.attributes.first().map(|attribute| &attribute.data) {
        Some(AttributeData::ConstantValue(value)) if access.is_static() => Some(literal(value)?),
        _ => None,
    };
    let fits = match (&initial, stored.kind()) {
        (Some(Constant::String(_)), _) => declared.as_class() == Some(STRING),
        (None, _)
        | (Some(Constant::Int(_)), ValueKind::Int)
        | (Some(Constant::Long(_)), ValueKind::Long)
        | (Some(Constant::Float(_)), ValueKind::Float)
        | (Some(Constant::Double(_)), ValueKind::Double) => true,
        _ => false,
    };
    ensure!(fits, Cause::BadConstantValue(name));
    Ok(Field { name, descriptor, stored, access, initial })
}

/// A method with no code so far.
pub fn declare(name: &str, descriptor: &str, access: Access) -> Checked<Method> {
    let signature = Signature::parse(descriptor, !access.is_static());
    let signature =
        signature.ok_or_else(|| Cause::BadSignature(name.to_owned(), descriptor.to_owned()))?;
    let (name, descriptor) = (name.to_owned(), descriptor.to_owned());
    Ok(Method { name, descriptor, signature, access, code: None })
}

fn method(info: MethodInfo) -> Checked<(Method, Vec<MapEntry>)> {
    let access = Access(info.access_flags.bits());
    let mut method = declare(&info.name, &info.descriptor.to_string(), access)?;
    let mut map = Vec::new();
    if let Some(AttributeData::Code(data)) = info.attributes.into_iter().next().map(|it| it.data) {
        method.code = Some(code(data, &mut map).map_err(|cause| cause.in_method(&method))?.into());
    }
    check_flags(&method).map_err(|cause| cause.in_method(&method))?;
    Ok((method, map))
}

fn check_flags(Method { name, descriptor, access, code, .. }: &Method) -> Checked {
    MethodType::checked(descriptor, !access.is_static())?;
    let is_bodiless = access.is_abstract() || access.is_native();
    ensure!(code.is_some() || is_bodiless, Cause::NoCode);
    ensure!(code.is_none() || !is_bodiless, Cause::UnexpectedCode);
    let is_bound = access.is_static() || access.is_private() || access.is_native();
    ensure!(!access.is_abstract() || !is_bound, Cause::BadAbstractFlags);
    let fits = match name.as_str() {
        CONSTRUCTOR => !access.is_static() && !is_bodiless,
        INITIALIZER => access.is_static() && !is_bodiless && descriptor == "()V",
        _ => true,
    };
    ensure!(fits, Cause::BadInitializerFlags(access.0));
    Ok(())
}

fn code(data: CodeData, map: &mut Vec<MapEntry>) -> Checked<Code> {
    let length = data.code.len() as u32;
    let handlers = data.exception_table.iter().map(|row| Handler {
        covers: row.start_pc.into()..row.end_pc.into(),
        bci: row.handler_pc.into(),
        catches: row.catch_type.as_ref().map(ToString::to_string),
    });
    let (mut lines, mut local_names) = (Vec::new(), Vec::new());
    for attribute in data.attributes {
        match attribute.data {
            AttributeData::StackMapTable(entries) => {
                map.extend(entries.into_iter().map(MapEntry::from))
            }
            AttributeData::LineNumberTable(rows) => {
                lines.extend(rows.iter().map(|row| (row.start_pc.into(), row.line_number.into())));
            }
            AttributeData::LocalVariableTable(rows) => {
                local_names.extend(rows.iter().map(|row| LocalName {
                    covers: row.start_pc.into()..u32::from(row.start_pc) + u32::from(row.length),
                    slot: row.index,
                    name: row.name.to_string(),
                    stored: Type::of(&row.descriptor.to_string()).unwrap_or(Type::Reference),
                }));
            }
            _ => {}
        }
    }
    lines.sort_by_key(|(bci, _)| *bci);
    ensure!(lines.iter().all(|(bci, _)| *bci < length), Cause::LineOutsideCode);
    for LocalName { covers, slot, name, stored } in &local_names {
        let fits = usize::from(*slot) + stored.kind().slots() <= data.max_locals.into();
        ensure!(fits && covers.end <= length, Cause::LocalOutsideFrame(name.clone()));
    }
    Ok(Code {
        bytes: data.code.to_vec(),
        max_locals: data.max_locals,
        max_stack: data.max_stack,
        points: Vec::new(),
        handlers: handlers.collect(),
        lines,
        local_names,
    })
}

//! Which types may pass as which (JVMS 4.10.1.2), from the headers of classes alone.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::budget::Budget;
use crate::error::{Cause, Checked, ensure};
use crate::limits::SUPERTYPE_DEPTH;
use crate::types::{FieldType, OBJECT, SERIALIZABLE};
use crate::{Access, ClassFile};

/// A class's place among the others.
pub struct Header {
    access: Access,
    superclass: Option<String>,
    interfaces: Vec<String>,
}

impl From<&ClassFile> for Header {
    fn from(class: &ClassFile) -> Self {
        let (superclass, interfaces) = (class.superclass.clone(), class.interfaces.clone());
        Header { access: class.access, superclass, interfaces }
    }
}

/// Where headers come from.
pub trait Headers {
    /// `None` for a class that is missing or unreadable. The answer for a name never changes.
    fn header(&mut self, name: &str) -> Option<Arc<Header>>;
}

/// The assignments to and from missing classes that were taken on trust.
///
/// Each is harmless alone. A chain of them could pass one real class off as another, so the two
/// ends of every chain are checked, across all the classes of a class path.
#[derive(Default)]
pub struct Assumptions {
    sources: Edges,
    targets: Edges,
}

type Edges = BTreeMap<String, BTreeSet<String>>;

pub struct Hierarchy<'a> {
    pub headers: &'a mut dyn Headers,
    pub assumptions: &'a mut Assumptions,
    pub budget: &'a mut Budget,
}

impl Hierarchy<'_> {
    pub fn is_interface(&mut self, name: &str) -> bool {
        self.headers.header(name).is_some_and(|header| header.access.is_interface())
    }

    fn is_missing(&mut self, name: &str) -> bool {
        !name.starts_with('[') && self.headers.header(name).is_none()
    }

    /// Refuses a class that inherits from itself, too deeply, or from the wrong kind of class.
    pub fn check_supertypes(&mut self, name: &str) -> Checked {
        let mut level = BTreeSet::from([name.to_owned()]);
        for _ in 0..=SUPERTYPE_DEPTH {
            let mut above = BTreeSet::new();
            for below in &level {
                let Some(header) = self.headers.header(below) else { continue };
                self.check_parents(below, &header)?;
                above.extend(header.superclass.iter().chain(&header.interfaces).cloned());
            }
            ensure!(!above.contains(name), Cause::InheritsItself(name.to_owned()));
            if above.is_empty() {
                return Ok(());
            }
            level = above;
        }
        Err(Cause::SupertypesTooDeep)
    }

    fn check_parents(&mut self, name: &str, header: &Header) -> Checked {
        if let Some(parent) = &header.superclass
            && let Some(found) = self.headers.header(parent)
        {
            ensure!(
                !found.access.is_interface(),
                Cause::ExtendsInterface(name.to_owned(), parent.clone())
            );
            ensure!(!found.access.is_final(), Cause::ExtendsFinal(name.to_owned(), parent.clone()));
        }
        for parent in &header.interfaces {
            self.budget.spend(64 + parent.len())?;
            let fits = self.is_interface(parent) || self.is_missing(parent);
            ensure!(fits, Cause::ImplementsClass(name.to_owned(), parent.clone()));
        }
        Ok(())
    }

    /// As in any JVM, every class passes as every interface: `invokeinterface` must check.
    pub fn is_assignable(&mut self, from: FieldType, to: FieldType) -> Checked<bool> {
        if from == to {
            return Ok(true);
        }
        if from.is_primitive() || to.is_primitive() {
            return Ok(false);
        }
        if let (Some(from), Some(to)) = (from.component(), to.component()) {
            return self.is_assignable(from, to);
        }
        match to.as_class() {
            None => Ok(false),
            Some(OBJECT) => Ok(true),
            Some(to) if self.is_interface(to) => {
                Ok(from.as_class().is_some() || matches!(to, SERIALIZABLE | "java/lang/Cloneable"))
            }
            Some(to) => {
                let from = from.name();
                if self.is_missing(&from) || self.is_missing(to) {
                    self.assume(&from, to)
                } else {
                    self.extends(&from, to)
                }
            }
        }
    }

    /// A class whose superclasses cannot be loaded has no instances, so it passes as any.
    fn extends(&mut self, from: &str, to: &str) -> Checked<bool> {
        if from.starts_with('[') {
            return Ok(false);
        }
        let mut name = from.to_owned();
        for _ in 0..=SUPERTYPE_DEPTH {
            self.budget.spend(name.len())?;
            let Some(header) = self.headers.header(&name).filter(|_| name != to) else { break };
            let Some(superclass) = &header.superclass else { return Ok(false) };
            name.clone_from(superclass);
        }
        Ok(true)
    }

    fn assume(&mut self, from: &str, to: &str) -> Checked<bool> {
        if self.assumptions.targets.get(from).is_some_and(|targets| targets.contains(to)) {
            return Ok(true);
        }
        let sources = self.ends(from, |assumptions| &assumptions.sources)?;
        for target in self.ends(to, |assumptions| &assumptions.targets)? {
            for source in &sources {
                if !self.extends(source, &target)? {
                    return Ok(false);
                }
            }
        }
        self.assumptions.targets.entry(from.to_owned()).or_default().insert(to.to_owned());
        self.assumptions.sources.entry(to.to_owned()).or_default().insert(from.to_owned());
        Ok(true)
    }

    /// The real types that `start` leads to by way of missing ones.
    fn ends(&mut self, start: &str, edges: fn(&Assumptions) -> &Edges) -> Checked<Vec<String>> {
        let (mut pending, mut seen, mut ends) = (vec![start.to_owned()], BTreeSet::new(), vec![]);
        while let Some(name) = pending.pop() {
            self.budget.spend(64 + name.len())?;
            if !seen.insert(name.clone()) {
                continue;
            }
            if self.is_missing(&name) {
                pending.extend(edges(self.assumptions).get(&name).into_iter().flatten().cloned());
            } else {
                ends.push(name);
            }
        }
        Ok(ends)
    }
}

//! Which method a call reaches: JVMS 5.4.3.3, 5.4.5 and 5.4.6.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Class, ClassId, Classes, Method, MethodId};

/// How a call finds its method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dispatch {
    /// Nothing can override it.
    Direct,
    /// At this index of the receiver's vtable.
    Virtual(u32),
    /// By this selector in the receiver's itable.
    Interface(u32),
}

fn package(class: &str) -> &str {
    class.rsplit_once('/').map_or("", |(package, _)| package)
}

impl Method {
    fn is_inherited(&self) -> bool {
        let info = self.info();
        !info.access.is_static() && !info.access.is_private() && !info.name.starts_with('<')
    }

    /// `other` has the same name and descriptor.
    fn overrides(&self, other: &Method) -> bool {
        let access = other.info().access;
        let is_visible = access.is_public()
            || access.is_protected()
            || package(&self.file.name) == package(&other.file.name);
        self.is_inherited() && is_visible
    }

    fn selector_key(&self) -> String {
        format!("{}{}", self.info().name, self.info().descriptor)
    }
}

impl Classes {
    pub(super) fn build_vtable(&self, class: &Class) -> Vec<MethodId> {
        let mut vtable = class.superclass.map_or(Vec::new(), |id| self[id].vtable.clone());
        if class.access().is_interface() {
            return vtable;
        }
        let mut overriding = FxHashSet::default();
        for slot in &mut vtable {
            let (inherited, (name, descriptor)) = (&self[*slot], self[*slot].key());
            if let Some(own) =
                self.declared(class, name, descriptor).filter(|it| it.overrides(inherited))
            {
                *slot = own.id;
                overriding.insert(own.id);
            }
        }
        let is_new = |id: &&MethodId| self[**id].is_inherited() && !overriding.contains(id);
        vtable.extend(class.methods.iter().filter(is_new));
        vtable
    }

    /// Also gives the methods of an interface their selectors.
    pub(super) fn build_itable(&mut self, id: ClassId) -> Vec<(u32, MethodId)> {
        let class = self[id].clone();
        let interfaces = class.supertypes.iter().filter(|id| self[**id].access().is_interface());
        let declared = interfaces.flat_map(|id| &self[*id].methods).map(|id| self[*id].clone());
        let declared: Vec<Arc<Method>> = declared.filter(|method| method.is_inherited()).collect();
        let (mut itable, mut seen) = (Vec::new(), FxHashSet::default());
        for method in declared {
            let next = self.selectors.len() as u32 + 1;
            let selector = *self.selectors.entry(method.selector_key().into()).or_insert(next);
            if class.is_concrete() && seen.insert(selector) {
                itable.extend(self.select(&class, &method).map(|found| (selector, found)));
            }
        }
        itable
    }

    /// The method that a bytecode names.
    pub fn look_up(&self, class: ClassId, name: &str, descriptor: &str) -> Option<MethodId> {
        let inherited =
            self.superclasses(class).find_map(|class| self.declared(class, name, descriptor));
        inherited
            .map(|method| method.id)
            .or_else(|| self.in_interfaces(&self[class], name, descriptor))
    }

    /// The most specific that the class's interfaces declare, and one with a body if there is any.
    fn in_interfaces(&self, class: &Class, name: &str, descriptor: &str) -> Option<MethodId> {
        let interfaces = class.supertypes.iter().map(|id| &self[*id]);
        let candidates: Vec<&Arc<Method>> = (interfaces.filter(|it| it.access().is_interface()))
            .filter_map(|interface| self.declared(interface, name, descriptor))
            .filter(|method| method.is_inherited())
            .collect();
        let is_hidden_by = |method: &Method, other: &Method| {
            other.id != method.id && self[other.class].is_subtype_of(method.class)
        };
        let specific =
            candidates.iter().filter(|it| !candidates.iter().any(|by| is_hidden_by(it, by)));
        specific.min_by_key(|method| method.info().access.is_abstract()).map(|method| method.id)
    }

    /// What a class has for a method of an interface.
    fn select(&self, class: &Class, declared: &Method) -> Option<MethodId> {
        let (name, descriptor) = declared.key();
        let mut own =
            self.superclasses(class.id).filter_map(|it| self.declared(it, name, descriptor));
        let own = own.find(|method| method.is_inherited()).map(|method| method.id);
        own.or_else(|| self.in_interfaces(class, name, descriptor))
    }

    /// How a virtual or interface call of `method` is made.
    pub fn dispatch_of(&self, method: &Method) -> Dispatch {
        let holder = &self[method.class];
        let is_final = method.info().access.is_final() || holder.access().is_final();
        let found = match holder.access().is_interface() {
            _ if is_final || !method.is_inherited() => None,
            true => self.selectors.get(&*method.selector_key()).copied().map(Dispatch::Interface),
            false => (0..)
                .zip(&holder.vtable)
                .find(|(_, id)| **id == method.id)
                .map(|it| Dispatch::Virtual(it.0)),
        };
        found.unwrap_or(Dispatch::Direct)
    }

    /// Where such a call goes for a receiver of this class.
    pub fn target(
        &self,
        receiver: &Class,
        method: &Method,
        dispatch: Dispatch,
    ) -> Option<MethodId> {
        match dispatch {
            Dispatch::Direct => Some(method.id),
            Dispatch::Virtual(index) => receiver.vtable.get(index as usize).copied(),
            Dispatch::Interface(_) if receiver.is_subtype_of(method.class) => {
                self.select(receiver, method)
            }
            Dispatch::Interface(_) => None,
        }
    }

    /// The one method that a vtable slot has in every class loaded so far that `named` stands for.
    pub fn sole_target(&self, named: ClassId, index: u32) -> Option<MethodId> {
        let receivers = self.all().iter().filter(|it| it.is_concrete() && it.is_subtype_of(named));
        let mut targets = receivers.map(|class| class.vtable.get(index as usize).copied());
        let first = targets.next()?;
        first.filter(|_| targets.all(|other| other == first))
    }
}

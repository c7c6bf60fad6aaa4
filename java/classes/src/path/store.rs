//! Finds the definition of a class, and keeps it, so that a name always means the same class.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::folder::Folder;
use super::is_library;
use super::jar::Jar;

use crate::error::{Cause, Checked, ensure};
use crate::limits::PATH_BYTES;
use crate::read::{Screened, Site, Unverified, host_of, read, screen};
use crate::types::is_class_name;
use crate::verify::{Header, Headers};
use crate::{ClassError, ClassFile, Constant, Method};

const LIBRARY: &[u8] = include_bytes!("../../library/library.jar");

/// A place to look for classes.
pub enum Root {
    Jar(Jar),
    Folder(Folder),
}

pub enum Origin {
    File(Screened),
    Site(Site),
}

/// A class that has been found and is well formed, but is not yet verified.
pub struct Definition {
    pub name: String,
    /// How messages name its file.
    pub label: String,
    pub has_main: bool,
    /// About the memory that it takes once read.
    pub weight: usize,
    header: Arc<Header>,
    pub origin: Origin,
    /// Its call sites, by the names of their hidden classes.
    sites: BTreeMap<String, Site>,
}

impl Definition {
    pub fn from_file(label: String, bytes: &[u8]) -> Result<Self, ClassError> {
        let screened = screen(bytes).map_err(|cause| ClassError::new(&label, cause))?;
        Self::new(label, Origin::File(screened))
    }

    fn new(label: String, origin: Origin) -> Result<Self, ClassError> {
        let Unverified { class, sites, .. } =
            origin.unverified().map_err(|cause| ClassError::new(&label, cause))?;
        let sites = sites.into_values().flatten().map(|site| (site.entry.class.clone(), site));
        Ok(Definition {
            label,
            has_main: class.methods.iter().any(is_main),
            weight: match &origin {
                Origin::File(screened) => screened.bytes.len() + screened.text,
                Origin::Site(_) => text_of(&class),
            },
            header: Arc::new(Header::from(&class)),
            name: class.name,
            sites: sites.collect(),
            origin,
        })
    }
}

impl Origin {
    pub fn unverified(&self) -> Checked<Unverified> {
        match self {
            Origin::File(screened) => read(screened),
            Origin::Site(site) => site.unverified(),
        }
    }
}

/// The bytes of text in the constants and methods of a hidden class.
fn text_of(class: &ClassFile) -> usize {
    let constants = class.constants.values().map(|constant| match constant {
        Constant::String(units) => 2 * units.len(),
        Constant::Class(name) => name.len(),
        Constant::Field(it) | Constant::Method(it) => {
            it.class.len() + it.name.len() + it.descriptor.len()
        }
        _ => 0,
    });
    let methods = class.methods.iter().map(|it| it.name.len() + it.descriptor.len());
    constants.chain(methods).chain(class.interfaces.iter().map(String::len)).sum()
}

fn is_main(Method { name, descriptor, access, .. }: &Method) -> bool {
    let is_callable = access.is_public() && access.is_static();
    is_callable && name == "main" && descriptor == "([Ljava/lang/String;)V"
}

pub type Found = Result<Option<Arc<Definition>>, ClassError>;

pub struct Store {
    library: Root,
    /// The class files that the user named, whatever the files are called.
    pub named: BTreeMap<String, Arc<Definition>>,
    pub roots: Vec<Root>,
    files: BTreeMap<String, Found>,
    hidden: BTreeMap<String, Found>,
    /// The bytes that count towards [`PATH_BYTES`].
    held: usize,
}

impl Store {
    pub fn new() -> Result<Self, ClassError> {
        Ok(Store {
            library: Root::Jar(Jar::new("library.jar".to_owned(), LIBRARY.into())?),
            named: BTreeMap::new(),
            roots: Vec::new(),
            files: BTreeMap::new(),
            hidden: BTreeMap::new(),
            held: 0,
        })
    }

    pub fn is_full(&self) -> bool {
        self.held > PATH_BYTES
    }

    pub fn hold(&mut self, bytes: usize) -> Checked {
        self.held += bytes;

        ensure!(!self.is_full(), Cause::PathTooLarge);
        Ok(())
    }

    /// Counts what `define` finds towards the limit, and does not call it once that is passed.
    fn admit(&mut self, name: &str, define: impl FnOnce(&mut Store) -> Found) -> Found {
        self.hold(0).map_err(|cause| ClassError::new(format_args!("{name}.class"), cause))?;
        let Some(found) = define(self)? else { return Ok(None) };
        self.hold(found.weight).map_err(|cause| ClassError::new(&found.label, cause))?;
        Ok(Some(found))
    }

    pub fn find(&mut self, name: &str) -> Found {
        if let Some(found) = self.hidden.get(name) {
            return found.clone();
        }
        if let Some(Ok(Some(host))) = host_of(name).map(|host| self.find_file(host))
            && let Some(site) = host.sites.get(name)
        {
            let found = self.admit(name, |_| {
                let label = format!("{}: {name}", host.label);
                Ok(Some(Arc::new(Definition::new(label, Origin::Site(site.clone()))?)))
            });
            return self.hidden.entry(name.to_owned()).or_insert(found).clone();
        }
        self.find_file(name)
    }

    fn find_file(&mut self, name: &str) -> Found {
        if let Some(found) = self.files.get(name) {
            return found.clone();
        }
        let found = self.search(name);
        self.files.entry(name.to_owned()).or_insert(found).clone()
    }

    fn search(&mut self, name: &str) -> Found {
        // With no dot and no empty part, a name cannot climb out of a folder or be absolute.
        if !is_class_name(name) {
            return Ok(None);
        }
        let own = self.library.find(name)?;
        if own.is_some() || is_library(name) {
            return Ok(own);
        }
        if let Some(named) = self.named.get(name) {
            return Ok(Some(named.clone()));
        }
        self.admit(name, |store| {
            store.roots.iter_mut().find_map(|root| root.find(name).transpose()).transpose()
        })
    }
}

impl Root {
    fn find(&mut self, name: &str) -> Found {
        let entry = format!("{name}.class");
        let (bytes, label) = match self {
            Root::Jar(jar) => (jar.read(&entry)?, jar.label_of(&entry)),
            Root::Folder(folder) => (folder.read(&entry)?, folder.label_of(&entry)),
        };
        let Some(bytes) = bytes else { return Ok(None) };
        let definition = Definition::from_file(label, &bytes)?;
        if definition.name != name {
            let cause = Cause::OtherClass(definition.name, name.to_owned());
            return Err(ClassError::new(definition.label, cause));
        }
        Ok(Some(Arc::new(definition)))
    }
}

impl Headers for Store {
    fn header(&mut self, name: &str) -> Option<Arc<Header>> {
        Some(self.find(name).ok()??.header.clone())
    }
}

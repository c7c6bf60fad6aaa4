//! What a runtime tells the walker of its code: blobs, methods, oop maps and frame states.

mod address;
mod arrival;
mod blob;
mod bytecode;
mod error;
mod file;
mod frame_state;
mod generation;
#[cfg(feature = "formats")]
mod hook;
mod method;
mod object_memory;
mod operand;
mod place;
mod software_stack;
mod validate;

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use error::{Checked, Entry, Fault, MOST_SEARCHED, at_most, require};
use sparcwalk_isa::Addr;

use crate::require_format;

pub use address::{AddressRange, NamedAddress};
pub use arrival::Arrival;
pub use blob::{Begins, Blob, BlobKind, BlobState, MethodEntry, Position, ResumePoints, Safepoint};
pub(crate) use bytecode::{Bytecode, Role};
pub use error::CodeMapError;
pub use file::{CODE_MAP_FORMAT, CodeMapFile, Thread};
pub use frame_state::{FrameState, ResumeMode, StateValue};
pub use generation::{CardTables, Generation};
#[cfg(feature = "formats")]
pub use hook::{HOOK_DESCRIPTOR, HOOK_FUNCTION};
pub use method::{Kind, LineStart, Local, Method, SlotReferences};
pub(crate) use object_memory::ProcessFormat;
pub use object_memory::{ImageFormat, ObjectMemory};
pub(crate) use operand::{BitField, Operand, Zone};
pub use place::Place;
pub(crate) use software_stack::{FrameLayout, KindTest, MachineCode, SoftwareStack};
pub use validate::Setting;

const MOST_GENERATIONS: usize = 256;

/// The entries that one file added, by which they can be taken out again.
#[derive(Clone, Debug, Default)]
pub struct Added {
    /// Those of its blobs.
    pub deopt_handlers: Vec<Addr>,
    /// Its blobs, as they were added.
    pub blobs: Vec<Arc<Blob>>,
    /// Its methods.
    pub methods: Vec<Arc<Method>>,
    threads: Vec<u32>,
    generations: Vec<Addr>,
    heap: Vec<Range<Addr>>,
    software_stack: bool,
    object_memory: bool,
}

type Methods = BTreeMap<Arc<str>, Arc<Method>>;

/// The checked entries of every code map in force. Clones share the entries.
#[derive(Clone, Debug, Default)]
pub struct CodeMap {
    blobs: BTreeMap<Addr, Arc<Blob>>,
    blob_starts: BTreeMap<Arc<str>, Addr>,
    methods: Methods,
    methods_by_address: BTreeMap<Addr, Arc<Method>>,
    generations: BTreeMap<Addr, Generation>,
    threads: BTreeMap<u32, Thread>,
    heap: Vec<Range<Addr>>,
    software_stack: Option<Box<SoftwareStack>>,
    object_memory: Option<Box<ObjectMemory>>,
    #[cfg(feature = "formats")]
    registered: hook::Registered,
}

impl CodeMap {
    /// Adds all of a file's entries, or none if one is at fault.
    pub fn add(&mut self, file: CodeMapFile, setting: Setting<'_>) -> Result<Added, CodeMapError> {
        let mut added = Added::default();
        let result = self.add_entries(file, setting, &mut added);
        if result.is_err() {
            self.remove(&added);
        }
        result.map(|()| added)
    }

    fn add_entries(
        &mut self,
        file: CodeMapFile,
        setting: Setting<'_>,
        added: &mut Added,
    ) -> Checked {
        let within = |entry| |error: CodeMapError| error.within(entry);
        require_format(file.format, CODE_MAP_FORMAT)
            .map_err(|error| Fault::Format(error).into())
            .map_err(within(Entry::Field("format")))?;
        for method in file.methods {
            let name = method.name.clone();
            self.add_method(method, setting)
                .map_err(within(Entry::Named("method", name.clone())))?;
            added.methods.push(self.methods[&*name].clone());
        }
        for blob in file.blobs {
            let name = blob.name.clone();
            self.add_blob(blob, setting).map_err(within(Entry::Named("blob", name.clone())))?;
            let handler = self.blob_named(&name).and_then(|it| it.deopt_handler.as_ref());
            added.deopt_handlers.extend(handler.map(NamedAddress::get));
            added.blobs.push(self.blobs[&self.blob_starts[&*name]].clone());
        }
        for thread in file.threads {
            let id = thread.id;
            self.add_thread(thread, setting).map_err(within(Entry::Thread(id)))?;
            added.threads.push(id);
        }
        for (index, range) in file.heap.into_iter().enumerate() {
            added.heap.push(self.add_heap(range, setting).map_err(within(Entry::Heap(index)))?);
        }
        for generation in file.generations {
            let entry = within(Entry::Named("generation", generation.name.clone()));
            added.generations.push(self.add_generation(generation, setting).map_err(entry)?);
        }
        if let Some(mut stack) = file.software_stack {
            require(self.software_stack.is_none(), "it is described twice")
                .and_then(|()| stack.prepare(setting))
                .map_err(within(Entry::Field("software_stack")))?;
            (self.software_stack, added.software_stack) = (Some(stack), true);
        }
        if let Some(mut memory) = file.object_memory {
            require(self.object_memory.is_none(), "it is described twice")
                .and_then(|()| memory.prepare(setting))
                .map_err(within(Entry::Field("object_memory")))?;
            (self.object_memory, added.object_memory) = (Some(memory), true);
        }
        Ok(())
    }

    fn add_method(&mut self, mut method: Method, setting: Setting<'_>) -> Checked {
        setting.method(&mut method)?;
        require(!self.methods.contains_key(&*method.name), "another method has this name")?;
        require(self.method_at(method.address.get()).is_none(), "another method has this address")?;
        let method = Arc::new(method);
        self.methods_by_address.insert(method.address.get(), method.clone());
        self.methods.insert(method.name.as_str().into(), method);
        Ok(())
    }

    fn add_blob(&mut self, mut blob: Blob, setting: Setting<'_>) -> Checked {
        setting.blob(&mut blob, &self.methods)?;
        require(!self.blob_starts.contains_key(&*blob.name), "another blob has this name")?;
        if let Some((_, below)) = self.blobs.range(..blob.end.get()).next_back()
            && below.end.get() > blob.start.get()
        {
            return Err(Fault::Overlaps { blob: below.name.clone() }.into());
        }
        self.blob_starts.insert(blob.name.as_str().into(), blob.start.get());
        self.blobs.insert(blob.start.get(), Arc::new(blob));
        Ok(())
    }

    fn add_thread(&mut self, mut thread: Thread, setting: Setting<'_>) -> Checked {
        require(thread.id > 0, "threads are counted from 1")?;
        require(!self.threads.contains_key(&thread.id), "it is described twice")?;
        (thread.anchor.iter_mut().chain(&mut thread.deopt_request))
            .try_for_each(|name| name.resolve(setting.symbols))?;
        thread.stack.iter_mut().try_for_each(|stack| stack.resolve(setting.symbols))?;
        self.threads.insert(thread.id, thread);
        Ok(())
    }

    fn add_heap(&mut self, mut range: AddressRange, setting: Setting<'_>) -> Checked<Range<Addr>> {
        at_most(MOST_SEARCHED, "ranges", self.heap.len() + 1)?;
        range.resolve(setting.symbols)?;
        self.heap.push(range.get());
        Ok(range.get())
    }

    fn add_generation(
        &mut self,
        mut generation: Generation,
        setting: Setting<'_>,
    ) -> Checked<Addr> {
        at_most(MOST_GENERATIONS, "generations", self.generations.len() + 1)?;
        generation.resolve(setting.symbols)?;
        let start = generation.range.start.get();
        require(!self.generations.contains_key(&start), "another generation has this start")?;
        self.generations.insert(start, generation);
        Ok(start)
    }

    /// Takes out what [`CodeMap::add`] put in.
    pub fn remove(&mut self, added: &Added) {
        for blob in &added.blobs {
            self.remove_blob(&blob.name);
        }
        for method in added.methods.iter().filter_map(|it| self.methods.remove(&*it.name)) {
            self.methods_by_address.remove(&method.address.get());
        }
        for start in &added.generations {
            self.generations.remove(start);
        }
        self.software_stack.take_if(|_| added.software_stack);
        self.object_memory.take_if(|_| added.object_memory);
        for id in &added.threads {
            self.threads.remove(id);
        }
        for range in &added.heap {
            self.heap.iter().position(|known| known == range).map(|index| self.heap.remove(index));
        }
    }

    /// Takes out one blob; `false` if none has that name.
    pub fn remove_blob(&mut self, name: &str) -> bool {
        self.blob_starts.remove(name).and_then(|start| self.blobs.remove(&start)).is_some()
    }

    /// Marks a compiled blob for deoptimization; `false` if none has that name.
    pub fn mark(&mut self, name: &str) -> bool {
        let blob = self.blob_starts.get(name).and_then(|start| self.blobs.get_mut(start));
        let blob = blob.filter(|blob| blob.kind == BlobKind::Compiled);
        blob.map(|blob| Arc::make_mut(blob).marked = true).is_some()
    }

    /// The entries in force as one file, with only the blobs that `keep` accepts. `None` if empty.
    pub fn to_file(&self, keep: impl Fn(&Blob) -> bool) -> Option<CodeMapFile> {
        let range = |it: &Range<Addr>| AddressRange { start: it.start.into(), end: it.end.into() };
        let file = CodeMapFile {
            methods: self.methods().cloned().collect(),
            generations: self.generations().cloned().collect(),
            blobs: self.blobs().filter(|blob| keep(blob)).cloned().collect(),
            threads: self.threads.values().cloned().collect(),
            heap: self.heap.iter().map(range).collect(),
            software_stack: self.software_stack.clone(),
            object_memory: self.object_memory.clone(),
            ..CodeMapFile::default()
        };
        let entries = file.methods.len() + file.blobs.len() + file.threads.len();
        let heap = file.heap.len() + file.generations.len();
        let has_vm = file.software_stack.is_some() || file.object_memory.is_some();
        (entries + heap > 0 || has_vm).then_some(file)
    }

    /// Every blob, by rising address.
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        self.blobs.values().map(|blob| &**blob)
    }

    /// Every method, by name.
    pub fn methods(&self) -> impl Iterator<Item = &Method> {
        self.methods.values().map(|method| &**method)
    }

    /// The parts of the heap, by rising address.
    pub fn generations(&self) -> impl Iterator<Item = &Generation> {
        self.generations.values()
    }

    /// The blob that holds `address`.
    #[inline]
    pub fn blob_at(&self, address: Addr) -> Option<&Blob> {
        let (_, blob) = self.blobs.range(..=address).next_back()?;
        (address < blob.end.get()).then_some(&**blob)
    }

    /// The blob called `name`.
    pub fn blob_named(&self, name: &str) -> Option<&Blob> {
        self.blob_at(*self.blob_starts.get(name)?)
    }

    /// The method called `name`.
    pub fn method(&self, name: &str) -> Option<&Method> {
        self.methods.get(name).map(|method| &**method)
    }

    /// The method that `Lmethod` stands for.
    pub fn method_at(&self, address: Addr) -> Option<&Method> {
        self.methods_by_address.get(&address).map(|method| &**method)
    }

    /// The description of a thread.
    #[inline]
    pub fn thread(&self, id: u32) -> Option<&Thread> {
        self.threads.get(&id)
    }

    /// The runtime's own stack.
    pub(crate) fn software_stack(&self) -> Option<&SoftwareStack> {
        self.software_stack.as_deref()
    }

    /// The objects that the runtime's own stack refers to.
    pub fn object_memory(&self) -> Option<&ObjectMemory> {
        self.object_memory.as_deref()
    }

    /// Whether a reference is null or in the heap. With no heap described, any is.
    pub(crate) fn admits_reference(&self, reference: Addr) -> bool {
        reference == Addr(0)
            || self.heap.is_empty()
            || self.heap.iter().any(|range| range.contains(&reference))
    }
}

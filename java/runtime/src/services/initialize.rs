//! Static initializers: JVMS 5.5.
//!
//! One request runs as many of them as it needs. Each is a call out of `vm_service`, after which
//! the request comes again, so all that it remembers is in [`Initialization`].

use sparcwalk_classes::is_library;
use sparcwalk_isa::Addr;
use sparcwalk_walker::Target;

use crate::{
    Blocker, Jvm, Raise, Reply, Result,
    layout::class,
    link::{Class, ClassId, Initialization, Request},
};

/// The most characters that are kept of why an initializer failed.
const LONGEST_NOTE: usize = 4096;

impl Jvm<'_> {
    /// `None` once the class may be used; or else what must happen before asking again.
    pub fn initialize(&mut self, id: ClassId) -> Result<Option<Reply>> {
        self.take_blocker();
        let running = self.guest.running();
        let request =
            Request { thread: running.id(), sp: running.register(sparcwalk_isa::Reg::SP) };
        let class = self.vm.classes[id].clone();
        let step = match self.vm.initialization[id.0 as usize] {
            Initialization::Done => return Ok(None),
            Initialization::Failed => return self.throw_failed(&class).and(Err(Raise::Pending)),
            Initialization::NotBegun => {
                self.set_initialization(&class, Initialization::Claimed(request));
                self.set_initial_values(&class)
                    .and_then(|()| self.run_initializers(&class, request))
            }
            Initialization::Claimed(owner) if owner == request => {
                self.run_initializers(&class, request)
            }
            Initialization::Running(owner) if owner == request => {
                self.finish_initializer(id).map(|()| None)
            }
            state if state.owner() == Some(request.thread) => return Ok(None),
            _ => return Ok(Some(Reply::Park(Blocker::Class(id)))),
        };
        match step {
            Ok(Some(_)) => {}
            Ok(None) => self.set_initialization(&class, Initialization::Done),
            Err(_) => self.give_up(&class)?,
        }
        step
    }

    /// The runtime's own classes fail only for want of stack or heap. `java` has made its own
    /// ready before `main`, so ours may try again.
    fn give_up(&mut self, class: &Class) -> Result {
        if is_library(&class.name) || class.file.as_ref().is_some_and(|file| file.is_hidden) {
            self.set_initialization(class, Initialization::NotBegun);
            return Ok(());
        }
        self.set_initialization(class, Initialization::Failed);
        self.pending().map_or(Ok(()), |thrown| self.note_failure(class.id, thrown))
    }

    /// Keeps the first that it is given for a class.
    fn note_failure(&mut self, class: ClassId, thrown: Addr) -> Result {
        let message = match Addr(self.field(thrown, "detailMessage")?) {
            Addr(0) => String::new(),
            message => format!(": {}", self.text(message)?),
        };
        let thread = self.text(Addr(self.field(self.thread().object(&self.guest), "name")?))?;
        let name = self.class_of(thrown)?.java_name();
        let note = format!("Exception {name}{message} [in thread \"{thread}\"]");
        let note: String = note.chars().take(LONGEST_NOTE).collect();
        self.vm.failed_initializers.entry(class).or_insert(note.into());
        Ok(())
    }

    fn throw_failed(&mut self, class: &Class) -> Result {
        let message = format!("Could not initialize class {}", class.java_name());
        let note = self.vm.failed_initializers.get(&class.id).cloned();
        let error = self.new_throwable("NoClassDefFoundError", Some(&message))?;
        let cause = self.new_throwable("ExceptionInInitializerError", note.as_deref())?;
        self.set_reference(error, "cause", cause)?;
        self.set_pending(error);
        Ok(())
    }

    fn run_initializers(&mut self, class: &Class, request: Request) -> Result<Option<Reply>> {
        let classes = self.vm.classes.clone();
        let has_defaults = |id: &&ClassId| {
            let mut methods = classes[**id].methods.iter().map(|id| classes[*id].info().access);
            classes[**id].access().is_interface()
                && methods.any(|it| !it.is_static() && !it.is_abstract())
        };
        // An interface comes after those that it extends, which have fewer supertypes.
        let mut interfaces: Vec<&ClassId> =
            class.supertypes[1..].iter().filter(has_defaults).collect();
        interfaces.sort_by_key(|id| classes[**id].supertypes.len());
        let earlier = class.superclass.iter().chain(interfaces);
        for above in earlier.filter(|_| !class.access().is_interface()) {
            if let Some(first) = self.initialize(*above)? {
                return Ok(Some(first));
            }
        }
        let Some(initializer) = classes.declared(class, "<clinit>", "()V") else { return Ok(None) };
        self.set_initialization(class, Initialization::Running(request));
        Ok(Some(Reply::Call(initializer.id, Vec::new())))
    }

    /// An error passes as it is, and any other exception is wrapped.
    fn finish_initializer(&mut self, class: ClassId) -> Result {
        let Some(thrown) = self.pending() else { return Ok(()) };
        self.note_failure(class, thrown)?;
        let error = self.load_class("java/lang/Error")?;
        if !self.class_of(thrown)?.is_subtype_of(error) {
            let wrapper = self.new_throwable("ExceptionInInitializerError", None)?;
            self.set_reference(wrapper, "cause", thrown)?;
            self.set_pending(wrapper);
        }
        Err(Raise::Pending)
    }

    fn set_initialization(&mut self, class: &Class, state: Initialization) {
        self.vm.initialization[class.id.0 as usize] = state;
        let seen = match state {
            Initialization::Done => Addr(class::INITIALIZED as u64),
            Initialization::Claimed(_) | Initialization::Running(_) => self.thread().record,
            Initialization::NotBegun | Initialization::Failed => Addr(0),
        };
        self.guest.set_short_pointer(class.address.offset(class::STATE), seen);
    }
}

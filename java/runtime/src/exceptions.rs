//! The exceptions that the runtime throws, their stack traces, and the interpreter's handlers.

use sparcwalk_classes::{dotted, is_library, null_pointer_message};
use sparcwalk_isa::Addr;
use sparcwalk_walker::code_map::FrameState;

use crate::{
    Jvm, Raise, Result,
    compiler::Speculation,
    layout::object,
    link::{Class, ClassId, Method, MethodId},
};

/// The most frames in a stack trace, as in HotSpot.
const LONGEST_TRACE: usize = 1024;

impl Jvm<'_> {
    /// Enough of a thread's scopes for a stack trace.
    pub fn backtrace(&mut self, thread: u32) -> Vec<(MethodId, u32)> {
        self.scopes(thread, LONGEST_TRACE + 64)
    }

    /// Each scope and its bci in so many frames, youngest first. The walker finds them.
    pub fn scopes(&mut self, thread: u32, frames: usize) -> Vec<(MethodId, u32)> {
        let thread = self.guest.thread(thread);
        let runtime = self.vm.walker.runtime(&thread);
        let mut trace = Vec::new();
        for frame in self.vm.walker.runtime_walk(&thread).take(frames) {
            let scopes: Vec<_> = match runtime.safepoint(&frame).and_then(|it| it.state.as_ref()) {
                Some(state) => {
                    let scope =
                        |it: &FrameState| (runtime.code_map().method(&it.method), it.bci as u32);
                    state.chain().map(scope).collect()
                }
                None => {
                    let bci = runtime.interpreted(&frame).and_then(|frame| frame.bci());
                    vec![(runtime.method(&frame), bci.unwrap_or_default())]
                }
            };
            trace.extend(scopes.into_iter().filter_map(|(method, bci)| {
                Some((self.vm.classes.method_at(method?.address.get(), &self.guest).ok()?.id, bci))
            }));
        }
        self.vm.effort.add_visits(trace.len());
        trace
    }

    /// The frames that are making the throwable are left out.
    pub fn capture_backtrace(&mut self, thread: u32, being_made: Option<&Class>) -> Result<Addr> {
        let classes = self.vm.classes.clone();
        let is_maker = |(method, _): &(MethodId, u32)| {
            let method = &classes[*method];
            being_made.is_some_and(|class| class.is_subtype_of(method.class))
                && ["captureBacktrace", "fillInStackTrace", "<init>"]
                    .contains(&&*method.info().name)
        };
        let shown = self.backtrace(thread).into_iter().skip_while(is_maker);
        let shown =
            shown.filter(|(method, _)| !classes[*method].file.is_hidden).take(LONGEST_TRACE);
        self.new_backtrace(shown)
    }

    /// An `int[]` with the method and the bci of each scope.
    pub fn new_backtrace(&mut self, scopes: impl Iterator<Item = (MethodId, u32)>) -> Result<Addr> {
        let ints: Vec<[u8; 4]> =
            scopes.flat_map(|(method, bci)| [method.0, bci].map(u32::to_be_bytes)).collect();
        let class = self.load_class("[I")?;
        let array = self.new_object(class, ints.len() as u32)?;
        self.guest.write(array.offset(object::ELEMENTS), ints.as_flattened());
        Ok(array)
    }

    /// No constructor runs, so this works with no stack left too.
    pub fn new_throwable(&mut self, class: &str, message: Option<&str>) -> Result<Addr> {
        let throwable = self.new_instance_of(&format!("java/lang/{class}"))?;
        let backtrace = self.capture_backtrace(self.thread().id, None)?;
        self.set_reference(throwable, "backtrace", backtrace)?;
        if let Some(message) = message {
            let message = self.new_string(message)?;
            self.set_reference(throwable, "detailMessage", message)?;
        }
        Ok(throwable)
    }

    pub fn null_pointer(&mut self) -> Raise {
        let youngest = self
            .backtrace(self.thread().id)
            .first()
            .map(|(method, bci)| (&self.vm.classes[*method], *bci));
        let youngest = youngest.filter(|(method, _)| !method.file.is_hidden);
        self.vm.effort.add_visits(
            youngest.and_then(|(it, _)| it.code().ok()).map_or(0, |it| it.points.len()),
        );
        let message = youngest.and_then(|(it, bci)| null_pointer_message(&it.file, it.info(), bci));
        Raise::Throw("NullPointerException", message)
    }

    pub fn bad_cast(&self, from: ClassId, to: ClassId) -> Raise {
        let classes = &self.vm.classes;
        let module = |id: ClassId| {
            let mut class = &classes[id];
            while let Some(component) = class.component() {
                class = &classes[component];
            }
            match class.file.is_none() || is_library(&class.name) {
                true => "module java.base of loader 'bootstrap'",
                false => "unnamed module of loader 'app'",
            }
        };
        let (source, target) = (classes[from].java_name(), classes[to].java_name());
        let places = match module(from) == module(to) {
            true => format!("{source} and {target} are in {}", module(to)),
            false => format!("{source} is in {}; {target} is in {}", module(from), module(to)),
        };
        let message = format!("class {source} cannot be cast to class {target} ({places})");
        Raise::Throw("ClassCastException", Some(message))
    }

    pub fn no_implementation(&self, receiver: ClassId, method: &Method) -> Raise {
        let (receiver, interface) =
            (self.vm.classes[receiver].java_name(), dotted(&method.file.name));
        let message =
            format!("Class {receiver} does not implement the requested interface {interface}");
        Raise::Throw("IncompatibleClassChangeError", Some(message))
    }

    /// The bytecode that catches the pending exception, or 0.
    pub fn find_handler(&mut self, method: &Method, bci: u32, has_monitors: bool) -> Result<Addr> {
        // A synchronized method that has yet to get its lock has not begun.
        if method.info().access.is_synchronized() && !has_monitors {
            return Ok(Addr(0));
        }
        self.vm.effort.add_visits(method.code()?.handlers.len());
        let thrown = self.class_of(self.pending().unwrap_or_default())?;
        // A class that is not loaded has no objects, so names will do.
        let catches =
            |name: &String| self.vm.classes.superclasses(thrown.id).any(|it| it.name == *name);
        let mut handlers = method.code()?.handlers.iter().filter(|it| it.covers.contains(&bci));
        let Some(handler) = handlers.find(|it| it.catches.as_ref().is_none_or(catches)) else {
            return Ok(Addr(0));
        };
        self.vm.code.refute(Speculation::Unreached(method.id, handler.bci));
        Ok(method.bytecodes.plus(handler.bci.into()))
    }
}

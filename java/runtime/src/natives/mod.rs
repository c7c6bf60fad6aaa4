//! The library's native methods. Each reads its arguments from its wrapper's frame.

mod arrays;
mod classes;
mod numbers;
mod system;

use std::sync::Arc;

use sparcwalk_classes::{Member, dotted};
use sparcwalk_isa::Addr;
use sparcwalk_simulator::Console;

use crate::{Blocker, Jvm, Raise, Reply, Result, link::Method, memory::ReadMemory, throw};

impl Jvm<'_> {
    /// An abstract method has a wrapper too, and ends here.
    pub fn call_native(&mut self, console: &mut dyn Console) -> Result<Reply> {
        let method = self.native_method()?;
        let (info, name) = (method.info(), &*method.info().name);
        match method.file.name.strip_prefix("java/lang/").filter(|_| info.access.is_native()) {
            Some("Object") => self.object_native(name),
            Some("Class") => self.class_native(name),
            Some("String") => self.string_native(name),
            Some("StackWalker") => self.stack_walker_native(name),
            Some("System") => self.system_native(name, console),
            Some("Float" | "Double") => self.float_native(name, info.descriptor.contains('D')),
            Some("Math") => self.math_native(name),
            Some("StrictMath") => self.strict_math_native(name),
            Some("Character") => self.character_native(name),
            Some("Throwable") => self.throwable_native(name),
            Some("Thread") => self.thread_native(name),
            _ => self.no_native(),
        }
    }

    /// The method whose wrapper has called.
    fn native_method(&self) -> Result<Arc<Method>> {
        self.vm.classes.method_at(Addr(self.request_number().into()), &self.guest).cloned()
    }

    fn no_native(&self) -> Result<Reply> {
        let method = self.native_method()?;
        let info = method.info();
        let error =
            if info.access.is_native() { "UnsatisfiedLinkError" } else { "AbstractMethodError" };
        throw(error, Member::new(&method.file.name, &info.name, &info.descriptor).spell_method())
    }

    fn object_native(&mut self, name: &str) -> Result<Reply> {
        let this = self.reference_at(0);
        Ok(match name {
            "getClass" => self.mirror_reply(Some(self.class_of(this)?.id))?,
            "hashCode" => Reply::Int(self.identity_hash(this)),
            "clone" => Reply::Pointer(self.clone_argument()?),
            "wait" => self.wait(self.cell(0), self.long_at(1))?,
            "notify" => self.notify(this, 1).map(|()| Reply::Void)?,
            "notifyAll" => self.notify(this, usize::MAX).map(|()| Reply::Void)?,
            _ => return self.no_native(),
        })
    }

    fn string_native(&mut self, name: &str) -> Result<Reply> {
        let this = self.reference_at(0);
        let changed = match name {
            "intern" => {
                let cell = self.intern_object(this)?;
                return Ok(Reply::Pointer(self.guest.pointer(cell)));
            }
            "unicodeUpperCase" => self.text(this)?.to_uppercase(),
            "unicodeLowerCase" => self.text(this)?.to_lowercase(),
            _ => return self.no_native(),
        };
        self.vm.effort.add_bytes(changed.len() as u64);
        Ok(Reply::Pointer(self.new_string(&changed)?))
    }

    /// The method whose id is the first argument.
    fn method_argument(&self) -> Result<Arc<Method>> {
        let method = self.vm.classes.methods().get(self.int_at(0) as u32 as usize).cloned();
        method.ok_or(Raise::Throw("IllegalArgumentException", None))
    }

    fn stack_walker_native(&mut self, name: &str) -> Result<Reply> {
        Ok(match name {
            "backtrace" => {
                let scopes = self.scopes(self.thread().id, self.int_at(0) as usize);
                Reply::Pointer(self.new_backtrace(scopes.into_iter())?)
            }
            "holder" => self.mirror_reply(Some(self.method_argument()?.class))?,
            "isHidden" => Reply::Int(self.method_argument()?.file.is_hidden.into()),
            "descriptor" => {
                let method = self.method_argument()?;
                Reply::Pointer(self.new_string(&method.info().descriptor)?)
            }
            _ => return self.no_native(),
        })
    }

    fn throwable_native(&mut self, name: &str) -> Result<Reply> {
        if name == "captureBacktrace" {
            let class = self.class_of(self.reference_at(0))?;
            return self.capture_backtrace(self.thread().id, Some(&class)).map(Reply::Pointer);
        }
        let method = self.method_argument()?;
        let text = match (name, self.int_at(1)) {
            ("frameLine", bci) => {
                let line = method.info().code.as_ref().map(|code| code.line(bci as u32));
                return Ok(Reply::Int(line.map_or(-2, |line| line.map_or(-1, |it| it as i32))));
            }
            (_, 0) => Some(dotted(&method.file.name)),
            (_, 1) => Some(method.info().name.clone()),
            _ => method.file.source.clone(),
        };
        let string = text.map(|text| self.new_string(&text)).transpose()?;
        Ok(Reply::Pointer(string.unwrap_or_default()))
    }

    fn thread_native(&mut self, name: &str) -> Result<Reply> {
        Ok(match name {
            "currentThread" => Reply::Pointer(self.thread().object(&self.guest)),
            "sleep" => self.sleep(self.long_at(0))?,
            "yield" => self.park_once(Blocker::Turn),
            "holdsLock" => Reply::Int(self.holds_lock(self.object_at(0)?).into()),
            "start0" => self.start_thread(self.reference_at(0)).map(|()| Reply::Void)?,
            "activeCount" => Reply::Int(self.vm.threads.all().count() as i32),
            "backtrace" => match self.thread_of(self.reference_at(0)).map(|thread| thread.id) {
                Some(thread) => Reply::Pointer(self.capture_backtrace(thread, None)?),
                None => Reply::Pointer(Addr(0)),
            },
            "state0" => Reply::Int(self.state_of(self.reference_at(0))),
            _ => return self.no_native(),
        })
    }
}

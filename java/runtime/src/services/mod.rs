//! Answers `vm_service`. A request that cannot be completed yet comes again from the same trap.

mod allocation;
mod arithmetic;
mod depth;
mod initialize;
mod list;

use std::sync::Arc;

use sparcwalk_isa::{Addr, Reg};
use sparcwalk_simulator::{Answer, Console};

use crate::{
    Blocker, Failure, Jvm, Raise, Reply, Result,
    emit::reg::{F0, I0, I1, O1, O4},
    layout::{CELL, first_cell},
    link::{ClassId, Method, MethodId},
    memory::ReadMemory,
    throw,
};

pub use list::{RUN_THREAD, Service};

impl Jvm<'_> {
    /// A service, a native method or [`RUN_THREAD`].
    pub fn request_number(&self) -> u32 {
        self.guest.hardware.cpu.get(I0) as u32
    }

    /// The service that the running thread asks for, if that is what it asks for.
    pub fn requested_service(&self) -> Option<Service> {
        Service::ALL.get(self.request_number() as usize).copied()
    }

    pub fn serve(&mut self, console: &mut dyn Console) -> Result<Answer> {
        let service = self.requested_service();
        self.vm.effort.require_within_limit()?;
        if service.is_none_or(Service::is_safepoint) {
            self.collect_if_due()?;
        }
        let outcome = match service {
            Some(service) => self.perform(service),
            None if i64::from(self.request_number()) == RUN_THREAD => Ok(self.run_thread()?),
            None => self.call_native(console),
        };
        let reply = match outcome {
            Ok(reply) => reply,
            Err(Raise::Throw(class, message)) => {
                let exception = self.new_throwable(class, message.as_deref())?;
                self.set_pending(exception);
                Reply::Void
            }
            Err(Raise::Pending) => Reply::Void,
            Err(fatal) => return Err(fatal),
        };
        self.revise_speculations()?;
        match reply {
            Reply::Park(blocker) => return self.park(blocker),
            Reply::EndThread => return self.end_thread(),
            Reply::Exit(status) => return Ok(Answer::Exit(status)),
            Reply::Call(method, arguments) => self.ask_for_call(method, &arguments),
            result => {
                self.before_return(service)?;
                self.guest.hardware.cpu.set(O1, 0);
                self.set_result(&result, [I0, I1]);
            }
        }
        Ok(Answer::Done)
    }

    fn ask_for_call(&mut self, method: MethodId, arguments: &[Addr]) {
        let cpu = &mut self.guest.hardware.cpu;
        cpu.set(O1, self.vm.classes[method].address.0);
        cpu.set(O4, arguments.len() as u64);
        (2..).zip(arguments).for_each(|(nth, argument)| cpu.set(Reg::out(nth), argument.0));
    }

    fn set_result(&mut self, result: &Reply, [first, second]: [Reg; 2]) {
        let cpu = &mut self.guest.hardware.cpu;
        match *result {
            Reply::Int(value) => cpu.set(first, (value as u32).into()),
            Reply::Pointer(value) => cpu.set(first, value.0),
            Reply::Long(value) if cpu.arch.is_64_bit() => cpu.set(first, value as u64),
            Reply::Long(value) => {
                cpu.set(first, value as u64 >> 32);
                cpu.set(second, (value as u32).into());
            }
            Reply::Float(value) => cpu.fpu.set_word(F0, value.to_bits()),
            Reply::Double(value) => cpu.fpu.set_double(F0, value.to_bits()),
            _ => {}
        }
    }

    /// The cell of the argument at a local's slot. The anchor says where the stub's frame is.
    pub fn cell(&self, slot: i64) -> Addr {
        self.guest
            .pointer(self.thread().record)
            .offset(first_cell(self.guest.abi(), 0) + CELL * slot)
    }

    pub fn int_at(&self, slot: i64) -> i32 {
        self.guest.int(self.cell(slot))
    }

    pub fn long_at(&self, slot: i64) -> i64 {
        self.guest.number(self.cell(slot), 8) as i64
    }

    pub fn reference_at(&self, slot: i64) -> Addr {
        self.guest.pointer(self.cell(slot))
    }

    pub fn object_at(&self, slot: i64) -> Result<Addr> {
        Some(self.reference_at(slot))
            .filter(|it| *it != Addr(0))
            .ok_or(Raise::Throw("NullPointerException", None))
    }

    pub fn text_at(&self, slot: i64) -> Result<String> {
        self.text(self.object_at(slot)?)
    }

    fn class_at(&self, slot: i64) -> Result<ClassId> {
        let address = self.guest.short_pointer(self.cell(slot));
        let class = self.vm.classes.class_at(address, &self.guest).map(|class| class.id);
        class.ok_or_else(|| Failure::NoRecord("class", address).into())
    }

    fn method_at(&self, slot: i64) -> Result<Arc<Method>> {
        self.vm.classes.method_at(self.guest.short_pointer(self.cell(slot)), &self.guest).cloned()
    }

    /// The method in the first argument, and the bci of the bytecode pointer in the second.
    fn bytecode_argument(&self) -> Result<(Arc<Method>, u32)> {
        let method = self.method_at(0)?;
        let bci = self.guest.short_pointer(self.cell(1)).since(method.bytecodes) as u32;
        Ok((method, bci))
    }

    fn perform(&mut self, service: Service) -> Result<Reply> {
        let done = |()| Reply::Void;
        match service {
            Service::Resolve => {
                let (method, bci) = self.bytecode_argument()?;
                self.resolve(&method, &method.point(bci)?.instruction).map(|_| Reply::Void)
            }
            Service::Initialize => Ok(self.initialize(self.class_at(0)?)?.unwrap_or(Reply::Void)),
            Service::New => self.allocate_instance(self.class_at(0)?),
            Service::NewArray => self.allocate_arrays(self.class_at(0)?, &[self.int_at(1)]),
            Service::NewMultiArray => {
                self.allocate_arrays(self.class_at(0)?, &self.lengths(self.int_at(1)))
            }
            Service::NullPointer => Err(self.null_pointer()),
            Service::DivisionByZero => throw("ArithmeticException", "/ by zero"),
            Service::OutOfBounds => {
                let message =
                    format!("Index {} out of bounds for length {}", self.int_at(0), self.int_at(1));
                throw("ArrayIndexOutOfBoundsException", message)
            }
            Service::BadCast => {
                Err(self.bad_cast(self.class_of(self.reference_at(0))?.id, self.class_at(1)?))
            }
            Service::BadStore => {
                throw("ArrayStoreException", self.class_of(self.reference_at(0))?.java_name())
            }
            Service::NoImplementation => Err(self
                .no_implementation(self.class_of(self.reference_at(0))?.id, &*self.method_at(1)?)),
            Service::FindHandler => {
                let (method, bci) = self.bytecode_argument()?;
                self.find_handler(&method, bci, self.int_at(2) != 0).map(Reply::Pointer)
            }
            Service::Enter | Service::Poll => self.poll(service == Service::Enter),
            Service::AwaitLock => Ok(self.park_once(Blocker::Lock(self.cell(0)))),
            Service::Hot => self.method_is_hot(&*self.method_at(0)?).map(done),
            Service::HotLoop => {
                let (method, bci) = self.bytecode_argument()?;
                self.loop_is_hot(&method, bci).map(Reply::Pointer)
            }
            Service::UncommonTrap => self.uncommon_trap().map(done),
            Service::Unpack => self.unpack().map(done),
            Service::LinkFromInterpreter | Service::LinkFromCompiled => {
                let method = self.method_at(0)?;
                self.link(&method).map(|()| Reply::Pointer(method.address))
            }
            Service::InlineCacheMiss => self.inline_cache_miss().map(Reply::Pointer),
        }
    }
}

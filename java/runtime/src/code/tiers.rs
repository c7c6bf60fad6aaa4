//! Decides what runs a method, and points its two entries there.

use sparcwalk_isa::Addr;
use sparcwalk_walker::Frame;

use super::Entry;
use crate::{
    Failure, Jvm, Result, Tier, compiler,
    layout::{CELL, TRANSFER, method},
    link::Method,
    memory::ReadMemory,
    services::Service,
    stubs,
};

/// The calls and loop turns that make a method hot.
const HOT: i64 = 200;
const HOT_UNDER_STRESS: i64 = 4;
const NEVER: i64 = i32::MAX as i64;
/// Compiling stops while this much of the code cache is left, which is kept for stubs.
const CODE_RESERVE: u64 = 8 << 20;
/// It stops too once the frame states are this large, as the host keeps them.
const MOST_STATE_VALUES: usize = 8 << 20;

impl Jvm<'_> {
    /// Answers a method's first call, and its first after its code was given up.
    pub fn link(&mut self, method: &Method) -> Result {
        self.prepare(method)?;
        if method.info().code.is_none() {
            let wrapper = stubs::native_wrapper(self.assembler(), method, self.vm.stubs.vm_service);
            let wrapper = self.install(wrapper)?;
            return self.enter_compiled(method, wrapper);
        }
        self.set_entry(method, method::FROM_INTERPRETED, self.vm.stubs.interpreter);
        if compiler::can_call(&method.info().signature, self.guest.abi()) {
            let adapter = self.adapter(method, Direction::ToInterpreter)?;
            self.set_entry(method, method::FROM_COMPILED, adapter);
        }
        self.restart_countdown(method);
        if self.vm.options.tier == Tier::Compile { self.method_is_hot(method) } else { Ok(()) }
    }

    /// Points both entries at the stubs that call [`Jvm::link`].
    pub fn unlink(&mut self, method: &Method) {
        let stubs = self.vm.stubs.clone();
        self.set_entry(method, method::FROM_INTERPRETED, stubs.of(Service::LinkFromInterpreter));
        self.set_entry(method, method::FROM_COMPILED, stubs.of(Service::LinkFromCompiled));
    }

    fn set_entry(&mut self, method: &Method, entry: i64, code: Addr) {
        self.guest.set_short_pointer(method.address.offset(entry), code);
    }

    fn enter_compiled(&mut self, method: &Method, code: Addr) -> Result {
        let adapter = self.adapter(method, Direction::ToCompiled)?;
        self.set_entry(method, method::FROM_INTERPRETED, adapter);
        self.set_entry(method, method::FROM_COMPILED, code);
        Ok(())
    }

    /// Methods whose parameters are of the same kinds share their adapters.
    fn adapter(&mut self, method: &Method, direction: Direction) -> Result<Addr> {
        let signature = &method.info().signature;
        let key = (direction, signature.parameters.iter().map(|it| it.kind()).collect());
        if let Some(adapter) = self.vm.code.adapters.get(&key) {
            return Ok(*adapter);
        }
        let adapter = self.install(match direction {
            Direction::ToCompiled => stubs::i2c(self.assembler(), signature),
            Direction::ToInterpreter => {
                stubs::c2i(self.assembler(), signature, self.vm.stubs.interpreter)
            }
        })?;
        self.vm.code.adapters.insert(key, adapter);
        Ok(adapter)
    }

    fn restart_countdown(&mut self, method: &Method) {
        let count = match self.vm.options.tier {
            Tier::Interpret => NEVER,
            Tier::Compile => 1,
            Tier::Mixed if self.vm.options.stress.deopt => HOT_UNDER_STRESS,
            Tier::Mixed => HOT,
        };
        self.guest.set_int(method.address.offset(method::COUNTDOWN), count);
    }

    /// The code for an entry, which is compiled unless it has been or cannot be.
    fn compiled(&mut self, method: &Method, loop_head: Option<u32>) -> Result<Option<Addr>> {
        let entry = Entry { method: method.id, loop_head };
        self.restart_countdown(method);
        let may_compile = self.vm.options.tier != Tier::Interpret
            && self.vm.instructions.room() > CODE_RESERVE
            && self.vm.code.state_values < MOST_STATE_VALUES;
        if may_compile && !self.vm.code.current.contains_key(&entry) {
            let start = self.compile(entry)?;
            self.vm.code.current.insert(entry, start);
        }
        let code = self.vm.code.current.get(&entry).copied().flatten();
        if code.is_none() {
            self.guest.set_int(method.address.offset(method::COUNTDOWN), 50 * HOT);
        }
        Ok(code)
    }

    /// Its next call will run compiled code.
    pub fn method_is_hot(&mut self, method: &Method) -> Result {
        self.compiled(method, None)?.map_or(Ok(()), |code| self.enter_compiled(method, code))
    }

    /// Gives code that goes on from the head of a loop with the values in the transfer area, or 0.
    pub fn loop_is_hot(&mut self, method: &Method, bci: u32) -> Result<Addr> {
        let Some(code) = self.compiled(method, Some(bci))? else { return Ok(Addr(0)) };
        let (thread, word) = (self.guest.running(), self.guest.abi().word());
        let runtime = self.vm.walker.runtime(&thread);
        let frame = self.vm.walker.walk(&thread).find_map(|it: Frame| runtime.interpreted(&it));
        let frame = frame.ok_or(Failure::NoLoopFrame)?;
        let locals = method.point(bci)?.locals.iter().enumerate().filter_map(|(slot, kind)| {
            let kind = Method::kind_in_code_map((*kind)?);
            Some((slot, frame.local_at(slot, kind), kind.size(word)))
        });
        let first_lock = usize::from(method.code()?.max_locals);
        let monitors = (0..frame.monitor_count().unwrap_or(0)).flat_map(|nth| {
            let (slot, object) = (first_lock + 2 * nth, frame.monitor_object_at(nth));
            [(slot, object, word), (slot + 1, Addr(object.0 - word), word)]
        });
        let values: Vec<(usize, Addr, u64)> = locals.chain(monitors).collect();
        for (slot, from, size) in values {
            self.guest.copy(from, TRANSFER.start.offset(CELL * slot as i64), size);
        }
        Ok(code)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    ToCompiled,
    ToInterpreter,
}

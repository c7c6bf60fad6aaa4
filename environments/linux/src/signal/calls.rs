//! The system calls that send, block, catch and await signals.

use sparcwalk_isa::Addr;

use super::{
    Action, AlternateStack, Effect, Info, SI_USER, SS_AUTODISARM, SS_DISABLE, SS_ONSTACK,
    UNCATCHABLE, bit, info::SI_TKILL, numbered,
};
use crate::{
    PROCESS_ID, Process, SystemCall,
    call::{Awaited, Call, CallResult, Errno},
};

const SIG_BLOCK: i32 = 1;
const SIG_UNBLOCK: i32 = 2;
const SIG_SETMASK: i32 = 4;
const MINSIGSTKSZ: u64 = 4096;

impl Call<'_> {
    /// A 32-bit process keeps a signal set as two words, the low one first.
    fn reorder_set(&self, set: u64) -> u64 {
        if self.table.is_64_bit() { set } else { set.rotate_left(32) }
    }

    pub fn read_set(&self, from: Addr) -> Result<u64, Errno> {
        self.read_fields(from, 8).map(|[set]| self.reorder_set(set))
    }

    fn write_set(&mut self, to: Addr, set: u64) -> CallResult {
        self.write_fields(to, 8, &[self.reorder_set(set)])
    }
}

impl AlternateStack {
    pub(super) fn change(&mut self, fields: [u64; 3], word: usize, sp: Addr) -> Result<(), Errno> {
        let [start, flags, size] = fields;
        let flags = flags >> (8 * (word - 4));
        let disarms = flags & SS_AUTODISARM != 0;
        *self = match flags & !SS_AUTODISARM {
            _ if self.holds(sp) => return Err(Errno::NotPermitted),
            SS_DISABLE => AlternateStack { start: 0, size: 0, disarms },
            0 | SS_ONSTACK if size < MINSIGSTKSZ => return Err(Errno::NoMemory),
            0 | SS_ONSTACK => AlternateStack { start, size, disarms },
            _ => return Err(Errno::Invalid),
        };
        Ok(())
    }
}

impl Process {
    /// `None` if the call is not about signals.
    pub(crate) fn signal_call(&mut self, name: SystemCall, call: &mut Call) -> Option<CallResult> {
        use SystemCall::*;
        Some(match name {
            RtSigaction => self.set_action(call),
            RtSigprocmask => self.set_mask(call),
            RtSigpending => {
                let own = &self.threads.running().signals;
                call.write_set(call.pointer(0), self.signals.pending_for(own) & own.blocked)
            }
            Sigaltstack => self.set_alternate_stack(call),
            Kill => self.send(Some(call.int(0)), None, call.int(1), (SI_USER, 0)),
            Tkill => self.send(None, Some(call.int(0)), call.int(1), (SI_TKILL, 0)),
            Tgkill => self.send(Some(call.int(0)), Some(call.int(1)), call.int(2), (SI_TKILL, 0)),
            RtSigqueueinfo => code_and_value(call, call.pointer(2))
                .and_then(|sent| self.send(Some(call.int(0)), None, call.int(1), sent)),
            RtTgsigqueueinfo => code_and_value(call, call.pointer(3)).and_then(|sent| {
                self.send(Some(call.int(0)), Some(call.int(1)), call.int(2), sent)
            }),
            Pause => call.wait(Awaited::Handler, None),
            RtSigsuspend => call.read_set(call.pointer(0)).and_then(|mask| {
                self.threads.running_mut().signals.block_while_waiting(mask);
                call.wait(Awaited::Handler, None)
            }),
            RtSigtimedwait | RtSigtimedwaitTime64 => self.take_or_wait(call),
            _ => return None,
        })
    }

    fn send(
        &mut self,
        process: Option<i32>,
        thread: Option<i32>,
        number: i32,
        (code, value): (i32, u64),
    ) -> CallResult {
        // The process is alone in its group, which 0 and its own negated id name.
        if process.is_some_and(|id| id != 0 && u64::from(id.unsigned_abs()) != PROCESS_ID) {
            return Err(Errno::NoProcess);
        }
        let pending = match thread {
            Some(tid) => &mut self.threads.with_tid(tid).ok_or(Errno::NoProcess)?.signals.pending,
            None => &mut self.signals.pending,
        };
        if number == 0 {
            return Ok(0);
        }
        let signal = numbered(number).ok_or(Errno::Invalid)?;
        pending.add(Info::new(signal, code, value)).then_some(0).ok_or(Errno::TryAgain)
    }

    fn set_action(&mut self, call: &mut Call) -> CallResult {
        let (signal, word) = (numbered(call.int(0)).ok_or(Errno::Invalid)?, call.word());
        let old = *self.signals.action(signal);
        if let Some(from) = call.optional_pointer(1) {
            if bit(signal) & UNCATCHABLE != 0 {
                return Err(Errno::Invalid);
            }
            // SPARC passes the restorer as an argument, and leaves its field unused.
            let [handler, flags] = call.read_fields(from, word)?;
            let mask = call.read_set(from.plus(3 * word as u64))?;
            let restorer = call.argument(3);
            *self.signals.action(signal) = Action { handler, flags, mask, restorer };
            if self.signals.effect(signal) == Effect::Nothing {
                self.signals.pending.discard(signal);
                self.threads.all_mut().for_each(|task| task.signals.pending.discard(signal));
            }
        }
        if let Some(to) = call.optional_pointer(2) {
            call.write_fields(to, word, &[old.handler, old.flags, 0])?;
            call.write_set(to.plus(3 * word as u64), old.mask)?;
        }
        Ok(0)
    }

    fn set_mask(&mut self, call: &mut Call) -> CallResult {
        let own = &mut self.threads.running_mut().signals;
        let old = own.blocked;
        if let Some(from) = call.optional_pointer(1) {
            let set = call.read_set(from)?;
            own.block_only(match call.int(0) {
                SIG_BLOCK => old | set,
                SIG_UNBLOCK => old & !set,
                SIG_SETMASK => set,
                _ => return Err(Errno::Invalid),
            });
        }
        call.optional_pointer(2).map_or(Ok(0), |to| call.write_set(to, old))
    }

    fn set_alternate_stack(&mut self, call: &mut Call) -> CallResult {
        let stack = &mut self.threads.running_mut().signals.alternate_stack;
        let (sp, word) = (call.hardware.cpu.sp(), call.word());
        let old = stack.fields(sp, word);
        if let Some(from) = call.optional_pointer(0) {
            stack.change(call.read_fields(from, word)?, word, sp)?;
        }
        call.write_optional(1, word, &old)
    }

    fn take_or_wait(&mut self, call: &mut Call) -> CallResult {
        let set = call.read_set(call.pointer(0))? & !UNCATCHABLE;
        let timeout = call.optional_timespec(2)?;
        let Some(info) = self.signals.take(&mut self.threads.running_mut().signals, set) else {
            return call.wait(Awaited::Signal(set), timeout.map(|length| call.after(length)));
        };
        if let Some(to) = call.optional_pointer(1) {
            call.write(to, &info.bytes(call.word()))?;
        }
        Ok(info.signal.into())
    }
}

fn code_and_value(call: &Call, info: Addr) -> Result<(i32, u64), Errno> {
    let [_, _, code] = call.read_fields(info, 4)?;
    let value_offset = Info::detail_offset(call.word()) as u64 + 8;
    let [value] = call.read_fields(info.plus(value_offset), call.word())?;
    Ok((code as i32, value))
}

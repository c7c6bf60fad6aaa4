//! Signals that the process ignores, blocks or dies of.

use super::PROCESS_ID;
use super::call::{Call, CallResult, Errno};
use crate::Console;

pub(crate) const SIGILL: u8 = 4;
pub(crate) const SIGTRAP: u8 = 5;
pub(crate) const SIGEMT: u8 = 7;
pub(crate) const SIGFPE: u8 = 8;
const SIGKILL: u8 = 9;
pub(crate) const SIGBUS: u8 = 10;
pub(crate) const SIGSEGV: u8 = 11;
pub(crate) const SIGPIPE: u8 = 13;
const SIGSTOP: u8 = 17;
const SIGNALS: u8 = 64;
/// URG, CHLD, WINCH and those of job control: nothing here could continue a stopped process.
const HARMLESS: [u8; 8] = [16, 17, 18, 19, 20, 21, 22, 28];
const UNCATCHABLE: u64 = bit(SIGKILL) | bit(SIGSTOP);

const SIG_DFL: u64 = 0;
const SIG_IGN: u64 = 1;
const SIG_BLOCK: i32 = 1;
const SIG_UNBLOCK: i32 = 2;
const SIG_SETMASK: i32 = 4;

/// From signal 1 up.
const NAMES: &str = "HUP INT QUIT ILL TRAP ABRT EMT FPE KILL BUS SEGV SYS PIPE ALRM TERM URG STOP \
                     TSTP CONT CHLD TTIN TTOU IO XCPU XFSZ VTALRM PROF WINCH LOST USR1 USR2";

pub(crate) fn name(signal: u8) -> String {
    match signal.checked_sub(1).and_then(|index| NAMES.split(' ').nth(index.into())) {
        Some(name) => format!("SIG{name}"),
        None => format!("signal {signal}"),
    }
}

const fn bit(signal: u8) -> u64 {
    1 << (signal - 1)
}

/// The kernel's `struct sigaction`.
#[derive(Clone, Copy, Default)]
struct Action {
    handler: u64,
    flags: u64,
    mask: u64,
}

#[derive(Clone)]
pub(super) struct Signals {
    actions: [Action; SIGNALS as usize],
    blocked: u64,
    pending: u64,
}

impl Signals {
    pub fn new() -> Signals {
        Signals { actions: [Action::default(); SIGNALS as usize], blocked: 0, pending: 0 }
    }

    pub fn blocked(&self) -> u64 {
        self.blocked
    }

    pub fn block_only(&mut self, set: u64) {
        self.blocked = set & !UNCATCHABLE;
    }

    pub fn raise(&mut self, signal: u8) {
        self.pending |= bit(signal);
    }

    /// Delivers the pending signals that are not blocked, up to one that ends the process.
    pub fn take_fatal(&mut self, console: &mut dyn Console) -> Option<u8> {
        while self.pending & !self.blocked != 0 {
            let signal = (self.pending & !self.blocked).trailing_zeros() as u8 + 1;
            self.pending &= !bit(signal);
            match self.actions[usize::from(signal - 1)].handler {
                SIG_IGN => continue,
                SIG_DFL => {}
                _ => console.notice(&format!("the handler of {} is not run", name(signal))),
            }
            if !HARMLESS.contains(&signal) {
                return Some(signal);
            }
        }
        None
    }

    /// `kill` and its kin, whose first `ids` arguments must all name this process.
    pub fn send(&mut self, call: &Call, ids: u8) -> CallResult {
        if !(0..ids).all(|n| [0, PROCESS_ID as i32].contains(&call.int(n))) {
            return Err(Errno::NoProcess);
        }
        if call.int(ids) != 0 {
            self.raise(number(call.int(ids))?);
        }
        Ok(0)
    }

    pub fn set_action(&mut self, call: &mut Call) -> CallResult {
        let (signal, word) = (number(call.int(0))?, call.word());
        let action = &mut self.actions[usize::from(signal - 1)];
        let old = *action;
        if let Some(from) = call.optional_pointer(1) {
            if bit(signal) & UNCATCHABLE != 0 {
                return Err(Errno::Invalid);
            }
            // The word after the flags is a restorer, which SPARC passes as an argument instead.
            let [handler, flags] = call.read_fields(from, word)?;
            let [mask] = call.read_fields(from.plus(3 * word as u64), 8)?;
            *action = Action { handler, flags, mask: reorder_set(mask, call) };
        }
        if let Some(to) = call.optional_pointer(2) {
            call.write_fields(to, word, &[old.handler, old.flags, 0])?;
            call.write_fields(to.plus(3 * word as u64), 8, &[reorder_set(old.mask, call)])?;
        }
        Ok(0)
    }

    pub fn set_mask(&mut self, call: &mut Call) -> CallResult {
        let old = self.blocked;
        if let Some(from) = call.optional_pointer(1) {
            let [set] = call.read_fields(from, 8)?;
            let set = reorder_set(set, call);
            self.block_only(match call.int(0) {
                SIG_BLOCK => old | set,
                SIG_UNBLOCK => old & !set,
                SIG_SETMASK => set,
                _ => return Err(Errno::Invalid),
            });
        }
        match call.optional_pointer(2) {
            Some(to) => call.write_fields(to, 8, &[reorder_set(old, call)]),
            None => Ok(0),
        }
    }
}

fn number(argument: i32) -> Result<u8, Errno> {
    u8::try_from(argument).ok().filter(|n| (1..=SIGNALS).contains(n)).ok_or(Errno::Invalid)
}

/// A 32-bit process keeps a signal set as two words, the low one first.
fn reorder_set(set: u64, call: &Call) -> u64 {
    if call.arch().is_64_bit() { set } else { set.rotate_left(32) }
}

//! Signals: their numbers, what the process does with each, and those that wait.

mod calls;
mod delivery;
mod frame;
mod info;
mod layout;
mod probe;

use std::collections::VecDeque;

use sparcwalk_isa::Addr;
use sparcwalk_simulator::signal::{SIGBUS, SIGEMT, SIGFPE, SIGILL, SIGKILL, SIGSEGV, SIGTRAP};

pub(crate) use info::{Info, SI_KERNEL, SI_TIMER, SI_USER};

pub(crate) const SIGALRM: u8 = 14;
const SIGSTOP: u8 = 17;
pub(crate) const SIGXFSZ: u8 = 25;
pub(crate) const SIGVTALRM: u8 = 26;
pub(crate) const SIGPROF: u8 = 27;
/// From here up, each sending is queued.
const FIRST_REAL_TIME: u8 = 32;
const SIGNALS: u8 = 64;
/// URG, CHLD, WINCH and those of job control: nothing here could continue a stopped process.
const HARMLESS: [u8; 8] = [16, 17, 18, 19, 20, 21, 22, 28];
const UNCATCHABLE: u64 = bit(SIGKILL) | bit(SIGSTOP);
const QUEUE_LIMIT: usize = 4096;

const SIG_DFL: u64 = 0;
const SIG_IGN: u64 = 1;
const SA_ONSTACK: u64 = 0x1;
const SA_RESTART: u64 = 0x2;
const SA_RESETHAND: u64 = 0x4;
const SA_NODEFER: u64 = 0x20;
const SA_SIGINFO: u64 = 0x200;
const SS_ONSTACK: u64 = 1;
const SS_DISABLE: u64 = 2;
const SS_AUTODISARM: u64 = 1 << 31;

pub(crate) const fn bit(signal: u8) -> u64 {
    1 << (signal - 1)
}

/// The signal with this number, if there is one.
pub(crate) fn numbered(number: i32) -> Option<u8> {
    u8::try_from(number).ok().filter(|signal| (1..=SIGNALS).contains(signal))
}

/// The kernel's `struct k_sigaction`.
#[derive(Clone, Copy, Default)]
struct Action {
    handler: u64,
    flags: u64,
    mask: u64,
    /// The handler's `%o7`.
    restorer: u64,
}

/// What a signal does when it is delivered.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Nothing,
    Death,
    Handler,
}

/// What all threads share.
#[derive(Clone)]
pub(crate) struct Signals {
    actions: [Action; SIGNALS as usize],
    pub pending: Pending,
}

impl Signals {
    pub fn new() -> Signals {
        Signals { actions: [Action::default(); SIGNALS as usize], pending: Pending::default() }
    }

    /// The signals that a thread has pending and blocked, and those that are ignored and caught.
    pub fn sets(&self, thread: &ThreadSignals) -> [u64; 4] {
        let with = |wanted: fn(u64) -> bool| {
            let actions = (1..).zip(&self.actions);
            actions.filter(|(_, action)| wanted(action.handler)).map(|(it, _)| bit(it)).sum()
        };
        [thread.pending.set, thread.blocked, with(|it| it == SIG_IGN), with(|it| it > SIG_IGN)]
    }

    fn action(&mut self, signal: u8) -> &mut Action {
        &mut self.actions[usize::from(signal - 1)]
    }

    fn effect(&self, signal: u8) -> Effect {
        match self.actions[usize::from(signal - 1)].handler {
            SIG_DFL if !HARMLESS.contains(&signal) => Effect::Death,
            SIG_DFL | SIG_IGN => Effect::Nothing,
            _ => Effect::Handler,
        }
    }

    /// Whether any of `set` would end a wait of this thread.
    pub fn would_disturb(&self, thread: &ThreadSignals, set: u64) -> bool {
        members(set & !thread.blocked).any(|signal| self.effect(signal) != Effect::Nothing)
    }

    /// The signals that wait for this thread or for any.
    pub fn pending_for(&self, thread: &ThreadSignals) -> u64 {
        self.pending.set | thread.pending.set
    }

    /// Whether there is no signal to deliver to this thread, and no mask to put back.
    pub fn has_nothing_for(&self, thread: &ThreadSignals) -> bool {
        self.pending_for(thread) & !thread.blocked == 0 && thread.saved_mask.is_none()
    }

    /// Takes the next signal of `set` that waits; the thread's own come first.
    pub fn take(&mut self, thread: &mut ThreadSignals, set: u64) -> Option<Info> {
        thread.pending.take(set).or_else(|| self.pending.take(set))
    }
}

fn members(mut set: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let signal = (set != 0).then(|| set.trailing_zeros() as u8 + 1)?;
        set &= !bit(signal);
        Some(signal)
    })
}

/// What each thread has of its own.
#[derive(Clone, Default)]
pub(crate) struct ThreadSignals {
    blocked: u64,
    /// The mask to put back after a call that waits under another.
    saved_mask: Option<u64>,
    pub pending: Pending,
    alternate_stack: AlternateStack,
}

impl ThreadSignals {
    pub fn blocked(&self) -> u64 {
        self.blocked
    }

    pub fn block_only(&mut self, set: u64) {
        self.blocked = set & !UNCATCHABLE;
    }

    pub fn block_while_waiting(&mut self, set: u64) {
        self.saved_mask = Some(self.blocked);
        self.block_only(set);
    }

    /// Those of a thread that this one starts.
    pub fn inherited(&self) -> ThreadSignals {
        ThreadSignals { blocked: self.blocked, ..ThreadSignals::default() }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Pending {
    queue: VecDeque<Info>,
    /// The signals in the queue.
    set: u64,
}

impl Pending {
    /// `false` if the queue is full.
    pub fn add(&mut self, info: Info) -> bool {
        let has_room = info.signal < FIRST_REAL_TIME || self.queue.len() < QUEUE_LIMIT;
        if has_room {
            self.add_from_timer(info);
        }
        has_room
    }

    /// As in Linux, a timer always has room for its one signal.
    pub fn add_from_timer(&mut self, info: Info) {
        if info.signal >= FIRST_REAL_TIME || self.set & bit(info.signal) == 0 {
            self.queue.push_back(info);
            self.set |= bit(info.signal);
        }
    }

    pub fn len(&self) -> usize {
        self.queue.len()
    }

    /// The signal of a POSIX timer that has yet to be delivered. An id may have served another.
    pub fn of_timer(&mut self, id: u32, signal: u8) -> Option<&mut Info> {
        self.queue.iter_mut().find(|info| info.timer() == Some(id) && info.signal == signal)
    }

    fn take(&mut self, set: u64) -> Option<Info> {
        let signal = members(self.set & set).next()?;
        let info = self.queue.remove(self.queue.iter().position(|info| info.signal == signal)?);
        if self.queue.iter().all(|info| info.signal != signal) {
            self.set &= !bit(signal);
        }
        info
    }

    fn discard(&mut self, signal: u8) {
        self.queue.retain(|info| info.signal != signal);
        self.set &= !bit(signal);
    }
}

/// The stack of `sigaltstack`; there is none while its size is 0.
#[derive(Clone, Copy, Default)]
struct AlternateStack {
    start: u64,
    size: u64,
    /// Whether a signal takes it away until the handler returns. No sp then counts as on it.
    disarms: bool,
}

impl AlternateStack {
    fn holds(self, sp: Addr) -> bool {
        !self.disarms && sp.0 > self.start && sp.0 - self.start <= self.size
    }

    fn flags(self, sp: Addr) -> u64 {
        match self.size {
            0 => SS_DISABLE,
            _ if self.holds(sp) => SS_ONSTACK,
            _ => 0,
        }
    }

    /// As a `stack_t`, whose flags are an `int` between two words.
    fn fields(self, sp: Addr, word: usize) -> [u64; 3] {
        let flags = self.flags(sp) | if self.disarms { SS_AUTODISARM } else { 0 };
        [self.start, flags << (8 * (word - 4)), self.size]
    }
}

/// The bytes that a signal's frame takes from a stack whose windows can all be spilled.
pub fn signal_frame_size(arch: sparcwalk_isa::Arch) -> u64 {
    (layout::Layout::new(arch, true).size(0) as u64).next_multiple_of(16)
}

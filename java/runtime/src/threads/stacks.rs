//! Where a thread's stack lies, and how it grows.
//!
//! Only the part in use and a reserve are mapped. A poll fails as the sp enters that reserve.

use std::{cmp::Reverse, ops::Range};

use sparcwalk_isa::{Abi, Addr, BiasedSp};
use sparcwalk_walker::Target;

use super::{Thread, Threads};
use crate::{
    Jvm,
    emit::reg,
    guest::DATA,
    layout::{self, thread},
    memory::ReadMemory,
};

/// What is kept for the largest frame and the runtime's own.
const RESERVED_WORDS: u64 = 32 << 10;
const LARGEST_WORDS: u64 = 32 << 20;
/// A size is asked for in the bytes of `java`, whose stacks have 1 MiB and whose frames are smaller.
const WORDS_PER_MIB: u64 = 768 << 10;

#[derive(Clone)]
pub(super) struct Stack {
    pub range: Range<Addr>,
    /// The lowest address that is mapped.
    bottom: Addr,
}

impl Stack {
    pub fn mapped(&self) -> Range<Addr> {
        self.bottom..self.range.end
    }

    /// An sp at or below this needs more.
    fn limit(&self, abi: Abi) -> Addr {
        self.bottom.plus(RESERVED_WORDS * abi.word())
    }
}

impl Threads {
    /// The highest gap of this size between the stacks.
    fn free_range(&self, size: u64, abi: Abi) -> Option<Range<Addr>> {
        let Range { start: floor, mut end } = layout::stacks(abi);
        let mut taken: Vec<&Range<Addr>> = self.all().map(|it| &it.stack.range).collect();
        taken.sort_by_key(|range| Reverse(range.end));
        for range in taken {
            if end.0 - range.end.0 >= size {
                break;
            }
            end = range.start;
        }
        (end.0 - floor.0 >= size).then(|| Addr(end.0 - size)..end)
    }
}

impl Jvm<'_> {
    /// `None` if no room is left.
    pub(super) fn new_stack(&mut self, asked_bytes: u64) -> Option<Stack> {
        let abi = self.guest.abi();
        let words = asked_bytes.div_ceil(1 << 20).max(1) * WORDS_PER_MIB;
        let range = self.vm.threads.free_range(words.min(LARGEST_WORDS) * abi.word(), abi)?;
        let stack = Stack { bottom: Addr(range.end.0 - 2 * RESERVED_WORDS * abi.word()), range };
        self.guest.map(stack.mapped(), DATA).ok().map(|()| stack)
    }

    /// Whether the running thread's stack has room for the frame at `sp`, once it has grown.
    pub(super) fn make_stack_room(&mut self, sp: Addr) -> bool {
        let Stack { range, bottom } = self.thread().stack.clone();
        if sp > self.thread().stack.limit(self.guest.abi()) {
            return true;
        }
        let doubled = Addr(bottom.0 - (range.end.0 - bottom.0)).max(range.start);
        let has_grown = doubled < bottom && self.guest.map(doubled..bottom, DATA).is_ok();
        if has_grown {
            self.update_thread(|thread| thread.stack.bottom = doubled);
        }
        has_grown
    }

    /// How much of all the stacks is in use.
    pub fn stack_bytes(&self) -> u64 {
        let abi = self.guest.abi();
        let sp = |id: u32| BiasedSp(self.guest.thread(id).register(reg::SP)).address(abi);
        self.vm.threads.all().map(|it| it.stack.range.end.0.saturating_sub(sp(it.id).0)).sum()
    }

    /// Ends a request to stop.
    pub(super) fn restore_stack_limit(&mut self, thread: &Thread) {
        let limit = BiasedSp::of(thread.stack.limit(self.guest.abi()), self.guest.abi());
        self.guest.set_pointer(thread.record.offset(thread::STACK_LIMIT), Addr(limit.0));
    }
}

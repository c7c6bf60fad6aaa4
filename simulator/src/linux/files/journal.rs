//! Lets a checkpoint replay the host's answers, so that it sees the files as they were then and
//! does not change them a second time.

use std::any::Any;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

use crate::limit::REPLAY_LIMIT;

/// About what an entry takes apart from its answer's contents.
const ENTRY_BYTES: usize = 160;

/// A machine's place in a list that its clones share. What no clone has yet to pass is freed.
#[derive(Clone, Default)]
pub(super) struct Journal {
    place: Link,
    /// The bytes in all the entries that are still needed.
    held: Arc<AtomicUsize>,
    /// Whether this machine has added an entry past the limit.
    pub is_overdrawn: bool,
}

type Link = Arc<OnceLock<Entry>>;

struct Entry {
    question: u64,
    answer: Box<dyn Any + Send + Sync>,
    next: Option<Link>,
    bytes: usize,
    held: Arc<AtomicUsize>,
}

impl Journal {
    /// The answer that a clone got here to the same question, or else that of `host`. `weigh` gives
    /// the size of what an answer holds.
    pub fn ask<T>(
        &mut self,
        question: impl Hash,
        weigh: impl Fn(&T) -> usize,
        host: impl Fn() -> T,
    ) -> T
    where
        T: Clone + Send + Sync + 'static,
    {
        if Arc::get_mut(&mut self.place).is_some_and(|place| place.get().is_none()) {
            return host();
        }
        let question = FxBuildHasher.hash_one(question);
        let entry = self.place.get_or_init(|| {
            let answer = Box::new(host());
            let (bytes, held) = (ENTRY_BYTES + weigh(&answer), self.held.clone());
            self.is_overdrawn |= held.fetch_add(bytes, Ordering::Relaxed) + bytes > REPLAY_LIMIT;
            Entry { question, answer, next: Some(Link::default()), bytes, held }
        });
        let (answer, next) = match entry.answer.downcast_ref::<T>() {
            Some(answer) if entry.question == question => (answer.clone(), entry.next.clone()),
            // This machine has gone its own way.
            _ => (host(), None),
        };
        self.place = next.unwrap_or_default();
        answer
    }
}

/// A long list must not be dropped by recursion.
impl Drop for Entry {
    fn drop(&mut self) {
        self.held.fetch_sub(self.bytes, Ordering::Relaxed);
        let mut next = self.next.take();
        while let Some(place) = next {
            let entry = Arc::into_inner(place).and_then(OnceLock::into_inner);
            next = entry.and_then(|mut entry| entry.next.take());
        }
    }
}

//! Lets a checkpoint replay the host's answers, so that it sees the files as they were then and
//! does not change them a second time.

use std::any::Any;
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

/// A machine's place in a list that its clones share. What no clone has yet to pass is freed.
#[derive(Clone, Default)]
pub(super) struct Journal(Arc<OnceLock<Entry>>);

struct Entry {
    question: u64,
    answer: Box<dyn Any + Send + Sync>,
    next: Option<Journal>,
}

impl Journal {
    /// The answer that a clone got here to the same question, or else that of `host`.
    pub fn ask<T>(&mut self, question: impl Hash, host: impl Fn() -> T) -> T
    where
        T: Clone + Send + Sync + 'static,
    {
        if Arc::get_mut(&mut self.0).is_some_and(|place| place.get().is_none()) {
            return host();
        }
        let question = FxBuildHasher.hash_one(question);
        let record =
            || Entry { question, answer: Box::new(host()), next: Some(Journal::default()) };
        let entry = self.0.get_or_init(record);
        let (answer, next) = match entry.answer.downcast_ref::<T>() {
            Some(answer) if entry.question == question => (answer.clone(), entry.next.clone()),
            // This machine has gone its own way.
            _ => (host(), None),
        };
        *self = next.unwrap_or_default();
        answer
    }
}

/// A long list must not be dropped by recursion.
impl Drop for Entry {
    fn drop(&mut self) {
        let mut next = self.next.take();
        while let Some(Journal(place)) = next {
            let entry = Arc::into_inner(place).and_then(OnceLock::into_inner);
            next = entry.and_then(|mut entry| entry.next.take());
        }
    }
}

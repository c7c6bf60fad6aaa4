use std::ops::{Deref, DerefMut};

/// A vector with a hidden default item before its first, so that compiled code can look at the
/// last item without asking whether there is one.
#[derive(Clone)]
pub(crate) struct Padded<T>(pub Vec<T>);

impl<T: Default> Default for Padded<T> {
    fn default() -> Self {
        Padded(vec![T::default()])
    }
}

impl<T: Clone> Padded<T> {
    #[inline]
    pub fn push(&mut self, item: T) {
        self.0.push(item);
    }

    /// The last item, or else the padding.
    #[inline(always)]
    pub fn top(&self) -> &T {
        &self.0[self.0.len() - 1]
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length + 1);
    }

    /// Keeps room for `length` items, and drops any beyond, if it has room for many more.
    pub fn trim(&mut self, length: usize) {
        if self.0.capacity() > length + length / 8 + 2 {
            self.truncate(length);
            self.0.shrink_to(length + 1);
        }
    }

    pub fn resize(&mut self, length: usize, item: T) {
        self.0.resize(length + 1, item);
    }
}

impl<T> Deref for Padded<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0[1..]
    }
}

impl<T> DerefMut for Padded<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0[1..]
    }
}

//! Shares work among the jobs of a CI matrix.

use std::{fmt, str::FromStr};

/// One of several parts that together hold each piece of work once, written `I/N` with I from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Whether it has the piece at this position, counted from 0. The shards take turns.
    pub fn holds(self, position: usize) -> bool {
        position % self.count == self.index - 1
    }
}

/// Text is no [`Shard`].
#[derive(Debug, thiserror::Error)]
#[error("a shard is I/N with I from 1 to N, as in 2/4")]
pub struct ShardFormError;

impl FromStr for Shard {
    type Err = ShardFormError;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        (numbers.filter(|(index, count)| (1..=*count).contains(index)))
            .map(|(index, count)| Shard { index, count })
            .ok_or(ShardFormError)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

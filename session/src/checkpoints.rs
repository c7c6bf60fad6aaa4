//! A bounded set of saved states, dense near the present and sparse far from it.

use std::collections::BTreeMap;

/// The most that are kept.
const LIMIT: usize = 32;

/// States by their step. The first is never dropped.
pub struct Checkpoints<T>(BTreeMap<u64, T>);

impl<T> Checkpoints<T> {
    /// History begins with `first`, at `step`.
    pub fn new(step: u64, first: T) -> Checkpoints<T> {
        Checkpoints(BTreeMap::from([(step, first)]))
    }

    /// Keeps the state at `now`, in place of any that was kept for that step.
    pub fn keep(&mut self, now: u64, state: T) {
        self.0.insert(now, state);
        if self.0.len() > LIMIT {
            let steps: Vec<u64> = self.0.keys().copied().collect();
            // The gap that a loss would leave, for its distance from the present.
            let harm = |row: &[u64]| (row[2] - row[0]) as f64 / row[1].abs_diff(now) as f64;
            if let Some(row) = steps.windows(3).min_by(|a, b| harm(a).total_cmp(&harm(b))) {
                self.0.remove(&row[1]);
            }
        }
    }

    /// The latest at or before `step`, if history goes back that far.
    pub fn latest(&self, step: u64) -> Option<(u64, &T)> {
        self.0.range(..=step).next_back().map(|(step, state)| (*step, state))
    }

    /// Where history begins.
    pub fn first_step(&self) -> u64 {
        self.0.keys().next().copied().unwrap_or_default()
    }

    /// Whether one is kept for this very step.
    pub fn has(&self, step: u64) -> bool {
        self.0.contains_key(&step)
    }

    /// Forgets those that come after `step`.
    pub fn drop_after(&mut self, step: u64) {
        self.0.retain(|kept, _| *kept <= step);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_are_kept_yet_going_back_costs_about_as_much_as_the_distance() {
        let (mut kept, now) = (Checkpoints::new(0, ()), 20_000);
        (1..=now).for_each(|step| kept.keep(step, ()));
        assert_eq!(kept.0.len(), LIMIT);
        for back in 0..=now {
            let (start, _) = kept.latest(now - back).unwrap();
            assert!(now - back - start <= 2 * back, "{back} steps back starts at {start}");
        }
    }
}

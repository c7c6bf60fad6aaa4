//! The three families of random numbers.

/// The lags of the additive generator behind `random`.
const LONG_LAG: usize = 31;
const SHORT_LAG: usize = 3;

#[derive(Clone)]
pub(crate) struct Generators {
    rand: u32,
    /// The last numbers of `random`, oldest first.
    history: [u32; LONG_LAG],
    rand48: u64,
}

impl Default for Generators {
    fn default() -> Generators {
        let mut generators = Generators { rand: 1, history: [0; LONG_LAG], rand48: 0 };
        generators.seed_random(1);
        generators
    }
}

impl Generators {
    pub fn seed_rand(&mut self, seed: u32) {
        self.rand = seed;
    }

    /// As on Solaris.
    pub fn rand(&mut self) -> u32 {
        self.rand = self.rand.wrapping_mul(1_103_515_245).wrapping_add(12345);
        self.rand >> 16 & 0x7fff
    }

    pub fn seed_random(&mut self, seed: u32) {
        let mut next = i64::from(seed.max(1) as i32);
        for item in &mut self.history {
            *item = next as u32;
            next = (next * 16807).rem_euclid(i32::MAX.into());
        }
        self.history.rotate_left(SHORT_LAG);
        for _ in 0..10 * LONG_LAG {
            self.random();
        }
    }

    /// As in glibc.
    pub fn random(&mut self) -> u32 {
        self.history[0] = self.history[0].wrapping_add(self.history[LONG_LAG - SHORT_LAG]);
        self.history.rotate_left(1);
        self.history[LONG_LAG - 1] >> 1
    }

    pub fn seed_rand48(&mut self, seed: u32) {
        self.rand48 = u64::from(seed) << 16 | 0x330e;
    }

    /// The next 48 bits, as POSIX defines them.
    pub fn rand48(&mut self) -> u64 {
        self.rand48 = self.rand48.wrapping_mul(0x5_deec_e66d).wrapping_add(0xb) % (1 << 48);
        self.rand48
    }
}
